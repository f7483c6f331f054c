//! Closes surface nets against coarser neighbours.
//!
//! A block has vertices in its own cells, and in one layer below them. Where a coarser block has a
//! vertex for a cell, the eight finer cells within it all take that one. Merging vertices cannot open
//! a mesh, and merging all of them gives the coarser mesh, so the two meet.

use fearless_simd::dispatch;
use glam::{IVec3, Vec3};

use super::block::Spot;
use super::surface_nets::place_in_cells;
use super::{Block, Mesh, Seams, snap};
use crate::simd::level;

#[derive(Default)]
pub(super) struct Collapse {
    /// Each vertex to move, after its coarse cell.
    members: Vec<(u32, usize)>,
    cells: Vec<Spot>,
    coarse: Mesh,
}

impl Collapse {
    /// `cells` are those of the mesh's vertices.
    pub(super) fn apply(&mut self, block: &Block, seams: Seams, cells: &[Spot], mesh: &mut Mesh) {
        assert!(block.rim.below == 2, "a block with seams has a rim of two");
        // A cell is in the low rim, the middle or the top two layers. A neighbour shares those on its side.
        let mut coarse_zones = Seams::NONE;
        for direction in Seams::directions().filter(|&direction| seams.has(direction)) {
            let shared =
                Seams::directions().filter(|zone| (zone.cmpeq(direction) | direction.cmpeq(IVec3::ZERO)).all());
            coarse_zones = shared.fold(coarse_zones, Seams::with);
        }
        self.members.clear();
        for (vertex, cell) in cells.iter().map(|cell| cell.get()).enumerate() {
            let zone = [0, 1, 2].map(|axis| i32::from(cell[axis] >= block.cells[axis]) - i32::from(cell[axis] < 2));
            if coarse_zones.has(zone.into()) {
                self.members.push((Spot::new(cell.map(|at| at & !1)).0, vertex));
            }
        }
        self.members.sort_unstable();
        let groups = self.members.chunk_by(|a, b| a.0 == b.0);
        self.cells.clear();
        self.cells.extend(groups.clone().map(|group| Spot(group[0].0)));
        self.coarse.clear();
        dispatch!(level(), simd => place_in_cells(simd, block, &self.cells, 2, &mut self.coarse));

        for (index, group) in groups.enumerate() {
            let (mut position, mut normal) = (self.coarse.positions[index], self.coarse.normals[index]);
            // The coarser block sees no surface here, but finer neighbours must agree with this one.
            if position.is_nan() {
                let corner = block.position(self.cells[index].get());
                let sum: Vec3 = group.iter().map(|&(_, vertex)| mesh.positions[vertex] - corner).sum();
                position = corner + snap(sum / group.len() as f32);
                normal = group.iter().map(|&(_, vertex)| mesh.normals[vertex]).sum::<Vec3>().normalize_or(Vec3::Y);
            }
            for &(_, vertex) in group {
                (mesh.positions[vertex], mesh.normals[vertex]) = (position, normal);
            }
        }
    }
}
