@tool
extends "res://tests/support/tile_suite.gd"
## A tile world in the real editor.

const RUNS = ["editor"]


func test_painting_is_live_in_a_map_of_any_size_and_only_settings_are_saved():
	var map := make_map(Rect2i(0, 0, 110, 100))
	var world := settled_world(map, {"profile": CelestialTileProfile.new()})
	map.get_child(0).set_cell(Vector2i(5, 5), 0, WATER)
	await frames(2)
	check_eq(world.shape_at(Vector2i(5, 5)), &"water", "the painted cell")
	map.reparent(world)
	map.owner = world
	world.profile.set_shape(0, BARREL, "card")
	var scene := PackedScene.new()
	scene.pack(world)
	var copy: CelestialTileWorld = scene.instantiate()
	check_eq([copy.source, copy.get_child_count(true)], [copy.get_child(0), 1], "the source, and no other child")
	check_eq(copy.profile.get_shape(0, BARREL), &"card", "the profile")
	copy.free()
	world.source = null
	await frames(2)
	check("no `source`" in world.get_warnings()[0], "a warning, and no error")
	for type in ["CelestialTileWorld", "CelestialTileRule"]:
		for info in ClassDB.class_get_property_list(type, true):
			check(info.type != TYPE_FLOAT or info.hint == PROPERTY_HINT_RANGE, "a range for " + info.name)
