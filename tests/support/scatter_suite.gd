extends "res://tests/support/planet_suite.gd"
## What the scatter suites share: a layer of red balls on any ground, and ways to count them.


func make_layer(properties := {}) -> CelestialScatterLayer:
	var ball := SphereMesh.new()
	ball.radial_segments = 6
	ball.rings = 3
	ball.material = flat(Color.RED)
	var layer := CelestialScatterLayer.new()
	var all := {"mesh": ball, "min_height": -1e5, "max_slope": 90.0, "density": 0.02, "view_distance": 100.0}
	all.merge(properties, true)
	for property in all:
		layer.set(property, all[property])
	return layer


## A coarse planet, since the tests draw in software.
func make_world(layers: Array, properties := {}) -> Celestial:
	return make_planet(properties.merged({"scatter_layers": layers, "screen_error": 0.1, "tile_res": 4}))


func flat(color: Color) -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.albedo_color = color
	return material


func around(planet: Celestial, direction: Vector3, radius: float, layer := 0) -> Array[Dictionary]:
	return planet.get_scatter_instances(layer, planet.ground_position(direction), radius)


func by_id(instances: Array[Dictionary]) -> Dictionary:
	var transforms := {}
	for instance in instances:
		transforms[instance.id] = instance.transform
	return transforms


## The pixels of exactly that colour.
func count(image: Image, color := Color.RED) -> int:
	image.convert(Image.FORMAT_RGBA8)
	return image.get_data().to_int32_array().count(color.to_abgr32() - (1 << 32))


## The share of the instances in front of the camera that show red where a query says they are.
func share_shown(planet: Celestial, image: Image, radius: float, from := camera) -> float:
	var shown := 0
	var expected := 0
	for instance in planet.get_scatter_instances(0, from.global_position, radius):
		var point: Vector3 = instance.transform * Vector3(0, 0.2, 0)
		if from.is_position_in_frustum(point):
			var at := from.unproject_position(point).clamp(Vector2.ZERO, image.get_size() - Vector2i.ONE)
			expected += 1
			shown += int(image.get_pixelv(at).is_equal_approx(Color.RED))
	return shown / float(expected) if expected > 3 else 0.0
