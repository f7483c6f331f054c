//! Noise at points and on tiles, against quick-noise.

use std::hint::black_box;

use celestial_core::planet::geometry::{Directions, Key, Lattice, Patch};
use celestial_core::planet::source::procedural::{NoiseSettings, NoiseSurface};
use celestial_core::planet::source::{Surface, bake_on_cpu};
use glam::DVec3;
use quick_noise::simd::SimdSliceIterExt;
use quick_noise::{BatchNoise, Fbm, Perlin};

use crate::race::{race, report_figure, report_ratio};

pub const EARTH: f64 = 6_371_000.0;

pub fn plain_fbm(octaves: u32) -> NoiseSettings {
    NoiseSettings { octaves, ridges: 0.0, erosion: 0.0, warp: 0.0, ..Default::default() }
}

/// Places spread evenly over the sphere.
pub fn places(count: usize) -> impl Iterator<Item = DVec3> {
    (0..count).map(move |index| {
        let (y, turn) = (1.0 - (2 * index + 1) as f64 / count as f64, index as f64 * 2.399_963);
        DVec3::new(turn.cos(), 0.0, turn.sin()) * (1.0 - y * y).sqrt() + DVec3::Y * y
    })
}

fn directions_of(patch: &Patch) -> Directions {
    patch.grid(patch.res())
}

/// The peer is handed its 32-bit positions ready made.
struct Peer {
    axes: [Vec<f32>; 3],
    heights: Vec<f32>,
}

impl Peer {
    fn new(directions: &Directions) -> Peer {
        let axes = directions.view().0.map(|axis| axis.iter().map(|&value| value as f32).collect::<Vec<_>>());
        Peer { heights: vec![0.0; axes[0].len()], axes }
    }

    fn run(&mut self, settings: &NoiseSettings) {
        let [x, y, z] = black_box(&self.axes).each_ref().map(|axis| axis.as_slice().simd_iter_static());
        BatchNoise::<3, Fbm, Perlin>::builder(x, y, z)
            .octaves(settings.octaves as usize)
            .frequency(settings.frequency as f32)
            .fill(self.heights.as_mut_slice());
        black_box(&self.heights);
    }
}

pub fn points() {
    let settings = plain_fbm(10);
    // An Earth needs doubles, where the peer's singles would be off by metres.
    for (job, radius, res, target) in [
        ("noise_points", 1000.0, 32, Some(1.5)),
        ("noise_points_257x257", 1000.0, 256, Some(1.5)),
        ("noise_points_earth", EARTH, 32, None),
    ] {
        let surface = NoiseSurface::new(&settings, radius, 0.5);
        let patch =
            Patch { lattice: Lattice::new(radius, 16, res, 0.5, 28), key: Key::toward(DVec3::new(0.3, 0.5, 0.8), 2) };
        let directions = directions_of(&patch);
        let (mut peer, mut heights) = (Peer::new(&directions), vec![0.0; patch.size().pow(2)]);
        let mut ours = || surface.heights(black_box(&directions).view(), black_box(&mut heights)).unwrap();
        report_ratio(job, "quick-noise", race([&mut ours, &mut || peer.run(&settings)]), target);
    }
}

/// A finest tile about 76 m wide on an Earth, whose last octave has cells of 4.8 m.
pub fn deep_tile() {
    let settings = NoiseSettings { frequency: 2.55, ..plain_fbm(20) };
    let (lattice, surface) = (Lattice::new(EARTH, 32, 32, 0.5, 17), NoiseSurface::new(&settings, EARTH, 0.5));
    let patches: Vec<_> = places(16).map(|place| Patch { lattice, key: Key::toward(place, lattice.finest) }).collect();
    let mut peers: Vec<_> = patches.iter().map(|patch| Peer::new(&directions_of(patch))).collect();
    let mut ours = || patches.iter().for_each(|patch| drop(black_box(surface.relief_of(patch))));
    let times = race([&mut ours, &mut || peers.iter_mut().for_each(|peer| peer.run(&settings))]);
    report_ratio("deep_tile", "quick-noise, heights alone", times.map(|time| time / 16.0), Some(2.5));
}

/// A whole bake of the default look, averaged over every depth.
pub fn default_tile() {
    for (job, radius) in [("default_tile", 1000.0), ("default_tile_earth", EARTH)] {
        let (lattice, surface) =
            (Lattice::new(radius, 16, 32, 0.5, 28), NoiseSurface::new(&NoiseSettings::default(), radius, 0.5));
        let depths = (0..=lattice.finest).zip(places(29));
        let patches: Vec<_> = depths.map(|(depth, place)| Patch { lattice, key: Key::toward(place, depth) }).collect();
        let [time] = race([&mut || patches.iter().for_each(|patch| drop(black_box(bake_on_cpu(&surface, patch))))]);
        report_figure(job, time / patches.len() as f64 / 1000.0, "us");
    }
}
