//! Questions about the ground, answered on demand from the field and its finest triangles.

use glam::{DAffine3, DVec3, I64Vec3};

use super::chunk::WORLD_CELLS;
use super::{CHUNK_CELLS, Design, Region};
use crate::Error;
use crate::math::{Catch, FirstCrossing, Hit, MOST_TRIANGLES, Triangle};
use crate::mesh::Surface;
use crate::meshing::Seams;
use crate::sdf::{Grid, Matter};

/// The most chunks that one call meshes.
const MOST_CHUNKS: usize = 4096;
/// Cells along the edge of a collider's patch.
pub const PATCH_CELLS: usize = 8;
/// Cells along a piece of a ray that is tested against triangles.
const SHORT: f64 = 12.0;
/// The most such pieces in one ray: at least 49,000 cells that the field cannot rule out.
const MOST_PIECES: usize = 8192;

/// Cells from `low` up to, and not including, `high`.
#[derive(Clone, Copy)]
struct Cells {
    low: I64Vec3,
    high: I64Vec3,
}

impl Design {
    /// The field's value: negative in rock.
    pub fn distance_at(&self, point: DVec3) -> Result<f64, Error> {
        let mut distance = [0.0];
        self.field.distances(&[finite(point)?], &mut distance)?;
        Ok(distance[0].into())
    }

    pub fn matter_at(&self, point: DVec3) -> Result<Matter, Error> {
        let mut matter = [Matter::default()];
        self.field.matter(&[finite(point)?], &mut matter)?;
        Ok(matter[0])
    }

    /// The box of a patch's cells. Its triangles may reach two cells outside it.
    pub fn patch_region(&self, patch: I64Vec3) -> Region {
        self.region_of(patch_cells(patch))
    }

    /// The patches that may have triangles in `region`, which should be small.
    pub fn patches_touching(&self, region: &Region) -> impl Iterator<Item = I64Vec3> + use<> {
        let Cells { low, high } =
            self.cells_touching(region).unwrap_or(Cells { low: I64Vec3::ZERO, high: I64Vec3::ZERO });
        let [low, last] = [low, high - 1].map(|cell| cell.div_euclid(I64Vec3::splat(PATCH_CELLS as i64)));
        let rows = (low.z..=last.z).flat_map(move |z| (low.y..=last.y).map(move |y| (y, z)));
        rows.flat_map(move |(y, z)| (low.x..=last.x).map(move |x| I64Vec3::new(x, y, z)))
    }

    /// The finest triangles of one patch. Patches meet exactly, and have the triangles that are drawn
    /// close up, but that blocks are merged within each.
    pub fn patch(&self, patch: I64Vec3) -> Result<Vec<Triangle>, Error> {
        let mut triangles = Vec::new();
        if self.may_have_surface(&self.patch_region(patch)) {
            self.visit_cells(patch_cells(patch), |triangle| triangles.push(triangle))?;
        }
        Ok(triangles)
    }

    /// Hands over each finest triangle that touches `region`. The region and the triangles are in the
    /// frame that `pose` takes the volume into.
    pub fn visit_faces(&self, pose: &DAffine3, region: &Region, visit: impl FnMut(Triangle)) -> Result<(), Error> {
        if region.low.is_nan() || region.high.is_nan() || !pose.inverse().is_finite() {
            return Err(Error::invalid_argument("the region or the volume's transform is not a number"));
        }
        // A box far larger than the volume would drown the triangles in rounding.
        let region = region.within(&self.extent().transformed(pose));
        if region.is_empty() {
            return Ok(());
        }
        let mut catch = Catch::new(&region, visit);
        for cells in self.chunks_touching(pose, &region)? {
            let lattice = self.lattice_of(cells);
            self.with_mesh(&lattice, Seams::NONE, |mesh| {
                let corners: Vec<_> =
                    mesh.positions.iter().map(|&at| pose.transform_point3(lattice.locate(at))).collect();
                mesh.corners().for_each(|[a, b, c]| catch.offer([corners[a], corners[b], corners[c]]));
                Ok(())
            })?;
            if catch.is_over() {
                return Err(too_many());
            }
        }
        Ok(())
    }

    /// The finest mesh of the cells that touch `region`, painted, in one piece.
    pub fn bake(&self, region: &Region) -> Result<Surface, Error> {
        let mut surface = Surface::default();
        for cells in self.chunks_touching(&DAffine3::IDENTITY, region)? {
            let lattice = self.lattice_of(cells);
            self.with_mesh(&lattice, Seams::NONE, |mesh| {
                self.paint(&lattice, mesh)?;
                mesh.append_to(&mut surface, |at| lattice.locate(at).as_vec3());
                Ok(())
            })?;
            if surface.indices.len() > 3 * MOST_TRIANGLES {
                return Err(too_many());
            }
        }
        Ok(surface)
    }

    /// The cells that may have triangles in `region`, cut at the borders between chunks.
    fn chunks_touching(&self, pose: &DAffine3, region: &Region) -> Result<Vec<Cells>, Error> {
        let mut pending: Vec<Cells> = self.cells_touching(&region.transformed(&pose.inverse())).into_iter().collect();
        let (mut chunks, mut visits) = (Vec::new(), 0);
        while let Some(cells) = pending.pop() {
            let near = self.region_of(cells).grown(self.extractor.overhang() * self.cell_size);
            if near.transformed(pose).touches(region) && self.may_have_surface(&self.region_of(cells)) {
                match halves(cells) {
                    Some(halves) => pending.extend(halves),
                    None => chunks.push(cells),
                }
            }
            visits += 1;
            if chunks.len() > MOST_CHUNKS || visits > 64 * MOST_CHUNKS {
                return Err(too_many());
            }
        }
        Ok(chunks)
    }

    /// Where a segment first meets the finest triangles. Only their outer side is hit, as with a collider.
    pub fn raycast(&self, from: DVec3, to: DVec3) -> Result<Option<Hit>, Error> {
        let Some(heading) = (finite(to)? - finite(from)?).try_normalize() else { return Ok(None) };
        // Measured from the point nearest the middle, so that a far start costs no precision.
        let extent = self.extent();
        let (start, reach) = ((from - extent.centre()).dot(heading), extent.half_size().length());
        let nearest = from - heading * start;
        let (begin, end) = (start.max(-reach), (to - extent.centre()).dot(heading).min(reach));
        if begin >= end || nearest.distance(extent.centre()) > reach {
            return Ok(None);
        }
        let (mut pending, mut pieces) = (vec![[nearest + heading * begin, nearest + heading * end]], 0);
        while let Some(ends @ [from, to]) = pending.pop() {
            let cells = self.cells_touching(&Region::around(&ends));
            let Some(cells) = cells.filter(|&cells| self.may_have_surface(&self.region_of(cells))) else { continue };
            if from.distance(to) > SHORT * self.cell_size {
                pending.extend([[from.midpoint(to), to], [from, from.midpoint(to)]]);
                continue;
            }
            pieces += 1;
            if pieces > MOST_PIECES {
                return Err(Error::limit_exceeded(
                    "the ray runs through more than 49000 cells that may hold ground; shorten it",
                ));
            }
            let mut best = FirstCrossing::new(from, to);
            self.visit_cells(cells, |triangle| best.offer(triangle))?;
            if let Some(hit) = best.hit() {
                return Ok(Some(hit));
            }
        }
        Ok(None)
    }

    /// Holds every triangle.
    pub(super) fn extent(&self) -> Region {
        let world = Region::about(DVec3::ZERO, DVec3::splat(WORLD_CELLS * self.cell_size));
        self.bounds.map_or(world, |bounds| bounds.grown(3.0 * self.cell_size).within(&world))
    }

    /// The cells whose triangles may touch `region`.
    fn cells_touching(&self, region: &Region) -> Option<Cells> {
        let region = region.grown((self.extractor.overhang() + 1e-3) * self.cell_size).within(&self.extent());
        let [low, last] = [region.low, region.high].map(|corner| (corner / self.cell_size).floor().as_i64vec3());
        (!region.is_empty()).then(|| Cells { low, high: last + 1 })
    }

    fn region_of(&self, Cells { low, high }: Cells) -> Region {
        Region { low: low.as_dvec3() * self.cell_size, high: high.as_dvec3() * self.cell_size }
    }

    fn lattice_of(&self, Cells { low, high }: Cells) -> Grid {
        let size = (high - low).to_array().map(|cells| cells as usize);
        Grid { first: low, shift: DVec3::ZERO, size, spacing: self.cell_size }
    }

    /// Has every triangle that touches `region`, which is less than a chunk wide, and some that do not.
    pub(super) fn triangles_near(&self, region: &Region) -> Result<Vec<Triangle>, Error> {
        let mut triangles = Vec::new();
        if let Some(cells) = self.cells_touching(region).filter(|&cells| self.may_have_surface(&self.region_of(cells)))
        {
            self.visit_cells(cells, |triangle| triangles.push(triangle))?;
        }
        Ok(triangles)
    }

    fn visit_cells(&self, cells: Cells, visit: impl FnMut(Triangle)) -> Result<(), Error> {
        let lattice = self.lattice_of(cells);
        self.with_mesh(&lattice, Seams::NONE, |mesh| {
            mesh.triangles().map(|corners| corners.map(|corner| lattice.locate(corner))).for_each(visit);
            Ok(())
        })
    }
}

fn too_many() -> Error {
    Error::limit_exceeded(format!(
        "the region holds more than {MOST_TRIANGLES} triangles or {MOST_CHUNKS} chunks; ask for it in parts"
    ))
}

fn finite(point: DVec3) -> Result<DVec3, Error> {
    if point.is_finite() { Ok(point) } else { Err(Error::invalid_argument(format!("the point {point} is not finite"))) }
}

fn patch_cells(patch: I64Vec3) -> Cells {
    Cells { low: patch * PATCH_CELLS as i64, high: (patch + 1) * PATCH_CELLS as i64 }
}

/// Cuts at a border between chunks, unless the cells are all in one.
fn halves(cells: Cells) -> Option<[Cells; 2]> {
    let [first, last] = [cells.low, cells.high - 1].map(|cell| cell.div_euclid(I64Vec3::splat(CHUNK_CELLS as i64)));
    let (axis, [mut lower, mut upper]) = ((last - first).max_position(), [cells; 2]);
    let border = (first[axis] + (last[axis] - first[axis] + 1) / 2) * CHUNK_CELLS as i64;
    (lower.high[axis], upper.low[axis]) = (border, border);
    (first != last).then_some([lower, upper])
}
