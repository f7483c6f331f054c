//! A building, wall or cliff as a whole: the height that its columns agree on, and the art for its unseen sides.

use std::rc::Rc;

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::runs::Run;
use super::{Survey, commonest};
use crate::tilemap::area::{Area, EAST, NORTH, STEPS, WEST, opposite};
use crate::tilemap::map::{Piece, Roof};

/// Anything larger is measured a column at a time.
const LARGEST: i32 = 64;
const MOST_RUNS: usize = 384;

/// The art of one row of a wall or roof.
pub(crate) struct Course<'m> {
    /// At its west and east ends.
    pub ends: [&'m Piece; 2],
    /// What fills the left and the right half of a cell: a piece, and which half of it.
    pub plain: [(&'m Piece, usize); 2],
    pub window: Option<&'m Piece>,
}

impl<'m> Course<'m> {
    fn new(row: &[&'m Piece]) -> Option<Course<'m>> {
        let roughness = |&(piece, half): &(&Piece, usize)| piece.art.roughness[half];
        let halves = row.iter().flat_map(|&piece| [(piece, 0), (piece, 1)]);
        let (piece, half) = halves.min_by(|a, b| roughness(a).total_cmp(&roughness(b)))?;
        let is_plain =
            |other: &&Piece| other.art.roughness.iter().all(|&r| r <= 1.5 * piece.art.roughness[half] + 0.004);
        let whole = row.iter().copied().find(is_plain);
        Some(Course {
            ends: [row[0], row[row.len() - 1]],
            plain: whole.map_or([(piece, half); 2], |whole| [(whole, 0), (whole, 1)]),
            window: row.iter().copied().find(|piece| piece.art.is_window),
        })
    }
}

pub(crate) struct Structure<'m> {
    pub bounds: Area,
    /// The rows at the bottom of each run that are wall.
    pub wall_rows: i32,
    pub eave_height: f32,
    pub ridge_height: f32,
    pub roof: Roof,
    /// From the ground up, and from the eaves up. There is at least one of wall.
    pub walls: Vec<Course<'m>>,
    pub roofs: Vec<Course<'m>>,
}

impl<'m> Survey<'m> {
    pub(crate) fn structure(&mut self, run: Run) -> Rc<Structure<'m>> {
        if let Some(known) = self.structures.get(&run.key()) {
            return known.clone();
        }
        let whole = self.joined_runs(run);
        let is_whole = whole.is_some();
        // In a maze of walls, the length of a run is never its height.
        let alone = Run { is_low: true, wall_rows: if run.wall_rows == run.rows() { 1 } else { run.wall_rows }, ..run };
        let mut runs = whole.unwrap_or_else(|| vec![alone]);
        runs.sort_unstable_by_key(|run| (run.x, run.top));
        let structure = Rc::new(self.agree(&runs, is_whole));
        self.structures.extend(runs.iter().map(|run| (run.key(), structure.clone())));
        structure
    }

    /// The runs that touch side by side with no outline between. `None` if they sprawl.
    fn joined_runs(&mut self, start: Run) -> Option<Vec<Run>> {
        let (mut runs, mut seen) = (vec![start], FxHashSet::from_iter([start.key()]));
        let (mut bounds, mut next) = (Area::EMPTY, 0);
        while let Some(&run) = runs.get(next) {
            bounds = bounds.union(area_of(run));
            if self.sprawling_runs.contains(&run.key()) || bounds.size().max_element() > LARGEST || next >= MOST_RUNS {
                self.sprawling_runs.extend(seen);
                return None;
            }
            for side in [EAST, WEST] {
                let mut y = run.top;
                while y <= run.bottom {
                    let other = self.run_over(IVec2::new(run.x, y) + STEPS[side]);
                    y = other.map_or(y, |other| other.bottom) + 1;
                    if let Some(other) = other.filter(|other| !seen.contains(&other.key()))
                        && self.are_joined(run, other, side)
                    {
                        seen.insert(other.key());
                        runs.push(other);
                    }
                }
            }
            next += 1;
        }
        Some(runs)
    }

    fn are_joined(&mut self, run: Run, other: Run, side: usize) -> bool {
        (run.top.max(other.top)..=run.bottom.min(other.bottom)).any(|y| {
            let pair = self.block(IVec2::new(run.x, y)).zip(self.block(IVec2::new(other.x, y)));
            pair.is_some_and(|(a, b)| {
                let is_seam = a.art.inked[side].max(b.art.inked[opposite(side)]) >= 0.9;
                a.shift == b.shift && !is_seam
            })
        })
    }

    fn agree(&mut self, runs: &[Run], is_whole: bool) -> Structure<'m> {
        let bounds = runs.iter().fold(Area::EMPTY, |bounds, &run| bounds.union(area_of(run)));
        let measure = |run: &Run| (if run.is_low { run.wall_rows } else { run.rows() }, run.wall_rows);
        let rows = commonest(runs.iter().map(|run| measure(run).0)).expect("a structure has a run");
        let typical: Vec<Run> = runs.iter().copied().filter(|run| measure(run).0 == rows).collect();
        let wall_rows = commonest(typical.iter().map(|run| run.wall_rows)).expect("some run is typical");
        let mut courses = |ups: std::ops::Range<i32>| -> Vec<Course> {
            let row = |up: i32| {
                let drawn = typical.iter().filter(|run| up >= run.doorway || typical.iter().all(|r| r.doorway > 0));
                let cells = drawn.map(|run| IVec2::new(run.x, run.bottom - up.max(run.doorway)));
                Course::new(&cells.filter_map(|cell| self.block(cell)).collect::<Vec<_>>())
            };
            ups.filter_map(row).collect()
        };
        let (walls, mut roofs) = (courses(0..wall_rows), courses(wall_rows..rows));

        let cells = runs.iter().flat_map(|&run| area_of(run).cells());
        let marks: Vec<_> = cells.filter_map(|cell| self.block(cell)).map(|piece| piece.marks).collect();
        let is_box = runs.iter().all(|run| (run.top, run.bottom + 1) == (bounds.min.y, bounds.max.y));
        let is_house = 10 * marks.len() >= 6 * bounds.count() && bounds.size().x <= 8 * rows;
        let is_turf = |top: &Course| {
            self.map.ground.as_ref().is_some_and(|g| g.art.color.distance(top.plain[0].0.art.color) < 0.1)
        };
        let is_cut = |end: &&Piece| end.art.rims[NORTH] < 0.8 && end.art.fill < 0.9;
        let seen = match roofs.last() {
            Some(top) if is_house && !is_turf(top) && top.ends.iter().all(is_cut) => Roof::Hipped,
            Some(top) if is_house && !is_turf(top) => Roof::Gabled,
            _ => Roof::Flat,
        };
        let roof = match marks.iter().find_map(|marks| marks.roof).unwrap_or(seen) {
            _ if !is_whole => Roof::Flat,
            Roof::Hipped if !is_box => Roof::Gabled,
            roof => roof,
        };
        if roof != Roof::Flat && roofs.is_empty() {
            roofs.extend(walls.last().map(|top| Course { window: None, ..*top }));
        }
        let row_height = self.map.cell_size.y as f32;
        let height = marks.iter().filter_map(|marks| marks.height).max();
        let eave_height = height.map_or(wall_rows as f32 * row_height, f32::from);
        let rise = if roof == Roof::Flat { 0.0 } else { roofs.len() as f32 * row_height };
        Structure { bounds, wall_rows, eave_height, ridge_height: eave_height + rise, roof, walls, roofs }
    }
}

fn area_of(run: Run) -> Area {
    Area::new(run.key(), IVec2::new(1, run.rows()))
}
