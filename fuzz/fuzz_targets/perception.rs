//! Every sense agrees with the oracle on what is in the way, and no warning shot hits the player.
#![no_main]

use hitsense::aim::{self, NearMissSettings, Standoff};
use hitsense::bullet::{BulletPool, BulletSettings, Drag, Happening, Response, Shot};
use hitsense::vision::{
    self, Blast, BodyPoint, Crowd, Floor, FloorCone, FloorConeSettings, Noise, Observer, Occluder,
    Target, Threat, Vision,
};
use hitsense::{Angle, Collider, Eye, Pose, SharedShape, Vec3};
use hitsense_fuzz::Input;
use oracle::{DVec3, Model, Passage, TOUCH};

type World = Vec<(Pose, SharedShape)>;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Input(bytes);
    let play = input.pick(&[senses, senses, floor_cone, warning_shot]);
    let (site, tolerance) = input.site();
    let world = (0..=input.below(3)).map(|_| (input.pose(site), input.shape())).collect();
    play(input, &world, site, tolerance);
});

fn senses(input: &mut Input, world: &World, site: Vec3, tolerance: f64) {
    let [source, point] = [(); 2].map(|()| site + input.point());
    let (body, opaque) = ([BodyPoint::new(point, 1.0)], |_| Occluder::Opaque);
    let (target, story) = (Target::new(1, &body), (source, point, world));
    let share = target.exposure(world, source, opaque).share;

    // A line may touch at its ends, so only its middle is sure to be blocked.
    let models = Vec::from_iter(world.iter().map(|(pose, it)| Model::new(&**it).placed(*pose)));
    let (from, to) = (source.as_dvec3(), point.as_dvec3());
    let clears = |shift: DVec3, gap: f64| {
        models.iter().all(|model| model.segment_distance(from + shift, to + shift) > gap)
    };
    let is_clear = clears(DVec3::ZERO, tolerance);
    let is_buried = models.iter().any(|model| model.distance((from + to) / 2.0) < -tolerance);
    assert!(!is_clear || share == 1.0, "{share}: {story:?}");
    assert!(!is_buried || from.distance(to) < 0.1 || share == 0.0, "{share}: {story:?}");

    let (mut caught, mut ranked) = (Vec::new(), Vec::new());
    let blast = Blast::new(9.0).unwrap();
    let [from_point, from_fireball] = [blast.clone().size(0.0).unwrap(), blast].map(|blast| {
        blast.catch_targets(world, source, &[target], opaque, &mut caught).unwrap();
        caught[0].exposure.share
    });
    assert!(
        from_point == share && from_fireball >= share,
        "{from_point}, {from_fireball}: {story:?}"
    );
    let (feet, threat) = ([BodyPoint::new(Vec3::ZERO, 1.0)], Threat::new(0, source, 1.0));
    vision::rank_cover(world, &Target::new(1, &feet), &[point], &[threat], opaque, &mut ranked)
        .unwrap();
    // A threat looks past any surface in whose plane its eye lies, while a blast keeps to its own side of every
    // surface. So either answer is right where the line only grazes, or where the threat is on a surface or sees
    // edge on each one that the line enters.
    let room = |at| models.iter().map(|model| model.distance(at)).fold(f64::INFINITY, f64::min);
    let crossings = models.iter().flat_map(|model| model.crossings(to, from));
    let mut entries = crossings.filter(|it| it.passage != Passage::Exit).peekable();
    let is_edge_on = entries.peek().is_some()
        && entries.all(|it| (from - it.point).dot(it.normal).abs() <= 2.0 * tolerance);
    // A graze is a contact that a shift of the line by the tolerance avoids.
    let mut shifts =
        (0..27).map(|it| DVec3::from([it / 9, it / 3 % 3, it % 3].map(f64::from)) - 1.0);
    let is_graze = shifts.any(|shift| clears(shift.normalize_or_zero() * tolerance, TOUCH));
    let is_open = !is_clear && (!is_buried || from.distance(to) < 0.1);
    let (exposure, may_differ) =
        (ranked[0].exposure, is_open && (is_graze || is_edge_on || room(from) <= tolerance));
    assert!(exposure == 0.0 || exposure == 1.0, "{exposure} of one point as cover: {story:?}");
    // Nobody can stand in a solid, so a place there is no cover.
    let is_sound = (room(to) >= -tolerance && (exposure == share || may_differ))
        || (room(to) <= tolerance && exposure == 1.0);
    assert!(is_sound, "{exposure} as cover: {story:?}");

    let density = input.size();
    let dimmed = target.exposure(world, source, |_| Occluder::Absorbs(density)).share;
    let deepest = (source.distance(point) + 0.01) * world.len() as f32;
    // What is too faint to matter is cut off.
    let least = (-density * deepest).exp() - 1e-3;
    assert!((least..=1.0).contains(&dimmed), "{dimmed}: {story:?}");
    assert!(!is_clear || dimmed == 1.0, "{dimmed}: {story:?}");

    let vision = Vision::new(Default::default()).unwrap();
    let guards = [Observer::new(0, Eye::new(source, Vec3::X, Vec3::Y), &vision)];
    let noise = Noise::new(1, point, 99.0);
    let [straight, round_corners] = [noise.corner_share(0.0), noise].map(|noise| {
        let mut crowd = Crowd::new(Default::default()).unwrap();
        crowd.hear(world, &guards, &[noise], opaque, &mut Vec::new()).unwrap();
        [crowd.awareness(0, 1).is_some(), guards[0].listen(world, &noise, opaque).is_some()]
    });
    assert!(straight[0] == straight[1] && (straight[0] || !is_clear), "{straight:?}: {story:?}");
    // A crowd has fewer rays than one listener, so they may find different ways round corners. Neither loses a straight one.
    assert!(!straight[0] || round_corners == [true; 2], "{round_corners:?}: {story:?}");
}

/// Its triangles lie on the floor and face up.
fn floor_cone(input: &mut Input, world: &World, site: Vec3, tolerance: f64) {
    let vision = Vision::new(Default::default()).unwrap();
    let guard = Observer::new(0, Eye::new(site + input.point(), input.point(), Vec3::Y), &vision);
    let [standing, crouching] = [(); 2].map(|()| [BodyPoint::new(Vec3::Y * input.size(), 1.0)]);
    let (feet, settings) = (site + input.point(), FloorConeSettings::default().spacing(4.0));
    let mut cone = FloorCone::new(settings.spokes(3 + input.below(12))).unwrap();
    let floor = Floor::new(feet, Vec3::Y, &standing, &crouching);
    if cone.compute(world, &guard, &floor, |_| Occluder::Opaque).is_err() {
        return;
    }
    for triangle in cone.crouching().iter().chain(cone.standing_only()) {
        let [a, b, c] = triangle.map(|corner| corner.as_dvec3() - feet.as_dvec3());
        assert!([a, b, c].iter().all(|corner| corner.y.abs() <= tolerance), "{triangle:?}");
        let around = a.distance(b) + b.distance(c) + c.distance(a);
        assert!((b - a).cross(c - a).y >= -tolerance * around, "{triangle:?} faces down");
    }
}

/// The real bullet is fired where the search says.
fn warning_shot(input: &mut Input, world: &World, site: Vec3, _: f64) {
    let (muzzle, player) = (site + input.point() * 4.0, site + input.point());
    let (body, place) = (SharedShape::ball(0.05 + input.size()), Pose::from_translation(player));
    let rounds = BulletSettings::default()
        .gravity(Vec3::Y * -9.81)
        .drag(input.pick(&[Drag::None, Drag::Quadratic(0.02)]))
        .radius(input.pick(&[0.0, 0.05]))
        .life(2.0);
    let (speed, spared) = (input.pick(&[300.0, 15.0]), [Collider::new(&*body, place)]);
    let standoff = Standoff::new(muzzle, player, &spared).fired_with(&rounds, speed, Angle::ZERO);
    let settings = NearMissSettings::default().attempts(4);
    let found = aim::near_miss(world, &standoff, &settings, |_| Some(1.0), || input.fraction());
    let Some(miss) = found.unwrap() else { return };

    let (mut pool, mut events) = (BulletPool::new(rounds.clone()).unwrap(), Vec::new());
    pool.fire(Shot::new(muzzle, (miss.point - muzzle).normalize() * speed, ())).unwrap();
    let with_player = [&[(place, body.clone())], &world[..]].concat();
    pool.step(&with_player, 2.0, |_, _| true, |_| Response::Stop, &mut events).unwrap();
    let hits_player = matches!(events[0].kind, Happening::Impact { hit, .. } if hit.id == 0);
    assert!(!hits_player, "{miss:?} from {muzzle} gave {events:?} in {with_player:?}");
}
