// Land with pits below sea level, in which sky.gdshader draws no sea.
#ifndef CELESTIAL_DRY
#define CELESTIAL_DRY

// Four planes around each stretch of it, in the ground's model space.
uniform vec4 celestial_dry_walls[192];
uniform int celestial_dry_count;

bool celestial_is_dry(vec3 position) {
	vec4 point = vec4(position, 1.0);
	for (int wall = 0; wall < 4 * celestial_dry_count; wall += 4) {
		vec2 first = vec2(dot(celestial_dry_walls[wall], point), dot(celestial_dry_walls[wall + 1], point));
		vec2 second = vec2(dot(celestial_dry_walls[wall + 2], point), dot(celestial_dry_walls[wall + 3], point));
		if (all(greaterThan(min(first, second), vec2(-0.01)))) {
			return true;
		}
	}
	return false;
}

#endif
