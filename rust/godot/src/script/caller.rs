//! Calls a script's methods from the threads that it allows, and checks what comes back.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use celestial_core::Error;
use godot::classes::Engine;
use godot::meta::PackedElement;
use godot::prelude::*;
use parking_lot::Mutex;

use super::copy::{Copier, ResourceCopy};
use super::gate::{self, Refusal};

/// A resource's `thread_safe`, which its callers check once they are through the gate, and its copies for workers.
#[derive(Default)]
pub struct ThreadSafety {
    is_enabled: Arc<AtomicBool>,
    copier: Copier,
}

impl ThreadSafety {
    pub fn set(&self, is_enabled: bool) {
        self.is_enabled.store(is_enabled, Ordering::Relaxed);
    }

    /// The editor reloads the other scripts that this one calls whenever they are saved.
    fn allows_workers(&self) -> bool {
        self.is_enabled.load(Ordering::Relaxed) && !Engine::singleton().is_editor_hint()
    }

    /// Why the script of `object` runs on the main thread although it is `thread_safe`.
    pub fn get_warning(&self, object: &Gd<Resource>) -> Option<String> {
        let cause = self.copier.get_error().filter(|_| self.allows_workers())?;
        let name = name_of(object);
        Some(format!(
            "{name} is `thread_safe`, but runs on the main thread. It cannot be copied for workers, as {cause}."
        ))
    }
}

fn name_of(object: &Gd<Resource>) -> String {
    let script = object.get_script().map(|script| script.get_path()).filter(|path| !path.is_empty());
    format!("{} ({})", object.get_class(), script.map_or("a script with no file".into(), |path| path.to_string()))
}

fn script_of(object: &Gd<Resource>) -> Option<InstanceId> {
    object.get_script().map(|script| script.instance_id())
}

fn type_name(value: &Variant) -> String {
    godot::global::type_string(value.get_type().ord().into()).to_string()
}

/// Why the script of `object` cannot be run, if it needs one of `methods`.
pub fn script_problem(object: &Gd<Resource>, methods: &[&str]) -> Option<String> {
    if Engine::singleton().is_editor_hint() && !object.get_script()?.is_tool() {
        return Some(format!(
            "{} cannot run in the editor. Put `@tool` on its first line, and reopen the scene.",
            name_of(object)
        ));
    }
    let is_defined = methods.iter().any(|method| object.has_method(*method));
    (!is_defined).then(|| format!("{} must define `{}`.", name_of(object), methods.join("` or `")))
}

pub struct Caller {
    object: Gd<Resource>,
    pub name: Arc<str>,
    script: Option<InstanceId>,
    is_thread_safe: Arc<AtomicBool>,
    /// What threads other than the main one call.
    worker_copy: Mutex<Option<Arc<ResourceCopy>>>,
    pub uses_workers: bool,
    has_worked: AtomicBool,
    /// Why its first call failed. It is not called again then, so that the engine prints one error.
    first_failure: Mutex<Option<Error>>,
}

// SAFETY: the handle's reference count is atomic, and `Caller::enter` keeps the script to the threads that it allows.
unsafe impl Send for Caller {}
// SAFETY: likewise.
unsafe impl Sync for Caller {}

impl Caller {
    pub fn new(object: Gd<Resource>, safety: &ThreadSafety, needs_workers: bool) -> Caller {
        let copy = (needs_workers && safety.allows_workers()).then(|| safety.copier.copy_resource(&object)).flatten();
        Caller {
            name: name_of(&object).into(),
            script: script_of(&object),
            object,
            is_thread_safe: safety.is_enabled.clone(),
            uses_workers: copy.is_some(),
            worker_copy: Mutex::new(copy.map(Arc::new)),
            has_worked: false.into(),
            first_failure: Mutex::new(None),
        }
    }

    /// Gives workers the script's current member values. Returns false if it can no longer be copied.
    #[expect(clippy::arc_with_non_send_sync, reason = "`Caller` is `Send` and `Sync`")]
    pub fn update_copy(&self, safety: &ThreadSafety) -> bool {
        if !self.uses_workers {
            return true;
        }
        let Some(copy) = safety.copier.copy_resource(&self.object) else { return false };
        let _old_copy = self.worker_copy.lock().replace(Arc::new(copy));
        true
    }

    /// Runs `work`, which may call the script, if this thread may. No borrow of the object must be held.
    pub fn enter<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let name = &self.name;
        let checked = || {
            let is_barred = !godot::sys::is_main_thread() && !self.is_thread_safe.load(Ordering::Relaxed);
            if is_barred && self.uses_workers {
                return Err(Error::cancelled("`thread_safe` has been turned off"));
            } else if is_barred {
                return Err(Error::source(format!(
                    "{name} is not `thread_safe`, so only the main thread may ask about its ground"
                )));
            }
            if self.has_worked.load(Ordering::Relaxed) {
                return work();
            }
            let mut first_failure = self.first_failure.lock();
            let result = first_failure.clone().map_or_else(work, Err);
            self.has_worked.store(result.is_ok(), Ordering::Relaxed);
            *first_failure = result.as_ref().err().cloned();
            result
        };
        gate::pass(self.object.instance_id_unchecked(), checked).unwrap_or_else(|refusal| match refusal {
            Refusal::Closed => Err(Error::cancelled("the engine is quitting")),
            Refusal::Reentered => Err(Error::source(format!("{name} asked about the ground that it is making"))),
        })
    }

    /// Nil if the script failed with an error, which the engine has printed.
    pub fn call(&self, method: &str, arguments: &[Variant]) -> Result<Variant, Error> {
        let copy = (!godot::sys::is_main_thread()).then(|| self.worker_copy.lock().clone()).flatten();
        let mut target = copy.as_ref().map_or_else(|| self.object.clone().upcast(), |copy| copy.resource());
        target.try_call(method, arguments).map_err(|_| {
            if copy.is_none() && script_of(&self.object) != self.script {
                return Error::cancelled("the script has been replaced");
            }
            let types: Vec<_> = arguments.iter().map(type_name).collect();
            Error::source(format!("{}: the arguments of `{method}` must be ({})", self.name, types.join(", ")))
        })
    }

    /// Calls a method that must return a packed array of `count` values.
    pub fn call_for<T: PackedElement>(
        &self,
        method: &str,
        arguments: &[Variant],
        count: usize,
    ) -> Result<PackedArray<T>, Error> {
        let (value, name) = (self.call(method, arguments)?, &self.name);

        let wanted = PackedArray::<T>::new().to_variant();
        // The bindings would turn any type into an array, and what is not a number into 0.
        let fault = match (value.get_type() == wanted.get_type()).then(|| value.to::<PackedArray<T>>()) {
            Some(array) if array.len() == count => return Ok(array),
            Some(array) if !array.is_empty() => format!("returned {} values", array.len()),
            None if value.get_type() == VariantType::OBJECT => "awaited, or returned an object".into(),
            None if !value.is_nil() => format!("returned the type {}", type_name(&value)),
            _ => "stopped on a script error, or returned nothing".into(),
        };
        let wanted = type_name(&wanted);
        Err(Error::source(format!(
            "{name}: `{method}` {fault}, but must return a {wanted} of length {count}, like its input"
        )))
    }
}
