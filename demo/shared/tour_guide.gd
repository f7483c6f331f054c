extends Node
## The base of each tour. With `-- --tour=FOLDER`, it saves the tour's pictures there and quits.
## Without it, does nothing: a game that copies a demo can leave the node out.

const OPTION := "--tour="

var _folder := ""


func _ready() -> void:
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with(OPTION):
			_folder = argument.trim_prefix(OPTION)
			await get_tree().process_frame
			await _go()
			get_tree().quit()


func _go() -> void:
	await _save_picture("view")


func _save_picture(title: String) -> void:
	await get_tree().process_frame
	await RenderingServer.frame_post_draw
	DirAccess.make_dir_recursive_absolute(_folder)
	var path := _folder.path_join("%s_%s.png" % [owner.scene_file_path.get_file().get_basename(), title])
	get_viewport().get_texture().get_image().save_png(path)
	print("Saved ", path)
