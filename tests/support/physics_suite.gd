@tool
extends "res://tests/support/planet_suite.gd"
## What the physics suites share: bodies, ticks and rays.

const UP = Vector3(0.48, 0.6, 0.64)


class Walker:
	extends CharacterBody3D

	var planet: Node3D
	## In the planet's frame, in metres a second.
	var heading := Vector3.ZERO

	func _physics_process(delta):
		up_direction = planet.up_at(global_position)
		var fall: Vector3 = velocity.project(up_direction) + get_gravity() * delta
		velocity = fall + (planet.global_basis * heading).slide(up_direction)
		move_and_slide()


func make_body(at: Vector3, shape: Shape3D = SphereShape3D.new(), parent: Node = null) -> RigidBody3D:
	return _furnish(RigidBody3D.new(), at, shape, parent)


func make_crate(at: Vector3, parent: Node = null) -> RigidBody3D:
	var crate := make_body(at, BoxShape3D.new(), parent)
	crate.lock_rotation = true
	return crate


func make_walker(planet: Node3D, at: Vector3, parent: Node = null) -> Walker:
	var walker := Walker.new()
	walker.planet = planet
	walker.floor_max_angle = deg_to_rad(70)
	return _furnish(walker, at, SphereShape3D.new(), parent)


func ticks(count: int) -> void:
	for tick in count:
		# Jolt runs out of jobs if ticks come faster than its threads are given time.
		OS.delay_usec(300)
		await get_tree().physics_frame


func cast(from: Vector3, to: Vector3) -> Dictionary:
	return get_viewport().find_world_3d().direct_space_state.intersect_ray(PhysicsRayQueryParameters3D.create(from, to))


## For a body about a metre across.
func check_stands(planet: Node3D, body: Node3D, what: String) -> bool:
	var altitude: float = planet.altitude_at(body.global_position)
	return check(altitude > 0.3 and altitude < 1.6, "%s: %.2f m over the ground" % [what, altitude])


func _furnish(body: PhysicsBody3D, at: Vector3, shape: Shape3D, parent: Node) -> PhysicsBody3D:
	var collider := CollisionShape3D.new()
	collider.shape = shape
	body.add_child(collider)
	body.position = parent.to_local(at) if parent is Node3D else at
	if parent:
		parent.add_child(body)
		return body
	return add(body)
