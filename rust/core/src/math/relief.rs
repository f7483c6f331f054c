//! The default vertical scale of a planet, shared by its terrain and its atmosphere.

/// Metres from sea level to the peaks that look right at a radius: 70 at 1 km, 8,000 on an Earth.
pub fn natural_relief(radius: f64) -> f64 {
    (70.0 * (radius / 1000.0).powf(0.541)).min(0.08 * radius)
}
