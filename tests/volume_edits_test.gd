extends "res://tests/support/physics_suite.gd"
## Edits on a volume, and fields under a planet.

const RUNS = ["jolt"]
const BALL = 4.0 / 3.0 * PI * 8.0


## Rock of material 1 below y = [member level], with ore of material 2 where x is positive.
class Plain:
	extends CelestialField

	@export var level := 0.0
	## Not exported, so a change needs a refresh.
	var sunk := 0.0

	func _distance(points: PackedVector3Array) -> PackedFloat32Array:
		return Array(points).map(func(point): return point.y - level + sunk)

	func _material(points: PackedVector3Array) -> PackedInt32Array:
		return Array(points).map(func(point): return 2 if point.x > 0.0 else 1)


## Rock with one round cave, and ore where x is positive.
class Cave:
	extends Plain

	@export var centre := Vector3(0, 980, 0)

	func _distance(points: PackedVector3Array) -> PackedFloat32Array:
		return Array(points).map(func(point): return 4.0 - point.distance_to(centre))


func _volume(properties := {}) -> CelestialVolume:
	var volume := CelestialVolume.new()
	volume.field = Plain.new()
	volume.bounds = AABB(Vector3(-20, -20, -20), Vector3(40, 28, 40))
	for property in properties:
		volume.set(property, properties[property])
	return add(volume)


func _floor_at(terrain: Node3D, x: float, from := 7.0) -> float:
	return terrain.raycast(Vector3(x, from, 0.1), Vector3(x, -50, 0.1)).get("position", Vector3.INF).y


func test_every_extractor_shows_a_dig_and_a_fill_and_undo_is_immediate():
	for extractor in 5:
		var volume := _volume({"extractor": extractor, "subgrid_samples": 2, "bounds": AABB().grow(9.0)})
		volume.dig(Vector3(-4, 0, 0), 4.0)
		volume.fill(Vector3(4, 0, 0), 3.0, 7)
		check(not volume.is_settled() and volume.settle(60_000), "it settles")
		check_near(_floor_at(volume, -4.1), -4.0, 0.15, "the pit of extractor %d" % extractor)
		check_near(_floor_at(volume, 4.1), 3.0, 0.25, "the heap of extractor %d" % extractor)
		check_eq([1, -1].map(func(y): return volume.material_at(Vector3(4, y, 0))), [7, 2], "the heap, and under it")
		volume.edits.undo()
		check(not volume.is_settled() and absf(_floor_at(volume, 4.1)) < 0.01, "undo")
		volume.free()


func test_only_chunks_near_an_edit_are_remeshed_and_the_signal_says_where():
	var volume := _volume({"field": CelestialNoiseField.new(), "bounds": AABB().grow(96.0)})
	check(volume.settle(60_000), "the terrain settles")
	var regions := []
	volume.ground_changed.connect(func(region): regions.append(region))
	var spot: Vector3 = volume.raycast(Vector3(16, 63, 16), Vector3(16, -63, 16)).position
	var before := volume.get_stats()
	volume.dig(spot, 2.0)
	await volume.settled
	check(before.chunks > 40 and volume.get_stats().baked - before.baked in [1, 2], "%s" % volume.get_stats())
	check(regions.size() == 1 and regions[0].has_point(spot) and regions[0].size.x < 20.0, str(regions))


func test_a_body_falls_into_a_pit_and_edits_stay_on_a_changed_field():
	var volume := _volume()
	var crate := make_crate(Vector3(0, 0.6, 0))
	await ticks(60)
	for index in 10:
		volume.dig(Vector3(0, -0.01 * index, 0), 4.0)
	await ticks(90)
	check_near(crate.position.y, -3.45, 0.2, "in the pit")
	volume.field.level = 1.0
	await volume.settled
	check(absf(_floor_at(volume, 0.0) + 4.05) < 0.1 and absf(_floor_at(volume, 6.5) - 1.0) < 0.05, "on raised ground")
	var before := volume.get_faces(AABB(Vector3(6.2, -9, 0), Vector3(0.5, 18, 1)))
	volume.field.sunk = 3.0
	volume.field.refresh(volume.bounds)
	check_near(volume.get_faces(AABB(Vector3(6.2, -9, 0), Vector3(0.5, 18, 1)))[0].y, before[0].y - 3.0, 0.01, "refreshed")


func test_a_result_counts_each_material_and_nothing_outside_the_bounds():
	var volume := _volume()
	var mixed := volume.dig(Vector3(0, -10, 0), 2.0)
	var outside := volume.dig(Vector3(50, -10, 0), 2.0)
	await frames(1)
	var removed: Dictionary = volume.edits.get_result(mixed).removed
	check_near(removed[1] + removed[2], BALL, 0.01 * BALL, "all of it")
	check_near(removed[2], BALL / 2, 0.06 * BALL, "the ore")
	check(volume.edits.get_result(outside).removed.is_empty(), "nothing where the volume has no rock")
	var copy: CelestialVolume = add(volume.duplicate())
	check(copy.edits != volume.edits and copy.edits.content_hash() == volume.edits.content_hash(), "a copy has its own")


func test_a_planet_has_the_caves_and_ore_of_its_underground():
	var planet := make_planet({"builder": null, "underground": Cave.new(), "position": Vector3(0, -1000, 0)})
	check_near(planet.distance_at(Vector3(0, -20, 0)), 4.0, 0.01, "in the cave")
	check_near(_floor_at(planet, 0.0, -20.0), -24.0, 0.02, "its floor")
	check_near(_floor_at(planet, 0.0), 0.0, 0.01, "the ground over it")
	check_eq([-9, 9].map(func(x): return planet.material_at(Vector3(x, -5, 0))), [1, 2], "rock and ore")
	var crate := make_crate(Vector3(0, -22, 0))
	var ticket := planet.dig(Vector3(9, -9, 0), 2.0)
	await ticks(60)
	check_near(crate.position.y, -23.44, 0.1, "a body lands in the cave")
	check_near(planet.edits.get_result(ticket).removed[2], BALL, 0.01 * BALL, "ore that was mined")
	check_eq(planet.get_stats().baked, 0, "chunks meshed for nobody")
	planet.underground.centre.x = 50.0
	await ticks(5)
	check(planet.distance_at(Vector3(50, -20, 0)) > 3.9 and crate.position.y > -1.0, "the cave has moved")


func test_caves_are_meshed_only_near_a_camera():
	make_camera(Vector3(0, 300, 0)).rotation.x = -PI / 2
	var planet := make_planet({"builder": null, "position": Vector3(0, -1000, 0), "screen_error": 0.1, "cell_size": 1.0})
	var rock := CelestialNoiseField.new()
	rock.radius = 1030.0
	rock.relief = 0.0
	rock.cave_spacing = 24.0
	planet.underground = rock
	for step in [[300.0, false], [2.0, true], [300.0, false]]:
		camera.position.y = step[0]
		await frames(2)
		check(planet.settle(60_000), "it settles")
		check_eq(planet.get_stats().dug_chunks > 0, step[1], "caves from %d m" % step[0])
