extends "res://tests/support/tile_suite.gd"
## Loading scenes on threads, and reading objects from threads while the main thread changes them.

const RUNS = ["headless", "forward_plus"]
const STATUS_METHODS = ["get_stats", "get_warnings", "get_progress", "is_settled", "chunks_in_queue"]


func _make_nested_planet() -> Celestial:
	var planet := Celestial.new()
	planet.screen_error = 0.2
	planet.builder = CelestialHeightmapBuilder.new()
	planet.builder.base = CelestialNoiseBuilder.new()
	planet.underground = CelestialCombinedField.new()
	planet.underground.operands = [CelestialShapeField.new(), CelestialNoiseField.new()]
	return planet


## A call that reads each property and each status method that [param object]'s own class has.
func _list_reads(object: Object) -> Array:
	var reads := STATUS_METHODS.filter(object.has_method).map(func(method): return Callable(object, method))
	for property in ClassDB.class_get_property_list(object.get_class(), true):
		if property.type != TYPE_NIL:
			reads.append(object.get.bind(property.name))
	return reads


func test_threaded_loads_keep_nested_builders_and_fields():
	var original := _make_nested_planet()
	var scene := PackedScene.new()
	scene.pack(original)
	original.free()
	var path := OS.get_temp_dir().path_join("celestial_%d.tscn" % OS.get_process_id())
	check_eq(ResourceSaver.save(scene, path), OK, "saving")
	# Godot's own threaded requests leak objects when they ignore the cache, even with no addon.
	var count_intact_loads := func() -> int:
		var intact_count := 0
		for index in 200:
			var planet: Celestial = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE).instantiate()
			intact_count += int(planet.builder.base != null and planet.underground.operands.size() == 2)
			planet.free()
		return intact_count
	var threads := [Thread.new(), Thread.new()]
	threads.map(func(thread): thread.start(count_intact_loads))
	var counts := [count_intact_loads.call()] + threads.map(func(thread): return thread.wait_to_finish())
	DirAccess.remove_absolute(path)
	check_eq(counts, [200, 200, 200], "scenes with all of their resources, on each thread")


func test_workers_read_every_property_and_status_while_the_main_thread_writes():
	make_camera()
	RenderingServer.render_loop_enabled = false
	var planet: Celestial = add(_make_nested_planet())
	planet.scatter_layers = [load("res://addons/celestial/scatter/pines.tres").duplicate()]
	planet.material = StandardMaterial3D.new()
	var volume: CelestialVolume = add(CelestialVolume.new())
	volume.bounds = AABB(Vector3.ZERO, Vector3.ONE * 16.0)
	var world := make_world(make_map())
	var objects := [planet, volume, world, planet.builder, planet.builder.base, planet.underground, volume.field]
	objects.append_array([planet.water, planet.atmosphere, planet.edits, planet.scatter_layers[0]])
	for type in ["CelestialPin", "CelestialStamp", "CelestialRoad", "CelestialEditSync", "CelestialAnchor"]:
		objects.append(ClassDB.instantiate(type))
		planet.add_child(objects[-1])
	var reads := [world.height_at.bind(Vector2i.ONE), world.cell_position.bind(Vector2i.ONE)]
	reads.append_array([world.cell_at.bind(Vector3.ONE), world.get_faces.bind(AABB(Vector3.ZERO, Vector3.ONE))])
	reads.append_array([planet.get_scatter_hit.bind(RID()), planet.gravity_at.bind(Vector3.ONE)])
	for object in objects:
		reads.append_array(_list_reads(object))
	var state := {"is_running": true}
	var read_all := func() -> int:
		var pass_count := 0
		while state.is_running or pass_count == 0:
			reads.map(func(read): read.call())
			pass_count += 1
		return pass_count
	var threads := [Thread.new(), Thread.new()]
	threads.map(func(thread): thread.start(read_all))
	for frame in 100:
		planet.builder.base.seed = frame
		planet.water.level = frame
		planet.scatter_layers[0].seed = frame
		planet.gravity = frame
		volume.field.seed = frame
		world.face_shading = frame / 100.0
		planet.dig(Vector3.UP * 1000.0, 1.0)
		await frames(1)
	state.is_running = false
	check(threads.all(func(thread): return thread.wait_to_finish() > 0), "both threads made all %d reads" % reads.size())
	check_near(_get_on_thread(world.cell_position.bind(Vector2i(2, 3))), Vector3(2.5, 0, 3.5), 1e-4, "a thread's result")
	world.position.x = 10.0
	await frames(1)
	check_near(_get_on_thread(world.cell_position.bind(Vector2i(2, 3))), Vector3(12.5, 0, 3.5), 1e-4, "after a move")
	RenderingServer.render_loop_enabled = true


func _get_on_thread(callable: Callable) -> Variant:
	var thread := Thread.new()
	thread.start(callable)
	return thread.wait_to_finish()
