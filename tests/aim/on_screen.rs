//! Warning shots land where the player is looking.

use hitsense::aim::{NearMiss, NearMissSettings, Standoff, near_miss};
use hitsense::frustum::{Fov, Frustum};
use hitsense::{
    Angle, Collider, Eye, Hit, Pose, Ray, RayWorld, RaysOnly, Scene, SharedShape, Vec2, Vec3,
};
use oracle::{Mesh, Model, Random};
use support::scale::scaled;

const CHEST: Vec3 = Vec3::new(0.0, 1.2, 0.0);

/// A floor and crates around a player at the origin, as colliders or as one mesh.
fn yard(random: &mut Random, is_one_mesh: bool) -> Scene {
    let mut boxes = vec![(Pose::translation(0.0, -0.5, 0.0), Vec3::new(40.0, 0.5, 40.0))];
    for _ in 0..1 + random.below(6) {
        let half =
            Vec3::new(random.range(0.1, 0.7), random.range(0.3, 1.3), random.range(0.1, 0.7));
        let place =
            Vec3::X.rotate_y(random.range(0.0, 6.3)) * random.range(1.5, 3.5) + Vec3::Y * half.y;
        boxes.push((Pose::new(place, Vec3::Y * random.range(0.0, 3.0)), half));
    }
    let (mut scene, mut level) = (Scene::new(), Mesh { vertices: Vec::new(), indices: Vec::new() });
    for (pose, half) in boxes {
        let (mesh, first) = (Mesh::cuboid(half), level.vertices.len() as u32);
        level.vertices.extend(mesh.vertices.iter().map(|&vertex| pose * vertex));
        level
            .indices
            .extend(mesh.indices.iter().map(|corners| corners.map(|corner| first + corner)));
        if !is_one_mesh {
            scene.insert(SharedShape::cuboid(half.x, half.y, half.z), pose, ()).unwrap();
        }
    }
    if is_one_mesh {
        scene.insert(level.shape(), Pose::IDENTITY, ()).unwrap();
    }
    scene
}

/// Metres. What is nearer to a camera is not drawn, and so hides nothing.
const NEAR: f32 = 0.05;

/// A camera, with the line of sight through each place from -1 to 1 on its screen.
struct Camera {
    eye: Eye,
    /// Half the screen: metres for an orthographic one, and otherwise slopes.
    half: Vec2,
    is_orthographic: bool,
}

impl Camera {
    fn frustum(&self) -> Frustum {
        let fov = Fov::Horizontal(Angle::radians(2.0 * self.half.x.atan()));
        match self.is_orthographic {
            true => Frustum::orthographic(&self.eye, self.half * 2.0, NEAR..99.0).unwrap(),
            false => {
                Frustum::perspective(&self.eye, fov, self.half.x / self.half.y, NEAR..99.0).unwrap()
            }
        }
    }

    fn axes(&self) -> [Vec3; 3] {
        let (forward, right) =
            (self.eye.forward.normalize(), self.eye.forward.cross(Vec3::Y).normalize());
        [right, right.cross(forward), forward]
    }

    fn line(&self, place: Vec2) -> Ray {
        let [right, up, forward] = self.axes();
        let aside = right * place.x * self.half.x + up * place.y * self.half.y;
        let (from, way) =
            if self.is_orthographic { (aside, forward) } else { (Vec3::ZERO, forward + aside) };
        Ray::new(self.eye.position + from + way * NEAR, self.eye.position + from + way * 30.0)
    }

    fn sees(&self, scene: &Scene, point: Vec3) -> bool {
        let [x, y, depth] = self.axes().map(|axis| axis.dot(point - self.eye.position));
        let place = Vec2::new(x, y) / self.half / if self.is_orthographic { 1.0 } else { depth };
        depth > 0.0
            && place.abs().max_element() <= 1.001
            && scene
                .cast(&self.line(place), &|_| true)
                .is_some_and(|hit| hit.point.distance(point) < 0.02)
    }
}

#[test]
fn when_safe_cover_is_on_screen_at_least_95_percent_land_on_it() {
    let (body, settings) = (SharedShape::capsule_y(0.6, 0.3), NearMissSettings::default());
    let pose = Pose::translation(0.0, 0.9, 0.0);
    let (spared, model) = ([Collider::new(&*body, pose)], Model::new(&*body).placed(pose));
    // For each of three cameras, with shapes and with rays: the shots, and those that were seen.
    let mut tally = [[0; 2]; 6];
    for seed in 0..scaled(150) {
        let random = &mut Random::new(seed as u64);
        let (scene, way) = (yard(random, seed % 2 == 0), Vec3::X.rotate_y(random.range(0.0, 6.3)));
        let muzzle = way.rotate_y(random.range(-2.0, 2.0)) * random.range(8.0, 30.0)
            + Vec3::Y * random.range(1.4, 4.0);
        let (position, forward, half) = [
            (Vec3::Y * 1.65, way + Vec3::Y * random.range(-0.3, 0.2), Vec2::new(1.0, 0.5625)),
            (Vec3::Y * 2.2 - way * 2.5, way - Vec3::Y * 0.1, Vec2::new(0.6, 0.3375)),
            (Vec3::Y * 9.0 - way * 3.0, way - Vec3::Y * 2.0, Vec2::new(4.0, 2.25)),
        ][seed % 3];
        let camera = Camera {
            eye: Eye::new(position, forward, Vec3::Y),
            half,
            is_orthographic: seed % 3 == 2,
        };

        let is_safe_cover = |hit: Hit<_>| {
            let shot = scene.cast(&Ray::new(muzzle, muzzle.lerp(hit.point, 1.01)), &|_| true);
            hit.point.distance(CHEST) < settings.radius
                && shot.is_some_and(|shot| shot.point.distance(hit.point) < 1e-3)
                && model.segment_distance(muzzle.as_dvec3(), hit.point.as_dvec3())
                    > f64::from(settings.clearance)
        };
        let mut grid = (0..32 * 18).map(|cell| {
            Vec2::new((cell % 32) as f32 / 15.5, (cell / 32) as f32 / 8.5) * 0.98 - 0.98
        });
        if !grid.any(|place| scene.cast(&camera.line(place), &|_| true).is_some_and(is_safe_cover))
        {
            continue;
        }
        let frustum = camera.frustum();
        let standoff = Standoff::new(muzzle, CHEST, &spared).on_screen(&frustum);
        for by_rays in [false, true] {
            let miss = match by_rays {
                true => near_miss(
                    &RaysOnly(&scene),
                    &standoff,
                    &settings,
                    |_| Some(1.0),
                    || random.unit(),
                ),
                false => near_miss(&scene, &standoff, &settings, |_| Some(1.0), || random.unit()),
            };
            let NearMiss { point, seen, .. } = miss.unwrap().unwrap();
            assert!(!seen || camera.sees(&scene, point), "seed {seed}");
            let [shots, on_screen] = &mut tally[seed % 3 * 2 + usize::from(by_rays)];
            (*shots, *on_screen) = (*shots + 1, *on_screen + usize::from(seen));
        }
    }
    println!("shots, and those on screen: {tally:?}");
    assert!(
        tally.iter().all(|&[shots, seen]| shots > scaled(15) && seen * 100 >= shots * 95),
        "{tally:?}"
    );
}

#[test]
fn walls_are_preferred_to_the_floor_which_serves_when_there_are_none() {
    let floor = (Pose::translation(0.0, -0.5, 0.0), SharedShape::cuboid(40.0, 0.5, 40.0));
    let world = [floor, (Pose::translation(0.5, 1.0, 2.0), SharedShape::cuboid(0.3, 1.0, 0.3))];
    let (random, settings) = (&mut Random::new(1), NearMissSettings::default());
    for (colliders, floor_score, landing) in [(2, 0.2, Some(1)), (1, 0.2, Some(0)), (1, 0.0, None)]
    {
        let score = |hit: &Hit| if hit.normal.y > 0.7 { floor_score } else { 1.0 };
        let standoff =
            Standoff::<()>::new(Vec3::new(20.0, 1.5, 0.0), CHEST, &[]).preferring(&score);
        for _ in 0..30 {
            let miss = near_miss(
                &world[..colliders],
                &standoff,
                &settings,
                |_| Some(1.0),
                || random.unit(),
            );
            assert_eq!(miss.unwrap().unwrap().cover.map(|hit| hit.id), landing);
        }
    }
}
