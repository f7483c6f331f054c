//! Where a map lies on the globe, and how it fades into the ground around it.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DVec2, DVec3};

/// A rectangle of longitude and latitude, in degrees. It may cross the date line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    pub west: f64,
    pub south: f64,
    pub width: f64,
    pub height: f64,
}

impl Extent {
    pub const GLOBE: Extent = Extent { west: -180.0, south: -90.0, width: 360.0, height: 180.0 };

    /// Whether it has an area, and stays within so many degrees of the poles and of a full turn.
    pub fn is_on_globe(&self, past_poles: f64, past_turn: f64) -> bool {
        let fits = self.south >= -90.0 - past_poles && self.south + self.height <= 90.0 + past_poles;
        fits && self.height > 0.0 && self.width > 0.0 && self.width <= 360.0 + past_turn && self.west.abs() <= 720.0
    }
}

/// A smooth rise from 0 at `zero` to 1 at `one`, both in radians.
#[derive(Clone, Copy)]
pub(super) struct Ramp {
    pub zero: f64,
    pub one: f64,
}

impl Ramp {
    fn at(&self, angle: f64) -> f64 {
        let t = ((angle - self.zero) / (self.one - self.zero)).clamp(0.0, 1.0);
        t * t * (3.0 - 2.0 * t)
    }

    pub(super) fn steepest(&self) -> f64 {
        1.5 / (self.one - self.zero).abs()
    }
}

/// An [`Extent`] in radians. Coordinates are the longitude east of its middle, in x, and the latitude, in y.
///
/// The fade lies outside the extent, so that every sample of a map is shown as it is.
pub(super) struct Place {
    meridian: f64,
    pub size: DVec2,
    pub north: f64,
    /// Whether its east edge meets its west edge.
    pub wraps: bool,
    /// Whether it wraps around the north pole, and the south pole.
    pub poles: [bool; 2],
    /// For each axis, a ramp on each side that is a rim.
    pub rims: [Vec<Ramp>; 2],
}

impl Place {
    /// `cells` is the pixels across and down; `rim` is the fade's width as a share of the shorter side.
    pub(super) fn new(extent: Extent, cells: DVec2, rim: f64) -> Place {
        let size = DVec2::new(extent.width, extent.height).map(f64::to_radians);
        let (south, pixel) = (extent.south.to_radians(), size / cells);
        let (north, middle) = (south + size.y, south + size.y / 2.0);
        // A grid of points that leaves out its repeated column is one pixel short of a turn.
        let wraps = size.x > TAU - (1.01 * pixel.x).min(0.02);
        let poles = [north, -south].map(|edge| wraps && edge > FRAC_PI_2 - (0.51 * pixel.y).min(0.01));
        let shorter = if wraps { size.y } else { size.y.min(size.x * middle.cos()) };
        let margin = (rim * shorter).max(1e-3 * pixel.min_element());

        let mut rims = [Vec::new(), Vec::new()];
        for (sign, edge, is_pole) in [(1.0, north, poles[0]), (-1.0, -south, poles[1])] {
            if !wraps {
                let zero = (size.x / 2.0 + margin / middle.cos().max(1e-6)).min(PI);
                rims[0].push(Ramp { zero: sign * zero, one: sign * size.x / 2.0 });
            }
            // All longitudes meet at a pole, so a map that has only some must have faded out by then.
            if !is_pole {
                let (zero, one) = ((edge + margin).min(FRAC_PI_2), edge.min(FRAC_PI_2 - pixel.y / 2.0));
                rims[1].push(Ramp { zero: sign * zero, one: sign * one });
            }
        }
        Place { meridian: (extent.west + extent.width / 2.0).to_radians(), size, north, wraps, poles, rims }
    }

    pub(super) fn coordinates_of(&self, direction: DVec3) -> DVec2 {
        let level = (direction.x * direction.x + direction.z * direction.z).sqrt();
        DVec2::new(half_turns(direction.x.atan2(direction.z) - self.meridian), direction.y.atan2(level))
    }

    pub(super) fn centre(&self) -> DVec3 {
        let latitude = self.north - self.size.y / 2.0;
        DVec3::new(self.meridian.sin() * latitude.cos(), latitude.sin(), self.meridian.cos() * latitude.cos())
    }

    /// No part of it, nor of its fade, is more radians than this from its centre.
    pub(super) fn reach(&self) -> f64 {
        let margin = |rims: &Vec<Ramp>| rims.iter().map(|rim| (rim.zero - rim.one).abs()).fold(0.0, f64::max);
        (self.size.element_sum() / 2.0 + self.rims.iter().map(margin).sum::<f64>()).min(PI)
    }

    /// The cosine of its latitude nearest to the equator.
    pub(super) fn widest_parallel(&self) -> f64 {
        0f64.max(self.north - self.size.y).min(self.north).cos()
    }

    pub(super) fn has_rim(&self) -> bool {
        self.rims.iter().any(|rims| !rims.is_empty())
    }

    /// 1 within the extent, falling to 0 across the fade.
    pub(super) fn weight(&self, at: DVec2) -> f64 {
        (0..2).flat_map(|axis| self.rims[axis].iter().map(move |rim| rim.at(at[axis]))).product()
    }
}

/// The same angle, within half a turn of zero.
fn half_turns(angle: f64) -> f64 {
    angle - TAU * (angle / TAU).round()
}
