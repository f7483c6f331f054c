@tool
extends "res://tests/support/planet_suite.gd"
## What the suites about looks share: a sun, places to stand, and measures of colour.

var sun: DirectionalLight3D


func configured(object: Object, properties: Dictionary) -> Object:
	for property in properties:
		object.set(property, properties[property])
	return object


## A coarse planet under a clear sky, with a still sea.
func make_world(properties := {}) -> Celestial:
	var water := configured(CelestialWater.new(), {"wave_speed": 0.0})
	var air := configured(CelestialAtmosphere.new(), {"cloud_cover": 0.0, "cloud_speed": 0.0})
	return make_planet(properties.merged({"water": water, "atmosphere": air, "screen_error": 0.06}))


## A camera with no ambient light, against black.
func make_dark_camera(at := Vector3(0, 0, 3000)) -> Camera3D:
	make_camera(at).environment.background_color = Color.BLACK
	camera.environment.ambient_light_color = Color.BLACK
	return camera


## Puts the sun in the direction [param toward].
func shine(toward: Vector3) -> DirectionalLight3D:
	if not is_instance_valid(sun):
		sun = add(DirectionalLight3D.new())
	sun.basis = Basis.looking_at(-toward, Vector3(0.1, 0.97, 0.2))
	return sun


## Puts the camera at the origin, over the ground and facing north, by moving the planet.
func stand(planet: Celestial, up: Vector3, altitude: float, pitch := 0.0) -> void:
	planet.position = Vector3.ZERO
	var place := planet.coordinates_of(up)
	var eye := planet.surface_transform(place.x, place.y, altitude)
	planet.position = -eye.origin
	camera.transform = Transform3D(eye.basis.rotated(eye.basis.x, deg_to_rad(pitch)), Vector3.ZERO)
	camera.position += up * (altitude - planet.altitude_at(Vector3.ZERO))


func highest(planet: Celestial) -> Vector3:
	var directions := random_directions(2000)
	var radii := Array(planet.ground_radii_at(directions))
	return directions[radii.find(radii.max())]


## An unshaded cube.
func add_box(at: Vector3, size: float, color: Color) -> MeshInstance3D:
	var box: MeshInstance3D = add(MeshInstance3D.new())
	box.mesh = configured(BoxMesh.new(), {"size": Vector3.ONE * size})
	box.material_override = configured(StandardMaterial3D.new(), {"albedo_color": color, "shading_mode": 0})
	box.position = at
	return box


func rgb(color: Color) -> Vector3:
	return Vector3(color.r, color.g, color.b)


func is_blue(color: Color) -> bool:
	return color.b > 0.2 and color.b > color.g and color.b > 1.25 * color.r


## How much a picture differs from a blurred copy of itself, 0 to 255.
func contrast(image: Image) -> float:
	var blurred: Image = image.duplicate()
	blurred.resize(image.get_width() / 8, image.get_height() / 8, Image.INTERPOLATE_TRILINEAR)
	blurred.resize(image.get_width(), image.get_height())
	return difference(image, blurred)
