//! Turns blocks of samples into triangles.
//!
//! Each extractor keeps only buffers between calls. It replaces the contents of a [`Mesh`], in cells
//! from the block's first own sample. Every cell or edge of the lattice belongs to one block, and a
//! vertex is worked out from the samples around it alone, so blocks of any size meet exactly.

mod batch;
mod block;
mod blocks;
mod collapse;
mod contour;
mod corners;
mod crossings;
mod dual;
mod dual_contouring;
mod greedy;
mod hermite;
mod marching_cubes;
mod mesh;
mod seams;
mod stitch;
mod subgrid;
mod surface_nets;
mod wires;

pub use block::{Block, Rim};
pub use blocks::Blocks;
pub use dual_contouring::DualContouring;
pub use greedy::{Greedy, Quad, Voxels};
pub use marching_cubes::MarchingCubes;
pub use mesh::Mesh;
pub use seams::Seams;
pub use subgrid::{MOST_SUBGRID_SAMPLES, Subgrid};
pub use surface_nets::SurfaceNets;
pub(crate) use {contour::fan, contour::visit_loops, marching_cubes::cube_case, stitch::trace_patch};

/// Adding and then subtracting this rounds to 1/4096.
const SNAPPER: f32 = 3072.0;

/// Rounds an offset within a cell, so that adding whole cells to it is exact. Neighbouring chunks
/// then put a shared vertex at the very same place.
#[inline(always)]
pub(super) fn snap<T: std::ops::Add<f32, Output = T> + std::ops::Sub<f32, Output = T>>(offset: T) -> T {
    (offset + SNAPPER) - SNAPPER
}

/// The places of the ones, lowest first.
#[inline(always)]
fn ones(bits: u64) -> Ones {
    Ones(bits)
}

struct Ones(u64);

impl Iterator for Ones {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let place = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(place as usize)
    }
}

/// `count` ones from place `first` up.
#[inline(always)]
fn run_of_ones(first: usize, count: usize) -> u64 {
    u64::MAX.unbounded_shr(64 - count as u32) << first
}

/// A cube's corner `c` is at x = bit 0, y = bit 1 and z = bit 2.
#[inline(always)]
const fn corner_steps(corner: usize) -> [usize; 3] {
    [corner & 1, corner >> 1 & 1, corner >> 2 & 1]
}

/// Makes a buffer at least `len` long. What it holds does not matter.
#[inline(always)]
fn make_room<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        buffer.resize(len, T::default());
    }
    &mut buffer[..len]
}
