//! Flat ground, water and ledges, and the banks between them.

use glam::{IVec2, Vec3};

use super::Builder;
use super::mesher::{Pass, Patch, UP};
use crate::tilemap::area::{Area, EAST, NORTH, SOUTH, STEPS, opposite};
use crate::tilemap::map::{Piece, Role, Shape, Stack};

/// A ledge's height as a share of a cell, unless its tile gives one.
const LEDGE: f32 = 0.375;
/// The pixels between a face and each picture that is laid over it.
pub(super) const LIFT: f32 = 0.08;

/// What a cell's neighbours need to know of it.
#[derive(Clone, Copy)]
struct Spot<'m> {
    stack: &'m Stack,
    level: i32,
    /// How much it darkens the ground around it, from 0 to 1.
    bulk: f32,
}

impl<'m> Builder<'m> {
    /// The height of a cell's ground, in pixels.
    #[inline]
    pub(crate) fn level(&mut self, cell: IVec2) -> i32 {
        let stack = self.survey.stack(cell);
        let share = |share: f32| (share * self.cell.max.y as f32).round() as i32;
        match &stack.leveller {
            None => 0,
            Some(_) if !stack.is_plain && self.survey.block_index(cell).is_some() => 0,
            Some(piece) if piece.role == Role::Water => -share(self.diorama.style.water_depth),
            Some(piece) => piece.marks.height.map_or(share(LEDGE), i32::from),
        }
    }

    #[inline]
    fn spot(&mut self, cell: IVec2) -> Spot<'m> {
        let stack = self.survey.stack(cell);
        let bulk = match stack.is_plain {
            true => 0.0,
            false if self.survey.block_index(cell).is_some() => 1.0,
            false => stack
                .pieces
                .iter()
                .filter(|piece| piece.marks.is_blocked && piece.role == Role::Sprite)
                .fold(0.0, |most, piece| (0.5 * piece.art.fill).max(most)),
        };
        Spot { stack, level: if stack.leveller.is_some() { self.level(cell) } else { 0 }, bulk }
    }

    /// Returns the cells that may have more than ground.
    pub(crate) fn lay_ground(&mut self, cells: Area) -> Vec<IVec2> {
        let (window, width) = (cells.grown(1), cells.size().x as usize + 2);
        let mut spots = Vec::with_capacity(window.count());
        window.cells().for_each(|cell| spots.push(self.spot(cell)));
        // Whether there is nothing to see at each corner between the cells.
        let marks: Vec<i32> = spots.iter().map(|spot| if spot.bulk == 0.0 { spot.level } else { i32::MIN }).collect();
        let (upper, lower) = (marks.windows(2), marks[width..].windows(2));
        let is_even = |(a, b): (&[i32], &[i32])| (a[0] != i32::MIN) & (a[0] == a[1]) & (a[0] == b[0]) & (a[0] == b[1]);
        let calm: Vec<bool> = upper.zip(lower).map(is_even).collect();

        let mut tiles = Vec::with_capacity(cells.count());
        let (mut busy, facing) = (Vec::new(), self.mesher.facings[UP]);
        for y in 0..cells.size().y {
            for x in 0..cells.size().x {
                let (cell, index) = (cells.min + IVec2::new(x, y), (y as usize + 1) * width + x as usize + 1);
                let (spot, corners) = (spots[index], [index - width - 1, index - width, index, index - 1]);
                let is_calm = corners.iter().all(|&corner| calm[corner]);
                if let [piece] = &spot.stack.pieces[..]
                    && is_calm
                    && spot.stack.is_plain
                    && piece.is_opaque
                {
                    tiles.push((&**piece, self.corner(cell, piece.shift, spot.level as f32)));
                    continue;
                }
                let light =
                    if is_calm { [1.0; 4] } else { corners.map(|corner| self.light(&spots[corner..], width, spot)) };
                let base = match &spot.stack.pieces[..] {
                    [] => continue,
                    [piece] if piece.role == Role::Flat && piece.is_opaque => {
                        let at = self.corner(cell, piece.shift, 0.0);
                        self.mesher.lay(Patch { piece, pass: Pass::Solid, art: self.cell, at, facing: &facing, light });
                        Some(&**piece)
                    }
                    _ => self.lay_floor(cell, spot, light),
                };
                if let Some(base) = base.filter(|_| !is_calm) {
                    let beside = [index - width, index + 1, index + width, index - 1].map(|index| spots[index]);
                    self.lay_banks(cell, spot, base, beside);
                }
                busy.extend((!spot.stack.is_plain).then_some(cell));
            }
        }
        self.mesher.lay_tiles(&tiles, self.cell);
        busy
    }

    /// On `spot`, at the corner whose north-west cell is the first of `spots`.
    #[inline]
    fn light(&self, spots: &[Spot], width: usize, spot: Spot) -> f32 {
        let bulk = |other: Spot| {
            if other.level > spot.level && !other.stack.pieces.is_empty() { other.bulk.max(0.6) } else { other.bulk }
        };
        self.occluded((0.5 * (bulk(spots[0]) + bulk(spots[1]) + bulk(spots[width]) + bulk(spots[width + 1]))).min(1.0))
    }

    /// Lays the pieces of a cell that lie flat, and returns the lowest.
    fn lay_floor(&mut self, cell: IVec2, spot: Spot<'m>, light: [f32; 4]) -> Option<&'m Piece> {
        let block = self.survey.block(cell);
        let (mut base, mut lift, facing) = (None, 0.0, self.mesher.facings[UP]);
        let first = &spot.stack.pieces[0];
        let filler = if self.lies_flat(cell, first) { None } else { self.survey.ground(cell) };
        for (index, piece) in filler.into_iter().chain(spot.stack.pieces.iter().map(|piece| &**piece)).enumerate() {
            if !(index == 0 && filler.is_some() || self.lies_flat(cell, piece)) {
                continue;
            }
            let pass = match piece.role {
                Role::Water => Pass::Water,
                _ if base.is_some() => Pass::Decal,
                _ if piece.is_opaque => Pass::Solid,
                _ => Pass::Cutout,
            };
            if block.is_none_or(|block| block.shift != piece.shift) {
                let at = self.corner(cell, piece.shift, spot.level as f32 + lift);
                self.mesher.lay(Patch { piece, pass, art: self.cell, at, facing: &facing, light });
            }
            (base, lift) = (base.or(Some(piece)), lift + LIFT);
        }
        base
    }

    fn lies_flat(&mut self, cell: IVec2, piece: &'m Piece) -> bool {
        match piece.role {
            Role::Flat | Role::Water | Role::Ledge => true,
            Role::Block => false,
            Role::Sprite if piece.marks.is_blocked => false,
            _ if self.survey.block_index(cell).is_some() => false,
            Role::Slab => true,
            Role::Sprite => self.thing_of(cell, piece).shape == Shape::Flat,
        }
    }

    /// The higher of two cells draws the face between them. At the map's edge, the other side is level ground.
    fn lay_banks(&mut self, cell: IVec2, spot: Spot, base: &Piece, beside: [Spot; 4]) {
        for (side, other) in beside.into_iter().enumerate() {
            let next = cell + STEPS[side];
            if other.level < spot.level {
                let piece = spot.stack.leveller.as_deref().filter(|piece| piece.role == Role::Ledge && piece.is_opaque);
                self.lay_bank(cell, side, piece.unwrap_or(base), other.level..spot.level);
            } else if spot.level < 0 && other.stack.pieces.is_empty() && !self.survey.map.open_water.contains(&next) {
                let piece = self.survey.map.ground.as_deref().filter(|ground| ground.shift == base.shift);
                self.lay_bank(next, opposite(side), piece.unwrap_or(base), spot.level..0);
            }
        }
    }

    fn lay_bank(&mut self, cell: IVec2, side: usize, piece: &Piece, heights: std::ops::Range<i32>) {
        let (facing, (corner, width)) = (self.mesher.facings[side], self.side_of(cell, piece.shift, side));
        let (size, foot) = (self.cell.max, self.occluded(1.0));
        for top in (heights.start + 1..=heights.end).rev().step_by(size.y as usize) {
            let rows = (top - heights.start).min(size.y);
            let lower = if top - rows == heights.start { 0.8 * foot } else { 0.8 };
            for left in (0..width).step_by(size.x as usize) {
                let art = Area { min: IVec2::new(0, size.y - rows), max: size.with_x(size.x.min(width - left)) };
                let at = corner + facing.across * left as f32 + Vec3::Y * top as f32;
                self.mesher.lay(Patch {
                    piece,
                    pass: Pass::Solid,
                    art,
                    at,
                    facing: &facing,
                    light: [0.8, 0.8, lower, lower],
                });
            }
        }
    }

    /// The left end of a cell's side as seen from outside, at height 0, and its length.
    pub(super) fn side_of(&self, cell: IVec2, shift: IVec2, side: usize) -> (Vec3, i32) {
        let (corner, size) = match side {
            NORTH => (IVec2::X, self.cell.max.x),
            EAST => (IVec2::ONE, self.cell.max.y),
            SOUTH => (IVec2::Y, self.cell.max.x),
            _ => (IVec2::ZERO, self.cell.max.y),
        };
        (self.corner(cell + corner, shift, 0.0), size)
    }
}
