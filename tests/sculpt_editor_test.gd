@tool
extends "res://tests/support/planet_suite.gd"
## The sculpting toolbar, driven by the mouse and keys in the real editor.

const RUNS = ["editor"]
const SCENE = "res://sculpted.tscn"

var terrain: Node3D
var surface: Control


func _select(node: Node3D, tool: String) -> void:
	if not EditorInterface.get_edited_scene_root():
		var scene := PackedScene.new()
		scene.pack(add(Node3D.new()))
		ResourceSaver.save(scene, SCENE)
		EditorInterface.open_scene_from_path(SCENE)
		EditorInterface.set_main_screen_editor("3D")
		await frames(5)
	terrain = node
	terrain.reparent(EditorInterface.get_edited_scene_root())
	terrain.owner = EditorInterface.get_edited_scene_root()
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(terrain)
	await frames(5)
	var viewport := EditorInterface.get_editor_viewport_3d()
	camera = viewport.get_camera_3d()
	surface = viewport.get_parent().get_parent().get_child(1)
	var bar := EditorInterface.get_base_control().find_child("CelestialSculptBar", true, false)
	check(bar.is_visible_in_tree(), "the toolbar shows")
	bar.get_node(tool).button_pressed = true
	bar.get_node("Radius").value = 3.0


func _mouse(offset: float, keys: Dictionary, is_pressed = null) -> void:
	var event: InputEventMouse = InputEventMouseMotion.new()
	if is_pressed != null:
		event = InputEventMouseButton.new()
		event.button_index = MOUSE_BUTTON_LEFT
		event.pressed = is_pressed
	event.position = surface.size / 2 + Vector2(offset, 0)
	for key in keys:
		event.set(key, keys[key])
	surface.gui_input.emit(event)
	await frames(1)


func _drag(keys := {}, escapes := false) -> void:
	await _mouse(0, keys, true)
	for step in 4:
		await _mouse(surface.size.y * 0.04 * (step + 1), keys)
	if escapes:
		var key := InputEventKey.new()
		key.keycode = KEY_ESCAPE
		key.pressed = true
		surface.gui_input.emit(key)
	await _mouse(0, keys, false)
	await frames(1)


func _sculpt_and_undo() -> void:
	var centre: Vector3 = terrain.raycast(camera.global_position, camera.to_global(Vector3(0, 0, -200))).position
	var undo := EditorInterface.get_editor_undo_redo()
	var history := undo.get_history_undo_redo(undo.get_object_history_id(terrain))
	var steps := history.get_history_count()
	await _drag()
	check(terrain.edits.size() > 1 and terrain.distance_at(centre) > 1.0, "a drag digs: %d" % terrain.edits.size())
	check_eq(history.get_history_count(), steps + 1, "steps of undo")
	var dug: String = terrain.edits.content_hash()
	history.undo()
	check_eq(terrain.edits.size(), 0, "edits after an undo")
	history.redo()
	check_eq(terrain.edits.content_hash(), dug, "after a redo")
	await _drag({}, true)
	check_eq([terrain.edits.content_hash(), history.get_history_count()], [dug, steps + 1], "after Escape")
	history.undo()
	await _drag({"ctrl_pressed": true})
	check(terrain.distance_at(centre) < -1.0, "Ctrl adds")
	history.undo()
	await _drag({"shift_pressed": true})
	check(terrain.edits.size() > 0 and absf(terrain.distance_at(centre)) < 1.0, "Shift smooths")
	undo.clear_history()
	EditorInterface.get_selection().clear()
	await frames(2)


func test_a_planet_is_sculpted_with_one_undo_for_each_stroke():
	await _select(make_planet({"radius": 30.0, "screen_error": 0.2, "cell_size": 1.0}), "Dig")
	await _sculpt_and_undo()


func test_a_volume_is_sculpted_in_the_same_way():
	var volume: CelestialVolume = add(CelestialVolume.new())
	volume.bounds = AABB(Vector3.ZERO, Vector3.ZERO).grow(24.0)
	volume.field = CelestialShapeField.new()
	volume.field.radius = 20.0
	await _select(volume, "Dig")
	volume.position = camera.to_global(Vector3(0, 0, -55))
	await _sculpt_and_undo()
