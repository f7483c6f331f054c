//! Renders a planet's atmosphere, clouds and sea.

pub mod scenery;
pub mod sky;
