//! The material that a planet really draws with.
//!
//! It is private to the planet and mirrors the user's, so that planets can share a material, and so
//! that nothing of ours is ever saved into one.

use std::collections::BTreeMap;

use godot::classes::shader::Mode;
use godot::classes::{BaseMaterial3D, Material, RegEx, RenderingServer, Shader, ShaderMaterial};
use godot::meta::ToGodot;
use godot::prelude::*;

use super::shaders::{self, MaterialTextures, Omitted, Program};
use super::standard;
use crate::util::checks::set;

fn uniforms_of(shader: &Gd<Shader>) -> impl Iterator<Item = StringName> + use<> {
    let list: Vec<_> = shader.clone().get_shader_uniform_list().iter_shared().collect();
    list.into_iter().map(|uniform| StringName::from(&uniform.to::<VarDictionary>().at("name").to_string()))
}

/// The engine lists a sampler as an object, and only an array of samplers as an untyped array.
fn count_samplers(shader: &Gd<Shader>) -> usize {
    let uniforms = shader.clone().get_shader_uniform_list();
    let types = uniforms.iter_shared().map(|uniform| uniform.to::<VarDictionary>().at("type").to::<VariantType>());
    types.filter(|kind| matches!(*kind, VariantType::OBJECT | VariantType::ARRAY)).count()
}

fn has_vertex_work(shader: &Gd<Shader>) -> bool {
    uniforms_of(shader).any(|name| name == "celestial_vertices") || reads_skylight(shader)
}

/// Whether it includes a volume's vertex work.
pub fn reads_skylight(shader: &Gd<Shader>) -> bool {
    uniforms_of(shader).any(|name| name == "celestial_skylight_cubes")
}

fn pattern(source: &str) -> Gd<RegEx> {
    RegEx::create_from_string(source).expect("the pattern is valid")
}

/// A copy of a shader that knows nothing of planets, with the vertex work added.
fn adapt(shader: &Gd<Shader>) -> Gd<Shader> {
    // The copy has no path, so its relative includes need their folder.
    let folder = shader.get_path().get_base_dir().to_string().replace('\\', "\\\\").replace('$', "$$");
    let relative = pattern(r#"#include\s+"(?!\w+://)"#);
    let code = relative.sub_ex(&shader.get_code(), &format!("#include \"{folder}/")).all(true).done();
    // Ours goes first, since a local variable may not share its name with an earlier uniform.
    let start = pattern(r"(?m)^\s*shader_type\s+spatial\s*;").search(&code).map_or(0, |found| found.get_end());
    let (head, rest) = (code.left(start.into()), code.substr(start as usize..));
    shaders::compile(&format!("{head}\n{}\n{rest}", shaders::expanded("planet.gdshaderinc")))
}

fn shader_of(material: &Gd<Material>) -> Option<Gd<Shader>> {
    material.clone().try_cast::<ShaderMaterial>().ok()?.get_shader()
}

/// Why a planet cannot draw all of `material`, and what to do about it.
pub fn material_problem(material: &Gd<Material>) -> Option<String> {
    if let Ok(standard) = material.clone().try_cast::<BaseMaterial3D>() {
        return standard::problem(&standard);
    }
    let shader = shader_of(material);
    if !material.is_class("ShaderMaterial") || shader.as_ref().is_some_and(|shader| shader.get_mode() != Mode::SPATIAL)
    {
        return Some(
            "A planet's `material` must be a StandardMaterial3D, or a ShaderMaterial with a spatial shader.".into(),
        );
    }
    let shader = shader?;
    let code = pattern(r"(?s)/\*.*?\*/|//[^\n]*").sub_ex(&shader.get_code(), "").all(true).done();
    let has_own = pattern(r"\bvoid\s+vertex\s*\(").search(&code).is_some() && !has_vertex_work(&shader);
    has_own.then(|| {
        "A planet places its own vertices, so the shader of its `material` cannot. Remove its `vertex()`.".into()
    })
}

/// The user's material, its shader, and that shader's code.
type Fitting = (Option<Gd<Material>>, Option<(Gd<Shader>, GString)>);

pub struct Wardrobe {
    /// Freed by the canvas.
    material: Rid,
    fitted: Option<Fitting>,
    /// The user's shader with the vertex work, if it can be drawn with.
    custom: Option<Gd<Shader>>,
    tailored: Option<Omitted>,
    /// What is drawn with, which this keeps alive.
    shader: Option<Gd<Shader>>,
    /// The user's uniforms, if it is their shader that is drawn with.
    uniforms: Vec<StringName>,
    /// The values that were copied from the user's material.
    copied: BTreeMap<usize, (StringName, Variant)>,
    textures: MaterialTextures,
    has_warned: bool,
    floods: bool,
    sampler_count: usize,
}

impl Wardrobe {
    pub fn new(material: Rid) -> Wardrobe {
        Wardrobe {
            material,
            fitted: None,
            custom: None,
            tailored: None,
            shader: None,
            uniforms: Vec::new(),
            copied: BTreeMap::new(),
            textures: MaterialTextures::default(),
            has_warned: false,
            floods: false,
            sampler_count: 0,
        }
    }

    /// Whether the shader draws the distant sea itself.
    pub fn floods(&self) -> bool {
        self.floods
    }

    /// The sampler uniforms of the shader that is drawn with.
    pub fn get_sampler_count(&self) -> usize {
        self.sampler_count
    }

    /// Returns whether there was something to warn of.
    fn warn(&mut self, source: &Gd<Material>) -> bool {
        self.has_warned = material_problem(source).inspect(|problem| godot_warn!("{problem}")).is_some();
        self.has_warned
    }

    pub fn set(&self, uniform: &str, value: impl ToGodot) {
        RenderingServer::singleton().material_set_param(self.material, uniform, &value.to_variant());
    }

    /// Catches up with the user's material. Materials do not signal their changes, so this compares.
    pub fn follow(&mut self, source: Option<&Gd<Material>>) {
        let shader = source.and_then(shader_of);
        let wanted = Some((source.cloned(), shader.map(|shader| (shader.clone(), shader.get_code()))));
        if self.fitted != wanted {
            self.fitted = wanted;
            self.fit(source);
        }
        let Some(source) = source else { return };
        if let Ok(custom) = source.clone().try_cast::<ShaderMaterial>() {
            for index in 0..self.uniforms.len() {
                let value = custom.get_shader_parameter(&self.uniforms[index]);
                self.copy(index, |this| this.uniforms[index].clone(), value);
            }
        } else if let Ok(standard) = source.clone().try_cast::<BaseMaterial3D>() {
            if !self.has_warned && standard::ignored(&standard).next().is_some() {
                self.warn(source);
            }
            self.textures = standard::find_required_samplers(&standard);
            for (index, (name, value)) in standard::uniforms(&standard).enumerate() {
                self.copy(index, |_| name.into(), value);
            }
        }
    }

    fn copy(&mut self, index: usize, name: impl FnOnce(&Self) -> StringName, value: Variant) {
        if self.copied.get(&index).is_some_and(|(_, copied)| *copied == value) {
            return;
        }
        // The server takes a texture by its handle.
        let handle = value.try_to::<Gd<Resource>>().map(|texture| texture.get_rid().to_variant());
        let name = name(self);
        RenderingServer::singleton().material_set_param(self.material, &name, handle.as_ref().unwrap_or(&value));
        self.copied.insert(index, (name, value));
    }

    fn fit(&mut self, source: Option<&Gd<Material>>) {
        let mut server = RenderingServer::singleton();
        for (name, _) in std::mem::take(&mut self.copied).into_values() {
            server.material_set_param(self.material, &name, &Variant::nil());
        }
        (self.has_warned, self.textures) = Default::default();
        let is_sound = source.is_none_or(|source| !self.warn(source));
        let custom = source.and_then(shader_of).filter(|_| is_sound);
        let is_ours = |name: &StringName| name.begins_with("celestial_");
        self.uniforms = custom.iter().flat_map(uniforms_of).filter(|name| !is_ours(name)).collect();
        let custom = custom.map(|shader| if has_vertex_work(&shader) { shader } else { adapt(&shader) });
        // A shader that does not compile lists no uniforms. The engine has said why, and the planet stays.
        (self.custom, self.tailored) = (custom.filter(has_vertex_work), None);
    }

    /// Puts on the user's shader, or else the built-in one without what the planet does not use.
    pub fn tailor(&mut self, omitted: Omitted) {
        self.tailor_as(Program::Ground, omitted);
    }

    pub fn tailor_for_volume(&mut self) {
        self.tailor_as(Program::Volume, Omitted::default());
    }

    fn tailor_as(&mut self, program: Program, omitted: Omitted) {
        let omitted = Omitted { textures: self.textures, ..omitted };
        if set(&mut self.tailored, Some(omitted)) {
            let shader = self.custom.clone().unwrap_or_else(|| program.shader(omitted));
            self.floods = uniforms_of(&shader).any(|name| name == "celestial_has_sea");
            self.sampler_count = count_samplers(&shader);
            RenderingServer::singleton().material_set_shader(self.material, shader.get_rid());
            self.shader = Some(shader);
        }
    }
}
