//! One mipmap laid on the globe: its rows go on across the date line, over the poles and past its rim.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec2;

use super::place::Place;
use super::pyramid::{Level, Pyramid};

/// A row nearer to a pole than this, in pixels, is the pole.
const ON_POLE: f64 = 0.1;
/// The finest pixel that a tile reads, over the distance between its samples.
const FINEST_PIXEL: f64 = 0.7;

pub(super) struct Chart<'a> {
    level: &'a Level,
    /// Pixels to a radian of longitude and of latitude. The second is negative, as rows run south.
    pub scale: DVec2,
    /// The pixel of coordinates zero. Pixels are whole at their centres.
    origin: DVec2,
    /// The columns in a full turn, if it wraps.
    pub period: Option<i64>,
    /// The rows from the first to the north pole, and from the last to the south pole, if it holds them.
    pub pole_gaps: [Option<f64>; 2],
}

impl<'a> Chart<'a> {
    pub(super) fn new(pyramid: &'a Pyramid, index: usize, place: &Place, has_samples_on_edges: bool) -> Chart<'a> {
        let (full, level) = (&pyramid.levels[0], &pyramid.levels[index]);
        let pixels = |level: &Level| DVec2::new(level.width as f64, level.height as f64);
        let cells = (pixels(full) - f64::from(has_samples_on_edges)).max(DVec2::ONE);
        let size = place.size * pixels(full) / cells;
        let mut scale = pixels(level) / size * DVec2::new(1.0, -1.0);
        let period = place.wraps.then(|| (TAU * scale.x).round().clamp(1.0, level.width as f64));
        scale.x = period.map_or(scale.x, |period| period / TAU);
        let north = place.north + (size.y - place.size.y) / 2.0;
        let origin = DVec2::new(size.x / 2.0, -north) * scale - 0.5;
        let gaps = [-(origin.y + FRAC_PI_2 * scale.y), origin.y - FRAC_PI_2 * scale.y - (level.height - 1) as f64];
        let pole_gaps = [0, 1].map(|side| place.poles[side].then_some(gaps[side].min(1.0)));
        Chart { level, scale, origin, period: period.map(|period| period as i64), pole_gaps }
    }

    /// The mipmap for samples `spacing` radians apart. Tiles of one depth all read the same, so they agree.
    pub(super) fn for_spacing(
        pyramid: &'a Pyramid,
        spacing: f64,
        place: &Place,
        has_samples_on_edges: bool,
    ) -> Chart<'a> {
        let pixel = Chart::new(pyramid, 0, place, has_samples_on_edges).pixel_angle(place);
        let index = (FINEST_PIXEL * spacing / pixel).log2().ceil() as usize;
        Chart::new(pyramid, index.min(pyramid.levels.len() - 1), place, has_samples_on_edges)
    }

    /// The longer side of a pixel, in radians.
    pub(super) fn pixel_angle(&self, place: &Place) -> f64 {
        (place.widest_parallel() / self.scale.x).max(-1.0 / self.scale.y)
    }

    /// The least and greatest pixel that differ from the ones beyond them.
    pub(super) fn limits(&self) -> [DVec2; 2] {
        let (left, right) = if self.period.is_some() { (-1e9, 1e9) } else { (-1.0, self.level.width as f64) };
        [DVec2::new(left, -1.0), DVec2::new(right, self.level.height as f64)]
    }

    pub(super) fn pixel_of(&self, coordinates: DVec2) -> DVec2 {
        coordinates * self.scale + self.origin
    }

    /// The cosine of a row's latitude, taken no nearer to a pole than half a pixel.
    pub(super) fn parallel(&self, y: i64) -> f64 {
        let farthest = (FRAC_PI_2 + 0.5 / self.scale.y).max(0.0);
        ((y as f64 - self.origin.y) / self.scale.y).abs().min(farthest).cos()
    }

    /// Pixels from `x` on in row `y`, either of which may lie off the map. NaN is no data.
    pub(super) fn read(&self, x: i64, y: i64, values: &mut [f32]) {
        let (width, last) = (self.level.width as i64, self.level.height as i64 - 1);
        let (row, mut done) = (y.clamp(0, last) as usize, 0);
        while done < values.len() {
            let (x, rest) = (x + done as i64, &mut values[done..]);
            let end = self.period.unwrap_or(width);
            let x = if self.period.is_some() && !(0..end).contains(&x) { x.rem_euclid(end) } else { x };
            let count = if x >= end { rest.len() } else { rest.len().min(if x < 0 { -x } else { end - x } as usize) };
            if (0..end).contains(&x) {
                self.level.read(x as usize, row, &mut rest[..count]);
            } else {
                self.level.read(x.clamp(0, end - 1) as usize, row, &mut rest[..1]);
                let edge = rest[0];
                rest[..count].fill(edge);
            }
            done += count;
        }
        // The row past a pole is such that every longitude comes to the same value at the pole.
        // For that, the row around it must have data at all longitudes or at none.
        for (side, beyond) in [-y, y - last].into_iter().enumerate() {
            let mean = self.level.edge_means[side];
            if self.pole_gaps[side].is_some() && beyond >= 0 {
                values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = mean);
            }
            match self.pole_gaps[side] {
                Some(gap) if gap < ON_POLE && beyond >= 0 => values.fill(mean),
                Some(gap) if beyond > 0 => values.iter_mut().for_each(|value| *value += (mean - *value) / gap as f32),
                _ => {}
            }
        }
    }

    /// The bilinear sum of the pixels that have data, and the share that they make up.
    pub(super) fn bilinear(&self, coordinates: DVec2) -> (f64, f64) {
        let [least, greatest] = self.limits();
        let pixel = self.pixel_of(coordinates).clamp(least, greatest);
        let (corner, within) = (pixel.floor().as_i64vec2(), pixel - pixel.floor());
        let (mut sum, mut missing, mut present, mut pair) = (0.0, 0.0, 0.0, [0.0; 2]);
        for (y, down) in [(corner.y, 1.0 - within.y), (corner.y + 1, within.y)] {
            self.read(corner.x, y, &mut pair);
            for (value, share) in [(pair[0], down * (1.0 - within.x)), (pair[1], down * within.x)] {
                if value.is_nan() {
                    missing += share;
                } else {
                    sum += f64::from(value) * share;
                    present += share;
                }
            }
        }
        (sum, if missing == 0.0 { 1.0 } else { present })
    }
}
