//! Voxel terrain: fields, the extractors that mesh them, and the chunks that draw them.
//!
//! Positions are metres in the volume's own frame, unless they are said to be in cells.

mod chunk;
mod cut;
mod design;
mod mesher;
mod queries;

mod shelf;
mod skylight;
mod solid;
mod streamer;
mod tuning;

pub use chunk::{CHUNK_CELLS, Drawing, Key};
pub use design::{Design, Extractor};
pub use queries::PATCH_CELLS;

pub use shelf::{MeshId, Stage};
pub use skylight::{CASCADES, Cascade, SKY_SAMPLES, Skylight};
pub use solid::SolidVolume;
pub use streamer::Streamer;
pub use tuning::{Stats, Tuning};

use crate::math::Region;
