//! A box of evenly spaced samples.

use glam::{DVec3, I64Vec3, Vec3};

use crate::math::Region;

/// Sample `i` along an axis is at `(first + i + shift) * spacing`. Samples are listed with x fastest, then y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub first: I64Vec3,
    /// Kept apart from `first`, so that a sample's position rounds alike in every grid that holds it.
    pub shift: DVec3,
    pub size: [usize; 3],
    pub spacing: f64,
}

impl Grid {
    pub fn count(&self) -> usize {
        self.size.iter().product()
    }

    #[inline(always)]
    pub fn coordinate(&self, axis: usize, index: usize) -> f64 {
        ((self.first[axis] + index as i64) as f64 + self.shift[axis]) * self.spacing
    }

    pub fn point(&self, index: [usize; 3]) -> DVec3 {
        DVec3::from([0, 1, 2].map(|axis| self.coordinate(axis, index[axis])))
    }

    /// The point that is `cells` from the first sample.
    #[inline]
    pub fn locate(&self, cells: Vec3) -> DVec3 {
        (self.first.as_dvec3() + self.shift + cells.as_dvec3()) * self.spacing
    }

    pub fn region(&self) -> Region {
        Region { low: self.point([0; 3]), high: self.point(self.size.map(|size| size.max(1) - 1)) }
    }

    /// Hands over each sample's position with its value, in rows that the compiler can vectorise.
    #[inline(always)]
    pub fn update(&self, values: &mut [f32], update: impl Fn(DVec3, &mut f32)) {
        let [width, height, _] = self.size;
        let columns: Vec<f64> = (0..width).map(|x| self.coordinate(0, x)).collect();
        for (index, row) in values[..self.count()].chunks_exact_mut(width.max(1)).enumerate() {
            let (y, z) = (self.coordinate(1, index % height), self.coordinate(2, index / height));
            for column in 0..width {
                update(DVec3::new(columns[column], y, z), &mut row[column]);
            }
        }
    }

    /// Hands over each sample's number and position, in order.
    #[inline(always)]
    pub fn visit(&self, mut visit: impl FnMut(usize, DVec3)) {
        let [width, height, depth] = self.size;
        for z in 0..depth {
            for y in 0..height {
                let (row, start) = (self.point([0, y, z]), (z * height + y) * width);
                for x in 0..width {
                    visit(start + x, row.with_x(self.coordinate(0, x)));
                }
            }
        }
    }
}
