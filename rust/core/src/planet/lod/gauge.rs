//! Says which chunks are too coarse for the views, looking again only at those whose answer can have changed.
//!
//! An odometer adds up how far the eyes and their horizons have moved. A chunk that is some metres
//! from changing its answer is not due until the odometer has gone that much further.

use glam::DVec3;

use super::tree::{Role, Tree};
use crate::math::View;
use crate::planet::geometry::{Key, Lattice};
use crate::planet::lod::horizon::Occluder;
use crate::planet::tile::{Outline, Slot};

/// A branch merges only this much beyond where it split.
const HYSTERESIS: f64 = 1.05;
/// Slots whose readings are compared together.
const GROUP: usize = 8;

/// What decides the answers, besides the eyes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Rule {
    /// A chunk splits within its longest edge times this.
    pub reach: f64,
    pub occluder: Occluder,
}

pub(super) struct Gauge {
    lattice: Lattice,
    /// Added to each distance, so that a small enough reach splits nothing, even around an eye.
    floor: f64,
    pub rule: Rule,
    /// Each eye, and the distance to its horizon.
    pub eyes: Vec<(DVec3, f64)>,
    odometer: f64,
    /// The reading at which each slot must be looked at again.
    due: Vec<f64>,
    /// Whether each slot should be a branch.
    wishes: Vec<bool>,
}

impl Gauge {
    pub(super) fn new(lattice: Lattice) -> Gauge {
        let floor = 0.25 * lattice.longest_edge(lattice.finest);
        Gauge {
            lattice,
            floor,
            rule: Rule::default(),
            eyes: Vec::new(),
            odometer: 0.0,
            due: Vec::new(),
            wishes: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn wants_finer(&self, slot: Slot) -> bool {
        self.wishes[slot as usize]
    }

    /// Moves the eyes, and looks at each chunk that is due. Adds those that should change their role to `unsettled`.
    /// Returns the farthest that an eye went.
    pub(super) fn advance(&mut self, tree: &Tree, views: &[View], rule: Rule, unsettled: &mut Vec<Slot>) -> f64 {
        let mut travelled = if views.len() == self.eyes.len() { 0.0 } else { f64::MAX };
        let mut moved = if rule == self.rule { travelled } else { f64::MAX };
        self.rule = rule;
        self.eyes.resize(views.len(), Default::default());
        for (view, eye) in views.iter().zip(&mut self.eyes) {
            let horizon = rule.occluder.horizon(view);
            moved = f64::max(moved, eye.0.distance(view.eye) + HYSTERESIS * (eye.1 - horizon).abs());
            travelled = f64::max(travelled, eye.0.distance(view.eye));
            *eye = (view.eye, horizon);
        }
        if moved == 0.0 {
            return 0.0;
        }
        // Past this the odometer would lose millimetres.
        let start_over = self.odometer + moved > 1e12;
        self.odometer = if start_over { 0.0 } else { self.odometer + moved };
        let reading = if start_over { f64::MAX } else { self.odometer };
        for start in (0..self.due.len()).step_by(GROUP) {
            if self.due[start..start + GROUP].iter().fold(false, |any, &due| any | (due <= reading)) {
                for slot in start..start + GROUP {
                    if self.due[slot] <= reading {
                        self.look_at(tree, slot as Slot, unsettled);
                    }
                }
            }
        }
        travelled
    }

    /// Looks at a chunk now, as when its role or bounds have changed.
    pub(super) fn look_at(&mut self, tree: &Tree, slot: Slot, unsettled: &mut Vec<Slot>) {
        let (index, chunk) = (slot as usize, &tree[slot]);
        if index >= self.due.len() {
            self.due.resize((index + 1).next_multiple_of(GROUP), f64::INFINITY);
            self.wishes.resize(self.due.len(), false);
        }
        if !chunk.is_in_tree() || chunk.outline.key.depth() == self.lattice.finest {
            (self.due[index], self.wishes[index]) = (f64::INFINITY, false);
            return;
        }
        let is_branch = chunk.role != Role::Leaf;
        let (leniency, tangent) = (if is_branch { HYSTERESIS } else { 1.0 }, self.tangent(&chunk.outline));
        let beyond = self.eyes.iter().fold(f64::MAX / 2.0, |least, &(eye, horizon)| {
            let limit = (chunk.outline.edge * self.rule.reach).min(horizon + tangent);
            least.min(chunk.outline.bounds.distance_to(eye) + self.floor - limit * leniency)
        });
        (self.due[index], self.wishes[index]) = (self.odometer + beyond.abs(), beyond < 0.0);
        if self.wishes[index] != is_branch {
            unsettled.push(slot);
        }
    }

    /// From the highest that a chunk's children may reach to the occluder.
    #[inline]
    fn tangent(&self, outline: &Outline) -> f64 {
        self.rule.occluder.tangent(self.lattice.radius + outline.bounds.heights.high + 0.5 * outline.edge)
    }

    pub(super) fn nearness(&self, key: Key) -> Option<u64> {
        let centre = key.centre() * self.lattice.radius;
        self.eyes.iter().map(|(eye, _)| centre.distance(*eye).to_bits()).min()
    }

    /// A chunk's distance over its longest edge, from the nearest eye; and whether any can see over to it.
    pub(super) fn remoteness(&self, outline: &Outline) -> (f64, bool) {
        let tangent = self.tangent(outline);
        self.eyes.iter().fold((f64::MAX, false), |(least, seen), &(eye, horizon)| {
            let distance = outline.bounds.distance_to(eye);
            (least.min(distance / outline.edge), seen || distance <= horizon + tangent)
        })
    }
}
