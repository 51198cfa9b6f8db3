//! The way that a sound takes through the air, found by rays alone.
//!
//! Every leg of a way is a ray that was cast in this call and met nothing. So a way never goes through a
//! wall, and a door closes it as soon as it is shut.

mod node;
mod search;
mod sweep;
mod taut;

use core::f64::consts::{FRAC_PI_2, PI};

use glam::{DVec3, Vec3};
use smallvec::SmallVec;

pub(super) use self::node::Relays;
use crate::base::math;
use crate::base::tolerance::accuracy_at;
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::world::RayWorld;

/// The most corners in one way. At half for each right angle, far fewer leave nothing to hear.
const MAX_CORNERS: usize = 16;

/// The most bushes or clouds that the two ends are taken to be in.
const MAX_HOLDERS: usize = 4;

/// Metres above and below an ear within which any game in three dimensions has a floor, in any usual unit.
const PLUMB_LINE: f64 = 1000.0;

/// From the noise to the ear.
pub(super) type Corners = SmallVec<[Vec3; MAX_CORNERS]>;

/// What is looked for.
pub(super) struct Quest {
    /// The noise and the ear.
    ends: [Vec3; 2],
    /// A unit vector. Doorways are looked for on the level first.
    up: DVec3,
    /// The logarithm of what a radian of bend divides a level by.
    loss: f64,
    /// A way is of no use if it is fainter than a straight one of so many metres.
    longest: f64,
    /// Whether the game keeps to a plane, so that the sound must too.
    is_flat: bool,
}

pub(super) struct Way {
    pub corners: Corners,
    pub length: f64,
    /// What its bends pass.
    pub share: f64,
    /// Whether it goes through something that an end is in.
    pub is_muffled: bool,
}

impl Quest {
    /// `corner_share` is what a right angle passes, and is more than zero.
    pub fn new(ends: [Vec3; 2], up: Vec3, corner_share: f32, longest: f64) -> Self {
        let (up, loss) =
            (math::unit_or_any(up.into()), -libm::log(corner_share.into()) / FRAC_PI_2);
        Self { ends, up, loss, longest, is_flat: false }
    }

    /// About the length of the straight way that is as loud as one with this length and these radians of
    /// bends. The search calls it for nearly every ray, so a series stands for the exponential.
    fn estimate(&self, length: f64, bend: f64) -> f64 {
        let half = self.loss * bend * 0.5;
        let root = 1.0 + half * (1.0 + half * (0.5 + half / 6.0));
        length * root * root
    }

    fn measure(&self, corners: Corners) -> Way {
        let [noise, ear] = self.ends;
        let (mut length, mut bend, mut at, mut heading) = (0.0, 0.0, noise.as_dvec3(), DVec3::ZERO);
        for next in corners.iter().chain([&ear]).map(|point| point.as_dvec3()) {
            let leg = (next - at).normalize_or(heading);
            (length, bend) = (length + at.distance(next), bend + turn(heading, leg));
            (at, heading) = (next, leg);
        }
        Way { corners, length, share: libm::exp(-self.loss * bend), is_muffled: false }
    }
}

/// The radians between two unit directions, or none if either is zero.
fn turn(heading: DVec3, next: DVec3) -> f64 {
    if heading == DVec3::ZERO || next == DVec3::ZERO {
        return 0.0;
    }
    // Abramowitz and Stegun's arc cosine, 4.4.45, which is within 0.0001 radians.
    let cosine = heading.dot(next);
    let x = cosine.abs().min(1.0);
    let acute = math::sqrt(1.0 - x)
        * (1.570_728_8 + x * (-0.212_114_4 + x * (0.074_261 - x * 0.018_729_3)));
    if cosine < 0.0 { PI - acute } else { acute }
}

/// What a ray met, with no id.
#[derive(Clone, Copy)]
struct Wall {
    point: DVec3,
    normal: DVec3,
}

impl Wall {
    fn height_of(&self, point: DVec3) -> f64 {
        (point - self.point).dot(self.normal)
    }
}

/// Rays under a budget. The search is not generic, so that it is compiled once.
struct Rays<'a> {
    cast: &'a dyn Fn(&Ray) -> Option<Hit>,
    any_hit: &'a dyn Fn(&Ray) -> bool,
    left: usize,
}

impl Rays<'_> {
    /// Takes a ray from the budget, if there is one and this one is valid.
    fn spend(&mut self, ray: &Ray) -> bool {
        let had_one = self.left > 0;
        self.left = self.left.saturating_sub(1);
        had_one && ray.is_valid()
    }

    /// What is first on the way. A ray that cannot be cast is blocked where it starts.
    fn first(&mut self, from: DVec3, to: DVec3) -> Option<Wall> {
        let ray = Ray::new(from.as_vec3(), to.as_vec3());
        if !self.spend(&ray) {
            return Some(Wall { point: from, normal: math::unit_or_any(from - to) });
        }
        (self.cast)(&ray).map(|hit| Wall { point: hit.point.into(), normal: hit.normal.into() })
    }

    fn is_clear(&mut self, from: DVec3, to: DVec3) -> bool {
        let ray = Ray::new(from.as_vec3(), to.as_vec3());
        self.spend(&ray) && !(self.any_hit)(&ray)
    }

    /// Whether the way to a corner is clear, and a little beyond. An engine's rays could otherwise both
    /// miss a sheet that the corner lies in.
    fn reaches(&mut self, from: DVec3, corner: DVec3) -> bool {
        self.is_clear(from, corner + (corner - from).normalize_or_zero() * accuracy_at(corner))
    }
}

/// The loudest way that is found with about `allowance` rays, and never more than are left. `keep` accepts
/// the obstacles, and `is_soft` those that a sound can start or end in.
pub(super) fn find_way<W: RayWorld + ?Sized>(
    world: &W,
    (mut quest, relays): (Quest, &Relays),
    [keep, is_soft]: [&dyn Fn(W::Id) -> bool; 2],
    (allowance, rays_left): (usize, &mut usize),
) -> Option<Way> {
    let mut holders = SmallVec::<[W::Id; MAX_HOLDERS]>::new();
    for end in quest.ends {
        loop {
            *rays_left = rays_left.checked_sub(1)?;
            let hit = world.cast(&Ray::new(end, end), &|id| keep(id) && !holders.contains(&id));
            let Some(hit) = hit.filter(|hit| hit.face == Face::Inside) else { break };
            (is_soft(hit.id) && holders.len() < MAX_HOLDERS).then(|| holders.push(hit.id))?;
        }
    }
    let keep = &|id| keep(id) && !holders.contains(&id);
    let mut rays = Rays {
        cast: &|ray| Some(world.cast(ray, keep)?.with_id(())),
        any_hit: &|ray| world.any_hit(ray, keep),
        left: *rays_left,
    };
    // The walls of a game in a plane have no height to speak of. Its mark is that it has no floor either.
    let [noise, ear] = quest.ends.map(DVec3::from);
    let plumb = quest.up * PLUMB_LINE;
    quest.is_flat = (ear - noise).dot(quest.up).abs() <= accuracy_at(ear)
        && rays.is_clear(ear + plumb, ear - plumb);
    let way = search::search(&quest, relays, &mut rays, allowance);
    *rays_left = rays.left;
    way.map(|way| Way { is_muffled: !holders.is_empty(), ..way })
}
