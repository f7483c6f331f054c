//! Draws scatter layers: through a compute pass into indirect MultiMeshes, or tile by tile into plain ones.

mod culled;
mod lists;
mod plain;

use std::time::Duration;

use celestial_core::math::{View, Volume};
use celestial_core::planet::scatter::{Cover, Drawn, FADE_MS, Sizes};
use glam::{DAffine3, DVec3};
use godot::classes::rendering_server::{InstanceFlags, ShadowCastingSetting};
use godot::classes::{Material, Mesh, RenderingServer};
use godot::prelude::*;

use crate::render::planet::picture::Picture;
use lists::Kernels;

/// A transform and four custom floats.
const ENTRY_BYTES: usize = 64;

/// How a layer's instances are drawn.
#[derive(Clone, PartialEq)]
pub struct Look {
    /// Near and far.
    pub meshes: [Option<Gd<Mesh>>; 2],
    /// Counts changes within them.
    pub mesh_version: u64,
    pub material: Option<Gd<Material>>,
    pub far_distance: f32,
    pub sizes: Sizes,
    pub casts: bool,
}

impl Look {
    /// The GPU memory that an instance takes in the MultiMeshes, any of which it may land in.
    pub fn drawn_bytes(&self) -> usize {
        ENTRY_BYTES * self.meshes.iter().flatten().count() * if self.casts && Kernels::load().is_some() { 2 } else { 1 }
    }

    /// Each mesh and the number of its surfaces, if it has any.
    fn surfaces(&self) -> [Option<(Rid, u32)>; 2] {
        let surfaces = |mesh: &Gd<Mesh>| (mesh.get_rid(), mesh.get_surface_count() as u32);
        self.meshes.each_ref().map(|mesh| mesh.as_ref().map(surfaces).filter(|&(_, count)| count > 0))
    }

    /// No part of either mesh is farther than this from its origin.
    fn radius(&self) -> f32 {
        self.meshes.iter().flatten().map(|mesh| radius_of(mesh.get_aabb())).fold(0.0, f64::max) as f32
    }
}

/// From the origin to the farthest corner.
pub fn radius_of(bounds: Aabb) -> f64 {
    bounds.position.abs().coord_max(bounds.end().abs()).length().into()
}

/// What a layer's instances on the server have in common.
#[derive(Clone, Copy, PartialEq)]
struct Setting {
    /// Invalid while the planet is hidden.
    scenario: Rid,
    layers: u32,
    material: Rid,
}

impl Setting {
    fn of(look: &Look, outlook: &Outlook) -> Setting {
        let (scenario, layers) = outlook.picture.audience();
        Setting {
            scenario,
            layers,
            material: look.material.as_ref().map_or(Rid::Invalid, |material| material.get_rid()),
        }
    }

    fn apply(&self, instance: Rid) {
        let mut server = RenderingServer::singleton();
        server.instance_set_scenario(instance, self.scenario);
        server.instance_set_layer_mask(instance, self.layers);
        server.instance_geometry_set_material_override(instance, self.material);
    }
}

fn create_instance(multimesh: Rid, casting: ShadowCastingSetting) -> Rid {
    let mut server = RenderingServer::singleton();
    let instance = server.instance_create();
    server.instance_set_base(instance, multimesh);
    server.instance_geometry_set_cast_shadows_setting(instance, casting);
    server.instance_geometry_set_flag(instance, InstanceFlags::USE_BAKED_LIGHT, false);
    instance
}

/// One frame, in the planet's frame.
pub struct Outlook<'a> {
    pub picture: &'a Picture,
    pub pose: DAffine3,
    pub drawn: Drawn<'a>,
    pub eyes: &'a [DVec3],
    pub views: &'a [View],
    pub shadows: &'a [Volume],
    /// Milliseconds, on the clock that tiles are born by.
    pub now: u32,
    /// The time that standing instances on the CPU may take.
    pub budget: Duration,
}

/// A layer to draw.
pub struct Sheaf<'a> {
    /// The same from frame to frame.
    pub id: u64,
    pub look: &'a Look,
    pub cover: &'a mut Cover,
}

/// Milliseconds since `born`, up to the end of the fade.
pub fn age(now: u32, born: Option<u32>) -> u32 {
    born.map_or(FADE_MS, |born| now.wrapping_sub(born).min(FADE_MS))
}

/// Each call tells the server only what has changed. Layers that a call leaves out are freed.
pub trait Painter {
    /// Returns whether the picture is up to date.
    fn paint(&mut self, outlook: &Outlook, sheaves: &mut dyn Iterator<Item = Sheaf>) -> bool;
    /// Takes everything out of the world, until the next `paint`.
    fn hide(&mut self);
}

pub fn new_painter() -> Box<dyn Painter> {
    match Kernels::load() {
        Some(kernels) => Box::new(culled::Culled::new(kernels)),
        None => Box::<plain::Plain>::default(),
    }
}
