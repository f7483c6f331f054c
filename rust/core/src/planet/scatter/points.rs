//! The hashed lattice: an endless, ranked sequence of points on each face of the cube.
//!
//! After Christensen, Kensler and Kilpatrick, "Progressive Multi-Jittered Sample Sequences" (2018).
//! Every cell of the quadtree holds one point. One of its four children inherits that point, and the
//! other three get new ones of higher rank. The points below any rank are evenly spread, so a density
//! is only a bound on the rank.

use glam::{DVec2, I64Vec2};

pub(super) use crate::noise::mix;
use crate::planet::geometry::{Cap, Face, Key};

/// A face is two to this power places across.
pub(super) const LEVELS: u32 = 30;
/// No part of a face covers more of the unit sphere than it would if the whole face covered this much.
pub(super) const LARGEST_FACE_AREA: f64 = 2.47;

/// Names an instance by its place: the face, the row and the column. It is a positive `i64`.
pub type Id = u64;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Point {
    pub x: u32,
    pub y: u32,
    /// How many points of the face come before it, on average.
    pub rank: f32,
}

/// The points of a chunk of the cube that were born at `first_level..=last_level`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Plot {
    pub key: Key,
    /// 0, or deeper than the key.
    pub first_level: u32,
    pub last_level: u32,
}

#[inline]
pub(super) fn id_of(face_index: usize, x: u32, y: u32) -> Id {
    (face_index as u64) << (2 * LEVELS) | u64::from(y) << LEVELS | u64::from(x)
}

#[inline]
pub(super) fn place_of(id: Id) -> [u32; 2] {
    [id, id >> LEVELS].map(|bits| bits as u32 & ((1 << LEVELS) - 1))
}

/// Where an instance stands, as the scope to redo once it is removed. `None` if no instance has that id.
pub fn cap_of(id: Id) -> Option<Cap> {
    let face = Face::ALL.get((id >> (2 * LEVELS)) as usize)?;
    let [x, y] = place_of(id).map(i64::from);
    Some(Cap { axis: face.direction(2 * I64Vec2::new(x, y) + 1, 2 << LEVELS), angle: 0.0 })
}

/// Where a place lies in the chunk at `depth` that holds it, from 0 to 1.
#[inline]
pub(super) fn within(place: [u32; 2], depth: u32) -> DVec2 {
    DVec2::from(place.map(|axis| f64::from((axis << 2 | 2) << depth))) / (1u64 << 32) as f64
}

/// The lowest rank of the points born at `level`.
pub(super) fn first_rank(level: u32) -> f64 {
    ((1u64 << (2 * level)) >> 2) as f64
}

/// The points born at one level of one face.
struct Generation {
    salt: u64,
    /// A cell is two to this power places across.
    shift: u32,
    first_rank: f32,
}

impl Generation {
    fn new(seed: u64, face: Face, level: u32) -> Generation {
        let salt = mix(mix(seed).wrapping_add(u64::from(level) << 3 | face.index() as u64));
        Generation { salt, shift: LEVELS - level, first_rank: first_rank(level) as f32 }
    }

    /// A cell's point, with a rank from 0 to 1.
    #[inline(always)]
    fn born_in(&self, x: u32, y: u32) -> Point {
        let hash = mix(self.salt ^ (u64::from(y) << 32 | u64::from(x)));
        let place =
            |cell: u32, bits: u64| cell << self.shift | ((bits as u32 & 0xff_ffff) << 6) >> (LEVELS - self.shift);
        Point { x: place(x, hash), y: place(y, hash >> 24), rank: (f32::from((hash >> 48) as u16) + 0.5) / 65536.0 }
    }

    /// The first, second or third point to join `elder` in its cell of the level above. The first is across from it.
    #[inline(always)]
    fn sibling(&self, elder: Point, order: u32) -> Point {
        let coin = (elder.x ^ elder.y.rotate_left(16) ^ self.salt as u32).wrapping_mul(0x9e37_79b1) >> 31;
        let step = if order == 1 { 3 } else { 1 + (coin ^ order & 1) };
        let point = self.born_in(elder.x >> self.shift ^ step & 1, elder.y >> self.shift ^ step >> 1);
        Point { rank: self.first_rank * (order as f32 + point.rank), ..point }
    }
}

impl Plot {
    /// Its points of rank below `bound`.
    #[inline(always)]
    pub(super) fn points(&self, seed: u64, bound: f64) -> Vec<Point> {
        let generation = |level| Generation::new(seed, self.key.face(), level);
        let mut own = generation(0).born_in(0, 0);
        for level in 1..=self.key.depth() {
            let (born, cell) = (generation(level), (self.key.at() >> (self.key.depth() - level)).as_uvec2());
            let is_inside = |point: &Point| (point.x >> born.shift, point.y >> born.shift) == cell.into();
            own = (1..=3).map(|order| born.sibling(own, order)).find(is_inside).unwrap_or(own);
        }
        let mut points = Vec::with_capacity(1 << (2 * (self.last_level - self.key.depth())));
        points.push(own);
        for level in self.key.depth() + 1..=self.last_level {
            let (born, elders) = (generation(level), points.len());
            for order in (1..=3).take_while(|&order| first_rank(level) * f64::from(order) < bound) {
                let start = points.len();
                points.extend_from_within(..elders);
                for point in &mut points[start..] {
                    *point = born.sibling(*point, order);
                }
            }
        }
        let (lowest, mut kept) = (first_rank(self.first_level) as f32, 0);
        // With no branch, since a third of these tests are a toss of a coin.
        for index in 0..points.len() {
            let point = points[index];
            points[kept] = point;
            kept += usize::from((point.rank >= lowest) & (f64::from(point.rank) < bound));
        }
        points.truncate(kept);
        points
    }
}
