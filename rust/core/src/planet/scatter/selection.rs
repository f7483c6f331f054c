//! Selects single instances from candidate tiles, for limits that are too small to fill with whole tiles.

use glam::DVec3;

use super::tile::{FADE_FRACTION, Packed, Sight, Tile};

/// Scales the keys of instances that are out of range, so that they sort after all visible ones.
const HIDDEN_KEY_SCALE: f32 = 1e20;

/// The fraction of the visible instances that `Selection::crowded_distance` leaves at full size.
const FULL_SIZE_FRACTION: f32 = 0.75;

#[derive(Clone, Copy)]
pub(super) struct Capacity {
    pub instance_count: usize,
    pub page_count: usize,
    /// Instances in a page. Tiles do not share pages.
    pub page_size: usize,
}

pub(super) struct Selection {
    /// The selected instances of each candidate tile, in their original order.
    pub instances: Vec<Vec<Packed>>,
    pub page_count: usize,
    /// What `page_count` would be with unlimited memory.
    pub requested_page_count: usize,
    /// A `Sight::crowded_distance` at which every selected instance that is in range is visible.
    pub crowded_distance: f64,
    /// Whether an instance that is in range was left out.
    pub is_truncated: bool,
}

/// The key's bits above the indices. A non-negative `f32` sorts as its bits do, so candidates compare as integers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(u64);

impl Candidate {
    fn new(key: f32, tile_index: u16, instance_index: u16) -> Candidate {
        Candidate(u64::from(key.to_bits()) << 32 | u64::from(tile_index) << 16 | u64::from(instance_index))
    }

    fn get_key(&self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    fn get_tile_index(&self) -> usize {
        usize::from((self.0 >> 16) as u16)
    }

    fn get_instance_index(&self) -> usize {
        usize::from(self.0 as u16)
    }

    fn is_visible(&self) -> bool {
        self.get_key() < HIDDEN_KEY_SCALE
    }
}

/// Fills `capacity` with the instances of `tiles` that a falling `Sight::crowded_distance` would hide last.
pub(super) fn select_instances(tiles: &[&Tile], eyes: &[DVec3], sight: &Sight, capacity: Capacity) -> Selection {
    let all_candidates = list_candidates(tiles, eyes, sight);
    let mut candidates = all_candidates.clone();
    let visible_count = candidates.iter().filter(|candidate| candidate.is_visible()).count();
    if capacity.instance_count < candidates.len() {
        candidates.select_nth_unstable(capacity.instance_count);
        candidates.truncate(capacity.instance_count);
    }

    let mut counts = vec![0usize; tiles.len()];
    candidates.iter().for_each(|candidate| counts[candidate.get_tile_index()] += 1);
    let requested_page_count = counts.iter().map(|count| count.div_ceil(capacity.page_size)).sum();
    let mut page_count = requested_page_count;
    if page_count > capacity.page_count {
        candidates.sort_unstable();
    }
    while let Some(last) = candidates.pop_if(|_| page_count > capacity.page_count) {
        let count = &mut counts[last.get_tile_index()];
        *count -= 1;
        page_count -= usize::from(count.is_multiple_of(capacity.page_size));
    }

    let mut instances: Vec<Vec<Packed>> = counts.into_iter().map(Vec::with_capacity).collect();
    let last = candidates.iter().max();
    for candidate in all_candidates.iter().filter(|&candidate| Some(candidate) <= last) {
        let tile_index = candidate.get_tile_index();
        instances[tile_index].push(tiles[tile_index].instances[candidate.get_instance_index()]);
    }
    candidates.retain(Candidate::is_visible);
    Selection {
        instances,
        page_count,
        requested_page_count,
        is_truncated: candidates.len() < visible_count,
        crowded_distance: compute_crowded_distance(&mut candidates),
    }
}

fn list_candidates(tiles: &[&Tile], eyes: &[DVec3], sight: &Sight) -> Vec<Candidate> {
    let mut candidates = Vec::with_capacity(tiles.iter().map(|tile| tile.instances.len()).sum());
    for (tile, tile_index) in tiles.iter().zip(0..) {
        let distances = tile.compute_distances(eyes);
        candidates.extend(distances.zip(0..).map(|((instance, distance), instance_index)| {
            let range_fraction = distance / sight.compute_max_distance(instance);
            let key = match range_fraction < 1.0 {
                true => distance * instance.get_rarity().max(sight.least_rarity),
                false => range_fraction * HIDDEN_KEY_SCALE,
            };
            Candidate::new(key, tile_index, instance_index)
        }));
    }
    candidates
}

/// Under a high camera all keys are almost equal, and a fade that ended at the last one would shrink every instance.
fn compute_crowded_distance(visible: &mut [Candidate]) -> f64 {
    let Some(last) = visible.iter().max().copied() else { return 0.0 };
    let full_size_index = ((visible.len() - 1) as f32 * FULL_SIZE_FRACTION) as usize;
    let full_size_key = visible.select_nth_unstable(full_size_index).1.get_key();
    // The margin gives the last instance a size above zero.
    (full_size_key / (1.0 - FADE_FRACTION)).max(1.01 * last.get_key() + 1e-6).into()
}
