//! A planet's texture layers. Their textures are copied into one array, since samplers are scarce.

use glam::DVec4;
use godot::classes::image::{Format, Interpolation};
use godot::classes::{Image, Texture2D, Texture2DArray};
use godot::prelude::*;

use crate::render::common::material::Wardrobe;
use crate::util::convert::narrow4;

/// A quarter of the length of `celestial_layers` in the shader.
const MOST_COATS: usize = 8;
const LARGEST_SIDE: i32 = 1024;

/// One layer. The vectors are as `layers.gdshaderinc` describes them.
#[derive(Clone, PartialEq)]
pub struct Coat {
    /// Albedo, normal and roughness.
    pub textures: [Option<Gd<Texture2D>>; 3],
    /// Changes when their pixels do.
    pub revision: u64,
    pub tint: DVec4,
    pub limits: DVec4,
    pub sizes: DVec4,
}

pub fn coats_problem(count: usize) -> Option<String> {
    (count > MOST_COATS)
        .then(|| format!("A planet draws only the first {MOST_COATS} of its `texture_layers`. Remove the rest."))
}

#[derive(Default)]
pub struct Coats {
    worn: Vec<Coat>,
    /// For each coat, the slices of its textures, or -1.
    slices: Vec<DVec4>,
    array: Option<Gd<Texture2DArray>>,
}

impl Coats {
    pub fn follow(&mut self, coats: impl Iterator<Item = Coat> + Clone, wardrobe: &Wardrobe) {
        if self.worn.iter().cloned().eq(coats.clone()) {
            return;
        }
        let before = std::mem::replace(&mut self.worn, coats.collect());
        if let Some(problem) = coats_problem(self.worn.len()).filter(|_| before.len() <= MOST_COATS) {
            godot_warn!("{problem}");
        }
        let pixels = |coat: &Coat| (coat.textures.clone(), coat.revision);
        if !before.iter().map(pixels).eq(self.worn.iter().map(pixels)) {
            let array = self.stack();
            let handle = array.as_ref().map_or(Variant::nil(), |array| array.get_rid().to_variant());
            wardrobe.set("celestial_layer_textures", handle);
            self.array = array;
        }
        let rows = self.worn.iter().zip(&self.slices);
        let rows = rows.flat_map(|(coat, &slices)| [coat.tint, coat.limits, slices, coat.sizes]);
        wardrobe.set("celestial_layers", rows.map(narrow4).collect::<PackedVector4Array>());
        wardrobe.set("celestial_layer_count", self.slices.len() as i32);
    }

    pub fn has_textures(&self) -> bool {
        self.array.is_some()
    }

    fn stack(&mut self) -> Option<Gd<Texture2DArray>> {
        let mut images = Array::<Gd<Image>>::new();
        let mut place = |texture: &Option<Gd<Texture2D>>| {
            let image = texture.as_ref().and_then(pixels_of);
            image.inspect(|image| images.push(image)).map_or(-1.0, |_| images.len() as f64 - 1.0)
        };
        let slices = self.worn.iter().take(MOST_COATS).map(|coat| coat.textures.each_ref().map(&mut place));
        self.slices = slices.map(|[albedo, normal, roughness]| DVec4::new(albedo, normal, roughness, 0.0)).collect();

        let side = images.iter_shared().map(|image| image.get_width().max(image.get_height())).max()?.min(LARGEST_SIDE);
        for mut image in images.iter_shared() {
            let shrinks = image.get_width() > 2 * side;
            let filter = if shrinks { Interpolation::TRILINEAR } else { Interpolation::BILINEAR };
            image.resize_ex(side, side).interpolation(filter).done();
            image.generate_mipmaps();
        }
        let mut array = Texture2DArray::new_gd();
        array.create_from_images(&images);
        Some(array)
    }
}

/// A copy that may be changed. `None` while the texture has no pixels, as a new `NoiseTexture2D` has not.
fn pixels_of(texture: &Gd<Texture2D>) -> Option<Gd<Image>> {
    let mut image = texture.get_image().filter(|image| !image.is_empty())?.duplicate_resource();
    if image.is_compressed() && image.decompress() != godot::global::Error::OK {
        godot_error!("A texture layer cannot read {}. Import it as Lossless.", texture.get_path());
        return None;
    }
    image.clear_mipmaps();
    image.convert(Format::RGBA8);
    Some(image)
}
