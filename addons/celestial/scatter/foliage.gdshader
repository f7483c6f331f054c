// Blades and leaves that bend in the wind. The vertex colour's alpha tells them from wood.
shader_type spatial;
render_mode cull_disabled, specular_disabled;

#include "scatter.gdshaderinc"

uniform vec3 tint = vec3(1.0);
// How far the colour follows the ground's. It needs the layer's `ground_color`.
uniform float ground_share : hint_range(0.0, 1.0) = 0.0;
// How much one plant's colour differs from the next.
uniform float variety : hint_range(0.0, 1.0) = 0.2;
uniform float translucency : hint_range(0.0, 1.0) = 0.4;

group_uniforms wind;
// Global. Only its part along the ground counts.
uniform vec3 wind_direction = vec3(0.8, 0.3, 0.5);
// Metres that a point at `plant_height` moves in a gust.
uniform float wind_strength : hint_range(0.0, 2.0) = 0.15;
uniform float wind_speed : hint_range(0.0, 10.0) = 1.6;
uniform float plant_height = 0.5;

varying vec3 plant_color;
varying vec3 lit_normal;
varying float leafiness;

void vertex() {
	float own = INSTANCE_CUSTOM.a;
	float along = dot(MODEL_MATRIX[3].xyz, wind_direction);
	float time = TIME * wind_speed;
	float gust = 0.5 + 0.3 * sin(time - along * 0.35 + own) + 0.2 * sin(time * 0.43 - along * 0.09);
	float flutter = sin(time * 3.1 + own * 40.0 + dot(VERTEX, vec3(9.0, 2.0, 7.0))) * COLOR.a;
	vec2 downwind = (wind_direction * mat3(MODEL_MATRIX)).xz / (length(MODEL_MATRIX[0].xyz) + 1e-6);
	float bend = max(VERTEX.y, 0.0) / max(plant_height, 1e-3);
	VERTEX.xz += (downwind * gust + vec2(downwind.y, -downwind.x) * flutter * 0.2) * bend * bend * wind_strength;

	leafiness = COLOR.a;
	vec3 leaf = mix(tint, INSTANCE_CUSTOM.rgb * vec3(1.2, 1.2, 1.1), ground_share);
	leaf *= 1.0 + variety * (vec3(1.3, 0.5, -0.2) * (own - 0.5) + 0.6 * (fract(own * 16.0) - 0.5));
	plant_color = scatter_albedo(COLOR.rgb * mix(vec3(1.0), leaf, leafiness));
	lit_normal = mat3(MODELVIEW_MATRIX) * NORMAL;
	scatter_up = normalize(MODELVIEW_MATRIX[1].xyz);
}

void fragment() {
	ALBEDO = plant_color;
	// Both sides of a leaf keep the normal of the plant's outline.
	NORMAL = normalize(lit_normal);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}

void light() {
	vec3 through = translucency * leafiness * vec3(0.9, 1.0, 0.5);
	DIFFUSE_LIGHT += LIGHT_COLOR * scatter_light(NORMAL, scatter_up, LIGHT, ATTENUATION, LIGHT_IS_DIRECTIONAL, through);
}
