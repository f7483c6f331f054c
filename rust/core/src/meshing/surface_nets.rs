//! Surface nets, after Gibson (1998): a cell's vertex is the mean of the crossings on its edges.

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};

use super::batch::{LANES, gather, store_vertices};
use super::block::Spot;
use super::collapse::Collapse;
use super::dual::{Cells, halve};
use super::{Block, Mesh, Rim, Seams, corner_steps, make_room, ones, run_of_ones, snap};
use crate::simd::level;

#[derive(Default)]
pub struct SurfaceNets {
    cells: Cells,
    /// Each crossed edge's offset, above a bit that says whether it starts solid.
    edges: Vec<u32>,
    collapse: Collapse,
}

impl SurfaceNets {
    /// The least rim that a block needs.
    pub fn rim(seams: Seams) -> Rim {
        Rim { below: if seams == Seams::NONE { 1 } else { 2 }, above: 0 }
    }

    pub fn extract(&mut self, block: &Block, seams: Seams, mesh: &mut Mesh) {
        mesh.clear();
        if !block.is_mixed() {
            return;
        }
        dispatch!(level(), simd => {
            self.cells.find(block);
            place_in_cells(simd, block, self.cells.spots(), 1, mesh);
        });
        if seams != Seams::NONE {
            self.collapse.apply(block, seams, self.cells.spots(), mesh);
        }
        dispatch!(level(), _ => self.add_quads(block, mesh));
        if seams != Seams::NONE {
            mesh.drop_collapsed();
        }
    }

    #[inline(always)]
    fn add_quads(&mut self, block: &Block, mesh: &mut Mesh) {
        let (first, strides) = (block.rim.below, block.strides());
        let (own, edges) = (run_of_ones(first, block.cells[0]), make_room(&mut self.edges, block.count()));
        for axis in 0..3 {
            let mut count = 0;
            for z in first..first + block.cells[2] {
                for y in first..first + block.cells[1] {
                    let (row, start) = (block.row(y, z), block.offset([0, y, z]));
                    for x in ones(block.crossed_edges(axis, y, z) & own) {
                        edges[count] = ((start + x) << 1) as u32 | (row >> x & 1) as u32;
                        count += 1;
                    }
                }
            }
            let (across, len) = ([strides[(axis + 1) % 3], strides[(axis + 2) % 3]], mesh.indices.len());
            mesh.indices.resize(len + 6 * count, 0);
            for (indices, &edge) in mesh.indices[len..].as_chunks_mut().0.iter_mut().zip(&*edges) {
                *indices = halve(self.cells.quad(edge as usize >> 1, across, edge & 1 == 1), &mesh.positions);
            }
        }
    }
}

/// Adds a vertex in each of the cells that are `size` samples wide from `cells`. It is NaN in a cell that is not crossed.
#[inline(always)]
pub(super) fn place_in_cells<S: Simd>(simd: S, block: &Block, cells: &[Spot], size: usize, mesh: &mut Mesh) {
    let steps: [usize; 8] = std::array::from_fn(|corner| size * block.offset(corner_steps(corner)));
    let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
    for cells in cells.chunks(LANES) {
        let corners = gather(simd, block, cells, 0, &steps);
        let (mut sums, mut count, mut rises) = ([zero; 3], zero, [[zero; 4]; 3]);
        for axis in 0..3 {
            let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
            for edge in 0..4 {
                let low = (edge & 1) << u | (edge >> 1) << v;
                let (from, to) = (corners[low], corners[low | 1 << axis]);
                let is_crossed = from.simd_lt(0.0) ^ to.simd_lt(0.0);
                let weight = is_crossed.select(one, zero);
                rises[axis][edge] = to - from;
                sums[axis] += is_crossed.select(from / (from - to), zero);
                count += weight;
                if edge & 1 == 1 {
                    sums[u] += weight;
                }
                if edge >> 1 == 1 {
                    sums[v] += weight;
                }
            }
        }
        let share = one / count;
        let at = [snap(sums[0] * share), snap(sums[1] * share), snap(sums[2] * share)];
        let (mut offsets, mut gradient) = (at, at);
        for axis in 0..3 {
            let ([a, b, c, d], u, v) = (rises[axis], at[(axis + 1) % 3], at[(axis + 2) % 3]);
            let (near, far) = ((b - a).mul_add(u, a), (d - c).mul_add(u, c));
            (offsets[axis], gradient[axis]) = (at[axis] * size as f32, (far - near).mul_add(v, near));
        }
        if size == 1 {
            let beyond = gather_beyond(simd, block, cells);
            for axis in 0..3 {
                // A rise is the slope at the cell's middle. Left at that, normals step from cell to cell.
                let ([below, above], rise) = (beyond[axis], rises[axis][0]);
                let (a, b) = (rise - (corners[0] - below), above - corners[1 << axis] - rise);
                // The lesser bend, and none if they disagree, so that a crease does not ring.
                let bend = a.min(b).max(a.max(b).min(zero));
                gradient[axis] = below.simd_eq(below).select(bend, zero).mul_add(at[axis] - 0.5, gradient[axis]);
            }
        }
        store_vertices(simd, block, cells, offsets, gradient, mesh);
    }
}

/// For each axis, the samples just beyond the ends of each cell's first edge. They are NaN for a cell on the
/// block's border, whose vertex a neighbour must make too, without them.
#[inline(always)]
fn gather_beyond<S: Simd>(simd: S, block: &Block, cells: &[Spot]) -> [[f32x16<S>; 2]; 3] {
    let (mut samples, strides, first) = ([[[f32::NAN; LANES]; 2]; 3], block.strides(), block.rim.below);
    for (lane, cell) in cells.iter().enumerate().take(LANES) {
        let at = cell.get();
        let is_inner = |axis: usize| at[axis].wrapping_sub(first) < block.cells[axis] - 1;
        if is_inner(0) & is_inner(1) & is_inner(2) {
            let offset = block.offset(at);
            for axis in 0..3 {
                samples[axis][0][lane] = block.values[offset - strides[axis]];
                samples[axis][1][lane] = block.values[offset + 2 * strides[axis]];
            }
        }
    }
    let mut vectors = [[f32x16::splat(simd, 0.0); 2]; 3];
    for axis in 0..3 {
        vectors[axis] = [f32x16::from_slice(simd, &samples[axis][0]), f32x16::from_slice(simd, &samples[axis][1])];
    }
    vectors
}
