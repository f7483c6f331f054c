//! One pass of splitting and merging, which also lists what is missing.

use rustc_hash::FxHashMap;

use super::tree::Role;
use super::{Cut, STAND_IN};
use crate::math::{View, Volume};
use crate::planet::geometry::Key;
use crate::planet::tile::Slot;

/// Ordered from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Split {
    Done,
    Waiting,
    /// A chunk that it needs has failed.
    Impossible,
}

/// Lower goes first: all that is in view, then the rest, each by how coarse it looks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Urgency {
    out_of_view: bool,
    /// The bits of a float that is not negative, which sort as it does.
    remoteness: u32,
}

pub(super) struct Pass<'a> {
    cut: &'a mut Cut,
    frusta: Vec<Volume>,
    has_failed: &'a dyn Fn(Key) -> bool,
    wanted: Vec<(Urgency, Key)>,
    /// Splits that did not go through.
    tried: FxHashMap<Slot, Split>,
    /// Slots promised to splits that are waiting.
    reserved: usize,
    /// The shortest edge of a split that there was no room for.
    starved: Option<f64>,
}

impl<'a> Pass<'a> {
    pub(super) fn run(cut: &'a mut Cut, views: &[View], has_failed: &'a dyn Fn(Key) -> bool) {
        cut.pass += 1;
        let frusta = views.iter().map(View::frustum).collect();
        let mut pass = Pass {
            cut,
            frusta,
            has_failed,
            wanted: Vec::new(),
            tried: FxHashMap::default(),
            reserved: 0,
            starved: None,
        };
        if pass.cut.tree.size == 0 {
            let urgency = Urgency { out_of_view: false, remoteness: 0 };
            pass.attach_or_want(None, &Key::roots(), urgency, true);
        }
        pass.split_all();
        let merged = pass.merge_all();
        pass.cut.wants.stale_in_view = if pass.cut.has_stale { pass.want_stale() } else { 0 };

        let Pass { cut, mut wanted, starved, .. } = pass;
        if let Some(edge) = starved {
            if !merged {
                cut.throttle.lower(edge * cut.lattice.chunk_res as f64);
            }
            cut.restless = true;
        }
        wanted.sort_by_key(|&(urgency, _)| urgency);
        cut.wants.in_view = wanted.partition_point(|(urgency, _)| !urgency.out_of_view);
        cut.wants.keys.clear();
        cut.wants.keys.extend(wanted.iter().map(|&(_, key)| key));
    }

    fn urgency(&self, slot: Slot) -> Urgency {
        let outline = &self.cut.tree[slot].outline;
        let (remoteness, within_horizon) = self.cut.gauge.remoteness(outline);
        let (centre, radius) = outline.bounds.sphere(outline.bounds.heights, self.cut.lattice.radius);
        let in_view =
            within_horizon && self.frusta.iter().any(|frustum| frustum.touches(centre, radius + outline.edge));
        Urgency { out_of_view: !in_view, remoteness: (remoteness as f32).to_bits() }
    }

    /// Leaves each chunk that is not content in the cut's list once.
    fn tidy(&mut self) {
        let mut unsettled = std::mem::take(&mut self.cut.unsettled);
        unsettled.retain(|&slot| !self.cut.is_content(slot));
        unsettled.sort_unstable();
        unsettled.dedup();
        self.cut.unsettled = unsettled;
    }

    fn split_all(&mut self) {
        self.tidy();
        // Spares let a split lead straight to more, which land at the end of the list.
        let mut seen = 0;
        while seen < self.cut.unsettled.len() {
            let leaves = self.cut.unsettled[seen..].iter().filter(|&&slot| self.cut.is_stand_in(slot));
            let mut round: Vec<_> = leaves.map(|&slot| (self.urgency(slot), slot)).collect();
            seen = self.cut.unsettled.len();
            round.sort_unstable();
            for (urgency, slot) in round {
                self.split(slot, urgency);
            }
        }
    }

    /// Splits a leaf, and first any coarser neighbour that is in the way.
    fn split(&mut self, slot: Slot, urgency: Urgency) -> Split {
        if self.cut.tree[slot].role != Role::Leaf {
            return Split::Done;
        }
        if let Some(&outcome) = self.tried.get(&slot) {
            return outcome;
        }
        let key = self.cut.tree[slot].outline.key;
        let failed =
            key.children().into_iter().any(|child| (self.has_failed)(child) && self.cut.tree.slot_of(child).is_none());
        let mut outcome = if failed { Split::Impossible } else { Split::Done };
        for neighbour in key.neighbours().filter(|_| !failed) {
            let mut above = self.cut.tree.covering(neighbour);
            if self.cut.tree[above].outline.key == neighbour {
                above = self.cut.tree[above].parent;
            } else {
                outcome = outcome.max(self.split(above, urgency));
            }
            self.cut.tree[above].held = self.cut.pass;
        }
        if outcome != Split::Impossible {
            outcome = self.attach_or_want(Some(slot), &key.children(), urgency, outcome == Split::Done);
        }
        if outcome != Split::Done {
            self.tried.insert(slot, outcome);
        }
        outcome
    }

    /// Makes leaves of `keys` if all are resident and `may_attach`; else keeps room for them and wants the rest.
    fn attach_or_want(&mut self, parent: Option<Slot>, keys: &[Key], urgency: Urgency, may_attach: bool) -> Split {
        let Cut { tree, gauge, unsettled, pass, epoch, has_stale, .. } = &mut *self.cut;
        if tree.size + self.reserved + keys.len() > tree.capacity {
            let edge = parent.map_or(0.0, |slot| tree[slot].outline.edge);
            self.starved = Some(self.starved.map_or(edge, |shortest| shortest.min(edge)));
            return Split::Waiting;
        }
        let (mut slots, mut resident, first_wanted) = ([0; 6], 0, self.wanted.len());
        for &key in keys {
            if let Some(slot) = tree.slot_of(key) {
                (tree[slot].held, slots[resident]) = (*pass, slot);
                resident += 1;
            } else {
                self.wanted.push((urgency, key));
            }
        }
        if resident < keys.len() || !may_attach || slots[..resident].iter().any(|&slot| tree[slot].is_held_back) {
            self.wanted[first_wanted..].sort_by_cached_key(|&(_, key)| gauge.nearness(key));
            self.reserved += keys.len();
            return Split::Waiting;
        }
        *has_stale |= slots[..resident].iter().any(|&slot| tree[slot].epoch < *epoch);
        tree.attach(parent, &slots[..resident]);
        for &slot in slots[..resident].iter().chain(&parent) {
            gauge.look_at(tree, slot, unsettled);
        }
        Split::Done
    }

    /// Finest first, so that a whole subtree can fold up in one pass. Returns whether any did.
    fn merge_all(&mut self) -> bool {
        self.tidy();
        let Cut { tree, gauge, unsettled, pass, epoch, restless, .. } = &mut *self.cut;
        let mut branches: Vec<_> = unsettled.iter().copied().filter(|&slot| tree[slot].role != Role::Leaf).collect();
        branches.sort_unstable_by_key(|&slot| std::cmp::Reverse(tree[slot].outline.key));
        let size = tree.size;
        for slot in branches {
            let Role::Branch(children) = tree[slot].role else { continue };
            // Ground that has been replaced never comes back.
            let is_older = children.iter().any(|&child| tree[child].epoch > tree[slot].epoch);
            let awaits_rebake = is_older && !(self.has_failed)(tree[slot].outline.key);
            if tree[slot].held < *pass && !awaits_rebake && tree.can_merge(slot) {
                // A leaf that was waiting to split is going, and its wishes with it.
                *restless |= children.iter().any(|child| self.tried.contains_key(child));
                tree.merge(slot, *epoch);
                children.into_iter().chain([slot]).for_each(|slot| gauge.look_at(tree, slot, unsettled));
            }
        }
        tree.size < size
    }

    /// Wants new bakes of old ground. Returns how many are in view.
    fn want_stale(&mut self) -> usize {
        let first = self.wanted.len();
        for (slot, chunk) in self.cut.tree.in_tree() {
            if chunk.epoch < self.cut.epoch && !(self.has_failed)(chunk.outline.key) {
                // After a local change, what is drawn goes first: the leaves, and the parents that they morph to.
                let is_branch = |slot: Slot| self.cut.tree[slot].role != Role::Leaf;
                let is_hidden = matches!(chunk.role, Role::Branch(children) if children.into_iter().all(is_branch));
                let mut urgency = self.urgency(slot);
                urgency.out_of_view |= is_hidden && chunk.epoch == STAND_IN;
                self.wanted.push((urgency, chunk.outline.key));
            }
        }
        if self.wanted.len() == first {
            self.cut.has_stale = false;
            self.cut.lowest = f64::INFINITY;
            let lows = self
                .cut
                .tree
                .chunks
                .iter()
                .filter(|chunk| chunk.role != Role::Free)
                .map(|chunk| chunk.outline.bounds.heights.low);
            self.cut.note_depth_of(lows.fold(f64::INFINITY, f64::min));
            self.cut.restless = true;
        }
        self.wanted[first..].iter().filter(|(urgency, _)| !urgency.out_of_view).count()
    }
}
