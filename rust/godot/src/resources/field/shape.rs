//! One simple solid.

use std::sync::Arc;

use celestial_core::Error;
use celestial_core::sdf::{Field, Form, Shape};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::{FieldResource, MOST_MATERIAL, matter_of};
use crate::util::checks::{edit, set, set_clamped, set_color};
use crate::util::convert::{to_affine, widen};

/// A sphere, box, capsule, torus or plane. Moving it remeshes only the chunks that it leaves and enters.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialShapeField {
    /// Which solid it is. Each is centred on the origin of `transform`, with its axis along y.
    #[var(set, hint = ENUM, hint_string = "Sphere,Box,Capsule,Torus,Plane", usage_flags = [DEFAULT])]
    shape: i64,

    /// The radius of a sphere or capsule, or of the circle through the middle of a torus's tube.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 8.0)]
    radius: f64,

    /// A box's whole size.
    #[export]
    #[var(set)]
    #[init(val = Vector3::splat(16.0))]
    size: Vector3,

    /// A capsule's height, caps included.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 32.0)]
    height: f64,

    /// The radius of a torus's tube.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 3.0)]
    tube_radius: f64,

    /// Where it is in the volume's frame. It may be scaled.
    #[export]
    #[var(set)]
    transform: Transform3D,

    /// The colour of its vertices.
    #[export_group(name = "Looks")]
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::from_rgb(0.8, 0.8, 0.8))]
    color: Color,

    /// What `material_at` returns for it, and what a shader reads in `UV.x`.
    #[export(range = (0.0, 255.0, 1.0, or_greater))]
    #[var(set)]
    material_id: i64,

    base: Base<Resource>,
}

#[godot_api]
impl IResource for CelestialShapeField {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let is_used = match property.property_name.to_string().as_str() {
            "radius" => !matches!(self.shape, Self::SHAPE_BOX | Self::SHAPE_PLANE),
            "size" => self.shape == Self::SHAPE_BOX,
            "height" => self.shape == Self::SHAPE_CAPSULE,
            "tube_radius" => self.shape == Self::SHAPE_TORUS,
            _ => true,
        };
        if !is_used {
            property.usage = PropertyUsageFlags::STORAGE;
        }
    }
}

#[godot_dyn]
impl FieldResource for CelestialShapeField {
    fn field(&self, _: Vec<Arc<dyn Field>>) -> Result<Arc<dyn Field>, Error> {
        let Self { radius, height, .. } = *self;
        let form = match self.shape {
            Self::SHAPE_SPHERE => Form::Sphere { radius },
            Self::SHAPE_BOX => Form::Box { size: widen(self.size) },
            Self::SHAPE_CAPSULE => Form::Capsule { radius, height },
            Self::SHAPE_TORUS => Form::Torus { ring: radius, tube: self.tube_radius },
            _ => Form::Plane,
        };
        Ok(Arc::new(Shape::new(form, to_affine(self.transform), matter_of(self.material_id, self.color))?))
    }
}

#[godot_api]
impl CelestialShapeField {
    /// Has a `radius`.
    #[constant]
    const SHAPE_SPHERE: i64 = 0;

    /// Has a `size`.
    #[constant]
    const SHAPE_BOX: i64 = 1;

    /// Has a `radius` and a `height`.
    #[constant]
    const SHAPE_CAPSULE: i64 = 2;

    /// Has a `radius` and a `tube_radius`.
    #[constant]
    const SHAPE_TORUS: i64 = 3;

    /// Solid below y = 0, without end.
    #[constant]
    const SHAPE_PLANE: i64 = 4;

    #[func]
    fn set_shape(&mut self, value: i64) {
        edit(self, |this| set(&mut this.shape, value.clamp(Self::SHAPE_SPHERE, Self::SHAPE_PLANE)));
        self.base_mut().notify_property_list_changed();
    }

    #[func]
    fn set_size(&mut self, value: Vector3) {
        if !value.is_finite() {
            return godot_error!("CelestialShapeField.size must be finite, not {value}. It stays {}.", self.size);
        }
        edit(self, |this| set(&mut this.size, value.clamp(Vector3::ZERO, Vector3::splat(1e8))));
    }

    #[func]
    fn set_transform(&mut self, value: Transform3D) {
        if !to_affine(value).inverse().is_finite() {
            return godot_error!(
                "CelestialShapeField.transform must be finite, with no zero scale. It stays as it was."
            );
        }
        edit(self, |this| set(&mut this.transform, value));
    }

    #[func]
    fn set_radius(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.radius, "CelestialShapeField.radius", value, 0.0..=1e8));
    }

    #[func]
    fn set_height(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.height, "CelestialShapeField.height", value, 0.0..=1e8));
    }

    #[func]
    fn set_tube_radius(&mut self, value: f64) {
        edit(self, |this| set_clamped(&mut this.tube_radius, "CelestialShapeField.tube_radius", value, 0.0..=1e8));
    }

    #[func]
    fn set_color(&mut self, value: Color) {
        edit(self, |this| set_color(&mut this.color, "CelestialShapeField.color", value));
    }

    #[func]
    fn set_material_id(&mut self, value: i64) {
        edit(self, |this| set(&mut this.material_id, value.clamp(0, MOST_MATERIAL)));
    }
}
