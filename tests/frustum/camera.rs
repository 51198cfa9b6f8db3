//! Random cameras, and their frustums in closed form.

use hitsense::frustum::{Fov, Frustum};
use hitsense::{Aabb, Angle, Eye, Quat, Vec2, Vec3};
use oracle::DVec3;
use proptest::strategy::{BoxedStrategy, Strategy};
use support::{any, arbitrary};

/// Metres. The promised accuracy.
pub const MILLIMETRE: f64 = 1e-3;
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    pub position: Vec3,
    pub forward: Vec3,
    pub up: Vec3,
    /// The whole vertical angle in radians, or the height of an orthographic camera.
    pub height: f32,
    pub orthographic: bool,
    pub aspect: f32,
    pub near: f32,
    pub far: f32,
}

/// A camera that is `distance` from the origin.
pub fn camera(distance: f32) -> BoxedStrategy<Camera> {
    let rotation = any::sometimes(0.2, Quat::IDENTITY, any::rotation());
    let lens = [any::range(0.2, 2.2), any::scale(0.1, 1.0), any::scale(2.0, 40.0)];
    (
        any::direction(),
        rotation,
        any::range(-0.5, 0.5),
        any::chance(0.25),
        any::range(0.5, 2.4),
        lens,
    )
        .prop_map(move |(outward, rotation, lean, orthographic, aspect, [height, near, far])| {
            Camera {
                position: outward * distance,
                forward: rotation * Vec3::X,
                up: rotation * Vec3::new(lean, 1.0, 0.0).normalize(),
                height,
                orthographic,
                aspect,
                near,
                far,
            }
        })
        .boxed()
}

arbitrary! {
    /// A box that is mostly by an edge or a corner of a frustum. Some are flat.
    pub struct Nearby {
        /// Across, upward and in depth, each from -1 to 1.
        place: [f32; 3] = [(); 3].map(|()| {
            (any::below(3), any::range(-1.0, 1.0)).prop_map(|(kind, any)| [1.0, -1.0, any][kind])
        }),
        /// 0 is a centimetre and 1 the far distance, on a log scale. It scales the two below.
        size: f32 = any::unit(),
        half: Vec3 = any::vector(any::unit()),
        off_by: Vec3 = any::point(1.0),
        is_flat: bool = any::chance(0.1),
    }
}

impl Camera {
    pub fn frustum(&self) -> Frustum {
        self.seen_by(&Eye::new(self.position, self.forward, self.up))
    }

    pub fn seen_by(&self, eye: &Eye) -> Frustum {
        let (size, depth) = (Vec2::new(self.aspect, 1.0) * self.height, self.near..self.far);
        let fov = Fov::Vertical(Angle::radians(self.height));
        match self.orthographic {
            true => Frustum::orthographic(eye, size, depth).unwrap(),
            false => Frustum::perspective(eye, fov, self.aspect, depth).unwrap(),
        }
    }

    /// In a right-handed world. Each of `across` and `upward` runs from -1 to 1.
    pub fn point(&self, across: f64, upward: f64, depth: f32) -> DVec3 {
        let (forward, depth) = (self.forward.as_dvec3().normalize(), f64::from(depth));
        let right = forward.cross(self.up.into()).normalize();
        let half = f64::from(self.height) / 2.0;
        let half = if self.orthographic { half } else { half.tan() * depth };
        let sideways = right * across * f64::from(self.aspect) + right.cross(forward) * upward;
        self.position.as_dvec3() + forward * depth + sideways * half
    }

    pub fn corners(&self) -> [DVec3; 8] {
        std::array::from_fn(|index| {
            let [across, upward] = [1, 2].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 });
            self.point(across, upward, [self.near, self.far][index / 4])
        })
    }

    /// The least distance from a point in to the planes through the corners.
    pub fn depth_of(&self, point: DVec3) -> f64 {
        let corners = self.corners();
        let middle = corners.iter().sum::<DVec3>() / 8.0;
        let faces = [[0, 4, 6], [1, 5, 7], [0, 4, 5], [2, 6, 7], [0, 1, 2], [4, 5, 6]];
        let depths = faces.map(|face| {
            let [a, b, c] = face.map(|index| corners[index]);
            let normal = (b - a).cross(c - a).normalize();
            normal.dot(point - a) * normal.dot(middle - a).signum()
        });
        depths.into_iter().fold(f64::INFINITY, f64::min)
    }

    /// A centre and half extents.
    pub fn box_nearby(&self, nearby: &Nearby) -> (Vec3, Vec3) {
        let [across, upward, depth] = nearby.place;
        let depth = self.near + (self.far - self.near) * (depth + 1.0) / 2.0;
        let size = 0.01 * (self.far / 0.01).powf(nearby.size);
        let half = nearby.half * size * Vec3::ONE.with_y(f32::from(!nearby.is_flat));
        (self.point(across.into(), upward.into(), depth).as_vec3() + nearby.off_by * size, half)
    }
}

pub fn plain_camera(far: f32) -> Frustum {
    let eye = Eye::new(Vec3::ZERO, -Vec3::Z, Vec3::Y);
    Frustum::perspective(&eye, Fov::Vertical(Angle::degrees(90.0)), 2.0, 1.0..far).unwrap()
}

pub fn bad_boxes() -> [Aabb; 4] {
    let middle = Vec3::Z * -5.0;
    [
        Aabb::new(middle.with_x(f32::NAN), middle),
        Aabb::new(middle, Vec3::INFINITY),
        Aabb::new(middle + 0.1, middle),
        Aabb::new_invalid(),
    ]
}
