//! Keeps one layer placed around the eyes, within its limits.

use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::drawn::Drawn;
use super::place::Placer;
use super::plan::{Division, MIN_PLOT_COUNT, Plan, Terms};
use super::selection::{Capacity, select_instances};
use super::shelf::Shelf;
use super::tile::{Packed, Sight, Tile};
use crate::Error;
use crate::planet::geometry::{Key, Scope};
use crate::planet::source::Workplace;
use crate::streaming::Stream;
use crate::task::Crew;

/// Whole tiles hold several instances for each that is visible, so a small limit selects from this many times as many.
const CANDIDATES_PER_INSTANCE: usize = 8;
/// Bounds the time of a selection. Limits of this size and above are filled with whole tiles.
const MAX_CANDIDATE_COUNT: usize = 1 << 14;
/// Up to this limit the nearest instances are drawn. Above it, the limit is spread over a growing distance.
const NEAREST_ONLY_COUNT: f64 = 100.0;
/// A selection is repeated when an eye has moved by this fraction of the distance of full density.
const RESELECTION_FRACTION: f64 = 0.04;
/// Above this many instances the fraction grows in proportion, since each selection takes longer.
const RESELECTION_COUNT: f64 = 1024.0;

/// What a layer may take. None of it moves an instance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub view_distance: f64,
    /// Beyond this, the density falls with the square of the distance.
    pub thinning_distance: f64,
    pub most_instances: usize,
    /// The GPU memory that it may have now, and what it can count on in the long run.
    pub bytes: usize,
    pub usual_bytes: usize,
    /// What the renderer needs for each instance, besides the tile's own data.
    pub drawn_bytes: usize,
}

/// What is known of a plot that has been placed, whether or not its tile was kept.
struct Entry {
    count: usize,
    /// `None` once a review has found that it does not fit.
    tile: Option<Arc<Tile>>,
    /// Whether the shelf has all of `tile`.
    is_shelved: bool,
    is_stale: bool,
    /// The last review that came as far as this plot, and whether it fitted then.
    review: u64,
    fits: bool,
}

/// What the last selection was made from.
struct SelectionInput {
    eyes: Vec<DVec3>,
    candidate_count: usize,
}

/// Invariants:
/// - The shelf holds only plots from the start of the plan, and no more than the limits allow.
/// - A stale tile is drawn until its replacement has come.
pub struct Cover {
    pub shelf: Shelf,
    placer: Placer,
    /// Taken up after the next results, so that a dragged slider shows progress.
    latest: Option<(Placer, Scope)>,
    plan: Option<Plan>,
    stream: Stream<Key, Tile>,
    entries: FxHashMap<Key, Entry>,
    missing: Vec<Key>,
    review: u64,
    /// As of the last step.
    limits: Option<Limits>,
    ground_version: (u64, u64, usize),
    wanted_pages: usize,
    crowded_distance: Option<f64>,
    /// `None` while the shelf holds whole tiles.
    selection: Option<SelectionInput>,
    /// When a tile last began to fade in.
    pub last_birth: Option<u32>,
    /// Instances placed, in all.
    pub placed: u64,
    pub failure: Option<Error>,
}

impl Cover {
    pub fn new(placer: Placer) -> Cover {
        Cover {
            shelf: Shelf::default(),
            placer: placer.unasking(),
            latest: None,
            plan: None,
            stream: Stream::default(),
            entries: FxHashMap::default(),
            missing: Vec::new(),
            review: 0,
            limits: None,
            ground_version: Default::default(),
            wanted_pages: 0,
            crowded_distance: None,
            selection: None,
            last_birth: None,
            placed: 0,
            failure: None,
        }
    }

    /// `scope` is where the new placer's instances may differ from the last one's.
    pub fn redesign(&mut self, placer: Placer, scope: Scope) {
        let scope = self.latest.take().into_iter().fold(scope, |scope, (_, earlier)| earlier.join(scope));
        if !self.placer.ground.source.workplace().is_snapshot() {
            self.cancel(&scope);
        }
        self.latest = Some((placer.unasking(), scope));
    }

    fn cancel(&mut self, scope: &Scope) {
        self.stream.cancel_where(|key| scope.touches_chunk(key, &self.placer.ground.lattice));
    }

    pub fn is_settled(&self) -> bool {
        self.plan.is_some() && self.latest.is_none() && self.missing.is_empty()
    }

    /// Plots that are wanted and not yet placed.
    pub fn waiting(&self) -> usize {
        self.missing.len()
    }

    /// Whether the limits are thinning out the distance.
    pub fn is_crowded(&self) -> bool {
        self.crowded_distance.is_some()
    }

    pub fn ram_bytes(&self) -> usize {
        let candidate_count = self.selection.as_ref().map_or(0, |selection| selection.candidate_count);
        self.shelf.ram_bytes() + candidate_count * size_of::<Packed>()
    }

    /// The GPU memory that it has.
    pub fn bytes(&self) -> usize {
        self.shelf.room() * self.page_bytes()
    }

    /// The GPU memory that it could use, as far as it knows.
    pub fn wanted_bytes(&self) -> usize {
        2 * self.wanted_pages * self.page_bytes()
    }

    fn page_bytes(&self) -> usize {
        self.shelf.page_bytes(self.limits.map_or(0, |limits| limits.drawn_bytes))
    }

    pub fn sight(&self) -> Sight {
        self.plan.as_ref().map_or_else(Sight::default, |Plan { terms, .. }| Sight {
            view_distance: terms.view_distance as f32,
            thinning_distance: terms.thinning_distance.min(terms.view_distance) as f32,
            crowded_distance: self.crowded_distance.unwrap_or(terms.view_distance) as f32,
            least_rarity: terms.least_rarity() as f32,
        })
    }

    /// One frame's work, on at most `pace` plots. New tiles begin to fade in at the time `born`.
    pub fn step(&mut self, eyes: &[DVec3], drawn: &Drawn, limits: Limits, pace: usize, born: u32, crew: &Crew) {
        let arrived = self.receive(pace);
        // A share of memory that is more than enough wavers with the other layers' wants, and that is no news.
        let is_ample = self.crowded_distance.is_none() && limits.bytes >= self.bytes();
        let is_same = |old: Limits| old == limits || (is_ample && old == Limits { bytes: old.bytes, ..limits });
        let mut is_due = !self.limits.replace(limits).is_some_and(is_same);
        let mut starts_over = false;
        if let Some((placer, scope)) = self.latest.take() {
            let moves = |placer: &Placer| (placer.rules.seed, placer.ground.lattice.radius);
            (starts_over, is_due, self.failure) = (moves(&placer) != moves(&self.placer), true, None);
            self.placer = placer;
            self.cancel(&scope);
            for (&key, entry) in &mut self.entries {
                entry.is_stale |= scope.touches_chunk(key, &self.placer.ground.lattice);
            }
        }
        let terms = self.terms(limits);
        if starts_over || self.plan.as_ref().is_none_or(|plan| plan.terms.division != terms.division) {
            self.stream.begin_epoch();
            self.entries.clear();
            (self.shelf, self.plan) = (Shelf::new(terms.division.most_in_a_plot()), None);
        }
        // Until the ground of a new radius is shown, there is none to stand on.
        let eyes = if drawn.layout.lattice.radius == terms.lattice.radius && drawn.tree.size > 0 { eyes } else { &[] };
        let is_same_ground = std::mem::replace(&mut self.ground_version, drawn.version) == drawn.version;
        let stands =
            |plan: &Plan| plan.terms == terms && plan.suits_eyes(eyes) && (is_same_ground || plan.suits_ground(drawn));
        if !self.plan.as_ref().is_some_and(stands) {
            (self.plan, is_due) = (Some(Plan::new(terms, eyes, drawn)), true);
        }
        if is_due
            || self.is_selection_stale(eyes)
            || !arrived.into_iter().all(|key| self.shelve_at_once(key, limits, born))
        {
            is_due = true;
            self.review(eyes, limits, born);
        }
        if is_due || !self.missing.is_empty() {
            self.order(terms.division, pace, crew);
        }
    }

    fn terms(&self, limits: Limits) -> Terms {
        let (lattice, Limits { view_distance, thinning_distance, .. }) = (self.placer.ground.lattice, limits);
        let instance_count = limits.most_instances.min(limits.usual_bytes / 256);
        let candidate_count = (CANDIDATES_PER_INSTANCE * instance_count).min(MAX_CANDIDATE_COUNT);
        Terms {
            lattice,
            division: Division::new(lattice.radius, view_distance, instance_count.max(candidate_count)),
            rank_bound: self.placer.rank_bound(),
            view_distance,
            thinning_distance,
            min_rarity: NEAREST_ONLY_COUNT / (instance_count as f64).max(NEAREST_ONLY_COUNT),
        }
    }

    fn is_selection_stale(&self, eyes: &[DVec3]) -> bool {
        self.selection.as_ref().is_some_and(|selection| {
            let sight = self.sight();
            let fraction = RESELECTION_FRACTION * (self.shelf.instances() as f64 / RESELECTION_COUNT).max(1.0);
            let tolerance = fraction * f64::from(sight.crowded_distance.min(sight.thinning_distance));
            eyes.iter().zip(&selection.eyes).any(|(eye, previous)| eye.distance(*previous) > tolerance)
        })
    }

    /// Returns the plots that came.
    fn receive(&mut self, most: usize) -> Vec<Key> {
        let mut arrived = Vec::new();
        for (key, result) in std::iter::from_fn(|| self.stream.receive(&mut 0)).take(most) {
            let arrival = result.unwrap_or_else(|failure| {
                self.failure.get_or_insert(failure);
                Tile { key, origin: Default::default(), instances: Vec::new() }
            });
            let count = arrival.instances.len();
            let tile = Some(Arc::new(arrival));
            let entry = Entry { count, tile, is_shelved: false, is_stale: false, review: 0, fits: false };
            self.entries.insert(key, entry);
            self.placed += count as u64;
            arrived.push(key);
        }
        arrived
    }

    /// Spares most frames of a flight a review. Returns false if the tile replaces one, or may not fit.
    fn shelve_at_once(&mut self, key: Key, limits: Limits, born: u32) -> bool {
        let entry = self.entries.get_mut(&key).expect("it has just come");
        let pages = self.shelf.pages_for(entry.count);
        let fits = pages <= self.shelf.free_pages() && self.shelf.instances() + entry.count <= limits.most_instances;
        if !fits || self.crowded_distance.is_some() || self.selection.is_some() || self.shelf.get(key).is_some() {
            return false;
        }
        entry.is_shelved = true;
        if let Some(tile) = entry.tile.clone().filter(|_| pages > 0) {
            self.shelf.insert(tile, born);
            self.last_birth = Some(born);
        }
        self.wanted_pages += pages;
        self.missing.retain(|&missing| missing != key);
        true
    }

    /// Goes down the plan until the limits are reached. Drops what lies beyond, and shelves what has come.
    fn review(&mut self, eyes: &[DVec3], limits: Limits, born: u32) {
        let (affordable, room) = (limits.bytes / self.page_bytes(), self.shelf.room());
        // A share that wavers must not move every tile each time.
        let most_pages = match affordable {
            _ if affordable < room => affordable - affordable / 8,
            _ if affordable < room + room / 4 => room,
            _ => affordable,
        };
        let page_size = self.shelf.page_size();
        let capacity = Capacity { instance_count: limits.most_instances, page_count: most_pages, page_size };
        let max_count = limits.most_instances.min(most_pages * page_size);
        let (instance_count, mut page_count) = if (1..MAX_CANDIDATE_COUNT).contains(&max_count) {
            let division = self.plan.as_ref().expect("a step makes one first").terms.division;
            let candidate_count = (CANDIDATES_PER_INSTANCE * max_count).max(MIN_PLOT_COUNT * division.most_in_a_plot());
            self.admit_plots(candidate_count.min(MAX_CANDIDATE_COUNT), usize::MAX)
        } else {
            self.admit_plots(limits.most_instances, most_pages)
        };

        self.selection = None;
        let tiles = if instance_count > limits.most_instances || page_count > most_pages {
            let is_exhaustive = CANDIDATES_PER_INSTANCE * max_count <= MAX_CANDIDATE_COUNT;
            self.selection = Some(SelectionInput { eyes: eyes.to_vec(), candidate_count: instance_count });
            let (tiles, selected_page_count) = self.select_tiles(eyes, capacity, is_exhaustive);
            page_count = selected_page_count;
            tiles
        } else {
            let unshelved = self.entries.values_mut().filter(|entry| entry.tile.is_some() && !entry.is_shelved);
            let tiles = unshelved.filter_map(|entry| {
                entry.is_shelved = true;
                entry.tile.clone()
            });
            tiles.collect()
        };

        // All that is replaced leaves first, so that the shelf stays within the limits.
        let births: Vec<_> = tiles.iter().map(|tile| self.shelf.remove(tile.key).map(|old| old.row.born)).collect();
        if page_count > room || room > most_pages {
            self.shelf.resize((page_count + page_count / 2).min(most_pages));
        }
        for (tile, before) in tiles.into_iter().zip(births).filter(|(tile, _)| !tile.instances.is_empty()) {
            self.last_birth = before.map_or(Some(born), |_| self.last_birth);
            self.shelf.insert(tile, before.unwrap_or(born));
        }
    }

    /// Keeps the longest prefix of the plan that is within both limits. Returns its instance and page counts.
    fn admit_plots(&mut self, max_instance_count: usize, max_page_count: usize) -> (usize, usize) {
        let plan = self.plan.as_mut().expect("a step makes one first");
        let (mut plots, mut instances, mut pages) = (0, 0, 0);
        (self.review, self.wanted_pages) = (self.review + 1, 0);
        self.missing.clear();
        while let Some(key) = plan.get(plots) {
            let mut is_there = false;
            if let Some(entry) = self.entries.get_mut(&key) {
                self.wanted_pages += self.shelf.pages_for(entry.count);
                entry.review = self.review;
                entry.fits = instances + entry.count <= max_instance_count && self.wanted_pages <= max_page_count;
                if !entry.fits {
                    // Its count may be what is out of date.
                    self.missing.extend(entry.is_stale.then_some(key));
                    break;
                }
                instances += entry.count;
                is_there = !entry.is_stale && entry.tile.is_some();
            }
            self.missing.extend((!is_there).then_some(key));
            (plots, pages) = (plots + 1, self.wanted_pages);
        }
        self.crowded_distance = plan.crowded_distance(plots);
        self.entries.retain(|&key, entry| {
            if entry.review != self.review || !entry.fits {
                (entry.tile, entry.is_shelved) = (None, false);
                self.shelf.remove(key);
            }
            entry.review == self.review
        });
        (instances, pages)
    }

    /// Reduces the admitted tiles to `capacity`. Returns those that differ from the shelf's, and the page count of all.
    ///
    /// With `is_exhaustive`, there are enough candidates to draw the whole selection without gaps between tiles.
    fn select_tiles(&mut self, eyes: &[DVec3], capacity: Capacity, is_exhaustive: bool) -> (Vec<Arc<Tile>>, usize) {
        let admitted_distance = self.crowded_distance.take();
        let sight = self.sight();
        self.entries.values_mut().for_each(|entry| entry.is_shelved = false);
        let candidates: Vec<&Tile> = self.entries.values().filter_map(|entry| entry.tile.as_deref()).collect();
        let selection = select_instances(&candidates, eyes, &sight, capacity);
        self.wanted_pages = selection.requested_page_count;
        self.crowded_distance = match admitted_distance {
            Some(distance) if !is_exhaustive => Some(distance.min(selection.crowded_distance)),
            Some(_) => Some(selection.crowded_distance),
            None => selection.is_truncated.then_some(selection.crowded_distance),
        };
        let tiles =
            candidates.into_iter().zip(selection.instances).map(|(tile, instances)| Tile { instances, ..*tile });
        let changed = tiles.filter(|tile| self.shelf.get(tile.key).is_none_or(|stored| *stored.tile != *tile));
        (changed.map(Arc::new).collect(), selection.page_count)
    }

    fn order(&mut self, division: Division, pace: usize, crew: &Crew) {
        let surface = &self.placer.ground.source;
        let jobs = if surface.workplace() == Workplace::ScriptOnMainThread { &crew.main_thread } else { &crew.workers };
        for order in self.stream.want(&self.missing, pace, if surface.is_ready() { pace } else { 0 }) {
            let placer = self.placer.clone();
            jobs.push(move || order.fulfil(|key| Tile::place(&placer, division.plot(key))));
        }
        crew.workers.wake_workers();
    }
}
