//! Sets `cfg(optimized)` unless the library is built at `opt-level = 0`.
//!
//! Vector operations must be inlined into their kernels to be fast. Without optimisation, each
//! inlined operation keeps its own stack slots, and a kernel would need megabytes of stack.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(optimized)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level != "0") {
        println!("cargo::rustc-cfg=optimized");
    }
}
