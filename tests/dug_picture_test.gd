extends "res://tests/support/dig_suite.gd"
## Dug ground as it is drawn. Where the ground fills the view, any magenta is a hole.

const RUNS = ["forward_plus", "compatibility"]
const PLAIN = """
shader_type spatial;
render_mode unshaded;
#include "res://addons/celestial/materials/planet.gdshaderinc"
void fragment() {
	CelestialGround ground = CELESTIAL_GROUND;
	ALBEDO = CELESTIAL_MATERIAL == 5 ? vec3(0.0, 1.0, 0.0) : ground.color;
}
"""

## Held, so that it is compiled once.
var _plain := shader_material(PLAIN)


func _check_frame(what: String) -> bool:
	return check_eq(count_magenta(await picture()), 0, "magenta pixels " + what)


## A planet whose ground toward a corner of its cube is at the origin, with +Z up.
func _start(radius: float) -> Celestial:
	make_camera(Vector3.BACK * 12.0).fov = 50.0
	var planet := make_planet({"radius": radius, "material": _plain, "screen_error": 0.06})
	planet.basis = Basis(Quaternion(CORNER, Vector3.BACK))
	planet.position = -planet.ground_position(Vector3.BACK)
	return planet


func test_no_frame_has_a_crack_while_digging_and_climbing_over_a_corner_of_the_cube():
	var random := RandomNumberGenerator.new()
	random.seed = 3
	for radius in [1000.0, EARTH]:
		var planet := _start(radius)
		await settled_picture(planet)
		for step in 24:
			var size := 1.5 * pow(1.12, step)
			for index in 3:
				var spot := Vector3(random.randfn(), random.randfn(), random.randfn(-0.2, 0.2)) * 2.0 * size
				planet.call("fill" if index == 0 else "dig", spot, size)
			if step % 7 == 6:
				planet.edits.undo()
			camera.position = Vector3(0.3, 0.1, 8.0) * size
			await _check_frame("at step %d on a radius of %d" % [step, radius])
		camera.position = Vector3(3, 1, 60)
		await settled_picture(planet)
		await _check_frame("from close by")
		check(planet.get_stats().dug_chunks > 20, "dug chunks are drawn: %s" % planet.get_stats())
		planet.free()


func test_a_long_tunnel_is_closed_all_round_at_every_level():
	var planet := _start(EARTH)
	var brush := make_brush({"mode": CelestialBrush.MODE_REMOVE, "radius": 2.0})
	planet.sweep_brush(brush, Vector3(-5, 0, -300), Transform3D(Basis(), Vector3(400, 90, -300)))
	camera.fov = 30.0
	for target in [Vector3(400, 90, -300), Vector3(0, 5, -290), Vector3(-9, 0, -305)]:
		camera.look_at_from_position(Vector3(0, 1, -300), target, Vector3.BACK)
		await settled_picture(planet)
		await _check_frame("toward %s" % target)


func test_an_edit_shows_whole_or_not_at_all_and_a_restore_lets_none_of_it_show():
	var planet := _start(1000.0)
	planet.geomorph = false
	planet.frame_budget_ms = 0.0
	await settled_picture(planet)
	var snapshot := planet.edits.snapshot()
	planet.fill(Vector3.ZERO, 4.0, 5)
	var green := func(image: Image):
		image.convert(Image.FORMAT_RGBA8)
		return image.get_data().to_int32_array().count(0xFF00FF00 - (1 << 32))
	var counts := []
	while not planet.is_settled() or counts.is_empty():
		counts.append(green.call(await picture()))
	var whole: int = green.call(await settled_picture(planet))
	var is_all_or_none := func(count: int): return count == 0 or count > 0.97 * whole
	check(whole > 5000 and counts.all(is_all_or_none), "%s of %d" % [counts, whole])

	planet.edits.restore(snapshot)
	check(green.call(await settled_picture(planet)) == 0 and planet.get_stats().dug_chunks == 0, "restored")
	for index in 400:
		planet.fill(Vector3(index % 20 - 10, index / 20.0 - 10, 0), 3.0, 5)
	await frames(1)
	planet.edits.restore(snapshot)
	for frame in 6:
		check_eq(green.call(await picture()), 0, "pixels of what was restored away")


func test_a_crater_shows_from_orbit_and_goes_with_its_planet():
	var planet := _start(EARTH)
	camera.position = Vector3.BACK * 1_500_000.0
	var before := await settled_picture(planet)
	planet.dig(Vector3.BACK * 200_000.0, 300_000.0)
	var after := await settled_picture(planet)
	check(difference(before, after) > 5.0 and count_magenta(after) == 0, "a crater: %f" % difference(before, after))
	planet.hide()
	check_eq(count_magenta(await picture()), after.get_width() * after.get_height(), "a hidden planet")
	planet.show()
	remove_child(planet)
	check_eq(count_magenta(await picture()), after.get_width() * after.get_height(), "a removed planet")
	add_child(planet)
	check_near(difference(await settled_picture(planet), after), 0.0, 0.5, "back in the tree")


func test_a_mine_under_dry_land_stays_dry():
	make_camera()
	var planet := make_ball({"material": _plain, "water": CelestialWater.new(), "screen_error": 0.06})
	planet.dig(Vector3(0, -4, 0), 9.0)
	var wetness := func(level: float, height: float):
		camera.look_at_from_position(Vector3(0, height, 0), Vector3(0, -13, 0), Vector3.BACK)
		planet.water.level = -100.0
		var dry := await settled_picture(planet)
		planet.water.level = level
		return difference(dry, await settled_picture(planet))
	check_near(await wetness.call(-3.0, 4.0), 0.0, 0.5, "looking down into it")
	check_near(await wetness.call(-3.0, -6.0), 0.0, 0.5, "from inside it")
	check(not planet.is_underwater(Vector3(0, -6, 0)), "it is not under water")
	check(await wetness.call(1.0, -6.0) > 10.0 and planet.is_underwater(Vector3(0, -6, 0)), "under the sea it floods")
