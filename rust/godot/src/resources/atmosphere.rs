//! The properties of the air and its clouds.

use celestial_core::atmosphere::AirSettings;
use godot::prelude::*;

use crate::render::Weather;
use crate::util::checks::{edit, set_clamped, set_color};
use crate::util::convert::linear;

/// A planet's air and clouds: blue sky, red sunsets, haze, and a bright rim from space.
///
/// The sun is the scene's brightest `DirectionalLight3D`. Every property is live and rebakes nothing.
/// Planets may share one.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialAtmosphere {
    /// Metres from the sea to the top of the air, at most four radii. 0 suits it to the radius: 390 m at
    /// 1 km, and 56 km on an Earth.
    #[export(range = (0.0, 1000.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    height: f64,

    /// How much air there is overhead, where 1 is as much as on Earth, whatever the `height`.
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    density: f64,

    /// The light that the gas scatters. Sunsets take the opposite colour.
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::from_rgb(0.42, 0.655, 1.0))]
    sky_color: Color,

    /// The sky's brightness against the ground's. 1 is physical, which looks dim with no exposure control.
    #[export(range = (0.0, 8.0, 0.01))]
    #[var(set)]
    #[init(val = 2.6)]
    brightness: f64,

    /// How much the air veils hills and meshes. It leaves the sky alone.
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    haze: f64,

    /// Dust and droplets, which pale the horizon and make a glow around the sun.
    #[export(range = (0.0, 20.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    dust: f64,

    /// The light that the dust scatters.
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::WHITE)]
    dust_color: Color,

    /// From a clear sky, which costs nothing, to an overcast one.
    #[export_group(name = "Clouds")]
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 0.38)]
    cloud_cover: f64,

    /// Metres from the sea to the clouds, within the air. 0 suits it to the radius.
    #[export(range = (0.0, 1000.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    cloud_height: f64,

    /// The size of single clouds, over the size that suits the radius.
    #[export(range = (0.1, 10.0, 0.01, exp))]
    #[var(set)]
    #[init(val = 1.0)]
    cloud_scale: f64,

    /// 0 holds the clouds still.
    #[export(range = (0.0, 10.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    cloud_speed: f64,

    /// Their colour in white light.
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::WHITE)]
    cloud_color: Color,

    base: Base<Resource>,
}

impl CelestialAtmosphere {
    pub fn weather(&self) -> Weather {
        let Self {
            height, density, dust, brightness, haze, cloud_cover, cloud_height, cloud_scale, cloud_speed, ..
        } = *self;
        let air = AirSettings {
            height,
            density,
            gas_color: linear(self.sky_color),
            dust,
            dust_color: linear(self.dust_color),
        };
        Weather {
            air,
            brightness,
            haze,
            cloud_cover,
            cloud_height,
            cloud_scale,
            cloud_speed,
            cloud_color: linear(self.cloud_color),
        }
    }
}

#[godot_api]
impl CelestialAtmosphere {
    #[func]
    fn set_height(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.height, "CelestialAtmosphere.height", value, 0.0..=1e9));
    }

    #[func]
    fn set_density(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.density, "CelestialAtmosphere.density", value, 0.0..=100.0));
    }

    #[func]
    fn set_sky_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.sky_color, "CelestialAtmosphere.sky_color", value));
    }

    #[func]
    fn set_brightness(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.brightness, "CelestialAtmosphere.brightness", value, 0.0..=100.0));
    }

    #[func]
    fn set_haze(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.haze, "CelestialAtmosphere.haze", value, 0.0..=100.0));
    }

    #[func]
    fn set_dust(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.dust, "CelestialAtmosphere.dust", value, 0.0..=1000.0));
    }

    #[func]
    fn set_dust_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.dust_color, "CelestialAtmosphere.dust_color", value));
    }

    #[func]
    fn set_cloud_cover(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.cloud_cover, "CelestialAtmosphere.cloud_cover", value, 0.0..=1.0));
    }

    #[func]
    fn set_cloud_height(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.cloud_height, "CelestialAtmosphere.cloud_height", value, 0.0..=1e9));
    }

    #[func]
    fn set_cloud_scale(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.cloud_scale, "CelestialAtmosphere.cloud_scale", value, 0.01..=100.0));
    }

    #[func]
    fn set_cloud_speed(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.cloud_speed, "CelestialAtmosphere.cloud_speed", value, 0.0..=1000.0));
    }

    #[func]
    fn set_cloud_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.cloud_color, "CelestialAtmosphere.cloud_color", value));
    }
}
