//! The byte order of `.r16` and `.hgt` files.

use celestial_core::planet::source::heightmap::ByteOrder::{self, Auto, BigEndian, LittleEndian};
use fastrand::Rng;

use crate::heightmap_fixtures::{LoadedMap, MapFixture};
use crate::heightmap_maps::height_at;
use crate::random::between;

/// Hills with a little noise, from 0 to `max_value`.
fn generate_terrain(rng: &mut Rng, side: usize, max_value: f64) -> Vec<u16> {
    let [frequency_x, frequency_y] = [(); 2].map(|()| between(rng, 4.0, 9.0) / side as f64);
    let compute_sample = |index: usize| {
        let hills = ((index % side) as f64 * frequency_x).sin() * ((index / side) as f64 * frequency_y).cos();
        (max_value * (0.495 + 0.495 * hills + 0.01 * rng.f64())) as u16
    };
    (0..side * side).map(compute_sample).collect()
}

fn load(name: &'static str, samples: &[u16], stored_order: ByteOrder, byte_order: ByteOrder) -> LoadedMap {
    let to_bytes = if stored_order == BigEndian { u16::to_be_bytes } else { u16::to_le_bytes };
    let fixture = MapFixture::new(name, samples.iter().copied().flat_map(to_bytes).collect());
    MapFixture { byte_order, ..fixture }.with_region().load()
}

fn sample_heights(map: &LoadedMap) -> Vec<f64> {
    (0..50).map(|step| height_at(&map.surface, 40.0 + 0.1 * f64::from(step), 15.0 - 0.09 * f64::from(step))).collect()
}

#[track_caller]
fn assert_detected(name: &'static str, samples: &[u16], stored_order: ByteOrder) {
    let actual = sample_heights(load(name, samples, stored_order, Auto).assert_no_diagnostic());
    let expected = sample_heights(&load(name, samples, LittleEndian, LittleEndian));
    assert!(actual == expected, "{name}: {} samples in {stored_order:?}", samples.len());
}

#[test]
fn byte_order_of_terrain_is_detected() {
    let mut rng = Rng::with_seed(1);
    for side in [33, 65, 257] {
        for stored_order in [LittleEndian, BigEndian] {
            for max_value in [600.0, 5000.0, 65535.0] {
                assert_detected("map.r16", &generate_terrain(&mut rng, side, max_value), stored_order);
            }
            for max_value in [30.0, 8000.0] {
                let mut samples = generate_terrain(&mut rng, side, max_value);
                samples.iter_mut().filter(|_| rng.u8(..10) == 0).for_each(|sample| *sample = 0x8000);
                assert_detected("N40E010.hgt", &samples, stored_order);
            }
        }
    }
}

#[test]
fn noise_keeps_standard_order() {
    let mut rng = Rng::with_seed(2);
    for side in (1..=40).cycle().take(800) {
        let samples: Vec<u16> = (0..side * side).map(|_| rng.u16(..)).collect();
        assert_detected("map.r16", &samples, LittleEndian);
        assert_detected("N40E010.hgt", &samples, BigEndian);
    }
}

#[test]
fn quantized_r16_stays_little_endian() {
    let mut rng = Rng::with_seed(3);
    for (max_value, multiplier) in [(255.0, 256), (255.0, 257), (1023.0, 64), (4.0, 0x4000), (2.0, 0x8001)] {
        let mut samples: Vec<u16> =
            generate_terrain(&mut rng, 65, max_value).into_iter().map(|sample| sample * multiplier).collect();
        assert_detected("map.r16", &samples, LittleEndian);
        // A brush stroke in a terrain editor adds low bits to part of the map.
        samples[..200].iter_mut().for_each(|sample| *sample |= rng.u16(..16));
        assert_detected("map.r16", &samples, LittleEndian);
    }
}

#[test]
fn r16_with_one_zero_byte_warns_until_byte_order_is_set() {
    let samples: Vec<u16> =
        generate_terrain(&mut Rng::with_seed(4), 65, 255.0).into_iter().map(|sample| sample << 8).collect();
    load("map.r16", &samples, BigEndian, Auto).assert_diagnostic(&["warning", "`byte_order`"]);
    load("map.r16", &samples, BigEndian, LittleEndian).assert_no_diagnostic();
    let actual = sample_heights(load("map.r16", &samples, BigEndian, BigEndian).assert_no_diagnostic());
    assert_eq!(actual, sample_heights(&load("map.r16", &samples, LittleEndian, Auto)));
}
