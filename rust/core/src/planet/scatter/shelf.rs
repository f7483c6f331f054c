//! The tiles that are drawn, and the pages of GPU memory that each lies in.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::tile::{Packed, Tile};
use crate::planet::geometry::Key;

pub const PAGES_IN_A_TILE: usize = 16;

/// What the compute pass knows of a tile.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Row {
    pub origin: [i32; 3],
    pub count: u32,
    pub face: u32,
    /// The clock's milliseconds at which it began to fade in.
    pub born: u32,
    pub pages: [u32; PAGES_IN_A_TILE],
}

#[derive(Clone)]
pub struct Stored {
    pub tile: Arc<Tile>,
    pub row: Row,
}

/// What has changed since the last one.
pub struct Delivery {
    /// The pages that must be allocated. Those that were, and are not written here, keep what they hold.
    pub room: usize,
    pub page_size: usize,
    pub fresh: Vec<Stored>,
    /// Of every tile that is drawn.
    pub rows: Vec<Row>,
}

/// Invariant: each page below `room` is either free or in one tile.
#[derive(Default)]
pub struct Shelf {
    /// Instances in a page.
    page_size: usize,
    room: usize,
    free: Vec<u32>,
    stored: FxHashMap<Key, Stored>,
    fresh: Vec<Key>,
    has_changed: bool,
    instances: usize,
}

impl Shelf {
    pub(super) fn new(most_in_a_tile: usize) -> Shelf {
        Shelf { page_size: most_in_a_tile.div_ceil(PAGES_IN_A_TILE), has_changed: true, ..Shelf::default() }
    }

    pub fn tiles(&self) -> impl Iterator<Item = &Stored> {
        self.stored.values()
    }

    pub fn get(&self, key: Key) -> Option<&Stored> {
        self.stored.get(&key)
    }

    pub fn instances(&self) -> usize {
        self.instances
    }

    pub fn ram_bytes(&self) -> usize {
        self.instances * size_of::<Packed>() + self.stored.len() * (size_of::<Stored>() + size_of::<Tile>())
    }

    pub(super) fn free_pages(&self) -> usize {
        self.free.len()
    }

    pub(super) fn page_size(&self) -> usize {
        self.page_size
    }

    pub(super) fn room(&self) -> usize {
        self.room
    }

    /// With `drawn_bytes` more for each instance.
    pub(super) fn page_bytes(&self, drawn_bytes: usize) -> usize {
        size_of::<Row>() + self.page_size * (size_of::<Packed>() + drawn_bytes)
    }

    pub(super) fn pages_for(&self, instances: usize) -> usize {
        instances.div_ceil(self.page_size)
    }

    pub(super) fn remove(&mut self, key: Key) -> Option<Stored> {
        let stored = self.stored.remove(&key)?;
        self.free.extend(stored.row.pages[..self.pages_for(stored.row.count as usize)].iter().rev());
        (self.instances, self.has_changed) = (self.instances - stored.row.count as usize, true);
        Some(stored)
    }

    /// There must be room, and no tile of that key.
    pub(super) fn insert(&mut self, tile: Arc<Tile>, born: u32) {
        let (count, mut pages) = (tile.instances.len(), [0; PAGES_IN_A_TILE]);
        pages[..self.pages_for(count)].fill_with(|| self.free.pop().expect("room was made"));
        let face = tile.key.face().index() as u32;
        let row = Row { origin: tile.origin.to_array(), count: count as u32, face, born, pages };
        (self.instances, self.has_changed) = (self.instances + count, true);
        self.fresh.push(tile.key);
        self.stored.insert(tile.key, Stored { tile, row });
    }

    /// `room` must hold the tiles that are here. If it is less than before, they all move.
    pub(super) fn resize(&mut self, room: usize) {
        let before = std::mem::replace(&mut self.room, room);
        self.has_changed |= room != before;
        if room >= before {
            self.free.extend((before as u32..room as u32).rev());
            return;
        }
        (self.free, self.instances) = ((0..room as u32).rev().collect(), 0);
        std::mem::take(&mut self.stored).into_values().for_each(|Stored { tile, row }| self.insert(tile, row.born));
    }

    pub fn deliver(&mut self) -> Option<Delivery> {
        std::mem::take(&mut self.has_changed).then(|| {
            self.fresh.sort_unstable();
            self.fresh.dedup();
            Delivery {
                room: self.room,
                page_size: self.page_size,
                fresh: self.fresh.drain(..).filter_map(|key| self.stored.get(&key).cloned()).collect(),
                rows: self.stored.values().map(|stored| stored.row).collect(),
            }
        })
    }
}
