//! Edits and moving cameras.

use std::collections::BTreeMap;
use std::time::Duration;

use celestial_core::mesh::{Placement, Surface};
use celestial_core::tilemap::map::Painter;
use celestial_core::tilemap::meshing::Chunk;
use celestial_core::tilemap::{Display, Focus, Streamer};
use fastrand::Rng;
use glam::{IVec2, Vec2};

use super::kit::Kind::*;
use super::kit::{Plan, area};

type Content = (Vec<Surface>, Vec<(Vec<Surface>, Vec<Placement>)>);

fn content(chunk: &Chunk) -> Content {
    let bare = |surfaces: &[(_, Surface)]| surfaces.iter().map(|(_, surface)| surface.clone()).collect();
    (
        bare(&chunk.surfaces),
        chunk.stamps.iter().map(|(model, copies)| (bare(&model.surfaces), copies.clone())).collect(),
    )
}

#[derive(Default)]
struct Screen {
    staged: BTreeMap<[i32; 2], Content>,
    shown: BTreeMap<[i32; 2], Content>,
    swaps: usize,
}

impl Display for Screen {
    fn stage(&mut self, key: IVec2, chunk: &Chunk) {
        self.staged.insert(key.to_array(), content(chunk));
    }

    fn swap(&mut self, removed: &[IVec2]) {
        self.shown.append(&mut self.staged);
        self.shown.retain(|&key, _| !removed.contains(&key.into()));
        self.swaps += 1;
    }
}

struct Game {
    painter: Painter,
    streamer: Streamer,
    screen: Screen,
}

impl Game {
    fn new(plan: &Plan, focus: &Focus) -> Game {
        let mut game =
            Game { painter: Plan::default().painter(), streamer: Streamer::default(), screen: Screen::default() };
        game.paint(plan);
        game.settle(focus);
        game
    }

    fn paint(&mut self, plan: &Plan) {
        plan.read_into(&mut self.painter);
        let changes = self.painter.take_changes();
        self.streamer.edit(self.streamer.diorama().with_map(self.painter.map().clone()), &changes);
    }

    fn settle(&mut self, focus: &Focus) {
        self.streamer.step(focus, Duration::ZERO, &mut self.screen);
        while !self.streamer.is_settled() {
            self.streamer.help(Duration::from_millis(1));
            self.streamer.step(focus, Duration::ZERO, &mut self.screen);
        }
    }
}

#[test]
fn edits_end_in_the_meshes_of_a_map_that_was_loaded_so() {
    let (cells, focus) = (area(-20, -20, 40, 40), Focus::everywhere());
    for seed in 0..6 {
        let mut rng = Rng::with_seed(seed);
        let mut plan = Plan::random(&mut rng, cells);
        let mut game = Game::new(&plan, &focus);
        for round in 0..15 {
            for _ in 0..rng.u8(1..4) {
                plan.scribble(&mut rng, cells);
                game.paint(&plan);
                game.streamer.step(&focus, Duration::ZERO, &mut game.screen);
            }
            game.settle(&focus);
            let fresh = plan.diorama();
            let expected: BTreeMap<_, _> =
                fresh.map.chunks().map(|key| (key.to_array(), content(&fresh.chunk(key)))).collect();
            assert!(game.screen.shown == expected, "seed {seed}, round {round}");
        }
    }
}

#[test]
fn a_changed_cell_rebuilds_the_chunks_of_its_building_alone_and_together() {
    let (mut plan, focus) = (Plan::lawn(area(0, 0, 96, 96)), Focus::everywhere());
    plan.rows(IVec2::new(12, 20), 9, &[Ridge, Eaves, Wall]);
    let mut game = Game::new(&plan, &focus);
    for (cell, kind, chunks) in [(area(70, 70, 1, 1), Barrel, 1), (area(13, 22, 1, 1), Window, 2)] {
        let before = (game.streamer.totals.baked, game.screen.swaps);
        plan.fill(1, cell, kind);
        game.paint(&plan);
        game.settle(&focus);
        assert_eq!((game.streamer.totals.baked, game.screen.swaps), (before.0 + chunks, before.1 + 1));
    }
    game.paint(&Plan::default());
    game.settle(&focus);
    assert!(game.screen.shown.is_empty());
}

#[test]
fn only_chunks_near_the_focus_are_held() {
    let at = |x: i32| Focus { points: vec![Vec2::new(x as f32 * 256.0, 128.0)], range: 600.0 };
    let mut game = Game::new(&Plan::lawn(area(0, 0, 640, 16)), &at(0));
    for x in 0..40 {
        game.settle(&at(x));
        assert!(game.screen.shown.contains_key(&[x, 0]) && game.screen.shown.len() <= 7);
    }
    assert_eq!(game.streamer.totals.baked, 40);
}
