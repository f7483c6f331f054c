@tool
extends "res://tests/support/physics_suite.gd"
## What the volume suites share.

const CUBE = AABB(-Vector3.ONE * 16, Vector3.ONE * 32)


func make_volume(properties := {}) -> CelestialVolume:
	return add(filled(CelestialVolume.new(), properties))


func filled(object: Object, properties: Dictionary) -> Object:
	for property in properties:
		object.set(property, properties[property])
	return object


func ball(at: Vector3, radius: float, properties := {}) -> CelestialShapeField:
	var field = filled(CelestialShapeField.new(), {"radius": radius, "transform": Transform3D(Basis(), at)})
	return filled(field, properties)


func level_ground(height := 0.0) -> CelestialShapeField:
	return ball(Vector3.UP * height, 0.0, {"shape": CelestialShapeField.SHAPE_PLANE})


func combined(operation: int, operands: Array) -> CelestialCombinedField:
	return filled(CelestialCombinedField.new(), {"operation": operation, "operands": operands})


func scripted(source: String) -> CelestialField:
	var script := GDScript.new()
	script.source_code = "extends CelestialField\n" + source
	script.reload()
	return script.new()


## Edges that are not run as often one way as the other.
func open_edges(faces: PackedVector3Array) -> int:
	var balance := {}
	for index in faces.size():
		var from := faces[index]
		var to := faces[index - index % 3 + (index + 1) % 3]
		var key := [from, to] if from < to else [to, from]
		balance[key] = balance.get(key, 0) + (1 if from < to else -1)
	return balance.size() - balance.values().count(0)
