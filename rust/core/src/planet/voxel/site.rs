//! The voxel lattice: squares of the heightfield's cells, and slabs of layers above and below each.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{DVec3, I64Vec2};

use crate::Error;
use crate::edit::{Extent, Weigh, Zone};
use crate::planet::geometry::{Directions, Face, Heights, Key, Lattice, grid_line};
use crate::planet::heightfield::Ground;

/// Cells from the bottom of a slab to its top, and the most along the side of a site.
pub(super) const SLAB: usize = 16;

/// The layers of one level. The untouched ground lies between layers 0 and 1.
///
/// It is a third or two thirds of the way up, by turns. Only so can every layer of a level be one of
/// the next finer too, with none of them ever on the ground.
#[derive(Clone, Copy)]
pub struct Layers {
    third: f64,
    thirds_under: i64,
}

impl Layers {
    pub fn at(lattice: &Lattice, depth: u32) -> Layers {
        Layers { third: lattice.longest_edge(depth) / 4.0, thirds_under: 1 + i64::from(depth & 1) }
    }

    pub fn thickness(self) -> f64 {
        3.0 * self.third
    }

    /// Metres above the untouched ground.
    pub fn height(self, layer: i64) -> f64 {
        (3 * layer - self.thirds_under) as f64 * self.third
    }

    /// A slab starts on a layer of the coarser level, and slab 0 has the ground about its middle.
    pub fn first_of(self, slab: i64) -> i64 {
        SLAB as i64 * slab - SLAB as i64 / 2 + self.thirds_under - 2
    }

    pub fn slab_at(self, height: f64) -> i64 {
        ((height - self.height(self.first_of(0))) / (SLAB as f64 * self.thickness())).floor() as i64
    }

    pub fn heights_of(self, slabs: &RangeInclusive<i64>) -> Heights {
        Heights { low: self.height(self.first_of(*slabs.start())), high: self.height(self.first_of(slabs.end() + 1)) }
    }
}

/// A square of one level's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub face: Face,
    pub depth: u32,
    pub first: I64Vec2,
    pub size: i64,
}

impl Site {
    /// Of the sites that are meshed.
    pub fn usual_size(lattice: &Lattice) -> i64 {
        lattice.chunk_res.min(SLAB) as i64
    }

    pub fn of_chunk(key: Key, lattice: &Lattice) -> Site {
        let size = lattice.chunk_res as i64;
        Site { face: key.face(), depth: key.depth(), first: key.at() * size, size }
    }

    pub fn parts(self, size: i64) -> impl Iterator<Item = Site> {
        let count = self.size / size;
        (0..count * count).map(move |index| Site {
            first: self.first + I64Vec2::new(index % count, index / count) * size,
            size,
            ..self
        })
    }

    /// At every depth, with the rim.
    pub fn sector(&self, lattice: &Lattice) -> Sector {
        Sector { walls: self.walls(lattice, 1), near: 0.0, far: f64::INFINITY }
    }

    /// Planes through the centre, facing in, that lie `rim` cells outside it.
    pub fn walls(&self, lattice: &Lattice, rim: i64) -> [DVec3; 4] {
        let (n, [x, y, out]) = (lattice.cells(self.depth), self.face.axes());
        // A rim that overhangs the face is folded down, as in `Face::direction`.
        let wall = |axis: DVec3, line: i64| {
            let inside = line.clamp(0, n);
            axis * grid_line((n - (line - inside).abs()) as f64, n) - out * grid_line(inside as f64, n)
        };
        let (low, high) = (self.first - rim, self.first + self.size + rim);
        [wall(x, low.x), wall(y, low.y), -wall(x, high.x), -wall(y, high.y)]
    }

    /// The unit directions of its middle, and of the corner farthest from that.
    pub fn middle_and_corner(&self, lattice: &Lattice) -> (DVec3, DVec3) {
        let direction = |at: I64Vec2| self.face.direction(self.first + at * self.size / 2, lattice.cells(self.depth));
        let middle = direction(I64Vec2::ONE);
        let corners = [(0, 0), (2, 0), (0, 2), (2, 2)].map(|corner| direction(corner.into()));
        let farther = |a: DVec3, b: DVec3| if b.distance_squared(middle) > a.distance_squared(middle) { b } else { a };
        (middle, corners.into_iter().fold(middle, farther))
    }
}

/// What lies under and over a site, from one distance from the centre to another.
#[derive(Clone, Copy)]
pub struct Sector {
    walls: [DVec3; 4],
    pub near: f64,
    pub far: f64,
}

impl Sector {
    pub fn between(&self, near: f64, far: f64) -> Sector {
        Sector { near, far, ..*self }
    }
}

impl Zone for Sector {
    #[inline]
    fn touches(&self, extent: &Extent) -> bool {
        let (twice_centre, size) = ((extent.high + extent.low).truncate(), (extent.high - extent.low).truncate());
        extent.low.w <= self.far
            && extent.high.w >= self.near
            && self.walls.iter().all(|wall| wall.dot(twice_centre) + wall.abs().dot(size) >= 0.0)
    }
}

/// The untouched ground of a site, at its vertices and one more on each side, row by row.
pub struct Column {
    pub site: Site,
    pub layers: Layers,
    pub sector: Sector,
    pub directions: Vec<DVec3>,
    /// From the centre to the ground.
    pub radii: Vec<f64>,
    pub all_radii: Heights,
    middle: DVec3,
    corner: DVec3,
}

impl Weigh for Arc<Column> {
    fn bytes(&self) -> usize {
        size_of::<Column>() + 32 * self.radii.len()
    }
}

impl Column {
    /// Each vertex gets the same bits in every site and level that has it, unlike in baked tiles.
    pub fn new(ground: &Ground, site: Site) -> Result<Column, Error> {
        let (lattice, side) = (&ground.lattice, site.size + 3);
        let vertices = (0..side * side).map(|index| site.first - 1 + I64Vec2::new(index % side, index / side));
        let directions: Vec<DVec3> = vertices.map(|at| site.face.direction(at, lattice.cells(site.depth))).collect();
        let mut radii = ground.sample_resident_heights(&directions.iter().copied().collect::<Directions>())?;
        radii.iter_mut().for_each(|height| *height += lattice.radius);
        let (layers, sector) = (Layers::at(lattice, site.depth), site.sector(lattice));
        let all_radii = radii.iter().copied().fold(Heights::EMPTY, Heights::with);
        let (middle, corner) = site.middle_and_corner(lattice);
        Ok(Column { site, layers, sector, directions, radii, all_radii, middle, corner })
    }

    /// The slabs that may reach from `near` to `far` from the centre.
    pub fn slabs_between(&self, near: f64, far: f64) -> RangeInclusive<i64> {
        self.layers.slab_at(near - self.all_radii.high)..=self.layers.slab_at(far - self.all_radii.low)
    }

    /// Holds the samples of `slabs`, with their rim.
    pub fn sector_of(&self, slabs: &RangeInclusive<i64>) -> Sector {
        let (heights, rim) = (self.layers.heights_of(slabs), self.layers.thickness());
        self.sector.between((self.all_radii.low + heights.low - rim).max(0.0), self.all_radii.high + heights.high + rim)
    }

    /// The centre and radius of a ball that holds the site's own samples in `sector`.
    pub fn ball_of(&self, sector: &Sector) -> (DVec3, f64) {
        let centre = self.middle * sector.near.midpoint(sector.far);
        (centre, centre.distance(self.corner * sector.far).max(centre.distance(self.corner * sector.near)))
    }
}
