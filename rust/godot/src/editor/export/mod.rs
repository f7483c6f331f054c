//! Puts into exported games what the ground is made from, where the engine would leave it out.

mod files;
mod stored;
mod textures;

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use godot::classes::editor_export_preset::ExportFilter;
use godot::classes::{
    CompressedTexture2D, EditorExportPlatform, EditorExportPlugin, EditorPlugin, FileAccess, IEditorExportPlugin,
    IEditorPlugin, ImageTexture,
};
use godot::prelude::*;

use crate::resources::heightmap::{find_existing_sidecars, resolve, uid_note};

#[derive(GodotClass)]
#[class(base = EditorPlugin, init, tool, internal)]
struct CelestialExportPlugin {
    exporter: Option<Gd<CelestialExporter>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for CelestialExportPlugin {
    fn enter_tree(&mut self) {
        let exporter = CelestialExporter::new_gd();
        self.base_mut().add_export_plugin(&exporter);
        self.exporter = Some(exporter);
    }

    fn exit_tree(&mut self) {
        if let Some(exporter) = self.exporter.take() {
            self.base_mut().remove_export_plugin(&exporter);
        }
    }
}

#[derive(GodotClass)]
#[class(base = EditorExportPlugin, init, tool, internal)]
struct CelestialExporter {
    added: BTreeSet<String>,
    /// The paths of the textures that must not be stripped. Empty unless the export is a dedicated server.
    kept: BTreeSet<String>,
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for CelestialExporter {
    /// Plugins run in the order of their names. "DedicatedServer" strips what none before it has claimed, and
    /// "GDScript" hides scripts from those after it.
    fn get_name(&self) -> GString {
        "Celestial".into()
    }

    fn export_begin(&mut self, _features: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        self.added.clear();
        // The features do not yet say whether it is a dedicated server, and it is this filter that strips.
        let preset = self.base().get_export_preset();
        let strips = preset.is_some_and(|preset| preset.get_export_filter() == ExportFilter::EXPORT_CUSTOMIZED);
        self.kept = if strips { textures::needed_under("res://") } else { [].into() };
    }

    fn export_file(&mut self, path: GString, _type: GString, _features: PackedStringArray) {
        let path = path.to_string();
        files::named_by(&path).iter().for_each(|file| self.add(file));
        // An elevation file may be exported by the preset's filter, without being named anywhere.
        self.add_sidecars(&path);
    }

    fn begin_customize_resources(&self, _: Option<Gd<EditorExportPlatform>>, _: PackedStringArray) -> bool {
        !self.kept.is_empty()
    }

    /// `path` is empty unless `resource` is the whole of the file that is being exported.
    fn customize_resource(&mut self, resource: Gd<Resource>, path: GString) -> Option<Gd<Resource>> {
        let is_file = !path.is_empty();
        self.kept.get(&if is_file { path } else { resource.get_path() }.to_string())?;
        match resource.clone().try_cast::<CompressedTexture2D>() {
            // It only points to the imported pixels, which are not exported once it has been claimed.
            Ok(texture) if is_file => ImageTexture::create_from_image(&texture.get_image()?).map(Gd::upcast),
            _ => Some(resource),
        }
    }

    // The bindings require it, though the engine never calls it for this plugin.
    fn customize_scene(&mut self, _scene: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    /// The engine takes it as a signed number.
    fn get_customization_configuration_hash(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(&self.kept) >> 1
    }
}

impl CelestialExporter {
    fn add(&mut self, file: &str) {
        let path = resolve(file);
        if !path.starts_with("res://") || !FileAccess::file_exists(&path) {
            return;
        }
        if file.starts_with("uid://") && self.added.insert(file.into()) {
            self.base_mut().add_file(&uid_note(file), &PackedByteArray::from(path.as_bytes()), false);
        }
        if self.added.insert(path.clone()) {
            self.base_mut().add_file(&path, &FileAccess::get_file_as_bytes(&path), false);
            self.add_sidecars(&path);
        }
    }

    fn add_sidecars(&mut self, path: &str) {
        if files::is_elevation_file(path) {
            find_existing_sidecars(path).iter().for_each(|(_, sidecar)| self.add(sidecar));
        }
    }
}
