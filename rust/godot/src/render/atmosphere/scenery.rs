//! A planet's sea, air and sun, and the uniforms that say them to the shaders.

use celestial_core::atmosphere::{Air, AirSettings, CloudLayer, shelf_depth};
use glam::{DVec3, DVec4};
use godot::prelude::*;

use crate::render::common::shaders::Omitted;
use crate::util::convert::{narrow, narrow4};

/// Clouds drift by this share of their height in a second.
const DRIFT: f64 = 0.006;

/// Colours here are linear, and lengths are metres.
#[derive(Clone, Copy, PartialEq)]
pub struct Sea {
    pub level: f64,
    pub deep: DVec3,
    pub shallow: DVec3,
    pub clarity: f64,
    /// Strength, length, speed and foam.
    pub waves: DVec4,
    /// Colour and density.
    pub fog: DVec4,
}

impl Sea {
    /// A level below the centre leaves a drop there, so that nothing divides by zero.
    pub fn radius(radius: f64, level: f64) -> f64 {
        (radius + level).max(1e-3 * radius)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Weather {
    pub air: AirSettings,
    pub brightness: f64,
    pub haze: f64,
    pub cloud_cover: f64,
    pub cloud_height: f64,
    pub cloud_scale: f64,
    pub cloud_speed: f64,
    pub cloud_color: DVec3,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Scenery {
    pub radius: f64,
    pub sea: Option<Sea>,
    pub weather: Option<Weather>,
    /// From the centre to the lowest ground.
    pub lowest: f64,
}

impl Scenery {
    /// Where the sea's surface is, and where the air is thickest.
    pub fn sea_radius(&self) -> f64 {
        Sea::radius(self.radius, self.sea.map_or(0.0, |sea| sea.level))
    }

    pub fn omitted(&self) -> Omitted {
        Omitted { sea: self.sea.is_none(), air: self.weather.is_none(), ..Omitted::default() }
    }

    pub fn air(&self) -> Option<Air> {
        self.weather.map(|weather| Air::new(&weather.air, self.sea_radius()))
    }

    pub fn outer_radius(&self) -> f64 {
        self.sea_radius() * (1.0 + self.air().map_or(0.0, |air| air.height))
    }

    /// The radius of a sphere that no sunlight crosses.
    pub fn night_radius(&self) -> f64 {
        self.lowest.max(self.sea.map_or(1e-3, |_| self.sea_radius()))
    }

    pub fn uniforms(&self) -> Vec<(&'static str, Variant)> {
        let radius = self.sea_radius();
        let mut vectors = Vec::new();
        let mut uniforms = vec![
            ("celestial_sea_radius", radius.to_variant()),
            ("celestial_sea_level", (radius - self.radius).to_variant()),
            ("celestial_has_sea", self.sea.is_some().to_variant()),
            ("celestial_night_radius", self.night_radius().to_variant()),
        ];
        if let Some(sea) = self.sea {
            vectors.extend([
                ("celestial_waves", sea.waves),
                ("celestial_shallows", sea.shallow.extend(sea.clarity)),
                ("celestial_deeps", sea.deep.extend(shelf_depth(radius))),
                ("celestial_underwater", sea.fog),
            ]);
        }
        if let Some((weather, air)) = self.weather.zip(self.air()) {
            let haze = weather.haze * air.natural_haze();
            vectors.extend([
                ("celestial_air", DVec4::new(air.height, air.gas_height, air.dust_height, haze)),
                ("celestial_gas", air.gas.extend(weather.brightness)),
                ("celestial_dust", air.dust.extend(air.dust_extinction)),
                ("celestial_clouds", clouds(&weather, &air, radius)),
            ]);
            uniforms.push(("celestial_cloud_color", narrow(weather.cloud_color).to_variant()));
        } else {
            // A user's shader is not built without the air, and may have had some.
            vectors.extend([("celestial_air", DVec4::ZERO), ("celestial_clouds", DVec4::ZERO)]);
        }
        uniforms.extend(vectors.into_iter().map(|(name, vector)| (name, narrow4(vector).to_variant())));
        uniforms
    }
}

fn clouds(weather: &Weather, air: &Air, radius: f64) -> DVec4 {
    let natural = CloudLayer::natural(radius);
    let height = if weather.cloud_height > 0.0 { weather.cloud_height } else { natural.height };
    let height = (height / radius).clamp(1e-5, 0.9 * air.height);
    let drift = DRIFT * weather.cloud_speed * natural.height / radius;
    DVec4::new(weather.cloud_cover, 1.0 + height, radius / (natural.size * weather.cloud_scale), drift)
}
