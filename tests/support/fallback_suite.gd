extends "res://tests/support/scatter_suite.gd"
## What the suites about refused kernels share. A kernel is compiled once in a process, so each has a suite of its own.


func disable_kernels(names: String) -> void:
	OS.set_environment("CELESTIAL_DISABLE_KERNELS", names)


## Draws two planets in turn with every kernel requested, and expects one warning for each of `failed_names`.
func assert_planets_draw(failed_names: Array[String], expected_device: String) -> void:
	make_camera()
	for index: int in 2:
		var layer := make_layer({"scale": 2.0})
		var planet := make_world([layer], {"tile_res": 32})
		planet.builder.device = CelestialNoiseBuilder.DEVICE_GPU
		# The descent grows the textures, and replaces the scatter tiles.
		for altitude: float in [100.0, 25.0]:
			hover(planet, CORNER, altitude)
			check_eq(count_magenta(await settled_picture(planet)), 0, "magenta pixels from %s m" % altitude)
		var image := await picture()
		check_eq(share_shown(planet, image, 60.0), 1.0, "fraction of the instances drawn")
		check_eq(planet.get_stats().device, expected_device, "device")
		planet.builder.device = CelestialNoiseBuilder.DEVICE_CPU
		check_near(difference(image, await settled_picture(planet)), 0.0, 1.0, "difference from DEVICE_CPU")
		layer.enabled = false
		check_eq(count(await settled_picture(planet)), 0, "red pixels with the layer disabled")
		planet.free()
	await frames(2)
	check_eq(count_magenta(await picture()), 320 * 180, "magenta pixels after the planets are freed")
	for kernel_name: String in failed_names:
		expect_error("the compute kernel `%s` is unavailable" % kernel_name)
