//! All the stamps of a planet at one moment.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::index::Index;
use super::stamp::{Effect, Stamp};
use crate::planet::geometry::{Cap, Heights, Patch, Points};

/// With more than these near some points, each point looks up its own.
const FEW: usize = 12;
/// With more than these in a cap, its heights are bounded by the planet's extremes.
const CROWD: usize = 64;

/// Stamps of lower rank apply first.
pub(super) type Rank = u64;
type Ranked = (Rank, Arc<Stamp>);

#[derive(Clone, Default)]
pub struct Stamps {
    pub(super) index: Index<Ranked>,
    /// No stamp has levelled to a height beyond this, up or down.
    tallest: f64,
    /// What all the stamps that add could add in one place.
    piled: f64,
}

impl Stamps {
    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    pub(super) fn insert(&mut self, rank: Rank, stamp: Arc<Stamp>) {
        match stamp.adds() {
            true => self.piled += stamp.extent(),
            false => self.tallest = self.tallest.max(stamp.extent()),
        }
        self.index.insert(stamp.cap, rank, (rank, stamp));
    }

    pub(super) fn remove(&mut self, rank: Rank, stamp: &Stamp) {
        self.index.remove(stamp.cap, rank);
        if self.is_empty() {
            *self = Stamps::default();
        } else if stamp.adds() {
            self.piled = (self.piled - stamp.extent()).max(0.0);
        }
    }

    /// Stamps take no ground more than this much farther from the radius than the builder's farthest.
    pub fn extent(&self) -> f64 {
        self.tallest + self.piled
    }

    /// Lists, in order, the stamps whose caps touch `cap`. Returns false on finding more than `most`.
    fn list<'a>(&'a self, cap: &Cap, most: usize, found: &mut Vec<&'a Ranked>) -> bool {
        found.clear();
        let is_over = self.index.any(cap, |stamp| {
            found.push(stamp);
            found.len() > most
        });
        found.sort_unstable_by_key(|(rank, _)| *rank);
        !is_over
    }

    /// Applies all stamps to `heights`, which has one value for each of `points` on a planet of `radius`.
    pub(in crate::planet) fn apply_to_heights(&self, points: Points, radius: f64, heights: &mut [f64]) {
        if !self.is_empty() {
            self.visit(points, 0.0, Rank::MAX, |index, effect| heights[index] = effect.on(heights[index], radius));
        }
    }

    /// Hands over what the stamps ranked before `limit` do at each point where they do anything.
    /// Tints are averaged over `blur` radians around it.
    pub(super) fn visit(&self, points: Points, blur: f64, limit: Rank, mut visit: impl FnMut(usize, Effect)) {
        let (mut near, mut scratch) = (Vec::new(), Vec::new());
        let are_few = self.list(&Cap::holding(points.iter()).grown(blur), FEW, &mut near);
        if near.is_empty() {
            return;
        }
        for (index, axis) in points.iter().enumerate() {
            let (texel, mut effect) = (Cap { axis, angle: blur }, Effect::NONE);
            if !are_few {
                self.list(&texel, usize::MAX, &mut near);
            }
            for (_, stamp) in near.iter().take_while(|(rank, _)| *rank < limit) {
                stamp.apply(&texel, &mut effect, &mut scratch);
            }
            if effect != Effect::NONE {
                visit(index, effect);
            }
        }
    }

    pub fn touches(&self, cap: &Cap) -> bool {
        self.index.any(cap, |(_, stamp)| stamp.touches(cap, |own| own.touches(cap)))
    }

    /// Whether a change to some stamp would have `cap` in its scope.
    pub fn would_rebake(&self, cap: &Cap) -> bool {
        self.index.any(cap, |(_, stamp)| stamp.caps().iter().any(|own| own.touches(cap)))
    }

    /// Whether a stamp may reach a chunk's samples, or their rim.
    pub fn touches_chunk(&self, patch: &Patch) -> bool {
        if self.is_empty() {
            return false;
        }
        let cap = Cap::around(patch.key, &patch.lattice);
        // A chunk's sides are great circles, and hug it far closer than its cap does.
        let is_inside = |own: &Cap| {
            let ([x, y, out], [first, last]) = (patch.key.face().axes(), [0.0, 1.0].map(|share| patch.planar(share)));
            let at = DVec2::new(own.axis.dot(x), own.axis.dot(y));
            let past = |line: DVec2| (at - line * own.axis.dot(out)) / (line * line + 1.0).map(f64::sqrt);
            (-past(first)).max(past(last)).max_element() <= own.angle + 1.5 * patch.angle() / patch.res() as f64
        };
        self.index.any(&cap, |(_, stamp)| stamp.touches(&cap, is_inside))
    }

    /// What holds the heights in `cap`, given what holds the builder's.
    pub(in crate::planet) fn bound(&self, cap: &Cap, bare: Heights) -> Heights {
        let (mut near, mut scratch) = (Vec::new(), Vec::new());
        if !self.list(cap, CROWD, &mut near) {
            return Heights { low: bare.low.min(0.0) - self.extent(), high: bare.high.max(0.0) + self.extent() };
        }
        near.iter().fold(bare, |before, (_, stamp)| stamp.bound(cap, before, &mut scratch))
    }

    /// Whether scatter must keep off a point of the ground.
    pub fn clears(&self, point: DVec3) -> bool {
        if self.is_empty() {
            return false;
        }
        let (spot, mut scratch) = (Cap { axis: point.normalize(), angle: 0.0 }, Vec::new());
        self.index.any(&spot, |(_, stamp)| {
            stamp.design.finish.clears_scatter && stamp.touch(&spot, &mut scratch).is_some_and(|at| at.outside <= 0.0)
        })
    }
}
