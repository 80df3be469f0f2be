//! Prints the checksum.

fn main() {
    println!("{:016x}", checksum::checksum());
    assert_eq!(checksum::used_other_threads(), cfg!(feature = "parallel"), "the use of threads");
}
