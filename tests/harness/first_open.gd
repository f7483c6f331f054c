@tool
extends EditorPlugin
## Quits the editor of a fresh game once its first scan is over. That scan reloads this script, so it cannot await.

var _idle_frames := 0


func _process(_delta: float) -> void:
	_idle_frames = 0 if EditorInterface.get_resource_filesystem().is_scanning() else _idle_frames + 1
	if _idle_frames == 60:
		# Godot aborts if it quits while a thread reads a new extension's help. Opening a page waits for that thread.
		EditorInterface.get_script_editor().goto_help("class_name:Node")
	elif _idle_frames == 120:
		get_tree().quit()
