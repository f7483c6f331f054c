//! Heights, normals and colours on a tile's grid.
//!
//! Points are 32-bit offsets from the tile's centre, and each octave is placed about that centre,
//! so a tile is as precise on an Earth as on an asteroid.

use std::cell::RefCell;
use std::ops::Range;

use fearless_simd::Simd;
use glam::DVec3;

use super::batch::{BATCH, Batch, Parts};
use super::combine::Detail;
use super::nodes::{CHANNELS, Nodes, channels};
use super::recipe::Recipe;
use crate::noise::Octave;
use crate::planet::geometry::Patch;
use crate::planet::tile::{Paint, Spot, encode_normal, normal_of};
use crate::simd::{Lanes, Single, Vector, WIDEST, dot, knobs};

/// Samples worked on at a time. A strip holds at least one row of the largest tile.
const STRIP: usize = 1104;

/// A tile's samples, row by row, each array padded by a vector.
pub struct Grid {
    /// Metres above the radius, to be added to `heights`.
    pub base: f64,
    pub heights: Vec<f32>,
    pub normals: Vec<u32>,
    /// Empty if no paint was given.
    pub colors: Vec<u32>,
}

knobs! {
    /// A tile's centre on its face's plane, and its distance from the planet's centre there.
    Centre { x, y, length }
}

impl Centre {
    pub(super) fn of(patch: &Patch) -> Centre {
        let middle = patch.planar(0.5);
        Centre { x: middle.x, y: middle.y, length: middle.extend(1.0).length() }
    }
}

/// The planet's three axes, along those of a patch's face.
pub(super) fn axes_of(patch: &Patch) -> [DVec3; 3] {
    let [x, y, out] = patch.key.face().axes();
    [0, 1, 2].map(|axis| DVec3::new(x[axis], y[axis], out[axis]))
}

/// The change in unit direction from a tile's centre to a point `(x, y)` away on the face's plane,
/// along the face's three axes. No two nearly equal numbers are subtracted.
#[inline(always)]
pub(super) fn offset_from<L: Lanes>(centre: &Centre<L>, x: L, y: L) -> [L; 3] {
    let growth = x.mul_add(x + centre.x + centre.x, y * (y + centre.y + centre.y));
    let length = centre.length.mul_add(centre.length, growth).sqrt();
    let both = centre.length * (length + centre.length);
    let inverse = x.constant(1.0) / (length * both);
    let (stretch, shrink) = (both * inverse, growth * inverse * -1.0);
    [x.mul_add(stretch, centre.x * shrink), y.mul_add(stretch, centre.y * shrink), shrink]
}

pub(super) struct GridJob<'a> {
    pub recipe: &'a Recipe,
    pub patch: &'a Patch,
    /// The coarse part of the recipe. Without it, every sample starts from the broad layers.
    pub nodes: Option<&'a Nodes>,
    /// The details that are evaluated at every sample.
    pub details: Range<usize>,
    pub paint: Option<&'a Paint>,
    pub parts: Parts,
}

#[repr(align(64))]
#[derive(Clone, Copy)]
struct Plane([f32; STRIP + WIDEST]);

thread_local! {
    /// A strip's interpolated channels, then its planar x and y.
    static PLANES: RefCell<Vec<Plane>> = RefCell::new(vec![Plane([0.0; STRIP + WIDEST]); CHANNELS + 2]);
}

impl GridJob<'_> {
    pub(super) fn run<S: Simd>(&self, simd: S) -> Grid {
        let (size, padded) = (self.patch.size(), self.patch.size().pow(2) + WIDEST);
        let mut grid = Grid {
            base: self.nodes.map_or(0.0, |nodes| nodes.base),
            heights: vec![0.0; padded],
            normals: vec![0; padded],
            colors: vec![0; if self.paint.is_some() { padded } else { 0 }],
        };
        let details = self.recipe.details_about(self.patch.key.centre(), self.details.clone());
        let middle = self.patch.planar(0.5);
        let lines = self.patch.lines(self.patch.res());
        let [columns, rows] =
            [0, 1].map(|axis| lines.iter().map(|line| (*line - middle)[axis] as f32).collect::<Vec<_>>());
        PLANES.with_borrow_mut(|planes| {
            simd.vectorize(
                #[inline(always)]
                || {
                    for first in (0..size).step_by(STRIP / size) {
                        let strip = first..size.min(first + STRIP / size);
                        for (index, &row) in rows[strip.clone()].iter().enumerate() {
                            planes[CHANNELS].0[index * size..][..size].copy_from_slice(&columns);
                            planes[CHANNELS + 1].0[index * size..][..size].fill(row);
                        }
                        if let Some(nodes) = self.nodes {
                            for channel in 0..CHANNELS {
                                if self.parts.has(channel) {
                                    nodes.interpolate(simd, channel, size - 1, strip.clone(), &mut planes[channel].0);
                                }
                            }
                        }
                        self.finish_strip(simd, planes, &details, strip.start * size..strip.end * size, &mut grid);
                    }
                },
            )
        });
        grid
    }

    #[inline(always)]
    fn finish_strip<S: Simd>(
        &self,
        simd: S,
        planes: &[Plane],
        details: &[(Octave, Detail)],
        samples: Range<usize>,
        grid: &mut Grid,
    ) {
        let (zero, lanes) = (Single::zero(simd), Single::<S>::LEN);
        let (centre, to_planet) = (Centre::of(self.patch).spread(zero), axes_of(self.patch));
        let to_planet = [spread(to_planet[0], zero), spread(to_planet[1], zero), spread(to_planet[2], zero)];
        let axis = spread(self.patch.key.centre(), zero);
        let (base, sea_level) = (zero.constant(grid.base), zero.constant(self.patch.lattice.radius));

        let mut batch = Batch::<Single<S>, 3, BATCH>::new(zero, self.parts);
        let mut ups = [[zero; 3]; BATCH];
        for start in (0..samples.len()).step_by(BATCH * lanes) {
            batch.len = (samples.len() - start).div_ceil(lanes).min(BATCH);
            for index in 0..batch.len {
                let at = start + index * lanes;
                let (x, y) =
                    (Single::read(simd, &planes[CHANNELS].0[at..]), Single::read(simd, &planes[CHANNELS + 1].0[at..]));
                let on_face = offset_from(&centre, x, y);
                for component in 0..3 {
                    batch.points[index][component] = dot(on_face, to_planet[component]);
                    ups[index][component] = axis[component] + batch.points[index][component];
                }
                if self.nodes.is_some() {
                    let values = channels(&mut batch.shapes[index], &mut batch.climates[index]);
                    for channel in 0..CHANNELS {
                        if self.parts.has(channel) {
                            *values[channel] = Single::read(simd, &planes[channel].0[at..]);
                        }
                    }
                }
            }
            if self.nodes.is_none() {
                std::mem::swap(&mut batch.points, &mut ups);
                batch.begin(self.recipe);
                std::mem::swap(&mut batch.points, &mut ups);
            }
            batch.refine(details);

            for index in 0..batch.len {
                let (at, up, height) = (samples.start + start + index * lanes, ups[index], batch.shapes[index].height);
                let normal = encode_normal(normal_of(height.gradient, up, sea_level + base + height.value), up);
                height.value.write(&mut grid.heights[at..]);
                Single::write_texels(normal, &mut grid.normals[at..]);
                if let Some(paint) = self.paint {
                    let spot = Spot { height: base + height.value, flatness: normal[3], north: up[1] };
                    Single::write_texels(paint.spread(zero).color(spot, batch.climates[index]), &mut grid.colors[at..]);
                }
            }
        }
    }
}

#[inline(always)]
fn spread<L: Lanes>(vector: DVec3, like: L) -> [L; 3] {
    [like.constant(vector.x), like.constant(vector.y), like.constant(vector.z)]
}
