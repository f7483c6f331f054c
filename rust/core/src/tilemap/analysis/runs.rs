//! Measures one column of a volume: where it starts and ends, and which rows are wall.

use glam::{IVec2, Vec3};

use super::Survey;
use crate::tilemap::area::NORTH;
use crate::tilemap::map::Piece;

/// The most rows of one building. A longer run is something low that stretches north.
pub(super) const MOST_ROWS: i32 = 14;
/// A run is followed no further than this.
const LONGEST: i32 = 64;
const LONGEST_PERIOD: usize = 8;
/// The most cells across, and up, that a doorway left out of a wall may take.
pub(crate) const DOORWAY: i32 = 2;

/// Whether two mean colours are of different stuff.
pub(super) fn differ(a: Vec3, b: Vec3) -> bool {
    a.distance(b) > 0.15
}

/// The cells of a column that show one upright thing, from its roof to the foot of its wall.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Run {
    pub x: i32,
    pub top: i32,
    /// The last row, counting any doorway.
    pub bottom: i32,
    /// The rows at the bottom that are an opening, with nothing drawn.
    pub doorway: i32,
    /// The rows at the bottom that are wall. The rest is roof.
    pub wall_rows: i32,
    /// Whether its length is depth, and tells nothing of its height.
    pub is_low: bool,
}

impl Run {
    pub(crate) fn rows(self) -> i32 {
        self.bottom - self.top + 1
    }

    pub(crate) fn key(self) -> IVec2 {
        IVec2::new(self.x, self.top)
    }

    pub(crate) fn has_roof(self) -> bool {
        !self.is_low && self.wall_rows < self.rows()
    }
}

impl Survey<'_> {
    /// The run that stands on a cell or, through a doorway, over it.
    pub(crate) fn run_over(&mut self, cell: IVec2) -> Option<Run> {
        let drawn = (0..=DOORWAY).find_map(|up| self.drawn_run(cell - IVec2::new(0, up)))?;
        let run = self.whole_runs.get(&drawn.key()).copied().unwrap_or_else(|| {
            let run = self.with_doorway(drawn);
            self.whole_runs.insert(drawn.key(), run);
            run
        });
        (cell.y <= run.bottom).then_some(run)
    }

    /// A run that stops short between two of a house, level with them at the top, has a doorway under it.
    fn with_doorway(&mut self, run: Run) -> Run {
        let mut flank = |step: i32| {
            let beside = (1..=DOORWAY).map_while(|far| self.drawn_run(run.key() + IVec2::new(step * far, 0)));
            beside.take_while(|other| other.top == run.top).find(|other| other.bottom != run.bottom)
        };
        let Some(west) = flank(-1).filter(|west| west.has_roof()) else { return run };
        let doorway = west.bottom - run.bottom;
        let fits = (1..=DOORWAY.min(west.wall_rows)).contains(&doorway)
            && flank(1).is_some_and(|east| east.bottom == west.bottom && east.x - west.x <= DOORWAY + 1)
            && (1..=doorway).all(|down| self.block(IVec2::new(run.x, run.bottom + down)).is_none());
        if fits { Run { x: run.x, doorway, ..west } } else { run }
    }

    fn drawn_run(&mut self, cell: IVec2) -> Option<Run> {
        let shift = self.block(cell)?.shift;
        if let Some(&known) = self.runs.get(&cell) {
            return Some(known);
        }
        let at = |y| IVec2::new(cell.x, y);
        let mut reach = |step: i32| {
            let goes_on = |far: &i32| self.block(at(cell.y + step * far)).is_some_and(|piece| piece.shift == shift);
            (1..=LONGEST).take_while(goes_on).count() as i32
        };
        let (top, bottom) = (cell.y - reach(-1), cell.y + reach(1));
        let low = |y| Run { x: cell.x, top: y, bottom: y, doorway: 0, wall_rows: 1, is_low: true };
        if bottom - top >= LONGEST {
            self.runs.extend((top..=bottom).map(|y| (at(y), low(y))));
            return Some(low(cell.y));
        }
        let pieces: Vec<&Piece> = (top..=bottom).rev().filter_map(|y| self.block(at(y))).collect();
        let (mut rest, mut bottom, period) = (&pieces[..], bottom, period_of(&pieces));
        while !rest.is_empty() {
            let count = period.filter(|&period| period > 1).unwrap_or_else(|| first_house(rest)).min(rest.len());
            let is_low = period == Some(1) || count > MOST_ROWS as usize;
            let wall_rows = match is_low {
                true => wall_rows(&rest[..count.min(5)]).unwrap_or(1),
                false => wall_rows(&rest[..count]).unwrap_or(count),
            };
            let run = Run { top: bottom + 1 - count as i32, wall_rows: wall_rows as i32, is_low, ..low(bottom) };
            self.runs.extend((run.top..=bottom).map(|y| (at(y), run)));
            (rest, bottom) = (&rest[count..], run.top - 1);
        }
        self.runs.get(&cell).copied()
    }
}

/// After how many rows a column repeats itself. A long one may have other tiles at its ends.
fn period_of(pieces: &[&Piece]) -> Option<usize> {
    let repeats = |pieces: &[&Piece], period: usize| {
        pieces.len() >= 2 * period && pieces.iter().zip(&pieces[period..]).all(|(a, b)| a.id == b.id)
    };
    let middle = if pieces.len() > 8 { &pieces[1..pieces.len() - 1] } else { pieces };
    (1..=LONGEST_PERIOD).find(|&period| repeats(middle, period))
}

/// The rows of the southernmost house, where one is drawn right against the back of another.
fn first_house(pieces: &[&Piece]) -> usize {
    let differs = |a: usize, b: usize| differ(pieces[a].art.color, pieces[b].art.color);
    let ends_house = |&rows: &usize| {
        pieces[rows - 1].art.inked[NORTH] >= 0.9
            && differs(0, rows - 1)
            && differs(rows - 1, rows)
            && differs(rows, pieces.len() - 1)
    };
    (2..pieces.len().saturating_sub(1)).find(ends_house).unwrap_or(pieces.len())
}

/// The count of rows, from the bottom, that parts a column into the two most different colours.
fn wall_rows(pieces: &[&Piece]) -> Option<usize> {
    let mean = |pieces: &[&Piece]| pieces.iter().map(|piece| piece.art.color).sum::<Vec3>() / pieces.len() as f32;
    let parts = |rows: usize| (mean(&pieces[..rows]), mean(&pieces[rows..]));
    let contrast = |rows: usize| parts(rows).0.distance_squared(parts(rows).1) * (rows * (pieces.len() - rows)) as f32;
    let best = (1..pieces.len()).max_by(|&a, &b| contrast(a).total_cmp(&contrast(b)))?;
    differ(parts(best).0, parts(best).1).then_some(best)
}
