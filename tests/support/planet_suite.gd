@tool
extends "res://tests/harness/suite.gd"
## What the planet suites share: a stage with a camera, and ways to read pictures.

const EARTH = 6_371_000.0
const CORNER = Vector3(0.57735027, 0.57735027, 0.57735027)

var camera: Camera3D


## Bare ground, unless [param properties] give it water or an atmosphere.
func make_planet(properties := {}) -> Celestial:
	var planet := Celestial.new()
	planet.water = null
	planet.atmosphere = null
	for property in properties:
		planet.set(property, properties[property])
	return add(planet)


## A camera under white ambient light, against magenta.
func make_camera(at := Vector3(0, 0, 3000)) -> Camera3D:
	camera = Camera3D.new()
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color.MAGENTA
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	camera.position = at
	add(camera)
	camera.make_current()
	return camera


## Puts the camera over the ground, looking down, or [param tilt] degrees up from that.
func hover(planet: Celestial, direction: Vector3, altitude: float, tilt := 0.0) -> void:
	var up := direction.normalized()
	var side := up.cross(Vector3(0.3, 0.1, -0.9)).normalized()
	var basis := Basis(side, up.cross(side), up).rotated(side, deg_to_rad(tilt))
	camera.global_transform = Transform3D(basis, planet.ground_position(up) + up * altitude)


func settled_picture(planet: Celestial) -> Image:
	check(planet.settle(120_000), "the planet settles")
	await frames(1)
	return await picture()


## Waits as a game would, a frame at a time.
func wait_until_settled(planet: Celestial, most_frames := 5000) -> bool:
	await frames(2)
	for frame in most_frames:
		if planet.is_settled():
			return true
		await frames(1)
	return check(false, "the planet settles: %s" % planet.get_stats())


func is_magenta(color: Color) -> bool:
	return color.r > 0.9 and color.g < 0.1 and color.b > 0.9


func count_magenta(image: Image) -> int:
	image.convert(Image.FORMAT_RGBA8)
	return image.get_data().to_int32_array().count(0xFFFF00FF - (1 << 32))


func centre_of(image: Image) -> Color:
	return image.get_pixelv(image.get_size() / 2)


## The root mean square difference, 0 to 255.
func difference(a: Image, b: Image) -> float:
	return a.compute_image_metrics(b, false).root_mean_squared


func random_directions(count: int) -> PackedVector3Array:
	var random := RandomNumberGenerator.new()
	random.seed = count
	var directions := PackedVector3Array()
	for index in count:
		directions.append(Vector3(random.randfn(), random.randfn(), random.randfn()).normalized())
	return directions


func shader_material(code: String) -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = code
	return material
