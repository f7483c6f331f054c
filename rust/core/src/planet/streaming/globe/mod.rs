//! The chunks of one lattice: a cut, and the stream that feeds it.

mod remote;

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::base_cache::Kept;
use super::voxel_streamer::Digger;
use crate::Error;
use crate::math::View;
use crate::planet::geometry::{Key, Patch, Scope};
use crate::planet::heightfield::Ground;
use crate::planet::lod::{Cut, Listing};
use crate::planet::modifier::Stamps;
use crate::planet::source::deferred::Remote;
use crate::planet::source::{Sphere, Surface, Workplace};
use crate::planet::tile::{Cells, Layout, Slot, Tile};
use crate::streaming::{Order, Stream, Totals};
use crate::task::Crew;

/// What a planet is to look like.
#[derive(Clone)]
pub struct Blueprint {
    pub layout: Layout,
    /// Its lattice is that of `layout`.
    pub ground: Ground,
}

/// Settings that can change from frame to frame with no rebake.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuning {
    pub screen_error: f64,
    pub horizon_cull: bool,
    pub max_bakes_per_frame: usize,
    /// The time that a step may spend on results. One always gets through.
    pub frame_budget: Duration,
    /// Whether to bake nothing until there is a view, as where nothing is drawn.
    pub waits_for_a_view: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            screen_error: 0.02,
            horizon_cull: true,
            max_bakes_per_frame: 48,
            frame_budget: Duration::from_millis(2),
            waits_for_a_view: false,
        }
    }
}

/// What outlives a globe.
#[derive(Default)]
pub(in crate::planet) struct Ledger {
    pub totals: Totals,
    pub select_time: Duration,
    /// The first failure since one was taken.
    pub failure: Option<Error>,
}

impl Ledger {
    pub(super) fn fail(&mut self, failure: Error) {
        self.totals.failed += 1;
        self.failure.get_or_insert(failure);
    }
}

pub(in crate::planet) struct Globe {
    pub blueprint: Blueprint,
    pub cut: Cut,
    pub listing: Listing,
    pub digger: Digger,
    pub stream: Stream<Key, Tile>,
    /// Bakes of a remote surface's fallback, until the first real one has come.
    stand_ins: Stream<Key, Tile>,
    pub kept: Kept,
    has_real_ground: bool,
    is_unwatched: bool,
    /// Bakes that the renderer has not had yet.
    pub fresh: FxHashMap<Slot, Cells>,
}

impl Globe {
    pub(super) fn new(blueprint: Blueprint) -> Globe {
        Globe {
            cut: Cut::new(&blueprint.layout),
            blueprint,
            listing: Listing::default(),
            digger: Digger::default(),
            stream: Stream::default(),
            stand_ins: Stream::default(),
            kept: Kept::default(),
            has_real_ground: false,
            is_unwatched: false,
            fresh: FxHashMap::default(),
        }
    }

    fn remote(&self) -> Option<&Remote> {
        self.blueprint.ground.source.remote()
    }

    fn stamps(&self) -> Arc<Stamps> {
        self.blueprint.ground.stamps.clone()
    }

    /// Starts rebaking the chunks in `scope` in place.
    pub(super) fn resurface(&mut self, ground: Ground, scope: &Scope) {
        // A baker knows nothing of stamps, so its work stays good when only they change.
        let is_same_baker = self.remote().is_some() && self.has_builder_of(&ground);
        let lattice = self.blueprint.layout.lattice;
        self.blueprint.ground = ground;
        if is_same_baker {
            self.stand_ins.cancel_where(|key| scope.touches_chunk(key, &lattice));
        } else {
            self.cancel(scope);
        }
        self.cut.mark_stale(scope);
        let is_good = |key| is_same_baker || !scope.touches_chunk(key, &lattice);
        self.kept.retain(|key| self.cut.tree.slot_of(key).is_some() && is_good(key));
    }

    /// Whether `ground` has the source that is being baked, regardless of stamps.
    pub(super) fn has_builder_of(&self, ground: &Ground) -> bool {
        Arc::ptr_eq(&ground.source, &self.blueprint.ground.source)
    }

    pub(super) fn cancel(&mut self, scope: &Scope) {
        let lattice = self.blueprint.layout.lattice;
        for stream in [&mut self.stream, &mut self.stand_ins] {
            stream.cancel_where(|key| scope.touches_chunk(key, &lattice));
        }
    }

    /// Takes in results, moves the cut, and orders what it then wants.
    pub(super) fn step(&mut self, views: &[View], tuning: &Tuning, crew: &Crew, ledger: &mut Ledger) {
        let start = Instant::now();
        self.receive(tuning, ledger);
        self.digger.step(&mut self.cut, views, tuning.frame_budget.saturating_sub(start.elapsed()), crew, ledger);
        self.is_unwatched = tuning.waits_for_a_view && views.is_empty() && self.cut.tree.size == 0;
        if self.is_unwatched {
            self.cut.wants.keys.clear();
        } else {
            let (start, has_failed) =
                (Instant::now(), |key| self.stream.has_failed(key) || self.stand_ins.has_failed(key));
            self.cut.update(views, tuning.screen_error, tuning.horizon_cull, &has_failed);
            ledger.select_time += start.elapsed();
        }

        let Blueprint { layout, ground } = self.blueprint.clone();
        // Results wait in memory, and the budget bounds that too.
        let room = tuning.max_bakes_per_frame.saturating_mul(2).min(layout.slots / 2);
        match ground.source.remote() {
            Some(remote) => self.order_remotely(remote, tuning, room, crew, ledger),
            None => {
                let room = if ground.source.is_ready() { room } else { 0 };
                let orders = self.stream.want(&self.cut.wants.keys, tuning.max_bakes_per_frame, room);
                self.dispatch(&ground, orders, crew);
            }
        }
    }

    fn dispatch(&self, ground: &Ground, orders: Vec<Order<Key, Tile>>, crew: &Crew) {
        let jobs =
            if ground.source.workplace() == Workplace::ScriptOnMainThread { &crew.main_thread } else { &crew.workers };
        for order in orders {
            let (ground, lattice) = (ground.clone(), self.blueprint.layout.lattice);
            jobs.push(move || order.fulfil(|key| ground.bake_tile(&Patch { lattice, key })));
        }
        crew.workers.wake_workers();
    }

    fn receive(&mut self, tuning: &Tuning, ledger: &mut Ledger) {
        let start = Instant::now();
        for _ in 0..tuning.max_bakes_per_frame {
            let real = self.stream.receive(&mut ledger.totals.discarded);
            let is_stand_in = real.is_none();
            let Some((key, result)) = real.or_else(|| self.stand_ins.receive(&mut ledger.totals.discarded)) else {
                break;
            };
            match result {
                Ok(tile) => {
                    ledger.totals.count_bake(tile.bake_time);
                    self.admit(tile, is_stand_in);
                }
                Err(failure) => {
                    ledger.fail(failure);
                    self.remote().into_iter().filter(|_| !is_stand_in).for_each(|remote| remote.known.fail(key, true));
                    self.note_failure(key);
                }
            }
            if start.elapsed() >= tuning.frame_budget {
                break;
            }
        }
    }

    fn note_failure(&mut self, key: Key) {
        self.cut.reconsider();
        if key.depth() == 0 && !self.is_unwatched {
            self.stand_in_with_sphere(key);
        }
    }

    /// A face has no coarser ground to stand in for it.
    fn stand_in_with_sphere(&mut self, key: Key) {
        let patch = Patch { lattice: self.blueprint.layout.lattice, key };
        self.admit(Sphere.bake(&patch).expect("a sphere cannot fail"), true);
    }

    fn admit(&mut self, tile: Tile, is_stand_in: bool) {
        let (key, is_resident) = (tile.outline.key, self.cut.tree.slot_of(tile.outline.key).is_some());
        let is_only_for_a_query = || self.remote().is_some() && !is_resident && !self.cut.wants.keys.contains(&key);
        let is_unwanted = if is_stand_in { is_resident } else { is_only_for_a_query() };
        if is_unwanted {
            return;
        }
        self.has_real_ground |= !is_stand_in;
        let Tile { outline, cells, .. } = self.kept.take_in(tile, &self.stamps(), self.blueprint.layout.lattice);
        match self.cut.admit(outline, is_stand_in) {
            Some((slot, evicted)) => {
                self.fresh.insert(slot, cells);
                self.digger.note_tile(slot, !is_resident, &mut self.cut, &self.blueprint.layout.lattice);
                evicted.into_iter().for_each(|key| self.forget(key));
            }
            None => self.forget(key),
        }
    }

    fn forget(&mut self, key: Key) {
        self.stream.forget(key);
        self.kept.forget(key);
    }

    /// Chunks that the cut or a query is waiting for.
    pub(super) fn wanted(&self) -> usize {
        self.cut.wants.keys.len() + self.digger.wanted() + self.remote().map_or(0, |remote| remote.known.asked_count())
    }

    pub(super) fn is_settled(&self) -> bool {
        let is_cut_settled =
            if self.is_unwatched { self.blueprint.ground.source.is_ready() } else { self.cut.is_settled() };
        is_cut_settled && self.digger.is_settled() && self.wanted() == 0 && !self.stream.has_answers()
    }

    /// Whether all that the views can see is there.
    pub(super) fn is_presentable(&self) -> bool {
        self.cut.tree.size > 0 && self.cut.wants.in_view == 0 && self.digger.is_settled()
    }
}
