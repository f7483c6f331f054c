//! Picks the leaves that touch some volumes, sixteen at a time.

use fearless_simd::{Simd, dispatch, prelude::*};
use glam::DVec3;

use crate::math::Volume;
use crate::planet::tile::Slot;
use crate::simd::{self, WIDEST};

/// Something that needs leaves: a view's frustum, or a light's casters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Sieve {
    pub volume: Volume,
    /// The eye, and its tangent to the occluder.
    pub horizon: Option<(DVec3, f64)>,
}

/// A bounding sphere for each slot, one array for each number.
#[derive(Default)]
pub(super) struct Spheres {
    centres: [Vec<f32>; 3],
    /// Negative infinity for a slot that is not a leaf.
    radii: Vec<f32>,
    /// The tangent from the leaf's highest point to the occluder.
    tangents: Vec<f32>,
}

impl Spheres {
    pub(super) fn set(&mut self, slot: Slot, centre: DVec3, radius: f64, tangent: f64) {
        let slot = slot as usize;
        if slot >= self.radii.len() {
            let length = (slot + 1).next_multiple_of(WIDEST);
            self.centres.iter_mut().chain([&mut self.tangents]).for_each(|values| values.resize(length, 0.0));
            self.radii.resize(length, f32::NEG_INFINITY);
        }
        (0..3).for_each(|axis| self.centres[axis][slot] = centre[axis] as f32);
        (self.radii[slot], self.tangents[slot]) = (radius as f32, tangent as f32);
    }

    pub(super) fn clear(&mut self, slot: Slot) {
        self.set(slot, DVec3::ZERO, f64::NEG_INFINITY, 0.0);
    }

    /// Fills `kept` with the leaves that pass any sieve, once grown by `margin` metres.
    pub(super) fn sift(&self, sieves: &[Sieve], margin: f64, kept: &mut Vec<Slot>) {
        kept.clear();
        dispatch!(simd::level(), simd => self.sift_with(simd, sieves, margin as f32, kept));
    }

    #[inline(always)]
    fn sift_with<S: Simd>(&self, simd: S, sieves: &[Sieve], margin: f32, kept: &mut Vec<Slot>) {
        let lanes = S::f32s::LEN;
        for start in (0..self.radii.len()).step_by(lanes) {
            let x = S::f32s::from_slice(simd, &self.centres[0][start..start + lanes]);
            let y = S::f32s::from_slice(simd, &self.centres[1][start..start + lanes]);
            let z = S::f32s::from_slice(simd, &self.centres[2][start..start + lanes]);
            let radius = S::f32s::from_slice(simd, &self.radii[start..start + lanes]) + margin;
            let tangent = S::f32s::from_slice(simd, &self.tangents[start..start + lanes]);
            let mut passed = 0;
            for sieve in sieves {
                let mut inside = S::f32s::splat(simd, f32::MAX);
                for plane in sieve.volume.planes() {
                    let plane = plane.as_vec4();
                    inside = inside.min(x.mul_add(plane.x, y.mul_add(plane.y, z.mul_add(plane.z, plane.w))));
                }
                if let Some((eye, horizon)) = sieve.horizon {
                    let (x, y, z) = (x - eye.x as f32, y - eye.y as f32, z - eye.z as f32);
                    inside = inside.min(tangent + horizon as f32 - x.mul_add(x, y.mul_add(y, z * z)).sqrt());
                }
                passed |= (inside + radius).simd_ge(0.0).to_bitmask();
            }
            while passed != 0 {
                kept.push(start as Slot + passed.trailing_zeros());
                passed &= passed - 1;
            }
        }
    }
}
