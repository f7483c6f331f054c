//! Outlines a stamp in the editor, where it would otherwise have nothing to click on.

use godot::classes::{EditorNode3DGizmo, EditorNode3DGizmoPlugin, IEditorNode3DGizmoPlugin};
use godot::prelude::*;

use crate::nodes::CelestialStamp;

const MATERIAL: &str = "outline";

#[derive(GodotClass)]
#[class(base = EditorNode3DGizmoPlugin, init, tool, internal)]
pub struct CelestialStampGizmo {
    base: Base<EditorNode3DGizmoPlugin>,
}

impl CelestialStampGizmo {
    pub fn create() -> Gd<EditorNode3DGizmoPlugin> {
        let mut plugin = Self::new_gd().upcast::<EditorNode3DGizmoPlugin>();
        plugin.create_material_ex(MATERIAL, Color::from_rgb(1.0, 0.75, 0.3)).on_top(true).done();
        plugin
    }
}

#[godot_api]
impl IEditorNode3DGizmoPlugin for CelestialStampGizmo {
    fn get_gizmo_name(&self) -> GString {
        "CelestialStamp".into()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| node.try_cast::<CelestialStamp>().is_ok())
    }

    fn redraw(&mut self, gizmo: Option<Gd<EditorNode3DGizmo>>) {
        let Some(mut gizmo) = gizmo else { return };
        gizmo.clear();
        let stamp = gizmo.get_node_3d().and_then(|node| node.try_cast::<CelestialStamp>().ok());
        let lines = stamp.map(|stamp| stamp.bind().guide_lines()).filter(|lines| !lines.is_empty());
        let material = self.base_mut().get_material_ex(MATERIAL).gizmo(&gizmo).done();
        if let Some((lines, material)) = lines.zip(material) {
            gizmo.add_lines(&lines, &material);
            gizmo.add_collision_segments(&lines);
        }
    }
}
