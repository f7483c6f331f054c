@tool
extends RefCounted
## Answers bake requests on a few threads: all of them roughly first, then each in full.

const Mosaic = preload("mosaic.gd")
const TileSource = preload("tile_source.gd")
const THREADS := 6
## A rough answer is this many zooms coarser, so one tile serves many chunks.
const ROUGHNESS := 3

var source: TileSource

var _threads: Array[Thread] = []
var _mutex := Mutex.new()
var _waiting := Semaphore.new()
var _rough: Array[Job] = []
var _fine: Array[Job] = []
var _unfinished := 0


class Job:
	var request: CelestialBakeRequest
	var max_zoom: int
	var scale: float
	var is_rough := true


func _init(tile_source: TileSource) -> void:
	source = tile_source
	for index: int in THREADS:
		_threads.append(Thread.new())
		_threads[index].start(_work)
	# A thread that is still in a script when the engine quits would crash it.
	(Engine.get_main_loop() as SceneTree).root.tree_exiting.connect(stop)


func add(request: CelestialBakeRequest, max_zoom: int, scale: float) -> void:
	var job := Job.new()
	job.request = request
	job.max_zoom = max_zoom
	job.scale = scale
	_queue(job)


func is_busy() -> bool:
	return _unfinished > 0


func stop() -> void:
	source.is_stopped = true
	_waiting.post(THREADS)
	while _threads:
		var thread: Thread = _threads.pop_back()
		thread.wait_to_finish()


func _queue(job: Job) -> void:
	_mutex.lock()
	(_rough if job.is_rough else _fine).append(job)
	_unfinished += 1
	_mutex.unlock()
	_waiting.post()


func _work() -> void:
	var client := HTTPClient.new()
	while true:
		_waiting.wait()
		if source.is_stopped:
			return
		_mutex.lock()
		var job: Job = (_rough if _rough else _fine).pop_front()
		_mutex.unlock()
		if not job.request.is_cancelled():
			_answer(job, client)
		_mutex.lock()
		_unfinished -= 1
		_mutex.unlock()


func _answer(job: Job, client: HTTPClient) -> void:
	var mosaic := Mosaic.new(job.request, job.max_zoom)
	var zoom := mosaic.zoom
	if job.is_rough and not mosaic.tiles_at(zoom).all(source.has_in_memory):
		zoom = maxi(zoom - ROUGHNESS, 0)
	var tiles: Dictionary[Vector3i, TileSource.Tile] = {}
	for key: Vector3i in mosaic.tiles_at(zoom):
		tiles[key] = source.fetch_or_coarser(key, client)
		if not tiles[key].image:
			job.request.fail(tiles[key].error)
			return
	if job.request.submit(mosaic.heights(zoom, tiles, job.scale)) and zoom < mosaic.zoom:
		job.is_rough = false
		_queue(job)
