//! A planet's `underground`: from the field resource to its caves and ore.

use celestial_core::planet::geometry::Scope;
use godot::prelude::*;

use super::Celestial;
use crate::nodes::common::may_handle;
use crate::resources::field::{Watch, admit, field_of};
use crate::util::signals::relay;

#[godot_api(secondary)]
impl Celestial {
    #[func(gd_self)]
    fn _on_underground_changed(mut this: Gd<Self>) {
        if may_handle(&this, "_on_underground_changed") {
            this.bind_mut().follow_underground();
        }
    }
}

impl Celestial {
    pub(super) fn assign_underground(&mut self, value: Option<Gd<Resource>>) {
        if value != self.underground && admit(self.base().instance_id(), "Celestial.underground", value.as_ref()) {
            Watch::of(value.clone()).follow_arrays();
            let on_changed = self.base().callable("_on_underground_changed");
            relay(&mut self.underground, value, &on_changed);
            self.follow_underground();
        }
    }

    /// A field that cannot be made is plain rock, and the planet says why in its next frame.
    fn follow_underground(&mut self) {
        let shared = self.registration.shared.clone();
        shared.complaint.reset();
        let field = self.underground.clone().map(|resource| field_of(Some(resource)));
        shared.digging.set_underground(field.and_then(|made| made.map_err(|why| shared.complaint.postpone(why)).ok()));
        self.underground_watch = Watch::of(self.underground.clone());
        if let Some(running) = self.running.as_mut().filter(|running| running.has_stepped) {
            running.note_change(Scope::Everywhere);
        }
        if self.running.is_some() {
            self.rescatter(&Scope::Everywhere);
            self.post_ground(Scope::Everywhere);
        }
    }
}
