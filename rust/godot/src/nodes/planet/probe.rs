//! What queries read. It lives beside the node, so that no query borrows an object that the main thread changes.

use std::sync::Arc;

use celestial_core::planet::heightfield::Ground;
use celestial_core::planet::voxel::Excavation;

use godot::prelude::*;
use parking_lot::Mutex;

use super::Celestial;
use super::digging::Digging;
use super::placing::{Host, Placing};
use super::sky::Tide;
use crate::physics::Mailbox;
use crate::util::complaint::Complaint;
use crate::util::pose::{Pose, PoseCell};

#[derive(Default)]
pub struct Shared {
    /// `None` until the first query or change.
    pub ground: Mutex<Option<Arc<Ground>>>,
    pub complaint: Arc<Complaint>,
    pub sown: Mutex<super::scatter::Sown>,
    pub tide: Mutex<Tide>,
    pub pose: Arc<PoseCell>,
    pub collision: Arc<Mailbox>,
    pub placing: Placing,
    pub digging: Digging,
}

impl Shared {
    /// The pose, caught up with the node if this thread may read its transform.
    pub fn pose(&self, node: &Node3D) -> Pose {
        self.pose.of(node)
    }
}

pub type Registration = crate::nodes::common::registry::Registration<Shared>;

/// A planet as it is at one moment.
pub struct Probe {
    pub ground: Arc<Ground>,
    pub pose: Pose,
    pub shared: Arc<Shared>,
}

impl Probe {
    pub fn shared(planet: &Gd<Celestial>) -> Arc<Shared> {
        Registration::find(planet.instance_id_unchecked())
    }

    pub fn planets_where(test: impl Fn(&Shared) -> bool) -> Vec<Gd<Celestial>> {
        Registration::ids_where(test).into_iter().filter_map(|id| Gd::try_from_instance_id(id).ok()).collect()
    }

    pub fn excavation(&self) -> Excavation {
        self.shared.digging.excavation(&self.ground)
    }

    pub fn of(planet: &Gd<Celestial>) -> Probe {
        let shared = Self::shared(planet);
        let (ground, pose) = (shared.ground.lock().clone(), shared.pose.of_terrain(planet));
        // Stamps that pins carry are part of the ground, and the query must see where they have gone.
        if shared.placing.is_behind() && godot::sys::is_main_thread() {
            let host = Host::of(planet);
            host.catch_up(true);
            return Probe { ground: host.ground(), pose, shared };
        }
        // Only a planet that has never been changed nor been in a tree has no ground yet.
        Probe { ground: ground.unwrap_or_else(|| planet.bind().ground()), pose, shared }
    }
}
