//! The pins and stamps of one planet, and what each change to them moves.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::design::{Design, Flaw};
use super::index::Index;
use super::pin::{Foothold, Place, Survey};
use super::set::{Rank, Stamps};
use super::stamp::Stamp;
use crate::planet::geometry::{Cap, Lattice, Scope};

/// Names a pin or a stamp.
pub type Id = u64;

/// Between the ranks of stamps that were added at the end, and at most between others.
const RANK_GAPS: [Rank; 2] = [1 << 36, 1 << 16];

/// A stamp or a road, and where it is.
#[derive(Clone, PartialEq)]
pub struct Plan {
    pub design: Arc<Design>,
    /// The pin that it moves with.
    pub carrier: Option<Id>,
    /// In the carrier's frame, or else the planet's.
    pub pose: DAffine3,
}

struct Entry {
    rank: Rank,
    /// `None` while it is turned off.
    plan: Option<Plan>,
    stamp: Option<Arc<Stamp>>,
    flaw: Option<Flaw>,
}

struct Pin {
    place: Place,
    spot: Cap,
    foothold: Option<Foothold>,
    /// In the planet's frame. `None` until its ground is known.
    pose: Option<Result<DAffine3, Flaw>>,
}

/// Invariants:
/// - A pin that carries stamps stands on the builder's ground and on the stamps before its own first one.
///   Any other pin stands on them all. So nothing depends on itself, and one pass in order settles everything.
/// - Work is in proportion to what has changed, and at rest there is none.
pub struct Site {
    lattice: Lattice,
    stamps: Stamps,
    entries: FxHashMap<Id, Entry>,
    /// By rank.
    order: Vec<(Rank, Id)>,
    pins: FxHashMap<Id, Pin>,
    spots: Index<Id>,
    /// The stamps that each pin carries.
    loads: FxHashMap<Id, BTreeSet<(Rank, Id)>>,
    unsurveyed: FxHashSet<Id>,
    /// Pins to stand and stamps to lay, in order. A pin comes just before its first stamp.
    due: BTreeSet<(Rank, Task)>,
    moved: FxHashSet<Id>,
    /// Each stamp that has changed since [`Site::take_changes`], as it was then.
    replaced: FxHashMap<Id, Option<(Rank, Arc<Stamp>)>>,
    /// Where stamps have changed places in the order since then.
    reordered: Vec<Cap>,
    /// Where stamps have been, or have come to, since [`Site::take_fresh`].
    fresh: Vec<Cap>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    Stand(Id),
    Lay(Id),
}

impl Site {
    pub fn new(lattice: Lattice) -> Site {
        Site {
            lattice,
            stamps: Stamps::default(),
            entries: FxHashMap::default(),
            order: Vec::new(),
            pins: FxHashMap::default(),
            spots: Index::default(),
            loads: FxHashMap::default(),
            unsurveyed: FxHashSet::default(),
            due: BTreeSet::new(),
            moved: FxHashSet::default(),
            replaced: FxHashMap::default(),
            reordered: Vec::new(),
            fresh: Vec::new(),
        }
    }

    /// As of the last [`Site::settle`].
    pub fn stamps(&self) -> Stamps {
        self.stamps.clone()
    }

    /// Whether there is nothing to survey, to settle or to take.
    pub fn is_at_rest(&self) -> bool {
        let is_taken = self.moved.is_empty() && self.replaced.is_empty() && self.reordered.is_empty();
        is_taken && self.fresh.is_empty() && self.unsurveyed.is_empty() && self.due.is_empty()
    }

    pub fn flaw(&self, id: Id) -> Option<Flaw> {
        self.entries.get(&id).map_or_else(|| self.pins.get(&id)?.pose?.err(), |entry| entry.flaw)
    }

    /// The builder's ground has changed within `scope`. A new lattice changes it everywhere.
    pub fn reground(&mut self, lattice: Lattice, scope: &Scope) {
        if std::mem::replace(&mut self.lattice, lattice).radius != lattice.radius {
            self.due.extend(self.order.iter().map(|&(rank, id)| (rank, Task::Lay(id))));
        }
        let pins = match scope {
            Scope::Everywhere => self.pins.keys().copied().collect(),
            Scope::Caps(caps) => self.pins_in(caps),
        };
        self.unsurveyed.extend(pins);
    }

    /// Those whose triangle may have a corner in one of `caps`.
    fn pins_in(&self, caps: &[Cap]) -> Vec<Id> {
        let (edge, mut found) = (self.lattice.longest_edge(self.lattice.finest) / self.lattice.radius, Vec::new());
        caps.iter().for_each(|cap| self.spots.for_each(&cap.grown(edge), |&id| found.push(id)));
        found
    }

    pub fn set_pin(&mut self, id: Id, place: Place) {
        let spot = Cap { axis: place.up(), angle: 0.0 };
        if let Some(pin) = self.pins.get_mut(&id).filter(|pin| pin.spot == spot) {
            pin.place = place;
        } else {
            self.remove_pin(id);
            self.pins.insert(id, Pin { place, spot, foothold: None, pose: None });
            self.spots.insert(spot, id, id);
            self.unsurveyed.insert(id);
        }
        self.due.insert((self.limit_of(id), Task::Stand(id)));
    }

    pub fn remove_pin(&mut self, id: Id) {
        self.pins.remove(&id).inspect(|pin| self.spots.remove(pin.spot, id));
        self.unsurveyed.remove(&id);
        self.moved.remove(&id);
    }

    /// In the planet's frame.
    pub fn pin_pose(&self, id: Id) -> Option<DAffine3> {
        self.pins.get(&id)?.pose?.ok()
    }

    pub fn pin_ids(&self) -> impl Iterator<Item = Id> + '_ {
        self.pins.keys().copied()
    }

    /// A pin stands on the stamps ranked before this.
    fn limit_of(&self, pin: Id) -> Rank {
        self.loads.get(&pin).and_then(BTreeSet::first).map_or(Rank::MAX, |&(rank, _)| rank)
    }

    pub fn stamp_ids(&self) -> impl ExactSizeIterator<Item = Id> + '_ {
        self.order.iter().map(|&(_, id)| id)
    }

    /// Makes room in the order for a stamp, after all those for which `comes_after` holds.
    pub fn add_stamp(&mut self, id: Id, comes_after: impl Fn(Id) -> bool) {
        let is_last = self.order.last().is_none_or(|&(_, last)| comes_after(last));
        let index =
            if is_last { self.order.len() } else { self.order.partition_point(|&(_, other)| comes_after(other)) };
        let free_rank = |order: &[(Rank, Id)]| {
            let before = index.checked_sub(1).map_or(0, |index| order[index].0);
            let gap = order.get(index).map_or(RANK_GAPS[0], |(after, _)| ((after - before) / 2).min(RANK_GAPS[1]));
            before.checked_add(gap).filter(|&rank| gap > 0 && rank < Rank::MAX)
        };
        if free_rank(&self.order).is_none() {
            self.reorder(self.stamp_ids().collect());
        }
        let rank = free_rank(&self.order).expect("the ranks have just been spread out");
        self.order.insert(index, (rank, id));
        self.entries.insert(id, Entry { rank, plan: None, stamp: None, flaw: None });
    }

    /// `None` turns it off.
    pub fn plan(&mut self, id: Id, plan: Option<Plan>) {
        let Some(entry) = self.entries.get_mut(&id).filter(|entry| entry.plan != plan) else { return };
        let carriers = [&entry.plan, &plan].map(|plan| plan.as_ref().and_then(|plan| plan.carrier));
        let rank = entry.rank;
        entry.plan = plan;
        self.due.insert((rank, Task::Lay(id)));
        if carriers[0] == carriers[1] {
            return;
        }
        if let Some(old) = carriers[0] {
            self.loads.entry(old).or_default().remove(&(rank, id));
            if self.loads[&old].is_empty() {
                self.loads.remove(&old);
            }
        }
        carriers[1].inspect(|&new| _ = self.loads.entry(new).or_default().insert((rank, id)));
        for pin in carriers.into_iter().flatten() {
            self.due.insert((self.limit_of(pin), Task::Stand(pin)));
        }
    }

    pub fn remove_stamp(&mut self, id: Id) {
        self.plan(id, None);
        self.lay(id);
        if let Some(entry) = self.entries.remove(&id) {
            self.due.remove(&(entry.rank, Task::Lay(id)));
            self.order.remove(self.order.partition_point(|&(rank, _)| rank < entry.rank));
        }
    }

    /// Ranks the stamps afresh. `ids` has each of them once.
    pub fn reorder(&mut self, ids: Vec<Id>) {
        let old_order = std::mem::replace(&mut self.order, (1..).map(|index| index * RANK_GAPS[0]).zip(ids).collect());
        let by_id: FxHashMap<Id, Rank> = self.order.iter().map(|&(rank, id)| (id, rank)).collect();
        let by_old_rank: FxHashMap<Rank, Rank> = old_order.iter().map(|(rank, id)| (*rank, by_id[id])).collect();
        // Old ranks mean nothing any more, so what they would have told is taken as changed.
        self.reordered
            .extend(self.replaced.values_mut().filter_map(Option::take).flat_map(|(_, old)| old.caps().to_vec()));
        let old_stamps = std::mem::take(&mut self.stamps);
        self.loads.clear();
        self.due = self
            .due
            .iter()
            .filter_map(|&(_, task)| match task {
                Task::Lay(id) => Some((*by_id.get(&id)?, task)),
                Task::Stand(_) => None,
            })
            .collect();
        for (&id, entry) in &mut self.entries {
            let (old, new) = (std::mem::replace(&mut entry.rank, by_id[&id]), by_id[&id]);
            if let Some(carrier) = entry.plan.as_ref().and_then(|plan| plan.carrier) {
                self.loads.entry(carrier).or_default().insert((new, id));
            }
            let Some(stamp) = &entry.stamp else { continue };
            self.stamps.insert(new, stamp.clone());
            if old_stamps.index.any(&stamp.cap, |(other, _)| *other < old && by_old_rank[other] > new) {
                self.reordered.extend(stamp.caps());
                self.fresh.extend(stamp.caps());
            }
        }
        let stands: Vec<_> = self.pin_ids().map(|pin| (self.limit_of(pin), Task::Stand(pin))).collect();
        self.due.extend(stands);
    }

    /// The pins that need the builder's heights, if any. Give it back to [`Site::learn`] once it is taken.
    pub fn survey(&mut self) -> Option<Survey> {
        let pins: Vec<(Id, DVec3)> =
            std::mem::take(&mut self.unsurveyed).into_iter().map(|id| (id, self.pins[&id].spot.axis)).collect();
        (!pins.is_empty()).then_some(Survey { pins, footholds: Vec::new() })
    }

    pub fn learn(&mut self, survey: Survey) {
        for ((id, up), foothold) in survey.pins.into_iter().zip(survey.footholds) {
            if let Some(pin) = self.pins.get_mut(&id).filter(|pin| pin.spot.axis == up) {
                pin.foothold = Some(foothold);
                self.due.insert((self.limit_of(id), Task::Stand(id)));
            }
        }
    }

    /// Moves all that the changes so far move. Pins that have yet to be surveyed wait, with their stamps.
    pub fn settle(&mut self) {
        while let Some((_, task)) = self.due.pop_first() {
            match task {
                Task::Stand(id) => self.stand(id),
                Task::Lay(id) => self.lay(id),
            }
        }
    }

    fn stand(&mut self, id: Id) {
        let (limit, radius) = (self.limit_of(id), self.lattice.radius);
        let Some(pin) = self.pins.get_mut(&id).filter(|_| !self.unsurveyed.contains(&id)) else { return };
        let Some(foothold) = &pin.foothold else { return };
        let distance = foothold.distance(&self.stamps, limit, radius) + pin.place.altitude;
        let pose = DAffine3::from_mat3_translation(pin.place.basis(), pin.spot.axis * distance);
        let pose = Some(if distance > 0.0 { Ok(pose) } else { Err(Flaw::OffTheGround) });
        if std::mem::replace(&mut pin.pose, pose) != pose {
            self.moved.insert(id);
            self.due.extend(self.loads.get(&id).into_iter().flatten().map(|&(rank, stamp)| (rank, Task::Lay(stamp))));
        }
    }

    fn lay(&mut self, id: Id) {
        let Some(Entry { rank, plan, stamp: old, .. }) = self.entries.get(&id) else { return };
        let (rank, old, radius) = (*rank, old.clone(), self.lattice.radius);
        let made = plan.as_ref().and_then(|plan| {
            let pose = plan.carrier.map_or(Some(plan.pose), |pin| Some(self.pin_pose(pin)? * plan.pose))?;
            let same = old.clone().filter(|old| old.is_made_of(&plan.design, &pose, radius));
            Some(same.map_or_else(|| Stamp::new(plan.design.clone(), pose, radius).map(Arc::new), Ok))
        });
        let entry = self.entries.get_mut(&id).expect("it was found above");
        let flaw = made.clone().and_then(Result::err);
        self.moved.extend((std::mem::replace(&mut entry.flaw, flaw) != flaw).then_some(id));
        entry.stamp = made.and_then(Result::ok);
        let new = entry.stamp.clone();
        if old.as_ref().map(Arc::as_ptr) == new.as_ref().map(Arc::as_ptr) {
            return;
        }
        old.iter().for_each(|old| self.stamps.remove(rank, old));
        new.iter().for_each(|new| self.stamps.insert(rank, new.clone()));
        for pin in old.iter().chain(&new).flat_map(|stamp| self.pins_in(stamp.caps())).collect::<Vec<_>>() {
            if self.limit_of(pin) > rank {
                self.due.insert((self.limit_of(pin), Task::Stand(pin)));
            }
        }
        self.fresh.extend(old.iter().chain(&new).flat_map(|stamp| stamp.caps()));
        self.replaced.entry(id).or_insert(old.map(|old| (rank, old)));
    }

    /// The pins whose pose has changed, and all whose flaw has, since the last call.
    pub fn take_moved(&mut self) -> Vec<Id> {
        std::mem::take(&mut self.moved).into_iter().collect()
    }

    /// Everywhere that a stamp has been put or taken away since the last call.
    pub fn take_fresh(&mut self) -> Option<Scope> {
        scope_of(std::mem::take(&mut self.fresh))
    }

    /// Where the stamps differ from what they were at the last call. Places in between do not count.
    pub fn take_changes(&mut self) -> Option<Scope> {
        let mut caps = std::mem::take(&mut self.reordered);
        for (id, old) in std::mem::take(&mut self.replaced) {
            let new = self.entries.get(&id).and_then(|entry| Some((entry.rank, entry.stamp.clone()?)));
            let is_same = old.as_ref().zip(new.as_ref()).is_some_and(|((old_rank, old), (rank, new))| {
                old_rank == rank && old.is_made_of(&new.design, &new.pose, new.radius)
            });
            old.iter().chain(&new).filter(|_| !is_same).for_each(|(_, stamp)| caps.extend(stamp.caps()));
        }
        scope_of(caps)
    }
}

fn scope_of(caps: Vec<Cap>) -> Option<Scope> {
    (!caps.is_empty()).then(|| Scope::Caps(Vec::new()).join(Scope::Caps(caps)))
}
