//! Fails unless the fight has its pinned hash. It builds far sooner than the test program, so
//! `.ci/extended` runs this at each SIMD level, with no optimisation.

/// Bytes. WebAssembly and a main thread on Windows have 1 MB of stack, and the game needs some of that.
const STACK: usize = 768 << 10;

fn main() -> hitsense::Result<()> {
    let play = || fight::Fight::whole().map(|fight| fight.hash);
    let thread = std::thread::Builder::new().stack_size(STACK).spawn(play).unwrap();
    assert_eq!(thread.join().unwrap()?, fight::HASH);
    Ok(())
}
