//! Geometric primitives that every kind of terrain uses.

mod aabb;
mod relief;
mod triangle;
mod view;

pub use aabb::Region;
pub use relief::natural_relief;
pub(crate) use triangle::{Catch, FirstCrossing};
pub use triangle::{Hit, MOST_TRIANGLES, Triangle, crossing, nearest_point, normal_of, triangle_touches};
pub use view::{View, Volume};
