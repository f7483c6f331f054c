//! The walls and roof of a volume, a cell at a time.

use glam::{IVec2, Vec2, Vec3, Vec4};

use super::Builder;
use super::ground::LIFT;
use super::mesher::{DOWN, Facing, Pass, Patch, UP};
use crate::tilemap::analysis::{Course, Run, Structure};
use crate::tilemap::area::{Area, EAST, NORTH, SOUTH, STEPS, WEST};
use crate::tilemap::map::{Piece, Role, Roof};

/// The light inside a doorway.
const GLOOM: f32 = 0.3;

/// What covers one cell's width of a course.
#[derive(Clone, Copy)]
enum Cladding {
    /// The art that is drawn in that cell.
    Drawn(IVec2),
    /// Made up for the cell at `index` of the `count` along a face.
    Made {
        index: i32,
        count: i32,
    },
    Plain,
}

/// One cell's width of a face: where the top left of its art goes, and what crops it.
#[derive(Clone, Copy)]
struct Panel<'a> {
    at: Vec3,
    facing: &'a Facing,
    /// At its top and bottom.
    light: [f32; 2],
    planes: &'a [Vec4],
}

/// The points on the side of `through` that `toward` points to.
fn plane(toward: Vec3, through: Vec3) -> Vec4 {
    toward.extend(-toward.dot(through))
}

fn inward(side: usize) -> Vec3 {
    Vec3::new(-STEPS[side].x as f32, 0.0, -STEPS[side].y as f32)
}

/// A cell of a volume, with all that is known of it.
struct Site<'a, 'm> {
    cell: IVec2,
    shift: IVec2,
    run: Run,
    structure: &'a Structure<'m>,
}

impl<'m> Builder<'m> {
    pub(crate) fn raise(&mut self, cell: IVec2) {
        let Some(shift) = self.survey.block(cell).map(|piece| piece.shift) else { return };
        let run = self.survey.run_over(cell).expect("a block is in a run");
        let structure = self.survey.structure(run);
        // The last cell that is drawn also builds over the doorway below it.
        let last = if cell.y == run.bottom - run.doorway { run.bottom } else { cell.y };
        for y in cell.y..=last {
            let site = Site { cell: cell.with_y(y), shift, run, structure: &structure };
            (0..4).for_each(|side| self.wall(&site, side));
            if structure.roof == Roof::Flat {
                self.flat_top(&site)
            } else {
                self.pitched_roof(&site)
            }
            if y > cell.y {
                self.lintel(&site);
            }
        }
    }

    /// How high the opening under a cell is. It is 0 unless the cell is a doorway.
    fn opening(&self, run: Run, y: i32) -> f32 {
        if y > run.bottom - run.doorway { (run.doorway * self.cell.max.y) as f32 } else { 0.0 }
    }

    fn wall(&mut self, site: &Site<'_, 'm>, side: usize) {
        let Site { cell, shift, run, structure } = *site;
        let next = cell + STEPS[side];
        if next.x == cell.x && run.doorway == 0 && (run.top..=run.bottom).contains(&next.y) {
            return;
        }
        let opening = self.opening(run, cell.y);
        let (mut low, mut high, mut gloom) = (opening, structure.eave_height, 1.0);
        if structure.roof == Roof::Gabled && [EAST, WEST].contains(&side) {
            high = structure.ridge_height;
        }
        let is_shifted = self.survey.block(next).is_some_and(|piece| piece.shift != shift);
        if let Some(other) = self.survey.run_over(next).filter(|_| !is_shifted) {
            let (beside, gap) = (self.survey.structure(other), self.opening(other, next.y));
            if gap > opening {
                (high, gloom) = (gap.min(structure.eave_height), GLOOM);
            } else if (other.top, other.bottom, beside.ridge_height) == (run.top, run.bottom, structure.ridge_height) {
                return;
            } else {
                low = low.max(beside.eave_height);
            }
        }
        if low >= high {
            return;
        }

        let (facing, (corner, width)) = (self.mesher.facings[side], self.side_of(cell, shift, side));
        let is_gable = high > structure.eave_height;
        let [south, north] = [SOUTH, NORTH].map(|side| if is_gable { self.slope(site, side).under } else { Vec4::W });
        let right = plane(-facing.across, corner + facing.across * width as f32);
        let planes = [plane(Vec3::Y, Vec3::Y * low), plane(Vec3::NEG_Y, Vec3::Y * high), right, south, north];
        let planes = &planes[..if is_gable { 5 } else { 3 }];
        let Area { min, max } = structure.bounds;
        let (index, count) = match side {
            NORTH => (max.x - 1 - cell.x, max.x - min.x),
            SOUTH => (cell.x - min.x, max.x - min.x),
            EAST => (run.bottom - cell.y, run.rows()),
            _ => (cell.y - run.top, run.rows()),
        };
        let band = self.cell.max.y as f32;
        for up in (low / band) as i32..(high / band).ceil() as i32 {
            let is_wall = up < structure.wall_rows && gloom == 1.0;
            let cladding = match side {
                SOUTH if is_wall && up < run.rows() && cell.y == run.bottom => {
                    Cladding::Drawn(cell.with_y(cell.y - up))
                }
                _ if is_wall && !run.is_low => Cladding::Made { index, count },
                _ => Cladding::Plain,
            };
            let course = &structure.walls[(up as usize).min(structure.walls.len() - 1)];
            let light = [gloom, gloom * self.occluded(if up == 0 { 0.6 } else { 0.0 })];
            for left in (0..width).step_by(self.cell.max.x as usize) {
                let at = corner + facing.across * left as f32 + Vec3::Y * (up + 1) as f32 * band;
                self.clad(course, cladding, Panel { at, facing: &facing, light, planes });
            }
        }
    }

    fn clad(&mut self, course: &Course<'m>, cladding: Cladding, panel: Panel) {
        let mut halves = course.plain;
        match cladding {
            Cladding::Drawn(cell) if self.survey.block(cell).is_some() => {
                return self.clad_as_drawn(course, cell, panel);
            }
            Cladding::Made { index, count } => {
                let is_inner = index > 0 && index < count - 1;
                if let Some(window) = course.window.filter(|_| is_inner && index.min(count - 1 - index) % 2 == 1) {
                    halves = [(window, 0), (window, 1)];
                }
                for half in [0, 1] {
                    // A corner post is the outer half of the art at the wall's end, unless that has a window.
                    let end = course.ends[half];
                    if index == [0, count - 1][half]
                        && end.is_opaque
                        && !end.art.is_window
                        && end.art.roughness[1 - half] <= end.art.roughness[half]
                    {
                        halves[half] = (end, half);
                    }
                }
            }
            _ => {}
        }
        if halves[0].0.id == halves[1].0.id && (halves[0].1, halves[1].1) == (0, 1) {
            return self.panel(halves[0].0, Pass::Solid, self.cell, 0, panel);
        }
        let (size, middle) = (self.cell.max, self.cell.max.x / 2);
        for (place, (piece, half)) in halves.into_iter().enumerate() {
            let width = [middle, size.x - middle][place];
            let art = Area::new(IVec2::new([0, size.x - width][half], 0), size.with_x(width));
            self.panel(piece, Pass::Solid, art, middle * place as i32, panel);
        }
    }

    /// A cell's own art, with whatever is drawn over it. Plain art shows through any holes.
    fn clad_as_drawn(&mut self, course: &Course<'m>, cell: IVec2, mut panel: Panel) {
        let first = self.survey.block_index(cell).expect("the caller found a block");
        let pieces = &self.survey.stack(cell).pieces[first..];
        if pieces[0].is_opaque {
            self.panel(&pieces[0], Pass::Solid, self.cell, 0, panel);
        } else {
            let is_opening = panel.facing.out.y == 0.0 && pieces[0].art.rims[NORTH] == 1.0;
            let light = panel.light.map(|light| if is_opening { light * GLOOM } else { light });
            self.clad(course, Cladding::Plain, Panel { light, ..panel });
        }
        let stands_alone =
            |piece: &Piece| piece.role == Role::Sprite && (piece.is_leafy || piece.marks.shape.is_some());
        for piece in pieces[usize::from(pieces[0].is_opaque)..].iter().filter(|piece| !stands_alone(piece)) {
            panel.at += panel.facing.out * LIFT;
            self.panel(piece, Pass::Decal, self.cell, 0, panel);
        }
    }

    fn panel(&mut self, piece: &Piece, pass: Pass, art: Area, left: i32, panel: Panel) {
        let Panel { at, facing, light: [top, bottom], planes } = panel;
        let at = at + facing.across * left as f32;
        self.mesher.lay_within(Patch { piece, pass, art, at, facing, light: [top, top, bottom, bottom] }, planes);
    }

    fn lintel(&mut self, site: &Site<'_, 'm>) {
        let height = self.opening(site.run, site.cell.y).min(site.structure.eave_height);
        let (at, facing) = (self.corner(site.cell + IVec2::Y, site.shift, height), self.mesher.facings[DOWN]);
        self.clad(
            &site.structure.walls[0],
            Cladding::Plain,
            Panel { at, facing: &facing, light: [GLOOM; 2], planes: &[] },
        );
    }

    /// The rows that fold down to make the wall are topped with the art of the row behind them.
    fn flat_top(&mut self, site: &Site<'_, 'm>) {
        let Site { cell, shift, run, structure } = *site;
        let source = cell.with_y(cell.y.min(run.bottom - structure.wall_rows).max(run.top));
        let course = structure.roofs.first().or(structure.walls.last()).expect("a structure has a wall");
        let (at, facing) = (self.corner(cell, shift, structure.eave_height), self.mesher.facings[UP]);
        let is_copy = source != cell && !structure.roofs.is_empty();
        let cladding = if is_copy { Cladding::Plain } else { Cladding::Drawn(source) };
        self.clad(course, cladding, Panel { at, facing: &facing, light: [1.0; 2], planes: &[] });
    }

    fn slope(&self, site: &Site, side: usize) -> Slope {
        let Site { run, structure, shift, .. } = *site;
        let footprint =
            Area { min: structure.bounds.min.with_y(run.top), max: structure.bounds.max.with_y(run.bottom + 1) };
        let size = (footprint.size() * self.cell.max).as_vec2();
        let depth = if structure.roof == Roof::Hipped { size.min_element() } else { size.y } / 2.0;
        let outward = STEPS[side].as_vec2();
        let fall = Vec2::new(depth, structure.ridge_height - structure.eave_height);
        let down = Vec3::new(outward.x * fall.x, -fall.y, outward.y * fall.x).normalize();
        let facing = Facing::new(self.mesher.facings[side].across, down, self.mesher.shading);
        let first =
            [footprint.edge(NORTH).edge(EAST), footprint.edge(EAST).edge(SOUTH), footprint.edge(SOUTH), footprint];
        let eave = self.side_of(first[side].min, shift, side).0.with_y(structure.eave_height);
        let width = if outward.x == 0.0 { size.x } else { size.y };
        Slope { facing, eave, length: fall.length(), depth, width, under: plane(-facing.out, eave) }
    }

    /// The slopes are cut to the cell, and by each other.
    fn pitched_roof(&mut self, site: &Site<'_, 'm>) {
        let Site { cell, shift, run, structure } = *site;
        let sides: &[usize] =
            if structure.roof == Roof::Hipped { &[SOUTH, NORTH, EAST, WEST] } else { &[SOUTH, NORTH] };
        let slopes: Vec<Slope> = sides.iter().map(|&side| self.slope(site, side)).collect();
        let (low, high) = (self.corner(cell, shift, 0.0), self.corner(cell + 1, shift, 0.0));
        let within =
            [(Vec3::X, low), (Vec3::Z, low), (Vec3::NEG_X, high), (Vec3::NEG_Z, high)].map(|(n, at)| plane(n, at));
        let (size, last) = (self.cell.max.as_vec2(), structure.roofs.len() - 1);
        let mut planes = Vec::with_capacity(9);
        for (slope, &side) in slopes.iter().zip(sides) {
            // How far up the slope the cell starts and ends.
            let [near, far] =
                [low, high].map(|corner| (corner - slope.eave).dot(inward(side)) * slope.length / slope.depth);
            let is_over_cell = |band: &Band| band.shown[1] > near.min(far) && band.shown[0] < near.max(far);
            planes.clear();
            planes.extend(within);
            planes.extend(slopes.iter().filter(|other| other.under != slope.under).map(|other| other.under));
            let fixed = planes.len();
            let up_the_slope = |distance: f32| slope.eave - slope.facing.down * distance;
            let [from, to] = [low, high].map(|corner| (corner - slope.eave).dot(slope.facing.across) / size.x);
            let count = (slope.width / size.x).ceil() as i32;
            for Band { top, shown, row, is_drawn } in bands(slope.length, size.y, last).filter(is_over_cell) {
                planes.truncate(fixed);
                planes.push(plane(-slope.facing.down, up_the_slope(shown[0])));
                planes.push(plane(slope.facing.down, up_the_slope(shown[1])));
                let (is_ridge, is_drawn) = (row == last, is_drawn && side == SOUTH && run.has_roof());
                let y = if is_ridge { run.top } else { (run.bottom - structure.wall_rows - row as i32).max(run.top) };
                for index in from.min(to).floor() as i32..from.max(to).ceil() as i32 {
                    let cladding = match structure.roof {
                        _ if is_drawn => Cladding::Drawn(cell.with_y(y)),
                        Roof::Hipped => Cladding::Plain,
                        _ => Cladding::Made { index, count },
                    };
                    let at = up_the_slope(top) + slope.facing.across * index as f32 * size.x;
                    let course = Course { window: None, ..structure.roofs[row] };
                    self.clad(&course, cladding, Panel { at, facing: &slope.facing, light: [1.0; 2], planes: &planes });
                }
            }
        }
    }
}

/// One face of a pitched roof.
struct Slope {
    facing: Facing,
    /// Its bottom left corner.
    eave: Vec3,
    /// Up the slope, and along the ground under it.
    length: f32,
    depth: f32,
    width: f32,
    under: Vec4,
}

/// One row of art on a slope. Lengths are up from the eaves.
struct Band {
    /// Where the top of the art goes, and the part of the slope that shows it.
    top: f32,
    shown: [f32; 2],
    row: usize,
    is_drawn: bool,
}

/// The rows run up from the eaves, and the last hangs from the ridge. A slope is longer than its art, so the gap
/// is filled with the lower half of the last row, which has neither's trim.
fn bands(length: f32, height: f32, last: usize) -> impl Iterator<Item = Band> {
    let under_ridge = (length - height).max(0.0);
    let from_eaves = (0..).map(move |index: usize| {
        let row = index.min(last);
        let from = (row as f32 + (index - row) as f32 / 2.0) * height;
        let to = from + if row < last { height } else { height / 2.0 };
        Band { top: from + height, shown: [from, to.min(under_ridge)], row, is_drawn: row < last }
    });
    let ridge = Band { top: length, shown: [under_ridge, length], row: last, is_drawn: true };
    from_eaves.take_while(move |band| band.shown[0] < under_ridge - 0.01).chain([ridge])
}
