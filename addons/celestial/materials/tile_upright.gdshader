// The built-in look of a CelestialTileWorld's grass, which sways, and cards, which lean toward the camera.
shader_type spatial;
render_mode cull_disabled, specular_disabled, diffuse_lambert;

#include "tile.gdshaderinc"

uniform bool celestial_is_card = false;
uniform float celestial_sway = 0.0;

varying flat vec3 up;

void vertex() {
	UV = celestial_animate(UV, TIME);
	COLOR = celestial_shade(COLOR, OUTPUT_IS_SRGB);
	if (celestial_is_card) {
		// The main camera, so that the card's shadow is of the card that is seen.
		mat3 camera = transpose(mat3(MODEL_MATRIX)) * mat3(MAIN_CAM_INV_VIEW_MATRIX);
		vec3 right = normalize(vec3(camera[0].x + 1e-6, 0.0, camera[0].z));
		// It turns about its foot, and leans half way back to face a camera that looks down.
		vec3 lean = normalize(normalize(camera[1]) + vec3(0.0, 1.001, 0.0));
		VERTEX = right * VERTEX.x + lean * VERTEX.y;
	} else {
		float phase = dot(MODEL_MATRIX[3].xz, vec2(0.05, 0.03)) / length(MODEL_MATRIX[0].xyz);
		VERTEX.xz += celestial_sway * VERTEX.y * vec2(sin(1.9 * TIME + phase), 0.5 * sin(1.3 * TIME + 1.7 * phase));
	}
	up = normalize(mat3(VIEW_MATRIX) * MODEL_MATRIX[1].xyz);
}

void fragment() {
	vec4 art = celestial_art(UV, COLOR);
	if (art.a < 0.5) {
		discard;
	}
	// Lit as the ground is, from either side.
	NORMAL = up;
	ALBEDO = art.rgb;
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
