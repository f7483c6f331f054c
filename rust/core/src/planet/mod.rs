//! A planet: its lattice, its ground, and the chunks that draw it.
//!
//! Positions are metres in the planet's own frame, with the centre at the origin and north along +Y.

pub mod geometry;
pub mod heightfield;
pub mod lod;
pub mod modifier;
pub mod scatter;
pub mod source;
pub mod streaming;
pub mod tile;
pub mod voxel;

pub use heightfield::SolidGround;
pub use streaming::{Blueprint, Stats, Streamer, Tuning};
