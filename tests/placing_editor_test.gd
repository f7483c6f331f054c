@tool
extends "res://tests/support/placing_suite.gd"
## Dragging a pin with the mouse in the real editor.

const RUNS = ["editor"]
const SCENE = "res://placed.tscn"

var _viewport: SubViewport


func _open() -> Node:
	var scene := PackedScene.new()
	var empty := Node3D.new()
	empty.name = "Edited"
	scene.pack(empty)
	empty.free()
	ResourceSaver.save(scene, SCENE)
	EditorInterface.open_scene_from_path(SCENE)
	EditorInterface.set_main_screen_editor("3D")
	await frames(3)
	_viewport = EditorInterface.get_editor_viewport_3d()
	return EditorInterface.get_edited_scene_root()


## Sends an event to the 3D view, at a point of the world.
func _send(event: InputEventMouse, point: Vector3) -> void:
	var container: Control = _viewport.get_parent()
	event.position = container.global_position + _viewport.get_camera_3d().unproject_position(point)
	event.global_position = event.position
	container.get_viewport().push_input(event)


func _press(point: Vector3, is_down: bool) -> void:
	var event := InputEventMouseButton.new()
	event.button_index = MOUSE_BUTTON_LEFT
	event.button_mask = MOUSE_BUTTON_MASK_LEFT if is_down else 0
	event.pressed = is_down
	_send(event, point)


func _move(point: Vector3, is_down: bool) -> void:
	var event := InputEventMouseMotion.new()
	event.button_mask = MOUSE_BUTTON_MASK_LEFT if is_down else 0
	_send(event, point)


func test_dragging_slides_a_pin_and_its_stamp_and_undo_is_exact():
	var scene := await _open()
	var history := EditorInterface.get_editor_undo_redo()
	var undo := history.get_history_undo_redo(history.get_object_history_id(scene))
	for radius in [1000.0, EARTH]:
		var planet: Celestial = put(Celestial.new(), scene, {"radius": radius, "screen_error": 0.2, "tile_res": 8})
		planet.position = -planet.surface_transform(60.1, 30.1).origin
		var pin := make_pin(planet, 60.1, 30.1, 0.25)
		pin.heading = 12.3
		var stamp := make_stamp(pin, {"radius": 1.0, "falloff": 1.0})
		for node in [planet, pin, stamp]:
			node.owner = scene
		EditorInterface.get_selection().clear()
		EditorInterface.get_selection().add_node(pin)
		await frames(4)
		check_eq(stamp.get_gizmos().size(), 1, "the stamp's outline")

		# The move gizmo's X arrow is about 100 pixels out.
		var start := pin.global_position
		var eye := _viewport.get_camera_3d()
		var depth := eye.global_position.distance_to(start)
		var pixel := eye.project_position(Vector2.RIGHT, depth).distance_to(eye.project_position(Vector2.ZERO, depth))
		var grip := start + Vector3.RIGHT * 100.0 * pixel
		_move(grip, false)
		_press(grip, true)
		for step in [0.3, 0.6, 1.0]:
			_move(grip + Vector3.RIGHT * step, true)
			await frames(1)
			check_near(planet.altitude_at(pin.global_position), 0.0, 0.003, "the pad is under it, mid-drag")
		_press(grip + Vector3.RIGHT, false)
		check(pin.global_position.distance_to(start) > 0.5, "it has moved: %s" % (pin.global_position - start))
		var place := func(): return [pin.latitude, pin.longitude, pin.altitude, pin.heading]
		var dropped: Array = place.call()
		check_eq(dropped.slice(2), [0.25, 12.3], "its altitude and heading")
		undo.undo()
		check_eq(place.call(), [60.1, 30.1, 0.25, 12.3], "undone")
		check_eq(pin.global_position, start, "its position, undone")
		undo.redo()
		check_eq(place.call(), dropped, "redone")
		EditorInterface.get_selection().clear()
		EditorInterface.inspect_object(null)
		undo.clear_history()
		await frames(1)
		planet.free()
