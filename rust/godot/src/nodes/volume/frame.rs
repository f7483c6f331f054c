//! A volume's work in each frame. A script's field may call the volume, so it never runs under a borrow.

use std::time::{Duration, Instant};

use celestial_core::math::Region;
use celestial_core::volume::{Design, Streamer, Tuning};
use glam::DVec3;
use godot::classes::{Engine, Os};
use godot::prelude::*;

use super::CelestialVolume;
use super::navigation::Parser;
use super::status::SCALE_WARNING;
use crate::nodes::common::{News, Presence, Terrain, carry_riders};
use crate::physics::{self, Membership};
use crate::render::volume::Looks;
use crate::render::volume::{Blank, Picture};
use crate::resources::field::looks_of;
use crate::util::checks::set;
use crate::util::convert::to_aabb;
use crate::util::pose::Pose;
use crate::util::warnings;

pub(super) struct Running {
    pub streamer: Streamer,
    /// `None` when headless.
    pub picture: Option<Picture>,
    presence: Option<Presence>,
    /// Only while in a tree.
    parser: Option<Parser>,
    looks: Looks,
    pub is_settled: bool,
    is_scaled: bool,
    /// The ground as of the last `ground_changed`, or the first step, and what has happened to it since.
    announced: Option<Design>,
    is_redesigned: bool,
    refreshed: Region,
    pub frame_time: Duration,
}

impl Running {
    pub fn redesign(&mut self, design: Design, looks: Looks) {
        self.streamer.redesign(design);
        self.picture.iter_mut().for_each(|picture| picture.skylight.invalidate(&Region::EVERYWHERE));
        (self.looks, self.is_redesigned, self.is_settled) = (looks, true, false);
    }

    /// `design` differs by the edits in `region`. If `only_adds`, an earlier edit may finish showing first,
    /// or digging in every frame would never show.
    pub fn edit(&mut self, design: Design, region: &Region, only_adds: bool) {
        if only_adds && self.streamer.is_changing() {
            self.streamer.redesign_after_round(design);
        } else {
            self.streamer.redesign(design);
        }
        if !region.is_empty() {
            self.picture.iter_mut().for_each(|picture| picture.skylight.invalidate(region));
        }
        (self.refreshed, self.is_settled) = (self.refreshed.joined(region), false);
    }

    pub fn refresh(&mut self, region: &Region) {
        self.streamer.refresh(region);
        self.picture.iter_mut().for_each(|picture| picture.skylight.invalidate(region));
        (self.refreshed, self.is_settled) = (self.refreshed.joined(region), false);
    }

    /// Where the ground has changed, once that shows.
    fn take_change(&mut self, design: &Design) -> Option<Region> {
        if self.streamer.take_changed().is_none() && self.streamer.is_changing() && self.announced.is_some() {
            return None;
        }
        // A sample shapes the triangles of the cells around it.
        let refreshed = std::mem::replace(&mut self.refreshed, Region::NOWHERE).grown(6.0 * design.cell_size());
        let (is_redesigned, old) = (std::mem::take(&mut self.is_redesigned), self.announced.replace(design.clone()));
        let region = old.map(|old| if is_redesigned { refreshed.joined(&design.difference(&old)) } else { refreshed });
        region.filter(|region| !region.is_empty())
    }
}

#[godot_api(secondary)]
impl CelestialVolume {
    #[func(gd_self)]
    fn _on_process_frame(mut this: Gd<Self>) {
        let start = Instant::now();
        let (tuning, shared) = (this.bind().tuning(), this.bind().registration.shared.clone());
        let (physics_time, left) =
            (shared.collision.take_time(), || tuning.frame_budget.saturating_sub(start.elapsed()));
        Self::catch_up(&this, false);
        // Results that a script has just made show at once, before its next change can outdate them.
        for may_work in [true, false] {
            if !this.is_instance_valid() {
                return;
            }
            let news = this.bind_mut().step(&Tuning { frame_budget: left(), ..tuning });
            news.emit(&this);
            if !(may_work && this.is_instance_valid() && Self::run_script(&this, left())) {
                break;
            }
        }
        if this.is_instance_valid() {
            shared.collision.take_time();
            this.bind_mut().running.iter_mut().for_each(|running| running.frame_time = physics_time + start.elapsed());
        }
    }

    #[func]
    fn _on_frame_pre_draw(&mut self) {
        let start = Instant::now();
        self.draw();
        self.running.iter_mut().for_each(|running| running.frame_time += start.elapsed());
    }
}

impl Terrain for CelestialVolume {
    fn hurry(node: &mut Gd<Self>, time_left: Duration) -> Option<(News, bool)> {
        Self::catch_up(node, true);
        node.is_instance_valid().then(|| Self::run_script(node, time_left));
        let mut volume = node.is_instance_valid().then(|| node.bind_mut())?;
        let tuning = Tuning { frame_budget: Duration::MAX, most_in_flight: 256, ..volume.tuning() };
        Some((volume.step(&tuning), volume.is_settled()))
    }

    fn help(node: &Gd<Self>, _: Duration) -> bool {
        let volume = node.bind();
        let Some(running) = volume.running.as_ref().filter(|running| running.streamer.is_thread_safe()) else {
            return false;
        };
        let has_run = running.streamer.jobs().run_one();
        if !has_run {
            running.streamer.wait(Duration::from_millis(1));
            std::thread::yield_now();
        }
        has_run
    }
}

impl CelestialVolume {
    /// Takes in the changes that send no signal, and makes new ground solid.
    fn catch_up(this: &Gd<Self>, ignore_budget: bool) {
        let watch = this.bind().watch.clone();
        watch.look();
        this.is_instance_valid().then(|| Self::advance_edits(this));
        if this.is_instance_valid() {
            this.bind().post_settings();
            physics::catch_up(ignore_budget);
        }
    }

    /// Meshes for `budget` with a field that keeps to the main thread. Returns whether there was any such work.
    fn run_script(this: &Gd<Self>, budget: Duration) -> bool {
        let (jobs, watch) = match &*this.bind() {
            Self { running: Some(Running { streamer, .. }), watch, .. } if !streamer.is_thread_safe() => {
                (streamer.jobs(), watch.clone())
            }
            _ => return false,
        };
        // Cancelled jobs take no time, and must not each use up a frame.
        jobs.run_for(budget.max(Duration::from_micros(100))).then(|| watch.overlook()).is_some()
    }

    pub(super) fn enter(&mut self) {
        self.set_field(self.field_or_default());
        self.edits_slot().get();
        self.base_mut().set_notify_local_transform(true);
        self.follow_transform();
        self.post_settings();
        self.post_ground(|_| true);
        let (node, shared) = (self.to_gd().upcast::<Node>(), &self.registration.shared);
        let membership = Membership::new(self.to_gd().upcast(), shared.pose.clone(), shared.collision.clone());
        let presence = Some(Presence::new(&node, &self.get_stats(), membership));
        let parser = Parser::add(&node.callable("_parse_for_navigation"));
        let running = self.running.take().unwrap_or_else(|| Running {
            streamer: Streamer::new(self.design()),
            picture: Picture::new(),
            presence: None,
            parser: None,
            looks: looks_of(self.field.clone()),
            is_settled: false,
            is_scaled: false,
            announced: None,
            is_redesigned: false,
            refreshed: Region::NOWHERE,
            frame_time: Duration::ZERO,
        });
        self.running = Some(Running { presence, parser, ..running });
    }

    /// The chunks are kept, so that moving the node to another parent meshes nothing.
    pub(super) fn leave(&mut self) {
        let Some(running) = &mut self.running else { return };
        (running.presence, running.parser, running.is_settled) = (None, None, false);
        running.picture.iter_mut().for_each(Picture::leave);
    }

    /// Lets other threads' queries, and characters that ride it, see where the node is.
    pub(super) fn follow_transform(&self) {
        self.pose();
        carry_riders();
    }

    pub(super) fn pose(&self) -> Pose {
        self.registration.shared.pose.of(&self.base())
    }

    fn step(&mut self, tuning: &Tuning) -> News {
        let world = self.base().is_inside_tree().then(|| self.base().get_world_3d()).flatten();
        let (pose, design, node, shared) = (self.pose(), self.design(), self.to_gd(), &self.registration.shared);
        let Some((world, running)) = world.zip(self.running.as_mut()) else { return News::default() };
        let Some(Presence { scene, .. }) = &mut running.presence else { return News::default() };
        scene.look(&world, self.layers as u32, &pose.to_local);
        let views = if running.picture.is_some() { &scene.wishes } else { &scene.views[..scene.detailed] };
        let eyes: Vec<DVec3> = views.iter().map(|view| view.eye).collect();
        match &mut running.picture {
            Some(picture) => {
                picture.dress(self.material.as_ref(), running.looks);
                running.streamer.step(&eyes, tuning, picture);
                picture.light(&design, eyes.first().copied(), &running.streamer);
            }
            None => running.streamer.step(&eyes, tuning, &mut Blank),
        }
        shared.complaint.make_postponed();
        running.streamer.take_failures().iter().for_each(|failure| shared.complaint.make(failure));
        running.streamer.take_warning().inspect(|warning| godot_warn!("{}: {warning}.", node.get_name()));

        let is_solid = shared.collision.is_settled();
        let is_settled = is_solid && running.streamer.is_settled() && running.picture.iter().all(Picture::is_lit);
        let changed = (is_solid || running.announced.is_none()).then(|| running.take_change(&design)).flatten();
        let news = News {
            settled: set(&mut running.is_settled, is_settled) && is_settled,
            ground_changed: changed.map(|region| to_aabb(region.transformed(&pose.to_global))),
        };
        if set(&mut running.is_scaled, pose.is_scaled()) {
            if pose.is_scaled() && !Engine::singleton().is_editor_hint() {
                godot_warn!("{}: {SCALE_WARNING}", node.get_name());
            }
            warnings::refresh(&self.base());
        }
        // The editor draws only when told that something changed, so it cannot wait for `frame_pre_draw`.
        if Os::singleton().is_in_low_processor_usage_mode() {
            self.draw();
        }
        news
    }

    fn draw(&mut self) {
        let mut node = self.to_gd().upcast::<Node3D>();
        let pose = self.pose().drawn(&mut node);
        let appearance = self.appearance();
        if let Some(Running { picture: Some(picture), presence: Some(_), looks, .. }) = &mut self.running {
            picture.dress(self.material.as_ref(), *looks);
            picture.follow(&node, &pose, appearance);
        }
    }
}
