//! What follows an impact: a stop, a pass, a way through, or a bounce.

use glam::DVec3;
use smallvec::SmallVec;

use super::event::{Expiry, Happening, Impact, Material, Response};
use super::flight::{Fate, Flight, Traveller};
use super::leg::Overlap;
use super::marks::Mark;
use super::medium::{FarSide, Medium, NESTING, Used};
use super::round::State;
use crate::base::math;
use crate::base::tolerance::{joint_at, standoff};
use crate::geometry::hit::{Face, Hit};
use crate::geometry::ray::Ray;
use crate::world::RayWorld;

/// Something that the bullet is partway through. It goes straight until it is out of them all.
struct Burrow<Id> {
    exit: Hit<Id>,
    /// The distance flown at which it comes out.
    until: f64,
    thickness: f64,
    /// Speed lost for each metre flown until then.
    loss: f64,
    /// The exit was found at one instant, so a body that moves is gone through in no time.
    moves: bool,
}

type Burrows<Id> = SmallVec<[Burrow<Id>; NESTING]>;

impl<W: RayWorld + ?Sized, T: Clone> Flight<'_, W, T> {
    /// Deals with `hit`, which the bullet has just come straight to from a place and a fraction of the
    /// step, and with whatever it meets inside the things that it then pierces.
    #[inline(always)]
    pub fn impact(
        &mut self,
        bullet: &mut Traveller<T>,
        mut hit: Hit<W::Id>,
        came_from: (DVec3, f32),
    ) -> Fate {
        match self.ask(bullet, &mut hit) {
            Response::Stop => Fate::Ended,
            response => self.go_on(bullet, hit, response, came_from),
        }
    }

    /// Asks the game about `hit`, and reports the impact. A stop ends the bullet.
    #[inline(always)]
    fn ask(&mut self, bullet: &Traveller<T>, hit: &mut Hit<W::Id>) -> Response {
        hit.fraction = self.course.fraction(bullet.time);
        let (hit, velocity) = (*hit, bullet.round.state.velocity.as_vec3());
        let response =
            (self.respond)(&Impact { hit, velocity, payload: &bullet.round.payload }).or_stop();
        let happening = Happening::Impact { hit, velocity, response };
        if matches!(response, Response::Stop) {
            self.end(bullet, happening);
        } else {
            self.emit(bullet, bullet.time, happening);
        }
        response
    }

    fn go_on(
        &mut self,
        bullet: &mut Traveller<T>,
        mut hit: Hit<W::Id>,
        mut response: Response,
        mut came_from: (DVec3, f32),
    ) -> Fate {
        let mut burrows = Burrows::new();
        while response != Response::Stop {
            bullet.impacts += 1;
            if let Response::Bounce { restitution, friction } = response {
                self.bounce(bullet, &hit, came_from, [restitution.into(), friction.into()]);
                return Fate::Flying;
            }
            self.marks.set(Mark::Crossing(self.medium.world.key(hit.id)));
            bullet.round.fresh &= hit.face == Face::Inside;
            if let Response::Pierce(material) = &response
                && self.pierce(bullet, &hit, material, &mut burrows) == Fate::Ended
            {
                return Fate::Ended;
            }
            came_from = (bullet.round.state.position, hit.fraction);
            match self.burrow(bullet, &mut burrows) {
                Ok(inner) => hit = inner,
                Err(fate) => return fate,
            }
            response = self.ask(bullet, &mut hit);
        }
        Fate::Ended
    }

    fn pierce(
        &mut self,
        bullet: &mut Traveller<T>,
        hit: &Hit<W::Id>,
        material: &Material,
        burrows: &mut Burrows<W::Id>,
    ) -> Fate {
        let State { position, velocity, flown, .. } = bullet.round.state;
        let direction = math::unit_or_any(velocity);
        let (entry, far_side) =
            self.medium.far_side(hit, position, direction, material.max_thickness.into());
        match (far_side, material.sheet_loss.map(f64::from)) {
            (FarSide::Exit(exit), _) => {
                let distance = |point: DVec3| (point - position).dot(direction).max(0.0);
                let way = distance(exit.point.as_dvec3());
                let thickness = (way - distance(entry)).max(0.0);
                let loss = if way > 0.0 {
                    f64::from(material.loss_per_metre) * thickness / way
                } else {
                    0.0
                };
                burrows.push(Burrow {
                    exit: Hit { face: Face::Back, ..exit },
                    until: flown + way,
                    thickness,
                    loss,
                    moves: self.medium.moves(hit.id),
                });
                Fate::Flying
            }
            (FarSide::Sheet, Some(loss)) if loss < velocity.length() => {
                bullet.round.state.velocity -= direction * loss;
                let exit = Hit { normal: -hit.normal, face: Face::Back, ..*hit };
                burrows.push(Burrow {
                    exit,
                    until: flown,
                    thickness: 0.0,
                    loss: 0.0,
                    moves: false,
                });
                Fate::Flying
            }
            _ => self.expire(bullet, Expiry::Lodged),
        }
    }

    /// Goes on through everything being pierced. Gives the next impact within them, or else the
    /// bullet's fate.
    fn burrow(
        &mut self,
        bullet: &mut Traveller<T>,
        burrows: &mut Burrows<W::Id>,
    ) -> Result<Hit<W::Id>, Fate> {
        while let Some(next) =
            (0..burrows.len()).min_by(|&a, &b| burrows[a].until.total_cmp(&burrows[b].until))
        {
            let start = bullet.round.state;
            let (direction, speed) = (math::unit_or_any(start.velocity), start.velocity.length());
            let loss: f64 = burrows.iter().map(|burrow| burrow.loss).sum();
            let way = (burrows[next].until - start.flown).max(0.0);
            let lodges = loss * way >= speed;
            let mut distance = if lodges && loss > 0.0 {
                speed / loss
            } else if lodges {
                0.0
            } else {
                way
            };

            let now = self.course.fraction(bullet.time);
            let overlap = if bullet.round.fresh { 0.0 } else { joint_at(start.position) };
            let [from, to] =
                [-overlap, distance].map(|along| (start.position + direction * along).as_vec3());
            let ray = Ray::new(from, to).during(now..now);
            let keep = |id| {
                burrows.iter().all(|burrow| burrow.exit.id != id)
                    && (self.keep)(&bullet.round.payload, id)
            };
            let inner = self.medium.cast(&ray, self.marks, &keep, &mut Used::new());
            if let Some(inner) = &inner {
                distance = (f64::from(inner.fraction) * (distance + overlap) - overlap).max(0.0);
            }

            // A wall is gone through in one go. Time that this step cannot hold is waited out later.
            let left = (speed - loss * distance).max(0.0);
            let takes_time = distance > 0.0 && !burrows.iter().any(|burrow| burrow.moves);
            let needed = if takes_time { 2.0 * distance / (speed + left) } else { 0.0 };
            let seconds = needed.min(self.course.seconds - bullet.time);
            self.marks.delay(needed - seconds);
            let end = State {
                position: start.position + direction * distance,
                velocity: direction * left,
                age: start.age + seconds,
                flown: start.flown + distance,
            };
            self.travel(bullet, end, bullet.time + seconds);
            bullet.round.fresh &= distance == 0.0;
            match inner {
                Some(inner) if bullet.impacts < self.settings.max_impacts => return Ok(inner),
                // It cannot wait for the next step in the middle of a wall.
                Some(_) => return Err(self.expire(bullet, Expiry::Lodged)),
                None if lodges => return Err(self.expire(bullet, Expiry::Lodged)),
                None => {}
            }
            let Burrow { exit, thickness, .. } = burrows.swap_remove(next);
            let hit = Hit { fraction: self.course.fraction(bullet.time), ..exit };
            self.emit(
                bullet,
                bullet.time,
                Happening::Exit {
                    hit,
                    velocity: end.velocity.as_vec3(),
                    thickness: thickness as f32,
                },
            );
        }
        Err(Fate::Flying)
    }

    fn bounce(
        &mut self,
        bullet: &mut Traveller<T>,
        hit: &Hit<W::Id>,
        (came_from, left_at): (DVec3, f32),
        [restitution, friction]: [f64; 2],
    ) {
        let State { position, velocity, .. } = bullet.round.state;
        let normal = hit.normal.as_dvec3();
        let into = normal * velocity.dot(normal);
        if velocity.dot(normal) < 0.0 {
            bullet.round.state.velocity = (velocity - into) * (1.0 - friction) - into * restitution;
        }

        // Stepping out along the normal could cross the other wall of a corner. Backing up along the
        // way that it came cannot, unless by rounding, and one more cast rules that out.
        let keep = |id| (self.keep)(&bullet.round.payload, id);
        let is_clear = |medium: &Medium<W>, from: DVec3, to: DVec3, start: f32| {
            let ray = Ray::new(from.as_vec3(), to.as_vec3()).during(start..hit.fraction);
            medium.cast(&ray, self.marks, &keep, &mut Used::new()).is_none()
        };
        let back = standoff(hit.point, hit.normal, (position - came_from).normalize_or_zero());
        let mut restart = position.move_towards(came_from, back);
        if restart != came_from && !is_clear(&self.medium, came_from, restart, left_at) {
            restart = came_from;
        }

        // One that slid in has no way back, so it is lifted where there is room. A ball that only
        // touches would block its own test, so a slightly smaller one stands for it.
        let margin = joint_at(position);
        let lift = margin - (restart - position).dot(normal);
        let radius = (f64::from(self.medium.radius) - 3.0 * margin).max(0.0);
        let slim = Medium { radius: radius as f32, ..self.medium };
        let can_rise = |height| is_clear(&slim, restart, restart + normal * height, hit.fraction);
        // A thin one needs headroom, and its very landing place tested: rounding can put that
        // through the other wall of a corner though a longer ray is clear.
        let lifted =
            lift > margin * 0.5 && can_rise(lift) && (radius > 0.0 || can_rise(lift + margin));
        bullet.round.state.position = if lifted { restart + normal * lift } else { restart };
        bullet.round.fresh = true;
        self.leave_surfaces();
        if self.course.overlap != Overlap::None {
            self.marks.set(Mark::Bounced);
        }
        if hit.face == Face::Inside && !lifted {
            self.marks.set(Mark::Within(self.medium.world.key(hit.id)));
        }
    }
}
