//! The engine's modules depend one way, in the order that `docs/architecture.md` lists them.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The names in the first column of the table under "Inside the engine".
fn documented() -> Vec<String> {
    let page = fs::read_to_string(Path::new(ROOT).join("../../docs/architecture.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with("Inside the engine")).unwrap();
    let cells = section.lines().filter_map(|line| line.strip_prefix("| `")?.split(" |").next());
    cells.flat_map(|cell| cell.split(',')).map(|name| name.trim_matches(['`', ' ']).to_owned()).collect()
}

fn files_of(module: &str) -> Vec<PathBuf> {
    let path = Path::new(ROOT).join("src").join(module);
    match fs::read_dir(&path) {
        Ok(entries) => entries.map(|entry| entry.unwrap().path()).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn each_module_is_on_the_map_and_uses_only_those_above_it() {
    let layers = documented();
    for entry in fs::read_dir(Path::new(ROOT).join("src")).unwrap() {
        let name = entry.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        assert!(name == "lib" || layers.contains(&name), "{name} is not on the map");
    }
    let paths = Regex::new(r"crate::(\{[^}]*|\w+)").unwrap();
    for (index, module) in layers.iter().enumerate() {
        for file in files_of(module) {
            let source = fs::read_to_string(&file).unwrap();
            let code: String = source.lines().filter(|line| !line.trim().starts_with("//")).collect();
            for name in paths.captures_iter(&code).flat_map(|found| found.get(1).unwrap().as_str().split(','))
            {
                let used = match name.trim_matches(['{', ' ']) {
                    "Engine" | "Handle" | "Operation" => "engine",
                    other => other,
                };
                assert!(!layers[index + 1..].iter().any(|it| it == used), "{} uses {used}", file.display());
            }
        }
    }
}
