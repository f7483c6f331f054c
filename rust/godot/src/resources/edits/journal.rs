//! A history that a resource, its terrain nodes and any thread share, and a node's hold on one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use celestial_core::Error;
use celestial_core::edit::{Command, History, Log, Revision, Sculpture, Ticket, Verdict};
use celestial_core::math::Region;
use glam::DAffine3;
use godot::classes::Engine;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use parking_lot::Mutex;

use super::CelestialEdits;

/// A terrain node, as its edits see it.
pub trait Host: Send + Sync {
    /// Whether it takes a command that is sound in itself.
    fn check(&self, _command: &Command) -> Verdict {
        Ok(())
    }

    /// Its ground, with any log.
    fn sculpture(&self) -> Option<Sculpture>;
    fn to_global(&self) -> DAffine3;

    /// There is no ground outside this.
    fn bounds(&self) -> Region {
        Region::EVERYWHERE
    }
}

/// What the caches of edited ground may take of a node's memory budget.
pub fn cache_bytes(budget: u64) -> usize {
    (budget / 4).min(1 << 30) as usize
}

#[derive(Default)]
pub struct Journal {
    /// Never locked while a signal is emitted or a script runs.
    pub history: Mutex<History>,
    hosts: Mutex<Vec<Weak<dyn Host>>>,
    pub(super) resource: OnceLock<InstanceId>,
    /// Whether the next frame boundary has work.
    is_awake: AtomicBool,
    /// The log as of the last `changed`.
    announced: Mutex<Revision>,
    /// Why the last unsound edit since the last boundary was rejected.
    mistake: Mutex<Option<Error>>,
    has_warned: AtomicBool,
    /// The process frame of the last signals, until their results have been released in a later one.
    reported_frame: Mutex<Option<u64>>,
}

impl Journal {
    pub fn log(&self) -> Log {
        self.history.lock().log().clone()
    }

    /// The first of the nodes that use it.
    pub fn host(&self) -> Option<Arc<dyn Host>> {
        self.hosts.lock().iter().find_map(Weak::upgrade)
    }

    fn resource(&self) -> Option<Gd<Resource>> {
        Gd::try_from_instance_id(*self.resource.get()?).ok()
    }

    pub fn submit(&self, host: &dyn Host, command: Result<Command, Error>) -> Ticket {
        let command = command.and_then(|command| host.check(&command).map(|()| command));
        if let Err(reason) = &command {
            *self.mistake.lock() = Some(reason.clone());
        }
        self.change(|history| history.submit(command))
    }

    /// Runs `change`, and sees to it that the next frame boundary tells of it.
    pub fn change<T>(&self, change: impl FnOnce(&mut History) -> T) -> T {
        let result = change(&mut self.history.lock());
        if !self.is_awake.swap(true, Ordering::AcqRel) {
            self.request_boundary();
        }
        result
    }

    /// For when no terrain node is in a tree to call [`Journal::advance`].
    fn request_boundary(&self) {
        self.resource().into_iter().for_each(|mut resource| _ = resource.call_deferred("_await_frame", &[]));
    }

    /// The frame boundary: applies what is queued, and emits the signals. No terrain node may be borrowed.
    pub fn advance(&self) {
        if self.reported_frame.lock().take_if(|frame| *frame != Engine::singleton().get_process_frames()).is_some() {
            self.history.lock().release_results();
        }
        if !self.is_awake.swap(false, Ordering::AcqRel) {
            return;
        }
        let (revision, last) = {
            let mut history = self.history.lock();
            history.apply();
            (history.log().revision(), history.last_ticket())
        };
        let Some(mut resource) = self.resource() else { return };
        if self.reported_frame.lock().replace(Engine::singleton().get_process_frames()).is_none() {
            self.request_boundary();
        }
        self.warn_if_unheard(&resource);
        // What a handler submits waits for the next boundary.
        while let Some((ticket, verdict)) = self.next_verdict(last) {
            match verdict {
                Ok(()) => resource.emit_signal("applied", vslice![ticket]),
                Err(reason) => resource.emit_signal("rejected", vslice![ticket, reason.message()]),
            };
        }
        if std::mem::replace(&mut *self.announced.lock(), revision) != revision {
            resource.emit_changed();
        }
    }

    fn warn_if_unheard(&self, resource: &Resource) {
        let Some(reason) = self.mistake.lock().take() else { return };
        if !resource.has_connections("rejected") && !self.has_warned.swap(true, Ordering::Relaxed) {
            godot_warn!("An edit was rejected: {reason}. Connect to `edits.rejected` to hear of each.");
        }
    }

    fn next_verdict(&self, last: Ticket) -> Option<(Ticket, Verdict)> {
        self.history.lock().next_verdict(last)
    }

    /// Takes the edits that a scene was saved with, which are no news.
    pub(super) fn start_from(&self, log: Log) {
        *self.announced.lock() = log.revision();
        let mut history = self.history.lock();
        history.replace(log, "other edits were loaded before it applied");
        history.set_baseline();
    }

    /// Whether the log is `revision`, and nothing is about to change it.
    pub fn rests_at(&self, revision: Revision) -> bool {
        let history = self.history.lock();
        !history.has_queue() && history.log().revision() == revision
    }
}

/// A terrain node's journal, for any thread.
#[derive(Default)]
pub struct Link(Mutex<Arc<Journal>>);

impl Link {
    pub fn journal(&self) -> Arc<Journal> {
        self.0.lock().clone()
    }
}

/// A terrain node's `edits`.
///
/// The resource is made when it is first asked for, and the property is unlisted until then: Godot
/// warns of any class whose listed properties default to an object. A scene stores it once it has edits.
pub struct EditsSlot {
    resource: Mutex<Option<Gd<CelestialEdits>>>,
    /// Whether the resource was given to the node, and so is stored even when empty.
    is_assigned: AtomicBool,
    link: Arc<Link>,
    host: Weak<dyn Host>,
}

impl EditsSlot {
    pub fn new(link: Arc<Link>, host: Weak<dyn Host>) -> EditsSlot {
        link.journal().hosts.lock().push(host.clone());
        EditsSlot { resource: Mutex::new(None), is_assigned: AtomicBool::new(false), link, host }
    }

    pub fn get(&self) -> Gd<CelestialEdits> {
        let mut resource = self.resource.lock();
        let made = resource.get_or_insert_with(|| {
            let (journal, resource) = (self.link.journal(), CelestialEdits::around(self.link.journal()));
            journal.is_awake.load(Ordering::Acquire).then(|| journal.request_boundary());
            resource
        });
        made.clone()
    }

    /// Null gives new, empty edits.
    pub fn set(&self, value: Option<Gd<CelestialEdits>>) {
        self.is_assigned.store(value.is_some(), Ordering::Relaxed);
        let mut resource = value.unwrap_or_else(CelestialEdits::new_gd);
        // One that has been saved keeps the user's choice.
        if resource.get_path().is_empty() {
            resource.set_local_to_scene(true);
        }
        let journal = resource.bind().journal();
        let old = std::mem::replace(&mut *self.link.0.lock(), journal.clone());
        old.hosts.lock().retain(|host| !host.ptr_eq(&self.host));
        journal.hosts.lock().push(self.host.clone());
        *self.resource.lock() = Some(resource);
    }

    pub fn validate(&self, property: &mut PropertyInfo) {
        let is_blank =
            || !self.is_assigned.load(Ordering::Relaxed) && self.link.journal().rests_at(Revision::default());
        if property.property_name == "edits" && is_blank() {
            property.usage =
                self.resource.lock().as_ref().map_or(PropertyUsageFlags::NONE, |_| PropertyUsageFlags::EDITOR);
        }
    }
}
