//! The base class of fields written in a script.

use std::sync::{Arc, Weak};

use celestial_core::Error;
use celestial_core::sdf::{Field, Function, Matter, Source};
use glam::DVec3;
use godot::meta::PackedElement;
use godot::prelude::*;
use parking_lot::Mutex;

use super::{FieldResource, emit_changed_in, matter_of, refreshed_region, void};
use crate::script::host::{self, Host};
use crate::script::{Caller, Exports, ThreadSafety, script_problem};
use crate::util::checks::set;
use crate::util::convert::{narrow, to_region};

const DISTANCE: &str = "_distance";
const PLAIN: Color = Color::from_rgb(0.8, 0.8, 0.8);

struct Script {
    caller: Caller,
    has_material: bool,
    has_color: bool,
}

impl Script {
    fn ask<T: PackedElement>(&self, method: &str, points: &[DVec3]) -> Result<PackedArray<T>, Error> {
        let packed = PackedVector3Array::from(points.iter().map(|&point| narrow(point)).collect::<Vec<_>>().as_slice());
        self.caller.enter(|| self.caller.call_for(method, vslice![packed], points.len()))
    }
}

impl Source for Script {
    fn is_thread_safe(&self) -> bool {
        self.caller.uses_workers
    }

    fn distances(&self, points: &[DVec3]) -> Result<Vec<f32>, Error> {
        Ok(self.ask::<f32>(DISTANCE, points)?.as_slice().to_vec())
    }

    fn only_matter(&self) -> Option<Matter> {
        (!self.has_material && !self.has_color).then(|| matter_of(0, PLAIN))
    }

    fn matter(&self, points: &[DVec3]) -> Result<Vec<Matter>, Error> {
        let ids = self.has_material.then(|| self.ask::<i32>("_material", points)).transpose()?.unwrap_or_default();
        let colors = self.has_color.then(|| self.ask::<Color>("_color", points)).transpose()?.unwrap_or_default();
        let (ids, colors) = (ids.as_slice(), colors.as_slice());
        let matter =
            |index| matter_of(ids.get(index).map_or(0, |&id: &i32| id.into()), *colors.get(index).unwrap_or(&PLAIN));
        Ok((0..points.len()).map(matter).collect())
    }
}

/// Shapes a volume from a script that extends it. Its plain `@export` values are live.
///
/// Define `_distance(points: PackedVector3Array) -> PackedFloat32Array`, negative in rock. It need not be
/// a true distance. Optionally define `_material(points) -> PackedInt32Array` and
/// `_color(points) -> PackedColorArray`. Points are in the volume's frame. To see it in the editor,
/// the script needs `@tool`.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialField {
    /// Runs the script on several threads at once, and lets any thread query the volume. Those threads run a
    /// copy of the field, which is made each time it emits `changed`, and must change nothing that they share.
    /// In the editor it stays on the main thread.
    #[export]
    #[var(set)]
    thread_safe: bool,

    safety: ThreadSafety,
    exports: parking_lot::Mutex<Exports>,
    /// Handed out until the script changes, which tells a volume that it has not. Weak, as it holds this.
    current: Mutex<Weak<Function<Script>>>,
    base: Base<Resource>,
}

impl Host for CelestialField {
    fn exports(&self) -> &parking_lot::Mutex<Exports> {
        &self.exports
    }
}

#[godot_dyn]
impl FieldResource for CelestialField {
    fn field(&self, _: Vec<Arc<dyn Field>>) -> Result<Arc<dyn Field>, Error> {
        let (object, mut current) = (self.to_gd().upcast::<Resource>(), self.current.lock());
        if let Some(field) = current.upgrade() {
            return Ok(field);
        } else if object.get_script().is_none() {
            return Ok(void());
        } else if let Some(problem) = script_problem(&object, &[DISTANCE]) {
            return Err(Error::source(problem));
        }
        let (has_material, has_color) = (object.has_method("_material"), object.has_method("_color"));
        let field =
            Arc::new(Function(Script { caller: Caller::new(object, &self.safety, true), has_material, has_color }));
        *current = Arc::downgrade(&field);
        Ok(field)
    }

    fn get_warning(&self) -> Option<String> {
        self.safety.get_warning(&self.to_gd().upcast())
    }
}

impl CelestialField {
    /// Handlers run in the order of their connection, and this one must come before any that asks for the field.
    pub(super) fn hear_own_changes(this: Gd<Self>) {
        let (handler, mut resource) = (this.callable("_on_changed"), this.upcast::<Resource>());
        host::watch_script(&resource);
        if !resource.is_connected("changed", &handler) {
            resource.connect("changed", &handler);
        }
    }
}

#[godot_api]
impl CelestialField {
    /// Remeshes the chunks that read the field in `region`, which is in the volume's frame.
    /// `emit_changed()` remeshes all of them. Either may be called from any thread.
    #[func(gd_self)]
    fn refresh(this: Gd<Self>, region: Aabb) {
        let mut this: Gd<Resource> = this.upcast();
        match to_region(region) {
            None => godot_error!("CelestialField.refresh needs a finite region, not {region}."),
            Some(region) if godot::sys::is_main_thread() => emit_changed_in(&mut this, region),
            Some(_) => drop(this.call_deferred("refresh", vslice![region])),
        }
    }

    #[func]
    fn set_thread_safe(&mut self, value: bool) {
        if set(&mut self.thread_safe, value) {
            self.safety.set(value);
            self.base_mut().emit_changed();
        }
    }

    #[func(gd_self)]
    fn _on_export_changed(this: Gd<Self>) {
        host::on_export_changed(this);
    }

    #[func]
    fn _on_changed(&self) {
        let field = self.current.lock().upgrade();
        if refreshed_region().is_none() {
            *self.current.lock() = Weak::new();
        } else if field.is_some_and(|field| !field.0.caller.update_copy(&self.safety)) {
            self.to_gd().call_deferred("emit_changed", &[]);
        }
    }
}
