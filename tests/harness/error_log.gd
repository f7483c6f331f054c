@tool
extends Logger
## Keeps the errors and warnings that any thread logs, until a test accounts for them.

## Debian's release template logs this for each child of a container, even in a game with no addon.
const NAMELESS_DISCONNECT = "_changed', callable: ''."

var _mutex := Mutex.new()
var _errors: Array[String] = []
# Kept apart, so that no expectation can excuse a test that died half way.
var _script_errors: Array[String] = []


func _log_error(
	_function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	_script_backtraces: Array[ScriptBacktrace]
) -> void:
	if rationale.ends_with(NAMELESS_DISCONNECT):
		return
	var message := "%s (%s:%d)" % [(code + " " + rationale).strip_edges(), file, line]
	_mutex.lock()
	var is_in_a_test := error_type == ERROR_TYPE_SCRIPT and file.begins_with("res://")
	(_script_errors if is_in_a_test else _errors).append(message)
	_mutex.unlock()


## Forgets the errors and warnings that contain [param text], and says how many there were.
func consume(text: String) -> int:
	_mutex.lock()
	var before := _errors.size()
	_errors = _errors.filter(func(message: String) -> bool: return not message.contains(text))
	var consumed := before - _errors.size()
	_mutex.unlock()
	return consumed


## Empties the log, and returns all that was left in it.
func drain() -> Array[String]:
	_mutex.lock()
	var left: Array[String] = _script_errors + _errors
	_script_errors.clear()
	_errors.clear()
	_mutex.unlock()
	return left
