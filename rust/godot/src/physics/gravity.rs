//! A planet's pull, as areas on the physics server.

use glam::{DAffine3, DVec3};
use godot::classes::physics_server_3d::{AreaParameter, AreaSpaceOverrideMode, BodyParameter};
use godot::classes::{CharacterBody3D, PhysicsServer3D, PhysicsShapeQueryParameters3D};
use godot::prelude::*;

use crate::util::checks::set;
use crate::util::convert::{narrow, to_transform, widen};

/// Below any area that a game is likely to have, so that those win.
const FIRST_PRIORITY: i32 = -10_000;

#[derive(Clone, Copy, PartialEq)]
pub struct Well {
    /// At `radius` from the centre.
    pub gravity: f64,
    pub radius: f64,
    pub range: f64,
    /// Whether `range` gives way to a heavier neighbour.
    pub is_automatic: bool,
}

impl Well {
    /// `offset` is from the centre.
    pub fn pull_at(&self, offset: DVec3) -> DVec3 {
        let is_within = offset.length() <= self.range && offset.length() > 1e-6 * self.radius;
        if is_within {
            offset.normalize() * (-self.mass() / offset.length().max(self.core()).powi(2))
        } else {
            DVec3::ZERO
        }
    }

    /// Within this the pull grows no more, or a body near the centre would be flung out of the world.
    fn core(&self) -> f64 {
        self.radius / 2.0
    }

    pub fn mass(&self) -> f64 {
        self.gravity * self.radius * self.radius
    }

    /// Its range beside a heavier well `distance` away: where the two pull alike, but at least a radius above
    /// its own ground, and at most halfway to the other's.
    pub fn range_beside(&self, heavier: &Well, distance: f64) -> f64 {
        let (own, other) = (self.mass().abs().sqrt(), heavier.mass().abs().sqrt());
        if !self.is_automatic || distance > self.range + heavier.range {
            return self.range;
        }
        let halfway = self.radius.midpoint(distance - heavier.radius).max(1.2 * self.radius);
        (distance * own / (own + other)).max(2.0 * self.radius).min(halfway).min(self.range)
    }
}

pub struct GravityArea {
    /// The whole range, and then the core. Each is an area and its shape.
    spheres: [(Rid, Rid); 2],
    /// The well, with the range that it has now, and how many are heavier.
    applied: Option<(Well, usize)>,
    centre: Option<DVec3>,
    is_monitoring: bool,
}

fn new_sphere(space: Rid) -> (Rid, Rid) {
    let mut server = PhysicsServer3D::singleton();
    let (area, shape) = (server.area_create(), server.sphere_shape_create());
    server.shape_set_data(shape, &1.0.to_variant());
    server.area_add_shape(area, shape);
    server.area_set_collision_layer(area, 0);
    server.area_set_collision_mask(area, u32::MAX);
    server.area_set_param(area, AreaParameter::GRAVITY_OVERRIDE_MODE, &AreaSpaceOverrideMode::REPLACE.to_variant());
    server.area_set_param(area, AreaParameter::GRAVITY_IS_POINT, &true.to_variant());
    server.area_set_param(area, AreaParameter::GRAVITY_VECTOR, &Vector3::ZERO.to_variant());
    server.area_set_space(area, space);
    (area, shape)
}

impl GravityArea {
    pub fn new(space: Rid) -> GravityArea {
        GravityArea {
            spheres: [new_sphere(space), new_sphere(space)],
            applied: None,
            centre: None,
            is_monitoring: false,
        }
    }

    /// Jolt applies an area's gravity only while it is monitoring, and then queues jobs in every step. Those stall
    /// the main thread if the game fills the worker pool, so monitoring starts with the first body. Call it in a tick.
    pub fn start_monitoring_if_needed(&mut self, space: Rid, has_body_nodes: impl FnOnce() -> bool) {
        if !self.is_monitoring && (has_body_nodes() || self.overlaps_any_body(space)) {
            self.is_monitoring = true;
            let callback = Callable::from_sync_fn("gravity_area", |_| ());
            for (area, _) in self.spheres {
                PhysicsServer3D::singleton().area_set_monitor_callback(area, &callback);
            }
        }
    }

    /// Finds bodies that were made directly on the server, too.
    fn overlaps_any_body(&self, space: Rid) -> bool {
        let Some(mut state) = PhysicsServer3D::singleton().space_get_direct_state(space) else { return true };
        let mut query = PhysicsShapeQueryParameters3D::new_gd();
        query.set_shape_rid(self.spheres[0].1);
        query.set_transform(to_transform(DAffine3::from_translation(self.centre.unwrap_or_default())));
        !state.intersect_shape_ex(&query).max_results(1).done().is_empty()
    }

    pub fn well(&self) -> Option<(Well, usize)> {
        self.applied
    }

    /// A lighter well's area wins over a heavier one's, so a moon holds what is on it.
    pub fn update(&mut self, centre: DVec3, mut well: Well, rank: usize) {
        let mut server = PhysicsServer3D::singleton();
        // An orbit changes the range a little in every tick.
        let is_close =
            |old: &Well| well.is_automatic && old.is_automatic && (old.range / well.range - 1.0).abs() < 0.02;
        well.range = self.applied.map(|(old, _)| old).filter(is_close).map_or(well.range, |old| old.range);
        if set(&mut self.applied, Some((well, rank))) {
            // With no unit distance, an area pulls alike throughout.
            let core = (well.core().min(well.range), well.mass() / well.core().powi(2), 0.0);
            for (index, (range, gravity, unit_distance)) in
                [(well.range, well.gravity, well.radius), core].into_iter().enumerate()
            {
                let ((area, shape), priority) = (self.spheres[index], FIRST_PRIORITY + (2 * rank + index) as i32);
                server.shape_set_data(shape, &range.max(1e-3).to_variant());
                server.area_set_param(area, AreaParameter::GRAVITY, &gravity.to_variant());
                server.area_set_param(area, AreaParameter::GRAVITY_POINT_UNIT_DISTANCE, &unit_distance.to_variant());
                server.area_set_param(area, AreaParameter::PRIORITY, &priority.to_variant());
            }
        }
        if set(&mut self.centre, Some(centre)) {
            let transform = to_transform(DAffine3::from_translation(centre));
            self.spheres.into_iter().for_each(|(area, _)| server.area_set_transform(area, transform));
        }
    }
}

impl Drop for GravityArea {
    fn drop(&mut self) {
        self.spheres.into_iter().flat_map(<[Rid; 2]>::from).for_each(|rid| PhysicsServer3D::singleton().free_rid(rid));
    }
}

fn usual_gravity(space: Rid) -> DVec3 {
    let server = PhysicsServer3D::singleton();
    let strength: f64 = server.area_get_param(space, AreaParameter::GRAVITY).try_to_relaxed().unwrap_or_default();
    widen(server.area_get_param(space, AreaParameter::GRAVITY_VECTOR).try_to().unwrap_or_default()) * strength
}

/// Until areas have found a new character, `get_gravity` gives it the project's. If its script has added
/// just that to its velocity, this swaps it for `pull`: a sideways nudge would stay with it for good.
pub fn mend_first_fall(character: &mut Gd<CharacterBody3D>, before: Vector3, space: Rid, pull: DVec3, seconds: f64) {
    let (gained, usual) = (widen(character.get_velocity() - before), usual_gravity(space));
    if widen(character.get_gravity()).abs_diff_eq(usual, 1e-4)
        && gained.distance(usual * seconds) < 0.01 * usual.length() * seconds
    {
        character.set_velocity(before + narrow(pull * seconds));
    }
}

/// Pulls a rigid body that areas have not found: any in its first step, and one on no layer.
pub fn pull_unseen(body: Rid, space: Rid, pull: DVec3) {
    let mut server = PhysicsServer3D::singleton();
    let [mass, scale] = [BodyParameter::MASS, BodyParameter::GRAVITY_SCALE]
        .map(|parameter| server.body_get_param(body, parameter).try_to_relaxed::<f64>().unwrap_or_default());
    server.body_apply_central_force(body, narrow((pull - usual_gravity(space)) * mass * scale));
}
