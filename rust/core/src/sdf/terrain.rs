//! Noise ground with overhangs and tunnels, flat or round.
//!
//! The ground is altitude less octaves of 3D noise. A tunnel runs where two more noises are both near zero.

use std::cell::RefCell;

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use glam::DVec3;

use super::{Field, Grid, Matter, Nature, Span, downcast, require};
use crate::Error;
use crate::math::Region;
use crate::noise::{Columns, NOISE_PEAK, NOISE_SLOPE, Octave, gradient_noise};
use crate::simd::{Double, Lanes, Single, Vector, WIDEST};

const MOST_OCTAVES: u32 = 16;
/// Metres of radius that a tunnel loses for each metre past the caves' depth.
const TAPER: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TerrainSettings {
    pub seed: i64,
    /// The radius of a round world about the origin. 0 is flat, about y = 0.
    pub radius: f64,
    /// Metres from the mean level to the usual hilltop.
    pub relief: f64,
    /// The width of the largest hills. Each further octave is half as wide, and `gain` times as tall.
    pub hill_size: f64,
    pub octaves: u32,
    pub gain: f64,
    /// Roughly the radius of a tunnel. 0 is no caves.
    pub cave_radius: f64,
    /// Roughly the distance between tunnels.
    pub cave_spacing: f64,
    /// Tunnels taper off this far below the ground.
    pub cave_depth: f64,
    pub matter: Matter,
}

impl Default for TerrainSettings {
    fn default() -> Self {
        Self {
            seed: 0,
            radius: 0.0,
            relief: 40.0,
            hill_size: 192.0,
            octaves: 5,
            gain: 0.5,
            cave_radius: 6.0,
            cave_spacing: 64.0,
            cave_depth: 64.0,
            matter: Matter::default(),
        }
    }
}

pub struct Terrain {
    settings: TerrainSettings,
    /// With their amplitudes: the ground's, and then the caves' two, if any.
    octaves: Vec<(Octave, f64)>,
    level: Level,
}

thread_local! {
    static COLUMNS: RefCell<Vec<Columns>> = RefCell::default();
}

impl Terrain {
    pub fn new(settings: TerrainSettings) -> Result<Terrain, Error> {
        let TerrainSettings { radius, relief, hill_size, gain, cave_radius, cave_spacing, cave_depth, .. } = settings;
        let are_from = |least: f64, lengths: &[f64]| lengths.iter().all(|length| (least..=1e9).contains(length));
        require(are_from(0.0, &[radius, relief, cave_radius, cave_depth]), "a terrain's lengths must be 0 to 1e9 m")?;
        require(are_from(1e-3, &[hill_size, cave_spacing]), "hill size and cave spacing must be 0.001 to 1e9 m")?;
        require((0.0..=1.0).contains(&gain), "a terrain's gain must be from 0 to 1")?;
        require(settings.octaves <= MOST_OCTAVES, "a terrain has at most 16 octaves")?;
        let octave = |size: f64, index: u32| Octave::new(size.recip(), settings.seed as u64, index.into());
        let hills = (0..settings.octaves)
            .map(|index| (octave(hill_size / f64::from(1 << index), index), relief * gain.powi(index as i32)));
        let caves = (0..2).filter(|_| cave_radius > 0.0);
        let caves = caves.map(|index| (octave(cave_spacing, MOST_OCTAVES + index), cave_spacing));
        Ok(Terrain { settings, octaves: hills.chain(caves).collect(), level: crate::simd::level() })
    }

    fn hills(&self) -> usize {
        self.settings.octaves as usize
    }

    fn has_caves(&self) -> bool {
        self.octaves.len() > self.hills()
    }

    /// The width over which a tunnel blends into the ground.
    fn lip(&self) -> f64 {
        (self.settings.cave_radius * 0.75).max(1e-3)
    }

    /// Which of the ground and the two cave noises an octave adds to.
    fn sum_of(&self, octave: usize) -> usize {
        (octave + 1).saturating_sub(self.hills())
    }

    #[inline(always)]
    fn carve<L: Lanes>(&self, [ground, a, b]: [L; 3]) -> L {
        let TerrainSettings { cave_radius, cave_depth, .. } = self.settings;
        let taper = ((ground + cave_depth) * TAPER).min(ground.constant(0.0));
        let tunnel = taper + cave_radius - a.mul_add(a, b * b).sqrt();
        // A smooth maximum, as a sharp lip would come out ragged.
        let higher = ground.max(tunnel);
        let overlap = (ground.min(tunnel) - higher + self.lip()).max(ground.constant(0.0));
        overlap.mul_add(overlap * (0.25 / self.lip()), higher)
    }

    #[inline(always)]
    fn at_points<S: Simd>(&self, simd: S, points: &[DVec3], distances: &mut [f32]) {
        let (zero, len) = (Double::zero(simd), Double::<S>::LEN);
        for (points, distances) in points.chunks(len).zip(distances.chunks_mut(len)) {
            let [x, y, z] = spread(simd, points);
            let radius = self.settings.radius;
            let mut sums = [if radius > 0.0 { (x * x + y * y + z * z).sqrt() + -radius } else { y }, zero, zero];
            for (index, (octave, amplitude)) in self.octaves.iter().enumerate() {
                let sum = &mut sums[self.sum_of(index)];
                *sum = *sum + gradient_noise::<_, 0>([x, y, z], &octave.spread(zero)).value * *amplitude;
            }
            let result = if self.has_caves() { self.carve(sums) } else { sums[0] };
            for (distance, &value) in distances.iter_mut().zip(result.0.as_slice()) {
                *distance = value as f32;
            }
        }
    }

    #[inline(always)]
    fn on_grid<S: Simd>(&self, simd: S, grid: &Grid, columns: &mut [Columns], distances: &mut [f32]) {
        let axes = [0, 1, 2].map(|axis| (0..grid.size[axis]).map(|at| grid.coordinate(axis, at)).collect::<Vec<_>>());
        for (columns, (octave, _)) in columns.iter_mut().zip(&self.octaves) {
            columns.lay(simd, octave, &axes);
        }
        let (radius, zero, len) = (self.settings.radius, Single::zero(simd), Single::<S>::LEN);
        let (slice, depth) = (grid.size[0] * grid.size[1], grid.size[2]);
        // What each column adds to the altitude, or on a round world to its square.
        let mut across = Vec::with_capacity(slice + WIDEST);
        for &y in &axes[1] {
            across.extend(axes[0].iter().map(|x| if radius > 0.0 { x * x + y * y } else { y }));
        }
        across.resize(slice + WIDEST, across[slice - 1]);
        let mut sums = vec![zero; 3 * depth];
        let (ground, caves) = sums.split_at_mut(depth);
        // Backward, so that the lanes of the last vector that spill into the next slice are overwritten.
        for first in (0..slice.div_ceil(len)).rev().map(|index| index * len) {
            if radius > 0.0 {
                let [low, high] =
                    [Double::load(simd, &across[first..]), Double::load(simd, &across[first + len / 2..])];
                for (ground, z) in ground.iter_mut().zip(&axes[2]) {
                    *ground = Single(((low + z * z).sqrt() + -radius).0.narrow(((high + z * z).sqrt() + -radius).0));
                }
            } else {
                ground.fill(Single::load(simd, &across[first..]));
            }
            for index in 0..self.hills() {
                columns[index].add(simd, first, self.octaves[index].1, ground);
            }
            let mut lowest = ground[0];
            for &ground in &*ground {
                lowest = lowest.min(ground);
            }
            if self.has_caves() && lowest.0.simd_lt((self.settings.cave_radius + 1.01 * self.lip()) as f32).any_true() {
                caves.fill(zero);
                for (index, sums) in (self.hills()..).zip(caves.chunks_mut(depth)) {
                    columns[index].add(simd, first, self.octaves[index].1, sums);
                }
                for (ground, (&a, &b)) in ground.iter_mut().zip(caves.iter().zip(&caves[depth..])) {
                    *ground = self.carve([*ground, a, b]);
                }
            }
            for (z, ground) in ground.iter().enumerate() {
                let rest = &mut distances[z * slice + first..];
                if rest.len() >= len {
                    ground.write(rest);
                } else {
                    rest.copy_from_slice(&ground.0.as_slice()[..rest.len()]);
                }
            }
        }
    }

    /// Bounds each noise from its values in the middles of the region's eighths.
    #[inline(always)]
    fn add_spans<S: Simd>(&self, simd: S, region: &Region, sums: &mut [Span; 3]) {
        let (centre, arm) = (region.centre(), region.half_size() / 2.0);
        let probes: [DVec3; 8] = std::array::from_fn(|corner| {
            centre + arm * DVec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 }))
        });
        for (index, (octave, amplitude)) in self.octaves.iter().enumerate() {
            let leeway = NOISE_SLOPE * arm.length() * octave.scale;
            let (mut low, mut high) = (-NOISE_PEAK, NOISE_PEAK);
            if leeway < NOISE_PEAK {
                let (mut least, mut most) = (high, low);
                for probes in probes.chunks(Double::<S>::LEN) {
                    let noise = gradient_noise::<_, 0>(spread(simd, probes), &octave.spread(Double::zero(simd))).value;
                    (least, most) = (least.min(noise.0.reduce_min()), most.max(noise.0.reduce_max()));
                }
                (low, high) = (low.max(least - leeway), high.min(most + leeway));
            }
            let sum = &mut sums[self.sum_of(index)];
            *sum = Span { low: sum.low + low * amplitude, high: sum.high + high * amplitude };
        }
    }
}

#[inline(always)]
fn spread<S: Simd>(simd: S, points: &[DVec3]) -> [Double<S>; 3] {
    let mut axes = [[0.0; WIDEST]; 3];
    for (lane, point) in points.iter().enumerate() {
        (axes[0][lane], axes[1][lane], axes[2][lane]) = (point.x, point.y, point.z);
    }
    [Double::load(simd, &axes[0]), Double::load(simd, &axes[1]), Double::load(simd, &axes[2])]
}

impl Field for Terrain {
    fn nature(&self) -> Nature {
        let slopes = self.octaves[..self.hills()].iter().map(|(octave, amplitude)| octave.scale * amplitude);
        let ground = 1.0 + NOISE_SLOPE * slopes.sum::<f64>();
        let caves = if self.has_caves() { NOISE_SLOPE * std::f64::consts::SQRT_2 + TAPER * ground } else { 0.0 };
        Nature { has_wires: false, ..Nature::built_in(ground.max(caves), Some(self.settings.matter)) }
    }

    fn distances(&self, points: &[DVec3], distances: &mut [f32]) -> Result<(), Error> {
        dispatch!(self.level, simd => self.at_points(simd, points, distances));
        Ok(())
    }

    fn sample(&self, grid: &Grid, distances: &mut [f32]) -> Result<(), Error> {
        // A slice narrower than a vector would spill past the next one, so it is sampled wider.
        let [width, height, depth] = grid.size;
        if grid.count() == 0 {
            return Ok(());
        } else if width * height < WIDEST {
            let wide = Grid { size: [WIDEST, height, depth], ..*grid };
            let mut values = vec![0.0; wide.count()];
            self.sample(&wide, &mut values)?;
            let rows = distances.chunks_mut(width).zip(values.chunks(WIDEST));
            rows.for_each(|(row, values)| row.copy_from_slice(&values[..width]));
            return Ok(());
        }
        COLUMNS.with_borrow_mut(|columns| {
            columns.resize_with(columns.len().max(self.octaves.len()), Columns::default);
            dispatch!(self.level, simd => self.on_grid(simd, grid, columns, distances));
        });
        Ok(())
    }

    fn span(&self, region: &Region) -> Span {
        let TerrainSettings { radius, cave_radius, cave_depth, .. } = self.settings;
        let round = region.magnitudes().map(|corner| corner.length() - radius);
        let [low, high] = if radius > 0.0 { round } else { [region.low.y, region.high.y] };
        let none = Span { low: 0.0, high: 0.0 };
        let mut sums = [Span { low, high }, none, none];
        dispatch!(self.level, simd => self.add_spans(simd, region, &mut sums));
        let [ground, a, b] = sums;
        if !self.has_caves() {
            return ground;
        }
        let [a, b] = [a, b].map(|span| span.low.max(-span.high).max(0.0));
        let widest = cave_radius + ((ground.high + cave_depth) * TAPER).min(0.0) - (a * a + b * b).sqrt();
        Span { high: ground.high.max(widest) + self.lip() / 4.0, ..ground }
    }

    fn matches(&self, other: &dyn Field, _: &Region, _: f64) -> bool {
        downcast::<Self>(other).is_some_and(|other| self.settings == other.settings)
    }
}
