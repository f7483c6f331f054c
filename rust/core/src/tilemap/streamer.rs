//! Decides which chunks are wanted, has them built nearest first, and replaces those that an edit touches.

use std::time::{Duration, Instant};

use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

use super::map::{SPAN, area_of};
use super::meshing::Chunk;
use super::{Area, Diorama};
use crate::Error;
use crate::streaming::{Stream, Totals};
use crate::task::{Jobs, jobs_for_a_frame};

/// An edit of up to this many chunks is shown all at once.
const MOST_TOGETHER: usize = 32;
/// A chunk is dropped only this much further out than it is wanted, so that none flickers.
const SLACK: f32 = 1.25;

/// Where chunks go.
pub trait Display {
    /// Takes a chunk, and does not show it yet.
    fn stage(&mut self, key: IVec2, chunk: &Chunk);

    /// Shows all that was staged, and takes `removed` away.
    fn swap(&mut self, removed: &[IVec2]);
}

/// Where meshes are wanted. Lengths are pixels.
#[derive(Clone, Default, PartialEq)]
pub struct Focus {
    pub points: Vec<Vec2>,
    pub range: f32,
}

impl Focus {
    pub fn everywhere() -> Focus {
        Focus { points: vec![Vec2::ZERO], range: f32::INFINITY }
    }

    /// From the nearest point to cells of that size.
    pub fn distance_to(&self, cells: Area, cell_size: IVec2) -> f32 {
        let [low, high] = [cells.min, cells.max].map(|corner| corner.as_vec2() * cell_size.as_vec2());
        self.points.iter().map(|&point| point.distance(point.max(low).min(high))).fold(f32::INFINITY, f32::min)
    }

    fn is_close_to(&self, other: &Focus, distance: f32) -> bool {
        let is_close = |(a, b): (&Vec2, &Vec2)| a.distance(*b) <= distance || self.range.is_infinite();
        (self.range, self.points.len()) == (other.range, other.points.len())
            && self.points.iter().zip(&other.points).all(is_close)
    }
}

struct Held {
    read: Area,
    triangles: usize,
    is_stale: bool,
}

struct Built {
    chunk: Chunk,
    /// How many edits there had been when it was ordered.
    edits: usize,
    time: Duration,
}

/// Invariants:
/// - A held chunk that is not stale is what the current diorama would build.
/// - A chunk is displayed until the swap that brings its replacement.
#[derive(Default)]
pub struct Streamer {
    diorama: Diorama,
    stream: Stream<IVec2, Built>,
    jobs: Jobs,
    held: FxHashMap<IVec2, Held>,
    /// Missing or stale, nearest first.
    wanted: Vec<IVec2>,
    /// What `wanted` was chosen for. `None` when it is out of date.
    chosen_for: Option<Focus>,
    /// The cells that changed while chunks were being built.
    edits: Vec<Area>,
    removed: Vec<IVec2>,
    /// Whether the chunks in flight are an edit that is shown all at once.
    is_together: bool,
    has_staged: bool,
    /// Since it was last settled.
    done: usize,
    failures: Vec<Error>,
    pub totals: Totals,
    pub select_time: Duration,
}

impl Streamer {
    pub fn diorama(&self) -> &Diorama {
        &self.diorama
    }

    /// Takes a diorama that differs from the last in `changes` alone. Returns the cells whose meshes may change.
    pub fn edit(&mut self, diorama: Diorama, changes: &[Area]) -> Area {
        self.diorama = diorama;
        let all = changes.iter().fold(Area::EMPTY, |all, &area| all.union(area));
        let changes = if changes.len() > 256 { &[all] } else { changes };
        let mut touched = all;
        if changes.is_empty() {
            return touched;
        }
        for (&key, held) in self.held.iter_mut().filter(|(_, held)| changes.iter().any(|area| area.overlaps(held.read)))
        {
            (held.is_stale, touched) = (true, touched.union(area_of(key)));
        }
        if all == Area::ALL {
            self.stream.begin_epoch();
        }
        self.edits.extend(changes);
        self.chosen_for = None;
        touched
    }

    /// Takes in results for `budget`, and at least one, and orders more.
    pub fn step(&mut self, focus: &Focus, budget: Duration, display: &mut dyn Display) {
        let start = Instant::now();
        let near = (SPAN * self.diorama.map.cell_size.min_element()) as f32 / 4.0;
        if !self.chosen_for.as_ref().is_some_and(|chosen| chosen.is_close_to(focus, near)) {
            self.choose(focus);
        }
        self.select_time = start.elapsed();

        self.receive(budget.saturating_sub(start.elapsed()), display);
        self.order(display);
    }

    fn choose(&mut self, focus: &Focus) {
        let map = &self.diorama.map;
        let distance = |key: IVec2| focus.distance_to(area_of(key), map.cell_size);
        let is_within =
            |key: IVec2, range: f32| !focus.points.is_empty() && (range.is_infinite() || distance(key) <= range);
        let is_gone = |key: IVec2| !map.grid.blocks.contains_key(&key) || !is_within(key, focus.range * SLACK);
        self.removed.extend(self.held.extract_if(|&key, _| is_gone(key)).map(|(key, _)| key));
        let is_wanted =
            |&key: &IVec2| self.held.get(&key).map_or_else(|| is_within(key, focus.range), |held| held.is_stale);
        self.wanted = map.chunks().filter(is_wanted).filter(|&key| !self.stream.has_failed(key)).collect();
        // An edit goes before new ground. The bits of a float that is not negative sort as it does.
        self.wanted.sort_by_cached_key(|&key| (!self.held.contains_key(&key), distance(key).to_bits(), key.to_array()));
        self.stream.cancel_where(is_gone);
        self.chosen_for = Some(focus.clone());
    }

    /// Displays what has arrived.
    fn receive(&mut self, budget: Duration, display: &mut dyn Display) {
        let start = Instant::now();
        // An edit that has had time to be built is worth a short wait, so that it shows in this frame.
        let patience = if self.is_together { budget.min(Duration::from_millis(4)) } else { Duration::ZERO };
        while start.elapsed() < patience && self.help(Duration::from_micros(100)) {}
        while let Some((key, result)) = self.stream.receive(&mut self.totals.discarded) {
            self.stream.forget(key);
            let is_stale = match result {
                Ok(built) => self.hold(key, built, display),
                Err(failure) => {
                    self.totals.failed += 1;
                    self.failures.push(failure);
                    false
                }
            };
            if let Some(index) = self.wanted.iter().position(|&wanted| wanted == key).filter(|_| !is_stale) {
                self.wanted.remove(index);
                self.done += 1;
            }
            if start.elapsed() >= budget {
                break;
            }
        }
        if self.stream.in_flight() == 0 {
            self.is_together = false;
            self.edits.clear();
        }
        if self.has_staged && !self.is_together {
            self.swap(display);
        }
    }

    /// Returns whether it is stale already. It is shown all the same, so that constant edits cannot starve it.
    fn hold(&mut self, key: IVec2, Built { chunk, edits, time }: Built, display: &mut dyn Display) -> bool {
        let is_stale = self.edits[edits..].iter().any(|area| area.overlaps(chunk.read));
        self.held.insert(key, Held { read: chunk.read, triangles: chunk.triangle_count(), is_stale });
        self.removed.retain(|&removed| removed != key);
        display.stage(key, &chunk);
        self.has_staged = true;
        self.totals.count_bake(time);
        is_stale
    }

    fn swap(&mut self, display: &mut dyn Display) {
        display.swap(&std::mem::take(&mut self.removed));
        self.has_staged = false;
    }

    fn order(&mut self, display: &mut dyn Display) {
        if self.is_together {
            return;
        }
        let is_edit = self.wanted.first().is_some_and(|key| self.held.contains_key(key));
        self.is_together = is_edit && self.stream.in_flight() == 0 && self.wanted.len() <= MOST_TOGETHER;
        let room = jobs_for_a_frame();
        let nearest = &self.wanted[..self.wanted.len().min(4 * room)];
        for order in self.stream.want(nearest, room, room) {
            let (diorama, edits) = (self.diorama.clone(), self.edits.len());
            self.jobs.push(move || {
                let start = Instant::now();
                order.fulfil(|key| Ok(Built { chunk: diorama.chunk(key), edits, time: start.elapsed() }));
            });
        }
        self.jobs.wake_workers();
        if !self.removed.is_empty() && !self.is_together {
            self.swap(display);
        }
        if self.wanted.is_empty() {
            self.done = 0;
        }
    }

    /// Runs a job on this thread, or else waits for a worker's. Returns whether there is more of that to do.
    pub fn help(&self, patience: Duration) -> bool {
        if !self.jobs.run_one() && !self.stream.is_all_answered() {
            // The stream would not wait while it has an answer to give.
            if self.stream.has_answers() { std::thread::sleep(patience) } else { self.stream.wait(patience) }
        }
        !self.stream.is_all_answered()
    }

    pub fn is_settled(&self) -> bool {
        self.chosen_for.is_some() && self.wanted.is_empty() && self.removed.is_empty() && !self.has_staged
    }

    pub fn chunks_in_queue(&self) -> usize {
        self.wanted.len()
    }

    pub fn in_flight(&self) -> usize {
        self.stream.in_flight()
    }

    pub fn progress(&self) -> f64 {
        self.done as f64 / (self.done + self.wanted.len()).max(1) as f64
    }

    /// The chunks that are held, and their triangles.
    pub fn size(&self) -> (usize, usize) {
        (self.held.len(), self.held.values().map(|held| held.triangles).sum())
    }

    pub fn take_failures(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.failures)
    }
}
