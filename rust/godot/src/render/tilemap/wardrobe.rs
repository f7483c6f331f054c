//! A material for each pass and skin: the built-in one, or a copy of the user's with the atlas put in.

use celestial_core::tilemap::meshing::{Coat, Pass};
use godot::classes::base_material_3d::{Flags, TextureFilter, TextureParam, Transparency};
use godot::classes::{BaseMaterial3D, Material, Shader, ShaderMaterial};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use super::skin::Skin;
use crate::render::common::shaders::shared_shader;

macro_rules! material_file {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../addons/celestial/materials/", $name))
    };
}

/// The shaders are embedded, so the addon works from any folder.
const SHADERS: [&str; 3] =
    [material_file!("tile.gdshader"), material_file!("tile_water.gdshader"), material_file!("tile_upright.gdshader")];
const INCLUDE: &str = material_file!("tile.gdshaderinc");
const INCLUDE_LINE: &str = "#include \"tile.gdshaderinc\"";

fn built_in_shader(index: usize) -> Gd<Shader> {
    shared_shader(&format!("tile {index}"), || SHADERS[index].replace(INCLUDE_LINE, INCLUDE))
}

/// A user's material, with its values as they were last copied. A material tells no one when those change.
#[derive(Default)]
struct Pattern {
    material: Option<Gd<Material>>,
    values: Vec<(StringName, Variant)>,
}

impl Pattern {
    /// Returns whether copies must be made anew. Else it adds the values that changed to `changes`.
    fn follow(&mut self, material: Option<&Gd<Material>>, changes: &mut Vec<(StringName, Variant)>) -> bool {
        if let Some(material) = material.filter(|&material| Some(material) == self.material.as_ref()) {
            for (name, value) in &mut self.values {
                let now = material.get(&*name);
                if now != *value {
                    changes.push((name.clone(), now.clone()));
                    *value = now;
                }
            }
            if !changes.iter().any(|(name, _)| *name == "shader") {
                return false;
            }
        } else if material == self.material.as_ref() {
            return false;
        }
        self.material = material.cloned();
        self.values = material.map(stored_values).unwrap_or_default();
        true
    }
}

fn stored_values(material: &Gd<Material>) -> Vec<(StringName, Variant)> {
    let wanted = PropertyUsageFlags::STORAGE.ord() | PropertyUsageFlags::EDITOR.ord();
    let properties = material.get_property_list();
    let stored = properties.iter_shared().filter(|info| info.at("usage").to::<i64>() as u64 & wanted != 0);
    let names = stored.map(|info| info.at("name").to_string()).filter(|name| !name.starts_with("resource_"));
    names.map(|name| (StringName::from(&name), material.get(&name))).collect()
}

#[derive(Default)]
pub struct Wardrobe {
    /// By slot, as are `materials`.
    coats: Vec<Coat>,
    pub materials: Vec<Gd<Material>>,
    /// For land, and for water.
    patterns: [Pattern; 2],
    /// The reader's revision and the sway that the materials were last fitted to.
    fitted_to: (u64, f64),
}

impl Wardrobe {
    pub fn slot_of(&mut self, coat: Coat, skins: &[Skin]) -> usize {
        self.coats.iter().position(|&known| known == coat).unwrap_or_else(|| {
            self.coats.push(coat);
            self.materials.push(self.make(coat));
            self.fit(self.coats.len() - 1, skins);
            self.coats.len() - 1
        })
    }

    /// `materials` are the user's for land and for water. `revision` changes when the skins may have.
    pub fn follow(&mut self, materials: [Option<&Gd<Material>>; 2], skins: &[Skin], revision: u64, sway: f64) {
        let is_unfit = std::mem::replace(&mut self.fitted_to, (revision, sway)) != (revision, sway);
        for (is_water, material) in [false, true].into_iter().zip(materials) {
            let mut changes = Vec::new();
            let is_new = self.patterns[usize::from(is_water)].follow(material, &mut changes);
            for slot in (0..self.coats.len()).filter(|_| is_new || is_unfit || !changes.is_empty()) {
                if (self.coats[slot].pass == Pass::Water) != is_water {
                    continue;
                } else if is_new {
                    self.materials[slot] = self.make(self.coats[slot]);
                } else if self.pattern(self.coats[slot]).is_some() {
                    changes.iter().for_each(|(name, value)| self.materials[slot].set(name, value));
                }
                self.fit(slot, skins);
            }
        }
    }

    /// Grass and cards keep the built-in shader, which is what moves them.
    fn pattern(&self, coat: Coat) -> Option<&Gd<Material>> {
        let pattern = &self.patterns[usize::from(coat.pass == Pass::Water)];
        pattern.material.as_ref().filter(|_| !matches!(coat.pass, Pass::Grass | Pass::Card))
    }

    fn make(&self, coat: Coat) -> Gd<Material> {
        self.pattern(coat).map(Gd::duplicate_resource).unwrap_or_else(|| {
            let mut material = ShaderMaterial::new_gd();
            material.set_shader(&built_in_shader(match coat.pass {
                Pass::Water => 1,
                Pass::Grass | Pass::Card => 2,
                _ => 0,
            }));
            material.upcast()
        })
    }

    fn fit(&self, slot: usize, skins: &[Skin]) {
        let (coat, material) = (self.coats[slot], self.materials[slot].clone());
        let (skin, has_holes) = (&skins[coat.skin as usize], coat.pass != Pass::Solid);
        match material.try_cast::<ShaderMaterial>().map_err(Gd::try_cast::<BaseMaterial3D>) {
            Ok(mut material) => {
                let mut set = |name: &str, value: Variant| material.set_shader_parameter(name, &value);
                set("celestial_atlas", skin.texture.to_variant());
                set("celestial_frames", PackedVector3Array::from(&skin.frames[..]).to_variant());
                set("celestial_frame_count", (skin.frames.len() as i32).to_variant());
                set("celestial_has_holes", has_holes.to_variant());
                set("celestial_is_card", (coat.pass == Pass::Card).to_variant());
                set("celestial_sway", self.fitted_to.1.to_variant());
            }
            Err(Ok(mut material)) => {
                let own = self.pattern(coat).and_then(|pattern| pattern.clone().try_cast::<BaseMaterial3D>().ok());
                if own.is_some_and(|own| own.get_texture(TextureParam::ALBEDO).is_none()) {
                    material.set_texture(TextureParam::ALBEDO, &skin.texture);
                    material.set_texture_filter(TextureFilter::NEAREST);
                }
                material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
                material.set_flag(Flags::SRGB_VERTEX_COLOR, true);
                if has_holes && material.get_transparency() == Transparency::DISABLED {
                    material.set_transparency(Transparency::ALPHA_SCISSOR);
                }
            }
            Err(Err(_)) => {}
        }
    }
}
