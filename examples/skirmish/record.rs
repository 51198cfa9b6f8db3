//! What happened, kept for the account and the picture.

use hitsense::Vec3;
use std::fmt;

/// What a line or a dot in the picture means. Later kinds are drawn over earlier ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mark {
    Footstep,
    Sound,
    Spotted,
    Cover,
    WarningShot,
    AimedShot,
    Cut,
    Grenade,
    Blast,
    Impact,
    Wound,
}

#[derive(Debug, Default, PartialEq)]
pub struct Tally {
    pub warning_shots: u32,
    pub warning_hits: u32,
    pub aimed_shots: u32,
    pub aimed_hits: u32,
    pub cuts: u32,
    pub parries: u32,
}

#[derive(Debug, Default, PartialEq)]
pub struct Record {
    pub tally: Tally,
    pub lines: Vec<(Mark, Vec3, Vec3)>,
    pub dots: Vec<(Mark, Vec3)>,
    /// The floor on which the guard who raised the alarm saw anyone, and saw only those who stood.
    pub view: [Vec<[Vec3; 3]>; 2],
    /// In time order.
    account: Vec<(f32, String)>,
}

impl Record {
    /// Adds to the account. Each system's events are in order, and this merges them.
    pub fn say(&mut self, time: f32, text: String) {
        let place = self.account.partition_point(|(earlier, _)| *earlier <= time);
        self.account.insert(place, (time, text));
    }

    pub fn line(&mut self, mark: Mark, from: Vec3, to: Vec3) {
        self.lines.push((mark, from, to));
    }

    pub fn dot(&mut self, mark: Mark, point: Vec3) {
        self.dots.push((mark, point));
    }
}

impl fmt::Display for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (time, text) in &self.account {
            writeln!(formatter, "{time:6.2} s  {text}")?;
        }
        let Tally { warning_shots, warning_hits, aimed_shots, aimed_hits, cuts, parries } =
            self.tally;
        writeln!(
            formatter,
            "\nwarning shots: {warning_shots} ({warning_hits} hit)   \
             aimed shots: {aimed_shots} ({aimed_hits} hit)   cuts: {cuts}   parries: {parries}"
        )
    }
}
