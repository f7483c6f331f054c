//! Things with a silhouette, such as trees, barrels and fences, each found whole across cells and layers.

use std::rc::Rc;

use glam::IVec2;

use super::Survey;
use crate::tilemap::area::{Area, EAST, NORTH, SOUTH, STEPS, WEST, opposite};
use crate::tilemap::map::{Piece, Role, Shape};

/// The most cells along a thing.
pub(crate) const LARGEST: i32 = 10;
/// How many pieces of a fence are looked at, for the art of a straight length.
const FENCE_SEARCH: usize = 12;

/// A cell, a piece's id and a blob.
pub(super) type Key = (IVec2, u64, u8);

/// One blob of a piece, in its cell.
#[derive(Clone, Copy)]
pub(crate) struct Part<'m> {
    pub cell: IVec2,
    pub piece: &'m Piece,
    pub blob: u8,
}

impl Part<'_> {
    pub(crate) fn key(&self) -> Key {
        (self.cell, self.piece.id, self.blob)
    }

    pub(crate) fn contact(&self, side: usize) -> u64 {
        self.piece.art.contacts[self.blob as usize][side]
    }

    fn goes_on_in(&self, other: &Part, side: usize) -> bool {
        let (a, b) = (self.piece, other.piece);
        if a.is_part || b.is_part {
            return a.tile_id == b.tile_id && b.reach == a.reach + STEPS[side];
        }
        let (ours, theirs) = (self.contact(side), other.contact(opposite(side)));
        let shared = (ours & theirs).count_ones();
        let may_mix = a.marks.shape.zip(b.marks.shape).is_none_or(|(a, b)| a == b);
        shared > 0 && 2 * shared >= ours.count_ones().max(theirs.count_ones()) && a.shift == b.shift && may_mix
    }

    /// Whether it could be a length of fence.
    fn is_rail(&self) -> bool {
        let (piece, art) = (self.piece, &self.piece.art);
        let is_thin = art.fill < 0.8 && (0..4).all(|side| art.openness(side) <= 0.65);
        let stands = piece.marks.is_blocked || art.is_outlined && !piece.marks.could_be_blocked;
        is_thin && !piece.is_part && piece.marks.shape.map_or(stands && !piece.is_leafy, |shape| shape == Shape::Prop)
    }
}

pub(crate) struct Thing<'m> {
    /// Row by row. It stands in the cell of the last.
    pub parts: Vec<Part<'m>>,
    /// `Flat` if it lies on the ground after all.
    pub shape: Shape,
    /// A fence is one thing to a cell.
    pub is_fence: bool,
}

impl<'m> Thing<'m> {
    pub(crate) fn foot(&self) -> Part<'m> {
        self.parts[self.parts.len() - 1]
    }
}

/// How one cell of a fence is built.
pub(crate) struct Fence<'m> {
    /// The sides on which it goes on.
    pub arms: [bool; 4],
    /// Whether a piece like it hides its west end, and its east end.
    pub joins: [bool; 2],
    /// A length that runs from west to east, whose art is turned to make those that run north and south.
    pub straight: Option<&'m Piece>,
    /// The rows of the art that stand: a corner also shows the next length, from above.
    pub rows: [i32; 2],
}

impl<'m> Survey<'m> {
    /// The blobs in a cell that belong to things.
    pub(crate) fn parts(&mut self, cell: IVec2, found: &mut Vec<Part<'m>>) {
        let stack = self.stack(cell);
        for piece in stack.pieces.iter().filter(|_| !stack.is_plain) {
            let is_free = match piece.role {
                // Foliage may hang in front of a wall. Anything else that is drawn on one is part of it.
                Role::Sprite => piece.is_leafy || piece.marks.shape.is_some() || self.block_index(cell).is_none(),
                Role::Block => self.is_canopy(cell, piece),
                _ => false,
            };
            let blobs = if is_free { piece.art.contacts.len() as u8 } else { 0 };
            found.extend((0..blobs).map(|blob| Part { cell, piece, blob }));
        }
    }

    /// Appends the parts that `part` goes on in, on that side.
    fn linked(&mut self, part: Part<'m>, side: usize, found: &mut Vec<Part<'m>>) {
        if part.contact(side) != 0 || part.piece.is_part {
            let first = found.len();
            self.parts(part.cell + STEPS[side], found);
            found.extract_if(first.., |other| !part.goes_on_in(other, side)).for_each(drop);
        }
    }

    /// Follows the links that `follows`, until it has them all or `gives_up` on those so far.
    fn gather(
        &mut self,
        start: Part<'m>,
        follows: impl Fn(&Part, &Part) -> bool,
        gives_up: impl Fn(&Self, &[Part], &Part) -> bool,
    ) -> Result<Vec<Part<'m>>, Vec<Part<'m>>> {
        let (mut parts, mut next) = (vec![start], 0);
        while let Some(&part) = parts.get(next) {
            if gives_up(self, &parts[..next], &part) {
                return Err(parts);
            }
            let mut index = parts.len();
            (0..4).for_each(|side| self.linked(part, side, &mut parts));
            while let Some(other) = parts.get(index) {
                if follows(&part, other) && parts[..index].iter().all(|known| known.key() != other.key()) {
                    index += 1;
                } else {
                    parts.remove(index);
                }
            }
            next += 1;
        }
        Ok(parts)
    }

    pub(crate) fn thing(&mut self, start: Part<'m>) -> Rc<Thing<'m>> {
        if let Some(known) = self.things.get(&start.key()) {
            return known.clone();
        }
        let is_too_large = |_: &Self, parts: &[Part], part: &Part| {
            !part.piece.is_part
                && Area::around(parts.iter().chain([part]).map(|p| p.cell)).size().max_element() > LARGEST
        };
        let sprawls = |survey: &Self, parts: &[Part], part: &Part| {
            let repeats = parts.iter().any(|known| (known.piece.id, known.blob) == (part.piece.id, part.blob));
            repeats || survey.sprawling_blobs.contains(&part.key()) || is_too_large(survey, parts, part)
        };
        let (mut parts, is_fence, is_cut) = match self.gather(start, |_, _| true, sprawls) {
            Ok(parts) if is_fence(&parts) => (vec![start], true, true),
            Ok(parts) => (parts, false, false),
            Err(parts) => {
                self.sprawling_blobs.extend(parts.iter().map(Part::key));
                // What was drawn as one picture in the atlas is the unit that repeats.
                let is_one_drawing = |a: &Part, b: &Part| {
                    !a.is_rail() && !b.is_rail() && a.piece.adjoins_in_atlas(b.piece, b.cell - a.cell)
                };
                (self.gather(start, is_one_drawing, is_too_large).unwrap_or(vec![start]), start.is_rail(), true)
            }
        };
        parts.sort_unstable_by_key(|part| (part.cell.y, part.cell.x, part.piece.id, part.blob));
        let shape = if is_fence { Shape::Prop } else { shape_of(&parts, is_cut) };
        let thing = Rc::new(Thing { parts, shape, is_fence });
        self.things.extend(thing.parts.iter().map(|part| (part.key(), thing.clone())));
        thing
    }

    pub(crate) fn fence(&mut self, part: Part<'m>) -> Fence<'m> {
        let near =
            self.gather(part, |_, _| true, |_, parts, _| parts.len() >= FENCE_SEARCH).unwrap_or_else(|near| near);
        let lies_across = |part: &&Part| part.contact(NORTH) | part.contact(SOUTH) == 0;
        let is_straight = |part: &&Part| part.contact(EAST) != 0 && part.contact(WEST) != 0;
        let across = near.iter().filter(lies_across).map(|part| part.piece.art.bounds).reduce(Area::union);
        let Area { min, max } = across.unwrap_or(part.piece.art.bounds);
        // Of the straight lengths, one with a post is the better for standing alone.
        let straight = near.iter().filter(lies_across).filter(is_straight).map(|part| part.piece);
        Fence {
            arms: [NORTH, EAST, SOUTH, WEST].map(|side| part.contact(side) != 0),
            joins: [WEST, EAST].map(|side| {
                near.iter().any(|next| next.cell == part.cell + STEPS[side] && part.goes_on_in(next, side))
            }),
            straight: straight.max_by_key(|piece| (piece.art.bounds.size().y, piece.id)),
            rows: [min.y, max.y],
        }
    }
}

fn is_fence(parts: &[Part]) -> bool {
    let bounds = Area::around(parts.iter().map(|part| part.cell));
    let is_line = bounds.size().x > 1 && (bounds.size().y == 1 || 4 * parts.len() <= 3 * bounds.count());
    let is_open = |part: &Part| part.contact(EAST) != 0 && part.contact(WEST) != 0;
    parts.iter().all(Part::is_rail) && (is_line || parts.len() == 1 && is_open(&parts[0]))
}

/// `is_cut` tells that the parts were cut out of something larger.
fn shape_of(parts: &[Part], is_cut: bool) -> Shape {
    if let Some(shape) = parts.iter().find_map(|part| part.piece.marks.shape) {
        return shape;
    }
    let pieces = || parts.iter().map(|part| part.piece);
    let drawn: f32 = pieces().map(|piece| piece.art.fill).sum();
    let is_leafy = pieces().filter(|piece| piece.is_leafy).map(|piece| piece.art.fill).sum::<f32>() >= 0.5 * drawn;
    if is_leafy && matches!(parts, [only] if only.piece.art.is_wispy) {
        return Shape::Grass;
    }
    let standing = if is_leafy { Shape::Tree } else { Shape::Prop };
    if pieces().any(|piece| piece.marks.is_blocked || piece.art.contacts.len() > 1) {
        return standing;
    }
    let (bounds, first) = (Area::around(parts.iter().map(|part| part.cell)), parts[0].piece);
    let is_outlined = pieces().all(|piece| piece.art.is_outlined);
    // Ground that is laid over other ground runs off its cell along a whole edge, or fades out with no outline.
    let runs_off = |part: &Part| {
        (0..4).any(|side| !bounds.contains(part.cell + STEPS[side]) && part.piece.art.openness(side) >= 0.9)
    };
    let is_tall = bounds.size().y > 1 && bounds.size().y >= bounds.size().x;
    if parts.iter().any(runs_off) || is_cut && !is_leafy && !is_outlined {
        Shape::Flat
    } else if is_leafy {
        let is_bush = !first.marks.could_be_blocked && drawn >= 0.55;
        if is_tall || is_bush { Shape::Tree } else { Shape::Grass }
    } else if first.greenness >= 0.1 && drawn < 0.5 {
        Shape::Grass
    } else if is_outlined && drawn >= 0.2 || !first.marks.could_be_blocked && parts.len() == 1 && drawn >= 0.3 {
        Shape::Prop
    } else {
        Shape::Flat
    }
}
