//! One terrain node, as the physics sees it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use celestial_core::collision::{Floor, Hit, Motion, Odometer, Wish};
use glam::DVec3;
use godot::classes::World3D;
use godot::prelude::*;

use super::body::{Body, Sighting};
use super::gravity::GravityArea;
use super::islands::Islands;
use super::mailbox::{Mailbox, Settings, Status, Surroundings};
use crate::scene::CelestialAnchor;
use crate::util::pose::{Pose, PoseCell};

/// What a node hands over when it joins.
#[derive(Clone)]
pub struct Arrival {
    pub node: Gd<Node3D>,
    pub cell: Arc<PoseCell>,
    pub mailbox: Arc<Mailbox>,
}

pub struct Site {
    pub id: InstanceId,
    pub own: Arrival,
    pub space: Rid,
    /// Where its colliders are.
    pub pose: Pose,
    pub odometer: Odometer,
    /// Whether it has moved between ticks since the last one ended.
    pub is_uneven: bool,
    pub settings: Settings,
    pub gravity: Option<GravityArea>,
    /// `None` until it has ground, and while its collision is off.
    pub floor: Option<Floor<Islands>>,
    wishes: BTreeMap<InstanceId, Wish>,
    /// Whether the companion has yet to hear of a move or of new settings, and the spheres that it last heard of.
    has_news: bool,
    spheres: Vec<(DVec3, f64)>,
    /// Owns `space`, which must outlive the bodies and areas in it. Fields are dropped in order, so this is last.
    _world: Gd<World3D>,
}

impl Drop for Site {
    /// With no spheres the companion frees its bodies, while their space still exists.
    fn drop(&mut self) {
        self.spheres.clear();
        self.notify_companion();
    }
}

impl Site {
    pub fn new(own: Arrival) -> Option<Site> {
        own.mailbox.open().is_unread = true;
        let world = own.node.get_world_3d()?;
        Some(Site {
            id: own.node.instance_id(),
            space: world.get_space(),
            pose: own.cell.of(&own.node),
            own,
            odometer: Odometer::default(),
            is_uneven: false,
            settings: Settings::default(),
            gravity: None,
            floor: None,
            wishes: BTreeMap::new(),
            has_news: true,
            spheres: Vec::new(),
            _world: world,
        })
    }

    /// Takes new ground and settings. `index` is its place among each body's tracks. Returns whether there were any.
    pub fn read_mail(&mut self, index: usize, bodies: &mut [Body]) -> bool {
        let (solid, changes, settings) = {
            let mut letters = self.own.mailbox.open();
            if !std::mem::take(&mut letters.is_unread) {
                return false;
            }
            (letters.solid.clone(), std::mem::take(&mut letters.changes), letters.settings)
        };
        let old = std::mem::replace(&mut self.settings, settings);
        let is_new_to_bodies =
            (old.is_enabled, old.layer, old.well) != (settings.is_enabled, settings.layer, settings.well);
        bodies.iter().filter(|body| is_new_to_bodies && body.space == self.space && body.age > 0).for_each(Body::wake);
        self.has_news = true;
        match (solid.filter(|_| settings.is_enabled), &mut self.floor) {
            (Some(solid), Some(floor)) => {
                if old != settings {
                    floor.shapes.set_settings(settings);
                }
                if !changes.is_empty() {
                    let change = move |centre, radius| changes.iter().any(|change| change(centre, radius));
                    floor.change(solid, &change);
                    bodies.iter_mut().for_each(|body| body.tracks[index].disturb(floor, &change));
                    self.wishes.values_mut().for_each(|wish| wish.disturb(floor, &change));
                }
            }
            (solid, _) => {
                let mut left = std::mem::take(&mut self.own.mailbox.open().left_tracks);
                self.floor = solid
                    .map(|solid| Floor::new(solid, Islands::new(self.id, self.space, self.pose.to_global, settings)));
                bodies.iter_mut().for_each(|body| {
                    body.tracks[index] = left.remove(&body.id()).unwrap_or_else(|| body.tracks[index].resumed())
                });
                self.wishes.clear();
            }
        }
        true
    }

    pub fn set_pose(&mut self, pose: Pose) {
        (self.pose, self.has_news) = (pose, true);
        self.floor.iter_mut().for_each(|floor| floor.shapes.set_pose(pose.to_global));
    }

    /// Catches the body if it has gone into the ground, and builds what it needs next.
    pub fn advance(
        &mut self,
        index: usize,
        body: &mut Body,
        sighting: Option<&mut Sighting>,
        was_placed: bool,
        seconds: f64,
    ) {
        let Some(floor) = &mut self.floor else { return };
        let collides = body.space == self.space && body.node.get_collision_mask() & self.settings.layer != 0;
        let Some(sighting) = sighting.filter(|_| collides) else { return body.tracks[index].release(floor) };
        // A character's own velocity leaves out the terrain that carries it.
        let is_carried = body.character.is_some() && body.ride.as_ref().is_some_and(|ride| ride.site == self.id);
        let (pose, motion) = (&self.pose, if is_carried { Motion::default() } else { self.odometer.motion });
        let hit = body.tracks[index].guard(floor, sighting.mover(pose, &motion, seconds), was_placed);
        if let Some(Hit { position, normal }) = hit.filter(|_| body.character.is_some() || body.is_simulated()) {
            let hit =
                Hit { position: pose.to_global.transform_point3(position), normal: pose.to_global.matrix3 * normal };
            body.put_back(sighting, hit, motion.velocity_at(hit.position - pose.to_global.translation));
        }
        body.tracks[index].place(floor, sighting.mover(pose, &motion, seconds));
        if std::mem::take(&mut body.tracks[index].must_wake) {
            body.wake();
        }
    }

    /// Builds what `anchors` ask for until `deadline`, and at least a little of it.
    pub fn grant(&mut self, anchors: &[Gd<CelestialAnchor>], deadline: Option<Instant>) {
        let Some(floor) = &mut self.floor else { return };
        let mut old = std::mem::take(&mut self.wishes);
        for anchor in
            anchors.iter().filter(|anchor| anchor.get_world_3d().is_some_and(|world| world.get_space() == self.space))
        {
            let (position, radius) = (anchor.get_global_position(), anchor.bind().collision_radius());
            if let Some(radius) = radius.filter(|_| position.is_finite()) {
                let mut wish = old.remove(&anchor.instance_id()).unwrap_or_default();
                wish.ask(floor, self.pose.local_point(position), radius);
                self.wishes.insert(anchor.instance_id(), wish);
            }
        }
        old.values_mut().for_each(|wish| wish.release(floor));
        while let Some(wish) = self.wishes.values_mut().find(|wish| wish.missing() > 0) {
            wish.work(floor);
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
        }
        floor.drop_stale();
    }

    fn notify_companion(&self) {
        // It may call a script, so the mailbox is not locked meanwhile.
        let companion = self.own.mailbox.open().companion.take();
        if let Some(mut companion) = companion {
            let (to_global, settings) = (self.pose.to_global, &self.settings);
            companion(&Surroundings { space: self.space, to_global, settings, spheres: &self.spheres });
            self.own.mailbox.open().companion.get_or_insert(companion);
        }
    }

    /// Tells the node, and its companion, how things stand.
    pub fn report(&mut self, index: usize, bodies: &[Body], start: Instant) {
        if self.own.mailbox.open().companion.is_some() {
            let tracked = bodies.iter().filter_map(|body| body.tracks[index].whereabouts());
            let spheres = tracked.chain(self.wishes.values().filter_map(Wish::whereabouts));
            if std::mem::take(&mut self.has_news) || !spheres.clone().eq(self.spheres.iter().copied()) {
                self.spheres = spheres.collect();
                self.notify_companion();
            }
        }
        let mut letters = self.own.mailbox.open();
        let applied = self.gravity.as_ref().and_then(GravityArea::well).map(|(well, _)| well.range);
        letters.time += start.elapsed();
        letters.status = Status {
            colliders: self.floor.as_ref().map_or(0, |floor| floor.shapes.count()),
            missing: self.wishes.values().map(Wish::missing).sum(),
            motion: self.odometer.motion,
            gravity_range: applied.filter(|&range| self.settings.well.is_some_and(|well| well.range != range)),
        };
    }
}
