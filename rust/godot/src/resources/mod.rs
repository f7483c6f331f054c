//! The resources that shape a planet or a volume.

mod atmosphere;
mod builder;
mod downcast;
pub mod edits;
pub mod field;
pub mod scatter;
mod texture_layer;
mod tile_profile;
mod water;

pub use atmosphere::CelestialAtmosphere;
pub use builder::{
    BUILDER_CLASSES, CelestialBuilder, CelestialNoiseBuilder, Fit, accepts, chain_of, heightmap, scope_of_change,
    surface_of,
};
pub use texture_layer::CelestialTextureLayer;
pub use tile_profile::{CelestialTileProfile, shape_names};
pub use water::CelestialWater;
