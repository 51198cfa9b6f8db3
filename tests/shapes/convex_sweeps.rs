//! Any convex shape on any motion against any moving shape, by the oracle's distances.

use super::trial::{Outcome, Trial, at_every_site, ensure, nearby};
use hitsense::{Motion, Pose, Quat, ShapeWorld, SharedShape, Sweep, Vec3};
use oracle::{Kind, Model};
use support::any::{Course, ShapeDesc};
use support::{any, arbitrary};

at_every_site!(a_convex_shape_touches_a_moving_one_first_where_the_oracle_does, convex, 6);

const KINDS: [Kind; 7] = [
    Kind::Cuboid,
    Kind::Cylinder,
    Kind::Cone,
    Kind::ConvexHull,
    Kind::RoundCuboid,
    Kind::RoundConvexHull,
    Kind::Triangle,
];
/// The instants before a contact at which the two must be apart.
const INSTANTS: u8 = 24;

arbitrary! {
    pub struct Blow {
        shape: ShapeDesc = any::shape_among(&KINDS),
        course: Course = any::of::<Course>(),
        target: Course = any::of::<Course>(),
        rotation: Quat = any::rotation(),
        place: Vec3 = nearby(),
        off_by: Vec3 = any::offset(0.5, 2.5),
    }
}

pub fn convex(trial: &Trial, blow: Blow) -> Outcome {
    let (shape, target) = (blow.shape.build(), blow.target.around(trial.pose));
    let mover = blow
        .course
        .around(Pose::from_parts(trial.point_at(blow.place) + blow.off_by, blow.rotation));
    let world = [(target.motion(), trial.subject.tested.clone())];
    let hit =
        world.sweep_convex(&Sweep::convex(&*shape, mover.motion()).during(0.0..1.0), &|_| true);
    let model = Model::new(&*shape);
    let both = |fraction: f64| {
        [model.placed(mover.exact().at(fraction)), trial.model.placed(target.exact().at(fraction))]
    };
    let until = hit.map_or(1.0, |hit| hit.fraction.into());
    for instant in (0..INSTANTS).filter(|_| until > 0.0) {
        let [own, other] = both(until * f64::from(instant) / f64::from(INSTANTS));
        ensure!(own.distance_to(&other).upper > 0.0, "they overlap at instant {instant}: {hit:?}");
    }
    let Some(hit) = hit else { return Ok(false) };
    let [own, other] = both(until);
    ensure!(own.distance_to(&other).lower <= trial.tolerance, "they are apart: {hit:?}");
    if until > 0.0 {
        ensure!(own.distance(hit.point.as_dvec3()) <= trial.tolerance, "off the mover: {hit:?}");
        trial.check_surface(&other, &hit.with_id(()))?;
    }
    Ok(true)
}

#[test]
fn a_thin_plate_does_not_tunnel_through_a_thin_wall() {
    let (plate, far) = (SharedShape::cuboid(1e-3, 0.5, 0.5), Pose::translation(1000.0, 0.0, 0.0));
    let wall =
        [(Pose::translation(300.0, 0.0, 0.0), SharedShape::triangle(-Vec3::Y, Vec3::Y, Vec3::Z))];
    let hit =
        wall.sweep_convex(&Sweep::convex(&*plate, Motion::screw(Pose::IDENTITY, far)), &|_| true);
    assert!((hit.unwrap().fraction - 0.3).abs() < 2e-6);
}

#[test]
fn a_box_that_rests_on_a_floor_leaves_it_or_slides_and_cannot_sink() {
    let (floor, cube) = (
        [(Pose::translation(0.0, -1.5, 0.0), SharedShape::cuboid(9.0, 1.0, 9.0))],
        SharedShape::cuboid(0.5, 0.5, 0.5),
    );
    let push = |way| {
        floor.sweep_convex(
            &Sweep::convex(&*cube, Motion::screw(Pose::IDENTITY, Pose::from_translation(way)))
                .leaving(),
            &|_| true,
        )
    };
    assert_eq!(
        [Vec3::Y, Vec3::X, -Vec3::Y].map(|way| push(way).map(|hit| hit.fraction)),
        [None, None, Some(0.0)]
    );
}
