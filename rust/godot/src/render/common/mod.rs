//! Meshes, materials, shaders and kernels that all renderers use.

pub mod atlas_format;
pub mod instances;
pub mod kernels;
pub mod material;
pub mod meshes;
pub mod shaders;
mod standard;
pub mod style;
