//! Whether bakes use every core, and how many cores the main thread could keep busy.

use std::hint::black_box;
use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use celestial_core::math::View;
use celestial_core::planet::geometry::{Key, Lattice, Patch, Points};
use celestial_core::planet::heightfield::Ground;
use celestial_core::planet::source::Surface;
use celestial_core::planet::source::procedural::{NoiseSettings, NoiseSurface};
use celestial_core::planet::tile::{DeviceLimits, Layout};
use celestial_core::planet::{Blueprint, Streamer, Tuning};
use celestial_core::task::{Jobs, worker_count};
use glam::DVec3;

use crate::noise::{EARTH, places};
use crate::race::{race, report_figure, report_ratio};

pub fn run() {
    let lattice = Lattice::new(EARTH, 16, 32, 0.5, 28);
    let surface = Arc::new(NoiseSurface::new(&NoiseSettings { seed: 9, ..Default::default() }, EARTH, 0.5));
    let bake_all = |is_shared: bool| {
        let (jobs, (sender, receiver)) = (Jobs::default(), channel());
        for (index, place) in (0..).zip(places(64 * (worker_count() + 1))) {
            let (surface, sender, key) = (surface.clone(), sender.clone(), Key::toward(place, index % lattice.finest));
            jobs.push(move || sender.send(surface.bake(&Patch { lattice, key })).unwrap());
        }
        if is_shared {
            jobs.wake_workers();
        }
        while jobs.run_one() {}
        drop(sender);
        black_box(receiver.iter().count());
    };
    let (cores, times) = (worker_count() + 1, race([&mut || bake_all(true), &mut || bake_all(false)]));
    report_ratio(&format!("scaling_on_{cores}_cores"), "one core", times, Some(0.8 * cores as f64));

    let serial = (0..5).map(|_| main_thread_time_a_tile(lattice, surface.clone())).fold(f64::INFINITY, f64::min);
    report_figure("scaling_main_thread_a_tile", serial / 1000.0, "us");
    report_figure("scaling_cores_that_it_can_feed", times[1] / (64 * cores) as f64 / serial, "cores");
}

/// Nanoseconds of ordering, taking in, culling and staging, while a view from the ground fills.
fn main_thread_time_a_tile(lattice: Lattice, surface: Arc<NoiseSurface>) -> f64 {
    let (up, mut height) = (DVec3::new(0.6, 0.0, 0.8), [0.0]);
    surface.heights(Points([&[up.x], &[up.y], &[up.z]]), &mut height).unwrap();
    let views = [View::perspective(up * (EARTH + height[0] + 2.0), DVec3::Y, up, 75.0, 16.0 / 9.0)];
    let layout = Layout::new(lattice, 1 << 30, DeviceLimits::default());
    let (mut streamer, mut serial) =
        (Streamer::new(Blueprint { layout, ground: Ground::new(lattice, surface) }), Duration::ZERO);
    let tuning = Tuning { max_bakes_per_frame: 1024, frame_budget: Duration::MAX, ..Default::default() };
    while !streamer.is_settled() {
        let start = Instant::now();
        streamer.step(&views, &tuning);
        streamer.cull(&views, &[]);
        let stage = streamer.stage();
        serial += start.elapsed();
        drop(stage);
        while streamer.help(Duration::ZERO) {}
    }
    serial.as_nanos() as f64 / streamer.stats().totals.baked as f64
}
