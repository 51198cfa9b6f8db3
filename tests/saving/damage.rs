//! Damaged data is an error, or else a state that plays on as any other does.

use super::fixtures;
use super::formats::{self, Format, ODD_NUMBERS};
use super::forms::{FIXTURES, Fixture};
use std::ops::Range;
use support::scale::scaled;

/// Bytes. Loading any fixture takes a few thousand, and a pool of `MAX_CAPACITY` over a billion.
const MOST_MEMORY: u64 = 100_000;

/// The places to damage. That is all of a small file's, and an even spread of a large one's. The long run takes all.
fn spread<T>(places: impl ExactSizeIterator<Item = T>) -> impl Iterator<Item = T> {
    let stride = places.len().div_ceil(scaled(400));
    places.step_by(stride)
}

/// Puts `patch` in place of `range`, and says whether the file still loads.
fn survives(fixture: &Fixture, format: Format, range: Range<usize>, patch: &[u8]) -> bool {
    let whole = fixture.file(format);
    let file = [&whole[..range.start], patch, &whole[range.end..]].concat();
    let outcome = std::panic::catch_unwind(|| {
        let memory =
            allocation_counter::measure(|| _ = (fixture.convert)(format, &file, Format::Postcard));
        // serde trusts a stated length up to a megabyte, at each level of nesting.
        let trusted = if format == Format::Postcard { 4 << 20 } else { 0 };
        assert!(memory.bytes_max <= MOST_MEMORY + trusted, "{memory:?}");
        (fixture.play)(format, &file)
    });
    let before = &whole[range.start.saturating_sub(40)..range.start];
    let [before, patch] = [before, patch].map(<[u8]>::escape_ascii);
    outcome.unwrap_or_else(|_| panic!("{} with {patch} at {range:?}, after {before}", fixture.name))
}

#[test]
fn any_number_may_be_changed_to_anything() {
    for fixture in &FIXTURES {
        let mut loaded = 0;
        for number in spread(formats::numbers(fixture.file(Format::Ron)).into_iter()) {
            for odd in ODD_NUMBERS {
                loaded += u32::from(survives(fixture, Format::Ron, number.clone(), odd.as_bytes()));
            }
        }
        assert!(loaded > 50, "only {loaded} versions of {} were played", fixture.name);
    }
}

#[test]
fn any_bit_of_a_binary_file_may_flip_and_any_length_be_huge() {
    const HUGE: [u8; 9] = [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x0f];
    for fixture in &FIXTURES {
        for (at, byte) in spread(fixture.file(Format::Postcard).iter().enumerate()) {
            survives(fixture, Format::Postcard, at..at + 1, &HUGE);
            for bit in 0..8 {
                survives(fixture, Format::Postcard, at..at + 1, &[byte ^ 1 << bit]);
            }
        }
    }
}

#[test]
fn a_file_that_is_cut_short_is_an_error() {
    for (fixture, format) in FIXTURES.iter().flat_map(|each| Format::ALL.map(|form| (each, form))) {
        let file = fixture.file(format);
        assert!((fixture.play)(format, file));
        for end in spread((0..file.trim_ascii_end().len()).rev()) {
            assert!(!(fixture.play)(format, &file[..end]), "{} at {end}", fixture.name);
        }
    }
}

#[test]
fn every_running_state_names_a_later_version() {
    for fixture in &FIXTURES[2..] {
        let text = fixtures::text(fixture.name);
        assert!(text.contains("version: "));
        for (at, old) in text.match_indices("version: ") {
            let later = [&text[..at], "version: 9, news: 1", &text[at + old.len() + 1..]].concat();
            let error = (fixture.convert)(Format::Ron, later.as_bytes(), Format::Ron).unwrap_err();
            assert!(error.contains("version is 9, but this release reads version"), "{error}");
        }
    }
}

#[test]
fn a_state_that_cannot_be_is_named() {
    for (name, old, new, message) in [
        ("melee", "0.6, 0.0, 0.81", "0.0, 0.0, 0.0", "the rotation's squared length is 0"),
        ("melee", "Vec3(1.0, 2.0, 3.0)", "Vec3(inf, 2.0, 3.0)", "translation is inf"),
        ("melee", "Vec3(3.0, 0.0, 2.0)", "Vec3(3e9, 0.0, 2.0)", "MAX_COORDINATE"),
        ("melee", "Vec3(5.0, 0.0, 2.0)", "Vec3(NaN, 0.0, 2.0)", "point is NaN"),
        ("melee", "length: Some(2.0)", "length: Some(-2.0)", "the blade's length is -2"),
        ("melee", "owner: 9", "owner: 0", "an owner is listed as struck is 2"),
        ("melee", "seconds_ago: 0.25", "seconds_ago: -1", "seconds_ago is -1"),
        ("vision", "[0, 63]", "[0, 64]", "a body point's index is 64"),
        ("vision", "score: 0.75", "score: NaN", "score is NaN"),
        ("vision", "rate: 0.25", "rate: -1", "rate is -1"),
        ("vision", "meter: 0.875", "meter: 1.5", "meter is 1.5"),
        ("vision", "Vec3(4.0, 5.0, 6.0)", "Vec3(4.0, 5.0, inf)", "last_seen_at is inf"),
        ("vision", "seconds_unseen: 3.0", "seconds_unseen: 1e300", "seconds_unseen is inf"),
        ("vision", "target: 3", "target: 2", "with no entry twice"),
        ("guns", "rounds: 5", "rounds: 7", "rounds is 7, but must be at most the magazine"),
        ("guns", "burst: 2", "burst: 3", "shots_left_in_burst is 3"),
        ("guns", "ready: 0.125", "ready: -1", "seconds_until_ready is -1"),
        ("guns", "Some(0.75)", "Some(NaN)", "seconds_until_reloaded is NaN"),
        ("guns", "trigger: Spent", "triger: Spent", "triger"),
        ("bullets", "capacity: 4", "capacity: 1", "the number of bullets is 2"),
        ("bullets", "1, 4, 0]", "1, 4, 1]", "the number of bullets is 2"),
        ("bullets", "free: [3, 1]", "free: [3, 1, 3]", "a free slot is 3"),
        ("bullets", "free: [3, 1]", "free: [3, 1, 2]", "a free slot is 2"),
        ("bullets", "free: [3, 1]", "free: [3, 1, 5]", "a free slot is 5"),
        ("bullets", "free: [3, 1]", "free: [3]", "a slot is 1, but must be in use or listed"),
        ("bullets", "id: (0, 3)", "id: (0, 1)", "a bullet's slot is 0"),
        ("bullets", "id: (0, 3)", "id: (2, 1)", "a bullet's slot is 2"),
        ("bullets", "DVec3(16.0,", "DVec3(1e30,", "velocity is"),
        ("bullets", "age: 1.25", "age: -1", "age is -1"),
        ("bullets", "distance: 2.5", "distance: NaN", "distance is NaN"),
        ("bullets", "Waits(0.125)", "Waits(NaN)", "a bullet's wait is NaN"),
        ("bullets", "leaves_at: 0.5", "leaves_at: 2", "leaves_at is 2"),
        ("bullets", "radius: 3.0", "radius: -3", "a listener's radius is -3"),
        ("bullets", "capacity: 2", "capacity: 1", "the number of entries is 2"),
        ("bullets", "Vec3(-1.0, 0.0, 0.0)", "Vec3(0, 0, 0)", "normal is 0"),
        ("scene", "Key(0, 1)", "Key(1, 1)", "the position of a pair's key"),
        ("scene", "((0, 1), (2, 5))", "((0, 1), (0, 1))", "different ids in a pair is 1"),
    ] {
        let fixture = FIXTURES.iter().find(|fixture| fixture.name == name).unwrap();
        let file = fixtures::text(name).replacen(old, new, 1);
        let error = (fixture.convert)(Format::Ron, file.as_bytes(), Format::Ron).err();
        assert!(error.as_ref().is_some_and(|error| error.contains(message)), "{new}: {error:?}");
    }
}
