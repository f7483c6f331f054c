//! A volume as a plain mesh.

use celestial_core::math::Region;
use celestial_core::mesh::Surface;
use glam::DVec3;
use godot::classes::base_material_3d::Flags;
use godot::classes::{ArrayMesh, EditorInterface, Material, MeshInstance3D, StandardMaterial3D};
use godot::prelude::*;

use super::CelestialVolume;
use super::queries::{Probe, answer};
use crate::nodes::common::query::finite_region;
use crate::render::common::meshes::describe;
use crate::util::convert::to_transform;

/// How far each way an endless volume is baked, where nothing says.
pub const ENDLESS_CELLS: f64 = 64.0;

fn vertex_colored() -> Gd<Material> {
    let mut material = StandardMaterial3D::new_gd();
    material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
    material.set_flag(Flags::SRGB_VERTEX_COLOR, true);
    material.upcast()
}

#[godot_api(secondary)]
impl CelestialVolume {
    /// The finest triangles as a mesh in the node's frame, with normals, colours and a material. `region` is
    /// in that frame too. An empty one takes `bounds`, or 64 cells each way from an endless volume's origin.
    /// It has the limits of `get_faces`, and returns null past them.
    #[func(gd_self)]
    fn bake_mesh(this: Gd<Self>, #[opt(default = Aabb::default())] region: Aabb) -> Option<Gd<ArrayMesh>> {
        let ask = |Probe { design, .. }: &Probe| {
            let around = Region::about(DVec3::ZERO, DVec3::splat(ENDLESS_CELLS * design.cell_size()));
            let whole = if design.bounds().is_some() { Region::EVERYWHERE } else { around };
            design.bake(&if region.size == Vector3::ZERO { whole } else { finite_region(region)? })
        };
        let (surface, mut mesh): (Surface, _) = (answer(&this, "bake_mesh", ask)?, ArrayMesh::new_gd());
        if !surface.indices.is_empty() {
            // This is the layout that a saved mesh is loaded from.
            mesh.set("_surfaces", &varray![&describe(&surface, 0.0).0].to_variant());
            mesh.surface_set_material(0, &this.bind().material.clone().unwrap_or_else(vertex_colored));
        }
        Some(mesh)
    }

    #[func(gd_self)]
    fn _bake_into_scene(this: Gd<Self>) {
        let editor = EditorInterface::singleton();
        let (Some(root), Some(mut history)) = (editor.get_edited_scene_root(), editor.get_editor_undo_redo()) else {
            return;
        };
        let Some(mesh) = Self::bake_mesh(this.clone(), Aabb::default()) else { return };
        let (node, mut baked) = (this.clone().upcast::<Node3D>(), MeshInstance3D::new_alloc());
        let is_root = node.instance_id() == root.instance_id();
        let parent = node.get_parent().filter(|_| !is_root).unwrap_or(root.clone());
        baked.set_name(&format!("{}Mesh", node.get_name()));
        baked.set_mesh(&mesh);
        history.create_action_ex("Bake Volume to Mesh").custom_context(&node).done();
        history.add_do_method(&parent, "add_child", vslice![baked, true]);
        history.add_do_property(&baked, "owner", &root.to_variant());
        history.add_do_property(&baked, "global_transform", &to_transform(this.bind().pose().to_global).to_variant());
        history.add_do_reference(&baked);
        history.add_undo_method(&parent, "remove_child", vslice![baked]);
        if !is_root {
            history.add_do_property(&node, "visible", &false.to_variant());
            history.add_undo_property(&node, "visible", &node.is_visible().to_variant());
        }
        history.commit_action();
    }
}

impl CelestialVolume {
    /// Deferred, since the button holds a borrow and a bake may call a script.
    pub(super) fn press_bake_button(&mut self) {
        self.base_mut().call_deferred("_bake_into_scene", &[]);
    }
}
