extends "res://tests/support/volume_suite.gd"
## What a volume draws.

const RUNS = ["forward_plus", "compatibility"]


func _picture_of(volume: CelestialVolume) -> Image:
	check(volume.settle(60_000), "it settles")
	await frames(1)
	return await picture()


func test_a_sealed_cave_is_dark_at_noon_until_it_is_opened():
	var field := combined(1, [level_ground(), ball(Vector3.DOWN * 10, 7.0)])
	var volume := make_volume({"field": field, "view_distance": 64.0})
	add(filled(DirectionalLight3D.new(), {"rotation_degrees": Vector3(-90, 0, 0)}))
	make_camera(Vector3.UP * 5).rotation_degrees.x = -90
	check(centre_of(await _picture_of(volume)).v > 0.8, "the ground above is lit")
	camera.position.y = -10
	check(centre_of(await _picture_of(volume)).v < 0.02, "the cave is dark")
	var lamp = add(filled(OmniLight3D.new(), {"position": Vector3.DOWN * 15}))
	check(centre_of(await _picture_of(volume)).v > 0.2, "a lamp lights it")
	lamp.free()
	field.operands += [ball(Vector3.DOWN, 5.0)]
	check(centre_of(await _picture_of(volume)).v > 0.6, "so does a hole in the roof")


func test_no_frame_of_a_flight_has_a_hole_with_a_plain_material():
	var field = filled(CelestialNoiseField.new(), {"cave_radius": 0.0})
	var volume := make_volume({"field": field, "material": StandardMaterial3D.new(), "view_distance": 500.0})
	volume.screen_error = 0.06
	volume.extractor = int(run == "compatibility")
	make_camera(Vector3.UP * 75).rotation_degrees.x = -90
	var holes := count_magenta(await _picture_of(volume))
	var baked: int = volume.get_stats().baked
	for frame in 20:
		camera.position.x += 5.0
		holes += count_magenta(await picture())
	check_eq(holes, 0, "pixels of sky")
	check(volume.get_stats().baked > baked, "levels changed on the way")


func test_a_shader_reads_the_material_and_the_node_can_be_hidden():
	var volume := make_volume({"field": ball(Vector3.ZERO, 8.0, {"material_id": 9}), "bounds": CUBE})
	volume.material = shader_material(
		"""shader_type spatial;
		render_mode unshaded;
		#include "res://addons/celestial/materials/volume.gdshaderinc"
		uniform int wanted;
		void fragment() { ALBEDO = vec3(0.0, float(CELESTIAL_MATERIAL == wanted), 0.0); }"""
	)
	volume.material.set_shader_parameter("wanted", 9)
	make_camera(Vector3.BACK * 30)
	check(centre_of(await _picture_of(volume)).g > 0.9, "the material id")
	volume.hide()
	check(is_magenta(centre_of(await _picture_of(volume))), "hidden")
