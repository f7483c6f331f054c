use celestial_core::task::Jobs;
use celestial_core::volume::{SKY_SAMPLES, Skylight};

use super::*;

/// The finest cascade's level at `point`, for an eye there.
fn light_at(field: Arc<dyn Field>, point: DVec3) -> u8 {
    let (design, jobs) = (design(field, Extractor::MarchingCubes, None), Arc::<Jobs>::default());
    let mut skylight = Skylight::default();
    loop {
        if let Some([.., finest]) = skylight.step(&design, Some(point), &jobs) {
            let [x, y, z] = (point.as_i64vec3() - finest.grid.first).to_array().map(|at| at as usize);
            return finest.light[(z * SKY_SAMPLES + y) * SKY_SAMPLES + x];
        }
        jobs.run_one();
    }
}

#[test]
fn a_sealed_cave_is_dark_until_a_shaft_opens_it() {
    let ground = || shape(Form::Plane, DAffine3::IDENTITY);
    let cave =
        |depth: f64, radius| combine(Operation::Subtraction, 0.0, vec![ground(), ball(DVec3::NEG_Y * depth, radius)]);
    assert_eq!(light_at(cave(10.0, 8.0), DVec3::Y), 255);
    assert_eq!(light_at(cave(10.0, 8.0), DVec3::NEG_Y * 10.0), 0);
    assert_eq!(light_at(cave(90.0, 70.0), DVec3::NEG_Y * 90.0), 0);
    assert_eq!(light_at(script(|at| at.y.max(8.0 - at.distance(DVec3::NEG_Y * 10.0))), DVec3::NEG_Y * 10.0), 0);
    let shaft = shape(Form::Capsule { radius: 4.0, height: 16.0 }, DAffine3::IDENTITY);
    assert!(light_at(combine(Operation::Subtraction, 0.0, vec![cave(10.0, 8.0), shaft]), DVec3::NEG_Y * 10.0) > 128);
}

#[test]
fn every_side_of_an_asteroid_is_lit() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..6 {
        let point = (offset(&mut rng).normalize() * 82.0).round();
        assert!(light_at(ball(DVec3::ZERO, 80.0), point) > 230, "at {point}");
    }
}
