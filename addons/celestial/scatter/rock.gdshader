// Mottled stone, with moss on top in the colour of the ground. The moss needs the layer's `ground_color`.
shader_type spatial;
render_mode specular_disabled;

#include "scatter.gdshaderinc"

uniform vec3 tint = vec3(1.0);
uniform float moss : hint_range(0.0, 1.0) = 0.5;

varying vec3 place;
varying vec3 ground;
varying float top;

float speck(vec3 cell) {
	vec3 spun = fract(cell * 0.1173 + 0.31);
	spun += dot(spun, spun.yzx + 27.7);
	return fract((spun.x + spun.y) * spun.z);
}

float mottle(vec3 point) {
	vec3 cell = floor(point);
	vec3 share = smoothstep(0.0, 1.0, point - cell);
	vec2 next = vec2(0.0, 1.0);
	vec4 near = vec4(speck(cell), speck(cell + next.yxx), speck(cell + next.xyx), speck(cell + next.yyx));
	vec4 far = vec4(speck(cell + next.xxy), speck(cell + next.yxy), speck(cell + next.xyy), speck(cell + 1.0));
	vec4 square = mix(near, far, share.z);
	vec2 line = mix(square.xy, square.zw, share.y);
	return mix(line.x, line.y, share.x) - 0.5;
}

void vertex() {
	place = VERTEX + INSTANCE_CUSTOM.a * 30.0;
	ground = INSTANCE_CUSTOM.rgb;
	top = NORMAL.y;
	scatter_up = normalize(MODELVIEW_MATRIX[1].xyz);
}

void fragment() {
	float broad = mottle(place * 3.0);
	float fine = (mottle(place * 11.0) + 0.7 * mottle(place * 37.0)) / (1.0 + 30.0 * length(fwidth(place)));
	vec3 stone = COLOR.rgb * tint * (1.0 + 0.45 * broad + 0.5 * fine);
	float cover = smoothstep(0.85, 1.15, top + broad + 0.6 * fine) * moss;
	ALBEDO = scatter_albedo(mix(stone, ground, cover));
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}

void light() {
	DIFFUSE_LIGHT += LIGHT_COLOR * scatter_light(NORMAL, scatter_up, LIGHT, ATTENUATION, LIGHT_IS_DIRECTIONAL, vec3(0.0));
}
