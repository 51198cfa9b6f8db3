//! One world, with its shapes or by its rays alone.

use hitsense::{RaysOnly, ShapeWorld};

/// It derefs to the world, or to the same with no shapes shown.
pub struct Routed<'a, W: ?Sized> {
    world: RaysOnly<&'a W>,
    is_traced: bool,
}

pub fn routed<W: ?Sized>(world: &W, is_traced: bool) -> Routed<'_, W> {
    Routed { world: RaysOnly(world), is_traced }
}

impl<'a, W: ShapeWorld + ?Sized> std::ops::Deref for Routed<'a, W> {
    type Target = dyn ShapeWorld<Id = W::Id> + 'a;

    fn deref(&self) -> &Self::Target {
        if self.is_traced { &self.world } else { &self.world.0 }
    }
}
