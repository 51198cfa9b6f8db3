//! The rules of piercing, worked out in `f64` for slabs that lie across the X axis of their own frame.

use super::flight::{Flight, Mark};
use hitsense::bullet::Material;
use oracle::DVec3;

/// Metres. The crate's stated accuracy, square to a surface.
const ACCURACY: f64 = 1e-3;
/// Metres. Rounding may move a face this far, which is four steps of an `f32` at 1 km.
const FACE_ERROR: f64 = 2.5e-4;
/// Metres. A gap of about half a millimetre or less may count as touching.
const NARROW: f64 = 7e-4;
/// Metres a second. This is the rounding of two poses at 1 km, over a step of 1/144 s.
const SPEED_ERROR: f64 = 0.02;
/// Radians. The path among turning slabs is integrated in steps of this much turn.
const TURN_STEP: f64 = 5e-4;
/// Metres. Every slab reaches at least this far from the X axis, along Y and along Z.
pub const HALF_WIDTH: f64 = 4.0;

/// A part of a collider, which the round's centre is in from one X to another.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub collider: usize,
    pub id: u32,
    pub from: f64,
    pub to: f64,
    pub material: Material,
}

impl Part {
    fn loss(&self) -> f64 {
        self.material.loss_per_metre.into()
    }
}

/// A shot at some parts, in their frame.
#[derive(Clone, Debug)]
pub struct Problem {
    /// They are sorted by `from`.
    pub parts: Vec<Part>,
    pub origin: DVec3,
    pub velocity: DVec3,
    pub radius: f64,
    /// The frame turns at so many radians a second about `pivot`, which moves steadily.
    pub spin: DVec3,
    pub pivot: DVec3,
    /// Metres a second. The crate is given poses in `f32`, which make the frame's velocity this far off.
    pub drift_error: f64,
}

/// The round's centre at one moment, with how far the rules and rounding leave it open.
#[derive(Clone, Copy, Debug, Default)]
struct State {
    point: DVec3,
    heading: DVec3,
    speed: f64,
    seconds: f64,
    travelled: f64,
    /// The loss for each metre of the stretch that ends here.
    loss: f64,
    place_doubt: f64,
    speed_doubt: f64,
    /// What the frame's turning has added to the velocity in walls. A round that goes straight through
    /// a wall in the wall's frame has none of it, and one that coasts has it all. The rules allow both.
    bend: f64,
}

impl State {
    /// How far a point of the path may be from this one, in metres.
    fn slack(&self) -> f64 {
        (ACCURACY + self.place_doubt) / self.heading.x
    }

    /// How far `point` is from the path, between here and `back` metres of X earlier.
    fn distance(&self, point: DVec3, back: f64) -> f64 {
        let along = (point - self.point).dot(self.heading).clamp(-back / self.heading.x, 0.0);
        point.distance(self.point + self.heading * along)
    }
}

/// The round at its muzzle, at each face that it reaches, and where its speed runs out if it does.
struct Track(Vec<State>);

impl Track {
    fn at(&self, x: f64) -> Option<&State> {
        self.0.iter().find(|state| state.point.x == x)
    }

    /// The state nearest to `x` in which the round still moves. As it stops, the least kick turns its heading.
    fn moving_near(&self, x: f64) -> &State {
        let gap = |state: &State| (state.point.x - x).abs();
        let moving = self.0.iter().filter(|state| state.speed > 0.0);
        moving.min_by(|one, other| gap(one).total_cmp(&gap(other))).unwrap()
    }

    fn last(&self) -> &State {
        self.0.last().unwrap()
    }

    /// The least and the most time to a state. The rules do not say whether a face at which the loss
    /// stays the same begins a new stretch, and more stretches take longer.
    fn seconds_to(&self, end: &State) -> [f64; 2] {
        let (mut least, mut doubt, mut start) = (0.0, 0.0, &self.0[0]);
        let states = Vec::from_iter(self.0[1..].iter().filter(|at| at.seconds <= end.seconds));
        let is_wide = |(before, at): &(&State, &&State)| at.point.x - before.point.x > NARROW;
        let wide = Vec::from_iter(self.0.iter().zip(&states).filter(is_wide).map(|(_, at)| *at));
        let ends = wide.chunk_by(|one, other| one.loss == other.loss).map(|run| run[run.len() - 1]);
        for at in ends.chain([end]) {
            least += 2.0 * (at.travelled - start.travelled) / (start.speed + at.speed).max(1e-9);
            start = at;
        }
        for (before, at) in self.0.iter().zip(states) {
            let mean = before.speed.midpoint(at.speed);
            doubt += (at.slack() + (at.seconds - before.seconds) * at.speed_doubt) / mean;
        }
        [least - doubt, end.seconds + doubt]
    }
}

/// Parts of one collider and one material that touch or overlap.
#[derive(Clone, Debug, PartialEq)]
struct Wall {
    /// Indices into [`Problem::parts`].
    parts: Vec<usize>,
    from: f64,
    to: f64,
}

/// One way in which the rules let a shot go.
#[derive(Debug)]
struct Outcome {
    walls: Vec<Wall>,
    /// Where it lodges, or where it leaves the last part.
    end: State,
    is_lodged: bool,
    /// The part at whose entry it lodges, for making a wall too thick.
    too_thick: Option<usize>,
}

/// All that the rules say about a shot.
pub struct Answer<'a> {
    problem: &'a Problem,
    track: Track,
    outcomes: Vec<Outcome>,
}

impl Problem {
    /// The answer, or `None` if it hangs on less than the crate's accuracy.
    pub fn solve(&self) -> Option<Answer<'_>> {
        let track = self.track()?;
        let mut readings = Vec::from_iter((0..1 << 4).map(|closed| self.walls(closed)));
        readings.dedup();
        let outcomes = readings.into_iter().map(|walls| self.outcome(&track, walls));
        Some(Answer { problem: self, outcomes: outcomes.collect::<Option<_>>()?, track })
    }

    /// Each collider takes the toll of its hardest part there.
    fn loss_at(&self, x: f64) -> f64 {
        let mut tolls = vec![0.0_f64; self.parts.len()];
        for part in self.parts.iter().filter(|part| part.from < x && x < part.to) {
            tolls[part.collider] = tolls[part.collider].max(part.loss());
        }
        tolls.iter().sum()
    }

    /// Follows the round as if no wall were too thick.
    fn track(&self) -> Option<Track> {
        let mut faces = Vec::from_iter(self.parts.iter().flat_map(|part| [part.from, part.to]));
        faces.sort_by(f64::total_cmp);
        faces.dedup();
        let hardest = self.parts.iter().map(Part::loss).fold(0.0, f64::max);
        let (heading, speed) = self.velocity.normalize_and_length();
        let speed_doubt = SPEED_ERROR + speed * 1e-5;
        let mut now = State { point: self.origin, heading, speed, speed_doubt, ..State::default() };
        let mut states = vec![now];
        for face in faces {
            let (width, loss) = (face - now.point.x, self.loss_at(face.midpoint(now.point.x)));
            now = self.cross(now, face, loss)?;
            if now.speed == 0.0 {
                now.place_doubt += now.speed_doubt / loss;
                states.push(now);
                return (face - now.point.x > now.slack()).then_some(Track(states));
            }
            // Rounding may put the front of the next part before this face.
            let is_here =
                |part: &&Part| (face..=face + FACE_ERROR).contains(&part.from) || part.to == face;
            let here = self.parts.iter().filter(is_here);
            let error = FACE_ERROR + now.place_doubt;
            let gap = if width < NARROW { width * hardest } else { 0.0 };
            now.speed_doubt += (here.map(Part::loss).sum::<f64>() * error + gap) / now.heading.x;
            let is_within = now.point.with_x(0.0).abs().max_element() < HALF_WIDTH - 0.2;
            (is_within && now.speed > now.speed_doubt + now.bend).then_some(())?;
            states.push(now);
        }
        self.gets_away(&now).then_some(Track(states))
    }

    /// Crosses one stretch at the steady deceleration that costs `loss` for each metre of it.
    fn cross(&self, start: State, face: f64, loss: f64) -> Option<State> {
        let mut length = (face - start.point.x) / start.heading.x;
        let mut end = start;
        // A straight path is solved in one round. A curved one learns its length from the round before.
        for _ in 0..if self.spin == DVec3::ZERO || loss == 0.0 { 1 } else { 3 } {
            let mean_speed = start.speed - (loss * length).min(start.speed) / 2.0;
            end = self.slow(State { loss, ..start }, face, loss * mean_speed)?;
            length = if end.speed == 0.0 { f64::INFINITY } else { end.travelled - start.travelled };
        }
        // Those rounds do not converge for a round that only just gets through.
        let error = start.speed - loss * (end.travelled - start.travelled) - end.speed;
        (loss == 0.0 || end.speed == 0.0 || error.abs() <= end.speed_doubt).then_some(end)
    }

    /// Moves to `face` or to a stop. Each straight piece is followed by the kick of the Coriolis and
    /// centrifugal accelerations, and without spin there is only one piece.
    fn slow(&self, mut now: State, face: f64, deceleration: f64) -> Option<State> {
        loop {
            (now.heading.x > 0.2).then_some(())?;
            let ahead = (face - now.point.x) / now.heading.x;
            let left = now.speed.powi(2) - 2.0 * deceleration * ahead;
            let whole = if left > 0.0 {
                2.0 * ahead / (now.speed + left.sqrt())
            } else {
                now.speed / deceleration
            };
            let seconds = whole.min(TURN_STEP / self.spin.length());
            let length = (now.speed - deceleration * seconds / 2.0) * seconds;
            let coriolis = -2.0 * self.spin.cross(now.heading) * length;
            let centrifugal = -self.spin.cross(self.spin.cross(now.point - self.pivot)) * seconds;
            if now.loss > 0.0 {
                now.bend += coriolis.length() + centrifugal.length();
                now.speed_doubt += centrifugal.length();
            } else {
                // Over a long flight, kicks that came only at the ends of the pieces would be millimetres off.
                now.point += (coriolis + centrifugal) * (seconds / 2.0);
            }
            now.point += now.heading * length;
            // A wall hands that error on to the round, by the share of its speed that it takes.
            let slowed = 1.0 - now.speed / self.velocity.length();
            now.place_doubt += (now.bend + self.drift_error * slowed.max(0.0)) * seconds;
            now.seconds += seconds;
            now.travelled += length;
            if seconds == whole && left <= 0.0 {
                return Some(State { speed: 0.0, ..now });
            }
            let velocity = now.heading * (now.speed - deceleration * seconds);
            (now.heading, now.speed) = (velocity + coriolis + centrifugal).normalize_and_length();
            if seconds == whole {
                return Some(State { point: now.point.with_x(face), ..now });
            }
        }
    }

    /// Whether turning slabs keep clear of a round that has left them, for the longest step.
    fn gets_away(&self, exit: &State) -> bool {
        let arm = exit.point - self.pivot;
        let velocity = exit.heading * exit.speed + self.spin.cross(arm);
        (1..=12).all(|index| {
            let seconds = f64::from(index) * 0.005;
            let back = oracle::DQuat::from_scaled_axis(-self.spin * seconds);
            (back * (arm + velocity * seconds) - arm).x > (exit.bend * seconds).min(0.1)
        })
    }

    /// Groups the parts. The bits of `closed` say which of the narrow gaps count as touching.
    fn walls(&self, mut closed: u32) -> Vec<Wall> {
        let mut walls = Vec::<Wall>::new();
        for (index, part) in self.parts.iter().enumerate() {
            let last = walls.iter_mut().rfind(|wall| {
                let first = &self.parts[wall.parts[0]];
                (first.collider, first.material) == (part.collider, part.material)
            });
            let joined = last.filter(|wall| {
                let gap = part.from - wall.to;
                let is_narrow = gap > 0.0 && gap < NARROW;
                let is_closed = is_narrow && closed & 1 == 1;
                closed >>= u32::from(is_narrow);
                gap <= 0.0 || is_closed
            });
            match joined {
                Some(wall) => {
                    wall.parts.push(index);
                    wall.to = wall.to.max(part.to);
                }
                None => walls.push(Wall { parts: vec![index], from: part.from, to: part.to }),
            }
        }
        walls
    }

    fn outcome(&self, track: &Track, walls: Vec<Wall>) -> Option<Outcome> {
        let end = *track.last();
        for (index, part) in self.parts.iter().enumerate() {
            if part.from > end.point.x + self.radius + end.slack() {
                break;
            }
            let wall = walls.iter().find(|wall| wall.parts.contains(&index)).unwrap();
            let entry = track.at(part.from).unwrap_or(&end);
            let length = (part.to - wall.from) / entry.heading.x;
            // A turning wall is longer or shorter as the path is taken at one moment or another.
            let turn = 3.0 * self.spin.length() * length / entry.speed.max(1e-9);
            let doubt = entry.slack() + length * turn.min(1.0) / entry.heading.x;
            let excess = length - f64::from(part.material.max_thickness);
            if excess > -doubt {
                // If only the rim gets to the part, the rules do not say which stops the round.
                (excess > doubt && entry.speed > 0.0).then_some(())?;
                let too_thick = Some(index);
                return Some(Outcome { walls, end: *entry, is_lodged: true, too_thick });
            }
        }
        Some(Outcome { walls, end, is_lodged: end.speed == 0.0, too_thick: None })
    }
}

impl Answer<'_> {
    /// Whether the flight is one that the rules allow. With `timed`, its times are judged too.
    pub fn judge(&self, flight: &Flight, timed: bool) -> Result<(), String> {
        let mut faults = Vec::new();
        for outcome in &self.outcomes {
            match self.compare(outcome, flight, timed) {
                Ok(()) => return Ok(()),
                Err(fault) => faults.push(format!("{fault}, for {outcome:?}")),
            }
        }
        Err(faults.swap_remove(0))
    }

    fn compare(&self, outcome: &Outcome, flight: &Flight, timed: bool) -> Result<(), String> {
        let (Problem { parts, radius, .. }, track) = (self.problem, &self.track);
        let Outcome { walls, end, is_lodged, too_thick } = outcome;
        let slack = end.slack();
        // Something at `x` must happen if the round surely gets there, and may if it nearly does.
        let due = |x: f64, early: f64, late: f64| {
            let past = if *is_lodged { end.point.x - x } else { f64::INFINITY };
            (past >= -slack - early).then_some(Due { x, is_sure: past > slack + late })
        };
        let on_time = |mark: &Mark, state: &State| {
            let [least, most] = track.seconds_to(state);
            !timed || (least..=most).contains(&mark.seconds)
        };
        // A thick round that meets too thick a wall may stop as soon as its rim does.
        let short = if too_thick.is_some() { *radius } else { 0.0 };
        let is_part = |index: usize, name| (parts[index].collider, parts[index].id) == name;

        let asks = parts.iter().map(|part| due(part.from, *radius, 0.0));
        pair("question", &flight.asked, asks, |&name, index| is_part(index, name))?;
        let is_known = |part: &Part| flight.asked.contains(&(part.collider, part.id));
        let stoppers = parts.iter().filter(|part| (part.from - end.point.x).abs() <= slack);
        if too_thick.is_some() && !stoppers.into_iter().any(is_known) {
            return Err("the game was not asked about the part that is too thick".into());
        }

        let entries = walls.iter().map(|wall| due(wall.from, *radius, 0.0));
        pair("impact", &flight.impacts, entries, |mark, index| {
            let wall = &walls[index];
            let entry = track.at(wall.from).unwrap_or(end);
            // The rim touches the face straight ahead of the centre along X.
            let near = track.moving_near(wall.from - radius);
            let rim = (wall.from - radius - near.point.x) / near.heading.x;
            let touch = (near.point + near.heading * rim).with_x(wall.from);
            // If the rim gets there while the round is in something, the touch may come later.
            // So it may if it touches another wall with the same front first.
            let mut earlier = walls.iter().filter(|old| *old != wall && old.from <= wall.from);
            let is_clear = earlier.all(|old| old.to < wall.from - radius - ACCURACY);
            let slide = if is_clear { 0.0 } else { radius * near.heading.with_x(0.0).length() };
            // That line is straight, and in a turning frame the Coriolis acceleration curves the path away from it.
            let curve = self.problem.spin.length() * rim * rim / near.speed.max(1.0);
            wall.parts.iter().any(|&part| is_part(part, (mark.collider, mark.part)))
                && (mark.point.x - wall.from).abs() <= ACCURACY
                && mark.point.distance(touch) <= entry.slack() + (slide + curve) / near.heading.x
        })?;

        let exits = walls.iter().map(|wall| due(wall.to, 0.0, short));
        pair("exit", &flight.exits, exits, |mark, index| {
            let wall = &walls[index];
            let (Some(entry), Some(exit)) = (track.at(wall.from), track.at(wall.to)) else {
                return false;
            };
            let turned = mark.velocity.distance(exit.heading * mark.velocity.length());
            mark.collider == parts[wall.parts[0]].collider
                && mark.point.distance(exit.point) <= exit.slack()
                && (mark.thickness - (exit.travelled - entry.travelled)).abs() <= exit.slack()
                && (mark.velocity.length() - exit.speed).abs() <= exit.speed_doubt
                && turned <= track.0[0].speed_doubt + exit.bend + exit.speed * self.turn_error()
                && on_time(mark, exit)
        })?;

        let holds = match &flight.lodged {
            Some(mark) => {
                *is_lodged && end.distance(mark.point, short) <= slack && on_time(mark, end)
            }
            None => !is_lodged && (flight.speed - end.speed).abs() <= end.speed_doubt,
        };
        holds.then_some(()).ok_or_else(|| "it ended wrongly".into())
    }

    /// Radians. A face that is off by the accuracy is met when the frame has turned this much more,
    /// and the integration is off by a step at most.
    fn turn_error(&self) -> f64 {
        let (spin, last) = (self.problem.spin.length(), self.track.last());
        let slowest = self.track.0.iter().map(|at| at.speed).rfind(|&speed| speed > 0.0).unwrap();
        if spin == 0.0 { 0.0 } else { TURN_STEP + 2.0 * spin * last.slack() / slowest }
    }
}

/// Something that the rules call for at one X.
#[derive(Clone, Copy)]
struct Due {
    x: f64,
    is_sure: bool,
}

/// Pairs what happened with what was due, one to one and in order of X. A tie may go either way.
fn pair<T: std::fmt::Debug>(
    noun: &str,
    happened: &[T],
    due: impl Iterator<Item = Option<Due>>,
    agrees: impl Fn(&T, usize) -> bool,
) -> Result<(), String> {
    let (mut open, mut reached) = (Vec::from_iter(due), f64::NEG_INFINITY);
    for each in happened {
        let fits = |&index: &usize| open[index].is_some() && agrees(each, index);
        let x = |index: &usize| open[*index].map_or(0.0, |due| due.x);
        let index = (0..open.len()).filter(fits).min_by(|one, other| x(one).total_cmp(&x(other)));
        let index = index.ok_or_else(|| format!("a wrong {noun}, {each:?}"))?;
        let x = open[index].take().unwrap().x;
        if x < reached - ACCURACY {
            return Err(format!("a late {noun}, {each:?}"));
        }
        reached = reached.max(x);
    }
    match open.iter().flatten().find(|due| due.is_sure) {
        Some(due) => Err(format!("no {noun} at {}", due.x)),
        None => Ok(()),
    }
}
