//! The heights that have arrived, and the chunks that queries have asked for.

use std::collections::BTreeSet;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::planet::geometry::{Cap, Key, Lattice, Points, Scope};

/// What the heights may take. At the default `chunk_res` that is some 55,000 chunks.
const MOST_BYTES: usize = 64 << 20;

#[derive(Default)]
struct Entry {
    /// Empty if nothing has arrived.
    heights: Box<[f32]>,
    is_stale: bool,
    has_failed: bool,
    used: u64,
}

#[derive(Default)]
struct State {
    entries: FxHashMap<Key, Entry>,
    asked: BTreeSet<Key>,
    /// Where ground has arrived since that was last taken.
    news: Option<Scope>,
    has_stale: bool,
    clock: u64,
}

/// It outlives a change of parameters, so that old ground answers until the new has come.
pub struct Known {
    pub lattice: Lattice,
    state: Mutex<State>,
}

impl Known {
    pub fn new(lattice: Lattice) -> Known {
        Known { lattice, state: Mutex::default() }
    }

    fn entry_bytes(&self) -> usize {
        4 * (self.lattice.chunk_res + 1).pow(2) + size_of::<(Key, Entry)>()
    }

    fn capacity(&self) -> usize {
        MOST_BYTES / self.entry_bytes()
    }

    pub fn bytes(&self) -> usize {
        self.state.lock().entries.len() * self.entry_bytes()
    }

    /// Fills in the finest heights that have arrived, and 0 at the indices that it returns.
    pub(super) fn look_up(&self, directions: Points, heights: &mut [f64], ask: bool) -> Vec<usize> {
        let (state, mut missing) = (&mut *self.state.lock(), Vec::new());
        state.clock += 1;
        for (index, direction) in directions.iter().enumerate() {
            let finest = Key::toward(direction, self.lattice.finest);
            if ask && state.asked.len() < self.capacity() / 2 {
                state.ask_at_or_above(finest);
            }
            let found = std::iter::successors(Some(finest), |key| key.parent()).find_map(|key| {
                let entry = state.entries.get_mut(&key).filter(|entry| !entry.heights.is_empty())?;
                entry.used = state.clock;
                Some(self.lattice.height_in(key, &entry.heights, direction))
            });
            heights[index] = found.unwrap_or(0.0);
            missing.extend(found.is_none().then_some(index));
        }
        missing
    }

    /// Stores a chunk's vertex heights, if `is_wanted` still holds once nothing else can change.
    pub(super) fn store(&self, key: Key, heights: Box<[f32]>, is_wanted: impl FnOnce() -> bool) -> bool {
        let state = &mut *self.state.lock();
        if !is_wanted() {
            return false;
        }
        state.clock += 1;
        state.asked.remove(&key);
        state.entries.insert(key, Entry { heights, used: state.clock, ..Entry::default() });
        let here = Scope::Caps(vec![Cap::around(key, &self.lattice)]);
        state.news = state.news.take().into_iter().chain([here]).reduce(Scope::join);
        state.trim(self.capacity());
        true
    }

    /// A query that waited for the chunk waits for its parent instead, if `try_coarser`.
    pub fn fail(&self, key: Key, try_coarser: bool) {
        let state = &mut *self.state.lock();
        let entry = state.entries.entry(key).or_default();
        (entry.has_failed, entry.used) = (true, state.clock);
        if state.asked.remove(&key) && try_coarser {
            state.ask_at_or_above(key);
        }
        state.trim(self.capacity());
    }

    /// Call it after cancelling the orders in `scope`, so that none of their results passes for new.
    pub fn mark_stale(&self, scope: &Scope) {
        let state = &mut *self.state.lock();
        for (_, entry) in state.entries.iter_mut().filter(|(key, _)| scope.touches_chunk(**key, &self.lattice)) {
            (entry.is_stale, entry.has_failed, state.has_stale) = (true, false, true);
        }
    }

    /// Once all that is wanted has come, old ground that nobody asked about must not answer any more.
    pub fn drop_stale(&self) {
        let state = &mut *self.state.lock();
        if std::mem::take(&mut state.has_stale) {
            state.entries.retain(|_, entry| !entry.is_stale || entry.has_failed);
        }
    }

    pub fn asked_count(&self) -> usize {
        self.state.lock().asked.len()
    }

    pub fn asked(&self) -> Vec<Key> {
        self.state.lock().asked.iter().copied().collect()
    }

    pub fn take_news(&self) -> Option<Scope> {
        self.state.lock().news.take()
    }
}

impl State {
    /// Asks for the finest of a chunk and its ancestors that has not failed, unless that is here.
    fn ask_at_or_above(&mut self, finest: Key) {
        for key in std::iter::successors(Some(finest), |key| key.parent()) {
            match self.entries.get(&key) {
                Some(entry) if !entry.is_stale && !entry.heights.is_empty() => return,
                Some(entry) if entry.has_failed => {}
                _ => {
                    self.asked.insert(key);
                    return;
                }
            }
        }
    }

    /// Forgets the quarter that was used longest ago.
    fn trim(&mut self, capacity: usize) {
        if self.entries.len() > capacity {
            let mut ages: Vec<_> =
                self.entries.iter().map(|(&key, entry)| (key.depth() == 0, entry.used, key)).collect();
            for (.., key) in ages.select_nth_unstable(capacity / 4).0 {
                self.entries.remove(key);
            }
        }
    }
}
