//! A sampled chunk of terrain, as a field for us and for each peer.

use celestial_core::Error;
use celestial_core::meshing::Seams;
use celestial_core::sdf::{Field, Grid, Nature, Terrain, TerrainSettings};
use celestial_core::volume::{Design, Extractor, Key};
use glam::{DVec3, I64Vec3, IVec3, Vec3};
use transvoxel::prelude::Block;
use transvoxel::structs::voxel_index::VoxelIndex;
use transvoxel::traits::voxel_block::VoxelBlock;

pub const LATTICE: Grid = Grid { first: I64Vec3::ZERO, shift: DVec3::ZERO, size: [32; 3], spacing: 1.0 };
/// Samples run from -1 to 34.
const SIDE: usize = 36;

pub struct Chunk {
    values: Vec<f32>,
    block: Block<f32>,
}

impl Chunk {
    /// The first eight along a line that are riddled with caves, at some 9,000 triangles each.
    pub fn eight() -> Vec<Chunk> {
        let terrain =
            || Terrain::new(TerrainSettings { cave_spacing: 24.0, cave_radius: 5.0, ..Default::default() }).unwrap();
        let design = Design::new(std::sync::Arc::new(terrain()), Extractor::SurfaceNets, 1.0, None).unwrap();
        let keys = (0..).map(|x| Key { level: 0, at: IVec3::new(x, -1, 0) });
        let is_busy =
            |&key: &Key| design.mesh_chunk(key, Seams::NONE, |mesh| mesh.triangle_count()).unwrap() > Some(7000);
        let sample = |key: Key| {
            let mut values = vec![0.0; SIDE.pow(3)];
            terrain()
                .sample(&Grid { first: key.at.as_i64vec3() * 32 - 1, size: [SIDE; 3], ..LATTICE }, &mut values)
                .unwrap();
            Chunk { values, block: Block::new([0.0; 3], 32.0, 32) }
        };
        keys.filter(is_busy).take(8).map(sample).collect()
    }

    /// The 34³ samples from -1 on.
    pub fn padded(&self) -> Vec<f32> {
        let mut values = vec![0.0; 34 * 34 * 34];
        Field::sample(self, &Grid { first: I64Vec3::NEG_ONE, size: [34; 3], ..LATTICE }, &mut values).unwrap();
        values
    }

    #[inline]
    fn offset(at: IVec3) -> usize {
        (at + 1).dot(IVec3::new(1, SIDE as i32, (SIDE * SIDE) as i32)) as usize
    }

    /// The value and gradient, by trilinear interpolation.
    #[inline(always)]
    fn interpolate(&self, point: Vec3) -> (f32, Vec3) {
        let cell = point.floor().max(Vec3::NEG_ONE);
        let (t, near) = (point - cell, &self.values[Self::offset(cell.as_ivec3())..][..SIDE * SIDE + SIDE + 2]);
        let lerp = |a: f32, b: f32, share: f32| a + (b - a) * share;
        let rows = [0, SIDE, SIDE * SIDE, SIDE * SIDE + SIDE];
        let [a, b, c, d] = rows.map(|row| lerp(near[row], near[row + 1], t.x));
        let [e, f, g, h] = rows.map(|row| near[row + 1] - near[row]);
        let (front, back) = (lerp(a, b, t.y), lerp(c, d, t.y));
        let gradient = Vec3::new(lerp(lerp(e, f, t.y), lerp(g, h, t.y), t.z), lerp(b - a, d - c, t.z), back - front);
        (lerp(front, back, t.z), gradient)
    }
}

impl Field for Chunk {
    fn nature(&self) -> Nature {
        // Like the terrain that it was sampled from, it has no wires.
        Nature {
            slope: f64::INFINITY,
            matter: Some(Default::default()),
            is_thread_safe: true,
            rounds_points: true,
            has_wires: false,
        }
    }

    fn distances(&self, points: &[DVec3], distances: &mut [f32]) -> Result<(), Error> {
        distances.iter_mut().zip(points).for_each(|(distance, point)| *distance = self.interpolate(point.as_vec3()).0);
        Ok(())
    }

    fn sample(&self, grid: &Grid, distances: &mut [f32]) -> Result<(), Error> {
        if grid.shift != DVec3::ZERO {
            grid.visit(|index, point| distances[index] = self.interpolate(point.as_vec3()).0);
            return Ok(());
        }
        for (index, row) in distances.chunks_mut(grid.size[0]).enumerate() {
            let first =
                grid.first.as_ivec3() + IVec3::new(0, (index % grid.size[1]) as i32, (index / grid.size[1]) as i32);
            row.copy_from_slice(&self.values[Self::offset(first)..][..row.len()]);
        }
        Ok(())
    }

    fn gradients(&self, points: &[DVec3], _: &[f32], _: f64, gradients: &mut [Vec3]) -> Result<(), Error> {
        gradients.iter_mut().zip(points).for_each(|(gradient, point)| *gradient = self.interpolate(point.as_vec3()).1);
        Ok(())
    }
}

impl isomesh::Sdf for Chunk {
    type Scalar = f32;

    #[inline]
    fn sample(&self, point: [f32; 3]) -> f32 {
        self.interpolate(point.into()).0
    }

    #[inline]
    fn gradient(&self, point: [f32; 3]) -> [f32; 3] {
        self.interpolate(point.into()).1.into()
    }
}

/// For a peer that samples only at the lattice's points, and so need not pay to interpolate.
pub struct OnLattice<'a>(pub &'a Chunk);

impl isomesh::Sdf for OnLattice<'_> {
    type Scalar = f32;

    #[inline]
    fn sample(&self, point: [f32; 3]) -> f32 {
        self.0.values[Chunk::offset(Vec3::from(point).as_ivec3())]
    }

    #[inline]
    fn gradient(&self, point: [f32; 3]) -> [f32; 3] {
        self.0.gradient(point)
    }
}

impl VoxelBlock<f32, f32> for Chunk {
    fn block(&self) -> &Block<f32> {
        &self.block
    }

    #[inline]
    fn get(&self, VoxelIndex { x, y, z }: VoxelIndex) -> f32 {
        -self.values[Self::offset(IVec3::new(x as i32, y as i32, z as i32))]
    }
}
