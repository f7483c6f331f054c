//! The grid on which one chunk is sampled.

use fearless_simd::dispatch;
use glam::{DVec2, I64Vec2};

use crate::planet::geometry::directions::Directions;
use crate::planet::geometry::lattice::{Face, Key, Lattice, grid_line};
use crate::simd;

/// One chunk's samples: a square grid that holds both its vertices and its texels.
#[derive(Clone, Copy, Debug)]
pub struct Patch {
    pub lattice: Lattice,
    pub key: Key,
}

impl Patch {
    /// Intervals between samples along an edge.
    pub fn res(&self) -> usize {
        self.lattice.chunk_res.max(self.lattice.tile_res)
    }

    /// Samples along an edge.
    pub fn size(&self) -> usize {
        self.res() + 1
    }

    /// The chunk's width in radians, about. It is the same for every chunk of a depth.
    pub fn angle(&self) -> f64 {
        std::f64::consts::FRAC_PI_2 / (1u64 << self.key.depth()) as f64
    }

    /// Metres between samples, about.
    pub fn spacing(&self) -> f64 {
        self.angle() * self.lattice.radius / self.res() as f64
    }

    /// Whether the chunk's triangles are the ground itself.
    pub fn is_finest(&self) -> bool {
        self.key.depth() == self.lattice.finest
    }

    /// The planar coordinates of the lines at `share`, 0 to 1, of the way across the chunk.
    #[inline]
    pub fn planar(&self, share: f64) -> DVec2 {
        (self.key.at().as_dvec2() + share).map(|index| grid_line(index, 1 << self.key.depth()))
    }

    /// The planar coordinates of `res + 1` evenly spaced columns, in x, and rows, in y.
    pub fn lines(&self, res: usize) -> Vec<DVec2> {
        (0..=res).map(|index| self.planar(index as f64 / res as f64)).collect()
    }

    /// The directions of the chunk's vertices, row by row.
    pub fn vertices(&self) -> Directions {
        self.grid(self.lattice.chunk_res)
    }

    /// The same, were it `res` cells across.
    pub fn grid(&self, res: usize) -> Directions {
        square_of(self.key.face(), (res as i64) << self.key.depth(), self.key.at() * res as i64, res + 1)
    }

    /// Every sample and one more on each side, row by row. Past a face's edge these are the next
    /// face's own samples, so differences across the edge come out the same from both sides.
    pub fn with_rim(&self) -> Directions {
        let first = self.key.at() * self.res() as i64 - 1;
        square_of(self.key.face(), (self.res() as i64) << self.key.depth(), first, self.size() + 2)
    }
}

/// The directions of `size` by `size` vertices from `first`, on a face with `n` cells to an edge.
/// Those off the face are where [`Face::direction`] puts them.
pub(crate) fn square_of(face: Face, n: i64, first: I64Vec2, size: usize) -> Directions {
    // A line's planar coordinate, and how far out it is once what overhangs has been folded down.
    let line = |index: i64| {
        let inside = index.clamp(0, n);
        (
            grid_line(inside as f64, n),
            if index == inside { 1.0 } else { grid_line((n - (index - inside).abs()) as f64, n) },
        )
    };
    let (xs, outs): (Vec<f64>, Vec<f64>) = (first.x..).take(size).map(line).unzip();
    let mut on_face = [(); 3].map(|_| vec![0.0; size * size]);
    let signs = face.axes().map(|axis| axis.element_sum());
    let [to_x, to_y, to_out] = &mut on_face;
    let rows = to_x.chunks_mut(size).zip(to_y.chunks_mut(size)).zip(to_out.chunks_mut(size));
    dispatch!(simd::level(), _ => for (((to_x, to_y), to_out), (y, row_out)) in rows.zip((first.y..).map(line)) {
        let (xs, outs, to_x, to_y, to_out) = (&xs[..size], &outs[..size], &mut to_x[..size], &mut to_y[..size], &mut to_out[..size]);
        for index in 0..size {
            let (x, out) = (xs[index], if outs[index] < row_out { outs[index] } else { row_out });
            let inverse = (x * x + y * y + out * out).sqrt().recip();
            (to_x[index], to_y[index], to_out[index]) = (x * inverse * signs[0], y * inverse * signs[1], out * inverse * signs[2]);
        }
    });
    let mut axes: [Vec<f64>; 3] = Default::default();
    face.axes().into_iter().zip(on_face).for_each(|(axis, values)| axes[axis.abs().max_position()] = values);
    Directions { axes }
}

/// Every `res / to`-th sample of a square grid of `res` intervals, row by row.
pub(crate) fn thin_out<T: Copy, U>(grid: &[T], res: usize, to: usize, convert: impl Fn(T) -> U) -> Vec<U> {
    let (stride, mut kept) = (res / to, Vec::with_capacity((to + 1).pow(2)));
    for row in grid.chunks_exact(res + 1).take(res + 1).step_by(stride) {
        kept.extend((0..to + 1).map(|column| convert(row[column * stride])));
    }
    kept
}

/// The height at a sample, from those at the vertices around it.
#[inline]
pub(crate) fn between_vertices(patch: &Patch, heights: &[f64], x: usize, y: usize) -> f64 {
    let (res, step) = (patch.lattice.chunk_res, patch.res() / patch.lattice.chunk_res);
    let [(left, right), (top, down)] = [x, y].map(|sample| {
        let cell = (sample / step).min(res - 1);
        (cell, (sample - cell * step) as f64 / step as f64)
    });
    let [above, below] = [top, top + 1].map(|row| {
        let pair = &heights[row * (res + 1) + left..];
        pair[0] + (pair[1] - pair[0]) * right
    });
    above + (below - above) * down
}
