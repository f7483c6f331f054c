//! A planet where it is dug, filled or has caves.
//!
//! The voxel lattice is the heightfield's own, stacked in layers above and below the untouched ground.
//! That ground is then a flat sheet between two layers, and marching cubes gives back its very triangles.
//! A vertex on the sheet is drawn from the heightfield's data, so a dug chunk meets its neighbours as
//! any other does. Every other vertex depends on its two samples alone.

mod bedrock;
mod caves;
mod chunk;
mod look;
mod piece;
mod queries;
mod search;
mod site;
mod solid;

use crate::Error;
use std::sync::{Arc, Weak};

use bedrock::Bedrock;
pub use bedrock::CAVE_DEPTH;
pub(crate) use caves::Caves;
pub(crate) use chunk::Dug;
pub use chunk::{DugMesh, Shown};
use search::Kept;
use site::Column;
pub(crate) use site::Site;

use crate::edit::{Cache, Command, Log, Sculpture, Verdict};
use crate::planet::geometry::Scope;
use crate::planet::heightfield::Ground;
use crate::planet::source::Workplace;
use crate::sdf::Field;

/// The share of the radius below which nothing is dug. The lattice closes up toward the centre.
const FLOOR: f64 = 0.5;

/// What outlives any one log.
struct Quarry {
    bedrock: Arc<Bedrock>,
    columns: Cache<Site, Arc<Column>>,
    /// By site, slab and sight of the caves.
    pieces: Cache<(Site, i64, u64), Kept>,
    cache_bytes: usize,
    /// The latest that it was made from, oldest first, each with where the next one's ground differs from it.
    forebears: Vec<(Weak<Quarry>, Scope)>,
}

/// The ground with its caves and edits. It is cheap to copy, and copies share their caches.
#[derive(Clone)]
pub struct Excavation {
    quarry: Arc<Quarry>,
    sculpture: Sculpture,
}

impl PartialEq for Excavation {
    fn eq(&self, other: &Excavation) -> bool {
        self.has_ground_of(other) && self.log() == other.log()
    }
}

impl Excavation {
    /// `underground` is negative in rock, and positive in caves. The caches take up to `cache_bytes`.
    pub fn new(ground: Ground, underground: Option<Arc<dyn Field>>, cache_bytes: usize) -> Excavation {
        Excavation::descended(ground, underground, cache_bytes, Vec::new())
    }

    /// With no edits, on ground of the same lattice that differs only in `scope`. A picture digs only that again.
    pub fn regrounded(&self, ground: Ground, scope: Scope) -> Excavation {
        const MOST_FOREBEARS: usize = 64;
        let Quarry { forebears, cache_bytes, .. } = &*self.quarry;
        let mut forebears = forebears[forebears.len().saturating_sub(MOST_FOREBEARS)..].to_vec();
        forebears.push((Arc::downgrade(&self.quarry), scope));
        Excavation::descended(ground, self.underground().cloned(), *cache_bytes, forebears)
    }

    /// Where its ground may differ from that of `old`, before any edits.
    pub(in crate::planet) fn regrounded_since(&self, old: &Excavation) -> Scope {
        let forebears = &self.quarry.forebears;
        let first = forebears.iter().position(|(quarry, _)| quarry.as_ptr() == Arc::as_ptr(&old.quarry));
        match first {
            _ if self.has_ground_of(old) => Scope::Caps(Vec::new()),
            // Smoothing carries a change along.
            Some(first) if !self.log().has_smoothing() => {
                forebears[first..].iter().map(|(_, scope)| scope.clone()).fold(Scope::Caps(Vec::new()), Scope::join)
            }
            _ => Scope::Everywhere,
        }
    }

    fn descended(
        ground: Ground,
        underground: Option<Arc<dyn Field>>,
        cache_bytes: usize,
        forebears: Vec<(Weak<Quarry>, Scope)>,
    ) -> Excavation {
        let cell = ground.lattice.longest_edge(ground.lattice.finest);
        let bedrock = Arc::new(Bedrock { ground, underground });
        let sculpture = Sculpture::new(bedrock.clone(), cell, cache_bytes / 16 * 11);
        let quarry = Quarry {
            bedrock,
            columns: Cache::new(cache_bytes / 16),
            pieces: Cache::new(cache_bytes / 4),
            cache_bytes,
            forebears,
        };
        Excavation { quarry: Arc::new(quarry), sculpture }
    }

    pub fn with(&self, log: Log) -> Excavation {
        Excavation { quarry: self.quarry.clone(), sculpture: self.sculpture.with(log) }
    }

    pub fn ground(&self) -> &Ground {
        &self.quarry.bedrock.ground
    }

    pub fn log(&self) -> &Log {
        self.sculpture.log()
    }

    /// The whole planet as a field, whose distances are measured along the vertical where it is untouched.
    pub fn sculpture(&self) -> &Sculpture {
        &self.sculpture
    }

    pub(in crate::planet) fn underground(&self) -> Option<&Arc<dyn Field>> {
        self.quarry.bedrock.underground.as_ref()
    }

    /// Whether the two differ in their logs alone.
    pub fn has_ground_of(&self, other: &Excavation) -> bool {
        Arc::ptr_eq(&self.quarry, &other.quarry)
    }

    /// Whether it is a heightfield everywhere.
    pub fn is_plain(&self) -> bool {
        self.log().is_empty() && self.underground().is_none()
    }

    pub fn needs_main_thread(&self) -> bool {
        matches!(self.ground().source.workplace(), Workplace::ScriptOnMainThread | Workplace::Remote)
            || self.underground().is_some_and(|field| !field.nature().is_thread_safe)
    }

    pub fn cached_bytes(&self) -> usize {
        self.sculpture.cached_bytes() + self.quarry.columns.bytes() + self.quarry.pieces.bytes()
    }
}

/// Whether a planet of `radius` takes `command`.
pub fn check(radius: f64, command: &Command) -> Verdict {
    match command.edit() {
        Some(edit) if edit.extent().low.w < FLOOR * radius => Err(Error::limit_exceeded(format!(
            "it reaches below half of the planet's radius, the limit at {} m",
            FLOOR * radius
        ))),
        _ => Ok(()),
    }
}
