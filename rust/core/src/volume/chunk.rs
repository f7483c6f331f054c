//! The octree of chunks.

use glam::{DVec3, IVec3};

use super::Region;
use crate::mesh::Surface;
use crate::meshing::{Mesh, Seams, snap};
use crate::sdf::Grid;

/// Cells along a chunk's edge.
pub const CHUNK_CELLS: usize = 32;
/// The finest cells across a sector, whose chunks are drawn from one origin.
const SECTOR_CELLS: f64 = 16384.0;
const ROOT_LEVEL: u8 = 24;
/// A volume ends this many cells from its origin.
pub(super) const WORLD_CELLS: f64 = (CHUNK_CELLS << ROOT_LEVEL) as f64;

/// Level 0 is the finest, and each level's cells are twice as wide as the last's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub level: u8,
    /// In chunks of its level.
    pub at: IVec3,
}

fn octant(number: i32) -> IVec3 {
    IVec3::new(number, number >> 1, number >> 2) & 1
}

impl Key {
    pub(super) fn roots() -> [Key; 8] {
        std::array::from_fn(|number| Key { level: ROOT_LEVEL, at: -octant(number as i32) })
    }

    pub(super) fn children(self) -> [Key; 8] {
        std::array::from_fn(|number| Key { level: self.level - 1, at: self.at * 2 + octant(number as i32) })
    }

    pub(super) fn is_root(self) -> bool {
        self.level == ROOT_LEVEL
    }

    /// The chunks one level coarser that touch this one, its parent first. Bit `i` of a chunk's number
    /// says whether it is beside the parent along axis `i`.
    pub(super) fn coarser_around(self) -> [Key; 8] {
        std::array::from_fn(|number| Key {
            level: self.level + 1,
            at: (self.at >> 1) + self.outward() * octant(number as i32),
        })
    }

    fn outward(self) -> IVec3 {
        (self.at & 1) * 2 - 1
    }

    /// The seams of this chunk, given which of the coarser chunks around it are drawn.
    pub(super) fn seams(self, is_drawn: impl Fn(Key) -> bool) -> Seams {
        let (drawn, outward) = (self.coarser_around().map(is_drawn), self.outward());
        if drawn == [false; 8] {
            return Seams::NONE;
        }
        let is_coarser = |direction: &IVec3| drawn[direction.cmpeq(outward).bitmask() as usize];
        Seams::directions().filter(is_coarser).fold(Seams::NONE, Seams::with)
    }

    pub fn spacing(self, cell_size: f64) -> f64 {
        cell_size * f64::from(1 << self.level)
    }

    pub fn region(self, cell_size: f64) -> Region {
        let size = self.spacing(cell_size) * CHUNK_CELLS as f64;
        Region { low: self.at.as_dvec3() * size, high: (self.at + 1).as_dvec3() * size }
    }

    /// `mesh` is painted, and in cells.
    ///
    /// Vertices that are equal only after different transforms leave pinholes, and break a material's
    /// local patterns. So a whole sector shares one origin, and shared vertices have the same bits.
    pub(super) fn drawing(self, cell_size: f64, mesh: &Mesh) -> Drawing {
        let (level_cells, rounded_cell) = (f64::from(1 << self.level), f64::from(cell_size as f32));
        let first = self.at.as_dvec3() * CHUNK_CELLS as f64 * level_cells;
        let (offset, mut surface) = (first - (first / SECTOR_CELLS).round() * SECTOR_CELLS, Surface::default());
        mesh.append_to(&mut surface, |at| ((offset + snap(at).as_dvec3() * level_cells) * rounded_cell).as_vec3());
        Drawing { origin: self.region(cell_size).low - offset * rounded_cell, surface }
    }

    pub(super) fn lattice(self, cell_size: f64) -> Grid {
        let first = self.at.as_i64vec3() * CHUNK_CELLS as i64;
        Grid { first, shift: DVec3::ZERO, size: [CHUNK_CELLS; 3], spacing: self.spacing(cell_size) }
    }
}

/// A chunk's mesh as the renderer takes it, in metres from `origin`.
pub struct Drawing {
    pub origin: DVec3,
    pub surface: Surface,
}

/// All that a chunk's mesh depends on, beside the design.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Piece {
    pub key: Key,
    pub seams: Seams,
}
