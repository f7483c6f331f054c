use std::sync::Arc;

use celestial_core::planet::geometry::{CELL_TRIANGLES, Key, Lattice, Patch};
use celestial_core::planet::heightfield::{Ground, Triangle, normal_of};
use celestial_core::planet::source::{Sphere, bake_on_cpu};
use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Vec4};

use crate::random::{self, RADII};

fn faces(ground: &Ground, pose: &DAffine3, low: DVec3, high: DVec3) -> Vec<Triangle> {
    let mut triangles = Vec::new();
    assert!(ground.visit_faces(pose, low, high, |triangle| triangles.push(triangle)).unwrap());
    triangles
}

#[test]
fn queries_lie_on_the_drawn_triangles() {
    let mut rng = Rng::with_seed(10);
    for _ in 0..300 {
        let radius = rng.choice(RADII).unwrap();
        let ground = random::ground(&mut rng, radius);
        let key = Key::toward(random::direction(&mut rng), ground.lattice.finest);
        let tile = bake_on_cpu(&*ground.source, &Patch { lattice: ground.lattice, key }).unwrap();
        let (x, y) = (rng.usize(..16), rng.usize(..16));
        let triangle = CELL_TRIANGLES[rng.usize(..2)].map(|[right, up]| {
            Vec4::from(tile.cells.vertices[(y + up) * 17 + x + right]).truncate().as_dvec3()
                + tile.outline.origin.as_dvec3()
        });
        let point = triangle[0].lerp(triangle[1], random::between(&mut rng, 0.1, 0.9)).lerp(triangle[2], 0.3);
        let found = ground.radius_at(point).unwrap();
        assert!((found - point.length()).abs() < 5e-3, "{} m off at {radius}", found - point.length());
        assert!((ground.radii_at(&[DVec3::X, point]).unwrap()[1] - found).abs() < 1e-6);
        assert!(normal_of(ground.triangle_under(point).unwrap()).dot(normal_of(triangle)) > 0.999);
        assert!(normal_of(triangle).dot(point) > 0.0);
    }
}

#[test]
fn a_ray_hits_the_first_ground_on_its_way() {
    let mut rng = Rng::with_seed(11);
    let mut hits = 0;
    for _ in 0..600 {
        let radius = rng.choice(RADII).unwrap();
        let ground = random::ground(&mut rng, radius);
        let up = random::direction(&mut rng);
        let from = up * (ground.radius_at(up).unwrap() + 0.1 * (radius * 30.0).powf(rng.f64()));
        let heading = if rng.u8(..8) == 0 { -up } else { (random::offset(&mut rng) - up * 0.3).normalize() };
        let to = from + heading * (radius * 8.0).powf(rng.f64());
        let hit = ground.raycast(from, to).unwrap();
        let end = hit.map_or(to, |hit| hit.position);
        let path: Vec<DVec3> = (0..500).map(|step| from.lerp(end, step as f64 / 500.0)).collect();
        for (point, radius) in path.iter().zip(ground.radii_at(&path).unwrap()) {
            assert!(point.length() > radius - 1e-3, "went underground from {from} to {to}");
        }
        if let Some(hit) = hit {
            assert!((ground.radius_at(hit.position).unwrap() - hit.position.length()).abs() < 1e-3);
            assert!(hit.normal.dot(heading) < 0.0);
            hits += 1;
        }
    }
    assert!(hits > 100, "{hits}");
}

#[test]
fn a_ray_through_the_centre_hits_from_outside_only() {
    for (res, max_depth) in [(2, 0), (16, 28)] {
        let ground = Ground::new(Lattice::new(100.0, res, 32, 0.5, max_depth), Arc::new(Sphere));
        let hit = ground.raycast(DVec3::Y * 1e30, DVec3::Y * -1e30).unwrap().unwrap();
        assert!(hit.position.abs_diff_eq(DVec3::Y * 100.0, 1e-6));
        assert_eq!(ground.raycast(DVec3::ZERO, DVec3::ONE * 500.0).unwrap(), None);
        assert_eq!(ground.raycast(DVec3::Y * 200.0, DVec3::Y * 200.0).unwrap(), None);
    }
}

#[test]
fn faces_cover_all_ground_in_a_box_and_little_else() {
    let mut rng = Rng::with_seed(12);
    for _ in 0..60 {
        let radius = rng.choice(RADII).unwrap();
        let ground = random::ground(&mut rng, radius);
        let pose = DAffine3::from_rotation_translation(
            DQuat::from_scaled_axis(random::offset(&mut rng)),
            random::offset(&mut rng) * 99.0,
        );
        let up = random::direction(&mut rng);
        let centre = pose.transform_point3(up * ground.radius_at(up).unwrap());
        let half = random::offset(&mut rng).abs() * 6.0 + 0.1;
        let triangles = faces(&ground, &pose, centre - half, centre + half);
        assert!(!triangles.is_empty());
        for corner in triangles.iter().flatten() {
            assert!((*corner - centre).abs().cmple(half + 3.0).all());
        }
        for _ in 0..100 {
            let toward = pose.inverse().transform_point3(centre + random::offset(&mut rng) * half);
            let point = pose.transform_point3(toward.normalize() * ground.radius_at(toward).unwrap());
            if (point - centre).abs().cmplt(half).all() {
                let under = ground.triangle_under(toward).unwrap().map(|corner| pose.transform_point3(corner));
                let is_same = |found: &&Triangle| (0..3).all(|corner| found[corner].distance(under[corner]) < 1e-3);
                assert_eq!(triangles.iter().filter(is_same).count(), 1);
            }
        }
    }
}

#[test]
fn faces_of_a_whole_small_planet_are_all_there_and_of_an_earth_are_refused() {
    let mut rng = Rng::with_seed(13);
    let (small, earth) = (random::ground(&mut rng, 10.0), random::ground(&mut rng, random::EARTH));
    let (low, high) = (DVec3::splat(-1e30), DVec3::splat(1e30));
    assert_eq!(
        faces(&small, &DAffine3::IDENTITY, low, high).len() as i64,
        12 * small.lattice.cells(small.lattice.finest).pow(2)
    );
    assert_eq!(earth.visit_faces(&DAffine3::IDENTITY, low, high, |_| panic!("it should refuse first")), Ok(false));
}
