//! Where on the globe a layer may grow.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::DVec3;

use crate::planet::geometry::coordinates_of;

/// The share of instances, 0 to 1, that is kept around each of some points at sea level.
pub type Weight = Arc<dyn Fn(&[DVec3]) -> Vec<f32> + Send + Sync>;

/// An instance's chance of being kept is the product of what each part gives.
#[derive(Clone, Default)]
pub struct Mask {
    pub image: Option<Arc<GlobeImage>>,
    pub noise: Option<Weight>,
    /// Degrees.
    pub latitudes: Option<RangeInclusive<f64>>,
    /// From 0 to 1.
    pub moisture: Option<RangeInclusive<f64>>,
    /// The share of each range, inside either end, over which instances thin out.
    pub feather: f64,
}

/// 0 up to `from`, and 1 from `width` above it.
pub fn ramp(value: f64, from: f64, width: f64) -> f64 {
    if value >= from + width { 1.0 } else { ((value - from) / width).max(0.0) }
}

impl Mask {
    /// What the image and the latitudes give.
    pub(super) fn by_place(&self, direction: DVec3) -> f64 {
        if self.image.is_none() && self.latitudes.is_none() {
            return 1.0;
        }
        let (latitude, longitude) = coordinates_of(direction);
        let pictured = self.image.as_ref().map_or(1.0, |image| image.at(latitude, longitude));
        pictured * self.latitudes.as_ref().map_or(1.0, |range| self.inside(latitude, range, -90.0..=90.0))
    }

    pub(super) fn by_moisture(&self, moisture: f64) -> f64 {
        self.moisture.as_ref().map_or(1.0, |range| self.inside(moisture, range, 0.0..=1.0))
    }

    /// An end of `range` that is also an end of `whole` is no border, and is not feathered.
    fn inside(&self, value: f64, range: &RangeInclusive<f64>, whole: RangeInclusive<f64>) -> f64 {
        let (low, high) = (*range.start(), *range.end());
        let width = self.feather * (high - low).max(0.0);
        let above = if low > *whole.start() { ramp(value, low, width) } else { 1.0 };
        above * if high < *whole.end() { ramp(-value, -high, width) } else { 1.0 }
    }
}

/// An equirectangular picture, with north at the top and longitude 0 in the middle.
pub struct GlobeImage {
    width: usize,
    shades: Vec<u8>,
}

impl GlobeImage {
    /// `shades` is whole rows of `width`, and not empty.
    pub fn new(width: usize, shades: Vec<u8>) -> GlobeImage {
        assert!(!shades.is_empty() && shades.len().is_multiple_of(width));
        GlobeImage { width, shades }
    }

    fn at(&self, latitude: f64, longitude: f64) -> f64 {
        let (width, height) = (self.width, self.shades.len() / self.width);
        let x = (longitude / 360.0 + 1.5) * width as f64 - 0.5;
        let y = ((0.5 - latitude / 180.0) * height as f64 - 0.5).max(0.0);
        let row = |row: usize| {
            let shade = |column: usize| f64::from(self.shades[row.min(height - 1) * width + column % width]);
            shade(x as usize) + (shade(x as usize + 1) - shade(x as usize)) * x.fract()
        };
        let (upper, lower) = (row(y as usize), row(y as usize + 1));
        (upper + (lower - upper) * y.fract()) / 255.0
    }
}
