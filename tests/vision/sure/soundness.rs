//! "Hidden" is never wrong, and is the usual answer where it is right. `HITSENSE_SCALE=100` makes a million pairs.

use super::stages::{Judge, SETTINGS, Setting, Stage, scene_of};
use hitsense::frustum::Volume;
use hitsense::vision::{Occluder, is_hidden};
use hitsense::{Pose, Ray, RayWorld, Vec3};
use oracle::Random;
use support::property::Cases;
use support::scale::scaled;
use support::{any, for_all};

/// A box or a sphere, from which points can be drawn.
#[derive(Clone, Copy, Debug)]
struct Region {
    pose: Pose,
    half: Vec3,
    is_sphere: bool,
}

impl Region {
    /// Some are flat, and some are points.
    fn any(center: Vec3, random: &mut Random) -> Self {
        let size = random.scale(0.02, 0.8);
        let half =
            [(); 3].map(|()| if random.chance(0.1) { 0.0 } else { size * random.range(0.3, 1.0) });
        Self {
            pose: Pose::from_parts(center, random.rotation()),
            half: half.into(),
            is_sphere: random.chance(0.2),
        }
    }

    /// One that only just holds `point`, most often at a corner.
    fn holding(point: Vec3, random: &mut Random) -> Self {
        let mut region = Self::any(Vec3::ZERO, random);
        region.pose.translation = point - region.point(random);
        region
    }

    /// Most are on its surface, where the last lines of sight end.
    fn point(&self, random: &mut Random) -> Vec3 {
        let in_box = random.point(3.0).clamp(-Vec3::ONE, Vec3::ONE) * self.half;
        self.pose * if self.is_sphere { random.unit_vector() * self.half.x } else { in_box }
    }

    fn volume(&self) -> Volume {
        if self.is_sphere {
            Volume::sphere(self.pose.translation, self.half.x)
        } else {
            Volume::oriented_box(self.pose, self.half)
        }
    }
}

/// A stage that is turned and moved, and a point in its gap.
fn placed(setting: Setting, place: Pose, random: &mut Random) -> Stage {
    let Stage { shapes, gap } = Stage::new(setting, random);
    Stage {
        shapes: shapes.into_iter().map(|(pose, shape)| (place * pose, shape)).collect(),
        gap: place * gap,
    }
}

/// A line that passes near the gap, at anything from square on to grazing.
fn line_near(gap: Vec3, place: Pose, spread: f32, random: &mut Random) -> [Vec3; 2] {
    let way =
        place.rotation * (Vec3::X + random.unit_vector() * random.scale(0.01, 5.0)).normalize();
    let through = gap + random.point(spread);
    let way = if random.chance(0.5) { way } else { -way };
    [through - way * random.scale(0.1, 12.0), through + way * random.scale(0.1, 12.0)]
}

/// A line that is clear by little more than is promised, found by halving the way to one that is not.
fn barely_clear(judge: &Judge, gap: Vec3, place: Pose, random: &mut Random) -> Option<[Vec3; 2]> {
    let mut lines = (0..12).map(|tries| line_near(gap, place, 0.001 * (1 << tries) as f32, random));
    let mut clear = lines.find(|&line| judge.is_seen(line))?;
    let mut others =
        (0..12).map(|_| random.unit_vector() * 1.5).map(|aside| clear.map(|end| end + aside));
    let mut other = others.find(|&line| judge.is_blocked(line))?;
    for _ in 0..10 {
        let middle = [0, 1].map(|end| clear[end].midpoint(other[end]));
        *(if judge.is_seen(middle) { &mut clear } else { &mut other }) = middle;
    }
    Some(clear)
}

/// Rays that are cast at random seldom find a slit. So the clear line comes first, and the regions are put round its ends.
#[test]
fn no_pair_with_a_clear_line_is_called_hidden() {
    let mut all = 0;
    for (seed, setting) in (0..).zip(SETTINGS) {
        let (mut pairs, mut middle_blocked) = (0, 0);
        for_all!(Cases { count: 16, seed }, [seed = any::seed(), place = any::pose(100.0)], {
            let random = &mut Random::new(seed);
            let Stage { shapes, gap } = placed(setting, place, random);
            let (scene, judge) = (scene_of(&shapes), Judge::new(&shapes));
            for _ in 0..5 {
                let Some(line) = barely_clear(&judge, gap, place, random) else { continue };
                for _ in 0..24 {
                    let [from, to] = line.map(|end| Region::holding(end, random));
                    assert!(
                        !is_hidden(&scene, from.volume(), to.volume(), |_| Occluder::Opaque),
                        "{setting:?}: {line:?} joins {from:?} and {to:?}"
                    );
                    pairs += 1;
                    middle_blocked +=
                        usize::from(scene.any_hit(
                            &Ray::new(from.pose.translation, to.pose.translation),
                            &|_| true,
                        ));
                }
            }
        });
        println!(
            "{setting:?}: {pairs} visible pairs, of which {middle_blocked} have their middle line blocked"
        );
        assert!(middle_blocked > scaled(300), "{setting:?}: only {middle_blocked} were hard");
        all += pairs;
    }
    assert!(all >= scaled(10_000), "only {all} pairs were judged");
}

#[test]
fn dense_rays_agree_and_most_hidden_pairs_are_found() {
    for (seed, setting) in (0..).zip(SETTINGS) {
        let (mut truly, mut found) = (0, 0);
        for_all!(Cases { count: 10, seed }, [seed = any::seed(), place = any::pose(100.0)], {
            let random = &mut Random::new(seed);
            let Stage { shapes, gap } = placed(setting, place, random);
            let (scene, judge) = (scene_of(&shapes), Judge::new(&shapes));
            for _ in 0..12 {
                // These pass below the gap, or beside it.
                let below = gap
                    - place.rotation * Vec3::Y * if setting == Setting::Props { 0.0 } else { 1.8 };
                let ends = [-1.0, 1.0].map(|side: f32| {
                    place.rotation * Vec3::X * side * random.range(2.5, 6.0) + random.point(1.0)
                });
                let [from, to] = ends.map(|end| Region::any(below + end, random));
                let hidden = is_hidden(&scene, from.volume(), to.volume(), |_| Occluder::Opaque);
                assert_eq!(
                    hidden,
                    is_hidden(&shapes, from.volume(), to.volume(), |_| Occluder::Opaque),
                    "a plain list differs"
                );
                let mut rays = (0..if hidden { 40 } else { 400 })
                    .map(|_| [from.point(random), to.point(random)]);
                let seen = rays.find(|&line| judge.is_seen(line));
                assert!(
                    !hidden || seen.is_none(),
                    "{setting:?}: {seen:?} joins {from:?} and {to:?}"
                );
                truly += usize::from(seen.is_none());
                found += usize::from(hidden);
            }
        });
        println!("{setting:?}: {found} of {truly} hidden pairs");
        assert!(truly > scaled(25), "{setting:?}: only {truly} were hidden");
        assert!(found * 10 >= truly * 9, "{setting:?}: {found} of {truly}");
    }
}
