//! A picture that colours a map.

use fearless_simd::Simd;

use super::chart::Chart;
use super::footprint::{Footprint, Plane};
use super::load::Cancel;
use super::place::Place;
use super::pyramid::Pyramid;
use super::window::filter;
use crate::Error;

/// The moisture that a tile is given where a picture says nothing of it.
const MIDDLING_MOISTURE: f32 = 0.5;

pub struct ColorMap {
    channels: [Pyramid; 3],
}

impl ColorMap {
    /// From whole rows of sRGB bytes, north first.
    pub fn new(pixels: &[[u8; 3]], width: usize, cancel: &Cancel) -> Result<ColorMap, Error> {
        let channel = |index: usize| {
            Pyramid::new(pixels.iter().map(|pixel| pixel[index]).collect::<Vec<u8>>(), width, f32::NAN, cancel)
        };
        Ok(ColorMap { channels: [channel(0)?, channel(1)?, channel(2)?] })
    }

    /// Red, green, blue and moisture, at samples `spacing` radians apart.
    #[inline(always)]
    pub(super) fn filter<S: Simd>(&self, simd: S, footprint: &Footprint, place: &Place, spacing: f64) -> [Plane; 4] {
        let charts = self.channels.each_ref().map(|channel| Chart::for_spacing(channel, spacing, place, false));
        let mut rows = [Vec::new(), Vec::new(), Vec::new()];
        filter(simd, footprint, &charts[0], &mut |x, y, pixels| {
            for (chart, row) in charts.iter().zip(&mut rows) {
                row.resize(pixels.len(), 0.0);
                chart.read(x, y, row);
            }
            for (((pixel, red), green), blue) in pixels.iter_mut().zip(&rows[0]).zip(&rows[1]).zip(&rows[2]) {
                *pixel = [red * (1.0 / 255.0), green * (1.0 / 255.0), blue * (1.0 / 255.0), MIDDLING_MOISTURE];
            }
        })
    }
}
