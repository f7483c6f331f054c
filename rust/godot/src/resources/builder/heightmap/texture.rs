//! From any texture to the core's colour map.

use celestial_core::Error;
use celestial_core::planet::source::heightmap::{ColorMap, Load};
use godot::classes::image::Format;
use godot::classes::{Image, Texture2D};
use godot::prelude::*;

use crate::util::image::unpacked;

/// `None` while the texture has no picture. One that makes its picture later then emits `changed`.
pub fn load(texture: &Gd<Texture2D>) -> Option<Load<ColorMap>> {
    let image = texture.get_image().filter(|image| !image.is_empty())?;
    let (size, format, has_mipmaps, data) =
        (image.get_size(), image.get_format(), image.has_mipmaps(), image.get_data());
    let bytes = data.to_vec();
    Some(Load::start(move |cancel| {
        let data = PackedByteArray::from(bytes);
        let image = Image::create_from_data(size.x, size.y, has_mipmaps, format, &data);
        drop(data);
        let Some(pixels) = image.and_then(srgb_pixels) else {
            godot_error!(
                "CelestialHeightmapBuilder.color_map cannot be decompressed from {format:?}. Import it as Lossless."
            );
            return Err(Error::decode("it cannot be decompressed"));
        };
        ColorMap::new(pixels.as_slice().as_chunks().0, size.x as usize, cancel)
    }))
}

fn srgb_pixels(image: Gd<Image>) -> Option<PackedByteArray> {
    let mut image = unpacked(image)?;
    // Pictures of floats hold linear light.
    let is_linear = (Format::RF.ord()..=Format::RGBE9995.ord()).contains(&image.get_format().ord());
    image.convert(Format::RGB8);
    if is_linear {
        image.linear_to_srgb();
    }
    Some(image.get_data())
}
