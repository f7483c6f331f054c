//! Gradient noise, at points and on grids.

mod column;
mod gradient;

pub use column::Columns;
pub use gradient::{NOISE_PEAK, NOISE_SLOPE, Octave, Placement, gradient_noise, mix, noise_glsl, sample_octave};
