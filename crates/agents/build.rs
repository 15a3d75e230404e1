//! Embeds every contract in `contracts/`, so that a new agent needs no line of Rust.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=contracts");
    let mut contracts = Vec::new();
    for entry in fs::read_dir("contracts")? {
        let entry = entry?;
        if let Some(kind) = entry.file_name().to_str().and_then(|name| name.strip_suffix(".toml")) {
            contracts.push((kind.to_owned(), fs::read_to_string(entry.path())?));
        }
    }
    contracts.sort();
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("built_in.rs"), format!("&{contracts:?}"))
}
