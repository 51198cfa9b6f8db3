//! A bullet's centre goes through a surface of a collider that it has been let into.
//!
//! The game is asked about each part that is entered at the [junction](super::junction), and its answers begin and end
//! the bullet's [walls](super::walls).

use smallvec::SmallVec;

use super::event::Expiry;
use super::impact::{Arrival, Cause};
use super::junction::Left;
use super::notes::{Touch, Wall};
use super::response::{Material, Response};
use super::shot::BulletState;
use super::simulation::{Fate, GOES_ON, Projectile, Simulation};
use crate::base::math;
use crate::base::tolerance::{GLANCING, longest_standoff, standoff};
use crate::geometry::clip::{Boundary, Crossing, Segment};
use crate::geometry::hit::{Face, Hit};
use crate::world::{Key, ShapeWorld};

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// Lets the bullet into what it has just touched. It pierces that if there is a `material`, and else passes. `told`
    /// is whether this impact was reported, which it is not if the game had already answered for the owner.
    pub fn let_in(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        arrival: &Arrival<W::Id>,
        material: Option<Material>,
        told: bool,
    ) -> Fate {
        let (hit, line) = (&arrival.hit, self.line(bullet, arrival));
        // Rounding may have put a thin bullet just past the surface.
        let is_at_surface = bullet.radius == 0.0 && hit.face != Face::Inside;
        let behind =
            if is_at_surface { 2.0 * standoff(hit.point, hit.normal, line.delta) } else { 0.0 };
        let old =
            self.marked().find(|(_, id)| *id == hit.id).map(|(mark, _)| f64::from(mark.cursor));
        self.mark(hit.id, old.unwrap_or(-behind), Some(Touch { part: hit.part, material }));
        bullet.fresh &= hit.face == Face::Inside;
        if hit.face == Face::Inside || bullet.radius == 0.0 {
            self.cross(bullet, arrival, Cause::Touch { is_first: old.is_none() })?;
        }
        let key = self.world.key(hit.id);
        let Some(index) =
            self.cache.marks.iter().position(|mark| mark.key == key && mark.touch.is_some())
        else {
            return GOES_ON;
        };
        let keeps_answer = if bullet.radius > 0.0 {
            self.center_follows(bullet, hit.id, &line)
        } else {
            material.is_none()
        };
        if !keeps_answer {
            self.cache.marks[index].touch = None;
            if told && material.is_some() {
                self.emit_exit(bullet, Hit { normal: line.delta.as_vec3(), ..*hit }, 0.0);
            }
        }
        GOES_ON
    }

    /// Whether the next surface that a thick bullet's centre goes through is the one that the bullet has just touched.
    fn center_follows(&self, bullet: &Projectile<W::Id, T>, id: W::Id, line: &Segment) -> bool {
        // A bullet that skims a surface may go a long way before its centre is there. It looks for as far as its path
        // stays within a radius of the line.
        let (radius, velocity) = (f64::from(bullet.radius), bullet.kinematics.velocity);
        let straight =
            velocity.length() * math::sqrt(2.0 * radius / self.ballistics.bend(velocity));
        let least = radius / GLANCING;
        let line = &Segment { end: straight.max(least).min(least / GLANCING), ..*line };
        self.next_entry(id, line).is_some_and(|next| {
            (next.at - 3.0 * next.standoff(line)) * next.normal.dot(line.delta).abs() <= radius
        })
    }

    /// Takes the bullet through the surfaces of a marked collider that are where it is.
    pub fn cross(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        arrival: &Arrival<W::Id>,
        cause: Cause,
    ) -> Fate {
        let (mut junction, mut touch) = self.junction(bullet, arrival, cause);
        // The path may meet a surface that the line only grazes. It must not go through that unasked.
        if cause == Cause::Crossing
            && junction.crossings.is_empty()
            && !self.is_in_wall(junction.key)
        {
            let answer = self.ask(bullet, arrival);
            if !matches!(answer.0, Response::Pass | Response::Pierce(_)) {
                self.mark(junction.id, 0.0, None);
                return self.obey(bullet, arrival, answer);
            }
        }
        // A wall that is due to end here does so before another begins.
        let mut crossings = core::mem::take(&mut junction.crossings);
        let due = 4.0 * longest_standoff(junction.line.origin);
        crossings.retain(|crossing| !self.end_wall(&mut junction, crossing, due));
        if let [Left { wall, exit, .. }] = junction.left[..]
            && crossings.iter().all(|it| it.face == Face::Inside)
            && self.may_turn_back(bullet, arrival.frame, &junction, &exit)
        {
            // The wall goes on as far as the cursor, where its exit is looked for again.
            junction.left.clear();
            junction.toll.begin(exit.at, &wall);
            self.cache.walls.push(Wall { remaining: junction.cursor as f32, ..wall });
        }
        (junction.older, junction.follows_wall) = (junction.left.len(), !junction.left.is_empty());
        if let Some(touched) = touch.and_then(|touch| self.touched(junction.id, &crossings, &touch))
        {
            crossings[..=touched].rotate_right(1);
        }
        join_double_faces(&mut crossings, &junction.line);
        for (index, crossing) in crossings.iter().enumerate() {
            let is_old = if crossing.face == Face::Inside {
                cause != Cause::Touch { is_first: true }
            } else {
                self.goes_back_in(junction.key, crossing)
            };
            if is_old
                || self.end_wall(&mut junction, crossing, f64::INFINITY)
                || crossing.leaves_solid()
            {
                continue;
            }
            let gap = crossing.at - crossing.standoff(&junction.line);
            if junction.left.iter().all(|left| left.exit.at < gap) {
                self.report_exits(bullet, &mut junction);
            }
            let touch = touch.take();
            let is_touched = |touch: &Touch| {
                crossing.boundary != Boundary::Convex
                    || touch.part.is_none_or(|part| Some(part) == crossing.part)
            };
            let material = match touch.filter(is_touched) {
                Some(touch) => touch.material,
                None => {
                    let arrival =
                        Arrival { hit: crossing.hit(junction.id, &junction.line), ..*arrival };
                    let (response, impact) = self.ask(bullet, &arrival);
                    let material = match response {
                        Response::Pass => None,
                        Response::Pierce(material) => Some(material),
                        _ => {
                            self.cache.walls.extend(junction.left.iter().map(|left| left.wall));
                            self.mark(junction.id, 0.0, None);
                            return self.obey(bullet, &arrival, (response, impact));
                        }
                    };
                    // If the centre goes into another part than the one that the bullet touched, the touched part
                    // counts as a wall of no thickness.
                    let grazed = touch.and_then(|touch| touch.material);
                    junction.older += usize::from(grazed.is_some());
                    junction.left.extend(grazed.map(|material| Left {
                        wall: Wall::new(junction.key, crossing, &material),
                        exit: *crossing,
                        is_solid: false,
                    }));
                    let is_passing = touch.is_some_and(|touch| touch.material.is_none())
                        || is_in_solid(&crossings[..index], crossing, &junction.line);
                    if let Some(impact) = impact
                        .filter(|_| !self.continues(&junction, crossing, material, is_passing))
                    {
                        self.report(bullet, impact);
                    }
                    material
                }
            };
            if let Some(material) = material
                && self
                    .pierce(bullet, &mut junction, (crossing, &crossings[index + 1..]), &material)
                    .is_none()
            {
                self.cache.walls.push(Wall::new(junction.key, crossing, &material));
                // A wall that ends here may go on in a part that the game will now never be asked about.
                if crossings[index + 1..]
                    .iter()
                    .all(|it| it.face == Face::Inside || it.leaves_solid())
                {
                    self.report_exits(bullet, &mut junction);
                }
                return self.expire(bullet, Expiry::Lodged);
            }
        }
        self.report_exits(bullet, &mut junction);
        bullet.kinematics.velocity -=
            junction.line.delta * junction.toll.settle(|| self.speed_in(bullet, junction.id));
        self.mark(junction.id, junction.cursor, touch);
        if !self.cache.walls.is_empty() {
            self.cache.supports.clear();
            bullet.state = BulletState::Piercing;
        } else if bullet.state == BulletState::Piercing {
            (bullet.state, self.cache.single.owed) = (BulletState::Flying, None);
        }
        GOES_ON
    }

    /// Whether `crossing` leads into a convex part that the bullet counts as being in, since it only brushed its way out.
    fn goes_back_in(&self, key: Key, crossing: &Crossing) -> bool {
        (crossing.boundary, crossing.face) == (Boundary::Convex, Face::Front)
            && self.walls_of(key).any(|wall| wall.entry == crossing.as_entry())
    }

    /// Which of several crossings leads into the part that was touched. In a mesh it may be by another triangle.
    fn touched(&self, id: W::Id, crossings: &[Crossing], touch: &Touch) -> Option<usize> {
        let entry_by = |part| crossings.iter().position(|it| it.part == part && !it.leaves_solid());
        (crossings.len() > 1).then_some(())?;
        entry_by(touch.part).or_else(|| {
            self.clip(id, |clipper| clipper.find_on_shell(touch.part, &|part| entry_by(Some(part))))
        })
    }
}

/// Whether `entry` is in or against a solid part, by the crossings `before` it.
fn is_in_solid(before: &[Crossing], entry: &Crossing, line: &Segment) -> bool {
    let entered = before.iter().filter(|it| it.is_solid() && !it.leaves_solid());
    let left =
        before.iter().filter(|it| it.leaves_solid() && it.at < entry.at - entry.standoff(line));
    entered.count() > left.count()
}

/// A quad that has two sides is one surface to a bullet.
fn join_double_faces(crossings: &mut SmallVec<[Crossing; 4]>, line: &Segment) {
    // It takes two passes, since a face that has become double-sided absorbs the rest.
    for _ in 0..2 {
        for index in (1..crossings.len()).rev() {
            let later = crossings[index];
            if crossings[..index].iter_mut().any(|earlier| earlier.absorb(&later, line)) {
                crossings.remove(index);
            }
        }
    }
}
