@tool
extends CelestialBuilder
## Answers at once, or keeps its requests for the test to answer.

const Waves = preload("waves.gd")

@export var height := 20.0

var is_holding := false
var held := []
var batches := []


func _bake_requested(requests: Array[CelestialBakeRequest]) -> void:
	var middle := func(request: CelestialBakeRequest) -> Vector3: return request.dirs[request.dirs.size() >> 1]
	batches.append(requests.map(middle))
	if is_holding:
		held.append_array(requests)
	else:
		requests.map(answer)


func answer(request: CelestialBakeRequest) -> bool:
	return request.submit(Waves.heights_at(request.dirs, height))
