//! Bytes as numbers. Most lie on a grid, or a hair off it, where ties and grazes are common.

use hitsense::{Pose, Quat, Vec2, Vec3};

/// The fuzzer's bytes, followed by zeros without end.
pub struct Input<'a>(pub &'a [u8]);

impl Input<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub fn flag(&mut self) -> bool {
        self.byte() % 2 == 1
    }

    pub fn below(&mut self, count: usize) -> usize {
        let high = if count > 256 { usize::from(self.byte()) << 8 } else { 0 };
        (high | usize::from(self.byte())) % count
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn seed(&mut self) -> u64 {
        self.below(1 << 16) as u64
    }

    /// From 0 to 1, both included.
    pub fn fraction(&mut self) -> f32 {
        f32::from(self.byte()) / 255.0
    }

    /// From about -2 to 2: a multiple of a quarter, and an offset that is often tiny or zero.
    pub fn number(&mut self) -> f32 {
        let byte = self.byte();
        let quarters = f32::from((byte << 4).cast_signed() >> 4) / 4.0;
        let scale = match byte >> 4 {
            0..10 => return quarters,
            10 => 1e-8,
            11 => 1e-6,
            12 => 1e-4,
            _ => 1e-3,
        };
        quarters + f32::from(self.byte().cast_signed()) * scale
    }

    /// From 0 to about 1.
    pub fn size(&mut self) -> f32 {
        self.number().abs() / 2.0
    }

    pub fn point(&mut self) -> Vec3 {
        Vec3::new(self.number(), self.number(), self.number())
    }

    pub fn flat_point(&mut self) -> Vec2 {
        Vec2::new(self.number(), self.number())
    }

    /// A turn that is clear of half a circle, where the short way round is not defined.
    pub fn turn(&mut self) -> Quat {
        if self.flag() {
            Quat::from_vec4(self.point().extend(self.pick(&[1.0, 0.1, 100.0]))).normalize()
        } else {
            Quat::IDENTITY
        }
    }

    pub fn pose(&mut self, site: Vec3) -> Pose {
        Pose::from_parts(site + self.point() / 2.0, self.turn())
    }

    /// Where to work, and the accuracy in metres that is promised there.
    pub fn site(&mut self) -> (Vec3, f64) {
        let (distance, tolerance) =
            self.pick(&[(0.0, 1e-3), (0.0, 1e-3), (1e3, 1e-3), (1e4, 1e-2)]);
        (Vec3::new(0.6, 0.0, -0.8) * distance, tolerance)
    }
}
