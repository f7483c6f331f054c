extends RefCounted
## Copies a scripted resource, and its script, for worker threads. The library embeds this file.
##
## Godot frees a script's functions on reload, and an object's members on [method Object.set_script], without
## notifying anyone. Nothing else can reach a copy, so neither can happen to it.

@warning_ignore_start("unsafe_call_argument", "unsafe_cast", "unsafe_method_access", "unsafe_property_access")
@warning_ignore_start("return_value_discarded")

## It also ends a container that holds itself.
const MAX_SEARCH_DEPTH = 4

## Why the last call failed, or "".
var error := ""

var _original_id := 0
var _source := ""
var _script_error := ""
var _script_copy: GDScript
var _may_hold_callables := false


## Returns null on an error. The copy shares its arrays, dictionaries and objects with [param original].
func copy_resource(original: Resource) -> Resource:
	var script := original.get_script() as GDScript
	if script == null:
		error = "it is not written in GDScript"
		return null
	if script.get_instance_id() != _original_id or script.source_code != _source:
		_original_id = script.get_instance_id()
		_source = script.source_code
		_script_error = _copy_script(script)
	error = _script_error
	if not error.is_empty():
		return null
	var members := _read_members(original)
	var static_variables := _read_variables(script) if script != _script_copy else {}
	if script != _script_copy and _holds_own_callable(members.values() + static_variables.values(), 0):
		error = "a member holds a Callable of the script itself"
		return null
	for name: StringName in static_variables:
		# Workers may be reading it, through an earlier copy of the resource.
		if not is_same(static_variables[name], _script_copy.get(name)):
			_script_copy.set(name, static_variables[name])
	return _instantiate_copy(original, members)


## Returns why the script cannot be copied, or "".
func _copy_script(script: GDScript) -> String:
	var path := script.resource_path
	_script_copy = script
	if not script.has_source_code():
		if path.is_empty():
			return "it is an inner class"
		# In an export, loading the tokens by their own path compiles them a second time.
		var is_self_contained := not (script.get_global_name() or _has_inner_class(script) or _read_variables(script))
		if is_self_contained and ResourceLoader.exists(path + "c"):
			_script_copy = load(path + "c")
		return ""
	var obstacle := _find_obstacle(script)
	if not obstacle.is_empty():
		return obstacle
	_may_hold_callables = _matches(r"\bfunc\s*\(|\bCallable\b")
	_script_copy = GDScript.new()
	_script_copy.source_code = _source
	# It compiles under the original's path, so that its class name, relative paths and breakpoints work.
	_script_copy.set_path_cache(path)
	var compile_error := _script_copy.reload()
	_script_copy.set_path_cache("")
	var base_path := path if path else "gdscript://script.gd"
	_script_copy.resource_path = "%s::worker_copy_%x" % [base_path, _script_copy.get_instance_id()]
	return "" if compile_error == OK else "its source code does not compile"


## Names what would make a second compilation behave differently, or leave workers in code that is not copied.
func _find_obstacle(script: GDScript) -> String:
	if script.get_base_script():
		return "it extends another script"
	# The copy's inner classes would be other types than those of the objects that it shares.
	if _has_inner_class(script):
		return "it has an inner class"
	if _matches(r"\b_static_init\b|\bstatic\s+var\b.*:\s*[gs]et\b"):
		return "it has _static_init, or a static variable with a setter or getter"
	var has_name := not script.get_global_name().is_empty()
	# Before Godot 4.6, set_path_cache does not reach the compiler.
	if Engine.get_version_info().hex < 0x040600 and (has_name or _source.contains("preload(")):
		return "it uses class_name or preload, and Godot is older than 4.6"
	# A copy is not of the named class, so a typed parameter would reject it.
	if has_name and _matches(r"\bself\b(?!\.)"):
		return "it has a class_name, and passes `self`"
	return ""


func _has_inner_class(script: GDScript) -> bool:
	var is_inner_class := func(value: Variant) -> bool: return value is GDScript and value.resource_path.is_empty()
	return script.get_script_constant_map().values().any(is_inner_class)


## Searches the source code without its comments.
func _matches(pattern: String) -> bool:
	var code := RegEx.create_from_string(r"(?m)^([^\x22'#\n]*)#.*$").sub(_source, "$1", true)
	return RegEx.create_from_string(pattern).search(code) != null


func _read_members(original: Resource) -> Dictionary:
	var path: String = original.get_script().resource_path
	# inst_to_dict calls no getter, but works only for a script that has a file of its own.
	return inst_to_dict(original) if path.begins_with("res://") and not path.contains("::") else _read_variables(original)


## Of a script, those are its static variables.
func _read_variables(object: Object) -> Dictionary:
	var variables := {}
	for property: Dictionary in object.get_property_list():
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
			variables[StringName(property.name)] = object.get(property.name)
	return variables


func _holds_own_callable(values: Array, depth: int) -> bool:
	# Containers may be large, so they are searched only if the source code suggests it.
	var searches_containers := _may_hold_callables and depth < MAX_SEARCH_DEPTH
	for value: Variant in values:
		if value is Callable and value.is_valid() and value.get_object():
			var target: Object = value.get_object()
			if instance_from_id(_original_id) in [target, target.get_script()]:
				return true
		elif searches_containers and (value is Array or value is Dictionary):
			if _holds_own_callable(value if value is Array else value.values(), depth + 1):
				return true
	return false


## Calls neither [code]_init[/code] nor a script's setter.
func _instantiate_copy(original: Resource, members: Dictionary) -> Resource:
	members["@path"] = _script_copy.resource_path
	var copy: Resource = dict_to_inst(members)
	copy.resource_name = original.resource_name
	copy.set_path_cache(original.resource_path)
	copy.set(&"thread_safe", true)
	for name: StringName in original.get_meta_list():
		copy.set_meta(name, original.get_meta(name))
	for signal_info: Dictionary in _script_copy.get_script_signal_list():
		for connection: Dictionary in original.get_signal_connection_list(signal_info.name):
			copy.connect(signal_info.name, connection.callable, connection.flags & CONNECT_DEFERRED)
	return copy
