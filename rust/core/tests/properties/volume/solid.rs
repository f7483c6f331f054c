use celestial_core::collision::Solid;
use celestial_core::math::{crossing, nearest_point};
use celestial_core::volume::SolidVolume;

use super::*;

#[test]
fn clearance_and_the_way_out_agree_with_the_triangles() {
    for (seed, extractor) in every_extractor().enumerate() {
        let mut rng = Rng::with_seed(seed as u64);
        let design = design(ball(offset(&mut rng), 9.0), extractor, None);
        let triangles = triangles_of(&central_meshes(&design));
        let solid = SolidVolume { design, on_failure: Box::new(|failure| panic!("{failure}")) };
        for _ in 0..60 {
            let point = offset(&mut rng).normalize() * (9.0 + 9.0 * between(&mut rng, -1.0, 1.0).powi(3));
            let hits = |turn: fn(Triangle) -> Triangle| {
                triangles
                    .iter()
                    .filter(|&&triangle| crossing(point, DVec3::new(31.0, 47.0, 19.0), turn(triangle)).is_some())
                    .count()
            };
            let is_inside = hits(|[a, b, c]| [a, c, b]) > hits(|triangle| triangle);
            let nearest = triangles.iter().map(|&triangle| nearest_point(triangle, point).distance(point));
            let (nearest, clearance) = (nearest.fold(f64::INFINITY, f64::min), solid.clearance(point));
            assert!(
                clearance.is_inside == is_inside && clearance.distance <= nearest + 1e-9,
                "{extractor:?} at {point}"
            );
            assert!(!is_inside || solid.way_out(point).is_some_and(|hit| (hit.position.length() - 9.0).abs() < 3.0));
        }
    }
}
