//! Computes and caches each smoothing's blur, together with those of the earlier smoothings that it reads.
//!
//! Dependencies are found newest first, so the log is searched once for each cube of samples. Blurs are then
//! computed oldest first, so each edit is applied to a cube once. Smoothings elsewhere cost nothing.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::batch::Samples;
use super::blocks::State;
use super::command::Mode;
use super::extent::Extent;
use super::sculpture::{Sculpture, compute_grid_key, grid_of, points_of};
use super::smoothing::{Blur, BlurGrid};
use crate::Error;
use crate::sdf::Grid;

/// How many blurs of other logs are kept, for a redo or for bakes in progress.
const MAX_UNUSED_BLUR_COUNT: usize = 1024;

/// One cube of samples, part of the way through the edits that touch it.
struct CubeReplay {
    grid: Grid,
    /// `None` until the base field has been sampled.
    state: Option<State>,
    /// Indices into the log, ascending.
    remaining_edits: VecDeque<usize>,
    /// The index of the last smoothing that reads the cube.
    last_reader: usize,
}

struct BlurTask {
    index: usize,
    grid: BlurGrid,
    replay_indices: Vec<usize>,
}

impl Sculpture {
    pub(super) fn known_blur(&self, index: usize) -> Option<Arc<Blur>> {
        self.studio.blurs.lock().get(&self.log().revision_at(index + 1)).cloned()
    }

    pub(super) fn blur(&self, index: usize) -> Result<Arc<Blur>, Error> {
        // A thread with another log may evict it again.
        loop {
            match self.known_blur(index) {
                Some(blur) => return Ok(blur),
                None => self.compute_blurs(&[index])?,
            }
        }
    }

    /// Caches the blur of each smoothing among the edits at `indices`.
    pub(super) fn compute_blurs(&self, indices: &[usize]) -> Result<(), Error> {
        if !self.log().has_smoothing() {
            return Ok(());
        }
        let (tasks, mut replays) = self.plan_blurs(indices);
        if !tasks.is_empty() {
            self.evict_unused_blurs();
        }
        for BlurTask { index, grid, replay_indices } in tasks.into_iter().rev() {
            let cubes = replay_indices.into_iter().map(|replay| self.advance_replay(&mut replays[replay], index));
            let blur = Blur::new(&grid, &cubes.collect::<Result<Vec<_>, _>>()?);
            self.studio.blurs.lock().insert(self.log().revision_at(index + 1), Arc::new(blur));
        }
        Ok(())
    }

    /// Returns the uncached smoothings that `indices` depend on, newest first, and the cubes that they read.
    fn plan_blurs(&self, indices: &[usize]) -> (Vec<BlurTask>, Vec<CubeReplay>) {
        let needs_blur =
            |&index: &usize| self.log().edit(index).brush.mode == Mode::Smooth && self.known_blur(index).is_none();
        let mut pending: BTreeSet<usize> = indices.iter().copied().filter(needs_blur).collect();
        let (mut tasks, mut replays, mut replays_by_start) = (Vec::new(), Vec::new(), FxHashMap::default());
        while let Some(index) = pending.pop_last() {
            let blur_grid = BlurGrid::new(self.log().edit(index));
            let mut replay_indices = Vec::new();
            for cube in blur_grid.cubes() {
                let grid = grid_of(blur_grid.power, cube);
                let state = self.find_cached_state(&compute_grid_key(&grid), index);
                let start = state.as_ref().map_or(0, |state| state.revision.len);
                replay_indices.push(*replays_by_start.entry((blur_grid.power, cube, start)).or_insert_with(|| {
                    let edits = self.places_in(&Extent::from(grid.region()), start..index);
                    pending.extend(edits.iter().copied().filter(needs_blur));
                    replays.push(CubeReplay { grid, state, remaining_edits: edits.into(), last_reader: index });
                    replays.len() - 1
                }));
            }
            tasks.push(BlurTask { index, grid: blur_grid, replay_indices });
        }
        (tasks, replays)
    }

    /// Returns the cube's samples just before the edit at `index`.
    fn advance_replay(&self, replay: &mut CubeReplay, index: usize) -> Result<Arc<Samples>, Error> {
        let edit_count = replay.remaining_edits.partition_point(|&edit| edit < index);
        let edits: Vec<usize> = replay.remaining_edits.drain(..edit_count).collect();
        let grid = &replay.grid;
        let state = match replay.state.take() {
            Some(state) if edits.is_empty() => state,
            start => self.replay_edits(start, &edits, (&points_of(grid), grid.size), || self.sample_base(grid))?,
        };
        let samples = state.samples.clone();
        if index == replay.last_reader {
            self.cache_state(compute_grid_key(grid), state);
        } else {
            replay.state = Some(state);
        }
        Ok(samples)
    }

    /// The threshold is twice this log's count, so that two logs in use cannot keep evicting each other's blurs.
    fn evict_unused_blurs(&self) {
        let max_count = 2 * self.log().count_smoothings() + MAX_UNUSED_BLUR_COUNT;
        let mut blurs = self.studio.blurs.lock();
        if blurs.len() > max_count {
            blurs.retain(|&revision, _| self.log().starts_with(revision));
        }
    }

    /// Of this log and of those that share its caches.
    pub fn cached_smoothings(&self) -> usize {
        self.studio.blurs.lock().len()
    }
}
