//! How large a body is.

use glam::{DAffine3, DMat3, DVec3};
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::ShapeType;
use godot::prelude::*;

use crate::util::convert::widen;

/// In the body's own frame, but with its scale.
#[derive(Clone, Copy)]
pub struct Extent {
    /// The middle of its largest shape, which is solid wherever the body's origin is.
    pub centre: DVec3,
    /// From `centre` to the farthest point of any shape.
    pub radius: f64,
    /// Half the least width of that shape.
    pub core: f64,
    low: DVec3,
    high: DVec3,
}

/// The corners of a box around a shape, and its farthest point from the middle of that.
fn size_of(server: &Gd<PhysicsServer3D>, shape: Rid) -> Option<(DVec3, DVec3, f64)> {
    let data = server.shape_get_data(shape);
    let field = |name: &str| data.try_to::<VarDictionary>().ok()?.get(name);
    let number = |name: &str| field(name)?.try_to_relaxed::<f64>().ok();
    let around = |points: Variant| {
        let points = points.try_to::<PackedVector3Array>().ok()?;
        let points = points.as_slice().iter().map(|&point| widen(point));
        let (low, high) = (points.clone().reduce(DVec3::min)?, points.reduce(DVec3::max)?);
        Some((low, high, low.distance(high) / 2.0))
    };
    let upright = || Some(DVec3::new(number("radius")?, number("height")? / 2.0, number("radius")?));
    let (half, radius) = match server.shape_get_type(shape) {
        ShapeType::SPHERE => data.try_to_relaxed::<f64>().ok().map(|radius| (DVec3::splat(radius), radius))?,
        ShapeType::BOX => data.try_to::<Vector3>().ok().map(|half| (widen(half), widen(half).length()))?,
        ShapeType::CAPSULE => upright().map(|half| (half, half.max_element()))?,
        ShapeType::CYLINDER => upright().map(|half| (half, half.x.hypot(half.y)))?,
        ShapeType::SEPARATION_RAY => {
            return number("length").map(|length| (DVec3::ZERO, DVec3::Z * length, length / 2.0));
        }
        ShapeType::CONVEX_POLYGON => return around(data.clone()),
        ShapeType::CONCAVE_POLYGON => return around(field("faces")?),
        _ => return None,
    };
    Some((-half, half, radius))
}

impl Extent {
    /// `None` if the body has no shape that is enabled.
    pub fn of(body: &Gd<godot::classes::PhysicsBody3D>) -> Option<Extent> {
        let (server, scale) = (PhysicsServer3D::singleton(), widen(body.get_global_basis().get_scale()).abs());

        let mut boxes = Vec::new();
        for owner in body.get_shape_owners().to_vec().into_iter().map(|owner| owner as u32) {
            let Transform3D { basis, origin } = body.shape_owner_get_transform(owner);
            let pose = DAffine3::from_scale(scale)
                * DAffine3::from_cols(widen(basis.col_a()), widen(basis.col_b()), widen(basis.col_c()), widen(origin));
            let count = if body.is_shape_owner_disabled(owner) { 0 } else { body.shape_owner_get_shape_count(owner) };
            for shape in (0..count).filter_map(|index| body.shape_owner_get_shape(owner, index)) {
                boxes.extend(size_of(&server, shape.get_rid()).map(|(low, high, radius)| {
                    let stretch = [pose.matrix3.x_axis, pose.matrix3.y_axis, pose.matrix3.z_axis].map(DVec3::length);
                    let half = pose.matrix3.abs() * (high - low) / 2.0;
                    (pose.transform_point3(low.midpoint(high)), half, radius * DVec3::from(stretch).max_element())
                }));
            }
        }
        let (centre, largest, _) =
            *boxes.iter().max_by(|a, b| a.1.element_product().total_cmp(&b.1.element_product()))?;
        let mut extent =
            Extent { centre, radius: 0.0, core: largest.min_element(), low: DVec3::ZERO, high: DVec3::ZERO };
        for (middle, half, radius) in boxes {
            (extent.low, extent.high) =
                (extent.low.min(middle - centre - half), extent.high.max(middle - centre + half));
            extent.radius = extent.radius.max(middle.distance(centre) + radius);
        }
        (extent.radius.is_finite() && centre.is_finite()).then_some(extent)
    }

    /// How far the body, turned by `basis`, goes from its centre against the unit vector `normal`.
    pub fn depth_below(&self, basis: &DMat3, normal: DVec3) -> f64 {
        let down = basis.transpose() * -normal;
        (self.low * down).max(self.high * down).element_sum().min(self.radius)
    }
}
