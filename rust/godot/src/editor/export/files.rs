//! Finds the elevation files, MagicaVoxel files and saves of edits that a game reads as they are.
//!
//! Left alone, the engine exports a PNG or an EXR only as the texture that it imported, and the other
//! formats not at all.

use celestial_core::planet::source::heightmap::EXTENSIONS;
use godot::classes::{DirAccess, FileAccess, ResourceLoader};
use godot::prelude::*;

use super::stored::values_in;
use crate::resources::heightmap::resolve;

const PROPERTY: &str = "heightmap_file";
const CLASS: &str = "CelestialHeightmapBuilder";
const VOX_CLASS: &str = "CelestialVoxField";

/// By a scene, resource or script. Some may not exist.
pub fn named_by(path: &str) -> Vec<String> {
    match extension(path).as_str() {
        "tscn" | "tres" | "gd" | "cs" => named_in_text(&text_of(path)),
        "scn" | "res" => named_in_binary(path),
        _ => Vec::new(),
    }
}

fn text_of(path: &str) -> String {
    FileAccess::get_file_as_string(path).into()
}

fn mentions_raw_files(text: &str) -> bool {
    text.contains(PROPERTY) || text.contains(CLASS) || text.contains(VOX_CLASS)
}

/// The paths of the scripts that a text scene or resource uses.
fn scripts_of(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().filter(|line| line.starts_with("[ext_resource type=\"Script\""));
    lines.filter_map(|line| line.split_once(" path=\"")?.1.split('"').next())
}

/// Other code may have a use for the other formats, but a save of edits can only be meant for the addon.
fn is_save(path: &str) -> bool {
    path.starts_with("res://") && extension(path) == "edits"
}

pub fn is_elevation_file(path: &str) -> bool {
    EXTENSIONS.contains(&extension(path).as_str())
}

fn extension(path: &str) -> String {
    path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase()
}

/// Splitting at every quote also yields the code between strings, which names no file.
fn quoted_in(line: &str) -> impl Iterator<Item = &str> {
    line.split('"').chain(line.split('\''))
}

/// In a text that has to do with such files, every quoted path that may be one: a script can pass any of them on.
fn named_in_text(text: &str) -> Vec<String> {
    let mut files: Vec<_> =
        text.lines().flat_map(quoted_in).filter(|path| is_save(path)).flat_map(files_matching).collect();
    // A scene may hold the path in a script's exported property, and name no builder itself.
    if !mentions_raw_files(text) && !scripts_of(text).any(|script| mentions_raw_files(&text_of(script))) {
        return files;
    }
    // What is loaded as a resource is wanted as one, such as the colour map.
    for line in text.lines().filter(|line| !line.starts_with("[ext_resource") && !line.contains("preload(")) {
        for quoted in quoted_in(line) {
            if line.contains(PROPERTY) && !quoted.contains(PROPERTY) && !quoted.is_empty() {
                files.push(quoted.into());
            }
            if quoted.starts_with("res://") || quoted.starts_with("uid://") || quoted.ends_with(".vox") {
                files.extend(files_matching(quoted));
            }
        }
    }
    files
}

/// The file that a string names; or all in its folder that fit, if it has a `%s` or a `{name}` to fill in.
fn files_matching(quoted: &str) -> Vec<String> {
    let kind = extension(&resolve(quoted));
    if kind != "vox" && !is_save(quoted) && !EXTENSIONS.contains(&kind.as_str()) {
        return Vec::new();
    }
    let Some((start, _)) = quoted.split_once(['%', '{']) else { return vec![quoted.into()] };
    let folder = &start[..start.rfind('/').map_or(0, |slash| slash + 1)];
    let names = DirAccess::open(folder).map(|folder| folder.get_files()).unwrap_or_default();
    let paths = names.as_slice().iter().map(|name| format!("{folder}{name}"));
    paths.filter(|path| path.starts_with(start) && extension(path) == extension(quoted)).collect()
}

fn named_in_binary(path: &str) -> Vec<String> {
    let file_of = |value: Variant| match value.try_to::<Gd<Resource>>() {
        Ok(resource) if resource.is_class(CLASS) => Some(resource.get(PROPERTY).to_string()),
        Ok(resource) if resource.is_class(VOX_CLASS) => Some(resource.get("file").to_string()),
        _ => value.try_to::<String>().ok().filter(|path| is_save(path)),
    };
    values_in(ResourceLoader::singleton().load(path).to_variant()).into_iter().filter_map(file_of).collect()
}
