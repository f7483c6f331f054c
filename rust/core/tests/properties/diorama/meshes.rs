//! What holds for every mesh.

use celestial_core::collision::Solid;
use celestial_core::math::{Region, triangle_touches};
use celestial_core::tilemap::meshing::Pass;
use celestial_core::tilemap::{Diorama, SolidDiorama};
use fastrand::Rng;
use glam::{DAffine3, DVec3, IVec2, Vec2, Vec3Swizzles};

use super::kit::Kind::*;
use super::kit::{CELL, PITCH, Plan, area, picture};
use crate::random::{between, offset};

fn all_faces(diorama: &Diorama, pose: &DAffine3) -> Vec<[DVec3; 3]> {
    faces_within(diorama, pose, DVec3::ZERO, DVec3::splat(1e30))
}

fn faces_within(diorama: &Diorama, pose: &DAffine3, centre: DVec3, half: DVec3) -> Vec<[DVec3; 3]> {
    let mut faces = Vec::new();
    assert!(diorama.visit_faces(pose, &Region::about(centre, half), |triangle| faces.push(triangle)));
    faces
}

#[test]
fn flat_ground_is_one_quad_a_cell() {
    let diorama = Plan::lawn(area(-20, -7, 33, 19)).diorama();
    assert_eq!(all_faces(&diorama, &DAffine3::IDENTITY).len(), 2 * 33 * 19);
}

#[test]
fn a_block_has_no_faces_inside_or_under_it() {
    let mut plan = Plan::lawn(area(0, 0, 10, 10));
    plan.fill(1, area(2, 2, 5, 4), Wall);
    assert_eq!(all_faces(&plan.diorama(), &DAffine3::IDENTITY).len(), 2 * (100 + 2 * (5 + 4)));
}

/// The distance along the ray, and whether it meets the front.
fn hit([a, b, c]: [DVec3; 3], from: DVec3, along: DVec3) -> Option<(f64, bool)> {
    let out = (c - a).cross(b - a);
    let distance = (a - from).dot(out) / along.dot(out);
    let point = from + along * distance;
    let is_inside = [(a, b), (b, c), (c, a)].iter().all(|&(p, q)| (point - p).cross(q - p).dot(out) >= 0.0);
    (distance > 0.0 && is_inside).then_some((distance, along.dot(out) < 0.0))
}

#[test]
fn from_above_there_is_no_slit_and_no_back_face_to_see() {
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        let mut plan = Plan::random(&mut rng, area(-10, -10, 20, 20));
        plan.0[0] = Plan::lawn(area(-30, -30, 60, 60)).0[0].clone().into_iter().chain(plan.0[0].clone()).collect();
        let faces = all_faces(&plan.diorama(), &DAffine3::IDENTITY);
        for _ in 0..400 {
            let along = offset(&mut rng).with_y(-between(&mut rng, 0.3, 1.0)).normalize();
            let from = (offset(&mut rng) * 160.0).with_y(0.0) - along * 2000.0;
            // A front that is level with a back is two things that touch.
            let hits = faces.iter().filter_map(|&face| hit(face, from, along));
            let first = hits
                .map(|(far, is_front)| (far - 1e-3 * f64::from(u8::from(is_front)), is_front))
                .min_by(|a, b| a.0.total_cmp(&b.0));
            assert!(
                matches!(first, Some((_, true))),
                "seed {seed}: {:?}",
                first.map(|(far, _)| (from + along * far) / 16.0)
            );
        }
    }
}

#[test]
fn art_stays_inside_its_tile_and_is_neither_stretched_nor_mirrored() {
    let size = picture().size.as_vec2();
    for seed in 0..20 {
        let diorama = Plan::random(&mut Rng::with_seed(seed), area(-12, -12, 24, 24)).diorama();
        for chunk in diorama.map.chunks().map(|key| diorama.chunk(key)) {
            let models = chunk.stamps.iter().flat_map(|(model, _)| &model.surfaces).map(|surface| (surface, false));
            for ((_, surface), is_to_scale) in chunk.surfaces.iter().map(|surface| (surface, true)).chain(models) {
                for (corners, indices) in surface.triangles().zip(surface.indices.as_chunks::<3>().0) {
                    let texels = indices.map(|index| surface.paints[index as usize].uv * size);
                    let corner = Vec2::X * (texels[0].x / PITCH as f32).floor() * PITCH as f32;
                    assert!(
                        texels.iter().all(|&at| (at - corner).min(corner + CELL as f32 - at).min_element() > 0.005)
                    );
                    let is_true = |a: usize, b: usize| {
                        (texels[a].distance(texels[b]) - corners[a].distance(corners[b])).abs() < 0.06
                    };
                    let is_upright = (texels[1] - texels[0]).perp_dot(texels[2] - texels[0]) >= -1e-3;
                    assert!(
                        !is_to_scale || is_true(0, 1) && is_true(1, 2) && is_true(2, 0) && is_upright,
                        "{corners:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_turned_tile_is_transposed_and_then_flipped() {
    let picture = picture();
    for turn in 0..8 {
        let mut plan = Plan::default();
        plan.0[0].insert([0, 0], [0, Mosaic as u16, 0, turn]);
        let chunk = plan.diorama().chunk(IVec2::ZERO);
        let (coat, surface) = &chunk.surfaces[0];
        assert_eq!((coat.pass, surface.positions.len()), (Pass::Solid, 4));
        for (position, paint) in surface.positions.iter().zip(&surface.paints) {
            let [mut x, mut y] = position.xz().to_array().map(|along| along > 0.0);
            (x, y) = (x != (turn & 2 != 0), y != (turn & 4 != 0));
            (x, y) = if turn & 1 != 0 { (y, x) } else { (x, y) };
            let color = picture.get((paint.uv * picture.size.as_vec2()).as_ivec2());
            assert_eq!([color[0], color[1]], [x, y].map(|is_far| 240 * u8::from(is_far)), "turn {turn}");
        }
    }
}

#[test]
fn the_faces_in_a_box_are_those_of_the_whole_that_touch_it() {
    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let diorama = Plan::random(&mut rng, area(-18, -18, 36, 36)).diorama();
        let turn = DAffine3::from_axis_angle(offset(&mut rng).normalize(), rng.f64());
        let pose = DAffine3::from_translation(offset(&mut rng)) * turn * DAffine3::from_scale(DVec3::splat(0.0625));
        let all = all_faces(&diorama, &pose);
        for _ in 0..10 {
            let (centre, half) = (all[rng.usize(..all.len())][0] + offset(&mut rng), offset(&mut rng).abs() * 3.0);
            let touching = all.iter().filter(|face| triangle_touches(face.map(|corner| corner - centre), half));
            assert_eq!(faces_within(&diorama, &pose, centre, half).len(), touching.count());
        }
    }
}

#[test]
fn the_pieces_near_a_point_hold_each_face_there_once() {
    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let diorama = Plan::random(&mut rng, area(-12, -12, 24, 24)).diorama();
        let pose = DAffine3::from_scale(DVec3::splat(0.0625));
        let solid = SolidDiorama::new(diorama.clone(), pose);
        for _ in 0..30 {
            let (centre, half) = (offset(&mut rng) * DVec3::new(13.0, 1.5, 13.0), DVec3::splat(0.05 + rng.f64()));
            let mut keys = Vec::new();
            solid.pieces_near(centre, half.length(), &mut keys);
            keys.sort_unstable();
            keys.dedup();
            let held = solid.pieces(&keys).concat();
            let touching = held.iter().filter(|face| triangle_touches(face.map(|corner| corner - centre), half));
            assert_eq!(touching.count(), faces_within(&diorama, &pose, centre, half).len());
        }
    }
}
