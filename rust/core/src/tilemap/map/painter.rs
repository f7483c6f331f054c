//! Keeps a [`Map`] in step with its layers, and notes which cells change.

use std::cmp::Reverse;
use std::sync::Arc;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::art::is_drawn;
use super::grid::{BLANK, Block, Grid, cell_of, index_of, key_of};
use super::piece::{Drawing, Piece, Role};
use super::{Map, RING, Stack, Tile};
use crate::tilemap::Area;

/// Which tile a cell holds: its source, atlas x, atlas y and alternative.
pub type Code = [u16; 4];
/// Gives the tile for a code, or `None` if there is none to draw.
pub(super) type Describe<'a> = &'a mut dyn FnMut(Code) -> Option<Tile>;

/// Cells that are looked at to find the commonest ground.
const POLLED: usize = 4096;

#[derive(Default)]
struct Layer {
    /// Indices into `Painter::tiles`.
    grid: Grid,
    known: FxHashMap<Code, u32>,
}

pub struct Painter {
    pub(super) map: Arc<Map>,
    layers: FxHashMap<u16, Layer>,
    /// The pieces of each tile. The first is no tile.
    tiles: Vec<Vec<Arc<Piece>>>,
    /// A tile that was only recoloured is found here, and so stays what it was.
    tile_numbers: FxHashMap<u64, u32>,
    /// For each of the map's stacks, its pieces with the hidden ones.
    contents: Vec<Vec<Arc<Piece>>>,
    stack_numbers: FxHashMap<Vec<u64>, u32>,
    /// The stack that adding or removing a piece leads to.
    toggles: FxHashMap<(u32, u64), u32>,
    ground_code: Option<Code>,
    ground_colors: Vec<[u8; 4]>,
    /// By block.
    pub(super) changes: FxHashMap<IVec2, Area>,
    /// The map's `outline_version` and the ring's width when its claim was last worked out.
    pub(super) claimed: (u64, i32),
}

impl Painter {
    pub fn new(cell_size: IVec2) -> Painter {
        Painter {
            map: Arc::new(Map { cell_size, ..Map::default() }),
            layers: FxHashMap::default(),
            tiles: vec![Vec::new()],
            tile_numbers: FxHashMap::default(),
            contents: vec![Vec::new()],
            stack_numbers: FxHashMap::from_iter([(Vec::new(), 0)]),
            toggles: FxHashMap::default(),
            ground_code: None,
            ground_colors: Vec::new(),
            changes: FxHashMap::default(),
            claimed: (0, 0),
        }
    }

    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    /// The cells that changed since the last call.
    pub fn take_changes(&mut self) -> Vec<Area> {
        if self.changes.is_empty() {
            return Vec::new();
        }
        let map = Arc::make_mut(&mut self.map);
        self.changes.keys().for_each(|&key| map.grid.drop_if_blank(key));
        if self.changes.values().any(|area| map.bounds.grown(-1).union(*area) != map.bounds.grown(-1)) {
            map.bounds = map.grid.bounds(|stack| map.stacks[stack as usize].is_on_map);
        }
        std::mem::take(&mut self.changes).into_values().collect()
    }

    /// After this, each code is described again when it is next read. Layers from `layer_count` on are emptied.
    pub fn forget_tiles(&mut self, layer_count: u16) {
        let gone: Vec<u16> = self.layers.keys().copied().filter(|index| (layer_count..RING).contains(index)).collect();
        gone.into_iter().for_each(|index| self.replace(index, [], &mut |_| None));
        self.layers.values_mut().for_each(|layer| layer.known.clear());
        self.ground_colors.clear();
    }

    /// Whether most of the tiles that it holds are no longer used, so that a new painter would be smaller.
    pub fn is_cluttered(&self) -> bool {
        self.tiles.len() > 1024 + 4 * self.layers.values().map(|layer| layer.known.len()).sum::<usize>()
    }

    pub fn bytes(&self) -> usize {
        let pieces = self.tiles.iter().flatten().map(|piece| size_of::<Piece>() + piece.art.labels.values.len());
        pieces.sum::<usize>() + self.map.grid.bytes() + self.layers.values().map(|l| l.grid.bytes()).sum::<usize>()
    }

    /// Takes a whole layer, as `TileMapLayer.tile_map_data` holds it. Layer 0 must be read first.
    pub fn read(&mut self, layer: u16, data: &[u8], describe: Describe) {
        let records = data.get(2..).unwrap_or_default().as_chunks::<12>().0;
        let decode = |record: &[u8; 12]| {
            let [x, y, code @ ..] = bytemuck::cast::<_, [u16; 6]>(*record).map(u16::from_le);
            (IVec2::new((x as i16).into(), (y as i16).into()), code)
        };
        // A cell that was erased in this frame is still listed, with no source.
        let is_used = |(_, code): &(IVec2, Code)| code[0] != u16::MAX;
        if layer == 0 && self.ground_colors.is_empty() {
            let polled = records.iter().step_by(records.len() / POLLED + 1).map(decode).filter(is_used);
            self.elect_ground(polled.map(|(_, code)| code), describe);
        }
        self.replace(layer, records.iter().map(decode).filter(is_used), describe);
    }

    fn elect_ground(&mut self, codes: impl Iterator<Item = Code>, describe: Describe) {
        let mut votes = FxHashMap::<Code, usize>::default();
        codes.for_each(|code| *votes.entry(code).or_default() += 1);
        let mut ranked: Vec<_> = votes.into_iter().collect();
        ranked.sort_by_key(|&(code, votes)| (Some(code) != self.ground_code, Reverse(votes), code));
        let elected = ranked.into_iter().find_map(|(code, _)| {
            let tile = describe(code)?;
            let drawing = Drawing::new(&tile, 0, &[]);
            let piece = drawing.cut(self.map.cell_size).pop().filter(|p| p.role == Role::Flat && p.is_opaque)?;
            Some((code, piece, drawing.pixels.values))
        });
        let piece = elected.map(|(code, piece, mut colors)| {
            colors.retain(|&color| is_drawn(color));
            colors.sort_unstable();
            colors.dedup();
            (self.ground_code, self.ground_colors) = (Some(code), colors);
            self.layers.values_mut().for_each(|layer| layer.known.clear());
            piece
        });
        if piece.as_ref().map(|piece| piece.id) != self.map.ground.as_ref().map(|piece| piece.id) {
            Arc::make_mut(&mut self.map).ground = piece;
            self.changes.insert(IVec2::MAX, Area::ALL);
        }
    }

    /// Makes `cells` all that a layer holds.
    pub fn replace(&mut self, layer: u16, cells: impl IntoIterator<Item = (IVec2, Code)>, describe: Describe) {
        let (mut grid, mut last_tile) = (Grid::default(), None);
        let mut spare = BLANK;
        let (mut key, mut block): (IVec2, &mut Block) = (IVec2::MAX, &mut spare);
        for (cell, code) in cells {
            let tile = match last_tile {
                Some((last, tile)) if last == code => tile,
                _ => last_tile.insert((code, self.number_of(layer, code, describe))).1,
            };
            if key != key_of(cell) {
                (key, block) = (key_of(cell), grid.block_mut(key_of(cell)));
            }
            block[index_of(cell)] = tile;
        }
        let old = std::mem::take(&mut self.layers.entry(layer).or_default().grid);
        for &key in grid.blocks.keys().chain(old.blocks.keys().filter(|key| !grid.blocks.contains_key(key))) {
            self.repaint(key, old.block(key), grid.block(key));
        }
        self.layers.entry(layer).or_default().grid = grid;
    }

    /// Takes one cell of a layer.
    pub fn set(&mut self, layer: u16, cell: IVec2, code: Option<Code>, describe: Describe) {
        let tile = code.map_or(0, |code| self.number_of(layer, code, describe));
        let grid = &mut self.layers.entry(layer).or_default().grid;
        let old = grid.get(cell);
        if old != tile {
            grid.block_mut(key_of(cell))[index_of(cell)] = tile;
            grid.drop_if_blank(key_of(cell));
            [old, tile].into_iter().for_each(|tile| self.toggle_tile(cell, tile));
        }
    }

    fn number_of(&mut self, layer: u16, code: Code, describe: Describe) -> u32 {
        let known = &mut self.layers.entry(layer).or_default().known;
        *known.entry(code).or_insert_with(|| {
            let Some(tile) = describe(code) else { return 0 };
            let drawing = Drawing::new(&tile, layer, &self.ground_colors);
            *self.tile_numbers.entry(drawing.id).or_insert_with(|| {
                self.tiles.push(drawing.cut(self.map.cell_size));
                self.tiles.len() as u32 - 1
            })
        })
    }

    fn repaint(&mut self, key: IVec2, old: &Block, new: &Block) {
        if old == new {
            return;
        }
        // Most tiles stay in their cell. Those are done in a copy of the block, with no look-up of their own.
        let (mut stacks, mut changed, mut last) = (*self.map.grid.block(key), Area::EMPTY, None);
        let mut others = Vec::new();
        for index in (0..old.len()).filter(|&index| old[index] != new[index]) {
            let cell = cell_of(key, index);
            for tile in [old[index], new[index]].into_iter().filter(|&tile| tile != 0) {
                let from = (stacks[index], tile);
                stacks[index] = match (last, &self.tiles[tile as usize][..]) {
                    (Some((last, to)), _) if last == from => to,
                    (_, [piece]) if piece.reach == IVec2::ZERO => last.insert((from, self.toggled(from.0, tile, 0))).1,
                    _ => {
                        others.push((cell, tile));
                        continue;
                    }
                };
                changed = changed.union(Area::of(cell));
            }
        }
        if !changed.is_empty() {
            *Arc::make_mut(&mut self.map).grid.block_mut(key) = stacks;
            self.note_change(changed);
        }
        others.into_iter().for_each(|(cell, tile)| self.toggle_tile(cell, tile));
    }

    pub(super) fn note_change(&mut self, area: Area) {
        let noted = self.changes.entry(key_of(area.min)).or_default();
        *noted = noted.union(area);
    }

    /// Draws a tile at a cell, or rubs it out if it is there.
    fn toggle_tile(&mut self, cell: IVec2, tile: u32) {
        for part in 0..self.tiles[tile as usize].len() {
            let cell = cell + self.tiles[tile as usize][part].reach;
            let stack = self.toggled(self.map.grid.get(cell), tile, part);
            Arc::make_mut(&mut self.map).grid.block_mut(key_of(cell))[index_of(cell)] = stack;
            self.note_change(Area::of(cell));
        }
    }

    fn toggled(&mut self, stack: u32, tile: u32, part: usize) -> u32 {
        let (piece, map) = (&self.tiles[tile as usize][part], Arc::make_mut(&mut self.map));
        let toggled = *self.toggles.entry((stack, piece.id)).or_insert_with(|| {
            let mut pieces = self.contents[stack as usize].clone();
            if pieces.extract_if(.., |held| held.id == piece.id).count() == 0 {
                pieces.push(piece.clone());
            }
            // Within a layer, the tile that stands further south is drawn later.
            pieces.sort_by_key(|piece| (piece.layer, Reverse(piece.reach.y), Reverse(piece.reach.x), piece.id));
            *self.stack_numbers.entry(pieces.iter().map(|piece| piece.id).collect()).or_insert_with(|| {
                map.stacks.push(Arc::new(Stack::new(&pieces)));
                self.contents.push(pieces);
                self.contents.len() as u32 - 1
            })
        });
        let seen = |stack: u32| (map.stacks[stack as usize].is_on_map, map.stacks[stack as usize].is_water());
        if piece.layer != RING && seen(stack) != seen(toggled) {
            map.outline_version += 1;
        }
        toggled
    }
}
