extends "res://tests/support/planet_suite.gd"
## Builders with `_height`.

const RUNS = ["headless"]
const Routes = preload("support/routes.gd")
const LEVEL = """
func _height(dirs):
	var heights := PackedFloat32Array()
	heights.resize(dirs.size())
	heights.fill(level())
	return heights
"""


func _planet_with(body: String, thread_safe := false) -> Celestial:
	make_camera()
	var builder := Routes.from_script(body)
	builder.thread_safe = thread_safe
	return make_planet({"builder": builder, "screen_error": 0.1})


func _rebakes(planet: Celestial, edit: Callable) -> bool:
	await wait_until_settled(planet)
	var before: int = planet.get_stats().baked
	edit.call()
	await wait_until_settled(planet)
	return planet.get_stats().baked > before


func test_exports_of_any_type_are_live():
	var planet := _planet_with(
		LEVEL + """
@export var number := NAN
@export var text := "aB"
@export var list := [[1], Curve.new()]
@export var table := {}
@export var packed := PackedFloat32Array([1, 2])
@export var noise := FastNoiseLite.new()
@export var scripted: Resource
@export var calls := 0
var plain := 0
func level():
	calls += 1
	noise.frequency = 0.5
	return 1.0
"""
	)
	var builder: Resource = planet.builder
	builder.scripted = preload("support/waves.gd").new()
	var old_noise: FastNoiseLite = builder.noise
	var edits := {
		"a number": func(): builder.number = 2.0,
		"text": func(): builder.text = "b!",
		"a nested array": func(): builder.list[0].append(2),
		"a curve in an array": func(): builder.list[1].add_point(Vector2.ONE),
		"a dictionary": func(): builder.table.key = 1,
		"a packed array": func(): builder.packed[1] = 5.0,
		"a noise": func(): builder.noise.seed = 4,
		"another noise": func(): builder.noise = FastNoiseLite.new(),
		"a held script's export": func(): builder.scripted.height = 3.0,
	}
	for what in edits:
		check(await _rebakes(planet, edits[what]), what)
	check(not await _rebakes(planet, func(): builder.plain = 1), "a variable that is not exported")
	check(not await _rebakes(planet, func(): old_noise.seed = 9), "a noise that is no longer held")


func test_only_a_thread_safe_script_leaves_the_main_thread():
	for thread_safe in [false, true]:
		var body := "var left := [false]\nfunc level():\n\tif not Thread.is_main_thread(): left[0] = true\n\treturn 2.0"
		var planet := _planet_with(LEVEL + body, thread_safe)
		await wait_until_settled(planet)
		check_eq(planet.builder.left[0], thread_safe, "it left the main thread")
		var thread := Thread.new()
		thread.start(planet.ground_radius_at.bind(Vector3.UP))
		check_near(thread.wait_to_finish(), 1002.0 if thread_safe else 1000.0, 0.01, "a query from a thread")
		if not thread_safe:
			expect_error("is not `thread_safe`")


func test_a_slow_script_bakes_one_chunk_a_frame():
	var planet := _planet_with(LEVEL + "var calls := 0\nfunc level():\n\tcalls += 1\n\tOS.delay_msec(3)\n\treturn 0.0")
	await frames(5)
	check(planet.builder.calls in [4, 5], "%d calls" % planet.builder.calls)


func test_each_bad_result_gets_one_error_and_no_retries():
	var faults := {
		"return PackedFloat32Array([1.0])": "returned 1 values",
		"return [1.0]": "returned the type Array",
		"pass": "returned nothing",
		"return PackedFloat32Array(Array(dirs).map(func(_d): return NAN))": "NaN",
	}
	for body in faults:
		var planet := _planet_with("func _height(dirs):\n\t" + body, body == "pass")
		await wait_until_settled(planet)
		check_eq(planet.ground_radius_at(Vector3.UP), 1000.0, "the radius stands in")
		expect_error(faults[body])
		check(faults[body] in planet.get_warnings()[0], "a warning")
		var failed: int = planet.get_stats().failed
		await frames(5)
		check(failed > 0 and planet.get_stats().failed == failed and planet.get_stats().chunks > 0, body)
		planet.free()
	await wait_until_settled(_planet_with("func _height(dirs):\n\treturn dirs[99999]"))
	expect_error("Invalid access")
	expect_error("stopped on a script error")
	await wait_until_settled(_planet_with("func _height(dir: Vector3) -> float:\n\treturn dir.x"))
	expect_error("must be (PackedVector3Array)")
	await wait_until_settled(_planet_with("func _heigth(_dirs):\n\tpass"))
	expect_error("must define `_height`")
	await wait_until_settled(_planet_with(LEVEL + "func level(): return 0\nfunc _color(_d, _h): return 1"))
	expect_error("`_color` returned the type int")


func test_nan_in_one_place_leaves_the_rest_standing():
	var heights := "Array(dirs).map(func(dir): return NAN if dir.z > 0.99 else 7.0)"
	var planet := _planet_with("func _height(dirs):\n\treturn PackedFloat32Array(%s)" % heights)
	await wait_until_settled(planet)
	expect_error("NaN")
	check_near(planet.ground_radius_at(Vector3.UP), 1007.0, 0.01, "sound ground")


func test_a_script_that_asks_its_own_planet_is_stopped():
	var planet := _planet_with(LEVEL + "var planet\nfunc level(): return planet.ground_radius_at(Vector3.UP) - 999")
	planet.builder.planet = planet
	await wait_until_settled(planet)
	expect_error("the ground that it is making")


func test_a_script_may_be_swapped_or_edited_while_it_runs():
	var slow := LEVEL + "func level():\n\tOS.delay_msec(2)\n\treturn %d"
	var planet := _planet_with(slow % 0, true)
	for level in range(1, 7):
		await frames(2)
		OS.delay_msec(1)
		if level % 2:
			planet.builder.set_script(Routes.script_of(slow % level))
		else:
			planet.builder.script = Routes.script_of(slow % level)
		check_near(planet.ground_radius_at(Vector3.UP), 1000.0 + level, 0.01, "the new script")
	var script: GDScript = planet.builder.get_script()
	var edit := func():
		script.source_code = script.source_code.replace("return 6", "return 9")
		script.reload(true)
	check(await _rebakes(planet, edit), "an edit rebakes")
	check_near(planet.ground_radius_at(Vector3.UP), 1009.0, 0.01, "the edited script")


func test_rays_and_faces_find_a_cliff():
	var heights := "Array(dirs).map(func(dir): return 80.0 if dir.x > 0.0001 else 0.0)"
	var planet := _planet_with("func _height(dirs):\n\treturn PackedFloat32Array(%s)" % heights)
	var hit := planet.raycast(Vector3(-30, 0, 1040), Vector3(30, 0, 1040))
	check_near(hit.get("position"), Vector3(0, 0, 1040), 0.5, "the wall")
	check(not planet.get_faces(AABB(Vector3(0, 0, 1040), Vector3.ZERO).grow(1.0)).is_empty(), "the wall's faces")
