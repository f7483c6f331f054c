//! Marching cubes, after Lorensen and Cline (1987). The cases are traced from the faces' contours.

use std::sync::LazyLock;

use fearless_simd::{Simd, dispatch, f32x16, prelude::*};

use super::batch::{LANES, gather, store_vertices};
use super::block::{Spot, crossed_cells};
use super::contour::{fan, segments, square, visit_loops};
use super::stitch::Stitch;
use super::{Block, Mesh, Rim, Seams, corner_steps, make_room, ones, run_of_ones, snap};
use crate::simd::level;

/// An edge of a cube is numbered `8 * axis + corner`, by its low corner.
const EDGE_NUMBERS: usize = 32;
/// Indices that are written for every cell, needed or not, which is quicker than a branch.
const USUAL: usize = 9;
const MOST: usize = 15;

#[derive(Clone, Copy, Default)]
struct Case {
    edges: [u8; MOST],
    len: u8,
}

static CASES: LazyLock<[Case; 256]> = LazyLock::new(|| std::array::from_fn(trace));

/// The edges that the corners of a cube's triangles lie on.
pub(crate) fn cube_case(solid: u8) -> &'static [u8] {
    let case = &CASES[usize::from(solid)];
    &case.edges[..case.len.into()]
}

/// The triangles of a cube whose solid corners are the bits of `solid`.
fn trace(solid: usize) -> Case {
    let (mut next, mut faces_of) = ([None; EDGE_NUMBERS], [0u8; EDGE_NUMBERS]);
    for (axis, high) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
        let corners = square(high == 1).map(|[u, v]| high << axis | u << ((axis + 1) % 3) | v << ((axis + 2) % 3));
        let edges = [0, 1, 2, 3].map(|side| {
            let (a, b) = (corners[side], corners[(side + 1) % 4]);
            8 * (a ^ b).trailing_zeros() as usize + a.min(b)
        });
        edges.iter().for_each(|&edge| faces_of[edge] |= 1 << (2 * axis + high));
        for (from, to) in segments(corners.map(|corner| solid >> corner & 1 == 1)) {
            next[edges[from]] = Some(edges[to] as u8);
        }
    }
    let mut case = Case::default();
    visit_loops(&mut next, &mut Vec::new(), |ring| {
        // A diagonal that lies in a face could coincide with one of the next cube's.
        let in_faces = |&apex: &usize| ring.iter().filter(|&&edge| faces_of[edge] & faces_of[ring[apex]] != 0).count();
        for edge in fan(ring, (0..ring.len()).min_by_key(in_faces).unwrap_or(0)).flatten() {
            case.edges[usize::from(case.len)] = edge as u8;
            case.len += 1;
        }
    });
    case
}

#[derive(Default)]
pub struct MarchingCubes {
    edges: Vec<Spot>,
    /// For each sample and axis, the vertex on that edge. Junk where there is none.
    vertex_of: Vec<u32>,
    /// Each crossed cell's offset, above a byte of solid corners.
    cells: Vec<u32>,
    stitch: Stitch,
}

impl MarchingCubes {
    /// The least rim that a block needs.
    pub fn rim(seams: Seams) -> Rim {
        let layers = if seams.faces() == Seams::NONE { 1 } else { 2 };
        Rim { below: layers, above: layers }
    }

    pub fn extract(&mut self, block: &Block, seams: Seams, mesh: &mut Mesh) {
        assert!(block.rim.below.min(block.rim.above) >= Self::rim(seams).below, "the block's rim is too thin");
        mesh.clear();
        if block.is_mixed() {
            dispatch!(level(), simd => {
                self.add_vertices(simd, block, mesh);
                self.add_triangles(block, mesh);
            });
            self.stitch.close(block, seams, mesh);
        }
    }

    #[inline(always)]
    fn add_vertices<S: Simd>(&mut self, simd: S, block: &Block, mesh: &mut Mesh) {
        let vertex_of = make_room(&mut self.vertex_of, 3 * block.count());
        let (edges, first) = (make_room(&mut self.edges, block.count()), block.rim.below);
        for axis in 0..3 {
            let mut counts = block.cells.map(|cells| cells + 1);
            counts[axis] -= 1;
            let (own, base, mut count) = (run_of_ones(first, counts[0]), mesh.positions.len(), 0);
            for z in first..first + counts[2] {
                for y in first..first + counts[1] {
                    for x in ones(block.crossed_edges(axis, y, z) & own) {
                        vertex_of[axis * block.count() + block.offset([x, y, z])] = (base + count) as u32;
                        edges[count] = Spot::new([x, y, z]);
                        count += 1;
                    }
                }
            }
            place_on_edges(simd, block, &edges[..count], axis, 1, mesh);
        }
    }

    #[inline(always)]
    fn add_triangles(&mut self, block: &Block, mesh: &mut Mesh) {
        let (cases, first) = (&*CASES, block.rim.below);
        let cells = make_room(&mut self.cells, block.count());
        let (own, mut count, mut len) = (run_of_ones(first, block.cells[0]), 0, 0);
        for z in first..first + block.cells[2] {
            for y in first..first + block.cells[1] {
                let rows @ [a, b, c, d] = block.rows(y, z);
                for x in ones(crossed_cells(rows) & own) {
                    let solid = (a >> x & 3 | (b >> x & 3) << 2 | (c >> x & 3) << 4 | (d >> x & 3) << 6) as u8;
                    cells[count] = (block.offset([x, y, z]) as u32) << 8 | u32::from(solid);
                    (count, len) = (count + 1, len + usize::from(cases[usize::from(solid)].len));
                }
            }
        }
        let mut steps = [0; 256];
        for edge in 0..24 {
            steps[edge] = edge / 8 * block.count() + block.offset(corner_steps(edge));
        }
        mesh.indices.resize(len + MOST, 0);
        let (vertex_of, mut rest) = (&self.vertex_of[..], &mut mesh.indices[..]);
        for &cell in &cells[..count] {
            let (case, offset, indices) = (&cases[cell as usize & 255], cell as usize >> 8, &mut rest[..MOST]);
            for index in 0..USUAL {
                indices[index] = vertex_of[offset + steps[usize::from(case.edges[index])]];
            }
            if usize::from(case.len) > USUAL {
                for index in USUAL..MOST {
                    indices[index] = vertex_of[offset + steps[usize::from(case.edges[index])]];
                }
            }
            rest = &mut rest[case.len.into()..];
        }
        mesh.indices.truncate(len);
    }
}

/// Adds a vertex on each of the edges that run `length` samples along `axis` from `edges`.
#[inline(always)]
pub(super) fn place_on_edges<S: Simd>(
    simd: S,
    block: &Block,
    edges: &[Spot],
    axis: usize,
    length: usize,
    mesh: &mut Mesh,
) {
    let (strides, others) = (block.strides(), [(axis + 1) % 3, (axis + 2) % 3]);
    let [along, u, v] = [strides[axis] * length, strides[others[0]] * length, strides[others[1]] * length];
    // The four samples on the edge's line, then those on either side of its ends. All from `back` before it.
    let back = strides[2] * length;
    let (a, b) = (back, back + along);
    let steps = [a - along, a, b, b + along, a - u, a + u, b - u, b + u, a - v, a + v, b - v, b + v];
    for edges in edges.chunks(LANES) {
        let s: [f32x16<S>; 12] = gather(simd, block, edges, back, &steps);
        let share = snap(s[1] / (s[1] - s[2]));
        let ends = [[s[2] - s[0], s[3] - s[1]], [s[5] - s[4], s[7] - s[6]], [s[9] - s[8], s[11] - s[10]]];
        let mut slopes = [share; 3];
        for index in 0..3 {
            slopes[index] = (ends[index][1] - ends[index][0]).mul_add(share, ends[index][0]);
        }
        // Across a wall or gap one sample thick, central differences cancel or point the wrong way.
        let rise = s[2] - s[1];
        slopes[0] = (slopes[0] * rise).simd_gt(0.0).select(slopes[0], rise);
        let (mut offsets, mut gradient) = ([f32x16::splat(simd, 0.0); 3], slopes);
        offsets[axis] = share * length as f32;
        (gradient[axis], gradient[others[0]], gradient[others[1]]) = (slopes[0], slopes[1], slopes[2]);
        store_vertices(simd, block, edges, offsets, gradient, mesh);
    }
}
