//! Piercing: a bullet goes straight through walls in their frame, and loses speed by the metre.
//!
//! Each stretch between two surfaces is crossed at a steady deceleration. Where walls overlap, those
//! of different colliders each take their toll, and of one collider's or one owner's only the hardest does.

use glam::DVec3;
use smallvec::SmallVec;

use super::casting::NESTING;
use super::event::{Expiry, Happening};
use super::far_side::{Bore, FarSide, Passage};
use super::impact::Arrival;
use super::notes::Penetration;
use super::response::Material;
use super::rest::SPARE_IMPACTS;
use super::shot::BulletState;
use super::simulation::{Fate, GOES_ON, Projectile, Simulation};
use super::substep::Overshoot;
use super::surface::SurfaceFrame;
use crate::base::math;
use crate::base::tolerance::{GLANCING, joint_at};
use crate::geometry::aabb::DAabb;
use crate::geometry::hit::{Face, Hit};
use crate::world::{Key, OwnerId, RayWorld};

/// One of the walls that the bullet is in, as it now moves.
struct OpenWall<Id> {
    passage: Passage<Id>,
    owner: Option<OwnerId>,
    /// The wall's velocity where the bullet is, and how fast it turns.
    drift: DVec3,
    spin: f64,
}

impl<Id> OpenWall<Id> {
    fn shares_owner(&self, other: &Self) -> bool {
        self.owner.is_some() && self.owner == other.owner
    }
}

type OpenWalls<Id> = SmallVec<[OpenWall<Id>; NESTING]>;

/// A run at a steady deceleration, in the frame of the first wall.
struct Stretch {
    speed: f64,
    /// The speed less what is owed, which falls by `loss` for each metre.
    paid_speed: f64,
    loss: f64,
}

impl Stretch {
    fn speed_after(&self, distance: f64) -> f64 {
        (self.paid_speed - self.loss * distance).max(0.0)
    }

    fn seconds_for(&self, distance: f64) -> f64 {
        if distance > 0.0 {
            2.0 * distance / (self.speed + self.speed_after(distance))
        } else {
            0.0
        }
    }
}

impl<W: RayWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// Goes into what the bullet has just met, or through it if it has no thickness.
    pub fn pierce(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        hit: &Hit<W::Id>,
        frame: &SurfaceFrame,
        material: &Material,
        told: bool,
    ) -> Fate {
        let ((position, time), key) = (bullet.here(), self.caster.world.key(hit.id));
        let relative = bullet.kinematics.velocity - frame.velocity(position, time);
        let (taken, direction) = (self.taken_exits(key, 0), math::unit_or_any(relative));
        let bore = Bore {
            id: hit.id,
            center: position,
            direction,
            instant: self.clock.fraction(time),
            taken: &taken,
        };
        let Material { max_thickness, loss_per_metre, sheet_loss } = *material;
        let max_thickness = if told {
            max_thickness
        } else {
            (max_thickness - self.depth_in_owner(bullet, hit.id)).max(0.0)
        };
        let exit =
            match self.caster.far_side(&bore, hit, bullet.radius.into(), max_thickness.into()) {
                FarSide::Wall { lead, inside_out, passage } => {
                    let (lead, remaining) = (lead as f32, passage.exit.distance.max(lead) as f32);
                    self.cache.penetrations.push(Penetration {
                        key,
                        remaining,
                        lead,
                        thickness: 0.0,
                        loss_per_metre,
                        max_thickness,
                        inside_out,
                    });
                    self.cache.supports.clear();
                    (bullet.state, bullet.passage) = (BulletState::Piercing, Some(passage));
                    return GOES_ON;
                }
                FarSide::Graze if !told => return GOES_ON,
                FarSide::Graze => Hit {
                    point: position.as_vec3(),
                    normal: -direction.as_vec3(),
                    part: None,
                    ..*hit
                },
                FarSide::Sheet
                    if sheet_loss.is_some_and(|loss| f64::from(loss) < relative.length()) =>
                {
                    bullet.kinematics.velocity -=
                        direction * f64::from(sheet_loss.unwrap_or_default());
                    Hit { normal: -hit.normal, ..*hit }
                }
                FarSide::Sheet | FarSide::TooThick => return self.expire(bullet, Expiry::Lodged),
            };
        self.emit_exit(bullet, exit, 0.0);
        GOES_ON
    }

    /// Goes on through the walls that the bullet is in, to the next surface or the end of the step.
    pub fn penetrate(&mut self, bullet: &mut Projectile<W::Id, T>) -> Fate {
        let mut walls = OpenWalls::new();
        self.open_walls(bullet, &mut walls)?;
        let Some(drift) = walls.first().map(|wall| wall.drift) else {
            (bullet.state, self.cache.single.owed) = (BulletState::Flying, None);
            return GOES_ON;
        };
        let (start, time) = (bullet.kinematics, bullet.time);
        let (direction, speed) =
            (math::unit_or_any(start.velocity - drift), start.velocity.distance(drift));
        // Metres of a wall for each metre in the first one's frame.
        let ratio = |wall: &OpenWall<_>| {
            if wall.drift == drift {
                1.0
            } else {
                start.velocity.distance(wall.drift) / speed.max(f64::MIN_POSITIVE)
            }
        };
        let next_surface = |(wall, state): (&OpenWall<_>, &Penetration)| {
            let own = f64::from(if state.lead > 0.0 { state.lead } else { state.remaining });
            wall.passage.nested.map_or(own, |nested| own.min(nested.distance)) / ratio(wall)
        };
        let way = walls
            .iter()
            .zip(&self.cache.penetrations)
            .map(next_surface)
            .fold(f64::INFINITY, f64::min);
        let paid_speed = (speed - f64::from(self.cache.single.owed.unwrap_or_default())).max(0.0);
        let stretch = Stretch { speed, paid_speed, loss: self.loss_per_metre(&walls, &ratio) };
        let lodges = stretch.loss * way >= paid_speed || !way.is_finite();
        let way = if lodges { (paid_speed / stretch.loss).min(way).max(0.0) } else { way };
        let way = if way.is_finite() && speed > 0.0 { way } else { 0.0 };

        // A wall that turns or moves otherwise shifts its far side, so that is approached by halves.
        let needed = stretch.seconds_for(way);
        let shift = |wall: &OpenWall<_>| (wall.spin * way + wall.drift.distance(drift)) * needed;
        let is_steady = walls.iter().all(|wall| shift(wall) <= joint_at(start.position));
        let mut seconds =
            self.clock.within(&start, time, if is_steady { needed } else { needed * 0.5 });
        let is_whole = seconds == needed;
        let mut end_speed = stretch.speed_after(way);
        let mut distance = way;
        if !is_whole {
            end_speed = speed + (end_speed - speed) * (seconds / needed);
            distance = 0.5 * (speed + end_speed) * seconds;
        }
        let substep_of = |distance: f64, seconds: f64, end_speed: f64| {
            let motion = (drift * seconds + direction * distance, drift + direction * end_speed);
            self.clock.substep(&start, time, seconds, motion)
        };
        let is_other = |id| walls.iter().all(|wall| wall.passage.id != id);
        let mut cast = self.cast_substep(
            bullet,
            substep_of(distance, seconds, end_speed),
            Overshoot::None,
            &is_other,
        );
        if let Some(inner) = &cast.hit {
            if bullet.impacts >= self.settings.max_impacts {
                bullet.waits = true;
                return GOES_ON;
            }
            distance *= cast.substep.share(inner);
            (seconds, end_speed) =
                (stretch.seconds_for(distance).min(seconds), stretch.speed_after(distance));
            cast.substep = substep_of(distance, seconds, end_speed);
        }
        let owed = (end_speed - stretch.speed_after(distance)) as f32;
        self.cache.single.owed = (owed > 0.0).then_some(owed);
        let is_at_surface = is_whole && cast.hit.is_none();
        for (wall, state) in walls.iter().zip(&mut self.cache.penetrations) {
            let gone = distance * ratio(wall);
            // What the stretch was measured to is reached, whatever the rounding.
            let less = |metres: f32| {
                if is_at_surface && f64::from(metres) / ratio(wall) <= way {
                    0.0
                } else {
                    (f64::from(metres) - gone).max(0.0) as f32
                }
            };
            state.thickness += if state.lead > 0.0 { 0.0 } else { gone as f32 };
            (state.lead, state.remaining) = (less(state.lead), less(state.remaining));
        }
        bullet.fresh &= distance == 0.0;
        self.travel(bullet, cast.substep.end, cast.substep.end_time);
        self.expire_after(bullet, &cast.substep)?;

        let from = (cast.ray.from.as_dvec3(), time);
        if let Some(hit) = cast.hit {
            return self
                .impact(bullet, Arrival { hit, frame: &self.frame_of(hit.id), from, curve: None });
        }
        if lodges && is_whole {
            return self.expire(bullet, Expiry::Lodged);
        }
        let reached = walls.iter().find_map(|wall| {
            let nested = wall.passage.nested?;
            let is_reached = nested.is_reached(distance * ratio(wall), direction);
            is_reached.then(|| nested.hit.with_id(wall.passage.id))
        });
        if let Some(hit) = reached {
            if bullet.impacts >= self.settings.max_impacts + SPARE_IMPACTS {
                return self.expire(bullet, Expiry::Lodged);
            }
            let hit = Hit { point: bullet.kinematics.position.as_vec3(), ..hit };
            return self
                .impact(bullet, Arrival { hit, frame: &self.frame_of(hit.id), from, curve: None });
        }
        self.leave_walls(bullet, walls);
        GOES_ON
    }

    fn loss_per_metre(
        &self,
        walls: &[OpenWall<W::Id>],
        ratio: &dyn Fn(&OpenWall<W::Id>) -> f64,
    ) -> f64 {
        let entered =
            || self.cache.penetrations.iter().enumerate().filter(|(_, state)| state.lead == 0.0);
        let hardest = entered().filter(|&(index, state)| {
            let outranks = |(other, rival): (usize, &Penetration)| {
                (rival.key == state.key || walls[other].shares_owner(&walls[index]))
                    && (rival.loss_per_metre, other) > (state.loss_per_metre, index)
            };
            !entered().any(outranks)
        });
        hardest.map(|(index, state)| f64::from(state.loss_per_metre) * ratio(&walls[index])).sum()
    }

    fn owner_of(&self, id: W::Id) -> Option<OwnerId> {
        self.caster.world.hitbox(id).map(|hitbox| hitbox.owner)
    }

    /// The metres that the bullet has come through the hitboxes that it is in, of the owner of `id`.
    fn depth_in_owner(&self, bullet: &Projectile<W::Id, T>, id: W::Id) -> f32 {
        let owner = self.owner_of(id);
        let is_theirs = |wall: &&Penetration| {
            self.find_wall(bullet, wall).is_some_and(|id| self.owner_of(id) == owner)
        };
        self.cache
            .penetrations
            .iter()
            .filter(is_theirs)
            .map(|wall| wall.thickness)
            .fold(0.0, f32::max)
    }

    /// Reports the exits that the bullet has come to.
    fn leave_walls(&mut self, bullet: &mut Projectile<W::Id, T>, mut walls: OpenWalls<W::Id>) {
        for index in (0..walls.len()).rev() {
            if self.cache.penetrations[index].remaining == 0.0 {
                let wall = walls.remove(index);
                let Penetration { key, thickness, .. } = self.cache.penetrations.remove(index);
                let (exit, point) = (
                    wall.passage.exit.hit.with_id(wall.passage.id),
                    bullet.kinematics.position.as_vec3(),
                );
                self.cache.mark_crossing(key, wall.drift, bullet.radius > 0.0);
                let mut others = walls.iter().zip(&mut self.cache.penetrations);
                match others.find(|(other, state)| state.lead == 0.0 && other.shares_owner(&wall)) {
                    Some((_, heir)) => heir.thickness = heir.thickness.max(thickness),
                    None => self.emit_exit(
                        bullet,
                        Hit { point, normal: -exit.normal, ..exit },
                        thickness,
                    ),
                }
            }
        }
        if self.cache.penetrations.is_empty() {
            (bullet.state, self.cache.single.owed) = (BulletState::Flying, None);
        }
    }

    fn emit_exit(&mut self, bullet: &Projectile<W::Id, T>, exit: Hit<W::Id>, thickness: f32) {
        let hit = Hit { fraction: self.clock.reported(bullet.time), face: Face::Back, ..exit };
        let velocity = bullet.kinematics.velocity.as_vec3();
        self.emit(bullet, bullet.time, Happening::Exit { hit, velocity, thickness });
    }

    /// The distances to the known exits from the collider with `key`, of the walls from `first` on.
    fn taken_exits(&self, key: Key, first: usize) -> SmallVec<[f64; NESTING]> {
        let walls = self.cache.penetrations[first..]
            .iter()
            .filter(|wall| wall.key == key && wall.remaining >= 0.0);
        walls.map(|wall| wall.remaining.into()).collect()
    }

    /// Finds the way out of each wall, the innermost first. A wall that is gone is forgotten.
    fn open_walls(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        walls: &mut OpenWalls<W::Id>,
    ) -> Fate {
        let ((position, time), velocity) = (bullet.here(), bullet.kinematics.velocity);
        let mut known = bullet.passage.take();
        for index in (0..self.cache.penetrations.len()).rev() {
            let wall = self.cache.penetrations[index];
            let known = known.take();
            let Some(id) = known.map(|known| known.id).or_else(|| self.find_wall(bullet, &wall))
            else {
                self.cache.penetrations.remove(index);
                continue;
            };
            let frame = self.frame_of(id);
            let (drift, taken) =
                (frame.velocity(position, time), self.taken_exits(wall.key, index + 1));
            let (direction, instant) =
                (math::unit_or_any(velocity - drift), self.clock.fraction(time));
            let bore = Bore { id, center: position, direction, instant, taken: &taken };
            // A part that begins just ahead may have been entered already, as a later wall.
            let own = self.cache.penetrations[index..].iter().filter(|other| other.key == wall.key);
            let wall = Penetration { lead: own.map(|own| own.lead).fold(0.0, f32::max), ..wall };
            let passage = match known.or_else(|| self.caster.way_out(&bore, &wall)) {
                Some(passage) => passage,
                None if wall.remaining >= 0.0 => {
                    Passage::blind(id, wall.remaining.into(), direction)
                }
                None => return self.expire(bullet, Expiry::Lodged),
            };
            let state = &mut self.cache.penetrations[index];
            state.remaining = passage.exit.distance.max(0.0) as f32;
            state.lead = state.lead.min(state.remaining);
            walls.push(OpenWall {
                passage,
                owner: self.owner_of(id),
                drift,
                spin: frame.spin().length(),
            });
        }
        walls.reverse();
        GOES_ON
    }

    /// The id of a wall that is only remembered by its key.
    fn find_wall(&self, bullet: &Projectile<W::Id, T>, wall: &Penetration) -> Option<W::Id> {
        let (position, time) = bullet.here();
        let is_own = |id| self.caster.world.key(id) == wall.key;
        if let Some(id) = bullet.carrier.filter(|&id| is_own(id)) {
            return Some(id);
        }
        let margin = joint_at(position) / GLANCING;
        if self.caster.shapes.is_some() {
            let reach = f64::from(bullet.radius + wall.lead) + margin;
            return self.caster.find(wall.key, &DAabb::between(position, position).padded(reach));
        }
        // From outside toward the bullet, which also meets triangles that have one side.
        let reach = f64::from(wall.max_thickness.max(wall.remaining)) + margin;
        let ahead = math::unit_or_any(bullet.kinematics.velocity);
        let ways = [ahead, -ahead]
            .into_iter()
            .chain(DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]));
        let mut rays = ways.map(|way| {
            self.clock.ray((position + way * reach, time), (position - way * margin, time))
        });
        Some(rays.find_map(|ray| self.caster.world.cast(&ray, &is_own))?.id)
    }
}
