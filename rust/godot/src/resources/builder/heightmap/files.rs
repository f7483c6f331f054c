//! Finding a builder's file, loading it once, and reporting each error or warning once.

use std::io::Read;
use std::sync::Arc;

use celestial_core::Error;
use celestial_core::planet::source::heightmap::{
    ByteOrder, Elevation, Load, Pending, ReadOptions, Sidecar, SidecarKind, find_sidecars,
};
use godot::classes::file_access::ModeFlags;
use godot::classes::{FileAccess, ResourceUid};
use godot::prelude::*;
use godot::tools::GFile;
use parking_lot::Mutex;

/// Where an exported game notes a `uid://` path's file. The engine knows only the ids of what it exports itself.
pub fn uid_note(uid: &str) -> String {
    format!("res://.godot/celestial/{}.path", uid.trim_start_matches("uid://"))
}

/// A path that `FileAccess` can open. An unknown `uid://` stays as it is.
pub fn resolve(file: &str) -> String {
    if !file.starts_with("uid://") {
        return if GString::from(file).is_relative_path() { format!("res://{file}") } else { file.into() };
    }
    let ids = ResourceUid::singleton();
    let (id, note) = (ids.text_to_id(file), uid_note(file));
    if ids.has_id(id) {
        ids.get_id_path(id).into()
    } else if FileAccess::file_exists(&note) {
        FileAccess::get_file_as_string(&note).into()
    } else {
        file.into()
    }
}

/// The kinds and paths of the sidecars that exist beside a resolved path.
pub fn find_existing_sidecars(path: &str) -> Vec<(SidecarKind, String)> {
    find_sidecars(path, |sidecar| FileAccess::file_exists(sidecar))
}

/// A file's size and the time of its last write.
type Stamp = (i64, u64);

fn read_stamp(path: &str) -> Stamp {
    (FileAccess::get_size(path), FileAccess::get_modified_time(path))
}

/// One state of one file and its sidecars.
#[derive(Clone, PartialEq)]
struct Version {
    path: String,
    /// `None` if there is no such file.
    stamp: Option<Stamp>,
    sidecars: Vec<(SidecarKind, String, Stamp)>,
}

impl Version {
    fn of(file: &GString) -> Version {
        let path = resolve(&file.to_string());
        let exists = !path.starts_with("uid://") && FileAccess::file_exists(&path);
        let sidecars = if exists { find_existing_sidecars(&path) } else { Vec::new() };
        let sidecars = sidecars.into_iter().map(|(kind, path)| (kind, path.clone(), read_stamp(&path))).collect();
        Version { stamp: exists.then(|| read_stamp(&path)), path, sidecars }
    }

    fn load(self, byte_order: ByteOrder) -> Load<Elevation> {
        Load::start(move |cancel| {
            self.stamp.ok_or(Error::decode("the file was not found"))?;
            let file = GFile::open(&self.path, ModeFlags::READ)
                .map_err(|error| Error::decode(format!("it cannot be opened ({error})")))?;
            let sidecars = self.sidecars.into_iter().map(|(kind, path, _)| read_sidecar(kind, path));
            let options = ReadOptions { byte_order, sidecars: sidecars.collect::<Result<_, _>>()? };
            Elevation::read_with_options(&self.path, file, &options, cancel)
        })
    }
}

fn read_sidecar(kind: SidecarKind, path: String) -> Result<Sidecar, Error> {
    let mut bytes = Vec::new();
    let result = GFile::open(&path, ModeFlags::READ).and_then(|mut file| file.read_to_end(&mut bytes));
    result.map_err(|error| Error::decode(format!("its sidecar \"{path}\" cannot be read ({error})")))?;
    Ok(Sidecar { kind, path, bytes })
}

#[derive(Clone, PartialEq)]
pub enum Diagnostic {
    /// The file cannot be used.
    Error(String),
    /// The file is used, but is ambiguous.
    Warning(String),
}

impl Diagnostic {
    pub fn format_message(&self, path: &str) -> String {
        match self {
            Self::Error(cause) => format!("CelestialHeightmapBuilder cannot use \"{path}\": {cause}."),
            Self::Warning(cause) => format!("CelestialHeightmapBuilder may misread \"{path}\": {cause}."),
        }
    }
}

#[derive(Default)]
struct Reports {
    /// Counts edits. A surface from before the last one says nothing: that edit may have been the cure.
    edition: u64,
    last: Option<Diagnostic>,
    /// Whether `last` has happened since the last edit.
    is_current: bool,
}

/// Logs the diagnostics of one surface, unless they repeat the last one or the surface is outdated.
#[derive(Clone)]
pub struct Reporter {
    path: String,
    reports: Arc<Mutex<Reports>>,
    edition: u64,
}

impl Reporter {
    pub fn report(&self, diagnostic: Diagnostic) {
        let mut reports = self.reports.lock();
        if reports.edition != self.edition {
            return;
        }
        reports.is_current = true;
        if reports.last.replace(diagnostic.clone()).as_ref() == Some(&diagnostic) {
            return;
        }
        drop(reports);
        let message = diagnostic.format_message(&self.path);
        match diagnostic {
            Diagnostic::Error(_) => godot_error!("{message}"),
            Diagnostic::Warning(_) => godot_warn!("{message}"),
        }
    }
}

#[derive(Default)]
pub struct Source {
    loaded: Option<(Version, Load<Elevation>)>,
    reports: Arc<Mutex<Reports>>,
}

impl Source {
    /// Starts loading `file`, unless that very file is loaded, or has failed, already.
    /// A change of `byte_order` takes effect only after [`Source::close`].
    pub fn open(&mut self, file: &GString, byte_order: ByteOrder) -> (Pending<Elevation>, Reporter) {
        if self.is_outdated(file) {
            self.close();
        }
        let (version, load) = self.loaded.get_or_insert_with(|| {
            let version = Version::of(file);
            (version.clone(), version.load(byte_order))
        });
        let edition = self.reports.lock().edition;
        (load.result(), Reporter { path: version.path.clone(), reports: self.reports.clone(), edition })
    }

    /// Whether the file or a sidecar has been written or made since it was loaded. A loaded map outlives its file.
    pub fn is_outdated(&self, file: &GString) -> bool {
        let now = Version::of(file);
        self.loaded.as_ref().is_some_and(|(version, _)| now.stamp.is_some() && now != *version)
    }

    /// The error or warning that has been reported since the last edit.
    pub fn get_diagnostic(&self) -> Option<Diagnostic> {
        let reports = self.reports.lock();
        reports.last.clone().filter(|_| reports.is_current)
    }

    /// Silences the surfaces made so far.
    pub fn outdate(&mut self) {
        let mut reports = self.reports.lock();
        (reports.edition, reports.is_current) = (reports.edition + 1, false);
    }

    /// Cancels the load, and forgets what was said of it.
    pub fn close(&mut self) {
        self.outdate();
        self.reports.lock().last = None;
        self.loaded = None;
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        self.close();
    }
}
