extends "res://tests/support/sky_suite.gd"
## The sea and the air, in every renderer.

const RUNS = ["forward_plus", "mobile", "compatibility"]

## Keeps the shaders compiled from one test to the next.
var _keeper: Celestial


func _ready() -> void:
	_keeper = configured(Celestial.new(), {"builder": null, "max_depth": 0, "layers": 0, "radius": 1.0})
	add_child(_keeper)


func test_the_sky_is_blue_by_day_red_at_sunset_and_dark_at_night():
	make_dark_camera()
	for radius in [1000.0, EARTH]:
		var planet := make_world({"radius": radius, "builder": null, "water": null})
		stand(planet, Vector3.BACK, 2.0)
		shine(Vector3.BACK)
		var noon := await settled_picture(planet)
		check(is_blue(noon.get_pixel(160, 10)), "noon at %d: %s" % [radius, noon.get_pixel(160, 10)])
		shine(Vector3(0, 1, 0.0))
		var glow := (await picture()).get_pixel(175, 87)
		check(glow.r > 0.5 and glow.r > 1.3 * glow.b, "sunset at %d: %s" % [radius, glow])
		shine(Vector3.FORWARD)
		var night := await picture()
		check(night.get_pixel(160, 10).v < 0.03 and night.get_pixel(160, 170).v < 0.03, "night at %d" % radius)
		sun.hide()
		check(is_blue((await picture()).get_pixel(160, 10)), "with no sun at %d" % radius)
		sun.show()
		planet.free()


func test_from_space_it_has_a_blue_rim_and_leaves_the_background_alone():
	make_camera().environment.background_color = Color(0.2, 0.2, 0.2)
	var empty := await picture()
	shine(Vector3.BACK)
	var planet := make_world({"builder": null, "water": null})
	for is_parallel in [false, true]:
		camera.projection = Camera3D.PROJECTION_ORTHOGONAL if is_parallel else Camera3D.PROJECTION_PERSPECTIVE
		camera.size = 4000.0
		var image := await settled_picture(planet)
		var rim := image.get_pixel(160 + (49 if is_parallel else 45), 90)
		check(is_blue(rim), "the rim: %s" % rim)
		check_eq(image.get_pixel(250, 90), empty.get_pixel(250, 90), "the background")


func test_nothing_jumps_on_the_way_down():
	make_dark_camera()
	shine(Vector3(0, 0.3, 1))
	var planet := make_world({"builder": null, "water": null})
	planet.atmosphere.height = 400.0
	# The top of the air, and where its quad fills the screen.
	for altitude in [400.0, 1121.0]:
		stand(planet, Vector3.BACK, altitude + 1.0, -50.0)
		var above := await settled_picture(planet)
		stand(planet, Vector3.BACK, altitude - 1.0, -50.0)
		check_near(difference(above, await settled_picture(planet)), 0.0, 4.0, "the change at %d m" % altitude)


func test_haze_veils_an_ordinary_mesh():
	make_dark_camera()
	shine(Vector3.BACK)
	var planet := make_world({"builder": null})
	stand(planet, Vector3.BACK, 20.0)
	var box := add_box(Vector3.UP * 5.0, 1.0, Color.BLACK)
	var near := centre_of(await settled_picture(planet))
	box.transform = Transform3D(Basis.from_scale(Vector3.ONE * 40.0), Vector3.UP * 300.0)
	var far := centre_of(await picture())
	check(near.v < 0.12 and is_blue(far), "near %s, far %s" % [near, far])


func test_the_sun_does_not_shine_through_the_planet():
	make_dark_camera()
	for radius in [1000.0, EARTH]:
		var planet := make_world({"radius": radius})
		var up := highest(planet)
		stand(planet, up, 2.0, 80.0)
		var box := add_box(camera.transform * Vector3(0, 0, -4), 2.0, Color.WHITE)
		box.material_override = null
		shine(-up).shadow_enabled = true
		check(centre_of(await settled_picture(planet)).v < 0.03, "a mesh at midnight at %d" % radius)
		planet.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
		check(centre_of(await settled_picture(planet)).v > 0.4, "the same with no shadow at %d" % radius)
		planet.free()
		box.free()


func test_is_underwater_agrees_with_the_picture():
	make_camera().near = 0.01
	for radius in [1000.0, EARTH]:
		var planet := make_world({"radius": radius, "builder": null, "atmosphere": null})
		configured(planet.water, {"level": 10.0, "underwater_color": Color.RED, "underwater_density": 100.0})
		planet.rotation = Vector3(0.3, 0.2, 0.1)
		for depth in [0.03, -0.03]:
			stand(planet, CORNER, 10.0 - depth, -60.0)
			var seen := centre_of(await settled_picture(planet))
			check_eq(planet.is_underwater(camera.position), depth > 0.0, "the query %s m down at %d" % [depth, radius])
			check_eq(seen.r > 2.0 * seen.g, depth > 0.0, "the picture %s m down at %d" % [depth, radius])
		planet.free()


func test_the_waterline_is_one_clean_line():
	make_camera()
	var planet := make_world({"builder": null, "atmosphere": null})
	configured(planet.water, {"level": 10.0, "underwater_color": Color.GREEN, "underwater_density": 100.0})
	stand(planet, Vector3.BACK, 10.0)
	var image := await settled_picture(planet)
	for x in [5, 160, 315]:
		var above := range(180).filter(func(y): return is_magenta(image.get_pixel(x, y)))
		check(absi(above.size() - 90) <= 1 and above.back() == above.size() - 1, "column %d: %d" % [x, above.size()])


func test_the_sea_is_coloured_by_depth_near_and_far_and_rebakes_nothing():
	make_dark_camera().fov = 20.0
	shine(Vector3(0.6, 0, 1))
	for case in [[1000.0, 50.0], [1000.0, 3000.0], [EARTH, 50.0], [EARTH, 1e7]]:
		var planet := make_world({"radius": case[0], "builder": null, "atmosphere": null})
		configured(planet.water, {"level": -1.0, "deep_color": Color.RED, "wave_strength": 0.0})
		stand(planet, Vector3.BACK, case[1], -90.0)
		var dry := centre_of(await settled_picture(planet))
		check(dry.s < 0.05 and dry.v > 0.8, "ground above the level at %s: %s" % [case, dry])
		var baked: int = planet.get_stats().baked
		planet.water.level = 0.8 * minf(case[1], 0.001 * case[0] + 50.0)
		var deep := centre_of(await picture())
		check(deep.r > 0.6 and deep.r > 2.0 * deep.b, "deep water at %s: %s" % [case, deep])
		if case[1] < 100.0:
			planet.water.level = 1.5
			var shallow := centre_of(await picture())
			check(shallow.g > 0.5 and shallow.g > shallow.r, "shallow water at %s: %s" % [case, shallow])
		check_eq(planet.get_stats().baked, baked, "baked")
		planet.free()


func test_clouds_cover_as_much_as_they_are_told():
	make_dark_camera()
	shine(Vector3.BACK)
	var planet := make_world({"builder": null})
	configured(planet.water, {"level": 40.0, "wave_strength": 0.0})
	var shares := []
	for cover in [0.0, CelestialAtmosphere.new().cloud_cover, 1.0]:
		planet.atmosphere.cloud_cover = cover
		var image := await settled_picture(planet)
		var white := range(3600).filter(func(at): return image.get_pixel(130 + at % 60, 60 + at / 60).s < 0.3)
		shares.append(white.size() / 3600.0)
	check(shares[0] < 0.03 and shares[1] > 0.05 and shares[1] < 0.5 and shares[2] > 0.9, "shares: %s" % [shares])


func test_two_planets_sort_for_each_of_two_viewports():
	make_dark_camera(Vector3(0, 0, 1500)).fov = 20.0
	var planets := []
	for color in [Color.RED, Color.GREEN]:
		var planet := make_world({"radius": 100.0, "builder": null})
		configured(planet.atmosphere, {"cloud_cover": 1.0, "cloud_color": color})
		planet.position.z = 300.0 if color == Color.RED else -300.0
		planets.append(planet)
	var viewport: SubViewport = add(SubViewport.new())
	configured(viewport, {"size": Vector2i(64, 64), "render_target_update_mode": SubViewport.UPDATE_ALWAYS})
	var behind: Camera3D = camera.duplicate()
	viewport.add_child(behind)
	behind.look_at_from_position(Vector3(0, 0, -1500), Vector3.ZERO)
	check(planets[1].settle(60_000), "the terrain settles")
	var front := centre_of(await settled_picture(planets[0]))
	var back := centre_of(viewport.get_texture().get_image())
	check(front.r > 1.5 * front.g and back.g > 1.5 * back.r, "from the front %s, from behind %s" % [front, back])


func test_a_moved_and_turned_world_looks_the_same():
	make_dark_camera()
	var planet := make_world()
	planet.atmosphere.cloud_cover = 0.5
	hover(planet, CORNER, 30.0, 70.0)
	shine(Vector3.UP)
	var before := await settled_picture(planet)
	for node in [planet, camera, sun]:
		node.transform = Transform3D(Basis.from_euler(Vector3(1, 2, 3)), Vector3(500, -900, 40)) * node.transform
	check_near(difference(before, await settled_picture(planet)), 0.0, 2.0, "the change")
	planet.hide()
	check_eq((await picture()).get_pixel(160, 5).v, 0.0, "the sky of a hidden planet")


func test_an_earth_draws_whole_from_50000_km_and_to_the_horizon_from_2_m():
	make_camera(Vector3(0, 0, 5e7 + EARTH)).fov = 20.0
	var planet := make_planet({"radius": EARTH, "builder": null, "screen_error": 0.06})
	var disc := PI * pow(tan(asin(EARTH / camera.position.z)) / tan(deg_to_rad(10.0)) * 90.0, 2.0)
	check_near(320 * 180 - count_magenta(await settled_picture(planet)), disc, 0.02 * disc, "pixels of planet")
	stand(planet, CORNER, 2.0)
	camera.fov = 1.0
	# The horizon is 5 km off, and 8 rows down.
	check_near(count_magenta(await settled_picture(planet)) / 320.0, 98.2, 1.0, "rows of sky")


func test_an_earth_sorts_against_ordinary_meshes():
	make_camera().fov = 10.0
	var planet := make_world({"radius": EARTH, "builder": null, "water": null})
	var reach := 3900.0 if run == "forward_plus" else 1700.0
	var box := add_box(Vector3.ZERO, 20.0, Color.RED)
	for case in [[reach, 30.0, true], [reach, -45.0, false], [1e5, 1e5 - reach, true]]:
		stand(planet, Vector3.BACK, case[0], -90.0)
		box.position = camera.position + Vector3.BACK * (case[1] - case[0])
		var seen := centre_of(await settled_picture(planet))
		check_eq(seen.g < 0.6, case[2], "from %d m, a box %d m up" % [case[0], case[1]])
