//! Chunks of plain mesh on the rendering server, which follow a node as its own mesh would.

use std::cell::Cell;
use std::collections::HashMap;
use std::hash::Hash;
use std::rc::Rc;

use bytemuck::cast_slice;
use celestial_core::mesh::{Placement, Surface};
use godot::classes::geometry_instance_3d::GiMode;
use godot::classes::rendering_server::{
    ArrayFormat, InstanceFlags, MultimeshTransformFormat, PrimitiveType, ShadowCastingSetting,
};
use godot::classes::{DisplayServer, Material, RenderingServer};
use godot::prelude::*;

use crate::util::checks::set;

/// How many hidden chunks one call to [`Meshes::tidy`] frees, at the least.
const FREED_AT_ONCE: usize = 16;

/// A mesh on the server, which chunks may share.
pub struct Mesh {
    rid: Rid,
    /// For each surface, its place in [`Meshes::set_materials`].
    slots: Vec<usize>,
    /// Setting a material wakes every instance of the mesh, so it is done only once.
    is_dressed: Cell<bool>,
    bytes: usize,
}

impl Mesh {
    /// Each surface comes with its material's slot. `margin` is how far a shader may move its vertices.
    pub fn new<'a>(surfaces: impl IntoIterator<Item = (&'a Surface, usize)>, margin: f32) -> Rc<Mesh> {
        let mut server = RenderingServer::singleton();
        let mut mesh = Mesh { rid: server.mesh_create(), slots: Vec::new(), is_dressed: Cell::new(false), bytes: 0 };
        for (surface, slot) in surfaces.into_iter().filter(|(surface, _)| !surface.indices.is_empty()) {
            let (description, bytes) = describe(surface, margin);
            server.mesh_add_surface(mesh.rid, &description);
            mesh.slots.push(slot);
            mesh.bytes += bytes;
        }
        Rc::new(mesh)
    }

    /// Takes over a mesh that has its own material.
    pub fn adopt(rid: Rid, bytes: usize) -> Rc<Mesh> {
        Rc::new(Mesh { rid, slots: Vec::new(), is_dressed: Cell::new(false), bytes })
    }

    fn wear(&self, materials: &[Gd<Material>]) {
        if self.is_dressed.replace(true) {
            return;
        }
        for (surface, &slot) in self.slots.iter().enumerate() {
            let material = materials.get(slot).map_or(Rid::Invalid, |material| material.get_rid());
            RenderingServer::singleton().mesh_surface_set_material(self.rid, surface as i32, material);
        }
    }
}

impl Drop for Mesh {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.rid);
    }
}

/// A surface as the server takes it, and its size in bytes.
pub fn describe(surface: &Surface, margin: f32) -> (VarDictionary, usize) {
    let format = ArrayFormat::VERTEX
        | ArrayFormat::NORMAL
        | ArrayFormat::TANGENT
        | ArrayFormat::COLOR
        | ArrayFormat::TEX_UV
        | ArrayFormat::INDEX
        | ArrayFormat::FLAG_FORMAT_VERSION_2;
    let vertices = joined(&[cast_slice(&surface.positions), cast_slice(&surface.normals)]);
    let (paints, indices) = (joined(&[cast_slice(&surface.paints)]), joined(&[&surface.index_bytes()]));
    let [low, high] = surface.bounds().map(|corner| Vector3::new(corner.x as _, corner.y as _, corner.z as _));
    let description: VarDictionary = vdict! {
        "primitive" => PrimitiveType::TRIANGLES.ord(),
        "format" => format.ord() as i64,
        "vertex_data" => &vertices,
        "attribute_data" => &paints,
        "vertex_count" => surface.positions.len() as i64,
        "index_data" => &indices,
        "index_count" => surface.indices.len() as i64,
        "aabb" => Aabb::new(low, high - low).grow(margin as real),
    };
    (description, vertices.len() + paints.len() + indices.len())
}

fn joined(pieces: &[&[u8]]) -> PackedByteArray {
    let mut bytes = PackedByteArray::new();
    bytes.resize(pieces.iter().map(|piece| piece.len()).sum());
    pieces.iter().fold(bytes.as_mut_slice(), |rest, piece| {
        let (head, rest) = rest.split_at_mut(piece.len());
        head.copy_from_slice(piece);
        rest
    });
    bytes
}

/// One instance: a mesh drawn once, or stamped many times.
pub struct Part {
    instance: Rid,
    multimesh: Option<Rid>,
    copy_bytes: usize,
    mesh: Rc<Mesh>,
}

impl Part {
    pub fn single(mesh: Rc<Mesh>) -> Part {
        let instance = RenderingServer::singleton().instance_create2(mesh.rid, Rid::Invalid);
        Part { instance, multimesh: None, copy_bytes: 0, mesh }
    }

    pub fn stamped(mesh: Rc<Mesh>, copies: &[Placement]) -> Part {
        let mut server = RenderingServer::singleton();
        let multimesh = server.multimesh_create();
        server.multimesh_allocate_data(multimesh, copies.len() as i32, MultimeshTransformFormat::TRANSFORM_3D);
        server.multimesh_set_mesh(multimesh, mesh.rid);
        server.multimesh_set_buffer(multimesh, &PackedFloat32Array::from(cast_slice::<_, f32>(copies)));
        let instance = server.instance_create2(multimesh, Rid::Invalid);
        Part { instance, multimesh: Some(multimesh), copy_bytes: size_of_val(copies), mesh }
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        let mut server = RenderingServer::singleton();
        server.free_rid(self.instance);
        self.multimesh.into_iter().for_each(|multimesh| server.free_rid(multimesh));
    }
}

/// The properties that a terrain node shares with a mesh instance, as it stores them.
#[derive(Clone, Copy, PartialEq, Default)]
pub struct Appearance {
    pub layers: u32,
    pub cast_shadow: i64,
    pub gi_mode: i64,
}

#[derive(Clone, Copy, PartialEq)]
struct Setting {
    scenario: Rid,
    is_visible: bool,
    appearance: Appearance,
}

struct Chunk {
    /// From the chunk's frame to the one given to [`Meshes::follow`].
    place: Transform3D,
    parts: Vec<Part>,
}

impl Chunk {
    fn put(&self, frame: Transform3D) {
        let (mut server, transform) = (RenderingServer::singleton(), frame * self.place);
        self.parts.iter().for_each(|part| server.instance_set_transform(part.instance, transform));
    }

    fn teleport(&self) {
        self.parts.iter().for_each(|part| RenderingServer::singleton().instance_teleport(part.instance));
    }

    fn show(&self, Setting { scenario, is_visible, appearance }: Setting) {
        let mut server = RenderingServer::singleton();
        let casting = ShadowCastingSetting::from_ord(appearance.cast_shadow as i32);
        let gi_mode = GiMode::from_ord(appearance.gi_mode as i32);
        for &Part { instance, .. } in &self.parts {
            server.instance_set_layer_mask(instance, appearance.layers);
            server.instance_geometry_set_cast_shadows_setting(instance, casting);
            server.instance_geometry_set_flag(instance, InstanceFlags::USE_BAKED_LIGHT, gi_mode == GiMode::STATIC);
            server.instance_geometry_set_flag(instance, InstanceFlags::USE_DYNAMIC_GI, gi_mode == GiMode::DYNAMIC);
            server.instance_set_visible(instance, is_visible);
            server.instance_set_scenario(instance, scenario);
        }
    }
}

/// Chunks are staged unseen, over as many frames as it takes, and then swapped in together.
/// Each call tells the server only what has changed, so a node at rest never wakes it.
pub struct Meshes<K> {
    shown: HashMap<K, Chunk>,
    staged: HashMap<K, Chunk>,
    /// Hidden, and waiting to be freed.
    retired: Vec<Chunk>,
    frame: Transform3D,
    setting: Setting,
    /// After the chunks, so that no mesh outlives its material.
    materials: Vec<Gd<Material>>,
}

impl<K: Copy + Eq + Hash> Meshes<K> {
    /// `None` when headless.
    pub fn new() -> Option<Self> {
        (DisplayServer::singleton().get_name() != "headless").then(|| Meshes {
            shown: HashMap::new(),
            staged: HashMap::new(),
            retired: Vec::new(),
            frame: Transform3D::IDENTITY,
            setting: Setting { scenario: Rid::Invalid, is_visible: false, appearance: Appearance::default() },
            materials: Vec::new(),
        })
    }

    /// Catches up with `node`, which is in a tree. `frame` takes the chunks' places to global space.
    pub fn follow(&mut self, node: &Node3D, frame: Transform3D, appearance: Appearance) {
        let scenario = node.get_world_3d().map_or(Rid::Invalid, |world| world.get_scenario());
        self.follow_in(scenario, node.is_visible_in_tree(), frame, appearance);
    }

    pub fn follow_in(&mut self, scenario: Rid, is_visible: bool, frame: Transform3D, appearance: Appearance) {
        if frame.is_finite() && set(&mut self.frame, frame) {
            self.shown.values().for_each(|chunk| chunk.put(frame));
        }
        self.change(Setting { scenario, is_visible, appearance });
    }

    /// Leaves no motion vectors for this frame's move.
    pub fn teleport(&self) {
        self.shown.values().for_each(Chunk::teleport);
    }

    /// Stops drawing, and keeps the chunks for the node's return to a tree.
    pub fn leave(&mut self) {
        self.change(Setting { scenario: Rid::Invalid, ..self.setting });
    }

    fn change(&mut self, setting: Setting) {
        if set(&mut self.setting, setting) {
            self.shown.values().for_each(|chunk| chunk.show(setting));
        }
    }

    /// The material of each slot.
    pub fn set_materials(&mut self, materials: &[Gd<Material>]) {
        if self.materials != materials {
            if !materials.starts_with(&self.materials) || self.parts().any(|part| self.lacks_material(&part.mesh)) {
                self.parts().for_each(|part| part.mesh.is_dressed.set(false));
                self.parts().for_each(|part| part.mesh.wear(materials));
            }
            self.materials = materials.to_vec();
        }
    }

    fn lacks_material(&self, mesh: &Mesh) -> bool {
        mesh.slots.iter().any(|&slot| slot >= self.materials.len())
    }

    fn parts(&self) -> impl Iterator<Item = &Part> {
        self.shown.values().chain(self.staged.values()).chain(&self.retired).flat_map(|chunk| &chunk.parts)
    }

    /// Holds a chunk back until the next [`Meshes::swap`].
    pub fn stage(&mut self, key: K, place: Transform3D, parts: Vec<Part>) {
        parts.iter().for_each(|part| part.mesh.wear(&self.materials));
        self.retired.extend(self.staged.insert(key, Chunk { place, parts }));
    }

    /// In one frame, shows all that is staged, in place of what had the same keys, and takes away `removed`.
    pub fn swap(&mut self, removed: impl IntoIterator<Item = K>) {
        let first_retired = self.retired.len();
        for key in removed {
            self.retired.extend(self.shown.remove(&key).into_iter().chain(self.staged.remove(&key)));
        }
        for (key, chunk) in self.staged.drain() {
            chunk.put(self.frame);
            chunk.show(self.setting);
            chunk.teleport();
            self.retired.extend(self.shown.insert(key, chunk));
        }
        for part in self.retired[first_retired..].iter().flat_map(|chunk| &chunk.parts) {
            RenderingServer::singleton().instance_set_scenario(part.instance, Rid::Invalid);
        }
    }

    /// Frees a few of the chunks that were taken away, and more when many wait. Call it once a frame.
    pub fn tidy(&mut self) {
        let count = FREED_AT_ONCE.max(self.retired.len() / 8);
        self.retired.truncate(self.retired.len().saturating_sub(count));
    }

    /// Frees one of the chunks that were taken away, for a caller that sets the pace itself.
    pub fn free_one(&mut self) {
        self.retired.pop();
    }

    /// The video memory held. A shared mesh counts once.
    pub fn bytes(&self) -> usize {
        let share = |part: &Part| part.mesh.bytes as f64 / Rc::strong_count(&part.mesh) as f64 + part.copy_bytes as f64;
        self.parts().map(share).sum::<f64>().round() as usize
    }
}
