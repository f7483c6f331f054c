//! A tile cut to the grid: a piece for each cell that it is drawn on.

use std::hash::BuildHasher;
use std::sync::Arc;

use glam::{Affine2, IVec2, Vec2};
use rustc_hash::FxBuildHasher;

use super::art::{Art, cut_out, greenness, is_drawn, share};
use super::tile::{Marks, Picture, Purpose, Shape, Tile};
use crate::tilemap::area::{Area, Raster};

/// Art that is this green is foliage.
const LEAFY: f32 = 0.55;
/// How many tiles away in the atlas a tree's twin in other colours is looked for.
const TWIN_REACH: i32 = 6;

/// What a piece may be, before its neighbours are looked at.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Role {
    Flat,
    Water,
    Ledge,
    /// Part of a volume.
    Block,
    /// Fills its cell, above the ground, and is not blocked: paving, or else a roof or a door.
    Slab,
    /// Has a silhouette.
    Sprite,
}

pub(crate) struct Piece {
    /// Equal for pieces that are meshed alike. Colours are no part of it.
    pub id: u64,
    pub tile_id: u64,
    pub layer: u16,
    /// From the tile's own cell to this piece's.
    pub reach: IVec2,
    /// Whether its tile has other pieces.
    pub is_part: bool,
    /// How far it is drawn from its cell: at most half a cell.
    pub shift: IVec2,
    /// The pixels of the cell that the tile covers.
    pub cover: Area,
    /// From the cell's pixels to texture coordinates.
    pub to_uv: Affine2,
    /// Its corner in the atlas, and the way from there to the tiles that would lie east and south of it.
    home: IVec2,
    strides: [IVec2; 2],
    pub skin: u32,
    pub tint: [u8; 4],
    pub marks: Marks,
    pub role: Role,
    pub art: Art,
    /// Whether it hides all that is under it.
    pub is_opaque: bool,
    pub greenness: f32,
    pub is_leafy: bool,
}

impl Piece {
    /// Whether `other` lies that way from it in the atlas, as the parts of one drawing do.
    pub(crate) fn adjoins_in_atlas(&self, other: &Piece, step: IVec2) -> bool {
        (self.skin, self.strides) == (other.skin, other.strides)
            && other.home == self.home + self.strides[0] * step.x + self.strides[1] * step.y
    }
}

/// A tile's pixels, turned as it is drawn.
pub(super) struct Drawing<'a> {
    tile: &'a Tile,
    layer: u16,
    pub pixels: Picture,
    /// The same without any ground painted around the subject.
    subject: Picture,
    /// The atlas position of the drawing's corner, and the steps there for a pixel right and a pixel down.
    corner: IVec2,
    axes: [IVec2; 2],
    pub id: u64,
}

impl<'a> Drawing<'a> {
    pub(super) fn new(tile: &'a Tile, layer: u16, ground_colors: &[[u8; 4]]) -> Drawing<'a> {
        let (across, down) = (tile.turn.apply(IVec2::X), tile.turn.apply(IVec2::Y));
        let axes = [IVec2::new(across.x, down.x), IVec2::new(across.y, down.y)];
        let corner = IVec2::select((axes[0] + axes[1]).cmplt(IVec2::ZERO), tile.region.max, tile.region.min);
        let pixels = turned(&tile.picture, corner, axes, tile.turn.apply(tile.region.size()).abs());
        let (mut subject, marks) = (pixels.clone(), tile.marks);
        let stands = match marks.shape {
            Some(shape) => !matches!(shape, Shape::Flat | Shape::Water | Shape::Ledge | Shape::Volume),
            None => layer == 0 && marks.is_blocked && !marks.is_water && !marks.is_ledge,
        };
        if stands && pixels.values.iter().all(|&pixel| is_drawn(pixel)) {
            cut_out(&mut subject, ground_colors);
        }
        let masks = [&pixels, &subject].map(|picture| picture.values.iter().map(|&p| is_drawn(p)).collect::<Vec<_>>());
        let place = (tile.picture.size, tile.region, tile.separation, tile.turn, tile.offset, layer);
        let id = FxBuildHasher.hash_one((masks, place, tile.skin, tile.tint, marks, tile.purpose));
        Drawing { tile, layer, pixels, subject, corner, axes, id }
    }

    /// Green, or of the very silhouette of a green tile near it in the atlas, as autumn trees are.
    fn is_leafy(&self) -> bool {
        let pitch = self.tile.region.size() + self.tile.separation;
        let is_twin = |step: IVec2| {
            let (picture, region) = (&self.tile.picture, self.tile.region);
            region.cells().all(|at| is_drawn(picture.get(at)) == is_drawn(picture.get(at + step * pitch)))
                && greenness(&turned(picture, self.corner + step * pitch, self.axes, self.pixels.size)) >= LEAFY
        };
        let has_silhouette = share(self.pixels.values.iter(), |&pixel| is_drawn(pixel)) < 1.0;
        greenness(&self.subject) >= LEAFY
            || has_silhouette && Area::of(IVec2::ZERO).grown(TWIN_REACH).cells().any(is_twin)
    }

    /// Art that is no whole number of cells stands on the bottom row, in the middle.
    pub(super) fn cut(&self, cell_size: IVec2) -> Vec<Arc<Piece>> {
        let (tile, size) = (self.tile, self.pixels.size);
        let cells = (size + cell_size - 1) / cell_size;
        let padding = (cells * cell_size - size) / IVec2::new(2, 1);
        let start = tile.offset + (cell_size - size).div_euclid(IVec2::splat(2)) - padding;
        let first = (start + cell_size / 2).div_euclid(cell_size);
        let (is_part, is_leafy, greenness) = (cells != IVec2::ONE, self.is_leafy(), greenness(&self.subject));
        let is_building = is_part && !is_leafy && share(self.subject.values.iter(), |&p| is_drawn(p)) >= 0.75;

        let piece = |part: IVec2| {
            let from = part * cell_size - padding;
            let pixels = Raster::from_fn(cell_size, |at| self.subject.get(from + at));
            let art = Art::read(&pixels, is_leafy && !is_part);
            let is_solid = if is_part { is_building } else { art.is_solid() };
            let home = self.corner + self.axes[0] * from.x + self.axes[1] * from.y;
            let to_atlas = Affine2::from_cols(self.axes[0].as_vec2(), self.axes[1].as_vec2(), home.as_vec2());
            let role = self.role(&art, is_solid);
            let is_sliver = is_part && role == Role::Block && art.fill < 0.2;
            (art.fill > 0.0 && !is_sliver).then(|| Piece {
                id: FxBuildHasher.hash_one((self.id, part)),
                tile_id: self.id,
                layer: self.layer,
                reach: first + part,
                is_part,
                shift: start - first * cell_size,
                cover: Area::new(-from, size).intersection(pixels.area()),
                to_uv: Affine2::from_scale(Vec2::ONE / tile.picture.size.as_vec2()) * to_atlas,
                home,
                strides: self.axes.map(|axis| axis * (tile.region.size() + tile.separation)),
                skin: tile.skin,
                tint: tile.tint,
                marks: Marks { is_blocked: tile.marks.is_blocked || role == Role::Block, ..tile.marks },
                role,
                is_opaque: pixels.area().cells().all(|at| is_drawn(self.pixels.get(from + at))),
                art,
                greenness,
                is_leafy,
            })
        };
        Area::new(IVec2::ZERO, cells).cells().filter_map(piece).map(Arc::new).collect()
    }

    fn role(&self, art: &Art, is_solid: bool) -> Role {
        let (marks, purpose) = (self.tile.marks, self.tile.purpose);
        let is_floor = purpose == Purpose::Floor || self.layer == 0 && purpose != Purpose::Walls;
        let is_blue = art.color.z > 1.4 * art.color.x && art.color.z > 0.95 * art.color.y;
        let is_wet = is_solid && (purpose == Purpose::Water || is_floor && marks.is_animated && is_blue);
        match marks.shape {
            Some(Shape::Flat) => Role::Flat,
            Some(Shape::Water) => Role::Water,
            Some(Shape::Ledge) => Role::Ledge,
            Some(Shape::Volume) => Role::Block,
            Some(_) => Role::Sprite,
            None if marks.is_water || is_wet => Role::Water,
            None if marks.is_ledge && is_solid => Role::Ledge,
            None if !is_solid => Role::Sprite,
            None if marks.is_blocked || purpose == Purpose::Walls && !marks.could_be_blocked => Role::Block,
            None if is_floor => Role::Flat,
            None => Role::Slab,
        }
    }
}

fn turned(picture: &Picture, corner: IVec2, axes: [IVec2; 2], size: IVec2) -> Picture {
    // Going backward, the first pixel is the one before the corner.
    let first = corner + (axes[0] + axes[1]).min(IVec2::ZERO);
    Raster::from_fn(size, |at| picture.get(first + axes[0] * at.x + axes[1] * at.y))
}
