//! Private copies of a scripted resource. Workers run these, so the game may reload or replace the script at any time.

use godot::classes::{GDScript, Script};
use godot::prelude::*;
use parking_lot::Mutex;

pub struct ResourceCopy(Gd<Object>);

impl ResourceCopy {
    pub fn resource(&self) -> Gd<Object> {
        self.0.clone()
    }
}

impl Drop for ResourceCopy {
    /// A copy shares objects with its original, so its `NOTIFICATION_PREDELETE` handler must not free them.
    fn drop(&mut self) {
        self.0.set_script(None::<&Gd<Script>>);
    }
}

/// Copies one resource. Its script is compiled again only when the source code changes.
#[derive(Default)]
pub struct Copier {
    /// An instance of `copier.gd`.
    helper: Mutex<Option<Gd<Object>>>,
    last_error: Mutex<Option<String>>,
}

impl Copier {
    /// `None` if the script cannot be copied.
    pub fn copy_resource(&self, resource: &Gd<Resource>) -> Option<ResourceCopy> {
        // It is taken out of the lock while it runs the script's member initializers.
        let helper = self.helper.lock().take();
        let mut helper = helper.unwrap_or_else(create_helper);
        let copy = helper.call("copy_resource", &[resource.to_variant()]).try_to().ok().map(ResourceCopy);
        *self.last_error.lock() = copy.is_none().then(|| helper.get("error").to_string());
        *self.helper.lock() = Some(helper);
        copy
    }

    /// Why the last copy failed, if it did.
    pub fn get_error(&self) -> Option<String> {
        self.last_error.lock().clone()
    }
}

fn create_helper() -> Gd<Object> {
    let mut script = GDScript::new_gd();
    // The engine's script cache would keep a script that has a path alive until exit.
    script.set_path_cache("");
    script.set_source_code(include_str!("copier.gd"));
    script.reload();
    script.instantiate(&[]).to()
}
