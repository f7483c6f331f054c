@tool
class_name CelestialLibraryCheck
extends ResourceFormatSaver
## Says what to do when the addon has no library for this system. Games have no need to use it.
##
## It saves nothing. Godot creates every named saver at start-up, so this runs with no plugin to enable.

const EXTENSION := "res://addons/celestial/celestial.gdextension"
const MESSAGE := (
	"Celestial Terrain has no library for %s in addons/celestial/bin. Unzip a package that has one into the project, "
	+ "or run `cargo xtask install path/to/game` in the addon's repository on this system. Then reload the project."
)
const DOUBLE_PRECISION_MESSAGE := "Celestial Terrain has no library for a double-precision Godot. Use a standard build."
# The editor creates its savers again after each scan, and may have unloaded this script in between.
const REPORTED := &"celestial_reported_no_library"


func _init() -> void:
	if not (ClassDB.class_exists(&"Celestial") or Engine.has_meta(REPORTED) or _has_library()):
		Engine.set_meta(REPORTED, true)
		var platform := "%s on %s" % [OS.get_name(), Engine.get_architecture_name()]
		push_error(DOUBLE_PRECISION_MESSAGE if OS.has_feature("double") else MESSAGE % platform)


func _recognize(_resource: Resource) -> bool:
	return false


static func _has_library() -> bool:
	var extension := ConfigFile.new()
	if extension.load(EXTENSION) != OK:
		return false
	for platform: String in extension.get_section_keys("libraries"):
		if Array(platform.split(".")).all(OS.has_feature):
			return FileAccess.file_exists(extension.get_value("libraries", platform))
	return false
