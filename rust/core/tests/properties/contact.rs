use std::collections::HashSet;
use std::sync::Arc;

use celestial_core::collision::{Floor, Mover, Odometer, Piece, PieceKey, Shapes, Solid, Track};
use celestial_core::planet::SolidGround;
use celestial_core::planet::geometry::Lattice;
use celestial_core::planet::heightfield::Ground;
use celestial_core::planet::source::procedural::{NoiseSettings, NoiseSurface};
use fastrand::Rng;
use glam::{DAffine3, DVec3};

use crate::random::{self, EARTH};

fn solid(radius: f64) -> Arc<SolidGround> {
    let surface = Arc::new(NoiseSurface::new(&NoiseSettings::default(), radius, 0.5));
    let ground = Arc::new(Ground::new(Lattice::new(radius, 16, 32, 0.5, 28), surface));
    Arc::new(SolidGround { ground, on_failure: Box::new(|failure| panic!("{failure}")) })
}

#[derive(Default)]
struct Built(HashSet<PieceKey>);

impl Shapes for Built {
    fn gather(&mut self, _: DVec3, _: &[PieceKey], new: &[(PieceKey, &Piece)]) {
        assert!(new.iter().all(|(key, _)| self.0.insert(*key)));
    }

    fn remove(&mut self, key: PieceKey) {
        assert!(self.0.remove(&key));
    }
}

#[test]
fn the_ground_is_known_to_be_far_from_the_core_and_no_nearer_than_that() {
    let mut rng = Rng::with_seed(57);
    for radius in [1000.0, EARTH] {
        let solid = solid(radius);
        for share in [0.0, 1e-9, 1e-3, 0.01, 0.1, 0.4] {
            let point = random::direction(&mut rng) * share * radius;
            let clearance = solid.clearance(point);
            assert!(clearance.is_inside && clearance.distance > 0.01 * radius, "{share} of {radius}");
            let mut to_ground = || solid.way_out(random::direction(&mut rng)).unwrap().position.distance(point);
            assert!((0..50).all(|_| to_ground() >= clearance.distance));
        }
    }
}

#[test]
fn no_ground_is_within_the_clearance_and_all_near_ground_is_in_the_pieces() {
    let mut rng = Rng::with_seed(50);
    for radius in [3.0, 1000.0, EARTH] {
        let solid = solid(radius);
        let on_ground = |point: DVec3| solid.way_out(point).unwrap().position;
        for _ in 0..60 {
            let ground = on_ground(random::direction(&mut rng));
            let point = ground + ground.normalize() * (2.0 * radius).powf(rng.f64());
            let clearance = solid.clearance(point).distance;
            assert!(
                (0..20).all(|_| on_ground(point + random::offset(&mut rng) * clearance).distance(point) >= clearance)
            );

            let mut keys = Vec::new();
            solid.pieces_near(ground, 1.0, &mut keys);
            let corners: Vec<DVec3> = solid.pieces(&keys).concat().concat();
            let near = on_ground(ground + random::offset(&mut rng).clamp_length_max(0.7));
            let wanted = solid.ground.triangle_under(near).unwrap();
            let is_held = |wanted: &DVec3| corners.iter().any(|corner| corner.distance(*wanted) < 2e-3);
            assert!(near.distance(ground) > 1.0 || wanted.iter().all(is_held), "radius {radius}");
        }
    }
}

#[test]
fn a_body_at_any_speed_is_caught_where_it_meets_the_ground_and_leaves_no_pieces() {
    let mut rng = Rng::with_seed(51);
    for radius in [20.0, 1000.0, EARTH] {
        let solid = solid(radius);
        let mut floor = Floor::new(solid.clone(), Built::default());
        for _ in 0..30 {
            let (up, speed) = (random::direction(&mut rng), 100f64.powf(rng.f64()) / 2.0);
            let step = (random::offset(&mut rng).clamp_length_max(0.8) - up).normalize() * speed;
            let target = solid.way_out(up).unwrap().position;
            let mut mover = Mover { centre: target - step * 12.3, radius: 0.5, reach: 0.6, core: 0.5, step };
            let (mut track, start) = (Track::default(), mover.centre);
            if solid.clearance(start).is_inside {
                continue;
            }
            let caught = (0..14).find_map(|_| {
                track.place(&mut floor, mover);
                floor.tick();
                mover.centre += step;
                track.guard(&mut floor, mover, false)
            });
            let expected = solid.ground.raycast(start, mover.centre).unwrap().unwrap();
            assert!(caught.unwrap().position.distance(expected.position) < 0.02, "radius {radius}, speed {speed}");
            track.release(&mut floor);
        }
        (0..200).for_each(|_| floor.tick());
        assert!(floor.shapes.0.is_empty());
    }
}

#[test]
fn terrain_velocity_survives_zero_tiny_and_changing_time_steps() {
    let (mut rng, mut odometer, mut elapsed) = (Rng::with_seed(52), Odometer::default(), 0.0);
    for tick in 0..500 {
        let seconds = if tick < 3 { 0.02 } else { rng.choice([0.0, 1e-300, 1e-9, 1e-3, 0.02, 1.0]).unwrap() };
        elapsed += seconds;
        odometer.tick(&DAffine3::from_translation(DVec3::X * 7.0 * elapsed), seconds, true);
        assert!(tick < 2 || odometer.motion.linear.abs_diff_eq(DVec3::X * 7.0, 1e-6), "{:?}", odometer.motion);
    }
}
