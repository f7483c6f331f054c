//! The extractors against their peers, on 32³ chunks of cave terrain, with normals.

mod chunk;
mod fill;
mod flight;

use std::collections::BTreeSet;
use std::hint::black_box;

use celestial_core::meshing::{
    Block, DualContouring, Greedy, MarchingCubes, Mesh, Rim, Seams, Subgrid, SurfaceNets, Voxels,
};
use chunk::{Chunk, LATTICE, OnLattice};
use fast_surface_nets::SurfaceNetsBuffer;
use fast_surface_nets::ndshape::ConstShape3u32;
pub use fill::fill;
pub use flight::flight;
use isomesh::{ConstShape3, MeshBuffer};
use transvoxel::prelude::{BlockStarView, GenericMeshBuilder};

use crate::race::{race, report_ratio};

fn blocks_of(chunks: &[Chunk], rim: Rim) -> Vec<Block> {
    let sample = |chunk: &Chunk| {
        let mut block = Block::default();
        block.sample(chunk, &LATTICE, rim).unwrap();
        block
    };
    chunks.iter().map(sample).collect()
}

/// Races two ways to mesh each of `count` chunks, which return how many faces they made.
fn compare(
    [job, peer]: [&str; 2],
    target: f64,
    count: usize,
    mut ours: impl FnMut(usize) -> usize,
    mut theirs: impl FnMut(usize) -> usize,
) {
    let mut faces = [0; 2];
    let [our_faces, their_faces] = &mut faces;
    let times = race([&mut || *our_faces = (0..count).map(|index| black_box(ours(index))).sum(), &mut || {
        *their_faces = (0..count).map(|index| black_box(theirs(index))).sum()
    }]);
    println!("{job}: {} faces, and {} from {peer}", faces[0] / count, faces[1] / count);
    report_ratio(job, peer, times.map(|time| time / count as f64), Some(target));
}

fn peer_surface_nets(samples: &[f32], buffer: &mut SurfaceNetsBuffer) -> usize {
    fast_surface_nets::surface_nets(samples, &ConstShape3u32::<34, 34, 34>, [0; 3], [33; 3], buffer);
    black_box(buffer).indices.len() / 3
}

pub fn surface_nets() {
    let chunks = Chunk::eight();
    let mut blocks = blocks_of(&chunks, SurfaceNets::rim(Seams::NONE));
    let arrays: Vec<Vec<f32>> = chunks.iter().map(Chunk::padded).collect();
    let (mut extractor, mut mesh, mut buffer) = (SurfaceNets::default(), Mesh::default(), Default::default());
    let ours = |index: usize| {
        blocks[index].read_signs();
        extractor.extract(&blocks[index], Seams::NONE, &mut mesh);
        black_box(&mesh).triangle_count()
    };
    let theirs = |index: usize| peer_surface_nets(&arrays[index], &mut buffer);
    compare(["surface_nets", "fast-surface-nets"], 4.0, chunks.len(), ours, theirs);
}

/// One row for each peer, so both must be beaten.
pub fn marching_cubes() {
    let chunks = Chunk::eight();
    let mut blocks = blocks_of(&chunks, MarchingCubes::rim(Seams::NONE));
    let (mut extractor, mut mesh) = (MarchingCubes::default(), Mesh::default());
    let mut ours = |index: usize| {
        blocks[index].read_signs();
        extractor.extract(&blocks[index], Seams::NONE, &mut mesh);
        black_box(&mesh).triangle_count()
    };
    let theirs = |index: usize| {
        let view = BlockStarView::<f32, f32, &Chunk, &Chunk>::new_simple(&chunks[index]);
        black_box(transvoxel::prelude::extract(&view, 0.0, GenericMeshBuilder::new()).build()).num_tris()
    };
    compare(["marching_cubes", "transvoxel"], 4.0, chunks.len(), &mut ours, theirs);

    let (mut peer, mut buffer) = (isomesh::marching_cubes::MarchingCubes::<f32>::new(), MeshBuffer::new());
    let theirs = |index: usize| {
        buffer.reset();
        peer.extract(&OnLattice(&chunks[index]), &ConstShape3::<33, 33, 33>, [0.0; 3], 1.0, &mut buffer).unwrap();
        black_box(&buffer).indices.len() / 3
    };
    compare(["marching_cubes", "isomesh"], 4.0, chunks.len(), ours, theirs);
}

/// Both sides sample the same interpolated field, and get its exact gradient.
pub fn dual_contouring() {
    let chunks = Chunk::eight();
    let (mut extractor, mut block, mut mesh) = (DualContouring::default(), Block::default(), Mesh::default());
    let ours = |index: usize| {
        block.sample(&chunks[index], &LATTICE, DualContouring::RIM).unwrap();
        extractor.extract(&block, &chunks[index], &LATTICE, &mut mesh).unwrap();
        black_box(&mesh).triangle_count()
    };
    let (mut peer, mut buffer) = (isomesh::dual_contouring::DualContouring::<f32>::new(), MeshBuffer::new());
    let theirs = |index: usize| {
        buffer.reset();
        peer.extract(&chunks[index], &ConstShape3::<34, 34, 34>, [-1.0; 3], 1.0, &mut buffer).unwrap();
        black_box(&buffer).indices.len() / 3
    };
    compare(["dual_contouring", "isomesh"], 10.0, chunks.len(), ours, theirs);
}

/// One chunk, as the peer takes a tenth of a second over it.
pub fn subgrid() {
    let chunk = &Chunk::eight()[0];
    for (job, samples) in [("subgrid_1_sample", 1), ("subgrid", 4)] {
        let (mut extractor, mut mesh) = (Subgrid::default(), Mesh::default());
        let ours = |_| {
            extractor.extract(chunk, &LATTICE, samples, &mut mesh).unwrap();
            black_box(&mesh).triangle_count()
        };
        let mut peer = isomesh::subgrid::extract::SubgridMarchingTetrahedra::<f32>::new(samples as u32).unwrap();
        let mut buffer = MeshBuffer::new();
        let theirs = |_| {
            buffer.reset();
            peer.extract(chunk, &ConstShape3::<33, 33, 33>, [0.0; 3], 1.0, &mut buffer).unwrap();
            black_box(&buffer).indices.len() / 3
        };
        compare([job, "isomesh"], 10.0, 1, ours, theirs);
    }
}

/// From 34³ block types to quads, with no occlusion.
pub fn blocks() {
    for (job, types) in [("blocks", 1), ("blocks_3_types", 3)] {
        let voxels_of = |chunk: &Chunk| {
            let mut voxels = Voxels::default();
            for (kind, distance) in voxels.kinds.iter_mut().zip(chunk.padded()) {
                *kind = if distance < 0.0 { 1 + (-distance * 2.0) as u16 % types } else { 0 };
            }
            voxels
        };
        let chunks: Vec<Voxels> = Chunk::eight().iter().map(voxels_of).collect();
        let (mut greedy, mut quads) = (Greedy::default(), Vec::new());
        let ours = |index: usize| {
            greedy.merge(&chunks[index], false, &mut quads);
            black_box(&quads).len()
        };
        let (mut peer, transparent) = (binary_greedy_meshing::Mesher::<32>::new(), BTreeSet::new());
        let theirs = |index: usize| {
            peer.clear();
            peer.mesh(&chunks[index].kinds[..], &transparent);
            black_box(&peer).quads.iter().map(Vec::len).sum()
        };
        compare([job, "binary-greedy-meshing"], 3.0, chunks.len(), ours, theirs);
    }
}
