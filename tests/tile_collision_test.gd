extends "res://tests/support/tile_suite.gd"
## Bodies on a tile world, with no camera.

const RUNS = ["jolt", "godot_physics"]


func _ball(at: Vector3) -> RigidBody3D:
	var body := RigidBody3D.new()
	var collider := CollisionShape3D.new()
	collider.shape = SphereShape3D.new()
	collider.shape.radius = 0.25
	body.add_child(collider)
	body.position = at
	return add(body)


func _ticks(count: int) -> void:
	for tick in count:
		await get_tree().physics_frame


func test_bodies_land_on_what_is_drawn_and_follow_its_edits():
	var map := make_map()
	paint(map.get_child(1), Rect2i(2, 2, 2, 3), WALL)
	paint(map.get_child(0), Rect2i(8, 8, 2, 2), WATER)
	var world := make_world(map, {"position": Vector3(0, 3, 0), "scale": Vector3.ONE * 2})
	var balls := [Vector3(13, 4, 3), Vector3(6, 6, 7), Vector3(18, 4, 18)].map(_ball)
	var runner := _ball(Vector3(12, 3.3, 7))
	runner.linear_velocity = Vector3(-60, 0, 0)
	await _ticks(50)
	for index in 3:
		check_near(balls[index].position.y, [3.25, 5.25, 2.875][index], 0.05, "on grass, a wall and water")
	check(runner.position.x > 8.0, "a wall stops a fast body: %s" % runner.position)
	check(world.get_stats().colliders > 0, "colliders are counted")
	map.get_child(1).clear()
	map.get_child(1).set_cell(Vector2i(6, 1), 0, WALL)
	await _ticks(70)
	check_near(balls[1].position.y, 3.25, 0.05, "the wall under it was erased")
	check_near(balls[0].position.y, 5.25, 0.05, "a wall was painted where it lay")
	world.collision_enabled = false
	await _ticks(25)
	check(balls[1].position.y < 3.0, "it falls with collision off")


func test_an_anchor_makes_trees_solid_for_rays():
	var map := make_map()
	map.get_child(1).set_cell(Vector2i(4, 4), 0, BUSH)
	add(CelestialAnchor.new()).position = Vector3(4, 1, 4)
	var world := settled_world(map, {"collision_layer": 4})
	await _ticks(2)
	var ray := PhysicsRayQueryParameters3D.create(Vector3(4.5, 5, 4.55), Vector3(4.5, -1, 4.55), 4)
	var hit := world.get_world_3d().direct_space_state.intersect_ray(ray)
	if check_eq(hit.get("collider"), world, "what the ray hits"):
		check_near(hit.position.y, world.height_at(Vector2i(4, 4)), 0.01, "the top of the bush")
