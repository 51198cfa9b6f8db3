//! Near misses with known answers. The player is a ball of radius 0.4, 10 m along the x axis.

use hitsense::aim::{NearMiss, NearMissSettings, Standoff, near_miss};
use hitsense::parry3d::shape::Ball;
use hitsense::{Collider, Eye, FnWorld, Hit, Pose, RayWorld, Recorded, SharedShape, Vec3};
use oracle::{Mesh, Random};
use support::near::{MILLIMETRE, assert_near};

const PLAYER: Vec3 = Vec3::new(10.0, 0.0, 0.0);
const BODY: Ball = Ball { radius: 0.4 };
const SHOTS: usize = 1000;

type Prop = (Pose, SharedShape);

fn ball(x: f32, z: f32, radius: f32) -> Prop {
    (Pose::translation(x, 0.0, z), SharedShape::ball(radius))
}

fn wall(x: f32) -> Prop {
    (Pose::translation(x, 0.0, 0.0), SharedShape::cuboid(0.05, 50.0, 50.0))
}

fn body() -> [Collider<'static>; 1] {
    [Collider::new(&BODY, Pose::from_translation(PLAYER))]
}

/// How near the endless line from the origin through `point` comes to `other`.
fn passes(point: Vec3, other: Vec3) -> f32 {
    other.reject_from(point).length()
}

#[derive(Clone)]
struct Range {
    props: Vec<Prop>,
    weights: Vec<Option<f32>>,
    settings: NearMissSettings,
    muzzle: Vec3,
    eye: Option<Eye>,
}

impl Range {
    fn new(props: impl Into<Vec<Prop>>) -> Self {
        let (props, settings) = (props.into(), NearMissSettings::default());
        Self {
            weights: vec![Some(1.0); props.len()],
            props,
            settings,
            muzzle: Vec3::ZERO,
            eye: None,
        }
    }

    /// Many shots, on the shapes or on an engine that gives only a fraction and a normal.
    fn shots(&self, traced: bool) -> Vec<Option<NearMiss<usize>>> {
        let (spared, mut random) = (body(), Random::new(1));
        let standoff = Standoff::new(self.muzzle, PLAYER, &spared);
        let standoff = self.eye.map_or(standoff, |eye| standoff.seen_from(eye));
        let (shapes, weight) = (self.props.as_slice(), |id: usize| self.weights[id]);
        let rays = FnWorld::new(|ray, keep| {
            shapes.cast(ray, keep).map(|hit| Hit::on(ray, hit.id, hit.fraction, hit.normal))
        });
        let shot = |_| match traced {
            true => near_miss(&rays, &standoff, &self.settings, weight, || random.unit()),
            false => near_miss(shapes, &standoff, &self.settings, weight, || random.unit()),
        };
        (0..SHOTS).map(shot).map(Result::unwrap).collect()
    }

    fn both_ways(&self) -> impl Iterator<Item = Option<NearMiss<usize>>> {
        self.shots(false).into_iter().chain(self.shots(true))
    }

    /// The share of shots that land on a prop.
    fn share(&self, traced: bool, prop: usize) -> f32 {
        let covers = self.shots(traced).into_iter().filter_map(|miss| miss?.cover);
        covers.filter(|hit| hit.id == prop).count() as f32 / SHOTS as f32
    }
}

#[test]
fn cover_that_is_reached_only_through_the_player_is_never_chosen() {
    let mut range = Range::new([ball(12.0, 0.2, 0.05)]);
    range.settings.clearance = 0.0;
    assert!(range.both_ways().all(|miss| miss.unwrap().cover.is_none()));
    range.props = vec![ball(12.0, 0.6, 0.05)];
    assert_eq!(range.share(false, 0), 1.0);
}

#[test]
fn shots_into_a_wall_behind_the_player_come_up_to_the_clearance_and_no_nearer() {
    let range = Range::new([wall(12.0)]);
    let gaps =
        range.both_ways().map(|miss| passes(miss.unwrap().cover.unwrap().point, PLAYER) - 0.4);
    assert!((0.3..0.32).contains(&gaps.fold(f32::INFINITY, f32::min)));
}

#[test]
fn the_line_is_clear_beyond_the_cover_only_if_that_is_asked() {
    let mut range = Range::new([wall(9.0)]);
    let is_in_line = |miss: Option<NearMiss<_>>| passes(miss.unwrap().point, PLAYER) < 0.7;
    assert!(range.both_ways().any(is_in_line));
    range.settings.beyond = 5.0;
    assert!(!range.both_ways().any(is_in_line));
}

#[test]
fn a_shooter_beside_the_player_never_turns_away_from_them() {
    let mut range = Range::new([wall(8.0), wall(11.0)]);
    (range.muzzle, range.weights[0]) = (Vec3::X * 9.0, Some(1000.0));
    assert!(range.both_ways().all(|miss| miss.unwrap().point.x > 9.0));
    assert!(range.share(false, 1) > 0.95 && range.share(true, 1) > 0.95);
}

#[test]
fn colliders_are_chosen_by_weight_whatever_their_size() {
    let mut range =
        Range::new([ball(10.0, 2.0, 0.02), ball(10.0, -2.0, 0.9), ball(10.0, 9.0, 1.0)]);
    range.weights = vec![Some(3.0), Some(1.0), Some(100.0)];
    assert_near(range.share(false, 0), 0.75, 0.05);
    assert_near(range.share(false, 1), 0.25, 0.05);
}

#[test]
fn by_rays_the_heavier_of_two_like_colliders_is_chosen_more_often() {
    let mut range = Range::new([ball(10.0, 1.9, 1.0), ball(10.0, -1.9, 1.0)]);
    range.weights = vec![Some(4.0), Some(1.0)];
    let shares = [0, 1].map(|prop| range.share(true, prop));
    assert!(shares[0] > 2.5 * shares[1] && shares[1] > 0.15, "{shares:?}");
}

#[test]
fn a_weight_of_zero_stops_a_shot_and_no_weight_lets_it_through() {
    let mut range = Range::new([wall(8.0), wall(11.0)]);
    for weight in [0.0, -1.0, f32::NAN] {
        range.weights[0] = Some(weight);
        assert!(range.both_ways().all(|miss| miss.is_none()));
    }
    range.weights = vec![None, Some(f32::INFINITY)];
    assert!(range.both_ways().all(|miss| miss.unwrap().cover.unwrap().id == 1));
}

#[test]
fn points_that_the_player_sees_are_preferred_and_others_will_do() {
    // The player is inside their own collider, and looks at the far wall or away from both.
    let mut range = Range::new([ball(9.0, 2.0, 0.5), wall(11.5), ball(10.0, 0.0, 0.4)]);
    range.weights = vec![Some(1000.0), Some(1.0), Some(0.0)];
    range.eye = Some(Eye::new(PLAYER, Vec3::X, Vec3::Y));
    assert!(range.both_ways().all(|miss| miss.unwrap().cover.unwrap().id == 1));
    range.weights[1] = None;
    assert_eq!(range.share(false, 0), 1.0);
}

#[test]
fn the_far_side_of_cover_does_not_count_as_seen() {
    let low_wall = (Pose::translation(9.0, -0.5, 0.0), SharedShape::cuboid(0.3, 0.3, 1.0));
    let mut range = Range::new([low_wall]);
    (range.muzzle, range.eye) = (Vec3::Y * 3.0, Some(Eye::new(PLAYER, -Vec3::X, Vec3::Y)));
    let on_top =
        range.shots(false).into_iter().filter(|miss| miss.unwrap().cover.unwrap().normal.y > 0.9);
    assert!(on_top.count() > SHOTS * 95 / 100);
}

#[test]
fn a_bare_floor_is_found_even_at_a_glancing_angle() {
    let hall = Mesh::cuboid(Vec3::new(400.0, 20.0, 400.0)).shape();
    let floors = [
        (Pose::translation(0.0, 19.0, 0.0), hall),
        (Pose::translation(0.0, -6.0, 0.0), SharedShape::cuboid(400.0, 5.0, 400.0)),
        (Pose::translation(0.0, -1.0, 0.0), SharedShape::halfspace(Vec3::Y)),
    ];
    for floor in floors {
        for distance in [5.0, 30.0, 300.0] {
            let range = Range {
                muzzle: PLAYER + Vec3::new(-distance, 0.5, 0.0),
                ..Range::new([floor.clone()])
            };
            let hits: Vec<_> = range.both_ways().filter_map(|miss| miss?.cover).collect();
            assert!(hits.len() >= 2 * SHOTS * 99 / 100, "{} from {distance} m", hits.len());
            hits.iter().for_each(|hit| assert_near(hit.point.y, -1.0, MILLIMETRE));
        }
    }
}

#[test]
fn a_tall_thin_pole_is_found() {
    let pole = (Pose::translation(10.0, 0.0, 1.5), SharedShape::cylinder(20.0, 0.01));
    assert_eq!(Range::new([pole]).share(false, 0), 1.0);
}

#[test]
fn in_a_level_of_one_mesh_shots_land_on_each_surface_that_is_near() {
    let room = (Pose::translation(3.0, 4.0, 4.0), Mesh::cuboid(Vec3::new(9.0, 5.0, 5.5)).shape());
    let normals: Vec<_> =
        Range::new([room]).both_ways().map(|miss| miss.unwrap().cover.unwrap().normal).collect();
    let counts = [-Vec3::X, Vec3::Y, Vec3::Z]
        .map(|wall| normals.iter().filter(|normal| normal.dot(wall) > 0.9).count());
    assert!(
        counts.iter().sum::<usize>() == 2 * SHOTS && counts.iter().all(|&count| count > 200),
        "{counts:?}"
    );
}

#[test]
fn with_no_cover_a_shot_flies_close_past_the_head_on_any_side() {
    let head = PLAYER + Vec3::Y * 0.2;
    let range = Range { eye: Some(Eye::new(head, Vec3::X, Vec3::Y)), ..Range::new([]) };
    let misses: Vec<_> = range.both_ways().map(Option::unwrap).collect();
    for miss in &misses {
        assert!(
            miss.cover.is_none()
                && passes(miss.point, PLAYER) >= 0.7
                && passes(miss.point, head) < 1.0
        );
    }
    assert_near(
        misses.iter().filter(|miss| miss.point.z > 0.0).count() as f32,
        SHOTS as f32,
        150.0,
    );
}

#[test]
fn a_fly_by_does_not_end_on_something_that_may_not_be_shot() {
    let mut range = Range::new([wall(40.0)]);
    assert!(range.both_ways().all(|miss| miss.unwrap().cover.is_none()));
    range.weights[0] = Some(0.0);
    assert!(range.both_ways().all(|miss| miss.is_none()));
}

#[test]
fn when_nothing_is_safe_it_says_so() {
    let no_fly_by =
        Range { settings: NearMissSettings::default().fly_by_range(None), ..Range::new([]) };
    let point_blank = Range { muzzle: Vec3::X * 9.5, ..Range::new([wall(11.0)]) };
    let on_the_spot = Range { muzzle: PLAYER, ..Range::new([wall(11.0)]) };
    for range in
        [no_fly_by, point_blank, on_the_spot, Range::new([wall(2.0)]), Range::new([wall(0.0)])]
    {
        assert!(range.both_ways().all(|miss| miss.is_none()));
    }
}

#[test]
fn a_hopeless_search_among_many_colliders_ends_within_its_rays_and_allocates_nothing() {
    let mut random = Random::new(2);
    let mut props = vec![wall(2.0)];
    props.extend((0..500).map(|index| ball(10.0, random.range(-2.0, 2.0), [0.2, 3.0][index % 2])));
    let (spared, settings) = (body(), NearMissSettings::default().attempts(8));
    let (standoff, world) =
        (Standoff::new(Vec3::ZERO, PLAYER, &spared), Recorded::new(props.as_slice()));
    assert_eq!(near_miss(&world, &standoff, &settings, |_| Some(1.0), || random.unit()), Ok(None));
    assert!(world.take().len() <= 8 * 60);
    let search =
        || _ = near_miss(props.as_slice(), &standoff, &settings, |_| Some(1.0), || random.unit());
    assert_eq!(allocation_counter::measure(search).count_total, 0);
}

#[test]
fn a_stuck_generator_gives_a_safe_shot_or_none() {
    let (spared, world) = (body(), [ball(10.0, 2.0, 0.5), wall(12.0)]);
    let standoff = Standoff::new(Vec3::ZERO, PLAYER, &spared);
    for number in [0.0, 0.5, 1.0, -1.0, f32::NAN] {
        let miss =
            near_miss(&world, &standoff, &NearMissSettings::default(), |_| Some(1.0), || number);
        assert!(miss.unwrap().is_none_or(|miss| passes(miss.point, PLAYER) >= 0.7));
    }
}

#[test]
fn bad_values_are_refused_by_name() {
    let (good, spared, broken) = (NearMissSettings::default, body(), Ball::new(f32::NAN));
    let refuses = |field: &str, standoff: Standoff, settings: NearMissSettings| {
        let error =
            near_miss(&[wall(12.0)], &standoff, &settings, |_| Some(1.0), || 0.5).unwrap_err();
        assert!(error.to_string().starts_with(field), "{field}: {error}");
    };
    let standoff = Standoff::new(Vec3::ZERO, PLAYER, &spared);
    for bad in [-1.0, f32::NAN, f32::INFINITY] {
        refuses("radius", standoff, good().radius(bad));
        refuses("clearance", standoff, good().clearance(bad));
        refuses("beyond", standoff, good().beyond(bad));
        refuses("fly_by_range", standoff, good().fly_by_range(Some(bad)));
    }
    [0, usize::MAX]
        .into_iter()
        .for_each(|count| refuses("attempts", standoff, good().attempts(count)));
    refuses("muzzle", Standoff::new(Vec3::NAN, PLAYER, &spared), good());
    refuses("player", Standoff::new(Vec3::ZERO, Vec3::NAN, &spared), good());
    refuses("forward", standoff.seen_from(Eye::new(PLAYER, Vec3::ZERO, Vec3::Y)), good());
    let lost = Pose::from_translation(Vec3::NAN);
    refuses(
        "translation",
        Standoff::new(Vec3::ZERO, PLAYER, &[Collider::new(&BODY, lost)]),
        good(),
    );
    refuses(
        "radius",
        Standoff::new(Vec3::ZERO, PLAYER, &[Collider::new(&broken, Pose::IDENTITY)]),
        good(),
    );
}
