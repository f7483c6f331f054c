//! Seeded inputs.

use std::sync::Arc;

use celestial_core::planet::geometry::Lattice;
use celestial_core::planet::heightfield::Ground;
use celestial_core::planet::source::procedural::{NoiseSettings, NoiseSurface};
use fastrand::Rng;
use glam::DVec3;

pub const EARTH: f64 = 6_371_000.0;
pub const RADII: [f64; 6] = [1.0, 60.0, 1000.0, 40_000.0, EARTH, 1e8];

pub fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

pub fn offset(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

/// Often on a cube's edge or corner, where things go wrong.
pub fn direction(rng: &mut Rng) -> DVec3 {
    let mut direction = offset(rng);
    if rng.bool() {
        (0..3).for_each(|axis| {
            direction[axis] = if rng.u8(..4) > 0 { direction[axis].signum() } else { direction[axis] }
        });
    }
    direction.normalize()
}

pub fn settings(rng: &mut Rng, radius: f64) -> NoiseSettings {
    let usual = NoiseSettings { seed: rng.i64(..), ..Default::default() };
    match rng.u8(..4) {
        0 | 1 => usual,
        2 => NoiseSettings { ridges: 0.0, erosion: 0.0, warp: 0.0, octaves: rng.u32(..21), ..usual },
        _ => NoiseSettings {
            relief: radius * between(rng, 0.001, 0.05),
            frequency: between(rng, 0.3, 6.0),
            gain: between(rng, 0.35, 0.55),
            lacunarity: between(rng, 1.8, 3.0),
            ridges: rng.f64(),
            erosion: rng.f64(),
            warp: rng.f64(),
            ..usual
        },
    }
}

pub fn default_lattice(radius: f64) -> Lattice {
    Lattice::new(radius, 16, 32, 0.5, 28)
}

pub fn ground(rng: &mut Rng, radius: f64) -> Ground {
    Ground::new(default_lattice(radius), Arc::new(NoiseSurface::new(&settings(rng, radius), radius, 0.5)))
}
