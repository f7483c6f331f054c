extends "res://tests/support/volume_suite.gd"
## Reloading and replacing `thread_safe` scripts while other threads run them.

const RUNS = ["headless"]
const Routes = preload("support/routes.gd")
const SLOW_BUILDER = """
func _height(dirs):
	var heights := PackedFloat32Array()
	for index in dirs.size():
		heights.append(get_height())
	OS.delay_usec(300)
	return heights
func get_height():
	return %d.0
"""
const SLOW_FIELD = """
var offset := 0.0
func _distance(points):
	var distances := PackedFloat32Array()
	for point in points:
		distances.append(point.y - offset - %d.0)
	OS.delay_usec(300)
	return distances
"""

var _is_querying := false


func _call_on_thread(callable: Callable) -> Variant:
	var thread := Thread.new()
	thread.start(callable)
	return thread.wait_to_finish()


func _start_querying(query: Callable) -> Thread:
	_is_querying = true
	var thread := Thread.new()
	thread.start(
		func():
			while _is_querying:
				query.call()
	)
	return thread


func _stop_querying(thread: Thread) -> void:
	_is_querying = false
	thread.wait_to_finish()


func _make_scripted_planet(builder: CelestialBuilder) -> Celestial:
	make_camera(Vector3(0, 0, 1100))
	builder.thread_safe = true
	return make_planet({"builder": builder, "screen_error": 0.1})


func _get_height_on_thread(planet: Celestial) -> float:
	return _call_on_thread(planet.ground_radius_at.bind(Vector3.UP)) - planet.radius


func test_shipped_example_survives_reloads_while_workers_bake():
	var planet := _make_scripted_planet(load("res://addons/celestial/examples/script/mesas.tres"))
	var expected := planet.ground_radius_at(Vector3.UP)
	var thread := _start_querying(planet.ground_radii_at.bind(random_directions(200)))
	for step in 150:
		hover(planet, planet.direction_at(0.3 * step, step), 2.0)
		await frames(1)
		check_eq(planet.builder.get_script().reload(true), OK, "reloading")
	_stop_querying(thread)
	check_near(_get_height_on_thread(planet), expected - planet.radius, 1e-3, "the height on a thread")
	check(planet.get_warnings().is_empty(), "it runs on workers: %s" % planet.get_warnings())


func test_builder_script_may_be_edited_or_replaced_through_a_typed_reference():
	var planet := _make_scripted_planet(Routes.from_script(SLOW_BUILDER % 0))
	var thread := _start_querying(planet.ground_radii_at.bind(random_directions(20)))
	for height in range(1, 61):
		var builder: Resource = planet.builder
		if height % 2:
			builder.set_script(Routes.script_of(SLOW_BUILDER % height))
		else:
			builder.get_script().source_code = "extends CelestialBuilder\n" + SLOW_BUILDER % height
			builder.get_script().reload(true)
		await frames(2)
		check_near(_get_height_on_thread(planet), height, 0.01, "the new script's height on a thread")
	_stop_querying(thread)


func test_field_script_may_be_edited_or_replaced_on_a_volume_and_underground():
	make_camera(Vector3(0, 30, 0))
	var field: Resource = filled(scripted(SLOW_FIELD % 0), {"thread_safe": true})
	var volume := make_volume({"field": field, "bounds": CUBE})
	make_planet({"underground": field, "screen_error": 0.2, "position": Vector3.DOWN * 1000.0})
	var thread := _start_querying(volume.distance_at.bind(Vector3.ZERO))
	for height in range(1, 13):
		if height % 2:
			field.set_script(scripted(SLOW_FIELD % height).get_script())
		else:
			field.get_script().source_code = "extends CelestialField\n" + SLOW_FIELD % height
			field.get_script().reload(true)
		await frames(3)
		check_near(_call_on_thread(volume.distance_at.bind(Vector3.ZERO)), -height, 0.01, "the distance on a thread")
	_stop_querying(thread)
	field.offset = 2.0
	field.refresh(CUBE)
	check_near(_call_on_thread(volume.distance_at.bind(Vector3.ZERO)), -14.0, 0.01, "a plain member after refresh")


func test_worker_copy_has_the_members_and_no_side_effects():
	var events: Array[String] = []
	var builder := TestCraterBuilder.new(events)
	var planet := _make_scripted_planet(builder)
	builder.scale = 10.0
	builder.craters.append(TestCraterBuilder.Crater.new(1.0))
	builder.craters_by_name.tycho = TestCraterBuilder.Crater.new(2.0)
	builder.set_meta(&"bias", 0.5)
	builder.resource_name = "Io"
	TestCraterBuilder.offset = 98.0
	var signal_threads := {}
	var mutex := Mutex.new()
	builder.sampled.connect(
		func():
			mutex.lock()
			signal_threads[Thread.is_main_thread()] = true
			mutex.unlock()
	)
	builder.emit_changed()
	check_near(_get_height_on_thread(planet), 117.5, 0.01, "the height on a thread")
	check_near(planet.ground_radius_at(Vector3.UP), 1117.5, 0.01, "the radius on the main thread")
	check(planet.settle(60_000) and planet.get_warnings().is_empty(), "it runs on workers: %s" % planet.get_warnings())
	check_eq(signal_threads.size(), 2, "kinds of thread that emitted the script's signal")
	planet.builder = null
	check(planet.settle(60_000), "the copies are released")
	check_eq(events, ["init"] as Array[String], "life cycle calls")


func test_script_that_cannot_be_copied_stays_on_the_main_thread_with_a_warning():
	var derived := GDScript.new()
	derived.source_code = 'extends "res://tests/support/waves.gd"'
	derived.reload()
	var builders := {
		"extends another script": derived.new(),
		"Callable": Routes.from_script("var callback := get_height" + SLOW_BUILDER % 3),
		"a member holds": Routes.from_script("var callbacks := {0: [func(): return 1]}" + SLOW_BUILDER % 3),
		"an inner class": Routes.from_script("class Noise2 extends FastNoiseLite:\n\tpass" + SLOW_BUILDER % 3),
		"a static variable": Routes.from_script("static var a := 0:\n\tset(value): a = 2 * value" + SLOW_BUILDER % 3),
	}
	for cause in builders:
		var planet := _make_scripted_planet(builders[cause])
		for frame in 20:
			await frames(1)
			var script: Script = planet.builder.get_script()
			(script.get_base_script() if script.get_base_script() else script).reload(true)
		check(planet.settle(60_000) and planet.get_stats().failed == 0, "it bakes")
		check(cause in "".join(planet.get_warnings()), "the warning: %s" % planet.get_warnings())
		check_near(_get_height_on_thread(planet), planet.ground_radius_at(Vector3.UP) - 1000.0, 1e-3, "a thread's query")
