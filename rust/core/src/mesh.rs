//! Triangles laid out as the renderer stores them, so that the main thread only copies.

use bytemuck::{Pod, Zeroable, cast_slice};
use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

/// A unit normal and a tangent, each folded onto an octahedron.
#[derive(Clone, Copy, PartialEq, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Normal([u16; 4]);

impl Normal {
    /// The tangent is +X, and is there only because the renderer wants one.
    #[inline]
    pub fn new(direction: Vec3) -> Normal {
        let on_octahedron = direction / direction.abs().element_sum();
        let flat = on_octahedron.xy();
        let folded = if on_octahedron.z >= 0.0 { flat } else { (1.0 - flat.yx().abs()) * flat.signum() };
        let scaled = folded * 32767.5 + 32767.5;
        Normal([scaled.x as u16, scaled.y as u16, u16::MAX, 49151])
    }
}

/// What a shader reads as `COLOR` and `UV`.
#[derive(Clone, Copy, PartialEq, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Paint {
    pub color: [u8; 4],
    pub uv: Vec2,
}

/// Triangles of one material. There is a normal and a paint for each position, and fronts are clockwise.
#[derive(Clone, Default, PartialEq, Debug)]
pub struct Surface {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Normal>,
    pub paints: Vec<Paint>,
    pub indices: Vec<u32>,
}

impl Surface {
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [Vec3; 3]> {
        self.indices.as_chunks().0.iter().map(|corners: &[u32; 3]| corners.map(|index| self.positions[index as usize]))
    }

    /// The lowest and highest corner.
    pub fn bounds(&self) -> [Vec3; 2] {
        let grow = |[low, high]: [Vec3; 2], &point| [low.min(point), high.max(point)];
        self.positions.iter().fold([Vec3::INFINITY, Vec3::NEG_INFINITY], grow)
    }

    pub fn bytes(&self) -> usize {
        self.positions.len() * (size_of::<Vec3>() + size_of::<Normal>() + size_of::<Paint>())
            + self.indices.len() * if has_short_indices(self.positions.len()) { 2 } else { 4 }
    }

    pub fn index_bytes(&self) -> Vec<u8> {
        index_bytes(&self.indices, self.positions.len())
    }
}

/// The renderer takes 16-bit indices wherever they are enough.
fn has_short_indices(vertices: usize) -> bool {
    vertices <= 1 << 16
}

pub fn index_bytes(indices: &[u32], vertices: usize) -> Vec<u8> {
    match has_short_indices(vertices) {
        true => indices.iter().map(|&index| (index as u16).to_ne_bytes()).collect::<Vec<_>>().into_flattened(),
        false => cast_slice(indices).to_vec(),
    }
}

/// Where one copy of a mesh goes: the rows of a 3 by 4 transform.
pub type Placement = [[f32; 4]; 3];
