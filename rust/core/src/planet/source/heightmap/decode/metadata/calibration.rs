//! Resolves the declared scale, offset, unit and direction of the vertical axis.

use super::{Metadata, Scaling, epsg, unit_names};
use crate::Error;
use crate::planet::source::heightmap::decode::damaged;

/// The limit of a scale or offset, so that heights and slopes stay finite in 32 bits.
const MAX_FACTOR: f64 = 1e9;

/// Converts samples that are measurements, and not shades or colors, to meters.
#[derive(Clone)]
pub(crate) struct Calibration {
    pub scaling: Option<Scaling>,
    /// `None` if no known unit is declared.
    pub meters_per_unit: Option<f64>,
    /// Whether a band's unit or a sidecar's grid suggests that the samples came from a GIS as measurements.
    pub suggests_measurements: bool,
    pub is_depth: bool,
    /// The ellipsoid's semi-major axis, in meters.
    pub body_radius: Option<f64>,
    /// Why `meters_per_unit` may be wrong.
    pub unit_warning: Option<String>,
}

impl Metadata {
    /// Whether it declares a scale, an offset, depths, or a unit other than meters.
    pub(crate) fn is_calibrated(&self) -> bool {
        self.scaling.is_some()
            || self.resolve_unit().0.is_some_and(|unit| unit != 1.0)
            || self.crs.is_depth == Some(true)
    }

    pub(crate) fn compute_calibration(&self) -> Result<Calibration, Error> {
        if let Some(Scaling { scale, offset }) = self.scaling
            && !(scale.abs() <= MAX_FACTOR && offset.abs() <= MAX_FACTOR)
        {
            return Err(damaged(format!("its scale or offset is over {MAX_FACTOR:e}")));
        }
        let (meters_per_unit, unit_warning) = self.resolve_unit();
        Ok(Calibration {
            scaling: self.scaling,
            meters_per_unit,
            suggests_measurements: self.is_grid_from_sidecar
                || self.unit_name.as_deref().and_then(unit_names::parse_unit).is_some(),
            is_depth: self.crs.is_depth == Some(true),
            body_radius: self.crs.body_radius,
            unit_warning,
        })
    }

    /// Returns the meters per unit, and a warning if the declarations are unknown or contradictory.
    fn resolve_unit(&self) -> (Option<f64>, Option<String>) {
        let name = self.unit_name.as_deref().filter(|name| !unit_names::is_placeholder(name));
        let band_unit = name.and_then(unit_names::parse_unit);
        let key_unit = self.crs.vertical_unit_code.and_then(epsg::find_linear_unit);
        // Tools write meters by default, so another unit on the band or in the key takes precedence over meters.
        let explicit_unit = [band_unit, key_unit].into_iter().flatten().find(|&unit| unit != 1.0);
        let unit = explicit_unit.or(band_unit).or(key_unit).or(self.crs.vertical_unit);
        let crs_unit = key_unit.filter(|&unit| unit != 1.0).or(self.crs.vertical_unit).filter(|&unit| unit != 1.0);

        let cause = if let (Some(name), None) = (name, band_unit) {
            Some(format!("its unit \"{name}\" is unknown"))
        } else if let (Some(code), None, None) = (self.crs.vertical_unit_code, key_unit, band_unit) {
            Some(format!("its vertical unit EPSG:{code} is unknown"))
        } else if let (Some(code), None) = (self.crs.unknown_vertical_code, unit) {
            Some(format!("its vertical CRS EPSG:{code} is unknown"))
        } else if let (Some(crs_unit), Some(1.0)) = (crs_unit, band_unit.or(key_unit)) {
            Some(format!("it declares both meters and a vertical unit of {crs_unit:.4} m"))
        } else {
            None
        };
        let assumed_unit = unit.unwrap_or(1.0);
        let remedy = "Set `meters_per_unit`, to a negative value for depths";
        (unit, cause.map(|cause| format!("{cause}, so one unit is assumed to be {assumed_unit:.4} m. {remedy}")))
    }
}
