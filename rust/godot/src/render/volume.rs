//! What a volume draws: its chunks, their material, and the skylight that the built-in material reads.

use std::collections::HashMap;
use std::sync::Arc;

use celestial_core::volume::{CASCADES, Cascade, Design, Drawing, Key, MeshId, SKY_SAMPLES, Skylight, Stage, Streamer};
use glam::{DAffine3, DVec3};
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture3D, Material, ShaderMaterial};
use godot::prelude::*;

use crate::render::common::material::{Wardrobe, reads_skylight};
use crate::render::common::meshes::{self, Appearance, Meshes, Part};
use crate::util::checks::set;
use crate::util::convert::{narrow4, to_transform};
use crate::util::pose::Pose;

/// How the built-in material dresses a field.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Looks {
    /// The strength of soil and rock detail.
    pub grain: f64,
    /// Whether up is away from the origin.
    pub is_round: bool,
}

/// The stage when headless.
pub struct Blank;

impl Stage for Blank {
    fn upload(&mut self, _: MeshId, _: Key, _: Drawing) {}
    fn swap(&mut self, _: &[MeshId], _: &[MeshId]) {}
    fn free(&mut self, _: MeshId) {}
}

pub struct Picture {
    meshes: Meshes<MeshId>,
    /// Uploaded, and not yet drawn. The streamer may drop any of them unseen.
    hidden: HashMap<MeshId, (Transform3D, Part)>,
    /// Private to the volume. It mirrors a user's shader that reads the skylight.
    own: Gd<ShaderMaterial>,
    wardrobe: Wardrobe,
    /// The code of the user's shader, and whether `own` is what is drawn with.
    worn: Option<(Option<GString>, bool)>,
    looks: Option<Looks>,
    pub skylight: Skylight,
    /// Coarsest first.
    cascades: Vec<(Gd<ImageTexture3D>, Arc<Cascade>)>,
    /// What the shader's uniforms were last set for.
    placed: Option<DAffine3>,
}

impl Stage for Picture {
    fn upload(&mut self, id: MeshId, _: Key, Drawing { origin, surface }: Drawing) {
        let part = Part::single(meshes::Mesh::new([(&surface, 0)], 0.0));
        self.hidden.insert(id, (to_transform(DAffine3::from_translation(origin)), part));
    }

    fn swap(&mut self, show: &[MeshId], hide: &[MeshId]) {
        for id in show {
            let (place, part) = self.hidden.remove(id).expect("only an upload is shown, and once");
            self.meshes.stage(*id, place, vec![part]);
        }
        self.meshes.swap(hide.iter().copied());
    }

    fn free(&mut self, id: MeshId) {
        if self.hidden.remove(&id).is_none() {
            self.meshes.free_one();
        }
    }
}

impl Picture {
    pub fn new() -> Option<Picture> {
        let (meshes, own) = (Meshes::new()?, ShaderMaterial::new_gd());
        Some(Picture {
            meshes,
            hidden: HashMap::new(),
            wardrobe: Wardrobe::new(own.get_rid()),
            own,
            worn: None,
            looks: None,
            skylight: Skylight::default(),
            cascades: Vec::new(),
            placed: None,
        })
    }

    fn wears_own(&self) -> bool {
        matches!(self.worn, Some((_, true)))
    }

    pub fn dress(&mut self, material: Option<&Gd<Material>>, looks: Looks) {
        let shader = material.and_then(|material| material.clone().try_cast::<ShaderMaterial>().ok()?.get_shader());
        let code = material.map(|_| shader.as_ref().map(|shader| shader.get_code()).unwrap_or_default());
        if self.worn.as_ref().is_none_or(|(worn, _)| *worn != code) {
            self.worn = Some((code, material.is_none() || shader.as_ref().is_some_and(reads_skylight)));
        }
        let Some(material) = material.filter(|_| !self.wears_own()) else {
            self.wardrobe.follow(material);
            self.wardrobe.tailor_for_volume();
            if set(&mut self.looks, Some(looks)) {
                self.wardrobe.set("celestial_grain", looks.grain);
                self.wardrobe.set("celestial_is_round", looks.is_round);
            }
            return self.meshes.set_materials(&[self.own.clone().upcast()]);
        };
        self.meshes.set_materials(std::slice::from_ref(material));
    }

    /// Keeps the skylight about `eye`, if the material reads it.
    pub fn light(&mut self, design: &Design, eye: Option<DVec3>, streamer: &Streamer) {
        let eye = eye.filter(|_| self.wears_own());
        let Some(cascades) = self.skylight.step(design, eye, &streamer.jobs()) else { return };
        let side = SKY_SAMPLES as i32;
        let sheet =
            |levels: &[u8]| Image::create_from_data(side, side, false, Format::R8, &PackedByteArray::from(levels));
        let sheets = |cascade: &Cascade| -> Array<Gd<Image>> {
            cascade.light.chunks(SKY_SAMPLES * SKY_SAMPLES).filter_map(sheet).collect()
        };
        for (index, cascade) in cascades.iter().enumerate() {
            match self.cascades.get_mut(index) {
                Some((_, old)) if Arc::ptr_eq(old, cascade) => {}
                Some((texture, old)) => {
                    texture.update(&sheets(cascade));
                    *old = cascade.clone();
                }
                None => {
                    let mut texture = ImageTexture3D::new_gd();
                    texture.create(Format::R8, side, side, side, false, &sheets(cascade));
                    self.wardrobe.set(&format!("celestial_skylight_{index}"), texture.get_rid());
                    self.cascades.push((texture, cascade.clone()));
                }
            }
        }
        self.placed = None;
    }

    pub fn is_lit(&self) -> bool {
        self.skylight.is_settled()
    }

    pub fn follow(&mut self, node: &Node3D, pose: &Pose, appearance: Appearance) {
        self.meshes.follow(node, to_transform(pose.to_global), appearance);
        if !set(&mut self.placed, Some(pose.to_local)) {
            return;
        }
        // The shader works about the world's origin, where the camera is near enough for 32 bits.
        let anchor = pose.to_local.translation.round().as_ivec3();
        let to_anchored = DAffine3::from_translation(-anchor.as_dvec3()) * pose.to_local;
        self.wardrobe.set("celestial_anchor", Vector3i::new(anchor.x, anchor.y, anchor.z));
        self.wardrobe.set("celestial_to_volume", to_transform(to_anchored));
        let cube = |(_, cascade): &(_, Arc<Cascade>)| {
            narrow4((cascade.grid.point([0; 3]) - anchor.as_dvec3()).extend(cascade.grid.spacing))
        };
        let cubes = (0..CASCADES).map(|index| self.cascades.get(index).map_or(Vector4::ZERO, cube));
        self.wardrobe.set("celestial_skylight_cubes", cubes.collect::<PackedVector4Array>().to_variant());
    }

    pub fn leave(&mut self) {
        self.meshes.leave();
    }
}
