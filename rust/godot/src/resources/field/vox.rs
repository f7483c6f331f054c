//! A MagicaVoxel file.

use std::sync::{Arc, OnceLock};

use celestial_core::Error;
use celestial_core::sdf::{Field, Vox};
use godot::classes::FileAccess;
use godot::prelude::*;

use super::FieldResource;
use crate::resources::heightmap::resolve;
use crate::util::convert::to_aabb;

const MOST_BYTES: i64 = 1 << 30;

/// A MagicaVoxel scene, a metre to a voxel, with its palette. Its Z is up, and becomes +Y.
///
/// `EXTRACTOR_BLOCKS` with a `cell_size` of 1 draws it exactly. A voxel's material is its number in the palette.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialVoxField {
    /// The path of a `.vox` file. One in the project is put into exported games.
    #[export(file = "*.vox")]
    #[var(set)]
    file: GString,

    loaded: OnceLock<Result<Arc<Vox>, Error>>,
    base: Base<Resource>,
}

fn load(path: &str) -> Result<Vox, Error> {
    if path.starts_with("uid://") || !FileAccess::file_exists(path) {
        return Err(Error::decode("the file was not found"));
    } else if FileAccess::get_size(path) > MOST_BYTES {
        return Err(Error::decode("it is larger than 1 GiB"));
    }
    Vox::from_bytes(FileAccess::get_file_as_bytes(path).as_slice())
}

impl CelestialVoxField {
    fn vox(&self) -> Result<Arc<Vox>, Error> {
        let read = || {
            let path = resolve(&self.file.to_string());
            load(&path)
                .map(Arc::new)
                .map_err(|cause| Error::decode(format!("CelestialVoxField cannot use \"{path}\": {cause}")))
        };
        self.loaded.get_or_init(read).clone()
    }
}

#[godot_dyn]
impl FieldResource for CelestialVoxField {
    fn field(&self, _: Vec<Arc<dyn Field>>) -> Result<Arc<dyn Field>, Error> {
        if self.file.is_empty() { Ok(super::void()) } else { Ok(self.vox()?) }
    }
}

#[godot_api]
impl CelestialVoxField {
    /// The box that holds the file's models, which suits a volume's `bounds`. Empty if it cannot be read.
    #[func]
    fn get_bounds(&self) -> Aabb {
        self.vox().map(|vox| to_aabb(vox.bounds())).unwrap_or_default()
    }

    /// Reads the file again.
    #[func]
    fn reload(&mut self) {
        self.loaded.take();
        self.base_mut().emit_changed();
    }

    #[func]
    fn set_file(&mut self, value: GString) {
        self.file = value;
        self.reload();
    }
}
