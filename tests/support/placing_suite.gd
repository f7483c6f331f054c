@tool
extends "res://tests/support/planet_suite.gd"
## Makes pins, stamps and roads.

const UP = Vector3(0.48, 0.6, 0.64)


func put(node: Node, parent: Node, properties := {}) -> Node:
	for property in properties:
		node.set(property, properties[property])
	parent.add_child(node)
	return node


func make_pin(parent: Node, latitude := 20.0, longitude := 30.0, altitude := 0.0) -> CelestialPin:
	return put(CelestialPin.new(), parent, {"latitude": latitude, "longitude": longitude, "altitude": altitude})


func make_stamp(parent: Node, properties := {}) -> CelestialStamp:
	return put(CelestialStamp.new(), parent, properties)


func make_road(parent: Node, points: Array, properties := {}) -> CelestialRoad:
	var road := CelestialRoad.new()
	road.curve = Curve3D.new()
	points.map(road.curve.add_point)
	return put(road, parent, properties)


## An async builder has the finest ground only once it has been asked.
func finest(planet: Celestial, query: Callable) -> Variant:
	query.call()
	check(planet.settle(60_000), "the planet settles")
	return query.call()


## The height of the ground above the radius, below a point of the node's own frame.
func height_below(planet: Celestial, node: Node3D, point := Vector3.ZERO) -> float:
	return planet.ground_radius_at(node.to_global(point) - planet.global_position) - planet.radius


func check_stands(planet: Celestial, pin: CelestialPin, what: String) -> void:
	var wanted := planet.surface_transform(pin.latitude, pin.longitude, pin.altitude, pin.heading)
	check_near(pin.global_position, wanted.origin, 0.003, what)
	check(pin.global_basis.is_equal_approx(wanted.basis), what + ": its basis")
