//! What terrains track in the scene tree: cameras, lights, anchors and the floating origin.

mod anchor;
mod origin_state;
mod sun;
pub mod tracker;

pub use anchor::CelestialAnchor;
pub use origin_state::{FAR_FROM_ORIGIN, ORIGIN_REMEDY, has_origin, register_origin, unregister_origin};
pub use sun::Sun;
