//! The compute pass and the indirect MultiMeshes that it fills. All of it runs on the render thread.

use std::collections::BTreeMap;

use bytemuck::{Pod, cast_slice};
use celestial_core::planet::scatter::{Delivery, PAGES_IN_A_TILE, Packed, Row, Stored};
use celestial_core::planet::tile::Sheet;
use godot::classes::RenderingServer;
use godot::classes::rendering_device::UniformType;
use godot::classes::rendering_server::{MultimeshTransformFormat, ShadowCastingSetting};
use godot::prelude::*;

use super::{ENTRY_BYTES, Setting, create_instance};
use crate::gpu::device::{Kernel, main_device as device};
use crate::render::common::instances::{EVERYWHERE, free_all, invalidate_shadows};
use crate::render::common::kernels::BuiltInKernel;
use crate::util::checks::set;

#[derive(Clone, Copy)]
pub struct Kernels {
    culler: Kernel,
    counter: Kernel,
}

impl Kernels {
    /// `None` unless both are available.
    pub fn load() -> Option<Kernels> {
        Some(Kernels { culler: BuiltInKernel::ScatterCull.load()?, counter: BuiltInKernel::ScatterCount.load()? })
    }
}

/// What a layer's MultiMeshes are made for.
#[derive(Clone, Copy, PartialEq)]
pub struct Kit {
    pub surfaces: [Option<(Rid, u32)>; 2],
    pub mesh_version: u64,
    pub casts: bool,
}

pub struct LayerJob {
    pub id: u64,
    pub kit: Kit,
    pub placement: (Setting, Transform3D),
    pub delivery: Option<Delivery>,
    /// The first push constants, if the layer must be culled again.
    pub constants: Option<[u32; 8]>,
    /// False if the layer is culled again only because a camera has turned, or moved a little.
    pub invalidates_shadows: bool,
}

pub struct Job {
    pub frame: Vec<u32>,
    pub tree: Option<Vec<u32>>,
    /// Whether the anchor has moved.
    pub has_jumped: bool,
    /// Every layer that stays.
    pub ids: Vec<u64>,
    pub layers: Vec<LayerJob>,
}

/// A storage buffer. Freeing it frees the uniform sets that hold it.
struct Buffer {
    rid: Rid,
    bytes: usize,
}

impl Buffer {
    fn new(bytes: usize) -> Buffer {
        let bytes = bytes.max(ENTRY_BYTES);
        Buffer { rid: device().storage_buffer_create(bytes as u32), bytes }
    }

    fn write<T: Pod>(&self, offset: usize, items: &[T]) {
        if !items.is_empty() {
            let bytes = PackedByteArray::from(cast_slice::<T, u8>(items));
            device().buffer_update(self.rid, offset as u32, bytes.len() as u32, &bytes);
        }
    }

    fn replace<T: Pod>(&mut self, items: &[T]) {
        if size_of_val(items) > self.bytes {
            *self = Buffer::new(size_of_val(items).next_power_of_two());
        }
        self.write(0, items);
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        device().free_rid(self.rid);
    }
}

/// One indirect MultiMesh, and its instance in the world.
struct List {
    instance: Rid,
    multimesh: Rid,
    surfaces: u32,
    commands: Rid,
    /// A uniform set that holds only `commands`.
    witness: Rid,
}

impl List {
    fn new((mesh, surfaces): (Rid, u32), capacity: usize, casting: ShadowCastingSetting, counter: Kernel) -> List {
        let mut server = RenderingServer::singleton();
        let (multimesh, format) = (server.multimesh_create(), MultimeshTransformFormat::TRANSFORM_3D);
        let allocation = server.multimesh_allocate_data_ex(multimesh, capacity as i32, format);
        allocation.custom_data_format(true).use_indirect(true).done();
        server.multimesh_set_custom_aabb(multimesh, EVERYWHERE);
        server.multimesh_set_mesh(multimesh, mesh);
        let instance = create_instance(multimesh, casting);
        // The draw commands hold the index counts of the whole mesh, so none of its coarser levels may be picked.
        server.instance_geometry_set_lod_bias(instance, 1e9);
        let commands = server.multimesh_get_command_buffer_rd_rid(multimesh);
        let witness = counter.bind(&mut device(), 1, [(UniformType::STORAGE_BUFFER, commands)]);
        List { instance, multimesh, surfaces, commands, witness }
    }
}

impl Drop for List {
    fn drop(&mut self) {
        free_all(&[self.instance, self.multimesh]);
        // The engine leaks a MultiMesh's command buffer. If it ever frees it, the set goes too, and says so.
        if device().uniform_set_is_valid(self.witness) {
            device().free_rid(self.commands);
        }
    }
}

struct Layer {
    instances: Buffer,
    rows: Buffer,
    tiles: usize,
    page_size: usize,
    capacity: usize,
    /// Seen and near, seen and far, casting and near, casting and far.
    lists: [Option<List>; 4],
    /// The kit and capacity that `lists` were made for.
    made_for: Option<(Kit, usize)>,
    placement: Option<(Setting, Transform3D)>,
    bindings: Rid,
}

impl Layer {
    fn new() -> Layer {
        Layer {
            instances: Buffer::new(0),
            rows: Buffer::new(0),
            tiles: 0,
            page_size: 0,
            capacity: 0,
            lists: Default::default(),
            made_for: None,
            placement: None,
            bindings: Rid::Invalid,
        }
    }

    fn stock(&mut self, Delivery { room, page_size, fresh, rows }: Delivery) {
        if set(&mut self.capacity, room * page_size) {
            let old = std::mem::replace(&mut self.instances, Buffer::new(self.capacity * size_of::<Packed>()));
            device().buffer_copy(old.rid, self.instances.rid, 0, 0, old.bytes.min(self.instances.bytes) as u32);
        }
        for Stored { tile, row } in &fresh {
            let (pages, mut rest) = (&row.pages[..tile.instances.len().div_ceil(page_size)], &tile.instances[..]);
            for run in pages.chunk_by(|page, next| page + 1 == *next) {
                let part = rest.split_off(..rest.len().min(run.len() * page_size)).expect("it is no longer than that");
                self.instances.write(run[0] as usize * page_size * size_of::<Packed>(), part);
            }
        }
        self.rows.replace::<Row>(&rows);
        (self.tiles, self.page_size) = (rows.len(), page_size);
    }

    /// An indirect MultiMesh cannot be resized, so each capacity has new ones.
    fn fit(&mut self, kit: Kit, counter: Kernel) {
        if set(&mut self.made_for, Some((kit, self.capacity))) {
            if device().uniform_set_is_valid(self.bindings) {
                device().free_rid(self.bindings);
            }
            (self.lists, self.placement) = (Default::default(), None);
            self.lists = [0, 1, 2, 3].map(|index| {
                let mesh = kit.surfaces[index % 2].filter(|_| self.capacity > 0 && (index < 2 || kit.casts))?;
                let casting = if index < 2 { ShadowCastingSetting::OFF } else { ShadowCastingSetting::SHADOWS_ONLY };
                Some(List::new(mesh, self.capacity, casting, counter))
            });
        }
    }

    fn place(&mut self, (setting, transform): (Setting, Transform3D), has_jumped: bool) {
        let is_new = self.placement.replace((setting, transform)).is_none_or(|(old, _)| old != setting);
        let mut server = RenderingServer::singleton();
        for list in self.lists.iter().flatten() {
            if is_new {
                setting.apply(list.instance);
            }
            // Even if it is the same: work on the device alone does not make the editor redraw.
            server.instance_set_transform(list.instance, transform);
            if has_jumped || is_new {
                server.instance_teleport(list.instance);
            }
        }
    }
}

/// Owns everything that a planet's scatter has on the rendering server.
pub struct Rig {
    culler: Kernel,
    counter: Kernel,
    frame: Buffer,
    tree: Buffer,
    counts: Buffer,
    count_bindings: Rid,
    /// Bound in place of a list that does not exist.
    spare: Buffer,
    layers: BTreeMap<u64, Layer>,
}

impl Rig {
    pub fn new(Kernels { culler, counter }: Kernels) -> Rig {
        let counts = Buffer::new(0);
        Rig {
            culler,
            counter,
            frame: Buffer::new(0),
            tree: Buffer::new(0),
            count_bindings: counter.bind(&mut device(), 0, [(UniformType::STORAGE_BUFFER, counts.rid)]),
            counts,
            spare: Buffer::new(0),
            layers: BTreeMap::new(),
        }
    }

    /// `sheets` are the server's textures of the ground, once it has any.
    pub fn run(&mut self, job: Job, sheets: Option<[Rid; 3]>) {
        self.layers.retain(|id, _| job.ids.contains(id));
        self.frame.replace(&job.frame);
        job.tree.iter().for_each(|tree| self.tree.replace(tree));
        for LayerJob { id, kit, placement, delivery, constants, invalidates_shadows } in job.layers {
            let mut layer = self.layers.remove(&id).unwrap_or_else(Layer::new);
            delivery.into_iter().for_each(|delivery| layer.stock(delivery));
            layer.fit(kit, self.counter);
            layer.place(placement, job.has_jumped);
            if let Some((constants, sheets)) = constants.zip(sheets) {
                self.cull(&mut layer, constants, sheets);
            }
            if invalidates_shadows {
                layer.lists[2..].iter().flatten().for_each(|list| invalidate_shadows(list.instance));
            }
            self.layers.insert(id, layer);
        }
    }

    fn cull(&self, layer: &mut Layer, constants: [u32; 8], sheets: [Rid; 3]) {
        let mut device = device();
        device.buffer_clear(self.counts.rid, 0, self.counts.bytes as u32);
        let lists = || (0..).zip(&layer.lists).filter_map(|(index, list): (u32, _)| Some((index, list.as_ref()?)));
        if layer.tiles > 0 {
            if !device.uniform_set_is_valid(layer.bindings) {
                layer.bindings = self.bind(layer, sheets);
            }
            let rest = [layer.page_size as u32, lists().map(|(index, _)| 1 << index).sum(), 0, 0];
            let groups = [layer.tiles as u32, PAGES_IN_A_TILE as u32];
            self.culler.run(&mut device, &[layer.bindings], &[&constants[..], &rest].concat(), groups);
        }
        for (index, list) in lists() {
            self.counter.run(&mut device, &[self.count_bindings, list.witness], &[index; 4], [list.surfaces, 1]);
        }
    }

    fn bind(&self, layer: &Layer, sheets: [Rid; 3]) -> Rid {
        let server = RenderingServer::singleton();
        let textures = [Sheet::Records, Sheet::Vertices]
            .map(|sheet| (UniformType::TEXTURE, server.texture_get_rd_texture(sheets[sheet as usize])));
        let own = [&self.tree, &self.frame, &layer.rows, &layer.instances, &self.counts].map(|buffer| buffer.rid);
        let entries = |list: &List| server.multimesh_get_buffer_rd_rid(list.multimesh);
        let lists = layer.lists.iter().map(|list| list.as_ref().map_or(self.spare.rid, entries));
        let buffers = own.into_iter().chain(lists).map(|rid| (UniformType::STORAGE_BUFFER, rid));
        self.culler.bind(&mut device(), 0, textures.into_iter().chain(buffers))
    }

    pub fn hide(&mut self) {
        for layer in self.layers.values_mut() {
            if let Some((setting, transform)) = layer.placement {
                layer.place((Setting { scenario: Rid::Invalid, ..setting }, transform), false);
            }
        }
    }
}
