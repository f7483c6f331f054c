//! Terrain maths and streaming, with no engine in it.
//!
//! A module imports only from lower layers, which `docs/architecture.md` lists.

#![warn(unreachable_pub)]

pub mod atmosphere;
pub mod collision;
pub mod edit;
mod error;
pub mod math;
pub mod mesh;
pub mod meshing;
pub mod noise;
pub mod planet;
pub mod sdf;
pub mod simd;
pub mod streaming;
pub mod task;
pub mod tilemap;
pub mod volume;

pub use error::{Error, ErrorKind, Result};
