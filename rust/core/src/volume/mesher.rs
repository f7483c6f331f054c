//! From a field to a mesh, with buffers that each thread keeps.

use std::cell::Cell;

use super::{Design, Extractor, Key};
use crate::Error;
use crate::meshing::{Block, Blocks, DualContouring, MarchingCubes, Mesh, Seams, Subgrid, SurfaceNets};
use crate::sdf::{Grid, Matter};

/// Matter is read this many cells under a vertex.
const DEPTH: f32 = 1.0 / 16.0;

#[derive(Default)]
struct Mesher {
    block: Block,
    marching_cubes: MarchingCubes,
    surface_nets: SurfaceNets,
    dual_contouring: DualContouring,
    subgrid: Subgrid,
    blocks: Blocks,
    mesh: Mesh,
}

thread_local! {
    /// Taken out while in use, since a script's field may itself query a volume.
    static MESHER: Cell<Option<Box<Mesher>>> = const { Cell::new(None) };
}

impl Design {
    /// Lends `read` the mesh of the cells of `lattice`, in cells. Only blocks come painted.
    pub(super) fn with_mesh<T>(
        &self,
        lattice: &Grid,
        seams: Seams,
        read: impl FnOnce(&mut Mesh) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut mesher = MESHER.take().unwrap_or_default();
        let result = self.extract(&mut mesher, lattice, seams).and_then(|()| read(&mut mesher.mesh));
        MESHER.set(Some(mesher));
        result
    }

    fn extract(&self, mesher: &mut Mesher, lattice: &Grid, seams: Seams) -> Result<(), Error> {
        let (field, block, mesh) = (&*self.field, &mut mesher.block, &mut mesher.mesh);
        match self.extractor {
            Extractor::MarchingCubes => {
                block.sample(field, lattice, MarchingCubes::rim(seams))?;
                mesher.marching_cubes.extract(block, seams, mesh);
            }
            Extractor::SurfaceNets => {
                block.sample(field, lattice, SurfaceNets::rim(seams))?;
                mesher.surface_nets.extract(block, seams, mesh);
            }
            Extractor::DualContouring => {
                block.sample(field, lattice, DualContouring::RIM)?;
                mesher.dual_contouring.extract(block, field, lattice, mesh)?;
            }
            Extractor::Subgrid(samples) => mesher.subgrid.extract(field, lattice, samples, mesh)?,
            Extractor::Blocks => mesher.blocks.extract(field, lattice, mesh)?,
        }
        Ok(())
    }

    /// Lends `read` a chunk's painted mesh, in its own cells. It has no triangles only where the seams swallow
    /// them. Gives `None` if it would have none whatever its seams.
    pub fn mesh_chunk<T>(&self, key: Key, seams: Seams, read: impl FnOnce(&Mesh) -> T) -> Result<Option<T>, Error> {
        let lattice = key.lattice(self.cell_size);
        self.with_mesh(&lattice, seams, |mesh| {
            if mesh.positions.is_empty() || (mesh.indices.is_empty() && seams == Seams::NONE) {
                return Ok(None);
            }
            self.paint(&lattice, mesh)?;
            Ok(Some(read(mesh)))
        })
    }

    pub(super) fn paint(&self, lattice: &Grid, mesh: &mut Mesh) -> Result<(), Error> {
        if mesh.colors.len() == mesh.positions.len() {
            return Ok(());
        } else if let Some(matter) = self.field.nature().matter {
            mesh.paint(matter, 1.0, mesh.positions.len());
            return Ok(());
        }
        let under = mesh.positions.iter().zip(&mesh.normals);
        let points: Vec<_> =
            under.map(|(&at, &normal)| lattice.locate(at) - (normal * DEPTH).as_dvec3() * lattice.spacing).collect();
        let mut matter = vec![Matter::default(); points.len()];
        self.field.matter(&points, &mut matter)?;
        matter.into_iter().for_each(|matter| mesh.paint(matter, 1.0, 1));
        Ok(())
    }
}
