//! Placing on a remote baker's ground without asking it for more.

use std::sync::Arc;

use super::place::Placer;
use crate::Error;
use crate::planet::geometry::Points;
use crate::planet::source::{Surface, Workplace};

impl Placer {
    /// Makes do with the ground that has arrived, or a remote baker would be asked for the finest of a whole view.
    pub(super) fn unasking(mut self) -> Placer {
        if self.ground.source.remote().is_some() {
            self.ground.source = Arc::new(Arrived(self.ground.source));
        }
        self
    }
}

struct Arrived(Arc<dyn Surface>);

impl Surface for Arrived {
    fn heights(&self, directions: Points, heights: &mut [f64]) -> Result<(), Error> {
        heights.copy_from_slice(&self.0.survey(&directions.iter().collect())?);
        Ok(())
    }

    fn is_ready(&self) -> bool {
        self.fallback().is_none_or(|fallback| fallback.is_ready())
    }

    fn workplace(&self) -> Workplace {
        self.fallback().map_or(Workplace::Anywhere, |fallback| fallback.workplace())
    }
}

impl Arrived {
    fn fallback(&self) -> Option<&Arc<dyn Surface>> {
        self.0.remote()?.fallback.as_ref()
    }
}
