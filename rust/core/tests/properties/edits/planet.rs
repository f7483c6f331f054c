use std::sync::Arc;

use celestial_core::math::{Region, Triangle, crossing};
use celestial_core::planet::geometry::Lattice;
use celestial_core::planet::heightfield::Ground;
use celestial_core::planet::source::procedural::{NoiseSettings, NoiseSurface};
use celestial_core::planet::voxel::Excavation;
use celestial_core::sdf::{Field, Terrain, TerrainSettings};
use glam::{Vec3, Vec4};

use super::*;
use crate::flight::{Flight, Vertex, blueprint};
use crate::random::{self, EARTH};

fn excavation(lattice: Lattice, underground: Option<Arc<dyn Field>>) -> Excavation {
    let surface = Arc::new(NoiseSurface::new(&NoiseSettings::default(), lattice.radius, 0.5));
    Excavation::new(Ground::new(lattice, surface), underground, 64 << 20)
}

/// Rock with tunnels all through it.
fn tunnels(radius: f64) -> Option<Arc<dyn Field>> {
    let usual =
        TerrainSettings { octaves: 0, cave_radius: 2.0, cave_spacing: 16.0, cave_depth: 1e9, ..Default::default() };
    Some(Arc::new(Terrain::new(TerrainSettings { radius: 2.0 * radius, ..usual }).unwrap()))
}

fn on_ground(planet: &Excavation, up: DVec3) -> DVec3 {
    up.normalize() * planet.ground().radius_at(up).unwrap()
}

fn faces(planet: &Excavation, region: &Region) -> Vec<Triangle> {
    let mut triangles = Vec::new();
    assert!(
        planet.visit_faces(&DAffine3::IDENTITY, region.low, region.high, |triangle| triangles.push(triangle)).unwrap()
    );
    triangles
}

/// A vertex as the shader places it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Placed {
    Sheet(Vertex),
    Free([u32; 3], [u32; 3]),
}

/// Of every leaf. Returns how many triangles close seams between levels.
fn assert_picture_is_watertight(flight: &Flight) -> usize {
    let plain = flight.leaves.iter().flat_map(|&slot| flight.triangles(slot));
    let (mut triangles, mut in_seams): (Vec<_>, _) = (plain.map(|corners| corners.map(Placed::Sheet)).collect(), 0);
    for shown in &flight.dug {
        let (mesh, places) = (&shown.mesh, shown.mesh.places_in(shown.slot));
        let code = |index: u32| places[index as usize].z as usize % 32 - 1;
        let bits = |vector: [f32; 4]| (Vec4::from(vector).truncate() + Vec3::ZERO).to_array().map(f32::to_bits);
        let placed = |index: u32| match code(index) % 2 {
            0 => Placed::Sheet(flight.resolve(shown.slot, places[index as usize].truncate().as_usizevec2().into())),
            _ => Placed::Free(bits(mesh.attributes[index as usize].whole), bits(mesh.attributes[index as usize].rest)),
        };
        for corners in mesh.indices.as_chunks::<3>().0 {
            let seam = code(corners[0]) / 2;
            if seam == 0 || flight.records[&shown.slot].links[seam].shift == 1.0 {
                triangles.push(corners.map(placed));
                in_seams += usize::from(seam != 0);
            }
        }
    }
    let open = open_edges(triangles);
    assert!(open.is_empty(), "{} edges are open, such as {:?}", open.len(), open[0]);
    in_seams
}

fn flight_over(planet: &Excavation) -> Flight {
    let mut flight = Flight::new(blueprint(planet.ground().lattice, planet.ground().source.clone(), 64.0));
    flight.tuning.screen_error = 1.4 / planet.ground().lattice.chunk_res as f64;
    flight.streamer.excavate(planet.clone());
    flight
}

#[test]
fn every_frame_of_a_dug_planet_is_watertight_at_every_level_and_across_faces() {
    let (mut rng, mut in_seams) = (Rng::with_seed(85), 0);
    for (radius, res, has_caves) in
        [(60.0, 2, false), (1000.0, 4, false), (EARTH, 4, false), (200.0, 4, true), (100.0, 32, false)]
    {
        let planet = excavation(Lattice::new(radius, res, 4, 0.5, 28), tunnels(radius).filter(|_| has_caves));
        let (mut flight, mut log, mut spot) = (flight_over(&planet), Log::default(), DVec3::ZERO);
        flight.settle();
        for frame in 0..60 {
            if frame % 20 == 0 {
                spot = on_ground(&planet, if frame == 0 { DVec3::ONE } else { random::direction(&mut rng) });
            }
            let size = (radius / 10.0).powf(rng.f64().powi(2));
            let (near, eye) = (spot + offset(&mut rng) * 2.0 * size, spot + offset(&mut rng) * size * 3.0);
            match rng.u8(..8) {
                0 => log = log.truncated(log.len().saturating_sub(2)),
                1 | 2 => flight.look(eye, offset(&mut rng)),
                _ => log = log.with(random_edit(&mut rng, near, size)),
            }
            flight.streamer.excavate(planet.with(log.clone()));
            if frame % 20 == 10 {
                flight.settle()
            } else {
                flight.frame(rng.usize(..200))
            }
            in_seams += assert_picture_is_watertight(&flight);
        }
        assert!(!flight.dug.is_empty());
        flight.streamer.excavate(excavation(planet.ground().lattice, None));
        flight.settle();
        assert!(flight.dug.is_empty(), "with no edits it is a heightfield again");
        flight.assert_watertight();
    }
    assert!(in_seams > 1000);
}

#[test]
fn a_dig_remeshes_only_the_chunks_around_it_and_then_the_planet_rests() {
    let planet = excavation(random::default_lattice(1000.0), None);
    let (mut flight, spot) = (flight_over(&planet), on_ground(&planet, DVec3::new(0.3, 1.0, 0.2)));
    let quarry = log_of((0..20).map(|step| dig(on_ground(&planet, spot + DVec3::X * f64::from(step) * 3.0), 2.0)));
    flight.look(spot * 1.002, -spot);
    flight.streamer.excavate(planet.with(quarry.clone()));
    flight.settle();
    let (before, baked) = (flight.dug.clone(), flight.streamer.stats().totals.baked);
    flight.streamer.excavate(planet.with(quarry.with(dig(spot * 0.999, 2.0))));
    assert!(!flight.streamer.is_settled());
    flight.settle();
    let is_old = |shown: &&_| before.iter().any(|old| Arc::ptr_eq(&old.mesh, shown));
    let new = flight.dug.iter().map(|shown| &shown.mesh).filter(|mesh| !is_old(mesh)).count();
    assert!((1..=12).contains(&new) && before.len() > 2 * new, "{new} of {}", before.len());
    assert!(flight.streamer.stats().totals.baked - baked < 40);
    let stages = flight.stages;
    (0..10).for_each(|_| flight.frame(10));
    assert_eq!(flight.stages, stages);
}

#[test]
fn the_cut_follows_a_camera_down_a_shaft_that_no_coarse_level_shows() {
    let planet = excavation(Lattice::new(EARTH, 4, 4, 0.5, 28), None);
    let (mut flight, top) = (flight_over(&planet), on_ground(&planet, DVec3::new(1.0, 0.2, 1.0)));
    let bottom = top - top.normalize() * 3000.0;
    flight.streamer.excavate(planet.with(log_of([dig(bottom, 2.0)])));
    flight.look(bottom, DVec3::X);
    flight.settle();
    let finest = |shown: &&celestial_core::planet::voxel::Shown| {
        flight.records[&shown.slot].depth as u32 == planet.ground().lattice.finest
    };
    assert!(flight.dug.iter().filter(finest).any(|shown| shown.is_seen));
    assert_picture_is_watertight(&flight);
}

#[test]
fn faces_are_closed_and_rays_hit_them() {
    let mut rng = Rng::with_seed(86);
    for round in 0..9 {
        let radius = [60.0, 1000.0, EARTH][round % 3];
        let planet = excavation(random::default_lattice(radius), tunnels(radius).filter(|_| round >= 6));
        let spot = on_ground(&planet, random::direction(&mut rng));
        let planet = planet
            .with(log_of([(); 8].map(|()| offset(&mut rng) * 4.0).map(|near| random_edit(&mut rng, spot + near, 2.0))));
        let region = Region::about(spot, DVec3::splat(12.0));
        let triangles = faces(&planet, &region);
        // Where the heightfield meets the voxels, a vertex may differ by the rounding of its height.
        let mut welded: HashMap<[i64; 3], DVec3> = HashMap::new();
        let mut weld = |corner: DVec3| {
            let cell = ((corner - spot) * 1e4 + 0.123).round().as_i64vec3().to_array();
            welded.insert(cell, corner);
            cell
        };
        let open = open_edges(triangles.iter().map(|corners| corners.map(&mut weld)).collect::<Vec<_>>());
        let inner = region.grown(-1.0);
        assert_eq!(open.iter().filter(|(from, _)| inner.distance_to(welded[from]) == 0.0).count(), 0, "round {round}");

        for _ in 0..40 {
            let [from, to] = [(); 2].map(|()| spot + offset(&mut rng) * 10.0);
            let nearest = triangles.iter().filter_map(|&triangle| crossing(from, to - from, triangle)).reduce(f64::min);
            match (planet.raycast(from, to).unwrap(), nearest) {
                (Some(hit), Some(share)) => assert!(hit.position.distance(from.lerp(to, share)) < 1e-3),
                (hit, nearest) => assert!(hit.is_none() && nearest.is_none(), "{hit:?} against {nearest:?}"),
            }
        }
    }
}

#[test]
fn ground_that_an_edit_does_not_reach_keeps_the_triangles_of_the_heightfield() {
    let planet = excavation(random::default_lattice(EARTH), None);
    let spot = on_ground(&planet, DVec3::ONE);
    let (buried, region) =
        (planet.with(log_of([dig(spot - spot.normalize() * 40.0, 8.0)])), Region::about(spot, DVec3::splat(6.0)));
    let [plain, dug] = [&planet, &buried].map(|planet| faces(planet, &region));
    let is_same = |a: &Triangle, b: &Triangle| {
        (0..3).any(|turn| (0..3).all(|corner| a[corner].distance(b[(corner + turn) % 3]) < 1e-6))
    };
    assert!(plain.len() == dug.len() && plain.iter().all(|a| dug.iter().any(|b| is_same(a, b))));
}

#[test]
fn a_ray_from_orbit_finds_the_floor_of_a_crater_to_the_centimetre() {
    let planet = excavation(random::default_lattice(EARTH), None);
    let spot = on_ground(&planet, DVec3::new(1.0, 1.0, 0.3));
    for radius in [2.0, 300.0, 100_000.0] {
        let hit = planet.with(log_of([dig(spot, radius)])).raycast(spot * 3.0, DVec3::ZERO).unwrap().unwrap();
        assert!(
            (hit.position.distance(spot) - radius).abs() < 0.02 && hit.normal.dot(spot.normalize()) > 0.98,
            "{hit:?}"
        );
    }
}
