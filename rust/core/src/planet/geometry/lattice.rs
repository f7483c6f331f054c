//! The cube-sphere: six faces, a quadtree of chunks on each, and the vertices of each chunk.
//!
//! Places on the cube are integers, so two faces name a shared vertex identically. On a cube of
//! `n` cells to an edge, coordinates run from `-n` to `n`: vertices are two apart, with cell
//! centres between them.

use glam::{DVec2, DVec3, I64Vec2, I64Vec3};

use crate::planet::geometry::directions::Points;

/// The deepest level that a [`Key`] can name.
pub const MAX_DEPTH: u32 = 28;

/// Of the algebraic warp toward equal cell size.
const WARP: f64 = 1.625;
/// The longest triangle edge on a unit sphere, times the cells along a face.
const LONGEST_EDGE: f64 = 2.66;

/// From evenly spaced to the plane that touches the sphere, both from -1 to 1.
#[inline]
pub(crate) fn warp(even: f64) -> f64 {
    even / (WARP - (WARP - 1.0) * even * even).sqrt()
}

/// The derivative of [`warp`].
#[inline]
pub(crate) fn warp_slope(even: f64) -> f64 {
    let squared = WARP - (WARP - 1.0) * even * even;
    WARP / (squared * squared.sqrt())
}

#[inline]
pub(super) fn unwarp(planar: f64) -> f64 {
    planar * (WARP / (1.0 + (WARP - 1.0) * planar * planar)).sqrt()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Face(u8);

impl Face {
    pub const ALL: [Face; 6] = [Face(0), Face(1), Face(2), Face(3), Face(4), Face(5)];

    /// The face's x, its y, and their cross product, which points outward.
    #[inline]
    fn whole_axes(self) -> [I64Vec3; 3] {
        use I64Vec3 as V;
        const AXES: [[V; 3]; 6] = [
            [V::NEG_Z, V::Y, V::X],
            [V::Z, V::Y, V::NEG_X],
            [V::X, V::NEG_Z, V::Y],
            [V::X, V::Z, V::NEG_Y],
            [V::X, V::Y, V::Z],
            [V::NEG_X, V::Y, V::NEG_Z],
        ];
        AXES[self.0 as usize]
    }

    #[inline]
    pub fn axes(self) -> [DVec3; 3] {
        self.whole_axes().map(|axis| axis.as_dvec3())
    }

    /// Its place in [`Face::ALL`].
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The face that `direction` passes through.
    #[inline]
    pub fn toward(direction: DVec3) -> Face {
        let axis = direction.abs().max_position();
        Face(2 * axis as u8 + u8::from(direction[axis] < 0.0))
    }

    /// Where `direction` meets the face's plane.
    #[inline]
    pub fn project(self, direction: DVec3) -> DVec2 {
        let [x, y, out] = self.axes();
        DVec2::new(direction.dot(x), direction.dot(y)) / direction.dot(out)
    }

    /// The point of the face's plane at `planar`, in the planet's frame.
    #[inline]
    pub fn lift(self, planar: DVec2) -> DVec3 {
        let [x, y, out] = self.axes();
        out + x * planar.x + y * planar.y
    }

    /// The point of the cube at `at` on this face. What overhangs an edge is folded onto the next face.
    #[inline]
    pub fn fold(self, at: I64Vec2, n: i64) -> I64Vec3 {
        let [x, y, out] = self.whole_axes();
        let inside = at.clamp(I64Vec2::splat(-n), I64Vec2::splat(n));
        out * (n - (at - inside).abs().max_element()) + x * inside.x + y * inside.y
    }

    #[inline]
    pub fn unfold(self, on_cube: I64Vec3) -> I64Vec2 {
        let [x, y, _] = self.whole_axes();
        I64Vec2::new(on_cube.dot(x), on_cube.dot(y))
    }

    /// The unit direction of a vertex of a face with `n` cells to an edge. It may lie off the face.
    pub fn direction(self, vertex: I64Vec2, n: i64) -> DVec3 {
        (self.fold(2 * vertex - n, n).as_dvec3() / n as f64).map(warp).normalize()
    }
}

/// The planar coordinate of the line of vertices `index`, of a face with `n` cells to an edge.
#[inline]
pub(crate) fn grid_line(index: f64, n: i64) -> f64 {
    // `n` is a power of two, so its reciprocal is exact.
    warp(index * (2.0 / n as f64) - 1.0)
}

/// The inverse of [`grid_line`], on both axes.
#[inline]
pub(crate) fn grid_place(planar: DVec2, n: i64) -> DVec2 {
    (DVec2::new(unwarp(planar.x), unwarp(planar.y)) + 1.0) * (n as f64 / 2.0)
}

/// The two triangles of a cell, by corner, clockwise from outside as Godot winds them.
pub const CELL_TRIANGLES: [[[usize; 2]; 3]; 2] = [[[0, 0], [1, 1], [1, 0]], [[0, 0], [0, 1], [1, 1]]];

/// The triangle of a cell that holds `within`, each axis from 0 to 1, and the weights of its corners.
#[inline]
pub(crate) fn triangle_at(within: DVec2) -> ([[usize; 2]; 3], [f64; 3]) {
    let DVec2 { x, y } = within;
    if x >= y { (CELL_TRIANGLES[0], [1.0 - x, y, x - y]) } else { (CELL_TRIANGLES[1], [1.0 - y, y - x, x]) }
}

/// Names a chunk. Coarser keys sort first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u64);

impl Key {
    const AXIS_MASK: u64 = (1 << MAX_DEPTH) - 1;

    #[inline]
    pub fn new(face: Face, depth: u32, at: I64Vec2) -> Key {
        debug_assert!(depth <= MAX_DEPTH && at.min_element() >= 0 && at.max_element() < 1 << depth);
        Key(u64::from(depth) << 59 | u64::from(face.0) << 56 | (at.y as u64) << MAX_DEPTH | at.x as u64)
    }

    pub fn roots() -> [Key; 6] {
        Face::ALL.map(|face| Key::new(face, 0, I64Vec2::ZERO))
    }

    /// The chunk at `depth` that `direction` passes through.
    pub fn toward(direction: DVec3, depth: u32) -> Key {
        let (face, n) = (Face::toward(direction), 1 << depth);
        let at = grid_place(face.project(direction), n).as_i64vec2();
        Key::new(face, depth, at.clamp(I64Vec2::ZERO, I64Vec2::splat(n - 1)))
    }

    #[inline]
    pub fn face(self) -> Face {
        Face((self.0 >> 56) as u8 & 7)
    }

    #[inline]
    pub fn depth(self) -> u32 {
        (self.0 >> 59) as u32
    }

    #[inline]
    pub fn at(self) -> I64Vec2 {
        I64Vec2::new((self.0 & Self::AXIS_MASK) as i64, (self.0 >> MAX_DEPTH & Self::AXIS_MASK) as i64)
    }

    #[inline]
    pub fn parent(self) -> Option<Key> {
        Some(Key::new(self.face(), self.depth().checked_sub(1)?, self.at() >> 1))
    }

    /// Row by row.
    #[inline]
    pub fn children(self) -> [Key; 4] {
        [0, 1, 2, 3]
            .map(|index| Key::new(self.face(), self.depth() + 1, self.at() * 2 + I64Vec2::new(index & 1, index >> 1)))
    }

    /// The chunk so many steps away at the same depth. There is none diagonally across a cube's corner.
    #[inline]
    pub fn step(self, x: i64, y: i64) -> Option<Key> {
        let (depth, at) = (self.depth(), self.at() + I64Vec2::new(x, y));
        let n = 1 << depth;
        match ((0..n).contains(&at.x), (0..n).contains(&at.y)) {
            (true, true) => Some(Key::new(self.face(), depth, at)),
            (false, false) => None,
            _ => {
                let centre = self.face().fold(2 * at + 1 - n, n);
                let face = Face::toward(centre.as_dvec3());
                Some(Key::new(face, depth, (face.unfold(centre) + n) >> 1))
            }
        }
    }

    /// The chunks of the same depth that share an edge or a corner.
    pub fn neighbours(self) -> impl Iterator<Item = Key> {
        const STEPS: [(i64, i64); 8] = [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];
        STEPS.into_iter().filter_map(move |(x, y)| self.step(x, y))
    }

    /// The chunks one level finer that touch this one from outside.
    pub fn finer_ring(self) -> impl Iterator<Item = Key> {
        let first = self.children()[0];
        let steps = (-1..3).flat_map(|x| [(x, -1), (x, 2)]).chain((0..2).flat_map(|y| [(-1, y), (2, y)]));
        steps.filter_map(move |(x, y)| first.step(x, y))
    }

    /// The unit direction of a vertex, were the chunk `res` cells across. It may lie outside the chunk.
    pub fn direction(self, vertex: I64Vec2, res: usize) -> DVec3 {
        self.face().direction(self.at() * res as i64 + vertex, (res as i64) << self.depth())
    }

    pub fn centre(self) -> DVec3 {
        self.direction(I64Vec2::ONE, 2)
    }
}

impl std::fmt::Debug for Key {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "face {} depth {} at {}", self.face().0, self.depth(), self.at())
    }
}

/// How finely a planet is divided. Chunks of different lattices do not fit together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lattice {
    pub radius: f64,
    /// Cells along a chunk's edge: a power of two, at least 2.
    pub chunk_res: usize,
    /// Texel intervals along a chunk's edge: a power of two, at least 4.
    pub tile_res: usize,
    /// The depth whose triangles are the ground.
    pub finest: u32,
}

impl Lattice {
    pub fn new(radius: f64, chunk_res: usize, tile_res: usize, cell_size: f64, max_depth: u32) -> Lattice {
        let mut lattice = Lattice { radius, chunk_res, tile_res, finest: 0 };
        while lattice.finest < max_depth.min(MAX_DEPTH) && lattice.longest_edge(lattice.finest) > cell_size {
            lattice.finest += 1;
        }
        lattice
    }

    /// Cells along a face's edge.
    #[inline]
    pub fn cells(&self, depth: u32) -> i64 {
        (self.chunk_res as i64) << depth
    }

    /// The height of a chunk's triangles toward `direction`, from those of its vertices.
    pub fn height_in(&self, key: Key, heights: &[f32], direction: DVec3) -> f64 {
        let res = self.chunk_res;
        let place =
            grid_place(key.face().project(direction), self.cells(key.depth())) - key.at().as_dvec2() * res as f64;
        let cell = place.as_usizevec2().min(glam::USizeVec2::splat(res - 1));
        let (corners, weights) = triangle_at(place - cell.as_dvec2());
        let height = |[x, y]: [usize; 2]| f64::from(heights[(cell.y + y) * (res + 1) + cell.x + x]);
        corners.into_iter().zip(weights).map(|(corner, weight)| height(corner) * weight).sum()
    }

    /// No triangle edge at `depth` is longer than this, at sea level.
    pub fn longest_edge(&self, depth: u32) -> f64 {
        LONGEST_EDGE * self.radius / self.cells(depth) as f64
    }

    /// The longest triangle edge at sea level of a chunk at `depth`, from the directions of its vertices.
    pub fn edge_in(&self, depth: u32, vertices: Points) -> f64 {
        // Edges change monotonically across any chunk but a whole face, so the corner cells hold the longest.
        if depth == 0 {
            return self.longest_edge(0);
        }
        let (last, row) = (self.chunk_res - 1, self.chunk_res + 1);
        let longest = [0, last, last * row, last * row + last].into_iter().fold(0.0, |longest: f64, cell| {
            let [near, right, far] = [0, 1, row + 1].map(|corner| vertices.get(cell + corner));
            longest.max(near.distance(far)).max(near.distance(right)).max(right.distance(far))
        });
        longest * self.radius
    }

    /// The most that a triangle at `depth` dips below the sphere through its corners.
    pub fn sag(&self, depth: u32) -> f64 {
        self.longest_edge(depth).powi(2) / (4.0 * self.radius)
    }
}
