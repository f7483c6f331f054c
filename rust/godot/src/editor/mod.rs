//! Help that only the editor gives. The plugin registers itself, so there is nothing to enable.

mod export;
mod sculpt;
mod stamp_gizmo;

use godot::classes::{EditorInterface, EditorNode3DGizmoPlugin, EditorPlugin, IEditorPlugin, Script};
use godot::prelude::*;

use crate::nodes::Celestial;

/// The editor's camera starts a few metres from the origin, which is deep inside a new planet.
/// Selecting the planet from there, as adding it does, takes the camera out to orbit.
#[derive(GodotClass)]
#[class(base = EditorPlugin, init, tool, internal)]
struct CelestialEditorPlugin {
    stamp_gizmo: Option<Gd<EditorNode3DGizmoPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl CelestialEditorPlugin {
    /// Saving reloads a script without a signal, and the builders that run it need one.
    #[func]
    fn _on_resource_saved(&self, resource: Gd<Resource>) {
        if let Ok(mut script) = resource.try_cast::<Script>() {
            script.call_deferred("emit_changed", &[]);
        }
    }
}

#[godot_api]
impl IEditorPlugin for CelestialEditorPlugin {
    fn enter_tree(&mut self) {
        let gizmo = self.stamp_gizmo.insert(stamp_gizmo::CelestialStampGizmo::create()).clone();
        self.base_mut().add_node_3d_gizmo_plugin(&gizmo);
    }

    fn exit_tree(&mut self) {
        self.stamp_gizmo.take().inspect(|gizmo| self.base_mut().remove_node_3d_gizmo_plugin(gizmo));
    }

    fn ready(&mut self) {
        let on_saved = self.base().callable("_on_resource_saved");
        self.base_mut().connect("resource_saved", &on_saved);
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        object.try_cast::<Celestial>().is_ok()
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        let Some(planet) = object.and_then(|object| object.try_cast::<Celestial>().ok()) else { return };
        let camera =
            EditorInterface::singleton().get_editor_viewport_3d().and_then(|viewport| viewport.get_camera_3d());
        let Some(mut camera) = camera.filter(|_| planet.is_inside_tree()) else { return };
        let (centre, radius) = (planet.get_global_position(), planet.bind().radius as real);
        if camera.get_global_position().distance_to(centre) < radius / 2.0 {
            let back = camera.get_global_basis().col_c();
            camera.set_global_position(centre + back * 2.2 * radius);
        }
    }
}
