//! The pairs that are in view in a step, and the looks that the budget allows them.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::mem;

use glam::DVec3;

use super::CrowdSettings;
use super::roster::{Order, Roster};
use super::table::{PairEntry, PairStates, PairTable, Turn};
use crate::base::error::Result;
use crate::base::tolerance::SEAM;
use crate::bvh::node::Aabb3A;
use crate::bvh::pairs::PairFinder;
use crate::geometry::aabb::DAabb;
use crate::vision::look::{Observer, SightLine};
use crate::vision::occlusion::{Occluder, Tracer};
use crate::vision::sight::{ScoreSum, Sight};
use crate::vision::target::{MAX_POINTS, Target};
use crate::world::{BATCH, RayWorld};

/// A pair with a point in a zone.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    looker: u32,
    target: u32,
    entry: u32,
    distance: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Looks<Who> {
    finder: PairFinder,
    targets: Order<Who>,
    /// A ball around each of those, by its centre and radius.
    balls: Vec<(DVec3, f64)>,
    /// The table's list for the next step, or its last one.
    entries: Vec<PairEntry<Who>>,
    /// In the order of their pairs.
    candidates: Vec<Candidate>,
    /// The bits of each one's claim, and its place.
    claims: Vec<(u64, Reverse<u32>)>,
    /// Those being looked at.
    chosen: Vec<Candidate>,
    /// The score of each, unless a line has been left unfinished.
    sums: Vec<Option<ScoreSum>>,
    /// Their lines, each with its place in `chosen`.
    lines: Vec<(SightLine, u32)>,
}

type Parties<'a, Who> = (&'a Roster<Who>, &'a [Observer<'a, Who>], &'a [Target<'a, Who>]);

impl<Who: Copy + Ord> Looks<Who> {
    pub fn new() -> Self {
        Self {
            finder: PairFinder::default(),
            targets: Order(Vec::new()),
            balls: Vec::new(),
            entries: Vec::new(),
            candidates: Vec::new(),
            claims: Vec::new(),
            chosen: Vec::new(),
            sums: Vec::new(),
            lines: Vec::new(),
        }
    }

    pub fn admit(&mut self, targets: &[Target<Who>]) -> Result<()> {
        targets.iter().try_for_each(Target::validate)?;
        self.targets.sort(targets, |target| target.who)
    }

    /// Lists the pairs with a point in a zone, and merges them with those that are remembered.
    pub fn find_candidates(
        &mut self,
        roster: &Roster<Who>,
        observers: &[Observer<Who>],
        targets: &[Target<Who>],
        table: &mut PairTable<Who>,
    ) -> Result<()> {
        let Self { finder, targets: Order(order), balls, entries: merged, candidates, .. } = self;
        let reaches = roster.lookers.iter().map(|looker| {
            let (eye, vision) = (looker.transform.origin, observers[looker.place].vision);
            Aabb3A::of(
                &DAabb::between(eye, eye).padded(vision.reach.min(DAabb::FAR) + SEAM).to_aabb(),
            )
        });
        let bodies = order.iter().map(|&(_, place)| {
            let points = targets[place as usize].points.iter().map(|point| point.position);
            points.fold(Aabb3A::EMPTY, |all, point| all.merged(&Aabb3A::new(point, point)))
        });
        balls.clear();
        balls.extend(bodies.clone().map(|body| {
            let [min, max] = [body.min, body.max].map(|corner| corner.as_dvec3());
            (min.midpoint(max), min.distance(max) * 0.5)
        }));
        // Both lists are in order, so the pairs are too.
        let mut in_reach = finder.between(reaches, bodies)?.peekable();

        let (states, mut old) = (&mut table.states, table.entries.iter().peekable());
        let mut lookers = roster.lookers.iter().enumerate();
        merged.clear();
        candidates.clear();
        for (&(who, _), &turn) in roster.order.0.iter().zip(&roster.turns) {
            if let Some((index, looker)) = (turn == Turn::Looking).then(|| lookers.next()).flatten()
            {
                let observer = &observers[looker.place];
                while let Some((_, rank)) = in_reach.next_if(|pair| pair.0 == index) {
                    let (center, radius) = balls[rank];
                    if !observer.vision.may_cover(looker.transform.local_point(center), radius) {
                        continue;
                    }
                    let (place, target) = (order[rank].1, &targets[order[rank].1 as usize]);
                    let pair = (who, target.who);
                    while let Some(entry) = old.next_if(|entry| entry.pair < pair) {
                        pass_over(entry, (who, turn), states, merged);
                    }
                    let known = old.peek().filter(|entry| entry.pair == pair);
                    let was_seen = known.is_some_and(|entry| states.of(entry).sight.seen);
                    let in_zone = target.points.iter().any(|point| {
                        observer.vision.covers(
                            looker.transform.local_point(point.position.as_dvec3()),
                            was_seen,
                        )
                    });
                    if let Some(distance) =
                        in_zone.then(|| observer.distance_in_reach(target)).flatten()
                    {
                        let entry = old.next_if(|entry| entry.pair == pair).copied();
                        let mut entry = entry.unwrap_or_else(|| states.open(pair));
                        // Until it gets its look.
                        (entry.turn, entry.waited) =
                            (Turn::Waiting, entry.waited.saturating_add(1));
                        let (looker, at) = (index as u32, merged.len() as u32);
                        candidates.push(Candidate { looker, target: place, entry: at, distance });
                        merged.push(entry);
                    }
                }
            }
            while let Some(entry) = old.next_if(|entry| entry.pair.0 <= who) {
                pass_over(entry, (who, turn), states, merged);
            }
        }
        old.for_each(|entry| states.close(entry));
        mem::swap(&mut table.entries, merged);
        Ok(())
    }

    /// Looks at the candidates in the order of their claims, for as long as the budget lasts.
    pub fn look<W: RayWorld + ?Sized>(
        &mut self,
        world: &W,
        parties: Parties<Who>,
        occluder: &impl Fn(W::Id) -> Occluder<Who>,
        settings: &CrowdSettings,
        table: &mut PairTable<Who>,
    ) {
        let is_limited = settings.max_rays.is_some();
        // A pair's claim is its wait over its distance. The added metre keeps that finite.
        let claim = |candidate: &Candidate| {
            f64::from(table.entries[candidate.entry as usize].waited) / (candidate.distance + 1.0)
        };
        self.claims.clear();
        if is_limited {
            // Batches differ from step to step, so room is made for the largest.
            self.chosen.reserve(BATCH.saturating_sub(self.chosen.len()));
            self.sums.reserve(BATCH.saturating_sub(self.sums.len()));
            self.lines.reserve((BATCH + MAX_POINTS).saturating_sub(self.lines.len()));
            let claims = self.candidates.iter().map(|candidate| claim(candidate).to_bits());
            self.claims.extend(claims.zip((0..).map(Reverse)));
        }
        let (mut heap, mut in_order) =
            (BinaryHeap::from(mem::take(&mut self.claims)), 0..self.candidates.len() as u32);
        let pop =
            || if is_limited { heap.pop().map(|(_, place)| place.0) } else { in_order.next() };
        let mut queue = core::iter::from_fn(pop).peekable();

        let mut rays_left = settings.max_rays.unwrap_or(usize::MAX);
        // The strongest claim is met whatever it takes, so that a pair in thick smoke does not starve.
        let mut is_first = is_limited;
        loop {
            // Half is kept for rays through smoke, so that few lines are begun and not finished.
            let batch = if is_first {
                0
            } else {
                (rays_left / 2).min(if is_limited { BATCH } else { usize::MAX })
            };
            let most = if is_first { usize::MAX } else { rays_left };
            self.chosen.clear();
            self.lines.clear();
            // Stopping at the first that does not fit keeps smaller ones from starving it.
            while let Some(&next) = queue.peek() {
                let room = if self.chosen.is_empty() { most } else { batch };
                if !self.choose(self.candidates[next as usize], parties, table, room) {
                    break;
                }
                queue.next();
            }
            if self.chosen.is_empty() {
                break;
            }
            let begun = self.lines.len();
            let spare = if mem::take(&mut is_first) { usize::MAX } else { rays_left - begun };
            let mut tracer = Tracer { spare, ..Tracer::new(world, occluder) };
            self.trace(&mut tracer, parties, table);
            rays_left = rays_left.saturating_sub(begun + (spare - tracer.spare));
        }
        self.claims = heap.into_vec();
    }

    /// Adds a candidate and its lines, unless there would then be more lines than `room`.
    #[inline]
    fn choose(
        &mut self,
        candidate: Candidate,
        (roster, observers, targets): Parties<Who>,
        table: &PairTable<Who>,
        room: usize,
    ) -> bool {
        let (looker, before) = (&roster.lookers[candidate.looker as usize], self.lines.len());
        let was_seen = table.state(&table.entries[candidate.entry as usize]).sight.seen;
        let lines = observers[looker.place].lines(
            &looker.transform,
            &targets[candidate.target as usize],
            was_seen,
        );
        self.lines.extend(lines.map(|line| (line, self.chosen.len() as u32)));
        let fits = self.lines.len() <= room;
        if fits {
            self.chosen.push(candidate);
        } else {
            self.lines.truncate(before);
        }
        fits
    }

    fn trace<W: RayWorld + ?Sized>(
        &mut self,
        tracer: &mut Tracer<W, impl Fn(W::Id) -> Occluder<Who>>,
        (roster, observers, targets): Parties<Who>,
        table: &mut PairTable<Who>,
    ) {
        let pair_of = |candidate: &Candidate| {
            (
                &observers[roster.lookers[candidate.looker as usize].place],
                &targets[candidate.target as usize],
            )
        };
        let Self { chosen, sums, lines, .. } = self;
        sums.clear();
        sums.resize(chosen.len(), Some(ScoreSum::default()));
        let lines = lines.iter().map(|tag @ (line, place)| {
            let (observer, target) = pair_of(&chosen[*place as usize]);
            (observer.line_to(target, line), tag)
        });
        tracer.trace(lines, |&(line, place), clarity| match (&mut sums[place as usize], clarity) {
            (Some(sum), Some(clarity)) => {
                line.add_to(sum, pair_of(&chosen[place as usize]).1, clarity)
            }
            (sum, _) => *sum = None,
        });
        for (candidate, sum) in chosen.iter().zip(sums) {
            let (Some(sum), (observer, target)) = (sum, pair_of(candidate)) else { continue };
            let entry = &mut table.entries[candidate.entry as usize];
            let (state, sight) =
                (table.states.of(entry), sum.finish(target, observer.vision.settings()));
            if state.sight.seen && sight.seen {
                state.awareness.catch_up(state.sight.rate.min(sight.rate));
            }
            (state.sight, entry.waited, entry.turn) = (sight, 0, Turn::Looking);
        }
    }
}

/// Carries over a pair that is not in view, given the first observer from its own on and their turn.
#[inline(always)]
fn pass_over<Who: Copy + Eq>(
    entry: &PairEntry<Who>,
    (observer, turn): (Who, Turn),
    states: &mut PairStates,
    merged: &mut Vec<PairEntry<Who>>,
) {
    if entry.pair.0 != observer {
        return states.close(entry);
    }
    let mut entry = *entry;
    if turn != Turn::Waiting {
        let state = states.of(&entry);
        if state.awareness.is_blank() {
            return states.close(&entry);
        }
        (state.sight, entry.waited) = (Sight::UNSEEN, 0);
    }
    entry.turn = turn;
    merged.push(entry);
}
