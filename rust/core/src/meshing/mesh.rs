//! What extractors make.

use glam::{Vec2, Vec3, Vec4};

use crate::mesh::{Normal, Paint, Surface};
use crate::sdf::Matter;

/// Triangles are clockwise from the air.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    /// Unit length.
    pub normals: Vec<Vec3>,
    /// The matter's sRGB colour, with ambient occlusion in place of alpha: 1 is open. Empty until painted.
    pub colors: Vec<[f32; 4]>,
    /// Material ids. Empty until painted.
    pub materials: Vec<f32>,
    pub indices: Vec<u32>,
}

impl Mesh {
    pub fn clear(&mut self) {
        self.positions.clear();
        self.normals.clear();
        self.colors.clear();
        self.materials.clear();
        self.indices.clear();
    }

    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }

    /// The vertices of each triangle. It leaves out those with two in one place, which samples of exactly zero give.
    #[inline]
    pub fn corners(&self) -> impl Iterator<Item = [usize; 3]> {
        let all = self.indices.as_chunks().0.iter().map(|&[a, b, c]: &[u32; 3]| [a as usize, b as usize, c as usize]);
        all.filter(|&corners| are_distinct(self.at(corners)))
    }

    #[inline]
    fn at(&self, [a, b, c]: [usize; 3]) -> [Vec3; 3] {
        [self.positions[a], self.positions[b], self.positions[c]]
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.corners().map(|corners| self.at(corners))
    }

    /// Adds it, painted, in the renderer's layout, with the material in `UV.x`. `place` moves each vertex.
    pub fn append_to(&self, surface: &mut Surface, place: impl Fn(Vec3) -> Vec3) {
        let first = surface.positions.len() as u32;
        surface.positions.extend(self.positions.iter().map(|&position| place(position)));
        surface.normals.extend(self.normals.iter().map(|&normal| Normal::new(normal)));
        surface.paints.extend(self.colors.iter().zip(&self.materials).map(|(&color, &material)| Paint {
            color: (Vec4::from(color) * 255.0 + 0.5).to_array().map(|level| level as u8),
            uv: Vec2::new(material, 0.0),
        }));
        surface.indices.extend(self.indices.iter().map(|index| first + index));
    }

    /// Gives the next `count` vertices their matter.
    #[inline]
    pub fn paint(&mut self, matter: Matter, openness: f32, count: usize) {
        let [red, green, blue, _] = matter.color.map(|level| f32::from(level) / 255.0);
        self.colors.extend(std::iter::repeat_n([red, green, blue, openness], count));
        self.materials.extend(std::iter::repeat_n(matter.material as f32, count));
    }

    #[inline(always)]
    pub(super) fn add_vertex(&mut self, position: Vec3, normal: Vec3) -> u32 {
        self.positions.push(position);
        self.normals.push(normal);
        self.positions.len() as u32 - 1
    }

    pub(super) fn drop_collapsed(&mut self) {
        let mut kept = 0;
        let triangles = self.indices.as_chunks_mut::<3>().0;
        for index in 0..triangles.len() {
            triangles[kept] = triangles[index];
            kept += usize::from(are_distinct(triangles[index].map(|id| self.positions[id as usize])));
        }
        self.indices.truncate(3 * kept);
    }
}

#[inline]
fn are_distinct([a, b, c]: [Vec3; 3]) -> bool {
    a != b && b != c && c != a
}
