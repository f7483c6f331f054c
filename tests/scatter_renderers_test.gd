extends "res://tests/support/scatter_suite.gd"
## What must hold of scatter however it is drawn.

const RUNS = ["forward_plus", "mobile", "compatibility", "render_thread", "validation"]


func test_instances_are_drawn_where_a_query_says_through_edits():
	make_camera()
	var layer := make_layer({"scale": 2.0})
	var planet := make_world([layer])
	hover(planet, CORNER, 25.0)
	check_eq(share_shown(planet, await settled_picture(planet), 60.0), 1.0, "the share shown")
	var baked: int = planet.get_stats().baked
	for edit in [["density", 0.9], ["density", 0.01], ["seed", 5], ["scale", 3.0], ["view_distance", 300.0]]:
		layer.set(edit[0], edit[1])
		check(not planet.is_settled(), "%s unsettles it" % edit[0])
		check_eq(share_shown(planet, await settled_picture(planet), 60.0), 1.0, "the share shown after %s" % [edit])
	check_eq(planet.get_stats().baked, baked, "chunks baked")
	for hider in [[layer, "enabled"], [planet, "visible"]]:
		hider[0].set(hider[1], false)
		check_eq(count(await settled_picture(planet)), 0, "red pixels when not %s" % hider[1])
		hider[0].set(hider[1], true)
		check(count(await settled_picture(planet)) > 0, "and then they are back")
	remove_child(planet)
	await frames(1)
	check_eq(count(await picture()), 0, "red pixels outside the tree")
	add_child(planet)
	check(count(await settled_picture(planet)) > 0, "back in the tree")


func test_far_instances_stand_on_the_coarse_ground_that_is_drawn():
	make_camera().fov = 50.0
	# A mark just above each instance shows unless that is buried, and one just below shows only if it floats.
	var plate := PlaneMesh.new()
	plate.size = Vector2(0.02, 0.02)
	var layer := make_layer({"mesh": plate, "density": 0.002, "view_distance": 900.0, "scale_variation": 0.0})
	layer.material = shader_material("""shader_type spatial; render_mode unshaded; uniform float lift;
		void vertex() {
			vec4 mark = MODELVIEW_MATRIX * vec4(0, lift, 0, 1);
			MODELVIEW_MATRIX = mat4(vec4(1, 0, 0, 0), vec4(0, 0, 1, 0), vec4(0, -1, 0, 0), mark);
			VERTEX *= 150.0;
		}
		void fragment() { ALBEDO = vec3(1, 0, 0); }""")
	var planet := make_world([layer], {"screen_error": 0.15})
	planet.builder.relief = 100.0
	camera.near = 50.0
	hover(planet, CORNER, 300.0)
	var counts := []
	for lift in [50.0, 0.6, -0.6]:
		layer.material.set_shader_parameter("lift", lift)
		counts.append(count(await settled_picture(planet)))
	check(counts[1] > 0.7 * counts[0] and counts[2] < 0.2 * counts[0], "pixels high above, above and below: %s" % [counts])


func test_a_far_mesh_and_every_surface_of_a_mesh_are_drawn():
	make_camera()
	var mesh := ArrayMesh.new()
	var add_box := func(color: Color, size: Vector3):
		var box := BoxMesh.new()
		box.size = size
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, box.get_mesh_arrays())
		mesh.surface_set_material(mesh.get_surface_count() - 1, flat(color))
	var layer := make_layer({"far_mesh": mesh, "far_distance": 200.0})
	var planet := make_world([layer])
	hover(planet, CORNER, 25.0)
	check(count(await settled_picture(planet)) > 0, "the near mesh")
	layer.far_distance = 5.0
	check_eq(count(await settled_picture(planet)), 0, "the near mesh, once all are far")
	add_box.call(Color.BLUE, Vector3(3, 1, 1))
	add_box.call(Color.GREEN, Vector3(1, 1, 3))
	var image := await settled_picture(planet)
	check(count(image, Color.BLUE) > 50 and count(image, Color.GREEN) > 50, "both surfaces")


func test_instances_off_screen_cast_shadows():
	make_camera().environment.ambient_light_color = Color.BLACK
	var pole := BoxMesh.new()
	pole.size = Vector3(1, 30, 1)
	var layer := make_layer({"mesh": pole, "density": 0.002})
	var planet := make_world([layer], {"builder": null, "cast_shadow": 0})
	var foot: Vector3 = around(planet, Vector3.UP, 30.0)[0].transform.origin
	var sun: DirectionalLight3D = add(DirectionalLight3D.new())
	sun.shadow_enabled = true
	sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
	sun.basis = Basis.looking_at(Vector3(1, -1, 0))
	hover(planet, foot + Vector3.RIGHT * 9.0, 2.0)
	var shaded := centre_of(await settled_picture(planet))
	layer.cast_shadow = false
	check(centre_of(await settled_picture(planet)).r > shaded.r + 0.3, "the ground is lighter with no shadow")
