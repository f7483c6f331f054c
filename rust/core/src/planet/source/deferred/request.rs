//! One chunk that a baker has been asked for.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::{Known, Remote};
use crate::Error;
use crate::planet::geometry::{Key, Patch};
use crate::planet::source::sampled::{Net, Readings};
use crate::planet::tile::Tile;
use crate::streaming::Order;

/// It may be answered from any thread. Dropping it unanswered fails it.
///
/// It holds no surface: a baker keeps its requests, and the surface keeps the baker.
pub struct Request {
    pub net: Net,
    order: Order<Key, Tile>,
    known: Arc<Known>,
    name: Arc<str>,
    is_answered: AtomicBool,
}

impl Request {
    pub(in crate::planet) fn new(remote: &Remote, order: Order<Key, Tile>) -> Request {
        let net = Net::over(&Patch { lattice: remote.known.lattice, key: order.key });
        Request { net, order, known: remote.known.clone(), name: remote.name.clone(), is_answered: false.into() }
    }

    pub fn is_cancelled(&self) -> bool {
        self.order.is_cancelled()
    }

    /// Whether the readings were still wanted. Malformed ones leave the request open.
    pub fn submit(&self, readings: &Readings) -> Result<bool, Error> {
        if self.is_cancelled() {
            return Ok(false);
        }
        let start = Instant::now();
        readings
            .check(&self.net.directions)
            .map_err(|flaw| Error::source(format!("{} submitted {flaw}", self.name)))?;
        let samples = self.net.complete(readings);
        let mut tile = Tile::assemble(&self.net.patch, &samples, start);
        tile.bare = Some(Box::new(samples));
        self.is_answered.store(true, Ordering::Relaxed);
        // Delivering under the store's lock keeps two answers in one order for queries and picture.
        Ok(self.known.store(self.order.key, tile.outline.heights.clone(), || {
            self.order.deliver(Ok(tile));
            !self.is_cancelled()
        }))
    }

    pub fn fail(&self, message: &str) {
        self.is_answered.store(true, Ordering::Relaxed);
        self.order.deliver(Err(Error::source(format!("{} could not bake a chunk: {message}", self.name))));
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        if !*self.is_answered.get_mut() && !self.is_cancelled() {
            self.fail("its request was dropped with no call to `submit` or `fail`");
        }
    }
}
