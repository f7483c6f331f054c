//! Edits to and from bytes, files and scenes.

use std::io::ErrorKind;
use std::path::Path;

use celestial_core::edit::Log;
use celestial_core::edit::format::{self, Flaw};
use godot::classes::file_access::ModeFlags;
use godot::classes::{FileAccess, ProjectSettings};
use godot::global::Error;
use godot::prelude::*;

use super::{CelestialEdits, refuse};

fn error_of(flaw: &Flaw) -> Error {
    if matches!(flaw, Flaw::NotASave | Flaw::Version(_)) {
        Error::ERR_FILE_UNRECOGNIZED
    } else {
        Error::ERR_FILE_CORRUPT
    }
}

/// `FileAccess` takes a backslash for a separator on every platform, and `globalize_path` does not.
fn normalize_separators(path: &GString) -> GString {
    path.replace("\\", "/")
}

#[godot_api(secondary)]
impl CelestialEdits {
    /// The edits so far, queued ones included, in the save format: versioned, compressed and checksummed.
    #[func]
    fn to_bytes(&self) -> PackedByteArray {
        self.latest_log().to_bytes().into()
    }

    /// Replaces the edits with those of `to_bytes`, and rejects what is queued. The baseline stays.
    /// Bytes that are cut, damaged or of a newer version are refused, and change nothing.
    #[func]
    #[allow(clippy::wrong_self_convention, reason = "scripts know it by this name")]
    fn from_bytes(&self, bytes: PackedByteArray) -> Error {
        self.load("from_bytes", "the data", Log::from_bytes(bytes.as_slice()))
    }

    /// Writes `to_bytes` to a file in a folder that exists. Whatever happens meanwhile, the file holds
    /// the old save or the new.
    #[func]
    fn save_to_file(&self, path: GString) -> Error {
        let normalized = normalize_separators(&path);
        let native = ProjectSettings::singleton().globalize_path(&normalized).to_string();
        // A file in the game's pack would hide the one that is written beside it.
        if normalized.begins_with("res://") && FileAccess::file_exists(&normalized) && !Path::new(&native).exists() {
            godot_error!(
                "CelestialEdits.save_to_file: \"{path}\" is packed into the game. Save under user:// instead."
            );
            return Error::ERR_FILE_NO_PERMISSION;
        }
        let Err(failure) = self.latest_log().save(native.as_ref()) else { return Error::OK };
        let error = match failure.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Error::ERR_FILE_BAD_PATH,
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Error::ERR_FILE_NO_PERMISSION,
            _ => Error::ERR_FILE_CANT_WRITE,
        };
        godot_error!("CelestialEdits.save_to_file: cannot write \"{path}\": {failure}.");
        error
    }

    /// As `from_bytes`, from a file.
    #[func]
    fn load_from_file(&self, path: GString) -> Error {
        let Some(mut file) = FileAccess::open(&normalize_separators(&path), ModeFlags::READ) else {
            let error = FileAccess::get_open_error();
            let cause = if error == Error::ERR_FILE_NOT_FOUND { "does not exist" } else { "cannot be opened" };
            return refuse("load_from_file", error, format!("\"{path}\" {cause}"));
        };
        // The header says how much more to read, so that a large file of something else is not read at all.
        let mut log = Log::from_bytes(file.get_buffer(format::HEADER as i64).as_slice());
        if let Err(Flaw::Cut { needs, .. }) = log {
            let length = file.get_length().min(needs as u64 + 1);
            file.seek(0);
            log = Log::from_bytes(file.get_buffer(length as i64).as_slice());
        }
        self.load("load_from_file", &format!("\"{path}\""), log)
    }
}

impl CelestialEdits {
    pub(super) fn stored(&self) -> PackedByteArray {
        let log = self.latest_log();
        if log.is_empty() { self.unread.clone() } else { log.to_bytes().into() }
    }

    pub(super) fn take_stored(&mut self, bytes: PackedByteArray) {
        let log = if bytes.is_empty() { Ok(Log::default()) } else { Log::from_bytes(bytes.as_slice()) };
        self.unread = if log.is_ok() { PackedByteArray::new() } else { bytes };
        match log {
            Ok(_) if self.journal.history.lock().is_following() => _ = self.rewrite("data", |_| Ok(())),
            Ok(log) => self.journal.start_from(log),
            Err(flaw) => _ = refuse("data", error_of(&flaw), format!("the stored edits are refused, as {flaw}")),
        }
    }

    fn latest_log(&self) -> Log {
        let mut history = self.journal.history.lock();
        history.apply();
        history.log().clone()
    }

    fn load(&self, method: &str, source: &str, log: Result<Log, Flaw>) -> Error {
        match log {
            Err(flaw) => refuse(method, error_of(&flaw), format!("{source} is refused, as {flaw}")),
            Ok(log) => self.rewrite(method, |history| {
                history.replace(log, "other edits were loaded before it applied");
                Ok(())
            }),
        }
    }
}
