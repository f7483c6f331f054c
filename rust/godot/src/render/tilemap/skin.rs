//! The texture and animation frames of one tile source.

use godot::classes::Texture2D;
use godot::prelude::*;

/// What a material needs to draw some tiles.
pub struct Skin {
    pub source: InstanceId,
    /// For each frame, how far it is from the first in texture coordinates, and the time at which it ends.
    pub frames: Vec<Vector3>,
    pub texture: Gd<Texture2D>,
}
