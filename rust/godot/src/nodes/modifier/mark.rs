//! What a stamp and a road have in common: following the node, and telling its planet.

use std::sync::Arc;

use celestial_core::planet::modifier::{Design, Id, Plan};
use glam::DAffine3;
use godot::classes::notify::Node3DNotification;
use godot::obj::WithBaseField;
use godot::prelude::*;

use super::pin::CelestialPin;
use crate::nodes::planet::placing::{Host, id_of, is_keeping_in_place};
use crate::util::convert::to_affine;
use crate::util::warnings;

/// The range of every length: up to the largest planet's radius.
pub const LENGTHS: std::ops::RangeInclusive<f64> = 0.0..=1e8;

#[derive(Default)]
pub struct Mark {
    /// Only while in a tree, under a planet.
    pub host: Option<Host>,
    watched: Vec<Gd<Node>>,
    design: Option<Arc<Design>>,
}

/// The class's `#[godot_api]` block, with the setters that stamps and roads share added. The class has their fields.
macro_rules! marker_api {
    (impl $class:ident { $($own:tt)* }) => {
        #[godot_api]
        impl $class {
            $($own)*

            #[func]
            fn set_enabled(&mut self, value: bool) {
                let has_changed = $crate::util::checks::set(&mut self.enabled, value);
                self.redesign(has_changed);
            }

            #[func]
            fn set_falloff(&mut self, value: f64) {
                let name = concat!(stringify!($class), ".falloff");
                let has_changed = $crate::util::checks::set_clamped(&mut self.falloff, name, value, LENGTHS);
                self.redesign(has_changed);
            }

            #[func]
            fn set_tint(&mut self, value: Color) {
                let name = concat!(stringify!($class), ".tint");
                let has_changed = $crate::util::checks::set_color(&mut self.tint, name, value);
                self.redesign(has_changed);
            }

            #[func]
            fn set_tint_falloff(&mut self, value: f64) {
                let name = concat!(stringify!($class), ".tint_falloff");
                let has_changed = $crate::util::checks::set_clamped(&mut self.tint_falloff, name, value, LENGTHS);
                self.redesign(has_changed);
            }

            #[func]
            fn set_clear_scatter(&mut self, value: bool) {
                let has_changed = $crate::util::checks::set(&mut self.clear_scatter, value);
                self.redesign(has_changed);
            }

            #[func]
            fn _refresh(&mut self) {
                self.redesign(true);
            }
        }

        impl $class {
            fn finish(&self) -> Finish {
                let Self { falloff, tint, tint_falloff, clear_scatter, .. } = *self;
                let tint = glam::Vec4::new(tint.r, tint.g, tint.b, tint.a).clamp(glam::Vec4::ZERO, glam::Vec4::ONE);
                Finish { falloff, tint, tint_falloff, clears_scatter: clear_scatter }
            }
        }
    };
}
pub(super) use marker_api;

/// Where a node is.
struct Location {
    /// In the frame of the nearest pin above it, or else the planet's. It never goes through a global
    /// transform where it can help it, since that is rounded to half a metre on an Earth.
    pose: DAffine3,
    carrier: Option<Id>,
    /// Whether other nodes' transforms have a part in it.
    is_nested: bool,
    /// Whether it stays behind when the planet moves.
    is_loose: bool,
}

fn locate(node: &Gd<Node3D>, host: &Host) -> Location {
    let (mut location, mut at) =
        (Location { pose: DAffine3::IDENTITY, carrier: None, is_nested: false, is_loose: false }, node.clone());
    loop {
        location.pose = to_affine(at.get_transform()) * location.pose;
        match at.get_parent_node_3d().map(Gd::try_cast::<CelestialPin>) {
            None => return Location { pose: host.pose().to_local * location.pose, is_loose: true, ..location },
            Some(Ok(pin)) => return Location { carrier: Some(id_of(&pin)), ..location },
            Some(Err(parent)) if parent.instance_id() == host.planet.instance_id() => return location,
            Some(Err(parent)) => (at, location.is_nested) = (parent, true),
        }
    }
}

/// A node that has a [`Mark`], and the methods of [`marker_api`].
pub trait Marker: WithBaseField + Inherits<Node3D> {
    fn mark(&mut self) -> &mut Mark;

    /// `None` while it is to do nothing.
    fn design(&mut self) -> Option<Design>;

    fn node(&self) -> Gd<Node3D> {
        self.to_gd().upcast()
    }

    fn notice(&mut self, notification: Node3DNotification) {
        match notification {
            Node3DNotification::ENTER_TREE => {
                let mut node = self.node();
                node.set_notify_local_transform(true);
                self.mark().host = Host::above(&node);
                self.mark().watched = self.mark().host.iter().flat_map(|host| host.enrol(&node)).collect();
                self.redesign(true);
            }
            Node3DNotification::EXIT_TREE => {
                let (id, Mark { host, watched, .. }) = (id_of(&self.node()), std::mem::take(self.mark()));
                let _may_be_called_back = self.base_mut();
                host.inspect(|host| host.dismiss(id, watched));
            }
            Node3DNotification::LOCAL_TRANSFORM_CHANGED | Node3DNotification::TRANSFORM_CHANGED => self.post(),
            _ => {}
        }
    }

    /// To be called with whether a property has changed.
    fn redesign(&mut self, has_changed: bool) {
        if !has_changed || !self.node().is_inside_tree() {
            return;
        }
        if godot::sys::is_main_thread() {
            self.mark().design = self.design().map(Arc::new);
            self.post();
            warnings::refresh(&self.node());
        } else {
            self.node().call_deferred("_refresh", &[]);
        }
    }

    fn post(&mut self) {
        let (mut node, design) = (self.node(), self.mark().design.clone());
        let Some(host) = self.mark().host.clone() else { return };
        if !godot::sys::is_main_thread() {
            return self.redesign(true);
        }
        let (id, Location { pose, carrier, is_nested, is_loose }) = (id_of(&node), locate(&node, &host));
        // Halfway through an origin shift, it and the planet are out of step. It is refreshed afterward.
        if is_loose && is_keeping_in_place() {
            return;
        }
        // Otherwise it is spared a notification for each move of the planet.
        if is_nested {
            node.set_notify_transform(true);
        }
        let _may_be_called_back = self.base_mut();
        host.edit(|state| {
            state.site.plan(id, design.map(|design| Plan { design, carrier, pose }));
            _ = if is_loose { state.loose_stamps.insert(id) } else { state.loose_stamps.remove(&id) };
        });
    }
}
