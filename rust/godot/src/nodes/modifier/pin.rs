//! The `CelestialPin` node.

use celestial_core::planet::modifier::{Flaw, Place};
use godot::classes::Engine;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::warning;
use crate::nodes::planet::placing::{Host, id_of, is_keeping_in_place};
use crate::util::checks::set_clamped;
use crate::util::convert::rigid;
use crate::util::warnings;

/// What the pin works out for itself, and so is neither shown nor saved.
const DERIVED: [&str; 9] = [
    "transform",
    "position",
    "rotation",
    "quaternion",
    "basis",
    "scale",
    "rotation_edit_mode",
    "rotation_order",
    "top_level",
];
/// Some minutes of dragging.
const MOST_REMEMBERED: usize = 1 << 14;

/// Keeps itself and its children upright on a planet's ground, at a latitude and longitude.
///
/// Put it under a `Celestial`. It follows the ground as that changes, and the planet as that moves, to the
/// centimetre on an Earth. Dragging it, or setting its transform, slides it over the ground.
///
/// A pin with a stamp or a road among its descendants stands on the ground as it is before them, so
/// that it never chases its own levelling.
#[derive(GodotClass)]
#[class(base = Node3D, init, tool)]
pub struct CelestialPin {
    /// Degrees north of the equator. North is the planet's +Y.
    #[export_group(name = "Place")]
    #[export(range = (-90.0, 90.0, 0.00000001, suffix = "°"))]
    #[var(set)]
    latitude: f64,

    /// Degrees east of the planet's +Z.
    #[export(range = (-180.0, 180.0, 0.00000001, or_greater, or_less, suffix = "°"))]
    #[var(set)]
    longitude: f64,

    /// Metres above the ground.
    #[export(range = (-10.0, 100.0, 0.001, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    altitude: f64,

    /// Where its -Z points, in degrees clockwise from north.
    #[export(range = (-180.0, 180.0, 0.01, or_greater, or_less, suffix = "°"))]
    #[var(set)]
    heading: f64,

    /// Only while in a tree, under a planet.
    host: Option<Host>,
    /// Where it has been dragged from in the editor. An undo sets only the transform, which is too coarse to say.
    remembered: Vec<(Transform3D, Place)>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for CelestialPin {
    fn on_notification(&mut self, notification: Node3DNotification) {
        match notification {
            Node3DNotification::ENTER_TREE => self.enter(),
            Node3DNotification::EXIT_TREE => self.leave(),
            Node3DNotification::LOCAL_TRANSFORM_CHANGED if !is_keeping_in_place() => self.slide(),
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if DERIVED.contains(&property.property_name.to_string().as_str()) {
            property.usage = PropertyUsageFlags::NONE;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.get_warnings()
    }
}

#[godot_api]
impl CelestialPin {
    #[func]
    fn set_latitude(&mut self, value: f64) {
        if set_clamped(&mut self.latitude, "CelestialPin.latitude", value, -90.0..=90.0) {
            self.post();
        }
    }

    #[func]
    fn set_longitude(&mut self, value: f64) {
        if set_clamped(&mut self.longitude, "CelestialPin.longitude", value, -1e9..=1e9) {
            self.post();
        }
    }

    #[func]
    fn set_altitude(&mut self, value: f64) {
        if set_clamped(&mut self.altitude, "CelestialPin.altitude", value, -1e10..=1e10) {
            self.post();
        }
    }

    #[func]
    fn set_heading(&mut self, value: f64) {
        if set_clamped(&mut self.heading, "CelestialPin.heading", value, -1e9..=1e9) {
            self.post();
        }
    }

    /// What the editor shows beside the node: why it does nothing, and the remedy.
    #[func]
    fn get_warnings(&self) -> PackedStringArray {
        let flaw = self.host.as_ref().and_then(|host| host.read(|state| state.site.flaw(id_of(&self.base()))));
        let text = match flaw {
            Some(Flaw::OffTheGround) => Some("`altitude` takes it past the planet's centre. Raise it.".into()),
            _ => warning(&self.base(), self.host.as_ref(), ""),
        };
        text.iter().map(GString::from).collect()
    }
}

impl CelestialPin {
    fn place(&self) -> Place {
        Place { latitude: self.latitude, longitude: self.longitude, altitude: self.altitude, heading: self.heading }
    }

    fn enter(&mut self) {
        self.base_mut().set_notify_local_transform(true);
        self.host = Host::above(&self.to_gd());
        // A script may have given it a position in place of coordinates.
        if (self.latitude, self.longitude) == (0.0, 0.0) && self.base().get_position() != Vector3::ZERO {
            self.slide();
        }
        self.post();
        warnings::refresh(&self.base());
    }

    fn leave(&mut self) {
        let Some(host) = self.host.take() else { return };
        let node = self.base_mut();
        host.edit(|state| {
            state.site.remove_pin(id_of(&node));
            state.distant_pins.remove(&id_of(&node));
        });
    }

    fn post(&mut self) {
        let (Some(host), place) = (self.host.clone(), self.place()) else { return };
        // Placing it notifies it, which this guard allows.
        let node = self.base_mut();
        let is_distant = node.get_parent() != Some(host.planet.clone().upcast());
        host.edit(|state| {
            state.site.set_pin(id_of(&node), place);
            state.distant_pins.extend(is_distant.then(|| id_of(&node)));
        });
    }

    /// Takes a transform that was set from outside as a wish to be on the ground below it.
    fn slide(&mut self) {
        let Some(host) = self.host.clone().filter(|_| godot::sys::is_main_thread()) else { return };
        let (id, given) = (id_of(&self.base()), self.base().get_transform());
        let own = host.transform_of(id).map(|(transform, _)| transform);
        if own == Some(given) {
            return;
        }
        let is_on_planet = self.base().get_parent_node_3d() == Some(host.planet.clone().upcast());
        let pose = match is_on_planet {
            true => rigid(given),
            false => rigid(self.base().get_global_transform()).map(|pose| host.pose().to_local * pose),
        };
        let has_moved =
            own.is_none_or(|own| own.origin.distance_to(given.origin) > real::EPSILON * own.origin.length());
        let known = self.remembered.iter().rev().find(|(transform, _)| *transform == given).map(|(_, place)| *place);
        // Near the centre, where the editor puts what it resets or reparents, there is no ground below.
        let pose = pose.filter(|pose| pose.translation.length() > 0.01 * host.radius());
        if let Some(place) = known.or_else(|| Some(self.place().slid_to(&pose?, has_moved))) {
            if let Some(own) = own.filter(|_| Engine::singleton().is_editor_hint()) {
                self.remembered.drain(..self.remembered.len() / MOST_REMEMBERED * MOST_REMEMBERED / 2);
                self.remembered.push((own, self.place()));
            }
            (self.latitude, self.longitude, self.heading) = (place.latitude, place.longitude, place.heading);
            self.post();
        }
        let _may_be_notified = self.base_mut();
        host.place([id]);
    }
}
