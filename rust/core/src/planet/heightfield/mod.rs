//! The ground: the triangles of the finest level, computed on demand from the height source and the stamps.

mod faces;
mod raycast;
mod sampling;
mod solid;

use std::sync::Arc;

use fearless_simd::dispatch;
use glam::{DVec3, I64Vec2};

pub use crate::math::{Triangle, normal_of};
use crate::planet::geometry::{CELL_TRIANGLES, Directions, Face, Footing, Lattice, Points, grid_line};
use crate::planet::modifier::Stamps;
use crate::planet::source::Surface;
use crate::{Error, simd};
pub use solid::SolidGround;

#[derive(Clone)]
pub struct Ground {
    pub lattice: Lattice,
    /// The builder's heights, without stamps. Its `swing` does not hold near a stamp.
    pub source: Arc<dyn Surface>,
    pub stamps: Arc<Stamps>,
}

impl Ground {
    /// A ground with no stamps.
    pub fn new(lattice: Lattice, source: Arc<dyn Surface>) -> Ground {
        Ground { lattice, source, stamps: Arc::default() }
    }

    /// The same ground with `stamps` in place of any that it had.
    pub fn with_stamps(&self, stamps: Stamps) -> Ground {
        Ground { stamps: Arc::new(stamps), ..self.clone() }
    }

    /// Whether `other` has the same lattice, and the same instances of the source and the stamps.
    pub fn is_identical_to(&self, other: &Ground) -> bool {
        let has_no_stamps = self.stamps.is_empty() && other.stamps.is_empty();
        let has_same_stamps = has_no_stamps || Arc::ptr_eq(&self.stamps, &other.stamps);
        self.lattice == other.lattice && Arc::ptr_eq(&self.source, &other.source) && has_same_stamps
    }

    /// Cells along a face's edge.
    pub(in crate::planet) fn cells(&self) -> i64 {
        self.lattice.cells(self.lattice.finest)
    }

    fn footing_with_heights(&self, direction: DVec3) -> Result<(Footing, [f64; 3]), Error> {
        let footing = dispatch!(simd::level(), _ => Footing::under(direction, self.cells()));
        let [x, y, z] = [0, 1, 2].map(|axis| footing.corners.map(|corner| corner[axis]));
        let mut heights = [0.0; 3];
        self.sample_heights_into(Points([&x, &y, &z]), &mut heights)?;
        Ok((footing, heights))
    }

    /// The distance from the centre to the ground. `direction` is finite and not zero, of any length.
    pub fn radius_at(&self, direction: DVec3) -> Result<f64, Error> {
        let (footing, heights) = self.footing_with_heights(direction)?;
        Ok(Footing::radius(footing.weights, self.lattice.radius, &heights))
    }

    pub fn radii_at(&self, directions: &[DVec3]) -> Result<Vec<f64>, Error> {
        // A few directions should not pay for clearing a large group.
        if directions.len() <= 8 {
            self.radii_in_groups::<8>(directions)
        } else {
            self.radii_in_groups::<512>(directions)
        }
    }

    #[inline(never)]
    fn radii_in_groups<const GROUP: usize>(&self, directions: &[DVec3]) -> Result<Vec<f64>, Error> {
        let (n, radius, level) = (self.cells(), self.lattice.radius, simd::level());
        let mut radii = Vec::with_capacity(directions.len());
        // By axis or corner, and then by direction.
        let (mut axes, mut weights, mut heights) = ([[[0.0; GROUP]; 3]; 3], [[0.0; GROUP]; 3], [[0.0; GROUP]; 3]);
        let heights = heights.as_flattened_mut();
        for group in directions.chunks(GROUP) {
            let count = group.len().min(GROUP);
            dispatch!(level, _ => for index in 0..count {
                let footing = Footing::under(group[index], n);
                for corner in 0..3 {
                    let DVec3 { x, y, z } = footing.corners[corner];
                    (axes[0][corner][index], axes[1][corner][index], axes[2][corner][index]) = (x, y, z);
                    weights[corner][index] = footing.weights[corner];
                }
            });
            // The surface is asked once, for the three corners end to end.
            let joined = axes.each_mut().map(|axis| axis.as_flattened_mut());
            for (axis, corner) in (0..3).flat_map(|axis| [(axis, 1), (axis, 2)]).filter(|_| count < GROUP) {
                joined[axis].copy_within(corner * GROUP..corner * GROUP + count, corner * count);
            }
            self.sample_heights_into(Points(joined.map(|axis| &axis[..3 * count])), &mut heights[..3 * count])?;
            radii.extend((0..count).map(|index| {
                let heights = [heights[index], heights[count + index], heights[2 * count + index]];
                Footing::radius([weights[0][index], weights[1][index], weights[2][index]], radius, &heights)
            }));
        }
        Ok(radii)
    }

    pub fn triangle_under(&self, direction: DVec3) -> Result<Triangle, Error> {
        let (footing, heights) = self.footing_with_heights(direction)?;
        Ok([0, 1, 2].map(|corner| footing.corners[corner] * (self.lattice.radius + heights[corner])))
    }

    /// Hands over the triangles of blocks of cells, each with its block's index, once `place` has moved their corners.
    /// A block is a face's cells from a first to a last, both included. The surface is asked once for them all.
    pub(in crate::planet) fn visit_blocks(
        &self,
        blocks: &[(Face, I64Vec2, I64Vec2)],
        place: impl Fn(DVec3) -> DVec3,
        mut visit: impl FnMut(usize, Triangle),
    ) -> Result<(), Error> {
        let size_of = |&(_, first, last): &(Face, I64Vec2, I64Vec2)| (last - first + 2).as_usizevec2();
        let mut directions =
            Directions::with_capacity(blocks.iter().map(|block| size_of(block).element_product()).sum());
        let mut columns = Vec::new();
        for &(face, first, last) in blocks {
            let lines = |axis: usize| (first[axis]..last[axis] + 2).map(|index| grid_line(index as f64, self.cells()));
            let [across, down, out] = face.axes();
            columns.clear();
            columns.extend(lines(0).map(|x| out + across * x));
            for y in lines(1) {
                columns.iter().for_each(|&column| directions.push((column + down * y).normalize()));
            }
        }
        let heights = self.sample_heights(&directions)?;
        let raised =
            directions.view().iter().zip(heights).map(|(up, height)| place(up * (self.lattice.radius + height)));
        let (vertices, mut start) = (raised.collect::<Vec<_>>(), 0);
        for (block, size) in blocks.iter().map(size_of).enumerate() {
            for y in 0..size.y - 1 {
                let rows = [&vertices[start + y * size.x..][..size.x], &vertices[start + (y + 1) * size.x..][..size.x]];
                for x in 0..size.x - 1 {
                    for [a, b, c] in CELL_TRIANGLES {
                        visit(block, [rows[a[1]][x + a[0]], rows[b[1]][x + b[0]], rows[c[1]][x + c[0]]]);
                    }
                }
            }
            start += size.element_product();
        }
        Ok(())
    }

    /// What the height changes by over `distance` at no place in particular. Stamps are taken to be steep.
    pub(in crate::planet) fn usual_swing(&self, distance: f64) -> f64 {
        self.source.swing(distance).max(if self.stamps.is_empty() { 0.0 } else { 4.0 * distance })
    }

    /// How far above and below a height of the surface the ground can be, within `distance` of there.
    /// `stamp_swing` is from [`Ground::stamp_swings`].
    pub(in crate::planet) fn leeway(&self, distance: f64, stamp_swing: f64) -> (f64, f64) {
        let finest = self.lattice.finest;
        // The millimetre covers rounding where the surface is flat.
        let swing = self.source.swing(distance + self.lattice.longest_edge(finest)).max(stamp_swing) + 1e-3;
        (swing, swing + self.lattice.sag(finest))
    }
}
