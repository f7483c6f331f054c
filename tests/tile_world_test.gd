extends "res://tests/support/tile_suite.gd"
## What a tile world makes of a map, through its queries.

const RealTown = preload("res://tests/support/real_town.gd")

const RUNS = ["headless"]


func _shapes(world: CelestialTileWorld, cells: Array) -> Array:
	return cells.map(func(cell): return str(world.shape_at(cell)))


func test_the_real_town_needs_no_profile():
	if not shared_data:
		skip("the town is in the shared data")
		return
	var town: Node2D = add(RealTown.load_town(shared_data))
	var world := settled_world(town)
	for cell in town.get_node("Buildings").get_used_cells():
		check(world.shape_at(cell) == &"volume" and world.height_at(cell) >= 3.0, "a house on %s" % cell)
	check_eq([world.height_at(Vector2i(5, 1)), world.height_at(Vector2i(8, 2))], [4.0, 3.0], "the joined houses")
	var trees: TileMapLayer = town.get_node("Trees")
	for cell in trees.get_used_cells_by_id(0, Vector2i(7, 1)):
		check(world.shape_at(cell) == &"tree" and world.height_at(cell) < 1.0, "a short tree on %s" % cell)
	check_near(world.height_at(Vector2i(20, 0)), 1.7, 0.3, "a tree drawn on two layers")
	var props := [Vector2i(2, 8), Vector2i(1, 9), Vector2i(11, 12), Vector2i(12, 3), Vector2i(14, 10), Vector2i(2, 9)]
	check_eq(_shapes(world, props), ["prop", "prop", "prop", "prop", "prop", "prop"], "fences, barrel, well and hive")
	var others := [Vector2i(8, 6), Vector2i(12, 14), Vector2i(7, 10), Vector2i(11, 6), Vector2i(30, 20)]
	check_eq(_shapes(world, others), ["flat", "flat", "flat", "grass", ""], "paths, doorway, plant and empty corner")
	check_eq(world.get_faces(EVERYTHING).size() / 3 <= world.get_stats().triangles, true, "faces are drawn ones")


func test_the_demos_town_has_every_shape():
	var town: Node2D = add(load("res://demo/tile_world/millbrook.tscn").instantiate())
	var world := make_world(town)
	var seen := {}
	for cell in town.get_node("Ground").get_used_cells():
		seen[str(world.shape_at(cell))] = true
	var names := seen.keys()
	names.sort()
	check_eq(names, ["flat", "grass", "ledge", "prop", "tree", "volume", "water"], "shapes, straight after add_child")


func test_heights_and_faces_follow_the_pixel_size_and_the_transform():
	var map := make_map(Rect2i(-6, -6, 12, 12))
	paint_house(map.get_child(1), Vector2i(-5, -5), 4, [RIDGE, ROOF, ROOF, WALL, WALL, WALL])
	map.get_child(0).set_cell(Vector2i(3, 3), 0, WATER)
	var world := settled_world(map)
	check_eq([world.height_at(Vector2i(-5, -5)), world.height_at(Vector2i(3, 3))], [6.0, -0.1875], "house and water")
	check_eq(bounds_of(world.get_faces(EVERYTHING)), AABB(Vector3(-6, -0.1875, -6), Vector3(12, 6.1875, 12)), "bounds")
	world.pixel_size = 0.125
	world.transform = Transform3D(Basis(Vector3.UP, PI / 2), Vector3(100, 5, 0))
	check_eq(world.height_at(Vector2i(-5, -5)), 12.0, "the house at twice the size")
	var point := world.cell_position(Vector2i(4, -2))
	check_near(point, Vector3(97, 5, -9), 1e-4, "a cell's position")
	check_eq(world.cell_at(point), Vector2i(4, -2), "and back")
	var faces := world.get_faces(AABB(point, Vector3.ZERO).grow(0.1))
	check_eq(faces.size(), 6, "one quad there")
	check_near(Plane(faces[0], faces[1], faces[2]).normal, Vector3.UP, 1e-4, "Godot's winding")


func test_a_profile_overrules_custom_data_which_overrules_the_art():
	var map := make_map()
	var layer: TileMapLayer = map.get_child(1)
	layer.set_cell(Vector2i.ONE, 0, BARREL)
	var world := settled_world(map, {"profile": CelestialTileProfile.new()})
	check_eq(world.shape_at(Vector2i.ONE), &"prop", "by its art")
	layer.tile_set.get_source(0).get_tile_data(BARREL, 0).set_custom_data("celestial_shape", "Tree")
	check(not world.is_settled(), "a TileSet edit unsettles it")
	check_eq(world.shape_at(Vector2i.ONE), &"tree", "by custom data")
	for shape in ["flat", "water", "ledge", "volume", "prop", "grass", "furniture", "card"]:
		world.profile.set_shape(0, BARREL, shape)
		check_eq(world.shape_at(Vector2i.ONE), "prop" if shape in ["furniture", "card"] else shape, "by the profile")
	world.profile.set_shape(0, BARREL, "ledge").height = 4
	check_eq(world.height_at(Vector2i.ONE), 0.25, "a rule's height")
	check_eq(world.profile.set_shape(0, BARREL, "tower"), null, "an unknown shape")
	expect_error("tower")
	check_eq([world.profile.get_shape(0, BARREL), world.profile.rules.size()], [&"ledge", 1], "one rule a tile")


func test_roofs_are_gabled_hipped_or_flat():
	var map := make_map()
	paint_house(map.get_child(1), Vector2i(2, 2), 8, [RIDGE, ROOF, WALL, WALL])
	var world := make_world(map, {"profile": CelestialTileProfile.new()})
	var rule: CelestialTileRule = world.profile.set_shape(0, RIDGE, "")
	var ridges := {rule.ROOF_AUTO: [8.0, 4.0], rule.ROOF_HIPPED: [4.0, 4.0], rule.ROOF_FLAT: [8.0, 2.0]}
	for roof in ridges:
		rule.roof = roof
		var top := world.height_at(Vector2i(2, 2))
		var highest := Array(world.get_faces(EVERYTHING)).filter(func(point): return point.y > top - 0.001)
		check_near(Vector2(bounds_of(highest).size.x, top), Vector2(ridges[roof][0], ridges[roof][1]), 0.01, "the ridge")


func test_a_tile_of_several_cells_stands_where_it_is_drawn():
	var map := make_map()
	var layer: TileMapLayer = map.get_child(1)
	var atlas: TileSetAtlasSource = layer.tile_set.get_source(0)
	atlas.remove_tile(PINE + Vector2i.DOWN)
	atlas.move_tile_in_atlas(PINE, PINE, Vector2i(1, 2))
	atlas.get_tile_data(PINE, 0).texture_origin = Vector2i(0, 8)
	layer.set_cell(Vector2i(5, 5), 0, PINE)
	var world := make_world(map)
	var column := [Vector2i(5, 3), Vector2i(5, 4), Vector2i(5, 5), Vector2i(5, 6)]
	check_eq(_shapes(world, column), ["flat", "tree", "tree", "flat"], "the cells that it covers")
	var above := AABB(Vector3(0, 0.1, 0), Vector3.ONE * 20)
	var before := bounds_of(world.get_faces(above))
	layer.position = Vector2(36, -16)
	check(world.settle(60_000), "the terrain settles")
	check_near(bounds_of(world.get_faces(above)).position - before.position, Vector3(2.25, 0, -1), 1e-4, "layer offset")


func test_a_prop_on_the_only_layer_gets_ground_under_it():
	var map := make_map()
	map.get_child(0).set_cell(Vector2i(4, 4), 0, BARREL)
	var world := make_world(map.get_child(0))
	check_eq(world.shape_at(Vector2i(4, 4)), &"prop", "the barrel")
	check(not world.get_faces(AABB(Vector3(4.02, -0.01, 4.02), Vector3.ONE * 0.02)).is_empty(), "ground in its corner")


func test_maps_that_cannot_be_stood_up_get_one_message_each():
	var breakers := {
		"isometric": func(tiles): tiles.tile_shape = TileSet.TILE_SHAPE_ISOMETRIC,
		"hexagonal": func(tiles): tiles.tile_shape = TileSet.TILE_SHAPE_HEXAGON,
		"missing from its TileSet": func(tiles): tiles.remove_source(0),
		"no texture": func(tiles): tiles.get_source(0).texture = null,
		"missing from source 0": func(tiles): tiles.get_source(0).remove_tile(GRASS),
		"over the limit": func(tiles): tiles.tile_size = Vector2i(4096, 4096),
	}
	for message in breakers:
		var layer: TileMapLayer = make_map().get_child(0)
		layer.enabled = false
		breakers[message].call(layer.tile_set)
		layer.enabled = true
		var world := settled_world(layer)
		await frames(3)
		expect_error(message)
		check(message in world.get_warnings()[0], "it is a warning on the node too")
		check_eq([world.get_stats().triangles, world.shape_at(Vector2i.ONE)], [0, &""], "nothing is built")
	settled_world(null)
	expect_error("no `source`")
	settled_world(add(Node.new()))
	expect_error("no TileMapLayer")


func test_bad_values_are_refused():
	var world := settled_world(make_map())
	for property in ["pixel_size", "ambient_occlusion", "view_distance"]:
		var before: float = world.get(property)
		world.set(property, NAN)
		expect_error(property)
		check_eq(world.get(property), before, property)
	check_eq(world.get_faces(AABB(Vector3.INF, Vector3.ONE)).size(), 0, "faces of no region")
	expect_error("finite")
	world.refresh(Rect2i(Vector2i.MIN, Vector2i.MAX))
	world.refresh(Rect2i(Vector2i.MAX, Vector2i.ONE))
	check_eq([world.shape_at(Vector2i.MAX), world.height_at(Vector2i.MIN)], [&"", 0.0], "far off the map")
	check_eq(world.get_faces(AABB(Vector3.ONE * -1e30, Vector3.ONE * 2e30)).size(), 144 * 6, "faces of a vast region")
