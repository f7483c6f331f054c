//! Closes marching cubes against a coarser neighbour.
//!
//! Both meshes end in contours on the face between them, and the gap between those is filled in that
//! plane. These are the transition cells of Lengyel (2010) with no thickness, traced and not tabled.

use fearless_simd::dispatch;
use glam::IVec3;

use super::block::Spot;
use super::contour::{fan, segments, square, visit_loops};
use super::marching_cubes::place_on_edges;
use super::{Block, Mesh, Seams};
use crate::simd::level;

/// A patch is one coarse square, with 3 by 3 samples numbered `u + 3 * v`. An edge from one of them is
/// numbered by that sample, plus 9 if it runs along v, plus 18 if it is coarse.
const EDGE_NUMBERS: usize = 36;

fn edge_between(a: usize, b: usize) -> usize {
    let gap = a.abs_diff(b);
    a.min(b) + 9 * usize::from(gap >= 3) + 18 * usize::from(gap.is_multiple_of(2))
}

/// For each crossed edge of a patch, the next one round the gap.
pub(crate) fn trace_patch(solid: [bool; 9], is_high_face: bool) -> [Option<u8>; EDGE_NUMBERS] {
    let mut next = [None; EDGE_NUMBERS];
    let corners_of = |first: usize, size: usize| square(is_high_face).map(|[u, v]| first + size * (u + 3 * v));
    for (first, size) in [(0, 1), (1, 1), (3, 1), (4, 1), (0, 2)] {
        let corners = corners_of(first, size);
        let edge = |side: usize| edge_between(corners[side], corners[(side + 1) % 4]);
        for (from, to) in segments(corners.map(|corner| solid[corner])) {
            // The gap runs against this block's contour, and the neighbour sees the face mirrored.
            let (from, to) = if size == 1 { (to, from) } else { (from, to) };
            next[edge(from)] = Some(edge(to) as u8);
        }
    }
    let corners = corners_of(0, 2);
    for side in 0..4 {
        let (a, b) = (corners[side], corners[(side + 1) % 4]);
        let circuit = [(a, (a + b) / 2), ((a + b) / 2, b), (b, a)];
        let leaving = |is_solid: bool| circuit.into_iter().find(|&(a, b)| solid[a] == is_solid && solid[b] != is_solid);
        if let (Some(from), Some(to)) = (leaving(true), leaving(false)) {
            next[edge_between(from.0, from.1)] = Some(edge_between(to.0, to.1) as u8);
        }
    }
    next
}

#[derive(Default)]
pub(super) struct Stitch {
    /// The edges that need a vertex, in a list for each length and axis.
    edges: [Vec<Spot>; 6],
    /// Triangles' corners, as a list and a place in it.
    corners: Vec<(usize, usize)>,
}

impl Stitch {
    pub(super) fn close(&mut self, block: &Block, seams: Seams, mesh: &mut Mesh) {
        self.edges.iter_mut().for_each(Vec::clear);
        self.corners.clear();
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]) {
            if seams.has(IVec3::AXES[axis] * sign) {
                self.trace_face(block, axis, sign > 0);
            }
        }
        let mut firsts = [0; 6];
        for (list, edges) in self.edges.iter().enumerate() {
            firsts[list] = mesh.positions.len();
            dispatch!(level(), simd => place_on_edges(simd, block, edges, list % 3, 1 + list / 3, mesh));
        }
        mesh.indices.extend(self.corners.iter().map(|&(list, place)| (firsts[list] + place) as u32));
    }

    fn trace_face(&mut self, block: &Block, axis: usize, is_high: bool) {
        let across = [(axis + 1) % 3, (axis + 2) % 3];
        let (mut ring, mut vertices) = (Vec::new(), Vec::new());
        for v in (0..block.cells[across[1]]).step_by(2) {
            for u in (0..block.cells[across[0]]).step_by(2) {
                let sample = |number: usize| {
                    let mut at = [block.rim.below; 3];
                    at[axis] += usize::from(is_high) * block.cells[axis];
                    at[across[0]] += u + number % 3;
                    at[across[1]] += v + number / 3;
                    at
                };
                let solid: [bool; 9] = std::array::from_fn(|number| block.is_solid(sample(number)));
                if solid == [solid[0]; 9] {
                    continue;
                }
                visit_loops(&mut trace_patch(solid, is_high), &mut ring, |ring| {
                    vertices.clear();
                    for &edge in ring {
                        let list = across[edge / 9 % 2] + 3 * (edge / 18);
                        vertices.push((list, self.edges[list].len()));
                        self.edges[list].push(Spot::new(sample(edge % 9)));
                    }
                    self.corners.extend(fan(&vertices, 0).flatten());
                });
            }
        }
    }
}
