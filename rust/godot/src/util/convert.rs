//! Between Godot's 32-bit maths and the core's 64-bit.

use celestial_core::math::Region;
use glam::{DAffine3, DMat3, DVec3, DVec4};
use godot::prelude::*;

#[inline]
pub fn widen(vector: Vector3) -> DVec3 {
    DVec3::new(vector.x.into(), vector.y.into(), vector.z.into())
}

#[inline]
pub fn narrow(vector: DVec3) -> Vector3 {
    Vector3::new(vector.x as real, vector.y as real, vector.z as real)
}

pub fn narrow4(vector: DVec4) -> Vector4 {
    Vector4::new(vector.x as real, vector.y as real, vector.z as real, vector.w as real)
}

/// A colour from the inspector as linear light, with each channel from 0 to 1.
pub fn linear(color: Color) -> DVec3 {
    let Color { r, g, b, .. } = color.clamp(Color::TRANSPARENT_BLACK, Color::WHITE).srgb_to_linear();
    DVec3::new(r.into(), g.into(), b.into())
}

pub fn to_aabb(region: Region) -> Aabb {
    Aabb::new(narrow(region.low), narrow(region.high - region.low))
}

pub fn to_transform(pose: DAffine3) -> Transform3D {
    let DMat3 { x_axis, y_axis, z_axis } = pose.matrix3;
    Transform3D::from_cols(narrow(x_axis), narrow(y_axis), narrow(z_axis), narrow(pose.translation))
}

/// A transform without its scale, shear or mirroring. `None` if it is flat or not finite.
pub fn rigid(transform: Transform3D) -> Option<DAffine3> {
    let y = widen(transform.basis.col_b()).try_normalize()?;
    let x = y.cross(widen(transform.basis.col_c())).try_normalize()?;
    let pose = DAffine3::from_cols(x, y, x.cross(y), widen(transform.origin));
    pose.is_finite().then_some(pose)
}

/// Exact for a rigid pose, where a general inverse would round.
pub fn undo(pose: &DAffine3) -> DAffine3 {
    let back = pose.matrix3.transpose();
    DAffine3::from_mat3_translation(back, -(back * pose.translation))
}

/// A box may have a negative size. `None` if it is not finite.
pub fn to_region(aabb: Aabb) -> Option<Region> {
    aabb.is_finite().then(|| Region::around(&[widen(aabb.position), widen(aabb.position) + widen(aabb.size)]))
}

/// With its scale.
pub fn to_affine(Transform3D { basis, origin }: Transform3D) -> DAffine3 {
    DAffine3::from_cols(widen(basis.col_a()), widen(basis.col_b()), widen(basis.col_c()), widen(origin))
}
