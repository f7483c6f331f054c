//! The instances around a point, drawn or not.

use std::f64::consts::PI;

use glam::DVec3;

use super::place::{Instance, Placer};
use super::points::{LEVELS, Plot, first_rank};
use crate::Error;
use crate::planet::geometry::{Cap, Key, MAX_DEPTH, possible_heights};

/// The most points of the lattice that one query may look at.
pub const MOST_CANDIDATES: f64 = 4e6;

/// The directions of the points within `distance` of `point`.
pub(super) fn cap_around(point: DVec3, distance: f64) -> Cap {
    let angle = if distance < point.length() { (distance / point.length()).asin() } else { PI };
    Cap { axis: point.normalize_or(DVec3::Y), angle }
}

impl Placer {
    /// The deepest level at which any of its points is born.
    pub(super) fn last_level(&self) -> u32 {
        (0..LEVELS).find(|&level| first_rank(level + 1) >= self.rank_bound()).unwrap_or(LEVELS)
    }

    pub(super) fn keys_under(&self, cap: Cap, depth: u32) -> Vec<Key> {
        let (mut pending, mut keys) = (Key::roots().to_vec(), Vec::new());
        while let Some(key) = pending.pop() {
            match cap.touches(&Cap::around(key, &self.ground.lattice)) {
                true if key.depth() < depth => pending.extend(key.children()),
                true => keys.push(key),
                false => {}
            }
        }
        keys
    }

    /// The instances within `distance` of `point`, by id. `None` if that could be more than [`MOST_CANDIDATES`].
    pub fn within(&self, point: DVec3, distance: f64) -> Result<Option<Vec<Instance>>, Error> {
        if point.length() + distance < self.ground.lattice.radius + possible_heights(self.ground.lattice.radius).start()
        {
            return Ok(Some(Vec::new()));
        }
        let cap = cap_around(point, distance);
        let chord = 2.0 * (cap.angle / 2.0).sin();
        if self.density() * PI * chord * chord > MOST_CANDIDATES {
            return Ok(None);
        }
        let last_level = self.last_level();
        // Plots are about as wide as the cap, and hold from 16 to 4,096 points.
        let fitting = (-cap.angle.log2()).clamp(0.0, MAX_DEPTH.into()) as u32;
        let depth = fitting.clamp(last_level.saturating_sub(6), last_level.saturating_sub(2));

        let mut found = Vec::new();
        for key in self.keys_under(cap, depth) {
            let is_in_cap = |direction: DVec3| direction.distance_squared(cap.axis) <= (chord + 1e-12).powi(2);
            self.visit(Plot { key, first_level: 0, last_level }, is_in_cap, |instance| {
                if instance.position.distance(point) <= distance {
                    found.push(instance);
                }
            })?;
        }
        found.sort_unstable_by_key(|instance| instance.id);
        Ok(Some(found))
    }
}
