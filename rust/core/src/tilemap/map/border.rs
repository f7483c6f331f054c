//! A map's edge: its ring of border tiles, and where other maps join it.

use std::sync::Arc;

use glam::{DAffine2, IVec2};
use rustc_hash::FxHashSet;

use super::grid::{Block, area_of};
use super::painter::{Describe, Painter};
use super::{Map, RING};
use crate::tilemap::area::{Area, STEPS};

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Border {
    /// In cells; 0 is no ring.
    pub width: i32,
    pub source: u16,
    /// The tiles of the atlas that are repeated.
    pub pattern: Area,
}

pub struct Neighbour {
    pub map: Arc<Map>,
    /// From this map's cells to the neighbour's.
    pub to_cells: DAffine2,
    /// Whether its ring gets the cells that both rings would take.
    pub has_priority: bool,
}

impl Neighbour {
    fn cell(&self, ours: IVec2) -> IVec2 {
        self.to_cells.transform_point2(ours.as_dvec2() + 0.5).floor().as_ivec2()
    }

    fn takes(&self, ours: IVec2) -> bool {
        let cell = self.cell(ours);
        self.map.stack(cell).is_on_map || self.has_priority && self.map.claim.contains(&cell)
    }
}

impl Map {
    /// The cells off the map that share a side with it.
    fn shore(&self) -> FxHashSet<IVec2> {
        let is_full = |block: &Block| block.iter().all(|&stack| self.stacks[stack as usize].is_on_map);
        let full: FxHashSet<_> = self.chunks().filter(|&key| is_full(self.grid.block(key))).collect();
        let is_inland = |key: &IVec2| full.contains(key) && STEPS.iter().all(|&step| full.contains(&(*key + step)));
        let cells = self.chunks().filter(|key| !is_inland(key)).flat_map(|key| area_of(key).cells());
        let beside = cells.filter(|&cell| self.stack(cell).is_on_map).flat_map(|cell| STEPS.map(|step| cell + step));
        beside.filter(|&cell| !self.stack(cell).is_on_map).collect()
    }

    /// The cells off the map within `width` of it, diagonals included.
    fn ring(&self, width: i32) -> FxHashSet<IVec2> {
        let around = |cell| Area::of(cell).grown(1).cells();
        let mut ring = FxHashSet::default();
        let mut front: Vec<_> = self.shore().into_iter().flat_map(|cell| STEPS.map(|step| cell + step)).collect();
        front.retain(|&cell| self.stack(cell).is_on_map);
        for _ in 0..width {
            let next = front.into_iter().flat_map(around);
            front = next.filter(|&cell| !self.stack(cell).is_on_map && ring.insert(cell)).collect();
        }
        ring
    }
}

impl Painter {
    /// Lays the ring wherever no neighbour is, and opens the banks where a neighbour's water goes on.
    pub fn set_border(&mut self, border: Border, neighbours: &[Neighbour], describe: Describe) {
        let width = if border.pattern.is_empty() { 0 } else { border.width };
        if self.claimed.1 != width || width > 0 && self.claimed.0 != self.map.outline_version {
            let claim = if width > 0 { self.map.ring(width) } else { FxHashSet::default() };
            let map = Arc::make_mut(&mut self.map);
            (map.claim, map.outline_version) = (Arc::new(claim), map.outline_version + 1);
            self.claimed = (map.outline_version, width);
        }
        let claim = self.map.claim.clone();
        let ring = claim.iter().filter(|&&cell| !neighbours.iter().any(|neighbour| neighbour.takes(cell)));
        let tiled = ring.map(|&cell| {
            let tile = border.pattern.min + cell.rem_euclid(border.pattern.size());
            (cell, [border.source, tile.x as u16, tile.y as u16, 0])
        });
        self.replace(RING, tiled, describe);

        let mut open_water = if neighbours.is_empty() { FxHashSet::default() } else { self.map.shore() };
        open_water.retain(|&cell| neighbours.iter().any(|other| other.map.stack(other.cell(cell)).is_water()));
        if open_water != self.map.open_water {
            let changed: Vec<_> = open_water.symmetric_difference(&self.map.open_water).copied().collect();
            changed.into_iter().for_each(|cell| self.note_change(Area::of(cell)));
            Arc::make_mut(&mut self.map).open_water = open_water;
        }
    }
}
