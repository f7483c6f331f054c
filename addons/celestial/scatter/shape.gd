@tool
extends PrimitiveMesh
## The base of the scatter meshes: a seeded shape, made of triangles with vertex colours.
##
## A colour's alpha is 1 on leaves and blades, and 0 on wood and stone.

const QUAD: Array[Vector2i] = [
	Vector2i(0, 0), Vector2i(0, 1), Vector2i(1, 1), Vector2i(0, 0), Vector2i(1, 1), Vector2i(1, 0)
]

## Each seed gives another shape of the same kind.
@export var variant := 0:
	set(value):
		variant = value
		request_update()
## Makes the same outline from far fewer triangles, for a layer's [code]far_mesh[/code].
@export var is_far := false:
	set(value):
		is_far = value
		request_update()

var _random := RandomNumberGenerator.new()
var _tool := SurfaceTool.new()


func _create_mesh_array() -> Array:
	_random.seed = variant
	_tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	_build()
	_tool.index()
	return _tool.commit_to_arrays()


## Adds the triangles, clockwise from outside.
func _build() -> void:
	pass


func _add(point: Vector3, normal: Vector3, color: Color) -> void:
	_tool.set_normal(normal.normalized())
	_tool.set_color(color)
	_tool.add_vertex(point)


func _add_limb(from: Vector3, to: Vector3, radii: Vector2, sides: int, color: Color) -> void:
	var along := Basis(Quaternion(Vector3.UP, from.direction_to(to)))
	for side: int in sides:
		for corner: Vector2i in QUAD:
			var outward := along * _level(TAU * ((side + corner.x) % sides) / sides)
			_add((to if corner.y else from) + outward * radii[corner.y], outward, Color(color, 0.0))


func _level(angle: float) -> Vector3:
	return Vector3(sin(angle), 0.0, cos(angle))


func _any_direction() -> Vector3:
	return Vector3(_random.randfn(), _random.randfn(), _random.randfn()).normalized()
