//! From a texture to a stamp's heights. Stamps that share a texture share those too.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Weak};

use celestial_core::planet::modifier::Picture;
use godot::classes::Texture2D;
use godot::classes::image::Format;
use godot::prelude::*;

use crate::util::image::{copy_of, unpacked};

const LONGEST_SIDE: i32 = 8192;

thread_local! {
    static READ: RefCell<HashMap<InstanceId, Weak<Picture>>> = RefCell::default();
}

/// The error says what is wrong, in words that follow "`heightmap`".
pub fn of(texture: &Gd<Texture2D>) -> Result<Arc<Picture>, String> {
    if let Some(picture) = READ.with_borrow(|read| read.get(&texture.instance_id())?.upgrade()) {
        return Ok(picture);
    }
    let picture = Arc::new(read(texture)?);
    READ.with_borrow_mut(|read| {
        read.retain(|_, picture| picture.strong_count() > 0);
        read.insert(texture.instance_id(), Arc::downgrade(&picture));
    });
    Ok(picture)
}

/// Its texture has changed. The first stamp to hear of that reads it again for them all.
pub fn forget(picture: &Arc<Picture>) {
    READ.with_borrow_mut(|read| read.retain(|_, known| known.as_ptr() != Arc::as_ptr(picture)));
}

fn read(texture: &Gd<Texture2D>) -> Result<Picture, String> {
    if texture.get_width().max(texture.get_height()) > LONGEST_SIDE {
        return Err(format!("is over {LONGEST_SIDE} pixels on a side. Shrink it, or use a CelestialHeightmapBuilder"));
    }
    let image = copy_of(texture).ok_or("has no picture yet")?;
    let mut image = unpacked(image).ok_or("cannot be decompressed. Import it as Lossless")?;
    image.convert(Format::RF);
    let picture = Picture::new(image.get_data().to_float32_array().to_vec(), image.get_width() as usize);
    picture.ok_or_else(|| "has a pixel that is NaN or infinite".into())
}
