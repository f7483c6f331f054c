//! Notices when a viewport is given another `World3D`, which sends no signal.

use std::collections::BTreeMap;

use godot::classes::Viewport;
use godot::prelude::*;

/// From each watched viewport to its world when last polled.
#[derive(Default)]
pub struct ViewportWatcher(BTreeMap<InstanceId, Option<InstanceId>>);

fn get_world_id(viewport: &Gd<Viewport>) -> Option<InstanceId> {
    viewport.find_world_3d().map(|world| world.instance_id())
}

impl ViewportWatcher {
    pub fn watch_viewport_of(&mut self, node: &Node) {
        if let Some(viewport) = node.get_viewport() {
            self.0.entry(viewport.instance_id()).or_insert_with(|| get_world_id(&viewport));
        }
    }

    /// Returns whether any viewport's world has changed since the last call.
    pub fn poll_changes(&mut self) -> bool {
        let mut has_changed = false;
        self.0.retain(|&id, world_id| {
            let Ok(viewport) = Gd::try_from_instance_id(id) else { return false };
            has_changed |= crate::util::checks::set(world_id, get_world_id(&viewport));
            true
        });
        has_changed
    }
}
