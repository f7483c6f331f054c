// Stars, a faint galaxy and the sun, for behind a planet's own sky.
shader_type sky;

vec3 scramble(vec3 cell) {
	uvec3 bits = uvec3(ivec3(cell)) * uvec3(2376512323u, 3625334849u, 3407524639u);
	uint mixed = (bits.x ^ bits.y ^ bits.z) * 2654435761u;
	return vec3(((mixed ^ (mixed >> 15u)) * uvec3(2246822519u, 3266489917u, 668265263u)) >> 16u) / 65536.0;
}

// At most one star to a cell, and never narrower than a pixel.
vec3 stars(vec3 direction, float cells, float pixel) {
	vec3 cell = floor(direction * cells);
	vec3 chance = scramble(cell);
	vec3 star = cell + 0.3 + 0.4 * scramble(cell + 977.0);
	float apart = distance(normalize(star), direction) / pixel;
	float shine = step(abs(length(star) - cells), 0.2) * pow(chance.x, 12.0) * exp(-1.8 * apart * apart);
	return shine * mix(vec3(1.0, 0.8, 0.62), vec3(0.7, 0.82, 1.0), chance.y);
}

void sky() {
	float pixel = max(length(dFdx(EYEDIR)), 0.0013);
	float galaxy = exp(-18.0 * pow(abs(dot(EYEDIR, vec3(0.5, 0.8, 0.33))), 2.0));
	vec3 light = vec3(0.0008, 0.001, 0.0022) * (1.0 + 1.5 * galaxy);
	if (!AT_CUBEMAP_PASS) {
		light += 1.2 * stars(EYEDIR, 30.0, pixel) + (0.1 + 0.4 * galaxy) * stars(EYEDIR, 95.0, pixel);
		if (LIGHT0_ENABLED) {
			float angle = distance(EYEDIR, LIGHT0_DIRECTION);
			light += LIGHT0_COLOR * (20.0 * (1.0 - smoothstep(0.009, 0.011, angle)) + exp(-60.0 * angle));
		}
	}
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	light = pow(light, vec3(0.45));
#endif
	COLOR = light;
}
