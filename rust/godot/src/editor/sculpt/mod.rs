//! Sculpting in the editor, for any node that takes brushes. It makes the same calls that a game would.

mod stroke;
mod toolbar;

use godot::classes::editor_plugin::{AfterGuiInput, CustomControlContainer};
use godot::classes::{
    Camera3D, Control, EditorPlugin, IEditorPlugin, InputEvent, InputEventKey, InputEventMouse, InputEventMouseButton,
};
use godot::global::{Key, MouseButton};
use godot::prelude::*;

use stroke::{Spot, Stroke};
use toolbar::{HIGHLIGHT, Toolbar};

#[derive(GodotClass)]
#[class(base = EditorPlugin, init, tool, internal)]
struct CelestialSculptPlugin {
    toolbar: Option<Toolbar>,
    terrain: Option<Gd<Node3D>>,
    stroke: Option<Stroke>,
    /// The brush's outline on the ground, and the camera that the mouse is over.
    ring: Option<(Vec<Vector3>, Gd<Camera3D>)>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for CelestialSculptPlugin {
    fn ready(&mut self) {
        let toolbar = Toolbar::new();
        self.base_mut().add_control_to_container(CustomControlContainer::SPATIAL_EDITOR_MENU, &toolbar.root);
        self.toolbar = Some(toolbar);
    }

    fn exit_tree(&mut self) {
        if let Some(toolbar) = self.toolbar.take().filter(|toolbar| toolbar.root.is_instance_valid()) {
            self.base_mut().remove_control_from_container(CustomControlContainer::SPATIAL_EDITOR_MENU, &toolbar.root);
            toolbar.root.free();
        }
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        object.is_class("Node3D") && object.has_method("sweep_brush")
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        self.stroke.take().into_iter().for_each(Stroke::finish);
        (self.terrain, self.ring) = (object.and_then(|object| object.try_cast().ok()), None);
    }

    fn make_visible(&mut self, is_visible: bool) {
        self.toolbar.iter_mut().for_each(|toolbar| toolbar.root.set_visible(is_visible));
    }

    fn forward_3d_gui_input(&mut self, camera: Option<Gd<Camera3D>>, event: Option<Gd<InputEvent>>) -> i32 {
        let is_taken = camera.zip(event).is_some_and(|(camera, event)| self.take(camera, event));
        self.base().update_overlays();
        if is_taken { AfterGuiInput::STOP.ord() } else { AfterGuiInput::PASS.ord() }
    }

    fn forward_3d_draw_over_viewport(&mut self, overlay: Option<Gd<Control>>) {
        let Some((mut overlay, (ring, camera))) = overlay.zip(self.ring.as_ref()) else { return };
        let is_its_viewport =
            camera.is_instance_valid() && overlay.get_parent().is_some_and(|viewport| viewport.is_ancestor_of(camera));
        if is_its_viewport && !ring.iter().any(|&point| camera.is_position_behind(point)) {
            let points: PackedVector2Array = ring.iter().map(|&point| camera.unproject_position(point)).collect();
            for (color, width) in [(Color::BLACK.with_alpha(0.5), 4.0), (HIGHLIGHT, 2.0)] {
                overlay.draw_polyline_ex(&points, color).width(width).antialiased(true).done();
            }
        }
    }
}

impl CelestialSculptPlugin {
    /// Returns whether the event was for the brush.
    fn take(&mut self, camera: Gd<Camera3D>, event: Gd<InputEvent>) -> bool {
        if event
            .clone()
            .try_cast::<InputEventKey>()
            .is_ok_and(|key| key.is_pressed() && key.get_keycode() == Key::ESCAPE)
        {
            return self.stroke.take().map(Stroke::cancel).is_some();
        }
        let Ok(mouse) = event.try_cast::<InputEventMouse>() else { return false };
        let left = mouse
            .clone()
            .try_cast::<InputEventMouseButton>()
            .ok()
            .filter(|button| button.get_button_index() == MouseButton::LEFT);
        if left.as_ref().is_some_and(|button| !button.is_pressed()) {
            return self.stroke.take().map(Stroke::finish).is_some();
        }
        self.ring = None;
        let terrain = self.terrain.clone().filter(|terrain| terrain.is_instance_valid() && terrain.is_inside_tree());
        let brush = self
            .toolbar
            .as_ref()
            .and_then(|toolbar| toolbar.brush(mouse.is_command_or_control_pressed(), mouse.is_shift_pressed()));
        // Alt and the left button orbit, in some navigation schemes.
        let Some((terrain, brush)) = terrain.zip(brush).filter(|_| !mouse.is_alt_pressed()) else { return false };
        let spot = Spot::under(&terrain, &camera, mouse.get_position());
        self.ring = spot.map(|spot| (spot.ring(&terrain, brush.radius), camera));
        if left.is_some() && spot.is_some() {
            self.stroke.take().into_iter().for_each(Stroke::finish);
            self.stroke = Some(Stroke::begin(terrain));
        }
        if let Some((stroke, spot)) = self.stroke.as_mut().zip(spot) {
            stroke.extend(&brush, spot);
        }
        self.stroke.is_some()
    }
}
