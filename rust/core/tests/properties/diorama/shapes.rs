//! What tiles are taken for.

use celestial_core::tilemap::Diorama;
use celestial_core::tilemap::map::{Border, Meaning, Neighbour, Purpose, Shape};
use glam::{DAffine2, DVec2, IVec2};

use super::kit::Kind::*;
use super::kit::{Plan, area, picture, tile};

fn top(diorama: &Diorama, x: i32, y: i32) -> (Shape, f32) {
    diorama.top_at(IVec2::new(x, y)).expect("the cell is on the map")
}

#[test]
fn a_six_row_house_is_one_tall_building() {
    let mut plan = Plan::lawn(area(-8, -8, 16, 16));
    plan.rows(IVec2::new(-2, -3), 5, &[Ridge, Eaves, Eaves, Wall, Wall, Wall]);
    plan.fill(1, area(0, 1, 1, 1), Window);
    // A chimney, and a doorway with nothing drawn in it.
    plan.fill(1, area(1, -4, 1, 1), Eaves);
    plan.0[1].remove(&[-1, 2]);
    let diorama = plan.diorama();
    for &[x, y] in plan.0[1].keys() {
        assert_eq!(top(&diorama, x, y), (Shape::Volume, 96.0), "{x}, {y}");
    }
    assert_eq!(top(&diorama, -1, 2), (Shape::Flat, 0.0));
    assert_eq!(diorama.top_at(IVec2::new(8, 0)), None);
}

#[test]
fn what_repeats_northward_stays_low_however_far_it_goes() {
    for rows in [4, 12, 40, 200] {
        let mut plan = Plan::lawn(area(0, 0, 12, rows));
        plan.rows(IVec2::ZERO, 3, &[Crown, Trunk].repeat(rows as usize / 2));
        plan.fill(1, area(4, 0, 2, rows), Wall);
        plan.fill(0, area(7, 0, 2, rows), PaintedBush);
        let diorama = plan.diorama();
        for y in 0..rows {
            assert!(matches!(top(&diorama, 1, y), (Shape::Tree, 24.0..=32.0)), "{rows}: {:?}", top(&diorama, 1, y));
            assert_eq!(top(&diorama, 4, y), (Shape::Volume, 16.0));
            assert!(matches!(top(&diorama, 7, y), (Shape::Tree, 10.0..=16.0)));
        }
    }
}

#[test]
fn terraces_drawn_back_to_back_are_houses_of_their_own() {
    let mut plan = Plan::lawn(area(0, 0, 8, 12));
    plan.rows(IVec2::ONE, 4, &[Eaves, Wall].repeat(5));
    let diorama = plan.diorama();
    assert!(area(1, 1, 4, 10).cells().all(|cell| top(&diorama, cell.x, cell.y) == (Shape::Volume, 32.0)));
}

#[test]
fn each_kind_of_tile_is_told_apart() {
    let expected = [
        (Water, Shape::Water),
        (Ledge, Shape::Ledge),
        (Barrel, Shape::Prop),
        (Fence, Shape::Prop),
        (Tuft, Shape::Grass),
        (Mosaic, Shape::Flat),
    ];
    for (kind, shape) in expected {
        for size in [1, 3, 30] {
            let mut plan = Plan::lawn(area(0, 0, 40, 40));
            plan.fill(1, area(2, 2, size, size), kind);
            assert_eq!(top(&plan.diorama(), 2 + size / 2, 2 + size / 2).0, shape, "{size} of {kind:?}");
        }
    }
}

#[test]
fn names_are_read_by_whole_words() {
    let flags =
        ["IsCellBlocked", "is_solid", "can_walk", "not_walkable", "deepWater", "season", "blocks_light", "wallet"];
    let (blocked, walkable, water) = (Some(Meaning::Blocked), Some(Meaning::Walkable), Some(Meaning::Water));
    assert_eq!(flags.map(Meaning::of), [blocked, blocked, walkable, blocked, water, None, None, None]);
    let layers = ["Ground", "WallsLayer2", "WaterPlants"];
    assert_eq!(layers.map(Purpose::of), [Purpose::Floor, Purpose::Walls, Purpose::Unknown]);
}

#[test]
fn two_rings_cover_the_land_around_two_maps_once() {
    let (border, picture) = (Border { width: 2, source: 0, pattern: area(Lawn as i32, 0, 1, 1) }, picture());
    let mut painters = [area(0, 0, 10, 10), area(0, 0, 6, 4)].map(|cells| Plan::lawn(cells).painter());
    let shift = DAffine2::from_translation(DVec2::new(-10.0, -3.0));
    for index in [0, 1, 0, 1] {
        let to_cells = if index == 0 { shift } else { shift.inverse() };
        let neighbour = Neighbour { map: painters[1 - index].map().clone(), to_cells, has_priority: index == 1 };
        painters[index].set_border(border, &[neighbour], &mut |code| Some(tile(&picture, code)));
    }
    let triangles = painters.map(|painter| {
        let diorama = Diorama::new(painter.map().clone(), Default::default());
        diorama.map.chunks().map(|key| diorama.chunk(key).triangle_count()).sum::<usize>()
    });
    assert_eq!(triangles[0] + triangles[1], 2 * (14 * 14 + 6 * 8));
}
