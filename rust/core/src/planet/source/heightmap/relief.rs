//! A loaded file with a builder's settings applied: metres, at a place on one planet.

use std::f64::consts::SQRT_2;
use std::sync::Arc;

use glam::DVec2;

use super::HeightmapSettings;
use super::chart::Chart;
use super::conversion::{Conversion, resolve_conversion};
use super::decode::{Elevation, Position};
use super::place::{Extent, Place};
use super::pyramid::largest_step;
use crate::Error;
use crate::noise::NOISE_PEAK;
use crate::planet::geometry::{Points, possible_heights};
use crate::planet::source::Surface;
use crate::planet::source::procedural::{NoiseSettings, NoiseSurface};
use crate::planet::tile::{Paint, Palette};

/// The relief of the detail's noise over `detail`, at which that noise spans about `detail` to each side.
const DETAIL_RELIEF: f64 = 0.5;

pub(super) struct Relief {
    pub elevation: Arc<Elevation>,
    pub place: Place,
    /// From a stored value to exaggerated metres.
    pub scale: f64,
    pub offset: f64,
    pub radius: f64,
    pub paint: Paint,
    pub detail: Option<NoiseSurface>,
    /// The detail is never more metres than this from zero.
    detail_peak: f64,
    /// The longer side of a pixel, in radians.
    pub pixel: f64,
}

/// What bounds a [`Relief`], for [`Surface::swing`].
pub(super) struct Steepness {
    /// Of the map's own heights, in metres to a metre.
    pub slope: f64,
    /// Of the map's share of the ground, to a metre.
    pub fade: f64,
}

impl Relief {
    /// Appends to `warnings` each assumption that it has to make about the file.
    pub(super) fn new(
        elevation: Arc<Elevation>,
        settings: &HeightmapSettings,
        radius: f64,
        cell_size: f64,
        warnings: &mut Vec<String>,
    ) -> Result<Relief, Error> {
        warnings.extend_from_slice(&elevation.warnings);
        let extent = match (settings.region, &elevation.position) {
            (Some(extent), _) | (None, &Position::At(extent)) => extent,
            (None, Position::Unstated) => Extent::GLOBE,
            (None, Position::Assumed(extent, cause)) => {
                warnings.push(format!("{cause}. Set `region` to say where it lies"));
                *extent
            }
            (None, Position::Unusable(cause)) => {
                return Err(Error::decode(format!("{cause}. Set `region` to say where it lies")));
            }
        };
        let Conversion { elevation, scale, offset } =
            resolve_conversion(elevation, settings, extent, radius, warnings)?;
        let (full, on_edges) = (&elevation.pyramid.levels[0], elevation.has_samples_on_edges);
        let cells = (DVec2::new(full.width as f64, full.height as f64) - f64::from(on_edges)).max(DVec2::ONE);
        let place = Place::new(extent, cells, settings.rim_width);
        let pixel = Chart::new(&elevation.pyramid, 0, &place, on_edges).pixel_angle(&place);
        let (scale, offset) = (scale * settings.exaggeration, offset * settings.exaggeration);

        let ends = [elevation.survey.lowest, elevation.survey.highest].map(|value| f64::from(value) * scale + offset);
        let peaks = ends[0].max(ends[1]).max(-0.25 * ends[0].min(ends[1])).max(1e-3);
        let noise = NoiseSettings {
            relief: DETAIL_RELIEF * settings.detail,
            frequency: pixel.recip().min(1e8),
            ridges: 0.0,
            erosion: 0.0,
            warp: 0.0,
            ..Default::default()
        };
        let detail = (noise.relief > 0.0).then(|| NoiseSurface::new(&noise, radius, cell_size));
        let (paint, detail_peak) = (Palette::default().for_relief(peaks), 2.0 * NOISE_PEAK * noise.relief);
        Ok(Relief { elevation, place, scale, offset, radius, paint, detail, detail_peak, pixel })
    }

    pub(super) fn finest_chart(&self) -> Chart<'_> {
        Chart::new(&self.elevation.pyramid, 0, &self.place, self.elevation.has_samples_on_edges)
    }

    pub(super) fn covers_all(&self) -> bool {
        !self.place.has_rim() && !self.elevation.survey.has_voids
    }

    pub(super) fn possible(&self, height: f64) -> f64 {
        let range = possible_heights(self.radius);
        height.clamp(*range.start(), *range.end())
    }

    /// Writes the map's heights, and returns its share of the ground at each.
    pub(super) fn heights(&self, directions: Points, heights: &mut [f64]) -> Result<Vec<f64>, Error> {
        match &self.detail {
            Some(detail) => detail.heights(directions, heights)?,
            None => heights.fill(0.0),
        }
        let chart = self.finest_chart();
        let share_at = |(direction, height): (_, &mut f64)| {
            let coordinates = self.place.coordinates_of(direction);
            let weight = self.place.weight(coordinates);
            let (sum, cover) = if weight > 0.0 { chart.bilinear(coordinates) } else { (0.0, 0.0) };
            *height = if cover > 0.0 { self.possible(*height + sum / cover * self.scale + self.offset) } else { 0.0 };
            weight * cover
        };
        Ok(directions.iter().zip(heights).map(share_at).collect())
    }

    /// The lowest and the highest that its heights can be.
    pub(super) fn span(&self) -> [f64; 2] {
        let survey = &self.elevation.survey;
        let [a, b] = [survey.lowest, survey.highest].map(|value| f64::from(value) * self.scale + self.offset);
        [a.min(b) - self.detail_peak, a.max(b) + self.detail_peak].map(|height| self.possible(height))
    }

    pub(super) fn steepness(&self) -> Steepness {
        let (chart, survey, place) = (self.finest_chart(), &self.elevation.survey, &self.place);
        let (width, last) = (self.elevation.pyramid.levels[0].width, survey.steps_across.len() as i64 - 1);
        // A row counts until the next one toward a pole, and an outermost row for as far as the rim fades.
        let rim_parallel = place.rims[1].iter().map(|rim| rim.zero.cos().max(0.4 * rim.one.cos())).fold(1.0, f64::min);
        let parallel = |y: i64| chart.parallel(y - 1).min(chart.parallel(y + 1));
        let narrowest = parallel(0).min(parallel(last)).min(rim_parallel);
        let mut across: f64 = 0.0;
        for (y, &step) in (0..).zip(&survey.steps_across) {
            // The survey knows neither the date line, nor the voids that are filled around a pole.
            let mut start = vec![0.0; if y == 0 || y == last { width + 1 } else { 2 }];
            chart.read(-1, y, &mut start);
            let step = f64::from(step.max(largest_step(&start, &start[1..])));
            across = across.max(step / if y == 0 || y == last { parallel(y).min(rim_parallel) } else { parallel(y) });
        }
        let (mut down, mut rows) = (survey.step_down, [vec![0.0; width], vec![0.0; width]]);
        for y in [-1, 0, last - 1, last] {
            chart.read(0, y, &mut rows[0]);
            chart.read(0, y + 1, &mut rows[1]);
            down = down.max(largest_step(&rows[0], &rows[1]));
        }
        let slope = (across * chart.scale.x).hypot(f64::from(down) * chart.scale.y) * self.scale.abs();

        let [east, north] = place.rims.each_ref().map(|rims| rims.iter().map(|rim| rim.steepest()).fold(0.0, f64::max));
        let voids = if survey.has_voids { SQRT_2 * (chart.scale.x / narrowest).max(-chart.scale.y) } else { 0.0 };
        Steepness { slope: slope / self.radius, fade: ((east / narrowest).hypot(north) + voids) / self.radius }
    }
}
