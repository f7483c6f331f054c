extends "res://tests/support/sky_suite.gd"
## The picture under TAA, with shadows, and with absurd values.

const RUNS = ["forward_plus"]


func test_an_earth_has_sun_shadows_and_holds_still_under_taa():
	make_dark_camera()
	var planet := make_world({"radius": EARTH})
	var up := highest(planet)
	stand(planet, up, 3.0, -90.0)
	shine(up)
	var lit := centre_of(await settled_picture(planet))
	sun.shadow_enabled = true
	check_near(centre_of(await settled_picture(planet)).v, lit.v, 0.05, "open ground with shadows on")
	var roof := add_box(camera.position + up * 10.0, 5.0, Color.WHITE)
	check(centre_of(await picture()).v < 0.7 * lit.v, "ground under a mesh")
	roof.free()
	sun.shadow_enabled = false
	stand(planet, up, 3.0, -10.0)
	get_viewport().use_taa = true
	await settled_picture(planet)
	await frames(12)
	var last := await picture()
	for frame in 4:
		var image := await picture()
		check_near(difference(last, image), 0.0, 1.5, "the change in a frame")
		last = image
	get_viewport().use_taa = false


func test_absurd_values_never_give_a_picture_that_is_not_a_number():
	make_camera()
	shine(Vector3(0, 1, 0.5))
	var planet := make_world({"builder": null, "max_depth": 3})
	planet.water.level = 3.0
	planet.atmosphere.cloud_cover = 0.5
	# A float picture keeps what eight bits would turn black.
	var viewport: SubViewport = add(SubViewport.new())
	configured(viewport, {"size": Vector2i(48, 32), "use_hdr_2d": true, "render_target_update_mode": 4})
	camera.reparent(viewport)
	for resource in [planet.water, planet.atmosphere]:
		for info in ClassDB.class_get_property_list(resource.get_class(), true):
			if info.type not in [TYPE_FLOAT, TYPE_COLOR]:
				continue
			var before = resource.get(info.name)
			for value in [0.0, 1e-30, 1e30, -1e30] if before is float else [Color.BLACK, Color(1e30, -5, 0)]:
				resource.set(info.name, value)
				for altitude in [1.0, 6.0]:
					stand(planet, Vector3.BACK, altitude)
					await picture()
					var image := viewport.get_texture().get_image()
					image.convert(Image.FORMAT_RGBF)
					var sum: float = Array(image.get_data().to_float32_array()).reduce(func(a, b): return a + b)
					check(is_finite(sum), "%s = %s from %d m" % [info.name, value, altitude])
			resource.set(info.name, before)
