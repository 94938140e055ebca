//! Links the system's MiniSat (Debian's package `minisat`).

fn main() {
    println!("cargo::rerun-if-changed=src/minisat.cc");
    cc::Build::new().cpp(true).file("src/minisat.cc").define("NDEBUG", None).warnings(false).compile("shim");
    println!("cargo::rustc-link-search=native=/usr/lib");
    println!("cargo::rustc-link-lib=static=minisat");
}
