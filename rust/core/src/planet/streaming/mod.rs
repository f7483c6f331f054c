//! From views to the chunks that draw a planet.

mod base_cache;
mod globe;
mod stage;
mod streamer;
mod voxel_streamer;
mod water_mask;

pub use stage::Stage;

pub use globe::{Blueprint, Tuning};
pub use streamer::{Stats, Streamer};
