//! A planet's dug chunks on the rendering server. They wear the planet's own material.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use bytemuck::cast_slice;
use celestial_core::planet::tile::Slot;
use celestial_core::planet::voxel::{DugMesh, Shown};
use godot::classes::RenderingServer;
use godot::classes::rendering_server::{ArrayCustomFormat, ArrayFormat, PrimitiveType, ShadowCastingSetting};
use godot::prelude::*;

use crate::render::common::instances::EVERYWHERE;
use crate::render::common::meshes::{Appearance, Mesh, Meshes, Part};
use crate::render::common::style::Style;

/// What is seen, or what casts shadows.
struct List {
    meshes: Meshes<Slot>,
    shown: HashMap<Slot, Rc<Mesh>>,
}

pub struct DugChunks {
    lists: [List; 2],
    /// For as long as the core keeps them, since a chunk that goes out of view often comes back.
    uploaded: HashMap<Slot, (Weak<DugMesh>, Rc<Mesh>)>,
    material: Rid,
}

impl DugChunks {
    /// `None` when headless.
    pub fn new(material: Rid) -> Option<DugChunks> {
        let list = || Some(List { meshes: Meshes::new()?, shown: HashMap::new() });
        Some(DugChunks { lists: [list()?, list()?], uploaded: HashMap::new(), material })
    }

    pub fn follow(&mut self, scenario: Rid, style: Style, frame: Transform3D, has_jumped: bool) {
        let roles = [
            (ShadowCastingSetting::OFF, ShadowCastingSetting::SHADOWS_ONLY, style.gi_mode.ord().into()),
            (ShadowCastingSetting::SHADOWS_ONLY, ShadowCastingSetting::OFF, 0),
        ];
        for (List { meshes, .. }, (casting, hidden_by, gi_mode)) in self.lists.iter_mut().zip(roles) {
            let appearance = Appearance { layers: style.layers, cast_shadow: casting.ord().into(), gi_mode };
            meshes.follow_in(scenario, style.visible && style.cast_shadow != hidden_by, frame, appearance);
            has_jumped.then(|| meshes.teleport());
            meshes.tidy();
        }
    }

    pub fn leave(&mut self) {
        self.lists.iter_mut().for_each(|list| list.meshes.leave());
    }

    pub fn show(&mut self, chunks: &[Shown]) {
        self.uploaded.retain(|_, (source, _)| source.strong_count() > 0);
        for Shown { slot, mesh, .. } in chunks {
            if self.uploaded.get(slot).is_none_or(|(source, _)| source.as_ptr() != Arc::as_ptr(mesh)) {
                self.uploaded.insert(*slot, (Arc::downgrade(mesh), upload(mesh, *slot, self.material)));
            }
        }
        for (role, list) in self.lists.iter_mut().enumerate() {
            let mut gone = std::mem::take(&mut list.shown);
            for chunk in chunks.iter().filter(|chunk| [chunk.is_seen, chunk.casts][role]) {
                let mesh = &self.uploaded[&chunk.slot].1;
                if gone.remove(&chunk.slot).is_none_or(|old| !Rc::ptr_eq(&old, mesh)) {
                    list.meshes.stage(chunk.slot, Transform3D::IDENTITY, vec![Part::single(mesh.clone())]);
                }
                list.shown.insert(chunk.slot, mesh.clone());
            }
            list.meshes.swap(gone.into_keys());
        }
    }

    pub fn bytes(&self) -> usize {
        self.uploaded.values().filter_map(|(source, _)| source.upgrade()).map(|mesh| mesh.bytes()).sum()
    }
}

fn upload(mesh: &DugMesh, slot: Slot, material: Rid) -> Rc<Mesh> {
    let channels = ArrayFormat::VERTEX
        | ArrayFormat::COLOR
        | ArrayFormat::CUSTOM0
        | ArrayFormat::CUSTOM1
        | ArrayFormat::CUSTOM2
        | ArrayFormat::INDEX
        | ArrayFormat::FLAG_FORMAT_VERSION_2;
    let customs = [
        (ArrayCustomFormat::RGBA_FLOAT, ArrayFormat::CUSTOM0_SHIFT),
        (ArrayCustomFormat::RGBA_FLOAT, ArrayFormat::CUSTOM1_SHIFT),
        (ArrayCustomFormat::RGB_FLOAT, ArrayFormat::CUSTOM2_SHIFT),
    ];
    let format =
        customs.iter().fold(channels.ord(), |format, (kind, shift)| format | (kind.ord() as u64) << shift.ord());
    let description: VarDictionary = vdict! {
        "primitive" => PrimitiveType::TRIANGLES.ord(),
        "format" => format as i64,
        "vertex_data" => &PackedByteArray::from(cast_slice::<_, u8>(&mesh.places_in(slot))),
        "attribute_data" => &PackedByteArray::from(cast_slice::<_, u8>(&mesh.attributes)),
        "vertex_count" => mesh.attributes.len() as i64,
        "index_data" => &PackedByteArray::from(&mesh.index_bytes()[..]),
        "index_count" => mesh.indices.len() as i64,
        // The core culls, and what is past the far plane is drawn too.
        "aabb" => EVERYWHERE,
        "material" => material,
    };
    let mut server = RenderingServer::singleton();
    let rid = server.mesh_create();
    server.mesh_add_surface(rid, &description);
    Mesh::adopt(rid, mesh.bytes())
}
