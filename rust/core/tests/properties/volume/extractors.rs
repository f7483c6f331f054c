use celestial_core::math::normal_of;

use super::*;

#[test]
fn smooth_meshes_are_closed_across_chunks() {
    for extractor in SMOOTH {
        let mut total = 0;
        for seed in 0..10 {
            let field = if seed < 2 { static_noise(seed) } else { random_field(&mut Rng::with_seed(seed), 2) };
            let triangles =
                triangles_of(&central_meshes(&design(field, extractor, Some(cube(if seed < 2 { 6.0 } else { 14.0 })))));
            assert_eq!(open_edges(&triangles), 0, "{extractor:?}, seed {seed}");
            total += triangles.len();
        }
        assert!(total > 20_000, "{extractor:?} made {total}");
    }
}

#[test]
fn a_ball_has_its_volume_and_faces_outward() {
    for extractor in every_extractor() {
        let centre = DVec3::new(0.3, -0.2, 0.1);
        let meshes = central_meshes(&design(ball(centre, 12.0), extractor, None));
        let share = enclosed(&triangles_of(&meshes)) / (4.0 / 3.0 * std::f64::consts::PI * 12f64.powi(3));
        assert!((share - 1.0).abs() < 0.015, "{extractor:?}: {share}");
        for (corner, mesh) in &meshes {
            assert_eq!([mesh.normals.len(), mesh.colors.len(), mesh.materials.len()], [mesh.positions.len(); 3]);
            for (position, normal) in mesh.positions.iter().zip(&mesh.normals) {
                let alignment = (*corner + position.as_dvec3() - centre).normalize().dot(normal.as_dvec3());
                assert!(
                    normal.is_normalized() && (alignment > 0.995 || extractor == Extractor::Blocks),
                    "{extractor:?}"
                );
            }
        }
    }
}

#[test]
fn chunks_agree_on_the_normals_of_shared_vertices() {
    for extractor in SMOOTH {
        let field = terrain(TerrainSettings { relief: 8.0, hill_size: 48.0, octaves: 2, ..Default::default() });
        let mut normals = HashMap::<_, Vec<_>>::new();
        for (chunk, (corner, mesh)) in central_meshes(&design(field, extractor, None)).iter().enumerate() {
            for (position, &normal) in mesh.positions.iter().zip(&mesh.normals) {
                let others = normals.entry(exactly(*corner + position.as_dvec3())).or_default();
                // Only the first is shared, where a crease has a vertex for each face.
                if others.iter().all(|&(other, _)| other != chunk) {
                    others.push((chunk, normal));
                }
            }
        }
        normals.retain(|_, list| list.len() > 1);
        assert!(normals.len() > 100);
        assert!(normals.values().all(|list| list.iter().all(|(_, normal)| *normal == list[0].1)), "{extractor:?}");
    }
}

#[test]
fn dual_contouring_keeps_the_corners_and_faces_of_a_rotated_box() {
    for seed in 0..40 {
        let (pose, size) = (random_pose(&mut Rng::with_seed(seed), 1.0), DVec3::new(14.0, 9.0, 11.0));
        let design = design(shape(Form::Box { size }, pose), Extractor::DualContouring, None);
        let meshes = central_meshes(&design);
        let triangles = triangles_of(&meshes);
        assert!((enclosed(&triangles) / size.element_product() - 1.0).abs() < 0.003, "seed {seed}");
        let misses = (0..8).map(|number| {
            let corner =
                pose.transform_point3(size * ((IVec3::new(number, number >> 1, number >> 2) & 1).as_dvec3() - 0.5));
            triangles.iter().flatten().map(|vertex| vertex.distance(corner)).fold(f64::INFINITY, f64::min)
        });
        let misses: Vec<f64> = misses.collect();
        assert!(misses.iter().all(|&miss| miss < 1e-3), "seed {seed}: {misses:?}");
        for (_, mesh) in &meshes {
            let in_box = |id: &u32| pose.inverse().transform_vector3(mesh.normals[*id as usize].as_dvec3());
            let flat = mesh.indices.iter().filter(|id| in_box(id).abs().max_element() > 0.99).count();
            assert!(flat * 100 >= mesh.indices.len() * 95, "seed {seed}");
        }
    }
}

#[test]
fn subgrid_keeps_a_plate_and_a_wire_thinner_than_a_cell() {
    let tilted = DAffine3::from_rotation_translation(DQuat::from_rotation_x(0.01), DVec3::new(0.1, 0.5, 0.2));
    let plate = shape(Form::Box { size: DVec3::new(12.0, 0.2, 12.0) }, tilted);
    let wire =
        shape(Form::Capsule { radius: 0.15, height: 12.0 }, DAffine3::from_translation(DVec3::new(0.5, 0.0, 0.5)));
    for (field, volume, least) in [(plate, 12.0 * 12.0 * 0.2, 0.85), (wire, 12.0 * 0.07, 0.15)] {
        assert!(central_meshes(&design(field.clone(), Extractor::MarchingCubes, None)).is_empty());
        let triangles = triangles_of(&central_meshes(&design(field, Extractor::Subgrid(8), None)));
        assert_eq!(open_edges(&triangles), 0);
        assert!((least..1.1).contains(&(enclosed(&triangles) / volume)), "{}", enclosed(&triangles) / volume);
        assert!(Region::around(triangles.as_flattened()).half_size().max_element() > 5.4);
    }
}

#[test]
fn subgrid_keeps_an_oblique_wire_whole_and_in_place() {
    for seed in 0..12 {
        let (radius, pose) = ([0.25, 0.1, 0.03][seed % 3], random_pose(&mut Rng::with_seed(seed as u64), 1.0));
        let (form, back) = (Form::Capsule { radius, height: 20.0 }, pose.inverse());
        let field =
            if seed < 11 { shape(form, pose) } else { script(move |at| form.distance(back.transform_point3(at))) };
        let triangles = triangles_of(&central_meshes(&design(field, Extractor::Subgrid(8), None)));
        assert_eq!(open_edges(&triangles), 0);
        let triangles: Vec<Triangle> =
            triangles.iter().map(|corners| corners.map(|at| back.transform_point3(at))).collect();
        let worst = triangles.as_flattened().iter().map(|&at| form.distance(at).abs()).fold(0.0, f64::max);
        assert!(worst < 0.1, "seed {seed}: a vertex is {worst} off the wire");
        for along in (-190..=190).map(|step| f64::from(step) / 20.0) {
            let spans =
                |corners: &Triangle| corners.iter().any(|at| at.y <= along) && corners.iter().any(|at| at.y >= along);
            assert!(triangles.iter().any(spans), "seed {seed}: a gap at {along}");
        }
    }
}

#[test]
fn surface_nets_normals_do_not_step_from_cell_to_cell() {
    let centre = DVec3::new(16.3, 15.8, 16.1);
    let (_, mesh) = central_meshes(&design(ball(centre, 10.0), Extractor::SurfaceNets, None)).remove(0);
    let vertices = mesh.positions.iter().zip(&mesh.normals);
    let worst =
        vertices.map(|(at, normal)| (at.as_dvec3() - centre).angle_between(normal.as_dvec3())).fold(0.0, f64::max);
    assert!(worst < 0.01, "{worst} radians");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn older_processors_pass_these_tests_too() {
    for level in ["avx2", "sse4.2", "sse2"] {
        let mut tests = std::process::Command::new(std::env::current_exe().unwrap());
        tests.args(["volume::extractors", "volume::fields", "seams_close", "--skip", "older_processors"]);
        let output = tests.env("CELESTIAL_SIMD", level).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && printed.contains("closed_across_chunks ... ok"), "{level}: {printed}");
    }
}

#[test]
fn subgrid_skips_no_edge_that_a_full_search_finds_crossed() {
    let form = Form::Torus { ring: 6.2, tube: 0.3 };
    let pose = random_pose(&mut Rng::with_seed(1), 1.0);
    let fields = [shape(form, pose), script(move |point| form.distance(pose.inverse().transform_point3(point)))];
    let [bounded, unknown] = fields.map(|field| design(field, Extractor::Subgrid(5), None));
    let [bounded, unknown] = [bounded, unknown].map(|design| triangles_of(&central_meshes(&design)));
    assert!(bounded.len() > 20 && bounded.len() == unknown.len(), "{}, {}", bounded.len(), unknown.len());
}

#[test]
fn blocks_enclose_exactly_the_solid_cells() {
    for seed in 0..6 {
        let field = if seed == 0 { static_noise(seed) } else { random_field(&mut Rng::with_seed(seed), 1) };
        let design = design(field, Extractor::Blocks, Some(cube(if seed == 1 { 32.0 } else { 11.0 })));
        let mut solid = 0;
        let side = if seed == 1 { 64 } else { 22 };
        let centres =
            Grid { first: [-side / 2; 3].into(), shift: DVec3::splat(0.5), size: [side as usize; 3], spacing: 1.0 };
        centres.visit(|_, point| solid += i32::from(design.distance_at(point).unwrap() < 0.0));
        let meshes = central_meshes(&design);
        assert_eq!(enclosed(&triangles_of(&meshes)).round() as i32, solid, "seed {seed}");
        for (_, mesh) in &meshes {
            for (corners, ids) in mesh.triangles().zip(mesh.indices.chunks(3)) {
                assert_eq!(normal_of(corners.map(|at| at.as_dvec3())).round().as_vec3(), mesh.normals[ids[0] as usize]);
            }
        }
    }
}

#[test]
fn blocks_merge_flat_ground_and_shade_the_foot_of_a_pillar() {
    let floor = shape(Form::Plane, DAffine3::IDENTITY);
    let flat = central_meshes(&design(floor.clone(), Extractor::Blocks, None));
    assert_eq!(triangles_of(&flat).len(), 8);

    let pillar = shape(Form::Box { size: DVec3::new(2.0, 8.0, 2.0) }, DAffine3::IDENTITY);
    let meshes = central_meshes(&design(combine(Operation::Union, 0.0, vec![floor, pillar]), Extractor::Blocks, None));
    for (corner, mesh) in &meshes {
        for (position, color) in mesh.positions.iter().zip(&mesh.colors) {
            let at = *corner + position.as_dvec3();
            assert_eq!(color[3] < 1.0, at.y == 0.0 && at.abs().max_element() <= 1.0, "at {at}");
        }
        // Shade reaches one cell, however the faces were merged.
        for ids in mesh.indices.chunks(3).filter(|ids| ids.iter().any(|&id| mesh.colors[id as usize][3] < 1.0)) {
            assert!(
                ids.iter().all(|&id| (*corner + mesh.positions[id as usize].as_dvec3()).abs().max_element() <= 2.0)
            );
        }
    }
}

#[test]
fn each_solid_of_a_union_keeps_its_matter() {
    let ore = |x: f64, material: i32| -> Arc<dyn Field> {
        let matter = Matter { material, color: [material as u8 * 51, 0, 255, 255] };
        Arc::new(Shape::new(Form::Sphere { radius: 5.0 }, DAffine3::from_translation(DVec3::X * x), matter).unwrap())
    };
    for extractor in every_extractor() {
        let design = design(combine(Operation::Union, 0.0, vec![ore(9.0, 1), ore(22.0, 5)]), extractor, None);
        assert_eq!(design.matter_at(DVec3::X * 21.0).unwrap().material, 5);
        for (_, mesh) in central_meshes(&design) {
            for ((position, material), color) in mesh.positions.iter().zip(mesh.materials).zip(mesh.colors) {
                assert_eq!((material, color[0]), if position.x < 15.5 { (1.0, 0.2) } else { (5.0, 1.0) });
            }
        }
    }
}

#[test]
fn bounds_do_not_move_the_surface_of_a_steep_script() {
    let field = script(|point| (point.length() - 5.3) * 1000.0);
    let triangles = triangles_of(&central_meshes(&design(field, Extractor::MarchingCubes, Some(cube(9.0)))));
    assert!(!triangles.is_empty() && triangles.iter().flatten().all(|vertex| (vertex.length() - 5.3).abs() < 0.04));
}
