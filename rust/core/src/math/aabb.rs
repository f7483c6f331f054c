//! Axis-aligned boxes.

use glam::{BVec3, DAffine3, DVec3};

/// A box that includes its faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    pub low: DVec3,
    pub high: DVec3,
}

impl Region {
    pub const EVERYWHERE: Region = Region { low: DVec3::NEG_INFINITY, high: DVec3::INFINITY };
    pub const NOWHERE: Region = Region { low: DVec3::INFINITY, high: DVec3::NEG_INFINITY };

    pub fn about(centre: DVec3, half_size: DVec3) -> Region {
        Region { low: centre - half_size, high: centre + half_size }
    }

    pub fn around(points: &[DVec3]) -> Region {
        points.iter().fold(Region::NOWHERE, |region, &point| region.joined(&Region { low: point, high: point }))
    }

    pub fn centre(&self) -> DVec3 {
        (self.low + self.high) / 2.0
    }

    pub fn half_size(&self) -> DVec3 {
        (self.high - self.low) / 2.0
    }

    pub fn is_empty(&self) -> bool {
        !self.low.cmple(self.high).all()
    }

    pub fn grown(&self, margin: f64) -> Region {
        Region { low: self.low - margin, high: self.high + margin }
    }

    pub fn joined(&self, other: &Region) -> Region {
        Region { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn within(&self, other: &Region) -> Region {
        Region { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn touches(&self, other: &Region) -> bool {
        !self.within(other).is_empty()
    }

    /// Zero inside.
    pub fn distance_to(&self, point: DVec3) -> f64 {
        (self.low - point).max(point - self.high).max(DVec3::ZERO).length()
    }

    /// The smallest box that holds this one in another frame.
    pub fn transformed(&self, pose: &DAffine3) -> Region {
        Region::about(pose.transform_point3(self.centre()), pose.matrix3.abs() * self.half_size())
    }

    pub(crate) fn eighths(&self) -> [Region; 8] {
        std::array::from_fn(|number| {
            let is_high = BVec3::new(number & 1 != 0, number & 2 != 0, number & 4 != 0);
            Region::around(&[self.centre(), DVec3::select(is_high, self.high, self.low)])
        })
    }

    /// The least and the greatest magnitude of each coordinate.
    pub(crate) fn magnitudes(&self) -> [DVec3; 2] {
        [self.low.max(-self.high).max(DVec3::ZERO), self.high.max(-self.low)]
    }
}
