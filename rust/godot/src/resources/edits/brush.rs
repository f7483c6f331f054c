//! The `CelestialBrush` resource, and the commands that nodes make of it.

use celestial_core::Error;
use celestial_core::edit::{Brush, Command, Edit, Mode, Shape};
use glam::DVec3;
use godot::prelude::*;

use crate::util::checks::{edit, set, set_clamped, set_color};
use crate::util::convert::{rigid, widen};
use crate::util::pose::Pose;

/// A shape and what it does to the ground, for a terrain node's `apply_brush` and `sweep_brush`.
///
/// An edit copies the brush, so changing the brush afterwards changes no ground.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialBrush {
    /// What it does to the ground inside its shape.
    #[var(set, hint = ENUM, hint_string = "Add,Remove,Smooth,Flatten,Paint", usage_flags = [DEFAULT])]
    mode: i64,

    /// The share of the way that one smoothing or flattening goes.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    strength: f64,

    /// Metres over which what is added or removed is rounded into the ground. 0 leaves a sharp edge.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    blend: f64,

    /// It is centred on the transform that it is applied at, and turned with it.
    #[export_group(name = "Shape")]
    #[var(set, hint = ENUM, hint_string = "Sphere,Box,Capsule", usage_flags = [DEFAULT])]
    shape: i64,

    /// Of a sphere or a capsule.
    #[export(range = (0.1, 100.0, 0.01, or_greater, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 2.0)]
    radius: f64,

    /// Of a capsule, from tip to tip along Y.
    #[export(range = (0.1, 100.0, 0.01, or_greater, exp, suffix = "m"))]
    #[var(set)]
    #[init(val = 8.0)]
    height: f64,

    /// Of a box, from side to side.
    #[export]
    #[var(set)]
    #[init(val = Vector3::splat(4.0))]
    size: Vector3,

    /// What added or painted ground is made of, as `material_at` and `get_result` report it.
    #[export_group(name = "Matter")]
    #[export(range = (0.0, 255.0, 1.0, or_greater))]
    #[var(set)]
    material: i32,

    /// The colour of added or painted ground. With an alpha of 0 it keeps the ground's own.
    #[export]
    #[var(set)]
    #[init(val = Color::TRANSPARENT_WHITE)]
    color: Color,

    base: Base<Resource>,
}

#[godot_api]
impl CelestialBrush {
    /// Fills the air in the shape. Rock that is there already keeps its material.
    #[constant]
    const MODE_ADD: i64 = 0;
    /// Empties the shape.
    #[constant]
    const MODE_REMOVE: i64 = 1;
    /// Wears down bumps and fills hollows that are smaller than the brush.
    #[constant]
    const MODE_SMOOTH: i64 = 2;
    /// Moves the ground toward the plane through the brush's origin, across its Y.
    #[constant]
    const MODE_FLATTEN: i64 = 3;
    /// Changes the material and colour, and moves nothing.
    #[constant]
    const MODE_PAINT: i64 = 4;
    /// Of `radius`.
    #[constant]
    const SHAPE_SPHERE: i64 = 0;
    /// Of `size`.
    #[constant]
    const SHAPE_BOX: i64 = 1;
    /// Of `radius` and `height`.
    #[constant]
    const SHAPE_CAPSULE: i64 = 2;

    #[func]
    fn set_mode(&mut self, value: i64) {
        edit(self, |this| set(&mut this.mode, value.clamp(Self::MODE_ADD, Self::MODE_PAINT)));
    }

    #[func]
    fn set_strength(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.strength, "CelestialBrush.strength", value, 0.0..=1.0));
    }

    #[func]
    fn set_blend(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.blend, "CelestialBrush.blend", value, 0.0..=1e30));
    }

    #[func]
    fn set_shape(&mut self, value: i64) {
        edit(self, |this| set(&mut this.shape, value.clamp(Self::SHAPE_SPHERE, Self::SHAPE_CAPSULE)));
    }

    #[func]
    fn set_radius(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.radius, "CelestialBrush.radius", value, 0.0..=1e30));
    }

    #[func]
    fn set_height(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.height, "CelestialBrush.height", value, 0.0..=1e30));
    }

    #[func]
    fn set_size(&mut self, value: Vector3) {
        if !value.is_finite() {
            godot_error!("CelestialBrush.size must be finite, not {value}. It stays {}.", self.size);
        } else if set(&mut self.size, value.coord_max(Vector3::ZERO)) {
            self.base_mut().emit_changed();
        }
    }

    #[func]
    fn set_material(&mut self, value: i32) {
        edit(self, |this| set(&mut this.material, value));
    }

    #[func]
    fn set_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.color, "CelestialBrush.color", value));
    }
}

impl CelestialBrush {
    /// What its mode does not use is left out, so that equal edits hash alike.
    fn values(&self) -> Brush {
        let mode = [Mode::Add, Mode::Remove, Mode::Smooth, Mode::Flatten, Mode::Paint][self.mode as usize];
        let mut brush = Brush::sphere(mode, self.radius as f32);
        if self.shape == Self::SHAPE_BOX {
            brush.shape = Shape::Box { half_size: (widen(self.size) / 2.0).as_vec3().into() };
        } else if self.shape == Self::SHAPE_CAPSULE {
            let half_length = (self.height / 2.0 - self.radius).max(0.0) as f32;
            brush.shape = Shape::Capsule { radius: self.radius as f32, half_length };
        }
        match mode {
            Mode::Add | Mode::Remove => brush.blend = self.blend as f32,
            Mode::Smooth | Mode::Flatten => brush.strength = self.strength as f32,
            Mode::Paint => {}
        }
        if brush.gives_matter() {
            let color = [self.color.r8(), self.color.g8(), self.color.b8()];
            (brush.material, brush.color) = (self.material, (self.color.a > 0.0).then_some(color));
        }
        brush
    }

    /// The brush dragged from `from` to `to`, both global, for a node at `pose`.
    pub fn command(
        brush: Option<Gd<CelestialBrush>>,
        from: Vector3,
        to: Transform3D,
        pose: &Pose,
    ) -> Result<Command, Error> {
        let brush = brush.ok_or(Error::invalid_argument("its brush is null"))?.bind().values();
        let to =
            rigid(to).ok_or(Error::invalid_argument("its transform is not finite (NaN or infinite), or is flat"))?;
        Edit::swept(brush, pose.local_point(from), &pose.local_pose(to)).map(Command::Sculpt)
    }
}

/// What `dig` and `fill` submit. `centre` is in the node's frame.
pub fn sphere_edit(mode: Mode, centre: DVec3, radius: f64, material: i32) -> Result<Command, Error> {
    // A radius too large for 32 bits is still a number, and is refused for its size.
    let radius = if radius.is_finite() { radius.clamp(-1e30, 1e30) } else { radius };
    Edit::at(Brush { material, ..Brush::sphere(mode, radius as f32) }, centre).map(Command::Sculpt)
}
