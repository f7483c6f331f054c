//! Reading a texture's pixels.

use godot::classes::{Image, Texture2D};
use godot::global::Error;
use godot::prelude::*;

/// An image that is safe to change: a texture may hand out the very one that it holds. `None` while it has no picture.
pub fn copy_of(texture: &Gd<Texture2D>) -> Option<Gd<Image>> {
    texture.get_image().filter(|image| !image.is_empty()).map(|image| image.duplicate_resource())
}

/// With no mipmaps and no compression. `None` if it cannot be decompressed.
pub fn unpacked(mut image: Gd<Image>) -> Option<Gd<Image>> {
    image.clear_mipmaps();
    (!image.is_compressed() || image.decompress() == Error::OK).then_some(image)
}
