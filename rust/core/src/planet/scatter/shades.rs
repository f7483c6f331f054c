//! The ground's colour and moisture under instances.

use std::collections::hash_map::Entry;

use glam::{I64Vec2, Vec4};
use rustc_hash::FxHashMap;

use super::points::{LEVELS, within};
use crate::Error;
use crate::planet::geometry::{Face, Key, Lattice, MAX_DEPTH, Patch};
use crate::planet::heightfield::Ground;

const RES: usize = 32;

/// Reads the chunks of one depth. Their resolution is fixed, so that no graphics setting moves an instance.
pub(super) struct Shades<'a> {
    ground: &'a Ground,
    face: Face,
    depth: u32,
    chunks: FxHashMap<Key, Vec<u32>>,
}

impl<'a> Shades<'a> {
    pub(super) fn new(ground: &'a Ground, face: Face, depth: u32) -> Self {
        Shades { ground, face, depth, chunks: FxHashMap::default() }
    }

    /// Samples are 3 m apart at a radius of 1 km, and 76 m on an Earth.
    pub(super) fn for_moisture(ground: &'a Ground, face: Face) -> Self {
        Self::new(ground, face, ((ground.lattice.radius as u64).max(1).ilog2() * 2 / 3).saturating_sub(2))
    }

    /// sRGB and moisture, each from 0 to 255.
    pub(super) fn at(&mut self, place: [u32; 2]) -> Result<Vec4, Error> {
        let at = I64Vec2::from(place.map(i64::from)) >> (LEVELS - self.depth);
        let key = Key::new(self.face, self.depth, at);
        let colors = match self.chunks.entry(key) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let lattice = Lattice { chunk_res: 2, tile_res: RES, finest: MAX_DEPTH, ..self.ground.lattice };
                entry.insert(self.ground.sample_tile(&Patch { lattice, key })?.colors)
            }
        };
        let at = within(place, self.depth) * RES as f64;
        let (cell, share) = (at.as_usizevec2(), (at - at.as_usizevec2().as_dvec2()).as_vec2());
        let texel =
            |x: usize, y: usize| Vec4::from(colors[(cell.y + y) * (RES + 1) + cell.x + x].to_le_bytes().map(f32::from));
        Ok(texel(0, 0).lerp(texel(1, 0), share.x).lerp(texel(0, 1).lerp(texel(1, 1), share.x), share.y))
    }
}
