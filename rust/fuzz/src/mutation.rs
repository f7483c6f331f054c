//! A short, seeded run of every target.

use std::path::Path;
use std::{fs, panic};

use fastrand::Rng;

/// Numbers at the ends of their types' ranges, as bytes and as text.
fn extreme(rng: &mut Rng) -> Vec<u8> {
    let sign = if rng.bool() { 1.0 } else { -1.0 };
    let number = sign * rng.choice([0.0, 5e-324, 1e-40, 1e-3, 4e5, 2e9, 3e38, 1e308, f64::INFINITY, f64::NAN]).unwrap();
    match rng.u8(..4) {
        0 => number.to_le_bytes().into(),
        1 => (number as f32).to_le_bytes().into(),
        2 => (number as i32).to_le_bytes().into(),
        _ => format!("{number:e}").into(),
    }
}

fn mutate(rng: &mut Rng, bytes: &mut Vec<u8>) {
    let mut run = || {
        let start = rng.usize(..=bytes.len());
        start..bytes.len().min(start + rng.usize(..12))
    };
    let (target, source) = (run(), run());
    match rng.u8(..8) {
        0 => drop(bytes.splice(target, bytes[source].to_vec())),
        1..4 => bytes[target.start..].iter_mut().zip(extreme(rng)).for_each(|(byte, new)| *byte = new),
        4..6 => bytes[target].iter_mut().take(1).for_each(|byte| *byte ^= 1 << rng.u8(..8)),
        _ => bytes[target].iter_mut().take(1).for_each(|byte| *byte = rng.u8(..)),
    }
}

fn run(name: &str, target: fn(&[u8]) -> bool, rounds: usize) {
    for seed in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").join(name)).unwrap() {
        let path = seed.unwrap().path();
        let (seed, mut rng, mut accepted) = (fs::read(&path).unwrap(), Rng::with_seed(1), 0);
        assert!(target(&seed), "{path:?} is refused");
        for _ in 0..rounds {
            let mut bytes = seed.clone();
            (0..rng.u8(1..4)).for_each(|_| mutate(&mut rng, &mut bytes));
            let outcome = panic::catch_unwind(|| target(&bytes));
            accepted += usize::from(outcome.unwrap_or_else(|_| panic!("on b\"{}\"", bytes.escape_ascii())));
        }
        assert!(accepted > rounds / 20, "only {accepted} mutants of {path:?} got past the parser");
    }
}

#[test]
fn a_mutated_save_is_refused_or_sound() {
    run("save", crate::save, 1500);
}

#[test]
fn a_client_joins_again_after_any_mutated_packets() {
    run("packets", crate::packets, 1500);
}

#[test]
fn a_mutated_headerless_map_is_refused_or_sound() {
    run("headerless", crate::headerless, 1500);
}

#[test]
fn a_mutated_geotiff_is_refused_or_sound() {
    run("geotiff", crate::geotiff, 3000);
}

#[test]
fn a_mutated_shader_is_refused_or_sound() {
    run("shader", crate::shader, 600);
}

#[test]
fn a_mutated_vox_is_refused_or_sound() {
    run("vox", crate::vox, 3000);
}
