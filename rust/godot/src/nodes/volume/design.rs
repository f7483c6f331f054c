//! From a volume's properties to what the core and the physics are told.

use std::sync::Arc;

use celestial_core::math::Region;
use celestial_core::volume::{CHUNK_CELLS, Design, Extractor, SolidVolume, Tuning};
use godot::prelude::*;

use super::CelestialVolume;
use crate::nodes::common::{defaults, may_handle};
use crate::resources::field::{CelestialNoiseField, Watch, field_of, looks_of, refreshed_region, void};
use crate::util::convert::to_region;
use crate::util::warnings;

const GIBIBYTE: f64 = (1u64 << 30) as f64;

#[godot_api(secondary)]
impl CelestialVolume {
    #[func(gd_self)]
    fn _on_field_changed(mut this: Gd<Self>) {
        if may_handle(&this, "_on_field_changed") {
            match refreshed_region() {
                Some(region) => this.bind_mut().refresh(region),
                None => this.bind_mut().redesign(),
            }
        }
    }
}

impl CelestialVolume {
    pub(super) fn field_or_default(&self) -> Option<Gd<Resource>> {
        defaults::or_new(&self.field, self.field_is_cleared, || CelestialNoiseField::new_gd().upcast())
    }

    /// What queries and colliders see. The picture follows it.
    pub(super) fn design(&self) -> Design {
        let current = self.registration.shared.design.lock().clone();
        current.unwrap_or_else(|| self.registration.shared.design.lock().insert(self.new_design()).clone())
    }

    /// A field that cannot be made is air, and the volume says why in its next frame, or when asked.
    fn new_design(&self) -> Design {
        let field = field_of(self.field_or_default()).unwrap_or_else(|problem| {
            self.registration.shared.complaint.postpone(problem);
            void()
        });
        let extractor = match self.extractor {
            Self::EXTRACTOR_MARCHING_CUBES => Extractor::MarchingCubes,
            Self::EXTRACTOR_SURFACE_NETS => Extractor::SurfaceNets,
            Self::EXTRACTOR_DUAL_CONTOURING => Extractor::DualContouring,
            Self::EXTRACTOR_SUBGRID => Extractor::Subgrid(self.subgrid_samples as usize),
            _ => Extractor::Blocks,
        };
        let bounds = to_region(self.bounds).filter(|bounds| bounds.half_size().min_element() > 0.0);
        Design::new(self.sculpt(field), extractor, self.cell_size, bounds).expect("the setters keep these in range")
    }

    pub(super) fn tuning(&self) -> Tuning {
        Tuning {
            view_distance: self.view_distance,
            lod_enabled: self.lod_enabled,
            detail: 1.0 / (self.screen_error * CHUNK_CELLS as f64),
            budget_bytes: (self.vram_budget_gib * GIBIBYTE) as usize,
            frame_budget: self.frame_budget(),
            ..Tuning::default()
        }
    }

    /// The field or its meshing has changed.
    pub(super) fn redesign(&mut self) {
        self.registration.shared.complaint.reset();
        let design = self.new_design();
        let old = self.registration.shared.design.lock().replace(design.clone());
        self.watch = Watch::of(self.field.clone());
        if let Some(running) = &mut self.running {
            running.redesign(design.clone(), looks_of(self.field.clone()));
            self.post_ground(move |cells| old.as_ref().is_none_or(|old| !design.agrees_in(old, cells)));
        }
        warnings::refresh(&self.base());
    }

    /// The same field has new values in `region`.
    pub(super) fn refresh(&mut self, region: Region) {
        let (region, design) = (self.resample_edits(region), self.design());
        if let Some(running) = &mut self.running {
            running.refresh(&region);
            self.post_ground(move |cells| design.reads(cells, &region));
        }
    }

    pub(super) fn retune(&mut self) {
        self.running.iter_mut().for_each(|running| running.is_settled = false);
        self.post_settings();
    }

    pub(super) fn post_settings(&self) {
        self.registration.shared.collision.set_settings(self.collision_settings());
    }

    /// `has_changed` says whether the cells in a region may have other triangles than before.
    pub(super) fn post_ground(&self, has_changed: impl Fn(&Region) -> bool + Send + 'static) {
        let (design, complaint) = (self.design(), self.registration.shared.complaint.clone());
        let solid =
            SolidVolume { design: design.clone(), on_failure: Box::new(move |failure| complaint.make(failure)) };
        let change = move |centre, radius| has_changed(&SolidVolume::patches_around(&design, centre, radius));
        self.registration.shared.collision.set_ground(Arc::new(solid), change);
    }
}
