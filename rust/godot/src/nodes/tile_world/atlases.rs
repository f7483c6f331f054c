//! The textures that tiles come from, and the animations that run over them.

use std::sync::Arc;

use crate::render::tilemap::skin::Skin;
use celestial_core::tilemap::map::Picture;
use glam::IVec2;
use godot::classes::image::Format;
use godot::classes::{AtlasTexture, CanvasTexture, Engine, ImageTexture, Texture2D, TileSetAtlasSource};
use godot::prelude::*;

use super::layers::widen_cell;
use crate::util::image::{copy_of, unpacked};

/// The length of `celestial_frames` in the shader. Later frames are not shown.
const MOST_FRAMES: i32 = 64;

pub struct Atlas {
    /// What the shader samples.
    pub texture: Gd<Texture2D>,
    /// Where the source's texture starts within that.
    pub corner: IVec2,
    pub picture: Arc<Picture>,
}

#[derive(Default)]
pub struct Atlases {
    loaded: Vec<(InstanceId, Result<Atlas, &'static str>)>,
    /// A skin keeps its number, since meshes refer to it.
    pub skins: Vec<Skin>,
}

impl Atlases {
    /// Frees the pixels. They are read again when next needed.
    pub fn forget_pictures(&mut self) {
        self.loaded.clear();
    }

    pub fn bytes(&self) -> usize {
        self.loaded.iter().flat_map(|(_, atlas)| atlas).map(|atlas| size_of_val(&atlas.picture.values[..])).sum()
    }

    /// The error says what is wrong with the source.
    pub fn of(&mut self, source: &Gd<TileSetAtlasSource>) -> Result<&Atlas, &'static str> {
        let id = source.instance_id();
        let index = self.loaded.iter().position(|(known, _)| *known == id).unwrap_or_else(|| {
            let atlas = load(source);
            for (skin, atlas) in self.skins.iter_mut().filter(|skin| skin.source == id).zip(atlas.iter().cycle()) {
                skin.texture = atlas.texture.clone();
            }
            self.loaded.push((id, atlas));
            self.loaded.len() - 1
        });
        self.loaded[index].1.as_ref().map_err(|problem| *problem)
    }

    pub fn skin_of(&mut self, source: &Gd<TileSetAtlasSource>, tile: Vector2i, texture: Gd<Texture2D>) -> u32 {
        let count = source.get_tile_animation_frames_count(tile).min(MOST_FRAMES);
        let corner = |frame| source.get_tile_texture_region_ex(tile).frame(frame).done().position;
        let mut end = 0.0;
        let frame = |frame| {
            let offset = (corner(frame) - corner(0)).to_vector2() / texture.get_size();
            end += source.get_tile_animation_frame_duration(tile, frame) / source.get_tile_animation_speed(tile);
            Vector3::new(offset.x, offset.y, end as real)
        };
        let frames: Vec<_> = (0..if count > 1 { count } else { 0 }).map(frame).collect();
        let source = source.instance_id();
        let known = self.skins.iter().position(|skin| skin.source == source && skin.frames == frames);
        known.unwrap_or_else(|| {
            self.skins.push(Skin { source, frames, texture });
            self.skins.len() - 1
        }) as u32
    }
}

/// A texture, the one that it is a view of, and so on.
pub fn chain_of(source: &Gd<TileSetAtlasSource>) -> impl Iterator<Item = Gd<Texture2D>> + use<> {
    let inner = |texture: &Gd<Texture2D>| match texture.clone().try_cast::<AtlasTexture>() {
        Ok(view) => view.get_atlas(),
        Err(texture) => texture.try_cast::<CanvasTexture>().ok()?.get_diffuse_texture(),
    };
    std::iter::successors(source.get_texture(), inner).take(8)
}

fn load(source: &Gd<TileSetAtlasSource>) -> Result<Atlas, &'static str> {
    let mut texture = chain_of(source).last().ok_or("has no texture. Assign one")?;
    let views = chain_of(source).filter_map(|texture| texture.try_cast::<AtlasTexture>().ok());
    let corner = views.map(|view| widen_cell(view.get_region().position.to_vector2i())).sum();
    let image = copy_of(&texture).ok_or("has a texture with no picture in it")?;
    let mut image = unpacked(image).ok_or("has a texture that cannot be decompressed. Import it as Lossless")?;
    image.convert(Format::RGBA8);
    // The editor would see the texture used in 3D, and import it again with lossy compression.
    if Engine::singleton().is_editor_hint() {
        texture = ImageTexture::create_from_image(&image).map_or(texture, Gd::upcast);
    }
    let values = image.get_data().as_slice().as_chunks().0.to_vec();
    Ok(Atlas { texture, corner, picture: Arc::new(Picture { size: widen_cell(image.get_size()), values }) })
}
