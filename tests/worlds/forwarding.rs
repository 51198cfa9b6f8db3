//! Every wrapper calls a world's own methods, so that no fast path is lost.

use hitsense::parry3d::shape::{Ball, Shape};
use hitsense::{
    Aabb, Collider, Hit, Hitbox, Interval, Joined, JoinedId, Key, Motion, Pose, Ray, RayWorld,
    Recorded, Revision, ShapeWorld, Stamp, Sweep, Vec3,
};
use std::cell::RefCell;
use std::ops::ControlFlow;

type Log = RefCell<Vec<&'static str>>;

/// An empty world that overrides every method, and logs which are called.
#[derive(Clone, Copy)]
struct Spy<'a>(&'a Log);

impl Spy<'_> {
    fn note<T: Default>(&self, method: &'static str) -> T {
        self.0.borrow_mut().push(method);
        T::default()
    }
}

impl RayWorld for Spy<'_> {
    type Id = u32;

    fn key(&self, id: u32) -> Key {
        id.into()
    }

    fn cast(&self, _: &Ray, _: &dyn Fn(u32) -> bool) -> Option<Hit<u32>> {
        self.note("cast")
    }

    fn any_hit(&self, _: &Ray, _: &dyn Fn(u32) -> bool) -> bool {
        self.note("any_hit")
    }

    fn cast_after(&self, _: &Ray, _: &Hit<u32>, _: &dyn Fn(u32) -> bool) -> Option<Hit<u32>> {
        self.note("cast_after")
    }

    fn cast_all(&self, _: &Ray, _: &dyn Fn(u32) -> bool, _: &mut Vec<Hit<u32>>) {
        self.note("cast_all")
    }

    fn cast_batch(&self, _: &[Ray], _: &dyn Fn(usize, u32) -> bool, _: &mut [Option<Hit<u32>>]) {
        self.note("cast_batch")
    }

    fn any_hit_batch(&self, _: &[Ray], _: &dyn Fn(usize, u32) -> bool, _: &mut [bool]) {
        self.note("any_hit_batch")
    }

    fn plain_ray(&self, _: &Ray, _: &dyn Fn(u32) -> bool) -> Ray {
        self.note("plain_ray")
    }

    fn motion_of(&self, _: u32) -> Option<Motion> {
        self.note::<()>("motion_of");
        Some(Pose::IDENTITY.into())
    }

    fn hitbox(&self, _: u32) -> Option<Hitbox> {
        self.note("hitbox")
    }

    fn cast_ranked(&self, _: &Ray, _: &dyn Fn(u32) -> bool) -> Option<Hit<u32>> {
        self.note("cast_ranked")
    }

    fn hitbox_at(&self, _: u32, _: f32) -> Option<Hitbox> {
        self.note("hitbox_at")
    }

    fn intervals(&self, _: &Ray, _: &dyn Fn(u32) -> bool, _: &mut Vec<Interval<u32>>) {
        self.note("intervals")
    }

    fn shape_of(&self, _: u32) -> Option<Collider<'_, u32>> {
        self.note("shape_of")
    }

    fn stamps(&self, _: &mut dyn FnMut(Stamp)) {
        self.note("stamps")
    }

    fn carry(&self, _: Vec3, _: f32, _: &dyn Fn(u32) -> bool) -> hitsense::Result<Vec3> {
        Ok(self.note("carry"))
    }

    fn knows_motion(&self) -> bool {
        self.note("knows_motion")
    }

    fn is_watertight(&self) -> bool {
        self.note::<()>("is_watertight");
        true
    }
}

impl ShapeWorld for Spy<'_> {
    fn collider(&self, _: u32) -> Option<Collider<'_, u32>> {
        self.note("collider")
    }

    fn visit(&self, _: Aabb, _: &mut dyn FnMut(Collider<'_, u32>) -> ControlFlow<()>) {
        self.note("visit")
    }

    fn id_with_key(&self, _: Key) -> Option<u32> {
        self.note("id_with_key")
    }

    fn part_id(&self, _: u32, _: u32) -> u32 {
        self.note("part_id")
    }

    fn shows_every_shape(&self) -> bool {
        self.note::<()>("shows_every_shape");
        true
    }

    fn changes(&self, _: &mut Revision, _: &mut dyn FnMut(u32)) -> bool {
        self.note("changes")
    }

    fn sweep(&self, _: &Sweep, _: &dyn Fn(u32) -> bool) -> Option<Hit<u32>> {
        self.note("sweep")
    }

    fn sweep_convex(&self, _: &Sweep<&dyn Shape>, _: &dyn Fn(u32) -> bool) -> Option<Hit<u32>> {
        self.note("sweep_convex")
    }

    fn sweep_batch(&self, _: &[Sweep], _: &dyn Fn(usize, u32) -> bool, _: &mut [Option<Hit<u32>>]) {
        self.note("sweep_batch")
    }

    fn overlaps_batch(
        &self,
        _: &[Collider<'_>],
        _: &dyn Fn(usize, u32) -> bool,
        _: &mut Vec<(usize, u32)>,
    ) -> hitsense::Result<()> {
        self.note::<()>("overlaps_batch");
        Ok(())
    }

    fn overlaps(
        &self,
        _: &Collider<'_>,
        _: &dyn Fn(u32) -> bool,
        _: &mut Vec<u32>,
    ) -> hitsense::Result<()> {
        self.note::<()>("overlaps");
        Ok(())
    }
}

#[track_caller]
fn assert_forwards<W: ShapeWorld>(world: W, id: W::Id, log: &Log) {
    assert_eq!(detours(world, id, log), []);
}

/// Calls each method of `world`, and lists those for which the spy saw anything but that method.
fn detours<W: ShapeWorld>(world: W, id: W::Id, log: &Log) -> Vec<(&str, Vec<&str>)> {
    let (ray, ball) = (Ray::new(Vec3::ZERO, Vec3::X), Ball::new(1.0));
    let mut lost = Vec::new();
    let mut expect = |method: &'static str, call: &dyn Fn()| {
        call();
        let seen = log.take();
        if seen != [method] {
            lost.push((method, seen));
        }
    };
    expect("cast", &|| _ = world.cast(&ray, &|_| true));
    expect("any_hit", &|| _ = world.any_hit(&ray, &|_| true));
    expect("cast_after", &|| {
        _ = world.cast_after(&ray, &Hit::on(&ray, id, 0.5, Vec3::X), &|_| true)
    });
    expect("cast_all", &|| world.cast_all(&ray, &|_| true, &mut Vec::new()));
    expect("cast_batch", &|| world.cast_batch(&[ray; 3], &|_, _| true, &mut [None; 3]));
    expect("any_hit_batch", &|| world.any_hit_batch(&[ray; 3], &|_, _| true, &mut [false; 3]));
    expect("plain_ray", &|| _ = world.plain_ray(&ray, &|_| true));
    expect("motion_of", &|| _ = world.motion_of(id));
    expect("hitbox", &|| _ = world.hitbox(id));
    expect("cast_ranked", &|| _ = world.cast_ranked(&ray, &|_| true));
    expect("hitbox_at", &|| _ = world.hitbox_at(id, 0.5));
    expect("intervals", &|| world.intervals(&ray, &|_| true, &mut Vec::new()));
    expect("carry", &|| _ = world.carry(Vec3::ZERO, 0.5, &|_| true));
    expect("shape_of", &|| _ = world.shape_of(id));
    expect("stamps", &|| world.stamps(&mut |_| {}));
    expect("id_with_key", &|| _ = world.id_with_key(world.key(id)));
    expect("part_id", &|| _ = world.part_id(id, 0));
    expect("shows_every_shape", &|| _ = world.shows_every_shape());
    expect("changes", &|| _ = world.changes(&mut Revision::default(), &mut |_| {}));
    expect("knows_motion", &|| _ = world.knows_motion());
    expect("is_watertight", &|| _ = world.is_watertight());
    expect("collider", &|| _ = world.collider(id));
    expect("visit", &|| {
        world.visit(Aabb::new(ray.from, ray.to), &mut |_| ControlFlow::Continue(()))
    });
    expect("sweep", &|| _ = world.sweep(&Sweep::ball(ray.from, ray.to, 0.5), &|_| true));
    let sweeps = [Sweep::ball(ray.from, ray.to, 0.5); 3];
    expect("sweep_batch", &|| world.sweep_batch(&sweeps, &|_, _| true, &mut [None; 3]));
    expect("sweep_convex", &|| {
        _ = world.sweep_convex(&Sweep::convex(&ball, Pose::IDENTITY), &|_| true)
    });
    let probe = Collider::new(&ball, Pose::IDENTITY);
    expect("overlaps", &|| world.overlaps(&probe, &|_| true, &mut Vec::new()).unwrap());
    expect("overlaps_batch", &|| {
        world.overlaps_batch(&[probe], &|_, _| true, &mut Vec::new()).unwrap()
    });
    lost
}

#[test]
fn references_and_boxes_forward_every_method() {
    let log = &Log::default();
    assert_forwards::<&Spy>(&Spy(log), 0, log);
    assert_forwards::<&mut Spy>(&mut Spy(log), 0, log);
    assert_forwards(Box::new(Spy(log)), 0, log);
    assert_forwards(&Spy(log) as &dyn ShapeWorld<Id = u32>, 0, log);
    assert_forwards(Box::new(Spy(log)) as Box<dyn ShapeWorld<Id = u32>>, 0, log);
}

#[test]
fn a_recording_world_forwards_every_method() {
    let log = &Log::default();
    assert_forwards(Recorded::new(Spy(log)), 0, log);
}

#[test]
fn a_join_forwards_to_either_side_every_method_that_fills_no_list() {
    let (log, other) = (&Log::default(), &Log::default());
    // A leaving ray is made plain for both sides at once, and either side may cover a hitbox.
    let lists = [
        ("cast_all", vec!["cast"]),
        ("plain_ray", vec![]),
        ("cast_ranked", vec!["cast"]),
        ("intervals", vec!["cast"]),
        ("carry", vec!["cast"; 7]),
        ("overlaps", vec!["visit"]),
        ("overlaps_batch", vec!["visit"]),
    ];
    assert_eq!(detours(Joined(Spy(log), Spy(other)), JoinedId::First(0), log), lists);
    assert_eq!(detours(Joined(Spy(other), Spy(log)), JoinedId::Second(0), log), lists);
}
