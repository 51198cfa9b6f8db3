//! Arithmetic that gives the same bits on every platform, with or without `std`.

use glam::DVec3;

use super::tolerance::PARALLEL;

/// The square root. Both forms are correctly rounded; `std`'s is one inlined instruction.
#[inline(always)]
pub(crate) fn sqrt(value: f64) -> f64 {
    #[cfg(feature = "std")]
    return value.sqrt();
    #[cfg(not(feature = "std"))]
    return libm::sqrt(value);
}

/// One over each factorial, with the sign that it has in its series.
pub(super) const TAYLOR_TERMS: [f64; 22] = {
    let (mut terms, mut power) = ([1.0; 22], 2);
    while power < terms.len() {
        terms[power] = -terms[power - 2] / (power * (power - 1)) as f64;
        power += 1;
    }
    terms
};

/// The sine and cosine of an angle of at most a right angle either way, to within a few units in
/// the last place. These are the Taylor series: with no range to reduce and no branch, they take a
/// third of libm's time, in the innermost loop of every sweep.
#[inline(always)]
pub(crate) fn sin_cos_of_acute(angle: f64) -> (f64, f64) {
    let squared = angle * angle;
    let fourth = squared * squared;
    // Estrin's scheme, whose products do not wait for one another as Horner's do.
    let series = |first: usize| {
        let pair = |index: usize| {
            TAYLOR_TERMS[first + 2 * index] + TAYLOR_TERMS[first + 2 * index + 2] * squared
        };
        let (eighth, last) = (fourth * fourth, pair(8) + TAYLOR_TERMS[first + 20] * fourth);
        pair(0) + pair(2) * fourth + (pair(4) + pair(6) * fourth + last * eighth) * eighth
    };
    (series(1) * angle, series(0))
}

/// The unit vector along `vector`, or an arbitrary one if it has no direction.
#[inline]
pub(crate) fn unit_or_any(vector: DVec3) -> DVec3 {
    vector.try_normalize().unwrap_or(DVec3::Y)
}

/// Where along `from + along * delta`, in 0..=1, `point` is nearest.
#[inline]
pub(crate) fn nearest_along(from: DVec3, delta: DVec3, point: DVec3) -> f64 {
    let length_squared = delta.length_squared();
    if length_squared > 0.0 {
        ((point - from).dot(delta) / length_squared).clamp(0.0, 1.0)
    } else {
        0.0
    }
}

/// How many pieces it takes to have at least `pieces`: one or more, and `usize::MAX` for NaN.
#[inline]
pub(crate) fn divisions(pieces: f64) -> usize {
    if pieces <= 1.0 {
        1
    } else if pieces.is_nan() {
        usize::MAX
    } else {
        libm::ceil(pieces) as usize
    }
}

/// Draws from the game's generator, and holds the result to 0..1 whatever it gives.
pub(crate) fn draw_unit(random: &mut dyn FnMut() -> f32) -> f64 {
    let value = random();
    if value >= 0.0 { f64::from(value.min(1f32.next_down())) } else { 0.0 }
}

/// The unit vector at `cosine` to the unit `axis`, `turns` of the way around it.
pub(crate) fn around(axis: DVec3, cosine: f64, turns: f64) -> DVec3 {
    let (across, up) = axis.any_orthonormal_pair();
    let (sin_turn, cos_turn) = libm::sincos(turns * core::f64::consts::TAU);
    let sine = sqrt((1.0 - cosine * cosine).max(0.0));
    axis * cosine + (across * cos_turn + up * sin_turn) * sine
}

/// A direction, uniform by solid angle, whose cosine to the unit `axis` is at least `cosine`.
pub(crate) fn within_cone(axis: DVec3, cosine: f64, random: &mut dyn FnMut() -> f32) -> DVec3 {
    // Archimedes: a sphere's area is uniform along its axis.
    around(axis, 1.0 - draw_unit(random) * (1.0 - cosine), draw_unit(random))
}

/// `vector` without its part along the unit `normal`. It is exact for a normal along an axis.
pub(crate) fn flattened(vector: DVec3, normal: DVec3) -> DVec3 {
    vector - normal * vector.dot(normal)
}

/// A direction square to the unit `normal`, uniform by angle within `half_angle` of the unit `axis`,
/// which is square to it too.
pub(crate) fn within_arc(
    axis: DVec3,
    normal: DVec3,
    half_angle: f64,
    random: &mut dyn FnMut() -> f32,
) -> DVec3 {
    let (sine, cosine) = libm::sincos((2.0 * draw_unit(random) - 1.0) * half_angle);
    axis * cosine + normal.cross(axis) * sine
}

/// The unit vectors forward, sideways and up, with up bent square to forward. Sideways is
/// `forward x up`. An `up` that is zero or parallel to `forward` is replaced by any that serves.
pub(crate) fn view_axes(forward: DVec3, up: DVec3) -> [DVec3; 3] {
    let forward = unit_or_any(forward);
    let side = forward.cross(unit_or_any(up));
    let side =
        if side.length() > PARALLEL { side.normalize() } else { forward.any_orthonormal_vector() };
    [forward, side, side.cross(forward)]
}

/// The value at `at` of the line through some knots, at least one, by rising position. It is level
/// beyond its ends.
#[inline]
pub(crate) fn interpolate<T: Copy>(knots: &[(f32, T)], at: f64, value: impl Fn(T) -> f64) -> f64 {
    between(bracket(knots, at), at, value)
}

/// The knots on either side of `at`. Beyond an end, both are that end.
#[inline]
pub(crate) fn bracket<T: Copy>(knots: &[(f32, T)], at: f64) -> [(f32, T); 2] {
    let next = knots.partition_point(|&(knot, _)| f64::from(knot) < at);
    [knots[next.saturating_sub(1)], knots[next.min(knots.len() - 1)]]
}

/// The value at `at` of the line through two knots, which is level if they are one.
#[inline(always)]
pub(crate) fn between<T: Copy>(
    [(start, first), (end, last)]: [(f32, T); 2],
    at: f64,
    value: impl Fn(T) -> f64,
) -> f64 {
    let along = if end > start {
        (at - f64::from(start)) / (f64::from(end) - f64::from(start))
    } else {
        0.0
    };
    value(first) + (value(last) - value(first)) * along
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_series_agree_with_libm_up_to_a_right_angle() {
        for step in -1000..=1000 {
            let angle = core::f64::consts::FRAC_PI_2 * f64::from(step) / 1000.0;
            let (ours, theirs) = (super::sin_cos_of_acute(angle), libm::sincos(angle));
            assert!((ours.0 - theirs.0).abs() <= 2.0 * f64::EPSILON * theirs.0.abs(), "{angle}");
            assert!((ours.1 - theirs.1).abs() <= 2.0 * f64::EPSILON, "{angle}");
        }
    }
}
