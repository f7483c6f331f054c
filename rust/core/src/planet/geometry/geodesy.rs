//! Latitude, longitude and heading, in degrees. North is +Y, longitude 0 is +Z and east is +X.

use glam::{DMat3, DVec3};

pub fn direction_at(latitude: f64, longitude: f64) -> DVec3 {
    upright_at(latitude, longitude, 0.0).y_axis
}

/// The latitude and longitude of a point.
pub fn coordinates_of(point: DVec3) -> (f64, f64) {
    (point.y.atan2(point.x.hypot(point.z)).to_degrees(), point.x.atan2(point.z).to_degrees())
}

/// A frame with +Y up and -Z toward `heading`, which is clockwise from north.
pub fn upright_at(latitude: f64, longitude: f64, heading: f64) -> DMat3 {
    DMat3::from_rotation_y(longitude.to_radians())
        * DMat3::from_rotation_x((90.0 - latitude).to_radians())
        * DMat3::from_rotation_y(-heading.to_radians())
}
