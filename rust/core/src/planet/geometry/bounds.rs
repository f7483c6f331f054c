//! What a chunk's vertices stay within.

use glam::DVec3;

/// Metres above the radius.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heights {
    pub low: f64,
    pub high: f64,
}

impl Heights {
    pub const EMPTY: Heights = Heights { low: f64::INFINITY, high: f64::NEG_INFINITY };

    #[inline]
    pub fn with(self, height: f64) -> Heights {
        self.union(Heights { low: height, high: height })
    }

    #[inline]
    pub fn union(self, other: Heights) -> Heights {
        // Plain comparisons: there is no NaN here, and `f64::min` pays for handling one.
        Heights {
            low: if other.low < self.low { other.low } else { self.low },
            high: if other.high > self.high { other.high } else { self.high },
        }
    }
}

/// An upright cylinder. It hugs a flat chunk far better than a sphere does.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub centre: DVec3,
    pub axis: DVec3,
    pub half_length: f64,
    pub radius: f64,
    pub heights: Heights,
}

impl Bounds {
    #[inline]
    pub fn distance_to(&self, point: DVec3) -> f64 {
        let offset = point - self.centre;
        let along = offset.dot(self.axis);
        let across = ((offset - self.axis * along).length() - self.radius).max(0.0);
        let along = (along.abs() - self.half_length).max(0.0);
        (along * along + across * across).sqrt()
    }

    /// The centre and radius of a sphere that holds the chunk, wherever in `heights` its vertices move.
    #[inline]
    pub fn sphere(&self, heights: Heights, planet_radius: f64) -> (DVec3, f64) {
        let (up, down) = (heights.high - self.heights.high, self.heights.low - heights.low);
        // Vertices move along their own verticals, which fan out from the axis.
        let fan = (self.radius / (planet_radius + self.heights.low)).min(1.0);
        let across = self.radius + up.max(down) * fan;
        let along = self.half_length + (up + down) / 2.0;
        (self.centre + self.axis * ((up - down) / 2.0), (along * along + across * across).sqrt())
    }
}
