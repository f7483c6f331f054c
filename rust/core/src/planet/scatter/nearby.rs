//! The instances that physics bodies can reach.

use std::collections::hash_map::Entry;
use std::f64::consts::PI;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::place::{Instance, Placer};
use super::points::{Id, Plot};
use super::query::cap_around;
use crate::Error;
use crate::planet::geometry::{Key, MAX_DEPTH, Scope};

/// Of one layer.
pub const MOST_SOLID: usize = 2048;

/// Keeps the plots under the bodies, so that a step costs no placing.
pub struct Nearby {
    placer: Placer,
    /// Each with whether the last call used it.
    plots: FxHashMap<Key, (Vec<Instance>, bool)>,
}

impl Nearby {
    pub fn new(placer: Placer) -> Nearby {
        Nearby { placer: placer.unasking(), plots: FxHashMap::default() }
    }

    /// `scope` is where the new placer's instances may differ from the last one's.
    pub fn redesign(&mut self, placer: Placer, scope: &Scope) {
        self.plots.retain(|&key, _| !scope.touches_chunk(key, &placer.ground.lattice));
        self.placer = placer.unasking();
    }

    /// The instances within `reach` of any of the spheres. Past `max_count`, those nearest to a centre.
    pub fn gather(
        &mut self,
        spheres: &[(DVec3, f64)],
        reach: f64,
        max_count: usize,
    ) -> Result<FxHashMap<Id, Instance>, Error> {
        let max_count = max_count.min(MOST_SOLID);
        let (placer, radius) = (&self.placer, self.placer.ground.lattice.radius);
        // A plot is narrowest at a cube's corner, at this share of the radius for the whole face.
        let narrowest = |depth: u32| radius / (1u64 << depth) as f64;
        let last_level = placer.last_level();
        let width = (4.0 / placer.rules.density.sqrt()).min(32.0).max(reach + 3.0);
        let depth = ((radius / width).log2().max(0.0) as u32).max(last_level.saturating_sub(6)).min(MAX_DEPTH);
        let farthest = (8.0 * MOST_SOLID as f64 / (PI * placer.rules.density)).sqrt().min(64.0 * width);

        let (mut found, mut keys) = (FxHashMap::<Id, (f64, Instance)>::default(), Vec::new());
        for &(centre, extent) in spheres {
            let (up, distance) = (centre.normalize_or(DVec3::Y), extent + reach);
            if extent > 2.0 * reach && (centre.length() - placer.ground.radius_at(up)?).abs() > distance {
                continue;
            }
            let mut cap = cap_around(centre, distance);
            cap.angle = cap.angle.min(farthest / radius);
            keys.clear();
            if cap.angle * radius < 0.8 * narrowest(depth) && depth > 1 {
                let own = Key::toward(up, depth);
                keys.extend(own.neighbours().chain([own]));
            } else {
                keys.extend(placer.keys_under(cap, depth));
            }
            for &key in &keys {
                let (instances, is_used) = match self.plots.entry(key) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => {
                        let (plot, mut placed) =
                            (Plot { key, first_level: 0, last_level: last_level.max(depth) }, Vec::new());
                        placer.visit(plot, |_| true, |instance| placed.push(instance))?;
                        entry.insert((placed, false))
                    }
                };
                *is_used = true;
                for instance in instances.iter() {
                    let squared = instance.position.distance_squared(centre);
                    if squared <= distance * distance {
                        let nearest = &mut found.entry(instance.id).or_insert((squared, *instance)).0;
                        *nearest = nearest.min(squared);
                    }
                }
            }
        }
        self.plots.retain(|_, (_, is_used)| std::mem::take(is_used));
        let mut found: Vec<_> = found.into_values().collect();
        if found.len() > max_count {
            found.select_nth_unstable_by(max_count, |a, b| a.0.total_cmp(&b.0));
        }
        Ok(found.into_iter().take(max_count).map(|(_, instance)| (instance.id, instance)).collect())
    }
}
