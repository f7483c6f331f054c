//! The extent, in degrees, that a grid and a CRS give to a raster.

use super::{Grid, Metadata, Projection};
use crate::planet::source::heightmap::decode::{Extent, Position};

/// Degrees: 0.1 mm on the Earth.
const MIN_STEP: f64 = 1e-9;
/// Pixels by which the rounded numbers in a sidecar may miss an exact extent.
const ROUNDING_TOLERANCE: f64 = 0.1;

impl Metadata {
    pub(crate) fn has_samples_on_edges(&self, size: [usize; 2]) -> bool {
        self.is_pixel_point && size[0].min(size[1]) > 1
    }

    pub(crate) fn compute_position(&self, size: [usize; 2]) -> Position {
        let Some(Grid { origin, step, is_rotated }) = self.grid else {
            return self.grid_error.clone().map_or(Position::Unstated, Position::Unusable);
        };
        let cell_counts = size.map(|length| length - usize::from(self.has_samples_on_edges(size)));
        let [width, height] = [0, 1].map(|axis| step[axis] * cell_counts[axis] as f64);
        let extent = Extent { west: origin[0], south: origin[1].min(origin[1] + height), width, height: height.abs() };
        let cause = match &self.crs.projection {
            Some(Projection::Projected(name)) => {
                let name = name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
                format!("it is projected{name}, not in latitude and longitude")
            }
            Some(Projection::OtherAngularUnit) => "its latitude and longitude are not in degrees".into(),
            _ if is_rotated => "its grid is rotated or warped".into(),
            _ if step.iter().any(|step| step.abs() < MIN_STEP) => {
                format!("its pixels are less than {MIN_STEP:e} degrees apart")
            }
            // Some grids of points are tagged as areas, and so overhang the poles by half a pixel.
            _ if extent.is_on_globe(0.51 * step[1].abs().min(1.0), 2.0 * step[0].min(1.0)) => {
                return if self.is_grid_from_sidecar {
                    self.check_sidecar_extent(extent, step)
                } else {
                    Position::At(extent)
                };
            }
            _ => "its position is not in degrees of latitude and longitude, so it may be projected".into(),
        };
        if !self.is_grid_from_sidecar {
            return Position::Unusable(cause);
        }
        // The proportions of an equirectangular globe in meters, which is how planetary maps are published.
        let is_global = !is_rotated
            && (extent.width - 2.0 * extent.height).abs() < step[0]
            && (extent.south + extent.height / 2.0).abs() < step[1].abs();
        let cause = format!("according to its world file or .aux.xml, {cause}");
        if is_global {
            Position::Assumed(Extent::GLOBE, format!("{cause}. It is assumed to cover the globe from longitude -180"))
        } else {
            Position::Unusable(cause)
        }
    }

    fn check_sidecar_extent(&self, extent: Extent, step: [f64; 2]) -> Position {
        let is_near = |value: f64, target: f64, pixels: f64| (value - target).abs() <= pixels * step[0];
        let Extent { west, south, width, height } = extent;
        let edges = [(west, -180.0), (west + width, 180.0), (south, -90.0), (south + height, 90.0)];
        if edges.iter().all(|&(edge, target)| is_near(edge, target, ROUNDING_TOLERANCE)) {
            return Position::At(Extent::GLOBE);
        }
        let starts_at_origin =
            is_near(west, 0.0, 0.5) && (is_near(south, 0.0, 0.5) || is_near(south + height, 0.0, 0.5));
        if starts_at_origin && self.crs.projection.is_none() {
            let cause =
                "its world file or .aux.xml has a corner at (0, 0) and no CRS, so it may be in meters or pixels";
            return Position::Assumed(extent, format!("{cause}. It is assumed to be in degrees"));
        }
        Position::At(extent)
    }
}
