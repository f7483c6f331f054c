@tool
extends CelestialField
## A ball whose values are nothing like distances.

@export var radius := 6.0
## Not an export, so only `refresh` shows a change to it.
var pimple := Vector3.INF


func _distance(points: PackedVector3Array) -> PackedFloat32Array:
	var values := PackedFloat32Array()
	for point in points:
		values.append(50.0 * minf(point.length() - radius, point.distance_to(pimple) - 2.0))
	return values


func _material(points: PackedVector3Array) -> PackedInt32Array:
	var ids := PackedInt32Array()
	for point in points:
		ids.append(7 if point.y > 0.0 else 3)
	return ids
