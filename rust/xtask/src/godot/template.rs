//! The release template that games are exported with in the tests.

use std::env;
use std::path::{self, Path, PathBuf};
use std::process::Command;

pub struct Template {
    pub file: PathBuf,
    /// The script with which tools/debian-godot points its programs at their own drivers.
    environment: Option<PathBuf>,
}

impl Template {
    /// `$GODOT_TEMPLATE`, else the one that tools/debian-godot unpacked beside `editor`. Only for Linux.
    pub(super) fn find(editor: &Path) -> Option<Self> {
        let chosen = env::var_os("GODOT_TEMPLATE").and_then(|file| path::absolute(file).ok());
        let unpacked = || {
            let file = editor.with_file_name("root/usr/bin/godot-template-release");
            file.is_file().then(|| Self { file, environment: Some(editor.with_file_name("env")) })
        };
        chosen.map(|file| Self { file, environment: None }).or_else(unpacked).filter(|_| cfg!(target_os = "linux"))
    }

    /// Starts a game that was exported with it.
    pub fn command(&self, game: &Path) -> Command {
        let Some(environment) = &self.environment else { return Command::new(game) };
        let mut command = Command::new("sh");
        command.args(["-c", r#". "$0" && exec "$@""#]).arg(environment).arg(game);
        command
    }
}
