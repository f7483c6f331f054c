//! Finds the corners that dual contouring's planes miss.
//!
//! A corner can poke out between samples, so that no cell has crossings on all three of its faces. The
//! vertices on its edges are right, though. Along such an edge the field is zero up to the corner, and
//! then changes steadily, so two probes past the end say where the end is. Where the planes are too rough to
//! give the edge, a true distance field still gives the corner, as the one point that probes are measured from.

use glam::{Mat3, Vec3};

use super::block::Spot;
use super::{Block, Mesh, corner_steps, snap};
use crate::Error;
use crate::sdf::{Field, Grid};

/// How far a vertex may leave its cell. A corner often pokes into cells with no solid sample.
pub(super) const STRAY: f32 = 1.0;
/// Cells along an edge, from its vertex to the two probes.
const PROBES: [f32; 2] = [1.25, 1.5];

/// A vertex on an edge, and one way along that.
#[derive(Clone, Copy)]
struct Lead {
    vertex: usize,
    cell: Spot,
    heading: Vec3,
    /// Whether the crease is between just two flat faces, so that no plane pulls along it.
    is_straight: bool,
}

#[derive(Default)]
pub(super) struct Corners {
    leads: Vec<Lead>,
}

impl Corners {
    /// Notes a vertex on a crease. `squares` sums the outer products of its planes' normals.
    pub(super) fn add(&mut self, vertex: usize, cell: Spot, squares: Mat3) {
        let Mat3 { x_axis, y_axis, z_axis } = squares;
        let longer = |a: Vec3, b: Vec3| if b.length_squared() > a.length_squared() { b } else { a };
        let along = longer(longer(x_axis.cross(y_axis), y_axis.cross(z_axis)), z_axis.cross(x_axis));
        if let Some(heading) = along.try_normalize() {
            let is_straight = heading.dot(squares * heading) < 1e-3;
            self.leads.extend([heading, -heading].map(|heading| Lead { vertex, cell, heading, is_straight }));
        }
    }

    /// Moves each vertex that was noted to the corner at the end of its edge, if one is near.
    pub(super) fn settle(
        &mut self,
        block: &Block,
        field: &dyn Field,
        lattice: &Grid,
        mesh: &mut Mesh,
    ) -> Result<(), Error> {
        let mut leads = std::mem::take(&mut self.leads);
        if field.nature().slope <= 1.0 {
            Self::trilaterate(&leads, block, field, lattice, mesh)?;
        }
        leads.retain(|lead| lead.is_straight);
        Self::slide(&leads, block, field, lattice, &mut mesh.positions)
    }

    fn trilaterate(
        leads: &[Lead],
        block: &Block,
        field: &dyn Field,
        lattice: &Grid,
        mesh: &mut Mesh,
    ) -> Result<(), Error> {
        const ARM: f32 = 1.0 / 16.0;
        const ARMS: [Vec3; 7] = [Vec3::ZERO, Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];
        let outward = |lead: &Lead| mesh.normals[lead.vertex] + lead.heading * PROBES[0];
        let probes = |lead: &Lead| {
            ARMS.map(|arm| {
                lattice.locate(mesh.positions[lead.vertex]) + (outward(lead) + arm * ARM).as_dvec3() * lattice.spacing
            })
        };
        let points: Vec<_> = leads.iter().flat_map(probes).collect();
        let (mut values, mut last) = (vec![0.0; points.len()], usize::MAX);
        field.distances(&points, &mut values)?;
        for (lead, values) in leads.iter().zip(values.as_chunks::<7>().0) {
            let [own, a, b, c, d, e, f] = values.map(|value| (value / lattice.spacing as f32).powi(2));
            let (ahead, behind) = (Vec3::new(a, c, e), Vec3::new(b, d, f));
            let is_from_a_point = (ahead + behind - 2.0 * (own + ARM * ARM)).abs().max_element() < 2e-5;
            let corner = mesh.positions[lead.vertex] + snap(outward(lead) - (ahead - behind) / (4.0 * ARM));
            if is_from_a_point && lead.vertex != last && is_within_reach(block, lead.cell, corner) {
                (mesh.positions[lead.vertex], last) = (corner, lead.vertex);
            }
        }
        Ok(())
    }

    fn slide(
        leads: &[Lead],
        block: &Block,
        field: &dyn Field,
        lattice: &Grid,
        positions: &mut [Vec3],
    ) -> Result<(), Error> {
        let values_at = |places: Vec<(&Lead, f32)>| {
            let point = |(lead, along): (&Lead, f32)| {
                lattice.locate(positions[lead.vertex]) + (lead.heading * along).as_dvec3() * lattice.spacing
            };
            let mut values = vec![0.0; places.len()];
            field.distances(&places.into_iter().map(point).collect::<Vec<_>>(), &mut values).map(|()| values)
        };
        let values = values_at(leads.iter().flat_map(|lead| PROBES.map(|along| (lead, along))).collect())?;
        let guess = |(lead, &[near, far]): (&Lead, &[f32; 2])| {
            let slope = (far - near) / (PROBES[1] - PROBES[0]);
            let along = PROBES[0] - near / slope;
            let is_likely = slope.abs() > 0.2 * spread(block, lead.cell) && (0.0..PROBES[0]).contains(&along);
            is_likely.then_some((*lead, along, slope))
        };
        let guesses: Vec<_> = leads.iter().zip(values.as_chunks().0).filter_map(guess).collect();
        let checks =
            values_at(guesses.iter().flat_map(|(lead, along, _)| [(lead, *along), (lead, along / 2.0)]).collect())?;
        let mut last = usize::MAX;
        for (&(Lead { vertex, cell, heading, .. }, along, slope), misses) in guesses.iter().zip(checks.chunks(2)) {
            let corner = positions[vertex] + snap(heading * along);
            let is_near = is_within_reach(block, cell, corner);
            if is_near && vertex != last && misses.iter().all(|miss| miss.abs() < 2e-3 * slope.abs()) {
                (positions[vertex], last) = (corner, vertex);
            }
        }
        Ok(())
    }
}

fn is_within_reach(block: &Block, cell: Spot, corner: Vec3) -> bool {
    (corner - block.position(cell.get()) - 0.5).abs().max_element() <= 0.5 + STRAY
}

/// How much the field varies over a cell.
fn spread(block: &Block, cell: Spot) -> f32 {
    let values = (0..8).map(|corner| block.values[block.offset(cell.get()) + block.offset(corner_steps(corner))]);
    values.clone().fold(f32::MIN, f32::max) - values.fold(f32::MAX, f32::min)
}
