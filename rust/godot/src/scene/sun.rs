//! The directional light that illuminates an atmosphere.

use glam::DVec3;

#[derive(Clone, Copy, PartialEq)]
pub struct Sun {
    /// In the planet's frame. Zero if the scene has no sun.
    pub toward: DVec3,
    pub color: DVec3,
}

/// The even daylight of a scene with no sun.
impl Default for Sun {
    fn default() -> Sun {
        Sun { toward: DVec3::ZERO, color: DVec3::splat(0.8) }
    }
}
