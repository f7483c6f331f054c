extends "res://tests/support/sky_suite.gd"
## The ground's material: the built-in one, texture layers, standard materials and users' shaders.

const RUNS = ["forward_plus", "compatibility"]
const FOLDER = "res://addons/celestial/materials/"
const INCLUDE = '#include "res://addons/celestial/materials/planet.gdshaderinc"\n'


func _plain(color: Color) -> ImageTexture:
	var image := Image.create_empty(4, 4, false, Image.FORMAT_RGB8)
	image.fill(color)
	return ImageTexture.create_from_image(image)


func _checks() -> ImageTexture:
	var image := Image.create_empty(32, 32, false, Image.FORMAT_RGB8)
	image.fill_rect(Rect2i(0, 0, 16, 16), Color.WHITE)
	image.fill_rect(Rect2i(16, 16, 16, 16), Color.WHITE)
	return ImageTexture.create_from_image(image)


func _layer(properties: Dictionary) -> CelestialTextureLayer:
	return configured(CelestialTextureLayer.new(), properties)


func test_a_standard_material_is_followed_live():
	make_camera(Vector3(0, 0, 2000))
	var planet := make_planet({"material": StandardMaterial3D.new()})
	planet.material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	planet.material.albedo_color = Color.RED
	check_eq(centre_of(await settled_picture(planet)), Color.RED, "red")
	planet.material.albedo_color = Color.GREEN
	check_eq(centre_of(await picture()), Color.GREEN, "green")
	planet.material = null
	check(centre_of(await picture()).g < 0.9, "back to the built-in one")


func test_a_shader_works_with_or_without_the_include():
	make_camera(Vector3(0, 0, 2000))
	var planet := make_planet()
	var body := "uniform vec3 tint = vec3(1, 0, 0);\nvoid fragment() { ALBEDO = tint; }"
	for include in ["", INCLUDE]:
		planet.material = shader_material("shader_type spatial;\nrender_mode unshaded;\n" + include + body)
		check_eq(centre_of(await settled_picture(planet)), Color.RED, "the uniform's default")
		planet.material.set_shader_parameter("tint", Vector3(0, 0, 1))
		check_eq(centre_of(await picture()), Color.BLUE, "a new value")


func test_the_shipped_shader_is_the_built_in_look():
	make_camera(Vector3(0, 0, 1500))
	var planet := make_planet()
	var built_in := await settled_picture(planet)
	planet.material = ShaderMaterial.new()
	planet.material.shader = load("res://addons/celestial/materials/planet.gdshader")
	check_near(difference(built_in, await picture()), 0.0, 0.01, "the difference")


func test_a_shader_that_moves_vertices_is_refused_and_the_planet_stays():
	make_camera(Vector3(0, 0, 2000))
	var planet := make_planet({"material": shader_material("shader_type spatial;\nvoid vertex() {}")})
	check(not is_magenta(centre_of(await settled_picture(planet))), "the planet stays")
	await frames(2)
	expect_error("Remove its `vertex()`")


func test_a_standard_materials_textures_are_used():
	make_camera(Vector3(0, 0, 2000))
	var planet := make_planet({"material": StandardMaterial3D.new(), "builder": null})
	planet.material.albedo_texture = _plain(Color(0.8, 0.5, 0.3))
	check_near(rgb(centre_of(await settled_picture(planet))), Vector3(0.8, 0.5, 0.3), 0.03, "albedo")
	camera.environment.ambient_light_color = Color.BLACK
	planet.material.emission_enabled = true
	planet.material.emission_texture = _plain(Color.GREEN)
	check_near(rgb(centre_of(await picture())), Vector3(0, 1, 0), 0.03, "emission")
	planet.material.emission_enabled = false
	shine(Vector3(1, 0, 1))
	var level := centre_of(await picture()).r
	planet.material.normal_enabled = true
	planet.material.normal_texture = _plain(Color(0.8, 0.5, 0.9))
	check(centre_of(await picture()).r > level + 0.05, "a normal map that leans toward the sun")
	planet.material.metallic = 1.0
	planet.material.roughness = 0.1
	check(centre_of(await picture()).r < 0.2, "smooth metal has no diffuse light")
	planet.material.metallic_texture = _plain(Color.BLACK)
	check(centre_of(await picture()).r > level, "a metallic map")


func test_what_a_planet_cannot_draw_gets_one_warning():
	make_camera(Vector3(0, 0, 2000))
	var planet := make_planet({"material": StandardMaterial3D.new()})
	await settled_picture(planet)
	planet.material.rim_enabled = true
	planet.material.clearcoat_enabled = true
	await frames(4)
	expect_error("ignores these in its `material`: rim, clearcoat")


func test_a_users_uniform_may_have_any_name_and_the_ground_is_at_hand():
	make_camera()
	var planet := make_planet()
	hover(planet, planet.direction_at(45, 10), 100.0)
	planet.material = shader_material("shader_type spatial;\nuniform vec3 color = vec3(0, 0, 1);\n"
			+ "void fragment() { ALBEDO = color; }")
	check_near(rgb(centre_of(await settled_picture(planet))), Vector3(0, 0, 1), 0.03, "a uniform named `color`")
	var height := planet.ground_radius_at(camera.position) - planet.radius
	planet.material = shader_material("shader_type spatial;\nrender_mode unshaded;\n" + INCLUDE + """
		void fragment() {
			CelestialGround ground = CELESTIAL_GROUND;
			ALBEDO = vec3(bvec3(abs(ground.latitude - 45.0) < 0.5, abs(ground.height - (%f)) < 1.0, ground.slope > 89.0));
		}""" % height)
	check_eq(centre_of(await picture()), Color.YELLOW, "latitude, height and slope")


func test_the_look_works_on_a_plain_mesh():
	make_camera(Vector3(0, 0, 2))
	var box := add_box(Vector3.ZERO, 1.0, Color.WHITE)
	box.material_override = shader_material("""shader_type spatial;
		#include "{0}frame.gdshaderinc"
		#include "{0}depth.gdshaderinc"
		varying vec3 box_place;
		void vertex() { box_place = VERTEX; CELESTIAL_PLACE(VERTEX); }
		#define CELESTIAL_GROUND celestial_ground(vec3(0, 1, 0), vec3(0, 0, 1), box_place, 0.0, 0.0)
		#include "{0}look.gdshaderinc"
		""".format([FOLDER]))
	check_near(rgb(centre_of(await picture())), Vector3(0, 1, 0), 0.03, "its colour")


func test_layers_go_by_height_and_slope_and_rebake_nothing():
	make_camera().fov = 10.0
	var planet := make_planet()
	var up := highest(planet)
	hover(planet, up, 100.0)
	await settled_picture(planet)
	var baked: int = planet.get_stats().baked
	var top := _layer({"albedo_texture": _plain(Color.BLUE), "min_height": 20.0})
	planet.texture_layers = [_layer({"albedo_color": Color.RED}), null, top]
	check_near(rgb(centre_of(await picture())), Vector3(0, 0, 1), 0.03, "the later layer is on top")
	top.albedo_texture.set_image(_plain(Color.GREEN).get_image())
	check_near(rgb(centre_of(await picture())), Vector3(0, 1, 0), 0.03, "a texture that changes")
	top.max_height = 25.0
	check_near(rgb(centre_of(await picture())), Vector3(1, 0, 0), 0.03, "above its range")
	configured(top, {"max_height": 1000.0, "min_slope": 85.0})
	check_near(rgb(centre_of(await picture())), Vector3(1, 0, 0), 0.03, "gentler than its range")
	check_eq(planet.get_stats().baked, baked, "baked")
	for extra in 7:
		planet.texture_layers.append(_layer({"albedo_texture": _checks(), "roughness_texture": top.albedo_texture}))
	await frames(3)
	expect_error("only the first 8")


func test_textures_and_detail_hold_still_on_an_earth():
	make_camera()
	var planet := make_planet({"radius": EARTH, "screen_error": 0.08})
	var up := highest(planet)
	stand(planet, up, 2.0, -60.0)
	var here := camera.transform
	for layers in [[], [_layer({"albedo_texture": _checks(), "texture_size": 0.7})]]:
		planet.texture_layers.assign(layers)
		var before := await settled_picture(planet)
		check(contrast(before) > 1.0, "there is detail: %f" % contrast(before))
		# Coming back by steps leaves the planet's anchor somewhere else.
		for away in [5000.0, 500.0 + 300.0 * layers.size(), 0.0]:
			camera.position = here.origin + (up + here.basis.x).normalized() * away
			await picture()
		check_near(difference(before, await settled_picture(planet)), 0.0, 3.0, "the change")


func test_flat_shading_gives_facets():
	make_camera(Vector3(0, 0, 1600)).fov = 30.0
	var planet := make_planet({"chunk_res": 4, "max_depth": 1})
	shine(Vector3(1, 1, 1))
	var counts := []
	for is_flat in [false, true]:
		planet.flat_shaded = is_flat
		var image := await settled_picture(planet)
		var steps := range(319).filter(func(x): return image.get_pixel(x, 70) != image.get_pixel(x + 1, 70))
		counts.append(steps.size())
	check(counts[0] > 150 and counts[1] < 50, "changes of colour along a row: %s" % [counts])
