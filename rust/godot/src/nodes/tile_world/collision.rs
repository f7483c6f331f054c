//! What a map tells the physics.

use std::sync::Arc;

use celestial_core::tilemap::{Area, SolidDiorama};
use glam::{DAffine3, DVec3};
use godot::prelude::*;

use super::CelestialTileWorld;
use crate::physics::{Mailbox, Membership};
use crate::util::pose::PoseCell;

#[derive(Default)]
pub struct Collision {
    pub mailbox: Arc<Mailbox>,
    pub cell: Arc<PoseCell>,
    /// From the map's pixels to the node's frame without its scale, as the physics last heard.
    scale: Option<DAffine3>,
}

impl Collision {
    pub fn join(&self, node: Gd<Node3D>) -> Membership {
        Membership::new(node, self.cell.clone(), self.mailbox.clone())
    }
}

impl CelestialTileWorld {
    /// A property that every terrain node has is new. Only the physics must be told: the rest are read in each frame.
    pub(super) fn retune(&self) {
        self.post_settings();
    }

    pub(super) fn post_settings(&self) {
        self.running.collision.mailbox.set_settings(self.collision_settings());
    }

    /// Tells of new ground on the `changed` cells, and of all the ground if its scale is new.
    pub(super) fn post_ground(&mut self, changed: Area) {
        let Some(pose) = self.pose() else { return };
        let unscaled = self.running.collision.cell.of(&self.base()).to_local.matrix3;
        let scale = DAffine3::from_mat3(unscaled * pose.matrix3);
        let (collision, diorama) = (&mut self.running.collision, self.running.streamer.diorama());
        let kept = collision.scale.filter(|old| old.abs_diff_eq(scale, 1e-5 * scale.matrix3.x_axis.length()));
        if kept.is_none() || !changed.is_empty() {
            let scale = *collision.scale.insert(kept.unwrap_or(scale));
            let region = kept.map(|_| diorama.reach_of(changed).transformed(&scale));
            let change = move |centre: DVec3, radius| region.is_none_or(|region| region.distance_to(centre) <= radius);
            collision.mailbox.set_ground(Arc::new(SolidDiorama::new(diorama.clone(), scale)), change);
        }
    }
}
