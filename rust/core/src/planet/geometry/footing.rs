//! Locates the finest-level triangle under a direction.

use glam::{DVec2, DVec3};

use super::lattice::{Face, grid_line, grid_place};

/// The triangle under a direction, before its heights are known.
pub(crate) struct Footing {
    pub corners: [DVec3; 3],
    /// The unit direction is the sum of the corners times these.
    pub weights: [f64; 3],
}

impl Footing {
    /// Straight lines in a face's plane are great circles, so the triangle can be found in that plane.
    /// It only selects, and never branches or indexes, so that a loop over it is vectorised.
    #[inline(always)]
    pub(crate) fn under(direction: DVec3, n: i64) -> Footing {
        let pick = |is_first: bool, first: f64, second: f64| if is_first { first } else { second };
        let either_axes = |is_first: bool, first: [DVec3; 3], second: [DVec3; 3]| {
            let is_first = glam::BVec3::splat(is_first);
            let one = |axis: usize| DVec3::select(is_first, first[axis], second[axis]);
            [one(0), one(1), one(2)]
        };
        let side = |axis: usize| {
            either_axes(direction[axis] < 0.0, Face::ALL[2 * axis + 1].axes(), Face::ALL[2 * axis].axes())
        };
        let size = direction.abs();
        let wider = pick(size.y > size.x, size.y, size.x);
        let axes = either_axes(size.z > wider, side(2), either_axes(size.y > size.x, side(1), side(0)));
        let out = pick(size.z > wider, size.z, wider);
        let planar = DVec2::new(direction.dot(axes[0]), direction.dot(axes[1])) * out.recip();
        let cell = grid_place(planar, n).floor().clamp(DVec2::ZERO, DVec2::splat(n as f64 - 1.0));
        let low = DVec2::new(grid_line(cell.x, n), grid_line(cell.y, n));
        let high = DVec2::new(grid_line(cell.x + 1.0, n), grid_line(cell.y + 1.0, n));
        // As `triangle_at` has it: the diagonal's two ends, and the corner on this side of it.
        let DVec2 { x, y } = (planar - low) / (high - low);
        let either = |first: DVec2, second: DVec2| DVec2::select(glam::BVec2::splat(x >= y), first, second);
        let corners = [low, either(high, DVec2::new(low.x, high.y)), either(DVec2::new(high.x, low.y), high)];
        let shares = [1.0 - pick(x >= y, x, y), pick(x >= y, y, y - x), pick(x >= y, x - y, x)];
        let (mut footing, per_own) =
            (Footing { corners: [DVec3::ZERO; 3], weights: [0.0; 3] }, planar.extend(1.0).length_recip());
        for corner in 0..3 {
            let length = corners[corner].extend(1.0).length();
            footing.corners[corner] =
                (axes[2] + axes[0] * corners[corner].x + axes[1] * corners[corner].y) * length.recip();
            footing.weights[corner] = shares[corner] * length * per_own;
        }
        footing
    }

    #[inline]
    pub(crate) fn radius(weights: [f64; 3], radius: f64, heights: &[f64]) -> f64 {
        let [a, b, c] = [0, 1, 2].map(|corner| radius + heights[corner]);
        a * b * c / (weights[0] * b * c + weights[1] * a * c + weights[2] * a * b)
    }
}
