//! Where a user's code is sampled, and how the ground between its samples is filled in.
//!
//! A 32-bit direction is too coarse for the finest levels of a large planet, so samples are never
//! closer than a net of 2^20 cells to a face. Below that, Catmull-Rom splines join them.

use glam::{I64Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::{Readings, keep_possible};
use crate::Error;
use crate::planet::geometry::{Directions, Face, Lattice, Patch, Points, grid_place, square_of};
use crate::planet::tile::{Looks, Samples};

const FINEST_NET: i64 = 1 << 20;

/// The weights of four evenly spaced values, `t` of the way from the second to the third.
#[inline]
fn spline(t: f64) -> [f64; 4] {
    let rest = 1.0 - t;
    [-0.5 * t * rest * rest, 1.0 + t * t * (1.5 * t - 2.5), 1.0 + rest * rest * (1.5 * rest - 2.5), -0.5 * t * t * rest]
}

fn narrow(directions: Points) -> Vec<Vec3> {
    let Points([x, y, z]) = directions;
    x.iter().zip(y).zip(z).map(|((&x, &y), &z)| Vec3::new(x as f32, y as f32, z as f32)).collect()
}

/// The samples that one chunk needs.
pub struct Net {
    pub patch: Patch,
    /// `size` by `size`, row by row.
    pub directions: Vec<Vec3>,
    pub size: usize,
    /// The patch's samples to each of the net's, along an edge.
    stretch: i64,
    first: I64Vec2,
    with_rim: Directions,
}

impl Net {
    pub fn over(patch: &Patch) -> Net {
        let (res, with_rim) = (patch.res() as i64, patch.with_rim());
        let (stretch, rim) = (((res << patch.key.depth()) / FINEST_NET).max(1), patch.key.at() * res - 1);
        if stretch == 1 {
            let directions = narrow(with_rim.view());
            return Net { patch: *patch, directions, size: patch.size() + 2, stretch, first: rim, with_rim };
        }
        let [first, last] = [rim, rim + res + 2].map(|sample| sample.div_euclid(I64Vec2::splat(stretch)));
        let (first, size) = (first - 1, (last - first).max_element() as usize + 4);
        let directions = narrow(square_of(patch.key.face(), FINEST_NET, first, size).view());
        Net { patch: *patch, directions, size, stretch, first, with_rim }
    }

    /// Metres between samples, about.
    pub fn spacing(&self) -> f64 {
        self.patch.spacing() * self.stretch as f64
    }

    /// The chunk's samples, from readings at `directions` that have been checked.
    pub fn complete(&self, readings: &Readings) -> Samples {
        let mut heights = self.spread(readings.heights.iter().copied());
        keep_possible(&mut heights, self.patch.lattice.radius);
        let colors = (!readings.colors.is_empty()).then(|| self.texels(&readings.colors));
        let normals = (!readings.normals.is_empty()).then(|| {
            let units: Vec<Vec3> =
                readings.normals.iter().map(|normal| normal.as_dvec3().normalize().as_vec3()).collect();
            let axes = [0, 1, 2].map(|axis| self.spread(units.iter().map(|normal| normal[axis])));
            Directions { axes }.view().iter().map(|normal| normal.normalize_or_zero()).collect::<Directions>()
        });
        let looks = Looks { colors: colors.as_deref(), normals: normals.as_ref().map(Directions::view), paint: None };
        Samples::derive(&self.patch, self.with_rim.view(), &heights, looks)
    }

    fn texels(&self, colors: &[[f32; 4]]) -> Vec<u32> {
        let pack = |color: [f32; 4]| u32::from_le_bytes(color.map(|channel| (channel * 255.0 + 0.5) as u8));
        if self.stretch == 1 {
            return colors.iter().copied().map(pack).collect();
        }
        let planes = [0, 1, 2, 3].map(|channel| self.spread(colors.iter().map(|color| color[channel])));
        (0..planes[0].len()).map(|index| pack(planes.each_ref().map(|plane| plane[index] as f32))).collect()
    }

    /// From a value at each of `directions` to one at each of [`Patch::with_rim`].
    fn spread(&self, values: impl Iterator<Item = f32>) -> Vec<f64> {
        let values: Vec<f64> = values.map(f64::from).collect();
        if self.stretch == 1 {
            return values;
        }
        let (count, rim) = (self.patch.size() + 2, self.patch.key.at() * self.patch.res() as i64 - 1);
        let taps = |axis: usize| {
            (rim[axis]..).take(count).map(move |sample| {
                let weights = spline(sample.rem_euclid(self.stretch) as f64 / self.stretch as f64);
                ((sample.div_euclid(self.stretch) - 1 - self.first[axis]) as usize, weights)
            })
        };
        let columns: Vec<_> = taps(0).collect();
        let mut across = Vec::with_capacity(self.size * count);
        for row in values.chunks(self.size) {
            across.extend(
                columns.iter().map(|(first, weights)| (0..4).map(|tap| row[first + tap] * weights[tap]).sum::<f64>()),
            );
        }
        let mut spread = vec![0.0; count * count];
        for (row, (first, weights)) in spread.chunks_mut(count).zip(taps(1)) {
            for (source, weight) in across.chunks(count).skip(first).zip(weights) {
                row.iter_mut().zip(source).for_each(|(sum, value)| *sum += value * weight);
            }
        }
        spread
    }
}

/// Heights at any directions, the same as a chunk of the finest level gets.
pub(super) fn read_scattered(
    lattice: &Lattice,
    directions: Points,
    heights: &mut [f64],
    read: impl FnOnce(&[Vec3]) -> Result<Vec<f32>, Error>,
) -> Result<(), Error> {
    if lattice.cells(lattice.finest) <= FINEST_NET {
        heights.iter_mut().zip(read(&narrow(directions))?).for_each(|(height, reading)| *height = reading.into());
        return Ok(());
    }
    // Directions mostly come in clusters, which share the sixteen knots around a cell.
    let (mut knots, mut knot_at, mut knots_of) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
    let stencils = directions.iter().map(|direction| {
        let face = Face::toward(direction);
        let place = grid_place(face.project(direction), FINEST_NET);
        let cell = place.as_i64vec2().clamp(I64Vec2::ZERO, I64Vec2::splat(FINEST_NET - 1));
        let around: [u32; 16] = *knots_of.entry((face, cell)).or_insert_with(|| {
            std::array::from_fn(|tap| {
                let knot = cell + I64Vec2::new(tap as i64 % 4 - 1, tap as i64 / 4 - 1);
                *knot_at.entry((face, knot)).or_insert_with(|| {
                    knots.push(face.direction(knot, FINEST_NET).as_vec3());
                    knots.len() as u32 - 1
                })
            })
        });
        (around, place - cell.as_dvec2())
    });
    let stencils: Vec<_> = stencils.collect();
    let readings = read(&knots)?;
    for (height, (around, within)) in heights.iter_mut().zip(stencils) {
        let (across, down) = (spline(within.x), spline(within.y));
        *height = (0..16).map(|tap| f64::from(readings[around[tap] as usize]) * across[tap % 4] * down[tap / 4]).sum();
    }
    Ok(())
}
