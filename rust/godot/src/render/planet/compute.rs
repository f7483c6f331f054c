//! The store of Forward+ and Mobile: a compute job fills the sheets and two indirect MultiMeshes.

use crate::render::common::atlas_format::{get_sheet_format, get_sheet_usage};
use celestial_core::planet::streaming::Stage;
use celestial_core::planet::tile::{Layout, Sheet, last_mip, mip_corner};
use godot::classes::rendering_device::{TextureType, UniformType};
use godot::classes::rendering_server::TextureLayeredType;
use godot::classes::{RdTextureFormat, RdTextureView, RenderingServer};
use godot::prelude::*;

use super::batch::{copies_of, pack, recipes_of};
use super::canvas::Store;
use crate::gpu::device::{Kernel, main_device as device};
use crate::render::common::instances::free_all;
use crate::render::common::kernels::BuiltInKernel;

pub struct ComputeStore {
    copier: Kernel,
    allocation: Option<Allocation>,
}

impl ComputeStore {
    /// `None` where the stage kernel is unavailable.
    pub fn new() -> Option<ComputeStore> {
        Some(ComputeStore { copier: BuiltInKernel::Stage.load()?, allocation: None })
    }
}

struct Allocation {
    layers: usize,
    images: [Rid; 3],
    /// The server's handles to `images`.
    textures: [Rid; 3],
    staging: Rid,
    bindings: Rid,
    baker_bindings: Option<Rid>,
    /// The MultiMeshes' command buffers, each with a uniform set that holds only it.
    commands: [(Rid, Rid); 2],
}

impl Store for ComputeStore {
    fn is_indirect(&self) -> bool {
        true
    }

    fn allocate(&mut self, layout: &Layout, room: usize, keep: bool, multimeshes: [Rid; 2]) -> [Rid; 3] {
        let (mut server, mut device) = (RenderingServer::singleton(), device());
        let copier = self.copier;
        let (old, layers) = (self.allocation.take().filter(|_| keep), room / layout.per_layer());
        let images = Sheet::ALL.map(|sheet| {
            let cell = sheet.cell(&layout.lattice);
            let (width, height) = (cell.width * layout.columns, cell.height * layout.columns);
            let image = create_sheet(sheet, width, height, layers);
            for (old, layer) in old.iter().flat_map(|old| (0..old.layers as u32).map(move |layer| (old, layer))) {
                let (corner, size) = (Vector3::ZERO, Vector3::new(width as real, height as real, 1.0));
                device.texture_copy(old.images[sheet as usize], image, corner, corner, size, 0, 0, layer, layer);
            }
            image
        });
        let textures = images
            .map(|image| server.texture_rd_create_ex(image).layer_type(TextureLayeredType::LAYERED_2D_ARRAY).done());

        let staging = device.storage_buffer_create(layout.staging_bytes as u32);
        let commands = multimeshes.map(|multimesh| server.multimesh_get_command_buffer_rd_rid(multimesh));
        let instances = multimeshes.map(|multimesh| server.multimesh_get_buffer_rd_rid(multimesh));
        let buffer = |rid: Rid| (UniformType::STORAGE_BUFFER, rid);
        let sheets = images.map(|image| (UniformType::IMAGE, image));
        let bindings =
            copier.bind(&mut device, 0, [buffer(staging)].into_iter().chain(sheets).chain(instances.map(buffer)));
        let commands =
            [0, 1].map(|list| (commands[list], copier.bind(&mut device, 1 + list as u32, [buffer(commands[list])])));
        self.allocation =
            Some(Allocation { layers, images, textures, staging, bindings, baker_bindings: None, commands });
        textures
    }

    fn write(&mut self, stage: &Stage) {
        let Some(allocation) = &mut self.allocation else { return };
        let (mut device, layout, copier) = (device(), &stage.layout, self.copier);
        let cells = Sheet::ALL.map(|sheet| sheet.cell(&layout.lattice));
        let largest = cells.iter().map(|cell| cell.width * cell.height).fold(1, usize::max);
        let group_count = largest.div_ceil(4096) as u32;
        pack(copies_of(stage), layout.staging_bytes, |batch| {
            let sizes = cells.iter().flat_map(|cell| [cell.width as u32, cell.height as u32]);
            let constants: Vec<u32> =
                sizes.chain([layout.columns as u32, batch.first_task_word, group_count, 0, 0, 0]).collect();
            device.buffer_update(allocation.staging, 0, batch.bytes.len() as u32, &batch.bytes);
            let sets = [allocation.bindings, allocation.commands[0].1, allocation.commands[1].1];
            copier.run(&mut device, &sets, &constants, [batch.tasks, group_count]);
        });
        pack(recipes_of(stage), layout.staging_bytes, |batch| {
            let baker = BuiltInKernel::NoiseTile.load().expect("tiles have recipes only if `has_gpu_noise`");
            let resources = [
                (UniformType::STORAGE_BUFFER, allocation.staging),
                (UniformType::IMAGE, allocation.images[Sheet::Texels as usize]),
            ];
            let set = *allocation.baker_bindings.get_or_insert_with(|| baker.bind(&mut device, 0, resources));
            device.buffer_update(allocation.staging, 0, batch.bytes.len() as u32, &batch.bytes);
            let (cell, tile_res) = (cells[Sheet::Texels as usize], layout.lattice.tile_res);
            for level in 0..=last_mip(tile_res) {
                let (from, to, res) =
                    (mip_corner(tile_res, level.max(1) - 1), mip_corner(tile_res, level), tile_res >> level);
                let first_task = batch.first_task_word as usize;
                let constants =
                    [cell.width, cell.height, from.0, from.1, to.0, to.1, res, layout.columns, first_task, level, 0, 0];
                let groups = [(res + 1).pow(2).div_ceil(64) as u32, batch.tasks];
                baker.run(&mut device, &[set], &constants.map(|word| word as u32), groups);
            }
        });
    }
}

/// Its MultiMeshes must have been freed.
impl Drop for Allocation {
    fn drop(&mut self) {
        let mut device = device();
        // The engine leaks a MultiMesh's command buffer. If it ever frees it, the set goes too, and says so.
        for (buffer, witness) in self.commands {
            if device.uniform_set_is_valid(witness) {
                device.free_rid(buffer);
            }
        }
        free_all(&self.textures);
        self.images.into_iter().chain([self.staging]).for_each(|rid| device.free_rid(rid));
    }
}

fn create_sheet(sheet: Sheet, width: usize, height: usize, layers: usize) -> Rid {
    let mut format = RdTextureFormat::new_gd();
    format.set_format(get_sheet_format(sheet));
    format.set_texture_type(TextureType::TYPE_2D_ARRAY);
    format.set_width(width as u32);
    format.set_height(height as u32);
    format.set_array_layers(layers as u32);
    format.set_usage_bits(get_sheet_usage());
    device().texture_create(&format, &RdTextureView::new_gd())
}
