@tool
extends "shape.gd"
## A boulder, some 1.5 m across and partly buried: a ball with slabs split off it.

const STONE := Color(0.44, 0.42, 0.39, 0.0)
const SQUASH := Vector3(1.1, 0.9, 0.9)

var _splits: Array[Plane] = []


func _build() -> void:
	_splits.clear()
	for split: int in 16:
		_splits.append(Plane(_any_direction(), _random.randf_range(0.48, 0.8)))
	for octant: int in 8:
		var signs := Vector3(1 - (octant & 1) * 2, 1 - (octant & 2), 1 - (octant & 4) / 2.0)
		var corners: Array[Vector3] = [Vector3.RIGHT * signs.x, Vector3.UP * signs.y, Vector3.BACK * signs.z]
		if signs.x * signs.y * signs.z > 0.0:
			corners.reverse()
		_divide(corners[0], corners[1], corners[2], 1 if is_far else 3)


func _divide(a: Vector3, b: Vector3, c: Vector3, times: int) -> void:
	if times > 0:
		var ab := (a + b).normalized()
		var bc := (b + c).normalized()
		var ca := (c + a).normalized()
		for part: Array in [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]:
			_divide(part[0], part[1], part[2], times - 1)
		return
	for direction: Vector3 in [a, b, c]:
		var reach := 0.95
		var normal := direction
		for split: Plane in _splits:
			if split.normal.dot(direction) * reach > split.d:
				reach = split.d / split.normal.dot(direction)
				normal = split.normal
		var point := direction * reach * SQUASH + Vector3.UP * 0.15
		_add(point, normal / SQUASH, STONE * lerpf(0.7, 1.0, smoothstep(0.0, 0.4, point.y)))
