//! Chooses the linear conversion from a file's samples to heights in meters.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::decode::{Calibration, Elevation, Scaling, Units};
use super::place::Extent;
use super::{Encoding, HeightmapSettings, rgb};
use crate::Error;

/// Meters. An integer image with larger values has been stretched to its full range.
const MAX_EARTH_HEIGHT: f64 = 9000.0;
/// Meters. No terrain lies entirely above this, so such values are radii or have an undeclared unit.
const MAX_MIN_HEIGHT: f64 = 100_000.0;
/// Meters. Larger bodies are nearly spherical.
const MAX_ASTEROID_RADIUS: f64 = 500_000.0;
/// The radii of an asteroid's surface, relative to the semi-major axis in its CRS.
const ASTEROID_RATIO_RANGE: RangeInclusive<f64> = 0.25..=2.0;
/// The radii of a planet's surface, relative to its reference radius.
const PLANET_RATIO_RANGE: RangeInclusive<f64> = 0.95..=1.05;

/// A sample of `elevation` times `scale`, plus `offset`, is a height in meters.
pub(super) struct Conversion {
    pub elevation: Arc<Elevation>,
    pub scale: f64,
    pub offset: f64,
}

/// Appends to `warnings` each assumption that it has to make.
pub(super) fn resolve_conversion(
    elevation: Arc<Elevation>,
    settings: &HeightmapSettings,
    extent: Extent,
    planet_radius: f64,
    warnings: &mut Vec<String>,
) -> Result<Conversion, Error> {
    let white = match elevation.units {
        Units::Rgb => return rgb::resolve_conversion(elevation, settings.encoding, extent, warnings),
        Units::GreyRgb if settings.encoding != Encoding::Auto => {
            return rgb::resolve_conversion(elevation, settings.encoding, extent, warnings);
        }
        _ if settings.meters_per_unit.is_some() => None,
        Units::Physical => None,
        Units::GreyRgb => Some(255.0),
        Units::Shades { white } => (!has_measured_integers(&elevation, settings)).then_some(white),
        Units::Unstated => has_normalized_floats(&elevation, settings).then_some(1.0),
    };
    let Scaling { scale, offset } = match white {
        Some(white) => {
            Scaling { scale: (settings.max_height - settings.min_height) / white, offset: settings.min_height }
        }
        None => convert_measurements(&elevation, settings.meters_per_unit, planet_radius, warnings),
    };
    Ok(Conversion { elevation, scale, offset })
}

/// Metadata often survives a conversion to shades, so a range that the user has set takes precedence over it.
fn has_custom_range(settings: &HeightmapSettings) -> bool {
    let default = HeightmapSettings::default();
    (settings.min_height, settings.max_height) != (default.min_height, default.max_height)
}

fn has_measured_integers(elevation: &Elevation, settings: &HeightmapSettings) -> bool {
    let calibration = &elevation.calibration;
    let max_height = f64::from(elevation.survey.highest) * calibration.meters_per_unit.unwrap_or(1.0);
    let is_plausible = calibration.suggests_measurements && max_height <= MAX_EARTH_HEIGHT;
    !has_custom_range(settings) && (calibration.scaling.is_some() || is_plausible)
}

fn has_normalized_floats(elevation: &Elevation, settings: &HeightmapSettings) -> bool {
    let is_declared = elevation.calibration.scaling.is_some() || elevation.calibration.meters_per_unit.is_some();
    // Resampling makes shades overshoot a little.
    elevation.survey.lowest >= -1.0 && elevation.survey.highest <= 2.0 && (!is_declared || has_custom_range(settings))
}

fn convert_measurements(
    elevation: &Elevation,
    unit_override: Option<f64>,
    planet_radius: f64,
    warnings: &mut Vec<String>,
) -> Scaling {
    let calibration = &elevation.calibration;
    let Scaling { scale, offset } = calibration.scaling.unwrap_or(Scaling::IDENTITY);
    let unit = unit_override.unwrap_or_else(|| infer_signed_unit(calibration, offset));
    let (scale, offset) = (scale * unit, offset * unit);
    let limits = [elevation.survey.lowest, elevation.survey.highest].map(|value| f64::from(value) * scale + offset);
    let min_value = limits[0].min(limits[1]);

    let is_near =
        |radius: f64, range: RangeInclusive<f64>| limits.iter().all(|value| range.contains(&(value / radius)));
    let declared_radius = calibration.body_radius.filter(|&radius| radius > 0.0);
    let is_planet_radius = |&radius: &f64| min_value > MAX_MIN_HEIGHT && is_near(radius, PLANET_RATIO_RANGE);
    let reference_radius = declared_radius
        .filter(is_planet_radius)
        .or_else(|| [offset, planet_radius].into_iter().find(is_planet_radius))
        .or(declared_radius.filter(|&radius| radius < MAX_ASTEROID_RADIUS && is_near(radius, ASTEROID_RATIO_RANGE)));

    if unit_override.is_none() {
        warnings.extend(calibration.unit_warning.clone());
        if calibration.is_depth && limits[0] + limits[1] > 0.0 {
            let cause = "its vertical CRS declares depths, but its values are mostly negative, as heights would be";
            let unit = unit.abs();
            warnings.push(format!("{cause}. Set `meters_per_unit` to {unit} for heights, or -{unit} for depths"));
        } else if reference_radius.is_none() && min_value > MAX_MIN_HEIGHT {
            warnings.push(format!(
                "its lowest value is {min_value:.0} m, so it holds radii or has an undeclared unit. Set the planet's \
                 `radius` to that of the body, or set `meters_per_unit`"
            ));
        }
    }
    Scaling { scale, offset: offset - reference_radius.unwrap_or(0.0) }
}

/// Meters per unit, negative for depths.
fn infer_signed_unit(calibration: &Calibration, offset: f64) -> f64 {
    // Planetary products in kilometers often declare no unit, but their offset is the body's radius.
    let is_kilometers = calibration.body_radius.is_some_and(|radius| (1000.0 * offset / radius - 1.0).abs() < 1e-6);
    let unit = calibration.meters_per_unit.unwrap_or(if is_kilometers { 1000.0 } else { 1.0 });
    if calibration.is_depth { -unit } else { unit }
}
