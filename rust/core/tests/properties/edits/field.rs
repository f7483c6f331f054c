use std::f64::consts::PI;
use std::sync::Arc;

use celestial_core::edit::Sculpture;
use celestial_core::math::Region;
use celestial_core::sdf::{self, Field, Form, Grid, Matter};
use celestial_core::volume::{Design, Extractor};
use glam::I64Vec3;

use super::*;

/// Rock of material 7 below y = 0.
fn plain(cache_bytes: usize) -> Sculpture {
    let plane = sdf::Shape::new(Form::Plane, DAffine3::IDENTITY, Matter { material: 7, ..Default::default() });
    Sculpture::new(Arc::new(plane.unwrap()), 0.5, cache_bytes)
}

fn distance(field: &Sculpture, point: DVec3) -> f64 {
    let mut distance = [0.0];
    field.distances(&[point], &mut distance).unwrap();
    distance[0].into()
}

/// The height of the ground, which must have no overhang there.
fn height(field: &Sculpture, x: f64, z: f64) -> f64 {
    (0..24).fold(0.0, |y, step| y - distance(field, DVec3::new(x, y, z)).signum() * 8.0 * 0.5f64.powi(step))
}

#[test]
fn cached_blocks_have_the_bits_of_a_fresh_replay_through_edits_and_undo() {
    let (mut rng, cached, mut log) =
        (Rng::with_seed(80), plain(64 << 20), random_log(&mut Rng::with_seed(8), 120, 4.0));
    let grid = Grid { first: I64Vec3::splat(-6), shift: DVec3::ZERO, size: [13; 3], spacing: 0.5 };
    for _ in 0..60 {
        let (undone, added) =
            if rng.u8(..5) == 0 { (rng.usize(..=log.len().min(12)), 0) } else { (0, rng.usize(1..4)) };
        log = log.spliced(log.len() - undone, random_log(&mut rng, added, 6.0).records(0..added));
        let [a, b] = [&cached, &plain(0)].map(|field| {
            let mut distances = vec![0.0; grid.count()];
            field.with(log.clone()).sample(&grid, &mut distances).unwrap();
            distances
        });
        assert!(a == b);
        assert_eq!(f64::from(a[5 + 13 * 6 + 169 * 7]), distance(&cached.with(log.clone()), grid.point([5, 6, 7])));
    }
    assert!(cached.cached_bytes() > 0 && log.len() > 50, "a fresh replay takes the path for many edits");
}

#[test]
fn spans_hold_every_distance_and_an_edit_changes_nothing_outside_its_zone() {
    let mut rng = Rng::with_seed(81);
    for _ in 0..60 {
        let field = plain(1 << 20).with(random_log(&mut rng, 6, 6.0));
        let before = field.with(field.log().truncated(5));
        for _ in 0..60 {
            let region = Region::about(offset(&mut rng) * 10.0, DVec3::splat(between(&mut rng, 0.01, 2.0)));
            let (span, is_same) = (field.span(&region), field.matches(&before, &region, 0.0));
            for point in [(); 12].map(|()| region.centre() + region.half_size() * offset(&mut rng)) {
                let found = distance(&field, point);
                assert!(span.low - 1e-5 <= found && found <= span.high + 1e-5, "{found} is outside {span:?}");
                assert!(!is_same || found == distance(&before, point));
            }
        }
    }
}

#[test]
fn an_edited_volume_is_closed() {
    let mut rng = Rng::with_seed(82);
    for extractor in [Extractor::MarchingCubes, Extractor::SurfaceNets, Extractor::DualContouring] {
        let (field, bounds) =
            (plain(1 << 24).with(random_log(&mut rng, 60, 9.0)), Region::about(DVec3::ZERO, DVec3::splat(12.0)));
        let (design, mut triangles) = (Design::new(Arc::new(field), extractor, 0.5, Some(bounds)).unwrap(), Vec::new());
        let keep = |corners: [DVec3; 3]| triangles.push(corners.map(|corner| corner.to_array().map(f64::to_bits)));
        design.visit_faces(&DAffine3::IDENTITY, &bounds.grown(9.0), keep).unwrap();
        assert!(triangles.len() > 10_000 && open_edges(triangles).is_empty());
    }
}

#[test]
fn a_sweep_leaves_what_a_dense_row_of_dabs_does() {
    let mut rng = Rng::with_seed(83);
    for shape in [
        Shape::Sphere { radius: 1.0 },
        Shape::Box { half_size: [1.0, 0.5, 2.0] },
        Shape::Capsule { radius: 0.7, half_length: 1.0 },
    ] {
        let (brush, turn) =
            (Brush { shape, ..Brush::sphere(Mode::Remove, 1.0) }, DQuat::from_scaled_axis(offset(&mut rng)));
        let (from, to) = (DVec3::new(-3.0, -21.0, 1.0), DVec3::new(4.0, -19.0, 0.0));
        let edit = |from, to| {
            Command::Sculpt(Edit::swept(brush, from, &DAffine3::from_rotation_translation(turn, to)).unwrap())
        };
        let dabs = (0..=400).map(|step| from.lerp(to, f64::from(step) / 400.0)).map(|at| edit(at, at));
        let [swept, dabbed] = [log_of([edit(from, to)]), log_of(dabs)].map(|log| plain(0).with(log));
        for point in [(); 1000].map(|()| from.lerp(to, rng.f64()) + offset(&mut rng) * 2.0) {
            assert!((distance(&swept, point).max(-0.5) - distance(&dabbed, point).max(-0.5)).abs() < 0.02);
        }
    }
}

#[test]
fn smoothing_wears_a_bump_down_and_flattening_levels_it() {
    let bump = log_of([sphere(Mode::Add, DVec3::ZERO, 1.5)]);
    let (mut log, mut last) = (bump.clone(), 1.5);
    for _ in 0..5 {
        log = log.with(sphere(Mode::Smooth, DVec3::ZERO, 5.0));
        let field = plain(1 << 20).with(log.clone());
        assert!((0.0..last - 0.01).contains(&height(&field, 0.0, 0.0)) && height(&field, 6.0, 0.0).abs() < 1e-4);
        last = height(&field, 0.0, 0.0);
    }
    let level = plain(0).with(bump.with(sphere(Mode::Flatten, DVec3::Y * 0.5, 6.0)));
    assert!([0.0, 1.0, 2.5].iter().all(|&x| (height(&level, x, 0.3) - 0.5).abs() < 1e-3));

    // Each depends on the one before, and the last is asked for first.
    let stroke = log_of((0..5000).map(|step| sphere(Mode::Smooth, DVec3::X * f64::from(step), 2.0)));
    assert!(height(&plain(1 << 24).with(stroke), 4999.0, 0.0).abs() < 0.01);
}

#[test]
fn undone_smoothings_are_forgotten_and_the_ground_stays_the_same() {
    let kept = log_of([sphere(Mode::Add, DVec3::ZERO, 1.5), sphere(Mode::Smooth, DVec3::ZERO, 5.0)]);
    let cached = plain(1 << 22);
    for step in 0..2500 {
        let point = DVec3::X * f64::from(step) / 1000.0;
        let log = kept.with(sphere(Mode::Smooth, point, 2.0));
        let found = distance(&cached.with(log.clone()), point);
        assert!(step % 100 != 0 || found == distance(&plain(0).with(log), point));
        assert!((2..1100).contains(&cached.cached_smoothings()));
    }
}

#[test]
fn a_tally_counts_what_moved_and_no_material_is_made_from_another() {
    let mut rng = Rng::with_seed(84);
    for radius in [0.3, 1.0, 2.0, 2.6, 50.0] {
        let (centre, ball) = (offset(&mut rng).with_y(0.0) * 100.0, 4.0 / 3.0 * PI * radius * radius * radius);
        let gold = Command::Sculpt(
            Edit::at(Brush { material: 3, ..Brush::sphere(Mode::Add, radius as f32) }, centre).unwrap(),
        );
        let deep = centre - DVec3::Y * 4.0 * radius;
        let field = plain(1 << 24).with(log_of([dig(deep, radius), dig(deep, radius), gold, dig(centre, radius)]));
        let [first, again, filled, mined] = [0, 1, 2, 3].map(|place| field.tally(place, &Region::EVERYWHERE).unwrap());
        let is_near = |found: f64, share: f64, within: f64| (found / ball - share).abs() < within;
        assert!(is_near(first.removed[&7], 1.0, 0.02) && first.added.is_empty(), "{first:?} of {ball}");
        let refill = Edit::at(Brush { material: 3, ..Brush::sphere(Mode::Add, radius as f32) }, deep).unwrap();
        let refilled = field.with(log_of([dig(deep, radius), Command::Sculpt(refill)])).tally(1, &Region::EVERYWHERE);
        assert_eq!(refilled.unwrap().added[&3], first.removed[&7]);
        let corner = Region::about(deep.round(), DVec3::splat(0.125));
        let huge = field.with(log_of([dig(deep, 40.0 * radius.max(1.0))])).tally(0, &corner).unwrap();
        assert_eq!(huge.removed[&7], 0.25f64.powi(3));
        assert_eq!(again, Default::default());
        assert!(is_near(filled.added[&3], 0.5, 0.02) && filled.removed.is_empty(), "{filled:?} of {ball}");
        assert!(is_near(mined.removed[&3], 0.5, 0.03) && is_near(mined.removed[&7], 0.5, 0.03), "{mined:?} of {ball}");
    }
}

#[test]
fn query_computes_only_the_smoothings_that_it_depends_on() {
    let mut rng = Rng::with_seed(85);
    let nearby = (0..20).map(|step| sphere(Mode::Smooth, DVec3::X * f64::from(step) / 10.0, 3.0));
    let nearby: Vec<_> = [sphere(Mode::Add, DVec3::ZERO, 1.5)].into_iter().chain(nearby).collect();
    let distant = (0..2000).map(|_| sphere(Mode::Smooth, DVec3::X * 300.0 + offset(&mut rng) * 100.0, 3.0));
    let field = plain(1 << 24).with(log_of(distant.chain(nearby.clone())));
    assert_eq!(distance(&field, DVec3::Y), distance(&plain(0).with(log_of(nearby)), DVec3::Y));
    assert_eq!(field.cached_smoothings(), 20);
}

#[test]
fn smoothings_give_the_same_bits_in_any_order_of_evaluation() {
    let mut rng = Rng::with_seed(86);
    let log = log_of((0..400).map(|_| {
        let mode = [Mode::Smooth, Mode::Smooth, Mode::Add, Mode::Remove][rng.usize(..4)];
        sphere(mode, offset(&mut rng) * DVec3::new(20.0, 2.0, 20.0), between(&mut rng, 1.0, 7.0))
    }));
    let incremental = plain(1 << 24);
    for len in 1..=log.len() {
        distance(&incremental.with(log.truncated(len)), log.record(len - 1).command.edit().unwrap().centre());
    }
    let on_demand = plain(1 << 24).with(log.clone());
    for point in [(); 100].map(|()| offset(&mut rng) * DVec3::new(20.0, 2.0, 20.0)) {
        assert_eq!(distance(&on_demand, point), distance(&incremental.with(log.clone()), point));
    }
}
