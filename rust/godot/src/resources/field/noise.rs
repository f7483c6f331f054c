//! The built-in ground of a volume.

use std::sync::Arc;

use celestial_core::Error;
use celestial_core::sdf::{Field, Terrain, TerrainSettings};
use godot::prelude::*;

use super::{FieldResource, MOST_MATERIAL, matter_of};
use crate::render::volume::Looks;
use crate::util::checks::{edit, set, set_clamped, set_color};

/// Noise terrain with overhangs and caves: endless and flat, or round like an asteroid. Every property is live.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialNoiseField {
    /// Each seed is another landscape.
    #[export]
    #[var(set)]
    seed: i64,

    /// The radius of a round world about the origin. 0 is flat ground about y = 0.
    #[export(range = (0.0, 1000.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    radius: f64,

    /// Metres from the mean level to the usual hilltop. Near `hill_size`, it gives overhangs and arches.
    #[export_group(name = "Hills")]
    #[export(range = (0.0, 500.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = TerrainSettings::default().relief)]
    relief: f64,

    /// The width of the largest hills.
    #[export(range = (1.0, 2000.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = TerrainSettings::default().hill_size)]
    hill_size: f64,

    /// Layers of noise, each half as wide as the last.
    #[export(range = (0.0, 16.0, 1.0))]
    #[var(set)]
    #[init(val = TerrainSettings::default().octaves.into())]
    octaves: i64,

    /// Each octave's height over that of the one before. Higher is rougher.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = TerrainSettings::default().gain)]
    gain: f64,

    /// Roughly the radius of a tunnel. 0 is no caves.
    #[export_group(name = "Caves")]
    #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = TerrainSettings::default().cave_radius)]
    cave_radius: f64,

    /// Roughly the distance between tunnels.
    #[export(range = (1.0, 500.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = TerrainSettings::default().cave_spacing)]
    cave_spacing: f64,

    /// Tunnels taper off this far below the ground.
    #[export(range = (0.0, 1000.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = TerrainSettings::default().cave_depth)]
    cave_depth: f64,

    /// The colour of level ground. The built-in material turns steep and sunless ground to rock.
    #[export_group(name = "Looks")]
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::from_rgb(0.35, 0.46, 0.2))]
    color: Color,

    /// What `material_at` returns for it, and what a shader reads in `UV.x`.
    #[export(range = (0.0, 255.0, 1.0, or_greater))]
    #[var(set)]
    material_id: i64,

    /// The strength of the built-in material's turf and rock. 0 is plain `color`.
    #[export(range = (0.0, 2.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    grain: f64,

    base: Base<Resource>,
}

#[godot_dyn]
impl FieldResource for CelestialNoiseField {
    fn field(&self, _: Vec<Arc<dyn Field>>) -> Result<Arc<dyn Field>, Error> {
        let Self { seed, radius, relief, hill_size, gain, cave_radius, cave_spacing, cave_depth, .. } = *self;
        let (octaves, matter) = (self.octaves as u32, matter_of(self.material_id, self.color));
        let settings = TerrainSettings {
            seed,
            radius,
            relief,
            hill_size,
            octaves,
            gain,
            cave_radius,
            cave_spacing,
            cave_depth,
            matter,
        };
        Ok(Arc::new(Terrain::new(settings)?))
    }

    fn looks(&self) -> Option<Looks> {
        Some(Looks { grain: self.grain, is_round: self.radius > 0.0 })
    }
}

#[godot_api]
impl CelestialNoiseField {
    #[func]
    fn set_seed(&mut self, value: i64) {
        edit(self, |this| set(&mut this.seed, value));
    }

    #[func]
    fn set_radius(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.radius, "CelestialNoiseField.radius", value, 0.0..=1e8));
    }

    #[func]
    fn set_relief(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.relief, "CelestialNoiseField.relief", value, 0.0..=1e8));
    }

    #[func]
    fn set_hill_size(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.hill_size, "CelestialNoiseField.hill_size", value, 1e-3..=1e8));
    }

    #[func]
    fn set_octaves(&mut self, value: i64) {
        edit(self, |this| set(&mut this.octaves, value.clamp(0, 16)));
    }

    #[func]
    fn set_gain(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.gain, "CelestialNoiseField.gain", value, 0.0..=1.0));
    }

    #[func]
    fn set_cave_radius(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.cave_radius, "CelestialNoiseField.cave_radius", value, 0.0..=1e8));
    }

    #[func]
    fn set_cave_spacing(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.cave_spacing, "CelestialNoiseField.cave_spacing", value, 1e-3..=1e8));
    }

    #[func]
    fn set_cave_depth(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.cave_depth, "CelestialNoiseField.cave_depth", value, 0.0..=1e8));
    }

    #[func]
    fn set_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.color, "CelestialNoiseField.color", value));
    }

    #[func]
    fn set_material_id(&mut self, value: i64) {
        edit(self, |this| set(&mut this.material_id, value.clamp(0, MOST_MATERIAL)));
    }

    #[func]
    fn set_grain(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.grain, "CelestialNoiseField.grain", value, 0.0..=4.0));
    }
}
