//! Keeps the samples of heavily edited blocks, so that an edit costs the same however many came before.

use std::hash::Hash;
use std::sync::Arc;

use quick_cache::Weighter;

use super::batch::Samples;
use super::log::{Log, Revision};

/// Names one list of points. Each kind of lattice starts its keys with a number of its own.
pub type BlockKey = [i64; 9];

/// A block with fewer edits is replayed from its base field.
const HEAVY: usize = 6;
/// Older states are kept this many edits apart, so that an undo need not replay from the start.
const GAP: usize = 24;
const MOST_STATES: usize = 3;

pub trait Weigh: Clone {
    fn bytes(&self) -> usize;
}

#[derive(Clone)]
struct Scales;

impl<K, V: Weigh> Weighter<K, V> for Scales {
    fn weight(&self, _: &K, value: &V) -> u64 {
        (size_of::<(K, V)>() + value.bytes()) as u64
    }
}

/// A cache for any thread, within a number of bytes.
pub struct Cache<K, V>(quick_cache::sync::Cache<K, V, Scales>);

impl<K: Eq + Hash, V: Weigh> Cache<K, V> {
    pub fn new(bytes: usize) -> Self {
        // The estimate sets the number of shards, each of which must have room for the largest items.
        Cache(quick_cache::sync::Cache::with_weighter((bytes >> 18).max(1), bytes as u64, Scales))
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.0.get(key)
    }

    pub fn put(&self, key: K, value: V) {
        self.0.insert(key, value);
    }

    pub fn bytes(&self) -> usize {
        self.0.weight() as usize
    }
}

/// A block after some of a log.
#[derive(Clone)]
pub(super) struct State {
    pub samples: Arc<Samples>,
    /// Up to the last edit that touches the block.
    pub revision: Revision,
    pub edits: usize,
}

/// Oldest first.
#[derive(Clone, Default)]
pub(super) struct States(Vec<State>);

impl Weigh for States {
    fn bytes(&self) -> usize {
        self.0.iter().map(|state| 8 * state.samples.distances.len()).sum()
    }
}

impl States {
    /// The latest that the first `len` commands of `log` lead through.
    pub(super) fn latest(&self, log: &Log, len: usize) -> Option<&State> {
        self.0.iter().rfind(|state| state.revision.len <= len && log.starts_with(state.revision))
    }

    /// With `state` as the latest, if it is worth keeping.
    pub(super) fn with(&self, log: &Log, state: State) -> Option<States> {
        let mut states: Vec<State> = self.0.iter().filter(|old| log.starts_with(old.revision)).cloned().collect();
        if state.edits < HEAVY || states.last().is_some_and(|last| last.edits >= state.edits) {
            return None;
        }
        if matches!(&states[..], [.., before, last] if last.edits - before.edits < GAP) {
            states.pop();
        }
        states.push(state);
        states.drain(..states.len().saturating_sub(MOST_STATES));
        Some(States(states))
    }
}
