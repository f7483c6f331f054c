extends RefCounted
## One block of code from a page of the docs.

const BLOCK = r"(?ms)(?:^<!-- given\s((?:(?!-->).)*)-->\s*)?^( *)```(gdscript|glsl)\b[^\n]*\n(.*?)^ *```"

var line: int
var language: String
var code: String
## Members that the page hides in a comment.
var given: String


static func all_in(page: String) -> Array:
	var text := FileAccess.get_file_as_string(page).replace("\r\n", "\n")
	var samples := []
	for found in RegEx.create_from_string(BLOCK).search_all(text):
		var sample := new()
		sample.line = text.count("\n", 0, found.get_start(4))
		sample.language = found.get_string(3)
		# A block in a list is indented as a whole.
		sample.code = ("\n" + found.get_string(4)).replace("\n" + found.get_string(2), "\n").substr(1)
		sample.given = found.get_string(1)
		samples.append(sample)
	return samples


func has(pattern: String) -> bool:
	return RegEx.create_from_string("(?m)" + pattern).search(given + "\n" + code) != null


## The path that its first line gives it, or "".
func path() -> String:
	var found := RegEx.create_from_string(r"^(?:#|//) (res://\S+)\n").search(code)
	return found.get_string(1) if found else ""


## A whole script, in which each of [param variables] that the sample leaves undeclared is a member.
func as_script(variables: Dictionary) -> String:
	if has(r"^(class_name \w+ )?extends "):
		# A global name belongs to a file of the project.
		return RegEx.create_from_string(r"(?m)^class_name \w+ ?").sub(code, "") + "\n" + given
	var is_members := RegEx.create_from_string(r"(?m)^(@|(static )?func )").search(code) != null
	var source := "extends Node3D\n" + (code if is_members else "func run_sample():\n" + code.indent("\t"))
	for variable: String in variables:
		if not has(r"^(@.* )?var %s\b" % variable):
			source += "\nvar %s: %s" % [variable, variables[variable]]
	return source + "\n" + given
