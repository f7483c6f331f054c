use std::collections::HashSet;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use celestial_core::volume::{Drawing, MeshId, Stage, Streamer, Tuning};

use super::*;

/// A renderer that checks how it is used.
#[derive(Default)]
struct Screen {
    held: HashMap<MeshId, Drawing>,
    drawn: HashSet<MeshId>,
    uploads: Vec<Key>,
    swaps: usize,
}

impl Stage for Screen {
    fn upload(&mut self, id: MeshId, key: Key, drawing: Drawing) {
        assert!(!drawing.surface.indices.is_empty() && self.held.insert(id, drawing).is_none());
        self.uploads.push(key);
    }

    fn swap(&mut self, show: &[MeshId], hide: &[MeshId]) {
        assert!(hide.iter().all(|id| self.drawn.remove(id)));
        assert!(show.iter().all(|id| self.held.contains_key(id) && self.drawn.insert(*id)));
        self.swaps += 1;
    }

    fn free(&mut self, id: MeshId) {
        assert!(!self.drawn.contains(&id) && self.held.remove(&id).is_some());
    }
}

struct Game {
    streamer: Streamer,
    screen: Screen,
    tuning: Tuning,
    eyes: Vec<DVec3>,
}

impl Game {
    fn new(design: Design, eyes: &[DVec3]) -> Game {
        let tuning = Tuning { frame_budget: Duration::MAX, ..Default::default() };
        Game { streamer: Streamer::new(design), screen: Screen::default(), tuning, eyes: eyes.to_vec() }
    }

    /// Runs up to `jobs` jobs here, beside the workers. Returns whether the picture changed.
    fn frame(&mut self, jobs: usize) -> bool {
        let swaps = self.screen.swaps;
        self.streamer.step(&self.eyes, &self.tuning, &mut self.screen);
        let stats = self.streamer.stats();
        assert_eq!(stats.vram_bytes, self.screen.held.values().map(|held| held.surface.bytes()).sum::<usize>());
        assert!(stats.chunks == self.screen.drawn.len() && stats.in_flight <= self.tuning.most_in_flight);
        if (0..jobs).take_while(|_| self.streamer.jobs().run_one()).count() == 0 && jobs > 0 {
            self.streamer.wait(Duration::from_secs(1));
        }
        self.screen.swaps > swaps
    }

    fn settle_with(&mut self, mut check: impl FnMut(&Game)) {
        for _ in 0..20_000 {
            self.frame(16);
            check(self);
            if self.streamer.is_settled() {
                return;
            }
        }
        panic!("it never settled");
    }

    fn settle(&mut self) {
        self.settle_with(|_| {});
    }

    fn picture(&self) -> Vec<Triangle> {
        let as_mesh = |Drawing { origin, surface }: &Drawing| {
            (
                *origin,
                Mesh { positions: surface.positions.clone(), indices: surface.indices.clone(), ..Default::default() },
            )
        };
        triangles_of(&self.screen.drawn.iter().map(|id| as_mesh(&self.screen.held[id])).collect::<Vec<_>>())
    }
}

fn asteroid(seed: i64) -> Arc<dyn Field> {
    let usual = TerrainSettings { relief: 10.0, hill_size: 40.0, octaves: 4, cave_spacing: 30.0, ..Default::default() };
    terrain(TerrainSettings { seed, radius: 60.0, cave_radius: 3.0, cave_depth: 4.0, ..usual })
}

#[test]
fn every_frame_is_closed_while_the_eye_flies_and_the_field_changes() {
    for extractor in [Extractor::MarchingCubes, Extractor::SurfaceNets] {
        let mut rng = Rng::with_seed(3);
        let dented = |at: DVec3| {
            Design::new(combine(Operation::Subtraction, 1.0, vec![asteroid(1), ball(at, 9.0)]), extractor, 0.5, None)
                .unwrap()
        };
        let mut game = Game::new(dented(DVec3::X * 60.0), &[DVec3::X * 120.0]);
        game.tuning.detail = 0.3;
        let (mut pictures, mut most_levels) = (0, 0);
        while pictures < 14 {
            match rng.u8(..16) {
                0 => game.streamer.redesign(dented(offset(&mut rng).normalize() * 60.0)),
                1..6 => {
                    game.eyes = (0..rng.u8(1..3))
                        .map(|_| offset(&mut rng).normalize() * between(&mut rng, 50.0, 110.0))
                        .collect()
                }
                _ => {}
            }
            if game.frame(rng.usize(..30)) {
                let picture = game.picture();
                assert_eq!(open_edges(&picture), 0, "{extractor:?}");
                assert!((6e5..1.2e6).contains(&enclosed(&picture)), "{}", enclosed(&picture));
                most_levels = most_levels.max(game.streamer.stats().levels.iter().filter(|&&count| count > 0).count());
                pictures += 1;
            }
        }
        assert!(most_levels >= 3, "{most_levels}");
    }
}

#[test]
fn seams_close_over_noise_with_exact_zeros() {
    for (seed, extractor) in [Extractor::MarchingCubes, Extractor::SurfaceNets].repeat(4).into_iter().enumerate() {
        // The noise lies about a corner where eight coarse chunks meet, and the eyes refine some of them.
        let mut rng = Rng::with_seed(seed as u64 / 2);
        let eyes: Vec<DVec3> = (0..1 + seed / 2).map(|_| offset(&mut rng).signum() * 20.0).collect();
        let mut game = Game::new(design(static_noise(seed as u64), extractor, Some(cube(9.0))), &eyes);
        game.tuning.detail = 0.25;
        game.settle();
        assert!(game.streamer.stats().levels.iter().take(2).filter(|&&count| count > 0).count() == 2);
        assert_eq!(open_edges(&game.picture()), 0, "{extractor:?}, seed {seed}");
    }
}

#[test]
fn endless_ground_comes_nearest_first_and_then_rests() {
    let ground = design(terrain(Default::default()), Extractor::MarchingCubes, None);
    let eye = ground.raycast(DVec3::Y * 500.0, DVec3::NEG_Y * 500.0).unwrap().unwrap().position;
    let mut game = Game::new(ground, &[eye]);
    let mut progress = 0.0;
    game.settle_with(|game| assert!(std::mem::replace(&mut progress, game.streamer.progress()) <= progress));
    let stats = game.streamer.stats();
    assert!(progress == 1.0 && stats.levels.len() >= 5 && stats.levels[0] > 0, "{stats:?}");
    assert!(game.screen.uploads[0].region(1.0).distance_to(eye) < 32.0);
    assert!(Region::around(game.picture().as_flattened()).half_size().x >= 2048.0);

    game.eyes[0].x += 1.0;
    assert!((0..100).all(|_| !game.frame(1)));
    let rested = game.streamer.stats();
    assert_eq!(
        (rested.totals.baked, rested.select_time, rested.resident),
        (stats.totals.baked, Duration::ZERO, stats.chunks)
    );
}

#[test]
fn a_volume_with_bounds_builds_with_no_camera_and_switches_extractors_whole() {
    let with = |extractor| design(ball(DVec3::splat(0.2), 20.0), extractor, Some(cube(24.0)));
    let mut game = Game::new(with(Extractor::Blocks), &[]);
    game.settle();
    for extractor in every_extractor() {
        game.streamer.redesign(with(extractor));
        assert!(!game.streamer.is_settled());
        game.settle_with(|game| assert_eq!(game.screen.drawn.len(), 8));
        assert!(sorted(&game.picture()) == sorted(&triangles_of(&central_meshes(&with(extractor)))));
    }
    let mut endless = Game::new(design(terrain(Default::default()), Extractor::MarchingCubes, None), &[]);
    endless.settle();
    assert_eq!(endless.streamer.stats().totals.baked, 0);
}

#[test]
fn moving_one_primitive_remeshes_only_its_chunks() {
    for extractor in every_extractor() {
        let with = |x: f64| {
            let floor = shape(Form::Plane, DAffine3::from_translation(DVec3::Y * 10.3));
            let bounds = Region { low: DVec3::ONE, high: DVec3::new(159.0, 30.0, 31.0) };
            design(
                combine(Operation::Union, 0.0, vec![floor, ball(DVec3::new(x, 12.0, 16.0), 5.0)]),
                extractor,
                Some(bounds),
            )
        };
        let (mut game, mut fresh) = (Game::new(with(16.0), &[]), Game::new(with(80.0), &[]));
        game.settle();
        game.screen.uploads.clear();
        game.streamer.redesign(with(80.0));
        game.settle();
        fresh.settle();
        assert_eq!(game.screen.uploads.len(), 2, "{extractor:?}");
        assert!(sorted(&game.picture()) == sorted(&fresh.picture()));
        assert_eq!(game.streamer.take_changed(), Some(Region { low: DVec3::ZERO, high: DVec3::new(96.0, 32.0, 32.0) }));
    }
}

#[test]
fn a_change_during_meshing_never_shows_the_stale_mesh() {
    let radius = Arc::new(AtomicU32::new(4));
    let live = radius.clone();
    let field = script(move |point| point.length() - f64::from(live.load(Relaxed)));
    let mut game = Game::new(design(field, Extractor::MarchingCubes, Some(cube(40.0))), &[]);
    game.settle();
    let baked = game.streamer.stats().totals.baked;
    for (size, jobs) in [(6, 3), (7, 13), (9, 0)] {
        radius.store(size, Relaxed);
        game.streamer.refresh(&cube(10.0));
        assert!(!game.frame(jobs));
    }
    game.settle_with(|game| {
        let size = game.picture()[0][0].length().round();
        assert!((size == 4.0 || size == 9.0) && game.picture().iter().flatten().all(|at| at.length().round() == size));
    });
    let stats = game.streamer.stats();
    assert_eq!(
        (game.picture()[0][0].length().round(), stats.totals.baked - baked, stats.totals.discarded),
        (9.0, 8, 11)
    );
}

#[test]
fn a_field_that_changes_every_frame_still_shows_progress() {
    let with = |radius: u32| {
        design(script(move |at| at.length() - f64::from(radius)), Extractor::SurfaceNets, Some(cube(28.0)))
    };
    let mut game = Game::new(with(2), &[]);
    for radius in 3..20 {
        game.streamer.redesign_after_round(with(radius));
        game.frame(3);
    }
    assert!(game.screen.swaps >= 3);
    game.settle();
    assert_eq!(game.picture()[0][0].length().round(), 19.0);
}

#[test]
fn refreshing_or_redesigning_in_every_frame_shows_progress() {
    for is_refresh in [true, false] {
        let radius = Arc::new(AtomicU32::new(2));
        let with = |live: Arc<AtomicU32>| {
            design(
                script(move |at| at.length() - f64::from(live.load(Relaxed))),
                Extractor::SurfaceNets,
                Some(cube(28.0)),
            )
        };
        let mut game = Game::new(with(radius.clone()), &[]);
        for size in 3..27 {
            radius.store(size, Relaxed);
            if is_refresh {
                game.streamer.refresh(&cube(28.0))
            } else {
                game.streamer.redesign(with(radius.clone()))
            }
            game.frame(3);
        }
        assert!(game.screen.swaps >= 4, "{}", game.screen.swaps);
        game.settle();
        assert!(game.picture().iter().flatten().all(|at| at.length().round() == 26.0));
    }
}

#[test]
fn a_failure_is_reported_once_and_keeps_the_old_mesh() {
    let with = |field| design(field, Extractor::MarchingCubes, Some(cube(20.0)));
    let mut game = Game::new(with(ball(DVec3::ZERO, 9.0)), &[]);
    game.settle();
    let picture = sorted(&game.picture());
    game.streamer.redesign(with(script(|_| f64::NAN)));
    game.settle();
    assert!((0..10).all(|_| !game.frame(8)) && sorted(&game.picture()) == picture);
    assert_eq!((game.streamer.take_failures().len(), game.streamer.stats().totals.failed), (1, 8));
    game.streamer.redesign(with(script(|point| point.length() - 5.0)));
    game.settle();
    assert_eq!((game.picture()[0][0].length().round(), game.streamer.take_failures().len()), (5.0, 0));
}

#[test]
fn a_spent_frame_budget_lets_one_result_through() {
    let mut game = Game::new(design(script(|at| at.length() - 9.0), Extractor::Blocks, Some(cube(20.0))), &[]);
    (game.tuning.frame_budget, game.tuning.most_in_flight) = (Duration::ZERO, 3);
    for frame in 0..=8 {
        game.frame(8);
        assert_eq!(game.screen.uploads.len(), frame);
    }
    assert!(game.streamer.is_settled());
}

#[test]
fn a_view_that_cannot_fit_is_shortened_with_one_warning() {
    for (lod_enabled, budget_bytes) in [(true, 8 << 20), (false, 8 << 20), (true, 1000)] {
        let mut game = Game::new(design(terrain(Default::default()), Extractor::SurfaceNets, None), &[DVec3::ZERO]);
        game.tuning = Tuning { lod_enabled, budget_bytes, view_distance: 1e5, ..game.tuning };
        let mut warnings = 0;
        for _ in 0..3 {
            game.settle_with(|game| assert!(game.streamer.stats().vram_bytes <= budget_bytes));
            let stats = game.streamer.stats();
            assert!(stats.view_distance < 1e5 && (stats.chunks > 5) == (budget_bytes > 1000), "{stats:?}");
            warnings += usize::from(game.streamer.take_warning().is_some());
            game.eyes[0].x += 200.0;
        }
        assert_eq!(warnings, 1);
    }
}
