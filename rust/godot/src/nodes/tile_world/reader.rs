//! Follows a source: its layers, their cells, and their tile sets.

use std::time::{Duration, Instant};

use celestial_core::tilemap::Area;
use celestial_core::tilemap::map::{Border, Code, Neighbour, Painter};
use glam::IVec2;
use godot::classes::{Engine, TileSetAtlasSource};
use godot::prelude::*;

use super::atlases::{Atlases, chain_of};
use super::layers::{self, Layer, widen_cell};
use super::tiles::Describer;
use crate::resources::CelestialTileProfile;
use crate::util::signals::Connections;

/// A layer with this many cells is too slow to compare in every frame.
const WATCHED_CELLS: usize = 10_000;
const BYTES_PER_CELL: usize = 12;
/// What `tile_layer.gd` emits.
const CELLS_CHANGED: &str = "cells_changed";

/// Takes the signals, so that none finds the node borrowed.
#[derive(GodotClass)]
#[class(init, tool, internal, rename = CelestialTileInbox)]
struct Inbox {
    has_new_tiles: bool,
    /// By the layer's index.
    cells: Vec<(usize, Array<Vector2i>)>,
}

#[godot_api]
impl Inbox {
    #[func]
    fn note_tiles(&mut self) {
        self.has_new_tiles = true;
    }

    #[func]
    fn note_cells(&mut self, cells: Array<Vector2i>, layer: i64) {
        self.cells.push((layer as usize, cells));
    }
}

/// A layer's cells as they were last read.
#[derive(Default)]
struct Seen {
    /// `None` if it is not watched, or if single cells were read since.
    data: Option<PackedByteArray>,
    count: usize,
    /// A very large layer in the editor is compared less often than every frame.
    rests_until: Option<Instant>,
}

pub struct Reader {
    pub painter: Painter,
    pub atlases: Atlases,
    /// Whether the painter was replaced, so that nothing built from the last one holds.
    pub has_restarted: bool,
    /// Counts the times that tiles had to be described anew.
    pub revision: u64,
    layers: Vec<Layer>,
    seen: Vec<Seen>,
    profile: Option<Gd<CelestialTileProfile>>,
    layer_problems: Vec<String>,
    tile_problems: Vec<String>,
    /// Before the inbox, which must outlive them.
    connections: Connections,
    inbox: Gd<Inbox>,
}

impl Default for Reader {
    fn default() -> Reader {
        Reader {
            painter: Painter::new(IVec2::splat(16)),
            atlases: Atlases::default(),
            has_restarted: false,
            revision: 0,
            layers: Vec::new(),
            seen: Vec::new(),
            profile: None,
            layer_problems: Vec::new(),
            tile_problems: Vec::new(),
            connections: Connections::default(),
            inbox: Inbox::new_gd(),
        }
    }
}

impl Reader {
    pub fn problems(&self) -> impl Iterator<Item = &String> {
        self.layer_problems.iter().chain(&self.tile_problems)
    }

    pub fn bytes(&self) -> usize {
        let copies = self.seen.iter().flat_map(|seen| &seen.data).map(PackedByteArray::len);
        self.painter.bytes() + self.atlases.bytes() + copies.sum::<usize>()
    }

    /// Whether a signal has told of a change that is not read yet.
    pub fn has_mail(&self) -> bool {
        let inbox = self.inbox.bind();
        inbox.has_new_tiles || !inbox.cells.is_empty()
    }

    pub fn forget_tiles(&mut self) {
        self.inbox.bind_mut().has_new_tiles = true;
    }

    /// Judges all art anew, as if it had never been seen.
    pub fn restart(&mut self, cell_size: IVec2) {
        (self.painter, self.has_restarted) = (Painter::new(cell_size), true);
        self.forget_tiles();
    }

    /// Catches up with all that can be noticed.
    pub fn poll(&mut self, source: Option<&Gd<Node>>, profile: Option<&Gd<CelestialTileProfile>>) {
        self.layer_problems.clear();
        let layers = source.map(|source| layers::find(source, &mut self.layer_problems)).unwrap_or_default();
        let cell_size = layers.first().map_or(self.painter.map().cell_size, Layer::cell_size);
        if cell_size != self.painter.map().cell_size || self.painter.is_cluttered() {
            self.restart(cell_size);
        }
        let (has_new_tiles, mail) = {
            let mut inbox = self.inbox.bind_mut();
            (std::mem::take(&mut inbox.has_new_tiles), std::mem::take(&mut inbox.cells))
        };
        if has_new_tiles {
            self.atlases.forget_pictures();
        }
        if has_new_tiles || layers != self.layers || profile != self.profile.as_ref() {
            (self.layers, self.profile) = (layers, profile.cloned());
            self.seen = self.layers.iter().map(|_| Seen::default()).collect();
            self.revision += 1;
            self.tile_problems.clear();
            self.painter.forget_tiles(self.layers.len() as u16);
            self.listen();
        } else {
            for (index, cells) in mail {
                self.read_cells(index, cells.len(), cells.iter_shared().map(widen_cell));
            }
        }
        let is_editor = Engine::singleton().is_editor_hint();
        for index in 0..self.layers.len() {
            let Seen { count, rests_until, .. } = self.seen[index];
            if count < WATCHED_CELLS || is_editor && rests_until.is_none_or(|time| time <= Instant::now()) {
                self.read_layer(index);
            }
        }
    }

    /// Reads those cells of every layer, or all if there are none.
    pub fn refresh(&mut self, cells: Area) {
        for index in 0..self.layers.len() {
            self.read_cells(index, if cells.is_empty() { usize::MAX } else { cells.count() }, cells.cells());
        }
    }

    fn listen(&mut self) {
        self.connections = Connections::default();
        let on_tiles = self.inbox.callable("note_tiles");
        self.profile.iter().for_each(|profile| CelestialTileProfile::watch(profile, &mut self.connections, &on_tiles));
        for (index, Layer { node, tile_set, .. }) in self.layers.iter().enumerate() {
            self.connections.add(tile_set.clone().upcast(), "changed", on_tiles.clone());
            let sources =
                (0..tile_set.get_source_count()).filter_map(|at| tile_set.get_source(tile_set.get_source_id(at)));
            for texture in
                sources.filter_map(|source| source.try_cast::<TileSetAtlasSource>().ok()).flat_map(|s| chain_of(&s))
            {
                self.connections.add(texture.upcast(), "changed", on_tiles.clone());
            }
            self.connections.add(node.clone().upcast(), "script_changed", on_tiles.clone());
            if node.has_signal(CELLS_CHANGED) {
                let on_cells = self.inbox.callable("note_cells").bind(vslice![index as i64]);
                self.connections.add(node.clone().upcast(), CELLS_CHANGED, on_cells);
            }
        }
    }

    /// The painter, and what describes a layer's tiles to it.
    fn tools(&mut self, index: usize) -> (&mut Painter, Describer<'_>) {
        let (layer, profile) = (&self.layers[index], self.profile.as_ref());
        (&mut self.painter, Describer { layer, profile, atlases: &mut self.atlases, problems: &mut self.tile_problems })
    }

    fn read_layer(&mut self, index: usize) {
        let start = Instant::now();
        let data = self.layers[index].node.get_tile_map_data_as_array();
        let (count, time) = (data.len() / BYTES_PER_CELL, start.elapsed());
        if self.seen[index].data.as_ref().is_none_or(|seen| seen.as_slice() != data.as_slice()) {
            let (painter, mut describer) = self.tools(index);
            painter.read(index as u16, data.as_slice(), &mut |code| describer.describe(code));
        }
        let is_watched = count < WATCHED_CELLS || Engine::singleton().is_editor_hint();
        let is_slow = count > 20 * WATCHED_CELLS && time > Duration::from_millis(4);
        self.seen[index] =
            Seen { data: is_watched.then_some(data), count, rests_until: is_slow.then(|| start + 8 * time) };
    }

    fn read_cells(&mut self, index: usize, count: usize, cells: impl Iterator<Item = IVec2>) {
        // Asking for one cell takes as long as reading many in bulk.
        if count > 64 + self.seen[index].count / 8 {
            return self.read_layer(index);
        }
        self.seen[index].data = None;
        let (painter, mut describer) = self.tools(index);
        let node = &describer.layer.node;
        for cell in cells.filter(|cell| cell.to_array().iter().all(|&along| i16::try_from(along).is_ok())) {
            let at = Vector2i::new(cell.x, cell.y);
            let (source, tile) = (node.get_cell_source_id(at), node.get_cell_atlas_coords(at));
            let code: Code = [source, tile.x, tile.y, node.get_cell_alternative_tile(at)].map(|part| part as u16);
            painter.set(index as u16, cell, (source >= 0).then_some(code), &mut |code| describer.describe(code));
        }
    }

    /// The ring's tiles come from the first layer's tile set.
    pub fn set_border(&mut self, border: Border, neighbours: &[Neighbour]) {
        if self.layers.is_empty() {
            return self.painter.set_border(border, neighbours, &mut |_| None);
        }
        let (painter, mut describer) = self.tools(0);
        let describe = &mut |code| describer.describe(code).map(|tile| tile.for_border());
        painter.set_border(border, neighbours, describe);
    }
}
