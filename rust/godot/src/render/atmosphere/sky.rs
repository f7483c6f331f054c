//! A planet's sea, air and shadow on the rendering server. Each is one quad that its shader places.

use celestial_core::atmosphere::{Air, COLUMNS, Tables};
use glam::{DAffine3, DVec3, IVec3};
use godot::classes::image::Format;
use godot::classes::rendering_server::{InstanceFlags, ShadowCastingSetting};
use godot::classes::{Image, ImageTexture, QuadMesh, RenderingServer, Shader};
use godot::prelude::*;

use super::scenery::Scenery;
use crate::render::common::instances::{EVERYWHERE, free_all};
use crate::render::common::shaders::{Omitted, Program};
use crate::render::common::style::Style;
use crate::scene::Sun;
use crate::util::checks::set;
use crate::util::convert::{narrow, narrow4, to_transform};

/// Before the user's transparent things, which would otherwise be painted over.
const PRIORITY: i32 = -120;
/// A quarter of the length of `celestial_dry_walls` in the shader.
const MOST_DRY: usize = 48;

struct Pass {
    program: Program,
    instance: Rid,
    material: Rid,
    /// Compiled when the pass is first shown, and kept alive here.
    shader: Option<(Omitted, Gd<Shader>)>,
    is_shown: bool,
}

impl Pass {
    fn new(program: Program, quad: Rid) -> Pass {
        let mut server = RenderingServer::singleton();
        let (instance, material) = (server.instance_create(), server.material_create());
        let casting =
            if program == Program::Night { ShadowCastingSetting::SHADOWS_ONLY } else { ShadowCastingSetting::OFF };
        server.instance_set_base(instance, quad);
        server.instance_set_visible(instance, false);
        server.instance_set_custom_aabb(instance, EVERYWHERE);
        server.instance_geometry_set_cast_shadows_setting(instance, casting);
        server.instance_geometry_set_flag(instance, InstanceFlags::USE_BAKED_LIGHT, false);
        server.instance_geometry_set_flag(instance, InstanceFlags::IGNORE_OCCLUSION_CULLING, true);
        Pass { program, instance, material, shader: None, is_shown: false }
    }

    fn show(&mut self, is_shown: bool, omitted: Omitted) {
        let mut server = RenderingServer::singleton();
        if is_shown && self.shader.as_ref().is_none_or(|(built, _)| *built != omitted) {
            let shader = self.program.shader(omitted);
            server.material_set_shader(self.material, shader.get_rid());
            self.shader = Some((omitted, shader));
            server.material_set_render_priority(self.material, PRIORITY);
            server.instance_geometry_set_material_override(self.instance, self.material);
        }
        if set(&mut self.is_shown, is_shown) {
            server.instance_set_visible(self.instance, is_shown);
        }
    }
}

/// Each call tells the server only what has changed.
pub struct Sky {
    passes: Vec<Pass>,
    /// The ground's material, which is lit by the same air and sea.
    ground: Rid,
    _quad: Gd<QuadMesh>,
    tables: Option<(Air, Gd<ImageTexture>)>,
    style: Option<Style>,
    shown: Option<(Scenery, bool)>,
    placed: Option<(DAffine3, IVec3, f64)>,
    sun: Option<Sun>,
    /// The sea level and anchor that the dry land was surveyed for, and its walls in model space.
    dry_for: Option<(f64, IVec3)>,
    dry_walls: PackedVector4Array,
}

impl Sky {
    pub fn new(ground: Rid) -> Sky {
        let mut quad = QuadMesh::new_gd();
        quad.set_size(Vector2::splat(2.0));
        let multiplies = RenderingServer::singleton().get_current_rendering_method() == "forward_plus";
        let programs = [Program::Night, Program::Sky].into_iter().chain(multiplies.then_some(Program::SkyMultiply));
        let passes = programs.map(|program| Pass::new(program, quad.get_rid())).collect();
        let (style, shown, placed, sun, dry_for, dry_walls) = Default::default();
        Sky { passes, ground, _quad: quad, tables: None, style, shown, placed, sun, dry_for, dry_walls }
    }

    fn tell(&self, uniform: &str, value: impl ToGodot) {
        let (uniform, value) = (StringName::from(uniform), value.to_variant());
        for material in self.passes.iter().map(|pass| pass.material).chain([self.ground]) {
            RenderingServer::singleton().material_set_param(material, &uniform, &value);
        }
    }

    pub fn set_scenario(&self, scenario: Rid) {
        self.passes.iter().for_each(|pass| RenderingServer::singleton().instance_set_scenario(pass.instance, scenario));
    }

    pub fn restyle(&mut self, style: Style) {
        for pass in &self.passes {
            RenderingServer::singleton().instance_set_layer_mask(pass.instance, style.layers);
        }
        (self.style, self.shown) = (Some(style), None);
    }

    /// `ground_floods` says whether the ground's shader draws the distant sea.
    pub fn show(&mut self, scenery: Scenery, ground_floods: bool) {
        let Some(style) = self.style.filter(|_| set(&mut self.shown, Some((scenery, ground_floods)))) else { return };
        scenery.uniforms().into_iter().for_each(|(name, value)| self.tell(name, value));
        self.tell("celestial_ground_floods", ground_floods);
        if let Some(air) = scenery.air().filter(|air| self.tables.as_ref().is_none_or(|(old, _)| old != air)) {
            let texture = texture_of(&Tables::new(&air));
            self.tell("celestial_air_tables", texture.get_rid());
            self.tables = Some((air, texture));
        }
        let has_veil = scenery.sea.is_some() || scenery.weather.is_some();
        for pass in &mut self.passes {
            let is_wanted = match pass.program {
                Program::Night => style.cast_shadow != ShadowCastingSetting::OFF,
                _ => has_veil && style.cast_shadow != ShadowCastingSetting::SHADOWS_ONLY,
            };
            pass.show(style.visible && is_wanted, scenery.omitted());
            // Each camera sorts planets by the distance to their air, and draws a multiply just before its add.
            let lead = if pass.program == Program::SkyMultiply { 0.998 } else { 1.0 };
            let offset = (scenery.outer_radius() * lead) as f32;
            RenderingServer::singleton().instance_set_pivot_data(pass.instance, offset, false);
        }
    }

    pub fn forget_dry_land(&mut self) {
        self.dry_for = None;
    }

    /// `survey` is given the sea's level.
    pub fn keep_dry(&mut self, anchor: IVec3, survey: impl FnOnce(f64) -> Vec<[DVec3; 4]>) {
        let level = self.shown.and_then(|(scenery, _)| scenery.sea).map(|sea| sea.level);
        let Some(level) = level.filter(|&level| set(&mut self.dry_for, Some((level, anchor)))) else { return };
        let walls = survey(level).into_iter().take(MOST_DRY).flatten();
        if set(&mut self.dry_walls, walls.map(|wall| narrow4(wall.extend(wall.dot(anchor.as_dvec3())))).collect()) {
            self.tell("celestial_dry_walls", self.dry_walls.clone());
            self.tell("celestial_dry_count", self.dry_walls.len() as i32 / 4);
        }
    }

    pub fn place(&mut self, pose: &DAffine3, anchor: IVec3, sun: Sun) {
        let Some(sea_radius) = self.shown.map(|(scenery, _)| scenery.sea_radius()) else { return };
        if set(&mut self.placed, Some((*pose, anchor, sea_radius))) {
            for pass in &self.passes {
                RenderingServer::singleton().instance_set_transform(pass.instance, to_transform(*pose));
            }
            self.tell("celestial_frame", to_transform(*pose * DAffine3::from_translation(anchor.as_dvec3())));
            self.tell("celestial_anchor", Vector3i::new(anchor.x, anchor.y, anchor.z));
            self.tell("celestial_anchor_height", anchor.as_dvec3().length() - sea_radius);
        }
        if set(&mut self.sun, Some(sun)) {
            self.tell("celestial_sun", narrow(sun.toward));
            self.tell("celestial_sun_color", narrow(sun.color));
        }
    }
}

impl Drop for Sky {
    fn drop(&mut self) {
        self.passes.iter().for_each(|pass| free_all(&[pass.instance, pass.material]));
    }
}

fn texture_of(tables: &Tables) -> Gd<ImageTexture> {
    let texels = tables.stacked();
    let bytes = PackedByteArray::from(bytemuck::cast_slice::<_, u8>(&texels));
    let image = Image::create_from_data(COLUMNS as i32, (texels.len() / COLUMNS) as i32, false, Format::RGBF, &bytes);
    let mut image = image.expect("the tables have the image's size");
    // Every device can filter halves.
    image.convert(Format::RGBAH);
    ImageTexture::create_from_image(&image).expect("the image is not empty")
}
