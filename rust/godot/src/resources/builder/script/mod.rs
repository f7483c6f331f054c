//! The base class of builders written in a script.

mod request;
mod sampler;

use std::sync::Arc;
use std::time::Duration;

use celestial_core::planet::geometry::{Cap, Scope};
use celestial_core::planet::source::deferred::{Known, Remote};
use celestial_core::planet::source::sampled::Sampled;
use celestial_core::planet::source::{Sphere, Surface, Workplace};
use godot::prelude::*;

use super::{BUILDER_CLASSES, Builder, Fit, emit_changed_in, set_inner, surface_of};
use crate::script::host::{self, Host};
use crate::script::{Caller, Exports, ThreadSafety, script_problem};
use crate::util::checks::{set, set_clamped};
use crate::util::convert::widen;
use request::ScriptBaker;
use sampler::ScriptSampler;

const SYNC_METHOD: &str = "_height";
const ASYNC_METHOD: &str = "_bake_requested";

/// Shapes a planet from a script that extends it. Its plain `@export` values are live.
///
/// Define `_height(dirs: PackedVector3Array) -> PackedFloat32Array`, in metres above the radius, and
/// optionally `_color(dirs, heights) -> PackedColorArray` and `_normal(dirs, heights) -> PackedVector3Array`.
///
/// Or define `_bake_requested(requests: Array[CelestialBakeRequest]) -> void`, start the work, and
/// answer each request later. To see either in the editor, the script needs `@tool`.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialBuilder {
    /// Runs `_height`, `_color` and `_normal` on several threads at once, and lets any thread query the
    /// planet. Those threads run a copy of the builder, which is made each time it emits `changed`, and must
    /// change nothing that they share. In the editor the methods stay on the main thread.
    #[export]
    #[var(set)]
    thread_safe: bool,

    /// The ground of an async builder until its own has arrived. With none, that is the bare radius.
    #[export_group(name = "Async")]
    #[var(set, hint = RESOURCE_TYPE, hint_string = BUILDER_CLASSES, usage_flags = [DEFAULT])]
    fallback: Option<Gd<Resource>>,

    /// A request with no answer after this long has failed.
    #[export(range = (0.1, 120.0, 0.1, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 30.0)]
    request_timeout: f64,

    safety: ThreadSafety,
    exports: parking_lot::Mutex<Exports>,
    /// The last warning that was printed, so that a slider does not repeat it.
    warned: parking_lot::Mutex<Option<String>>,
    base: Base<Resource>,
}

impl Host for CelestialBuilder {
    fn exports(&self) -> &parking_lot::Mutex<Exports> {
        &self.exports
    }
}

#[godot_dyn]
impl Builder for CelestialBuilder {
    fn surface(&self, fit: &Fit) -> Arc<dyn Surface> {
        let object: Gd<Resource> = self.to_gd().upcast();
        host::watch_script(&object);
        if object.get_script().is_none() {
            return Arc::new(Sphere);
        } else if let Some(problem) = script_problem(&object, &[SYNC_METHOD, ASYNC_METHOD]) {
            return fit.broken(problem);
        }
        let caller = Caller::new(object.clone(), &self.safety, !self.is_async());
        if !self.is_async() {
            let (has_color, has_normal) = (object.has_method("_color"), object.has_method("_normal"));
            return Arc::new(Sampled {
                sampler: ScriptSampler { caller, has_color, has_normal },
                lattice: fit.lattice,
            });
        }
        let fallback = self.fallback.clone().map(|fallback| surface_of(Some(fallback), &fit.inner()));
        let is_refused = fallback.as_ref().is_some_and(|fallback| fallback.workplace() == Workplace::Remote);
        let warning =
            is_refused.then(|| format!("The `fallback` of {} is ignored: it must not be async too.", caller.name));
        let warning = warning.or_else(|| self.problem());
        if set(&mut *self.warned.lock(), warning.clone()) {
            warning.inspect(|warning| godot_warn!("{warning}"));
        }
        Arc::new(Remote {
            name: caller.name.clone(),
            baker: Box::new(ScriptBaker { caller, complaint: fit.complaint.clone() }),
            timeout: Duration::from_secs_f64(self.request_timeout),
            fallback: fallback.filter(|_| !is_refused),
            known: fit.known.clone().unwrap_or_else(|| Arc::new(Known::new(fit.lattice))),
        })
    }

    fn inner(&self) -> Option<Gd<Resource>> {
        self.fallback.clone()
    }

    fn problem(&self) -> Option<String> {
        let object: Gd<Resource> = self.to_gd().upcast();
        if object.get_script().is_none() {
            return Some(format!(
                "Give the CelestialBuilder a script that defines `{SYNC_METHOD}` or `{ASYNC_METHOD}`."
            ));
        }
        let both = || {
            format!(
                "A CelestialBuilder defines both `{SYNC_METHOD}` and `{ASYNC_METHOD}`, and so is async. Remove one."
            )
        };
        script_problem(&object, &[SYNC_METHOD, ASYNC_METHOD])
            .or_else(|| (self.is_async() && object.has_method(SYNC_METHOD)).then(both))
            .or_else(|| self.safety.get_warning(&object).filter(|_| !self.is_async()))
    }
}

impl CelestialBuilder {
    fn is_async(&self) -> bool {
        self.base().has_method(ASYNC_METHOD)
    }
}

#[godot_api]
impl CelestialBuilder {
    /// Rebakes the ground within `angle` degrees of `direction`, which is in the planet's frame.
    /// `emit_changed()` rebakes all of it. Either may be called from any thread.
    #[func(gd_self)]
    fn refresh(this: Gd<Self>, direction: Vector3, angle: f64) {
        let mut this: Gd<Resource> = this.upcast();
        let Some(axis) = widen(direction).try_normalize().filter(|_| angle >= 0.0) else {
            godot_error!(
                "CelestialBuilder.refresh needs a direction and an angle of 0 or more, not {direction} and {angle}."
            );
            return;
        };
        if godot::sys::is_main_thread() {
            emit_changed_in(&mut this, Scope::Caps(vec![Cap { axis, angle: angle.min(180.0).to_radians() }]));
        } else {
            this.call_deferred("refresh", vslice![direction, angle]);
        }
    }

    #[func]
    fn set_thread_safe(&mut self, value: bool) {
        if set(&mut self.thread_safe, value) {
            self.safety.set(value);
            self.base_mut().emit_changed();
        }
    }

    #[func]
    fn set_fallback(&mut self, value: Option<Gd<Resource>>) {
        if set_inner(self, |this| &mut this.fallback, "CelestialBuilder.fallback", value) {
            self.base_mut().emit_changed();
        }
    }

    #[func]
    fn set_request_timeout(&mut self, value: f64) {
        if set_clamped(&mut self.request_timeout, "CelestialBuilder.request_timeout", value, 0.001..=86_400.0) {
            self.base_mut().emit_changed();
        }
    }

    #[func(gd_self)]
    fn _on_export_changed(this: Gd<Self>) {
        host::on_export_changed(this);
    }
}
