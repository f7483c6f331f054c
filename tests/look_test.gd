extends "res://tests/support/planet_suite.gd"
## What the picture shows, and the properties that change it.

const RUNS = ["forward_plus"]


func _sun(direction: Vector3) -> DirectionalLight3D:
	var sun: DirectionalLight3D = add(DirectionalLight3D.new())
	sun.basis = Basis.looking_at(direction, Vector3(0.1, 0.2, 0.97))
	camera.environment.ambient_light_color = Color.BLACK
	return sun


func _brightness(image: Image) -> float:
	var small := image.duplicate()
	small.resize(1, 1, Image.INTERPOLATE_TRILINEAR)
	return small.get_pixel(0, 0).get_luminance()


func test_no_builder_is_a_smooth_white_sphere_with_no_seams():
	make_camera().fov = 30.0
	var planet := make_planet({"builder": null})
	hover(planet, CORNER, 800.0)
	check_near(centre_of(await settled_picture(planet)).get_luminance(), 1.0, 0.02, "its colour")
	_sun(camera.basis * Vector3(0.8, 0, -0.6))
	var image := await picture()
	var sharpest := 0.0
	for y in image.get_height() - 1:
		for x in image.get_width() - 1:
			var here := image.get_pixel(x, y).r
			sharpest = maxf(sharpest, maxf(absf(image.get_pixel(x + 1, y).r - here), absf(image.get_pixel(x, y + 1).r - here)))
	check(sharpest < 2.5 / 255.0, "the sharpest step between pixels is %f" % sharpest)
	check(absf(image.get_pixel(10, 90).r - image.get_pixel(310, 90).r) > 0.05, "the sun shades it")


func test_the_close_up_picture_is_the_ground_that_queries_give():
	make_camera().fov = 10.0
	var marker: MeshInstance3D = add(MeshInstance3D.new())
	marker.mesh = SphereMesh.new()
	marker.mesh.radius = 0.01
	marker.mesh.height = 0.02
	marker.material_override = StandardMaterial3D.new()
	marker.material_override.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	marker.material_override.albedo_color = Color.MAGENTA
	for radius in [1000.0, EARTH]:
		var planet := make_planet({"radius": radius})
		planet.rotation = Vector3(0.4, 1.0, 0.2)
		planet.position = Vector3.DOWN * planet.ground_radius_at(Vector3.UP)
		var ground: Vector3 = planet.raycast(Vector3(3, 50, 1), Vector3(3, -50, 1)).position
		camera.look_at_from_position(ground + Vector3.UP * 2.0, ground, Vector3.FORWARD)
		marker.position = ground + Vector3.UP * 0.002
		check(is_magenta(centre_of(await settled_picture(planet))), "a ball on the ground shows at %d" % radius)
		marker.position = ground + Vector3.DOWN * 0.022
		check(not is_magenta(centre_of(await picture())), "one just under it does not at %d" % radius)
		planet.free()


func test_a_hill_behind_the_camera_casts_its_shadow():
	make_camera().fov = 30.0
	var planet := make_planet()
	var directions := random_directions(4000)
	var radii := Array(planet.ground_radii_at(directions))
	var peak := directions[radii.find(radii.max())]
	var side: Vector3 = peak.cross(CORNER).normalized()
	var around := range(12).map(func(turn): return peak + side.rotated(peak, turn / 2.0) * 0.09)
	around.sort_custom(func(a, b): return planet.ground_radius_at(a) < planet.ground_radius_at(b))
	var foot: Vector3 = around[0]
	hover(planet, foot, 10.0)
	var sun := _sun(planet.ground_position(foot) - planet.ground_position(peak) + peak * 12.0)
	sun.shadow_enabled = true
	var shaded := _brightness(await settled_picture(planet))
	check(not camera.is_position_in_frustum(planet.ground_position(peak)), "the hill is off screen")
	var stats := planet.get_stats()
	check(stats.shadow_chunks < stats.resident / 4, "only ground toward the sun casts: %s" % stats)
	planet.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	var lit := _brightness(await settled_picture(planet))
	check(shaded < 0.3 * lit, "shaded %f, lit %f" % [shaded, lit])


func test_geomorphing_hides_a_change_of_level():
	make_camera()
	var planet := make_planet({"tile_res": 8, "screen_error": 0.04})
	planet.builder.grain = 0.0
	var pops := []
	for geomorph in [false, true]:
		planet.geomorph = geomorph
		var worst := 0.0
		var last: Image
		hover(planet, CORNER, 500.0)
		for step in 12:
			planet.screen_error = 0.04 * pow(0.98, step)
			var image := await settled_picture(planet)
			worst = maxf(worst, difference(last, image) if last else 0.0)
			last = image
		pops.append(worst)
	check(pops[1] < 0.5 * pops[0], "the worst change is %f with it and %f without" % [pops[1], pops[0]])


func test_lod_colors_layers_and_visibility():
	make_camera(Vector3(0, 0, 2000))
	var planet := make_planet()
	var plain := await settled_picture(planet)
	planet.lod_colors = true
	check(difference(plain, await settled_picture(planet)) > 10.0, "levels are painted")
	planet.hide()
	check(is_magenta(centre_of(await picture())), "hidden")
	planet.show()
	planet.layers = 4
	check(not is_magenta(centre_of(await picture())), "on a layer that the camera sees")
	camera.cull_mask = 3
	check(is_magenta(centre_of(await picture())), "on one that it does not")


func test_a_moved_and_turned_planet_looks_the_same_and_rebakes_nothing():
	make_camera(Vector3(0, 0, 1500))
	var planet := make_planet()
	var before := await settled_picture(planet)
	var baked: int = planet.get_stats().baked
	var move := Transform3D(Basis.from_euler(Vector3(1, 2, 3)), Vector3(500, -9000, 40))
	planet.transform = move
	camera.transform = move * camera.transform
	check(difference(before, await settled_picture(planet)) < 1.5, "the picture")
	check_eq(planet.get_stats().baked, baked, "baked")
