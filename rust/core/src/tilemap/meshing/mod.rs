//! Meshes what the survey finds.

mod building;
mod ground;
mod hull;
mod mesher;
mod model;
mod sprite;
mod voxels;

use std::sync::Arc;

use glam::{IVec2, Vec3};

use super::analysis::Survey;
use super::map::area_of;
use super::{Area, Diorama};
use crate::mesh::{Placement, Surface};
use mesher::Mesher;
pub use mesher::{Coat, Pass};
pub use model::Model;
pub(super) use model::Workshop;

/// All that stands on some cells.
#[derive(Default)]
pub struct Chunk {
    pub surfaces: Vec<(Coat, Surface)>,
    pub stamps: Vec<(Arc<Model>, Vec<Placement>)>,
    /// The cells that it depends on.
    pub read: Area,
}

impl Chunk {
    pub fn triangle_count(&self) -> usize {
        let count = |surfaces: &[(Coat, Surface)]| surfaces.iter().map(|(_, s)| s.triangles().len()).sum::<usize>();
        let stamped = self.stamps.iter().map(|(model, copies)| count(&model.surfaces) * copies.len());
        count(&self.surfaces) + stamped.sum::<usize>()
    }
}

pub(super) struct Builder<'m> {
    diorama: &'m Diorama,
    pub survey: Survey<'m>,
    mesher: Mesher,
    /// The whole of a cell's art.
    cell: Area,
    stamps: Vec<(Arc<Model>, Vec<Placement>)>,
}

impl<'m> Builder<'m> {
    pub(super) fn new(diorama: &'m Diorama, room: usize) -> Builder<'m> {
        Builder {
            diorama,
            survey: Survey::new(&diorama.map),
            mesher: Mesher::new(diorama.style.shading, room),
            cell: Area::new(IVec2::ZERO, diorama.map.cell_size),
            stamps: Vec::new(),
        }
    }

    pub(super) fn finish(self) -> Chunk {
        Chunk { surfaces: self.mesher.surfaces, stamps: self.stamps, read: self.survey.read }
    }

    /// The north-west corner of a cell, for a piece that is shifted so.
    #[inline]
    fn corner(&self, cell: IVec2, shift: IVec2, height: f32) -> Vec3 {
        let corner = (cell * self.cell.max + shift).as_vec2();
        Vec3::new(corner.x, height, corner.y)
    }

    /// The light that is left in a corner which is that much enclosed, from 0 to 1.
    #[inline]
    fn occluded(&self, enclosure: f32) -> f32 {
        1.0 - 0.5 * self.diorama.style.occlusion * enclosure
    }
}

impl Diorama {
    pub fn chunk(&self, key: IVec2) -> Chunk {
        self.build(area_of(key))
    }

    /// A tree or a prop belongs to the cell that it stands in, and may reach beyond `cells`.
    pub(super) fn build(&self, cells: Area) -> Chunk {
        let mut builder = Builder::new(self, cells.count() + 32);
        let mut parts = Vec::new();
        for cell in builder.lay_ground(cells) {
            builder.raise(cell);
            builder.furnish(cell, &mut parts);
        }
        builder.finish()
    }
}
