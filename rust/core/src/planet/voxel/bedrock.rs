//! A planet with no edits, as a field.

use std::sync::Arc;

use glam::DVec3;

use crate::Error;
use crate::planet::heightfield::Ground;
use crate::sdf::{Field, Matter, Nature};

/// Metres under the ground at which caves end, so that a search through rock does too.
pub const CAVE_DEPTH: f64 = 2000.0;

pub(super) struct Bedrock {
    pub ground: Ground,
    pub underground: Option<Arc<dyn Field>>,
}

impl Bedrock {
    /// Opens caves in `distances`, which are heights above the ground, at the points that `is_seen`.
    pub(super) fn carve(
        &self,
        points: &[DVec3],
        distances: &mut [f32],
        is_seen: impl Fn(DVec3) -> bool,
    ) -> Result<(), Error> {
        let Some(underground) = &self.underground else { return Ok(()) };
        let is_buried =
            |&index: &usize| (-CAVE_DEPTH as f32..0.0).contains(&distances[index]) && is_seen(points[index]);
        let buried: Vec<usize> = (0..points.len()).filter(is_buried).collect();
        let mut caves = vec![0.0; buried.len()];
        underground.distances(&buried.iter().map(|&index| points[index]).collect::<Vec<_>>(), &mut caves)?;
        buried.into_iter().zip(caves).for_each(|(index, cave)| distances[index] = distances[index].max(cave));
        Ok(())
    }
}

impl Field for Bedrock {
    fn nature(&self) -> Nature {
        let plain = Nature {
            slope: 0.0,
            matter: Some(Matter::default()),
            is_thread_safe: true,
            rounds_points: false,
            has_wires: false,
        };
        Nature { slope: f64::INFINITY, ..self.underground.as_ref().map_or(plain, |field| field.nature()) }
    }

    fn distances(&self, points: &[DVec3], distances: &mut [f32]) -> Result<(), Error> {
        let radii =
            self.ground.radii_at(&points.iter().map(|point| point.normalize_or(DVec3::Y)).collect::<Vec<_>>())?;
        for ((distance, point), radius) in distances.iter_mut().zip(points).zip(radii) {
            *distance = (point.length() - radius) as f32;
        }
        self.carve(points, distances, |_| true)
    }

    fn matter(&self, points: &[DVec3], matter: &mut [Matter]) -> Result<(), Error> {
        matter.fill(Matter::default());
        self.underground.as_ref().map_or(Ok(()), |field| field.matter(points, matter))
    }
}
