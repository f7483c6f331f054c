extends SceneTree
## Compiles the scripts named by the user arguments, with untyped declarations as errors.

const WARNINGS = "debug/gdscript/warnings/"


func _initialize() -> void:
	ProjectSettings.set_setting(WARNINGS + "untyped_declaration", 2)
	# Addons are exempt by default: through the first setting in Godot 4.5, the second since.
	ProjectSettings.set_setting(WARNINGS + "exclude_addons", false)
	ProjectSettings.set_setting(WARNINGS + "directory_rules", {})
	await ProjectSettings.settings_changed
	for path: String in OS.get_cmdline_user_args():
		ResourceLoader.load(path, "GDScript", ResourceLoader.CACHE_MODE_IGNORE)
	quit()
