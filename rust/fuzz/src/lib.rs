//! A target for each parser. It takes any bytes, uses what the parser accepts, and panics if that is unsound.
//!
//! Each returns whether its input was accepted. `cargo test` and `cargo fuzz` both start from the files in `seeds/`.

mod edits;
mod elevation;
mod field;
#[cfg(test)]
mod mutation;
mod shader;
mod vox;

pub use edits::{packets, save};
pub use elevation::{geotiff, headerless};
pub use shader::shader;
pub use vox::vox;
