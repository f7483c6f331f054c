extends "res://tests/support/tile_suite.gd"
## A tile world as its map is painted, and as the camera travels between maps.

const RUNS = ["headless"]
const FORWARDER = preload("res://addons/celestial/tile_layer.gd")


func _wait(world: CelestialTileWorld) -> void:
	await frames(2)
	for frame in 2000:
		if world.is_settled():
			return
		await frames(1)
	check(false, "the map settles: %s" % world.get_stats())


func test_a_painted_cell_rebuilds_one_chunk_and_says_where():
	var map := make_map(Rect2i(0, 0, 64, 64))
	var world := settled_world(map)
	var regions := []
	world.ground_changed.connect(regions.append)
	var before := world.get_stats()
	await frames(3)
	check_eq(world.get_stats().baked, before.baked, "bakes at rest")
	map.get_child(1).set_cell(Vector2i(40, 24), 0, BARREL)
	await frames(2)
	check_eq(world.shape_at(Vector2i(40, 24)), &"prop", "noticed within two frames")
	await _wait(world)
	check_eq(world.get_stats().baked, before.baked + 1, "chunks built")
	check(regions.size() == 1 and regions[0].has_point(Vector3(40.5, 0.5, 24.5)), "ground_changed: %s" % [regions])
	check(regions[0].size.x < 20.0, "the region is local")
	map.get_child(1).erase_cell(Vector2i(40, 24))
	check(world.settle(60_000), "the terrain settles")
	check_eq(world.get_stats().triangles, before.triangles, "erased again")


func test_a_large_layer_needs_refresh_or_the_forwarding_script():
	var layer: TileMapLayer = make_map(Rect2i(0, 0, 110, 100)).get_child(0)
	# A new TileSet says that it has changed a frame late, which has the whole map read.
	await frames(1)
	var world := settled_world(layer)
	layer.set_cell(Vector2i(5, 5), 0, WATER)
	layer.set_cell(Vector2i(50, 50), 0, WATER)
	await frames(3)
	check_eq(world.shape_at(Vector2i(5, 5)), &"flat", "it is not watched")
	world.refresh(Rect2i(4, 4, 3, 3))
	check(not world.is_settled(), "refresh unsettles it")
	check_eq([world.shape_at(Vector2i(5, 5)), world.shape_at(Vector2i(50, 50))], [&"water", &"flat"], "those cells")
	world.refresh()
	check_eq(world.shape_at(Vector2i(50, 50)), &"water", "all cells")
	layer.set_script(FORWARDER)
	await _wait(world)
	layer.erase_cell(Vector2i(5, 5))
	await frames(2)
	check_eq(world.shape_at(Vector2i(5, 5)), &"", "forwarded")


func test_layers_may_come_and_go_and_the_source_be_freed():
	var map := make_map()
	map.get_child(1).set_cell(Vector2i.ONE, 0, BUSH)
	var world := settled_world(map)
	var layer := map.get_child(1)
	map.remove_child(layer)
	await frames(2)
	check_eq(world.shape_at(Vector2i.ONE), &"flat", "without the layer")
	map.add_child(layer)
	await _wait(world)
	check_eq(world.shape_at(Vector2i.ONE), &"tree", "with it again")
	var baked: int = world.get_stats().baked
	world.reparent(add(Node3D.new()))
	await _wait(world)
	check_eq(world.get_stats().baked, baked, "moving the node builds nothing")
	map.free()
	await _wait(world)
	check_eq([world.source, world.get_stats().chunks], [null, 0], "with the source freed")


func test_the_ring_is_left_out_where_a_neighbour_joins():
	var ring := {"border_width": 2, "border_tiles": Rect2i(GRASS, Vector2i.ONE)}
	var west := settled_world(make_map(), ring)
	check_eq(west.get_stats().triangles, 2 * 16 * 16, "a ring all round")
	check_eq(west.shape_at(Vector2i(-1, 0)), &"", "the ring is off the map")
	var east := make_world(make_map(), ring)
	east.position.x = 12.0
	await _wait(west)
	await _wait(east)
	check_eq(west.get_stats().triangles + east.get_stats().triangles, 2 * 28 * 16, "one ring round both")
	east.free()
	await _wait(west)
	check_eq(west.get_stats().triangles, 2 * 16 * 16, "the ring closes again")


func test_a_river_runs_on_into_the_next_map_with_no_bank():
	var map := make_map(Rect2i(0, 0, 4, 3))
	paint(map.get_child(0), Rect2i(0, 1, 4, 1), WATER)
	var west := settled_world(map)
	var alone: int = west.get_stats().triangles
	check_eq(alone, 2 * (12 + 10), "banks all round")
	make_world(map).position.x = 4.0
	await _wait(west)
	check_eq(west.get_stats().triangles, alone - 2, "open to the east")


func test_only_near_maps_and_the_last_one_left_keep_their_meshes():
	var map := make_map()
	make_camera(Vector3(6, 2, 6))
	var worlds := range(6).map(func(index): return make_world(map, {"position": Vector3(500 * index, 0, 0)}))
	var meshed := func(): return range(6).filter(func(index): return worlds[index].get_stats().chunks > 0)
	for stop in 6:
		camera.position.x = 500 * stop + 6
		await _wait(worlds[stop])
		await frames(2)
		check_eq(meshed.call(), range(maxi(stop - 1, 0), stop + 1), "maps with meshes")
	check_eq(worlds[0].shape_at(Vector2i.ONE), &"flat", "a far map still answers")
	camera.position.x = 2006
	await _wait(worlds[4])
	check_eq(worlds[4].get_stats().baked, 1, "a quick return builds nothing")
