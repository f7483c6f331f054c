@tool
extends RefCounted
## Files on disk within a size limit, for several threads. It touches no file but its own.

const EXTENSION := "terrarium"

var _folder: String
var _limit: int
var _mutex := Mutex.new()
var _is_listed := false
# By path, with the one used longest ago first.
var _sizes: Dictionary[String, int] = {}
var _total := 0


func _init(folder: String, most_bytes: int) -> void:
	_folder = folder
	_limit = most_bytes


## Empty if there is no such file.
func read(name: String) -> PackedByteArray:
	var path := _path_of(name)
	var bytes := PackedByteArray()
	_mutex.lock()
	_list()
	if path in _sizes and FileAccess.file_exists(path):
		bytes = FileAccess.get_file_as_bytes(path)
		_note(path, bytes.size())
	_mutex.unlock()
	return bytes


## A write that is cut short leaves a file that does not decode, and is downloaded again.
func write(name: String, bytes: PackedByteArray) -> void:
	_mutex.lock()
	var file := FileAccess.open(_path_of(name), FileAccess.WRITE)
	if file:
		file.store_buffer(bytes)
		file.close()
		_note(_path_of(name), bytes.size())
	_mutex.unlock()


func _path_of(name: String) -> String:
	return _folder.path_join("%s.%s" % [name, EXTENSION])


func _list() -> void:
	if _is_listed or DirAccess.make_dir_recursive_absolute(_folder) != OK:
		return
	_is_listed = true
	var by_age: Array[Array] = []
	for file: String in DirAccess.get_files_at(_folder):
		if file.get_extension() == EXTENSION:
			by_age.append([FileAccess.get_modified_time(_folder.path_join(file)), _folder.path_join(file)])
	by_age.sort()
	for entry: Array in by_age:
		var path: String = entry[1]
		_note(path, FileAccess.get_size(path))


func _note(path: String, size: int) -> void:
	_total += size - _sizes.get(path, 0)
	_sizes.erase(path)
	_sizes[path] = size
	while _total > _limit and _sizes:
		for oldest: String in _sizes:
			_total -= _sizes[oldest]
			_sizes.erase(oldest)
			DirAccess.remove_absolute(oldest)
			break
