@tool
extends EditorPlugin
## Starts the runner in the editor. xtask enables this plugin in a throwaway copy of the project.

const Runner = preload("runner.gd")


func _ready() -> void:
	# Plugins start during the first scan, and its progress dialog draws frames of its own.
	var files := EditorInterface.get_resource_filesystem()
	await files.sources_changed
	while files.is_scanning():
		await get_tree().process_frame
	await get_tree().create_timer(0.5).timeout
	add_child(Runner.new())
