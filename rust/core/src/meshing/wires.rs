//! Keeps wires whole for subgrid marching tetrahedra, which sees only what an edge passes through.
//!
//! A wire can run through the faces of tetrahedra and touch none of their edges. So it is meshed thicker
//! than any face is wide, and its vertices are then drawn back onto it. Whether a point is beside a wire
//! depends on that point alone, which keeps the mesh closed.

use glam::{DVec3, Vec3};

use super::{Mesh, snap};
use crate::Error;
use crate::sdf::{Field, Grid, Nature};

/// Cells added to a wire's radius. The circle within the widest face has a radius of 0.34.
const SWELL: f32 = 0.42;
/// What is thinner than this many cells, both ways, is a wire.
const THIN: f32 = 0.9;

pub(super) struct Swollen<'a> {
    pub field: &'a dyn Field,
    pub spacing: f64,
}

/// A point near the surface.
struct Beside {
    index: usize,
    normal: Vec3,
    /// In cells.
    height: f32,
    /// The field's change over a cell.
    rise: f32,
}

impl Swollen<'_> {
    fn distances_of(&self, points: impl Iterator<Item = DVec3>) -> Result<Vec<f32>, Error> {
        let points: Vec<DVec3> = points.collect();
        let mut values = vec![0.0; points.len()];
        self.field.distances(&points, &mut values).map(|()| values)
    }

    /// The points whose `values` are within a range of cells from the surface.
    fn near_surface(
        &self,
        values: &[f32],
        point: impl Fn(usize) -> DVec3,
        is_within: impl Fn(f32) -> bool,
    ) -> Result<Vec<Beside>, Error> {
        let (spacing, is_near) = (self.spacing, |value: f32| is_within(value / self.spacing as f32));
        let near: Vec<usize> = (0..values.len()).filter(|&index| is_near(values[index])).collect();
        let (points, own): (Vec<DVec3>, Vec<f32>) = near.iter().map(|&index| (point(index), values[index])).unzip();
        let mut gradients = vec![Vec3::ZERO; near.len()];
        self.field.gradients(&points, &own, spacing / 256.0, &mut gradients)?;
        let beside = |(index, gradient): (usize, Vec3)| {
            let rise = gradient.length() * spacing as f32;
            Some(Beside { index, normal: gradient.try_normalize()?, height: values[index] / rise, rise })
        };
        Ok(near.into_iter().zip(gradients).filter_map(beside).filter(|at| is_within(at.height)).collect())
    }

    /// Those just outside a wire. They go a little past the swelling, so that it is crossed on a steady slope.
    fn beside_wires(&self, values: &[f32], point: impl Fn(usize) -> DVec3) -> Result<Vec<Beside>, Error> {
        let spacing = self.spacing;
        let mut found = self.near_surface(values, &point, |height| (0.0..1.25 * SWELL).contains(&height))?;
        let from_foot =
            |at: &Beside, step: Vec3| point(at.index) + (step * THIN - at.normal * at.height).as_dvec3() * spacing;
        let mut behind = self.distances_of(found.iter().map(|at| from_foot(at, -at.normal)))?.into_iter();
        found.retain(|_| behind.next().is_some_and(|value| value > 0.0));
        // A plate is thin too, but goes on to the sides.
        let sides = |at: &Beside| {
            let (u, v) = at.normal.any_orthonormal_pair();
            [u, -u, v, -v].map(|step| from_foot(at, step))
        };
        let sides = self.distances_of(found.iter().flat_map(sides))?;
        let mut sides = sides.as_chunks().0.iter();
        found.retain(|at| sides.next().is_some_and(|&[a, b, c, d]| a.min(b).max(c.min(d)) > 0.2 * at.rise));
        Ok(found)
    }

    fn swell(&self, values: &mut [f32], point: impl Fn(usize) -> DVec3) -> Result<(), Error> {
        if self.field.nature().has_wires {
            self.beside_wires(values, point)?.iter().for_each(|at| values[at.index] -= SWELL * at.rise);
        }
        Ok(())
    }

    /// The most that the values change over a metre, as seen from a cell away.
    pub(super) fn slope(&self) -> f64 {
        let Nature { slope, has_wires, .. } = self.field.nature();
        slope * if has_wires { 1.0 + 2.0 * f64::from(SWELL) } else { 1.0 }
    }

    pub(super) fn distances(&self, points: &[DVec3], values: &mut [f32]) -> Result<(), Error> {
        self.field.distances(points, values)?;
        self.swell(values, |index| points[index])
    }

    pub(super) fn sample(&self, grid: &Grid, values: &mut [f32]) -> Result<(), Error> {
        self.field.sample(grid, values)?;
        let [width, height, _] = grid.size;
        self.swell(values, |index| grid.point([index % width, index / width % height, index / (width * height)]))
    }

    /// Draws the vertices that are off the surface, as those of swollen wires are, onto it.
    pub(super) fn shrink(&self, lattice: &Grid, mesh: &mut Mesh) -> Result<(), Error> {
        if self.field.nature().has_wires {
            let values = self.distances_of(mesh.positions.iter().map(|&at| lattice.locate(at)))?;
            let is_off = |height: f32| (0.02..0.99).contains(&height.abs());
            for at in self.near_surface(&values, |index| lattice.locate(mesh.positions[index]), is_off)? {
                mesh.positions[at.index] -= snap(at.normal * at.height);
                mesh.normals[at.index] = at.normal;
            }
        }
        Ok(())
    }
}
