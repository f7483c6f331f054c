//! Helpers for instances and other resources on the rendering server.

use godot::classes::RenderingServer;
use godot::prelude::*;

use crate::gpu::device::{has_compute, main_device};
use crate::gpu::on_render_thread;

/// Vertices come from textures, and the core culls. A box this large reaches every camera's frustum.
pub const EVERYWHERE: Aabb = Aabb::new(Vector3::splat(-1e9), Vector3::splat(2e9));

pub fn free_all(resources: &[Rid]) {
    resources.iter().filter(|rid| rid.is_valid()).for_each(|&rid| RenderingServer::singleton().free_rid(rid));
}

/// Makes `floats` the visible instances of a MultiMesh that holds up to `capacity`, of `stride` floats each.
pub fn upload_instances(multimesh: Rid, floats: &[f32], stride: usize, capacity: usize) {
    let mut server = RenderingServer::singleton();
    if !has_compute() {
        let mut buffer = PackedFloat32Array::from(floats);
        buffer.resize(stride * capacity);
        server.multimesh_set_buffer(multimesh, &buffer);
    } else if !floats.is_empty() {
        // `multimesh_set_buffer` would derive motion vectors from the previous buffer, whose order is different.
        let bytes = bytemuck::cast_slice::<f32, u8>(floats).to_vec();
        on_render_thread(move || {
            let buffer = RenderingServer::singleton().multimesh_get_buffer_rd_rid(multimesh);
            main_device().buffer_update(buffer, 0, bytes.len() as u32, &PackedByteArray::from(&bytes[..]));
        });
    }
    server.multimesh_set_visible_instances(multimesh, (floats.len() / stride) as i32);
}

/// Redraws the cached shadows of the omni and spot lights around `instance`, whose geometry has changed on the GPU.
pub fn invalidate_shadows(instance: Rid) {
    // Unlike `instance_set_transform`, this updates the instance even if the value is the same.
    RenderingServer::singleton().instance_set_extra_visibility_margin(instance, 0.0);
}
