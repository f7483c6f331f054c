//! What every field promises, wherever it came from.

use celestial_core::math::Region;
use celestial_core::sdf::{Field, Grid, Matter};
use glam::{DVec3, I64Vec3};

/// Samples it about `centre`, at points `spacing` apart.
pub fn probe(field: &dyn Field, centre: DVec3, spacing: f64) {
    let grid =
        Grid { first: (centre / spacing).as_i64vec3() - I64Vec3::ONE, shift: DVec3::ZERO, size: [3; 3], spacing };
    let mut points = Vec::new();
    grid.visit(|_, point| points.push(point));
    let (mut sampled, mut distances) = (vec![0.0; points.len()], vec![0.0; points.len()]);
    field.sample(&grid, &mut sampled).unwrap();
    field.distances(&points, &mut distances).unwrap();
    field.matter(&points, &mut vec![Matter::default(); points.len()]).unwrap();
    let span = field.span(&Region::around(&points));
    for distance in distances.into_iter().chain(sampled).map(f64::from) {
        assert!(distance.is_finite(), "a distance of {distance} near {centre}");
        let rounding = 1e-4 * (distance.abs() + spacing);
        assert!(span.low - rounding <= distance && distance <= span.high + rounding, "{distance} is outside {span:?}");
    }
}
