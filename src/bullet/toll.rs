//! What the walls of a [junction](super::junction) cost a bullet, by its place along its line.
//!
//! A junction may be millimetres long, but the bullet does not move while it is dealt with. So each exit is given the
//! speed that the bullet will have there. The bullet then goes on from where it is, in the walls that the junction has
//! left it in, and the difference from the true walls is settled in advance.

use core::ops::Range;

use smallvec::SmallVec;

use super::notes::Wall;

/// The largest share of its speed that a bullet is refunded. It keeps a refund only for the hair's breadth before a
/// wall, but before a very hard wall that would otherwise be a large burst of speed.
const MAX_REFUND: f64 = 0.01;

/// The walls of one collider or one owner, of which only the hardest counts at each place.
#[derive(Default)]
pub(super) struct Toll {
    /// Each wall's metres from the bullet, and its loss for each metre.
    walls: SmallVec<[(Range<f64>, f64); 4]>,
    /// The speed that has been taken off the bullet so far.
    paid: f64,
}

impl Toll {
    pub fn begin(&mut self, at: f64, wall: &Wall) {
        self.walls.push((at..f64::INFINITY, wall.loss_per_metre.into()));
    }

    /// Walls that are equally hard cost the same, so any one of them may stand for this one.
    pub fn end(&mut self, at: f64, wall: &Wall) {
        let mut open = self.walls.iter_mut().filter(|(metres, _)| metres.end == f64::INFINITY);
        if let Some((metres, _)) = open.find(|(_, loss)| *loss == f64::from(wall.loss_per_metre)) {
            metres.end = at;
        }
    }

    /// The speed to take off a bullet that now has `speed`, so that it has paid for the way to a place.
    pub fn pay_to(&mut self, place: f64, speed: f64) -> f64 {
        let due = (self.cost_to(place) - self.paid).min(speed);
        self.paid += due;
        due
    }

    /// The speed to take off the bullet as it goes on. It is negative for a refund.
    pub fn settle(&self, speed: impl FnOnce() -> f64) -> f64 {
        let last = self.faces().fold(0.0, f64::max);
        let due = self.cost_to(last) - self.loss_at(last) * last - self.paid;
        if due == 0.0 {
            return 0.0;
        }
        let speed = speed();
        due.max(-self.paid - MAX_REFUND * speed).min(speed)
    }

    fn faces(&self) -> impl Iterator<Item = f64> {
        self.walls.iter().flat_map(|(it, _)| [it.start, it.end]).filter(|at| at.is_finite())
    }

    fn loss_at(&self, place: f64) -> f64 {
        let around = self.walls.iter().filter(|(metres, _)| metres.contains(&place));
        around.map(|(_, loss)| *loss).fold(0.0, f64::max)
    }

    fn cost_to(&self, place: f64) -> f64 {
        let (mut at, mut cost) = (0.0, 0.0);
        while at < place {
            let next = self.faces().filter(|&face| face > at).fold(place, f64::min);
            (at, cost) = (next, cost + self.loss_at(at) * (next - at));
        }
        cost
    }
}
