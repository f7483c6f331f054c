//! Renders a planet's height tiles and voxel chunks.

mod batch;
mod canvas;
pub mod coats;
mod compute;
mod dug;
pub mod picture;
mod plain;
