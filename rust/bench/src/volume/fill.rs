//! From the default field to meshes, for a region of 512 by 128 by 512 cells.

use std::hint::black_box;
use std::sync::Arc;

use celestial_core::meshing::Seams;
use celestial_core::sdf::{Terrain, TerrainSettings};
use celestial_core::volume::{Design, Extractor, Key};
use fast_surface_nets::SurfaceNetsBuffer;
use glam::IVec3;
use quick_noise::{Fbm, Grid, Perlin};

use super::{compare, peer_surface_nets};

const SIDE: usize = 34;
/// Brings the peer's noise to the spread of ours, so that both mesh about as much surface.
const SPREAD: f32 = 1.4;

fn chunks() -> impl Iterator<Item = IVec3> {
    (0..16).flat_map(|z| (-2..2).flat_map(move |y| (0..16).map(move |x| IVec3::new(x, y, z))))
}

/// The same recipe as ours, on quick-noise's grids.
struct Peer {
    settings: TerrainSettings,
    noises: [Vec<f32>; 3],
    buffer: SurfaceNetsBuffer,
}

impl Peer {
    fn mesh(&mut self, chunk: IVec3) -> usize {
        let TerrainSettings { relief, hill_size, octaves, cave_radius, cave_spacing, cave_depth, .. } = self.settings;
        let first = (chunk * 32 - 1).as_dvec3();
        let grid = Grid::<3>::new(SIDE, SIDE, SIDE).sample_position(first.x, first.y, first.z);
        let caves = (1, cave_spacing, cave_spacing);
        for (seed, (octaves, size, amplitude)) in [(octaves, hill_size, relief), caves, caves].into_iter().enumerate() {
            grid.builder::<Fbm, Perlin>()
                .seed(seed as i64)
                .octaves(octaves as usize)
                .frequency(size.recip() as _)
                .normalization(false)
                .amplitude(amplitude as f32 * SPREAD)
                .fill(self.noises[seed].as_mut_slice());
        }
        let [ground, a, b] = &mut self.noises;
        let altitudes: [f32; SIDE * SIDE] = std::array::from_fn(|index| first.y as f32 + (index / SIDE) as f32);
        for ((ground, a), b) in ground.chunks_mut(SIDE * SIDE).zip(a.chunks(SIDE * SIDE)).zip(b.chunks(SIDE * SIDE)) {
            for (((ground, a), b), altitude) in ground.iter_mut().zip(a).zip(b).zip(&altitudes) {
                let solid = *ground + altitude;
                let taper = ((solid + cave_depth as f32) * 0.5).min(0.0);
                let (tunnel, lip) = (taper + cave_radius as f32 - (a * a + b * b).sqrt(), cave_radius as f32 * 0.75);
                let overlap = (lip - (solid - tunnel).abs()).max(0.0);
                *ground = solid.max(tunnel) + overlap * overlap * (0.25 / lip);
            }
        }
        peer_surface_nets(ground, &mut self.buffer)
    }
}

pub fn fill() {
    let settings = TerrainSettings::default();
    let design = Design::new(Arc::new(Terrain::new(settings).unwrap()), Extractor::SurfaceNets, 1.0, None).unwrap();
    let ours = |_| {
        let keys = chunks().map(|at| Key { level: 0, at }).filter(|key| design.may_have_surface(&key.region(1.0)));
        keys.filter_map(|key| black_box(design.mesh_chunk(key, Seams::NONE, Clone::clone).unwrap()))
            .map(|mesh| mesh.triangle_count())
            .sum()
    };
    let mut peer = Peer { settings, noises: [(); 3].map(|_| vec![0.0; SIDE.pow(3)]), buffer: Default::default() };
    let theirs = |_| chunks().map(|chunk| peer.mesh(chunk)).sum();
    compare(["volume_fill", "quick-noise with fast-surface-nets"], 4.0, 1, ours, theirs);
}
