use std::collections::HashSet;
use std::sync::Arc;

use celestial_core::Error;
use celestial_core::planet::geometry::{Lattice, Patch, Points, Scope};
use celestial_core::planet::source::procedural::{NoiseSettings, NoiseSurface};
use celestial_core::planet::source::{FromNoise, Sphere, Surface};
use celestial_core::planet::tile::Samples;
use fastrand::Rng;
use glam::DVec3;

use crate::flight::{Flight, blueprint};
use crate::random::{self, EARTH};

fn land(seed: i64, radius: f64) -> Arc<dyn Surface> {
    Arc::new(NoiseSurface::new(&NoiseSettings { seed, ..Default::default() }, radius, 0.5))
}

fn level(height: f64) -> Arc<dyn Surface> {
    Arc::new(FromNoise(noise::Constant::new(height)))
}

/// Small chunks and a loose error: as many chunks as by default, with few vertices to check.
fn light_flight(radius: f64, surface: Arc<dyn Surface>, mebibytes: f64) -> Flight {
    let mut flight = Flight::new(blueprint(Lattice::new(radius, 4, 4, 0.5, 28), surface, mebibytes));
    flight.tuning.screen_error = 0.15;
    flight
}

fn above(surface: &dyn Surface, radius: f64, up: DVec3, altitude: f64) -> DVec3 {
    up * (radius + surface.heights_of(&[up].into_iter().collect()).unwrap()[0] + altitude)
}

#[test]
fn every_frame_is_watertight_through_teleports_rebakes_and_tight_budgets() {
    let mut rng = Rng::with_seed(20);
    for (mebibytes, screen_error) in [(0.001, 0.15), (0.1, 0.15), (0.4, 0.15), (64.0, 0.3), (64.0, 1.0)] {
        let mut flight = light_flight(1000.0, land(0, 1000.0), mebibytes);
        flight.tuning.screen_error = screen_error;
        flight.settle();
        for frame in 0..150 {
            if frame % 15 == 0 {
                flight.look(
                    above(&*land(0, 1000.0), 1000.0, random::direction(&mut rng), 3000f64.powf(rng.f64())),
                    random::offset(&mut rng),
                );
            }
            if rng.u8(..30) == 0 {
                let mut next = blueprint(flight.layout.lattice, land(rng.i64(..), 1000.0), mebibytes);
                next.layout.lattice.chunk_res = if mebibytes > 1.0 { 2 << rng.u8(..2) } else { 4 };
                flight.streamer.redesign(next, Scope::Everywhere);
            }
            flight.frame(rng.usize(..60));
            assert!(flight.leaves.len() >= 6);
            flight.assert_watertight();
        }
        flight.settle();
        flight.assert_watertight();
    }
}

#[test]
fn a_settled_cut_meets_the_screen_error_and_culls_nothing_that_shows() {
    let mut rng = Rng::with_seed(21);
    for radius in [60.0, 1000.0, EARTH] {
        let surface = level(0.0);
        let mut flight = light_flight(radius, surface.clone(), 256.0);
        for _ in 0..6 {
            let up = random::direction(&mut rng);
            flight.look(above(&*surface, radius, up, (2.0 * radius).powf(rng.f64())), random::offset(&mut rng) - up);
            flight.settle();
            let (eye, frustum) = (flight.view.eye, flight.view.frustum());
            let visible: HashSet<_> = flight.visible.iter().collect();
            for slot in &flight.leaves {
                for corners in flight.triangles(*slot).filter(|corners| corners.iter().all(|vertex| vertex.0 == *slot))
                {
                    let [a, b, c] = corners.map(|vertex| flight.position(vertex));
                    if frustum.touches(a, 0.0) && (eye - a).dot(a) > 0.0 {
                        assert!(visible.contains(slot), "a chunk in view was culled at {radius}");
                        let edge = a.distance(b).max(b.distance(c)).max(c.distance(a));
                        assert!(
                            edge <= 0.5 || edge / eye.distance(a) <= 0.15 * 1.06,
                            "{edge} m at {} m",
                            eye.distance(a)
                        );
                    }
                }
            }
            assert!(flight.visible.len() < flight.leaves.len());
        }
    }
}

#[test]
fn at_rest_nothing_is_baked_or_staged_whatever_the_budget() {
    for mebibytes in [0.001, 0.05, 0.3, 64.0] {
        let mut flight = light_flight(1000.0, land(0, 1000.0), mebibytes);
        flight.look(above(&*land(0, 1000.0), 1000.0, DVec3::ONE.normalize(), 2.0), DVec3::X);
        flight.settle();
        let (baked, stages) = (flight.streamer.stats().totals.baked, flight.stages);
        (0..50).for_each(|_| flight.frame(10));
        assert!(flight.streamer.is_settled());
        assert_eq!((flight.streamer.stats().totals.baked, flight.stages), (baked, stages));
    }
}

#[test]
fn detail_comes_back_when_the_budget_has_room_again() {
    let depths_from_orbit = |dive_first: bool| {
        let mut flight = light_flight(1000.0, land(0, 1000.0), 0.3);
        if dive_first {
            flight.look(above(&*land(0, 1000.0), 1000.0, DVec3::Z, 2.0), DVec3::X);
            flight.settle();
        }
        flight.look(DVec3::Z * 2500.0, DVec3::NEG_Z);
        flight.settle();
        flight.streamer.stats().depths.len()
    };
    assert_eq!(depths_from_orbit(true), depths_from_orbit(false));
}

#[test]
fn an_hour_of_flight_stays_within_the_budget() {
    const BUDGET: usize = 3 << 20;
    let surface = land(0, EARTH);
    let mut flight = light_flight(EARTH, surface.clone(), 3.0);
    for frame in 0..3600 * 30 {
        let seconds = f64::from(frame) / 30.0;
        let (angle, altitude) = (seconds * 60.0 / EARTH, 5.0 * 1e4f64.powf((seconds / 200.0).sin().powi(2)));
        flight.look(above(&*surface, EARTH, DVec3::new(angle.cos(), 0.3, angle.sin()).normalize(), altitude), DVec3::Z);
        flight.frame(flight.streamer.chunks_in_queue().min(48));
        if frame % 100 == 0 {
            assert!(flight.layout.bytes(flight.room) <= BUDGET && flight.streamer.stats().ram_bytes <= BUDGET);
        }
    }
    let stats = flight.streamer.stats();
    assert!(stats.totals.baked > 10 * flight.layout.slots as u64 && stats.resident <= flight.layout.slots, "{stats:?}");
}

#[test]
fn a_dragged_slider_shows_progress_and_ends_on_its_last_value() {
    let mut flight = light_flight(1000.0, level(0.0), 64.0);
    flight.settle();
    let (mut seen, baked) = (HashSet::new(), flight.streamer.stats().totals.baked);
    for value in 1..=100 {
        flight
            .streamer
            .redesign(blueprint(flight.layout.lattice, level(f64::from(value) / 10.0), 64.0), Scope::Everywhere);
        assert!(!flight.streamer.is_settled());
        flight.frame(48);
        seen.insert(flight.height((flight.visible[0], 0)).to_bits());
    }
    flight.settle();
    assert!(seen.len() > 5, "only {} values showed", seen.len());
    assert!(flight.leaves.iter().all(|&slot| flight.height((slot, 0)) == 10.0));
    assert!(flight.streamer.stats().totals.baked - baked <= 100 * 48 + 2 * baked);
}

#[test]
fn progress_only_rises_and_is_one_when_settled() {
    let mut flight = light_flight(1000.0, land(0, 1000.0), 64.0);
    flight.look(DVec3::Z * 1100.0, DVec3::NEG_Z);
    let mut last = 0.0;
    while !flight.streamer.is_settled() {
        assert!((last..1.0).contains(&flight.streamer.progress()));
        last = flight.streamer.progress();
        flight.frame(20);
    }
    assert!(last > 0.5 && flight.streamer.progress() == 1.0);
}

struct FailsFrom(u32);

impl Surface for FailsFrom {
    fn heights(&self, directions: Points, heights: &mut [f64]) -> Result<(), Error> {
        Sphere.heights(directions, heights)
    }

    fn sample(&self, patch: &Patch) -> Result<Samples, Error> {
        if patch.key.depth() < self.0 { Sphere.sample(patch) } else { Err(Error::source("too deep")) }
    }
}

#[test]
fn failed_bakes_are_reported_once_and_the_coarser_ground_stands() {
    for depth in [0, 3] {
        let mut flight = light_flight(1000.0, Arc::new(FailsFrom(depth)), 64.0);
        flight.look(DVec3::Z * 1002.0, DVec3::NEG_Z);
        flight.settle();
        let failed = flight.streamer.stats().totals.failed;
        (0..20).for_each(|_| flight.frame(10));
        assert_eq!(flight.streamer.take_failure().unwrap(), Error::source("too deep"));
        assert_eq!(flight.streamer.stats().totals.failed, failed);
        assert_eq!(flight.streamer.stats().depths.len() as u32, depth.max(1));
        flight.assert_watertight();
    }
}
