extends "res://tests/support/volume_suite.gd"
## Giving a viewport another World3D, and freeing nodes that properties refer to.

const RUNS = ["jolt", "godot_physics", "forward_plus", "compatibility"]


func _make_viewport() -> SubViewport:
	var properties := {"world_3d": World3D.new(), "render_target_update_mode": SubViewport.UPDATE_ALWAYS}
	return add(filled(SubViewport.new(), properties.merged({"size": Vector2i(64, 64)})))


func _make_terrain(type: String) -> Node3D:
	if type == "CelestialVolume":
		return filled(CelestialVolume.new(), {"field": level_ground(), "bounds": CUBE})
	if type == "CelestialTileWorld":
		var layer := filled(TileMapLayer.new(), {"tile_set": load("res://demo/tile_world/tiles.tres"), "visible": false})
		for index in 64:
			layer.set_cell(Vector2i(index % 8 - 4, (index >> 3) - 4), 0, Vector2i.ZERO)
		return filled(CelestialTileWorld.new(), {"source": add(layer)})
	var layer := {"mesh": BoxMesh.new(), "collision_shape": BoxShape3D.new(), "density": 0.05, "min_height": -10.0}
	var planet := {"builder": null, "water": null, "screen_error": 0.2, "position": Vector3.DOWN * 1000.0}
	planet.scatter_layers = [filled(CelestialScatterLayer.new(), layer.merged({"view_distance": 30.0}))]
	return filled(Celestial.new(), planet)


## Godot logs an error of its own if the old world is freed within the setter, so this frees it just afterward.
func _change_world(viewport: Viewport, property: String, value: Variant) -> void:
	var old_world := viewport.find_world_3d()
	viewport.set(property, value)
	check(viewport.find_world_3d() != old_world, "the viewport has another world")


func _hits_ground(world: World3D, x: float) -> bool:
	var query := PhysicsRayQueryParameters3D.create(Vector3(x, 0.2, 0), Vector3(x, -1, 0))
	query.hit_from_inside = true
	return not world.direct_space_state.intersect_ray(query).is_empty()


func _capture(viewport: SubViewport, terrain: Node3D) -> Image:
	check(terrain.settle(60_000), "the terrain settles")
	await frames(2)
	await RenderingServer.frame_post_draw
	return viewport.get_texture().get_image()


func test_terrain_follows_its_viewport_to_another_world():
	var is_rendering := run in ["forward_plus", "compatibility"]
	for type in ["Celestial", "CelestialVolume", "CelestialTileWorld"]:
		var viewport := _make_viewport()
		var terrain := _make_terrain(type)
		viewport.add_child(terrain)
		viewport.add_child(CelestialAnchor.new())
		make_camera(Vector3(0, 4, 4)).reparent(viewport)
		camera.look_at(Vector3.ZERO)
		if terrain.has_method("dig"):
			terrain.dig(Vector3(-3, 0, 0), 1.0)
		var expected: Image = await _capture(viewport, terrain) if is_rendering else null
		var crate := make_crate(Vector3(0, 2, 0), viewport)
		crate.can_sleep = false
		await ticks(5)
		var old_world := viewport.world_3d
		viewport.world_3d = World3D.new()
		await ticks(3)
		check(not _hits_ground(old_world, 2.0) and _hits_ground(viewport.world_3d, 2.0), type + "'s colliders moved")
		_change_world(viewport, "world_3d", World3D.new())
		await ticks(3)
		_change_world(viewport, "own_world_3d", true)
		await ticks(60)
		check(crate.position.y > 0.3 and crate.position.y < 2.0, "%s holds the crate at %s" % [type, crate.position])
		crate.free()
		if is_rendering:
			check(count_magenta(expected.duplicate()) < 3500, type + " is visible")
			check(difference(await _capture(viewport, terrain), expected) < 3.0, type + " looks the same")
		_change_world(viewport, "own_world_3d", false)
		viewport.free()


func test_body_whose_viewport_joins_the_terrains_world_gets_ground():
	make_planet({"builder": null, "position": Vector3.DOWN * 1000.0})
	var viewport := _make_viewport()
	var crate := make_crate(Vector3(0, 2, 0), viewport)
	await ticks(3)
	_change_world(viewport, "world_3d", get_viewport().find_world_3d())
	await ticks(90)
	check_near(crate.position.y, 0.5, 0.1, "the crate's height")


func test_every_node_property_reads_null_once_its_node_is_freed():
	var property_count := 0
	for type in ClassDB.get_inheriters_from_class("Node"):
		for property in ClassDB.class_get_property_list(type, true) if type.begins_with("Celestial") else []:
			if property.hint != PROPERTY_HINT_NODE_TYPE:
				continue
			var node: Node = ClassDB.instantiate(type)
			var target := Node3D.new()
			node.set(property.name, target)
			target.free()
			check_eq(add(node).get(property.name), null, "%s.%s" % [type, property.name])
			node.duplicate().free()
			await ticks(2)
			property_count += 1
	check(property_count >= 3, "%d properties" % property_count)
