//! Where the sea must not be drawn: in pits under dry land.

use glam::DVec3;

use super::voxel_streamer::Digger;
use crate::planet::geometry::{Key, Lattice};
use crate::planet::lod::{Cut, Role};
use crate::planet::tile::Slot;
use crate::planet::voxel::Site;

struct Survey<'a> {
    digger: &'a Digger,
    cut: &'a Cut,
    /// Sorted.
    visible: &'a [Slot],
    level: f64,
    found: Vec<Key>,
}

impl Survey<'_> {
    /// `None` if some of a chunk's untouched ground is under the sea; else whether a pit below the sea shows in it.
    fn pit_on_land(&mut self, slot: Slot) -> Option<bool> {
        let chunk = &self.cut.tree[slot];
        let Role::Branch(children) = chunk.role else {
            let has_pit = chunk.is_dug && chunk.outline.bounds.heights.low < self.level;
            let is_land = self.digger.natural_bounds(slot, self.cut).heights.low > self.level;
            return is_land.then(|| has_pit && self.visible.binary_search(&slot).is_ok());
        };
        let pits = children.map(|child| self.pit_on_land(child));
        if pits.iter().all(Option::is_some) {
            return Some(pits.contains(&Some(true)));
        }
        let dry = children.into_iter().zip(pits).filter(|(_, pit)| *pit == Some(true));
        self.found.extend(dry.map(|(child, _)| self.cut.tree[child].outline.key));
        None
    }
}

impl Digger {
    /// The largest chunks that are all land and show a pit below `level`, nearest first. Each is given
    /// by its four walls: planes through the centre, with unit normals that face in.
    pub(super) fn dry_land(&self, cut: &Cut, lattice: &Lattice, visible: &[Slot], level: f64) -> Vec<[DVec3; 4]> {
        let mut survey = Survey { digger: self, cut, visible, level, found: Vec::new() };
        if self.is_anything_worked() {
            for (key, slot) in Key::roots().into_iter().filter_map(|key| Some((key, cut.tree.find(key)?))) {
                (survey.pit_on_land(slot) == Some(true)).then(|| survey.found.push(key));
            }
        }
        let remoteness =
            |key: &Key| (cut.nearness(*key).map_or(0.0, f64::from_bits) / lattice.longest_edge(key.depth())).to_bits();
        survey.found.sort_by_cached_key(remoteness);
        survey.found.iter().map(|&key| Site::of_chunk(key, lattice).walls(lattice, 0).map(DVec3::normalize)).collect()
    }
}
