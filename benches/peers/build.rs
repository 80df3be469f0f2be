//! Compiles Box2D as its own release build does, with every shim in `c/`.
//!
//! `boxdd-sys` would build it at `-O2` with assertions on, which is unfair to it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    let box2d = package_directory("boxdd-sys").join("third-party/box2d");
    let mut build = cc::Build::new();
    build
        .std("gnu17")
        .opt_level(3)
        .debug(false)
        .define("NDEBUG", None)
        .flag_if_supported("-ffp-contract=off")
        .flag_if_supported("-fno-semantic-interposition")
        .include(box2d.join("include"))
        .include(box2d.join("src"));
    build.clone().files(c_files(Path::new("c"))).compile("shims");
    build.warnings(false).files(c_files(&box2d.join("src"))).compile("box2d");
    println!("cargo::rerun-if-changed=c");
}

fn package_directory(name: &str) -> PathBuf {
    let cargo = env::var_os("CARGO").expect("cargo sets CARGO");
    let output = Command::new(cargo).args(["metadata", "--format-version=1"]).output();
    let output = output.expect("cargo should start");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: serde_json::Value =
        serde_json::from_slice(&output.stdout).expect("cargo prints JSON");
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == name).expect("it is a dependency");
    Path::new(package["manifest_path"].as_str().expect("it has a manifest")).with_file_name("")
}

fn c_files(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).expect("the directory should exist").flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    files.sort();
    files
}
