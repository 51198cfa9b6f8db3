//! Hitboxes along the X axis, and a bullet to fire through them.

use hitsense::bullet::{BulletEvent, BulletPool, BulletSettings, Happening, Response, Shot};
use hitsense::{ColliderId, Hitbox, OwnerId, Pose, RaysOnly, Scene, ShapeWorld, SharedShape, Vec3};

pub const ORC: OwnerId = OwnerId(7);
pub const ELF: OwnerId = OwnerId(8);

pub fn add(scene: &mut Scene, shape: SharedShape, center: Vec3, hitbox: Hitbox) -> ColliderId {
    let id = scene.insert(shape, Pose::from_translation(center), ()).unwrap();
    scene.set_hitbox(id, Some(hitbox)).unwrap();
    id
}

pub fn slab(scene: &mut Scene, [from, to]: [f32; 2], hitbox: Hitbox) -> ColliderId {
    add(
        scene,
        SharedShape::cuboid((to - from) / 2.0, 1.0, 1.0),
        Vec3::X * from.midpoint(to),
        hitbox,
    )
}

/// An event, and its time in seconds.
pub type Timed<Id> = (f32, Happening<Id>);

/// Fires along +X from the origin for a fiftieth of a second, in so many steps.
pub fn fire<W: ShapeWorld>(
    world: &W,
    shot: Shot<()>,
    steps: u16,
    is_traced: bool,
    response: Response,
) -> Vec<Timed<W::Id>> {
    let (mut pool, mut events) = (BulletPool::new(BulletSettings::default()).unwrap(), Vec::new());
    let (seconds, mut all) = (0.02 / f32::from(steps), Vec::new());
    pool.fire(shot).unwrap();
    for index in 0..steps {
        match is_traced {
            true => pool.step(&RaysOnly(world), seconds, |_, _| true, |_| response, &mut events),
            false => pool.step(world, seconds, |_, _| true, |_| response, &mut events),
        }
        .unwrap();
        let timed = |event: &BulletEvent<W::Id, ()>| {
            ((f32::from(index) + event.fraction) * seconds, event.kind)
        };
        all.extend(events.iter().map(timed));
    }
    all
}

pub fn rifle() -> Shot<()> {
    Shot::new(Vec3::ZERO, Vec3::X * 800.0, ())
}
