// Culls one layer's instances, stands them on the drawn ground, and packs them into indirect MultiMeshes.
//
// A work group takes one page of one tile. `Filling` in the core does the same where there is no compute.
// Positions are in the planet's frame, from the anchor.
#version 450
#extension GL_EXT_samplerless_texture_functions : require

layout(local_size_x = 64) in;

// `Packed`, `Row` and `Sight` in the core.
struct Instance { float x, y, z; uint column, row, rotation_xy, rotation_zw, size_rarity, color; };
struct Tile { int x, y, z; uint count, face, born, pages[16]; };
struct Sight { float view_distance, thinning_distance, crowded_distance, least_rarity; };

layout(set = 0, binding = 0) uniform texture2DArray records;
layout(set = 0, binding = 1) uniform texture2DArray vertices;
layout(set = 0, binding = 2, std430) restrict readonly buffer Tree { uint roots[8]; uvec4 children[]; };
layout(set = 0, binding = 3, std430) restrict readonly buffer Frame {
	ivec3 anchor;
	uint now;
	uint chunk_res, columns, eye_count, view_count;
	uint shadow_count, fade_ms;
	float reach, sink;
	// The eyes, then the views and then the shadows: each of those is a count and so many planes.
	vec4 items[];
} frame;
layout(set = 0, binding = 4, std430) restrict readonly buffer Tiles { Tile tiles[]; };
layout(set = 0, binding = 5, std430) restrict readonly buffer Instances { Instance instances[]; };
layout(set = 0, binding = 6, std430) restrict buffer Counts { uint counts[4]; };
// Seen and near, seen and far, casting and near, casting and far.
layout(set = 0, binding = 7, std430) writeonly buffer List0 { mat4 entries[]; } list0;
layout(set = 0, binding = 8, std430) writeonly buffer List1 { mat4 entries[]; } list1;
layout(set = 0, binding = 9, std430) writeonly buffer List2 { mat4 entries[]; } list2;
layout(set = 0, binding = 10, std430) writeonly buffer List3 { mat4 entries[]; } list3;

layout(push_constant, std430) uniform Layer {
	Sight sight;
	float scale, variation, far_distance, mesh_radius;
	uint page_size, lists; // A bit for each list that exists.
	uvec2 padding;
} layer;

const uint NO_CHILD = 0xffffffffu;

float distance_to_eye(vec3 point) {
	float nearest = 1e30;
	for (uint eye = 0u; eye < frame.eye_count; eye++) {
		nearest = min(nearest, distance(point, frame.items[eye].xyz));
	}
	return nearest;
}

// Whether a sphere touches any of the next `count` volumes.
bool touches(inout uint item, uint count, vec3 centre, float radius) {
	bool touches_any = false;
	for (uint volume = 0u; volume < count; volume++) {
		bool is_inside = true;
		for (uint planes = uint(frame.items[item++].x); planes > 0u; planes--) {
			vec4 plane = frame.items[item++];
			is_inside = is_inside && dot(plane.xyz, centre) + plane.w >= -radius;
		}
		touches_any = touches_any || is_inside;
	}
	return touches_any;
}

vec4 fetch(texture2DArray sheet, uint slot, uvec2 size, uvec2 at) {
	uvec2 corner = uvec2(slot, slot / frame.columns) % frame.columns * size;
	return texelFetch(sheet, ivec3(corner + at, slot / (frame.columns * frame.columns)), 0);
}

vec4 record(uint slot, uint texel) {
	return fetch(records, slot, uvec2(11u, 1u), uvec2(texel, 0u));
}

vec3 vertex(uint slot, uvec2 at) {
	return vec3(ivec3(record(slot, 0u).xyz) - frame.anchor) + fetch(vertices, slot, uvec2(frame.chunk_res + 1u), at).xyz;
}

// As `celestial_morph` in planet.gdshaderinc.
vec3 morphed(uint slot, uvec2 at) {
	vec3 own = vertex(slot, at);
	float split = record(slot, 0u).w * frame.reach;
	float morph = split > 0.0 ? clamp((distance_to_eye(own) / split - 0.68) / 0.24, 0.0, 1.0) : 0.0;
	if (morph == 0.0) {
		return own;
	}
	uvec3 family = uvec3(record(slot, 1u).xyz);
	uvec2 doubled = family.yz * frame.chunk_res + at;
	return mix(own, 0.5 * (vertex(family.x, doubled / 2u) + vertex(family.x, (doubled + 1u) / 2u)), morph);
}

// Moves a point up or down to the triangle that is drawn at `place`.
vec3 seat(uint face, uvec2 place, vec3 point) {
	uint slot = roots[face];
	uvec2 within = place << 2u | 2u;
	for (; children[slot].x != NO_CHILD; within <<= 1u) {
		slot = children[slot][(within.x >> 31u) + 2u * (within.y >> 31u)];
	}
	vec2 at = vec2(within >> 8u) / 16777216.0 * float(frame.chunk_res);
	uvec2 cell = uvec2(at);
	vec3 first = morphed(slot, cell);
	vec3 side = morphed(slot, cell + (fract(at.x) >= fract(at.y) ? uvec2(1u, 0u) : uvec2(0u, 1u)));
	vec3 normal = cross(morphed(slot, cell + 1u) - first, side - first);
	vec3 up = normalize(vec3(frame.anchor) + point);
	return point + up * (dot(normal, first - point) / dot(normal, up) - frame.sink);
}

float growth(float rarity, float away) {
	Sight sight = layer.sight;
	float thinned = min(sight.thinning_distance / rarity, sight.crowded_distance / max(rarity, sight.least_rarity));
	float reach = min(thinned, sight.view_distance * (1.0 - 0.1 * rarity));
	return clamp((reach - away) / (0.15 * reach + 1e-6), 0.0, 1.0);
}

vec3 turn(vec4 rotation, vec3 vector) {
	return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

void place(Instance instance, vec3 origin, uint face, float age) {
	vec3 point = origin + vec3(instance.x, instance.y, instance.z);
	float away = distance_to_eye(point);
	vec2 size_rarity = unpackUnorm2x16(instance.size_rarity);
	float size = layer.scale * (1.0 + layer.variation * (2.0 * size_rarity.x - 1.0));
	size *= age * growth(max(size_rarity.y, 1.0 / 65535.0), away);
	if (size <= 0.0) {
		return;
	}
	// The margin is for the drawn ground, which is not looked at until the instance has passed.
	float radius = size * layer.mesh_radius + 0.05 * away + frame.sink;
	uint item = frame.eye_count;
	vec4 color = unpackUnorm4x8(instance.color);
	bool is_far = away > layer.far_distance * (0.9 + 0.2 * color.a);
	uint lists = layer.lists >> (is_far ? 1u : 0u);
	bool is_seen = touches(item, frame.view_count, point, radius) && (lists & 1u) != 0u;
	bool casts = (lists & 4u) != 0u && touches(item, frame.shadow_count, point, radius);
	if (!is_seen && !casts) {
		return;
	}
	vec4 rotation = normalize(vec4(unpackSnorm2x16(instance.rotation_xy), unpackSnorm2x16(instance.rotation_zw)));
	mat3 axes = mat3(size);
	mat3x4 rows = transpose(mat4x3(
		turn(rotation, axes[0]), turn(rotation, axes[1]), turn(rotation, axes[2]),
		seat(face, uvec2(instance.column, instance.row), point)
	));
	mat4 entry = mat4(rows[0], rows[1], rows[2], color);
	if (is_far) {
		if (is_seen) list1.entries[atomicAdd(counts[1], 1u)] = entry;
		if (casts) list3.entries[atomicAdd(counts[3], 1u)] = entry;
	} else {
		if (is_seen) list0.entries[atomicAdd(counts[0], 1u)] = entry;
		if (casts) list2.entries[atomicAdd(counts[2], 1u)] = entry;
	}
}

void main() {
	uint tile = gl_WorkGroupID.x;
	uint first = gl_WorkGroupID.y * layer.page_size;
	uint count = min(max(tiles[tile].count, first) - first, layer.page_size);
	uint page = tiles[tile].pages[gl_WorkGroupID.y] * layer.page_size;
	vec3 origin = vec3(ivec3(tiles[tile].x, tiles[tile].y, tiles[tile].z) - frame.anchor);
	float age = min(float(frame.now - tiles[tile].born) / float(frame.fade_ms), 1.0);
	for (uint index = gl_LocalInvocationID.x; index < count; index += gl_WorkGroupSize.x) {
		place(instances[page + index], origin, tiles[tile].face, age);
	}
}
