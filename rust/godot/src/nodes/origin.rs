//! A floating origin.

use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{Engine, PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;

use super::planet::placing::shift_with_pins;
use crate::physics::shift_world;
use crate::scene::{register_origin, unregister_origin};
use crate::util::checks::set_clamped;
use crate::util::convert::widen;
use crate::util::warnings;
use crate::util::weak_node::WeakNode;

/// Keeps `target` near the world's origin, by moving all of its own children together.
///
/// Put the planets, the player and everything else that has a place under it. Planets are moved in
/// doubles, so that an Earth stays exact however often it shifts. Bodies keep their velocities.
#[derive(GodotClass)]
#[class(base = Node3D, init, tool)]
pub struct CelestialOrigin {
    /// What is kept near the origin: usually the player or the camera. It must be under this node.
    #[export]
    #[var(get, set)]
    target: PhantomVar<Option<Gd<Node3D>>>,

    /// How far the target may stray before the world shifts.
    #[export(range = (1.0, 10000.0, 1.0, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1000.0)]
    threshold: f64,

    target_node: WeakNode,
    has_warned: bool,
    base: Base<Node3D>,
}

const STRAY_TARGET: &str = "Set `target` to the player or the camera, and make that a descendant of this node.";

#[godot_api]
impl INode3D for CelestialOrigin {
    fn enter_tree(&mut self) {
        register_origin();
        self.base().get_tree().connect("physics_frame", &self.base().callable("_on_physics_frame"));
    }

    fn exit_tree(&mut self) {
        unregister_origin();
        self.base().get_tree().disconnect("physics_frame", &self.base().callable("_on_physics_frame"));
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.sound_target().is_none().then(|| GString::from(STRAY_TARGET)).into_iter().collect()
    }
}

#[godot_api]
impl CelestialOrigin {
    /// Emitted after `offset` has been added to the position of everything under this node. Add it to
    /// any global position that the game keeps for itself.
    #[signal]
    fn shifted(offset: Vector3);

    #[func]
    fn get_target(&self) -> Option<Gd<Node3D>> {
        self.target_node.upgrade()
    }

    #[func]
    fn set_target(&mut self, value: Option<Gd<Node3D>>) {
        (self.target_node, self.has_warned) = (WeakNode::new(value), false);
        warnings::refresh(&self.base());
    }

    #[func]
    fn set_threshold(&mut self, value: f64) {
        set_clamped(&mut self.threshold, "CelestialOrigin.threshold", value, 1.0..=1e9);
    }

    /// Shifts the world now, so that the global `point` comes to within a metre of the origin. Call it before
    /// placing something far away, and then work the place out again: it is exact only once it is near.
    #[func(gd_self)]
    fn recenter(this: Gd<Self>, point: Vector3) {
        if !point.is_finite() || !this.is_inside_tree() || !godot::sys::is_main_thread() {
            godot_error!(
                "CelestialOrigin.recenter needs a finite point, the scene tree and the main thread. It got {point}."
            );
            return;
        }
        // Whole metres are added to a nearby position without rounding.
        let (mut origin, offset) = (this.upcast::<Node3D>(), -point.round());
        shift_with_pins(|| shift_world(&origin, widen(offset), || move_descendants(&origin, offset)));
        origin.emit_signal("shifted", vslice![offset]);
    }

    #[func(gd_self)]
    fn _on_physics_frame(mut this: Gd<Self>) {
        if Engine::singleton().is_editor_hint() {
            return;
        }
        let (target, threshold) = (this.bind().sound_target(), this.bind().threshold);
        let is_stray = target.is_none() && this.bind().get_target().is_some_and(|target| target.is_inside_tree());
        if is_stray && !std::mem::replace(&mut this.bind_mut().has_warned, true) {
            godot_warn!("{}: {STRAY_TARGET}", this.get_name());
        }
        let position = target.map(|target| target.get_global_position());
        if let Some(position) =
            position.filter(|position| position.is_finite() && f64::from(position.length()) > threshold)
        {
            Self::recenter(this, position);
        }
    }
}

impl CelestialOrigin {
    fn sound_target(&self) -> Option<Gd<Node3D>> {
        self.get_target().filter(|target| self.base().is_ancestor_of(target))
    }
}

fn move_descendants(origin: &Gd<Node3D>, offset: Vector3) {
    let found = origin.find_children_ex("*").type_("Node3D").owned(false).done();
    let nodes: Vec<Gd<Node3D>> = found.iter_shared().map(Gd::cast).collect();
    for mut node in nodes.iter().cloned() {
        // The rest move with their parents.
        match node.get_parent_node_3d() {
            Some(parent) if parent != *origin => {}
            parent => {
                let local = parent.map_or(offset, |parent| parent.get_global_basis().inverse() * offset);
                let position = node.get_position() + local;
                node.set_position(position);
            }
        }
    }
    let mut server = PhysicsServer3D::singleton();
    for mut node in nodes {
        node.force_update_transform();
        let body = node.clone().try_cast::<PhysicsBody3D>().map(|body| body.get_rid()).ok();
        // A kinematic body would sweep to its new place, and fling whatever it touches.
        if let Some(body) = body.filter(|&body| server.body_get_mode(body) == BodyMode::KINEMATIC) {
            server.body_set_mode(body, BodyMode::STATIC);
            server.body_set_state(body, BodyState::TRANSFORM, &node.get_global_transform().to_variant());
            server.body_set_mode(body, BodyMode::KINEMATIC);
        }
    }
    origin.clone().reset_physics_interpolation();
}
