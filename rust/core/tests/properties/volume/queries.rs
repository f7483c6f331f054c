use celestial_core::math::{crossing, triangle_touches};

use super::*;

fn faces(design: &Design, pose: &DAffine3, region: &Region) -> Result<Vec<Triangle>, Error> {
    let mut triangles = Vec::new();
    design.visit_faces(pose, region, |triangle| triangles.push(triangle)).map(|()| triangles)
}

#[test]
fn patches_faces_and_rays_agree_with_the_drawn_mesh() {
    let mut hits = 0;
    for (seed, extractor) in (0..3).flat_map(|_| every_extractor()).enumerate() {
        let mut rng = Rng::with_seed(seed as u64);
        let design = design(random_field(&mut rng, 1), extractor, Some(cube(12.5)));
        let drawn = triangles_of(&central_meshes(&design));
        let patches: Vec<_> =
            design.patches_touching(&cube(20.0)).flat_map(|patch| design.patch(patch).unwrap()).collect();
        assert!(sorted(&faces(&design, &DAffine3::IDENTITY, &Region::EVERYWHERE).unwrap()) == sorted(&drawn));
        if extractor == Extractor::Blocks {
            assert_eq!(enclosed(&patches).round(), enclosed(&drawn).round());
        } else {
            assert!(sorted(&patches) == sorted(&drawn), "{extractor:?}");
            let (pose, region) = (random_pose(&mut rng, 3.0), Region::about(offset(&mut rng) * 5.0, DVec3::splat(5.0)));
            let posed = drawn.iter().map(|corners| corners.map(|corner| pose.transform_point3(corner)));
            let touches =
                |corners: &Triangle| triangle_touches(corners.map(|at| at - region.centre()), region.half_size());
            assert!(
                sorted(&faces(&design, &pose, &region).unwrap()) == sorted(&posed.filter(touches).collect::<Vec<_>>())
            );
        }
        for _ in 0..20 {
            let (from, to) = (offset(&mut rng) * 40.0, offset(&mut rng) * 8.0);
            let first = drawn.iter().filter_map(|&triangle| crossing(from, to - from, triangle)).min_by(f64::total_cmp);
            let hit = design.raycast(from, to).unwrap();
            assert_eq!(hit.is_some(), first.is_some(), "{extractor:?}");
            if let (Some(hit), Some(share)) = (hit, first) {
                assert!(hit.position.distance(from.lerp(to, share)) < 1e-6 && hit.normal.dot(to - from) < 0.0);
                hits += 1;
            }
        }
    }
    assert!(hits > 60, "{hits}");
}

#[test]
fn a_ray_from_orbit_meets_the_ground_far_from_the_origin() {
    let design = design(terrain(Default::default()), Extractor::MarchingCubes, None);
    let place = DVec3::new(3e7, 0.0, -2e7);
    let hit = design.raycast(place.with_y(1e9), place.with_y(-1e30)).unwrap().unwrap();
    assert!(design.distance_at(hit.position).unwrap().abs() < 0.2);
    assert_eq!(design.raycast(place.with_y(500.0), DVec3::new(-1e8, 500.0, 0.0)), Ok(None));
}

#[test]
fn queries_past_their_limits_are_refused() {
    let endless = design(terrain(Default::default()), Extractor::MarchingCubes, None);
    for region in [cube(1e4), Region::EVERYWHERE] {
        assert!(faces(&endless, &DAffine3::IDENTITY, &region).unwrap_err().message().contains("in parts"));
    }
    assert!(faces(&endless, &DAffine3::IDENTITY, &cube(f64::NAN)).is_err());
    assert!(endless.raycast(DVec3::NAN, DVec3::ZERO).is_err() && endless.distance_at(DVec3::INFINITY).is_err());
    let air = design(script(|_| 1.0), Extractor::MarchingCubes, None);
    assert!(air.raycast(DVec3::ZERO, DVec3::X * 1e8).unwrap_err().message().contains("shorten"));
    assert_eq!(air.raycast(DVec3::ZERO, DVec3::X * 49_000.0), Ok(None));
}
