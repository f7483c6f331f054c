//! A planet's work in each frame.
//!
//! It steps on the tree's `process_frame`, which a pause or a script's own `_process` cannot stop.
//! It culls again just before drawing, since a camera may have moved in between.

use std::time::{Duration, Instant};

use celestial_core::edit::Log;
use celestial_core::planet::geometry::Scope;
use celestial_core::planet::lod::Morph;
use celestial_core::planet::{Streamer, Tuning};
use glam::DVec3;
use godot::classes::{Engine, Os};
use godot::prelude::*;

use super::Celestial;
use super::placing::Host;
use super::problems::SCALE_WARNING;
use super::{digging, scripts};
use crate::nodes::common::{News, Presence, TURN, Terrain, carry_riders};
use crate::render::Picture;
use crate::scene::tracker::Moment;
use crate::util::convert::{narrow, to_aabb};
use crate::util::pose::Pose;
use crate::util::warnings;

pub(super) struct Running {
    pub streamer: Streamer,
    /// `None` when headless.
    pub picture: Option<Picture>,
    pub presence: Option<Presence>,
    pub is_settled: bool,
    pub has_stepped: bool,
    /// The edits that the picture and the physics have been given.
    pub dug_to: Log,
    /// Where `ground_changed` is owed for.
    changed: Option<Scope>,
    pub is_throttled: bool,
    is_scaled: bool,
    /// Whether the last step's work has been handed to the renderer.
    is_drawn: bool,
    /// Holds the ground as it was when last settled.
    outer_radius: f64,
    pub frame_time: Duration,
}

#[godot_api(secondary)]
impl Celestial {
    #[func(gd_self)]
    fn _on_process_frame(mut this: Gd<Self>) {
        let start = Instant::now();
        scripts::watch_exports(&this);
        if !digging::advance(&mut this) {
            return;
        }
        let physics_time = this.bind().registration.shared.collision.take_time();
        scripts::make_solid(&this, false);
        if !this.is_instance_valid() {
            return;
        }
        let (news, budget) = {
            let mut planet = this.bind_mut();
            // A minimised window draws nothing, and bakes must not pile up behind it.
            if planet.running.as_ref().is_some_and(|running| !running.is_drawn) {
                planet.draw();
            }
            let tuning = planet.tuning();
            (planet.step(&tuning), tuning.frame_budget)
        };
        scripts::work_for(&this, budget.saturating_sub(start.elapsed()));
        if this.is_instance_valid() {
            let mut planet = this.bind_mut();
            planet.registration.shared.collision.take_time();
            planet.running.iter_mut().for_each(|running| running.frame_time = physics_time + start.elapsed());
        }
        news.emit(&this);
    }

    #[func]
    fn _on_frame_pre_draw(&mut self) {
        let start = Instant::now();
        self.draw();
        self.running.iter_mut().for_each(|running| running.frame_time += start.elapsed());
    }
}

impl Terrain for Celestial {
    fn prepare(node: &Gd<Self>) {
        scripts::watch_exports(node);
    }

    fn hurry(node: &mut Gd<Self>, _: Duration) -> Option<(News, bool)> {
        digging::advance(node).then(|| scripts::make_solid(node, true))?;
        let mut planet = node.is_instance_valid().then(|| node.bind_mut())?;
        let tuning = Tuning { max_bakes_per_frame: 1024, frame_budget: Duration::MAX, ..planet.tuning() };
        Some((planet.step(&tuning), planet.is_settled()))
    }

    fn help(node: &Gd<Self>, time_left: Duration) -> bool {
        let Some(crew) = node.bind().running.as_ref().map(|running| running.streamer.crew.clone()) else {
            return false;
        };
        let has_worked = scripts::work_for(node, time_left) | crew.workers.run_for(time_left.min(TURN));
        if !has_worked {
            node.bind().running.iter().for_each(|running| running.streamer.wait(Duration::from_millis(1)));
        }
        false
    }
}

impl Celestial {
    pub(super) fn enter(&mut self) {
        self.set_builder(self.builder_or_default());
        self.give_default_sky();
        self.edits_slot().get();
        self.base_mut().set_notify_local_transform(true);
        self.base_mut().set_notify_transform(true);
        self.follow_transform();
        let mut running = self.running.take().unwrap_or_else(|| Running {
            streamer: Streamer::new(self.blueprint()),
            picture: Picture::new(),
            presence: None,
            is_settled: false,
            has_stepped: false,
            dug_to: Log::default(),
            changed: None,
            is_throttled: false,
            is_scaled: false,
            is_drawn: true,
            outer_radius: 0.0,
            frame_time: Duration::ZERO,
        });
        running.is_settled = false;
        running.presence = Some(Presence::new(&self.to_gd().upcast(), &self.get_stats(), self.join_physics()));
        self.running = Some(running);
        self.post_solids(&Scope::Everywhere);
    }

    /// The chunks are kept, so that moving the node to another parent bakes nothing.
    pub(super) fn leave(&mut self) {
        let Some(running) = &mut self.running else { return };
        (running.presence, running.is_settled) = (None, false);
        running.picture.iter_mut().for_each(|picture| picture.set_scenario(Rid::Invalid));
        self.scatter.hide();
        self.post_solids(&Scope::Everywhere);
    }

    /// Lets other threads' queries see where the node is.
    pub(super) fn follow_transform(&mut self) {
        self.registration.shared.pose(&self.base());
        self.move_pins();
        carry_riders();
    }

    pub(super) fn move_pins(&mut self) {
        let host = Host::of(&self.to_gd());
        let _may_be_called_back = self.base_mut();
        host.follow();
    }

    /// Catches up with the node's place, the cameras and the lights.
    fn look(&mut self, moment: Moment) -> Option<Pose> {
        let world = self.base().is_inside_tree().then(|| self.base().get_world_3d()).flatten()?;
        let pose = self.registration.shared.pose(&self.base());
        let pose = if moment == Moment::Drawn { pose.drawn(&mut self.to_gd().upcast()) } else { pose };
        let running = self.running.as_mut()?;
        let scene = &mut running.presence.as_mut()?.scene;
        scene.look_at(moment, &world, self.layers as u32, &pose.to_local);
        if self.cast_shadow == 0 && !self.scatter.casts_shadows() {
            scene.shadows.clear();
        }
        running.picture.iter_mut().for_each(|picture| picture.set_scenario(world.get_scenario()));
        Some(pose)
    }

    fn step(&mut self, tuning: &Tuning) -> News {
        let Some(pose) = self.look(Moment::Latest) else { return News::default() };
        let (name, ground, complaint) = (self.base().get_name(), self.ground(), &self.registration.shared.complaint);
        let Some(running @ Running { presence: Some(_), .. }) = &mut self.running else { return News::default() };
        running.step(tuning);
        complaint.make_postponed();
        let has_failed = running.streamer.take_failure().inspect(|failure| complaint.make(failure)).is_some();
        if let Some(arrived) = ground.source.remote().and_then(|remote| remote.known.take_news()) {
            running.note_change(arrived.clone());
            self.registration.shared.placing.reground(&ground, &arrived);
            self.registration.shared.digging.reground(&ground, &ground, &arrived);
            self.rescatter(&arrived);
            self.post_ground(arrived);
        }
        self.step_scatter(tuning);

        let (mut news, running) = (News::default(), self.running.as_mut().expect("it has just stepped"));
        running.presence.iter_mut().for_each(|presence| presence.scene.warn_of_distance(self.radius));
        let is_settled = running.streamer.is_settled()
            && self.registration.shared.collision.is_settled()
            && self.registration.shared.placing.is_at_rest()
            && self.scatter.is_settled();
        let mut has_new_ground = false;
        if is_settled && !running.is_settled {
            news.settled = true;
            if running.changed.is_some() || running.outer_radius == 0.0 {
                let before = std::mem::replace(&mut running.outer_radius, running.streamer.outer_radius());
                let outer = before.max(running.outer_radius);
                news.ground_changed = running.changed.take().map(|scope| region_of(&scope, &pose, self.radius, outer));
                has_new_ground = true;
            }
        }
        running.is_settled = is_settled;
        let dug = running.streamer.take_dug().map(|extent| to_aabb(extent.region().transformed(&pose.to_global)));
        news.ground_changed = news.ground_changed.into_iter().chain(dug).reduce(|a, b| a.merge(b));

        let was = (running.is_scaled, running.is_throttled);
        (running.is_scaled, running.is_throttled) = (pose.is_scaled(), running.streamer.is_throttled());
        if running.is_scaled && !was.0 && !Engine::singleton().is_editor_hint() {
            godot_warn!("{name}: {SCALE_WARNING}");
        }
        if has_failed || has_new_ground || was != (running.is_scaled, running.is_throttled) {
            warnings::refresh(&self.base());
        }
        // The editor draws only when told that something changed, so it cannot wait for `frame_pre_draw`.
        if Os::singleton().is_in_low_processor_usage_mode() {
            self.draw();
        }
        news
    }

    fn draw(&mut self) {
        let Some(pose) = self.look(Moment::Drawn) else { return };
        let style = self.style();
        let excavation = self.registration.shared.digging.excavation(&self.ground());
        let Some(running) = &mut self.running else { return };
        // What has been undone since the step must not be swapped in now.
        running.streamer.excavate(excavation);
        let morph = running.cull();
        let (stage, scene) = (running.streamer.stage(), &running.presence.as_ref().expect("`look` found it").scene);
        if let Some(picture) = &mut running.picture {
            picture.dress(self.material.as_ref(), style);
            picture.place(&pose.to_global, &scene.views[..scene.detailed], self.radius, morph);
            stage.into_iter().for_each(|stage| picture.submit(stage));
        }
        self.scatter.draw(running, pose.to_global, self.geomorph);
        running.is_drawn = true;
        self.draw_sky(&pose);
    }
}

impl Running {
    pub fn note_change(&mut self, scope: Scope) {
        self.changed = Some(self.changed.take().into_iter().fold(scope, Scope::join));
        self.is_settled = false;
    }

    fn step(&mut self, tuning: &Tuning) {
        let scene = &self.presence.as_ref().expect("only a node in a tree steps").scene;
        let views = if self.picture.is_some() { &scene.wishes } else { &scene.views[..scene.detailed] };
        self.has_stepped = true;
        // A query or a second answer may have unsettled it since the last step.
        self.is_settled &= self.streamer.is_settled();
        if !tuning.waits_for_a_view || !views.is_empty() {
            self.streamer.hurry_first_picture(views, tuning);
        }
        self.streamer.step(views, tuning);
        self.cull();
        self.is_drawn = false;
    }

    fn cull(&mut self) -> Morph {
        let scene = &self.presence.as_ref().expect("only a node in a tree culls").scene;
        self.streamer.cull(&scene.views, &scene.shadows)
    }
}

/// A global box around the ground in `scope`, which lies about as far below the radius as `outer` is above it.
fn region_of(scope: &Scope, pose: &Pose, radius: f64, outer: f64) -> Aabb {
    let centre = pose.to_global.translation;
    let (mut low, mut high) = (centre - outer, centre + outer);
    if let Scope::Caps(caps) = scope {
        let ends = caps.iter().flat_map(|cap| {
            let axis = pose.to_global.transform_vector3(cap.axis);
            [(2.0 * radius - outer).max(0.0), outer].map(|distance| (centre + axis * distance, cap.angle * distance))
        });
        let empty = (DVec3::INFINITY, DVec3::NEG_INFINITY);
        let around = ends.fold(empty, |(low, high), (end, reach)| (low.min(end - reach), high.max(end + reach)));
        (low, high) = (low.max(around.0), high.min(around.1));
    }
    Aabb::new(narrow(low), narrow(high - low))
}
