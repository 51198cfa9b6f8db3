//! The same inputs give the same bits.
//!
//! The same fight runs at each SIMD level in `.ci/extended`, and as WebAssembly in
//! `examples/engines/wasm`.

use fight::{Fight, HASH, STEPS};

#[test]
fn the_fight_has_its_pinned_hash() {
    let hash = Fight::whole().unwrap().hash;
    let [a, b, c, d] = [48, 32, 16, 0].map(|shift| (hash >> shift) as u16);
    assert!(
        hash == HASH,
        "An answer has changed. If that is meant, put this in tests/fight/src/lib.rs:\n\
         pub const HASH: u64 = 0x{a:04x}_{b:04x}_{c:04x}_{d:04x};"
    );
}

#[test]
fn the_fight_has_every_kind_of_answer() {
    const KINDS: &str = "insert, strike, traced strike, scratch, block, parry, recoil, gun, \
        reload, shot, flight, impact, ricochet, exit, fly-by, tracer, expiry, hole, alarm, sight, \
        meter, fan, polygon, contact, footprint, pair, near miss, lead, spark, visible point, \
        batch, blocked, crossing, sweep, overlap, distance, in view, box in view, leaving, \
        late strike, late block, scrape, clash, late shot, wound, ranked, convex sweep, \
        prediction, grenade, stick, slide, rest, waking, heard, last known, exposure, blast, \
        cover, floor cone, lead under drag, warning, flat warning";
    let counts = Fight::whole().unwrap().counts;
    for kind in KINDS.split(", ") {
        assert!(counts.get(kind) >= Some(&10), "too few of {kind}: {counts:?}");
    }
}

#[test]
fn a_clone_from_mid_fight_replays_to_the_same_bits() {
    const ROUND: u32 = 50;
    let mut fight = Fight::new().unwrap();
    for round in 0..STEPS / ROUND {
        let mut rolled_back = fight.clone();
        fight.play(ROUND).unwrap();
        rolled_back.play(ROUND).unwrap();
        assert_eq!(rolled_back.log, fight.log, "in round {round}");
    }
}
