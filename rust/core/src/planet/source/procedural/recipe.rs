//! From a user's settings to tables of octaves, and what those tables allow to be assumed.

use std::ops::Range;

use glam::DVec3;

use super::NoiseSettings;
use super::combine::{Broad, CREST_WIDTH, Detail};
use crate::noise::{NOISE_PEAK, NOISE_SLOPE, Octave};

/// The first octaves of the sum, which are warped and decide where land is.
const CONTINENT_OCTAVES: usize = 4;
const MOST_OCTAVES: usize = 48;
/// Cells across the planet's radius: lattice coordinates must fit an `i32`.
const FINEST_SCALE: f64 = (1u32 << 30) as f64;

/// Octaves that are simply summed, each with its weight.
pub(super) type Layer = Vec<(Octave, f64)>;

pub(super) struct Recipe {
    /// Displaces the continents and belts, in radians.
    pub warp: [Layer; 3],
    pub continents: Layer,
    pub belts: Layer,
    pub moisture: Layer,
    pub broad: Broad,
    /// Coarsest first.
    pub details: Vec<(Octave, Detail)>,
    /// Whether the height is a plain sum, with no ridges and no erosion.
    pub plain: bool,
    /// How much the warp squeezes the continents, at most.
    squeeze: f64,
}

impl Recipe {
    pub(super) fn new(settings: &NoiseSettings, radius: f64, relief: f64, cell_size: f64) -> Recipe {
        let &NoiseSettings { seed, frequency, gain, lacunarity, ridges, erosion, warp, land_share, .. } = settings;
        let plain = ridges == 0.0 && erosion == 0.0;
        let scale = |index: usize| frequency * lacunarity.powi(index as i32);
        let wanted = |&index: &usize| match settings.octaves {
            0 => radius / scale(index) >= 2.0 * cell_size,
            count => index < count as usize,
        };
        let count = (1..MOST_OCTAVES).take_while(wanted).take_while(|&index| scale(index) <= FINEST_SCALE).count() + 1;

        // Each table draws on its own range of lattices, so that one setting does not reshuffle the others.
        let octave = |table: u64, index: usize, scale: f64| Octave::new(scale, seed as u64, table << 8 | index as u64);
        let layer = |table: u64, count: usize, first_scale: f64, weight: f64| -> Layer {
            let count = if weight == 0.0 { 0 } else { count };
            let step = |index: usize| 2.1f64.powi(index as i32);
            (0..count).map(|index| (octave(table, index, first_scale * step(index)), weight / step(index))).collect()
        };
        // Whatever the gain, the plain sum has the same spread.
        let weight = |index: usize| (1.0 - gain * gain).sqrt().max(0.2) * gain.powi(index as i32);

        // Mountains are about three times as wide as high. Below that width they shrink by the gain.
        let roughening = -gain.max(1e-3).ln() / lacunarity.ln();
        let window = |width: f64| if width < 1.0 { width.powf(roughening) } else { width.powf(-0.7) };
        let detail = |index: usize| {
            let width = radius / scale(index) / (3.0 * relief);
            let summed = if index < CONTINENT_OCTAVES { 0.0 } else { weight(index) };
            let fade = (scale(1) / scale(index)).powf(0.6);
            Detail {
                hills: relief * (summed * (1.0 - 0.5 * erosion) + 0.022 * ridges * window(4.0 * width)),
                ridges: relief * 0.5 * ridges * window(width),
                erosion: 0.85 * erosion * width.recip().min(1.0),
                moisture: -0.3 * fade,
                grain: if index < 3 {
                    0.0
                } else {
                    -0.3 * lacunarity.log2().sqrt() * (6.0 / count.max(6) as f64).sqrt() * 1.5
                },
            }
        };
        let first_detail = if plain { CONTINENT_OCTAVES } else { 1 };
        Recipe {
            warp: [0, 1, 2].map(|axis| layer(axis, 1, 1.7 * frequency, 0.4 * warp / frequency)),
            continents: (0..count.min(CONTINENT_OCTAVES))
                .map(|index| (octave(3, index, scale(index)), weight(index)))
                .collect(),
            belts: layer(4, 2, 1.5 * frequency, if ridges > 0.0 { 1.0 } else { 0.0 }),
            moisture: layer(5, 2, 1.6 * frequency, 0.55),
            broad: Broad {
                bias: 0.37 * 0.588 * (land_share.clamp(1e-3, 0.999) / (1.0 - land_share.clamp(1e-3, 0.999))).ln(),
                relief,
                levelling: 0.9 * erosion.sqrt(),
                uplift: 0.4 * ridges * relief,
            },
            details: (first_detail..count).map(|index| (octave(6, index, scale(index)), detail(index))).collect(),
            plain,
            squeeze: 1.0 + 2.0 * warp,
        }
    }

    /// The most that the height changes over an angle.
    pub(super) fn swing(&self, angle: f64) -> f64 {
        let change = |octave: &Octave, angle: f64| (NOISE_SLOPE * octave.scale * angle).min(2.0 * NOISE_PEAK);
        let sum =
            |layer: &Layer| layer.iter().map(|(octave, weight)| weight * change(octave, angle * self.squeeze)).sum();
        let (continents, belts): (f64, f64) = (sum(&self.continents), sum(&self.belts));
        let mountains = (7.0 * continents + 3.5 * belts).min(1.0);
        let mut swing = self.broad.relief * continents + self.broad.uplift * mountains;
        let mut roughness: f64 = 0.0;
        for (octave, detail) in &self.details {
            let noise = change(octave, angle);
            let crest = (2.5 * noise).min(1.0);
            swing +=
                detail.hills * (noise + roughness) + detail.ridges * (crest + 0.55 * (mountains + roughness)).min(1.0);
            roughness = (roughness + detail.erosion * crest).min(1.0);
        }
        swing
    }

    /// Some of the details, for points given relative to `origin`.
    pub(super) fn details_about(&self, origin: DVec3, range: Range<usize>) -> Vec<(Octave, Detail)> {
        self.details[range].iter().map(|(octave, detail)| (octave.about(origin), *detail)).collect()
    }

    /// How many details it takes before the rest are too low for 32-bit rounding to matter.
    pub(super) fn tall(&self) -> usize {
        self.details
            .iter()
            .rposition(|(_, detail)| detail.hills + 3.0 * detail.ridges > 600.0)
            .map_or(0, |last| last + 1)
    }

    /// How many details have cells at least two samples wide, with samples `angle` apart.
    pub(super) fn resolved(&self, angle: f64) -> usize {
        self.details.partition_point(|(octave, _)| octave.scale * angle <= 0.5)
    }

    /// How many details can join the broad layers in being interpolated across a tile `angle` wide,
    /// within `tolerance` metres. `None` if not even the broad layers can.
    pub(super) fn smooth_over(&self, angle: f64, tolerance: f64) -> Option<usize> {
        // The noise has two continuous derivatives, so its error goes with the cube of the tile's width.
        let rolling = |cells: f64| if cells > 1.5 { f64::INFINITY } else { 1.2e-2 * cells.powi(3) };
        // A rounded kink is a singularity off the real axis: convergence is geometric in its distance.
        let kinked = |cells: f64| {
            let distance = CREST_WIDTH / cells;
            0.35 * (distance + distance.hypot(1.0)).powi(-8)
        };
        let warped = angle * self.squeeze;
        let continents: f64 =
            self.continents.iter().map(|(octave, weight)| weight * rolling(octave.scale * warped)).sum();
        let mut error = (self.broad.relief + 7.0 * self.broad.uplift) * continents;
        if !self.plain {
            let steepness: f64 = self.continents.iter().map(|(octave, weight)| (weight * octave.scale).powi(2)).sum();
            error += (0.1 * self.broad.relief + 3.0 * self.broad.uplift) * kinked(steepness.sqrt() * warped);
        }
        let broad_fits = error <= tolerance;
        let fits = |(octave, detail): &&(Octave, Detail)| {
            let cells = octave.scale * angle;
            error += (detail.hills + 3.0 * detail.ridges) * rolling(cells);
            error += (detail.ridges + detail.erosion * detail.hills) * kinked(cells);
            error <= tolerance
        };
        broad_fits.then(|| self.details.iter().take_while(fits).count())
    }
}
