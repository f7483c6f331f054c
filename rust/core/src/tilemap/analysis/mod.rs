//! Finds what the pieces of a map make up, on demand.
//!
//! Invariants:
//! - Every answer depends on the map alone, not on what was asked before. So two chunks agree on a thing that
//!   they share.
//! - Every search is bounded, so the cost of a cell does not grow with the map.
//! - Every cell that was looked at is within [`Survey::read`].

mod blocks;
mod runs;
mod structure;
mod things;

use std::rc::Rc;

use glam::IVec2;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Area;
use super::map::{Block, index_of, key_of};
use super::map::{Map, Stack};
use super::map::{Piece, Role};
use things::Key;

pub(crate) use runs::DOORWAY;
pub(crate) use runs::Run;
pub(crate) use structure::{Course, Structure};
pub(crate) use things::LARGEST;
pub(crate) use things::{Part, Thing};

/// How far away ground is looked for, to fill in under something that is drawn with none.
const FILL_REACH: i32 = 2;

pub(super) struct Survey<'m> {
    pub map: &'m Map,
    pub read: Area,
    /// The block that was last read.
    block: (IVec2, &'m Block),
    blocks: FxHashMap<IVec2, Option<usize>>,
    /// Whether each slab, by cell and layer, is part of a volume.
    slabs: FxHashMap<(IVec2, u16), bool>,
    /// By cell, as drawn. And by the top cell of each, with any doorway.
    runs: FxHashMap<IVec2, Run>,
    whole_runs: FxHashMap<IVec2, Run>,
    /// By the top cell of each run.
    structures: FxHashMap<IVec2, Rc<Structure<'m>>>,
    /// Runs known to be in something too large to be one structure.
    sprawling_runs: FxHashSet<IVec2>,
    things: FxHashMap<Key, Rc<Thing<'m>>>,
    /// Blobs known to be in something that repeats, or is too large to be one thing.
    sprawling_blobs: FxHashSet<Key>,
}

impl<'m> Survey<'m> {
    pub(super) fn new(map: &'m Map) -> Survey<'m> {
        Survey {
            map,
            read: Area::EMPTY,
            block: (IVec2::ZERO, map.grid.block(IVec2::ZERO)),
            blocks: FxHashMap::default(),
            slabs: FxHashMap::default(),
            runs: FxHashMap::default(),
            whole_runs: FxHashMap::default(),
            structures: FxHashMap::default(),
            sprawling_runs: FxHashSet::default(),
            things: FxHashMap::default(),
            sprawling_blobs: FxHashSet::default(),
        }
    }

    #[inline]
    pub(super) fn stack(&mut self, cell: IVec2) -> &'m Stack {
        self.read = self.read.union(Area::of(cell));
        if self.block.0 != key_of(cell) {
            self.block = (key_of(cell), self.map.grid.block(key_of(cell)));
        }
        &self.map.stacks[self.block.1[index_of(cell)] as usize]
    }

    /// The ground under a cell: its own, or else the commonest of the nearest.
    pub(super) fn ground(&mut self, cell: IVec2) -> Option<&'m Piece> {
        let usual = self.map.ground.as_deref();
        (0..=FILL_REACH)
            .find_map(|reach| {
                let bases = Area::of(cell).grown(reach).cells().filter_map(|cell| self.stack(cell).pieces.first());
                let found: Vec<&Piece> = bases.map(|p| &**p).filter(|p| p.role == Role::Flat && p.is_opaque).collect();
                commonest(found.iter().map(|piece| piece.id)).and_then(|id| found.into_iter().find(|p| p.id == id))
            })
            .or(usual)
    }
}

/// Of those that are equally common, the greatest.
fn commonest<T: Ord + Copy>(values: impl Iterator<Item = T>) -> Option<T> {
    let mut values: Vec<T> = values.collect();
    values.sort_unstable();
    values.chunk_by(|a, b| a == b).max_by_key(|equal| equal.len()).map(|equal| equal[0])
}
