//! Keeps a planet's picture in step with its latest blueprint.

use std::time::{Duration, Instant};

use crate::Error;
use crate::edit::Extent;
use crate::math::{View, Volume};
use crate::planet::geometry::Scope;
use crate::planet::lod::Morph;
use crate::planet::scatter::Drawn;
use crate::planet::source::Workplace;
use crate::planet::streaming::globe::{Blueprint, Globe, Ledger, Tuning};
use crate::planet::streaming::stage::Stage;
use crate::planet::tile::{Layout, Record, Sheet};
use crate::planet::voxel::Excavation;
use crate::streaming::{Progress, Totals};
use crate::task::Crew;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stats {
    pub chunks: usize,
    pub dug_chunks: usize,
    pub triangles: usize,
    /// Drawn chunks at each level, down to the deepest that has any.
    pub depths: Vec<usize>,
    pub stand_ins: usize,
    pub casters: usize,
    pub resident: usize,
    pub ram_bytes: usize,
    pub waiting: usize,
    pub in_flight: usize,
    pub totals: Totals,
    pub select_time: Duration,
}

/// Invariants:
/// - `shown` is drawn. A new lattice is built out of sight in `next`, and then takes its place whole.
/// - A rebake runs until all that is in view is done, and only then takes `latest`. So a dragged
///   slider shows progress, never stacks rebakes, and ends on its last value. A script's work has
///   no snapshot to finish from, and is cancelled at once.
pub struct Streamer {
    pub crew: Crew,
    shown: Globe,
    next: Option<Globe>,
    latest: Option<(Blueprint, Scope)>,
    excavation: Option<Excavation>,
    generation: u64,
    /// The generation and room that the renderer last heard of.
    staged: Option<(u64, usize)>,
    ledger: Ledger,
    progress: Progress,
}

impl Streamer {
    pub fn new(blueprint: Blueprint) -> Streamer {
        Streamer {
            crew: Crew::default(),
            shown: Globe::new(blueprint),
            next: None,
            latest: None,
            excavation: None,
            generation: 0,
            staged: None,
            ledger: Ledger::default(),
            progress: Progress::default(),
        }
    }

    /// `scope` is where the new blueprint's ground differs from the last one's.
    pub fn redesign(&mut self, blueprint: Blueprint, scope: Scope) {
        let may_wait =
            [&blueprint, &self.active().blueprint].iter().all(|each| each.ground.source.workplace().is_snapshot())
                || (blueprint.ground.source.remote().is_none() && self.active().has_builder_of(&blueprint.ground));
        let scope = self.latest.take().into_iter().fold(scope, |scope, (_, earlier)| earlier.join(scope));
        if may_wait {
            self.latest = Some((blueprint, scope));
        } else {
            self.start_on(blueprint, &scope);
        }
    }

    /// Digs the picture as `excavation` says, once its lattice is the picture's.
    pub fn excavate(&mut self, excavation: Excavation) {
        self.excavation = Some(excavation);
        self.pass_on_excavation();
    }

    fn pass_on_excavation(&mut self) {
        let globe = self.next.as_mut().unwrap_or(&mut self.shown);
        self.excavation.iter().for_each(|latest| globe.digger.follow(latest, &globe.blueprint.layout.lattice));
    }

    /// Holds the edits that have come into the picture since the last call.
    pub fn take_dug(&mut self) -> Option<Extent> {
        self.shown.digger.changed.take()
    }

    /// The walls of the chunks in which a sea at `level` above the radius is not to be drawn, as of the last cull.
    pub fn dry_land(&self, level: f64) -> Vec<[glam::DVec3; 4]> {
        let Globe { digger, cut, blueprint, listing, .. } = &self.shown;
        digger.dry_land(cut, &blueprint.layout.lattice, &listing.visible.slots, level)
    }

    /// The layout that the planet has, or will have once it has caught up.
    pub fn latest_layout(&self) -> Layout {
        self.latest.as_ref().map_or(&self.active().blueprint, |(latest, _)| latest).layout
    }

    /// Whether the budget is keeping the cut coarser than asked.
    pub fn is_throttled(&self) -> bool {
        self.shown.cut.is_throttled()
    }

    /// Holds all ground that is drawn, with some to spare for finer levels.
    pub fn outer_radius(&self) -> f64 {
        let tops = self.shown.cut.tree.in_tree().map(|(_, chunk)| chunk.outline.bounds.heights.high);
        let Blueprint { layout: Layout { lattice, .. }, ground } = &self.shown.blueprint;
        let stamped = ground.stamps.extent().min(9.0 * lattice.radius);
        lattice.radius
            + tops.fold(0.0, f64::max)
            + stamped
            + ground.source.swing(lattice.longest_edge(0)).min(lattice.radius)
    }

    /// The ground on screen, as of the last [`Streamer::cull`].
    pub fn drawn(&self) -> Drawn<'_> {
        let Globe { listing, cut, blueprint, .. } = &self.shown;
        let morph = Morph { reach: cut.reach(), sink: listing.sink };
        let version = (self.generation, self.ledger.totals.baked, cut.tree.size);
        Drawn { tree: &cut.tree, layout: blueprint.layout, morph, version }
    }

    /// Metres from the centre to the lowest ground that has been baked, or to the radius if that is less.
    pub fn inner_radius(&self) -> f64 {
        self.shown.blueprint.layout.lattice.radius + self.shown.cut.lowest.min(0.0)
    }

    /// The globe that is being built.
    fn active(&self) -> &Globe {
        self.next.as_ref().unwrap_or(&self.shown)
    }

    /// One frame's work, short of culling.
    pub fn step(&mut self, views: &[View], tuning: &Tuning) {
        self.ledger.select_time = Duration::ZERO;
        if self.is_settled() {
            self.progress.rest(&self.ledger.totals);
        }
        self.take_latest();
        self.pass_on_excavation();
        self.next.as_mut().unwrap_or(&mut self.shown).step(views, tuning, &self.crew, &mut self.ledger);
        if let Some(next) = self.next.take_if(|next| next.is_presentable()) {
            self.shown = next;
            self.generation += 1;
        }
        if let Some(remote) = self.shown.blueprint.ground.source.remote().filter(|_| self.is_settled()) {
            remote.known.drop_stale();
        }
        let wanted = self.chunks_in_queue();
        self.progress.advance(&self.ledger.totals, wanted);
    }

    /// Whether there is nothing to draw yet.
    pub fn is_blank(&self) -> bool {
        self.shown.cut.tree.size == 0
    }

    /// Starts on the latest blueprint, unless the one before has yet to show.
    fn take_latest(&mut self) {
        let is_busy = !self.is_blank() && (self.next.is_some() || self.shown.cut.wants.stale_in_view > 0);
        if let Some((blueprint, scope)) = self.latest.take_if(|_| !is_busy) {
            self.start_on(blueprint, &scope);
        }
    }

    fn start_on(&mut self, blueprint: Blueprint, scope: &Scope) {
        let changed = (!self.active().has_builder_of(&blueprint.ground)).then(|| blueprint.ground.source.clone());
        if let Some(next) = self.next.as_mut().filter(|next| next.blueprint.layout == blueprint.layout) {
            next.resurface(blueprint.ground, scope);
        } else if blueprint.layout == self.shown.blueprint.layout {
            self.shown.resurface(blueprint.ground, if self.next.take().is_some() { &Scope::Everywhere } else { scope });
        } else if self.is_blank() {
            self.shown = Globe::new(blueprint);
            self.generation += 1;
        } else {
            self.shown.cancel(&Scope::Everywhere);
            self.next = Some(Globe::new(blueprint));
        }
        changed.iter().filter_map(|surface| surface.remote()).for_each(|remote| remote.known.mark_stale(scope));
    }

    /// Bakes a chunk on this thread and returns true, or else waits up to `timeout` for a worker's.
    pub fn help(&self, timeout: Duration) -> bool {
        let has_baked = self.crew.workers.run_one();
        if !has_baked {
            self.wait(timeout);
        }
        has_baked
    }

    /// Waits up to `timeout` for a result, if one is to come.
    pub fn wait(&self, timeout: Duration) {
        if self.active().wanted() > 0 && !self.active().digger.wait(timeout) {
            self.active().stream.wait(timeout);
        }
    }

    pub fn is_settled(&self) -> bool {
        self.latest.is_none() && self.next.is_none() && self.shown.is_settled()
    }

    /// Bakes the six faces here and now if there is nothing to draw, so that a planet shows in its first frame.
    pub fn hurry_first_picture(&mut self, views: &[View], tuning: &Tuning) {
        const PATIENCE: Duration = Duration::from_millis(10);
        let is_quick = |globe: &Globe| globe.blueprint.ground.source.workplace() == Workplace::Anywhere;
        if self.ledger.totals.baked + self.ledger.totals.failed == 0
            && self.shown.stream.in_flight() == 0
            && is_quick(self.active())
        {
            let start = Instant::now();
            self.step(views, tuning);
            while !self.shown.stream.is_all_answered() && start.elapsed() < PATIENCE {
                self.help(Duration::from_micros(100));
            }
        }
    }

    pub fn chunks_in_queue(&self) -> usize {
        self.active().wanted()
    }

    /// An estimate that only rises, and is 1 exactly when settled.
    pub fn progress(&self) -> f64 {
        if self.is_settled() { 1.0 } else { self.progress.share }
    }

    /// The first failure since the last call.
    pub fn take_failure(&mut self) -> Option<Error> {
        self.ledger.failure.take()
    }

    /// Culls for `views`, and for the `shadows` that fall in them.
    pub fn cull(&mut self, views: &[View], shadows: &[Volume]) -> Morph {
        let start = Instant::now();
        let Globe { listing, cut, digger, .. } = &mut self.shown;
        digger.collect(cut, Duration::ZERO, &mut self.ledger);
        listing.refresh(cut, views, shadows);
        self.ledger.select_time += start.elapsed();
        Morph { reach: cut.reach(), sink: listing.sink }
    }

    /// What the renderer lacks as of the last [`Streamer::cull`], if anything.
    pub fn stage(&mut self) -> Option<Stage> {
        let Globe { listing, cut, fresh, blueprint, digger, .. } = &mut self.shown;
        let allocation = Some((self.generation, cut.tree.room));
        let reallocated = std::mem::replace(&mut self.staged, allocation) != allocation;
        let is_due = digger.take_news() || reallocated;
        let [visible, casters] =
            [&mut listing.visible, &mut listing.casters].map(|list| list.take(is_due).map(|slots| digger.undug(slots)));
        let stage = Stage {
            generation: self.generation,
            layout: blueprint.layout,
            room: cut.tree.room,
            cells: fresh.drain().collect(),
            records: listing.take_records(),
            dug: (visible.is_some() || casters.is_some()).then(|| digger.shown(listing)),
            visible,
            casters,
        };
        let is_empty =
            stage.cells.is_empty() && stage.records.is_empty() && stage.visible.is_none() && stage.casters.is_none();
        (!is_empty).then_some(stage)
    }

    pub fn stats(&self) -> Stats {
        let Globe { listing, cut, blueprint, digger, .. } = &self.shown;
        let drawn = &listing.visible.slots;
        let mut depths = Vec::new();
        for depth in drawn.iter().map(|&slot| cut.tree[slot].outline.key.depth() as usize) {
            depths.resize(depths.len().max(depth + 1), 0);
            depths[depth] += 1;
        }
        let in_flight = self.active().stream.in_flight();
        let plain = 2 * blueprint.layout.lattice.chunk_res.pow(2);
        let meshes = drawn.iter().map(|&slot| digger.mesh_in(slot));
        Stats {
            chunks: drawn.len(),
            dug_chunks: meshes.clone().flatten().count(),
            triangles: meshes.map(|mesh| mesh.map_or(plain, |mesh| mesh.indices.len() / 3)).sum(),
            depths,
            stand_ins: drawn.iter().filter(|&&slot| cut.is_stand_in(slot)).count(),
            casters: listing.casters.slots.len(),
            resident: cut.tree.resident(),
            ram_bytes: self.next.iter().chain([&self.shown]).map(ram_bytes).sum(),
            waiting: self.chunks_in_queue().saturating_sub(in_flight),
            in_flight,
            totals: self.ledger.totals,
            select_time: self.ledger.select_time,
        }
    }
}

fn ram_bytes(globe: &Globe) -> usize {
    // The maps, spheres and readings that have an entry for each chunk.
    const BOOKKEEPING: usize = 96;
    let lattice = &globe.blueprint.layout.lattice;
    let chunk =
        size_of::<crate::planet::lod::Chunk>() + size_of::<Record>() + 4 * (lattice.chunk_res + 1).pow(2) + BOOKKEEPING;
    let cells = Sheet::Vertices.cell(lattice).bytes() + Sheet::Texels.cell(lattice).bytes();
    let known = globe.blueprint.ground.source.remote().map_or(0, |remote| remote.known.bytes());
    known
        + globe.kept.bytes()
        + globe.digger.bytes()
        + globe.cut.tree.chunks.len() * chunk
        + (globe.fresh.len() + globe.stream.in_flight()) * cells
}
