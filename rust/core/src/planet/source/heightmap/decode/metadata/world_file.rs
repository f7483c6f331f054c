//! Esri world files: six numbers, one per line, that locate the center of the first pixel.

use super::{Grid, Metadata};

pub(crate) fn parse_world_file(text: &str, name: &str) -> Metadata {
    // Some locales write a decimal comma, which GDAL also accepts.
    let parse_number = |word: &str| word.replace(',', ".").parse::<f64>().ok();
    let numbers: Option<Vec<f64>> = text.split_whitespace().take(6).map(parse_number).collect();
    let Some(&[step_x, skew_y, skew_x, step_y, x, y]) = numbers.as_deref() else {
        return Metadata { grid_error: Some(format!("{name} does not start with 6 numbers")), ..Metadata::default() };
    };
    let grid = Grid::from_geotransform([x, step_x, skew_x, y, skew_y, step_y]).shift_origin(-0.5);
    Metadata { grid: Some(grid), is_grid_from_sidecar: true, ..Metadata::default() }
}
