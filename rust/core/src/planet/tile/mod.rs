//! The data of one tile, and its layout in the GPU atlases.

mod atlas;
mod data;
mod palette;
mod record;
mod samples;

pub use atlas::{DeviceLimits, Layout, Sheet, Slot, last_mip, mip_corner};
pub use data::Texels;
pub(crate) use data::{Cells, Outline, Tile};
pub(crate) use palette::{Climate, Paint, Spot};
pub use palette::{Palette, Rgb};
pub(crate) use record::Link;
pub use record::Record;
pub use samples::Samples;
pub(crate) use samples::{Looks, encode_normal, normal_of};
