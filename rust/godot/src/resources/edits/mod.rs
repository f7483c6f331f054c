//! The `CelestialEdits` resource, and the brushes that add to it.

mod brush;
mod journal;
mod saves;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use brush::{CelestialBrush, sphere_edit};
use celestial_core::edit::sync::Ask;
use celestial_core::edit::{History, Snapshot};
use godot::classes::Engine;
use godot::classes::object::ConnectFlags;
use godot::global::Error;
use godot::prelude::*;
pub use journal::{EditsSlot, Host, Journal, Link, cache_bytes};

use crate::util::convert::to_aabb;

/// What was done to the ground: an ordered log of edits, with undo, snapshots and saves.
///
/// A terrain node's `dig`, `fill` and `apply_brush` queue an edit and return its ticket. Queued edits
/// apply at the start of the next frame, in order. Every method may be called from any thread.
///
/// A terrain node makes new edits local to their scene, so each instance of the scene is dug on its own.
/// The edits that a scene was saved with are the baseline.
#[derive(GodotClass)]
#[class(base = Resource, init, tool)]
pub struct CelestialEdits {
    /// What a scene stores: the bytes of `to_bytes`. Setting it also sets the baseline.
    #[var(get, set, usage_flags = [STORAGE])]
    data: PhantomVar<PackedByteArray>,

    /// Stored data that could not be read. It is stored again while there are no edits, so that it is not lost.
    unread: PackedByteArray,
    journal: Arc<Journal>,
    base: Base<Resource>,
}

/// A moment in the history of a `CelestialEdits`, for its `restore`.
#[derive(GodotClass)]
#[class(base = RefCounted, no_init, tool, internal)]
struct CelestialSnapshot {
    snapshot: Snapshot,
}

#[godot_api]
impl CelestialEdits {
    /// An edit made on this peer is part of the ground. On a multiplayer client, the server has accepted it.
    #[signal]
    fn applied(ticket: i64);

    /// The edit changed nothing, or on a multiplayer client has been rolled back.
    #[signal]
    fn rejected(ticket: i64, reason: GString);

    /// The number of applied edits.
    #[func]
    fn size(&self) -> i64 {
        self.journal.log().len() as i64
    }

    /// 32 hexadecimal digits that are equal for equal edits in equal order, on any machine.
    #[func]
    fn content_hash(&self) -> String {
        format!("{:032x}", self.journal.log().revision().hash)
    }

    /// What an edit moved: its global `aabb`, and `removed` and `added`, each a dictionary from material to
    /// cubic metres. It is available throughout the frame in which the edit is signaled. Later it is available for
    /// the last 4096 edits, until a load or reset replaces the edits before them. Otherwise it is empty.
    #[func(gd_self)]
    fn get_result(this: Gd<Self>, ticket: i64) -> VarDictionary {
        let journal = this.bind().journal();
        let (found, host) = (journal.history.lock().find(ticket), journal.host());
        let (Some((log, place)), Some(host)) = (found, host) else { return VarDictionary::new() };
        let region = log.record(place).command.edit().map(|edit| edit.extent().region().transformed(&host.to_global()));
        let by_material = |amounts: BTreeMap<i32, f64>| {
            let mut dictionary = VarDictionary::new();
            amounts.into_iter().for_each(|(material, amount)| dictionary.set(material, amount));
            dictionary
        };
        match host.sculpture().map(|sculpture| sculpture.with(log).tally(place, &host.bounds())) {
            Some(Ok(tally)) => vdict! {
                "aabb" => region.map(to_aabb).unwrap_or_default(),
                "removed" => &by_material(tally.removed),
                "added" => &by_material(tally.added),
            },
            Some(Err(failure)) => {
                godot_error!("CelestialEdits.get_result: {failure}.");
                VarDictionary::new()
            }
            None => VarDictionary::new(),
        }
    }

    /// The edits from here to `end_stroke` are one step of undo. Any other edit is a step of its own.
    #[func]
    fn begin_stroke(&self) {
        self.journal.history.lock().begin_stroke();
    }

    /// Ends the stroke, if one was begun.
    #[func]
    fn end_stroke(&self) {
        self.journal.history.lock().end_stroke();
    }

    /// Ends the stroke and takes back its edits. What could be redone before it still can.
    #[func]
    fn cancel_stroke(&self) {
        self.journal().change(History::cancel_stroke);
    }

    /// Takes back the last step, and returns whether there was one. In a game it stops at the baseline.
    /// A multiplayer client asks the server, and returns false.
    #[func]
    fn undo(&self) -> bool {
        self.journal().change(|history| !history.ask(Ask::Undo) && history.undo(Engine::singleton().is_editor_hint()))
    }

    /// Brings back the last step that was undone, unless there has been an edit since.
    /// A multiplayer client asks the server, and returns false.
    #[func]
    fn redo(&self) -> bool {
        self.journal().change(|history| !history.ask(Ask::Redo) && history.redo())
    }

    /// Returns to the baseline, and rejects what is queued. A multiplayer client asks the server.
    #[func]
    fn reset(&self) {
        self.journal().change(|history| (!history.ask(Ask::Reset)).then(|| history.reset()));
    }

    /// Makes the edits so far the baseline, where `undo` stops and to which `reset` returns.
    #[func]
    fn set_baseline(&self) {
        self.journal().change(History::set_baseline);
    }

    /// The edits so far, queued ones included, for `restore`. It copies nothing.
    #[func]
    fn snapshot(&self) -> Gd<RefCounted> {
        Gd::from_object(CelestialSnapshot { snapshot: self.journal().change(History::snapshot) }).upcast()
    }

    /// Returns to a snapshot of this same resource, and rejects what is queued. A call that fails changes nothing.
    #[func]
    fn restore(&self, snapshot: Variant) -> Error {
        let snapshot = snapshot.try_to::<Gd<CelestialSnapshot>>().map(|snapshot| snapshot.bind().snapshot.clone());
        let snapshot =
            snapshot.map_err(|_| celestial_core::Error::invalid_argument("it needs what `snapshot` returned"));
        self.rewrite("restore", |history| history.restore(&snapshot?))
    }

    #[func]
    fn get_data(&self) -> PackedByteArray {
        self.stored()
    }

    #[func]
    fn set_data(&mut self, bytes: PackedByteArray) {
        self.take_stored(bytes);
    }

    #[func]
    fn _await_frame(&self) {
        let on_frame = self.base().callable("_on_frame");
        let tree = Engine::singleton().get_main_loop().and_then(|tree| tree.try_cast::<SceneTree>().ok());
        if let Some(mut tree) = tree.filter(|tree| !tree.is_connected("process_frame", &on_frame)) {
            tree.connect_flags("process_frame", &on_frame, ConnectFlags::ONE_SHOT);
        }
    }

    #[func(gd_self)]
    fn _on_frame(this: Gd<Self>) {
        let journal = this.bind().journal();
        journal.advance();
    }
}

impl CelestialEdits {
    fn around(journal: Arc<Journal>) -> Gd<CelestialEdits> {
        let mut resource = CelestialEdits::new_gd();
        journal.resource.get_or_init(|| resource.instance_id());
        resource.bind_mut().journal = journal;
        resource.set_local_to_scene(true);
        resource
    }

    pub fn journal(&self) -> Arc<Journal> {
        self.journal.resource.get_or_init(|| self.base().instance_id());
        self.journal.clone()
    }

    /// Replaces the log, which only a server may.
    fn rewrite(&self, method: &str, rewrite: impl FnOnce(&mut History) -> celestial_core::Result<()>) -> Error {
        let outcome = self.journal().change(|history| match history.is_following() {
            true => Err((Error::ERR_UNAUTHORIZED, "on a multiplayer client, only the server may do this".to_string())),
            false => rewrite(history).map_err(|cause| (Error::ERR_INVALID_PARAMETER, cause.to_string())),
        });
        outcome.map_or_else(|(error, cause)| refuse(method, error, cause), |()| Error::OK)
    }
}

fn refuse(method: &str, error: Error, cause: impl std::fmt::Display) -> Error {
    godot_error!("CelestialEdits.{method}: {cause}. The edits stay as they were.");
    error
}
