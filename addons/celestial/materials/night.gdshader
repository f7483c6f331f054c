// The planet's own shadow: a disc through its centre that faces the sun, and is drawn only in shadow maps.
shader_type spatial;
render_mode unshaded, cull_disabled;

uniform float celestial_night_radius;

// In radii from the centre.
varying vec2 on_disc;

void vertex() {
	vec3 centre = MODELVIEW_MATRIX[3].xyz;
	POSITION = PROJECTION_MATRIX * vec4(centre + VERTEX * celestial_night_radius, 1.0);
	// It is cut to the map and flattened onto its near plane, however far off the centre is.
	POSITION.xyz = vec3(clamp(POSITION.xy, -1.0, 1.0), min(POSITION.z, 0.9999));
	vec2 in_view = (POSITION.xy - PROJECTION_MATRIX[3].xy) / vec2(PROJECTION_MATRIX[0][0], PROJECTION_MATRIX[1][1]);
	on_disc = (in_view - centre.xy) / celestial_night_radius;
	// Only the sun's pass is orthographic. A dual-paraboloid one has no projection at all.
	if (PROJECTION_MATRIX[3][3] == 0.0 || PROJECTION_MATRIX[0][0] == 1.0) {
		POSITION = vec4(0.0, 0.0, 0.0, 1.0);
	}
}

void fragment() {
	if (length(on_disc) > 1.0) {
		discard;
	}
}
