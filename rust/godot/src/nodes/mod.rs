//! The node classes.

mod common;
mod edit_sync;
mod modifier;
mod origin;
mod planet;
mod tile_world;
mod volume;

pub use modifier::CelestialStamp;
pub use planet::Celestial;
