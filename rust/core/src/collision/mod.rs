//! Keeps ground under bodies, for any kind of terrain and with no physics engine in it.
//!
//! Everything is in the terrain's own frame. A [`Track`] follows one body: it holds the [`Floor`]'s
//! pieces where the body can be by the next ticks, and catches it if it gets through them anyway.

mod floor;
mod motion;
mod track;
mod wish;

use glam::DVec3;

pub use floor::{Floor, Piece, Shapes};
pub use motion::{Motion, Odometer};
pub use track::{Mover, Track};
pub use wish::Wish;

pub use crate::math::{Hit, Triangle};

/// Names a small patch of a terrain's triangles. What the numbers mean is up to the terrain.
pub type PieceKey = [i64; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clearance {
    /// No triangle is nearer than this. 0 is always safe to say.
    pub distance: f64,
    pub is_inside: bool,
}

/// A terrain as bodies meet it. Calls come from the main thread, and may take their time.
pub trait Solid: Send + Sync {
    /// Metres across a piece, about. One should hold a hundred triangles or so.
    fn piece_size(&self) -> f64;

    fn clearance(&self, point: DVec3) -> Clearance;

    /// Adds the pieces that may touch a sphere, whose radius is at most [`MOST_PIECES_OUT`] pieces.
    fn pieces_near(&self, centre: DVec3, radius: f64, keys: &mut Vec<PieceKey>);

    /// The triangles of each piece. No triangle is in two, and a piece may have none.
    fn pieces(&self, keys: &[PieceKey]) -> Vec<Vec<Triangle>>;

    /// Where a body that is inside the ground at `point` is lifted to.
    fn way_out(&self, point: DVec3) -> Option<Hit>;

    /// Where an anchor at `point` wants ground.
    fn beneath(&self, point: DVec3) -> DVec3 {
        point
    }

    /// Whether finer ground may still come, so that being under this one says nothing.
    fn is_provisional(&self) -> bool {
        false
    }
}

/// The farthest that ground is kept from one point, in pieces.
pub const MOST_PIECES_OUT: f64 = 64.0;

/// Says whether ground within a sphere, given as its centre and radius, has changed.
pub type Change = dyn Fn(DVec3, f64) -> bool + Send;

/// The distance from `point` to the segment from `from` to `to`.
fn distance_to_segment(point: DVec3, from: DVec3, to: DVec3) -> f64 {
    let along = (point - from).dot(to - from) / from.distance_squared(to).max(1e-18);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}
