//! Puts a map's chunks on the rendering server.

use std::collections::HashMap;
use std::rc::{Rc, Weak};

use celestial_core::mesh::Surface;
use celestial_core::tilemap::Display;
use celestial_core::tilemap::meshing::{Chunk, Coat, Pass};
use glam::IVec2;
use godot::prelude::*;

use super::wardrobe::Wardrobe;
use crate::render::common::meshes::{Mesh, Meshes, Part};
use crate::render::tilemap::skin::Skin;

pub struct Picture {
    pub meshes: Meshes<IVec2>,
    pub wardrobe: Wardrobe,
    /// A model's mesh lasts as long as some chunk stamps it.
    models: HashMap<u64, Weak<Mesh>>,
}

impl Picture {
    /// `None` when headless.
    pub fn new() -> Option<Picture> {
        Some(Picture { meshes: Meshes::new()?, wardrobe: Wardrobe::default(), models: HashMap::new() })
    }

    fn upload(&mut self, surfaces: &[(Coat, Surface)], skins: &[Skin], margin: f32) -> Rc<Mesh> {
        Mesh::new(surfaces.iter().map(|(coat, surface)| (surface, self.wardrobe.slot_of(*coat, skins))), margin)
    }
}

/// A picture, if there is one, with the skins that its chunks name.
pub struct Easel<'a> {
    pub picture: Option<&'a mut Picture>,
    pub skins: &'a [Skin],
}

impl Display for Easel<'_> {
    fn stage(&mut self, key: IVec2, chunk: &Chunk) {
        let Some(picture) = &mut self.picture else { return };
        let mut parts = vec![Part::single(picture.upload(&chunk.surfaces, self.skins, 0.0))];
        for (model, copies) in &chunk.stamps {
            let mesh = picture.models.get(&model.id).and_then(Weak::upgrade).unwrap_or_else(|| {
                let moves = model.surfaces.iter().any(|(coat, _)| matches!(coat.pass, Pass::Grass | Pass::Card));
                let margin = if moves { model.bounds[1].max_element() } else { 0.0 };
                let mesh = picture.upload(&model.surfaces, self.skins, margin);
                picture.models.retain(|_, mesh| mesh.strong_count() > 0);
                picture.models.insert(model.id, Rc::downgrade(&mesh));
                mesh
            });
            parts.push(Part::stamped(mesh, copies));
        }
        picture.meshes.set_materials(&picture.wardrobe.materials);
        // Vertices are whole pixels of the map, which floats hold exactly, so chunks meet with no crack.
        picture.meshes.stage(key, Transform3D::IDENTITY, parts);
    }

    fn swap(&mut self, removed: &[IVec2]) {
        self.picture.iter_mut().for_each(|picture| picture.meshes.swap(removed.iter().copied()));
    }
}
