//! What a file and its sidecars declare about its samples, whatever the format of the declaration.

mod calibration;
pub(super) mod epsg;
pub(super) mod gdal;
mod position;
mod unit_names;
pub(super) mod wkt;
pub(super) mod world_file;

pub(crate) use calibration::Calibration;

/// The transform from a pixel's column and row to the x and y of the CRS.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    /// The outer corner of the first pixel, or its center if [`Metadata::is_pixel_point`].
    pub origin: [f64; 2],
    pub step: [f64; 2],
    pub is_rotated: bool,
}

impl Grid {
    /// Takes the six coefficients in GDAL's order.
    pub(super) fn from_geotransform([x, step_x, skew_x, y, skew_y, step_y]: [f64; 6]) -> Grid {
        Grid { origin: [x, y], step: [step_x, step_y], is_rotated: skew_x != 0.0 || skew_y != 0.0 }
    }

    /// Moves the origin along both axes.
    pub(super) fn shift_origin(self, pixels: f64) -> Grid {
        Grid { origin: [0, 1].map(|axis| self.origin[axis] + pixels * self.step[axis]), ..self }
    }
}

pub(super) enum Projection {
    /// Latitude and longitude.
    Degrees,
    /// Latitude and longitude, in a unit such as grads.
    OtherAngularUnit,
    /// With the name or code of the CRS, if it has one.
    Projected(Option<String>),
}

/// The parts of a coordinate reference system that affect positions and heights.
#[derive(Default)]
pub(super) struct Crs {
    pub projection: Option<Projection>,
    /// The ellipsoid's semi-major axis, in meters.
    pub body_radius: Option<f64>,
    /// Meters per unit of the vertical CRS.
    pub vertical_unit: Option<f64>,
    /// An EPSG unit that overrides `vertical_unit`.
    pub vertical_unit_code: Option<u16>,
    pub is_depth: Option<bool>,
    /// The EPSG code of a vertical CRS that [`epsg`] does not list.
    pub unknown_vertical_code: Option<u16>,
}

impl Crs {
    fn or(self, fallback: Crs) -> Crs {
        let vertical =
            if self.vertical_unit.is_some() || self.vertical_unit_code.is_some() { &self } else { &fallback };
        Crs {
            vertical_unit: vertical.vertical_unit,
            vertical_unit_code: vertical.vertical_unit_code,
            is_depth: self.is_depth.or(fallback.is_depth),
            unknown_vertical_code: self.unknown_vertical_code.or(vertical.unknown_vertical_code),
            body_radius: self.body_radius.or(fallback.body_radius),
            projection: self.projection.or(fallback.projection),
        }
    }
}

/// A sample times `scale`, plus `offset`, is a value in the band's unit.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Scaling {
    pub scale: f64,
    pub offset: f64,
}

impl Scaling {
    pub(crate) const IDENTITY: Scaling = Scaling { scale: 1.0, offset: 0.0 };

    fn from_parts(scale: Option<f64>, offset: Option<f64>) -> Option<Scaling> {
        scale.or(offset).map(|_| Scaling { scale: scale.unwrap_or(1.0), offset: offset.unwrap_or(0.0) })
    }
}

#[derive(Default)]
pub(super) struct Metadata {
    pub grid: Option<Grid>,
    /// Why a source of `grid` could not be parsed.
    pub grid_error: Option<String>,
    pub is_grid_from_sidecar: bool,
    /// Whether the outermost samples lie on the edges of the extent.
    pub is_pixel_point: bool,
    pub crs: Crs,
    pub scaling: Option<Scaling>,
    pub unit_name: Option<String>,
    pub no_data: Option<f64>,
    /// One for each source that could not be parsed.
    pub warnings: Vec<String>,
}

impl Metadata {
    /// Takes from `fallback` what `self` does not declare.
    pub(super) fn or(self, fallback: Metadata) -> Metadata {
        let is_pixel_point = self.is_pixel_point || fallback.is_pixel_point;
        let grid_source = if self.grid.is_some() { &self } else { &fallback };
        let origin_shift = if is_pixel_point && !grid_source.is_pixel_point { 0.5 } else { 0.0 };
        Metadata {
            grid: grid_source.grid.map(|grid| grid.shift_origin(origin_shift)),
            is_grid_from_sidecar: grid_source.is_grid_from_sidecar,
            grid_error: self.grid_error.or(fallback.grid_error),
            is_pixel_point,
            crs: self.crs.or(fallback.crs),
            scaling: self.scaling.or(fallback.scaling),
            unit_name: self.unit_name.or(fallback.unit_name),
            no_data: self.no_data.or(fallback.no_data),
            warnings: [self.warnings, fallback.warnings].concat(),
        }
    }

    pub(super) fn from_warning(warning: String) -> Metadata {
        Metadata { warnings: vec![warning], ..Metadata::default() }
    }

    pub(super) fn is_south_up(&self) -> bool {
        self.grid.is_some_and(|grid| grid.step[1] > 0.0 && !grid.is_rotated)
    }
}
