//! What an async builder is handed, and answers.

use std::sync::Arc;

use celestial_core::planet::source::deferred::{Baker, Request};
use godot::prelude::*;

use super::ASYNC_METHOD;
use super::sampler::{pack, readings_of};
use crate::script::Caller;
use crate::util::complaint::Complaint;

pub struct ScriptBaker {
    pub caller: Caller,
    pub complaint: Arc<Complaint>,
}

impl Baker for ScriptBaker {
    fn begin(&self, requests: Vec<Request>) {
        let requests: Array<_> =
            requests.into_iter().map(|request| CelestialBakeRequest::wrap(request, &self.complaint)).collect();
        if let Err(failure) = self.caller.enter(|| self.caller.call(ASYNC_METHOD, vslice![requests])) {
            self.complaint.make(&failure);
        }
    }
}

/// One chunk that an async `CelestialBuilder` is asked for.
///
/// Answer it with `submit` or `fail`, from any thread and at any time. Keep it until then: one that is
/// dropped unanswered has failed.
#[derive(GodotClass)]
#[class(base = RefCounted, no_init, tool)]
pub struct CelestialBakeRequest {
    /// Unit directions in the planet's frame, `size` by `size`, row by row. They cover the chunk, with a rim.
    #[var(no_set)]
    dirs: PackedVector3Array,
    /// Directions along an edge.
    #[var(no_set)]
    size: i64,
    /// The chunk's level. 0 is one of the cube's six faces.
    #[var(no_set)]
    depth: i64,
    /// Metres between samples, about.
    #[var(no_set)]
    spacing: f64,
    /// The planet's radius.
    #[var(no_set)]
    radius: f64,
    request: Request,
    complaint: Arc<Complaint>,
}

impl CelestialBakeRequest {
    fn wrap(request: Request, complaint: &Arc<Complaint>) -> Gd<Self> {
        let net = &request.net;
        Gd::from_object(Self {
            dirs: pack(&net.directions),
            size: net.size as i64,
            depth: net.patch.key.depth().into(),
            spacing: net.spacing(),
            radius: net.patch.lattice.radius,
            request,
            complaint: complaint.clone(),
        })
    }
}

#[godot_api]
impl CelestialBakeRequest {
    /// Hands over a height for each of `dirs`, in metres above the radius. Colours and normals that are left
    /// out are derived. Submitting again refines the chunk. Returns false if it is stale or malformed.
    #[func]
    fn submit(
        &self,
        heights: PackedFloat32Array,
        #[opt(default = &PackedColorArray::new())] colors: PackedColorArray,
        #[opt(default = &PackedVector3Array::new())] normals: PackedVector3Array,
    ) -> bool {
        let submitted = self.request.submit(&readings_of(&heights, &colors, &normals));
        submitted.inspect_err(|failure| self.complaint.make(failure)).unwrap_or(false)
    }

    /// Gives up on the chunk. The coarser ground stays, and the first such `message` is reported.
    #[func]
    fn fail(&self, message: GString) {
        self.request.fail(&message.to_string());
    }

    /// Whether the chunk is no longer wanted, or the parameters have changed. Work on it can stop.
    #[func]
    fn is_cancelled(&self) -> bool {
        self.request.is_cancelled()
    }
}
