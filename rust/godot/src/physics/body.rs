//! A rigid or character body of the scene, and what the terrain may do to it.

use celestial_core::collision::{Hit, Motion, Mover, Track};
use glam::{DAffine3, DMat3, DVec3};
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{CharacterBody3D, PhysicsBody3D, PhysicsServer3D, VehicleBody3D, VehicleWheel3D};
use godot::prelude::*;

use super::extent::Extent;
use crate::util::convert::{narrow, rigid, widen};
use crate::util::pose::Pose;

/// Metres beyond its shapes that a body feels for ground: a character snaps to the floor, and casts short rays.
const RIGID_MARGIN: f64 = 0.1;
const CHARACTER_MARGIN: f64 = 1.0;
/// A moving body's shapes are measured again after this many looks.
const REMEASURE: u32 = 64;

/// Ticks after which a new body has been found by gravity's areas, and a terrain's motion has been measured.
pub const YOUTH: u32 = 3;

/// A body that moves with a terrain. Through each step the server sees it as if the terrain stood still.
pub struct Ride {
    pub site: InstanceId,
    /// Its linear and angular velocity over the terrain, and the same in the world as scripts were shown them.
    shown: Option<[[DVec3; 2]; 2]>,
    /// What rounding took off its position when it was last carried.
    remainder: DVec3,
}

impl Ride {
    pub fn new(site: InstanceId) -> Ride {
        Ride { site, shown: None, remainder: DVec3::ZERO }
    }
}

pub struct Body {
    pub node: Gd<PhysicsBody3D>,
    pub character: Option<Gd<CharacterBody3D>>,
    pub rid: Rid,
    pub space: Rid,
    /// Ticks that it has been in the tree.
    pub age: u32,
    /// No area finds such a body.
    pub is_on_no_layer: bool,
    /// A young character's velocity before this tick's scripts ran.
    pub early_velocity: Option<Vector3>,
    /// One for each site.
    pub tracks: Vec<Track>,
    pub ride: Option<Ride>,
    /// Its origin when it was last looked at or moved by us, and its velocity then.
    seen: Option<(Vector3, DVec3)>,
    extent: Option<Extent>,
    margin: f64,
    /// Its number of shapes when it was measured, and the looks since.
    measured: (i32, u32),
}

/// A body at one moment, in the world's frame.
pub struct Sighting {
    pose: DAffine3,
    pub velocity: DVec3,
    extent: Extent,
    margin: f64,
}

impl Sighting {
    pub fn centre(&self) -> DVec3 {
        self.pose.transform_point3(self.extent.centre)
    }

    /// `motion` is that of the terrain, or none if the velocity is over the terrain already.
    pub fn mover(&self, pose: &Pose, motion: &Motion, seconds: f64) -> Mover {
        let offset = self.centre() - pose.to_global.translation;
        let step = pose.to_local.matrix3 * (self.velocity - motion.velocity_at(offset)) * seconds;
        Mover {
            centre: pose.to_local.matrix3 * offset,
            radius: self.extent.radius,
            core: self.extent.core,
            reach: self.extent.radius + self.margin,
            step,
        }
    }
}

impl Body {
    /// `None` for a node that is not a body that moves by itself.
    pub fn new(node: Gd<Node>, sites: usize) -> Option<Body> {
        let node = node.try_cast::<PhysicsBody3D>().ok().filter(|node| !node.is_class("StaticBody3D"))?;
        Some(Body {
            character: node.clone().try_cast().ok(),
            rid: node.get_rid(),
            space: node.get_world_3d()?.get_space(),
            node,
            age: 0,
            is_on_no_layer: false,
            early_velocity: None,
            tracks: (0..sites).map(|_| Track::default()).collect(),
            ride: None,
            seen: None,
            extent: None,
            margin: 0.0,
            measured: (-1, 0),
        })
    }

    /// It holds even after the node has been freed.
    pub fn id(&self) -> InstanceId {
        self.node.instance_id_unchecked()
    }

    pub fn has_moved(&self) -> bool {
        self.seen.is_none_or(|(origin, _)| origin != self.node.get_global_position())
    }

    /// Whether the game has put it somewhere since it was last looked at, farther than it could have travelled.
    pub fn has_jumped(&self, seconds: f64) -> bool {
        self.seen.is_none_or(|(seen, old_velocity)| {
            // Through the step, a rider moved at its velocity over the terrain.
            let stepped = self.ride.as_ref().and_then(|ride| ride.shown).map_or(0.0, |[own, _]| own[0].length());
            let reach = 1.0 + 2.0 * self.velocity().length().max(old_velocity.length()).max(stepped) * seconds;
            f64::from(seen.distance_to(self.node.get_global_position())) > reach
        })
    }

    pub fn state(&self, state: BodyState) -> DVec3 {
        widen(PhysicsServer3D::singleton().body_get_state(self.rid, state).try_to().unwrap_or_default())
    }

    fn velocity(&self) -> DVec3 {
        self.character
            .as_ref()
            .map_or_else(|| self.state(BodyState::LINEAR_VELOCITY), |body| widen(body.get_velocity()))
    }

    /// Whether the step moves it, and not the game.
    pub fn is_simulated(&self) -> bool {
        use godot::classes::physics_server_3d::BodyMode;
        matches!(PhysicsServer3D::singleton().body_get_mode(self.rid), BodyMode::RIGID | BodyMode::RIGID_LINEAR)
    }

    /// `None` if it has no shape, or its transform or velocity is not finite.
    pub fn look(&mut self) -> Option<Sighting> {
        let (transform, velocity) = (self.node.get_global_transform(), self.velocity());
        self.seen = Some((transform.origin, velocity));
        self.is_on_no_layer = self.node.get_collision_layer() == 0;
        let shapes = PhysicsServer3D::singleton().body_get_shape_count(self.rid);
        self.measured.1 += 1;
        if self.measured.0 != shapes || self.measured.1 >= REMEASURE || self.extent.is_none() {
            // Bodies that came in one tick then take turns.
            self.measured = (shapes, if self.extent.is_none() { self.rid.to_u64() as u32 % REMEASURE } else { 0 });
            self.extent = Extent::of(&self.node);
            self.margin = if self.character.is_some() { CHARACTER_MARGIN } else { RIGID_MARGIN + self.wheel_reach() };
        }
        let pose = rigid(transform).filter(|_| velocity.is_finite())?;
        Some(Sighting { pose, velocity, extent: self.extent?, margin: self.margin })
    }

    /// How much farther than its shapes a vehicle's wheels reach.
    fn wheel_reach(&self) -> f64 {
        let Some((vehicle, extent)) = self.node.clone().try_cast::<VehicleBody3D>().ok().zip(self.extent) else {
            return 0.0;
        };
        let wheels = vehicle
            .get_children()
            .iter_shared()
            .filter_map(|child| child.try_cast::<VehicleWheel3D>().ok())
            .collect::<Vec<_>>();
        let reach = |wheel: &Gd<VehicleWheel3D>| {
            widen(wheel.get_position()).distance(extent.centre)
                + f64::from(wheel.get_radius() + wheel.get_suspension_rest_length())
        };
        wheels.iter().map(reach).fold(extent.radius, f64::max) - extent.radius
    }

    fn set_transform(&mut self, transform: Transform3D) {
        self.node.set_global_transform(transform);
        self.node.force_update_transform();
        self.seen.iter_mut().for_each(|(origin, _)| *origin = self.node.get_global_position());
    }

    /// On the node too, where scripts read it.
    fn set_velocity(&mut self, property: &str, velocity: DVec3) {
        self.node.set(property, &narrow(velocity).to_variant());
    }

    /// Stands it on the ground at `hit`, which is global, and takes away the speed at which it went in.
    pub fn put_back(&mut self, sighting: &mut Sighting, hit: Hit, ground_velocity: DVec3) {
        let centre = hit.position + hit.normal * sighting.extent.depth_below(&sighting.pose.matrix3, hit.normal);
        sighting.pose.translation += centre - sighting.centre();
        sighting.velocity -= hit.normal * (sighting.velocity - ground_velocity).dot(hit.normal).min(0.0);
        self.set_transform(Transform3D {
            origin: narrow(sighting.pose.translation),
            ..self.node.get_global_transform()
        });
        self.set_velocity(if self.character.is_some() { "velocity" } else { "linear_velocity" }, sighting.velocity);
    }

    /// Whether it has the world's velocity, and must lose it before the step.
    pub fn is_shown(&self) -> bool {
        self.ride.as_ref().is_some_and(|ride| ride.shown.is_some())
    }

    /// Godot Physics works out a character's gravity only in a step that moves it.
    pub fn nudge(&self) {
        PhysicsServer3D::singleton().body_set_state(
            self.rid,
            BodyState::TRANSFORM,
            &self.node.get_global_transform().to_variant(),
        );
    }

    pub fn wake(&self) {
        if self.character.is_none() {
            PhysicsServer3D::singleton().body_set_state(self.rid, BodyState::SLEEPING, &false.to_variant());
        }
    }

    /// Moves a rider as its terrain has moved. A node under the terrain's has been moved by the tree already.
    pub fn carry(&mut self, change: &DAffine3, is_descendant: bool, seconds: f64) {
        // The game has put it somewhere, and meant that place in the world as it is now.
        if !is_descendant && self.has_jumped(seconds) {
            return;
        }
        let (transform, turn) = (self.node.get_global_transform(), change.matrix3);
        let Some(ride) = self.ride.as_mut().filter(|_| self.seen.is_some()) else { return };
        if !is_descendant {
            let exact = change.transform_point3(widen(transform.origin) + ride.remainder);
            ride.remainder = exact - widen(narrow(exact));
            let [x, y, z] = transform.basis.to_cols().map(|axis| narrow(turn * widen(axis)));
            self.set_transform(Transform3D::from_cols(x, y, z, narrow(exact)));
        }
        self.turn_velocity(&turn);
    }

    fn turn_velocity(&mut self, turn: &DMat3) {
        if let Some(character) = &mut self.character {
            let velocity = narrow(*turn * widen(character.get_velocity()));
            character.set_velocity(velocity);
        } else if let Some([over_terrain, _]) = self.ride.as_mut().and_then(|ride| ride.shown.as_mut()) {
            *over_terrain = over_terrain.map(|velocity| *turn * velocity);
        }
    }

    fn velocities(&self) -> [DVec3; 2] {
        [BodyState::LINEAR_VELOCITY, BodyState::ANGULAR_VELOCITY].map(|state| self.state(state))
    }

    fn terrain_velocities(&self, pose: &Pose, motion: &Motion) -> [DVec3; 2] {
        [motion.velocity_at(widen(self.node.get_global_position()) - pose.to_global.translation), motion.angular]
    }

    /// After the step: gives a rigid rider its terrain's velocity on top of its own.
    pub fn show_world_velocity(&mut self, pose: &Pose, motion: &Motion) {
        let (own, terrain) = (self.velocities(), self.terrain_velocities(pose, motion));
        if *motion != Motion::default() {
            self.set_velocity("linear_velocity", own[0] + terrain[0]);
            self.set_velocity("angular_velocity", own[1] + terrain[1]);
        }
        // Read back, since the server may have capped them.
        let shown = self.velocities();
        self.ride.iter_mut().for_each(|ride| ride.shown = Some([own, shown]));
    }

    /// Before the step: takes it off again, keeping whatever scripts have added.
    /// `announced` is the motion that scripts were told of in this tick.
    pub fn hide_world_velocity(&mut self, pose: &Pose, motion: &Motion, announced: &Motion) {
        let (now, terrain) = (self.velocities(), self.terrain_velocities(pose, motion));
        let mut own = [0, 1].map(|part| now[part] - terrain[part]);
        // On ground that was still until this tick, a body's velocity is over the ground already.
        let is_as_announced = self.age <= YOUTH || *announced == Motion::default();
        let as_announced = is_as_announced.then(|| [[DVec3::ZERO; 2], self.terrain_velocities(pose, announced)]);
        if let Some([over_terrain, shown]) = self.ride.as_mut().and_then(|ride| ride.shown.take()).or(as_announced) {
            let kept = [0, 1].map(|part| over_terrain[part] + now[part] - shown[part]);
            // A new body may have been given the terrain's velocity before that had been measured.
            if self.age > YOUTH || kept[0].length() < own[0].length() {
                own = kept;
            }
        }
        let mut server = PhysicsServer3D::singleton();
        for (part, state) in [BodyState::LINEAR_VELOCITY, BodyState::ANGULAR_VELOCITY].into_iter().enumerate() {
            if own[part] != now[part] {
                server.body_set_state(self.rid, state, &narrow(own[part]).to_variant());
            }
        }
    }

    /// The whole world has been moved.
    pub fn shift(&mut self, offset: DVec3) {
        self.seen.iter_mut().for_each(|(origin, _)| *origin += narrow(offset));
    }
}
