//! Where instances stand.

use std::collections::{HashMap, HashSet};
use std::f64::consts::PI;
use std::sync::Arc;

use celestial_core::planet::geometry::{Lattice, coordinates_of, direction_at};
use celestial_core::planet::heightfield::{Ground, normal_of};
use celestial_core::planet::scatter::{
    GlobeImage, Id, Instance, MOST_SOLID, Mask, Nearby, Placer, Rules, cap_of, share_out,
};
use celestial_core::planet::source::Sphere;
use fastrand::Rng;
use glam::{DVec3, Vec3};

use crate::random::{self, EARTH, RADII, default_lattice};

fn sphere(radius: f64) -> Ground {
    Ground::new(default_lattice(radius), Arc::new(Sphere))
}

pub fn around(ground: &Ground, rules: &Rules, direction: DVec3, distance: f64) -> Vec<Instance> {
    let point = direction * ground.radius_at(direction).unwrap();
    Placer { ground: ground.clone(), rules: Arc::new(rules.clone()) }.within(point, distance).unwrap().unwrap()
}

fn ids(instances: &[Instance]) -> HashSet<Id> {
    instances.iter().map(|instance| instance.id).collect()
}

#[test]
fn the_density_holds_at_poles_edges_and_corners() {
    let mut rng = Rng::with_seed(1);
    for radius in RADII {
        for direction in [DVec3::Y, DVec3::NEG_Y, DVec3::ONE.normalize(), DVec3::new(1.0, 0.0, -1.0).normalize()] {
            let distance = (radius * 0.1).min(40.0);
            let density = random::between(&mut rng, 3000.0, 9000.0) / (PI * distance * distance);
            let found = around(&sphere(radius), &Rules::new(rng.u64(..), density), direction, distance);
            let ratio = found.len() as f64 / (density * PI * distance * distance);
            assert!((ratio - 1.0).abs() < 0.04, "{ratio} of the density at {direction} on {radius}");
            assert_eq!(ids(&found).len(), found.len());
        }
    }
}

#[test]
fn instances_stand_on_the_ground_upright_or_leaning() {
    let mut rng = Rng::with_seed(2);
    for radius in RADII.repeat(4) {
        let (ground, distance) = (random::ground(&mut rng, radius), radius.min(10.0));
        // On the largest planet many places lie exactly between two triangles.
        let rules = Rules {
            lean: f64::from(rng.bool() && radius <= EARTH),
            ..Rules::new(rng.u64(..), 40.0 / (distance * distance))
        };
        let found = around(&ground, &rules, random::direction(&mut rng), distance);
        assert!(!found.is_empty());
        for Instance { id, position, rotation, .. } in found {
            assert!((position.length() - ground.radius_at(position).unwrap()).abs() < 2e-3, "on {radius}");
            assert!(cap_of(id).unwrap().axis.distance(position.normalize()) < 1e-12);
            let top = if rules.lean == 0.0 { position } else { normal_of(ground.triangle_under(position).unwrap()) };
            assert!((rotation * Vec3::Y).as_dvec3().distance(top.normalize()) < 0.02, "on {radius}");
        }
    }
}

#[test]
fn turns_and_sizes_are_evenly_spread() {
    let found = around(&sphere(1000.0), &Rules::new(3, 5.0), DVec3::Y, 25.0);
    let (mut turns, mut sizes) = ([0.0; 8], [0.0; 8]);
    for instance in &found {
        let ahead = instance.rotation * Vec3::Z;
        turns[(ahead.x.atan2(ahead.z).to_degrees() + 360.0) as usize / 45 % 8] += 8.0 / found.len() as f64;
        sizes[usize::from(instance.size >> 13)] += 8.0 / found.len() as f64;
    }
    assert!(turns.iter().chain(&sizes).all(|share: &f64| (share - 1.0).abs() < 0.12), "{turns:?} {sizes:?}");
}

#[test]
fn stricter_rules_and_smaller_queries_only_leave_instances_out() {
    let mut rng = Rng::with_seed(3);
    for radius in [1000.0, EARTH].repeat(8) {
        let (ground, direction) = (random::ground(&mut rng, radius), random::direction(&mut rng));
        let loose = Rules::new(rng.u64(..), random::between(&mut rng, 0.1, 1.0));
        let all: HashMap<_, _> =
            around(&ground, &loose, direction, 40.0).into_iter().map(|one| (one.id, one)).collect();
        let height = ground.radius_at(direction).unwrap() - radius;
        let strict = Rules {
            density: loose.density * rng.f64(),
            heights: height - 1.0..=height + 2.0,
            max_slope: random::between(&mut rng, 10.0, 40.0),
            ..loose.clone()
        };
        let distance = random::between(&mut rng, 1.0, 40.0);
        let kept = around(&ground, &strict, direction, distance);
        assert!(kept.iter().all(|one| Instance { share: one.share, ..all[&one.id] } == *one));

        let kept = ids(&kept);
        for Instance { id, position, .. } in
            around(&ground, &Rules::new(loose.seed, strict.density), direction, distance)
        {
            let slope = normal_of(ground.triangle_under(position).unwrap()).angle_between(position).to_degrees();
            let above = position.length() - radius - height;
            let margin = (above + 1.0).min(2.0 - above).min((strict.max_slope - slope) / 20.0);
            assert!(margin.abs() < 0.01 || kept.contains(&id) == (margin > 0.0));
        }
    }
}

/// Saved games name instances by these, so they may never change.
#[test]
fn ids_are_the_same_on_every_machine_and_lattice() {
    for lattice in [default_lattice(1000.0), Lattice::new(1000.0, 4, 128, 3.0, 28)] {
        let found = around(&Ground { lattice, ..sphere(1000.0) }, &Rules::new(7, 0.05), DVec3::ONE.normalize(), 30.0);
        assert_eq!((found.len(), found.iter().fold(0, |all, one| all ^ one.id)), (152, 4621400355030380055));
    }
}

#[test]
fn masks_keep_instances_to_their_parts_of_the_globe() {
    let ground = random::ground(&mut Rng::with_seed(0), 1000.0);
    let masked = |mask| around(&ground, &Rules { mask, ..Rules::new(4, 5e-4) }, DVec3::Y, 3000.0);
    let all = masked(Mask::default());
    let those = |holds: &dyn Fn((f64, f64)) -> bool| -> HashSet<Id> {
        all.iter().filter(|one| holds(coordinates_of(one.position))).map(|one| one.id).collect()
    };
    let tropics = masked(Mask { latitudes: Some(-23.0..=23.0), ..Mask::default() });
    assert_eq!(ids(&tropics), those(&|(latitude, _)| latitude.abs() <= 23.0));

    let north_east = (0..64 * 32).map(|at| if at % 64 >= 32 && at / 64 < 16 { 255 } else { 0 }).collect();
    let pictured = ids(&masked(Mask { image: Some(Arc::new(GlobeImage::new(64, north_east))), ..Mask::default() }));
    assert!(pictured.is_superset(&those(&|(latitude, longitude)| latitude > 3.0 && (3.0..177.0).contains(&longitude))));
    assert!(
        pictured.is_disjoint(&those(&|(latitude, longitude)| latitude < -3.0 || (-177.0..-3.0).contains(&longitude)))
    );

    let half = masked(Mask { noise: Some(Arc::new(|points| vec![0.5; points.len()])), ..Mask::default() });
    assert!((half.len() as f64 / all.len() as f64 - 0.5).abs() < 0.03);

    let [dry, wet] =
        [0.0..=0.5, 0.5..=1.0].map(|range| ids(&masked(Mask { moisture: Some(range), ..Mask::default() })));
    assert!(dry.len() > 300 && wet.len() > 300 && dry.is_disjoint(&wet) && dry.len() + wet.len() == all.len());
}

#[test]
fn removed_ids_and_clearings_take_away_those_instances_alone() {
    let (ground, direction) = (random::ground(&mut Rng::with_seed(5), 1000.0), direction_at(10.0, 20.0));
    let all = around(&ground, &Rules::new(5, 1.0), direction, 15.0);
    let (gone, pit) = ([all[0].id, all[9].id], all[200].position);
    let rules = Rules {
        removed: Arc::new(gone.into_iter().collect()),
        clearing: Some(Arc::new(move |point: DVec3| point.distance(pit) < 3.0)),
        ..Rules::new(5, 1.0)
    };
    let left: Vec<_> =
        all.into_iter().filter(|one| !gone.contains(&one.id) && one.position.distance(pit) >= 3.0).collect();
    assert_eq!(around(&ground, &rules, direction, 15.0), left);
}

#[test]
fn bodies_get_the_instances_that_they_can_reach() {
    let mut rng = Rng::with_seed(6);
    for radius in RADII[1..].repeat(12) {
        let (ground, direction) = (random::ground(&mut rng, radius), random::direction(&mut rng));
        let rules = Rules::new(rng.u64(..), 10f64.powf(random::between(&mut rng, -2.5, 0.0)));
        let placer = Placer { ground: ground.clone(), rules: Arc::new(rules) };
        let (mut nearby, reach) = (Nearby::new(placer.clone()), random::between(&mut rng, 1.0, 8.0));
        for _ in 0..5 {
            let up = (direction + random::offset(&mut rng) * 10.0 / radius).normalize();
            let sphere = (up * ground.radius_at(up).unwrap(), 12.0 * rng.f64().powi(2));
            let reachable = placer.within(sphere.0, sphere.1 + reach).unwrap().unwrap();
            assert_eq!(
                nearby.gather(&[sphere], reach, usize::MAX).unwrap().into_keys().collect::<HashSet<_>>(),
                ids(&reachable)
            );
        }
        assert!(nearby.gather(&[(direction * 30.0 * radius, 19.0 * radius)], reach, usize::MAX).unwrap().is_empty());
    }
    let mut crowd = Nearby::new(Placer { ground: sphere(1000.0), rules: Arc::new(Rules::new(0, 20.0)) });
    let nearest = crowd.gather(&[(DVec3::Y * 1000.0, 300.0)], 1.0, usize::MAX).unwrap();
    assert!(nearest.len() == MOST_SOLID && nearest.values().all(|one| one.position.distance(DVec3::Y * 1000.0) < 6.0));
}

#[test]
fn a_query_that_is_too_large_is_refused() {
    let placer = Placer { ground: sphere(EARTH), rules: Arc::new(Rules::new(0, 1.0)) };
    assert!(placer.within(DVec3::Y * EARTH, 1e5).unwrap().is_none());
    assert!(placer.within(DVec3::ZERO, 1.0).unwrap().is_some_and(|found| found.is_empty()));
    assert!(placer.within(DVec3::Y * EARTH, 0.0).unwrap().is_some_and(|found| found.is_empty()));
}

#[test]
fn memory_goes_first_to_the_layers_that_want_least() {
    assert_eq!(share_out(900, &[1000, 100, 5000]), [400, 100, 400]);
    assert_eq!(share_out(900, &[200, 100]), [500, 400]);
}
