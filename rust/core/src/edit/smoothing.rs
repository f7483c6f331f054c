//! What a smoothing eases the ground toward: a spline through coarse samples of the ground before it.
//!
//! With that worked out once, smoothing acts on each point alone like any other edit. A plain blur
//! would need the neighbours of the neighbours, once for each stroke.

use glam::{DVec3, I64Vec3, Vec3};

use super::batch::Samples;
use super::command::Edit;
use super::sculpture::{CUBE, cubes_between, samples_of};

/// Distances are clamped to this many spacings.
const LIMIT: f64 = 3.0;
/// Samples along the longest side, about, at most.
const MOST_SAMPLES: f64 = 32.0;

pub(super) struct Blur {
    spacing: f64,
    first: I64Vec3,
    size: I64Vec3,
    /// Shares of the limit, x fastest.
    values: Vec<i16>,
    slope: f32,
}

impl Blur {
    pub(super) fn limit(&self) -> f32 {
        (LIMIT * self.spacing) as f32
    }

    /// The most that it changes over a metre.
    pub(super) fn slope(&self) -> f32 {
        self.slope
    }

    /// A quadratic B-spline, which goes on unchanged beyond the samples.
    pub(super) fn at(&self, point: DVec3) -> f32 {
        let place = (point / self.spacing - self.first.as_dvec3()).clamp(DVec3::ONE, (self.size - 2).as_dvec3());
        let nearest = (place + 0.5).as_i64vec3();
        let off = (place - nearest.as_dvec3()).as_vec3();
        let weights = [0.5 * (0.5 - off) * (0.5 - off), 0.75 - off * off, 0.5 * (0.5 + off) * (0.5 + off)];
        let (corner, mut sum) = (nearest - 1, 0.0);
        for z in 0..3 {
            for y in 0..3 {
                let start = ((corner.z + z as i64) * self.size.y + corner.y + y as i64) * self.size.x + corner.x;
                let row = &self.values[start as usize..][..3];
                let along: f32 = (0..3).map(|x| f32::from(row[x]) * weights[x].x).sum();
                sum += along * weights[y].y * weights[z].z;
            }
        }
        sum * self.limit() / f32::from(i16::MAX)
    }

    /// `cubes` holds the distances before the smoothing, in the order of [`BlurGrid::cubes`].
    pub(super) fn new(grid: &BlurGrid, cubes: &[impl AsRef<Samples>]) -> Blur {
        let (BlurGrid { first, size, .. }, spacing) = (*grid, 2f64.powi(grid.power));
        let mut values = vec![0; size.element_product() as usize];
        let strides = I64Vec3::new(1, size.x, size.x * size.y);
        for (cube, samples) in grid.cubes().zip(cubes) {
            for (at, distance) in samples_of(cube).zip(&samples.as_ref().distances[..CUBE.pow(3)]) {
                if at.cmpge(first).all() && at.cmplt(first + size).all() {
                    let share = (f64::from(*distance) / (LIMIT * spacing)).clamp(-1.0, 1.0);
                    values[(at - first).dot(strides) as usize] = (share * f64::from(i16::MAX)).round() as i16;
                }
            }
        }
        let steepest = |axis: usize| {
            let (stride, size) = (strides[axis] as usize, size[axis] as usize);
            let pairs = values.chunks(stride * size).flat_map(|slab| slab.iter().zip(&slab[stride..]));
            pairs.map(|(value, next)| value.abs_diff(*next)).max().map_or(0.0, f32::from)
        };
        let slope = Vec3::from([0, 1, 2].map(steepest)).length() * LIMIT as f32 / f32::from(i16::MAX);
        Blur { spacing, first, size, values, slope }
    }
}

/// The samples that one smoothing reads.
#[derive(Clone, Copy)]
pub(super) struct BlurGrid {
    /// The spacing is two to this power.
    pub power: i32,
    first: I64Vec3,
    size: I64Vec3,
}

impl BlurGrid {
    pub(super) fn new(edit: &Edit) -> BlurGrid {
        let region = edit.extent().region();
        let widest = 2.0 * region.half_size().max_element();
        let power = (edit.brush.shape.least_radius() / 3.0).max(widest / MOST_SAMPLES).log2().ceil() as i32;
        let [first, last] = [region.low, region.high].map(|corner| (corner / 2f64.powi(power)).floor().as_i64vec3());
        BlurGrid { power, first: first - 1, size: last - first + 4 }
    }

    pub(super) fn cubes(&self) -> impl Iterator<Item = I64Vec3> {
        cubes_between(self.first, self.first + self.size - 1)
    }
}
