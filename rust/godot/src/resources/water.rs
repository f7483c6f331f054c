//! The sea's properties.

use godot::prelude::*;

use crate::render::Sea;
use crate::util::checks::{edit, set_clamped, set_color};
use crate::util::convert::linear;

/// A planet's sea: a true sphere with waves, surf, and fog beneath it.
///
/// Every property is live and rebakes nothing. Planets may share one.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialWater {
    /// Metres from the planet's `radius` up to the surface.
    #[export(range = (-100.0, 100.0, 0.01, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    level: f64,

    /// The open sea.
    #[export_group(name = "Color")]
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::from_rgb(0.02, 0.16, 0.33))]
    deep_color: Color,

    /// The tint of water that the floor shows through.
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::from_rgb(0.1, 0.7, 0.72))]
    shallow_color: Color,

    /// About how far one can see down into it.
    #[export(range = (0.1, 50.0, 0.1, or_greater, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 7.0)]
    clarity: f64,

    /// How steep the waves are. 0 is a mirror. They bend light, and leave the surface where it is.
    #[export_group(name = "Waves")]
    #[export(range = (0.0, 3.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    wave_strength: f64,

    /// The length of the longest waves.
    #[export(range = (0.5, 100.0, 0.1, or_greater, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 9.0)]
    wave_scale: f64,

    /// 0 holds the waves and the surf still.
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    wave_speed: f64,

    /// How far the surf reaches from the shore. 0 is none.
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    foam: f64,

    /// The fog under the surface, in full daylight.
    #[export_group(name = "Underwater")]
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::from_rgb(0.05, 0.47, 0.6))]
    underwater_color: Color,

    /// The share of the view that each metre of that fog takes.
    #[export(range = (0.0, 0.5, 0.001, or_greater))]
    #[var(set)]
    #[init(val = 0.035)]
    underwater_density: f64,

    base: Base<Resource>,
}

impl CelestialWater {
    pub fn sea(&self) -> Sea {
        Sea {
            level: self.level,
            deep: linear(self.deep_color),
            shallow: linear(self.shallow_color),
            clarity: self.clarity,
            waves: [self.wave_strength, self.wave_scale, self.wave_speed, self.foam].into(),
            fog: linear(self.underwater_color).extend(self.underwater_density),
        }
    }
}

#[godot_api]
impl CelestialWater {
    #[func]
    fn set_level(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.level, "CelestialWater.level", value, -1e8..=1e8));
    }

    #[func]
    fn set_deep_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.deep_color, "CelestialWater.deep_color", value));
    }

    #[func]
    fn set_shallow_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.shallow_color, "CelestialWater.shallow_color", value));
    }

    #[func]
    fn set_clarity(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.clarity, "CelestialWater.clarity", value, 0.01..=1e6));
    }

    #[func]
    fn set_wave_strength(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.wave_strength, "CelestialWater.wave_strength", value, 0.0..=4.0));
    }

    #[func]
    fn set_wave_scale(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.wave_scale, "CelestialWater.wave_scale", value, 0.01..=1e6));
    }

    #[func]
    fn set_wave_speed(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.wave_speed, "CelestialWater.wave_speed", value, 0.0..=100.0));
    }

    #[func]
    fn set_foam(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.foam, "CelestialWater.foam", value, 0.0..=1000.0));
    }

    #[func]
    fn set_underwater_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.underwater_color, "CelestialWater.underwater_color", value));
    }

    #[func]
    fn set_underwater_density(&mut self, value: f64) {
        edit(self, |this| {
            set_clamped(&mut this.underwater_density, "CelestialWater.underwater_density", value, 0.0..=100.0)
        });
    }
}
