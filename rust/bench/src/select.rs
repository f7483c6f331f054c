//! A frame's cut in low flight, against selecting from the top each frame.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use celestial_core::math::{View, Volume, natural_relief};
use celestial_core::planet::geometry::{Key, Lattice, Points};
use celestial_core::planet::heightfield::Ground;
use celestial_core::planet::lod::Occluder;
use celestial_core::planet::source::Surface;
use celestial_core::planet::source::procedural::{NoiseSettings, NoiseSurface};
use celestial_core::planet::tile::{DeviceLimits, Layout};
use celestial_core::planet::{Blueprint, Streamer, Tuning};
use glam::DVec3;

use crate::noise::EARTH;
use crate::race::{report_figure, report_ratio};

const TRIANGLES: f64 = 300_000.0;
const FRAMES: usize = 1200;
/// 30 m/s at 60 frames a second.
const METRES_PER_FRAME: f64 = 0.5;

struct Scene {
    lattice: Lattice,
    surface: Arc<NoiseSurface>,
}

impl Scene {
    fn ground(&self, up: DVec3) -> DVec3 {
        let mut height = [0.0];
        self.surface.heights(Points([&[up.x], &[up.y], &[up.z]]), &mut height).unwrap();
        up * (self.lattice.radius + height[0])
    }

    fn view(&self, frame: usize) -> View {
        let angle = 0.6 + frame as f64 * METRES_PER_FRAME / self.lattice.radius;
        let up = DVec3::new(angle.sin(), 0.4, angle.cos()).normalize();
        View::perspective(self.ground(up) + up * 2.0, DVec3::new(angle.cos(), 0.0, -angle.sin()), up, 75.0, 16.0 / 9.0)
    }

    /// The peer. It culls as it descends, uses our own noise, and neither balances nor links its leaves.
    fn top_down(&self, view: &View, screen_error: f64, leaves: &mut Vec<Key>) {
        let occluder = Occluder { radius: self.lattice.radius - natural_relief(self.lattice.radius) };
        let (frustum, horizon) = (view.frustum(), occluder.horizon(view));
        let mut stack = Key::roots().to_vec();
        leaves.clear();
        while let Some(key) = stack.pop() {
            let (centre, edge) = (self.ground(key.centre()), self.lattice.longest_edge(key.depth()));
            let radius = 0.5 * edge * self.lattice.chunk_res as f64;
            let distance = centre.distance(view.eye) - radius;
            if frustum.touches(centre, radius) && distance <= horizon + occluder.tangent(centre.length() + edge) {
                if key.depth() < self.lattice.finest && distance * screen_error < edge {
                    stack.extend(key.children());
                } else {
                    leaves.push(key);
                }
            }
        }
    }
}

/// The screen error at which `chunks` come to the wanted triangles.
fn calibrate(mut chunks: impl FnMut(f64) -> f64) -> f64 {
    (0..6).fold(0.02, |error, _| error * (chunks(error) * 512.0 / TRIANGLES).powf(0.6))
}

fn settle(streamer: &mut Streamer, view: View, tuning: &Tuning) {
    loop {
        streamer.step(&[view], tuning);
        if streamer.is_settled() {
            streamer.cull(&[view], &[]);
            streamer.stage();
            return;
        }
        (0..tuning.max_bakes_per_frame).for_each(|_| _ = streamer.help(Duration::from_micros(100)));
    }
}

pub fn run() {
    for (job, radius) in [("select", 1000.0), ("select_earth", EARTH)] {
        let lattice = Lattice::new(radius, 16, 32, 0.5, 28);
        let scene = Scene { lattice, surface: Arc::new(NoiseSurface::new(&NoiseSettings::default(), radius, 0.5)) };
        let layout = Layout::new(lattice, 1 << 30, DeviceLimits::default());
        let mut streamer = Streamer::new(Blueprint { layout, ground: Ground::new(lattice, scene.surface.clone()) });
        let (middle, mut leaves) = (scene.view(FRAMES / 2), Vec::new());
        let our_error = calibrate(|screen_error| {
            settle(&mut streamer, middle, &Tuning { screen_error, ..Default::default() });
            streamer.stats().chunks as f64
        });
        let peer_error = calibrate(|screen_error| {
            scene.top_down(&middle, screen_error, &mut leaves);
            leaves.len() as f64
        });

        let tuning = Tuning { screen_error: our_error, ..Default::default() };
        settle(&mut streamer, scene.view(0), &tuning);
        let (mut times, mut chunks) = ([Duration::ZERO; 2], [0; 2]);
        for view in (0..FRAMES).map(|frame| scene.view(frame)) {
            // Ours includes the shadow casters and every border link.
            let shadows: [Volume; 1] = [view.shadow_casters(DVec3::new(-0.6, -0.48, -0.64), 100.0)];
            streamer.step(&[view], &tuning);
            streamer.cull(&[view], &shadows);
            black_box(streamer.stage());
            let stats = streamer.stats();
            (0..stats.in_flight).for_each(|_| _ = streamer.help(Duration::from_micros(100)));

            let start = Instant::now();
            scene.top_down(&view, peer_error, &mut leaves);
            times = [times[0] + stats.select_time, times[1] + start.elapsed()];
            chunks = [chunks[0] + stats.chunks, chunks[1] + black_box(&leaves).len()];
        }
        report_ratio(job, "top-down selection", times.map(|time| time.as_nanos() as f64 / FRAMES as f64), Some(10.0));
        for (side, chunks) in ["ours", "peer"].into_iter().zip(chunks) {
            report_figure(&format!("{job}_size_{side}"), (chunks * 512 / FRAMES) as f64, "triangles");
        }
    }
}
