//! A planet's air: its proportions at any radius, and the tables that light it.

mod air;
mod tables;

pub use air::{Air, AirSettings, CloudLayer, shelf_depth};
pub use tables::{COLUMNS, Tables};
