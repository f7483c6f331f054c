@tool
extends "res://tests/support/planet_suite.gd"
## What the suites about edits share.

## Tickets as they were answered: positive if applied, negative if rejected.
var verdicts: Array[int] = []
var reasons: Array[String] = []


func listen(edits: CelestialEdits) -> void:
	verdicts = []
	reasons = []
	edits.applied.connect(_on_applied)
	edits.rejected.connect(_on_rejected)


func make_brush(properties: Dictionary) -> CelestialBrush:
	var brush := CelestialBrush.new()
	for property in properties:
		brush.set(property, properties[property])
	return brush


## A smooth sphere whose north pole is at the origin.
func make_ball(properties := {}) -> Celestial:
	var planet := make_planet(properties.merged({"builder": null}))
	planet.position.y = -planet.radius
	return planet


## The height at which a ray from above meets the ground.
func floor_at(terrain: Node3D, x: float, z := 0.0, from := 50.0) -> float:
	var hit: Dictionary = terrain.raycast(Vector3(x, from, z), Vector3(x, -100, z))
	return hit.position.y if hit else NAN


func scratch_path(name: String) -> String:
	return OS.get_temp_dir().path_join("celestial_%d_%s" % [OS.get_process_id(), name])


func _on_applied(ticket: int) -> void:
	verdicts.append(ticket)


func _on_rejected(ticket: int, reason: String) -> void:
	verdicts.append(-ticket)
	reasons.append(reason)
