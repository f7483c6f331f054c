@tool
extends "res://tests/harness/suite.gd"
## Reads the editor's own help pages, as F1 shows them.

const RUNS = ["editor"]
const MISSING = "There is currently no description"


## Empty for an internal class.
func _help_of(type: String) -> String:
	var editor := EditorInterface.get_script_editor()
	editor.goto_help("class_name:" + type)
	await frames(2)
	for page in editor.find_children(type, "EditorHelp", true, false):
		return page.find_children("*", "RichTextLabel", true, false)[0].get_parsed_text().replace("\u00a0", " ")
	return ""


func test_every_public_class_and_member_has_help():
	var extension := ConfigFile.new()
	extension.load("res://addons/celestial/celestial.gdextension")
	for type in ClassDB.get_class_list():
		if not type.begins_with("Celestial"):
			continue
		var help := await _help_of(type)
		var is_public := help.contains("Inherits:")
		check_eq(is_public, extension.has_section_key("icons", type), type + " has a page, if it has an icon")
		var lines := Array(help.split("\n")).map(func(line): return line.strip_edges()).filter(func(line): return line)
		for index in lines.size():
			check(not lines[index].contains(MISSING), "help in %s for `%s`" % [type, lines[index - 1]])
		# A constant with no help gets no notice: the next constant or heading follows it at once.
		for constant in ClassDB.class_get_integer_constant_list(type, true) if is_public else []:
			var at := lines.find_custom(func(line): return line.contains(constant + " = "))
			check(at >= 0 and at + 1 < lines.size() and lines[at + 1].ends_with("."), "help for %s.%s" % [type, constant])
