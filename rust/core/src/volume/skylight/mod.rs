//! How much of the sky reaches the air around the eye, which is what makes a cave dark.
//!
//! It is kept apart from the meshes, in nested cubes of samples. Light baked into vertices would tie
//! every chunk to all of the ground above it, and one dig would remesh them all.

mod cascade;

use std::sync::{Arc, Weak};

use glam::DVec3;
use parking_lot::Mutex;

use super::{Design, Region};
use crate::task::Jobs;
pub use cascade::{Cascade, SKY_SAMPLES};
use cascade::{Draft, RATIO};

pub const CASCADES: usize = 3;

/// Coarsest first.
type Cascades = Vec<Arc<Cascade>>;
/// Holds a survey's cascades once it is done. They are too few if the field failed.
type Outbox = Mutex<Option<Cascades>>;

struct Survey {
    design: Design,
    eye: DVec3,
    done: Cascades,
    draft: Option<Draft>,
    outbox: Weak<Outbox>,
    jobs: Weak<Jobs>,
}

fn spacing_of(design: &Design, index: usize) -> f64 {
    design.cell_size * (RATIO as f64).powi((CASCADES - 1 - index) as i32)
}

impl Survey {
    fn queue(self) {
        let (Some(jobs), is_thread_safe) = (self.jobs.upgrade(), self.design.is_thread_safe()) else { return };
        jobs.push(move || self.work());
        if is_thread_safe {
            jobs.wake_workers();
        }
    }

    /// On the main thread, a job samples no more than a chunk's does.
    fn work(mut self) {
        while let Some(outbox) = self.outbox.upgrade() {
            let draft = self.draft.take();
            let mut draft = draft.unwrap_or_else(|| Draft::new(self.eye, spacing_of(&self.design, self.done.len())));
            let result = draft.sample_slab(&*self.design.field);
            match result {
                Ok(true) => self.done.push(Arc::new(draft.light(self.done.last().map(Arc::as_ref)))),
                _ => self.draft = Some(draft),
            }
            // The chunks report a failure.
            if result.is_err() || self.done.len() == CASCADES {
                return *outbox.lock() = Some(self.done);
            } else if !self.design.is_thread_safe() {
                return self.queue();
            }
        }
    }
}

/// A survey always runs to its end, so ground that changes in every frame is still lit.
#[derive(Default)]
pub struct Skylight {
    cascades: Cascades,
    /// The survey under way, and the queue that it is in.
    survey: Option<(Arc<Outbox>, Weak<Jobs>)>,
    is_stale: bool,
    /// Where the last survey was made from.
    eye: Option<DVec3>,
}

impl Skylight {
    /// The ground has changed within `region`.
    pub fn invalidate(&mut self, region: &Region) {
        let is_far = self.cascades.first().is_some_and(|coarsest| !coarsest.region().touches(region));
        self.is_stale |= !is_far || self.survey.is_some();
    }

    /// Returns the cascades, coarsest first, when some are new. They are fewer than [`CASCADES`] if the field failed.
    pub fn step(&mut self, design: &Design, eye: Option<DVec3>, jobs: &Arc<Jobs>) -> Option<&[Arc<Cascade>]> {
        self.is_stale |= self.survey.take_if(|(_, queue)| !queue.ptr_eq(&Arc::downgrade(jobs))).is_some();
        let arrived = self.survey.as_ref().and_then(|(outbox, _)| outbox.lock().take());
        let is_new = arrived.map(|cascades| (self.cascades, self.survey) = (cascades, None)).is_some();
        if let Some(eye) = eye.filter(|eye| self.survey.is_none() && eye.is_finite()) {
            // Beyond this, far outside any volume, samples could not be numbered.
            let eye = eye.clamp_length_max(1e12 * design.cell_size);
            let has_left = |last: DVec3| Cascade::is_off_centre(eye - last, design.cell_size);
            if self.is_stale || self.eye.is_none_or(has_left) {
                self.begin(design, eye, jobs);
            }
        }
        // With no eye, there is nothing to wait for.
        if eye.is_none() && self.survey.is_none() && std::mem::take(&mut self.is_stale) {
            (self.eye, self.cascades) = (None, Vec::new());
        }
        is_new.then_some(&self.cascades)
    }

    fn begin(&mut self, design: &Design, eye: DVec3, jobs: &Arc<Jobs>) {
        let kept = self.cascades.iter().take(CASCADES - 1).take_while(|cascade| !self.is_stale && cascade.serves(eye));
        let (outbox, jobs) = (Arc::<Outbox>::default(), Arc::downgrade(jobs));
        let done = kept.cloned().collect();
        Survey { design: design.clone(), eye, done, draft: None, outbox: Arc::downgrade(&outbox), jobs: jobs.clone() }
            .queue();
        (self.survey, self.eye, self.is_stale) = (Some((outbox, jobs)), Some(eye), false);
    }

    pub fn is_settled(&self) -> bool {
        self.survey.is_none() && !self.is_stale
    }

    pub fn bytes(&self) -> usize {
        self.cascades.iter().map(|cascade| cascade.bytes()).sum()
    }
}
