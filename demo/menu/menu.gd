extends Node3D
## Lists every demo scene, in front of a turning planet.

const WayBack = preload("way_back.gd")
const RADIANS_PER_SECOND := 0.03

@export var planet: Celestial
@export var list: Container


## The scenes under [param folder]. A folder named after a scene holds its parts, as does `shared`.
static func find_demos(folder: String = "res://demo") -> PackedStringArray:
	var demos := PackedStringArray()
	var deeper := PackedStringArray()
	# Unlike DirAccess, this gives the names that the files had before an export.
	var entries := ResourceLoader.list_directory(folder)
	for entry: String in entries:
		var path := folder.path_join(entry)
		if entry.ends_with(".tscn") and path != WayBack.MENU:
			demos.append(path)
		elif entry.ends_with("/") and entry != "shared/" and entry.replace("/", ".tscn") not in entries:
			deeper.append_array(find_demos(path))
	return demos + deeper


func _ready() -> void:
	for path: String in find_demos():
		var button := Button.new()
		button.text = path.trim_prefix("res://demo/").get_basename().replace("/", ": ").capitalize().replace("Gpu", "GPU")
		button.alignment = HORIZONTAL_ALIGNMENT_LEFT
		button.pressed.connect(_open.bind(path))
		list.add_child(button)
	(list.get_child(0) as Button).grab_focus()


func _process(delta: float) -> void:
	planet.rotate_y(RADIANS_PER_SECOND * delta)


func _open(path: String) -> void:
	var tree := get_tree()
	if tree.change_scene_to_file(path) == OK:
		tree.root.add_child(WayBack.new())
