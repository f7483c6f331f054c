//! One drag of the brush, which is one step of the editor's undo.

use godot::classes::{Camera3D, EditorInterface};
use godot::prelude::*;

use super::toolbar::{Brush, Tool};

/// A point of the ground, in the world.
#[derive(Clone, Copy)]
pub struct Spot {
    position: Vector3,
    normal: Vector3,
}

fn cast(terrain: &Gd<Node3D>, from: Vector3, to: Vector3) -> Option<Spot> {
    let hit: VarDictionary = terrain.clone().call("raycast", vslice![from, to]).try_to().ok()?;
    Some(Spot { position: hit.get("position")?.to(), normal: hit.get("normal")?.to() })
}

fn upright(up: Vector3) -> Basis {
    Basis::from_quaternion(Quaternion::from_rotation_arc(Vector3::UP, up.normalized()))
}

impl Spot {
    pub fn under(terrain: &Gd<Node3D>, camera: &Gd<Camera3D>, mouse: Vector2) -> Option<Spot> {
        let from = camera.project_ray_origin(mouse);
        // A volume is drawn out to its view distance, and a planet however far away it is.
        let reach = terrain.get("view_distance").try_to::<real>().ok().filter(|&distance| distance > 0.0);
        let reach = reach.unwrap_or(camera.get_far()) + from.distance_to(terrain.get_global_position());
        cast(terrain, from, from + camera.project_ray_normal(mouse) * reach)
    }

    /// A closed line on the ground around it.
    pub fn ring(&self, terrain: &Gd<Node3D>, radius: real) -> Vec<Vector3> {
        const POINTS: usize = 32;
        let on_ground = |index: usize| {
            let turn = std::f32::consts::TAU * index as real / POINTS as real;
            let point = self.position + upright(self.normal) * Vector3::new(turn.cos(), 0.0, turn.sin()) * radius;
            cast(terrain, point + self.normal * radius, point - self.normal * radius)
                .map_or(point, |spot| spot.position)
        };
        (0..=POINTS).map(on_ground).collect()
    }
}

pub struct Stroke {
    terrain: Gd<Node3D>,
    edits: Gd<Object>,
    before: Variant,
    /// Where the brush first and last was.
    ends: Option<(Transform3D, Vector3)>,
}

impl Stroke {
    pub fn begin(terrain: Gd<Node3D>) -> Stroke {
        let mut edits: Gd<Object> = terrain.get("edits").to();
        let before = edits.call("snapshot", &[]);
        edits.call("begin_stroke", &[]);
        Stroke { terrain, edits, before, ends: None }
    }

    pub fn extend(&mut self, brush: &Brush, spot: Spot) {
        let is_planet = self.terrain.has_method("up_at");
        let up = if is_planet {
            self.terrain.call("up_at", vslice![spot.position]).to()
        } else {
            self.terrain.get_global_basis().col_b()
        };
        let mut at = Transform3D::new(upright(up), spot.position);
        let (first, last) = self.ends.unwrap_or((at, at.origin));
        if brush.tool == Tool::Flatten {
            at = Transform3D::new(
                first.basis,
                Plane::from_point_normal(first.origin, first.basis.col_b().normalized()).project(at.origin),
            );
        }
        // A brush that landed on its own work would climb toward the camera, or bore away from it.
        let spacing = if matches!(brush.tool, Tool::Add | Tool::Dig) { 1.1 * brush.reach } else { 0.4 * brush.radius };
        let distance = at.origin.distance_to(last);
        if self.ends.is_none() || distance >= spacing {
            // Past a ridge the mouse lands far away, and the air in between is not part of the stroke.
            let from = if distance < 8.0 * brush.reach { last } else { at.origin };
            self.terrain.call("sweep_brush", vslice![brush.resource, from, at]);
            self.ends = Some((first, at.origin));
        }
    }

    pub fn cancel(mut self) {
        self.edits.call("cancel_stroke", &[]);
    }

    pub fn finish(mut self) {
        self.edits.call("end_stroke", &[]);
        let history = EditorInterface::singleton().get_editor_undo_redo().filter(|_| self.terrain.is_instance_valid());
        let Some(mut history) = history else { return };
        let after = self.edits.call("snapshot", &[]);
        history.create_action_ex("Sculpt").custom_context(&self.terrain).done();
        history.add_do_method(&self.edits, "restore", &[after]);
        history.add_undo_method(&self.edits, "restore", &[self.before]);
        history.commit_action_ex().execute(false).done();
    }
}
