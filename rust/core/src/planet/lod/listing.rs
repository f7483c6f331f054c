//! Turns the tree into what is drawn: records for the vertex shader, and lists of leaves.

use super::Cut;
use super::cull::{Sieve, Spheres};
use super::links::link;
use super::tree::Role;
use crate::math::{View, Volume};
use crate::planet::lod::horizon::Occluder;
use crate::planet::tile::{Record, Slot};

/// The leaves that pass some sieves, worked out again only when those or the leaves change.
#[derive(Default)]
pub struct List {
    pub slots: Vec<Slot>,
    /// Whether `slots` differs from what was last taken.
    changed: bool,
    sieves: Vec<Sieve>,
    scratch: Vec<Slot>,
}

impl List {
    fn refresh(
        &mut self,
        spheres: &Spheres,
        sieves: impl Iterator<Item = Sieve> + Clone,
        margin: f64,
        leaves_changed: bool,
    ) {
        if leaves_changed || !self.sieves.iter().copied().eq(sieves.clone()) {
            self.sieves.clear();
            self.sieves.extend(sieves);
            spheres.sift(&self.sieves, margin, &mut self.scratch);
            self.changed |= self.scratch != self.slots;
            std::mem::swap(&mut self.scratch, &mut self.slots);
        }
    }

    /// A copy of the list, if it has changed since the last one or `always`.
    pub fn take(&mut self, always: bool) -> Option<Vec<Slot>> {
        (std::mem::take(&mut self.changed) || always).then(|| self.slots.clone())
    }
}

#[derive(Default)]
pub struct Listing {
    pub visible: List,
    pub casters: List,
    /// Metres by which the ground is drawn lower: see [`Cut::burial`].
    pub sink: f64,
    /// What that was worked out for.
    eyes: Vec<glam::DVec3>,
    spheres: Spheres,
    occluder: Occluder,
    /// Each slot's latest record, and the slots whose record has changed since it was taken.
    records: Vec<Record>,
    changed_records: Vec<Slot>,
}

impl Listing {
    /// Catches up with the tree, and culls it for `views` and for the `shadows` that fall in them.
    pub fn refresh(&mut self, cut: &mut Cut, views: &[View], shadows: &[Volume]) {
        let occluder = cut.gauge.rule.occluder;
        if std::mem::replace(&mut self.occluder, occluder) != occluder {
            cut.tree.touched.extend(0..cut.tree.chunks.len() as Slot);
        }
        let is_still = cut.tree.touched.is_empty() && views.iter().map(|view| view.eye).eq(self.eyes.iter().copied());
        let sink = if is_still { self.sink } else { views.iter().map(|view| cut.burial(view)).fold(0.0, f64::max) };
        self.eyes.clear();
        self.eyes.extend(views.iter().map(|view| view.eye));
        let changed = !cut.tree.touched.is_empty() || sink != self.sink;
        self.sink = sink;
        self.relink(cut);

        // The spheres are 32-bit, and as far out as the planet is large.
        let farthest = views.iter().map(|view| view.eye.length()).fold(cut.lattice.radius, f64::max);
        let margin = sink + 1e-6 * farthest;
        let seen = views.iter().map(|view| Sieve {
            volume: view.frustum(),
            horizon: (sink == 0.0).then(|| (view.eye, occluder.horizon(view))),
        });
        self.visible.refresh(&self.spheres, seen, margin, changed);
        self.casters.refresh(
            &self.spheres,
            shadows.iter().map(|&volume| Sieve { volume, horizon: None }),
            margin,
            changed,
        );
    }

    fn relink(&mut self, cut: &mut Cut) {
        let mut touched = std::mem::take(&mut cut.tree.touched);
        touched.sort_unstable();
        touched.dedup();
        self.records.resize(cut.tree.chunks.len(), Record::default());
        for slot in touched.drain(..) {
            let (chunk, radius) = (&cut.tree[slot], cut.lattice.radius);
            self.spheres.clear(slot);
            if !chunk.is_in_tree() {
                continue;
            }
            let (record, heights) = link(&cut.tree, slot, cut.lattice.chunk_res);
            if std::mem::replace(&mut self.records[slot as usize], record) != record {
                self.changed_records.push(slot);
            }
            if chunk.role == Role::Leaf {
                let heights = if chunk.is_dug_away { chunk.outline.bounds.heights } else { heights };
                let (centre, reach) = chunk.outline.bounds.sphere(heights, radius);
                // Morphing lands vertices on larger triangles, which dip further.
                let dip = 4.0 * chunk.outline.edge.powi(2) / radius;
                self.spheres.set(slot, centre, reach + dip, self.occluder.tangent(radius + heights.high));
            }
        }
        cut.tree.touched = touched;
        if self.changed_records.len() > 2 * self.records.len() {
            self.dedup_changed();
        }
    }

    fn dedup_changed(&mut self) {
        self.changed_records.sort_unstable();
        self.changed_records.dedup();
    }

    /// The records that have changed since the last call.
    pub fn take_records(&mut self) -> Vec<(Slot, Record)> {
        self.dedup_changed();
        self.changed_records.drain(..).map(|slot| (slot, self.records[slot as usize])).collect()
    }
}
