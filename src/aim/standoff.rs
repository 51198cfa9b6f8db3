//! Who is shooting near whom, with what, and what the player sees of it.

use glam::Vec3;

use crate::ballistics::settings::BulletSettings;
use crate::base::angle::Angle;
use crate::base::check;
use crate::base::error::Result;
use crate::geometry::collider::Collider;
use crate::geometry::eye::Eye;
use crate::geometry::frustum::Frustum;
use crate::geometry::hit::Hit;
use crate::geometry::shape::validate;

/// The situation for a [`near_miss`](super::near_miss()): where the shooter and the player are, and
/// who must not be hit.
///
/// ```
/// use hitsense::aim::{self, NearMissSettings, Standoff};
/// use hitsense::{Collider, Eye, Pose, Scene, Vec3, parry3d::shape::Ball};
///
/// let (body, player) = (Ball::new(0.4), Vec3::X * 10.0);
/// let spared = [Collider::new(&body, Pose::from_translation(player))];
/// let standoff = Standoff::new(Vec3::ZERO, player, &spared).seen_from(Eye::new(player, -Vec3::X, Vec3::Y));
///
/// let (desert, settings) = (Scene::<()>::new(), NearMissSettings::default());
/// let miss = aim::near_miss(&desert, &standoff, &settings, |_| Some(1.0), fastrand::f32)?.unwrap();
/// assert!(miss.cover.is_none() && miss.point.distance(player) > 0.7); // a fly-by
/// # Ok::<(), hitsense::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Standoff<'a, Id = ()> {
    pub(super) muzzle: Vec3,
    pub(super) player: Vec3,
    pub(super) spared: &'a [Collider<'a, Id>],
    pub(super) eye: Option<Eye>,
    pub(super) screen: Option<&'a Frustum>,
    pub(super) preference: Option<Preference<'a>>,
    pub(super) load: Option<Load<'a>>,
    pub(super) velocity: Vec3,
    pub(super) plane: Option<Vec3>,
}

impl<'a, Id: Copy> Standoff<'a, Id> {
    /// A shot from `muzzle` that should land near the point `player`. The shot must not touch any
    /// of the `spared` bodies, at their end poses. List the player's own body there, and anyone
    /// else's. A world's `collider` method gives such bodies.
    pub const fn new(muzzle: Vec3, player: Vec3, spared: &'a [Collider<'a, Id>]) -> Self {
        Self {
            muzzle,
            player,
            spared,
            eye: None,
            screen: None,
            preference: None,
            load: None,
            velocity: Vec3::ZERO,
            plane: None,
        }
    }

    /// Prefers points that are in front of the player's `eye` and in plain sight of it. A fly-by
    /// also uses the eye as the position of the player's head.
    #[must_use]
    pub const fn seen_from(self, eye: Eye) -> Self {
        Self { eye: Some(eye), ..self }
    }

    /// Prefers points that are inside the player's `camera` frustum and in plain sight of the
    /// camera, and searches the screen for such points. An [eye](Self::seen_from) is then used only
    /// for fly-bys.
    #[must_use]
    pub const fn on_screen(self, camera: &'a Frustum) -> Self {
        Self { screen: Some(camera), ..self }
    }

    /// Sets a function that scores each candidate hit, from 0 (never choose it) to 1 (the best).
    /// The highest score that the search finds wins, except that a point that the player sees beats
    /// any point that they do not.
    #[must_use]
    pub const fn preferring(self, score: &'a (dyn Fn(&Hit) -> f32 + Sync)) -> Self {
        Self { preference: Some(Preference(score)), ..self }
    }

    /// Describes the real shot, so that the clearance allows for its drop and spread. The shot is a
    /// bullet from a pool with these `settings`. It leaves at `speed`, anywhere within the half
    /// angle `spread` of the aim. Its whole flight must then be clear, because it may miss the
    /// cover or pierce it.
    #[must_use]
    pub const fn fired_with(self, settings: &'a BulletSettings, speed: f32, spread: Angle) -> Self {
        Self { load: Some(Load { settings, speed, spread }), ..self }
    }

    /// Also keeps the shot clear of every place that the spared bodies can reach at up to this
    /// `velocity`. So the player is safe whether they keep running, slow down or stop. This needs
    /// [`fired_with`](Self::fired_with), which gives the time of flight.
    #[must_use]
    pub const fn moving(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }

    /// For a 2D game: keeps the shot in the plane that passes through the muzzle and is
    /// perpendicular to `normal`.
    #[must_use]
    pub const fn in_plane(self, normal: Vec3) -> Self {
        Self { plane: Some(normal), ..self }
    }

    pub(super) fn validate(&self) -> Result<()> {
        self.plane.map(|normal| check::direction("the plane's normal", normal)).transpose()?;
        check::point("velocity", self.velocity)?;
        if let Some(Load { settings, speed, spread }) = self.load {
            settings
                .validate()
                .and(check::positive("speed", speed))
                .and(check::half_angle("spread", spread))?;
        } else {
            let speed = self.velocity.length();
            check::that(
                speed == 0.0,
                "the player's speed",
                speed,
                "zero, unless fired_with gives the shot",
            )?;
        }
        check::point("muzzle", self.muzzle).and(check::point("player", self.player))?;
        self.eye.as_ref().map(Eye::transform).transpose()?;
        // A body that is not valid is touched by nothing, so it would seem to be safe.
        self.spared
            .iter()
            .try_for_each(|body| body.motion.validate().and_then(|()| validate::shape(body.shape)))
    }
}

/// The real shot.
#[derive(Clone, Copy, Debug)]
pub(super) struct Load<'a> {
    pub settings: &'a BulletSettings,
    pub speed: f32,
    pub spread: Angle,
}

#[derive(Clone, Copy)]
pub(super) struct Preference<'a>(pub &'a (dyn Fn(&Hit) -> f32 + Sync));

impl core::fmt::Debug for Preference<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        formatter.write_str("Preference")
    }
}
