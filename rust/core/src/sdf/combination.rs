//! Fields joined, cut or intersected. Each of the three is a minimum, with some signs flipped.

use std::sync::Arc;

use fearless_simd::dispatch;
use glam::DVec3;

use super::{Field, Grid, Matter, Nature, Span, agree, downcast, require};
use crate::math::Region;
use crate::{Error, simd};

/// The distance where there is nothing at all.
const VOID: f32 = 1e15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Union,
    /// The first operand, less the others.
    Subtraction,
    Intersection,
}

/// A union has the matter of the last operand that a point is in, or else of the nearest. The other
/// two have that of their first.
pub struct Combination {
    operation: Operation,
    /// Operands whose distances are within this many metres are blended.
    smoothness: f64,
    operands: Vec<Arc<dyn Field>>,
    nature: Nature,
}

#[inline(always)]
fn smooth_min(a: f32, b: f32, smoothness: f32) -> f32 {
    let overlap = (smoothness - (a - b).abs()).max(0.0);
    a.min(b) - overlap * overlap * (0.25 / smoothness.max(1e-20))
}

impl Combination {
    /// With no operands it is all air.
    pub fn new(operation: Operation, smoothness: f64, operands: Vec<Arc<dyn Field>>) -> Result<Combination, Error> {
        require((0.0..=1e9).contains(&smoothness), "smoothness must be from 0 to 1e9 m")?;
        let natures: Vec<Nature> = operands.iter().map(|operand| operand.nature()).collect();
        let first = natures.first().map_or(Some(Matter::default()), |nature| nature.matter);
        let is_mixed = operation == Operation::Union && natures.iter().any(|nature| nature.matter != first);
        let nature = Nature {
            slope: natures.iter().map(|nature| nature.slope).fold(1.0, f64::max),
            matter: first.filter(|_| !is_mixed),
            is_thread_safe: natures.iter().all(|nature| nature.is_thread_safe),
            rounds_points: natures.iter().any(|nature| nature.rounds_points),
            has_wires: natures.iter().any(|nature| nature.has_wires),
        };
        Ok(Combination { operation, smoothness, operands, nature })
    }

    /// What an operand is multiplied by. The minimum is then multiplied by the first's.
    fn sign(&self, index: usize) -> f32 {
        match (self.operation, index) {
            (Operation::Intersection, _) | (Operation::Subtraction, 0) => -1.0,
            _ => 1.0,
        }
    }

    fn signed_span(&self, index: usize, region: &Region) -> Span {
        self.operands[index].span(region).times(self.sign(index).into())
    }

    /// Leaves out operands that change no bit of the result in `region`, and stay above `floor` there.
    fn deciding(&self, region: &Region, floor: f64) -> Vec<usize> {
        let spans: Vec<Span> = (0..self.operands.len()).map(|index| self.signed_span(index, region)).collect();
        // A blend depends on the order, so there an operand can only be outdone by earlier ones.
        let rivals = if self.smoothness == 0.0 { &spans[..] } else { &[] };
        let mut ceiling = rivals.iter().map(|span| span.high).fold(f64::INFINITY, f64::min);
        let decides = |&index: &usize| {
            ceiling = ceiling.min(spans[index].high).max(floor);
            spans[index].low <= ceiling + (self.smoothness + ceiling.abs() * 1e-3) * 1.01 + 1e-3
        };
        (0..spans.len()).filter(decides).collect()
    }

    fn combine(
        &self,
        region: &Region,
        distances: &mut [f32],
        evaluate: impl Fn(&dyn Field, &mut [f32]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let deciding = match distances.len() {
            0 => Vec::new(),
            // Bounding an operand costs more than asking it about one point.
            1 => (0..self.operands.len()).collect(),
            _ => self.deciding(region, f64::NEG_INFINITY),
        };
        let Some((&first, rest)) = deciding.split_first() else {
            distances.fill(VOID);
            return Ok(());
        };
        evaluate(&*self.operands[first], distances)?;
        let (outer, smoothness) = (self.sign(0), self.smoothness as f32);
        if self.sign(first) != outer {
            distances.iter_mut().for_each(|distance| *distance = -*distance);
        }
        let mut values = vec![0.0; if rest.is_empty() { 0 } else { distances.len() }];
        for &index in rest {
            evaluate(&*self.operands[index], &mut values)?;
            let sign = self.sign(index);
            dispatch!(simd::level(), _ => for (distance, value) in distances.iter_mut().zip(&values) {
                *distance = outer * smooth_min(outer * *distance, sign * value, smoothness);
            });
        }
        Ok(())
    }
}

impl Field for Combination {
    fn nature(&self) -> Nature {
        self.nature
    }

    fn distances(&self, points: &[DVec3], distances: &mut [f32]) -> Result<(), Error> {
        self.combine(&Region::around(points), distances, |field, values| field.distances(points, values))
    }

    fn sample(&self, grid: &Grid, distances: &mut [f32]) -> Result<(), Error> {
        self.combine(&grid.region(), distances, |field, values| field.sample(grid, values))
    }

    fn matter(&self, points: &[DVec3], matter: &mut [Matter]) -> Result<(), Error> {
        if self.nature.matter.is_some() || points.is_empty() {
            matter.fill(self.nature.matter.unwrap_or_default());
            return Ok(());
        }
        if self.operation != Operation::Union {
            return self.operands[0].matter(points, matter);
        }
        let (mut nearest, mut distances) = (vec![f32::INFINITY; points.len()], vec![0.0; points.len()]);
        let mut theirs = matter.to_vec();
        for operand in self.deciding(&Region::around(points), 0.0).into_iter().map(|index| &self.operands[index]) {
            operand.distances(points, &mut distances)?;
            operand.matter(points, &mut theirs)?;
            for index in 0..points.len() {
                if distances[index] <= nearest[index] {
                    (nearest[index], matter[index]) = (distances[index].max(0.0), theirs[index]);
                }
            }
        }
        Ok(())
    }

    fn span(&self, region: &Region) -> Span {
        let spans = (0..self.operands.len()).map(|index| self.signed_span(index, region));
        let Some(least) = spans.reduce(|a, b| Span { low: a.low.min(b.low), high: a.high.min(b.high) }) else {
            return Span { low: VOID.into(), high: VOID.into() };
        };
        // Each blend sinks the minimum by at most a quarter of the smoothness, and all by at most the whole.
        let sink = self.smoothness * ((self.operands.len() - 1) as f64 / 4.0).min(1.0);
        Span { low: least.low - sink, ..least }.times(self.sign(0).into())
    }

    fn matches(&self, other: &dyn Field, region: &Region, band: f64) -> bool {
        let Some(other) = downcast::<Self>(other) else { return false };
        let counts = [self.operands.len(), other.operands.len()];
        if (self.operation, self.smoothness) != (other.operation, other.smoothness) || counts.contains(&0) {
            return false;
        }
        // A change passes from blend to blend, but is squared by each: after four it is below rounding.
        let band = band + 1.25 * self.smoothness * (counts[0].max(counts[1]) - 1).min(4) as f64;
        let pair_agrees = |(ours, theirs): (usize, usize)| {
            self.sign(ours) == other.sign(theirs) && agree(&self.operands[ours], &other.operands[theirs], region, band)
        };
        if counts[0] == counts[1] {
            return (0..counts[0]).zip(0..).all(pair_agrees);
        }
        let [ours, theirs] = [self, other].map(|side| {
            let is_near = |&index: &usize| {
                (index == 0 && side.operation != Operation::Union) || side.signed_span(index, region).low <= band
            };
            (0..side.operands.len()).filter(is_near).collect::<Vec<_>>()
        });
        ours.len() == theirs.len() && ours.into_iter().zip(theirs).all(pair_agrees)
    }
}
