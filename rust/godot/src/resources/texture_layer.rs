//! One set of ground textures, and where it goes.

use glam::DVec4;
use godot::classes::Texture2D;
use godot::prelude::*;

use crate::render::Coat;
use crate::util::checks::{edit, set_clamped, set_color};
use crate::util::signals::relay;

/// Textures for the ground within a range of height and slope. It goes in a planet's `texture_layers`.
///
/// They are triplanar, and hold still on a planet of any size. Every property is live and rebakes nothing.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialTextureLayer {
    /// Multiplies `albedo_texture`.
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::WHITE)]
    albedo_color: Color,

    /// With none, the layer is plain `albedo_color`. Textures are copied, at up to 1024 pixels a side.
    #[export]
    #[var(set)]
    albedo_texture: Option<Gd<Texture2D>>,

    /// A normal map, with green up, as elsewhere in Godot.
    #[export]
    #[var(set)]
    normal_texture: Option<Gd<Texture2D>>,

    /// Multiplies the slopes of `normal_texture`.
    #[export(range = (0.0, 4.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    normal_strength: f64,

    /// Multiplies `roughness_texture`.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    roughness: f64,

    /// Its red channel is read.
    #[export]
    #[var(set)]
    roughness_texture: Option<Gd<Texture2D>>,

    /// The length of one repeat on the ground.
    #[export(range = (0.1, 100.0, 0.01, or_greater, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 4.0)]
    texture_size: f64,

    /// The lowest ground that it covers, in metres above the planet's radius.
    #[export_group(name = "Range")]
    #[export(range = (-1000.0, 1000.0, 0.1, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = -100_000.0)]
    min_height: f64,

    /// The highest.
    #[export(range = (-1000.0, 1000.0, 0.1, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 100_000.0)]
    max_height: f64,

    /// The height over which it fades, around each of those.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 2.0)]
    height_blend: f64,

    /// The gentlest slope that it covers.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[var(set)]
    min_slope: f64,

    /// The steepest.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[var(set)]
    #[init(val = 90.0)]
    max_slope: f64,

    /// The angle over which it fades, around each of those.
    #[export(range = (0.0, 45.0, 0.1, degrees))]
    #[var(set)]
    #[init(val = 6.0)]
    slope_blend: f64,

    /// Counts changes to the textures' pixels.
    revision: u64,
    base: Base<Resource>,
}

impl CelestialTextureLayer {
    pub fn coat(&self) -> Coat {
        let Color { r, g, b, .. } = self.albedo_color;
        // A limit at the end of its range is no limit, and so has no fade.
        let min_slope = if self.min_slope > 0.0 { self.min_slope } else { -1e3 };
        let max_slope = if self.max_slope < 90.0 { self.max_slope } else { 1e3 };
        Coat {
            textures: [&self.albedo_texture, &self.normal_texture, &self.roughness_texture].map(Option::clone),
            revision: self.revision,
            tint: DVec4::new(r.into(), g.into(), b.into(), self.roughness).clamp(DVec4::ZERO, DVec4::ONE),
            limits: DVec4::new(self.min_height, self.max_height, min_slope, max_slope),
            sizes: DVec4::new(
                self.texture_size.recip(),
                self.height_blend.max(1e-3),
                self.slope_blend.max(1e-3),
                self.normal_strength,
            ),
        }
    }

    fn set_texture(&mut self, field: fn(&mut Self) -> &mut Option<Gd<Texture2D>>, value: Option<Gd<Texture2D>>) {
        let on_changed = self.base().callable("_on_texture_changed");
        relay(field(self), value, &on_changed);
        self._on_texture_changed();
    }
}

#[godot_api]
impl CelestialTextureLayer {
    #[func]
    fn set_albedo_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.albedo_color, "CelestialTextureLayer.albedo_color", value));
    }

    #[func]
    fn set_albedo_texture(&mut self, value: Option<Gd<Texture2D>>) {
        self.set_texture(|this| &mut this.albedo_texture, value);
    }

    #[func]
    fn set_normal_texture(&mut self, value: Option<Gd<Texture2D>>) {
        self.set_texture(|this| &mut this.normal_texture, value);
    }

    #[func]
    fn set_normal_strength(&mut self, value: f64) {
        edit(self, |this| {
            set_clamped(&mut this.normal_strength, "CelestialTextureLayer.normal_strength", value, -16.0..=16.0)
        });
    }

    #[func]
    fn set_roughness(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.roughness, "CelestialTextureLayer.roughness", value, 0.0..=1.0));
    }

    #[func]
    fn set_roughness_texture(&mut self, value: Option<Gd<Texture2D>>) {
        self.set_texture(|this| &mut this.roughness_texture, value);
    }

    #[func]
    fn set_texture_size(&mut self, value: f64) {
        edit(self, |this| {
            set_clamped(&mut this.texture_size, "CelestialTextureLayer.texture_size", value, 0.001..=1e8)
        });
    }

    #[func]
    fn set_min_height(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.min_height, "CelestialTextureLayer.min_height", value, -1e9..=1e9));
    }

    #[func]
    fn set_max_height(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.max_height, "CelestialTextureLayer.max_height", value, -1e9..=1e9));
    }

    #[func]
    fn set_height_blend(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.height_blend, "CelestialTextureLayer.height_blend", value, 0.0..=1e9));
    }

    #[func]
    fn set_min_slope(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.min_slope, "CelestialTextureLayer.min_slope", value, 0.0..=90.0));
    }

    #[func]
    fn set_max_slope(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.max_slope, "CelestialTextureLayer.max_slope", value, 0.0..=90.0));
    }

    #[func]
    fn set_slope_blend(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.slope_blend, "CelestialTextureLayer.slope_blend", value, 0.0..=90.0));
    }

    #[func]
    fn _on_texture_changed(&mut self) {
        self.revision += 1;
        self.base_mut().emit_changed();
    }
}
