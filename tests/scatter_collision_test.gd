extends "res://tests/support/scatter_suite.gd"
## Solid instances, with no camera.

const RUNS = ["jolt", "godot_physics"]

var layer: CelestialScatterLayer
var planet: Celestial
var target: Dictionary


func make_boulders(radius := 1000.0) -> void:
	var box := BoxShape3D.new()
	layer = make_layer({"density": 0.005, "scale": 2.0, "collision_shape": box, "collision_offset": Vector3(0, 0.5, 0)})
	planet = make_world([null, layer], {"radius": radius})
	planet.position = -planet.ground_position(CORNER)
	target = around(planet, CORNER, 30.0, 1)[0]


func ticks(count: int) -> void:
	for tick in count:
		await get_tree().physics_frame


func drop_a_crate(from: Transform3D) -> RigidBody3D:
	var crate := RigidBody3D.new()
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = Vector3.ONE * 0.4
	crate.add_child(shape)
	crate.transform = from.orthonormalized()
	crate.gravity_scale = 0.0
	crate.constant_force = crate.basis.y * -9.8
	return add(crate)


func ray_onto(transform: Transform3D) -> Dictionary:
	var query := PhysicsRayQueryParameters3D.create(transform * Vector3(0.4, 3, 0.4), transform * Vector3(0.4, -3, 0.4))
	return planet.get_world_3d().direct_space_state.intersect_ray(query)


func test_a_crate_lands_on_an_instance_and_a_hit_names_it():
	for radius in [1000.0, EARTH]:
		make_boulders(radius)
		await ticks(2)
		check_eq(planet.get_stats().scatter_colliders, 0, "colliders with no body near")
		var crate := drop_a_crate(target.transform.translated_local(Vector3.UP * 1.5))
		await ticks(60)
		var top: Vector3 = target.transform * Vector3.UP
		check_near(crate.position, top + planet.up_at(top) * 0.2, 0.06, "the crate")
		var hit := ray_onto(target.transform)
		check_eq(hit.collider, planet, "the collider")
		check_eq(planet.get_scatter_hit(hit.rid), target.merged({"layer": 1}), "the hit")
		check_eq(planet.get_scatter_hit(crate.get_rid()), {}, "another body")
		crate.free()
		await ticks(2)
		check_eq(planet.get_stats().scatter_colliders, 0, "colliders once the body has gone")
		planet.free()


func test_colliders_follow_edits_and_the_planet():
	make_boulders()
	var anchor := CelestialAnchor.new()
	planet.add_child(anchor)
	anchor.global_position = target.transform.origin
	var is_solid := func() -> bool:
		await ticks(3)
		var hit := ray_onto(target.transform)
		return hit and planet.get_scatter_hit(hit.rid).get("id") == target.id
	check(await is_solid.call(), "solid around an anchor")
	var edits := [[layer, "density", 0.0], [layer, "enabled", false], [layer, "collision_shape", null]]
	for edit in edits + [[layer, "scale", 0.1], [planet, "collision_enabled", false], [planet, "collision_layer", 0]]:
		var before = edit[0].get(edit[1])
		edit[0].set(edit[1], edit[2])
		check(not await is_solid.call(), "not with %s at %s" % edit.slice(1))
		edit[0].set(edit[1], before)
		check(await is_solid.call(), "and again with %s back" % edit[1])
	var move := Transform3D(Basis(Vector3.UP, 0.5), Vector3(30, 0, 0))
	planet.transform = move * planet.transform
	target.transform = move * target.transform
	check(await is_solid.call(), "where the planet has gone")
	remove_child(planet)
	check_eq(planet.get_stats().scatter_colliders, 0, "colliders outside the tree")
	add_child(planet)
	check(await is_solid.call(), "back in the tree")


func test_many_dense_layers_leave_half_of_jolts_bodies_to_the_game():
	var shape := BoxShape3D.new()
	shape.size = Vector3.ONE * 0.1
	var layers := range(6).map(func(index): return make_layer({"density": 2.0, "collision_shape": shape, "seed": index}))
	planet = make_world(layers, {"builder": null, "position": Vector3.DOWN * 1000.0, "cell_size": 4.0})
	var anchor := CelestialAnchor.new()
	anchor.radius = 25.0
	add(anchor)
	check(planet.settle(60_000), "the planet settles")
	await ticks(2)
	check_eq(planet.get_stats().scatter_colliders, 6 * (853 if run == "jolt" else 2048), "solid instances")
