use celestial_core::planet::geometry::{Key, Patch};
use celestial_core::planet::source::Surface;
use celestial_core::planet::source::heightmap::{Extent, HeightmapSettings, HeightmapSurface};
use fastrand::Rng;
use glam::DVec3;
use png::ColorType::{Grayscale, GrayscaleAlpha};

use crate::heightmap_maps::{BASE, direction_at, height_at, height_toward, metre_shades, png16_file, surface};
use crate::random::{self, EARTH, between};

/// Random heights up to 4000 m, with voids if asked.
fn rough(rng: &mut Rng, has_voids: bool, settings: HeightmapSettings) -> HeightmapSurface {
    let size = [rng.usize(8..90), rng.usize(8..50)];
    let pixel = |_| [rng.u16(..4000), if has_voids && rng.u8(..8) == 0 { 0 } else { u16::MAX }];
    let samples: Vec<u16> = (0..size[0] * size[1]).flat_map(pixel).collect();
    surface("rough.png", &png16_file(size, GrayscaleAlpha, &samples), settings)
}

/// A globe or a region, and a direction in it, on its rim or just outside.
fn any_map(rng: &mut Rng) -> (HeightmapSurface, DVec3) {
    let (west, south) = (between(rng, -200.0, 360.0), between(rng, -90.0, 50.0));
    let region = Extent { west, south, width: between(rng, 1.0, 120.0), height: between(rng, 1.0, 40.0) };
    let (region, has_voids) = (rng.bool().then_some(region), rng.bool());
    let direction = match region {
        Some(Extent { width, height, .. }) => {
            direction_at(south + height * between(rng, -0.1, 1.1), west + width * between(rng, -0.1, 1.1))
        }
        None if rng.bool() => random::direction(rng),
        None => rng.choice([DVec3::Y, DVec3::NEG_Y, DVec3::NEG_Z]).unwrap(),
    };
    let detail = rng.choice([0.0, 0.0, 30.0]).unwrap();
    (rough(rng, has_voids, HeightmapSettings { detail, ..metre_shades(region) }), direction)
}

#[test]
fn the_date_line_and_the_poles_have_no_seam() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..50 {
        let (map, latitude) = (rough(&mut rng, false, metre_shades(None)), between(&mut rng, -90.0, 90.0));
        assert!((height_at(&map, latitude, 180.0 - 1e-7) - height_at(&map, latitude, -180.0 + 1e-7)).abs() < 0.01);
        for pole in [90.0, -90.0] {
            let beside = height_at(&map, pole * (1.0 - 1e-9), between(&mut rng, -180.0, 180.0));
            assert!((beside - height_at(&map, pole, 0.0)).abs() < 0.01, "a spike at {pole}");
        }
    }
}

#[test]
fn a_ramp_has_no_terraces() {
    let samples: Vec<u16> = (0..64).map(|index| index % 8).collect();
    let region = Extent { west: 0.0, south: 0.0, width: 8.0, height: 8.0 };
    let map = surface("ramp.png", &png16_file([8, 8], Grayscale, &samples), metre_shades(Some(region)));
    for longitude in (50..750).map(|step| f64::from(step) / 100.0) {
        assert!((height_at(&map, 3.3, longitude) - (longitude - 0.5)).abs() < 1e-6, "at {longitude}");
    }
}

#[test]
fn a_region_fades_into_its_base_outside_its_rim() {
    let region = Extent { west: 170.0, south: -10.0, width: 20.0, height: 20.0 };
    let map = surface("mesa.png", &png16_file([4, 4], Grayscale, &[1000; 16]), metre_shades(Some(region)));
    let slope: Vec<f64> = (0..=100).map(|step| height_at(&map, 0.0, -170.0 + f64::from(step) / 100.0)).collect();
    assert!((slope[0] - 1000.0).abs() < 1e-6 && (slope[100] - BASE).abs() < 1e-6);
    assert!(slope.windows(2).all(|pair| (0.0..30.0).contains(&(pair[0] - pair[1]))));
    assert_eq!(height_at(&map, 0.0, 0.0), BASE);
}

#[test]
fn coarse_tiles_average_what_is_finer_than_their_samples() {
    let checks: Vec<u16> = (0..1024 * 512).map(|index| ((index + index / 1024) % 2 * 2000) as u16).collect();
    let map = surface("checks.png", &png16_file([1024, 512], Grayscale, &checks), metre_shades(None));
    for key in Key::roots() {
        let samples = map.sample(&Patch { lattice: random::default_lattice(EARTH), key }).unwrap();
        assert!(samples.heights.iter().all(|height| (height - 1000.0).abs() < 1.0));
    }
}

#[test]
fn deep_tiles_agree_with_the_queries() {
    let (mut rng, lattice) = (Rng::with_seed(2), random::default_lattice(EARTH));
    for round in 0..600 {
        let (map, direction) = any_map(&mut rng);
        for (depth, tolerance) in [(lattice.finest, 5e-3), (lattice.finest - 1, 0.25)] {
            let patch = Patch { lattice, key: Key::toward(direction, depth) };
            let exact = map.heights_of(&patch.grid(16)).unwrap();
            for (tile, exact) in map.sample(&patch).unwrap().heights.iter().zip(exact) {
                assert!(
                    (tile - exact).abs() < tolerance,
                    "round {round}, depth {depth}, {direction}: {tile} against {exact}"
                );
            }
        }
    }
}

#[test]
fn neighbouring_tiles_agree_along_their_edge() {
    let (mut rng, lattice) = (Rng::with_seed(3), random::default_lattice(EARTH));
    for round in 0..600 {
        let (map, direction) = any_map(&mut rng);
        let key = Key::toward(direction, rng.u32(1..14));
        let Some(next) = key.step(1, 0).filter(|next| next.face() == key.face()) else { continue };
        let [left, right] = [key, next].map(|key| map.sample(&Patch { lattice, key }).unwrap());
        for row in 0..17 {
            let step = left.heights[row * 17 + 16] - right.heights[row * 17];
            assert!(step.abs() < 2.0, "round {round}: a step of {step} m at depth {}", key.depth());
        }
    }
}

#[test]
fn the_swing_bounds_every_change_of_height() {
    let mut rng = Rng::with_seed(4);
    for round in 0..400 {
        let (map, direction) = any_map(&mut rng);
        for _ in 0..50 {
            let reach = 10f64.powf(between(&mut rng, -6.0, -1.0));
            let [from, to] = [(); 2].map(|()| (direction + random::offset(&mut rng) * reach).normalize());
            let change = (height_toward(&map, from) - height_toward(&map, to)).abs();
            let swing = map.swing(2.0 * (from.distance(to) / 2.0).asin() * EARTH);
            assert!(
                change <= swing * 1.001 + 1e-6,
                "round {round}, {from} to {to}: {change} m against a bound of {swing}"
            );
        }
    }
}
