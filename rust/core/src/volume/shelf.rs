//! The meshes that the renderer holds: drawn, waiting to be, and waiting to be freed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::chunk::{Drawing, Piece};
use super::{Key, Region};
use crate::meshing::Seams;

/// Never reused by one streamer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshId(pub u64);

/// The renderer. Time spent in it counts against the frame's budget.
pub trait Stage {
    /// Takes a mesh, without drawing it. It has triangles.
    fn upload(&mut self, id: MeshId, key: Key, drawing: Drawing);
    /// Both must take effect in the same frame.
    fn swap(&mut self, show: &[MeshId], hide: &[MeshId]);
    /// The mesh is not drawn, and never will be.
    fn free(&mut self, id: MeshId);
}

#[derive(Clone, Copy)]
pub(super) struct Upload {
    pub id: MeshId,
    pub region: Region,
    pub bytes: usize,
    pub triangles: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// `None` if it is the same for any seams.
    pub seams: Option<Seams>,
    pub upload: Option<Upload>,
    is_stale: bool,
    has_failed: bool,
}

impl Entry {
    fn serves(&self, piece: Piece) -> bool {
        !self.is_stale && self.seams.is_none_or(|seams| seams == piece.seams)
    }

    pub(super) fn bytes(&self) -> usize {
        self.upload.map_or(0, |upload| upload.bytes)
    }
}

/// Invariants:
/// - Each upload is in just one of `shown`, `staged` and `retired`, and `bytes` is their sum.
/// - Nothing staged is stale.
#[derive(Default)]
pub(super) struct Shelf {
    pub shown: FxHashMap<Key, Entry>,
    staged: FxHashMap<Key, Entry>,
    retired: Vec<Upload>,
    pub bytes: usize,
    uploads: u64,
}

impl Shelf {
    /// What would draw `piece`, if that is here.
    pub(super) fn find(&self, piece: Piece) -> Option<&Entry> {
        self.staged.get(&piece.key).or_else(|| self.shown.get(&piece.key)).filter(|entry| entry.serves(piece))
    }

    /// Whether something is drawn, and none of it is current.
    pub(super) fn is_all_stale(&self) -> bool {
        let mut drawn = self.shown.values().filter(|entry| entry.upload.is_some()).peekable();
        drawn.peek().is_some() && drawn.all(|entry| entry.is_stale)
    }

    pub(super) fn entry_count(&self) -> usize {
        self.shown.len() + self.staged.len()
    }

    pub(super) fn upload_count(&self) -> usize {
        self.shown.values().chain(self.staged.values()).filter(|entry| entry.upload.is_some()).count()
            + self.retired.len()
    }

    pub(super) fn stage(&mut self, piece: Piece, region: Region, mesh: Option<Drawing>, stage: &mut dyn Stage) {
        let seams = mesh.is_some().then_some(piece.seams);
        let upload = mesh.filter(|mesh| !mesh.surface.indices.is_empty()).map(|mesh| {
            let (bytes, triangles) = (mesh.surface.bytes(), mesh.surface.triangles().len());
            let upload = Upload { id: MeshId(self.uploads), region, bytes, triangles };
            (self.uploads, self.bytes) = (self.uploads + 1, self.bytes + upload.bytes);
            stage.upload(upload.id, piece.key, mesh);
            upload
        });
        self.staged.insert(piece.key, Entry { seams, upload, is_stale: false, has_failed: false });
    }

    /// The chunk will keep whatever mesh it has.
    pub(super) fn stage_failure(&mut self, key: Key) {
        self.staged.insert(key, Entry { seams: None, upload: None, is_stale: false, has_failed: true });
    }

    /// Marks what is drawn, and drops what is staged, where the ground has changed.
    pub(super) fn invalidate(&mut self, has_changed: impl Fn(Piece) -> bool) {
        let has_changed = |key: Key, entry: &Entry| has_changed(Piece { key, seams: entry.seams.unwrap_or_default() });
        for (&key, entry) in &mut self.shown {
            entry.is_stale = entry.is_stale || has_changed(key, entry);
        }
        self.unstage(has_changed);
    }

    /// Drops what is staged and serves none of `pieces`.
    pub(super) fn keep_for(&mut self, pieces: &[(Piece, f64)]) {
        if !self.staged.is_empty() {
            let is_served = |piece: &Piece| self.staged.get(&piece.key).is_some_and(|entry| entry.serves(*piece));
            let kept: FxHashSet<Key> =
                pieces.iter().map(|(piece, _)| *piece).filter(is_served).map(|piece| piece.key).collect();
            self.unstage(|key, _| !kept.contains(&key));
        }
    }

    fn unstage(&mut self, is_useless: impl Fn(Key, &Entry) -> bool) {
        let useless = self.staged.extract_if(|&key, entry| is_useless(key, entry));
        self.retired.extend(useless.filter_map(|(_, entry)| entry.upload));
    }

    /// Draws `pieces`, which must all be here, in place of what is drawn. Returns where that differs.
    pub(super) fn swap(&mut self, pieces: &[(Piece, f64)], stage: &mut dyn Stage) -> Region {
        let (mut old, mut new) = (std::mem::take(&mut self.shown), Vec::new());
        self.shown.reserve(pieces.len());
        for key in pieces.iter().map(|(piece, _)| piece.key) {
            let entry = match self.staged.remove(&key) {
                Some(entry) if entry.has_failed => {
                    Entry { upload: old.remove(&key).and_then(|old| old.upload), ..entry }
                }
                Some(entry) => {
                    new.extend(entry.upload);
                    entry
                }
                None => old.remove(&key).expect("a piece that is not staged is shown"),
            };
            self.shown.insert(key, entry);
        }
        let old: Vec<Upload> = old.into_values().filter_map(|entry| entry.upload).collect();
        if !new.is_empty() || !old.is_empty() {
            let [show, hide] = [&new, &old].map(|uploads| uploads.iter().map(|upload| upload.id).collect::<Vec<_>>());
            stage.swap(&show, &hide);
        }
        self.retired.extend(&old);
        new.iter().chain(&old).fold(Region::NOWHERE, |all, upload| all.joined(&upload.region))
    }

    /// False if nothing was waiting to be freed.
    pub(super) fn free_one(&mut self, stage: &mut dyn Stage) -> bool {
        let Some(upload) = self.retired.pop() else { return false };
        self.bytes -= upload.bytes;
        stage.free(upload.id);
        true
    }
}
