//! Every tolerance, with its unit and its reason.

// Contact

/// Metres. Shapes this close are touching. It is about the rounding of `f32` inputs ten metres
/// from the origin, so shapes that were placed edge to edge do touch.
pub(crate) const TOUCH: f64 = 1e-6;

/// Metres. [`TOUCH`] as it widens with the iterations of a sweep. A usual sweep takes under ten, so it
/// stays tight. A blade that grazes a surface would crawl along it, so that soon counts as a touch if
/// it is within half a millimetre.
#[inline(always)]
pub(crate) fn touch_after(iterations: u32) -> f64 {
    let crawling = f64::from(iterations.saturating_sub(24));
    TOUCH + 2.5e-8 * f64::from(iterations) + (1e-7 * crawling * crawling).min(4e-4)
}

/// Metres. Pruning pads a sweep by this, more than [`TOUCH`] can grow to.
pub(crate) const SWEEP_PADDING: f64 = 2.5e-3;

/// Metres. A distance search stops when its upper and lower bounds are this close: well under
/// [`TOUCH`], and well over `f64` rounding.
pub(crate) const DISTANCE: f64 = 1e-8;

/// Metres. Surfaces of one collider this close along a ray are one: triangles that share an edge,
/// or compound children placed face to face with `f32` poses.
pub(crate) const SEAM: f64 = 2e-5;

/// Metres by which a line is moved aside so that it meets no edge exactly: far less than `f32` inputs can
/// tell, far more than `f64` rounding, and in no direction that a level has.
#[inline]
pub(crate) fn perturbation_at(position: glam::DVec3) -> glam::DVec3 {
    glam::DVec3::new(0.577_215_66, 0.236_067_98, -0.781_212_82)
        * (1e-9 + position.abs().max_element() * 1e-12)
}

/// Metres. A ray bends as a turning body sees it; the chords that stand for it stay this close.
pub(crate) const CHORD: f64 = 2.5e-5;

/// Relative. Bounds the rounding of a short chain of `f32` operations: about eight units in the
/// last place. Whatever prunes in `f32` is padded by this share of the coordinates involved.
pub(crate) const ROUNDING: f32 = 1e-6;

/// Metres. Consecutive rays along one path overlap by at least this, so that a surface exactly at
/// their joint is met by one of them in any engine.
pub(crate) const JOINT: f64 = 1e-4;

/// Radians. Below this a screw's axis is so far away that the path is a straight line to within
/// a ten-millionth of its length.
pub(crate) const SCREW_ANGLE: f64 = 1e-6;

/// Squared length. A quaternion in this range is a rotation that has drifted, and stands for its
/// normalised self. Outside it, it is a mistake.
pub(crate) const ROTATION_LENGTH: core::ops::RangeInclusive<f32> = 0.5..=2.0;

/// How far two rays must overlap, or a point stand off a surface, for `f32` to tell at `position`.
#[inline]
pub(crate) fn joint_at(position: glam::DVec3) -> f64 {
    JOINT + position.abs().max_element() * f64::from(f32::EPSILON) * 2.0
}

/// The sine of the shallowest angle that is allowed for when a distance from a surface is turned
/// into a distance along a ray: about half a degree.
pub(crate) const GLANCING: f64 = 0.01;

/// How far along the unit `direction` a point must be from a surface to be clearly off it.
#[inline]
pub(crate) fn standoff(point: glam::Vec3, normal: glam::Vec3, direction: glam::DVec3) -> f64 {
    joint_at(point.as_dvec3()) / direction.dot(normal.as_dvec3()).abs().max(GLANCING)
}

/// The most that [`standoff`] can be at `position`.
#[inline]
pub(crate) fn longest_standoff(position: glam::DVec3) -> f64 {
    joint_at(position) / GLANCING
}

/// Metres. The accuracy that the crate promises at `position`: 1 mm up to 1 km from the origin and
/// 1 cm at 10 km. What is this near a surface is on it, for the rule of touching.
#[inline]
pub(crate) fn accuracy_at(position: glam::DVec3) -> f64 {
    (position.abs().max_element() * f64::from(ROUNDING)).max(1e-3)
}

/// Metres. A ray that enters a solid this near an edge may have come down the crack between two
/// solids that were placed face to face. It is four times their rounding at 1 km.
pub(crate) const EDGE: f64 = 2.5e-4;

/// The cosine of the angle, about 1 degree, within which two normals are of one surface.
pub(crate) const SAME_SURFACE: f64 = 0.9998;

// Sweeps and pruning

/// Relative. While two shapes are apart, a sweep needs their gap only to this share.
pub(crate) const GAP_SHARE: f64 = 0.02;

/// Metres. A sweep aims this far short of a surface, which leaves a gap to take the normal from.
pub(crate) const TOI_MARGIN: f64 = TOUCH * 0.5;

/// Metres that the straight pieces that stand for a curved sweep may be wider than its capsule.
pub(crate) const SWEPT_VOLUME_SLACK: f64 = 0.03;

/// Metres. The slab test takes a ray to move at least this far on each axis, so that no infinity
/// arises to be multiplied by zero.
pub(crate) const LEAST_RAY_STEP: f32 = 1e-18;

/// Metres added to a box's sides when the BVH weighs it: small beside anything in a game.
pub(crate) const BOX_THICKNESS: f32 = 1e-3;

// Triggers

/// Metres. Leaving one trigger and entering another this close together are one instant: ten times the
/// accuracy of a sweep.
pub(crate) const TRIGGER_TIE: f64 = 1e-5;

/// Fraction of a step. However slowly two things part, a tie is no longer than this.
pub(crate) const LONGEST_TRIGGER_TIE: f64 = 1e-3;

// Views

/// The sine of the angle below which `f32` inputs cannot tell two directions apart.
pub(crate) const PARALLEL: f64 = 1e-6;

/// Relative. Planes from an `f32` matrix are this far off, which shows where they nearly meet.
pub(crate) const PLANE_ERROR: f64 = 1e-5;

/// Metres. A body is bisected down to this length against the edge of a field of view.
pub(crate) const FIELD_RESOLUTION: f64 = 1e-4;

/// Radians. An `f32` angle is this far off, and a point on the boundary must count as inside.
pub(crate) const ANGLE_ROUNDING: f64 = 2e-7;

/// A squared cosine. A point this near the edge of a field of view is placed by its exact angle. It is
/// far more than [`ANGLE_ROUNDING`] can change one.
pub(crate) const FIELD_EDGE: f64 = 1e-5;

/// Metres. Two hits this near each other's planes are on one flat surface, with no edge between.
pub(crate) const FLATNESS: f32 = 5e-3;

/// Relative. 2D walls this close in inverse distance lie along one line.
pub(crate) const COLLINEAR: f64 = 1e-12;

/// Relative. Covers the rounding of an interpolated inverse distance, so that a point on a 2D wall
/// is seen.
pub(crate) const ON_WALL: f64 = 1e-9;

/// Less than this share of sight is none, which spares the rays through the rest of a thicket.
pub(crate) const LEAST_CLARITY: f32 = 1e-3;

// Weapons

/// Metres. Contacts this close along a weapon's travel are a tie: ten times the accuracy of a sweep.
pub(crate) const MELEE_TIE: f32 = 1e-5;

/// Fraction of a step. However slow the weapon, contacts farther apart than this are not a tie.
pub(crate) const LONGEST_MELEE_TIE: f32 = 1e-3;

/// Metres that a scraped plane may be off for each metre from its contact, by the error in its normal.
pub(crate) const SCRAPE_SLOPE: f64 = 1e-4;

/// The cosine of the angle, about 25 degrees, within which a ray's hit on a scraped collider is on the
/// same surface.
pub(crate) const SAME_SCRAPE: f32 = 0.9;

/// Metres above or below its mean plane within which rough ground is one surface: more than gravel, ruts
/// and cobbles, and half of a kerb or a stair.
pub(crate) const ROUGHNESS: f32 = 0.08;

/// Metres. A triangle whose box is longer than this is a surface of its own, however near to rough ground.
/// A blade crosses few of them in a step.
pub(crate) const ROUGH_FACE: f64 = 0.5;

/// Metres. The same for a solid part, such as a voxel or a pebble. A brick is larger.
pub(crate) const ROUGH_GRAIN: f64 = 0.1;

/// Metres under rough ground down to which such parts are buried in it: deeper than a dragged blade goes,
/// and less than from a table to the floor.
pub(crate) const ROUGH_DEPTH: f64 = 0.4;

/// Relative. The rays that follow a point of a traced swing stay within this share of the gap of
/// its arc.
pub(crate) const TRACE_SAG: f64 = 0.02;

/// Seconds. What falls due this near the end of a step waits for the next. A tenth of a second is a
/// little more as an `f32`, and would otherwise hold two shots at 600 rounds a minute.
pub(crate) const STEP_ROUNDING: f64 = 1e-6;

// Characters

/// Share of the time between two recorded frames. A span that ends this near one ends at it, so that
/// the rounding of a game's clock leaves no sliver of the next.
pub(crate) const SAME_FRAME: f64 = 1e-4;

/// The cosine by which a bone's axes may be off square, about a fifth of a degree: more than a long chain
/// of `f32` matrices and animated scales leaves.
pub(crate) const SHEAR: f32 = 3e-3;

/// The volume that a bone's unit axes span. Under this they lie in one plane but for `f32` rounding.
pub(crate) const COLLAPSED: f64 = 1e-6;

/// Relative. A section this near to a circle is given its greatest radius all round. It is twice the
/// rounding of a scale.
pub(crate) const ROUND_ENOUGH: f64 = 1e-3;

/// The bits of a scale's mantissa that count. That is 0.25 mm in a metre, and hides a matrix's rounding.
pub(crate) const SCALE_BITS: u32 = 11;

// Projectiles

/// Seconds. A slow bullet's substep is flown again in finer ones until its impact is timed this well.
pub(crate) const IMPACT_TIME: f64 = 1e-4;

/// Metres a second. A sliding bullet that is slower than this over its support may come to rest.
pub(crate) const REST_SPEED: f64 = 1e-3;

/// Metres a second squared. A resting bullet ignores a pull this weak: gravity on a slope of a
/// twentieth of a degree, which is far more than the rounding of a level floor's normal.
pub(crate) const REST_ACCELERATION: f64 = 1e-2;

/// Seconds. A slide's substeps are halved down to this at an edge, a crease or a turning point. At
/// 10 m/s that places each within 5 mm, whatever the step rate.
pub(crate) const SHORTEST_SLIDE: f64 = 5e-4;

/// The cosine of the angle within which a support's normal has not changed at all: `f32` rounding.
pub(crate) const SAME_NORMAL: f64 = 1.0 - 2e-7;

/// Metres of air that a bullet keeps around itself once it has touched something, and the least radius that it
/// then has: enough that rounding its position to `f32` never puts it through a surface.
#[inline]
pub(crate) fn skin_at(position: glam::DVec3) -> f64 {
    joint_at(position)
}

// Aiming

/// Metres. A shot that is led under drag is solved to this, well within the pool's own path tolerance.
pub(crate) const LEAD: f64 = 1e-4;

/// Metres. A chord of an arc that glances onto a floor lands this far along it from the true arc.
pub(crate) const ARC_SLIP: f32 = 0.1;

/// Metres. A warning shot's flight is halved until the room that it needs grows by less than this
/// along each piece.
pub(crate) const CLEARANCE_STEP: f64 = 0.02;

// Sampling surfaces

/// Metres. A sampled point is exposed if the point this far along its normal is as far from every
/// solid.
pub(crate) const SAMPLE_LIFT: f64 = 1e-4;

/// Metres. The error allowed in that: the rounding of an `f32` hull or child pose.
pub(crate) const SAMPLE_LIFT_ERROR: f64 = 1e-6;

/// Metres. The lift against a point's own part, which is convex, so any would do. The error hides a
/// normal that is off by less than `sqrt(2 error / lift)`, and such points would count twice.
pub(crate) const OWN_SAMPLE_LIFT: f64 = 10.0;

// Adapters

/// Metres, and the same for unit vectors. Loose enough for an engine's own arithmetic.
pub(crate) const CONFORMANCE: f32 = 2e-3;
