//! A server's question: who may be told about whom.

use alloc::vec::Vec;

use super::ledger::Ledger;
use super::links::Links;
use super::pair::Pair;
use super::player::Player;
use super::role::Role;
use super::seat::{Seat, Stance, TIERS};
use super::walls::{Notes, Walls, WorldWalls};
use crate::base::check;
use crate::base::error::Result;
use crate::vision::Occluder;
use crate::world::ShapeWorld;

/// The budget is for at least so many pairs, so that a small game has all its answers in its first step.
const LEAST_PAIRS: usize = 64 * 64;

/// A patch has a few dozen edges, and so many links are kept for each pair.
const LINKS_PER_PAIR: usize = 64;

/// Decides which players a server may leave out of each client's updates, so that a wallhack has nothing to show.
///
/// A player is left out only with a proof that no part of them can be seen for as long as the viewer's latency,
/// wherever the two go at top speed. So nobody pops in. Proofs are kept from step to step, for as long as the players
/// and the walls allow.
///
/// ```
/// use hitsense::vision::{Occluder, Player, Relevance};
/// use hitsense::{Aabb, Pose, SharedShape, Vec3};
///
/// // A wall across the x axis, which ends at z = 4.
/// let level = [(Pose::IDENTITY, SharedShape::cuboid(0.1, 9.0, 4.0))];
/// let player = |who, x, z| {
///     let body = Aabb::from_half_extents(Vec3::new(x, 0.9, z), Vec3::new(0.3, 0.9, 0.3));
///     Player::new(who, Vec3::new(x, 1.6, z), body, 6.0, 0.1)
/// };
/// let players = [player("ada", -1.0, 3.8), player("bo", 5.0, -3.0), player("cy", 1.0, 3.6)];
///
/// let mut relevance = Relevance::new();
/// relevance.step(&level, &players, |_| Occluder::Opaque)?;
/// // Cy is out of sight too, but either could be round the corner before the next update arrives.
/// assert!(relevance.told("ada").eq(["cy"]));
/// # Ok::<(), hitsense::Error>(())
/// ```
#[doc(alias(
    "wallhack",
    "fog_of_war",
    "interest_management",
    "IsNetRelevantFor",
    "CheckObjectVisibility"
))]
#[derive(Clone, Debug)]
pub struct Relevance<Id, Who> {
    /// Who is in each seat. A player keeps theirs from step to step, and so their proofs.
    occupants: Vec<Option<Who>>,
    seats: Vec<Seat>,
    /// By the viewer's seat, and then the target's.
    pairs: Vec<Vec<Pair>>,
    ledger: Ledger<Id>,
    notes: Notes<Id>,
    rays_per_pair: u32,
    /// The seat whose pairs come first, which is where the budget last ran out.
    first: usize,
}

impl<Id: Copy + Eq, Who: Copy + Eq> Default for Relevance<Id, Who> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Id: Copy + Eq, Who: Copy + Eq> Relevance<Id, Who> {
    /// One that hides nobody until its first step.
    pub const fn new() -> Self {
        Self {
            occupants: Vec::new(),
            seats: Vec::new(),
            pairs: Vec::new(),
            ledger: Ledger::new(),
            notes: Notes { used: Vec::new(), links: Links::new() },
            rays_per_pair: 40,
            first: 0,
        }
    }

    /// Bounds a step's search for proofs to about the time of so many rays for each pair, counting at least 64
    /// players. It is 40 by default. A pair that is put off is visible until a later step, and none starves.
    #[must_use]
    pub fn rays_per_pair(self, rays_per_pair: u32) -> Self {
        Self { rays_per_pair, ..self }
    }

    /// Works out who may see whom, with the world as it ends the step. A collider that moves in the step hides
    /// nothing. `occluder` must be pure, and means what it does for [`is_hidden`](super::is_hidden).
    ///
    /// # Errors
    /// If a player is not valid or is there twice, or there are more pairs than the
    /// [limit](crate::limits::MAX_PAIRS). The answers are then still those of the last step.
    pub fn step<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        world: &W,
        players: &[Player<Who>],
        occluder: impl Fn(Id) -> Occluder<Who>,
    ) -> Result<()> {
        check::pairs_of(
            "the number of pairs of players",
            players.len().saturating_mul(players.len()),
        )?;
        for (index, player) in players.iter().enumerate() {
            let is_new = players[..index].iter().all(|other| other.who != player.who);
            check::that(
                is_new,
                "the index of a repeated player",
                index as f64,
                "that of a player who is there once",
            )?;
            player.stance()?;
        }
        let role = &|id| {
            let role = Role::of(world, id, occluder(id), |who| {
                players.iter().any(|player| player.who == who)
            });
            // A client draws a moving door where it was or will be, and not where the server has it.
            let is_still = || world.collider(id).is_some_and(|collider| collider.motion.is_still());
            if role == Role::Clear || is_still() { role } else { Role::Clear }
        };
        self.seat(players);
        self.ledger.audit(world, role);
        self.notes.links.begin_step(LINKS_PER_PAIR * LEAST_PAIRS.min(players.len().pow(2)));

        let longest = players.iter().map(|player| f64::from(player.latency)).fold(0.0, f64::max);
        let mut tiers = [None; TIERS];
        for player in players {
            let (tier, seconds) = tier_of(player.latency.into(), longest);
            tiers[tier] = Some(seconds);
        }
        let mut walls = WorldWalls::new(world, role, Role::Wall, Some(&mut self.notes));
        for player in players {
            if let (Some(index), Ok(stance)) =
                (seat_of(&self.occupants, player.who), player.stance())
            {
                self.seats[index].update(
                    stance,
                    &tiers,
                    &mut walls,
                    &mut self.ledger,
                    index as u64,
                );
            }
        }
        let budget = u64::from(self.rays_per_pair) * LEAST_PAIRS.max(players.len().pow(2)) as u64;
        self.judge_pairs(world, role, longest, budget);
        Ok(())
    }

    /// Whether `viewer` must be told about `target`. It is true of anyone who was not in the last step.
    pub fn may_see(&self, viewer: Who, target: Who) -> bool {
        let seats = seat_of(&self.occupants, viewer).zip(seat_of(&self.occupants, target));
        seats.is_none_or(|(viewer, target)| !self.pairs[viewer][target].is_hidden)
    }

    /// The other players of the last step whom `viewer` must be told about.
    pub fn told(&self, viewer: Who) -> impl Iterator<Item = Who> {
        let row = seat_of(&self.occupants, viewer).map(|seat| &self.pairs[seat]);
        self.occupants.iter().enumerate().filter_map(move |(seat, who)| {
            who.filter(|&who| who != viewer && row.is_none_or(|row| !row[seat].is_hidden))
        })
    }

    /// Frees the seats of those who have left, and finds one for each newcomer.
    fn seat(&mut self, players: &[Player<Who>]) {
        for (occupant, seat) in self.occupants.iter_mut().zip(&mut self.seats) {
            if occupant.take_if(|who| players.iter().all(|player| player.who != *who)).is_some() {
                *seat = Seat::default();
            }
        }
        for player in players {
            if seat_of(&self.occupants, player.who).is_none() {
                match self.occupants.iter_mut().find(|occupant| occupant.is_none()) {
                    Some(free) => *free = Some(player.who),
                    None => self.occupants.push(Some(player.who)),
                }
            }
        }
        let count = self.occupants.len();
        self.seats.resize_with(count, Seat::default);
        self.pairs.resize_with(count, Vec::new);
        self.pairs.iter_mut().for_each(|row| row.resize_with(count, Pair::default));
    }

    /// Keeps each proof that still holds, and looks for new ones until the budget runs out.
    fn judge_pairs<W: ShapeWorld<Id = Id> + ?Sized>(
        &mut self,
        world: &W,
        role: &dyn Fn(Id) -> Role,
        longest: f64,
        budget: u64,
    ) {
        let (count, now) = (self.seats.len(), self.ledger.now());
        let mut walls = WorldWalls::new(world, role, Role::Screen, Some(&mut self.notes));
        for viewer in (self.first..count).chain(0..self.first) {
            if walls.budget().spent < budget {
                self.first = viewer;
            }
            let (eye, Stance { latency, team, .. }) =
                (self.seats[viewer].eye(), self.seats[viewer].stance);
            let (tier, _) = tier_of(latency, longest);
            for (target, (pair, seat)) in self.pairs[viewer].iter_mut().zip(&self.seats).enumerate()
            {
                let is_friend = target == viewer || (team.is_some() && team == seat.stance.team);
                if is_friend || self.occupants[viewer].is_none() || self.occupants[target].is_none()
                {
                    pair.drop_proof();
                    continue;
                }
                if !pair.is_hidden && now < pair.due && eye.has_walked && !seat.has_jumped() {
                    continue;
                }
                let ends = [eye, seat.body(latency, tier)];
                if pair.is_hidden
                    && self.ledger.upholds(&pair.basis, pair.due)
                    && pair.still_holds(&ends)
                {
                    continue;
                }
                if walls.budget().spent >= budget {
                    pair.drop_proof();
                    continue;
                }
                pair.prove(&mut walls, &ends, now, (viewer * (count + 1) + target) as u64);
                if pair.is_hidden {
                    pair.basis = self.ledger.commit(&walls);
                }
            }
        }
    }
}

fn seat_of<Who: Copy + Eq>(occupants: &[Option<Who>], who: Who) -> Option<usize> {
    occupants.iter().position(|&occupant| occupant == Some(who))
}

/// The tier with the fewest seconds that are enough for `latency`, and those seconds.
fn tier_of(latency: f64, longest: f64) -> (usize, f64) {
    let tiers = (1..TIERS).rev().map(|tier| (tier, longest / f64::from(1 << tier)));
    tiers.into_iter().find(|&(_, seconds)| latency <= seconds).unwrap_or((0, longest))
}
