//! What a terrain node and the physics tell each other.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use celestial_core::collision::{Change, Motion, Solid, Track};
use glam::{DAffine3, DVec3};
use godot::classes::physics_server_3d::BodyParameter;
use godot::classes::{PhysicsMaterial, PhysicsServer3D};
use godot::prelude::*;
use parking_lot::{Mutex, MutexGuard};

use super::Well;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Settings {
    pub is_enabled: bool,
    pub layer: u32,
    pub mask: u32,
    /// As the server takes them: negative if rough, or absorbent.
    pub friction: f32,
    pub bounce: f32,
    /// For ground that is not needed in this very tick.
    pub budget: Duration,
    pub well: Option<Well>,
}

impl Settings {
    pub fn new(
        is_enabled: bool,
        layer: u32,
        mask: u32,
        material: Option<&Gd<PhysicsMaterial>>,
        budget: Duration,
    ) -> Self {
        let signed = |value: f32, is_negative: bool| if is_negative { -value } else { value };
        let friction = material.map_or(1.0, |material| signed(material.get_friction(), material.is_rough()));
        let bounce = material.map_or(0.0, |material| signed(material.get_bounce(), material.is_absorbent()));
        Settings { is_enabled, layer, mask, friction, bounce, budget, well: None }
    }

    pub fn apply(&self, body: Rid) {
        let mut server = PhysicsServer3D::singleton();
        server.body_set_collision_layer(body, self.layer);
        server.body_set_collision_mask(body, self.mask);
        server.body_set_param(body, BodyParameter::FRICTION, &self.friction.to_variant());
        server.body_set_param(body, BodyParameter::BOUNCE, &self.bounce.to_variant());
    }
}

/// For colliders other than the ground's, which must be where bodies are too.
pub struct Surroundings<'a> {
    pub space: Rid,
    pub to_global: DAffine3,
    pub settings: &'a Settings,
    /// The centre and radius, in the node's frame, of a sphere that each body or anchor stays in until the
    /// next call. One that is far from the ground has a large sphere with no ground in it.
    pub spheres: &'a [(DVec3, f64)],
}

/// Called in a tick, before the step, whenever anything in [`Surroundings`] has changed.
pub type Companion = Box<dyn FnMut(&Surroundings) + Send>;

#[derive(Clone, Copy, Default)]
pub struct Status {
    pub colliders: usize,
    /// Pieces that anchors are still waiting for.
    pub missing: usize,
    pub motion: Motion,
    /// Where its gravity ends, if that has had to give way to a neighbour's.
    pub gravity_range: Option<f64>,
}

#[derive(Default)]
pub(super) struct Letters {
    pub solid: Option<Arc<dyn Solid>>,
    pub changes: Vec<Box<Change>>,
    pub settings: Settings,
    pub companion: Option<Companion>,
    /// Whether the physics has yet to act on any of the above.
    pub is_unread: bool,
    /// Each body's track as of when the node left the tree, perhaps only to change parents.
    pub left_tracks: HashMap<InstanceId, Track>,
    pub status: Status,
    pub time: Duration,
}

#[derive(Default)]
pub struct Mailbox(Mutex<Letters>);

impl Mailbox {
    pub(super) fn open(&self) -> MutexGuard<'_, Letters> {
        self.0.lock()
    }

    /// `change` says where `solid` differs from the ground before it.
    pub fn set_ground(&self, solid: Arc<dyn Solid>, change: impl Fn(DVec3, f64) -> bool + Send + 'static) {
        // Nothing reads them while the node is out of the tree.
        const MOST_CHANGES: usize = 1024;
        let mut letters = self.open();
        (letters.solid, letters.is_unread) = (Some(solid), true);
        letters.changes.push(Box::new(change));
        if letters.changes.len() > MOST_CHANGES {
            letters.changes = vec![Box::new(|_, _| true)];
        }
    }

    pub fn set_settings(&self, settings: Settings) {
        let mut letters = self.open();
        letters.is_unread |= crate::util::checks::set(&mut letters.settings, settings);
    }

    pub fn set_companion(&self, companion: Companion) {
        let mut letters = self.open();
        (letters.companion, letters.is_unread) = (Some(companion), true);
    }

    pub fn status(&self) -> Status {
        self.open().status
    }

    pub fn well(&self) -> Option<Well> {
        let letters = self.open();
        letters.settings.well.map(|well| Well { range: letters.status.gravity_range.unwrap_or(well.range), ..well })
    }

    /// Whether all ground that bodies and anchors want is solid.
    pub fn is_settled(&self) -> bool {
        let letters = self.open();
        !letters.is_unread && letters.status.missing == 0
    }

    /// Main-thread time spent since the last call.
    pub fn take_time(&self) -> Duration {
        std::mem::take(&mut self.open().time)
    }
}
