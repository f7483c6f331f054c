//! How much of each material an edit moved.
//!
//! It is counted on a fixed lattice, so digging a hole twice yields nothing more, and a field gives
//! the same count with or without a picture.

use std::collections::BTreeMap;

use glam::I64Vec3;

use super::batch::Samples;
use super::sculpture::{Sculpture, between};
use crate::Error;
use crate::math::Region;
use crate::sdf::Matter;

/// Samples across an edit's least radius, at least. That counts a sphere within 1%.
const SAMPLES_PER_RADIUS: f64 = 10.0;
/// Samples along the blocks that are worked on at a time.
const BLOCK: i64 = 16;
/// Samples in an edit's box, about, at most.
const MOST_SAMPLES: f64 = 2e6;

/// Cubic metres by material.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub removed: BTreeMap<i32, f64>,
    pub added: BTreeMap<i32, f64>,
}

impl Sculpture {
    /// Of the command at `place` in the log. Only what is within `bounds` counts.
    pub fn tally(&self, place: usize, bounds: &Region) -> Result<Tally, Error> {
        let mut tally = Tally::default();
        let Some(edit) = self.log().record(place).command.edit() else { return Ok(tally) };
        let (tool, region) = (self.tool(place)?, edit.extent().region().within(bounds));
        if region.is_empty() {
            return Ok(tally);
        }
        let side = 2.0 * region.half_size();
        let coarsest = (side.element_product() / MOST_SAMPLES).cbrt().max(side.max_element() / MOST_SAMPLES.sqrt());
        let least = edit.brush.shape.least_radius().min(bounds.half_size().min_element());
        let spacing = (least / SAMPLES_PER_RADIUS).max(coarsest).log2().floor().exp2();
        // A sample stands in the middle of its cell, and so never on the face of a voxel or of the bounds.
        let (low, high) =
            ((region.low / spacing - 0.5).ceil().as_i64vec3(), (region.high / spacing - 0.5).floor().as_i64vec3());
        for first in between(I64Vec3::ZERO, (high - low) / BLOCK).map(|block| low + block * BLOCK) {
            let mut points = Vec::new();
            between(first, (first + BLOCK - 1).min(high)).for_each(|cell| {
                let point = (cell.as_dvec3() + 0.5) * spacing;
                points.extend((tool.distance(point) <= edit.brush.blend.into()).then_some(point));
            });
            if points.is_empty() {
                continue;
            }
            let mut old = vec![0.0; points.len()];
            self.base().distances(&points, &mut old)?;
            self.at_points(&points, place, &mut old)?;
            let mut samples = Samples::untouched(old.clone());
            self.carve(&[place], &points, &mut samples)?;
            let new = samples.distances;
            for (len, is, was, amounts) in
                [(place, &old, &new, &mut tally.removed), (place + 1, &new, &old, &mut tally.added)]
            {
                let moved: Vec<_> =
                    (0..points.len()).filter(|&at| is[at] < 0.0 && was[at] >= 0.0).map(|at| points[at]).collect();
                let mut matter = vec![Matter::default(); moved.len()];
                if !moved.is_empty() {
                    self.sample_matter(&moved, len, &mut matter)?;
                }
                for run in matter.chunk_by(|a, b| a.material == b.material) {
                    *amounts.entry(run[0].material).or_default() += run.len() as f64 * spacing.powi(3);
                }
            }
        }
        Ok(tally)
    }
}
