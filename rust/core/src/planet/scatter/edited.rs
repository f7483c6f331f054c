//! What edits do to scatter: instances go with the ground that they stood on, or are removed one by one.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::place::Rules;
use super::points::{Id, cap_of};
use super::query::cap_around;
use crate::edit::{Command, Log};
use crate::planet::geometry::Scope;
use crate::planet::voxel::Excavation;

/// The instances that a log has removed, by layer.
#[derive(Default)]
pub struct Uprooted {
    log: Log,
    layers: FxHashMap<u32, Arc<FxHashSet<Id>>>,
}

impl Uprooted {
    fn follow(&mut self, log: &Log) {
        let old = std::mem::replace(&mut self.log, log.clone());
        let shared = old.shared_with(log);
        let mut from = shared;
        if old.records(shared..old.len()).any(|record| record.command.edit().is_none()) {
            (self.layers, from) = Default::default();
        }
        for record in log.records(from..log.len()) {
            if let Command::Uproot { layer, id } = record.command {
                Arc::make_mut(self.layers.entry(layer).or_default()).insert(id);
            }
        }
    }

    pub fn has(&mut self, log: &Log, layer: u32, id: Id) -> bool {
        self.follow(log);
        self.layers.get(&layer).is_some_and(|removed| removed.contains(&id))
    }

    /// The rules of the planet's layer number `layer`, less what `excavation` has taken away.
    pub fn apply_to(&mut self, rules: &Arc<Rules>, layer: usize, excavation: Excavation) -> Arc<Rules> {
        if excavation.is_plain() {
            return rules.clone();
        }
        self.follow(excavation.log());
        let (removed, own) = (self.layers.get(&(layer as u32)).cloned().unwrap_or_default(), rules.clearing.clone());
        // A failure is reported by whatever meshes that ground.
        let worked = excavation.worked_region();
        let is_gone = move |point| worked.distance_to(point) == 0.0 && excavation.is_intact(point) == Ok(false);
        let clears = move |point| own.as_ref().is_some_and(|own| own(point)) || is_gone(point);
        Arc::new(Rules { removed, clearing: Some(Arc::new(clears)), ..Rules::clone(rules) })
    }
}

/// Where instances may differ between two logs.
pub fn scope_between(a: &Log, b: &Log) -> Scope {
    let shared = a.shared_with(b);
    let caps = [a, b].into_iter().flat_map(|log| log.records(shared..log.len())).map(|record| match record.command {
        Command::Sculpt(edit) => Some(cap_around(edit.centre(), edit.reach())),
        Command::Uproot { id, .. } => cap_of(id),
    });
    let mut scopes = caps.flatten().map(|cap| Scope::Caps(vec![cap]));
    let is_local = |scope: &Scope| *scope != Scope::Everywhere;
    scopes
        .try_fold(Scope::Caps(Vec::new()), |all, scope| Some(all.join(scope)).filter(is_local))
        .unwrap_or(Scope::Everywhere)
}
