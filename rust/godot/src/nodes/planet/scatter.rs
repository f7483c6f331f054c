//! A planet's scatter layers: following their properties, and placing and drawing them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use celestial_core::planet::geometry::Scope;
use celestial_core::planet::scatter::{Cover, FADE_MS, Limits, Placer, Rules, Sizes, share_out};
use celestial_core::planet::{Streamer, Tuning};
use glam::{DAffine3, DVec3};
use godot::prelude::*;

use super::Celestial;
use super::frame::Running;
use crate::nodes::common::{Presence, may_handle};
use crate::physics::scatter::Solids;
use crate::render::scatter::{Outlook, Painter, Sheaf, age, new_painter};
use crate::resources::scatter::{Design, Entry};
use crate::util::warnings;

/// What queries know of each entry of `scatter_layers`. `None` for one that does nothing.
pub type Sown = Vec<Option<(Arc<Rules>, Sizes)>>;

/// A layer that has instances on this planet.
pub(super) struct Bed {
    pub id: u64,
    /// In `scatter_layers`.
    pub index: usize,
    layer: InstanceId,
    pub design: Design,
    /// The layer's rules, made this planet's own.
    pub rules: Arc<Rules>,
    /// There once it has been stepped with a picture to draw in.
    cover: Option<Cover>,
}

#[derive(Default)]
pub(super) struct Scatter {
    /// `scatter_layers` as it was when last followed. A script can change the array with no setter called.
    followed: Vec<Entry>,
    painter: Option<Box<dyn Painter>>,
    pub beds: Vec<Bed>,
    /// There while the planet is in a tree, and has a layer with a collision shape.
    pub solids: Option<Arc<Solids>>,
    beds_made: u64,
    eyes: Vec<DVec3>,
    /// The clock's start.
    epoch: Option<Instant>,
    /// Whether the ground must leave a quarter of the budget to the layers.
    claims_share: bool,
    /// Whether the next picture must be complete, whatever it takes.
    is_hurried: bool,
    is_painting: bool,
    is_crowded: bool,
    /// Rises toward 1 as the plots in the queue get fewer, until all is settled.
    progress: f64,
    /// Main-thread time since the last step began.
    time: Duration,
}

impl Scatter {
    fn covers(&self) -> impl Iterator<Item = &Cover> {
        self.beds.iter().filter_map(|bed| bed.cover.as_ref())
    }

    fn now(&self) -> u32 {
        self.epoch.map_or(0, |epoch| epoch.elapsed().as_millis() as u32)
    }

    pub fn is_settled(&self) -> bool {
        let is_grown = |cover: &Cover| cover.is_settled() && age(self.now(), cover.last_birth) == FADE_MS;
        (self.is_hurried || !self.is_painting) && self.covers().all(is_grown)
    }

    pub fn casts_shadows(&self) -> bool {
        self.beds.iter().any(|bed| bed.design.look.casts)
    }

    /// What the ground may take of `budget`.
    pub fn leave_of(&self, budget: u64) -> u64 {
        if self.claims_share { budget - budget / 4 } else { budget }
    }

    pub fn hide(&mut self) {
        self.painter.iter_mut().for_each(|painter| painter.hide());
    }

    pub fn waiting(&self) -> usize {
        self.covers().map(Cover::waiting).sum()
    }

    /// The share done of all work, from that of the `ground`. The layers count for a fifth.
    pub fn progress(&self, ground: f64) -> f64 {
        if self.beds.is_empty() { ground } else { ground * (0.8 + 0.19 * self.progress) }
    }

    /// Adds to the planet's own.
    pub fn add_stats(&self, mut stats: VarDictionary) -> VarDictionary {
        let sum = |count: fn(&Cover) -> usize| self.covers().map(count).sum::<usize>() as i64;
        for (key, more) in
            [("vram_bytes", sum(Cover::bytes)), ("ram_bytes", sum(Cover::ram_bytes)), ("waiting", sum(Cover::waiting))]
        {
            stats.set(key, stats.at(key).to::<i64>() + more);
        }
        stats.set("scatter_instances", sum(|cover| cover.shelf.instances()));
        stats.set("scatter_bytes", sum(Cover::bytes));
        stats.set("scatter_colliders", self.solids.as_ref().map_or(0, |solids| solids.count() as i64));
        stats.set("scatter_placed", sum(|cover| cover.placed as usize));
        stats.set("scatter_ms", self.time.as_secs_f64() * 1000.0);
        stats
    }

    /// Draws the layers, after the ground.
    pub fn draw(&mut self, running: &Running, pose: DAffine3, geomorph: bool) {
        let (Some(picture), Some(Presence { scene, .. })) = (&running.picture, &running.presence) else { return };
        if self.beds.is_empty() {
            (self.painter, self.is_painting) = (None, false);
            return;
        }
        let (start, mut drawn) = (Instant::now(), running.streamer.drawn());
        drawn.morph.reach *= f64::from(u8::from(geomorph));
        self.look_from(running);
        let budget = if std::mem::take(&mut self.is_hurried) { Duration::MAX } else { Duration::from_millis(1) };
        let (views, shadows) = (&scene.views[..], &scene.shadows[..]);
        let outlook = Outlook { picture, pose, drawn, eyes: &self.eyes, views, shadows, now: self.now(), budget };
        let mut sheaves = self
            .beds
            .iter_mut()
            .filter_map(|bed| Some(Sheaf { id: bed.id, look: &bed.design.look, cover: bed.cover.as_mut()? }));
        self.is_painting = !self.painter.get_or_insert_with(new_painter).paint(&outlook, &mut sheaves);
        self.time += start.elapsed();
    }

    fn look_from(&mut self, running: &Running) {
        self.eyes.clear();
        let scene = running.presence.iter().map(|presence| &presence.scene);
        self.eyes.extend(scene.flat_map(|scene| &scene.views[..scene.detailed]).map(|view| view.eye));
    }

    fn step_covers(&mut self, streamer: &Streamer, tuning: &Tuning, budget: usize) {
        let (drawn, now) = (streamer.drawn(), self.now());
        // The compute pass has a table of the ground's chunks, too.
        let spare = budget.saturating_sub(drawn.layout.bytes(drawn.tree.room) + 32 * drawn.tree.room);
        let shares = share_out(spare, &self.covers().map(Cover::wanted_bytes).collect::<Vec<_>>());
        // Behind a loading screen nothing needs to fade in.
        self.is_hurried |= tuning.frame_budget == Duration::MAX;
        let born = if self.is_hurried { now.wrapping_sub(FADE_MS) } else { now };
        for (bed, bytes) in self.beds.iter_mut().zip(shares) {
            let limits = Limits { bytes, usual_bytes: budget / 4, ..bed.design.limits };
            let cover = bed.cover.as_mut().expect("each bed has been given one");
            cover.step(&self.eyes, &drawn, limits, tuning.max_bakes_per_frame, born, &streamer.crew);
        }
        let share = if streamer.is_settled() { 1.0 / (1.0 + self.waiting() as f64 / 48.0) } else { 0.0 };
        self.progress = if self.is_settled() { 0.0 } else { self.progress.max(share) };
    }
}

impl Celestial {
    /// Whether a script has changed the array itself.
    pub(super) fn has_new_layers(&self) -> bool {
        !self.scatter_layers.entries().eq(self.scatter.followed.iter().cloned())
    }

    /// Catches up with `scatter_layers` and the layers in it. Queries see that at once, and the picture follows.
    pub(super) fn follow_layers(&mut self) {
        let (layers, on_changed): (Vec<_>, _) =
            (self.scatter_layers.entries().collect(), self.base().callable("_on_scatter_layer_changed"));
        for mut gone in std::mem::replace(&mut self.scatter.followed, layers.clone()).into_iter().flatten() {
            if !layers.contains(&Some(gone.clone())) && gone.is_connected("changed", &on_changed) {
                gone.disconnect("changed", &on_changed);
            }
        }
        let (mut old_beds, mut seeds, mut sown) =
            (std::mem::take(&mut self.scatter.beds), Vec::new(), vec![None; layers.len()]);
        for (index, mut layer) in layers.into_iter().enumerate().filter_map(|(index, layer)| Some((index, layer?))) {
            if !layer.is_connected("changed", &on_changed) {
                layer.connect("changed", &on_changed);
            }
            // Layers that do nothing count too, so that turning one off moves no other.
            let (seed, design) = (layer.bind().seed(), layer.bind().design());
            let twins = seeds.iter().filter(|&&earlier| earlier == seed).count() as u64;
            seeds.push(seed);
            let Some(design) = design else { continue };
            let old = old_beds.iter().position(|bed| bed.layer == layer.instance_id()).map(|at| old_beds.remove(at));
            let own_seed = seed.wrapping_add(twins.wrapping_mul(0x9e37_79b9_7f4a_7c15));
            let bed = self.renew_bed(old, index, layer.instance_id(), design, own_seed);
            sown[index] = Some((bed.rules.clone(), bed.design.look.sizes));
            self.scatter.beds.push(bed);
        }
        *self.registration.shared.sown.lock() = sown;
        self.post_solids(&Scope::Everywhere);
        self.retune();
    }

    fn renew_bed(&mut self, old: Option<Bed>, index: usize, layer: InstanceId, design: Design, seed: u64) -> Bed {
        let rules = Arc::new(Rules { seed, ..(*design.rules).clone() });
        let Some(mut old) = old else {
            self.scatter.beds_made += 1;
            return Bed { id: self.scatter.beds_made, index, layer, design, rules, cover: None };
        };
        if !Arc::ptr_eq(&old.design.rules, &design.rules) || old.rules.seed != seed || old.index != index {
            old.rules = rules;
            if let Some(cover) = &mut old.cover {
                cover.redesign(self.placer(&old.rules, index), Scope::Everywhere);
            }
        }
        Bed { index, design, ..old }
    }

    pub(super) fn placer(&self, rules: &Arc<Rules>, layer: usize) -> Placer {
        self.registration.shared.digging.placer(&self.ground(), rules, layer)
    }

    /// Places the instances in `scope` again, by the ground and each bed's rules as they are now.
    pub(super) fn rescatter(&mut self, scope: &Scope) {
        for index in 0..self.scatter.beds.len() {
            let placer = self.placer(&self.scatter.beds[index].rules, self.scatter.beds[index].index);
            if let Some(cover) = &mut self.scatter.beds[index].cover {
                cover.redesign(placer, scope.clone());
            }
        }
        self.post_solids(scope);
    }

    /// One frame's work, after the ground's.
    pub(super) fn step_scatter(&mut self, tuning: &Tuning) {
        let start = Instant::now();
        if self.has_new_layers() {
            self.follow_layers();
        }
        let budget = self.budget_bytes() as usize;
        let Some(running) = self.running.as_ref().filter(|running| running.picture.is_some()) else { return };
        let drawn = running.streamer.drawn();
        let is_tight = self.scatter.claims_share || drawn.layout.bytes(drawn.tree.room) > budget - budget / 4;
        let was = (self.scatter.claims_share, self.scatter.is_crowded);
        self.scatter.claims_share = is_tight && !self.scatter.beds.is_empty();
        if !self.scatter.beds.is_empty() {
            for index in 0..self.scatter.beds.len() {
                if self.scatter.beds[index].cover.is_none() {
                    self.scatter.beds[index].cover =
                        Some(Cover::new(self.placer(&self.scatter.beds[index].rules, self.scatter.beds[index].index)));
                }
            }
            self.scatter.epoch.get_or_insert(start);
            self.scatter.look_from(running);
            self.scatter.step_covers(&running.streamer, tuning, budget);
            let failures = self.scatter.beds.iter_mut().filter_map(|bed| bed.cover.as_mut()?.failure.take());
            failures.for_each(|failure| self.registration.shared.complaint.make(&failure));
        }
        let is_crowded = self.scatter.covers().any(Cover::is_crowded);
        self.scatter.is_crowded = is_crowded;
        if was.0 != self.scatter.claims_share {
            self.rebudget();
        } else if was.1 != self.scatter.is_crowded {
            warnings::refresh(&self.base());
        }
        self.scatter.time = start.elapsed();
    }

    pub(super) fn scatter_warnings(&self) -> impl Iterator<Item = String> {
        let problems = self.scatter.followed.iter().enumerate().filter_map(|(index, layer)| {
            let is_crowded = |bed: &Bed| bed.index == index && bed.cover.as_ref().is_some_and(Cover::is_crowded);
            let crowding = "is thinned out in the distance. Raise `max_instances` or `vram_budget_gib`, or lower its \
                            `view_distance` or `density`";
            let problem = layer.as_ref()?.bind().problem();
            Some((index, problem.or(self.scatter.beds.iter().any(is_crowded).then_some(crowding))?))
        });
        problems.map(|(index, problem)| format!("Scatter layer {index} {problem}."))
    }
}

#[godot_api(secondary)]
impl Celestial {
    #[func(gd_self)]
    fn _on_scatter_layer_changed(mut this: Gd<Self>) {
        if may_handle(&this, "_on_scatter_layer_changed") {
            this.bind_mut().follow_layers();
        }
    }
}
