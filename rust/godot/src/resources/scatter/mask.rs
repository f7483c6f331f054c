//! What a scatter layer's `mask` may be.

use std::sync::Arc;

use celestial_core::planet::scatter::{GlobeImage, Mask, Weight, ramp};
use godot::classes::image::Format;
use godot::classes::{Noise, Texture2D};
use godot::prelude::*;

use crate::util::checks::{edit, set_clamped};
use crate::util::convert::narrow;
use crate::util::image::{copy_of, unpacked};
use crate::util::signals::relay;

const USUAL_THRESHOLD: f64 = 0.0;
const USUAL_SOFTNESS: f64 = 0.2;

/// Keeps a `CelestialScatterLayer` to parts of the globe.
///
/// An instance must pass every part that is set. No part moves an instance: each only takes some away.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialScatterMask {
    /// An equirectangular picture of the globe, with north at the top and longitude 0 in the middle.
    /// White keeps every instance; black or transparent keeps none.
    #[export]
    #[var(set)]
    texture: Option<Gd<Texture2D>>,

    /// Makes woods and clearings. It is read at sea level, in metres from the planet's centre.
    #[export]
    #[var(set)]
    noise: Option<Gd<Noise>>,

    /// Instances are kept where the noise is above this.
    #[export(range = (-1.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = USUAL_THRESHOLD)]
    noise_threshold: f64,

    /// The span of noise values, around the threshold, over which instances thin out.
    #[export(range = (0.0, 2.0, 0.01))]
    #[var(set)]
    #[init(val = USUAL_SOFTNESS)]
    noise_softness: f64,

    /// The southern limit.
    #[export_group(name = "Climate")]
    #[export(range = (-90.0, 90.0, 0.1, degrees))]
    #[var(set)]
    #[init(val = -90.0)]
    min_latitude: f64,

    /// The northern limit.
    #[export(range = (-90.0, 90.0, 0.1, degrees))]
    #[var(set)]
    #[init(val = 90.0)]
    max_latitude: f64,

    /// The driest ground. Moisture is the alpha of the builder's colour: with the built-in palette, desert
    /// lies below 0.3 and forest above 0.6.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 0.0)]
    min_moisture: f64,

    /// The wettest ground.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    max_moisture: f64,

    /// The share of each range, inside either limit, over which instances thin out. 0 is a sharp border.
    #[export(range = (0.0, 0.5, 0.01))]
    #[var(set)]
    #[init(val = 0.05)]
    feather: f64,

    image: Option<Arc<GlobeImage>>,
    base: Base<Resource>,
}

#[godot_api]
impl CelestialScatterMask {
    #[func]
    fn set_texture(&mut self, value: Option<Gd<Texture2D>>) {
        let on_changed = self.base().callable("_on_texture_changed");
        relay(&mut self.texture, value, &on_changed);
        self._on_texture_changed();
    }

    #[func]
    fn _on_texture_changed(&mut self) {
        let texture = self.texture.clone();
        // A texture that makes its picture on demand may signal meanwhile.
        let guard = self.base_mut();
        let image = texture.as_ref().map(read_texture);
        drop(guard);
        self.image = image;
        self.base_mut().emit_changed();
    }

    #[func]
    fn set_noise(&mut self, value: Option<Gd<Noise>>) {
        let on_changed = self.base().callable("emit_changed");
        relay(&mut self.noise, value, &on_changed);
        self.base_mut().emit_changed();
    }

    #[func]
    fn set_noise_threshold(&mut self, value: f64) {
        edit(self, |this| {
            set_clamped(&mut this.noise_threshold, "CelestialScatterMask.noise_threshold", value, -2.0..=2.0)
        });
    }

    #[func]
    fn set_noise_softness(&mut self, value: f64) {
        edit(self, |this| {
            set_clamped(&mut this.noise_softness, "CelestialScatterMask.noise_softness", value, 0.0..=4.0)
        });
    }

    #[func]
    fn set_min_latitude(&mut self, value: f64) {
        edit(self, |this| {
            set_clamped(&mut this.min_latitude, "CelestialScatterMask.min_latitude", value, -90.0..=90.0)
        });
    }

    #[func]
    fn set_max_latitude(&mut self, value: f64) {
        edit(self, |this| {
            set_clamped(&mut this.max_latitude, "CelestialScatterMask.max_latitude", value, -90.0..=90.0)
        });
    }

    #[func]
    fn set_min_moisture(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.min_moisture, "CelestialScatterMask.min_moisture", value, 0.0..=1.0));
    }

    #[func]
    fn set_max_moisture(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.max_moisture, "CelestialScatterMask.max_moisture", value, 0.0..=1.0));
    }

    #[func]
    fn set_feather(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.feather, "CelestialScatterMask.feather", value, 0.0..=0.5));
    }

    fn mask(&self) -> Mask {
        let (latitudes, moisture) = (self.min_latitude..=self.max_latitude, self.min_moisture..=self.max_moisture);
        Mask {
            image: self.image.clone(),
            noise: self.noise.as_ref().map(|noise| read_noise(noise, self.noise_threshold, self.noise_softness)),
            latitudes: (latitudes != (-90.0..=90.0)).then_some(latitudes),
            moisture: (moisture != (0.0..=1.0)).then_some(moisture),
            feather: self.feather,
        }
    }
}

pub const MASK_CLASSES: &str = "CelestialScatterMask,Texture2D,Noise";

/// `resource` is one of [`MASK_CLASSES`].
pub fn mask_of(resource: Gd<Resource>) -> Mask {
    match_class! { resource,
        mask @ CelestialScatterMask => mask.bind().mask(),
        texture @ Texture2D => Mask { image: Some(read_texture(&texture)), ..Mask::default() },
        noise @ Noise => Mask { noise: Some(read_noise(&noise, USUAL_THRESHOLD, USUAL_SOFTNESS)), ..Mask::default() },
        _ => Mask::default(),
    }
}

/// Black while the texture has no picture. One that makes its picture later then emits `changed`.
fn read_texture(texture: &Gd<Texture2D>) -> Arc<GlobeImage> {
    let image = copy_of(texture).and_then(|image| {
        let format = image.get_format();
        let Some(mut image) = unpacked(image) else {
            godot_error!("A scatter mask cannot be decompressed from {format:?}. Import it as Lossless.");
            return None;
        };
        let is_red = matches!(image.get_format(), Format::R8 | Format::RH | Format::RF);
        if !is_red {
            image.convert(Format::RGBA8);
            image.premultiply_alpha();
        }
        image.convert(if is_red { Format::R8 } else { Format::L8 });
        Some(GlobeImage::new(image.get_width() as usize, image.get_data().to_vec()))
    });
    Arc::new(image.unwrap_or_else(|| GlobeImage::new(1, vec![0])))
}

struct PrivateNoise(Gd<Noise>);

// SAFETY: nothing else has this copy, reading a noise changes nothing in it, and its reference count is atomic.
unsafe impl Send for PrivateNoise {}
// SAFETY: likewise.
unsafe impl Sync for PrivateNoise {}

impl PrivateNoise {
    fn at(&self, point: Vector3) -> f64 {
        self.0.get_noise_3dv(point).into()
    }
}

fn read_noise(noise: &Gd<Noise>, threshold: f64, softness: f64) -> Weight {
    let noise = PrivateNoise(noise.duplicate_resource());
    let weight = move |point| ramp(noise.at(narrow(point)), threshold - softness / 2.0, softness) as f32;
    Arc::new(move |points| points.iter().copied().map(&weight).collect())
}
