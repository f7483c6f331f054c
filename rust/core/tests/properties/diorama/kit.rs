//! A small tile set drawn in code, and maps painted with it.

use std::collections::BTreeMap;
use std::sync::Arc;

use celestial_core::tilemap::map::{Code, Marks, Painter, Picture, Purpose, Roof, Shape, Tile, Turn};
use celestial_core::tilemap::{Area, Diorama, Style};
use fastrand::Rng;
use glam::IVec2;

pub const CELL: i32 = 16;
/// The atlas is one row of tiles, with a pixel between them.
pub const PITCH: i32 = CELL + 1;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Kind {
    Lawn,
    Water,
    Ledge,
    Wall,
    Window,
    Eaves,
    /// Not blocked, as a roof that one can walk behind.
    Ridge,
    HippedRidge,
    Barrel,
    Crown,
    Trunk,
    Fence,
    Tuft,
    /// Opaque, with the lawn painted around it.
    PaintedBush,
    /// Every pixel has a colour of its own.
    Mosaic,
}
use Kind::*;

pub const KINDS: [Kind; 15] = [
    Lawn,
    Water,
    Ledge,
    Wall,
    Window,
    Eaves,
    Ridge,
    HippedRidge,
    Barrel,
    Crown,
    Trunk,
    Fence,
    Tuft,
    PaintedBush,
    Mosaic,
];

fn pixel(kind: Kind, at: IVec2) -> [u8; 4] {
    let (lawn, leaf, wood) = ([110, 190, 90, 255], [40, 140, 60, 255], [150, 100, 60, 255]);
    let off_centre = (2 * at.x - 15).abs();
    let only = |is_drawn: bool, color| if is_drawn { color } else { [0; 4] };
    match kind {
        Lawn => lawn,
        Water => [50, 110, 220, 255],
        Ledge => [170, 170, 150, 255],
        Window if Area::new(IVec2::splat(5), IVec2::splat(6)).contains(at) => [20, 20, 30, 255],
        Wall | Window => [220, 210, 180, 255],
        Eaves | Ridge | HippedRidge => [200, 70, 50, 255],
        Barrel => only(off_centre < 8 + 2 * i32::from((6..12).contains(&at.y)) && (3..15).contains(&at.y), wood),
        Crown => only(at.y > 3 && off_centre < at.y - 2, leaf),
        Trunk if at.y < 9 => only(off_centre < 13 - at.y / 2, leaf),
        Trunk => only(off_centre < 4 && at.y < 15, wood),
        Fence => only((7..10).contains(&at.y) || off_centre < 4 && (4..14).contains(&at.y), wood),
        Tuft => only(at.x % 3 == 1 && (8..15).contains(&at.y), leaf),
        PaintedBush if (2 * at - 15).length_squared() < 170 => leaf,
        PaintedBush => lawn,
        Mosaic => [at.x as u8 * 16, at.y as u8 * 16, 128, 255],
    }
}

pub fn picture() -> Arc<Picture> {
    let color = |at: IVec2| match at.x % PITCH {
        CELL => [255, 0, 255, 255],
        x => pixel(KINDS[(at.x / PITCH) as usize], at.with_x(x)),
    };
    Arc::new(Picture::from_fn(IVec2::new(PITCH * KINDS.len() as i32, CELL), color))
}

/// The alternative holds the turn, a bit for each part.
pub fn tile(picture: &Arc<Picture>, [_, index, _, turn]: Code) -> Tile {
    let kind = KINDS[index as usize];
    let marks = Marks {
        shape: (kind == Ledge).then_some(Shape::Ledge),
        roof: (kind == HippedRidge).then_some(Roof::Hipped),
        is_blocked: matches!(kind, Wall | Window | Eaves | Barrel | Trunk | Fence | PaintedBush),
        could_be_blocked: true,
        is_water: kind == Water,
        ..Marks::default()
    };
    Tile {
        picture: picture.clone(),
        skin: 0,
        region: Area::new(IVec2::new(PITCH * i32::from(index), 0), IVec2::splat(CELL)),
        separation: IVec2::ONE,
        turn: Turn { transpose: turn & 1 != 0, flip_h: turn & 2 != 0, flip_v: turn & 4 != 0 },
        offset: IVec2::ZERO,
        tint: [255; 4],
        marks,
        purpose: Purpose::Unknown,
    }
}

pub fn code(kind: Kind) -> Code {
    [0, kind as u16, 0, 0]
}

/// Two layers.
#[derive(Clone, Default)]
pub struct Plan(pub [BTreeMap<[i32; 2], Code>; 2]);

impl Plan {
    pub fn lawn(area: Area) -> Plan {
        let mut plan = Plan::default();
        plan.fill(0, area, Lawn);
        plan
    }

    pub fn fill(&mut self, layer: usize, area: Area, kind: Kind) {
        self.0[layer].extend(area.cells().map(|cell| (cell.to_array(), code(kind))));
    }

    pub fn rows(&mut self, corner: IVec2, width: i32, rows: &[Kind]) {
        (0..)
            .zip(rows)
            .for_each(|(y, &kind)| self.fill(1, Area::new(corner + IVec2::Y * y, IVec2::new(width, 1)), kind));
    }

    /// Draws one thing at random, often over others.
    pub fn scribble(&mut self, rng: &mut Rng, within: Area) {
        let corner = IVec2::new(rng.i32(within.min.x..within.max.x), rng.i32(within.min.y..within.max.y));
        let area = Area::new(corner, IVec2::new(rng.i32(1..7), rng.i32(1..7))).intersection(within);
        let width = area.size().x;
        match rng.u8(..10) {
            0 => self.fill(0, area, [Water, Ledge, Lawn][rng.usize(..3)]),
            1 => self.rows(corner, width, &[Ridge, Eaves, Window, Wall]),
            2 => self.rows(corner, width, &[HippedRidge, Eaves, Wall]),
            3 => self.rows(corner, width, &[Crown, Trunk, Crown, Trunk]),
            4 => self.rows(corner, 3 * width, &[Fence]),
            5 => self.fill(1, area, [Wall, Tuft, Mosaic][rng.usize(..3)]),
            6 => self.fill(0, area, Water),
            7 => self.fill(1, Area::of(corner), KINDS[rng.usize(3..KINDS.len())]),
            _ => _ = self.0[1].remove(&corner.to_array()),
        }
        self.0[1].retain(|&cell, _| within.contains(cell.into()));
    }

    pub fn random(rng: &mut Rng, area: Area) -> Plan {
        let mut plan = Plan::lawn(area);
        (0..area.count() / 20).for_each(|_| plan.scribble(rng, area));
        plan
    }

    /// In the form that a `TileMapLayer` saves.
    pub fn read_into(&self, painter: &mut Painter) {
        let picture = picture();
        for (layer, cells) in (0..).zip(&self.0) {
            let words = cells.iter().flat_map(|(cell, code)| cell.map(|along| along as u16).into_iter().chain(*code));
            let data: Vec<u8> = [0].into_iter().chain(words).flat_map(u16::to_le_bytes).collect();
            painter.read(layer, &data, &mut |code| Some(tile(&picture, code)));
        }
    }

    pub fn painter(&self) -> Painter {
        let mut painter = Painter::new(IVec2::splat(CELL));
        self.read_into(&mut painter);
        painter.take_changes();
        painter
    }

    pub fn diorama(&self) -> Diorama {
        Diorama::new(self.painter().map().clone(), Style::default())
    }
}

pub fn area(x: i32, y: i32, width: i32, height: i32) -> Area {
    Area::new(IVec2::new(x, y), IVec2::new(width, height))
}
