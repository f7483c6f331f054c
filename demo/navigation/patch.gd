extends NavigationRegion3D
## A navigation mesh for one patch of a planet. It has a map of its own, whose up is the patch's.

signal baked

@export var planet: Celestial
## Latitude and longitude.
@export var place := Vector2.ZERO
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var half_width := 25.0

var map := NavigationServer3D.map_create()


func _ready() -> void:
	# The baker takes +Y for up, so it works in this node's frame.
	global_transform = planet.surface_transform(place.x, place.y)
	NavigationServer3D.map_set_up(map, global_basis.y)
	NavigationServer3D.map_set_active(map, true)
	set_navigation_map(map)

	var mesh := NavigationMesh.new()
	mesh.filter_baking_aabb = AABB().grow(half_width)
	mesh.agent_max_slope = 40.0
	mesh.agent_max_climb = 0.5
	var source := NavigationMeshSourceGeometryData3D.new()
	source.add_faces(planet.get_faces(global_transform * mesh.filter_baking_aabb), global_transform.affine_inverse())
	NavigationServer3D.bake_from_source_geometry_data_async(mesh, source, _on_baked.bind(mesh))


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		NavigationServer3D.free_rid(map)


func _on_baked(mesh: NavigationMesh) -> void:
	navigation_mesh = mesh
	# The map takes the region in on a thread.
	while not NavigationServer3D.map_get_closest_point_owner(map, global_position).is_valid():
		await get_tree().physics_frame
	baked.emit()
