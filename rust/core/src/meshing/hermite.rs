//! Finds where a field crosses zero on edges, and its normal there, in a few batches.

use glam::{DVec3, Vec3};

use super::wires::Swollen;
use crate::Error;
use crate::sdf::Field;

/// Rounds of false position.
const ROUNDS: usize = 2;
/// The step of a gradient, in cells.
const STEP: f64 = 1.0 / 256.0;

/// Part of an edge whose ends differ in sign.
#[derive(Clone, Copy)]
pub(super) struct Bracket {
    /// On the whole lattice, in cells.
    pub start: DVec3,
    pub direction: Vec3,
    /// The ends, as shares of the edge.
    pub shares: [f32; 2],
    pub values: [f32; 2],
}

impl Bracket {
    /// The best guess at the crossing.
    #[inline(always)]
    pub(super) fn share(&self) -> f32 {
        self.shares[0] + (self.shares[1] - self.shares[0]) * (self.values[0] / (self.values[0] - self.values[1]))
    }
}

#[derive(Default)]
pub(super) struct Hermite {
    pub brackets: Vec<Bracket>,
    /// For each bracket, the share of its edge that was last tried, and the field's value and gradient there.
    pub shares: Vec<f32>,
    pub values: Vec<f32>,
    pub gradients: Vec<Vec3>,
    points: Vec<DVec3>,
}

impl Hermite {
    pub(super) fn refine(&mut self, field: &dyn Field, spacing: f64) -> Result<(), Error> {
        self.narrow(spacing, |points, values| field.distances(points, values))?;
        field.gradients(&self.points, &self.values, STEP * spacing, &mut self.gradients)
    }

    /// The crossings are those of the swollen field, and the gradients those of the true one.
    pub(super) fn refine_swollen(&mut self, swollen: &Swollen) -> Result<(), Error> {
        let Swollen { field, spacing } = *swollen;
        self.narrow(spacing, |points, values| swollen.distances(points, values))?;
        if field.nature().has_wires {
            field.distances(&self.points, &mut self.values)?;
        }
        field.gradients(&self.points, &self.values, STEP * spacing, &mut self.gradients)
    }

    fn narrow(
        &mut self,
        spacing: f64,
        distances: impl Fn(&[DVec3], &mut [f32]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let count = self.brackets.len();
        self.shares.resize(count, 0.0);
        self.values.resize(count, 0.0);
        self.gradients.resize(count, Vec3::ZERO);
        self.points.resize(count, DVec3::ZERO);
        for _ in 0..ROUNDS {
            for ((bracket, share), point) in self.brackets.iter().zip(&mut self.shares).zip(&mut self.points) {
                *share = bracket.share();
                *point = (bracket.start + (bracket.direction * *share).as_dvec3()) * spacing;
            }
            distances(&self.points, &mut self.values)?;
            for ((bracket, &share), &value) in self.brackets.iter_mut().zip(&self.shares).zip(&self.values) {
                let end = usize::from((value < 0.0) != (bracket.values[0] < 0.0));
                (bracket.shares[end], bracket.values[end]) = (share, value);
            }
        }
        Ok(())
    }

    /// Along the edge, if the field is flat there.
    #[inline(always)]
    pub(super) fn normal(&self, index: usize) -> Vec3 {
        self.gradients[index].try_normalize().unwrap_or_else(|| {
            let Bracket { direction, values, .. } = self.brackets[index];
            direction.normalize() * if values[0] < 0.0 { 1.0 } else { -1.0 }
        })
    }
}
