//! One octave of the gradient noise on an axis-aligned grid.
//!
//! A lane is a column of samples along z. It hashes each lattice plane that it passes once, which
//! leaves four operations for a sample. A sample's value depends on its position alone, to the last
//! bit, so grids that overlap agree.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::Octave;
use super::gradient::{AXIS_FACTORS, WORD_SCALE, corner_slope, fade};
use crate::simd::{Lanes, Single, Vector, WIDEST};

/// Places along one axis: the hash of the lattice plane below each, and how far past it they lie.
#[derive(Default)]
struct Places {
    hashes: Vec<u32>,
    offsets: Vec<f32>,
}

impl Places {
    #[inline(always)]
    fn locate(&mut self, octave: &Octave, axis: usize, coordinates: &[f64]) {
        self.resize(coordinates.len());
        for ((hash, offset), coordinate) in self.hashes.iter_mut().zip(&mut self.offsets).zip(coordinates) {
            let at = coordinate * octave.scale + octave.shift[axis];
            *hash = (at.floor() as i64 as u32).wrapping_add(octave.cell[axis]).wrapping_mul(AXIS_FACTORS[axis]);
            *offset = (at - at.floor()) as f32;
        }
    }

    #[inline(always)]
    fn resize(&mut self, len: usize) {
        self.hashes.resize(len, 0);
        self.offsets.resize(len, 0.0);
    }
}

/// An octave laid over a grid. Columns are numbered with x fastest.
#[derive(Default)]
pub struct Columns {
    axes: [Places; 3],
    /// The x and y of each column.
    across: [Places; 2],
    fades: Vec<f32>,
    /// Samples along z that lie between the same two planes.
    runs: Vec<Range<usize>>,
}

impl Columns {
    #[inline(always)]
    pub fn lay<S: Simd>(&mut self, simd: S, octave: &Octave, coordinates: &[Vec<f64>; 3]) {
        for axis in 0..3 {
            self.axes[axis].locate(octave, axis, &coordinates[axis]);
        }
        let ([x, y, z], [xs, ys]) = (&mut self.axes, &mut self.across);
        let [width, height, depth] = [x.hashes.len(), y.hashes.len(), z.hashes.len()];
        x.resize(width + WIDEST);
        xs.resize(width * height + WIDEST);
        ys.resize(width * height + WIDEST);
        for row in 0..height {
            for from in (0..width).step_by(WIDEST) {
                let to = row * width + from;
                xs.hashes[to..to + WIDEST].copy_from_slice(&x.hashes[from..from + WIDEST]);
                xs.offsets[to..to + WIDEST].copy_from_slice(&x.offsets[from..from + WIDEST]);
                ys.hashes[to..to + WIDEST].fill(y.hashes[row]);
                ys.offsets[to..to + WIDEST].fill(y.offsets[row]);
            }
        }
        z.offsets.resize(depth + WIDEST, 0.0);
        self.fades.resize(depth + WIDEST, 0.0);
        for at in (0..depth).step_by(Single::<S>::LEN) {
            fade(Single::read(simd, &z.offsets[at..])).write(&mut self.fades[at..]);
        }
        self.runs.clear();
        let mut start = 0;
        for run in z.hashes.chunk_by(|a, b| a == b) {
            self.runs.push(start..start + run.len());
            start += run.len();
        }
    }

    /// Adds `amplitude` times the noise to `sums`, which has a vector for each z, in the columns from `first` on.
    #[inline(always)]
    pub fn add<S: Simd>(&self, simd: S, first: usize, amplitude: f64, sums: &mut [Single<S>]) {
        let (x, y) = (self.pair(simd, 0, first), self.pair(simd, 1, first));
        let scale = Single::splat(simd, (amplitude * WORD_SCALE) as f32);
        let (z, mut last_hash) = (&self.axes[2], None);
        let mut far = [scale; 2];
        for run in &self.runs {
            let hash = z.hashes[run.start];
            let [value, slope] = if last_hash == Some(hash) { far } else { on_plane(&x, &y, hash, scale) };
            let far_hash = hash.wrapping_add(AXIS_FACTORS[2]);
            (far, last_hash) = (on_plane(&x, &y, far_hash, scale), Some(far_hash));
            let (gap, gap_slope) = (far[0] - far[1] - value, far[1] - slope);
            let places = z.offsets[run.clone()].iter().zip(&self.fades[run.clone()]);
            for (sum, (&offset, &fade)) in sums[run.clone()].iter_mut().zip(places) {
                let offset = Single::splat(simd, offset);
                let near = slope.mul_add(offset, value) + *sum;
                *sum = gap_slope.mul_add(offset, gap).mul_add(Single::splat(simd, fade), near);
            }
        }
    }

    #[inline(always)]
    fn pair<S: Simd>(&self, simd: S, axis: usize, first: usize) -> Pair<S> {
        let hash = S::u32s::from_slice(simd, &self.across[axis].hashes[first..first + Single::<S>::LEN]);
        let offset = Single::read(simd, &self.across[axis].offsets[first..]);
        Pair { hashes: [hash, hash + AXIS_FACTORS[axis]], offsets: [offset, offset + -1.0], fade: fade(offset) }
    }
}

/// The lattice planes on either side of each lane, along one axis.
struct Pair<S: Simd> {
    hashes: [S::u32s; 2],
    offsets: [Single<S>; 2],
    fade: Single<S>,
}

/// The noise where the columns meet a lattice plane, and its slope along z.
#[inline(always)]
fn on_plane<S: Simd>(x: &Pair<S>, y: &Pair<S>, plane_hash: u32, scale: Single<S>) -> [Single<S>; 2] {
    let mut corners = [[[scale; 2]; 2]; 2];
    for j in 0..2 {
        for i in 0..2 {
            let slope = corner_slope::<Single<S>>(x.hashes[i] ^ y.hashes[j] ^ scale.word(plane_hash));
            corners[0][j][i] = slope[0].mul_add(x.offsets[i], slope[1] * y.offsets[j]);
            corners[1][j][i] = slope[2];
        }
    }
    let mut blended = [scale; 2];
    for part in 0..2 {
        let [near, far] = corners[part];
        blended[part] = near[0].lerp(near[1], x.fade).lerp(far[0].lerp(far[1], x.fade), y.fade) * scale;
    }
    blended
}
