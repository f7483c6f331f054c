//! The streamer alone, with no renderer: a 2 km view of the default terrain, and then 100 m/s over it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use celestial_core::sdf::Terrain;

use celestial_core::volume::{Design, Drawing, Extractor, Key, MeshId, Stage, Streamer, Tuning};
use glam::DVec3;

use crate::race::report_figure;

const FRAMES: usize = 1200;

struct Nowhere;

impl Stage for Nowhere {
    fn upload(&mut self, _: MeshId, _: Key, _: Drawing) {}
    fn swap(&mut self, _: &[MeshId], _: &[MeshId]) {}
    fn free(&mut self, _: MeshId) {}
}

/// Returns the step's own milliseconds.
fn frame(streamer: &mut Streamer, eye: DVec3) -> f64 {
    let start = Instant::now();
    streamer.step(&[eye], &Tuning::default(), &mut Nowhere);
    let time = start.elapsed().as_secs_f64() * 1e3;
    while streamer.jobs().run_one() {}
    time
}

pub fn flight() {
    let terrain = Arc::new(Terrain::new(Default::default()).unwrap());
    let mut streamer = Streamer::new(Design::new(terrain, Extractor::MarchingCubes, 1.0, None).unwrap());
    let (start, eye) = (Instant::now(), DVec3::Y * 20.0);
    while !streamer.is_settled() {
        frame(&mut streamer, eye);
    }
    let stats = streamer.stats();
    report_figure("volume_flight_settle", start.elapsed().as_secs_f64() * 1e3, "ms");
    report_figure("volume_flight_chunks", stats.chunks as f64, "chunks");
    report_figure("volume_flight_triangles", stats.triangles as f64, "triangles");
    report_figure("volume_flight_meshes", stats.vram_bytes as f64 / f64::from(1 << 20), "MiB");
    let fly = |index: usize| {
        // The rest of a frame, in which the workers finish what they took.
        std::thread::sleep(Duration::from_millis(2));
        frame(&mut streamer, eye + DVec3::new(0.8, 0.0, 0.6) * (index as f64 * 100.0 / 60.0))
    };
    let mut times: Vec<f64> = (0..FRAMES).map(fly).collect();
    times.sort_by(f64::total_cmp);
    report_figure("volume_flight_step_p99", times[FRAMES * 99 / 100], "ms");
    report_figure(
        "volume_flight_bakes",
        (streamer.stats().totals.baked - stats.totals.baked) as f64 * 60.0 / FRAMES as f64,
        "a second",
    );
}
