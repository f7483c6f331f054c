//! The layers under a source, in the order that they are drawn.

use celestial_core::tilemap::map::{MOST_CELL_PIXELS, Purpose};
use glam::IVec2;
use godot::classes::tile_set::TileShape;
use godot::classes::{TileMapLayer, TileSet};
use godot::prelude::*;

/// Further offsets than this are surely mistakes, and would leave the range of cells.
const MOST_OFFSET: real = 1e6;

/// All about a layer that its tiles' looks depend on.
#[derive(Clone)]
pub struct Layer {
    pub node: Gd<TileMapLayer>,
    pub tile_set: Gd<TileSet>,
    pub name: StringName,
    /// From the source, in pixels.
    pub offset: IVec2,
    pub tint: Color,
    z_index: i32,
}

impl PartialEq for Layer {
    /// Unlike `==` on the nodes, this is safe when one has been freed.
    fn eq(&self, other: &Layer) -> bool {
        let look = |layer: &Layer| {
            (layer.node.instance_id_unchecked(), layer.tile_set.instance_id(), layer.offset, layer.tint)
        };
        look(self) == look(other) && self.name == other.name
    }
}

impl Layer {
    pub fn purpose(&self) -> Purpose {
        Purpose::of(&self.name.to_string())
    }

    pub fn cell_size(&self) -> IVec2 {
        widen_cell(self.tile_set.get_tile_size())
    }
}

pub fn widen_cell(cell: Vector2i) -> IVec2 {
    IVec2::new(cell.x, cell.y)
}

/// Layers that cannot be stood up are left out, each with a line in `problems`.
pub fn find(source: &Gd<Node>, problems: &mut Vec<String>) -> Vec<Layer> {
    let below = source.find_children_ex("*").type_("TileMapLayer").owned(false).done();
    let mut nodes: Vec<Gd<TileMapLayer>> =
        [source.clone()].into_iter().chain(below.iter_shared()).filter_map(|node| node.try_cast().ok()).collect();
    if nodes.is_empty() {
        let remedy = if source.is_class("TileMap") { "Extract its layers as nodes first" } else { "Point it at one" };
        problems.push(format!("`source` ({}) is no TileMapLayer, and has none below it. {remedy}.", source.get_name()));
    }
    // A hidden layer among visible ones is not meant to be seen. With all hidden, it is the 2D picture that is not.
    let is_any_visible = nodes.iter().any(|node| node.is_visible() && node.is_enabled());
    nodes.retain(|node| node.is_enabled() && (node.is_visible() || !is_any_visible));
    let mut layers: Vec<Layer> = nodes
        .into_iter()
        .filter_map(|node| layer_of(node, source).map_err(|problem| problems.push(problem)).ok())
        .collect();
    layers.sort_by_key(|layer| layer.z_index);
    let size = layers.first().map(Layer::cell_size).unwrap_or_default();
    for odd in layers.extract_if(.., |layer| layer.cell_size() != size) {
        let (name, own) = (&odd.name, odd.cell_size());
        problems.push(format!(
            "Layer {name} has a tile size of {own}, and the first layer {size}. Give it a node of its own."
        ));
    }
    layers
}

fn layer_of(node: Gd<TileMapLayer>, source: &Gd<Node>) -> Result<Layer, String> {
    let name = node.get_name();
    let tile_set = node.get_tile_set().ok_or_else(|| format!("Layer {name} has no TileSet. Assign its `tile_set`."))?;
    let shape = match tile_set.get_tile_shape() {
        TileShape::SQUARE => None,
        TileShape::ISOMETRIC => Some("isometric"),
        TileShape::HEXAGON => Some("hexagonal"),
        _ => Some("half-offset"),
    };
    if let Some(shape) = shape {
        return Err(format!("Layer {name} is {shape}. Only maps of square or rectangular tiles can be stood up."));
    }
    if widen_cell(tile_set.get_tile_size()).max_element() > MOST_CELL_PIXELS {
        return Err(format!("Layer {name} has a tile size over the limit of {MOST_CELL_PIXELS} pixels."));
    }
    let (mut offset, mut tint, mut z_index) = (Vector2::ZERO, node.get_self_modulate(), 0);
    let line = std::iter::successors(Some(node.clone().upcast::<Node>()), |node| node.get_parent());
    for item in line.take_while(|node| node != source).filter_map(|node| node.try_cast::<Node2D>().ok()) {
        (offset, tint, z_index) =
            (offset + item.get_position(), tint * item.get_modulate(), z_index + item.get_z_index());
    }
    if !offset.is_finite() || offset.length() > MOST_OFFSET {
        return Err(format!("Layer {name} is at {offset}, over the limit of {MOST_OFFSET} pixels from the source."));
    }
    Ok(Layer { node, tile_set, name, offset: widen_cell(offset.round().to_vector2i()), tint, z_index })
}
