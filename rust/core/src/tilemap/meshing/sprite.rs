//! The picture of one thing, put together from its parts.

use glam::{IVec2, Vec2, Vec3};

use super::mesher::{Mesher, Pass, Patch};
use crate::tilemap::analysis::Part;
use crate::tilemap::area::{Area, Raster};
use crate::tilemap::map::{BODY, CLEAR, OUTLINE, Piece};

/// Its pixels count from the corner of its first cell.
pub(super) struct Sprite<'m> {
    /// `CLEAR`, `OUTLINE` or `BODY`.
    pub labels: Raster<u8>,
    pieces: Raster<Option<&'m Piece>>,
    pub cell_size: IVec2,
    /// Of what is drawn.
    pub bounds: Area,
}

impl<'m> Sprite<'m> {
    /// Takes the pixels within `crop`.
    pub(super) fn new(parts: &[Part<'m>], crop: Area) -> Sprite<'m> {
        let (cells, cell_size) = (Area::around(parts.iter().map(|part| part.cell)), parts[0].piece.art.labels.size);
        let mut labels = Raster::from_fn(cells.size() * cell_size, |_| CLEAR);
        let (mut pieces, mut bounds) = (Raster::from_fn(cells.size(), |_| None), Area::EMPTY);
        for &Part { cell, piece, blob } in parts {
            pieces.set(cell - cells.min, Some(piece));
            for at in piece.art.bounds.cells() {
                let (label, to) = (piece.art.labels.get(at), (cell - cells.min) * cell_size + at);
                // The outline between crowded trees is no one's.
                if crop.contains(to) && (label == BODY + blob || label == OUTLINE && piece.art.contacts.len() == 1) {
                    labels.set(to, label.min(BODY));
                    bounds = bounds.union(Area::of(to));
                }
            }
        }
        Sprite { labels, pieces, cell_size, bounds }
    }

    pub(super) fn is_outlined(&self) -> bool {
        self.pieces.values.iter().flatten().any(|piece| piece.art.is_outlined)
    }

    /// The first and last pixel of a row that `counts`, as a range.
    pub(super) fn span(&self, y: i32, counts: impl Fn(u8) -> bool) -> Option<[i32; 2]> {
        let mut found = (self.bounds.min.x..self.bounds.max.x).filter(|&x| counts(self.labels.get(IVec2::new(x, y))));
        let first = found.next()?;
        Some([first, found.next_back().unwrap_or(first) + 1])
    }

    /// The pixel of body that is nearest to `at`, or `at` itself if none is near.
    pub(super) fn body_near(&self, at: IVec2) -> IVec2 {
        let near = Area::of(at).grown(3).cells().filter(|&other| self.labels.get(other) == BODY);
        near.min_by_key(|other| other.distance_squared(at)).unwrap_or(at)
    }

    /// Fits a rectangle of the picture to a face of that size, which has its top left corner `at`.
    pub(super) fn paint(&self, mesher: &mut Mesher, pass: Pass, art: Area, face: Face) {
        let (facing, scale) = (mesher.facings[face.side], face.size / art.size().as_vec2());
        for cell in art.coarsened(self.cell_size).cells() {
            let Some(piece) = self.pieces.get(cell) else { continue };
            let part = art.intersection(Area::new(cell * self.cell_size, self.cell_size));
            let [from, to] = [part.min, part.max].map(|corner| (corner - art.min).as_vec2() * scale);
            let [top, bottom] =
                [from.y, to.y].map(|y| face.light[0] + (face.light[1] - face.light[0]) * y / face.size.y);
            let (art, at) =
                (part.moved(-cell * self.cell_size), face.at + facing.across * from.x + facing.down * from.y);
            mesher
                .spread(Patch { piece, pass, art, at, facing: &facing, light: [top, top, bottom, bottom] }, to - from);
        }
    }

    /// The back of voxels, whose colours go straight through and so run the other way from there.
    pub(super) fn paint_behind(&self, mesher: &mut Mesher, art: Area, face: Face) {
        let facing = mesher.facings[face.side];
        mesher.facings[face.side] = facing.reversed();
        self.paint(mesher, Pass::Solid, art, Face { at: face.at + facing.across * face.size.x, ..face });
        mesher.facings[face.side] = facing;
    }
}

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub side: usize,
    pub at: Vec3,
    pub size: Vec2,
    /// At its top and bottom.
    pub light: [f32; 2],
}

/// A range of that length, moved as little as it takes to lie within `span`, and cut to it if it is longer.
pub(super) fn slid_into(start: i32, length: i32, [from, to]: [i32; 2]) -> [i32; 2] {
    let start = start.min(to - length).max(from);
    [start, (start + length).min(to)]
}
