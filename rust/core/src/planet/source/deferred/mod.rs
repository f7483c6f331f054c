//! Ground from a baker that answers when it likes.

mod known;
mod request;

use std::sync::Arc;
use std::time::Duration;

pub use known::Known;
pub use request::Request;

use crate::Error;
use crate::planet::geometry::{Directions, Points};
use crate::planet::source::{Surface, Workplace};

pub trait Baker: Send + Sync {
    /// Called on the main thread, nearest first.
    fn begin(&self, requests: Vec<Request>);
}

pub struct Remote {
    pub baker: Box<dyn Baker>,
    /// Names the baker in failures.
    pub name: Arc<str>,
    pub timeout: Duration,
    /// The ground until some has arrived.
    pub fallback: Option<Arc<dyn Surface>>,
    pub known: Arc<Known>,
}

impl Remote {
    fn look_up(&self, directions: Points, heights: &mut [f64], ask: bool) -> Result<(), Error> {
        let missing = self.known.look_up(directions, heights, ask);
        if let Some(fallback) = self.fallback.as_ref().filter(|_| !missing.is_empty()) {
            let found = fallback.heights_of(&missing.iter().map(|&index| directions.get(index)).collect())?;
            missing.into_iter().zip(found).for_each(|(index, height)| heights[index] = height);
        }
        Ok(())
    }
}

impl Surface for Remote {
    fn heights(&self, directions: Points, heights: &mut [f64]) -> Result<(), Error> {
        self.look_up(directions, heights, true)
    }

    fn survey(&self, directions: &Directions) -> Result<Vec<f64>, Error> {
        let mut heights = vec![0.0; directions.view().len()];
        self.look_up(directions.view(), &mut heights, false)?;
        Ok(heights)
    }

    fn may_have_cliffs(&self) -> bool {
        true
    }

    fn workplace(&self) -> Workplace {
        Workplace::Remote
    }

    fn remote(&self) -> Option<&Remote> {
        Some(self)
    }
}
