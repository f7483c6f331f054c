// Draws past the camera's far plane, and reads such depths back. See docs/looks.md.
//
// Up to a knee, depth is the renderer's own, so ordinary meshes sort against it. All that is farther
// is squeezed into the depths that are left. Orthographic passes are left alone.
#ifndef CELESTIAL_DEPTH
#define CELESTIAL_DEPTH

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
const float CELESTIAL_CLIP_FAR = -1.0;
#else
const float CELESTIAL_CLIP_FAR = 0.0;
#endif
// Mobile and Compatibility have 24 fixed bits, of which the last 256 steps go to what is past the knee.
const float CELESTIAL_DEPTH_STEP = 5.9604645e-8;

// Before the knee, depth is x / distance - y. The knee's depth is z, and its distance is w.
vec4 celestial_depth_curve(mat4 projection) {
	vec2 curve = vec2(projection[3][2], projection[2][2] + CELESTIAL_CLIP_FAR) / (1.0 - CELESTIAL_CLIP_FAR);
#if CURRENT_RENDERER == RENDERER_FORWARD_PLUS
	float knee = max(0.001 * curve.y, 1e-12);
#else
	float knee = 256.0 * CELESTIAL_DEPTH_STEP;
#endif
	return vec4(curve, knee, curve.x / (knee + curve.y));
}

// POSITION, for a point in view space.
vec4 celestial_project(mat4 projection, vec4 point) {
	vec4 clip = projection * point;
	vec4 curve = celestial_depth_curve(projection);
	if (projection[3][3] == 0.0 && clip.w > curve.w) {
#if CURRENT_RENDERER == RENDERER_FORWARD_PLUS
		clip.z = curve.z * curve.w;
#else
		clip.z = clip.w * mix(CELESTIAL_CLIP_FAR, 1.0, curve.z * sqrt(sqrt(curve.w / clip.w)));
#endif
	}
	return clip;
}

// Whether a value of the depth texture is the background's. Mobile's copy of it is a little blurred.
bool celestial_is_background(float depth) {
#if CURRENT_RENDERER == RENDERER_FORWARD_PLUS
	return depth <= 0.0;
#else
	return depth < 2.5 * CELESTIAL_DEPTH_STEP;
#endif
}

// Metres ahead of the camera that a value of the depth texture stands for, and how far off that may be.
vec2 celestial_unproject(mat4 projection, float depth) {
	if (projection[3][3] != 0.0) {
		float ahead = (projection[3][2] - mix(CELESTIAL_CLIP_FAR, 1.0, depth)) / projection[2][2];
		return vec2(ahead, 2.0 * CELESTIAL_DEPTH_STEP / abs(projection[2][2]));
	}
	vec4 curve = celestial_depth_curve(projection);
	float plain = curve.x / (depth + curve.y);
#if CURRENT_RENDERER == RENDERER_FORWARD_PLUS
	float ahead = depth > curve.z ? plain : curve.w * curve.z / depth;
	// A triangle that lies across the knee is a little out.
	return vec2(ahead, ahead * (1e-6 + 0.015 * (1.0 - smoothstep(0.02, 0.1, abs(ahead / curve.w - 1.0)))));
#else
	if (depth > curve.z) {
		return vec2(plain, plain * CELESTIAL_DEPTH_STEP / (depth + curve.y));
	}
	float ahead = curve.w * pow(curve.z / depth, 4.0);
	return vec2(ahead, 4.0 * ahead * CELESTIAL_DEPTH_STEP / depth);
#endif
}

// Up to this many metres ahead, the depth texture is good to a few decimetres.
float celestial_sharp_depth(mat4 projection) {
	if (projection[3][3] != 0.0) {
		return 1e30;
	}
	vec4 curve = celestial_depth_curve(projection);
#if CURRENT_RENDERER == RENDERER_FORWARD_PLUS
	return 0.85 * curve.w;
#else
	return min(0.85 * curve.w, sqrt(0.1 * curve.x / CELESTIAL_DEPTH_STEP));
#endif
}

// For the end of `vertex()`, with a point in model space. The camera is subtracted before anything
// is turned, which keeps the point steady far from the origin.
#define CELESTIAL_PLACE(point) MODELVIEW_MATRIX[3].xyz = mat3(VIEW_MATRIX) * (MODEL_MATRIX[3].xyz - INV_VIEW_MATRIX[3].xyz); POSITION = celestial_project(PROJECTION_MATRIX, MODELVIEW_MATRIX * vec4(point, 1.0))

#endif
