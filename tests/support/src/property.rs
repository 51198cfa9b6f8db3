//! Runs a property with proptest, from a fixed seed.

use crate::scale::scaled;
use proptest::strategy::{BoxedStrategy, Strategy};
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestError, TestRunner};
use std::any::Any;
use std::cell::RefCell;
use std::fmt::Debug;

/// Checks a block on so many cases, times `HITSENSE_SCALE`. Each name is drawn from its strategy.
///
/// The block fails by panicking, and may `return` early. It may also count in the caller's
/// variables, so that the caller can assert that the cases were not all misses.
///
/// ```text
/// let mut hits = 0;
/// for_all!(500, [shape = any::shape(), ray = any::ray(Vec3::ZERO, 2.0)], {
///     let hit = Collider::new(&*shape.build(), Pose::IDENTITY).cast(&ray);
///     assert!(hit.is_none_or(|hit| hit.fraction <= 1.0));
///     hits += usize::from(hit.is_some());
/// });
/// assert!(hits > scaled(20));
/// ```
#[macro_export]
macro_rules! for_all {
    ($cases:expr, [$($name:ident = $strategy:expr),+ $(,)?], $body:block $(,)?) => {{
        #[derive(Debug)]
        #[allow(non_camel_case_types, reason = "each field's type is named after the field")]
        struct Case<$($name),+> { $($name: $name),+ }

        let named = |($($name,)+)| Case { $($name),+ };
        let strategy = $crate::proptest::strategy::Strategy::prop_map(($($strategy,)+), named);
        $crate::property::check($cases, strategy, |Case { $($name),+ }| $body)
    }};
}

/// Declares a struct with a strategy for each field. [`any::of`](crate::any::of) draws one.
#[macro_export]
macro_rules! arbitrary {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty = $strategy:expr,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Debug)]
        $vis struct $name { $($(#[$field_meta])* $field_vis $field: $type,)+ }

        impl $crate::proptest::arbitrary::Arbitrary for $name {
            type Parameters = ();
            type Strategy = $crate::proptest::strategy::BoxedStrategy<Self>;

            fn arbitrary_with((): ()) -> Self::Strategy {
                use $crate::proptest::strategy::Strategy;
                ($($strategy,)+).prop_map(|($($field,)+)| Self { $($field),+ }).boxed()
            }
        }
    };
}

/// How many cases to run. Runs in a loop take different seeds, so that their cases differ.
#[derive(Clone, Copy, Debug)]
pub struct Cases {
    pub count: usize,
    pub seed: u64,
}

impl From<usize> for Cases {
    fn from(count: usize) -> Self {
        Self { count, seed: 0 }
    }
}

/// A case with its type erased, so that proptest's runner is compiled once for all properties.
trait Erased: Any + Debug {}

impl<T: Any + Debug> Erased for T {}

/// The function behind [`for_all`].
///
/// # Panics
/// As the property does on the smallest failing case that was found, after printing that case.
pub fn check<S: Strategy + 'static>(
    cases: impl Into<Cases>,
    strategy: S,
    mut property: impl FnMut(S::Value),
) {
    let erased = strategy.prop_map(|case| Box::new(case) as Box<dyn Erased>).boxed();
    run(cases.into(), &erased, &mut |case| property(*case.downcast().unwrap()));
}

fn run(
    cases: Cases,
    strategy: &BoxedStrategy<Box<dyn Erased>>,
    property: &mut dyn FnMut(Box<dyn Any>),
) {
    // The default holds `PROPTEST_RNG_SEED`, if that is set.
    let default = Config::default();
    let base = if let RngSeed::Fixed(seed) = default.rng_seed { seed } else { 0 };
    let config = Config {
        cases: scaled(cases.count).try_into().expect("the count of cases fits"),
        rng_seed: RngSeed::Fixed(base.rotate_left(32) ^ cases.seed),
        rng_algorithm: RngAlgorithm::XorShift,
        failure_persistence: None,
        max_local_rejects: u32::MAX,
        max_shrink_iters: 20_000,
        ..default
    };
    let property = RefCell::new(property);
    let outcome = TestRunner::new(config).run(strategy, |case| {
        property.borrow_mut()(case);
        Ok(())
    });
    match outcome {
        Ok(()) => {}
        Err(TestError::Abort(reason)) => panic!("{reason}"),
        Err(TestError::Fail(reason, case)) => {
            eprintln!("The smallest failing case: {case:?}");
            // proptest keeps only a panic's message. Failing again shows its place too.
            property.borrow_mut()(case);
            panic!("the case failed once, and then passed: {reason}");
        }
    }
}
