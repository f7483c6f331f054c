//! What a planet tells the physics, and what games ask it about gravity and motion.

use std::sync::Arc;

use celestial_core::collision::Solid;
use celestial_core::planet::SolidGround;
use celestial_core::planet::geometry::{Cap, Scope};
use celestial_core::planet::heightfield::Ground;
use celestial_core::planet::voxel::Excavation;
use glam::DVec3;
use godot::prelude::*;

use super::Celestial;
use super::probe::{Probe, Shared};
use super::queries::answer;
use crate::physics::{Membership, Settings, Well};
use crate::util::convert::narrow;

/// An automatic `gravity_range`, in radii. The pull there is a hundredth of that on the ground.
const AUTOMATIC_RANGE: f64 = 10.0;

impl Celestial {
    pub(super) fn join_physics(&self) -> Membership {
        self.post_settings();
        self.post_ground(Scope::Everywhere);
        let shared = &self.registration.shared;
        Membership::new(self.to_gd().upcast(), shared.pose.clone(), shared.collision.clone())
    }

    pub(super) fn post_settings(&self) {
        let is_automatic = self.gravity_range == 0.0;
        let range = if is_automatic { AUTOMATIC_RANGE * self.radius } else { self.gravity_range };
        let well =
            (self.gravity != 0.0).then_some(Well { gravity: self.gravity, radius: self.radius, range, is_automatic });
        self.registration.shared.collision.set_settings(Settings { well, ..self.collision_settings() });
    }

    /// The ground has changed within `scope`.
    pub(super) fn post_ground(&self, scope: Scope) {
        self.registration.shared.post_ground(self.ground(), scope);
    }
}

impl Shared {
    pub(super) fn post_ground(&self, ground: Arc<Ground>, scope: Scope) {
        let change = move |centre: DVec3, radius: f64| {
            let angle = if radius < centre.length() { (radius / centre.length()).asin() } else { std::f64::consts::PI };
            scope.touches(&Cap { axis: centre.normalize_or(DVec3::Y), angle })
        };
        self.collision.set_ground(self.solid(ground.clone(), &self.digging.excavation(&ground)), change);
    }

    pub(super) fn solid(&self, ground: Arc<Ground>, excavation: &Excavation) -> Arc<dyn Solid> {
        let complaint = self.complaint.clone();
        excavation.solid(SolidGround { ground, on_failure: Box::new(move |failure| complaint.make(failure)) })
    }
}

#[godot_api(secondary)]
impl Celestial {
    /// This planet's pull at `point`, in metres a second squared. It is zero beyond its gravity's range.
    #[func(gd_self)]
    fn gravity_at(this: Gd<Self>, point: Vector3) -> Vector3 {
        if !this.is_inside_tree() {
            this.bind().post_settings();
        }
        let well = Probe::shared(&this).collision.well();
        let ask = |probe: &Probe| {
            let local = probe.point(point)?;
            Ok(well.map_or(Vector3::ZERO, |well| probe.global_direction(well.pull_at(local))))
        };
        answer(&this, "gravity_at", ask, |_| Vector3::ZERO)
    }

    /// The velocity of something at `point` that is fixed to the planet. It is measured from how the
    /// planet has been moved, and so is known from its second tick of moving.
    #[func(gd_self)]
    fn surface_velocity_at(this: Gd<Self>, point: Vector3) -> Vector3 {
        let motion = Probe::shared(&this).collision.status().motion;
        let ask = |probe: &Probe| Ok(narrow(motion.velocity_at(probe.pose.to_global.matrix3 * probe.point(point)?)));
        answer(&this, "surface_velocity_at", ask, |_| Vector3::ZERO)
    }
}
