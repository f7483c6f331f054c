// Value noise with its gradient: xyz is the change for each cell, and w the value, from -1 to 1.
#ifndef CELESTIAL_NOISE
#define CELESTIAL_NOISE

#include "res://addons/celestial/materials/frame.gdshaderinc"

vec4 celestial_noise(ivec3 cell, vec3 at) {
	vec3 t = fract(at);
	uvec3 factors = uvec3(2376512323u, 3625334849u, 3407524639u);
	uvec3 low = uvec3(cell + ivec3(floor(at))) * factors;
	uvec3 high = low + factors;
	uvec4 across = uvec4(low.x, high.x, low.x, high.x) ^ uvec4(low.y, low.y, high.y, high.y);
	vec4 below = vec4(((across ^ uvec4(low.z)) * 2654435761u) >> 16u) / 32768.0 - 1.0;
	vec4 above = vec4(((across ^ uvec4(high.z)) * 2654435761u) >> 16u) / 32768.0 - 1.0;
	vec3 fade = t * t * (3.0 - 2.0 * t);
	vec4 face = mix(below, above, fade.z);
	vec2 edge = mix(face.xy, face.zw, fade.y);
	vec2 rise = mix((above - below).xy, (above - below).zw, fade.y);
	vec3 gradient = vec3(edge.y - edge.x, mix(face.z - face.x, face.w - face.y, fade.x), mix(rise.x, rise.y, fade.x));
	return vec4(gradient * 6.0 * t * (1.0 - t), mix(edge.x, edge.y, fade.x));
}

// Noise that is fixed to the planet, with cells of about 2^power metres. The anchor's whole cells
// are added as integers, so it holds still on an Earth. A whole-number turn, another for each
// power, keeps the lattice from showing.
vec4 celestial_octave(vec3 position, int power) {
	int shift = power + 2;
	ivec3 whole = shift >= 0 ? celestial_anchor >> shift : celestial_anchor << (-shift);
	vec3 rest = shift > 0 ? vec3(celestial_anchor - (whole << shift)) : vec3(0.0);
	int turn = (power + 30) % 3;
	mat3 turned = mat3(vec3(2.0, 2.0, -1.0), vec3(-1.0, 2.0, 2.0), vec3(2.0, -1.0, 2.0));
	turned[0] *= turn == 0 ? -1.0 : 1.0;
	turned[1] *= turn == 1 ? -1.0 : 1.0;
	ivec3 cell = ivec3(turned[0]) * whole.x + ivec3(turned[1]) * whole.y + ivec3(turned[2]) * whole.z;
	vec3 at = turned * ((position + rest) * exp2(float(-shift))) + fract(float(power) * vec3(0.38, 0.71, 0.23));
	vec4 noise = celestial_noise(cell + power * 131, at);
	return vec4(noise.xyz * turned / 3.0, noise.w);
}

#endif
