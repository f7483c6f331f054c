//! Voxel terrain, and what its tests share.

mod extractors;
mod fields;
mod queries;
mod skylight;
mod solid;
mod streaming;
mod vox;

use std::collections::HashMap;
use std::sync::Arc;

use celestial_core::Error;
use celestial_core::math::{Region, Triangle};
use celestial_core::meshing::{Mesh, Seams};
use celestial_core::sdf::*;
use celestial_core::volume::{Design, Extractor, Key};
use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, IVec3};

use crate::random::{between, offset};

const SMOOTH: [Extractor; 4] =
    [Extractor::MarchingCubes, Extractor::SurfaceNets, Extractor::DualContouring, Extractor::Subgrid(3)];

fn every_extractor() -> impl Iterator<Item = Extractor> {
    SMOOTH.into_iter().chain([Extractor::Blocks])
}

struct Script<F>(F, bool);

impl<F: Fn(DVec3) -> f64 + Send + Sync + 'static> Source for Script<F> {
    fn is_thread_safe(&self) -> bool {
        self.1
    }

    fn distances(&self, points: &[DVec3]) -> Result<Vec<f32>, Error> {
        Ok(points.iter().map(|&point| self.0(point) as f32).collect())
    }
}

/// A field that only the test's own thread may call.
fn script(distance: impl Fn(DVec3) -> f64 + Send + Sync + 'static) -> Arc<dyn Field> {
    Arc::new(Function(Script(distance, false)))
}

/// Unrelated values at each lattice point, a third of them exactly zero.
fn static_noise(seed: u64) -> Arc<dyn Field> {
    script(move |point| {
        let cell = point.round();
        let hash = (cell.x as i64 * 73_856_093) ^ (cell.y as i64 * 19_349_663) ^ (cell.z as i64 * 83_492_791);
        let hash = (hash as u64 ^ seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        [0.0, 0.0, -1.0, -0.3, -2.0, 0.7][((hash ^ hash >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as usize % 6]
    })
}

fn shape(form: Form, pose: DAffine3) -> Arc<dyn Field> {
    Arc::new(Shape::new(form, pose, Matter::default()).unwrap())
}

fn ball(centre: DVec3, radius: f64) -> Arc<dyn Field> {
    shape(Form::Sphere { radius }, DAffine3::from_translation(centre))
}

fn combine(operation: Operation, smoothness: f64, operands: Vec<Arc<dyn Field>>) -> Arc<dyn Field> {
    Arc::new(Combination::new(operation, smoothness, operands).unwrap())
}

fn terrain(settings: TerrainSettings) -> Arc<dyn Field> {
    Arc::new(Terrain::new(settings).unwrap())
}

fn random_pose(rng: &mut Rng, reach: f64) -> DAffine3 {
    DAffine3::from_rotation_translation(DQuat::from_scaled_axis(offset(rng) * 3.0), offset(rng) * reach)
}

/// A tree of every kind of built-in field, with its features within about 20 m of the origin.
fn random_field(rng: &mut Rng, depth: u32) -> Arc<dyn Field> {
    if depth > 0 {
        let operation =
            [Operation::Union, Operation::Union, Operation::Subtraction, Operation::Intersection][rng.usize(..4)];
        let smoothness = if rng.bool() { between(rng, 0.1, 4.0) } else { 0.0 };
        return combine(operation, smoothness, (0..rng.u32(2..4)).map(|_| random_field(rng, depth - 1)).collect());
    }
    let (a, b) = (between(rng, 4.0, 12.0), between(rng, 1.0, 4.0));
    let form = match rng.u8(..7) {
        0 => Form::Sphere { radius: a },
        1 => Form::Box { size: offset(rng).abs() * 20.0 + 2.0 },
        2 => Form::Capsule { radius: b, height: 3.0 * a },
        3 => Form::Torus { ring: a, tube: b },
        4 => Form::Plane,
        kind => {
            let (seed, radius) = (rng.i64(..), if kind == 5 { a } else { 0.0 });
            let usual = TerrainSettings { relief: 5.0, hill_size: 20.0, octaves: 3, ..Default::default() };
            return terrain(TerrainSettings {
                seed,
                radius,
                cave_radius: b,
                cave_spacing: 12.0,
                cave_depth: 8.0,
                ..usual
            });
        }
    };
    let scale = if rng.u8(..4) == 0 { offset(rng) * 0.5 + 1.0 } else { DVec3::ONE };
    shape(form, random_pose(rng, 6.0) * DAffine3::from_scale(scale))
}

fn cube(half_side: f64) -> Region {
    Region::about(DVec3::ZERO, DVec3::splat(half_side))
}

fn design(field: Arc<dyn Field>, extractor: Extractor, bounds: Option<Region>) -> Design {
    Design::new(field, extractor, 1.0, bounds).unwrap()
}

/// The eight finest chunks round the origin, with their corners.
fn central_meshes(design: &Design) -> Vec<(DVec3, Mesh)> {
    let keys = (0..8).map(|number| Key { level: 0, at: -(IVec3::new(number, number >> 1, number >> 2) & 1) });
    keys.filter_map(|key| Some((key.region(1.0).low, design.mesh_chunk(key, Seams::NONE, Mesh::clone).unwrap()?)))
        .collect()
}

fn triangles_of<'a>(meshes: impl IntoIterator<Item = &'a (DVec3, Mesh)>) -> Vec<Triangle> {
    let placed =
        |(corner, mesh): &'a (DVec3, Mesh)| mesh.triangles().map(|corners| corners.map(|at| *corner + at.as_dvec3()));
    meshes.into_iter().flat_map(placed).collect()
}

fn exactly(point: DVec3) -> [u64; 3] {
    (point + 0.0).to_array().map(f64::to_bits)
}

/// Edges that are not run as often one way as the other. Vertices must meet to the last bit.
fn open_edges(triangles: &[Triangle]) -> usize {
    let mut balance = HashMap::<_, i32, rustc_hash::FxBuildHasher>::default();
    for corners in triangles.iter().map(|corners| corners.map(|corner| exactly(corner).map(u64::swap_bytes))) {
        for (a, b) in (0..3).map(|side| (corners[side], corners[(side + 1) % 3])) {
            *balance.entry((a.min(b), a.max(b))).or_default() += if a < b { 1 } else { -1 };
        }
    }
    balance.values().filter(|&&count| count != 0).count()
}

/// Positive if the triangles are clockwise from outside.
fn enclosed(triangles: &[Triangle]) -> f64 {
    triangles.iter().map(|[a, b, c]| a.dot(c.cross(*b)) / 6.0).sum()
}

fn sorted(triangles: &[Triangle]) -> Vec<[[u64; 3]; 3]> {
    let mut list: Vec<_> = triangles.iter().map(|corners| corners.map(exactly)).collect();
    list.sort_unstable();
    list
}
