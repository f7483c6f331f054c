extends Node3D
## The peer: the quadtree planet that a user would write, on FastNoiseLite, ArrayMesh and WorkerThreadPool.
##
## It builds only its leaves, with a normal and a colour for each vertex, and leaves the cracks between them open.

const CELLS := 16
const FACES: Array[Vector3] = [Vector3.RIGHT, Vector3.LEFT, Vector3.UP, Vector3.DOWN, Vector3.BACK, Vector3.FORWARD]

var radius := 1000.0
var relief := 70.0
var noise := FastNoiseLite.new()

## Each takes the square from -1 to 1 onto its part of the cube.
var _leaves: Array[Transform3D] = []
var _arrays: Array[Array] = []
var _indices := PackedInt32Array()
var _material := StandardMaterial3D.new()


func _init() -> void:
	noise.noise_type = FastNoiseLite.TYPE_PERLIN
	noise.frequency = 1.3
	_material.vertex_color_use_as_albedo = true
	for y: int in CELLS:
		for x: int in CELLS:
			var at := y * (CELLS + 1) + x
			_indices.append_array([at, at + CELLS + 1, at + 1, at + 1, at + CELLS + 1, at + CELLS + 2])


func ground(up: Vector3) -> Vector3:
	return up * (radius + relief * noise.get_noise_3dv(up))


## Splits chunks that are nearer than [param reach] times their size. Returns how many leaves there are.
func select(eye: Vector3, reach: float, deepest: int) -> int:
	_leaves.clear()
	for out: Vector3 in FACES:
		var across := Vector3(out.y, out.z, out.x)
		_split(Transform3D(across, out.cross(across), out, out), eye, reach, deepest)
	return _leaves.size()


func build() -> void:
	_arrays.resize(_leaves.size())
	var task := WorkerThreadPool.add_group_task(_build_leaf, _leaves.size(), -1, true)
	WorkerThreadPool.wait_for_group_task_completion(task)
	for arrays: Array in _arrays:
		var mesh := ArrayMesh.new()
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
		var instance := MeshInstance3D.new()
		instance.mesh = mesh
		instance.material_override = _material
		add_child(instance)


func _split(square: Transform3D, eye: Vector3, reach: float, levels_left: int) -> void:
	var size := square.basis.x.length() * radius
	if levels_left == 0 or ground(square.origin.normalized()).distance_to(eye) > reach * size:
		_leaves.append(square)
		return
	for corner: Vector3 in [Vector3(-1, -1, 0), Vector3(1, -1, 0), Vector3(-1, 1, 0), Vector3(1, 1, 0)]:
		_split(square.scaled_local(Vector3.ONE / 2.0).translated_local(corner), eye, reach, levels_left - 1)


func _build_leaf(leaf: int) -> void:
	const RIMMED := CELLS + 3
	var square := _leaves[leaf]
	var points := PackedVector3Array()
	points.resize(RIMMED * RIMMED)
	for y: int in RIMMED:
		for x: int in RIMMED:
			var up := (square * Vector3((x - 1) * 2.0 / CELLS - 1.0, (y - 1) * 2.0 / CELLS - 1.0, 0.0)).normalized()
			points[y * RIMMED + x] = up * (radius + relief * noise.get_noise_3dv(up))
	var vertices := PackedVector3Array()
	var normals := PackedVector3Array()
	var colors := PackedColorArray()
	for y: int in range(1, CELLS + 2):
		for at: int in range(y * RIMMED + 1, y * RIMMED + CELLS + 2):
			var point := points[at]
			vertices.append(point)
			normals.append(
				(points[at + 1] - points[at - 1]).cross(points[at + RIMMED] - points[at - RIMMED]).normalized()
			)
			colors.append(Color.DARK_GREEN.lerp(Color.SNOW, (point.length() - radius) / relief))
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = vertices
	arrays[Mesh.ARRAY_NORMAL] = normals
	arrays[Mesh.ARRAY_COLOR] = colors
	arrays[Mesh.ARRAY_INDEX] = _indices
	_arrays[leaf] = arrays
