extends "_bench.gd"
## The editor, in new projects: starting with and without the addon, and dragging a planet's sliders.

const ROUNDS := 3
const EXTENSION := "res://addons/celestial/celestial.gdextension"


func _run() -> void:
	if not is_wanted("editor"):
		return
	var folder := DirAccess.create_temp("celestial_bench")
	var bare := _new_project(folder.get_current_dir().path_join("bare"), [])
	var furnished := _new_project(folder.get_current_dir().path_join("furnished"), ["addons/celestial"])
	DirAccess.make_dir_absolute(furnished.path_join("benches"))
	for script: String in ["benches/_bench.gd", "benches/_in_editor.gd"]:
		DirAccess.copy_absolute(ProjectSettings.globalize_path("res://" + script), furnished.path_join(script))
	FileAccess.open(furnished.path_join(".godot/extension_list.cfg"), FileAccess.WRITE).store_line(EXTENSION)
	var best := Vector2.INF
	# The first round imports.
	for attempt: int in ROUNDS + 1:
		var times := [furnished, bare].map(
			func(project: String) -> float: return milliseconds_for(_edit.bind(project, ["--headless", "--import"]))
		)
		best = best.min(Vector2(times[0], times[1])) if attempt else best
	report_ratio("editor_start_up", "the editor with no addon", best.x, best.y)
	var printed := _edit(furnished, ["--audio-driver", "Dummy", "--script", "res://benches/_in_editor.gd"])
	# An editor with a script for its main loop complains as it starts and quits, with or without the addon.
	print(printed.get_slice("Started.", 1).get_slice("Finished.", 0))


func _new_project(path: String, folders: Array[String]) -> String:
	DirAccess.make_dir_recursive_absolute(path.path_join(".godot"))
	FileAccess.open(path.path_join("project.godot"), FileAccess.WRITE).store_line("config_version=5")
	for folder: String in folders:
		_copy(ProjectSettings.globalize_path("res://" + folder), path.path_join(folder))
	return path


func _copy(from: String, to: String) -> void:
	DirAccess.make_dir_recursive_absolute(to)
	for file: String in DirAccess.get_files_at(from):
		DirAccess.copy_absolute(from.path_join(file), to.path_join(file))
	for folder: String in DirAccess.get_directories_at(from):
		_copy(from.path_join(folder), to.path_join(folder))


## Returns what the editor printed.
func _edit(project: String, arguments: Array) -> String:
	var output := []
	var all := ["--no-header", "--editor", "--path", project] + arguments
	if OS.execute(OS.get_executable_path(), all, output, true) != 0:
		push_error("The editor failed: %s" % output)
	return output[0]
