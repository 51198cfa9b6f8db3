//! Fails unless the fight has its pinned hash. It builds far sooner than the test program, so
//! `.ci/extended` runs this at each SIMD level.

fn main() -> hitsense::Result<()> {
    assert_eq!(fight::Fight::whole()?.hash, fight::HASH);
    Ok(())
}
