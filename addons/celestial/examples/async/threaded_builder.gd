@tool
extends CelestialBuilder
## Bakes each chunk as a task of the [WorkerThreadPool]. Put slow work of your own in [method _bake].

@export var noise: FastNoiseLite
@export_range(0.0, 200.0, 0.1, "or_greater", "suffix:m") var height := 60.0

# The pool needs every task to be waited for.
var _tasks: Array[int] = []


func _bake_requested(requests: Array[CelestialBakeRequest]) -> void:
	for task: int in _tasks.filter(WorkerThreadPool.is_task_completed):
		WorkerThreadPool.wait_for_task_completion(task)
		_tasks.erase(task)
	# Tasks get copies, so that an edit cannot change values under them.
	var own_noise: FastNoiseLite = noise.duplicate() if noise else FastNoiseLite.new()
	for request: CelestialBakeRequest in requests:
		_tasks.append(WorkerThreadPool.add_task(_bake.bind(request, own_noise, height)))


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		for task: int in _tasks:
			WorkerThreadPool.wait_for_task_completion(task)


static func _bake(request: CelestialBakeRequest, source: FastNoiseLite, scale: float) -> void:
	if request.is_cancelled():
		return
	var heights := PackedFloat32Array()
	for direction: Vector3 in request.dirs:
		var value := source.get_noise_3dv(direction)
		heights.append(scale * value * (1.0 + 1.5 * maxf(value, 0.0)))
	request.submit(heights)
