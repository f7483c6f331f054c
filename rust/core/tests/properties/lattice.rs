use celestial_core::planet::geometry::{Key, Lattice, Patch, coordinates_of, direction_at, upright_at};
use celestial_core::planet::tile::{DeviceLimits, Layout, last_mip, mip_corner};
use fastrand::Rng;
use glam::{DVec3, I64Vec2};

use crate::random;

#[test]
fn neighbours_are_mutual_and_share_their_vertices_exactly() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..2000 {
        let key = Key::toward(random::direction(&mut rng), rng.u32(..=28));
        let corners = |key: Key| [(0, 0), (4, 0), (0, 4), (4, 4)].map(|corner| key.direction(I64Vec2::from(corner), 4));
        for neighbour in key.neighbours() {
            assert!(neighbour.neighbours().any(|back| back == key), "{key:?} and {neighbour:?}");
            assert!(corners(neighbour).iter().any(|corner| corners(key).contains(corner)));
        }
        assert_eq!(Key::toward(key.centre(), key.depth()), key);
    }
}

#[test]
fn the_stated_edges_bound_every_triangle_and_closely() {
    for (res, depth) in [(2, 0), (2, 1), (2, 4), (16, 0), (16, 1), (16, 3)] {
        let lattice = Lattice::new(1.0, res, 32, 1e-9, 28);
        let mut longest_of_all: f64 = 0.0;
        for at in (0..1 << depth).flat_map(|y| (0..1 << depth).map(move |x| I64Vec2::new(x, y))) {
            let key = Key::new(Key::roots()[0].face(), depth, at);
            let cells = (0..res as i64).flat_map(|y| (0..res as i64).map(move |x| I64Vec2::new(x, y)));
            let edges = cells.flat_map(|cell| {
                [I64Vec2::X, I64Vec2::Y, I64Vec2::ONE]
                    .map(|to| key.direction(cell, res).distance(key.direction(cell + to, res)))
            });
            let longest = edges.fold(0.0, f64::max);
            let stated = lattice.edge_in(key.depth(), Patch { lattice, key }.vertices().view());
            assert!(longest <= stated * 1.01, "{key:?}: {longest} over {stated}");
            longest_of_all = longest_of_all.max(longest);
        }
        assert!(
            (0.75..=1.0).contains(&(longest_of_all / lattice.longest_edge(depth))),
            "{res} {depth} {longest_of_all}"
        );
    }
}

#[test]
fn the_finest_level_is_the_first_within_the_cell_size() {
    for radius in [60.0, 1000.0, random::EARTH, 1e8] {
        let lattice = random::default_lattice(radius);
        assert!(lattice.longest_edge(lattice.finest) <= 0.5 && lattice.longest_edge(lattice.finest - 1) > 0.5);
    }
    assert_eq!(Lattice::new(1000.0, 16, 32, 0.5, 3).finest, 3);
}

#[test]
fn the_globe_has_north_up_and_east_along_x() {
    assert!(direction_at(90.0, 10.0).abs_diff_eq(DVec3::Y, 1e-12));
    assert!(direction_at(0.0, 0.0).abs_diff_eq(DVec3::Z, 1e-12));
    assert!(direction_at(0.0, 90.0).abs_diff_eq(DVec3::X, 1e-12));
    assert!(upright_at(0.0, 0.0, 0.0).z_axis.abs_diff_eq(DVec3::NEG_Y, 1e-12));
    assert!(upright_at(0.0, 0.0, 90.0).z_axis.abs_diff_eq(DVec3::NEG_X, 1e-12));
    let (latitude, longitude) = coordinates_of(direction_at(-33.25, 151.5) * 7.0);
    assert!((latitude + 33.25).abs() < 1e-12 && (longitude - 151.5).abs() < 1e-12);
}

#[test]
fn a_layout_stays_within_its_budget_and_its_device() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let lattice = Lattice::new(1000.0, 2 << rng.u32(..8), 4 << rng.u32(..9), 0.5, 28);
        let budget = 2f64.powf(random::between(&mut rng, 10.0, 40.0)) as u64;
        let layout = Layout::new(lattice, budget, DeviceLimits::default());
        assert!(layout.slots == 6 || layout.bytes(layout.slots) as u64 <= budget, "{layout:?} in {budget}");
        assert!((2..=256).contains(&(layout.slots / layout.per_layer())) && layout.slots >= 6);
        assert!(
            layout.first_room() >= 2 * layout.per_layer() && layout.first_room().is_multiple_of(layout.per_layer())
        );
        let (res, last) = (lattice.tile_res, last_mip(lattice.tile_res));
        assert!(last >= 2 && mip_corner(res, last).1 + (res >> last) <= res);
    }
}
