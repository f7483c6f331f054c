//! A stamp or a road as its user describes it, in its own frame.

use glam::{DVec3, Vec4};

use super::pad::{Outline, Relief};

/// The most points that one road may have.
pub const MOST_KNOTS: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub struct Design {
    pub form: Form,
    pub finish: Finish,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// Levels the ground to its own origin, or else adds `relief` to it.
    Pad {
        outline: Outline,
        relief: Option<Relief>,
    },
    Road {
        width: f64,
        knots: Vec<Knot>,
    },
}

/// A point of a cubic Bézier path. The handles are relative to it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Knot {
    pub position: DVec3,
    pub before: DVec3,
    pub after: DVec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Finish {
    /// Metres outside the shape over which the ground returns to what it was.
    pub falloff: f64,
    /// sRGB, and how much of it covers the ground. Each is from 0 to 1.
    pub tint: Vec4,
    pub tint_falloff: f64,
    pub clears_scatter: bool,
}

/// Why a stamp, a road or a pin does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// Its transform or one of its points is flat, or not finite.
    Unplaceable,
    /// No ground can be at its height.
    OffTheGround,
    NoArea,
    /// It reaches more than a quarter of the way round the planet.
    TooWide,
    /// A road that has no two points apart.
    NoLength,
    TooManyKnots,
    /// Two neighbouring points of a road are on opposite sides, so no way round is the short one.
    NoShortWay,
}
