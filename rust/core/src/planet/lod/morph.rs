//! Geomorphing parameters.

/// Values that the vertex shader needs each frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Morph {
    /// A chunk splits within its longest edge times this.
    pub reach: f64,
    /// Metres by which all ground is lowered, while a coarse stand-in would bury an eye.
    pub sink: f64,
}
