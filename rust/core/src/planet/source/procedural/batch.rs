//! Runs a recipe over a few vectors of points at a time, one octave after another.

use super::combine::{Detail, Shape, weather};
use super::recipe::{Layer, Recipe};
use crate::noise::{Octave, sample_octave};
use crate::planet::tile::Climate;
use crate::simd::{Dual, Vector};

/// Enough vectors to hide an octave's set-up, and few enough to stay in the first-level cache.
pub(super) const BATCH: usize = 16;

/// What is worked out besides a plain sum of octaves.
#[derive(Clone, Copy)]
pub(super) struct Parts {
    pub ridges: bool,
    pub climate: bool,
}

/// Up to `N` vectors of land in the making. With `D` 3 it has slopes too.
pub(super) struct Batch<V, const D: usize, const N: usize> {
    pub len: usize,
    pub points: [[V; 3]; N],
    pub shapes: [Shape<V, D>; N],
    pub climates: [Climate<V>; N],
    noise: [Dual<V, D>; N],
    parts: Parts,
}

impl<V: Vector, const D: usize, const N: usize> Batch<V, D, N> {
    #[inline(always)]
    pub(super) fn new(zero: V, parts: Parts) -> Self {
        let flat = Dual::flat(zero);
        Self {
            len: N,
            points: [[zero; 3]; N],
            shapes: [Shape { height: flat, mountains: flat, roughness: flat }; N],
            climates: [Climate { moisture: zero, grain: zero }; N],
            noise: [flat; N],
            parts,
        }
    }

    #[inline(always)]
    fn zero(&self) -> V {
        self.points[0][0].constant(0.0)
    }

    #[inline(always)]
    fn sum(&mut self, layer: &Layer) -> [Dual<V, D>; N] {
        let mut sums = [Dual::flat(self.zero()); N];
        for (octave, weight) in layer {
            sample_octave(octave, &self.points[..self.len], &mut self.noise);
            let weight = self.zero().constant(*weight);
            for index in 0..self.len {
                sums[index] = self.noise[index].scale_add(weight, sums[index]);
            }
        }
        sums
    }

    /// Lays out continents and belts. `points` are unit directions.
    #[inline(always)]
    pub(super) fn begin(&mut self, recipe: &Recipe) {
        let (zero, broad) = (self.zero(), recipe.broad.spread(self.zero()));
        if D > 0 && self.parts.climate {
            let moisture = self.sum(&recipe.moisture);
            for index in 0..self.len {
                self.climates[index] = Climate { moisture: moisture[index].value, grain: zero };
            }
        }
        if recipe.plain && recipe.warp[0].is_empty() {
            let continents = self.sum(&recipe.continents);
            for index in 0..self.len {
                self.shapes[index].height = continents[index].shift(broad.bias).scale(broad.relief);
            }
            return;
        }
        let unwarped = self.points;
        let warp = [self.sum(&recipe.warp[0]), self.sum(&recipe.warp[1]), self.sum(&recipe.warp[2])];
        for index in 0..self.len {
            for axis in 0..3 {
                self.points[index][axis] = unwarped[index][axis] + warp[axis][index].value;
            }
        }
        let (continents, belts) = (self.sum(&recipe.continents), self.sum(&recipe.belts));
        self.points = unwarped;
        for index in 0..self.len {
            let moved = [warp[0][index], warp[1][index], warp[2][index]];
            self.shapes[index] =
                Shape::begin(continents[index].displaced(moved), belts[index].displaced(moved), &broad);
        }
    }

    /// Adds finer octaves. `points` are in the frame that those octaves were placed in.
    #[inline(always)]
    pub(super) fn refine(&mut self, details: &[(Octave, Detail)]) {
        for (octave, detail) in details {
            sample_octave(octave, &self.points[..self.len], &mut self.noise);
            let detail = detail.spread(self.zero());
            let len = self.len.min(N);
            if self.parts.ridges {
                for index in 0..len {
                    self.shapes[index] = self.shapes[index].add_octave(self.noise[index], &detail);
                }
            } else {
                for index in 0..len {
                    self.shapes[index].height = self.noise[index].scale_add(detail.hills, self.shapes[index].height);
                }
            }
            if D > 0 && self.parts.climate {
                for index in 0..len {
                    self.climates[index] = weather(self.climates[index], self.noise[index].value, &detail);
                }
            }
        }
    }
}
