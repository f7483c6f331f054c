//! Digging a volume. Its design's field is always a sculpture of the user's field.

use std::sync::Arc;

use celestial_core::Error;
use celestial_core::edit::{Command, Mode, Sculpture};
use celestial_core::math::Region;
use celestial_core::sdf::Field;
use celestial_core::volume::Design;
use glam::DAffine3;
use godot::prelude::*;
use parking_lot::Mutex;

use super::CelestialVolume;
use super::queries::Shared;
use crate::nodes::common::digging_api;
use crate::nodes::common::registry::Registration;
use crate::resources::edits::{CelestialBrush, EditsSlot, Host, Link, cache_bytes, sphere_edit};
use crate::util::pose::Pose;

/// What any thread needs to see the digging.
#[derive(Default)]
pub struct Digging {
    link: Arc<Link>,
    /// The field of the node's design.
    sculpture: Mutex<Option<Sculpture>>,
}

impl Digging {
    /// `design`, which is the node's, with the edits as they are now. An undo does not wait for a frame.
    pub fn latest(&self, design: Design) -> Design {
        let log = self.link.journal().log();
        let outdated = self.sculpture.lock().clone().filter(|sculpture| *sculpture.log() != log);
        outdated.map_or_else(|| design.clone(), |sculpture| design.with_field(Arc::new(sculpture.with(log))))
    }

    /// Whether the node's design has all edits, and none is queued.
    pub fn is_at_rest(&self) -> bool {
        let stamp = self.sculpture.lock().as_ref().map(|sculpture| sculpture.log().revision());
        self.link.journal().rests_at(stamp.unwrap_or_default())
    }

    pub fn bytes(&self) -> usize {
        self.sculpture.lock().as_ref().map_or(0, |sculpture| sculpture.cached_bytes() + sculpture.log().bytes())
    }
}

impl Host for Shared {
    fn sculpture(&self) -> Option<Sculpture> {
        self.digging.sculpture.lock().clone()
    }

    fn bounds(&self) -> Region {
        self.design.lock().as_ref().and_then(Design::bounds).unwrap_or(Region::EVERYWHERE)
    }

    fn to_global(&self) -> DAffine3 {
        self.pose.last().to_global
    }
}

fn submit(volume: &Gd<CelestialVolume>, command: impl FnOnce(&Pose) -> Result<Command, Error>) -> i64 {
    let shared = Registration::<Shared>::find(volume.instance_id_unchecked());
    if shared.design.lock().is_none() {
        volume.bind().design();
    }
    shared.digging.link.journal().submit(&*shared, command(&shared.pose.of(volume.upcast_ref())))
}

digging_api!(CelestialVolume, submit);

impl CelestialVolume {
    pub(super) fn edits_slot(&self) -> &EditsSlot {
        let shared = &self.registration.shared;
        self.edits_slot.get_or_init(|| EditsSlot::new(shared.digging.link.clone(), Arc::<Shared>::downgrade(shared)))
    }

    /// The field for a new design: `field` with the edits, and with empty caches.
    pub(super) fn sculpt(&self, field: Arc<dyn Field>) -> Arc<dyn Field> {
        let (digging, budget) = (&self.registration.shared.digging, self.tuning().budget_bytes as u64);
        let sculpture = Sculpture::new(field, self.cell_size, cache_bytes(budget)).with(digging.link.journal().log());
        Arc::new(digging.sculpture.lock().insert(sculpture).clone())
    }

    /// The frame boundary for the edits. Their signals may free the volume.
    pub(super) fn advance_edits(this: &Gd<Self>) {
        Registration::<Shared>::find(this.instance_id_unchecked()).digging.link.journal().advance();
        if this.is_instance_valid() {
            this.clone().bind_mut().follow_edits(|sculpture| sculpture.clone());
        }
    }

    /// The field has new values in `region`, so what is cached of it goes. Returns where the ground may differ.
    pub(super) fn resample_edits(&mut self, region: Region) -> Region {
        // With no edits the design reads no cache, and can stay.
        if let Some(unused) =
            self.registration.shared.digging.sculpture.lock().as_mut().filter(|old| old.log().is_empty())
        {
            *unused = unused.afresh();
            return region;
        }
        self.follow_edits(Sculpture::afresh).map_or(region, |sculpture| sculpture.reach_of_change(region))
    }

    /// Gives the picture and the physics what `renew` makes of the sculpture, with the edits as they are now.
    fn follow_edits(&mut self, renew: impl FnOnce(&Sculpture) -> Sculpture) -> Option<Sculpture> {
        let (old_design, shared) = (self.design(), self.registration.shared.clone());
        let old = shared.digging.sculpture.lock().clone()?;
        let new = renew(&old).with(shared.digging.link.journal().log());
        if new != old {
            let design = old_design.with_field(Arc::new(new.clone()));
            (*shared.design.lock(), *shared.digging.sculpture.lock()) = (Some(design.clone()), Some(new.clone()));
            if let Some(running) = &mut self.running {
                let region = new.log().difference(old.log()).map_or(Region::NOWHERE, |extent| extent.region());
                running.edit(
                    design.clone(),
                    &region,
                    new.log().len() > old.log().len() && new.log().starts_with(old.log().revision()),
                );
                self.post_ground(move |cells| !design.agrees_in(&old_design, cells));
            }
        }
        Some(new)
    }
}
