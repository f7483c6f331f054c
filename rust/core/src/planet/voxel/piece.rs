//! The mesh of one slab of one site, by marching cubes on the planet's lattice.

use glam::{DVec3, Vec2, Vec3};

use super::look::tint_of;
use super::site::{Column, SLAB};
use crate::Error;
use crate::edit::{Samples, Sculpture};
use crate::math::Triangle;
use crate::meshing::{cube_case, fan, trace_patch, visit_loops};
use crate::planet::geometry::Lattice;
use crate::sdf::Matter;

/// Samples from the bottom of a block to its top, rim included.
pub(super) const TALL: usize = SLAB + 3;
/// Vertices keep this share of an edge from its ends, so that no triangle is a point or a line.
const CLEARANCE: f32 = 1.0 / 512.0;

/// A slab's samples: upward first, and then as in its column.
pub(super) struct Block<'a> {
    pub column: &'a Column,
    /// Of each layer, above the untouched ground.
    pub heights: [f64; TALL],
    pub points: &'a [DVec3],
    pub samples: &'a Samples,
}

#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub position: DVec3,
    /// In cells, from the site's corner.
    pub place: Vec2,
    pub normal: Vec3,
    /// Metres above the untouched ground.
    pub height: f32,
    /// sRGB, and how far that covers the ground's own colour.
    pub tint: [u8; 4],
    pub material: i32,
    /// Whether it is a vertex of the heightfield.
    pub is_on_sheet: bool,
    /// 0, or the side of the chunk whose seam it closes, as its place in a record's links.
    pub seam: u8,
}

#[derive(Default)]
pub(super) struct Piece {
    pub vertices: Vec<Vertex>,
    /// The ground's triangles, and then those that are drawn only beside a coarser chunk.
    pub indices: Vec<u16>,
    /// For each of the ground's triangles, which half of a full slab its cell is in: a bit for x, y and up.
    octants: Vec<u8>,
    pub is_air: bool,
}

/// An edge between a sample in rock and one in air.
#[derive(Clone, Copy)]
struct Crossing {
    rock: usize,
    air: usize,
    seam: u8,
}

struct Mesher<'a> {
    block: &'a Block<'a>,
    /// Between samples along the site's x, its y, and upward.
    strides: [usize; 3],
    crossings: Vec<Crossing>,
    indices: Vec<u16>,
    octants: Vec<u8>,
}

impl Piece {
    pub(super) fn new(block: &Block, lattice: &Lattice, sculpture: &Sculpture) -> Result<Piece, Error> {
        let side = block.column.site.size as usize + 3;
        let strides = [TALL, TALL * side, 1];
        let mut mesher = Mesher { block, strides, crossings: Vec::new(), indices: Vec::new(), octants: Vec::new() };
        mesher.march();
        if mesher.indices.is_empty() {
            return Ok(Piece { is_air: !mesher.is_rock(strides.iter().sum()), ..Piece::default() });
        }
        mesher.close_seams(lattice);

        let mut natural = vec![sculpture.base().nature().matter.unwrap_or_default(); mesher.crossings.len()];
        if sculpture.base().nature().matter.is_none() {
            let in_rock: Vec<DVec3> = mesher.crossings.iter().map(|crossing| block.points[crossing.rock]).collect();
            sculpture.base().matter(&in_rock, &mut natural)?;
        }
        let vertices = mesher
            .crossings
            .iter()
            .zip(natural)
            .map(|(&crossing, natural)| mesher.vertex(crossing, natural, sculpture));
        Ok(Piece { vertices: vertices.collect(), indices: mesher.indices, octants: mesher.octants, is_air: false })
    }

    /// Whether it is nothing but heightfield, or nothing.
    pub(super) fn is_plain(&self) -> bool {
        self.vertices.iter().all(|vertex| vertex.is_on_sheet && vertex.tint[3] == 0)
    }

    fn triangle(&self, index: usize) -> Triangle {
        self.indices.as_chunks::<3>().0[index].map(|corner| self.vertices[usize::from(corner)].position)
    }

    pub(super) fn triangles(&self) -> impl Iterator<Item = Triangle> {
        (0..self.octants.len()).map(|index| self.triangle(index))
    }

    pub(super) fn triangles_in(&self, octant: u8) -> impl Iterator<Item = Triangle> {
        (0..self.octants.len()).filter(move |&index| self.octants[index] == octant).map(|index| self.triangle(index))
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Piece>() + size_of_val(&*self.vertices) + size_of_val(&*self.indices)
    }
}

impl Mesher<'_> {
    #[inline]
    fn is_rock(&self, sample: usize) -> bool {
        self.block.samples.distances[sample] < 0.0
    }

    #[inline]
    fn crossing(&self, from: usize, to: usize, seam: u8) -> Crossing {
        let (rock, air) = if self.is_rock(from) { (from, to) } else { (to, from) };
        Crossing { rock, air, seam }
    }

    #[inline]
    fn add(&mut self, crossing: Crossing) -> u16 {
        self.crossings.push(crossing);
        (self.crossings.len() - 1) as u16
    }

    fn march(&mut self) {
        let (size, count) = (self.block.column.site.size as usize, self.block.points.len());
        let signs_of =
            |stack: &[f32; TALL]| (0..TALL).fold(0, |signs, layer| signs | u32::from(stack[layer] < 0.0) << layer);
        let signs: Vec<u32> = self.block.samples.distances[..count].as_chunks().0.iter().map(signs_of).collect();
        let steps: [usize; 8] =
            std::array::from_fn(|corner| (0..3).map(|axis| (corner >> axis & 1) * self.strides[axis]).sum());
        // For each sample and axis, one more than the vertex on that edge.
        let mut known = Vec::new();
        for stack in (1..=size).flat_map(|y| (1..=size).map(move |x| y * (size + 3) + x)) {
            let around = [0, 1, size + 3, size + 4].map(|step| signs[stack + step]);
            let (any, all) = around.iter().fold((0, u32::MAX), |(any, all), signs| (any | signs, all & signs));
            let mut crossed = (any | any >> 1) & !(all & all >> 1) & ((1 << SLAB) - 1) << 1;
            while crossed != 0 {
                let layer = crossed.trailing_zeros();
                crossed &= crossed - 1;
                known.resize(3 * count, 0u16);
                let solid = (0..8)
                    .fold(0, |solid, corner| solid | (around[corner & 3] >> (layer + corner as u32 / 4) & 1) << corner);
                for &edge in cube_case(solid as u8) {
                    let (axis, from) =
                        (usize::from(edge / 8), stack * TALL + layer as usize + steps[usize::from(edge % 8)]);
                    if known[3 * from + axis] == 0 {
                        known[3 * from + axis] = 1 + self.add(self.crossing(from, from + self.strides[axis], 0));
                    }
                    self.indices.push(known[3 * from + axis] - 1);
                }
                let [x, y, z] =
                    [stack % (size + 3), stack / (size + 3), layer as usize].map(|at| u8::from(at > SLAB / 2));
                self.octants.resize(self.indices.len() / 3, x | y << 1 | z << 2);
            }
        }
    }

    /// A chunk can meet a coarser one only on the two sides that it shares with its parent.
    fn close_seams(&mut self, lattice: &Lattice) {
        let site = self.block.column.site;
        for (axis, is_high, seam) in [(1, false, 1), (0, false, 3), (0, true, 5), (1, true, 7)] {
            let line = site.first[axis] + site.size * i64::from(is_high);
            if site.depth > 0 && line % (2 * lattice.chunk_res as i64) == 0 {
                self.close_seam(axis, is_high, seam);
            }
        }
    }

    /// Fills the gap between this level's contour on a wall and the coarser level's, whose samples are among its own.
    fn close_seam(&mut self, axis: usize, is_high: bool, seam: u8) {
        let size = self.block.column.site.size as usize;
        let ([along_u, along_v], cells) = ([1, 2].map(|turn| (axis + turn) % 3), [size, size, SLAB]);
        let across = [self.strides[along_u], self.strides[along_v]];
        let corner = self.strides.iter().sum::<usize>() + usize::from(is_high) * size * self.strides[axis];
        let (mut ring, mut vertices) = (Vec::new(), Vec::new());
        for (u, v) in (0..cells[along_v]).step_by(2).flat_map(|v| (0..cells[along_u]).step_by(2).map(move |u| (u, v))) {
            let sample = |number: usize| corner + (u + number % 3) * across[0] + (v + number / 3) * across[1];
            let solid: [bool; 9] = std::array::from_fn(|number| self.is_rock(sample(number)));
            if solid == [solid[0]; 9] {
                continue;
            }
            visit_loops(&mut trace_patch(solid, is_high), &mut ring, |ring| {
                let crossing = |mesher: &Self, edge: usize| {
                    mesher.crossing(sample(edge % 9), sample(edge % 9) + across[edge / 9 % 2] * (1 + edge / 18), seam)
                };
                // On the sheet, the vertex shader closes the gap as it does for any chunk.
                if !ring.iter().all(|&edge| self.is_on_sheet(crossing(self, edge))) {
                    vertices.clear();
                    ring.iter().for_each(|&edge| vertices.push(self.add(crossing(self, edge))));
                    self.indices.extend(fan(&vertices, 0).flatten());
                }
            });
        }
    }

    #[inline]
    fn is_on_sheet(&self, Crossing { rock, air, .. }: Crossing) -> bool {
        let Block { heights, samples, .. } = self.block;
        let crosses_ground = rock / TALL == air / TALL && heights[rock % TALL] < 0.0 && heights[air % TALL] > 0.0;
        crosses_ground && !samples.marks[rock].is_moved() && !samples.marks[air].is_moved()
    }

    /// Not of unit length.
    #[inline]
    fn gradient(&self, sample: usize) -> Vec3 {
        // Farther from the ground than a difference can reach, distances jump.
        let limit = 2.5 * self.block.column.layers.thickness() as f32;
        let (points, distance) = (self.block.points, |at: usize| self.block.samples.distances[at].clamp(-limit, limit));
        let rises = self.strides.map(|stride| (distance(sample + stride) - distance(sample - stride)) / limit);
        let [x, y, z] =
            self.strides.map(|stride| (points[sample + stride] - points[sample - stride]).as_vec3() / limit);
        y.cross(z) * rises[0] + z.cross(x) * rises[1] + x.cross(y) * rises[2]
    }

    fn vertex(&self, crossing: Crossing, natural: Matter, sculpture: &Sculpture) -> Vertex {
        let (Crossing { rock, air, seam }, Block { column, heights, points, samples }) = (crossing, self.block);
        let is_on_sheet = self.is_on_sheet(crossing);
        let [under, over] = [rock, air].map(|sample| samples.distances[sample]);
        let [from, to] = [rock, air].map(|sample| heights[sample % TALL] as f32);
        // Always from the rock, since the next face of the cube may run along this edge the other way.
        let share =
            if is_on_sheet { from / (from - to) } else { (under / (under - over)).clamp(CLEARANCE, 1.0 - CLEARANCE) };
        let (up, outward) = (column.directions[rock / TALL], points[air] - points[rock]);
        let position =
            if is_on_sheet { up * column.radii[rock / TALL] } else { points[rock] + outward * f64::from(share) };
        let gradient = self.gradient(rock).lerp(self.gradient(air), share);
        // Across a wall one sample thick, the differences cancel or point the wrong way.
        let normal =
            if gradient.dot(outward.as_vec3()) > 0.0 { gradient } else { outward.as_vec3() }.normalize_or(up.as_vec3());
        let side = column.site.size as usize + 3;
        let place = |sample: usize| Vec2::new((sample / TALL % side) as f32, (sample / TALL / side) as f32) - 1.0;
        let mut vertex = Vertex {
            position,
            place: place(rock) + (place(air) - place(rock)) * share,
            normal,
            height: if is_on_sheet { 0.0 } else { from + (to - from) * share },
            tint: [0; 4],
            material: sculpture.matter_of(samples.marks[rock], natural).material,
            is_on_sheet,
            seam,
        };
        let given = samples.marks[rock].giver().and_then(|place| sculpture.log().record(place).command.edit());
        vertex.tint = tint_of(&vertex, up.as_vec3(), given.and_then(|edit| edit.brush().color), natural, column.layers);
        vertex
    }
}
