//! A bullet's centre goes through a surface of a collider that it has been let into.
//!
//! Crossings that rounding cannot tell apart are taken together, and the mark's cursor is then put in the gap
//! after them. The game is asked about each part that is entered. Parts that touch and have the same answer are
//! one wall, with one impact and one exit, and so are an owner's hitboxes.

use core::ops::ControlFlow;

use smallvec::SmallVec;

use super::event::{Expiry, Happening};
use super::impact::{Arrival, Cause};
use super::notes::{Touch, Wall};
use super::response::{Material, Response};
use super::shot::BulletState;
use super::simulation::{Fate, GOES_ON, Projectile, Simulation};
use super::surface::SurfaceFrame;
use crate::base::limits::MAX_STEP;
use crate::base::math;
use crate::base::tolerance::{GLANCING, longest_standoff, standoff};
use crate::geometry::clip::{Boundary, Crossing, Pairing, Segment, Stretch};
use crate::geometry::hit::{Face, Hit};
use crate::world::{Key, ShapeWorld};

/// A path's bend is only estimated, so it may use up no more than this share of the room beside a wall.
const SURE_CLEARANCE: f64 = 0.9;

/// The largest share of its speed that a bullet is refunded at an entry. It keeps the refund only for the hair's
/// breadth before the wall, but in a very hard wall that would otherwise be a large burst of speed.
const MAX_REFUND: f64 = 0.01;

/// The crossings of one collider where the bullet is.
struct Junction<Id> {
    id: Id,
    key: Key,
    /// The bullet's line in the collider's frame, measured in metres from the bullet.
    line: Segment,
    crossings: SmallVec<[Crossing; 4]>,
    cursor: f64,
    /// The walls that end here, whose exits are yet to be reported.
    left: SmallVec<[Left; 2]>,
    /// How many of those walls were entered before this junction. `first_event` is where their exits belong among the
    /// events.
    older: usize,
    first_event: usize,
    /// Whether a wall that the bullet was in ends here.
    follows_wall: bool,
    /// The speed that the walls which begin here will take before the bullet has reached their entries. It is given
    /// back last, so that no event reports it.
    refund: f64,
}

/// A wall that has ended.
struct Left {
    wall: Wall,
    exit: Crossing,
    /// Metres of it that are still ahead of the bullet, since a junction has some length.
    ahead: f64,
}

/// What lies behind a surface that is pierced.
enum Beyond {
    /// A wall, whose exit is this far along the line.
    Exit(f64),
    Sheet,
    TooThick,
}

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
            self.center_follows(hit.id, &line, bullet.radius.into())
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

    /// The bullet's line as the collider of `arrival` sees it, with no length yet.
    fn line(&self, bullet: &Projectile<W::Id, T>, arrival: &Arrival<W::Id>) -> Segment {
        let ((position, time), normal) = (bullet.here(), arrival.hit.normal.as_dvec3());
        let relative = bullet.kinematics.velocity - arrival.frame.velocity(position, time);
        // A bullet that waits for the next step is not moving as its velocity says.
        let way = if bullet.waits && relative.dot(normal) >= 0.0 { -normal } else { relative };
        Segment::frozen(position, math::unit_or_any(way), 0.0..0.0, self.clock.fraction(time))
    }

    /// Whether the next surface that a thick bullet's centre goes through is the one that the bullet has just touched.
    fn center_follows(&self, id: W::Id, line: &Segment, radius: f64) -> bool {
        let line = &Segment { end: radius / GLANCING, ..*line };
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
                        ahead: 0.0,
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
        bullet.kinematics.velocity += junction.line.delta * junction.refund;
        self.mark(junction.id, junction.cursor, touch);
        if !self.cache.walls.is_empty() {
            self.cache.supports.clear();
            bullet.state = BulletState::Piercing;
        } else if bullet.state == BulletState::Piercing {
            (bullet.state, self.cache.single.owed) = (BulletState::Flying, None);
        }
        GOES_ON
    }

    /// Finds the crossings from the mark's cursor as far as the first clear gap. It also gives the answer that the mark
    /// holds for a touched part.
    fn junction(
        &self,
        bullet: &Projectile<W::Id, T>,
        arrival: &Arrival<W::Id>,
        cause: Cause,
    ) -> (Junction<W::Id>, Option<Touch>) {
        let (hit, line) = (&arrival.hit, self.line(bullet, arrival));
        let (key, margin) = (self.world.key(hit.id), longest_standoff(line.origin));
        let mark = self.cache.marks.iter().find(|mark| mark.key == key);
        let start = mark.map_or(0.0, |mark| f64::from(mark.cursor)).max(-2.0 * margin);
        let line = Segment { start, end: start.max(0.0) + 4.0 * margin, ..line };
        let (mut crossings, mut cursor) = (SmallVec::new(), None::<f64>);
        self.clip(hit.id, |clipper| {
            clipper.each_crossing(&line, &mut |crossing| {
                if crossing.face != Face::Inside {
                    let slack = crossing.standoff(&line);
                    if crossing.at - slack > cursor.unwrap_or(0.0).max(start.max(0.0) + slack) {
                        return ControlFlow::Break(());
                    }
                    cursor = Some((crossing.at + slack).max(cursor.unwrap_or(start)));
                }
                crossings.push(*crossing);
                ControlFlow::Continue(())
            });
        });
        // A surface that a cast found and this line only grazes is behind the bullet too.
        let grazed = if cause != Cause::Crossing {
            start.max(0.0)
        } else {
            start.max(0.0) + standoff(hit.point, hit.normal, line.delta)
        };
        let cursor = cursor.unwrap_or(grazed).max(0.0);
        let junction = Junction {
            id: hit.id,
            key,
            line,
            crossings,
            cursor,
            left: SmallVec::new(),
            older: 0,
            follows_wall: false,
            refund: 0.0,
            first_event: self.events.len(),
        };
        (junction, mark.and_then(|mark| mark.touch))
    }

    /// Whether the bullet may be back in a wall by the time that it reaches the cursor. Nothing before the cursor is
    /// looked at again, and only the straight line is known to be clear there. Gravity or a turn of the wall bends the
    /// path away from that line, which matters after a glancing exit.
    fn may_turn_back(
        &self,
        bullet: &Projectile<W::Id, T>,
        frame: &SurfaceFrame,
        junction: &Junction<W::Id>,
        exit: &Crossing,
    ) -> bool {
        let ((position, time), velocity) = (bullet.here(), bullet.kinematics.velocity);
        let relative = velocity - frame.velocity(position, time);
        let seconds = junction.cursor / relative.length();
        // A falling bullet follows the chord of a whole substep, which is below its curve.
        let step = self.clock.seconds.min(MAX_STEP.into());
        let substep = self.ballistics.substep_seconds(velocity).min(step);
        let sink = self.ballistics.gravity.dot(exit.normal).max(0.0) * substep.max(seconds)
            - frame.acceleration(position, relative, time).dot(exit.normal) * seconds;
        let clearance = (junction.cursor - exit.at) * exit.normal.dot(junction.line.delta).abs();
        seconds.is_finite() && 0.5 * sink * seconds > SURE_CLEARANCE * clearance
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

    /// Ends the wall that `crossing` leads out of, if there is one whose exit is expected `within` so many metres.
    fn end_wall(
        &mut self,
        junction: &mut Junction<W::Id>,
        crossing: &Crossing,
        within: f64,
    ) -> bool {
        let fits = |(_, wall): &(usize, &Wall)| {
            wall.key == junction.key
                && crossing.ends(&wall.entry)
                && f64::from(wall.remaining) <= within
        };
        let nearest = self
            .cache
            .walls
            .iter()
            .enumerate()
            .rev()
            .filter(fits)
            .min_by(|one, other| one.1.remaining.total_cmp(&other.1.remaining));
        let Some((index, _)) = nearest else { return false };
        let wall = self.cache.walls.remove(index);
        junction.left.push(Left { wall, exit: *crossing, ahead: crossing.at.max(0.0) });
        true
    }

    /// Whether a part with this answer continues what the bullet is already in, and so is no new impact. `is_passing`
    /// is whether the bullet is in a solid part that it was told to pass.
    fn continues(
        &self,
        junction: &Junction<W::Id>,
        entry: &Crossing,
        material: Option<Material>,
        is_passing: bool,
    ) -> bool {
        let mut walls =
            self.walls_of(junction.key).chain(junction.left.iter().map(|left| &left.wall));
        match material {
            Some(material) => {
                walls.any(|wall| wall.is_like(&Wall::new(junction.key, entry, &material)))
            }
            None => is_passing && entry.is_solid() && walls.next().is_none(),
        }
    }

    /// Whether two parts that the bullet is in at once are one wall.
    fn are_one(&self, one: &Wall, other: &Wall, time: f64) -> bool {
        one.is_like(other) && self.belong_together(one.key, other.key, time)
    }

    /// Goes into the wall at `entry`, or through it if it is a sheet. `None` if the bullet lodges there.
    fn pierce(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        junction: &mut Junction<W::Id>,
        (entry, later): (&Crossing, &[Crossing]),
        material: &Material,
    ) -> Option<()> {
        let mut wall = Wall::new(junction.key, entry, material);
        let others = self.cache.walls.iter().chain(junction.left.iter().map(|left| &left.wall));
        let so_far = others
            .filter(|other| self.are_one(&wall, other, bullet.time))
            .map(|other| other.thickness)
            .reduce(f32::max);
        wall.thickness = so_far.unwrap_or_default();
        match self.beyond(junction, (entry, later), material) {
            Beyond::Exit(at) => {
                let room = f64::from(material.max_thickness - wall.thickness)
                    + entry.standoff(&junction.line);
                (at - entry.at <= room).then_some(())?;
                if so_far.is_none() {
                    // A loss may be minus zero, which must not make the bound negative.
                    let loss = f64::from(wall.loss_per_metre).abs();
                    let most = MAX_REFUND * self.speed_in(bullet, junction.id) / loss;
                    // The bullet is charged from here on, so it is refunded for what is left of the way to the entry.
                    let early = entry.at.max(0.0).min(most);
                    junction.refund = junction.refund.max(early * loss);
                    wall.thickness -= early as f32;
                }
                self.cache.walls.push(Wall { remaining: at.max(0.0) as f32, ..wall });
            }
            Beyond::Sheet => {
                let speed = self.speed_in(bullet, junction.id);
                let loss = material.sheet_loss.map(f64::from).filter(|&loss| loss < speed)?;
                bullet.kinematics.velocity -= junction.line.delta * loss;
                junction.left.push(Left { wall, exit: *entry, ahead: 0.0 });
            }
            Beyond::TooThick => return None,
        }
        Some(())
    }

    /// The bullet's speed as a collider sees it.
    fn speed_in(&self, bullet: &Projectile<W::Id, T>, id: W::Id) -> f64 {
        let (position, time) = bullet.here();
        bullet.kinematics.velocity.distance(self.frame_of(id).velocity(position, time))
    }

    /// Looks along the line for the exit that goes with `entry`, among the `later` crossings and those beyond.
    fn beyond(
        &self,
        junction: &Junction<W::Id>,
        (entry, later): (&Crossing, &[Crossing]),
        material: &Material,
    ) -> Beyond {
        let reach = f64::from(material.max_thickness);
        let end = entry.at + reach + entry.standoff(&junction.line);
        let line = &Segment { start: junction.cursor, end, ..junction.line };
        self.clip(junction.id, |clipper| {
            let (mut pairing, mut own) = (Pairing::new(clipper, line, reach), None::<Stretch>);
            self.walls_of(junction.key).for_each(|wall| _ = pairing.already_in(wall.entry));
            // A bullet that cannot pass a sheet lodges in one as in a wall.
            pairing.starts_outside(material.sheet_loss.is_some());
            pairing.follows_wall = junction.follows_wall;
            let mut push = |crossing: &Crossing| {
                pairing.push(crossing, &mut |stretch| {
                    own = own.or(Some(stretch).filter(|it| it.entry == *entry));
                });
                if own.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let is_open = [entry].into_iter().chain(later).try_for_each(&mut push).is_continue();
            if is_open && line.start < line.end {
                clipper.each_crossing(line, &mut |it| {
                    if it.face == Face::Inside { ControlFlow::Continue(()) } else { push(it) }
                });
            }
            match own.and_then(|own| own.exit) {
                Some(exit) if exit != *entry => Beyond::Exit(exit.at),
                None if material.sheet_loss.is_none() || pairing.leads_into_wall(entry) => {
                    Beyond::TooThick
                }
                _ => Beyond::Sheet,
            }
        })
    }

    /// Reports the exits from the walls that have ended, except those that continue in another part. That is known only
    /// once the game has answered for every part that begins here. So the exits are found last, and moved to before
    /// those impacts.
    fn report_exits(&mut self, bullet: &mut Projectile<W::Id, T>, junction: &mut Junction<W::Id>) {
        while !junction.left.is_empty() {
            let (Left { mut wall, exit, ahead }, before) =
                (junction.left.remove(0), self.events.len());
            let mut others = junction.left.iter_mut().map(|left| &mut left.wall);
            if let Some(heir) = others.find(|other| other.is_like(&wall)) {
                heir.thickness = heir.thickness.max(wall.thickness);
            } else {
                if !self.cache.walls.iter().any(|other| self.are_one(&wall, other, bullet.time)) {
                    let loss = (ahead * f64::from(wall.loss_per_metre))
                        .min(self.speed_in(bullet, junction.id));
                    bullet.kinematics.velocity -= junction.line.delta * loss;
                    wall.thickness += ahead as f32;
                }
                let hit = exit.hit(junction.id, &junction.line);
                self.leave(bullet, &wall, Hit { normal: -exit.normal.as_vec3(), ..hit });
            }
            if junction.older > 0 && self.events.len() > before {
                self.events[junction.first_event..].rotate_right(1);
                junction.first_event += 1;
            }
            junction.older = junction.older.saturating_sub(1);
        }
    }

    /// Reports the exit from a wall that has ended, unless the bullet is in another part of it.
    pub fn leave(&mut self, bullet: &Projectile<W::Id, T>, wall: &Wall, exit: Hit<W::Id>) {
        match self.cache.walls.iter().position(|other| self.are_one(wall, other, bullet.time)) {
            Some(heir) => {
                self.cache.walls[heir].thickness =
                    self.cache.walls[heir].thickness.max(wall.thickness)
            }
            None => self.emit_exit(bullet, exit, wall.thickness),
        }
    }

    pub fn emit_exit(&mut self, bullet: &Projectile<W::Id, T>, exit: Hit<W::Id>, thickness: f32) {
        let hit = Hit { fraction: self.clock.reported(bullet.time), face: Face::Back, ..exit };
        let (velocity, thickness) = (bullet.kinematics.velocity.as_vec3(), thickness.max(0.0));
        self.emit(bullet, bullet.time, Happening::Exit { hit, velocity, thickness });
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
