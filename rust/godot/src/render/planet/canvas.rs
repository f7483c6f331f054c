//! What the renderers have in common. All of it runs on the render thread.

use crate::render::common::instances::{EVERYWHERE, free_all};
use celestial_core::planet::geometry::CELL_TRIANGLES;
use celestial_core::planet::streaming::Stage;
use celestial_core::planet::tile::{Layout, Sheet, last_mip};
use godot::classes::RenderingServer;
use godot::classes::rendering_server::{ArrayType, MultimeshTransformFormat, PrimitiveType};
use godot::obj::IndexEnum;
use godot::prelude::*;

/// The sheets and the two instance lists, as one renderer holds them.
pub trait Store: Send {
    /// Makes sheets of `room` slots that hold what the old ones did, if `keep`. Returns their textures.
    fn allocate(&mut self, layout: &Layout, room: usize, keep: bool, multimeshes: [Rid; 2]) -> [Rid; 3];
    fn write(&mut self, stage: &Stage);
    fn is_indirect(&self) -> bool;
}

/// Owns everything that a planet has on the rendering server.
pub struct Canvas {
    store: Box<dyn Store>,
    material: Rid,
    /// What is seen, and what casts shadows.
    instances: [Rid; 2],
    mesh: Rid,
    multimeshes: [Rid; 2],
    /// The textures of the sheets, once there are any.
    pub sheets: Option<[Rid; 3]>,
    /// The generation and room that are allocated.
    allocated: Option<(u64, usize)>,
}

impl Canvas {
    pub fn new(store: Box<dyn Store>, material: Rid, instances: [Rid; 2]) -> Canvas {
        Canvas {
            store,
            material,
            instances,
            mesh: Rid::Invalid,
            multimeshes: [Rid::Invalid; 2],
            sheets: None,
            allocated: None,
        }
    }

    pub fn apply(&mut self, stage: &Stage) {
        let wanted = Some((stage.generation, stage.room));
        if self.allocated != wanted {
            self.allocate(stage, self.allocated.is_some_and(|(generation, _)| generation == stage.generation));
            self.allocated = wanted;
        }
        self.store.write(stage);
    }

    fn allocate(&mut self, Stage { layout, room, .. }: &Stage, keep: bool) {
        let mut server = RenderingServer::singleton();
        let old = [self.multimeshes[0], self.multimeshes[1], self.mesh];
        self.mesh = grid_mesh(layout.lattice.chunk_res);
        // An indirect MultiMesh cannot be resized, so each allocation has new ones.
        self.multimeshes = self.instances.map(|instance| {
            let (multimesh, format) = (server.multimesh_create(), MultimeshTransformFormat::TRANSFORM_3D);
            let allocation = server.multimesh_allocate_data_ex(multimesh, *room as i32, format);
            allocation.custom_data_format(true).use_indirect(self.store.is_indirect()).done();
            server.multimesh_set_custom_aabb(multimesh, EVERYWHERE);
            server.multimesh_set_mesh(multimesh, self.mesh);
            server.instance_set_base(instance, multimesh);
            multimesh
        });
        free_all(&old);

        let textures = self.store.allocate(layout, *room, keep, self.multimeshes);
        self.sheets = Some(textures);
        for (sheet, texture) in Sheet::ALL.into_iter().zip(textures) {
            let uniform = match sheet {
                Sheet::Records => "celestial_records",
                Sheet::Vertices => "celestial_vertices",
                Sheet::Texels => "celestial_texels",
            };
            server.material_set_param(self.material, uniform, &texture.to_variant());
        }
        let (chunk_res, tile_res) = (layout.lattice.chunk_res, layout.lattice.tile_res);
        let numbers =
            Vector4i::new(chunk_res as i32, tile_res as i32, layout.columns as i32, last_mip(tile_res) as i32);
        server.material_set_param(self.material, "celestial_layout", &numbers.to_variant());
    }
}

/// The store is dropped after this, and may rely on the MultiMeshes being gone.
impl Drop for Canvas {
    fn drop(&mut self) {
        free_all(&self.instances);
        free_all(&self.multimeshes);
        free_all(&[self.mesh, self.material]);
    }
}

/// One chunk's triangles. A vertex holds only its column and row.
fn grid_mesh(res: usize) -> Rid {
    let vertices: PackedVector3Array =
        (0..=res).flat_map(|y| (0..=res).map(move |x| Vector3::new(x as real, y as real, 0.0))).collect();
    let corners = |cell: usize| {
        CELL_TRIANGLES.as_flattened().iter().map(move |[x, y]| (cell / res + y) * (res + 1) + cell % res + x)
    };
    let indices: PackedInt32Array = (0..res * res).flat_map(corners).map(|index| index as i32).collect();
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::ENUMERATOR_COUNT, &Variant::nil());
    arrays.set(ArrayType::VERTEX.to_index(), &vertices.to_variant());
    arrays.set(ArrayType::INDEX.to_index(), &indices.to_variant());
    let mut server = RenderingServer::singleton();
    let mesh = server.mesh_create();
    server.mesh_add_surface_from_arrays(mesh, PrimitiveType::TRIANGLES, &arrays);
    mesh
}
