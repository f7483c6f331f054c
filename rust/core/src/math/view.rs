//! Camera views, and the convex volumes that culling tests against.

use glam::{DVec3, DVec4};

/// A convex region.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Volume {
    planes: [DVec4; 10],
    count: usize,
}

impl Volume {
    /// Keeps the side of the plane through `point` that the unit vector `inward` points to.
    fn cut(&mut self, inward: DVec3, point: DVec3) {
        self.planes[self.count] = inward.extend(-inward.dot(point));
        self.count += 1;
    }

    /// A point is inside when `plane.dot(point.extend(1.0))` is not negative for any of these.
    pub fn planes(&self) -> &[DVec4] {
        &self.planes[..self.count]
    }

    pub fn touches(&self, centre: DVec3, radius: f64) -> bool {
        self.planes().iter().all(|plane| plane.dot(centre.extend(1.0)) >= -radius)
    }

    pub fn cube(centre: DVec3, half_side: f64) -> Volume {
        let mut volume = Volume::default();
        for inward in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            volume.cut(inward, centre - inward * half_side);
        }
        volume
    }
}

/// A camera, in the terrain's frame. It has no far plane: the ground is drawn past the camera's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub eye: DVec3,
    pub forward: DVec3,
    /// From the eye to the corners of the near plane, anticlockwise on the screen.
    pub corners: [DVec3; 4],
    pub orthographic: bool,
}

impl View {
    /// `fov` is the vertical angle in degrees; `aspect` is width over height.
    pub fn perspective(eye: DVec3, forward: DVec3, up: DVec3, fov: f64, aspect: f64) -> View {
        let (forward, half) = (forward.normalize(), (fov.to_radians() / 2.0).tan());
        let right = forward.cross(up).normalize();
        let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|(x, y)| forward + (right * (x * aspect) + right.cross(forward) * y) * half);
        View { eye, forward, corners, orthographic: false }
    }

    /// The point of one of the frustum's four edges that is `depth` ahead of the eye.
    fn edge_at(&self, corner: usize, depth: f64) -> DVec3 {
        let (corner, near) = (self.corners[corner], self.corners[corner].dot(self.forward));
        self.eye + if self.orthographic { corner + self.forward * (depth - near) } else { corner * (depth / near) }
    }

    pub fn frustum(&self) -> Volume {
        let mut volume = Volume::default();
        for side in 0..4 {
            let (from, to) = (self.corners[side], self.corners[(side + 1) % 4]);
            let ray = if self.orthographic { self.forward } else { from };
            volume.cut((to - from).cross(ray).normalize_or_zero(), self.eye + from);
        }
        volume
    }

    /// Where ground must be to shade what is in view within `distance`, under light that travels along `light`.
    pub fn shadow_casters(&self, light: DVec3, distance: f64) -> Volume {
        let mut bounded = self.frustum();
        bounded.cut(-self.forward, self.eye + self.forward * distance);
        let mut volume = Volume::default();
        // Ground outside a plane can still shade the inside, if the light crosses that plane inward.
        for plane in bounded.planes().iter().filter(|plane| plane.truncate().dot(light) <= 0.0) {
            volume.cut(plane.truncate(), plane.truncate() * -plane.w);
        }
        let (first, second) = light.any_orthonormal_pair();
        for inward in [first, -first, second, -second] {
            let corners = (0..4).flat_map(|corner| [self.edge_at(corner, 0.0), self.edge_at(corner, distance)]);
            volume.cut(inward, inward * corners.map(|corner| corner.dot(inward)).fold(f64::INFINITY, f64::min));
        }
        volume
    }
}
