//! Samples the height source with the stamps applied.

use std::time::Instant;

use super::Ground;
use crate::Error;
use crate::planet::geometry::{Cap, Directions, Heights, Patch, Points};
use crate::planet::tile::{Samples, Tile};

/// How much the height may vary in each of some caps, where stamps have a part in that.
#[derive(Default)]
pub(crate) struct Swings(Vec<f64>);

impl Swings {
    pub(crate) fn get(&self, index: usize) -> f64 {
        self.0.get(index).copied().unwrap_or(0.0)
    }
}

impl Ground {
    /// Writes the height above the radius, in meters, for each of `directions`.
    pub fn sample_heights_into(&self, directions: Points, heights: &mut [f64]) -> Result<(), Error> {
        self.source.heights(directions, heights)?;
        self.stamps.apply_to_heights(directions, self.lattice.radius, heights);
        Ok(())
    }

    pub fn sample_heights(&self, directions: &Directions) -> Result<Vec<f64>, Error> {
        let mut heights = vec![0.0; directions.view().len()];
        self.sample_heights_into(directions.view(), &mut heights)?;
        Ok(heights)
    }

    /// Like [`Ground::sample_heights`], but requests no finer tiles from a deferred source.
    pub fn sample_resident_heights(&self, directions: &Directions) -> Result<Vec<f64>, Error> {
        let mut heights = self.source.survey(directions)?;
        self.stamps.apply_to_heights(directions.view(), self.lattice.radius, &mut heights);
        Ok(heights)
    }

    pub fn sample_tile(&self, patch: &Patch) -> Result<Samples, Error> {
        let mut samples = self.source.sample(patch)?;
        if let Some(imprint) = self.stamps.imprint(patch) {
            imprint.press(&mut samples);
        }
        Ok(samples)
    }

    pub fn bake_tile(&self, patch: &Patch) -> Result<Tile, Error> {
        let start = Instant::now();
        // Only an unmodified tile can use the source's GPU path.
        let Some(imprint) = self.stamps.imprint(patch) else { return self.source.bake(patch) };
        let mut samples = self.source.sample(patch)?;
        imprint.press(&mut samples);
        Ok(Tile::assemble(patch, &samples, start))
    }

    /// For [`Ground::leeway`]. It asks the builder at most once, and with no stamps never looks at `caps`.
    pub(in crate::planet) fn stamp_swings(&self, caps: impl Iterator<Item = Cap>) -> Swings {
        if self.stamps.is_empty() {
            return Swings::default();
        }
        let (stamps, radius) = (&self.stamps, self.lattice.radius);
        let edge = self.lattice.longest_edge(self.lattice.finest) / radius;
        let touched: Vec<_> =
            caps.map(|cap| cap.grown(edge)).enumerate().filter(|(_, cap)| stamps.touches(cap)).collect();
        let Some((last, _)) = touched.last() else { return Swings::default() };
        let mut swings = vec![0.0; last + 1];
        // A failure is reported by the search itself, which asks the same builder.
        let heights = self.source.survey(&touched.iter().map(|(_, cap)| cap.axis).collect()).unwrap_or_default();
        for ((index, cap), height) in touched.iter().zip(heights) {
            let swing = self.source.swing(cap.angle * radius);
            let Heights { low, high } = stamps.bound(cap, Heights { low: height - swing, high: height + swing });
            swings[*index] = high - low;
        }
        Swings(swings)
    }
}
