//! Moving the origin of whatever holds positions.

use glam::Vec3;

use super::check;
use super::error::Result;

/// Subtracts `origin` from every point that `each` gives, or changes none if any would be out of range.
pub(crate) fn shift(origin: Vec3, mut each: impl FnMut(&mut dyn FnMut(&mut Vec3))) -> Result<()> {
    let mut outcome = check::point("origin", origin);
    each(&mut |point| {
        outcome = outcome.and_then(|()| check::point("a position after the shift", *point - origin))
    });
    outcome.map(|()| each(&mut |point| *point -= origin))
}
