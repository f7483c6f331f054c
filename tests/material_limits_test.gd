extends "res://tests/support/sky_suite.gd"
## The texture units and varyings that the ground's shader takes, as docs/materials.md lists them.

const RUNS = ["forward_plus", "compatibility"]
const INCLUDE = '#include "res://addons/celestial/materials/%s.gdshaderinc"\n'
## The engine has this limit, but does not expose its name.
const LIMIT_MAX_SHADER_VARYINGS = 48 as RenderingDevice.Limit


func _create_texture(color: Color) -> ImageTexture:
	var image := Image.create_empty(4, 4, false, Image.FORMAT_RGB8)
	image.fill(color)
	return ImageTexture.create_from_image(image)


func _create_material(defines: Array[String], includes: Array[String], body := "") -> ShaderMaterial:
	var code := "shader_type spatial;\n"
	for define: String in defines:
		code += "#define %s\n" % define
	for include: String in includes:
		code += INCLUDE % include
	return shader_material(code + body)


func _assert_sampler_count(planet: Celestial, expected_count: int, message: String) -> void:
	check(not is_magenta(centre_of(await settled_picture(planet))), "the planet is drawn with " + message)
	check_eq(planet.get_stats().samplers, expected_count, "samplers with " + message)


func test_built_in_shader_declares_only_the_samplers_in_use() -> void:
	make_camera(Vector3(0, 0, 2000))
	var planet := make_planet({"builder": null, "material": StandardMaterial3D.new()})
	await _assert_sampler_count(planet, 3, "no textures")
	planet.material.albedo_texture = _create_texture(Color.WHITE)
	planet.material.normal_texture = _create_texture(Color(0.5, 0.5, 1.0))
	await _assert_sampler_count(planet, 4, "an albedo texture, and a normal map that is disabled")
	configured(planet.material, {"normal_enabled": true, "emission_enabled": true})
	for property: String in ["roughness_texture", "metallic_texture", "emission_texture"]:
		planet.material.set(property, _create_texture(Color.BLACK))
	await _assert_sampler_count(planet, 8, "five textures")
	planet.material = null
	planet.texture_layers = [CelestialTextureLayer.new()]
	await _assert_sampler_count(planet, 3, "a layer of plain color")
	planet.texture_layers[0].albedo_texture = _create_texture(Color.WHITE)
	await _assert_sampler_count(planet, 4, "a textured layer")
	planet.atmosphere = CelestialAtmosphere.new()
	await _assert_sampler_count(planet, 5, "a textured layer and an atmosphere")


func test_orm_texture_supplies_roughness_and_metallic_from_one_sampler() -> void:
	make_dark_camera(Vector3(0, 0, 2000))
	shine(Vector3(1, 0, 1))
	var planet := make_planet({"builder": null, "material": ORMMaterial3D.new()})
	planet.material.orm_texture = _create_texture(Color(1.0, 0.1, 0.0))
	check(centre_of(await settled_picture(planet)).r > 0.5, "a dielectric has diffuse light")
	planet.material.orm_texture = _create_texture(Color(1.0, 0.1, 1.0))
	check(centre_of(await picture()).r < 0.2, "smooth metal has none")
	check_eq(planet.get_stats().samplers, 4, "samplers")


func test_defines_remove_samplers_from_a_custom_shader() -> void:
	make_camera(Vector3(0, 0, 2000))
	var planet := make_planet({"builder": null})
	planet.material = _create_material([], ["planet", "daylight"])
	await _assert_sampler_count(planet, 4, "the planet and daylight includes")
	planet.material = _create_material([], ["planet", "look"])
	await _assert_sampler_count(planet, 10, "the look include")
	planet.material.set_shader_parameter("use_textures", true)
	planet.material.set_shader_parameter("albedo_texture", _create_texture(Color.GREEN))
	check_near(rgb(centre_of(await picture())), Vector3(0, 1, 0), 0.03, "the albedo texture of the look include")
	var defines: Array[String] = ["CELESTIAL_NO_AIR", "CELESTIAL_NO_LAYERS", "CELESTIAL_NO_TEXTURES"]
	planet.material = _create_material(defines, ["planet", "look"], "uniform sampler2D custom_texture;")
	await _assert_sampler_count(planet, 4, "all defines and one custom sampler")


# `STREAMING_UV` exists only from Godot 4.8, so another output takes its place.
func test_streaming_uv_follows_the_texture_scale() -> void:
	make_camera(Vector3(0, 0, 1010))
	var defines: Array[String] = ["CELESTIAL_TEXTURE_STREAMING", "STREAMING_UV glow.xy"]
	var planet := make_planet({"builder": null, "material": _create_material(defines, ["planet", "look"])})
	planet.material.set_shader_parameter("use_textures", true)
	planet.material.set_shader_parameter("albedo", Color.BLACK)
	for repeats_per_meter: float in [0.0, 0.2]:
		planet.material.set_shader_parameter("repeats_per_metre", Vector3.ONE * repeats_per_meter)
		var image := await settled_picture(planet)
		check_eq(contrast(image) > 1.0, repeats_per_meter > 0.0, "the UV varies at a scale of %s" % repeats_per_meter)


func test_includes_declare_eight_varyings() -> void:
	var device := RenderingServer.get_rendering_device()
	if device == null:
		skip("only a RenderingDevice reports its limit")
		return
	make_camera(Vector3(0, 0, 2000))
	# The engine takes up to 15 varyings itself.
	var body := ""
	for index: int in device.limit_get(LIMIT_MAX_SHADER_VARYINGS) - 15 - 8:
		body += "varying vec4 custom_%d;\n" % index
	var planet := make_planet({"builder": null, "material": _create_material([], ["planet", "look"], body)})
	await _assert_sampler_count(planet, 10, "every remaining varying in use")
