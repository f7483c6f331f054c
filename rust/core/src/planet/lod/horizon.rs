//! Horizon culling.

use crate::math::View;

/// A sphere that lies within the ground, and so hides what is behind it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Occluder {
    pub radius: f64,
}

impl Occluder {
    /// The length of the tangent from a point `distance` from the centre. Two points see each other
    /// only if they are no farther apart than their tangents together.
    #[inline]
    pub fn tangent(self, distance: f64) -> f64 {
        ((distance - self.radius).max(0.0) * (distance + self.radius)).sqrt()
    }

    /// Parallel rays do not start at the eye, so an orthographic view has no horizon.
    pub fn horizon(self, view: &View) -> f64 {
        const ENDLESS: f64 = 1e30;
        if view.orthographic || self.radius <= 0.0 { ENDLESS } else { self.tangent(view.eye.length()) }
    }
}
