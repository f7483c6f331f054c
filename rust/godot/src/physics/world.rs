//! Every terrain, body and anchor in the tree, and what is done for them in each tick.
//!
//! A tick has two passes. One comes before any script's `_physics_process`, with what the last step
//! did, and readies the ground for characters. One comes after them all, and readies it for the step.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use celestial_core::collision::Motion;
use glam::DVec3;
use godot::classes::{Engine, ProjectSettings};
use godot::prelude::*;

use super::Mailbox;
use super::body::{Body, Ride, YOUTH};
use super::gravity::{GravityArea, mend_first_fall, pull_unseen};
use super::islands::is_jolt;
use super::site::{Arrival, Site};
use super::viewports::ViewportWatcher;
use crate::scene::CelestialAnchor;
use crate::scene::has_origin;
use crate::scene::{FAR_FROM_ORIGIN, ORIGIN_REMEDY};
use crate::util::checks::set;
use crate::util::convert::widen;
use crate::util::pose::PoseCell;

/// A body rides a terrain while its ground is surely no farther than this.
const RIDING_CLEARANCE: f64 = 16.0;
const SPEED_CAP: &str = "physics/jolt_physics_3d/limits/max_linear_velocity";

enum Event {
    Joined(Arrival),
    Added(InstanceId),
    Removed(InstanceId),
}

thread_local! {
    static WORLD: RefCell<Option<World>> = const { RefCell::new(None) };
    /// A builder's script may change the tree in the middle of a pass, so changes wait here.
    static EVENTS: RefCell<Vec<Event>> = const { RefCell::new(Vec::new()) };
}

/// Does nothing during a pass, or with no terrain in the tree.
fn with_world(work: impl FnOnce(&mut World)) {
    WORLD.with(|world| {
        let Ok(mut world) = world.try_borrow_mut() else { return };
        if let Some(world) = world.as_mut() {
            world.take_events();
            work(world);
        }
        let is_left = world.as_ref().is_some_and(|world| world.sites.is_empty()) && EVENTS.with_borrow(Vec::is_empty);
        world.take_if(|_| is_left);
    });
}

/// A terrain node's part in the physics. Its colliders go when this is dropped, which must be on the main thread.
pub struct Membership(InstanceId, Arc<PoseCell>);

impl Membership {
    pub fn new(node: Gd<Node3D>, cell: Arc<PoseCell>, mailbox: Arc<Mailbox>) -> Membership {
        WORLD.with(|world| {
            if let Ok(mut world) = world.try_borrow_mut() {
                world.get_or_insert_with(|| World::new(node.get_tree()));
            }
        });
        let id = node.instance_id();
        mailbox.open().is_unread = true;
        EVENTS.with_borrow_mut(|events| events.push(Event::Joined(Arrival { node, cell: cell.clone(), mailbox })));
        cell.is_surely_in_tree.store(true, Ordering::Relaxed);
        Membership(id, cell)
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        self.1.is_surely_in_tree.store(false, Ordering::Relaxed);
        EVENTS.with_borrow_mut(|events| events.push(Event::Removed(self.0)));
        with_world(|_| ());
    }
}

/// Makes new ground solid now, for bodies and anchors that are new too. No node may be borrowed.
pub fn catch_up(ignore_budget: bool) {
    with_world(|world| {
        // Every terrain node calls this, and one pass a frame serves them all.
        let is_new_frame = set(&mut world.frame, Engine::singleton().get_process_frames());
        let has_mail = || world.has_arrivals || world.sites.iter().any(|site| site.own.mailbox.open().is_unread);
        if is_new_frame || ignore_budget || has_mail() {
            world.pass(Moment::Between, ignore_budget);
        }
    });
}

/// Brings the colliders to where a terrain now is, if characters under its node are about to move on them.
pub fn follow_now() {
    with_world(|world| {
        let is_under = |site: &Site, body: &Body| site.own.node.is_ancestor_of(&body.node);
        let mut characters = world.bodies.iter().filter(|body| body.character.is_some());
        if world.is_in_tick && characters.any(|body| world.sites.iter().any(|site| is_under(site, body))) {
            world.follow(Moment::Late);
        }
    });
}

/// Runs `work`, which moves all under `origin` by `offset`, and keeps those terrains' poses exact.
pub fn shift_world(origin: &Gd<Node3D>, offset: DVec3, work: impl FnOnce()) {
    let mut before = Vec::new();
    with_world(|world| {
        let moved = world.sites.iter().filter(|site| origin.is_ancestor_of(&site.own.node));
        before = moved.map(|site| (site.id, site.own.cell.of(&site.own.node))).collect();
        world.follow(Moment::Late);
        world.is_shifting = true;
    });
    work();
    with_world(|world| {
        for (site, (_, pose)) in world
            .sites
            .iter_mut()
            .filter_map(|site| before.iter().find(|(id, _)| *id == site.id).map(|old| (site, old)))
        {
            site.own.cell.shift(&site.own.node, pose, offset);
            site.set_pose(site.own.cell.of(&site.own.node));
            site.odometer.shift(offset);
        }
        world.bodies.iter_mut().filter(|body| origin.is_ancestor_of(&body.node)).for_each(|body| body.shift(offset));
        world.is_shifting = false;
        world.pull();
    });
}

/// An object, since signals need one to call.
#[derive(GodotClass)]
#[class(init, tool, internal, base = RefCounted)]
struct CelestialPhysicsDriver {
    base: Base<RefCounted>,
}

fn is_of_interest(node: &Gd<Node>) -> bool {
    node.is_class("PhysicsBody3D") || node.clone().try_cast::<CelestialAnchor>().is_ok()
}

#[godot_api]
impl CelestialPhysicsDriver {
    #[func]
    fn on_added(&self, node: Gd<Node>) {
        if is_of_interest(&node) {
            EVENTS.with_borrow_mut(|events| events.push(Event::Added(node.instance_id())));
        }
    }

    #[func]
    fn on_removed(&self, node: Gd<Node>) {
        if is_of_interest(&node) {
            EVENTS.with_borrow_mut(|events| events.push(Event::Removed(node.instance_id())));
        }
    }

    #[func(gd_self)]
    fn before_scripts(mut this: Gd<Self>) {
        with_world(|world| world.pass(Moment::Early, false));
        this.call_deferred("after_scripts", &[]);
    }

    #[func(gd_self)]
    fn after_scripts(_this: Gd<Self>) {
        with_world(|world| world.pass(Moment::Late, false));
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Moment {
    Early,
    Late,
    /// Outside a tick, when rigid bodies' nodes are a step behind the server.
    Between,
}

struct World {
    /// Its connections go with it.
    _driver: Gd<CelestialPhysicsDriver>,
    tree: Gd<SceneTree>,
    viewports: ViewportWatcher,
    sites: Vec<Site>,
    bodies: Vec<Body>,
    anchors: Vec<Gd<CelestialAnchor>>,
    has_arrivals: bool,
    frame: u64,
    is_in_tick: bool,
    is_shifting: bool,
    /// Each warning is given once. The first is `None` where there is no cap.
    speed_cap: Option<f64>,
    has_warned_of_distance: bool,
}

impl World {
    fn new(mut tree: Gd<SceneTree>) -> World {
        let driver = CelestialPhysicsDriver::new_gd();
        for (signal, method) in
            [("node_added", "on_added"), ("node_removed", "on_removed"), ("physics_frame", "before_scripts")]
        {
            tree.connect(signal, &driver.callable(method));
        }
        let root = tree.get_root().expect("a tree with a node in it has a root");
        let nodes = root.find_children_ex("*").type_("Node3D").owned(false).done();
        nodes.iter_shared().for_each(|node| driver.bind().on_added(node));
        World {
            _driver: driver,
            tree,
            viewports: ViewportWatcher::default(),
            sites: Vec::new(),
            bodies: Vec::new(),
            anchors: Vec::new(),
            has_arrivals: false,
            frame: u64::MAX,
            is_in_tick: false,
            is_shifting: false,
            speed_cap: is_jolt()
                .then(|| ProjectSettings::singleton().get_setting(SPEED_CAP).try_to_relaxed().ok())
                .flatten(),
            has_warned_of_distance: false,
        }
    }

    /// The step of the current or last tick. A new `Engine.time_scale` takes effect only in the next frame.
    fn get_tick_seconds(&self) -> f64 {
        let seconds = self.tree.get_root().map_or(0.0, |root| root.get_physics_process_delta_time());
        if seconds.is_finite() { seconds } else { 0.0 }
    }

    /// Makes each terrain and body that is now in another world join again.
    fn queue_world_changes(&self) {
        let has_left = |node: &Node3D, space: Rid| {
            node.is_inside_tree() && node.get_world_3d().is_some_and(|world| world.get_space() != space)
        };
        let sites = self.sites.iter().filter(|site| site.own.node.is_instance_valid());
        let sites = sites.filter(|site| has_left(&site.own.node, site.space));
        let bodies =
            self.bodies.iter().filter(|body| body.node.is_instance_valid() && has_left(&body.node, body.space));
        let events =
            sites.map(|site| Event::Joined(site.own.clone())).chain(bodies.map(|body| Event::Added(body.id())));
        // They go first, so that a node's later events win.
        EVENTS.with_borrow_mut(|queue| _ = queue.splice(..0, events));
    }

    fn take_events(&mut self) {
        if self.viewports.poll_changes() {
            self.queue_world_changes();
        }
        let events = EVENTS.take();
        if events.is_empty() {
            return;
        }
        // Whatever has an event starts afresh, if it is in the tree now.
        let id_of = |event: &Event| match event {
            Event::Joined(arrival) => arrival.node.instance_id_unchecked(),
            Event::Added(id) | Event::Removed(id) => *id,
        };
        let mut ids: std::collections::HashSet<_> = events.iter().map(id_of).collect();
        while let Some(index) = self.sites.iter().position(|site| ids.contains(&site.id)) {
            let site = self.sites.remove(index);
            for body in &mut self.bodies {
                let track = body.tracks.remove(index);
                if track.clearance() == 0.0 && body.node.is_instance_valid() {
                    body.wake();
                }
                site.own.mailbox.open().left_tracks.entry(body.id()).or_insert_with(|| track.resumed());
                body.ride.take_if(|ride| ride.site == site.id);
            }
        }
        for body in self.bodies.extract_if(.., |body| ids.contains(&body.id())) {
            for (site, mut track) in self.sites.iter_mut().zip(body.tracks) {
                site.floor.iter_mut().for_each(|floor| track.release(floor));
            }
        }
        self.anchors.retain(|anchor| !ids.contains(&anchor.instance_id_unchecked()));
        let mut latest: Vec<_> = events.into_iter().rev().filter(|event| ids.remove(&id_of(event))).collect();
        while let Some(event) = latest.pop() {
            self.admit(event);
        }
        self.has_arrivals = true;
    }

    fn admit(&mut self, event: Event) {
        match event {
            Event::Joined(arrival) => {
                self.viewports.watch_viewport_of(&arrival.node);
                self.sites.extend(Site::new(arrival));
                self.bodies.iter_mut().for_each(|body| body.tracks.resize_with(self.sites.len(), Default::default));
            }
            Event::Added(id) => {
                match Gd::<Node>::try_from_instance_id(id).ok().filter(|node| node.is_inside_tree()).map(Gd::try_cast) {
                    Some(Ok(anchor)) => self.anchors.push(anchor),
                    Some(Err(node)) if !Engine::singleton().is_editor_hint() => {
                        self.viewports.watch_viewport_of(&node);
                        self.bodies.extend(Body::new(node, self.sites.len()))
                    }
                    _ => {}
                }
            }
            Event::Removed(_) => {}
        }
    }

    fn pass(&mut self, moment: Moment, ignore_budget: bool) {
        let (start, seconds) = (Instant::now(), self.get_tick_seconds());
        // A pause stops the server, but not the ticks nor the characters that ignore it.
        let step_seconds = if self.tree.is_paused() { 0.0 } else { seconds };
        if moment == Moment::Early {
            self.present_riders();
            for body in self.bodies.iter_mut().filter(|body| body.age <= YOUTH && body.node.is_instance_valid()) {
                body.early_velocity = body.character.as_ref().map(|character| character.get_velocity());
            }
        }
        self.is_in_tick = if moment == Moment::Between { self.is_in_tick } else { moment == Moment::Early };
        let has_followed = self.follow(moment);
        let mut has_news = std::mem::take(&mut self.has_arrivals);
        for (index, site) in self.sites.iter_mut().enumerate() {
            has_news |= site.read_mail(index, &mut self.bodies);
            if moment == Moment::Late {
                site.odometer.tick(&site.pose.to_global, step_seconds, !std::mem::take(&mut site.is_uneven));
                site.floor.iter_mut().for_each(|floor| floor.tick());
            }
        }
        self.pull();
        for index in 0..self.bodies.len() {
            let body = &self.bodies[index];
            let is_due =
                || body.tracks.iter().zip(&self.sites).any(|(track, site)| site.floor.is_some() && track.is_due());
            let must_look = match moment {
                Moment::Between => has_news && is_due(),
                _ => has_news || has_followed || (body.node.is_instance_valid() && body.has_moved()),
            };
            if must_look && body.node.is_instance_valid() {
                self.advance(index, moment, seconds);
            }
        }
        self.anchors.retain(Gd::is_instance_valid);
        for site in &mut self.sites {
            site.grant(&self.anchors, (!ignore_budget).then(|| start + site.settings.budget / 3));
        }
        if moment == Moment::Late {
            self.finish_tick(step_seconds);
        }
        self.sites.iter_mut().enumerate().for_each(|(index, site)| site.report(index, &self.bodies, start));
    }

    /// Brings colliders, and what rides them, to where the nodes are. Returns whether any had moved.
    fn follow(&mut self, moment: Moment) -> bool {
        let (mut has_followed, is_shifting, seconds) = (false, self.is_shifting, self.get_tick_seconds());
        for (index, site) in
            self.sites.iter_mut().enumerate().filter(|(_, site)| site.own.node.is_instance_valid() && !is_shifting)
        {
            let pose = site.own.cell.of(&site.own.node);
            let is_ridden = |body: &Body| body.ride.as_ref().is_some_and(|ride| ride.site == site.id);
            // Moving a rigid body's node between ticks would undo its last step.
            if pose.to_global == site.pose.to_global || (moment == Moment::Between && self.bodies.iter().any(is_ridden))
            {
                continue;
            }
            let change = pose.to_global * site.pose.to_local;
            for body in self.bodies.iter_mut().filter(|body| is_ridden(body) && body.node.is_instance_valid()) {
                body.carry(
                    &change,
                    site.own.node.is_ancestor_of(&body.node) && !body.node.is_set_as_top_level(),
                    seconds,
                );
            }
            // Ground that is moved over a body has risen over it, however deep that leaves it.
            for body in self.bodies.iter_mut().filter(|body| !is_ridden(body) && body.node.is_instance_valid()) {
                if let Some(floor) = site.floor.as_ref().filter(|_| !body.has_jumped(seconds)) {
                    body.tracks[index].disturb(floor, &|_, _| true);
                }
            }
            site.is_uneven |= moment != Moment::Late;
            site.set_pose(pose);
            has_followed = true;
        }
        has_followed
    }

    fn advance(&mut self, index: usize, moment: Moment, seconds: f64) {
        let body = &mut self.bodies[index];
        // Only the step makes a rigid body travel, and its node hears of that just before the early pass.
        let was_placed = moment != Moment::Early && body.character.is_none() && body.ride.is_none() && body.has_moved();
        let mut sighting = body.look();
        for (index, site) in self.sites.iter_mut().enumerate() {
            if body.node.is_instance_valid() {
                site.advance(index, body, sighting.as_mut(), was_placed, seconds);
            }
        }
        let Some(sighting) = sighting.filter(|_| body.node.is_instance_valid()) else { return body.ride = None };
        let clearances = body.tracks.iter().map(|track| track.clearance()).zip(&self.sites);
        let nearest =
            clearances.filter(|(clearance, _)| *clearance < RIDING_CLEARANCE).min_by(|a, b| a.0.total_cmp(&b.0));
        let site = nearest.map(|(_, site)| site.id).filter(|_| body.character.is_some() || body.is_simulated());
        if moment != Moment::Between && body.ride.as_ref().map(|ride| ride.site) != site {
            body.ride = site.map(Ride::new);
        }

        if let Some(cap) = self
            .speed_cap
            .take_if(|cap| body.character.is_none() && (sighting.velocity.length() / *cap - 1.0).abs() < 0.01)
        {
            godot_warn!(
                "{} has reached Jolt's speed limit of {cap} m/s. To go faster, raise the project setting {SPEED_CAP}.",
                body.node.get_name()
            );
        }
        let distance = sighting.centre().length();
        if site.is_some() && distance > FAR_FROM_ORIGIN && !self.has_warned_of_distance && !has_origin() {
            self.has_warned_of_distance = true;
            godot_warn!(
                "{} is {:.0} km from the world's origin, too far for physics to work. {ORIGIN_REMEDY}.",
                body.node.get_name(),
                distance / 1000.0
            );
        }
    }

    /// Each rigid rider of a terrain that moves, or moved in the last tick.
    fn riders(&mut self) -> impl Iterator<Item = (&mut Body, &Site)> {
        let moves = |site: &Site| site.odometer.motion != Motion::default() || site.odometer.has_just_moved();
        let sites = &self.sites;
        self.bodies.iter_mut().filter_map(move |body| {
            let site = sites.iter().find(|site| body.ride.as_ref().is_some_and(|ride| ride.site == site.id))?;
            ((moves(site) || body.is_shown()) && body.character.is_none() && body.node.is_instance_valid())
                .then_some((body, site))
        })
    }

    fn present_riders(&mut self) {
        self.riders().for_each(|(body, site)| body.show_world_velocity(&site.pose, &site.odometer.motion));
    }

    fn finish_tick(&mut self, step_seconds: f64) {
        self.riders().for_each(|(body, site)| {
            body.hide_world_velocity(&site.pose, &site.odometer.motion, &site.own.mailbox.status().motion)
        });
        for (index, site) in self.sites.iter_mut().enumerate() {
            let deadline = Instant::now() + (site.settings.budget / 2).saturating_sub(site.own.mailbox.open().time);
            let Some(floor) = &mut site.floor else { continue };
            for group in self.bodies.chunks_mut(8).take_while(|_| Instant::now() < deadline) {
                group.iter_mut().for_each(|body| body.tracks[index].prefetch(floor));
            }
        }
        for site in &mut self.sites {
            if let Some(gravity) = &mut site.gravity {
                let has_body_nodes = || self.bodies.iter().any(|body| body.space == site.space);
                gravity.start_monitoring_if_needed(site.space, has_body_nodes);
            }
        }
        // Forces would accumulate until the server's next step.
        if self.tree.is_paused() {
            return;
        }
        for body in self.bodies.iter_mut().filter(|body| body.node.is_instance_valid()) {
            // Areas find no body in a step of zero length.
            body.age = body.age.saturating_add(u32::from(step_seconds != 0.0)).max(1);
            if body.age <= 2 && body.character.is_some() {
                body.nudge();
            }
            let is_unseen = body.age == 1 || body.is_on_no_layer;
            if !is_unseen && body.early_velocity.is_none() {
                continue;
            }
            let offset = |site: &Site| widen(body.node.get_global_position()) - site.pose.to_global.translation;
            let wells = self.sites.iter().filter(|site| site.space == body.space).filter_map(|site| {
                let (well, rank) = site.gravity.as_ref()?.well()?;
                (offset(site).length() <= well.range).then(|| (rank, well.pull_at(offset(site))))
            });
            let (pull, before) =
                (wells.max_by_key(|(rank, _)| *rank).map(|(_, pull)| pull), body.early_velocity.take());
            if let Some((pull, (character, before))) = pull.zip(body.character.as_mut().zip(before)) {
                mend_first_fall(character, before, body.space, pull, step_seconds);
            } else if let Some(pull) = pull.filter(|_| is_unseen && body.is_simulated()) {
                pull_unseen(body.rid, body.space, pull);
            }
        }
    }

    /// Keeps each planet's gravity on it, and shares out the space between neighbours.
    fn pull(&mut self) {
        for index in 0..self.sites.len() {
            let site = &self.sites[index];
            let Some(mut well) = site.settings.well.filter(|_| !Engine::singleton().is_editor_hint()) else {
                self.sites[index].gravity = None;
                continue;
            };
            let (centre, space, own, mut rank) = (site.pose.to_global.translation, site.space, well, 0);
            for other in self.sites.iter().filter(|other| other.space == space) {
                let is_heavier = |theirs: &super::Well| {
                    (theirs.mass().abs(), other.id.to_i64()) > (own.mass().abs(), site.id.to_i64())
                };
                if let Some(heavier) = other.settings.well.filter(is_heavier) {
                    well.range =
                        well.range.min(own.range_beside(&heavier, centre.distance(other.pose.to_global.translation)));
                    rank += 1;
                }
            }
            self.sites[index].gravity.get_or_insert_with(|| GravityArea::new(space)).update(centre, well, rank);
        }
    }
}
