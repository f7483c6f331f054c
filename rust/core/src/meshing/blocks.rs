//! Cubes, with ambient occlusion at their corners. A cell is solid if its centre is.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use super::{Block, Greedy, Mesh, Quad, Rim, Voxels, ones, run_of_ones};
use crate::Error;
use crate::sdf::{Field, Grid, Matter};

#[derive(Default)]
pub struct Blocks {
    centres: Block,
    voxels: Voxels,
    /// The matter of each kind of voxel, from 1 on.
    palette: Vec<Matter>,
    greedy: Greedy,
    quads: Vec<Quad>,
}

impl Blocks {
    /// Meshes and paints the cells of `lattice`, at most 32 a side.
    pub fn extract(&mut self, field: &dyn Field, lattice: &Grid, mesh: &mut Mesh) -> Result<(), Error> {
        mesh.clear();
        let lattice = Grid { shift: DVec3::splat(0.5), ..*lattice };
        self.centres.sample(field, &lattice, Rim { below: 1, above: 0 })?;
        if self.centres.is_mixed() {
            self.read_voxels(field, &lattice)?;
            self.greedy.merge(&self.voxels, true, &mut self.quads);
            self.quads.iter().for_each(|quad| self.add_quad(quad, mesh));
        }
        Ok(())
    }

    fn read_voxels(&mut self, field: &dyn Field, lattice: &Grid) -> Result<(), Error> {
        let (block, only_matter) = (&self.centres, field.nature().matter);
        let [width, height, depth] = lattice.size;
        self.voxels.size = lattice.size;
        let (mut offsets, mut points) = (Vec::new(), Vec::new());
        for (y, z) in (0..depth + 2).flat_map(|z| (0..height + 2).map(move |y| (y, z))) {
            let values = &block.values[block.offset([0, y, z])..][..width + 2];
            let kinds = &mut self.voxels.kinds[Voxels::offset([0, y, z])..];
            kinds.iter_mut().zip(values).for_each(|(kind, &value)| *kind = u16::from(value < 0.0));
            // Only voxels that show are asked what they are made of.
            if only_matter.is_none() && (1..=height).contains(&y) && (1..=depth).contains(&z) {
                let row = block.row(y, z);
                let around = block.row(y - 1, z) & block.row(y + 1, z) & block.row(y, z - 1) & block.row(y, z + 1);
                for x in ones(row & !(around & row << 1 & row >> 1) & run_of_ones(1, width)) {
                    offsets.push(Voxels::offset([x, y, z]));
                    points.push((block.on_lattice(lattice, [x, y, z]) + lattice.shift) * lattice.spacing);
                }
            }
        }
        let mut matter = vec![Matter::default(); points.len()];
        field.matter(&points, &mut matter)?;
        self.palette = only_matter.into_iter().collect();
        let mut kinds = FxHashMap::default();
        for (offset, matter) in offsets.into_iter().zip(matter) {
            self.voxels.kinds[offset] = *kinds.entry(matter).or_insert_with(|| {
                self.palette.push(matter);
                self.palette.len() as u16
            });
        }
        Ok(())
    }

    fn add_quad(&self, quad: &Quad, mesh: &mut Mesh) {
        let (axis, is_high) = (usize::from(quad.face / 2), quad.face % 2 == 1);
        let [u, v] = [0, 1].map(|side| Vec3::AXES[Quad::ACROSS[axis][side]] * f32::from(quad.size[side]));
        let normal = if is_high { Vec3::AXES[axis] } else { -Vec3::AXES[axis] };
        let corner = Vec3::from(quad.voxel.map(f32::from)) + normal.max(Vec3::ZERO);
        let (open, first) = (self.voxels.openness(quad.voxel.map(usize::from), axis, is_high), mesh.positions.len());
        for ([i, j], open) in Quad::CORNERS.into_iter().zip(open) {
            mesh.add_vertex(corner + u * i as f32 + v * j as f32, normal);
            mesh.paint(self.palette[usize::from(quad.kind) - 1], f32::from(open) / 3.0, 1);
        }
        // The diagonal joins the lighter corners, so that shade looks the same from every side.
        let mut order = if open[0] + open[2] >= open[1] + open[3] { [0, 1, 2, 2, 3, 0] } else { [1, 2, 3, 3, 0, 1] };
        if u.cross(v).dot(normal) > 0.0 {
            order.reverse();
        }
        mesh.indices.extend(order.map(|corner| first as u32 + corner));
    }
}
