//! What the queries of every terrain node share: checking arguments, and handing results to scripts.

use celestial_core::math::{Hit, MOST_TRIANGLES, Region, Triangle};
use celestial_core::{Error, Result};
use glam::DVec3;
use godot::prelude::*;

use crate::util::complaint::Complaint;
use crate::util::convert::{narrow, to_region};
use crate::util::pose::Pose;

/// A caller's error is printed each time. A builder's or field's is printed once, through `complaint`.
pub fn report_error<T: GodotClass>(error: &Error, query: &str, complaint: &Complaint) {
    if error.is_caller_error() {
        godot_error!("{}.{query}: {error}.", T::class_id());
    } else {
        complaint.make(error);
    }
}

#[inline]
pub fn require<T>(is_sound: bool, value: T, fault: impl FnOnce() -> String) -> Result<T> {
    if is_sound { Ok(value) } else { Err(Error::invalid_argument(fault())) }
}

pub fn finite_point(point: Vector3) -> Result<Vector3> {
    require(point.is_finite(), point, || format!("a point must be finite, not {point}"))
}

pub fn finite_region(region: Aabb) -> Result<Region> {
    to_region(region).ok_or_else(|| Error::invalid_argument(format!("the region must be finite, not {region}")))
}

/// `cast` is given the segment's ends in the node's frame. The result is empty on a miss.
pub fn raycast(
    pose: &Pose,
    [from, to]: [Vector3; 2],
    cast: impl FnOnce(DVec3, DVec3) -> Result<Option<Hit>, Error>,
) -> Result<VarDictionary> {
    let hit = cast(pose.local_point(finite_point(from)?), pose.local_point(finite_point(to)?))?;
    Ok(hit.map_or_else(VarDictionary::new, |hit| {
        vdict! {
            "position" => narrow(pose.to_global.transform_point3(hit.position)),
            "normal" => narrow(pose.to_global.transform_vector3(hit.normal)),
        }
    }))
}

/// The corners of triangles, in 32 bits.
#[derive(Default)]
pub struct Faces(Vec<[Vector3; 3]>);

impl Faces {
    /// `search` adds those that touch the region, and returns false if they are too many.
    pub fn find(
        region: Aabb,
        search: impl FnOnce(&Region, &mut Faces) -> Result<bool, Error>,
    ) -> Result<PackedVector3Array> {
        let mut faces = Faces::default();
        let fits = search(&finite_region(region)?, &mut faces)?;
        if !fits {
            return Err(Error::limit_exceeded(format!(
                "the region holds more than {MOST_TRIANGLES} triangles; ask for it in parts"
            )));
        }
        Ok(faces.0.into_flattened().into())
    }

    #[inline]
    pub fn add(&mut self, [a, b, c]: Triangle) {
        self.0.push([narrow(a), narrow(b), narrow(c)]);
    }
}
