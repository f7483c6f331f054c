//! Digging a planet: the edits that it takes, and the queries that see them.

use std::sync::Arc;

use celestial_core::Error;
use celestial_core::edit::{Command, Mode, Sculpture, Verdict};
use celestial_core::planet::geometry::Scope;
use celestial_core::planet::heightfield::Ground;
use celestial_core::planet::scatter::{Placer, Rules, Uprooted, scope_between};
use celestial_core::planet::voxel::{self, Excavation};
use celestial_core::sdf::Field;
use glam::DAffine3;
use godot::prelude::*;
use parking_lot::Mutex;

use super::Celestial;
use super::probe::{Probe, Shared};
use super::queries::answer;
use crate::nodes::common::digging_api;
use crate::resources::edits::{CelestialBrush, EditsSlot, Host, Link, cache_bytes, sphere_edit};
use crate::util::pose::Pose;

/// What any thread needs to see the digging.
#[derive(Default)]
pub struct Digging {
    pub link: Arc<Link>,
    works: Mutex<Works>,
}

#[derive(Default)]
struct Works {
    underground: Option<Arc<dyn Field>>,
    /// `None` is that of the default budget.
    cache_bytes: Option<usize>,
    /// With no edits, and made again when the ground is another. The second has no underground.
    untouched: [Option<Excavation>; 2],
    uprooted: Uprooted,
}

fn is_on(excavation: &Excavation, ground: &Ground) -> bool {
    excavation.ground().is_identical_to(ground)
}

impl Works {
    fn untouched(&mut self, ground: &Ground, has_underground: bool) -> &Excavation {
        let kept = &mut self.untouched[usize::from(!has_underground)];
        kept.take_if(|old| !is_on(old, ground));
        let underground = self.underground.clone().filter(|_| has_underground);
        kept.get_or_insert_with(|| {
            Excavation::new(ground.clone(), underground, self.cache_bytes.unwrap_or(cache_bytes(1 << 30)))
        })
    }
}

impl Digging {
    /// `ground` with the edits as they are now.
    pub fn excavation(&self, ground: &Ground) -> Excavation {
        let log = self.link.journal().log();
        self.works.lock().untouched(ground, true).with(log)
    }

    /// One scatter layer on `ground`, with the edits as they are now.
    pub fn placer(&self, ground: &Ground, rules: &Arc<Rules>, layer: usize) -> Placer {
        let (log, mut works) = (self.link.journal().log(), self.works.lock());
        // Workers place scatter, so it cannot heed the caves of a field that keeps to the main thread.
        let heeds_caves = works.underground.as_ref().is_none_or(|field| field.nature().is_thread_safe);
        let excavation = works.untouched(ground, heeds_caves).with(log);
        Placer { ground: ground.clone(), rules: works.uprooted.apply_to(rules, layer, excavation) }
    }

    pub fn set_underground(&self, underground: Option<Arc<dyn Field>>) {
        let mut works = self.works.lock();
        (works.underground, works.untouched[0]) = (underground, None);
    }

    /// `old` has become `ground`, or has changed in place, within `scope`.
    pub fn reground(&self, old: &Ground, ground: &Ground, scope: &Scope) {
        for kept in &mut self.works.lock().untouched {
            let of_old = kept.take().filter(|kept| is_on(kept, old));
            *kept = of_old.map(|kept| kept.regrounded(ground.clone(), scope.clone()));
        }
    }

    /// The budget holds from the next change of the ground on.
    pub fn set_budget(&self, bytes: u64) {
        self.works.lock().cache_bytes = Some(cache_bytes(bytes));
    }
}

impl Host for Shared {
    fn check(&self, command: &Command) -> Verdict {
        // Two players may fell one tree, and only the first may have it.
        if let &Command::Uproot { layer, id } = command {
            let log = self.digging.link.journal().log();
            if self.digging.works.lock().uprooted.has(&log, layer, id) {
                return Err(Error::rejected(format!("the instance {id} is gone already")));
            }
        }
        self.ground.lock().as_ref().map_or(Ok(()), |ground| voxel::check(ground.lattice.radius, command))
    }

    fn sculpture(&self) -> Option<Sculpture> {
        let ground = self.ground.lock().clone()?;
        Some(self.digging.excavation(&ground).sculpture().clone())
    }

    fn to_global(&self) -> DAffine3 {
        self.pose.last().to_global
    }
}

pub(super) fn submit(planet: &Gd<Celestial>, command: impl FnOnce(&Pose) -> Result<Command, Error>) -> i64 {
    let (probe, shared) = (Probe::of(planet), Probe::shared(planet));
    shared.digging.link.journal().submit(&*shared, command(&probe.pose))
}

/// The frame boundary for a planet's edits. Their signals may free the planet.
pub(super) fn advance(planet: &mut Gd<Celestial>) -> bool {
    Probe::shared(planet).digging.link.journal().advance();
    planet.is_instance_valid().then(|| planet.bind_mut().follow_edits()).is_some()
}

digging_api!(Celestial, submit);

#[godot_api(secondary)]
impl Celestial {
    /// Negative in rock and positive in air, with digging and caves. Near dug ground it is the distance to
    /// that; elsewhere it is the altitude.
    #[func(gd_self)]
    fn distance_at(this: Gd<Self>, point: Vector3) -> f64 {
        answer(&this, "distance_at", |probe| probe.excavation().distance_at(probe.point(point)?), |_| 0.0)
    }

    /// What the rock at `point` is made of: what was filled or painted there, else what `underground` says, else 0.
    #[func(gd_self)]
    fn material_at(this: Gd<Self>, point: Vector3) -> i32 {
        answer(&this, "material_at", |probe| Ok(probe.excavation().matter_at(probe.point(point)?)?.material), |_| 0)
    }
}

impl Celestial {
    /// Tells the picture and the physics of the edits as they are now.
    fn follow_edits(&mut self) {
        let excavation = self.registration.shared.digging.excavation(&self.ground());
        let Some(running) = &mut self.running else { return };
        let old = std::mem::replace(&mut running.dug_to, excavation.log().clone());
        running.streamer.excavate(excavation.clone());
        if old != *excavation.log() {
            self.rescatter(&scope_between(&old, excavation.log()));
            let shared = &self.registration.shared;
            shared.collision.set_ground(shared.solid(self.ground(), &excavation), excavation.change_since(old));
        }
    }

    pub(super) fn edits_slot(&self) -> &EditsSlot {
        let shared = &self.registration.shared;
        self.edits_slot.get_or_init(|| EditsSlot::new(shared.digging.link.clone(), Arc::<Shared>::downgrade(shared)))
    }
}
