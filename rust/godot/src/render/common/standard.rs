//! What the built-in shader takes from a `StandardMaterial3D` or an `ORMMaterial3D`.

use godot::classes::base_material_3d::{
    BlendMode, DiffuseMode, DistanceFadeMode, EmissionOperator, Feature, Flags, ShadingMode, TextureChannel,
    TextureParam, Transparency,
};
use godot::classes::{BaseMaterial3D, OrmMaterial3D, Texture2D};
use godot::prelude::*;

use super::shaders::MaterialTextures;

const IGNORED_FEATURES: [(Feature, &str); 9] = [
    (Feature::RIM, "rim"),
    (Feature::CLEARCOAT, "clearcoat"),
    (Feature::ANISOTROPY, "anisotropy"),
    (Feature::AMBIENT_OCCLUSION, "ambient occlusion"),
    (Feature::HEIGHT_MAPPING, "height map"),
    (Feature::SUBSURFACE_SCATTERING, "subsurface scattering"),
    (Feature::BACKLIGHT, "backlight"),
    (Feature::REFRACTION, "refraction"),
    (Feature::DETAIL, "detail"),
];

/// What is turned on and has no effect.
pub fn ignored(material: &Gd<BaseMaterial3D>) -> impl Iterator<Item = &'static str> {
    let others = [
        (material.get_transparency() != Transparency::DISABLED, "transparency"),
        (material.get_blend_mode() != BlendMode::MIX, "blend mode"),
        (material.get_diffuse_mode() == DiffuseMode::TOON, "toon shading"),
        (material.is_grow_enabled(), "grow"),
        (material.is_proximity_fade_enabled(), "proximity fade"),
        (material.get_distance_fade() != DistanceFadeMode::DISABLED, "distance fade"),
        (material.get_next_pass().is_some(), "next pass"),
    ];
    let features = IGNORED_FEATURES.map(|(feature, name)| (material.get_feature(feature), name));
    others.into_iter().chain(features).filter_map(|(is_on, name)| is_on.then_some(name))
}

pub fn problem(material: &Gd<BaseMaterial3D>) -> Option<String> {
    let names = ignored(material).collect::<Vec<_>>().join(", ");
    (!names.is_empty())
        .then(|| format!("A planet ignores these in its `material`: {names}. Turn them off, or use a ShaderMaterial."))
}

fn mask(channel: TextureChannel) -> Vector4 {
    match channel {
        TextureChannel::RED => Vector4::new(1.0, 0.0, 0.0, 0.0),
        TextureChannel::GREEN => Vector4::new(0.0, 1.0, 0.0, 0.0),
        TextureChannel::BLUE => Vector4::new(0.0, 0.0, 1.0, 0.0),
        TextureChannel::ALPHA => Vector4::new(0.0, 0.0, 0.0, 1.0),
        _ => Vector4::new(1.0, 1.0, 1.0, 0.0) / 3.0,
    }
}

fn is_orm(material: &Gd<BaseMaterial3D>) -> bool {
    material.clone().try_cast::<OrmMaterial3D>().is_ok()
}

/// The textures in use, by their uniforms in `look.gdshaderinc`, in the order of `MaterialTextures::is_declared`.
fn get_textures(material: &Gd<BaseMaterial3D>) -> [(&'static str, Option<Gd<Texture2D>>); 5] {
    let is_packed = is_orm(material);
    let get_packable = |parameter| material.get_texture(if is_packed { TextureParam::ORM } else { parameter });
    let get_optional = |parameter, feature| material.get_texture(parameter).filter(|_| material.get_feature(feature));
    [
        ("albedo_texture", material.get_texture(TextureParam::ALBEDO)),
        ("normal_texture", get_optional(TextureParam::NORMAL, Feature::NORMAL_MAPPING)),
        ("roughness_texture", get_packable(TextureParam::ROUGHNESS)),
        ("metallic_texture", get_packable(TextureParam::METALLIC)),
        ("emission_texture", get_optional(TextureParam::EMISSION, Feature::EMISSION)),
    ]
}

pub fn find_required_samplers(material: &Gd<BaseMaterial3D>) -> MaterialTextures {
    let [albedo, normal, roughness, metallic, emission] = get_textures(material).map(|(_, texture)| texture);
    let is_metallic_shared = metallic.is_some() && metallic == roughness;
    let textures = [albedo, normal, roughness, metallic.filter(|_| !is_metallic_shared), emission];
    MaterialTextures { is_declared: textures.map(|texture| texture.is_some()), is_metallic_shared }
}

/// Values for the uniforms of `look.gdshaderinc`, always in the same order.
pub fn uniforms(material: &Gd<BaseMaterial3D>) -> impl Iterator<Item = (&'static str, Variant)> {
    let (glows, is_packed, textures) =
        (material.get_feature(Feature::EMISSION), is_orm(material), get_textures(material));
    let [roughness_channel, metallic_channel] = match is_packed {
        true => [TextureChannel::GREEN, TextureChannel::BLUE],
        false => [material.get_roughness_texture_channel(), material.get_metallic_texture_channel()],
    };
    let has_packed_map = is_packed && textures[3].1.is_some();
    let values = [
        ("albedo", material.get_albedo().to_variant()),
        ("use_baked_color", material.get_flag(Flags::ALBEDO_FROM_VERTEX_COLOR).to_variant()),
        ("roughness", material.get_roughness().to_variant()),
        ("metallic", if has_packed_map { 1.0 } else { material.get_metallic() }.to_variant()),
        ("specular", material.get_specular().to_variant()),
        ("emission", if glows { material.get_emission() } else { Color::BLACK }.to_variant()),
        ("emission_energy", material.get_emission_energy_multiplier().to_variant()),
        ("emission_multiplies", (material.get_emission_operator() == EmissionOperator::MULTIPLY).to_variant()),
        ("is_unshaded", (material.get_shading_mode() == ShadingMode::UNSHADED).to_variant()),
        ("use_textures", textures.iter().any(|(_, texture)| texture.is_some()).to_variant()),
        ("repeats_per_metre", material.get_uv1_scale().to_variant()),
        ("texture_offset", material.get_uv1_offset().to_variant()),
        ("normal_scale", if textures[1].1.is_some() { material.get_normal_scale() } else { 0.0 }.to_variant()),
        ("roughness_channel", mask(roughness_channel).to_variant()),
        ("metallic_channel", mask(metallic_channel).to_variant()),
    ];
    values.into_iter().chain(textures.map(|(name, texture)| (name, texture.to_variant())))
}
