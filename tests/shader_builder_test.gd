extends "res://tests/support/planet_suite.gd"
## Users' GLSL, and the built-in noise on the GPU.

const RUNS = ["validation", "mobile", "compatibility", "headless"]
const Routes = preload("support/routes.gd")


func _lacks_device() -> bool:
	if not RenderingServer.get_rendering_device():
		skip("it needs a compute device")
	return not RenderingServer.get_rendering_device()


func _height_of(planet: Celestial) -> float:
	return planet.ground_radius_at(Vector3.UP) - 1000.0


func test_gpu_noise_gives_the_cpus_picture():
	if _lacks_device():
		return
	make_camera()
	var sun: DirectionalLight3D = add(DirectionalLight3D.new())
	camera.environment.ambient_light_energy = 0.1
	for radius in [1000.0, EARTH]:
		var planet := make_planet({"radius": radius, "screen_error": 0.12})
		planet.position = -planet.ground_position(CORNER)
		for altitude in [radius, 20.0]:
			hover(planet, CORNER, altitude, 0.0 if altitude == radius else 60.0)
			sun.global_basis = Basis.looking_at(Vector3(-1, -0.2, -0.1))
			var pictures := []
			for device in [CelestialNoiseBuilder.DEVICE_CPU, CelestialNoiseBuilder.DEVICE_GPU]:
				planet.builder.device = device
				pictures.append(await settled_picture(planet))
				check_eq(planet.get_stats().device, ["", "cpu", "gpu"][device], "the device")
			check_near(difference(pictures[0], pictures[1]), 0.0, 1.0, "radius %d, %d m up" % [radius, altitude])
		planet.free()


func test_auto_picks_the_gpu_only_on_real_hardware():
	var is_real := RenderingServer.get_video_adapter_type() != RenderingDevice.DEVICE_TYPE_CPU
	var expected := "gpu" if RenderingServer.get_rendering_device() and is_real else "cpu"
	check_eq(make_planet().get_stats().device, expected, "the device")


func test_with_no_device_there_is_one_error_and_values_are_kept():
	if RenderingServer.get_rendering_device():
		skip("there is a device")
		return
	make_camera()
	var planet := make_planet({"builder": Routes.make("shader")})
	Routes.edit(planet.builder)
	await wait_until_settled(planet)
	check_eq(_height_of(planet), 0.0, "the height")
	expect_error("needs a compute device")
	check_eq(planet.builder.duplicate().get_parameter("height"), 30.0, "a parameter")


func test_uniforms_are_live_properties_that_are_saved():
	if _lacks_device():
		return
	var builder := Routes.from_shader(
		"""uniform float a : hint_range(0, 9) = 1.5; uniform int b = -2; uniform bool c = true;
		uniform vec3 d : source_color = vec3(0.25); uniform vec2 e;
		float terrain_height(vec3 dir) { return a + float(b) + (c ? 10.0 : 0.0) + d.g + e.y + 0.0 * celestial_noise(dir); }"""
	)
	var planet := make_planet({"builder": builder})
	check_near(_height_of(planet), 9.75, 1e-3, "the defaults")
	var values := {"a": 3, "b": 7, "c": false, "d": Color(0, 0.5, 0), "e": Vector2(0, 20)}
	for uniform in values:
		builder.set_parameter(uniform, values[uniform])
	check_near(_height_of(planet), 30.5, 1e-3, "new values")
	var shown := builder.get_property_list().filter(func(info): return info.name.begins_with("parameters/"))
	check(shown.size() == 5 and shown[0].hint == PROPERTY_HINT_RANGE and shown[3].type == TYPE_COLOR, str(shown))
	builder.set_parameter("a", NAN)
	expect_error("takes a finite float")
	builder.set_parameter("z", 1.0)
	expect_error("no uniform `z`")
	ResourceSaver.save(builder, "user://shader_builder.tres")
	planet.builder = ResourceLoader.load("user://shader_builder.tres", "", ResourceLoader.CACHE_MODE_IGNORE)
	check_near(_height_of(planet), 30.5, 1e-3, "saved values")


func test_a_compile_error_names_the_users_line_and_keeps_the_ground():
	if _lacks_device():
		return
	var planet := make_planet({"builder": Routes.make("shader")})
	planet.builder.source.code = "/* one\r\ntwo */ uniform\r\nfloat a;\r\nfloat terrain_height(vec3 d) {\r\nreturn oops;}"
	expect_error("line 5: 'oops'")
	planet.builder.source.code = "float height(vec3 dir) { return 1.0; }"
	expect_error("has no `float terrain_height")
	check_near(_height_of(planet), 30.0, 1e-3, "the last good ground")
	var inner := FileAccess.open("user://inner.gdshaderinc", FileAccess.WRITE)
	inner.store_string("const float FOUR = 4.0;")
	inner.close()
	planet.builder.source.code = '#include "user://inner.gdshaderinc"\nfloat terrain_height(vec3 d) { return FOUR; }'
	check_near(_height_of(planet), 4.0, 1e-3, "a mended source")
	planet.builder.source.code = '#include "user://inner.gdshaderinc"\nfloat terrain_height(vec3 d) { return FIVE; }'
	expect_error("line 2: 'FIVE'")
	planet.builder.source.code = "uniform float zero; float terrain_height(vec3 dir) { return zero / zero; }"
	await wait_until_settled(planet)
	expect_error("NaN")


func test_colours_and_normals_are_the_shaders():
	if _lacks_device():
		return
	make_camera()
	var code := """float terrain_height(vec3 dir) { return 0.0; }
		vec3 terrain_color(vec3 dir, float height) { return vec3(0.2, 0.6, 0.0); }
		vec3 terrain_normal(vec3 dir) { return vec3(3.0, 0.0, 3.0); }"""
	var planet := make_planet({"builder": Routes.from_shader(code), "screen_error": 0.2})
	var color := centre_of(await settled_picture(planet))
	check_near(Vector3(color.r, color.g, color.b), Vector3(0.2, 0.6, 0), 0.03, "the colour")
	planet.material = shader_material(
		"""shader_type spatial; render_mode unshaded;
		#include "res://addons/celestial/materials/planet.gdshaderinc"
		void fragment() { ALBEDO = vec3(step(abs(CELESTIAL_GROUND.slope - 45.0), 2.0)); }"""
	)
	check(centre_of(await settled_picture(planet)).b > 0.9, "the normal")
