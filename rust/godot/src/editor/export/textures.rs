//! Finds the textures whose pixels shape the ground.
//!
//! The engine gives a dedicated server a placeholder for every texture, and its ground would differ from its players'.

use std::collections::BTreeSet;

use godot::classes::{FileAccess, ResourceLoader, Texture2D};
use godot::prelude::*;

use super::stored::values_in;

/// A class, and the property in which it has such textures. A script may have them in any.
const HOLDERS: [(&str, Option<&str>); 6] = [
    ("TileSetAtlasSource", Some("texture")),
    ("CelestialScatterLayer", Some("mask")),
    ("CelestialScatterMask", Some("texture")),
    // Scatter reads its moisture.
    ("CelestialHeightmapBuilder", Some("color_map")),
    ("CelestialBuilder", None),
    ("CelestialField", None),
];
/// A stamp is known by this alone, since a scene does not give the class of a node that it only overrides.
const STAMP_PROPERTY: &str = "heightmap";

/// The paths of those that the scenes and resources under `folder` hold.
pub fn needed_under(folder: &str) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for name in ResourceLoader::singleton().list_directory(folder).as_slice() {
        let path = format!("{folder}{name}");
        if path.ends_with('/') {
            paths.extend(needed_under(&path));
        } else if may_hold_any(&path) {
            let stored = values_in(ResourceLoader::singleton().load(&path).to_variant());
            let held = stored.iter().filter_map(|value| value.try_to().ok()).flat_map(held_by).flat_map(values_in);
            let textures = held.filter_map(|value| value.try_to::<Gd<Texture2D>>().ok());
            paths.extend(textures.map(|texture| texture.get_path().to_string()).filter(|path| !path.is_empty()));
        }
    }
    paths
}

/// Reading a text is much quicker than loading all that it uses.
fn may_hold_any(path: &str) -> bool {
    if path.ends_with(".tscn") || path.ends_with(".tres") {
        let text = FileAccess::get_file_as_string(path).to_string();
        HOLDERS.iter().any(|(class, _)| text.contains(class)) || text.contains(STAMP_PROPERTY)
    } else {
        path.ends_with(".scn") || path.ends_with(".res")
    }
}

fn held_by(resource: Gd<Resource>) -> Vec<Variant> {
    if let Some((_, property)) = HOLDERS.iter().find(|(class, _)| resource.is_class(*class)) {
        return vec![property.map_or_else(|| resource.to_variant(), |property| resource.get(property))];
    }
    let Some(scene) = resource.try_cast::<PackedScene>().ok().and_then(|scene| scene.get_state()) else {
        return Vec::new();
    };
    (0..scene.get_node_count())
        .flat_map(|node| (0..scene.get_node_property_count(node)).map(move |property| (node, property)))
        .filter(|&(node, property)| scene.get_node_property_name(node, property) == STAMP_PROPERTY)
        .map(|(node, property)| scene.get_node_property_value(node, property))
        .collect()
}
