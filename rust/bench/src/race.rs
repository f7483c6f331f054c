//! Interleaved timing, so that a noisy machine slows both sides alike.

use std::time::{Duration, Instant};

use serde_json::json;

const ROUNDS: usize = 60;

fn nanoseconds(run: &mut dyn FnMut()) -> f64 {
    let (start, mut count) = (Instant::now(), 0);
    while start.elapsed() < Duration::from_millis(3) {
        run();
        count += 1;
    }
    start.elapsed().as_nanos() as f64 / f64::from(count)
}

/// Each contestant's best round, in nanoseconds for one call.
pub fn race<const N: usize>(mut contestants: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for (run, best) in contestants.iter_mut().zip(&mut best) {
            *best = best.min(nanoseconds(run));
        }
    }
    best
}

pub fn report_ratio(job: &str, peer: &str, [ours, theirs]: [f64; 2], target: Option<f64>) {
    println!(
        "{}",
        json!({"job": job, "peer": peer, "ratio": theirs / ours, "target": target, "ours_ns": ours, "peer_ns": theirs})
    );
}

pub fn report_figure(job: &str, value: f64, unit: &str) {
    println!("{}", json!({"job": job, "value": value, "unit": unit}));
}
