class_name TestCraterBuilder
extends CelestialBuilder
## Holds each kind of state that a worker's copy must have. Its height is the sum of them.

signal sampled

const Crater = preload("crater.gd")

static var offset := 0.0

@export var scale := 1.0:
	set(value):
		scale = 2.0 * value
var craters: Array[Crater] = []
var craters_by_name: Dictionary[String, Crater] = {}
var events: Array[String]


func _init(event_log: Array[String] = []):
	events = event_log
	events.append("init")
	thread_safe = true


func _notification(what):
	if what == NOTIFICATION_PREDELETE:
		events.append("predelete")


func _height(dirs: PackedVector3Array) -> PackedFloat32Array:
	var height: float = scale + offset + get_meta(&"bias", 0.0) + resource_name.length()
	for crater: Crater in craters + craters_by_name.values():
		height -= crater.depth
	var heights := PackedFloat32Array()
	heights.resize(dirs.size())
	heights.fill(height)
	sampled.emit()
	return heights
