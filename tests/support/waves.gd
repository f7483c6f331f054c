@tool
extends CelestialBuilder
## The ground that every scripted route makes in the tests.

@export var height := 20.0


func _height(dirs: PackedVector3Array) -> PackedFloat32Array:
	return heights_at(dirs, height)


static func heights_at(dirs: PackedVector3Array, scale: float) -> PackedFloat32Array:
	var heights := PackedFloat32Array()
	for dir in dirs:
		heights.append(scale * (1.5 + dir.x * sin(9.0 * dir.y)))
	return heights
