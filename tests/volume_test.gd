extends "res://tests/support/volume_suite.gd"
## A volume and its fields, with no picture.

const RUNS = ["headless"]
const Ball = preload("support/ball_field.gd")
const ONE_CHUNK = AABB(Vector3.ONE * 4, Vector3.ONE * 24)


func test_a_default_volume_is_endless_ground_with_caves():
	var volume := make_volume()
	check(volume.field is CelestialNoiseField, "the default field")
	var hit := volume.raycast(Vector3(9000, 500, 40), Vector3(9000, -500, 40))
	check_near(volume.distance_at(hit.position), 0.0, 0.3, "the field at a hit")
	var changes := 0
	for step in 4000:
		var at := Vector3(step % 40 * 9.0, 40.0 - floorf(step / 40.0), 0)
		changes += int(volume.distance_at(at) < 0.0 and volume.distance_at(at + Vector3.DOWN) >= 0.0)
	check(changes > 3, "%d roofs" % changes)
	make_camera(hit.position)
	check(volume.settle(60_000) and volume.get_progress() == 1.0, "it settles")
	check(volume.get_stats().depths.size() >= 5 and volume.get_stats().view_distance > 2000, "%s" % volume.get_stats())
	var baked: int = volume.get_stats().baked
	await frames(5)
	check(volume.is_settled() and volume.get_stats().baked == baked, "it rests")


func test_every_extractor_closes_a_moved_and_bounded_volume_with_no_camera():
	var volume := make_volume({"field": ball(Vector3.ONE * 0.2, 7.0), "bounds": CUBE, "position": Vector3(64, 0, 0)})
	for extractor in [4, 0, 1, 2, 3]:
		volume.extractor = extractor
		check(not volume.is_settled() and volume.settle(20_000), "it settles again")
		var faces := volume.get_faces(CUBE.grow(80))
		check_eq(volume.get_stats().chunks, 8, "chunks")
		check_near(faces.size() / 3.0, volume.get_stats().triangles, faces.size() * 0.01, "triangles")
		check(extractor == 4 or open_edges(faces) == 0, "extractor %d is closed" % extractor)
		check_near(volume.raycast(Vector3(64.3, 20, 0.3), Vector3(64.3, 0, 0.3)).position.y, 7.2, 0.25, "the top")


func test_moving_a_shape_remeshes_only_its_chunks_and_says_where():
	var moved := ball(Vector3(16, 12, 16), 4.0, {"material_id": 5})
	var field := combined(CelestialCombinedField.OPERATION_UNION, [level_ground(10.3), null, moved])
	var volume := make_volume({"field": field, "bounds": AABB(Vector3.ONE * 3, Vector3(150, 26, 26))})
	check(volume.settle(20_000), "the terrain settles")
	var regions := []
	volume.ground_changed.connect(regions.append)
	var baked: int = volume.get_stats().baked
	moved.transform.origin.x = 80
	check_eq(volume.material_at(Vector3(80, 13, 16)), 5, "the query sees it at once")
	check(volume.settle(20_000), "the terrain settles")
	check_eq(volume.get_stats().baked - baked, 2, "chunks remeshed")
	if check_eq(regions.size(), 1, "signals"):
		check(regions[0].has_point(Vector3(83, 13, 16)) and regions[0].end.x < 150, "the region: %s" % regions[0])
	field.operands.append(ball(Vector3(120, 20, 16), 3.0))
	await frames(2)
	check(volume.distance_at(Vector3(120, 20, 16)) < 0.0, "an operand that was appended")


func test_a_scripts_exports_are_live_and_refresh_is_local():
	for thread_safe in [false, true]:
		var field = filled(Ball.new(), {"thread_safe": thread_safe})
		var volume := make_volume({"field": field, "bounds": CUBE, "extractor": 1})
		check(volume.settle(30_000), "it settles")
		check_eq([volume.material_at(Vector3.UP), volume.material_at(Vector3.DOWN)], [7, 3], "materials")
		var before := volume.get_stats()
		field.radius = 9.0
		await frames(2)
		check(volume.settle(30_000), "the terrain settles")
		check(volume.get_stats().triangles > 2 * before.triangles, "it grew")
		before = volume.get_stats()
		field.pimple = Vector3.ONE * 11
		field.refresh(AABB(field.pimple, Vector3.ZERO).grow(3))
		check(not volume.is_settled() and volume.settle(30_000), "it settles again")
		check_eq(volume.get_stats().baked - before.baked, 1, "chunks remeshed")
		check(volume.get_stats().triangles > before.triangles, "the pimple shows")
		volume.free()


func test_a_refresh_in_every_frame_still_shows():
	var field := Ball.new()
	var volume := make_volume({"field": field, "bounds": CUBE, "frame_budget_ms": 0.0})
	for frame in 24:
		field.refresh(CUBE)
		await frames(1)
	check_eq(volume.get_stats().chunks, 8, "chunks that show")


func test_a_failing_script_reports_once_and_does_not_loop():
	var volume := make_volume({"field": scripted("func _distance(_p): return PackedFloat32Array([1])"), "bounds": CUBE})
	check(volume.settle(20_000), "it settles")
	volume.raycast(Vector3.UP * 9, Vector3.ZERO)
	await frames(4)
	expect_error("returned 1 values")
	check_eq([volume.get_stats().chunks, volume.get_stats().failed], [0, 8], "chunks and failures")
	volume.field = scripted("")
	await frames(2)
	expect_error("must define `_distance`")


func test_a_view_that_cannot_fit_is_shortened_with_one_warning():
	make_camera(Vector3.ZERO)
	var volume := make_volume({"vram_budget_gib": 0.004})
	check(volume.settle(60_000) and volume.get_stats().chunks > 0, "it settles")
	check(volume.get_stats().view_distance < 1000, "the view")
	expect_error("does not fit")


func test_bad_values_are_refused():
	var volume := make_volume()
	volume.cell_size = NAN
	expect_error("cell_size")
	volume.bounds = AABB(Vector3.INF, Vector3.ONE)
	expect_error("bounds")
	volume.field = Gradient.new()
	expect_error("must be a field")
	check(volume.raycast(Vector3.INF, Vector3.ZERO).is_empty(), "a miss")
	expect_error("must be finite")
	for attempt in 2:
		check(volume.get_faces(CUBE.grow(1e5)).is_empty(), "too much")
		expect_error("in parts")
	var inner := CelestialCombinedField.new()
	var outer := combined(0, [inner, inner])
	inner.operands = [outer]
	expect_error("cannot hold the field itself")
	check(volume.cell_size == 1.0 and volume.field is CelestialNoiseField and inner.operands.is_empty(), "all stays")


func test_fields_survive_saving():
	var path := "user://volume_test.tscn"
	for field in [null, combined(1, [ball(Vector3.ZERO, 9.0), ball(Vector3.ZERO, 4.0)])]:
		var scene := PackedScene.new()
		scene.pack(make_volume({"field": field}))
		ResourceSaver.save(scene, path)
		var copy = add(ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE).instantiate())
		check_eq(copy.field == null, field == null, "whether there is a field")
		check(not field or copy.distance_at(Vector3.ZERO) == 4.0, "the hollow")
	DirAccess.remove_absolute(path)


func test_a_vox_file_has_its_voxels_and_palette():
	var field := filled(CelestialVoxField.new(), {"file": "res://nothing.vox"})
	var volume := make_volume({"field": field, "extractor": CelestialVolume.EXTRACTOR_BLOCKS})
	await frames(2)
	expect_error("was not found")
	if not shared_data:
		skip("../shared/data is absent")
		return
	field.file = shared_data + "/vox/obj_tree1.vox"
	volume.bounds = field.get_bounds()
	check_eq(volume.bounds.size, Vector3(8, 15, 8), "its size")
	var mesh := volume.bake_mesh()
	var faces := mesh.get_faces()
	var enclosed := 0.0
	for index in range(0, faces.size(), 3):
		enclosed += faces[index].dot(faces[index + 2].cross(faces[index + 1])) / 6.0
	check_near(enclosed, 568.0, 0.1, "voxels")
	var colors := Array(mesh.surface_get_arrays(0)[Mesh.ARRAY_COLOR])
	check(colors.has(Color("64cc00")) and colors.has(Color("989864")), "the leaves and the trunk")


func test_godots_navmesh_baking_sees_it():
	var region: NavigationRegion3D = add(NavigationRegion3D.new())
	region.position = Vector3(500, 0, 0)
	region.navigation_mesh = NavigationMesh.new()
	region.navigation_mesh.filter_baking_aabb = CUBE
	var volume := make_volume({"field": level_ground(2.0), "position": Vector3.UP})
	volume.reparent(region)
	region.bake_navigation_mesh(false)
	var vertices := Array(region.navigation_mesh.get_vertices())
	check(vertices.size() >= 4 and vertices.all(func(at): return absf(at.y - 3.3) < 0.4), "%s" % [vertices])
	region.navigation_mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	volume.collision_enabled = false
	region.bake_navigation_mesh(false)
	check_eq(region.navigation_mesh.get_polygon_count(), 0, "polygons from colliders that are off")
