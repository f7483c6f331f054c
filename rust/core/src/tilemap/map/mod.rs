//! A tile map with its layers merged: for each cell, the pieces drawn on it.

mod art;
mod border;
mod grid;
mod painter;
mod piece;
mod tile;

use std::sync::Arc;

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::Area;
pub(crate) use art::{BODY, CLEAR, OUTLINE, share};
pub use border::{Border, Neighbour};
use grid::Grid;
pub(crate) use grid::{Block, index_of, key_of};
pub(crate) use grid::{SPAN, area_of};
pub use painter::{Code, Painter};
pub(crate) use piece::{Piece, Role};
pub use tile::{Marks, Meaning, Picture, Purpose, Roof, Shape, Tile, Turn};

/// The most pixels along a cell.
pub const MOST_CELL_PIXELS: i32 = 256;
/// The most pixels along a tile's art.
pub const MOST_TILE_PIXELS: i32 = 2048;
/// The layer that holds the ring of border tiles.
const RING: u16 = u16::MAX;

/// The pieces of one cell that can be seen, from the bottom up. Cells that are alike share one.
#[derive(Default)]
pub(super) struct Stack {
    pub pieces: Vec<Arc<Piece>>,
    /// Whether it is ground and nothing else, whatever its neighbours are.
    pub is_plain: bool,
    /// Whether it is the map's own, and neither empty nor border.
    pub is_on_map: bool,
    /// The topmost piece that sinks or raises the ground.
    pub leveller: Option<Arc<Piece>>,
}

impl Stack {
    fn new(all: &[Arc<Piece>]) -> Stack {
        let is_ground = |piece: &Arc<Piece>| matches!(piece.role, Role::Flat | Role::Water | Role::Ledge);
        let hides_the_rest = |index: &usize| {
            let (piece, under) = (&all[*index], &all[..*index]);
            let is_paving = piece.role == Role::Slab && under.iter().all(is_ground);
            piece.is_opaque && (is_ground(piece) || is_paving) && under.iter().all(|low| low.shift == piece.shift)
        };
        let pieces = all[(0..all.len()).rfind(hides_the_rest).unwrap_or(0)..].to_vec();
        Stack {
            is_plain: pieces.iter().all(is_ground),
            is_on_map: all.iter().any(|piece| piece.layer != RING),
            leveller: pieces.iter().rfind(|piece| matches!(piece.role, Role::Water | Role::Ledge)).cloned(),
            pieces,
        }
    }

    pub(super) fn is_water(&self) -> bool {
        self.leveller.as_ref().is_some_and(|piece| piece.role == Role::Water)
    }
}

#[derive(Clone)]
pub struct Map {
    pub cell_size: IVec2,
    /// Indices into `stacks`.
    pub(super) grid: Grid,
    pub(super) stacks: Vec<Arc<Stack>>,
    /// The commonest ground, which fills in under things that are drawn with none.
    pub(super) ground: Option<Arc<Piece>>,
    /// Cells off the map where a neighbour's water goes on from this map's.
    pub(super) open_water: FxHashSet<IVec2>,
    /// The cells that the ring would take if there were no neighbours.
    claim: Arc<FxHashSet<IVec2>>,
    /// Of the map's own cells. It may be larger, once cells were erased.
    pub bounds: Area,
    /// Changes when a neighbour would see a difference.
    pub outline_version: u64,
}

impl Default for Map {
    fn default() -> Map {
        Map {
            cell_size: IVec2::splat(16),
            grid: Grid::default(),
            stacks: vec![Arc::new(Stack::new(&[]))],
            ground: None,
            open_water: FxHashSet::default(),
            claim: Arc::default(),
            bounds: Area::EMPTY,
            outline_version: 0,
        }
    }
}

impl Map {
    pub(super) fn stack(&self, cell: IVec2) -> &Stack {
        &self.stacks[self.grid.get(cell) as usize]
    }

    pub fn may_have_water(&self) -> bool {
        self.stacks.iter().any(|stack| stack.is_water())
    }

    /// The keys of the chunks that have anything in them.
    pub fn chunks(&self) -> impl ExactSizeIterator<Item = IVec2> {
        self.grid.blocks.keys().copied()
    }
}
