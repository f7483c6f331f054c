//! A planet on the rendering server, as the main thread sees it.

use std::sync::Arc;

use crate::render::common::style::Style;
use celestial_core::math::View;
use celestial_core::planet::lod::Morph;
use celestial_core::planet::streaming::Stage;
use glam::{DAffine3, DVec3, IVec3};
use godot::classes::geometry_instance_3d::GiMode;
use godot::classes::rendering_server::{InstanceFlags, ShadowCastingSetting};
use godot::classes::{DisplayServer, Material, RenderingServer};
use godot::prelude::*;
use parking_lot::Mutex;

use super::canvas::{Canvas, Store};
use super::coats::{Coat, Coats};
use super::compute::ComputeStore;
use super::dug::DugChunks;
use super::plain::PlainStore;
use crate::gpu::on_render_thread;
use crate::render::atmosphere::scenery::Scenery;
use crate::render::atmosphere::sky::Sky;
use crate::render::common::instances::EVERYWHERE;
use crate::render::common::instances::invalidate_shadows;
use crate::render::common::material::Wardrobe;
use crate::render::common::shaders::Omitted;
use crate::scene::Sun;
use crate::util::checks::set;
use crate::util::convert::{narrow, to_transform};

/// The length of `celestial_eyes` in the shader. Further views get their detail, with no morphing of their own.
const MOST_EYES: usize = 8;
/// Morphing follows the eyes. Lamps keep their cached shadows until an eye has moved by this many meters.
const SHADOW_EYE_TOLERANCE: f64 = 1.0;

/// Each call tells the server only what has changed, so a planet at rest never wakes it.
pub struct Picture {
    /// Locked only on the render thread, and emptied there.
    canvas: Arc<Mutex<Option<Canvas>>>,
    /// What is seen, and what casts shadows.
    instances: [Rid; 2],
    wardrobe: Wardrobe,
    coats: Coats,
    sky: Sky,
    /// Dropped before the material is freed.
    dug: Option<DugChunks>,
    is_mirrored: bool,
    scenario: Rid,
    style: Option<Style>,
    /// A point of the planet's frame near the first camera. Vertices are relative to it.
    anchor: IVec3,
    transform: Option<Transform3D>,
    eyes: Vec<DVec3>,
    morph: Option<Morph>,
    /// The eyes as of the last `shadow_revision`, in the planet's frame.
    shadow_eyes: Vec<DVec3>,
    /// Counts the changes of the ground that make lamps redraw their shadows.
    pub shadow_revision: u64,
    pub bytes: usize,
    pub executes: u64,
}

impl Picture {
    /// `None` when headless.
    pub fn new() -> Option<Picture> {
        if DisplayServer::singleton().get_name() == "headless" {
            return None;
        }
        let mut server = RenderingServer::singleton();
        let compute_store = ComputeStore::new();
        let is_mirrored = compute_store.is_none();
        let store: Box<dyn Store> = match compute_store {
            Some(store) => Box::new(store),
            None => Box::<PlainStore>::default(),
        };
        let material = server.material_create();
        let instances = [ShadowCastingSetting::OFF, ShadowCastingSetting::SHADOWS_ONLY].map(|casting| {
            let instance = server.instance_create();
            server.instance_geometry_set_material_override(instance, material);
            server.instance_geometry_set_cast_shadows_setting(instance, casting);
            server.instance_set_custom_aabb(instance, EVERYWHERE);
            instance
        });
        Some(Picture {
            canvas: Arc::new(Mutex::new(Some(Canvas::new(store, material, instances)))),
            instances,
            wardrobe: Wardrobe::new(material),
            coats: Coats::default(),
            sky: Sky::new(material),
            dug: DugChunks::new(material),
            is_mirrored,
            scenario: Rid::Invalid,
            style: None,
            anchor: IVec3::ZERO,
            transform: None,
            eyes: Vec::new(),
            morph: None,
            shadow_eyes: Vec::new(),
            shadow_revision: 0,
            bytes: 0,
            executes: 0,
        })
    }

    /// The RAM that holds a copy of the sheets.
    pub fn mirrored_bytes(&self) -> usize {
        if self.is_mirrored { self.bytes } else { 0 }
    }

    pub fn get_sampler_count(&self) -> usize {
        self.wardrobe.get_sampler_count()
    }

    pub fn dug_bytes(&self) -> usize {
        self.dug.as_ref().map_or(0, DugChunks::bytes)
    }

    /// `survey` gives the walls of the land in which there is no sea. Call it after `adorn`.
    pub fn keep_dry(&mut self, survey: impl FnOnce(f64) -> Vec<[DVec3; 4]>) {
        self.sky.keep_dry(self.anchor, survey);
    }

    /// The scenario, unless the planet is hidden, and the render layers.
    pub fn audience(&self) -> (Rid, u32) {
        self.style.filter(|style| style.visible).map_or((Rid::Invalid, 0), |style| (self.scenario, style.layers))
    }

    /// The anchor, and the global transform of what is relative to it.
    pub fn anchoring(&self) -> (IVec3, Transform3D) {
        (self.anchor, self.transform.unwrap_or_default())
    }

    /// Gives a job on the render thread the textures of the sheets.
    pub fn sheets(&self) -> impl FnOnce() -> Option<[Rid; 3]> + Send + use<> {
        let canvas = self.canvas.clone();
        move || canvas.lock().as_ref()?.sheets
    }

    pub fn set_scenario(&mut self, scenario: Rid) {
        if set(&mut self.scenario, scenario) {
            self.sky.set_scenario(scenario);
            self.dug.iter_mut().for_each(DugChunks::leave);
            self.instances
                .into_iter()
                .for_each(|instance| RenderingServer::singleton().instance_set_scenario(instance, scenario));
        }
    }

    pub fn dress(&mut self, material: Option<&Gd<Material>>, style: Style) {
        self.wardrobe.follow(material);
        if !set(&mut self.style, Some(style)) {
            return;
        }
        let (mut server, [seen, casting]) = (RenderingServer::singleton(), self.instances);
        server.instance_set_visible(seen, style.visible && style.cast_shadow != ShadowCastingSetting::SHADOWS_ONLY);
        server.instance_set_visible(casting, style.visible && style.cast_shadow != ShadowCastingSetting::OFF);
        self.instances.into_iter().for_each(|instance| server.instance_set_layer_mask(instance, style.layers));
        server.instance_geometry_set_flag(seen, InstanceFlags::USE_BAKED_LIGHT, style.gi_mode == GiMode::STATIC);
        server.instance_geometry_set_flag(seen, InstanceFlags::USE_DYNAMIC_GI, style.gi_mode == GiMode::DYNAMIC);
        server.instance_geometry_set_flag(casting, InstanceFlags::USE_BAKED_LIGHT, false);
        self.wardrobe.set("celestial_lod_colors", style.lod_colors);
        self.wardrobe.set("celestial_grain", style.grain);
        self.wardrobe.set("celestial_flat_shaded", style.flat_shaded);
        self.sky.restyle(style);
    }

    /// The texture layers, the sea and the air. Call it after `place`, which moves the anchor.
    pub fn adorn(&mut self, coats: impl Iterator<Item = Coat> + Clone, scenery: Scenery, sun: Sun, pose: &DAffine3) {
        let layers = coats.clone().next().is_none();
        self.coats.follow(coats, &self.wardrobe);
        self.wardrobe.tailor(Omitted { layers, layer_textures: !self.coats.has_textures(), ..scenery.omitted() });
        self.sky.show(scenery, self.wardrobe.floods());
        self.sky.place(pose, self.anchor, sun);
    }

    pub fn place(&mut self, pose: &DAffine3, views: &[View], radius: f64, mut morph: Morph) {
        let has_jumped = views.first().is_some_and(|view| self.follow(view.eye, radius));
        let (mut server, anchor) = (RenderingServer::singleton(), self.anchor.as_dvec3());
        let transform = to_transform(*pose * DAffine3::from_translation(anchor));
        if set(&mut self.transform, Some(transform)) {
            self.instances.into_iter().for_each(|instance| server.instance_set_transform(instance, transform));
        }
        if has_jumped {
            // The ground has not moved, so it must leave no motion vectors.
            self.instances.into_iter().for_each(|instance| server.instance_teleport(instance));
            self.wardrobe.set("celestial_anchor", Vector3i::new(self.anchor.x, self.anchor.y, self.anchor.z));
        }
        if let Some((dug, style)) = self.dug.as_mut().zip(self.style) {
            dug.follow(self.scenario, style, transform, has_jumped);
        }
        let eyes = views.iter().take(MOST_EYES).map(|view| view.eye - anchor);
        if !self.eyes.iter().copied().eq(eyes.clone()) {
            self.eyes = eyes.collect();
            self.wardrobe.set("celestial_eyes", self.eyes.iter().copied().map(narrow).collect::<PackedVector3Array>());
            self.wardrobe.set("celestial_eye_count", self.eyes.len() as i32);
        }
        if !self.style.is_some_and(|style| style.geomorph) {
            morph.reach = 0.0;
        }
        if set(&mut self.morph, Some(morph)) {
            self.wardrobe.set("celestial_reach", morph.reach);
            self.wardrobe.set("celestial_sink", morph.sink);
            self.invalidate_ground_shadows();
        }
        let tolerance = SHADOW_EYE_TOLERANCE.min(0.01 * radius);
        let is_near = |(view, eye): (&View, &DVec3)| view.eye.distance(*eye) <= tolerance;
        if views.len() != self.shadow_eyes.len() || !views.iter().zip(&self.shadow_eyes).all(is_near) {
            self.shadow_eyes = views.iter().map(|view| view.eye).collect();
            self.invalidate_ground_shadows();
        }
    }

    /// The casting instance touches every lamp, so this covers dug chunks too.
    fn invalidate_ground_shadows(&mut self) {
        self.shadow_revision += 1;
        invalidate_shadows(self.instances[1]);
    }

    /// Moves the anchor once rounding around the eye could show. Returns whether it did.
    fn follow(&mut self, eye: DVec3, radius: f64) -> bool {
        // Beyond this the anchor less a chunk's origin would overflow.
        let wanted = eye.clamp_length_max(8e8);
        let slack = (0.1 * (eye.length() - 1.5 * radius)).max(radius.min(1024.0)).max(2.0);
        wanted.distance(self.anchor.as_dvec3()) > slack && set(&mut self.anchor, wanted.round().as_ivec3())
    }

    pub fn submit(&mut self, mut stage: Stage) {
        if let Some((dug, chunks)) = self.dug.as_mut().zip(stage.dug.take()) {
            dug.show(&chunks);
            self.sky.forget_dry_land();
        }
        if !stage.cells.is_empty() || !stage.records.is_empty() || stage.casters.is_some() {
            self.invalidate_ground_shadows();
        }
        self.bytes = stage.layout.bytes(stage.room);
        self.executes += 1;
        let canvas = self.canvas.clone();
        on_render_thread(move || canvas.lock().iter_mut().for_each(|canvas| canvas.apply(&stage)));
        // Work on the device alone does not count as a change, and the editor redraws only for those.
        self.wardrobe.set("celestial_eye_count", self.eyes.len() as i32);
    }
}

impl Drop for Picture {
    fn drop(&mut self) {
        self.dug = None;
        let canvas = self.canvas.clone();
        on_render_thread(move || drop(canvas.lock().take()));
    }
}
