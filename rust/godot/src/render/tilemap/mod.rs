//! Renders a tile world.

pub mod picture;
pub mod skin;
pub mod wardrobe;
