//! Grass, trees and rocks: where they stand, and which of them are kept ready to draw.
//!
//! A [`Placer`] says what stands on a plot, from the ground and a layer's [`Rules`] alone. A [`Cover`]
//! keeps the plots around the eyes placed, and [`Drawn`] stands their instances on the coarser ground
//! that is on screen.

mod arrived;
mod budget;
mod cover;
mod drawn;
mod edited;
mod filling;
mod footing;
mod mask;
mod nearby;
mod place;
mod plan;
mod points;
mod query;
mod selection;
mod shades;
mod shelf;
mod tile;

pub use budget::share_out;
pub use cover::{Cover, Limits};
pub use drawn::Drawn;
pub use edited::{Uprooted, scope_between};
pub use filling::{Filling, PLAIN_FLOATS};
pub use mask::{GlobeImage, Mask, Weight, ramp};
pub use nearby::{MOST_SOLID, Nearby};
pub use place::{Clearing, Instance, Placer, Rules, Sizes};
pub use points::{Id, cap_of};
pub use query::MOST_CANDIDATES;
pub use shelf::{Delivery, PAGES_IN_A_TILE, Row, Shelf, Stored};
pub use tile::{FADE_MS, Packed, Sight, Tile};
