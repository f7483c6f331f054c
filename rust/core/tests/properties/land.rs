use celestial_core::math::natural_relief;
use celestial_core::planet::geometry::{Directions, Key, Lattice, Patch};
use celestial_core::planet::source::procedural::{NoiseSettings, NoiseSurface};
use celestial_core::planet::source::{FromNoise, Surface, bake_on_cpu};
use celestial_core::planet::tile::{Samples, Sheet, Texels, last_mip, mip_corner};
use fastrand::Rng;
use fearless_simd::Level;
use glam::{DVec3, I64Vec2};

use crate::random::{self, EARTH, RADII};

fn scattered(rng: &mut Rng, count: usize) -> Directions {
    (0..count).map(|_| random::offset(rng).normalize()).collect()
}

fn byte_difference(a: u32, b: u32) -> u8 {
    a.to_le_bytes().iter().zip(b.to_le_bytes()).map(|(a, b)| a.abs_diff(b)).max().unwrap()
}

#[test]
fn a_finest_tile_is_within_five_millimetres_of_the_queries() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..6000 {
        let radius = rng.choice(RADII).unwrap();
        let settings = random::settings(&mut rng, radius);
        let cell_size = rng.choice([0.1, 0.5, 0.5, 4.0, 300.0]).unwrap();
        let lattice = Lattice::new(radius, 16, 32, cell_size, 28);
        let surface = NoiseSurface::new(&settings, radius, cell_size);
        let patch = Patch { lattice, key: Key::toward(random::direction(&mut rng), lattice.finest) };
        let exact = surface.heights_of(&patch.grid(16)).unwrap();
        for (tile, exact) in surface.sample(&patch).unwrap().heights.iter().zip(exact) {
            assert!((tile - exact).abs() < 5e-3, "{} m off at {radius} {cell_size} with {settings:?}", tile - exact);
        }
    }
}

#[test]
fn analytic_normals_match_differences_of_the_heights() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..200 {
        let radius = rng.choice([1000.0, EARTH]).unwrap();
        // Cells far larger than the samples, so that differences are accurate.
        let surface = NoiseSurface::new(&NoiseSettings { seed: rng.i64(..), ..Default::default() }, radius, 20.0);
        let lattice = random::default_lattice(radius);
        let patch = Patch { lattice, key: Key::toward(random::direction(&mut rng), lattice.finest) };
        let rim = patch.with_rim();
        let derived = Samples::derive(&patch, rim.view(), &surface.heights_of(&rim).unwrap(), Default::default());
        for (&a, &b) in surface.sample(&patch).unwrap().normals.iter().zip(&derived.normals).take(33 * 33) {
            assert!(byte_difference(a, b) <= 4, "{a:08x} and {b:08x} at {radius} in {:?}", patch.key);
        }
    }
}

#[test]
fn every_instruction_set_gives_the_same_planet_within_a_centimetre() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..200 {
        let radius = rng.choice(RADII).unwrap();
        let (settings, count) = (random::settings(&mut rng, radius), rng.usize(1..300));
        let directions = scattered(&mut rng, count);
        let best = NoiseSurface::new(&settings, radius, 0.5).heights_of(&directions).unwrap();
        let baseline = NoiseSurface::new(&settings, radius, 0.5).with_level(Level::baseline());
        for (a, b) in best.iter().zip(baseline.heights_of(&directions).unwrap()) {
            assert!((a - b).abs() < 0.01, "{a} and {b} at {radius} with {settings:?}");
        }
    }
}

#[test]
fn the_ground_changes_no_more_than_its_swing() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..600 {
        let radius = rng.choice(RADII).unwrap();
        let surface = NoiseSurface::new(&random::settings(&mut rng, radius), radius, 0.5);
        let step = 0.05 * (radius / 0.05).powf(rng.f64());
        let from = scattered(&mut rng, 500);
        let to: Directions =
            from.view().iter().map(|at| (at + at.any_orthonormal_vector() * step / radius).normalize()).collect();
        for (a, b) in surface.heights_of(&from).unwrap().iter().zip(surface.heights_of(&to).unwrap()) {
            assert!((a - b).abs() <= surface.swing(step) + 1e-3, "{} m in {step} m at {radius}", a - b);
        }
    }
}

#[test]
fn the_default_has_land_and_sea_and_peaks_near_its_relief() {
    let mut rng = Rng::with_seed(7);
    for (radius, seed) in [60.0, 1000.0, EARTH].into_iter().flat_map(|radius| (0..8).map(move |seed| (radius, seed))) {
        let surface = NoiseSurface::new(&NoiseSettings { seed, ..Default::default() }, radius, 0.5);
        let heights = surface.heights_of(&scattered(&mut rng, 20_000)).unwrap();
        let land = heights.iter().filter(|&&height| height > 0.0).count() as f64 / heights.len() as f64;
        let peak = heights.iter().copied().fold(0.0, f64::max) / natural_relief(radius);
        assert!((0.25..0.7).contains(&land) && (0.7..1.3).contains(&peak), "{radius} {seed}: land {land}, peak {peak}");
    }
}

#[test]
fn neighbours_agree_along_their_edge_in_every_mipmap() {
    let mut rng = Rng::with_seed(8);
    let wavy =
        FromNoise(noise::ScaleBias::new(noise::ScalePoint::new(noise::Perlin::new(1)).set_scale(9.0)).set_scale(30.0));
    let land = NoiseSurface::new(&NoiseSettings::default(), 1000.0, 0.5);
    let lattice = random::default_lattice(1000.0);
    let cell = Sheet::Texels.cell(&lattice);
    for round in 0..300 {
        let surface: &dyn Surface = if round % 2 == 0 { &land } else { &wavy };
        let key = Key::toward(random::direction(&mut rng), rng.u32(..=lattice.finest));
        let (x, y) = rng.choice([(1, 0), (-1, 0), (0, 1), (0, -1)]).unwrap();
        let pair =
            [key, key.step(x, y).unwrap()].map(|key| (key, bake_on_cpu(surface, &Patch { lattice, key }).unwrap()));
        for (level, half) in (0..=last_mip(32)).flat_map(|level| [(level, 0), (level, 33)]) {
            let (res, (left, top)) = (32 >> level, mip_corner(32, level));
            let [first, second] = pair.each_ref().map(|(key, tile)| {
                let Texels::Baked(texels) = &tile.cells.texels else { panic!("the CPU bakes these") };
                let border = (0..=res).flat_map(|along| [(along, 0), (along, res), (0, along), (res, along)]);
                let texel = |(x, y): (usize, usize)| {
                    (
                        key.direction(I64Vec2::new(x as i64, y as i64), res),
                        texels[(half + top + y) * cell.width + left + x],
                    )
                };
                border.map(texel).collect::<Vec<(DVec3, u32)>>()
            });
            let mut shared = 0;
            for ((at, a), (_, b)) in
                first.iter().flat_map(|a| second.iter().filter(|b| a.0 == b.0).map(move |b| (a, b)))
            {
                // Three faces meet at a cube's corner, and each takes its own differences there.
                let is_corner = at.abs().max_element() < 0.5774;
                assert!(
                    is_corner || byte_difference(*a, *b) <= 3,
                    "{a:08x} and {b:08x}, {key:?} level {level} round {round}"
                );
                shared += 1;
            }
            assert!(shared > res);
        }
    }
}
