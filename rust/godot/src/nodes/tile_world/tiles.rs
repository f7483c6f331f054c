//! Tells the core what a TileSet says of a tile.

use celestial_core::tilemap::Area;
use celestial_core::tilemap::map::{Code, MOST_TILE_PIXELS, Marks, Meaning, Shape, Tile, Turn};
use godot::classes::{TileData, TileSet, TileSetAtlasSource};
use godot::prelude::*;

use super::atlases::Atlases;
use super::layers::{Layer, widen_cell};
use crate::resources::{CelestialTileProfile, shape_names};

const SHAPE_LAYER: &str = "celestial_shape";
const TRANSFORMS: i32 = TileSetAtlasSource::TRANSFORM_FLIP_H
    | TileSetAtlasSource::TRANSFORM_FLIP_V
    | TileSetAtlasSource::TRANSFORM_TRANSPOSE;

pub struct Describer<'a> {
    pub layer: &'a Layer,
    pub profile: Option<&'a Gd<CelestialTileProfile>>,
    pub atlases: &'a mut Atlases,
    pub problems: &'a mut Vec<String>,
}

impl Describer<'_> {
    pub fn describe(&mut self, code: Code) -> Option<Tile> {
        self.tile(code).unwrap_or_else(|problem| {
            self.complain(problem);
            None
        })
    }

    fn complain(&mut self, problem: String) {
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    fn tile(&mut self, code: Code) -> Result<Option<Tile>, String> {
        let [id, x, y, flags] = code.map(i32::from);
        let (tile_set, coords, alternative) = (&self.layer.tile_set, Vector2i::new(x, y), flags & !TRANSFORMS);
        if !tile_set.has_source(id) {
            return Err(format!(
                "The map uses source {id}, which is missing from its TileSet. Those cells are left out."
            ));
        }
        // A scene tile has no art to stand up.
        let Some(Ok(source)) = tile_set.get_source(id).map(Gd::try_cast::<TileSetAtlasSource>) else { return Ok(None) };
        let atlas = self.atlases.of(&source).map_err(|problem| format!("Source {id} of the TileSet {problem}."))?;
        let exists = source.has_tile(coords) && source.has_alternative_tile(coords, alternative);
        let data = exists.then(|| source.get_tile_data(coords, alternative)).flatten();
        let data = data.ok_or_else(|| {
            format!("The map uses tiles that are missing from source {id}. Those cells are left out.")
        })?;
        let region = source.get_tile_texture_region(coords);
        let region = Area::new(atlas.corner + widen_cell(region.position), widen_cell(region.size));
        if region.size().max_element() > MOST_TILE_PIXELS {
            return Err(format!("Source {id} has a tile over the limit of {MOST_TILE_PIXELS} pixels. It is left out."));
        }

        let (picture, texture) = (atlas.picture.clone(), atlas.texture.clone());
        let own = Turn { transpose: data.get_transpose(), flip_h: data.get_flip_h(), flip_v: data.get_flip_v() };
        let placed = Turn {
            transpose: flags & TileSetAtlasSource::TRANSFORM_TRANSPOSE != 0,
            flip_h: flags & TileSetAtlasSource::TRANSFORM_FLIP_H != 0,
            flip_v: flags & TileSetAtlasSource::TRANSFORM_FLIP_V != 0,
        };
        let tint = data.get_modulate() * self.layer.tint;
        let origin = widen_cell(data.get_texture_origin()).map(|along| along.clamp(-32768, 32768));
        let mut marks = Marks { is_animated: source.get_tile_animation_frames_count(coords) > 1, ..self.marks(&data) };
        self.profile.iter().for_each(|profile| profile.bind().mark(id, coords, &mut marks));
        Ok(Some(Tile {
            picture,
            skin: self.atlases.skin_of(&source, coords, texture),
            region,
            separation: widen_cell(source.get_separation()),
            turn: own.then(placed),
            offset: self.layer.offset - placed.apply(origin),
            tint: [tint.r, tint.g, tint.b, 1.0].map(|channel| (channel * 255.0).round() as u8),
            marks,
            purpose: self.layer.purpose(),
        }))
    }

    fn marks(&mut self, data: &Gd<TileData>) -> Marks {
        let (tile_set, mut marks) = (&self.layer.tile_set, Marks::default());
        note_collision(tile_set, data, &mut marks);
        if data.get_terrain_set() >= 0 && data.get_terrain() >= 0 {
            let terrain = tile_set.get_terrain_name(data.get_terrain_set(), data.get_terrain());
            marks.is_water = Meaning::of(&terrain.to_string()) == Some(Meaning::Water);
        }
        for index in 0..tile_set.get_custom_data_layers_count() {
            let (name, value) =
                (tile_set.get_custom_data_layer_name(index).to_string(), data.get_custom_data_by_layer_id(index));
            let is_text = matches!(value.get_type(), VariantType::STRING | VariantType::STRING_NAME);
            let text = if is_text { value.to_string() } else { String::new() };
            if name == SHAPE_LAYER {
                marks.shape = Shape::named(&text);
                if marks.shape.is_none() && if is_text { !text.trim().is_empty() } else { value.booleanize() } {
                    self.complain(format!(
                        "`{SHAPE_LAYER}` must be text, and one of {}, not \"{value}\".",
                        shape_names()
                    ));
                }
            } else if let Some(meaning) = Meaning::of(&text).filter(|meaning| *meaning != Meaning::Walkable) {
                marks.note(meaning, true);
            } else if let Some(meaning) = Meaning::of(&name).filter(|_| !is_text) {
                marks.note(meaning, value.booleanize());
            }
        }
        marks
    }
}

fn note_collision(tile_set: &Gd<TileSet>, data: &Gd<TileData>, marks: &mut Marks) {
    for layer in 0..tile_set.get_physics_layers_count() {
        marks.could_be_blocked = true;
        for polygon in 0..data.get_collision_polygons_count(layer) {
            // In a top-down game, what can be crossed one way is an edge to jump down.
            let meaning =
                if data.is_collision_polygon_one_way(layer, polygon) { Meaning::Ledge } else { Meaning::Blocked };
            marks.note(meaning, data.get_collision_polygon_points(layer, polygon).len() >= 3);
        }
    }
}
