//! A scene with a tracker on it.

use hitsense::overlap::{Change, OverlapEvent, OverlapTracker};
use hitsense::{ColliderId, Pose, Scene, SharedShape};
use support::near::assert_near;

#[derive(Clone, Default)]
pub struct Watched {
    pub scene: Scene,
    pub tracker: OverlapTracker<ColliderId>,
}

impl Watched {
    /// Adds a collider on the x axis.
    pub fn add(&mut self, shape: SharedShape, x: f32) -> ColliderId {
        self.scene.insert(shape, along(x), ()).unwrap()
    }

    /// Tracks the first layer, and begins the next step.
    pub fn step(&mut self) -> Vec<OverlapEvent<ColliderId>> {
        let mut events = Vec::new();
        self.tracker.step(&self.scene.view(1), |_, _| true, &mut events).unwrap();
        self.scene.begin_step();
        events
    }

    /// Takes a step, which must have these changes at these fractions.
    #[track_caller]
    pub fn expect(&mut self, expected: &[(Change, f32)]) -> Vec<OverlapEvent<ColliderId>> {
        let events = self.step();
        assert_eq!(events.len(), expected.len(), "{events:?}");
        for (event, &(change, fraction)) in events.iter().zip(expected) {
            assert_eq!(event.kind, change, "{events:?}");
            assert_near(event.fraction, fraction, 1e-4);
        }
        events
    }
}

pub fn along(x: f32) -> Pose {
    Pose::translation(x, 0.0, 0.0)
}

pub fn cube() -> SharedShape {
    SharedShape::cuboid(0.5, 0.5, 0.5)
}
