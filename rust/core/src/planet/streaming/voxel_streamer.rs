//! Keeps the resident chunks of a picture dug as the latest log says.
//!
//! It works in rounds. A round digs, out of sight, every chunk that a change touches, and then swaps
//! them all in at once.

use std::time::{Duration, Instant};

use glam::DVec3;
use rustc_hash::FxHashMap;

use crate::edit::{Extent, Zone};
use crate::math::View;
use crate::planet::geometry::{Bounds, Cap, Key, Lattice, Scope};
use crate::planet::lod::{Chunk, Cut, Listing, Role};
use crate::planet::streaming::globe::Ledger;
use crate::planet::tile::Slot;
use crate::planet::voxel::{Caves, Dug, Excavation, Shown, Site};
use crate::streaming::Stream;
use crate::task::Crew;

/// Edits may go ahead of a move of the caves' windows this many times in a row.
const MOST_OVERTAKINGS: usize = 16;

/// All that a dug chunk depends on.
#[derive(Clone, PartialEq)]
struct Works {
    excavation: Excavation,
    caves: Caves,
}

struct Round {
    works: Works,
    done: Vec<(Key, Dug)>,
    /// Whether it brings an edit, which a player is waiting to see.
    is_urgent: bool,
}

struct Worked {
    key: Key,
    /// Of its tile.
    natural: Bounds,
    dug: Dug,
}

/// Invariant: every resident chunk is dug as `shown` says, or is held back from the cut and listed in `waiting`.
#[derive(Default)]
pub(super) struct Digger {
    latest: Option<Excavation>,
    /// Where the eyes want caves.
    caves: Caves,
    shown: Option<Works>,
    round: Option<Round>,
    stream: Stream<Key, (Dug, Duration)>,
    worked: FxHashMap<Slot, Worked>,
    waiting: Vec<Key>,
    overtakings: usize,
    has_new_meshes: bool,
    /// Holds the edits that have been swapped in since this was last taken.
    pub changed: Option<Extent>,
}

impl Worked {
    fn reshape(&self, slot: Slot, cut: &mut Cut, lattice: &Lattice) {
        let bounds = self.dug.bounds(self.key, self.natural, lattice);
        cut.reshape_chunk(slot, bounds, self.dug.mesh.is_some(), !self.dug.has_sheet);
    }
}

fn resident(cut: &Cut) -> impl Iterator<Item = &Chunk> {
    cut.tree.chunks.iter().filter(|chunk| chunk.role != Role::Free)
}

impl Works {
    fn touch(&self, key: Key) -> bool {
        let lattice = &self.excavation.ground().lattice;
        !self.excavation.is_plain()
            && self.excavation.is_worked(&Site::of_chunk(key, lattice).sector(lattice), &self.caves)
    }

    /// The chunks that may come out otherwise than under `old`.
    fn changed_since(&self, old: Option<&Works>, cut: &Cut) -> Vec<Key> {
        let lattice = &self.excavation.ground().lattice;
        let scope = old.map_or(Scope::Everywhere, |old| self.excavation.regrounded_since(&old.excavation));
        // A dug chunk reads a few cells beyond its own.
        let reads =
            |key: Key| Cap::around(key, lattice).grown(4.0 * lattice.longest_edge(key.depth()) / lattice.radius);
        let is_regrounded =
            |&key: &Key| scope.touches(&reads(key)) && (self.touch(key) || old.is_some_and(|old| old.touch(key)));
        let mut keys =
            old.filter(|_| scope != Scope::Everywhere).map_or(Vec::new(), |old| self.reworked_since(old, cut));
        if scope != Scope::Caps(Vec::new()) {
            keys.extend(resident(cut).map(|chunk| chunk.outline.key).filter(is_regrounded));
        }
        keys
    }

    /// The chunks that other edits or caves touch than under `old`.
    fn reworked_since(&self, old: &Works, cut: &Cut) -> Vec<Key> {
        let (lattice, sculpture) = (&self.excavation.ground().lattice, self.excavation.sculpture());
        let windows = [self, old].map(|works| works.caves.windows());
        let moved = windows.concat().into_iter().filter(|window| !windows.iter().all(|all| all.contains(window)));
        let moved: Vec<Extent> = moved.map(Extent::from).collect();
        let edited = sculpture.log().difference(old.excavation.log()).map(|extent| extent.grown(sculpture.margin()));
        let Some(all) = moved.iter().copied().chain(edited).reduce(|a, b| a.joined(&b)) else { return Vec::new() };
        let (axis, distance) = all.region().centre().normalize_and_length();
        let spread = all.region().half_size().length() / distance;
        // A first sieve, since a sector takes some square roots to build.
        let is_near = |chunk: &&Chunk| {
            let own =
                lattice.longest_edge(chunk.outline.key.depth()) * (lattice.chunk_res / 2 + 2) as f64 / lattice.radius;
            spread > 0.5 || chunk.outline.bounds.axis.distance_squared(axis) <= (1.1 * spread + own).powi(2)
        };
        let differs = |&key: &Key| {
            let sector = Site::of_chunk(key, lattice).sector(lattice);
            sculpture.differs_in(old.excavation.log(), &sector) || moved.iter().any(|window| sector.touches(window))
        };
        resident(cut).filter(is_near).map(|chunk| chunk.outline.key).filter(differs).collect()
    }
}

impl Digger {
    /// An excavation of another lattice is for the globe that will replace this one.
    pub(super) fn follow(&mut self, excavation: &Excavation, lattice: &Lattice) {
        if excavation.ground().lattice == *lattice && self.latest.as_ref() != Some(excavation) {
            self.latest = Some(excavation.clone());
        }
    }

    pub(super) fn is_settled(&self) -> bool {
        let is_shown = |shown: &Works| Some(&shown.excavation) == self.latest.as_ref() && shown.caves == self.caves;
        self.round.is_none() && self.waiting.is_empty() && self.shown.as_ref().map_or(self.latest.is_none(), is_shown)
    }

    pub(super) fn wanted(&self) -> usize {
        self.stream.in_flight() + self.waiting.len()
    }

    /// Waits up to `timeout` for a chunk. False if none is to come.
    pub(super) fn wait(&self, timeout: Duration) -> bool {
        (self.stream.in_flight() > 0).then(|| self.stream.wait(timeout)).is_some()
    }

    /// To be told of each tile that the cut takes in.
    pub(super) fn note_tile(&mut self, slot: Slot, is_new: bool, cut: &mut Cut, lattice: &Lattice) {
        let (key, natural) = (cut.tree[slot].outline.key, cut.tree[slot].outline.bounds);
        if is_new {
            self.worked.remove(&slot);
            if self.shown.iter().chain(self.round.as_ref().map(|round| &round.works)).any(|works| works.touch(key)) {
                cut.tree[slot].is_held_back = true;
                self.waiting.push(key);
            }
        } else if let Some(worked) = self.worked.get_mut(&slot) {
            worked.natural = natural;
            worked.reshape(slot, cut, lattice);
        }
    }

    pub(super) fn step(&mut self, cut: &mut Cut, views: &[View], budget: Duration, crew: &Crew, ledger: &mut Ledger) {
        let Some(latest) = &self.latest else { return };
        if latest.underground().is_none() {
            self.caves = if self.caves.windows().is_empty() { self.caves.clone() } else { Caves::default() };
        } else {
            let lattice = &latest.ground().lattice;
            let cell = lattice.longest_edge(lattice.finest);
            let is_low = |eye: &DVec3| {
                self.top_under(*eye, cut, lattice).is_some_and(|top| eye.length() < top + Caves::reach(cell))
            };
            self.caves = self.caves.following(views.iter().map(|view| view.eye).filter(is_low), cell);
        }
        if self.is_settled() {
            return;
        }
        self.drop_round_if_stale();
        self.collect(cut, budget, ledger);
        if self.round.is_none() && !self.is_settled() {
            self.begin_round(cut, crew);
            self.collect(cut, Duration::ZERO, ledger);
        }
    }

    /// How far from the centre the finest tile under `eye` reaches.
    fn top_under(&self, eye: DVec3, cut: &Cut, lattice: &Lattice) -> Option<f64> {
        let keys = std::iter::successors(Some(Key::toward(eye.try_normalize()?, lattice.finest)), |key| key.parent());
        let slot = keys.filter_map(|key| cut.tree.find(key)).next()?;
        Some(lattice.radius + self.natural_bounds(slot, cut).heights.high)
    }

    pub(super) fn natural_bounds<'a>(&'a self, slot: Slot, cut: &'a Cut) -> &'a Bounds {
        self.worked.get(&slot).map_or(&cut.tree[slot].outline.bounds, |worked| &worked.natural)
    }

    pub(super) fn is_anything_worked(&self) -> bool {
        !self.worked.is_empty()
    }

    /// What was undone or replaced must not show, and an edit must not wait for caves.
    fn drop_round_if_stale(&mut self) {
        let (Some(round), Some(latest)) = (&self.round, &self.latest) else { return };
        let log = round.works.excavation.log();
        let moves_caves = self.shown.as_ref().is_some_and(|shown| shown.caves != round.works.caves);
        let is_overtaken = moves_caves && log != latest.log() && self.overtakings < MOST_OVERTAKINGS;
        if is_overtaken || !latest.log().starts_with(log.revision()) {
            self.stream.begin_epoch();
            self.round = None;
        }
    }

    fn begin_round(&mut self, cut: &Cut, crew: &Crew) {
        let Some(excavation) =
            self.latest.clone().filter(|latest| latest.is_plain() || latest.ground().source.is_ready())
        else {
            return;
        };
        let edited = self.shown.as_ref().filter(|shown| shown.excavation.log() != excavation.log());
        let (is_urgent, mut caves) = (edited.is_some(), self.caves.clone());
        if let Some(shown) = edited.filter(|shown| shown.caves != caves && self.overtakings < MOST_OVERTAKINGS) {
            (caves, self.overtakings) = (shown.caves.clone(), self.overtakings + 1);
        }
        let works = Works { excavation, caves };
        let is_plain = |works: &Works| works.excavation.is_plain();
        let is_idle = is_plain(&works) && self.shown.as_ref().is_none_or(is_plain);
        let mut keys = if is_idle { Vec::new() } else { works.changed_since(self.shown.as_ref(), cut) };
        self.waiting.retain(|&key| cut.tree.slot_of(key).is_some());
        keys.extend(&self.waiting);

        let jobs = if works.excavation.needs_main_thread() { &crew.main_thread } else { &crew.workers };
        self.stream.begin_epoch();
        for order in self.stream.want(&keys, usize::MAX, usize::MAX) {
            let worked = cut.tree.slot_of(order.key).and_then(|slot| self.worked.get(&slot));
            let (works, old) = (works.clone(), worked.and_then(|worked| worked.dug.mesh.clone()));
            jobs.push(move || {
                let start = Instant::now();
                order.fulfil(|key| Ok((works.excavation.dig_chunk(key, &works.caves, old)?, start.elapsed())));
            });
        }
        crew.workers.wake_workers();
        self.round = Some(Round { works, done: Vec::new(), is_urgent });
    }

    /// Takes in results, and swaps them in if they are all there. It waits up to `patience` for an edit's.
    pub(super) fn collect(&mut self, cut: &mut Cut, patience: Duration, ledger: &mut Ledger) {
        let (Some(round), start) = (&mut self.round, Instant::now()) else { return };
        let may_wait = round.is_urgent && !round.works.excavation.needs_main_thread() && patience < Duration::MAX;
        while self.stream.in_flight() > 0 {
            match self.stream.receive(&mut ledger.totals.discarded) {
                Some((key, Ok((dug, time)))) => {
                    ledger.totals.bake_time += time;
                    round.done.push((key, dug));
                }
                Some((key, Err(failure))) => {
                    ledger.fail(failure);
                    let old = cut.tree.slot_of(key).and_then(|slot| self.worked.get(&slot));
                    round.done.push((key, old.map_or(Dug::UNTOUCHED, |old| old.dug.clone())));
                }
                None if may_wait && start.elapsed() < patience => {
                    self.stream.wait(patience.saturating_sub(start.elapsed()))
                }
                None => return,
            }
        }
        let log = round.works.excavation.log();
        if self.latest.as_ref().is_some_and(|latest| latest.log().starts_with(log.revision())) {
            self.round.take().into_iter().for_each(|round| self.swap_in(round, cut, ledger));
        }
    }

    fn swap_in(&mut self, Round { works, done, .. }: Round, cut: &mut Cut, ledger: &mut Ledger) {
        let lattice = works.excavation.ground().lattice;
        self.worked.retain(|&slot, worked| cut.tree.slot_of(worked.key) == Some(slot));
        for (key, dug) in done {
            let Some(slot) = cut.tree.slot_of(key) else { continue };
            let old = self.worked.remove(&slot);
            let natural = old.as_ref().map_or(cut.tree[slot].outline.bounds, |old| old.natural);
            let address = |dug: &Dug| dug.mesh.as_ref().map(std::sync::Arc::as_ptr);
            let is_new = old.and_then(|old| address(&old.dug)) != address(&dug);
            self.has_new_meshes |= is_new;
            ledger.totals.baked += u64::from(is_new);
            cut.tree[slot].is_held_back = false;
            self.worked.entry(slot).or_insert(Worked { key, natural, dug }).reshape(slot, cut, &lattice);
        }
        self.waiting.retain(|&key| cut.tree.slot_of(key).is_some_and(|slot| cut.tree[slot].is_held_back));
        let edited = self.shown.as_ref().and_then(|shown| shown.excavation.log().difference(works.excavation.log()));
        self.changed = self.changed.into_iter().chain(edited).reduce(|a, b| a.joined(&b));
        if works.caves == self.caves {
            self.overtakings = 0;
        }
        self.shown = Some(works);
    }

    pub(super) fn mesh_in(&self, slot: Slot) -> Option<&std::sync::Arc<crate::planet::voxel::DugMesh>> {
        self.worked.get(&slot)?.dug.mesh.as_ref()
    }

    /// Whether a mesh has come or gone since the last call.
    pub(super) fn take_news(&mut self) -> bool {
        std::mem::take(&mut self.has_new_meshes)
    }

    /// `slots` without those that have a mesh of their own.
    pub(super) fn undug(&self, mut slots: Vec<Slot>) -> Vec<Slot> {
        if self.is_anything_worked() {
            slots.retain(|&slot| self.mesh_in(slot).is_none());
        }
        slots
    }

    pub(super) fn shown(&self, listing: &Listing) -> Vec<Shown> {
        let meshes = self.worked.iter().filter_map(|(&slot, worked)| Some((slot, worked.dug.mesh.as_ref()?)));
        let shown = meshes.filter(|(_, mesh)| !mesh.indices.is_empty()).filter_map(|(slot, mesh)| {
            let [is_seen, casts] =
                [&listing.visible, &listing.casters].map(|list| list.slots.binary_search(&slot).is_ok());
            (is_seen || casts).then(|| Shown { slot, mesh: mesh.clone(), is_seen, casts })
        });
        shown.collect()
    }

    pub(super) fn bytes(&self) -> usize {
        let meshes = self.worked.values().filter_map(|worked| worked.dug.mesh.as_ref()).map(|mesh| mesh.bytes());
        meshes.sum::<usize>() + self.latest.as_ref().map_or(0, |latest| latest.cached_bytes() + latest.log().bytes())
    }
}
