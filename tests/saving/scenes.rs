//! Rebuilding a scene from its saved ids.

use hitsense::{ColliderId, Error, Pose, Scene, SharedShape};

#[test]
fn the_colliders_must_be_those_that_were_there_each_once() {
    let (mut scene, ball) = (Scene::new(), SharedShape::ball(1.0));
    let [first, gone, last] =
        [(); 3].map(|()| scene.insert(ball.clone(), Pose::IDENTITY, ()).unwrap());
    scene.remove(gone);
    let restore = |ids: &[ColliderId], radius| {
        let colliders = ids.iter().map(|&id| (id, SharedShape::ball(radius), Pose::IDENTITY, ()));
        Scene::restore(&scene.save_ids(), colliders).map(|scene| scene.save_ids())
    };
    let message = |ids, radius| restore(ids, radius).unwrap_err().to_string();

    assert_eq!(restore(&[last, first], 1.0), Ok(scene.save_ids()));
    assert_eq!(restore(&[first, gone, last], 1.0), Err(Error::StaleId));
    assert_eq!(restore(&[ColliderId::from_bits(u64::MAX)], 1.0), Err(Error::StaleId));
    let (twice, short, whole) = ([first, first], [last], [first, last]);
    assert_eq!(message(&twice, 1.0), "the times that an id is given is 2, but must be 1");
    assert_eq!(
        message(&short, 1.0),
        "the number of saved ids with no collider is 1, but must be 0"
    );
    assert_eq!(message(&whole, -1.0), "radius is -1, but must be zero or more");
}
