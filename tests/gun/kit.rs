//! A gun with a clock and a record of what it did.

use hitsense::gun::{Gun, GunAction, GunSettings};

pub const RATES: [f64; 5] = [10.0, 20.0, 50.0, 64.0, 144.0];

/// How far, in seconds, an event may be from its time.
pub const MILLISECOND: f64 = 1e-3;

pub struct Bench {
    pub gun: Gun,
    pub log: Vec<(GunAction, f64)>,
    rate: f64,
    clock: f64,
}

impl Bench {
    pub fn new(settings: GunSettings, rate: f64) -> Self {
        Self { gun: Gun::new(settings).unwrap(), log: Vec::new(), rate, clock: 0.0 }
    }

    /// One bench for each of the step rates.
    pub fn each(settings: GunSettings) -> [Self; 5] {
        RATES.map(|rate| Self::new(settings.clone(), rate))
    }

    /// Lets time pass in whole steps, and a shorter last one if they do not fit.
    pub fn run(&mut self, held: bool, seconds: f64) -> &mut Self {
        let (end, mut events) = (self.clock + seconds, Vec::new());
        while end - self.clock > 1e-9 {
            let step = (end - self.clock).min(1.0 / self.rate);
            self.gun.step(held, step as f32, &mut events).unwrap();
            for event in &events {
                assert!((0.0..=1.0).contains(&event.fraction), "{event:?}");
                self.log.push((event.kind, self.clock + f64::from(event.fraction) * step));
            }
            self.clock += step;
        }
        self
    }

    pub fn hold(&mut self, seconds: f64) -> &mut Self {
        self.run(true, seconds)
    }

    pub fn rest(&mut self, seconds: f64) -> &mut Self {
        self.run(false, seconds)
    }

    /// Checks everything that the gun has done.
    #[track_caller]
    pub fn did(&self, expected: &[(GunAction, f64)]) {
        let agree = |(got, expected): (&(GunAction, f64), &(GunAction, f64))| {
            got.0 == expected.0 && (got.1 - expected.1).abs() <= MILLISECOND
        };
        assert!(
            self.log.len() == expected.len() && self.log.iter().zip(expected).all(agree),
            "at {} steps a second\n     got {:?}\nexpected {expected:?}",
            self.rate,
            self.log
        );
    }

    /// Checks that the gun has fired at these times, and done nothing else.
    #[track_caller]
    pub fn fired_at(&self, times: impl IntoIterator<Item = f64>) {
        self.did(&times.into_iter().map(|time| (GunAction::Fired, time)).collect::<Vec<_>>());
    }
}
