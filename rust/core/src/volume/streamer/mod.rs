//! Keeps a volume's picture in step with its design and its eyes.
//!
//! The picture moves in rounds. A round chooses a whole cut, builds out of sight the pieces that it
//! lacks, and then swaps them in together. So every frame shows one cut of one design, and is closed,
//! in whatever order results come.
//!
//! A change cancels the work that it makes stale. Changes in every frame would then leave nothing to
//! show, so once a round has been set back a few times, they wait for its end.

mod view;

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::DVec3;

use self::view::Shortfall;
use super::chunk::{Drawing, Piece};
use super::cut::{Chooser, Cut, Wish};

use super::shelf::{Shelf, Stage};
use super::{Design, Region, Stats, Tuning};
use crate::Error;
use crate::streaming::{Progress, Stream, Totals};
use crate::task::Jobs;

/// New chunks in one round, or an eighth of those drawn or what keeps the workers busy, whichever is most.
const ROUND: usize = 128;
/// Steps in which a change may set a round back.
const MOST_SETBACKS: usize = 4;
/// More refreshes than this that wait for a round are joined.
const MOST_WAITING: usize = 64;
const FREES_PER_STEP: usize = 16;
/// Cells that an eye moves before the cut is chosen again.
const STRIDE: f64 = 8.0;

struct Round {
    cut: Cut,
    /// Nearest first.
    missing: Vec<Piece>,
    /// Of the pieces that are not missing.
    bytes: usize,
}

pub struct Streamer {
    design: Design,
    /// These two wait for the round to end.
    latest: Option<Design>,
    refreshes: Vec<Region>,
    /// Since a round last ended with no change waiting.
    setbacks: usize,
    tuning: Tuning,
    /// The last that there were, as of the last cut, and what that was chosen for.
    eyes: Vec<DVec3>,
    wish: Wish,
    shown: Cut,
    round: Option<Round>,
    shelf: Shelf,
    stream: Stream<Piece, (Option<Drawing>, Duration)>,
    jobs: Arc<Jobs>,
    shortfall: Option<Shortfall>,
    must_choose: bool,
    /// Whether the ground has changed since `shown` was chosen, and a box that holds where its surface has.
    has_changed: bool,
    altered: Region,
    has_reported: bool,
    has_warned: bool,
    changed: Region,
    failures: Vec<Error>,
    warning: Option<String>,
    totals: Totals,
    select_time: Duration,
    progress: Progress,
}

impl Streamer {
    pub fn new(design: Design) -> Streamer {
        Streamer {
            design,
            latest: None,
            refreshes: Vec::new(),
            setbacks: 0,
            tuning: Tuning::default(),
            eyes: Vec::new(),
            wish: Wish::default(),
            shown: Cut::default(),
            round: None,
            shelf: Shelf::default(),
            stream: Stream::default(),
            jobs: Arc::default(),
            shortfall: None,
            must_choose: true,
            has_changed: false,
            altered: Region::NOWHERE,
            has_reported: false,
            has_warned: false,
            changed: Region::NOWHERE,
            failures: Vec::new(),
            warning: None,
            totals: Totals::default(),
            select_time: Duration::ZERO,
            progress: Progress::default(),
        }
    }

    /// Remeshes the chunks in which `design` can differ. Nothing made for the old one shows from now on,
    /// unless changes keep coming.
    pub fn redesign(&mut self, design: Design) {
        let is_alike = design.has_lattice_of(&self.design) && design.is_thread_safe() == self.design.is_thread_safe();
        if is_alike && self.is_starving() { self.redesign_after_round(design) } else { self.redesign_now(design) }
    }

    fn is_starving(&self) -> bool {
        self.setbacks >= MOST_SETBACKS && self.round.is_some()
    }

    fn redesign_now(&mut self, design: Design) {
        let old = std::mem::replace(&mut self.design, design.clone());
        self.latest = None;
        if old.is_thread_safe() != design.is_thread_safe() {
            // A worker that is still on the old queue must not find a main-thread job there.
            self.stream.begin_epoch();
            self.jobs = Arc::default();
        }
        if !old.has_lattice_of(&design) || old.bounds != design.bounds {
            (self.shortfall, self.has_warned) = (None, false);
        }
        self.altered = self.altered.joined(&design.difference(&old));
        self.invalidate(|piece| !design.agrees_on(&old, piece.key, piece.seams));
        self.shortfall.take_if(|_| self.shelf.is_all_stale());
    }

    /// As [`Streamer::redesign`], once the round under way has shown. So a field that changes in every
    /// frame shows progress, and ends on its last value.
    pub fn redesign_after_round(&mut self, design: Design) {
        self.latest = Some(design);
    }

    /// Remeshes the chunks that read the field in `region`.
    pub fn refresh(&mut self, region: &Region) {
        if self.is_starving() {
            if self.refreshes.len() == MOST_WAITING {
                self.refreshes = vec![self.refreshes.iter().fold(*region, |all, other| all.joined(other))];
            }
            return self.refreshes.push(*region);
        }
        let design = self.design.clone();
        self.altered = self.altered.joined(region);
        self.invalidate(|piece| design.sampled_for(piece.key, piece.seams).touches(region));
    }

    fn invalidate(&mut self, has_changed: impl Fn(Piece) -> bool) {
        self.setbacks += usize::from(self.round.is_some() && !self.must_choose);
        self.shelf.invalidate(&has_changed);
        if std::mem::take(&mut self.has_reported) {
            self.stream.begin_epoch();
        } else if let Some(round) = &mut self.round {
            let unchanged: Vec<Piece> = round.missing.iter().copied().filter(|&piece| !has_changed(piece)).collect();
            self.stream.want(&unchanged, 0, 0);
        }
        (self.must_choose, self.has_changed) = (true, true);
    }

    /// One frame's work. With no `eyes`, the last ones stay; if there never were any, a volume with
    /// bounds is built whole, at its finest.
    pub fn step(&mut self, eyes: &[DVec3], tuning: &Tuning, stage: &mut dyn Stage) {
        let start = Instant::now();
        self.select_time = Duration::ZERO;
        if self.is_settled() {
            self.progress.rest(&self.totals);
        }
        self.retune(tuning);
        for _ in 0..FREES_PER_STEP {
            self.shelf.free_one(stage);
        }
        if !self.must_choose {
            self.receive(eyes, start, stage);
            self.swap_if_ready(stage);
        }
        if self.round.is_none() {
            self.take_waiting_changes();
        }
        if self.must_choose || (self.round.is_none() && (self.shown.is_partial || self.has_moved(eyes))) {
            let was_waiting = self.round.is_some();
            self.choose(eyes);
            if was_waiting {
                self.receive(eyes, start, stage);
            }
            self.swap_if_ready(stage);
        }
        self.order();

        let to_come =
            self.chunks_in_queue() + ROUND * usize::from(self.round.as_ref().is_some_and(|round| round.cut.is_partial));
        self.progress.advance(&self.totals, to_come);
    }

    fn take_waiting_changes(&mut self) {
        if let Some(design) = self.latest.take() {
            self.redesign_now(design);
        }
        std::mem::take(&mut self.refreshes).iter().for_each(|region| self.refresh(region));
        if !self.has_changed {
            self.setbacks = 0;
        }
    }

    fn retune(&mut self, tuning: &Tuning) {
        let shaping = |tuning: &Tuning| {
            (tuning.view_distance.to_bits(), tuning.lod_enabled, tuning.detail.to_bits(), tuning.budget_bytes)
        };
        if shaping(tuning) != shaping(&self.tuning) {
            (self.must_choose, self.shortfall, self.has_warned) = (true, None, false);
        }
        self.tuning = *tuning;
    }

    fn has_moved(&self, eyes: &[DVec3]) -> bool {
        let stride = (STRIDE * self.design.cell_size).min(self.wish.view_distance / 8.0).max(self.design.cell_size);
        are_apart(eyes, &self.eyes, stride)
    }

    /// Starts a round, with a view short enough for all that is known so far to fit.
    fn choose(&mut self, eyes: &[DVec3]) {
        let start = Instant::now();
        if are_usable(eyes) {
            self.shortfall.take_if(|short| short.eyes.is_empty());
            eyes.clone_into(&mut self.eyes);
        }
        // Ground elsewhere may be plainer, and fit.
        let (stride, is_roomy) =
            (4.0 * STRIDE * self.design.cell_size, self.shelf.bytes < self.tuning.budget_bytes / 4);
        self.shortfall.take_if(|short| is_roomy && are_apart(&self.eyes, &short.eyes, short.view_distance.max(stride)));
        loop {
            self.wish = self.current_wish();
            // A picture that is being replaced whole stays until all of the new one is there.
            let drawn = self.shelf.shown.len();
            let allowance = if self.has_changed && self.shelf.is_all_stale() {
                usize::MAX
            } else {
                ROUND.max(drawn / 8).max(2 * self.tuning.most_in_flight.saturating_sub(32))
            };
            match Chooser::new(&self.design, &self.wish, &self.shown, self.altered, allowance).choose() {
                Ok(cut) => self.begin_round(cut),
                Err(distance) => {
                    self.shorten(distance);
                    continue;
                }
            }
            match self.overflow(0) {
                Some(distance) => self.shorten(distance),
                None => break,
            }
        }
        self.must_choose = false;
        self.select_time += start.elapsed();
    }

    fn begin_round(&mut self, cut: Cut) {
        self.shelf.keep_for(&cut.pieces);
        let (mut missing, mut bytes) = (Vec::new(), 0);
        for &(piece, _) in &cut.pieces {
            match self.shelf.find(piece) {
                Some(entry) => bytes += entry.bytes(),
                None if self.stream.has_failed(piece) => self.shelf.stage_failure(piece.key),
                None => missing.push(piece),
            }
        }
        self.stream.want(&missing, 0, 0);
        self.round = Some(Round { cut, missing, bytes });
    }

    fn receive(&mut self, eyes: &[DVec3], start: Instant, stage: &mut dyn Stage) {
        while let Some((piece, result)) = self.stream.receive(&mut self.totals.discarded) {
            self.stream.forget(piece);
            let bytes = result.as_ref().map_or(0, |(mesh, _)| mesh.as_ref().map_or(0, |mesh| mesh.surface.bytes()));
            if let Some(distance) = self.overflow(bytes) {
                self.totals.discarded += 1;
                self.shorten(distance);
                return self.choose(eyes);
            }
            match result {
                Ok((mesh, time)) => {
                    self.totals.count_bake(time);
                    while self.shelf.bytes + bytes > self.tuning.budget_bytes && self.shelf.free_one(stage) {}
                    self.shelf.stage(piece, piece.key.region(self.design.cell_size), mesh, stage);
                }
                Err(failure) => {
                    self.totals.failed += 1;
                    self.failures.extend((!std::mem::replace(&mut self.has_reported, true)).then_some(failure));
                    self.shelf.stage_failure(piece.key);
                }
            }
            let round = self.round.as_mut().expect("only a round orders pieces");
            // Pieces come in about the order of the list, so this search is short.
            round.missing.iter().position(|&other| other == piece).map(|index| round.missing.remove(index));
            round.bytes += bytes;
            if start.elapsed() >= self.tuning.frame_budget {
                break;
            }
        }
    }

    fn swap_if_ready(&mut self, stage: &mut dyn Stage) {
        let Some(Round { cut, .. }) = self.round.take_if(|round| round.missing.is_empty()) else { return };
        let swapped = self.shelf.swap(&cut.pieces, stage);
        self.altered = Region::NOWHERE;
        if std::mem::take(&mut self.has_changed) {
            self.changed = self.changed.joined(&swapped);
        }
        self.shown = cut;
    }

    fn order(&mut self) {
        let Some(round) = &self.round else { return };
        for order in self.stream.want(&round.missing, usize::MAX, self.tuning.most_in_flight.max(1)) {
            let design = self.design.clone();
            self.jobs.push(move || {
                let start = Instant::now();
                order.fulfil(|Piece { key, seams }| {
                    Ok((design.mesh_chunk(key, seams, |mesh| key.drawing(design.cell_size, mesh))?, start.elapsed()))
                });
            });
        }
        if self.design.is_thread_safe() {
            self.jobs.wake_workers();
        }
    }

    /// The caller must run these itself, after each step, if the field is not thread-safe, and may in any case.
    pub fn jobs(&self) -> Arc<Jobs> {
        self.jobs.clone()
    }

    /// Whether workers may run [`Streamer::jobs`].
    pub fn is_thread_safe(&self) -> bool {
        self.design.is_thread_safe()
    }

    /// Blocks until a result is waiting, or for `timeout`.
    pub fn wait(&self, timeout: Duration) {
        if self.stream.in_flight() > 0 {
            self.stream.wait(timeout);
        }
    }

    pub fn is_settled(&self) -> bool {
        !self.must_choose && !self.is_changing() && self.round.is_none() && !self.shown.is_partial
    }

    /// Whether a change to the ground has yet to show.
    pub fn is_changing(&self) -> bool {
        self.has_changed || self.latest.is_some() || !self.refreshes.is_empty()
    }

    pub fn chunks_in_queue(&self) -> usize {
        self.round.as_ref().map_or(0, |round| round.missing.len())
    }

    /// An estimate that only rises, and is 1 exactly when settled.
    pub fn progress(&self) -> f64 {
        if self.is_settled() { 1.0 } else { self.progress.share }
    }

    /// The first failure after each change, if it has not been reported yet.
    pub fn take_failures(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.failures)
    }

    /// Says, once for each setting, that the view was shortened.
    pub fn take_warning(&mut self) -> Option<String> {
        self.warning.take()
    }

    /// Holds the chunks in which changed ground has been swapped in since the last call.
    pub fn take_changed(&mut self) -> Option<Region> {
        Some(std::mem::replace(&mut self.changed, Region::NOWHERE)).filter(|region| !region.is_empty())
    }

    pub fn stats(&self) -> Stats {
        // The entries of the shelf and of the cuts, for each chunk.
        const BOOKKEEPING: usize = 256;
        let mut stats = Stats { totals: self.totals, select_time: self.select_time, ..Stats::default() };
        for (key, upload) in self.shelf.shown.iter().filter_map(|(key, entry)| Some((key, entry.upload?))) {
            stats.levels.resize(stats.levels.len().max(usize::from(key.level) + 1), 0);
            stats.levels[usize::from(key.level)] += 1;
            stats.chunks += 1;
            stats.triangles += upload.triangles;
        }
        let (resident, in_flight) = (self.shelf.upload_count(), self.stream.in_flight());
        Stats {
            resident,
            vram_bytes: self.shelf.bytes,
            ram_bytes: BOOKKEEPING * self.shelf.entry_count() + in_flight * self.shelf.bytes / resident.max(1),
            view_distance: self.wish.view_distance,
            waiting: self.chunks_in_queue().saturating_sub(in_flight),
            in_flight,
            ..stats
        }
    }
}

fn are_usable(eyes: &[DVec3]) -> bool {
    !eyes.is_empty() && eyes.iter().all(|eye| eye.is_finite())
}

fn are_apart(eyes: &[DVec3], others: &[DVec3], distance: f64) -> bool {
    are_usable(eyes) && (eyes.len() != others.len() || eyes.iter().zip(others).any(|(a, b)| a.distance(*b) > distance))
}
