extends Node3D
## One seeded game of random moves, through the script API.

const Routes = preload("../support/routes.gd")
const Tinker = preload("tinker.gd")

var random := RandomNumberGenerator.new()
var planet := Celestial.new()
var camera := Camera3D.new()
var origin := CelestialOrigin.new()
var bodies := []
var extras := []
var faults := []
## Ticks for which each body has been in rock.
var _buried := {}


## Returns what went wrong, besides what the engine has logged.
func play(game_seed: int, moves: int) -> Array:
	random.seed = game_seed
	# As the warning of Jolt's speed limit advises: the ground of a turning planet passes it.
	ProjectSettings.set_setting("physics/jolt_physics_3d/limits/max_linear_velocity", 100_000.0)
	await get_tree().process_frame
	planet.radius = _any([60.0, 300.0, 1000.0, 20_000.0])
	planet.screen_error = 0.15
	planet.cell_size = 1.0
	planet.vram_budget_gib = _any([0.02, 1.0])
	planet.edits.rejected.connect(_on_rejected)
	origin.target = camera
	var sun := DirectionalLight3D.new()
	sun.shadow_enabled = true
	for node in [planet, camera, sun]:
		origin.add_child(node)
	add_child(origin)
	_move_teleport()
	var names := get_method_list().map(func(method): return method.name)
	names = names.filter(func(method): return method.begins_with("_move_"))
	for move in moves:
		await call(_any(names))
		for frame in random.randi() % 3:
			await get_tree().process_frame
	if not planet.settle(120_000):
		faults.append("the planet does not settle: %s" % planet.get_stats())
	return faults


func _physics_process(_delta):
	for body in bodies:
		_buried[body] = _buried.get(body, 0) + 1 if planet.distance_at(body.global_position) < -1.0 else 0
		if _buried[body] == 30:
			faults.append("a body is lost, %.1f m into the ground" % -planet.distance_at(body.global_position))


func _on_rejected(_ticket: int, reason: String) -> void:
	if not ("below half" in reason or "already" in reason or "before it applied" in reason or "cancel" in reason):
		faults.append("an edit is rejected: " + reason)


func _any(choices: Array):
	return choices[random.randi() % choices.size()]


func _offset(reach: float) -> Vector3:
	return Vector3(random.randf() - 0.5, random.randf() - 0.5, random.randf() - 0.5) * 2.0 * reach


func _nearby(altitude := 0.0) -> Transform3D:
	var place := planet.geodetic_of(camera.global_position + _offset(15.0))
	return planet.surface_transform(place[0], place[1], altitude, random.randf() * 360.0)


func _keep(node: Node, list: Array, most: int, parent: Node = origin) -> void:
	if list.size() == most:
		list.pop_front().free()
	list.append(node)
	parent.add_child(node)


func _move_teleport():
	var altitude := pow(3.0 * planet.radius, random.randf())
	camera.global_transform = planet.surface_transform(random.randf_range(-90, 90), random.randf() * 360, altitude)


func _move_fly():
	camera.global_transform = _nearby(random.randf_range(1.0, 30.0)).rotated_local(Vector3.RIGHT, -random.randf())


func _move_edit_the_planet():
	Tinker.edit(planet, random)


func _move_resize():
	var choices := {"radius": [planet.radius * 0.99, planet.radius * 1.01], "cell_size": [0.5, 1.0, 2.0]}
	choices.merge({"screen_error": [0.1, 0.15, 0.3], "max_depth": [12, 28], "vram_budget_gib": [0.02, 1.0]})
	var property: String = _any(choices.keys())
	planet.set(property, _any(choices[property]))


## Any body may be lost meanwhile, so none is kept.
func _move_switch_the_physics():
	var property: String = _any(["collision_enabled", "collision_layer", "collision_mask", "gravity", "gravity_range"])
	var held = planet.get(property)
	if random.randf() < 0.3:
		planet.set(property, type_convert(0 if held else 100_000, typeof(held)))
		await get_tree().physics_frame
		planet.set(property, held)
		while bodies:
			bodies.pop_back().free()


func _move_edit_its_looks():
	Tinker.edit(_any([planet.water, planet.atmosphere, planet.builder]), random)


func _move_edit_another_node():
	if extras:
		Tinker.edit(_any(extras), random)


func _move_swap_the_builder():
	if random.randf() < 0.3:
		planet.builder = Routes.make(_any(Routes.names()))
	elif planet.builder.get_script() == preload("../support/waves.gd") and random.randf() < 0.5:
		planet.builder.thread_safe = false
		planet.builder.set_script(preload("../support/async_waves.gd"))
	else:
		Routes.edit(planet.builder)


func _move_the_planet():
	planet.rotate_y(random.randf() * 0.002)


func _move_drop_a_body():
	var body := RigidBody3D.new()
	body.add_child(CollisionShape3D.new())
	body.get_child(0).shape = _any([SphereShape3D.new(), BoxShape3D.new(), CapsuleShape3D.new()])
	var at := _nearby(8.0)
	if planet.distance_at(at.origin) < 1.0:
		body.free()
		return
	body.transform = at
	body.linear_velocity = _offset(10.0) - at.basis.y * _any([0.0, 300.0])
	_keep(body, bodies, 6)
	# Ground that rises before the terrain has seen the body makes it one that the game has buried.
	for tick in 2:
		await get_tree().physics_frame


func _move_dig():
	var brush := CelestialBrush.new()
	brush.mode = random.randi() % 5
	brush.shape = random.randi() % 3
	brush.radius = random.randf_range(0.5, 4.0)
	planet.apply_brush(brush, _nearby())


func _move_change_another_terrain():
	for node in extras:
		if node is CelestialVolume:
			node.call(_any(["dig", "fill"]), node.global_position + _offset(10.0), 3.0)
		elif node is CelestialTileWorld:
			node.source.get_child(2).set_cell(Vector2i(random.randi() % 20, random.randi() % 20), 0, Vector2i(8, 5))


func _move_undo():
	planet.edits.call(_any(["undo", "undo", "redo", "begin_stroke", "end_stroke", "cancel_stroke"]))


func _move_save_and_load():
	var path := OS.get_temp_dir().path_join("celestial_soak_%d.edits" % OS.get_process_id())
	planet.edits.save_to_file(path)
	var saved := planet.edits.content_hash()
	if planet.edits.load_from_file(path) != OK or planet.edits.content_hash() != saved:
		faults.append("a save does not load as it was")
	DirAccess.remove_absolute(path)


func _move_ask():
	var at := _nearby(3.0)
	planet.raycast(at.origin, at.origin + _offset(40.0))
	planet.get_faces(AABB(at.origin, Vector3.ZERO).grow(4.0))
	if planet.scatter_layers:
		for instance in planet.get_scatter_instances(0, at.origin, 10.0).slice(0, 1):
			planet.remove_scatter_instance(0, instance.id)


func _move_scatter():
	var layer := CelestialScatterLayer.new()
	layer.mesh = BoxMesh.new()
	layer.density = 0.02
	layer.view_distance = 40.0
	layer.collision_shape = _any([null, SphereShape3D.new()])
	planet.scatter_layers = _any([[], [layer]])


func _move_add_a_node():
	var type: String = "Celestial" + _any(["", "Volume", "TileWorld", "Anchor", "Pin", "Stamp", "Road"])
	var node: Node3D = ClassDB.instantiate(type)
	var is_placed := type in ["CelestialPin", "CelestialStamp", "CelestialRoad"]
	var at := _nearby(0.0 if is_placed else 200.0)
	node.transform = planet.global_transform.affine_inverse() * at if is_placed else at
	if node is Celestial:
		node.radius = 20.0
		node.screen_error = 0.3
		node.gravity = 0.0
	elif node is CelestialVolume:
		node.bounds = AABB().grow(12.0)
		node.dig(_offset(5.0), 3.0)
	elif node is CelestialTileWorld:
		node.add_child(preload("res://demo/tile_world/millbrook.tscn").instantiate())
		node.source = node.get_child(0)
	elif node is CelestialRoad:
		node.curve = Curve3D.new()
		for point in 3:
			node.curve.add_point(_offset(20.0) * Vector3(1, 0.1, 1))
	_keep(node, extras, 3, planet if is_placed else origin)


func _move_reparent():
	var terrain: Node = _any(extras + [planet])
	var parent := terrain.get_parent()
	parent.remove_child(terrain)
	parent.add_child(terrain)
