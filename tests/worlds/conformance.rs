//! The conformance check passes the crate's own worlds, and names the rule that a faulty one breaks.

use hitsense::conformance::{Rule, SOLIDS, Solid, check_rays, check_shapes};
use hitsense::{
    Aabb, Collider, ColliderId, Face, FnWorld, History, Hit, Joined, JoinedId, Key, Pose, Ray,
    RayWorld, Recorded, Scene, ShapeWorld, SharedShape, Sweep, Vec3,
};
use std::ops::ControlFlow;

type Keep<'a> = &'a dyn Fn(usize) -> bool;
type Found<'a> = &'a mut dyn FnMut(Collider<'_, usize>) -> ControlFlow<()>;

const INDICES: [usize; 3] = [0, 1, 2];

fn posed(solid: Solid) -> (Pose, SharedShape) {
    let half = solid.half_extents;
    (Pose::from_translation(solid.center), SharedShape::cuboid(half.x, half.y, half.z))
}

fn insert(scene: &mut Scene, solid: Solid) -> ColliderId {
    let (pose, shape) = posed(solid);
    scene.insert(shape, pose, ()).unwrap()
}

#[test]
fn a_scene_and_its_wrappers_pass() {
    let mut scene = Scene::new();
    let ids = SOLIDS.map(|solid| insert(&mut scene, solid));
    let mut history = History::new(2).unwrap();
    history.record(0.0, &scene).unwrap();

    assert_eq!(check_shapes(&scene, ids), Ok(()));
    assert_eq!(check_shapes(&scene.view(1), ids), Ok(()));
    assert_eq!(check_shapes(&Recorded::new(&scene), ids), Ok(()));
    assert_eq!(check_shapes(&history.at(0.0).unwrap(), ids), Ok(()));
    assert_eq!(check_shapes(&scene as &dyn ShapeWorld<Id = ColliderId>, ids), Ok(()));
}

#[test]
fn a_slice_and_a_closure_pass() {
    let solids = SOLIDS.map(posed);
    assert_eq!(check_shapes(&solids[..], INDICES), Ok(()));
    assert_eq!(check_rays(&FnWorld::new(|ray, keep| solids.cast(ray, keep)), INDICES), Ok(()));
}

#[test]
fn a_join_passes_with_the_solids_on_both_sides() {
    let mut scene = Scene::new();
    let [near, far] = [1, 2].map(|index| JoinedId::Second(insert(&mut scene, SOLIDS[index])));
    let world = Joined([posed(SOLIDS[0])], &scene);
    assert_eq!(check_shapes(&world, [JoinedId::First(0), near, far]), Ok(()));
}

/// A mistake that an adapter's author might make.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    OneKeyForAll,
    EndlessRay,
    IgnoresFilter,
    FiltersAfterCasting,
    FirstFoundNotNearest,
    InsideSkipsFilter,
    DistanceAsFraction,
    RelativePoint,
    InwardNormal,
    LongNormal,
    NoNormalInside,
    HollowSolids,
    MissesFromInside,
    FrontFromInside,
    MissesWithNoLength,
    UnitRayWithNoLength,
    CastsInvalidRays,
    AnyHitIgnoresFilter,
    AllHitsUnsorted,
    AllHitsAppends,
    NothingAfter,
    BatchHasOneFilter,
    BatchLeavesMisses,
    BlockedBatchLeavesMisses,
    SweepIgnoresFilter,
    ColliderNotPlaced,
    ColliderUnderWrongId,
    VisitsTwice,
    VisitsByCenter,
    VisitIgnoresBreak,
}

/// A sound world with one fault put in.
struct Faulty {
    sound: [(Pose, SharedShape); 3],
    fault: Fault,
}

impl Faulty {
    fn new(fault: Fault) -> Self {
        Self { sound: SOLIDS.map(posed), fault }
    }

    fn find(&self, ray: &Ray, keep: Keep) -> Option<Hit<usize>> {
        let cast_to = |to| {
            let hit = self.sound.cast(&Ray::new(ray.from, to), keep)?;
            let fraction = hit.point.distance(ray.from) / ray.to.distance(ray.from);
            Some(Hit::on(ray, hit.id, fraction, hit.normal))
        };
        let is_inside = |hit: &Hit<usize>| hit.face == Face::Inside;
        let (nearest, unfiltered) = (self.sound.cast(ray, keep), self.sound.cast(ray, &|_| true));
        match self.fault {
            Fault::EndlessRay => nearest.or(cast_to(ray.from.lerp(ray.to, 100.0))),
            Fault::IgnoresFilter => unfiltered,
            Fault::FiltersAfterCasting => unfiltered.filter(|hit| keep(hit.id)),
            Fault::FirstFoundNotNearest => INDICES
                .into_iter()
                .find_map(|index| self.sound.cast(ray, &|id| id == index && keep(id))),
            Fault::InsideSkipsFilter => unfiltered.filter(is_inside).or(nearest),
            Fault::HollowSolids if nearest.as_ref().is_some_and(is_inside) => {
                self.sound.collider(nearest?.id)?.exit(ray)
            }
            Fault::MissesFromInside => nearest.filter(|hit| !is_inside(hit)),
            Fault::MissesWithNoLength if ray.from == ray.to => None,
            Fault::UnitRayWithNoLength if ray.from == ray.to => cast_to(ray.from + Vec3::X),
            Fault::CastsInvalidRays if !ray.is_valid() => cast_to(ray.from),
            _ => nearest,
        }
    }
}

impl RayWorld for Faulty {
    type Id = usize;

    fn key(&self, id: usize) -> Key {
        if self.fault == Fault::OneKeyForAll { ().into() } else { id.into() }
    }

    fn cast(&self, ray: &Ray, keep: Keep) -> Option<Hit<usize>> {
        let mut hit = self.find(ray, keep)?;
        match self.fault {
            Fault::DistanceAsFraction => hit.fraction *= ray.from.distance(ray.to),
            Fault::RelativePoint => hit.point -= ray.from,
            Fault::InwardNormal => hit.normal = -hit.normal,
            Fault::LongNormal => hit.normal *= 2.0,
            Fault::NoNormalInside if hit.face == Face::Inside => hit.normal = Vec3::ZERO,
            Fault::FrontFromInside => hit.face = Face::Front,
            _ => {}
        }
        Some(hit)
    }

    fn any_hit(&self, ray: &Ray, keep: Keep) -> bool {
        self.sound.any_hit(ray, &|id| self.fault == Fault::AnyHitIgnoresFilter || keep(id))
    }

    fn cast_after(&self, ray: &Ray, after: &Hit<usize>, keep: Keep) -> Option<Hit<usize>> {
        self.sound.cast_after(ray, after, keep).filter(|_| self.fault != Fault::NothingAfter)
    }

    fn cast_all(&self, ray: &Ray, keep: Keep, hits: &mut Vec<Hit<usize>>) {
        let before = hits.clone();
        self.sound.cast_all(ray, keep, hits);
        match self.fault {
            Fault::AllHitsUnsorted => hits.sort_by_key(|hit| hit.id),
            Fault::AllHitsAppends => *hits = [before, hits.clone()].concat(),
            _ => {}
        }
    }

    fn cast_batch(
        &self,
        rays: &[Ray],
        keep: &dyn Fn(usize, usize) -> bool,
        hits: &mut [Option<Hit<usize>>],
    ) {
        for (index, (ray, hit)) in rays.iter().zip(hits).enumerate() {
            let index = if self.fault == Fault::BatchHasOneFilter { 0 } else { index };
            let stale = hit.filter(|_| self.fault == Fault::BatchLeavesMisses);
            *hit = self.sound.cast(ray, &|id| keep(index, id)).or(stale);
        }
    }

    fn any_hit_batch(
        &self,
        rays: &[Ray],
        keep: &dyn Fn(usize, usize) -> bool,
        blocked: &mut [bool],
    ) {
        for (index, (ray, blocked)) in rays.iter().zip(blocked).enumerate() {
            *blocked &= self.fault == Fault::BlockedBatchLeavesMisses;
            *blocked |= self.sound.any_hit(ray, &|id| keep(index, id));
        }
    }
}

impl ShapeWorld for Faulty {
    fn collider(&self, id: usize) -> Option<Collider<'_, usize>> {
        let collider = self.sound.collider(id)?;
        Some(match self.fault {
            Fault::ColliderNotPlaced => Collider::new(collider.shape, Pose::IDENTITY).with_id(id),
            Fault::ColliderUnderWrongId => collider.with_id(0),
            _ => collider,
        })
    }

    fn visit(&self, bounds: Aabb, found: Found) {
        self.sound.visit(bounds, &mut |collider| match self.fault {
            Fault::VisitsTwice => {
                found(collider)?;
                found(collider)
            }
            Fault::VisitsByCenter if !bounds.contains_local_point(SOLIDS[collider.id].center) => {
                ControlFlow::Continue(())
            }
            Fault::VisitIgnoresBreak => {
                let _ = found(collider);
                ControlFlow::Continue(())
            }
            _ => found(collider),
        });
    }

    fn sweep(&self, sweep: &Sweep, keep: Keep) -> Option<Hit<usize>> {
        self.sound.sweep(sweep, &|id| self.fault == Fault::SweepIgnoresFilter || keep(id))
    }
}

#[track_caller]
fn assert_named(rule: Rule, faults: &[Fault]) {
    for &fault in faults {
        let named = check_shapes(&Faulty::new(fault), INDICES).map_err(|broken| broken.rule);
        assert_eq!(named, Err(rule), "{fault:?}");
    }
}

#[test]
fn the_faulty_world_passes_without_a_fault() {
    assert_eq!(check_shapes(&Faulty::new(Fault::None), INDICES), Ok(()));
}

#[test]
fn shared_keys_are_named() {
    assert_named(Rule::DistinctKeys, &[Fault::OneKeyForAll]);
}

#[test]
fn an_endless_ray_is_named() {
    assert_named(Rule::FiniteSegment, &[Fault::EndlessRay]);
}

#[test]
fn the_wrong_choice_of_hit_is_named() {
    use Fault::*;
    assert_named(
        Rule::NearestAcceptedHit,
        &[IgnoresFilter, FiltersAfterCasting, FirstFoundNotNearest, InsideSkipsFilter],
    );
}

#[test]
fn a_misplaced_hit_is_named() {
    assert_named(Rule::FractionAndPoint, &[Fault::DistanceAsFraction, Fault::RelativePoint]);
}

#[test]
fn a_wrong_normal_is_named() {
    assert_named(Rule::Normals, &[Fault::InwardNormal, Fault::LongNormal, Fault::NoNormalInside]);
}

#[test]
fn a_wrong_start_inside_is_named() {
    use Fault::*;
    assert_named(Rule::InsideStarts, &[HollowSolids, MissesFromInside, FrontFromInside]);
}

#[test]
fn a_mishandled_ray_of_no_length_is_named() {
    assert_named(Rule::ZeroLength, &[Fault::MissesWithNoLength, Fault::UnitRayWithNoLength]);
}

#[test]
fn a_hit_by_an_invalid_ray_is_named() {
    assert_named(Rule::InvalidRays, &[Fault::CastsInvalidRays]);
}

#[test]
fn an_override_that_disagrees_is_named() {
    use Fault::*;
    assert_named(Rule::MethodsAgree, &[AnyHitIgnoresFilter, AllHitsUnsorted, NothingAfter]);
    assert_named(Rule::MethodsAgree, &[BatchHasOneFilter, BatchLeavesMisses]);
    assert_named(Rule::MethodsAgree, &[BlockedBatchLeavesMisses, SweepIgnoresFilter]);
}

#[test]
fn a_list_of_hits_that_is_not_cleared_is_named() {
    assert_named(Rule::MethodsAgree, &[Fault::AllHitsAppends]);
}

#[test]
fn a_wrong_collider_is_named() {
    assert_named(Rule::Colliders, &[Fault::ColliderNotPlaced, Fault::ColliderUnderWrongId]);
}

#[test]
fn a_wrong_visit_is_named() {
    use Fault::*;
    assert_named(Rule::Visits, &[VisitsTwice, VisitsByCenter, VisitIgnoresBreak]);
}

#[test]
fn a_violation_reads_as_its_rule_and_a_ray_that_shows_it() {
    let world = Faulty::new(Fault::MissesWithNoLength);
    let violation = check_rays(&world, INDICES).unwrap_err();
    assert!(violation.to_string().contains("ZeroLength"), "{violation}");
    assert!(violation.to_string().contains(&violation.ray.from.to_string()), "{violation}");
    assert_ne!(world.cast(&violation.ray, &|_| true), world.sound.cast(&violation.ray, &|_| true));
}
