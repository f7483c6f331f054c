//! A baker's own samples of the chunks that stamps have touched.
//!
//! With them, a moved stamp is pressed in afresh with no new request. Asking again would be slow, and
//! would never end: a baker may answer coarsely and then finely, and each answer can move a pin's stamp.

use std::time::Instant;

use rustc_hash::FxHashMap;

use crate::planet::geometry::{Cap, Key, Lattice, Patch};
use crate::planet::modifier::Stamps;
use crate::planet::tile::{Samples, Tile};

#[derive(Default)]
pub(super) struct Kept(FxHashMap<Key, Box<Samples>>);

impl Kept {
    pub(super) fn has(&self, key: Key) -> bool {
        self.0.contains_key(&key)
    }

    pub(super) fn retain(&mut self, is_kept: impl Fn(Key) -> bool) {
        self.0.retain(|&key, _| is_kept(key));
    }

    pub(super) fn forget(&mut self, key: Key) {
        self.0.remove(&key);
    }

    pub(super) fn bytes(&self) -> usize {
        let one = self.0.values().next().map_or(0, |samples| 8 * (samples.heights.len() + samples.colors.len()));
        self.0.len() * one
    }

    /// A baker's tile with the stamps in it. Any other tile has them already.
    pub(super) fn take_in(&mut self, mut tile: Tile, stamps: &Stamps, lattice: Lattice) -> Tile {
        let patch = Patch { lattice, key: tile.outline.key };
        let Some(samples) = tile.bare.take() else { return tile };
        if stamps.would_rebake(&Cap::around(patch.key, &lattice)) {
            self.0.insert(patch.key, samples);
            return self.press(&patch, stamps);
        }
        self.forget(patch.key);
        tile
    }

    /// The chunk must be one that it has.
    pub(super) fn press(&self, patch: &Patch, stamps: &Stamps) -> Tile {
        let (start, mut samples) = (Instant::now(), Samples::clone(&self.0[&patch.key]));
        stamps.imprint(patch).inspect(|imprint| imprint.press(&mut samples));
        Tile::assemble(patch, &samples, start)
    }
}
