extends RefCounted
## A builder for each way to shape a planet, and an edit that moves its ground.

const SHADER = """
uniform float height = 20.0;
float terrain_height(vec3 dir) { return height * (1.5 + dir.x * sin(9.0 * dir.y)); }
"""
const WAVY = ["script", "threaded", "async", "shader"]


static func names() -> Array:
	var all := ["noise", "heightmap", "script", "threaded", "async", "pool"]
	return all + ["gpu", "shader"] if RenderingServer.get_rendering_device() else all


static func make(route: String) -> Resource:
	var builder: Resource = CelestialNoiseBuilder.new()
	match route:
		"gpu":
			builder.device = CelestialNoiseBuilder.DEVICE_GPU
		"heightmap":
			builder = load("res://addons/celestial/examples/heightmap/island.tres").duplicate()
			builder.region = Rect2(-170, -80, 340, 160)
		"script", "threaded":
			builder = preload("waves.gd").new()
			builder.thread_safe = route == "threaded"
		"async":
			builder = preload("async_waves.gd").new()
		"pool":
			builder = load("res://addons/celestial/examples/async/threaded_builder.tres").duplicate()
		"shader":
			builder = from_shader(SHADER)
	return builder


static func from_shader(code: String) -> CelestialShaderBuilder:
	var builder := CelestialShaderBuilder.new()
	builder.source = ShaderInclude.new()
	builder.source.code = code
	return builder


static func from_script(body: String) -> CelestialBuilder:
	return script_of(body).new()


static func script_of(body: String) -> GDScript:
	var script := GDScript.new()
	script.source_code = "extends CelestialBuilder\n" + body
	script.reload()
	return script


static func edit(builder: Resource) -> void:
	if builder is CelestialNoiseBuilder:
		builder.seed += 1
	elif builder is CelestialHeightmapBuilder:
		builder.max_height += 15.0
		builder.min_height += 15.0
	elif builder is CelestialShaderBuilder:
		builder.set_parameter("height", builder.get_parameter("height") + 10.0)
	else:
		builder.height += 10.0
