//! Finds every change of sign among evenly spaced samples on the edges of the cells' tetrahedra.

use glam::{DVec3, Vec3};

use super::block::Spot;
use super::hermite::Bracket;
use super::wires::Swollen;
use super::{Block, Rim, corner_steps, ones, run_of_ones};
use crate::Error;
use crate::sdf::Grid;

/// The most crossings in a block. A field that is noise at the scale of the samples would fill memory.
const MOST: usize = 1 << 21;
/// Up to this slope, the ends of most edges rule out a crossing. Past it, whole grids are the quicker.
const GENTLE: f64 = 2.0;

/// The edges that run from each sample to one corner of the cube above it.
struct Sheaf<'a> {
    field: &'a Swollen<'a>,
    lattice: &'a Grid,
    samples: usize,
    direction: usize,
}

impl Sheaf<'_> {
    fn heading(&self) -> Vec3 {
        Vec3::from(corner_steps(self.direction).map(|step| step as f32))
    }

    /// From an edge's start to one of its samples, in cells.
    fn shift(&self, step: usize) -> DVec3 {
        self.heading().as_dvec3() * (step as f64 / self.samples as f64)
    }

    /// How many edges a row has, and the rows.
    fn rows(&self) -> (usize, impl Iterator<Item = (usize, usize)>) {
        let [width, height, depth] =
            [0, 1, 2].map(|axis| self.lattice.size[axis] + 1 - corner_steps(self.direction)[axis]);
        (width, (0..depth).flat_map(move |z| (0..height).map(move |y| (y, z))))
    }

    /// Between the samples `step - 1` and `step` of an edge.
    fn bracket(&self, corners: &Block, at: [usize; 3], step: usize, values: [f32; 2]) -> Bracket {
        let shares = [step - 1, step].map(|step| step as f32 / self.samples as f32);
        Bracket { start: corners.on_lattice(self.lattice, at), direction: self.heading(), shares, values }
    }
}

fn sample(block: &mut Block, field: &Swollen, lattice: &Grid) -> Result<(), Error> {
    let corners = Grid { size: lattice.size.map(|cells| cells + 1), ..*lattice };
    block.fill(lattice.size, Rim::default(), |values| field.sample(&corners, values))
}

#[derive(Default)]
pub(super) struct Crossings {
    pub corners: Block,
    /// Each crossing's first sample, and its edge's direction, as a corner of the cube. An edge's own are in order.
    pub edges: Vec<(Spot, usize)>,
    /// Two successive samples along every edge of a sheaf.
    along: [Block; 2],
}

impl Crossings {
    /// Replaces `brackets` with one for each crossing.
    pub(super) fn find(
        &mut self,
        field: &Swollen,
        lattice: &Grid,
        samples: usize,
        brackets: &mut Vec<Bracket>,
    ) -> Result<(), Error> {
        self.edges.clear();
        brackets.clear();
        sample(&mut self.corners, field, lattice)?;
        for sheaf in (1..8).map(|direction| Sheaf { field, lattice, samples, direction }) {
            if field.slope() <= GENTLE && samples > 1 {
                self.search_near_edges(&sheaf, brackets)?;
            } else {
                self.search_all_edges(&sheaf, brackets)?;
            }
            if brackets.len() > MOST {
                return Err(Error::source("the field has too much detail for one chunk; lower the subgrid samples"));
            }
        }
        Ok(())
    }

    fn search_all_edges(&mut self, sheaf: &Sheaf, brackets: &mut Vec<Bracket>) -> Result<(), Error> {
        for step in 1..=sheaf.samples {
            self.along.swap(0, 1);
            let is_last = step == sheaf.samples;
            if !is_last {
                sample(&mut self.along[1], sheaf.field, &Grid { shift: sheaf.shift(step), ..*sheaf.lattice })?;
            }
            let from = if step == 1 { &self.corners } else { &self.along[0] };
            let (to, [dx, dy, dz]) =
                if is_last { (&self.corners, corner_steps(sheaf.direction)) } else { (&self.along[1], [0; 3]) };
            let (width, rows) = sheaf.rows();
            for (y, z) in rows {
                for x in ones((from.row(y, z) ^ to.row(y + dy, z + dz) >> dx) & run_of_ones(0, width)) {
                    let values = [from.values[from.offset([x, y, z])], to.values[to.offset([x + dx, y + dy, z + dz])]];
                    brackets.push(sheaf.bracket(&self.corners, [x, y, z], step, values));
                    self.edges.push((Spot::new([x, y, z]), sheaf.direction));
                }
            }
        }
        Ok(())
    }

    fn search_near_edges(&mut self, sheaf: &Sheaf, brackets: &mut Vec<Bracket>) -> Result<(), Error> {
        let (corners, spacing) = (&self.corners, sheaf.lattice.spacing);
        let reach = sheaf.heading().length() * (1.01 * sheaf.field.slope() * spacing) as f32;
        let (stride, (width, rows)) = (corners.offset(corner_steps(sheaf.direction)), sheaf.rows());
        let ends = |at: [usize; 3]| [corners.values[corners.offset(at)], corners.values[corners.offset(at) + stride]];
        let is_near = |[a, b]: [f32; 2]| a.abs() + b.abs() <= reach || (a < 0.0) != (b < 0.0);
        let near: Vec<[usize; 3]> =
            rows.flat_map(|(y, z)| (0..width).map(move |x| [x, y, z])).filter(|&at| is_near(ends(at))).collect();

        let shifts: Vec<DVec3> = (1..sheaf.samples).map(|step| sheaf.shift(step)).collect();
        let starts = near.iter().map(|&at| corners.on_lattice(sheaf.lattice, at));
        let points: Vec<DVec3> =
            starts.flat_map(|start| shifts.iter().map(move |shift| (start + shift) * spacing)).collect();
        let mut values = vec![0.0; points.len()];
        sheaf.field.distances(&points, &mut values)?;
        for (&at, within) in near.iter().zip(values.chunks(shifts.len())) {
            let [mut before, last] = ends(at);
            for (step, &value) in (1..).zip(within.iter().chain([&last])) {
                if (before < 0.0) != (value < 0.0) {
                    brackets.push(sheaf.bracket(corners, at, step, [before, value]));
                    self.edges.push((Spot::new(at), sheaf.direction));
                }
                before = value;
            }
        }
        Ok(())
    }
}
