// A cratered moon, for a CelestialShaderBuilder. Heights follow the radius, so it suits any size.

uniform float density : hint_range(0.0, 1.0) = 0.9;
uniform float depth : hint_range(0.0, 2.0) = 1.0;
uniform int sizes : hint_range(1, 10) = 7;
uniform int seed = 1;
uniform vec3 highland_color : source_color = vec3(0.66, 0.64, 0.61);
uniform vec3 lowland_color : source_color = vec3(0.36, 0.36, 0.38);

vec4 random_in(ivec3 cell, int size) {
	uvec3 axes = uvec3(cell + seed * 131 + size * 7919) * uvec3(2376512323u, 3625334849u, 3407524639u);
	uint bits = (axes.x ^ axes.y ^ axes.z) * 2654435761u;
	bits = (bits ^ (bits >> 15u)) * 2246822519u;
	return vec4(uvec4(bits, bits >> 8u, bits >> 16u, bits >> 24u) & uvec4(255u)) / 255.0;
}

// At most one crater to a cell. None reaches further than half a cell, so eight cells cover a point.
float craters(vec3 point, int size) {
	float height = 0.0;
	for (int corner = 0; corner < 8; corner++) {
		ivec3 cell = ivec3(floor(point - 0.5)) + ivec3(corner & 1, (corner >> 1) & 1, corner >> 2);
		vec4 random = random_in(cell, size);
		float radius = 0.1 + 0.17 * fract(random.w * 7.0);
		float away = distance(point, vec3(cell) + random.xyz) / radius;
		float bowl = max(away * away - 1.0, -0.8) + 0.3;
		float rim = 0.3 * pow(clamp((1.8 - away) / 0.8, 0.0, 1.0), 3.0);
		float blend = clamp(0.5 + (rim - bowl) / 0.3, 0.0, 1.0);
		float profile = mix(rim, bowl, blend) - 0.15 * blend * (1.0 - blend);
		height += random.w < density ? profile * radius : 0.0;
	}
	return height;
}

float highlands(vec3 dir) {
	return smoothstep(-0.5, 0.05, celestial_fbm(dir * 1.3, 6, seed));
}

float terrain_height(vec3 dir) {
	float rough = highlands(dir);
	float height = 0.008 * rough + 0.002 * celestial_fbm(dir * 9.0, 8, seed + 1);
	float scale = 2.2;
	for (int size = 0; size < sizes; size++) {
		height += craters(dir * scale, size) * 0.45 * depth * mix(0.7, 1.0, rough) / scale;
		scale *= 2.1;
	}
	return height * celestial_radius;
}

vec3 terrain_color(vec3 dir, float height) {
	float shade = 1.0 + 0.07 * celestial_fbm(dir * 40.0, 6, seed + 2) + 5.0 * height / celestial_radius;
	// Dark floors and bright rims show the craters under a high sun too.
	shade += 1.3 * (craters(dir * 4.62, 1) + craters(dir * 9.702, 2) + craters(dir * 20.3742, 3));
	return mix(lowland_color, highland_color, highlands(dir)) * shade;
}
