//! Sets `cfg(optimized)` unless the crate is built at opt-level 0.
//!
//! A SIMD kernel is only fast when it is inlined into the function that enables its instruction set. But without
//! optimisation every inlined copy keeps stack slots of its own, and one query would overflow the 1 MB stack of
//! WebAssembly or of a main thread on Windows. So kernels force their inlining only under this cfg.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimized)");
    if std::env::var("OPT_LEVEL").as_deref() != Ok("0") {
        println!("cargo::rustc-cfg=optimized");
    }
}
