//! Which cells are part of a volume.

use glam::{IVec2, Vec3};

use super::Survey;
use super::runs::{MOST_ROWS, differ};
use crate::tilemap::area::{Area, EAST, NORTH, SOUTH, STEPS, WEST, opposite};
use crate::tilemap::map::{Piece, Role};

/// A patch of slabs that is wider or deeper than this is paving.
const LARGEST_SLAB: IVec2 = IVec2::new(24, MOST_ROWS);
/// The share of an edge along which a piece must go on into the next, to be one with it.
const WIDE: f32 = 0.4;

impl<'m> Survey<'m> {
    /// The place in the cell's stack of the piece that a volume shows there.
    #[inline]
    pub(crate) fn block_index(&mut self, cell: IVec2) -> Option<usize> {
        let stack = self.stack(cell);
        let could_be = |piece: &Piece| match piece.role {
            Role::Block | Role::Slab => true,
            Role::Sprite => !piece.is_leafy,
            _ => false,
        };
        if stack.is_plain || !stack.pieces.iter().any(|piece| could_be(piece)) {
            return None;
        }
        if let Some(&known) = self.blocks.get(&cell) {
            return known;
        }
        let found = self.core(cell).or_else(|| stack.pieces.iter().position(|piece| self.is_fringe(cell, piece)));
        self.blocks.insert(cell, found);
        found
    }

    pub(crate) fn block(&mut self, cell: IVec2) -> Option<&'m Piece> {
        self.block_index(cell).map(|index| &*self.stack(cell).pieces[index])
    }

    /// The topmost piece that fills the cell, if the cell is a volume's in its own right.
    fn core(&mut self, cell: IVec2) -> Option<usize> {
        let pieces = &self.stack(cell).pieces;
        let is_volume = pieces.iter().any(|piece| match piece.role {
            Role::Block => !self.is_canopy(cell, piece),
            Role::Slab => !self.is_canopy(cell, piece) && self.is_built(cell, piece.layer),
            _ => false,
        });
        is_volume.then(|| pieces.iter().rposition(|piece| matches!(piece.role, Role::Block | Role::Slab))).flatten()
    }

    /// Whether a piece that fills its cell is the middle of a large tree.
    pub(super) fn is_canopy(&mut self, cell: IVec2, piece: &Piece) -> bool {
        let goes_on = |side: usize| {
            self.stack(cell + STEPS[side]).pieces.iter().any(|next| {
                let is_foliage = next.role == Role::Sprite && next.is_leafy && next.layer == piece.layer;
                is_foliage && next.art.openness(opposite(side)) >= WIDE && piece.adjoins_in_atlas(next, STEPS[side])
            })
        };
        piece.is_leafy && piece.marks.shape.is_none() && piece.marks.is_blocked && (0..4).any(goes_on)
    }

    /// Whether a piece with a silhouette is a volume's edge, such as the corner of a roof or an arch.
    fn is_fringe(&mut self, cell: IVec2, piece: &Piece) -> bool {
        let joins = |side: usize| {
            let next = cell + STEPS[side];
            piece.art.openness(side) >= WIDE
                && self.core(next).is_some_and(|index| {
                    let block = &self.stack(next).pieces[index];
                    let is_alike = piece.marks.is_blocked || !differ(piece.art.color, block.art.color);
                    is_alike && block.layer <= piece.layer && block.art.openness(opposite(side)) >= WIDE
                })
        };
        piece.role == Role::Sprite && !piece.is_leafy && piece.marks.shape.is_none() && (0..4).any(joins)
    }

    fn with_role(&mut self, cell: IVec2, role: Role, holds: impl Fn(u16) -> bool) -> Option<&'m Piece> {
        self.stack(cell).pieces.iter().map(|piece| &**piece).find(|piece| piece.role == role && holds(piece.layer))
    }

    /// Whether the patch of slabs at a cell is a roof, a door or a whole house, and not paving.
    fn is_built(&mut self, start: IVec2, layer: u16) -> bool {
        if let Some(&known) = self.slabs.get(&(start, layer)) {
            return known;
        }
        let (mut patch, mut bounds, mut next) = (vec![start], Area::of(start), 0);
        let mut is_paving = false;
        while next < patch.len() && !is_paving {
            for cell in STEPS.map(|step| patch[next] + step) {
                if self.with_role(cell, Role::Slab, |other| other == layer).is_some() && !patch.contains(&cell) {
                    bounds = bounds.union(Area::of(cell));
                    // A patch that was judged whole would have held `start` too.
                    is_paving |= self.slabs.contains_key(&(cell, layer)) || bounds.size().cmpgt(LARGEST_SLAB).any();
                    patch.push(cell);
                }
            }
            next += 1;
        }
        let is_built = !is_paving && (self.rests_on_walls(&patch, layer) || self.is_house(&patch, bounds, layer));
        self.slabs.extend(patch.into_iter().map(|cell| ((cell, layer), is_built)));
        is_built
    }

    fn rests_on_walls(&mut self, patch: &[IVec2], layer: u16) -> bool {
        let mut is_walled = |side: usize| {
            let beyond: Vec<_> = patch.iter().map(|&cell| cell + STEPS[side]).filter(|c| !patch.contains(c)).collect();
            let walls = beyond.iter().filter(|&&cell| self.with_role(cell, Role::Block, |low| low <= layer).is_some());
            2 * walls.count() > beyond.len()
        };
        let [north, east, south, west] = [NORTH, EAST, SOUTH, WEST].map(&mut is_walled);
        // With walls on all sides, only something as small as a window is no floor.
        let is_enclosed = north && east && west;
        if is_enclosed { patch.len() <= 4 } else { south && !north || north && (east || west) && patch.len() <= 2 }
    }

    fn is_house(&mut self, patch: &[IVec2], bounds: Area, layer: u16) -> bool {
        let mut color_along = |side| {
            let row = bounds.edge(side).cells().filter_map(|cell| self.with_role(cell, Role::Slab, |l| l == layer));
            let (sum, count) = row.fold((Vec3::ZERO, 0.0), |(sum, count), piece| (sum + piece.art.color, count + 1.0));
            sum / count
        };
        let is_boxy = bounds.size().min_element() >= 2 && 4 * patch.len() >= 3 * bounds.count();
        is_boxy && differ(color_along(NORTH), color_along(SOUTH))
    }
}
