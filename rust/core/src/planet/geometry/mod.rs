//! The cube-sphere and the parts of it, whatever its ground.

mod bounds;
mod cap;
mod directions;
mod footing;
mod geodesy;
mod lattice;
mod patch;

pub(crate) use bounds::{Bounds, Heights};
pub(crate) use cap::angle_between;
pub use cap::{Cap, Scope};
pub use directions::{Directions, Points, possible_heights};
pub(crate) use footing::Footing;
pub use geodesy::{coordinates_of, direction_at, upright_at};
pub use lattice::{CELL_TRIANGLES, Key, Lattice, MAX_DEPTH};
pub(crate) use lattice::{Face, grid_line, grid_place, triangle_at, warp, warp_slope};
pub use patch::Patch;
pub(crate) use patch::{between_vertices, square_of, thin_out};
