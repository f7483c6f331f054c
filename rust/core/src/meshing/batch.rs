//! Moves vertices between a block, SIMD lanes and a mesh.

use fearless_simd::{Simd, f32x16, i32x16, prelude::*};
use glam::Vec3;

use super::block::Spot;
use super::{Block, Mesh};

pub(super) const LANES: usize = 16;

/// For each of `steps`, the samples that far on from `back` before each spot.
#[inline(always)]
pub(super) fn gather<S: Simd, const N: usize>(
    simd: S,
    block: &Block,
    spots: &[Spot],
    back: usize,
    steps: &[usize; N],
) -> [f32x16<S>; N] {
    let mut reach = 0;
    for &step in steps {
        reach = reach.max(step);
    }
    let mut samples = [[0.0; LANES]; N];
    for (lane, spot) in spots.iter().enumerate().take(LANES) {
        let near = &block.values[block.offset(spot.get()) - back..][..reach + 1];
        for index in 0..N {
            samples[index][lane] = near[steps[index].min(reach)];
        }
    }
    let mut vectors = [f32x16::splat(simd, 0.0); N];
    for index in 0..N {
        vectors[index] = f32x16::from_slice(simd, &samples[index]);
    }
    vectors
}

/// Adds a vertex at `offsets` from each spot. Where there is no gradient, the normal is up.
#[inline(always)]
pub(super) fn store_vertices<S: Simd>(
    simd: S,
    block: &Block,
    spots: &[Spot],
    offsets: [f32x16<S>; 3],
    gradient: [f32x16<S>; 3],
    mesh: &mut Mesh,
) {
    let mut packed = [0; LANES];
    for (packed, spot) in packed.iter_mut().zip(spots) {
        *packed = spot.0 as i32;
    }
    let packed = i32x16::from_slice(simd, &packed);
    let [x, y, z] = gradient;
    let square = x.mul_add(x, y.mul_add(y, z * z));
    let (scale, has_slope) = (f32x16::splat(simd, 1.0) / square.sqrt(), square.simd_ge(f32::MIN_POSITIVE));
    let (mut positions, mut normals) = ([[0.0; LANES]; 3], [[0.0; LANES]; 3]);
    for axis in 0..3 {
        let whole: f32x16<S> = (((packed >> (8 * axis as u32)) & 255) - block.rim.below as i32).to_float();
        (whole + offsets[axis]).store_slice(&mut positions[axis]);
        has_slope.select(gradient[axis] * scale, f32x16::splat(simd, Vec3::Y[axis])).store_slice(&mut normals[axis]);
    }
    append(&mut mesh.positions, &positions, spots.len());
    append(&mut mesh.normals, &normals, spots.len());
}

#[inline(always)]
fn append(list: &mut Vec<Vec3>, [x, y, z]: &[[f32; LANES]; 3], count: usize) {
    let mut vectors = [Vec3::ZERO; LANES];
    for lane in 0..LANES {
        vectors[lane] = Vec3::new(x[lane], y[lane], z[lane]);
    }
    list.extend_from_slice(&vectors);
    list.truncate(list.len() - LANES + count);
}
