//! Where a block meets coarser ones.
//!
//! The finer block alone closes a seam, so a block's mesh does not depend on finer neighbours. It
//! must have an even number of cells, and its even samples must be those of the coarser level.

use glam::IVec3;

/// The directions, of the 26 around a block, in which the neighbour's cells are twice as large.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Seams(u32);

impl Seams {
    pub const NONE: Seams = Seams(0);

    fn bit(direction: IVec3) -> u32 {
        1 << (direction + 1).dot(IVec3::new(1, 3, 9))
    }

    pub fn directions() -> impl Iterator<Item = IVec3> {
        (0..27).map(|index| IVec3::new(index % 3, index / 3 % 3, index / 9) - 1)
    }

    pub fn with(self, direction: IVec3) -> Seams {
        Seams(self.0 | Self::bit(direction))
    }

    pub fn has(self, direction: IVec3) -> bool {
        self.0 & Self::bit(direction) != 0
    }

    /// Without the edges and corners.
    pub fn faces(self) -> Seams {
        Seams(self.0 & IVec3::AXES.into_iter().map(|axis| Self::bit(axis) | Self::bit(-axis)).sum::<u32>())
    }
}
