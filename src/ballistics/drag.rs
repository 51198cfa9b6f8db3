//! How air slows a bullet.

use alloc::vec::Vec;

use super::tables;
use crate::base::check;
use crate::base::error::Result;

/// The drag model: how air slows a bullet. Drag depends on the bullet's velocity relative to the
/// wind.
///
/// Each `coefficient` is a ballistic coefficient in pounds per square inch, as ammunition makers
/// publish it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Drag {
    /// No drag. Wind then has no effect.
    #[default]
    None,
    /// The deceleration is this constant, in units of 1/m, times the speed squared.
    Quadratic(f32),
    /// The standard G1 drag curve, for flat-based bullets.
    G1 {
        /// The bullet's G1 ballistic coefficient.
        coefficient: f32,
    },
    /// The standard G7 drag curve, for boat-tailed bullets.
    G7 {
        /// The bullet's G7 ballistic coefficient.
        coefficient: f32,
    },
    /// A drag curve that the game supplies.
    Table {
        /// The ballistic coefficient with respect to this curve.
        coefficient: f32,
        /// Pairs of a Mach number and a drag coefficient, in order of rising Mach number. The curve
        /// is linear between the pairs, and constant beyond the first and the last. Every drag
        /// coefficient must be at least a twentieth of the greatest.
        curve: Vec<(f32, f32)>,
    },
}

/// Kilograms a square metre in one pound a square inch.
const POUNDS_PER_SQUARE_INCH: f64 = 703.07;

/// A drag coefficient that does not change with speed.
const LEVEL: &[(f32, f32)] = &[(0.0, 1.0)];

impl Drag {
    pub(crate) fn validate(&self) -> Result<()> {
        match self {
            Self::None => Ok(()),
            Self::Quadratic(per_metre) => check::amount("quadratic drag", *per_metre),
            Self::G1 { coefficient } | Self::G7 { coefficient } => {
                check::positive("coefficient", *coefficient)
            }
            Self::Table { coefficient, curve } => {
                check::positive("coefficient", *coefficient)
                    .and(check::at_least_one("the length of the drag curve", curve.len()))?;
                let peak = curve.iter().map(|&(_, drag)| drag).fold(0.0, f32::max);
                let mut last = -1.0;
                for &(mach, drag) in curve {
                    check::amount("a Mach number", mach)
                        .and(check::amount("a drag coefficient", drag))?;
                    check::that(mach > last, "a Mach number", mach, "more than the one before")?;
                    // Legs are as short as the peak needs, so a bullet that the rest of the curve
                    // hardly slowed would take them without end.
                    let allowed = "at least a twentieth of the curve's greatest";
                    check::that(drag * 20.0 >= peak, "a drag coefficient", drag, allowed)?;
                    last = mach;
                }
                Ok(())
            }
        }
    }

    /// The curve, and what it is multiplied by to give deceleration over speed squared.
    pub(crate) fn curve(&self, air_density: f32) -> (&[(f32, f32)], f64) {
        let scale = |coefficient: &f32| {
            core::f64::consts::FRAC_PI_8 * f64::from(air_density)
                / (POUNDS_PER_SQUARE_INCH * f64::from(*coefficient))
        };
        match self {
            Self::None => (LEVEL, 0.0),
            Self::Quadratic(per_metre) => (LEVEL, f64::from(*per_metre)),
            Self::G1 { coefficient } => (tables::G1, scale(coefficient)),
            Self::G7 { coefficient } => (tables::G7, scale(coefficient)),
            Self::Table { coefficient, curve } => (curve, scale(coefficient)),
        }
    }
}
