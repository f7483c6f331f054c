extends "_bench.gd"
## Tile worlds through the script API: settling, a large map, edits, and meshing against SurfaceTool.
##
## Times are the best of several.

const Scenes = preload("_scenes.gd")
const RealTown = preload("res://tests/support/real_town.gd")
const OWN_TOWN := Scenes.TOWN
const BARREL := Vector2i(8, 5)
const EVERYTHING := AABB(Vector3.ONE * -1e4, Vector3.ONE * 2e4)
const LARGE := 1000
const REPEATS := 7
const QUAD_UVS: PackedVector2Array = [Vector2(0, 0), Vector2(1, 0), Vector2(1, 1), Vector2(0, 1)]

## Keeps the shaders compiled, as they are in a game after its first map.
var _resident := CelestialTileWorld.new()


func _run() -> void:
	var own: Node2D = OWN_TOWN.instantiate()
	_resident.source = own
	report("tile_first_map_settles", _load(_resident), "ms")
	var shared := ProjectSettings.globalize_path("res://").path_join("../shared/data")
	if DirAccess.dir_exists_absolute(shared):
		var real := RealTown.load_town(shared)
		report("tile_real_town_settles", _best_load(real, REPEATS).x, "ms")
		_race("tile_mesh_real_town", real)
		real.free()
	var town := _best_load(own, REPEATS).x
	report("tile_own_town_settles", town, "ms")
	report("tile_own_town_a_cell", town * 1e6 / (own.get_child(0) as TileMapLayer).get_used_cells().size(), "ns")
	await _time_edits("tile_town_edit", _resident, own.get_child(2))

	var large := Scenes.repeated(own, LARGE)
	report("tile_1000x1000_a_cell", _best_load(large, 2).x * 1e6 / (LARGE * LARGE), "ns")
	var world := CelestialTileWorld.new()
	world.source = large
	_load(world)
	await _time_edits("tile_1000x1000_edit", world, large.get_child(2))
	world.free()
	large.free()

	var medium := Scenes.repeated(own, 128)
	medium.get_child(2).free()
	_race("tile_mesh_ground_and_houses", medium)
	medium.get_child(1).free()
	_race("tile_mesh_ground", medium)
	medium.free()
	_race("tile_mesh_own_town", own)
	_resident.free()
	own.free()


## Milliseconds from adding the node, which has read nothing yet, until all of its map is built and uploaded.
func _load(world: CelestialTileWorld) -> float:
	var start := Time.get_ticks_usec()
	root.add_child(world)
	world.settle(600_000)
	return (Time.get_ticks_usec() - start) / 1000.0


## The least milliseconds to load a map, and the least that the workers spent on it.
func _best_load(map: Node, repeats: int) -> Vector2:
	var best := Vector2.INF
	for repeat: int in repeats:
		var world := CelestialTileWorld.new()
		world.source = map
		best = best.min(Vector2(_load(world), world.get_stats().bake_ms))
		world.free()
	return best


func _time_edits(title: String, world: CelestialTileWorld, layer: TileMapLayer) -> void:
	var most_frames := 0
	var times: Array[float] = []
	for index: int in 20:
		await process_frame
		var cell := Vector2i(index % 5, 2 + index / 5)
		var baked: int = world.get_stats().baked
		layer.set_cell(cell, 0, BARREL)
		var start := Time.get_ticks_usec()
		if layer.get_parent() != _resident.source:
			world.refresh(Rect2i(cell, Vector2i.ONE))
		var spent := (Time.get_ticks_usec() - start) / 1000.0
		var frames := 0
		while world.get_stats().baked == baked or world.get_stats().in_flight > 0:
			await RenderingServer.frame_post_draw
			frames += 1
			spent += world.get_stats().frame_ms
		most_frames = maxi(most_frames, frames)
		times.append(spent)
	times.sort()
	report(title + "_shows_within", most_frames, "frames")
	report(title + "_main_thread_median", times[10], "ms")


## Ours is all of the workers' time: analysis and meshing. The peer is handed the finished corners.
func _race(job: String, map: Node) -> void:
	var world := CelestialTileWorld.new()
	world.source = map
	var corners := world.get_faces(EVERYTHING)
	world.free()
	var ours := _best_load(map, REPEATS).y * 1e6
	var theirs := INF
	for repeat: int in 3:
		theirs = minf(theirs, _time_surface_tool(corners))
	report_ratio(job, "SurfaceTool", ours / 1e6, theirs / 1e6, 30.0)


func _time_surface_tool(corners: PackedVector3Array) -> float:
	var start := Time.get_ticks_usec()
	var tool := SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	for quad: int in corners.size() / 6:
		tool.set_normal(Vector3.UP)
		for corner: int in 4:
			tool.set_color(Color.WHITE)
			tool.set_uv(QUAD_UVS[corner])
			tool.add_vertex(corners[6 * quad + (corner if corner < 3 else 5)])
		var first := 4 * quad
		tool.add_index(first)
		tool.add_index(first + 1)
		tool.add_index(first + 2)
		tool.add_index(first)
		tool.add_index(first + 2)
		tool.add_index(first + 3)
	tool.commit_to_arrays()
	return (Time.get_ticks_usec() - start) * 1000.0
