//! Dual contouring, after Ju, Losasso, Schaefer and Warren (2002): a cell's vertex is where the
//! tangent planes of its crossings meet, so edges and corners stay sharp.

use fearless_simd::{Simd, dispatch, f32x16, prelude::*, u8x64};
use glam::{Mat3, Vec3};

use super::batch::{LANES, store_vertices};
use super::block::Spot;
use super::corners::{Corners, STRAY};
use super::dual::{Cells, halve};
use super::hermite::{Bracket, Hermite};
use super::{Block, Mesh, Rim, make_room, ones, run_of_ones, snap};
use crate::Error;
use crate::sdf::{Field, Grid};
use crate::simd::level;

/// How hard a vertex is held in directions that its planes say little about.
const DAMPING: f32 = 0.03;
/// Damped steps toward the planes. Each leaves about a thirtieth of the way to a corner.
const STEPS: usize = 3;
/// A vertex whose planes' normals average shorter than this is on a crease, of about 40° or more.
const CREASE: f32 = 0.94;

/// Sums over the crossings of a cell, in its own frame, at these places in one vector.
type Planes = [f32; LANES];
/// The products of the normal's coordinates: xx, yy, zz, xy, yz and zx.
const SQUARES: usize = 0;
/// The normal times the plane's distance from the cell's corner.
const PULL: usize = 6;
const POINT: usize = 9;
const NORMAL: usize = 12;
const COUNT: usize = 15;

/// A symmetric matrix, laid out as [`SQUARES`], times a vector.
#[inline(always)]
fn times<S: Simd>([xx, yy, zz, xy, yz, zx]: [f32x16<S>; 6], [x, y, z]: [f32x16<S>; 3]) -> [f32x16<S>; 3] {
    [xx * x + xy * y + zx * z, xy * x + yy * y + yz * z, zx * x + yz * y + zz * z]
}

/// Where the planes of each lane's cell meet.
#[inline(always)]
fn meeting_points<S: Simd>(sums: &[f32x16<S>; LANES]) -> [f32x16<S>; 3] {
    let mut squares = [sums[0]; 6];
    squares.copy_from_slice(&sums[SQUARES..SQUARES + 6]);
    let [xx, yy, zz, xy, yz, zx] = squares;
    let (xx, yy, zz) = (xx + DAMPING, yy + DAMPING, zz + DAMPING);
    let mut inverse = [
        yy * zz - yz * yz,
        xx * zz - zx * zx,
        xx * yy - xy * xy,
        yz * zx - xy * zz,
        xy * zx - xx * yz,
        xy * yz - yy * zx,
    ];
    let determinant = xx * inverse[0] + xy * inverse[3] + zx * inverse[5];
    for entry in &mut inverse {
        *entry /= determinant;
    }
    let mut point = [sums[POINT] / sums[COUNT], sums[POINT + 1] / sums[COUNT], sums[POINT + 2] / sums[COUNT]];
    for _ in 0..STEPS {
        let [x, y, z] = times(squares, point);
        let step = times(inverse, [sums[PULL] - x, sums[PULL + 1] - y, sums[PULL + 2] - z]);
        point = [point[0] + step[0], point[1] + step[1], point[2] + step[2]];
    }
    for coordinate in &mut point {
        *coordinate = snap(coordinate.max(-STRAY).min(1.0 + STRAY));
    }
    point
}

#[derive(Default)]
pub struct DualContouring {
    cells: Cells,
    hermite: Hermite,
    /// The first sample and the axis of each bracket.
    edges: Vec<(Spot, u8)>,
    normals: Vec<Vec3>,
    /// What each bracket adds to the cell that starts where it does.
    terms: Vec<Planes>,
    planes: Vec<Planes>,
    /// A bit for each cell.
    creases: Vec<u16>,
    corners: Corners,
}

impl DualContouring {
    pub const RIM: Rim = Rim { below: 1, above: 0 };

    /// `block` holds the samples of `field` for the cells of `lattice`.
    pub fn extract(&mut self, block: &Block, field: &dyn Field, lattice: &Grid, mesh: &mut Mesh) -> Result<(), Error> {
        assert!(block.rim == Self::RIM, "the block has the wrong rim");
        mesh.clear();
        if block.is_mixed() {
            dispatch!(level(), _ => {
                self.cells.find(block);
                self.find_edges(block, lattice);
            });
            self.hermite.refine(field, lattice.spacing)?;
            dispatch!(level(), simd => {
                self.sum_planes(simd, block, lattice.spacing as f32);
                self.add_vertices(simd, block, mesh);
            });
            self.note_creases();
            self.corners.settle(block, field, lattice, mesh)?;
            dispatch!(level(), _ => self.add_quads(block, mesh));
        }
        Ok(())
    }

    #[inline(always)]
    fn find_edges(&mut self, block: &Block, lattice: &Grid) {
        self.edges.clear();
        self.hermite.brackets.clear();
        for axis in 0..3 {
            let (mut counts, stride) = (block.size, block.strides()[axis]);
            counts[axis] -= 1;
            for z in 0..counts[2] {
                for y in 0..counts[1] {
                    for x in ones(block.crossed_edges(axis, y, z) & run_of_ones(0, counts[0])) {
                        let (start, offset) = (block.on_lattice(lattice, [x, y, z]), block.offset([x, y, z]));
                        let values = [block.values[offset], block.values[offset + stride]];
                        let direction = Vec3::AXES[axis];
                        self.hermite.brackets.push(Bracket { start, direction, shares: [0.0, 1.0], values });
                        self.edges.push((Spot::new([x, y, z]), axis as u8));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn sum_planes<S: Simd>(&mut self, simd: S, block: &Block, spacing: f32) {
        self.planes.clear();
        self.planes.resize(self.cells.spots().len(), [0.0; LANES]);
        let (hermite, strides) = (&self.hermite, block.strides());
        let normals = make_room(&mut self.normals, self.edges.len());
        // Two passes, as a vector that is read just after it was written in parts stalls.
        let terms = make_room(&mut self.terms, self.edges.len());
        for (index, &(_, axis)) in self.edges.iter().enumerate() {
            let (normal, point) = (hermite.normal(index), Vec3::AXES[usize::from(axis)] * hermite.shares[index]);
            // The last guess is a little off the surface, and the plane is moved back by that much.
            let miss = hermite.values[index] / (hermite.gradients[index].dot(normal) * spacing);
            let pull = normal * (normal.dot(point) - if miss.abs() < 0.5 { miss } else { 0.0 });
            let Vec3 { x, y, z } = normal;
            normals[index] = normal;
            terms[index] = [
                x * x,
                y * y,
                z * z,
                x * y,
                y * z,
                z * x,
                pull.x,
                pull.y,
                pull.z,
                point.x,
                point.y,
                point.z,
                x,
                y,
                z,
                1.0,
            ];
        }
        for (&(spot, axis), terms) in self.edges.iter().zip(&*terms) {
            let (at, u, v) = (spot.get(), (usize::from(axis) + 1) % 3, (usize::from(axis) + 2) % 3);
            let (offset, terms) = (block.offset(at), f32x16::from_slice(simd, terms));
            let (along_u, along_v) = (shift(simd, terms, u), shift(simd, terms, v));
            let in_cells = [terms, terms + along_u, terms + along_v, terms + along_u + along_v];
            for cell in 0..4 {
                let (du, dv) = (cell & 1, cell >> 1);
                if at[u].wrapping_sub(du) <= block.cells[u] && at[v].wrapping_sub(dv) <= block.cells[v] {
                    let planes =
                        &mut self.planes[self.cells.vertex_of[offset - du * strides[u] - dv * strides[v]] as usize];
                    (f32x16::from_slice(simd, planes) + in_cells[cell]).store_slice(planes);
                }
            }
        }
    }

    #[inline(always)]
    fn add_vertices<S: Simd>(&mut self, simd: S, block: &Block, mesh: &mut Mesh) {
        self.creases.clear();
        for (cells, planes) in self.cells.spots().chunks(LANES).zip(self.planes.chunks(LANES)) {
            let mut sums = [f32x16::splat(simd, 0.0); LANES];
            for (sum, planes) in sums.iter_mut().zip(planes) {
                *sum = f32x16::from_slice(simd, planes);
            }
            // Four perfect shuffles transpose sixteen vectors.
            for _ in 0..4 {
                let rows = sums;
                for row in 0..LANES / 2 {
                    (sums[2 * row], sums[2 * row + 1]) = rows[row].interleave(rows[row + LANES / 2]);
                }
            }
            let ([x, y, z], least) = ([sums[NORMAL], sums[NORMAL + 1], sums[NORMAL + 2]], sums[COUNT] * CREASE);
            self.creases.push((x * x + y * y + z * z).simd_lt(least * least).to_bitmask() as u16);
            store_vertices(simd, block, cells, meeting_points(&sums), [x, y, z], mesh);
        }
    }

    fn note_creases(&mut self) {
        for (group, &bits) in self.creases.iter().enumerate() {
            for vertex in ones(bits.into()).map(|lane| group * LANES + lane) {
                let [xx, yy, zz, xy, yz, zx, ..] = self.planes[vertex];
                let squares = Mat3::from_cols_array(&[xx, xy, zx, xy, yy, yz, zx, yz, zz]);
                self.corners.add(vertex, self.cells.spots()[vertex], squares);
            }
        }
    }

    #[inline(always)]
    fn add_quads(&self, block: &Block, mesh: &mut Mesh) {
        let strides = block.strides();
        for (&(spot, axis), &normal) in self.edges.iter().zip(&self.normals) {
            let (at, axis) = (spot.get(), usize::from(axis));
            if (0..3).all(|axis| at[axis].wrapping_sub(1) < block.cells[axis]) {
                let across = [strides[(axis + 1) % 3], strides[(axis + 2) % 3]];
                let mut indices = halve(self.cells.quad(block.offset(at), across, block.is_solid(at)), &mesh.positions);
                // Each face at a crease is shaded by its own plane. The quad's corners are at these places.
                for place in [0, 1, 3, 4] {
                    let vertex = indices[place];
                    if self.creases[vertex as usize / LANES] >> (vertex as usize % LANES) & 1 == 1 {
                        let copy = mesh.add_vertex(mesh.positions[vertex as usize], normal);
                        indices = indices.map(|index| if index == vertex { copy } else { index });
                    }
                }
                mesh.indices.extend_from_slice(&indices);
            }
        }
    }
}

/// What one crossing's terms gain in the frame of the cell that is one lower along `axis`.
#[inline(always)]
fn shift<S: Simd>(simd: S, terms: f32x16<S>, axis: usize) -> f32x16<S> {
    // The pull gains a column of the squares, and the point gains the count, which is one.
    const SOURCES: [[u8; 4 * LANES]; 3] = {
        let (mut sources, columns) = ([[u8::MAX; 4 * LANES]; 3], [[0, 3, 5], [3, 1, 4], [5, 4, 2]]);
        let mut index = 0;
        while index < 3 * 3 * 4 {
            let (axis, row, byte) = (index / 12, index / 4 % 3, index % 4);
            sources[axis][4 * (PULL + row) + byte] = (4 * (SQUARES + columns[axis][row]) + byte) as u8;
            sources[axis][4 * (POINT + axis) + byte] = (4 * COUNT + byte) as u8;
            index += 1;
        }
        sources
    };
    terms.swizzle_dyn_precise(u8x64::from_slice(simd, &SOURCES[axis]))
}
