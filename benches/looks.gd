extends "_bench.gd"
## What each effect adds to a frame of the bare planet, on whatever device draws it.

const FRAMES := 9

var _planet := Celestial.new()


func _run() -> void:
	Engine.max_fps = 0
	RenderingServer.viewport_set_update_mode(root.get_viewport_rid(), RenderingServer.VIEWPORT_UPDATE_ALWAYS)
	RenderingServer.viewport_set_measure_render_time(root.get_viewport_rid(), true)
	var sun := DirectionalLight3D.new()
	for node: Node in [sun, _planet]:
		root.add_child(node)
	print("Device: %s, at %s" % [RenderingServer.get_video_adapter_name(), root.size])

	var longitude := _coast()
	sun.look_at(-_planet.direction_at(0.0, longitude + 40.0))
	camera.look_at_from_position(_planet.direction_at(0.0, longitude) * 1800.0, Vector3.ZERO)
	await _measure("orbit")
	camera.transform = _planet.surface_transform(0.0, longitude, 3.0)
	await _measure("beach")
	await _time_an_edit()


func _report(job: String, value: float, unit: String) -> void:
	report("looks_" + job, value, unit)


## A longitude at which the equator meets the sea.
func _coast() -> float:
	var is_land := func(longitude: float) -> bool:
		return _planet.ground_radius_at(_planet.direction_at(0.0, longitude)) > _planet.radius
	var longitude := 0.0
	while is_land.call(longitude) == is_land.call(0.0):
		longitude += 0.05
	return longitude


func _measure(view: String) -> void:
	var clear := CelestialAtmosphere.new()
	clear.cloud_cover = 0.0
	var bare := await _frame_ms(0.0, null, null, [])
	_report(view + "_bare_frame", bare, "ms")
	var air := await _frame_ms(0.0, null, clear, [])
	var added: Dictionary[String, float] = {
		"detail": await _frame_ms(1.0, null, null, []) - bare,
		"texture_layer": await _frame_ms(0.0, null, null, [_textured_layer()]) - bare,
		"water": await _frame_ms(0.0, CelestialWater.new(), null, []) - bare,
		"atmosphere": air - bare,
		"clouds": await _frame_ms(0.0, null, CelestialAtmosphere.new(), []) - air,
		"defaults": await _frame_ms(1.0, CelestialWater.new(), CelestialAtmosphere.new(), []) - bare,
	}
	for effect: String in added:
		_report("%s_%s_adds" % [view, effect], 100.0 * added[effect] / bare, "% of the bare frame")


func _textured_layer() -> CelestialTextureLayer:
	var layer := CelestialTextureLayer.new()
	layer.albedo_texture = ImageTexture.create_from_image(FastNoiseLite.new().get_image(512, 512))
	layer.normal_texture = layer.albedo_texture
	layer.roughness_texture = layer.albedo_texture
	return layer


## The device's time for the fastest of some frames, since other work can only slow one.
func _frame_ms(
	grain: float, water: CelestialWater, atmosphere: CelestialAtmosphere, layers: Array[CelestialTextureLayer]
) -> float:
	_planet.builder.set("grain", grain)
	_planet.water = water
	_planet.atmosphere = atmosphere
	_planet.texture_layers = layers
	_planet.settle(120_000)
	var times: Array[float] = []
	for frame: int in 4 + FRAMES:
		await RenderingServer.frame_post_draw
		times.append(RenderingServer.viewport_get_measured_render_time_gpu(root.get_viewport_rid()))
	# The measure is some frames late.
	return times.slice(4).min()


## Most of it is making the air's tables.
func _time_an_edit() -> void:
	await RenderingServer.frame_post_draw
	_report("main_thread_at_rest", _planet.get_stats().frame_ms, "ms")
	_planet.atmosphere.density = 1.5
	await RenderingServer.frame_post_draw
	_report("main_thread_after_an_edit_of_the_air", _planet.get_stats().frame_ms, "ms")
