//! Where a tile's samples are in longitude and latitude.
//!
//! They are 32-bit offsets from the tile's centre, found with no subtraction of nearly equal numbers,
//! so a tile is as precise on an Earth as on an asteroid.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use fearless_simd::Simd;
use glam::{DVec2, DVec3, Vec3};

use super::place::Place;
use crate::planet::geometry::Patch;
use crate::simd::{Lanes, Single, Vector, WIDEST};

/// A value for each sample of a tile, row by row. The last is repeated to fill a vector.
pub(super) type Plane = Vec<f32>;

pub(super) struct Footprint {
    /// The coordinates of the tile's centre, as [`Place`] has them.
    pub centre: DVec2,
    /// From there to each sample.
    pub offsets: [Plane; 2],
    /// The unit direction.
    pub up: [Plane; 3],
    /// The x and z of the unit vector toward the east.
    pub east: [Plane; 2],
}

pub(super) fn planes<const N: usize>(len: usize) -> [Plane; N] {
    std::array::from_fn(|_| vec![0.0; len])
}

impl Footprint {
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, patch: &Patch, place: &Place) -> Footprint {
        let (size, middle) = (patch.size(), patch.planar(0.5));
        let len = (size * size).next_multiple_of(WIDEST);
        let lines = patch.lines(patch.res());
        let columns: Vec<f32> = lines.iter().map(|line| (line.x - middle.x) as f32).collect();
        // The offsets start out on the face's plane.
        let mut offsets = [Vec::with_capacity(len), Vec::with_capacity(len)];
        for line in &lines {
            offsets[0].extend_from_slice(&columns);
            offsets[1].resize(offsets[1].len() + size, (line.y - middle.y) as f32);
        }
        offsets.iter_mut().for_each(|plane| plane.resize(len, plane[size * size - 1]));

        let ([face_x, face_y, _], lifted) = (patch.key.face().axes(), patch.key.face().lift(middle));
        // The centre of a polar face has no longitude, so it is given that of +Z.
        let outward = lifted.with_y(0.0).normalize_or(DVec3::Z);
        let (eastward, centre) = (DVec3::Y.cross(outward), place.coordinates_of(lifted + outward * 1e-30));
        let (level, (sine, cosine)) = (lifted.dot(outward), centre.y.sin_cos());
        let (mut up, mut east) = (planes(len), planes(len));
        for at in (0..len).step_by(Single::<S>::LEN) {
            let (x, y) = (Single::read(simd, &offsets[0][at..]), Single::read(simd, &offsets[1][at..]));
            let aside = x * face_x.dot(eastward) + y * face_y.dot(eastward);
            let further = x * face_x.dot(outward) + y * face_y.dot(outward);
            let higher = x * face_x.y + y * face_y.y;
            // The nudge gives a sample on a pole a longitude.
            let (out, north) = (further + level + 1e-15, higher + lifted.y);
            let squared = aside.mul_add(aside, out * out);
            let from_axis = squared.sqrt();
            let growth = aside.mul_add(aside, further * (further + 2.0 * level)) / (from_axis + level);

            let mut longitude = atan2(aside, out);
            if !place.wraps {
                longitude = longitude - (longitude * (1.0 / TAU) + (centre.x / TAU + 0.5)).floor() * TAU;
            }
            longitude.write(&mut offsets[0][at..]);
            atan2(higher * cosine - growth * sine, from_axis * cosine + north * sine).write(&mut offsets[1][at..]);

            let length = north.mul_add(north, squared).sqrt();
            let inverse = x.constant(1.0) / (length * from_axis);
            let (per_length, per_axis) = (inverse * from_axis, inverse * length);
            let (along_x, along_z) = (aside * eastward.x + out * outward.x, aside * eastward.z + out * outward.z);
            (along_x * per_length).write(&mut up[0][at..]);
            (north * per_length).write(&mut up[1][at..]);
            (along_z * per_length).write(&mut up[2][at..]);
            (along_z * per_axis).write(&mut east[0][at..]);
            (along_x * per_axis * -1.0).write(&mut east[1][at..]);
        }
        Footprint { centre, offsets, up, east }
    }

    pub(super) fn len(&self) -> usize {
        self.offsets[0].len()
    }

    pub(super) fn coordinates(&self, index: usize) -> DVec2 {
        self.centre + DVec2::new(self.offsets[0][index].into(), self.offsets[1][index].into())
    }

    /// The rise over the run, toward the east and the north, of a normal as a tile stores it.
    #[inline(always)]
    pub(super) fn slopes_of(&self, index: usize, texel: u32) -> [f32; 2] {
        let [x, y, z, along] = texel.to_le_bytes().map(f32::from);
        let fall = (Vec3::new(x, y, z) - 128.0) * (-255.0 / 127.0 / along.max(1.0));
        let up = Vec3::new(self.up[0][index], self.up[1][index], self.up[2][index]);
        let east = Vec3::new(self.east[0][index], 0.0, self.east[1][index]);
        [fall.dot(east), fall.dot(up.cross(east))]
    }

    /// [`Place::weight`] at each sample.
    #[inline(always)]
    pub(super) fn weights<S: Simd>(&self, simd: S, place: &Place) -> Plane {
        let mut weights = vec![1.0; self.len()];
        for axis in 0..2 {
            for rim in &place.rims[axis] {
                let (zero, one) = (rim.zero - self.centre[axis], rim.one - self.centre[axis]);
                for at in (0..self.len()).step_by(Single::<S>::LEN) {
                    let share = Single::read(simd, &self.offsets[axis][at..]).ramp(zero, one);
                    (Single::read(simd, &weights[at..]) * share).write(&mut weights[at..]);
                }
            }
        }
        weights
    }
}

/// Keeps its relative precision for small angles. The polynomial is that of Cephes' `atanf`.
#[inline(always)]
fn atan2<S: Simd>(y: Single<S>, x: Single<S>) -> Single<S> {
    use fearless_simd::prelude::*;
    let (y, x, zero) = (y.0, x.0, y.constant(0.0).0);
    let (small, large) = (y.abs().min(x.abs()), y.abs().max(x.abs()));
    let is_wide = small.simd_gt(large * std::f32::consts::FRAC_PI_8.tan());
    let t = Single::<S>(is_wide.select(small - large, small) / is_wide.select(small + large, large));
    let square = t * t;
    let mut series = t.constant(8.053_744_495_38e-2);
    for term in [-1.387_768_560_32e-1, 1.997_771_064_78e-1, -3.333_294_915_39e-1] {
        series = series.mul_add(square, t.constant(term));
    }
    let angle = (series * square).mul_add(t, t).0 + is_wide.select(zero + FRAC_PI_4 as f32, zero);
    let angle = y.abs().simd_gt(x.abs()).select(-angle + FRAC_PI_2 as f32, angle);
    Single(x.simd_lt(zero).select(-angle + PI as f32, angle).copysign(y))
}
