//! Staying connected to another object's signal for as long as it is held.

use godot::classes::object::ConnectFlags;
use godot::prelude::*;

/// Stores a resource, and moves `on_changed` from the old one's `changed` signal to its own.
pub fn relay<T: Inherits<Resource>>(field: &mut Option<Gd<T>>, value: Option<Gd<T>>, on_changed: &Callable) {
    if let Some(old) = std::mem::replace(field, value) {
        old.upcast::<Resource>().disconnect("changed", on_changed);
    }
    if let Some(new) = field.clone() {
        // One resource may be in several of an owner's fields.
        new.upcast::<Resource>().connect_flags("changed", on_changed, ConnectFlags::REFERENCE_COUNTED);
    }
}

/// Signals connected to an object's methods until this is dropped.
#[derive(Default)]
pub struct Connections(Vec<(Gd<Object>, &'static str, Callable)>);

impl Connections {
    pub fn add(&mut self, mut source: Gd<Object>, signal: &'static str, handler: Callable) {
        if !source.is_connected(signal, &handler) {
            source.connect(signal, &handler);
            self.0.push((source, signal, handler));
        }
    }
}

impl Drop for Connections {
    fn drop(&mut self) {
        for (source, signal, handler) in &mut self.0 {
            if source.is_instance_valid() && source.is_connected(*signal, &*handler) {
                source.disconnect(*signal, &*handler);
            }
        }
    }
}
