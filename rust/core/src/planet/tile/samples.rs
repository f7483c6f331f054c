//! What a surface says about one chunk, and how normals and colours are derived where it says nothing.

use fearless_simd::{Simd, dispatch};

use crate::math::natural_relief;
use crate::planet::geometry::{Patch, Points};
use crate::planet::tile::palette::{Climate, Paint, Palette, Spot};
use crate::simd::{self, Lanes, Single, Vector, WIDEST, cross, dot};

/// The texel of ground that is level: see [`encode_normal`].
const LEVEL_NORMAL: u32 = u32::from_le_bytes([128, 128, 128, 255]);

#[derive(Clone)]
pub struct Samples {
    /// Metres above the radius at each vertex, row by row.
    pub heights: Vec<f64>,
    /// sRGB, with moisture in alpha, at each sample of the patch. Any excess is padding.
    pub colors: Vec<u32>,
    /// Likewise, from [`encode_normal`].
    pub normals: Vec<u32>,
    /// What the colours came from, if they follow the heights and slopes.
    pub paint: Option<Paint>,
}

/// What is known of a chunk besides its heights, at [`Patch::with_rim`] like them.
#[derive(Default)]
pub struct Looks<'a> {
    /// As in [`Samples`]. Without them, `paint` is used.
    pub colors: Option<&'a [u32]>,
    /// Of unit length. Without them, central differences are used.
    pub normals: Option<Points<'a>>,
    /// Without it, the default palette is used.
    pub paint: Option<&'a Paint>,
}

/// A normal as its part across `up`, and its part along it. Level ground is then exact, so a smooth
/// sphere shows no bands.
#[inline(always)]
pub(crate) fn encode_normal<L: Lanes>(normal: [L; 3], up: [L; 3]) -> [L; 4] {
    let along = dot(normal, up);
    let mut texel = [along; 4];
    for axis in 0..3 {
        let across = normal[axis] - up[axis] * along;
        texel[axis] = across.mul_add(along.constant(127.0 / 255.0), along.constant(128.0 / 255.0));
    }
    texel
}

/// The unit normal of ground `distance` from the centre whose height has `gradient`, per radian.
#[inline(always)]
pub(crate) fn normal_of<L: Lanes>(gradient: [L; 3], up: [L; 3], distance: L) -> [L; 3] {
    let upright = distance + dot(gradient, up);
    let normal = [up[0] * upright - gradient[0], up[1] * upright - gradient[1], up[2] * upright - gradient[2]];
    let inverse = distance.constant(1.0) / dot(normal, normal).sqrt();
    [normal[0] * inverse, normal[1] * inverse, normal[2] * inverse]
}

impl Samples {
    /// Level white ground at sea level.
    pub fn plain(patch: &Patch) -> Samples {
        let count = patch.size().pow(2) + WIDEST;
        Samples {
            heights: vec![0.0; (patch.lattice.chunk_res + 1).pow(2)],
            colors: vec![u32::MAX; count],
            normals: vec![LEVEL_NORMAL; count],
            paint: None,
        }
    }

    /// Completes a chunk from heights at [`Patch::with_rim`].
    pub fn derive(patch: &Patch, directions: Points, heights: &[f64], looks: Looks) -> Samples {
        let (stride, step) = (patch.size() + 2, patch.res() / patch.lattice.chunk_res);
        let rows = heights.chunks(stride).skip(1).take(patch.size()).step_by(step);
        let mut samples = Samples::plain(patch);
        for (vertices, row) in samples.heights.chunks_mut(patch.lattice.chunk_res + 1).zip(rows) {
            vertices.iter_mut().zip(row[1..].iter().step_by(step)).for_each(|(vertex, height)| *vertex = *height);
        }
        dispatch!(simd::level(), simd => samples.shade(simd, patch, directions, heights, &looks));
        samples
    }

    #[inline(always)]
    fn shade<S: Simd>(&mut self, simd: S, patch: &Patch, Points(axes): Points, heights: &[f64], looks: &Looks) {
        let (zero, size, stride) = (Single::zero(simd), patch.size(), patch.size() + 2);
        let natural = || Palette::default().for_relief(natural_relief(patch.lattice.radius));
        let paint = looks.paint.copied().unwrap_or_else(natural);
        self.paint = looks.colors.is_none().then_some(paint);
        let paint = paint.spread(zero);
        // A row's last vector spills into the next row, which then overwrites it.
        for (y, x) in (0..size).flat_map(|y| (0..size).step_by(Single::<S>::LEN).map(move |x| (y, x))) {
            let (at, texel) = ((y + 1) * stride + x + 1, y * size + x);
            let (mut up, mut right, mut ahead, mut normal) = ([zero; 3], [zero; 3], [zero; 3], [zero; 3]);
            for axis in 0..3 {
                up[axis] = Single::load(simd, &axes[axis][at..]);
                right[axis] = Single::difference(simd, &axes[axis][at + 1..], &axes[axis][at - 1..]);
                ahead[axis] = Single::difference(simd, &axes[axis][at + stride..], &axes[axis][at - stride..]);
            }
            let height = Single::load(simd, &heights[at..]);
            if let Some(given) = looks.normals {
                for axis in 0..3 {
                    normal[axis] = Single::load(simd, &given.0[axis][at..]);
                }
            } else {
                let (per_right, per_ahead) = (cross(ahead, up), cross(up, right));
                let per_area = zero.constant(1.0) / dot(right, per_right);
                let rise_right = Single::difference(simd, &heights[at + 1..], &heights[at - 1..]) * per_area;
                let rise_ahead = Single::difference(simd, &heights[at + stride..], &heights[at - stride..]) * per_area;
                let mut gradient = [zero; 3];
                for axis in 0..3 {
                    gradient[axis] = per_right[axis].mul_add(rise_right, per_ahead[axis] * rise_ahead);
                }
                normal = normal_of(gradient, up, height + patch.lattice.radius);
            }
            let normal = encode_normal(normal, up);
            Single::write_texels(normal, &mut self.normals[texel..]);
            if looks.colors.is_none() {
                let spot = Spot { height, flatness: normal[3], north: up[1] };
                Single::write_texels(
                    paint.color(spot, Climate { moisture: zero, grain: zero }),
                    &mut self.colors[texel..],
                );
            }
        }
        for (row, given) in
            self.colors.chunks_mut(size).take(size).zip(looks.colors.unwrap_or(&[]).chunks(stride).skip(1))
        {
            row.copy_from_slice(&given[1..=size]);
        }
    }
}
