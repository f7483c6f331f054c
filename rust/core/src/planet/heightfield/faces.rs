//! The triangles of the ground that touch a box.

use glam::{DAffine3, DVec3, I64Vec2};

use crate::Error;
use crate::math::{Catch, MOST_TRIANGLES, Region, Triangle};
use crate::planet::geometry::{Cap, Directions, Face};
use crate::planet::heightfield::Ground;

/// Cells along the blocks that are meshed.
const BLOCK: i64 = 8;
/// Blocks that may touch the box are more than those that do, most of all for a thin box.
const MOST_BLOCKS: usize = 3 * MOST_TRIANGLES / (2 * BLOCK * BLOCK) as usize;

impl Ground {
    /// Hands over each triangle that touches the box from `low` to `high`. The box and the triangles
    /// are in the frame that `pose` takes the planet into. Returns false on finding that there are too many.
    pub fn visit_faces(
        &self,
        pose: &DAffine3,
        low: DVec3,
        high: DVec3,
        visit: impl FnMut(Triangle),
    ) -> Result<bool, Error> {
        let (n, radius) = (self.cells(), self.lattice.radius);
        // A box far larger than the planet would drown the triangles in rounding.
        let region @ Region { low, high } =
            Region { low, high }.within(&Region::about(pose.translation, DVec3::splat(16.0 * radius)));
        if region.is_empty() {
            return Ok(true);
        }
        let farthest = (low - pose.translation).abs().max((high - pose.translation).abs()).length()
            + self.lattice.sag(self.lattice.finest);
        let mut size = n;
        let mut blocks = Face::ALL.map(|face| (face, I64Vec2::ZERO)).to_vec();
        while size > BLOCK {
            size /= 2;
            let quarters = [(0, 0), (size, 0), (0, size), (size, size)].map(I64Vec2::from);
            blocks = blocks.iter().flat_map(|&(face, first)| quarters.map(|quarter| (face, first + quarter))).collect();
            let centres: Directions = blocks.iter().map(|&(face, first)| face.direction(first + size / 2, n)).collect();
            let mut tops = centres.view().iter().zip(self.sample_resident_heights(&centres)?).enumerate();
            let reach = self.lattice.longest_edge(self.lattice.finest) * size as f64 * 0.55;
            // Where the leeway is a guess, it is trusted only to keep a search from growing too large.
            let is_guess = self.source.may_have_cliffs() && blocks.len() <= MOST_BLOCKS / 16;
            let usual = if is_guess { (f64::INFINITY, f64::INFINITY) } else { self.leeway(reach, 0.0) };
            let caps = centres.view().iter().filter(|_| !is_guess).map(|axis| Cap { axis, angle: reach / radius });
            let swings = self.stamp_swings(caps);
            blocks.retain(|_| {
                let (index, (up, height)) = tops.next().expect("one for each block");
                let (above, below) =
                    if swings.get(index) > 0.0 { self.leeway(reach, swings.get(index)) } else { usual };
                let top = (radius + height + above).min(farthest);
                let ends = [(radius + height - below).clamp(0.0, top), top];
                let thickness = reach * ends[1] / radius;
                let [from, to] = ends.map(|distance| pose.transform_point3(up * distance));
                segment_touches(from, to, low - thickness, high + thickness)
            });
            if blocks.len() > MOST_BLOCKS {
                return Ok(false);
            }
        }
        let mut catch = Catch::new(&region, visit);
        let blocks: Vec<_> = blocks.into_iter().map(|(face, first)| (face, first, first + size - 1)).collect();
        for group in blocks.chunks(16) {
            self.visit_blocks(group, |point| pose.transform_point3(point), |_, triangle| catch.offer(triangle))?;
            if catch.is_over() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn segment_touches(from: DVec3, to: DVec3, low: DVec3, high: DVec3) -> bool {
    let (middle, arm, half) = ((from + to - low - high) / 2.0, (to - from) / 2.0, (high - low) / 2.0);
    let across = DVec3::AXES.map(|axis| axis.cross(arm));
    DVec3::AXES.iter().chain(&across).all(|axis| middle.dot(*axis).abs() <= half.dot(axis.abs()) + arm.dot(*axis).abs())
}
