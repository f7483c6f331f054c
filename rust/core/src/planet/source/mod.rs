//! What every kind of builder comes down to: directions in, heights out.

pub mod deferred;
pub mod heightmap;
pub mod procedural;
pub mod sampled;

use std::time::Instant;

use crate::Error;
use crate::planet::geometry::{Directions, Patch, Points};
use crate::planet::source::deferred::Remote;
use crate::planet::tile::{Looks, Samples, Tile};

/// Where a surface's chunks are baked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workplace {
    /// Quick, and a snapshot of its builder's values. Any thread will do.
    Anywhere,
    /// On the workers, from a snapshot, but too slow or too blocking for a frame to wait for.
    Workers,
    /// On the workers, by a script that reads its builder's values as they are.
    ScriptOnWorkers,
    /// Likewise, but only on the main thread.
    ScriptOnMainThread,
    /// By a script that answers when it likes.
    Remote,
}

impl Workplace {
    /// Whether a bake can go on after its builder has changed.
    pub fn is_snapshot(self) -> bool {
        matches!(self, Workplace::Anywhere | Workplace::Workers)
    }
}

/// The shape and colour of a planet. Tiles and queries all go through one of these.
pub trait Surface: Send + Sync {
    /// Metres above the radius, one for each direction.
    fn heights(&self, directions: Points, heights: &mut [f64]) -> Result<(), Error>;

    /// Heights, colours and normals of one chunk. By default the last two are derived from the first.
    fn sample(&self, patch: &Patch) -> Result<Samples, Error> {
        let directions = patch.with_rim();
        Ok(Samples::derive(patch, directions.view(), &self.heights_of(&directions)?, Looks::default()))
    }

    fn bake(&self, patch: &Patch) -> Result<Tile, Error> {
        bake_on_cpu(self, patch)
    }

    /// The most that the height changes over `distance` metres at sea level. Ray casts step by this.
    fn swing(&self, distance: f64) -> f64 {
        4.0 * distance
    }

    /// Whether `swing` is only what most ground keeps to.
    fn may_have_cliffs(&self) -> bool {
        false
    }

    /// Heights by which a search finds its way. Unlike `heights`, this asks for no finer ground.
    fn survey(&self, directions: &Directions) -> Result<Vec<f64>, Error> {
        self.heights_of(directions)
    }

    /// Who bakes the chunks, if the workplace is [`Workplace::Remote`].
    fn remote(&self) -> Option<&Remote> {
        None
    }

    /// False while its data is loading. No chunk is ordered until then, and `heights` waits.
    fn is_ready(&self) -> bool {
        true
    }

    fn workplace(&self) -> Workplace {
        Workplace::Anywhere
    }

    fn heights_of(&self, directions: &Directions) -> Result<Vec<f64>, Error> {
        let mut heights = vec![0.0; directions.view().len()];
        self.heights(directions.view(), &mut heights)?;
        Ok(heights)
    }
}

/// Bakes the tile of `patch` from the samples of `source`, bypassing any GPU path of [`Surface::bake`].
pub fn bake_on_cpu(source: &(impl Surface + ?Sized), patch: &Patch) -> Result<Tile, Error> {
    let start = Instant::now();
    Ok(Tile::assemble(patch, &source.sample(patch)?, start))
}

/// A plain white sphere.
pub struct Sphere;

impl Surface for Sphere {
    fn heights(&self, _: Points, heights: &mut [f64]) -> Result<(), Error> {
        heights.fill(0.0);
        Ok(())
    }

    fn sample(&self, patch: &Patch) -> Result<Samples, Error> {
        Ok(Samples::plain(patch))
    }

    fn swing(&self, _: f64) -> f64 {
        0.0
    }
}

/// The surface of a builder that cannot work at all.
pub struct Broken(pub Error);

impl Surface for Broken {
    fn heights(&self, _: Points, _: &mut [f64]) -> Result<(), Error> {
        Err(self.0.clone())
    }
}

/// Any function of the `noise` crate, from a unit direction to metres.
pub struct FromNoise<N>(pub N);

impl<N: noise::NoiseFn<f64, 3> + Send + Sync> Surface for FromNoise<N> {
    fn heights(&self, directions: Points, heights: &mut [f64]) -> Result<(), Error> {
        for (direction, height) in directions.iter().zip(heights) {
            *height = self.0.get(direction.to_array());
        }
        Ok(())
    }

    fn may_have_cliffs(&self) -> bool {
        true
    }
}
