//! Rectangles of cells or pixels, and their sides.

use glam::IVec2;

pub(super) const NORTH: usize = 0;
pub(super) const EAST: usize = 1;
pub(super) const SOUTH: usize = 2;
pub(super) const WEST: usize = 3;
/// The step across each side.
pub(super) const STEPS: [IVec2; 4] = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X];

pub(super) fn opposite(side: usize) -> usize {
    side ^ 2
}

/// From `min` up to, and not including, `max`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Area {
    pub min: IVec2,
    pub max: IVec2,
}

impl Default for Area {
    fn default() -> Area {
        Area::EMPTY
    }
}

impl Area {
    /// Far beyond any map, with room left to grow.
    const FAR: IVec2 = IVec2::splat(1 << 26);
    pub const EMPTY: Area = Area { min: Area::FAR, max: IVec2::splat(-Area::FAR.x) };
    pub const ALL: Area = Area { min: Area::EMPTY.max, max: Area::FAR };

    #[inline]
    pub fn new(min: IVec2, size: IVec2) -> Area {
        Area { min, max: min.saturating_add(size) }
    }

    #[inline]
    pub fn of(cell: IVec2) -> Area {
        Area { min: cell, max: cell + 1 }
    }

    pub fn around(cells: impl IntoIterator<Item = IVec2>) -> Area {
        cells.into_iter().fold(Area::EMPTY, |area, cell| area.union(Area::of(cell)))
    }

    #[inline]
    pub fn size(self) -> IVec2 {
        self.max.saturating_sub(self.min).max(IVec2::ZERO)
    }

    pub fn count(self) -> usize {
        self.size().x as usize * self.size().y as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.min.cmpge(self.max).any()
    }

    #[inline]
    pub fn contains(self, cell: IVec2) -> bool {
        cell.cmpge(self.min).all() && cell.cmplt(self.max).all()
    }

    #[inline]
    pub fn union(self, other: Area) -> Area {
        Area { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn intersection(self, other: Area) -> Area {
        Area { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    #[inline]
    pub fn overlaps(self, other: Area) -> bool {
        !self.intersection(other).is_empty()
    }

    pub fn grown(self, margin: i32) -> Area {
        Area { min: self.min - margin, max: self.max + margin }
    }

    #[inline]
    pub fn moved(self, by: IVec2) -> Area {
        Area { min: self.min + by, max: self.max + by }
    }

    /// The squares of a grid of that pitch which this overlaps.
    pub fn coarsened(self, pitch: IVec2) -> Area {
        Area { min: self.min.div_euclid(pitch), max: (self.max - 1).div_euclid(pitch) + 1 }
    }

    /// The row or column just inside a side.
    pub fn edge(self, side: usize) -> Area {
        let Area { min, max } = self;
        match side {
            NORTH => Area { min, max: max.with_y(min.y + 1) },
            EAST => Area { min: min.with_x(max.x - 1), max },
            SOUTH => Area { min: min.with_y(max.y - 1), max },
            _ => Area { min, max: max.with_x(min.x + 1) },
        }
    }

    /// Row by row.
    pub fn cells(self) -> impl Iterator<Item = IVec2> + Clone {
        (self.min.y..self.max.y).flat_map(move |y| (self.min.x..self.max.x).map(move |x| IVec2::new(x, y)))
    }
}

/// A value for each cell of a rectangle that starts at zero.
#[derive(Clone, Default, PartialEq, Hash)]
pub struct Raster<T> {
    pub size: IVec2,
    pub values: Vec<T>,
}

impl<T: Copy + Default> Raster<T> {
    pub fn from_fn(size: IVec2, mut value: impl FnMut(IVec2) -> T) -> Raster<T> {
        let mut values = Vec::with_capacity(Area::new(IVec2::ZERO, size).count());
        Area::new(IVec2::ZERO, size).cells().for_each(|at| values.push(value(at)));
        Raster { size, values }
    }

    #[inline]
    pub fn area(&self) -> Area {
        Area { min: IVec2::ZERO, max: self.size }
    }

    /// The default value outside.
    #[inline]
    pub fn get(&self, at: IVec2) -> T {
        if self.area().contains(at) { self.values[(at.y * self.size.x + at.x) as usize] } else { T::default() }
    }

    #[inline]
    pub fn set(&mut self, at: IVec2, value: T) {
        self.values[(at.y * self.size.x + at.x) as usize] = value;
    }

    /// Gives `value` to `start` and all that joins it through values that `accepts`, which must not accept `value`.
    /// Returns those cells.
    pub fn flood(&mut self, start: IVec2, value: T, accepts: impl Fn(T) -> bool) -> Vec<IVec2> {
        let (mut filled, mut waiting) = (Vec::new(), vec![start]);
        while let Some(at) = waiting.pop() {
            if self.area().contains(at) && accepts(self.get(at)) {
                self.set(at, value);
                filled.push(at);
                waiting.extend(STEPS.map(|step| at + step));
            }
        }
        filled
    }
}
