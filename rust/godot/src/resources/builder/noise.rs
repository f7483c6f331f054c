//! The built-in builder's properties.

use std::sync::{Arc, OnceLock};

use celestial_core::planet::source::Surface;
use celestial_core::planet::source::procedural::{NoiseSettings, NoiseSurface};
use celestial_core::planet::tile::{Palette, Rgb};
use godot::classes::RenderingServer;
use godot::classes::rendering_device::DeviceType;
use godot::prelude::*;

use super::{Builder, Fit};
use crate::gpu::device::has_compute;
use crate::render::has_gpu_noise;
use crate::util::checks::{edit, set, set_clamped, set_color};

/// Shapes a planet from noise: continents, eroded ranges and plains.
///
/// The ground is coloured by height, slope, latitude and moisture. Every property is live, and
/// planets may share one builder.
#[derive(GodotClass)]
#[class(base = Resource, tool)]
pub struct CelestialNoiseBuilder {
    /// What bakes colours and normals. Both give the same picture, and heights always come from the CPU.
    /// Where there is no compute, as in Compatibility and headless, or the device refuses the kernel, it is the CPU.
    #[var(set, hint = ENUM, hint_string = "Auto,CPU,GPU", usage_flags = [DEFAULT])]
    device: i64,

    /// Each seed is another planet. A seed gives the same ground on every machine, within a centimetre.
    #[export_group(name = "Shape")]
    #[export]
    #[var(set)]
    seed: i64,

    /// Metres from sea level to the peaks, at most half the radius. 0 suits it to the radius: 70 m at
    /// 1 km, and 8 km on an Earth.
    #[export(range = (0.0, 10000.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    relief: f64,

    /// About how much of the planet is above sea level.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    land_share: f64,

    /// The strength of mountain ranges. With this, `erosion` and `warp` all 0, the ground is plain fBm.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    ridges: f64,

    /// Smooths valleys and levels lowland into plains.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    erosion: f64,

    /// Bends continents and ranges into winding shapes.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    warp: f64,

    /// How many continents there are: the widest features are the radius over this.
    #[export_group(name = "Octaves")]
    #[export(range = (0.1, 16.0, 0.01, or_greater))]
    #[var(set)]
    frequency: f64,

    /// Layers of ever finer noise. 0 goes down to the planet's `cell_size`.
    #[export(range = (0.0, 48.0, 1.0))]
    #[var(set)]
    octaves: i64,

    /// Each octave's height over that of the one before. Higher is rougher.
    #[export(range = (0.0, 0.8, 0.01))]
    #[var(set)]
    gain: f64,

    /// Each octave's frequency over that of the one before.
    #[export(range = (1.5, 4.0, 0.01))]
    #[var(set)]
    lacunarity: f64,

    /// From all desert to all forest.
    #[export_group(name = "Climate")]
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    moisture: f64,

    /// The height at which snow begins on the equator, as a share of the relief.
    #[export(range = (0.0, 2.0, 0.01))]
    #[var(set)]
    snow_line: f64,

    /// The latitude from which snow lies at sea level. 90 is no polar ice.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[var(set)]
    ice_latitude: f64,

    /// The slope from which the ground is bare rock.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[var(set)]
    rock_slope: f64,

    /// The deep sea floor.
    #[export_group(name = "Colors")]
    #[export(color_no_alpha)]
    #[var(set)]
    deep_sea_color: Color,

    /// The sea floor near a coast.
    #[export(color_no_alpha)]
    #[var(set)]
    shallows_color: Color,

    /// Just above sea level.
    #[export(color_no_alpha)]
    #[var(set)]
    beach_color: Color,

    /// Dry land.
    #[export(color_no_alpha)]
    #[var(set)]
    desert_color: Color,

    /// Land that is neither dry nor wet.
    #[export(color_no_alpha)]
    #[var(set)]
    grass_color: Color,

    /// Wet land.
    #[export(color_no_alpha)]
    #[var(set)]
    forest_color: Color,

    /// Cold land, high up or toward a pole.
    #[export(color_no_alpha)]
    #[var(set)]
    tundra_color: Color,

    /// Steep slopes, and bare ground below the snow.
    #[export(color_no_alpha)]
    #[var(set)]
    rock_color: Color,

    /// Peaks and poles.
    #[export(color_no_alpha)]
    #[var(set)]
    snow_color: Color,

    /// Mottling finer than the baked colours, which the built-in material adds. 0 is none.
    #[export(range = (0.0, 2.0, 0.01))]
    #[var(set)]
    grain: f64,

    base: Base<Resource>,
}

#[godot_api]
impl IResource for CelestialNoiseBuilder {
    fn init(base: Base<Resource>) -> Self {
        let NoiseSettings {
            seed,
            relief,
            land_share,
            ridges,
            erosion,
            warp,
            frequency,
            gain,
            lacunarity,
            octaves,
            palette,
        } = NoiseSettings::default();
        let Palette { moisture, snow_line, ice_latitude, rock_slope, .. } = palette;
        let color = |[r, g, b]: Rgb| Color::from_rgb(r as f32, g as f32, b as f32);
        Self {
            seed,
            relief,
            land_share,
            ridges,
            erosion,
            warp,
            frequency,
            gain,
            lacunarity,
            moisture,
            snow_line,
            ice_latitude,
            rock_slope,
            octaves: octaves.into(),
            deep_sea_color: color(palette.deep_sea),
            shallows_color: color(palette.shallows),
            beach_color: color(palette.beach),
            desert_color: color(palette.desert),
            grass_color: color(palette.grass),
            forest_color: color(palette.forest),
            tundra_color: color(palette.tundra),
            rock_color: color(palette.rock),
            snow_color: color(palette.snow),
            grain: 1.0,
            device: Self::DEVICE_AUTO,
            base,
        }
    }
}

#[godot_dyn]
impl Builder for CelestialNoiseBuilder {
    fn surface(&self, fit: &Fit) -> Arc<dyn Surface> {
        Arc::new(NoiseSurface::new(&self.settings(), fit.lattice.radius, fit.cell_size).on_gpu(self.is_on_gpu()))
    }

    fn is_on_gpu(&self) -> bool {
        // Asking makes the render thread catch up, so it is done once.
        static IS_REAL: OnceLock<bool> = OnceLock::new();
        let is_real =
            || *IS_REAL.get_or_init(|| RenderingServer::singleton().get_video_adapter_type() != DeviceType::CPU);
        // The kernel reads and writes one RGBA8 image, which older Intel Macs cannot do. Godot has no query for that.
        let is_intel_mac = cfg!(all(target_os = "macos", target_arch = "x86_64"));
        let is_automatic = || self.device == Self::DEVICE_AUTO && !is_intel_mac && is_real();
        has_compute() && (self.device == Self::DEVICE_GPU || is_automatic()) && has_gpu_noise()
    }

    fn grain(&self) -> f64 {
        self.grain
    }
}

impl CelestialNoiseBuilder {
    fn settings(&self) -> NoiseSettings {
        let Self {
            seed,
            relief,
            land_share,
            ridges,
            erosion,
            warp,
            frequency,
            gain,
            lacunarity,
            moisture,
            snow_line,
            ice_latitude,
            rock_slope,
            ..
        } = *self;
        let rgb = |color: Color| [color.r, color.g, color.b].map(|channel| f64::from(channel).clamp(0.0, 1.0));
        let palette = Palette {
            deep_sea: rgb(self.deep_sea_color),
            shallows: rgb(self.shallows_color),
            beach: rgb(self.beach_color),
            desert: rgb(self.desert_color),
            grass: rgb(self.grass_color),
            forest: rgb(self.forest_color),
            tundra: rgb(self.tundra_color),
            rock: rgb(self.rock_color),
            snow: rgb(self.snow_color),
            moisture,
            snow_line,
            ice_latitude,
            rock_slope,
        };
        NoiseSettings {
            seed,
            relief,
            land_share,
            ridges,
            erosion,
            warp,
            frequency,
            gain,
            lacunarity,
            octaves: self.octaves as u32,
            palette,
        }
    }
}

#[godot_api]
impl CelestialNoiseBuilder {
    /// The GPU on real hardware, and the CPU on a software rasteriser or an Intel Mac.
    #[constant]
    const DEVICE_AUTO: i64 = 0;
    /// The worker threads.
    #[constant]
    const DEVICE_CPU: i64 = 1;
    /// A compute job, straight into the planet's textures.
    #[constant]
    const DEVICE_GPU: i64 = 2;

    #[func]
    fn set_device(&mut self, value: i64) {
        edit(self, |this| set(&mut this.device, value.clamp(Self::DEVICE_AUTO, Self::DEVICE_GPU)));
    }

    #[func]
    fn set_seed(&mut self, value: i64) {
        edit(self, |this| set(&mut this.seed, value));
    }

    #[func]
    fn set_relief(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.relief, "CelestialNoiseBuilder.relief", value, 0.0..=1e8));
    }

    #[func]
    fn set_land_share(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.land_share, "CelestialNoiseBuilder.land_share", value, 0.0..=1.0));
    }

    #[func]
    fn set_ridges(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.ridges, "CelestialNoiseBuilder.ridges", value, 0.0..=2.0));
    }

    #[func]
    fn set_erosion(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.erosion, "CelestialNoiseBuilder.erosion", value, 0.0..=1.0));
    }

    #[func]
    fn set_warp(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.warp, "CelestialNoiseBuilder.warp", value, 0.0..=2.0));
    }

    #[func]
    fn set_frequency(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.frequency, "CelestialNoiseBuilder.frequency", value, 0.01..=10_000.0));
    }

    #[func]
    fn set_octaves(&mut self, value: i64) {
        edit(self, |this| set(&mut this.octaves, value.clamp(0, 48)));
    }

    #[func]
    fn set_gain(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.gain, "CelestialNoiseBuilder.gain", value, 0.0..=1.0));
    }

    #[func]
    fn set_lacunarity(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.lacunarity, "CelestialNoiseBuilder.lacunarity", value, 1.1..=8.0));
    }

    #[func]
    fn set_moisture(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.moisture, "CelestialNoiseBuilder.moisture", value, 0.0..=1.0));
    }

    #[func]
    fn set_snow_line(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.snow_line, "CelestialNoiseBuilder.snow_line", value, 0.0..=100.0));
    }

    #[func]
    fn set_ice_latitude(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.ice_latitude, "CelestialNoiseBuilder.ice_latitude", value, 0.0..=90.0));
    }

    #[func]
    fn set_rock_slope(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.rock_slope, "CelestialNoiseBuilder.rock_slope", value, 0.0..=90.0));
    }

    #[func]
    fn set_deep_sea_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.deep_sea_color, "CelestialNoiseBuilder.deep_sea_color", value));
    }

    #[func]
    fn set_shallows_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.shallows_color, "CelestialNoiseBuilder.shallows_color", value));
    }

    #[func]
    fn set_beach_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.beach_color, "CelestialNoiseBuilder.beach_color", value));
    }

    #[func]
    fn set_desert_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.desert_color, "CelestialNoiseBuilder.desert_color", value));
    }

    #[func]
    fn set_grass_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.grass_color, "CelestialNoiseBuilder.grass_color", value));
    }

    #[func]
    fn set_forest_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.forest_color, "CelestialNoiseBuilder.forest_color", value));
    }

    #[func]
    fn set_tundra_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.tundra_color, "CelestialNoiseBuilder.tundra_color", value));
    }

    #[func]
    fn set_rock_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.rock_color, "CelestialNoiseBuilder.rock_color", value));
    }

    #[func]
    fn set_snow_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.snow_color, "CelestialNoiseBuilder.snow_color", value));
    }

    #[func]
    fn set_grain(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.grain, "CelestialNoiseBuilder.grain", value, 0.0..=4.0));
    }
}
