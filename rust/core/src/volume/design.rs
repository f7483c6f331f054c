//! What a volume's ground is: a field, and how it is meshed.

use std::sync::Arc;

use super::{Key, Region};
use crate::Error;
use crate::meshing::MOST_SUBGRID_SAMPLES;
use crate::meshing::Seams;
use crate::sdf::{Clipped, Field, agree};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Extractor {
    #[default]
    MarchingCubes,
    SurfaceNets,
    DualContouring,
    /// With this many samples along each edge.
    Subgrid(usize),
    Blocks,
}

impl Extractor {
    /// Whether distant chunks can be coarser.
    pub fn has_levels(self) -> bool {
        matches!(self, Extractor::MarchingCubes | Extractor::SurfaceNets)
    }

    /// How many cells a block's triangles may reach outside it.
    pub(super) fn overhang(self) -> f64 {
        match self {
            Extractor::SurfaceNets | Extractor::Subgrid(_) => 1.0,
            Extractor::DualContouring => 2.0,
            _ => 0.0,
        }
    }

    /// How many cells outside a block the field is read: the rim or the probes, and a little for gradients and matter.
    fn margin(self, has_seams: bool) -> f64 {
        match self {
            Extractor::DualContouring => 3.75,
            Extractor::Subgrid(_) => 2.125,
            _ => 1.125 + f64::from(u8::from(has_seams)),
        }
    }

    /// Leaves out seams that make no difference to the mesh.
    pub(super) fn seams_among(self, seams: Seams) -> Seams {
        if self == Extractor::MarchingCubes { seams.faces() } else { seams }
    }
}

/// Cheap to clone. Its queries work from any thread that its field allows.
#[derive(Clone)]
pub struct Design {
    /// Already clipped to the bounds.
    pub(super) field: Arc<dyn Field>,
    pub(super) extractor: Extractor,
    pub(super) cell_size: f64,
    pub(super) bounds: Option<Region>,
}

impl Design {
    /// Solid ends at the `bounds`, closed. With none, it goes on for 2²⁹ cells each way.
    pub fn new(
        field: Arc<dyn Field>,
        extractor: Extractor,
        cell_size: f64,
        bounds: Option<Region>,
    ) -> Result<Design, Error> {
        if !(1e-3..=1e4).contains(&cell_size) {
            return Err(Error::invalid_argument(format!(
                "the cell size must be from 0.001 to 10000 m, not {cell_size}"
            )));
        }
        if matches!(extractor, Extractor::Subgrid(samples) if !(1..=MOST_SUBGRID_SAMPLES).contains(&samples)) {
            return Err(Error::invalid_argument(format!("subgrid samples must be from 1 to {MOST_SUBGRID_SAMPLES}")));
        }
        let field = match bounds {
            Some(bounds) if bounds.is_empty() || !bounds.half_size().is_finite() => {
                return Err(Error::invalid_argument("the bounds must be finite, with no negative size"));
            }
            Some(bounds) => Arc::new(Clipped::new(field, bounds, cell_size)),
            None => field,
        };
        Ok(Design { field, extractor, cell_size, bounds })
    }

    /// Meshed and bounded alike.
    pub fn with_field(&self, field: Arc<dyn Field>) -> Design {
        Design::new(field, self.extractor, self.cell_size, self.bounds).expect("these have been checked")
    }

    pub fn cell_size(&self) -> f64 {
        self.cell_size
    }

    pub fn bounds(&self) -> Option<Region> {
        self.bounds
    }

    /// Whether workers may mesh and query it.
    pub fn is_thread_safe(&self) -> bool {
        self.field.nature().is_thread_safe
    }

    /// A view that suits the extractor, in metres.
    pub fn usual_view_distance(&self, lod_enabled: bool) -> f64 {
        self.cell_size
            * match self.extractor {
                extractor if lod_enabled && extractor.has_levels() => 2048.0,
                Extractor::Subgrid(_) => 96.0,
                _ => 192.0,
            }
    }

    /// False only if the cells in `region` surely have no triangles, at any level.
    pub fn may_have_surface(&self, region: &Region) -> bool {
        self.field.span(&region.grown(self.cell_size)).may_be_zero()
    }

    pub(super) fn has_lattice_of(&self, other: &Design) -> bool {
        (self.extractor, self.cell_size) == (other.extractor, other.cell_size)
    }

    /// Whether the finest cells in `region` surely have the same triangles in both designs.
    pub fn agrees_in(&self, other: &Design, region: &Region) -> bool {
        self.agrees(other, region, self.cell_size, false)
    }

    /// Holds all of the finest triangles that differ between two designs.
    pub fn difference(&self, other: &Design) -> Region {
        const MOST_BOXES: usize = 64;
        let is_open = |region: &Region| !self.agrees_in(other, region);
        let mut open: Vec<Region> = [self.extent().joined(&other.extent())].into_iter().filter(is_open).collect();
        while open.len() <= MOST_BOXES
            && open.first().is_some_and(|first| first.half_size().max_element() > self.cell_size)
        {
            open = open.iter().flat_map(Region::eighths).filter(is_open).collect();
        }
        let all = open.iter().fold(Region::NOWHERE, |all, region| all.joined(region));
        all.grown(self.extractor.overhang() * self.cell_size)
    }

    /// Whether the triangles near `region` may depend on the field in `changed`.
    pub fn reads(&self, region: &Region, changed: &Region) -> bool {
        self.sampled(region, self.cell_size, false).touches(changed)
    }

    pub(super) fn agrees_on(&self, other: &Design, key: Key, seams: Seams) -> bool {
        self.agrees(other, &key.region(self.cell_size), key.spacing(self.cell_size), seams != Seams::NONE)
    }

    fn agrees(&self, other: &Design, region: &Region, spacing: f64, has_seams: bool) -> bool {
        // A sample shapes a mesh only within this distance of a crossing.
        let reach = spacing * if has_seams { 4.0 } else { 3.0 };
        let band = reach * self.field.nature().slope.max(other.field.nature().slope);
        self.has_lattice_of(other) && agree(&self.field, &other.field, &self.sampled(region, spacing, has_seams), band)
    }

    /// Where the field is read to mesh a chunk.
    pub(super) fn sampled_for(&self, key: Key, seams: Seams) -> Region {
        self.sampled(&key.region(self.cell_size), key.spacing(self.cell_size), seams != Seams::NONE)
    }

    fn sampled(&self, region: &Region, spacing: f64, has_seams: bool) -> Region {
        region.grown(spacing * self.extractor.margin(has_seams))
    }
}
