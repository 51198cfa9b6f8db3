//! Any sequence of edits leaves a scene that answers as a plain loop does, bit for bit.
#![no_main]

use hitsense::{Pose, Ray, Vec3};
use hitsense_fuzz::Input;
use support::{mirror::Mirror, stage::Stage};

/// More edits than this make an execution slow without making it deeper.
const MOST_EDITS: usize = 48;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Input(bytes);
    let (site, _) = input.site();
    let mut stage = Stage::new(input.seed(), site, 2.0);
    let mut mirror = Mirror::default();
    for _ in 0..MOST_EDITS {
        if input.is_empty() {
            break;
        }
        let ids = mirror.ids();
        let id = (!ids.is_empty()).then(|| input.pick(&ids));
        match (input.below(12), id) {
            (0, Some(id)) => mirror.remove(id),
            (1 | 2, Some(id)) => {
                mirror.move_to(id, input.pose_after(mirror.scene.pose(id).unwrap()))
            }
            (3, Some(id)) => mirror.teleport(id, input.pose(site)),
            (4, _) => mirror.begin_step(),
            (5, _) => (0..input.below(8)).for_each(|_| mirror.edit(&mut stage, 30)),
            (6, _) => {
                // A row, or a heap in one place, splits and deepens the tree.
                let (shape, stride) = (input.shape(), input.point());
                for place in 0..input.below(12) {
                    let pose = Pose::from_translation(site + stride * place as f32);
                    mirror.insert(shape.clone(), pose);
                }
            }
            (7, _) => {
                let rays: Vec<_> = (0..=input.below(4)).map(|_| ray(input, site)).collect();
                mirror.plain(None).check_rays(&mirror.scene, &rays);
            }
            _ => drop(mirror.insert(input.shape(), input.pose(site))),
        }
    }
    mirror.check(&mut stage, 4);
});

fn ray(input: &mut Input, site: Vec3) -> Ray {
    let span = input.pick(&[1.0..1.0, 0.0..1.0, 0.0..0.0, 0.25..0.5]);
    Ray::new(site + input.point(), site + input.point()).during(span)
}
