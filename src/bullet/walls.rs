//! Begins and ends the walls that a bullet pierces. Parts that touch and have the same answer are one wall, with one
//! impact and one exit, and so are an owner's hitboxes.

use core::ops::ControlFlow;

use super::event::Happening;
use super::junction::{Junction, Left};
use super::notes::Wall;
use super::response::Material;
use super::simulation::{Projectile, Simulation};
use crate::geometry::clip::{Crossing, Pairing, Segment, Stretch};
use crate::geometry::hit::{Face, Hit};
use crate::world::ShapeWorld;

/// What lies behind a surface that is pierced.
enum Beyond {
    /// A wall, whose exit is this far along the line.
    Exit(f64),
    Sheet,
    TooThick,
}

impl<W: ShapeWorld + ?Sized, T: Clone> Simulation<'_, W, T> {
    /// Ends the wall that `crossing` leads out of, if there is one whose exit is expected `within` so many metres.
    pub fn end_wall(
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
        junction.toll.end(crossing.at, &wall);
        junction.left.push(Left { wall, exit: *crossing, is_solid: true });
        true
    }

    /// Whether a part with this answer continues what the bullet is already in, and so is no new impact. `is_passing`
    /// is whether the bullet is in a solid part that it was told to pass.
    pub fn continues(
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
    pub fn pierce(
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
                wall.thickness = so_far.unwrap_or(-entry.at.max(0.0) as f32);
                junction.toll.begin(entry.at, &wall);
                self.cache.walls.push(Wall { remaining: at.max(0.0) as f32, ..wall });
            }
            Beyond::Sheet => {
                let speed = self.speed_in(bullet, junction.id);
                let loss = material.sheet_loss.map(f64::from).filter(|&loss| loss < speed)?;
                bullet.kinematics.velocity -= junction.line.delta * loss;
                junction.left.push(Left { wall, exit: *entry, is_solid: false });
            }
            Beyond::TooThick => return None,
        }
        Some(())
    }

    /// The bullet's speed as a collider sees it.
    pub fn speed_in(&self, bullet: &Projectile<W::Id, T>, id: W::Id) -> f64 {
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
    pub fn report_exits(
        &mut self,
        bullet: &mut Projectile<W::Id, T>,
        junction: &mut Junction<W::Id>,
    ) {
        while !junction.left.is_empty() {
            let (Left { mut wall, exit, is_solid }, before) =
                (junction.left.remove(0), self.events.len());
            if let Some(heir) = junction.left.iter_mut().find(|other| other.wall.is_like(&wall)) {
                // The two are one wall, which ends at the farther exit.
                heir.wall.thickness = heir.wall.thickness.max(wall.thickness);
                if exit.at > heir.exit.at {
                    (heir.exit, heir.is_solid) = (exit, is_solid);
                }
            } else {
                let speed = self.speed_in(bullet, junction.id);
                bullet.kinematics.velocity -=
                    junction.line.delta * junction.toll.pay_to(exit.at, speed);
                if is_solid
                    && !self.cache.walls.iter().any(|other| self.are_one(&wall, other, bullet.time))
                {
                    wall.thickness += exit.at.max(0.0) as f32;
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
