//! Triangles against rays and boxes.

use glam::DVec3;

use crate::math::aabb::Region;

/// Clockwise from outside.
pub type Triangle = [DVec3; 3];

pub fn normal_of([a, b, c]: Triangle) -> DVec3 {
    (c - a).cross(b - a).normalize()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub position: DVec3,
    pub normal: DVec3,
}

/// How far along `step` the triangle's upper side is crossed, after Möller and Trumbore (1997).
#[inline]
pub fn crossing(from: DVec3, step: DVec3, [a, b, c]: Triangle) -> Option<f64> {
    // Triangles and pieces overlap a little, so that no ray slips between two.
    const OVERLAP: f64 = 1e-6;
    let (first, second, offset) = (c - a, b - a, from - a);
    let side = step.cross(second);
    let volume = first.dot(side);
    let lever = offset.cross(first);
    let (u, v, share) = (offset.dot(side) / volume, step.dot(lever) / volume, second.dot(lever) / volume);
    let within = u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP;
    let slack = OVERLAP / step.length();
    (volume > 0.0 && within && (-slack..=1.0 + slack).contains(&share)).then_some(share)
}

/// The first of some triangles that a segment crosses.
pub(crate) struct FirstCrossing {
    from: DVec3,
    to: DVec3,
    best: Option<(f64, Triangle)>,
}

impl FirstCrossing {
    pub(crate) fn new(from: DVec3, to: DVec3) -> FirstCrossing {
        FirstCrossing { from, to, best: None }
    }

    #[inline]
    pub(crate) fn offer(&mut self, triangle: Triangle) {
        let share = crossing(self.from, self.to - self.from, triangle);
        if let Some(share) = share.filter(|&share| self.best.is_none_or(|(nearest, _)| share < nearest)) {
            self.best = Some((share, triangle));
        }
    }

    pub(crate) fn hit(&self) -> Option<Hit> {
        self.best.map(|(share, triangle)| Hit { position: self.from.lerp(self.to, share), normal: normal_of(triangle) })
    }
}

/// The most triangles that one call returns: about 600 m square of a planet, at the default cell size.
pub const MOST_TRIANGLES: usize = 4_000_000;

/// Passes on the triangles that touch a box, up to [`MOST_TRIANGLES`].
pub(crate) struct Catch<F> {
    centre: DVec3,
    half: DVec3,
    count: usize,
    visit: F,
}

impl<F: FnMut(Triangle)> Catch<F> {
    pub(crate) fn new(region: &Region, visit: F) -> Catch<F> {
        Catch { centre: region.centre(), half: region.half_size(), count: 0, visit }
    }

    #[inline]
    pub(crate) fn offer(&mut self, triangle @ [a, b, c]: Triangle) {
        let corners = [a - self.centre, b - self.centre, c - self.centre];
        if corners.iter().any(|corner| corner.abs().cmple(self.half).all()) || triangle_touches(corners, self.half) {
            self.count += 1;
            if !self.is_over() {
                (self.visit)(triangle);
            }
        }
    }

    pub(crate) fn is_over(&self) -> bool {
        self.count > MOST_TRIANGLES
    }
}

/// The separating-axis test of Akenine-Möller (2001), for a box centred on the origin.
pub fn triangle_touches(corners: Triangle, half: DVec3) -> bool {
    let overlaps = |axis: DVec3| {
        let [a, b, c] = corners.map(|corner| corner.dot(axis));
        a.min(b).min(c) <= half.dot(axis.abs()) && a.max(b).max(c) >= -half.dot(axis.abs())
    };
    let edges = [corners[1] - corners[0], corners[2] - corners[1], corners[0] - corners[2]];
    DVec3::AXES.into_iter().all(overlaps)
        && overlaps(edges[0].cross(edges[1]))
        && edges.iter().all(|edge| DVec3::AXES.into_iter().all(|axis| overlaps(axis.cross(*edge))))
}

/// The point of a triangle that is nearest to `point`.
pub fn nearest_point([a, b, c]: Triangle, point: DVec3) -> DVec3 {
    let (across, sides) = ((b - a).cross(c - a), [(a, b), (b, c), (c, a)]);
    if sides.iter().all(|&(from, to)| (to - from).cross(point - from).dot(across) > 0.0) {
        return point - (point - a).project_onto(across);
    }
    let on_side = |(from, to): (DVec3, DVec3)| {
        from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to).max(1e-18)).clamp(0.0, 1.0))
    };
    let nearer =
        |best: DVec3, at: DVec3| if at.distance_squared(point) < best.distance_squared(point) { at } else { best };
    sides.map(on_side).into_iter().fold(a, nearer)
}
