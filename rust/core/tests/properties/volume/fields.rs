use super::*;

fn sampled(field: &dyn Field, grid: &Grid) -> Vec<f32> {
    let mut values = vec![f32::NAN; grid.count()];
    field.sample(grid, &mut values).unwrap();
    values
}

fn at(field: &dyn Field, point: DVec3) -> f64 {
    let mut value = [0.0];
    field.distances(&[point], &mut value).unwrap();
    value[0].into()
}

#[test]
fn a_sample_is_the_same_in_every_grid_and_level() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let (field, spacing) = (random_field(&mut rng, seed as u32 % 3), between(&mut rng, 0.1, 5.0));
        let first = (offset(&mut rng) * 6.0).as_i64vec3() - 4;
        let coarse = Grid { first, shift: DVec3::ZERO, size: [0; 3].map(|_| rng.usize(1..9)), spacing: 2.0 * spacing };
        let fine = Grid { first: first * 2 - 3, size: [19; 3], spacing, ..coarse };
        let mut values = HashMap::new();
        let (of_fine, of_coarse) = (sampled(&*field, &fine), sampled(&*field, &coarse));
        fine.visit(|index, point| _ = values.insert(exactly(point), of_fine[index]));
        coarse.visit(|index, point| assert_eq!(values[&exactly(point)], of_coarse[index], "seed {seed}"));
    }
}

#[test]
fn terrain_grids_match_its_points_far_from_the_origin() {
    let mut rng = Rng::with_seed(1);
    for (radius, centre) in
        [(0.0, DVec3::ZERO), (0.0, DVec3::new(4e7, 0.0, -9e7)), (6e6, DVec3::new(0.6, 0.0, 0.8) * 6e6)]
    {
        for spacing in [0.25, 1.0, 16.0] {
            let field = terrain(TerrainSettings { seed: rng.i64(..), radius, ..Default::default() });
            let grid =
                Grid { first: (centre / spacing).as_i64vec3() - 9, shift: DVec3::ZERO, size: [19, 17, 18], spacing };
            let values = sampled(&*field, &grid);
            grid.visit(|index, point| {
                assert!((f64::from(values[index]) - at(&*field, point)).abs() < 2e-4, "at {point}")
            });
        }
    }
}

#[test]
fn the_default_terrain_has_caves_under_its_ground() {
    let (holed, solid) =
        (terrain(Default::default()), terrain(TerrainSettings { cave_radius: 0.0, ..Default::default() }));
    let grid = Grid { first: [0, -12, 0].into(), shift: DVec3::ZERO, size: [60, 12, 60], spacing: 4.0 };
    let pairs: Vec<_> =
        sampled(&*holed, &grid).into_iter().zip(sampled(&*solid, &grid)).filter(|pair| pair.1 < -8.0).collect();
    let share = pairs.iter().filter(|pair| pair.0 > 0.0).count() as f64 / pairs.len() as f64;
    assert!((0.01..0.15).contains(&share), "{share}");
}

#[test]
fn fields_keep_within_their_spans_and_slopes() {
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let field = random_field(&mut rng, seed as u32 % 3);
        let region =
            Region::about(offset(&mut rng) * 25.0, offset(&mut rng).abs() * 10f64.powf(between(&mut rng, -1.0, 1.5)));
        let span = field.span(&region);
        for _ in 0..30 {
            let point =
                region.centre() + (offset(&mut rng) * 1.5).clamp(DVec3::NEG_ONE, DVec3::ONE) * region.half_size();
            let (value, step) = (at(&*field, point), offset(&mut rng));
            assert!(span.low - 1e-4 <= value && value <= span.high + 1e-4, "seed {seed}: {value} in {span:?}");
            assert!(
                (at(&*field, point + step) - value).abs() <= field.nature().slope * step.length() + 1e-4,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn shapes_and_operations_give_known_distances() {
    let placed = |form| shape(form, DAffine3::from_translation(DVec3::X));
    let (left, right) = (ball(DVec3::NEG_X, 2.0), ball(DVec3::X, 2.0));
    let pair = |operation, smoothness| combine(operation, smoothness, vec![left.clone(), right.clone()]);
    for (field, point, distance) in [
        (placed(Form::Box { size: DVec3::new(2.0, 4.0, 6.0) }), [5.0, 6.0, 0.0], 5.0),
        (placed(Form::Capsule { radius: 1.0, height: 6.0 }), [1.0, 5.0, 0.0], 2.0),
        (placed(Form::Torus { ring: 4.0, tube: 1.0 }), [1.0, 3.0, 0.0], 4.0),
        (placed(Form::Plane), [7.0, -3.0, 2.0], -3.0),
        (pair(Operation::Union, 0.0), [2.0, 0.0, 0.0], -1.0),
        (pair(Operation::Intersection, 0.0), [2.0, 0.0, 0.0], 1.0),
        (pair(Operation::Subtraction, 0.0), [0.5, 0.0, 0.0], 1.5),
        (pair(Operation::Union, 2.0), [0.0; 3], -1.5),
        (pair(Operation::Intersection, 2.0), [0.0; 3], -0.5),
    ] {
        assert_eq!(at(&*field, point.into()), distance);
    }
    assert!(at(&*combine(Operation::Intersection, 0.0, Vec::new()), DVec3::ZERO) > 0.0);
}

#[test]
fn designs_that_agree_on_a_patch_have_the_same_triangles_there() {
    let (mut agreed, mut differed) = (0, 0);
    for seed in 0..30 {
        let mut rng = Rng::with_seed(seed);
        let (base, extractor) = (random_field(&mut rng, 1), SMOOTH[seed as usize % 3]);
        let (operation, smoothness) =
            ([Operation::Union, Operation::Subtraction][rng.usize(..2)], rng.f64().round() * 2.0);
        let mut version = |count: usize| {
            let balls = (0..count).map(|_| ball(offset(&mut rng) * 14.0, 3.0));
            design(combine(operation, smoothness, [base.clone()].into_iter().chain(balls).collect()), extractor, None)
        };
        let (old, new) = (version(1), version(seed as usize % 4));
        for patch in old.patches_touching(&cube(13.0)) {
            if new.agrees_in(&old, &old.patch_region(patch)) {
                let triangles = old.patch(patch).unwrap();
                agreed += usize::from(!triangles.is_empty());
                assert_eq!(triangles, new.patch(patch).unwrap(), "seed {seed}");
            } else {
                differed += 1;
            }
        }
    }
    assert!(agreed > 50 && differed > 50, "{agreed}, {differed}");
}

#[test]
fn buried_matter_is_kept_and_its_change_is_noticed_in_a_cavity() {
    let mine = |material: i32| {
        let ore =
            Shape::new(Form::Sphere { radius: 40.0 }, DAffine3::IDENTITY, Matter { material, ..Default::default() });
        let rock = combine(Operation::Union, 0.0, vec![ball(DVec3::ZERO, 500.0), Arc::new(ore.unwrap())]);
        design(combine(Operation::Subtraction, 0.0, vec![rock, ball(DVec3::ZERO, 3.0)]), Extractor::MarchingCubes, None)
    };
    assert_eq!([10.0, 50.0].map(|x| mine(7).matter_at(DVec3::X * x).unwrap().material), [7, 0]);
    assert!(mine(7).agrees_in(&mine(7), &cube(4.0)) && !mine(7).agrees_in(&mine(8), &cube(4.0)));
}

#[test]
fn bad_settings_and_answers_are_refused_with_their_cause() {
    let refuse = |form, pose| Shape::new(form, pose, Matter::default()).unwrap_err();
    assert!(refuse(Form::Sphere { radius: f64::NAN }, DAffine3::IDENTITY).message().contains("sizes"));
    assert!(refuse(Form::Plane, DAffine3::from_scale(DVec3::X)).message().contains("scale"));
    assert!(Terrain::new(TerrainSettings { hill_size: 0.0, ..Default::default() }).is_err());
    assert!(Combination::new(Operation::Union, -1.0, Vec::new()).is_err());
    for (extractor, cell_size) in
        [(Extractor::Blocks, 0.0), (Extractor::Blocks, f64::NAN), (Extractor::Subgrid(33), 1.0)]
    {
        assert!(Design::new(ball(DVec3::ZERO, 1.0), extractor, cell_size, None).is_err());
    }

    struct Short;
    impl Source for Short {
        fn is_thread_safe(&self) -> bool {
            true
        }
        fn distances(&self, _: &[DVec3]) -> Result<Vec<f32>, Error> {
            Ok(Vec::new())
        }
    }
    let failure = |field| design(field, Extractor::MarchingCubes, None).distance_at(DVec3::ZERO).unwrap_err();
    assert!(failure(Arc::new(Function(Short))).message().contains("0 distances for 1 points"));
    assert!(
        failure(combine(Operation::Union, 0.0, vec![ball(DVec3::ZERO, 1.0), script(|_| f64::NAN)]))
            .message()
            .contains("NaN")
    );
    for extractor in SMOOTH {
        let endless = script(|point| (point.length() - 4.5) * f64::MAX);
        let meshes = central_meshes(&design(endless, extractor, Some(cube(6.0))));
        assert!(
            meshes.iter().all(|(_, mesh)| mesh.normals.iter().all(|normal| normal.is_normalized())),
            "{extractor:?}"
        );
        assert_eq!(open_edges(&triangles_of(&meshes)), 0);
    }
}
