//! From points of the lattice to the finest triangles under them, a block at a time.
//!
//! This is [`crate::planet::heightfield::Ground`]'s triangulation, in the frame of one face and in loops that
//! the compiler vectorises.

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::points::{LEVELS, Point};
use crate::planet::geometry::{Directions, Face, warp, warp_slope};

pub(super) const BLOCK: usize = 64;
type Column = [f64; BLOCK];

/// A point that the density admits.
#[derive(Clone, Copy, Default)]
pub(super) struct Candidate {
    pub place: [u32; 2],
    /// A unit vector in the face's frame, where the face is at +Z.
    pub up: DVec3,
    /// The share of the density at which it appears.
    pub share: f32,
    /// The source of all that is random about it.
    pub hash: u64,
}

/// From 0 to 1 across the face.
#[inline(always)]
fn across(place: u32) -> f64 {
    (f64::from(place as i32) + 0.5) / f64::from(1 << LEVELS)
}

#[inline(always)]
fn row(columns: &[Column; 3], index: usize) -> DVec3 {
    DVec3::new(columns[0][index], columns[1][index], columns[2][index])
}

#[inline(always)]
fn set_row(columns: &mut [Column; 3], index: usize, value: DVec3) {
    [columns[0][index], columns[1][index], columns[2][index]] = value.to_array();
}

pub(super) fn frame_of(face: Face) -> DMat3 {
    let [x, y, out] = face.axes();
    DMat3::from_cols(x, y, out)
}

/// The points that appear at `density` instances to a steradian.
#[inline(always)]
pub(super) fn admit(points: &[Point], density: f64) -> Vec<Candidate> {
    let (mut candidates, mut kept) = (vec![Candidate::default(); points.len()], 0);
    let (mut even, mut ups, mut shares) = ([[0.0; BLOCK]; 2], [[0.0; BLOCK]; 3], [0.0; BLOCK]);
    for block in points.chunks(BLOCK) {
        for (index, point) in block.iter().enumerate().take(BLOCK) {
            (even[0][index], even[1][index]) = (2.0 * across(point.x) - 1.0, 2.0 * across(point.y) - 1.0);
            shares[index] = f64::from(point.rank);
        }
        for index in 0..BLOCK {
            let (x, y) = (even[0][index], even[1][index]);
            let up = DVec3::new(warp(x), warp(y), 1.0).normalize();
            let face_area = 4.0 * warp_slope(x) * warp_slope(y) * up.z * up.z * up.z;
            set_row(&mut ups, index, up);
            shares[index] /= face_area * density;
        }
        for (index, point) in block.iter().enumerate().take(BLOCK) {
            let (place, share) = ([point.x, point.y], shares[index]);
            candidates[kept] = Candidate { place, up: row(&ups, index), share: share as f32, hash: 0 };
            kept += usize::from(share < 1.0);
        }
    }
    candidates.truncate(kept);
    candidates
}

/// The triangles under a block of candidates, before their heights are known.
pub(super) struct Footings {
    ups: [Column; 3],
    /// Unit vectors, anticlockwise from outside.
    corners: [[Column; 3]; 3],
    /// From -1 to 1, for half a turn either way.
    turns: Column,
}

/// How a block of candidates stands.
pub(super) struct Stances {
    pub radii: Column,
    /// Between those of the triangle's corners, so that ground at sea level is at exactly 0.
    pub heights: Column,
    /// The cosine of the slope.
    pub flatness: Column,
    /// In the planet's frame.
    pub rotations: [[f32; BLOCK]; 4],
}

impl Footings {
    /// `cells` is the number of finest cells along the face.
    #[inline(always)]
    pub(super) fn under(block: &[Candidate], cells: f64) -> Footings {
        let mut footings = Footings { ups: [[1.0; BLOCK]; 3], corners: [[[0.0; BLOCK]; 3]; 3], turns: [0.0; BLOCK] };
        let (mut places, width) = ([[0.0; BLOCK]; 2], 2.0 / cells);
        for (index, candidate) in block.iter().enumerate().take(BLOCK) {
            [places[0][index], places[1][index]] = [across(candidate.place[0]), across(candidate.place[1])];
            set_row(&mut footings.ups, index, candidate.up);
            footings.turns[index] = f64::from(candidate.hash as i16) / 32768.0;
        }
        for index in 0..BLOCK {
            let even = (DVec2::new(places[0][index], places[1][index]) * cells).floor() * width - 1.0;
            let low = DVec2::new(warp(even.x), warp(even.y));
            let high = DVec2::new(warp(even.x + width), warp(even.y + width));
            let up = row(&footings.ups, index);
            let is_below = (high - low).perp_dot(up.truncate() - low * up.z) <= 0.0;
            let pick = |below: f64, above: f64| if is_below { below } else { above };
            set_row(&mut footings.corners[0], index, low.extend(1.0).normalize());
            set_row(&mut footings.corners[1], index, DVec3::new(high.x, pick(low.y, high.y), 1.0).normalize());
            set_row(&mut footings.corners[2], index, DVec3::new(pick(high.x, low.x), high.y, 1.0).normalize());
        }
        footings
    }

    /// Adds the corners of the first `count` triangles: all the first ones, then the second, then the third.
    #[inline(always)]
    pub(super) fn list_corners(&self, face: Face, count: usize, directions: &mut Directions) {
        for corner in &self.corners {
            for (axis, values) in face.axes().into_iter().zip(corner) {
                let sign = axis.element_sum();
                directions.axes[axis.abs().max_position()].extend(values[..count].iter().map(|value| value * sign));
            }
        }
    }

    /// `heights` are in the order of [`Footings::list_corners`]. `lean` is 0 for upright, and 1 for square to the slope.
    #[inline(always)]
    pub(super) fn stand(&self, face: Face, radius: f64, heights: &[f64], lean: f64) -> Stances {
        let mut corner_heights = [[0.0; BLOCK]; 3];
        for (column, given) in corner_heights.iter_mut().zip(heights.chunks(heights.len() / 3)) {
            column[..given.len()].copy_from_slice(given);
        }
        let to_planet = DQuat::from_mat3(&frame_of(face));
        let empty = [0.0; BLOCK];
        let mut stances = Stances { radii: empty, heights: empty, flatness: empty, rotations: [[0.0; BLOCK]; 4] };
        for index in 0..BLOCK {
            let (up, height) = (row(&self.ups, index), row(&corner_heights, index));
            let first = row(&self.corners[0], index) * (radius + height.x);
            let to_second = row(&self.corners[1], index) * (radius + height.y) - first;
            let to_third = row(&self.corners[2], index) * (radius + height.z) - first;
            let area = to_second.cross(to_third);
            let per_area = 1.0 / area.dot(up);
            let distance = area.dot(first) * per_area;
            let inside = up * distance - first;
            let rise = inside.cross(to_third) * (height.y - height.x) + to_second.cross(inside) * (height.z - height.x);
            let normal = area.normalize();
            stances.radii[index] = distance;
            stances.heights[index] = height.x + rise.dot(up) * per_area;
            stances.flatness[index] = normal.dot(up);

            let top = up + (normal - up) * lean;
            let tilt = DQuat::from_xyzw(-top.y, top.x, 0.0, top.z + top.length());
            // Near enough the sine and cosine of half the turn.
            let (turn, squared) = (self.turns[index], self.turns[index] * self.turns[index]);
            let (sine, cosine) = (turn * (1.55 - 0.55 * squared), (1.0 - squared) * (1.0 - 0.22 * squared));
            // A mesh's +Y goes to the face's +Z, and is turned about that.
            let rotation = (to_planet * tilt * DQuat::from_xyzw(cosine, sine, sine, cosine)).to_array();
            let inverse = 1.0 / (DQuat::from_array(rotation).length_squared() as f32).sqrt();
            for part in 0..4 {
                stances.rotations[part][index] = rotation[part] as f32 * inverse;
            }
        }
        stances
    }
}
