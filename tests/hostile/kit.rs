//! What several systems are given.

use super::table::Input;
use hitsense::draw::Draw;
use hitsense::parry3d::shape::Capsule;
use hitsense::{Eye, Motion, Pose, Ray, Scene, SharedShape, Sweep, Vec3};
use oracle::Mesh;

/// Where the things in [`scene`] are.
pub const THERE: Vec3 = Vec3::new(5.0, 0.0, 0.0);

/// A box, a ball that spins across it, and a mesh behind them.
pub fn scene() -> Scene {
    let mut scene = Scene::new();
    let mut add = |shape, at| scene.insert(shape, Pose::from_translation(at), ()).unwrap();
    add(SharedShape::cuboid(0.5, 0.5, 0.5), THERE);
    add(Mesh::cuboid(Vec3::ONE).shape(), THERE * 2.0);
    let ball = add(SharedShape::ball(0.3), THERE - Vec3::Z);
    scene.move_to(ball, Pose::new(THERE + Vec3::Z, Vec3::Y)).unwrap();
    scene
}

/// The lines that are drawn.
pub fn drawn(draw: impl FnOnce(&mut dyn Draw)) -> Vec<[Vec3; 2]> {
    let mut lines = Vec::new();
    draw(&mut |from, to, _| lines.push([from, to]));
    lines
}

impl Input {
    fn span(&self) -> std::ops::Range<f32> {
        let span = self.fraction(0.25)..self.fraction(0.75);
        self.must(span.start <= span.end);
        span
    }

    /// A ray right through [`THERE`].
    pub fn ray(&self) -> Ray {
        Ray::new(self.point(Vec3::ZERO), self.point(THERE * 3.0)).during(self.span())
    }

    pub fn capsule(&self) -> Capsule {
        Capsule::new(self.point(Vec3::ZERO), self.point(Vec3::Y * 0.4), self.amount(0.02))
    }

    /// A motion that ends at [`THERE`], of one of [`MOTIONS`] kinds.
    pub fn motion(&self, kind: usize) -> Motion {
        let (end, start) = (self.pose(THERE), || self.pose(THERE - Vec3::Z * 0.1));
        match kind {
            0 => Motion::still(end),
            1 => Motion::screw(start(), end),
            2 => Motion::about(start(), end, self.point(Vec3::Y)),
            _ => Motion::about_moving(start(), end, self.point(THERE), self.point(THERE)),
        }
    }

    /// A ball or a capsule swept through [`THERE`].
    pub fn sweep(&self, is_ball: bool) -> Sweep {
        let sweep = if is_ball {
            Sweep::ball(self.point(Vec3::ZERO), self.point(THERE), self.amount(0.1))
        } else {
            Sweep::capsule(self.capsule(), Motion::screw(Pose::IDENTITY, self.pose(THERE)))
        };
        sweep.during(self.span())
    }

    /// An eye at the origin that faces [`THERE`].
    pub fn eye(&self) -> Eye {
        Eye::new(self.point(Vec3::ZERO), self.direction(Vec3::X), self.point(Vec3::Y))
    }

    /// A generator that gives the same few numbers for ever.
    pub fn random(&self) -> impl FnMut() -> f32 + use<> {
        let mut numbers = [0.3, 0.6, 0.45].map(|each| self.any(each)).into_iter().cycle();
        move || numbers.next().unwrap()
    }
}

pub const MOTIONS: usize = 4;
