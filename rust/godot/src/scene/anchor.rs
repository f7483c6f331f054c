//! A node that asks for ground where there is no body and no camera.

use godot::prelude::*;

use crate::util::checks::set_clamped;

/// Asks every terrain for collision around itself, and optionally for a detailed picture.
///
/// Bodies get ground without one. Use it for ray casts, for bodies made directly on the physics server,
/// for placement tools in the editor, and to prepare the far end of a teleport. Over a planet it gets
/// the ground straight below. The terrain is settled once all of that is there.
#[derive(GodotClass)]
#[class(base = Node3D, init, tool)]
pub struct CelestialAnchor {
    /// Whether it asks for collision.
    #[export]
    #[init(val = true)]
    collision: bool,

    /// How far collision reaches: at most 500 of the terrain's cells, which is 100 m on a default planet.
    /// The middle is there at once, and the rest within the frame budget.
    #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 8.0)]
    radius: f64,

    /// Refines the picture as if a camera were here, so that one which teleports here sees no coarse ground.
    #[export]
    pub prepare_picture: bool,

    base: Base<Node3D>,
}

#[godot_api]
impl CelestialAnchor {
    #[func]
    fn set_radius(&mut self, value: f64) {
        set_clamped(&mut self.radius, "CelestialAnchor.radius", value, 0.0..=1e8);
    }

    pub fn collision_radius(&self) -> Option<f64> {
        self.collision.then_some(self.radius)
    }
}
