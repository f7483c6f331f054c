//! Asking a volume where its ground is.

use std::sync::Arc;

use celestial_core::Result;
use celestial_core::volume::Design;
use glam::DVec3;
use godot::prelude::*;
use parking_lot::Mutex;

use super::CelestialVolume;
use crate::nodes::common::query::{self, Faces, finite_point};
use crate::nodes::common::registry::Registration;
use crate::physics::Mailbox;
use crate::util::complaint::Complaint;
use crate::util::pose::{Pose, PoseCell};

/// What queries read, with the node unborrowed.
#[derive(Default)]
pub struct Shared {
    /// `None` until the first query or change.
    pub design: Mutex<Option<Design>>,
    pub complaint: Arc<Complaint>,
    pub pose: Arc<PoseCell>,
    pub collision: Arc<Mailbox>,
    pub digging: super::digging::Digging,
}

/// A volume as it is at one moment.
pub struct Probe {
    pub design: Design,
    pub pose: Pose,
}

impl Probe {
    fn point(&self, point: Vector3) -> Result<DVec3> {
        Ok(self.pose.local_point(finite_point(point)?))
    }
}

/// Runs a query. If it fails, reports why.
pub fn answer<T>(volume: &Gd<CelestialVolume>, query: &str, ask: impl FnOnce(&Probe) -> Result<T>) -> Option<T> {
    let shared = Registration::<Shared>::find(volume.instance_id_unchecked());
    let design = shared.design.lock().clone();
    // Only a volume that has never been changed nor been in a tree has no design yet.
    let probe = Probe {
        design: shared.digging.latest(design.unwrap_or_else(|| volume.bind().design())),
        pose: shared.pose.of_terrain(volume),
    };
    shared.complaint.make_postponed();
    ask(&probe).inspect_err(|error| query::report_error::<CelestialVolume>(error, query, &shared.complaint)).ok()
}

#[godot_api(secondary)]
impl CelestialVolume {
    /// The field's value at `point`: negative in rock, and about the distance to the surface for a built-in field.
    #[func(gd_self)]
    fn distance_at(this: Gd<Self>, point: Vector3) -> f64 {
        answer(&this, "distance_at", |probe| probe.design.distance_at(probe.point(point)?)).unwrap_or(f64::INFINITY)
    }

    /// The material id at `point`, or in air that of the nearest solid.
    #[func(gd_self)]
    fn material_at(this: Gd<Self>, point: Vector3) -> i32 {
        answer(&this, "material_at", |probe| Ok(probe.design.matter_at(probe.point(point)?)?.material)).unwrap_or(0)
    }

    /// Where a segment first enters the finest triangles: `position` and `normal`, or empty on a miss.
    /// It needs no collider.
    #[func(gd_self)]
    fn raycast(this: Gd<Self>, from: Vector3, to: Vector3) -> VarDictionary {
        let ask = |probe: &Probe| query::raycast(&probe.pose, [from, to], |from, to| probe.design.raycast(from, to));
        answer(&this, "raycast", ask).unwrap_or_default()
    }

    /// The finest triangles that touch `region`, three points each, in Godot's winding. A region of more
    /// than 4,000,000 triangles, or 4,096 chunks that may hold some, is refused.
    #[func(gd_self)]
    fn get_faces(this: Gd<Self>, region: Aabb) -> PackedVector3Array {
        let ask = |probe: &Probe| {
            Faces::find(region, |region, faces| {
                probe.design.visit_faces(&probe.pose.to_global, region, |triangle| faces.add(triangle)).map(|()| true)
            })
        };
        answer(&this, "get_faces", ask).unwrap_or_default()
    }
}
