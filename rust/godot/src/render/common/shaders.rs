//! The addon's shaders. They are embedded, so that an export needs nothing but the library.

use std::cell::RefCell;
use std::collections::BTreeMap;

use godot::classes::{Engine, Os, ProjectSettings, Shader};
use godot::prelude::*;

const INCLUDE: &str = "#include \"res://addons/celestial/materials/";

macro_rules! embed {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../../../addons/celestial/materials/", $name)))),*] };
}

const SOURCES: &[(&str, &str)] = &embed![
    "air.gdshaderinc",
    "clouds.gdshaderinc",
    "daylight.gdshaderinc",
    "depth.gdshaderinc",
    "detail.gdshaderinc",
    "dry.gdshaderinc",
    "dug.gdshaderinc",
    "frame.gdshaderinc",
    "layers.gdshaderinc",
    "look.gdshaderinc",
    "night.gdshader",
    "noise.gdshaderinc",
    "planet.gdshader",
    "planet.gdshaderinc",
    "sea.gdshaderinc",
    "sky.gdshader",
    "underwater.gdshaderinc",
    "volume.gdshader",
    "volume.gdshaderinc"
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Program {
    Ground,
    Sky,
    SkyMultiply,
    Night,
    Volume,
}

/// What a shader is built without, which makes it quicker to compile and to run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Omitted {
    pub sea: bool,
    pub air: bool,
    pub layers: bool,
    /// The layers are plain colors.
    pub layer_textures: bool,
    pub textures: MaterialTextures,
}

/// The samplers that the built-in shader declares for a standard material.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MaterialTextures {
    /// Albedo, normal, roughness, metallic and emission.
    pub is_declared: [bool; 5],
    /// Whether the roughness sampler supplies the metallic value too.
    pub is_metallic_shared: bool,
}

thread_local! {
    /// Kept while no node uses them, so that a game's second scene compiles nothing.
    static COMPILED: RefCell<BTreeMap<String, Gd<Shader>>> = const { RefCell::new(BTreeMap::new()) };
}

/// Only for the main thread.
pub fn shared_shader(name: &str, code: impl FnOnce() -> String) -> Gd<Shader> {
    COMPILED.with_borrow_mut(|all| all.entry(name.into()).or_insert_with(|| compile(&code())).clone())
}

pub fn free_compiled() {
    COMPILED.take();
}

impl Program {
    pub fn shader(self, omitted: Omitted) -> Gd<Shader> {
        shared_shader(&format!("{self:?} {omitted:?}"), || self.code(omitted))
    }

    fn code(self, omitted: Omitted) -> String {
        let MaterialTextures { is_declared, is_metallic_shared } = omitted.textures;
        let [has_albedo, has_normal, has_roughness, has_metallic, has_emission] = is_declared;
        let defines = [
            (self == Program::SkyMultiply, "CELESTIAL_MULTIPLY"),
            (omitted.sea, "CELESTIAL_NO_SEA"),
            (omitted.air, "CELESTIAL_NO_AIR"),
            (omitted.layers, "CELESTIAL_NO_LAYERS"),
            (omitted.layer_textures, "CELESTIAL_NO_LAYER_TEXTURES"),
            (!is_declared.contains(&true), "CELESTIAL_NO_TEXTURES"),
            (!has_albedo, "CELESTIAL_NO_ALBEDO_TEXTURE"),
            (!has_normal, "CELESTIAL_NO_NORMAL_TEXTURE"),
            (!has_roughness, "CELESTIAL_NO_ROUGHNESS_TEXTURE"),
            (!has_metallic, "CELESTIAL_NO_METALLIC_TEXTURE"),
            (!has_emission, "CELESTIAL_NO_EMISSION_TEXTURE"),
            (is_metallic_shared, "CELESTIAL_METALLIC_IN_ROUGHNESS_TEXTURE"),
            (is_texture_streaming_enabled(), "CELESTIAL_TEXTURE_STREAMING"),
            // A shader that reads the time would keep an idle editor drawing.
            (Os::singleton().is_in_low_processor_usage_mode(), "TIME 0.0"),
        ];
        let file = match self {
            Program::Ground => "planet.gdshader",
            Program::Sky | Program::SkyMultiply => "sky.gdshader",
            Program::Night => "night.gdshader",
            Program::Volume => "volume.gdshader",
        };
        let defines = defines.iter().filter(|(is_on, _)| *is_on).map(|(_, define)| format!("#define {define}\n"));
        defines.chain([expanded(file)]).collect()
    }
}

/// A streamed texture loads its fine mipmaps only for a shader that reads `UV` or writes `STREAMING_UV`.
fn is_texture_streaming_enabled() -> bool {
    // The setting can outlive a downgrade, but the singleton exists only in engines that have `STREAMING_UV`.
    Engine::singleton().has_singleton("TextureStreaming")
        && ProjectSettings::singleton().get_setting_with_override("rendering/textures/streaming/enabled").booleanize()
}

pub fn compile(code: &str) -> Gd<Shader> {
    let mut shader = Shader::new_gd();
    shader.set_code(code);
    shader
}

/// One of the files, with each file that it includes written out once.
pub fn expanded(name: &'static str) -> String {
    let mut code = String::new();
    expand(name, &mut Vec::new(), &mut code);
    code
}

fn expand(name: &'static str, seen: &mut Vec<&'static str>, code: &mut String) {
    seen.push(name);
    let (_, source) = SOURCES.iter().find(|(file, _)| *file == name).expect("every include is embedded");
    for line in source.lines() {
        match line.strip_prefix(INCLUDE).map(|rest| rest.trim_end_matches('"')) {
            Some(file) if seen.contains(&file) => {}
            Some(file) => expand(file, seen, code),
            None => code.extend([line, "\n"]),
        }
    }
}
