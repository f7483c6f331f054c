//! Subgrid marching tetrahedra, after Baktash, Gillespie and Crane (2026).
//!
//! Each cell is six tetrahedra about its diagonal, and an edge may be crossed any number of times.
//! Crossings are joined by arcs on each face, by a rule that reads that face alone, and each loop of
//! arcs is filled. What is thinner than a cell survives wherever an edge passes through it.

use glam::Vec3;

use super::block::Spot;
use super::contour::{fan, visit_loops};
use super::crossings::Crossings;
use super::hermite::Hermite;
use super::wires::Swollen;
use super::{Mesh, corner_steps, ones, run_of_ones, snap};
use crate::Error;

pub const MOST_SUBGRID_SAMPLES: usize = 32;
use crate::sdf::{Field, Grid};

/// Corners of the cube, right-handed.
const TETRAHEDRA: [[usize; 4]; 6] =
    [[0, 1, 3, 7], [0, 2, 6, 7], [0, 4, 5, 7], [0, 5, 1, 7], [0, 3, 2, 7], [0, 6, 4, 7]];
const EDGES: [[usize; 2]; 6] = [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]];
/// Each face's corners, anticlockwise from outside, and the edge from each to the next.
const FACES: [([usize; 3], [usize; 3]); 4] =
    [([0, 2, 1], [1, 3, 0]), ([0, 1, 3], [0, 4, 2]), ([0, 3, 2], [2, 5, 1]), ([1, 2, 3], [3, 5, 4])];
const MOST_CROSSINGS: usize = 6 * MOST_SUBGRID_SAMPLES;

#[derive(Default)]
pub struct Subgrid {
    crossings: Crossings,
    hermite: Hermite,
    /// For each sample and direction, the edge's first vertex, above a byte that counts them.
    runs: Vec<u32>,
    /// For each row, the cells with a crossed edge.
    crossed: Vec<u64>,
}

impl Subgrid {
    /// Meshes the cells of `lattice`, with `samples` steps along each edge.
    pub fn extract(&mut self, field: &dyn Field, lattice: &Grid, samples: usize, mesh: &mut Mesh) -> Result<(), Error> {
        assert!((1..=MOST_SUBGRID_SAMPLES).contains(&samples), "too many or too few samples");
        mesh.clear();
        let swollen = Swollen { field, spacing: lattice.spacing };
        self.crossings.find(&swollen, lattice, samples, &mut self.hermite.brackets)?;
        if self.crossings.edges.is_empty() {
            return Ok(());
        }
        self.hermite.refine_swollen(&swollen)?;
        self.add_vertices(mesh);
        let mut filler =
            Filler { next: [None; _], bends: [None; _], vertices: [0; _], ring: Vec::new(), rim: Vec::new() };
        let [width, height, depth] = lattice.size;
        for (y, z) in (0..depth).flat_map(|z| (0..height).map(move |y| (y, z))) {
            for x in ones(self.crossed[z * (height + 1) + y] & run_of_ones(0, width)) {
                TETRAHEDRA.iter().for_each(|&corners| filler.fill(self, [x, y, z], corners, mesh));
            }
        }
        swollen.shrink(lattice, mesh)
    }

    /// Makes a vertex of each crossing, with those of an edge together and in order.
    fn add_vertices(&mut self, mesh: &mut Mesh) {
        let block = &self.crossings.corners;
        self.runs.clear();
        self.runs.resize(8 * block.count(), 0);
        self.crossed.clear();
        self.crossed.resize(block.signs.len(), 0);
        let edge_of = |&(spot, direction): &(Spot, usize)| 8 * block.offset(spot.get()) + direction;
        self.crossings.edges.iter().for_each(|crossing| self.runs[edge_of(crossing)] += 1);
        mesh.positions.resize(self.crossings.edges.len(), Vec3::ZERO);
        mesh.normals.resize(self.crossings.edges.len(), Vec3::ZERO);
        // Runs are handed out from the end, and an edge that has one is marked by its top bit.
        const PLACED: u32 = 1 << 31;
        let mut unused = self.crossings.edges.len() as u32;
        for (index, crossing) in self.crossings.edges.iter().enumerate() {
            let run = &mut self.runs[edge_of(crossing)];
            if *run & PLACED == 0 {
                unused -= *run;
                *run = PLACED | unused << 8;
            }
            let vertex = (((*run & !PLACED) >> 8) + (*run & 255)) as usize;
            *run += 1;
            let (at @ [x, y, z], bracket) = (crossing.0.get(), &self.hermite.brackets[index]);
            mesh.positions[vertex] = block.position(at) + bracket.direction * snap(bracket.share());
            mesh.normals[vertex] = self.hermite.normal(index);
            let [dx, dy, dz] = corner_steps(!crossing.1);
            let (below, behind) = (y.saturating_sub(dy), z.saturating_sub(dz));
            for (y, z) in [(y, z), (below, z), (y, behind), (below, behind)] {
                self.crossed[z * block.size[1] + y] |= 1 << x | 1 << x.saturating_sub(dx);
            }
        }
        self.crossings.edges.iter().for_each(|crossing| self.runs[edge_of(crossing)] &= !PLACED);
    }
}

/// Fills one tetrahedron after another. Its crossings are numbered edge by edge.
struct Filler {
    next: [Option<u8>; MOST_CROSSINGS],
    /// Where an arc returns to the edge that it left, the far corner of its face, and whether it encloses solid.
    bends: [Option<(u8, bool)>; MOST_CROSSINGS],
    vertices: [u32; MOST_CROSSINGS],
    ring: Vec<usize>,
    rim: Vec<u32>,
}

impl Filler {
    fn fill(&mut self, subgrid: &Subgrid, cell: [usize; 3], corners: [usize; 4], mesh: &mut Mesh) {
        let block = &subgrid.crossings.corners;
        let samples = corners.map(|corner| [0, 1, 2].map(|axis| cell[axis] + corner_steps(corner)[axis]));
        let (mut firsts, mut counts, mut total) = ([0; 6], [0; 6], 0);
        for (edge, [a, b]) in EDGES.into_iter().enumerate() {
            let low = if corners[a] < corners[b] { a } else { b };
            let run = subgrid.runs[8 * block.offset(samples[low]) + (corners[a] ^ corners[b])];
            (firsts[edge], counts[edge]) = (total, run as usize & 255);
            for place in 0..run & 255 {
                self.vertices[total] = (run >> 8) + place;
                total += 1;
            }
        }
        if total == 0 {
            return;
        }
        let solid = samples.map(|sample| block.is_solid(sample));
        for (face, edges) in FACES {
            let counts = edges.map(|edge| counts[edge]);
            // The number of a crossing, counted along a side from its first corner.
            let crossing = |side: usize, place: usize| {
                let is_forward = corners[face[side]] < corners[face[(side + 1) % 3]];
                firsts[edges[side]] + if is_forward { place } else { counts[side] - 1 - place }
            };
            // Arcs cut off corners as far as they can. What is left on the fullest side is joined in pairs.
            let sum = counts[0] + counts[1] + counts[2];
            let usable = counts.map(|count| count.min(sum - count));
            let arcs = [0, 1, 2].map(|side| (usable[side] + usable[(side + 2) % 3] - usable[(side + 1) % 3]) / 2);
            for side in 0..3 {
                let before = (side + 2) % 3;
                let mut join = |place: usize, other: usize, is_bent: bool| {
                    let (own, leaves_solid) = (crossing(side, place), solid[face[side]] == place.is_multiple_of(2));
                    let (from, to) = if leaves_solid { (own, other) } else { (other, own) };
                    self.next[from] = Some(to as u8);
                    self.bends[from] = is_bent.then_some((face[before] as u8, !leaves_solid));
                };
                (0..arcs[side]).for_each(|place| join(place, crossing(before, counts[before] - 1 - place), false));
                for pair in 0..(counts[side] - usable[side]) / 2 {
                    join(arcs[side] + 2 * pair, crossing(side, arcs[side] + 2 * pair + 1), true);
                }
            }
        }
        visit_loops(&mut self.next[..total], &mut self.ring, |ring| {
            self.rim.clear();
            for (place, &crossing) in ring.iter().enumerate() {
                self.rim.push(self.vertices[crossing]);
                if let Some((corner, is_solid)) = self.bends[crossing] {
                    let ends = [crossing, ring[(place + 1) % ring.len()]].map(|end| self.vertices[end]);
                    self.rim.push(add_bend(ends, block.position(samples[usize::from(corner)]), is_solid, mesh));
                }
            }
            add_disc(&self.rim, self.rim.len() == ring.len(), mesh);
        });
    }
}

/// A vertex that bows an arc out from its edge toward `corner`, as a circle with the ends' normals would.
/// That gives a wire its girth, and leaves smooth a surface that the edge only grazes.
fn add_bend(ends: [u32; 2], corner: Vec3, is_solid: bool, mesh: &mut Mesh) -> u32 {
    let [a, b] = ends.map(|end| mesh.positions[end as usize]);
    let [first, second] = ends.map(|end| mesh.normals[end as usize]);
    let bow = first.distance(second) / (2.0 + (first + second).length());
    let (middle, rise) = ((a + b) / 2.0, bow * a.distance(b) / 2.0);
    let outward = corner - middle;
    let position = middle + snap(outward * (rise / outward.length()).min(0.25));
    let lean = outward.normalize_or_zero() * if is_solid { bow } else { -bow };
    mesh.add_vertex(position, (first + second + lean).normalize_or(first))
}

fn add_disc(rim: &[u32], is_straight: bool, mesh: &mut Mesh) {
    if rim.len() <= 4 {
        // Parallel quads start on the same edge, so their diagonals are parallel too.
        fan(rim, usize::from(!is_straight)).for_each(|triangle| mesh.indices.extend(triangle));
        return;
    }
    let first = mesh.positions[rim[0] as usize];
    let sum: Vec3 = rim.iter().map(|&vertex| mesh.positions[vertex as usize] - first).sum();
    let normal = rim.iter().map(|&vertex| mesh.normals[vertex as usize]).sum::<Vec3>().normalize_or(Vec3::Y);
    let centre = mesh.add_vertex(first + snap(sum / rim.len() as f32), normal);
    for place in 0..rim.len() {
        mesh.indices.extend([centre, rim[place], rim[(place + 1) % rim.len()]]);
    }
}
