//! A baked chunk, laid out as its cells in the sheets are.

use std::time::{Duration, Instant};

use fearless_simd::{Simd, dispatch};
use glam::{DVec3, IVec3};

use crate::planet::geometry::{Bounds, Heights, Key, Patch, Points, thin_out};
use crate::planet::tile::atlas::{Sheet, last_mip, mip_corner};
use crate::planet::tile::samples::Samples;
use crate::simd::{self, Double, Lanes, Vector, WIDEST, dot};

/// What the cut needs to know of a chunk.
#[derive(Clone, Debug)]
pub struct Outline {
    pub key: Key,
    /// Whole metres, exact in 32 bits, so that a shader can subtract an anchor as integers.
    pub origin: IVec3,
    pub bounds: Bounds,
    /// The heights under each child, in the order of [`Key::children`].
    pub quarters: [Heights; 4],
    /// The longest triangle edge, in metres.
    pub edge: f64,
    /// Of each vertex, above the radius.
    pub heights: Box<[f32]>,
}

/// A chunk's cells in the sheets.
pub struct Cells {
    pub vertices: Vec<[f32; 4]>,
    pub texels: Texels,
}

pub enum Texels {
    Baked(Vec<u32>),
    /// Parameters for the noise compute shader, which bakes the texels.
    Recipe(Vec<u32>),
}

pub struct Tile {
    pub outline: Outline,
    pub cells: Cells,
    pub bake_time: Duration,
    /// What a remote baker's tile was made from. Stamps are pressed in as it is received, since they may move meanwhile.
    pub bare: Option<Box<Samples>>,
}

impl Tile {
    pub fn assemble(patch: &Patch, samples: &Samples, start: Instant) -> Tile {
        let cell = Sheet::Texels.cell(&patch.lattice);
        let mut texels = vec![0; cell.width * cell.height];
        for (source, half) in
            [&samples.colors, &samples.normals].into_iter().zip(texels.chunks_mut(cell.width * cell.height / 2))
        {
            dispatch!(simd::level(), _ => fill_with_mips(patch, source, half, cell.width));
        }
        Tile::new(patch, &samples.heights, Texels::Baked(texels), start)
    }

    pub fn new(patch: &Patch, heights: &[f64], texels: Texels, start: Instant) -> Tile {
        let (outline, vertices) = place_vertices(patch, heights);
        Tile { outline, cells: Cells { vertices, texels }, bake_time: start.elapsed(), bare: None }
    }
}

fn place_vertices(patch: &Patch, heights: &[f64]) -> (Outline, Vec<[f32; 4]>) {
    let (res, radius, axis) = (patch.lattice.chunk_res, patch.lattice.radius, patch.key.centre());
    let origin = (axis * (radius + heights[heights.len() / 2])).round().as_vec3().as_ivec3();
    let (directions, mut vertices) = (patch.vertices(), vec![[0.0; 4]; heights.len()]);
    let frame = Frame { radius, axis, origin: origin.as_dvec3() };
    let (along, across_squared) =
        dispatch!(simd::level(), simd => frame.place(simd, directions.view(), heights, &mut vertices));
    let quarters = [0, 1, 2, 3].map(|child| {
        let rows = heights.chunks(res + 1).skip((child >> 1) * res / 2).take(res / 2 + 1);
        let span = |row: &[f64]| row.iter().fold(Heights::EMPTY, |all, &height| all.with(height));
        rows.map(|row| span(&row[(child & 1) * res / 2..][..=res / 2])).fold(Heights::EMPTY, Heights::union)
    });
    let bounds = Bounds {
        centre: axis * ((along.low + along.high) / 2.0),
        axis,
        half_length: (along.high - along.low) / 2.0,
        radius: f64::sqrt(across_squared),
        heights: quarters.into_iter().fold(Heights::EMPTY, Heights::union),
    };
    let heights = heights.iter().map(|&height| height as f32).collect();
    let edge = patch.lattice.edge_in(patch.key.depth(), directions.view());
    (Outline { key: patch.key, origin, bounds, quarters, edge, heights }, vertices)
}

struct Frame {
    radius: f64,
    /// Through the chunk's middle.
    axis: DVec3,
    origin: DVec3,
}

impl Frame {
    /// Fills `vertices`. Returns how far along the axis they go, and the square of how far from it.
    #[inline(always)]
    fn place<S: Simd>(&self, simd: S, ups: Points, heights: &[f64], vertices: &mut [[f32; 4]]) -> (Heights, f64) {
        let (zero, len) = (Double::zero(simd), Double::<S>::LEN);
        let axis = [zero.constant(self.axis.x), zero.constant(self.axis.y), zero.constant(self.axis.z)];
        let (mut low, mut high, mut across) = (zero.constant(f64::MAX), zero.constant(f64::MIN), zero);
        let mut lanes = [[0.0; WIDEST]; 3];
        for first in (0..heights.len()).step_by(len) {
            // The last vector overlaps the one before. A chunk has more vertices than any has lanes.
            let at = first.min(heights.len() - len);
            let (distance, mut position) = (Double::load(simd, &heights[at..]) + self.radius, axis);
            for part in 0..3 {
                position[part] = Double::load(simd, &ups.0[part][at..]) * distance;
                (position[part] - self.origin[part]).store(&mut lanes[part]);
            }
            let along = dot(position, axis);
            let aside = [position[0] - axis[0] * along, position[1] - axis[1] * along, position[2] - axis[2] * along];
            (low, high, across) = (low.min(along), high.max(along), across.max(dot(aside, aside)));
            let (vertices, heights) = (&mut vertices[at..at + len], &heights[at..at + len]);
            for lane in 0..len {
                vertices[lane] =
                    [lanes[0][lane] as f32, lanes[1][lane] as f32, lanes[2][lane] as f32, heights[lane] as f32];
            }
        }
        low.store(&mut lanes[0]);
        high.store(&mut lanes[1]);
        across.store(&mut lanes[2]);
        let [low, high, across] =
            lanes.map(|lanes| lanes[..len].iter().fold(Heights::EMPTY, |all, &value| all.with(value)));
        (low.union(high), across.high)
    }
}

/// Copies a tile into its cell, `width` texels to a row, and builds its mipmaps beside it.
///
/// Texels lie on the lattice, the border's included. A border texel is filtered along the border
/// alone, so two chunks that agree on their common edge do so in every mipmap.
#[inline(always)]
fn fill_with_mips(patch: &Patch, source: &[u32], cell: &mut [u32], width: usize) {
    let res = patch.lattice.tile_res;
    let thinned = (patch.res() != res).then(|| thin_out(source, patch.res(), res, |texel| texel));
    let rows = thinned.as_deref().unwrap_or(source).chunks(res + 1).take(res + 1);
    cell.chunks_mut(width).zip(rows).for_each(|(row, from)| row[..=res].copy_from_slice(from));
    let mut blended = vec![0; res + 1];
    for level in 1..=last_mip(res) {
        let (from, to, last) = (mip_corner(res, level - 1), mip_corner(res, level), res >> level);
        for y in 0..=last {
            let reach = usize::from(y != 0 && y != last);
            let [above, middle, below] =
                [2 * y - reach, 2 * y, 2 * y + reach].map(|row| &cell[(from.1 + row) * width + from.0..][..=2 * last]);
            for (((texel, &above), &middle), &below) in blended.iter_mut().zip(above).zip(middle).zip(below) {
                *texel = tent(above, middle, below);
            }
            let row = &mut cell[(to.1 + y) * width + to.0..][..=last];
            (row[0], row[last]) = (blended[0], blended[2 * last]);
            for x in 1..last {
                row[x] = tent(blended[2 * x - 1], blended[2 * x], blended[2 * x + 1]);
            }
        }
    }
}

/// Weights 1, 2, 1 on each byte. One mean rounds down and the other up, so mipmaps do not drift.
#[inline(always)]
fn tent(before: u32, middle: u32, after: u32) -> u32 {
    let half_difference = |a: u32, b: u32| (a ^ b) >> 1 & 0x7f7f_7f7f;
    let outer = (before & after) + half_difference(before, after);
    (outer | middle) - half_difference(outer, middle)
}
