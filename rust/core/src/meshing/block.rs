//! The samples of a box of cells, and of a rim around it.

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use glam::{DVec3, I64Vec3, Vec3};

use super::{make_room, run_of_ones};
use crate::Error;
use crate::sdf::{Field, Grid};
use crate::simd::level;

/// Layers of samples beyond the corners of a block's own cells, on each axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rim {
    pub below: usize,
    pub above: usize,
}

/// Rows are read in whole vectors, which may pass the last sample.
const SLACK: usize = 64;

/// Samples are addressed from the rim's low corner.
#[derive(Clone, Default)]
pub struct Block {
    pub(super) cells: [usize; 3],
    pub(super) rim: Rim,
    pub(super) size: [usize; 3],
    pub(super) values: Vec<f32>,
    /// For each row along x, which samples are solid.
    pub(super) signs: Vec<u64>,
    is_mixed: bool,
}

impl Block {
    /// Has `write` put in the samples, x fastest and then y. A row has at most 64, rim included.
    pub fn fill<E>(
        &mut self,
        cells: [usize; 3],
        rim: Rim,
        write: impl FnOnce(&mut [f32]) -> Result<(), E>,
    ) -> Result<(), E> {
        (self.cells, self.rim, self.size) = (cells, rim, size_with(cells, rim));
        assert!(self.size.iter().all(|&size| size <= 64), "a block has at most 64 samples a side");
        let count = self.count();
        write(&mut make_room(&mut self.values, count + SLACK)[..count])?;
        self.read_signs();
        Ok(())
    }

    /// Samples `field` for the cells of `lattice`, whose size counts cells.
    pub fn sample(&mut self, field: &dyn Field, lattice: &Grid, rim: Rim) -> Result<(), Error> {
        let grid = Grid { first: lattice.first - rim.below as i64, size: size_with(lattice.size, rim), ..*lattice };
        self.fill(lattice.size, rim, |values| field.sample(&grid, values))
    }

    /// Notes which samples are solid. Filling does this.
    pub fn read_signs(&mut self) {
        dispatch!(level(), simd => self.pack_signs(simd));
    }

    #[inline(always)]
    fn pack_signs<S: Simd>(&mut self, simd: S) {
        let (width, whole) = (self.size[0], run_of_ones(0, self.size[0]));
        let (mut any, mut all) = (0, whole);
        self.signs.resize(self.size[1] * self.size[2], 0);
        for (row, signs) in self.signs.iter_mut().enumerate() {
            let values = &self.values[row * width..][..64];
            let mut bits = 0;
            for part in 0..4 {
                if 16 * part < width {
                    let solid = f32x16::from_slice(simd, &values[16 * part..][..16]).simd_lt(0.0);
                    bits |= solid.to_bitmask() << (16 * part);
                }
            }
            *signs = bits & whole;
            (any, all) = (any | *signs, all & *signs);
        }
        self.is_mixed = any != 0 && all != whole;
    }

    /// Whether it has both solid and air.
    pub fn is_mixed(&self) -> bool {
        self.is_mixed
    }

    pub(super) fn count(&self) -> usize {
        self.size.iter().product()
    }

    #[inline(always)]
    pub(super) fn strides(&self) -> [usize; 3] {
        [1, self.size[0], self.size[0] * self.size[1]]
    }

    #[inline(always)]
    pub(super) fn offset(&self, [x, y, z]: [usize; 3]) -> usize {
        (z * self.size[1] + y) * self.size[0] + x
    }

    #[inline(always)]
    pub(super) fn row(&self, y: usize, z: usize) -> u64 {
        self.signs[z * self.size[1] + y]
    }

    #[inline(always)]
    pub(super) fn is_solid(&self, [x, y, z]: [usize; 3]) -> bool {
        self.row(y, z) >> x & 1 == 1
    }

    /// The four rows at the corners of a row of cells.
    #[inline(always)]
    pub(super) fn rows(&self, y: usize, z: usize) -> [u64; 4] {
        [self.row(y, z), self.row(y + 1, z), self.row(y, z + 1), self.row(y + 1, z + 1)]
    }

    /// Which edges along `axis`, from the samples of a row, change sign. Bits past the row's last edge are junk.
    #[inline(always)]
    pub(super) fn crossed_edges(&self, axis: usize, y: usize, z: usize) -> u64 {
        let row = self.row(y, z);
        row ^ if axis == 0 { row >> 1 } else { self.row(y + usize::from(axis == 1), z + usize::from(axis == 2)) }
    }

    /// Where a sample is in the mesh.
    #[inline(always)]
    pub(super) fn position(&self, [x, y, z]: [usize; 3]) -> Vec3 {
        Vec3::new(x as i32 as f32, y as i32 as f32, z as i32 as f32) - self.rim.below as i32 as f32
    }

    /// Where a sample is on the whole lattice, in cells.
    #[inline(always)]
    pub(super) fn on_lattice(&self, lattice: &Grid, [x, y, z]: [usize; 3]) -> DVec3 {
        (lattice.first + I64Vec3::new(x as i64, y as i64, z as i64) - self.rim.below as i64).as_dvec3()
    }
}

fn size_with(cells: [usize; 3], rim: Rim) -> [usize; 3] {
    cells.map(|cells| cells + 1 + rim.below + rim.above)
}

/// Which cells of a row have both solid and air corners. Bits past the row's last cell are junk.
#[inline(always)]
pub(super) fn crossed_cells([a, b, c, d]: [u64; 4]) -> u64 {
    let (any, all) = (a | b | c | d, a & b & c & d);
    (any | any >> 1) & !(all & all >> 1)
}

/// A sample's coordinates, a byte each.
#[derive(Clone, Copy, Default)]
pub(super) struct Spot(pub u32);

impl Spot {
    #[inline(always)]
    pub(super) fn new([x, y, z]: [usize; 3]) -> Spot {
        Spot((x | y << 8 | z << 16) as u32)
    }

    #[inline(always)]
    pub(super) fn get(self) -> [usize; 3] {
        [(self.0 & 255) as usize, (self.0 >> 8 & 255) as usize, (self.0 >> 16) as usize]
    }
}
