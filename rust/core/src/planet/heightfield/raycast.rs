//! Where a segment first meets the ground.
//!
//! The segment is cut in pieces, again and again. A piece is dropped when the surface cannot change
//! enough to reach it; a piece a few cells long is tested against the triangles under it.

use glam::{DVec3, I64Vec2};

use crate::Error;
use crate::math::{FirstCrossing, Hit};
use crate::planet::geometry::{Cap, Face, angle_between, grid_place, possible_heights};
use crate::planet::heightfield::Ground;

/// Their ends fill whole vectors.
const FEW_PIECES: usize = 7;
const MOST_PIECES: usize = 31;
/// The length of a piece that is tested exactly, in triangle edges.
const SHORT: f64 = 3.0;

impl Ground {
    /// Only the upper side of the ground is hit, as with a collider.
    pub fn raycast(&self, from: DVec3, to: DVec3) -> Result<Option<Hit>, Error> {
        // Dividing keeps a heading along an axis exact, where a reciprocal would move a far start off its line.
        let length = from.distance(to);
        let Some(heading) = Some((to - from) / length).filter(|heading| heading.is_finite()) else { return Ok(None) };
        // Measured from the point nearest the centre, so that a far start costs no precision.
        let start = from.dot(heading);
        let nearest = from - heading * start;
        let outer = self.lattice.radius + possible_heights(self.lattice.radius).end();
        let (begin, end) = (start.max(-outer), (start + length).min(outer));
        if begin >= end || nearest.length() > outer {
            return Ok(None);
        }
        self.first_hit(nearest + heading * begin, nearest + heading * end)
    }

    fn first_hit(&self, from: DVec3, to: DVec3) -> Result<Option<Hit>, Error> {
        let radius = self.lattice.radius;
        let (lowest, angle) = reach_of(from, to);
        // Near the centre a point has no direction, and so no cell.
        let is_narrow = angle < 0.2 && lowest > 0.001 * radius;
        let shorts = (angle * radius / (SHORT * self.lattice.longest_edge(self.lattice.finest))).ceil() as usize;
        let count = match shorts {
            _ if !is_narrow => MOST_PIECES,
            ..=1 => return self.hit_on_triangles(from, to),
            // The last cut gives pieces that are just short enough, since each costs a sample.
            2..MOST_PIECES => shorts + 1,
            _ => shorts.div_ceil(MOST_PIECES - 4).clamp(FEW_PIECES, MOST_PIECES),
        };
        let points: [DVec3; MOST_PIECES + 1] = std::array::from_fn(|index| from.lerp(to, index as f64 / count as f64));
        let points = &points[..=count];
        let heights =
            self.sample_resident_heights(&points.iter().map(|point| point.normalize_or(DVec3::Y)).collect())?;
        let under = |ends: &[DVec3]| Cap::holding([ends[0], ends[1]].map(|end| end.normalize_or(DVec3::Y)));
        let swings = self.stamp_swings(points.windows(2).map(under));
        // The leeway is dear, and one that was found for a slightly longer piece holds for this one too.
        let (mut known, mut leeway) = ((f64::NAN, f64::NAN), (0.0, 0.0));
        for piece in 0..count {
            let (from, to) = (points[piece], points[piece + 1]);
            let (lowest, angle) = reach_of(from, to);
            let (lowest, highest) = (lowest - radius, from.length().max(to.length()) - radius);
            if !(0.9 * known.0..=known.0).contains(&angle) || known.1 != swings.get(piece) {
                known = (1.02 * angle, swings.get(piece));
                leeway = self.leeway(known.0 * radius / 2.0, known.1);
            }
            let (above, below) = leeway;
            let in_air = lowest > heights[piece].max(heights[piece + 1]) + above;
            let floor = possible_heights(radius).start() * 1.005;
            let in_rock = highest < (heights[piece].min(heights[piece + 1]) - below).max(floor);
            if in_air || in_rock {
                continue;
            }
            let hit = self.first_hit(from, to)?;
            if hit.is_some() {
                return Ok(hit);
            }
        }
        Ok(None)
    }

    fn hit_on_triangles(&self, from: DVec3, to: DVec3) -> Result<Option<Hit>, Error> {
        let n = self.cells();
        let mut best = FirstCrossing::new(from, to);
        for face in Face::ALL {
            if [from, to].iter().any(|point| point.dot(face.axes()[2]) < 0.3 * point.length()) {
                continue;
            }
            let [a, b] = [from, to].map(|point| grid_place(face.project(point), n));
            let first = (a.min(b) - 1e-4).floor().as_i64vec2().max(I64Vec2::ZERO);
            let last = (a.max(b) + 1e-4).floor().as_i64vec2().min(I64Vec2::splat(n - 1));
            if first.cmple(last).all() {
                self.visit_blocks(&[(face, first, last)], |point| point, |_, triangle| best.offer(triangle))?;
            }
        }
        Ok(best.hit())
    }
}

/// A segment's least distance from the centre, and the angle that it spans there.
fn reach_of(from: DVec3, to: DVec3) -> (f64, f64) {
    let along = (-from.dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
    (
        from.lerp(to, along).length().min(to.length()),
        angle_between(from.normalize_or(DVec3::Y), to.normalize_or(DVec3::Y)),
    )
}
