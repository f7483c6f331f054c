//! The store that needs no compute kernel: whole layers and plain MultiMeshes are uploaded.

use std::collections::BTreeSet;

use celestial_core::planet::streaming::Stage;
use celestial_core::planet::tile::{Layout, Sheet};
use godot::classes::image::Format;
use godot::classes::rendering_server::TextureLayeredType;
use godot::classes::{Image, RenderingServer};
use godot::prelude::*;

use super::batch::{cells_of, instance_of, lists_of};
use super::canvas::Store;
use crate::render::common::instances::{free_all, upload_instances};

#[derive(Default)]
pub struct PlainStore {
    /// A copy of each sheet's layers, since a layer can only be replaced whole.
    mirrors: [Vec<Vec<u8>>; 3],
    textures: Vec<Rid>,
    multimeshes: Vec<Rid>,
}

impl PlainStore {
    fn image(&self, layout: &Layout, sheet: Sheet, layer: usize) -> Gd<Image> {
        let cell = sheet.cell(&layout.lattice);
        let [width, height] = [cell.width, cell.height].map(|side| (side * layout.columns) as i32);
        let format = if sheet == Sheet::Texels { Format::RGBA8 } else { Format::RGBAF };
        let data = PackedByteArray::from(self.mirrors[sheet as usize][layer].as_slice());
        Image::create_from_data(width, height, false, format, &data).expect("the mirror has the image's size")
    }
}

impl Store for PlainStore {
    fn is_indirect(&self) -> bool {
        false
    }

    fn allocate(&mut self, layout: &Layout, room: usize, keep: bool, multimeshes: [Rid; 2]) -> [Rid; 3] {
        free_all(&self.textures);
        let layers = room / layout.per_layer();
        let textures = Sheet::ALL.map(|sheet| {
            let mirror = &mut self.mirrors[sheet as usize];
            mirror.truncate(if keep { layers } else { 0 });
            mirror.resize(layers, vec![0; sheet.cell(&layout.lattice).bytes() * layout.per_layer()]);
            let images: Array<_> = (0..layers).map(|layer| self.image(layout, sheet, layer)).collect();
            RenderingServer::singleton().texture_2d_layered_create(&images, TextureLayeredType::LAYERED_2D_ARRAY)
        });
        (self.textures, self.multimeshes) = (textures.to_vec(), multimeshes.to_vec());
        textures
    }

    fn write(&mut self, stage: &Stage) {
        let (mut server, layout, mut changed) = (RenderingServer::singleton(), &stage.layout, BTreeSet::new());
        for (sheet, slot, data) in cells_of(stage) {
            let (cell, [column, row, layer]) = (sheet.cell(&layout.lattice), layout.place(slot));
            let width = cell.width * cell.texel_bytes;
            let lines = self.mirrors[sheet as usize][layer].chunks_mut(width * layout.columns).skip(row * cell.height);
            lines
                .zip(data.chunks(width))
                .for_each(|(line, data)| line[column * width..][..width].copy_from_slice(data));
            changed.insert((sheet as usize, layer));
        }
        for (sheet, layer) in changed {
            server.texture_2d_update(self.textures[sheet], &self.image(layout, Sheet::ALL[sheet], layer), layer as i32);
        }
        for (list, slots) in lists_of(stage) {
            let instances: Vec<[f32; 16]> = slots.iter().copied().map(instance_of).collect();
            upload_instances(self.multimeshes[list], instances.as_flattened(), 16, stage.room);
        }
    }
}

impl Drop for PlainStore {
    fn drop(&mut self) {
        free_all(&self.textures);
    }
}
