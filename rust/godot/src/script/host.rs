//! What every resource that a script extends does alike.

use godot::obj::{Bounds, WithBaseField, bounds};
use godot::prelude::*;
use parking_lot::Mutex;

use super::{Exports, gate};

/// Its class has the method `_on_export_changed`, which calls the function here.
pub trait Host: WithBaseField<Base = Resource> + Inherits<Resource> + Bounds<Declarer = bounds::DeclUser> {
    fn exports(&self) -> &Mutex<Exports>;
}

/// Makes `host` emit `changed` as soon as its script is replaced.
pub fn watch_script(host: &Gd<Resource>) {
    let (mut host, on_changed) = (host.clone(), host.callable("emit_changed"));
    if !host.is_connected("script_changed", &on_changed) {
        host.connect("script_changed", &on_changed);
    }
}

/// Compares the script's exports with what they last were. Returns whether they differ.
pub fn have_exports_changed<T: Host>(host: &mut Gd<T>) -> bool {
    let resource = host.clone().upcast::<Resource>();
    let mut exports = std::mem::take(&mut *host.bind().exports().lock());
    let have_changed = exports.have_changed(&resource, || resource.callable("_on_export_changed"));
    *host.bind().exports().lock() = exports;
    have_changed
}

pub fn on_export_changed(host: Gd<impl Host>) {
    // A script that sets up its noise while it makes ground is not asking for a rebake.
    if !gate::is_in_script() {
        host.upcast::<Resource>().emit_changed();
    }
}
