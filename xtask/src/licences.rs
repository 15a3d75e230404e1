//! The libraries that end up in the binary: whether their licences allow that, and their notices.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fmt, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use spdx::{Expression, LicenseReq, ParseMode};
use tieline_testkit::install;
use walkdir::WalkDir;

use crate::{cargo, output, root};

/// Each asks no more of an unmodified copy than a notice that says where its source is.
const ALLOWED: &[&str] = &[
    "0BSD",
    "Apache-2.0",
    "BSD-3-Clause",
    "CC0-1.0",
    "CDLA-Permissive-2.0",
    "ISC",
    "MIT",
    "MPL-2.0",
    "OFL-1.1",
    "Unicode-3.0",
    "Zlib",
];
const TARGETS: [&str; 4] =
    ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "x86_64-apple-darwin", "aarch64-apple-darwin"];
/// For `npm query`. Vite leaves a few helpers of its own in the page, but none of its dependencies.
const IN_THE_PAGE: &str = r#":root > .prod, :root > .prod:not(#vite, [name^="@vitejs/"]) *"#;
/// How the files that a copy must carry are named, at any depth of a package.
const NOTICE_NAMES: [&str; 5] = ["license", "licence", "copying", "copyright", "notice"];

/// A package, as both `cargo metadata` and `npm query` describe one.
#[derive(Default, Deserialize)]
struct Library {
    name: String,
    version: String,
    license: Option<String>,
    #[serde(alias = "manifest_path")]
    path: PathBuf,
    #[serde(default)]
    authors: Vec<String>,
    /// Where its source is published.
    #[serde(skip)]
    address: String,
}

pub fn check() -> Result<()> {
    check_all(&libraries()?)
}

/// Each text once, under the libraries that came with it.
pub fn notices() -> Result<String> {
    install::web()?;
    let libraries = libraries()?;
    check_all(&libraries)?;
    let mut users = BTreeMap::<String, BTreeSet<String>>::new();
    for library in &libraries {
        for text in library.texts()? {
            users.entry(text).or_default().insert(format!("{library}: {}\n", library.address));
        }
    }
    let mut sections: Vec<_> =
        users.into_iter().map(|(text, users)| format!("{}\n{text}\n", String::from_iter(users))).collect();
    sections.sort();
    sections
        .insert(0, "Tieline includes these libraries, unmodified. Each is listed with its source.\n".into());
    Ok(sections.join(&format!("\n{}\n", "=".repeat(80))))
}

fn check_all(libraries: &[Library]) -> Result<()> {
    let refused: Vec<_> = libraries.iter().filter(|it| !it.is_allowed()).map(Library::to_string).collect();
    ensure!(refused.is_empty(), "These have no licence that {} allows:\n  {}", file!(), refused.join("\n  "));
    Ok(())
}

fn libraries() -> Result<Vec<Library>> {
    let crates = crates()?;
    let packages = npm_packages()?;
    ensure!(
        !crates.is_empty() && !packages.is_empty(),
        "cargo or npm listed no library, so none was checked"
    );
    Ok(crates.into_iter().chain(packages).collect())
}

/// Those that the binary links on any system. Macros and build scripts leave none of their code in it.
fn crates() -> Result<Vec<Library>> {
    #[derive(Deserialize)]
    struct Metadata {
        packages: Vec<Library>,
    }
    let ask = |question: &[&str], target_option: &str| {
        let targets = TARGETS.map(|target| format!("{target_option}={target}"));
        output(cargo().args(question).arg("--locked").args(targets).current_dir(root()))
    };
    let tree =
        ask(&["tree", "--package=tieline", "--edges=normal,no-proc-macro", "--prefix=none"], "--target")?;
    let linked: BTreeSet<_> = tree.lines().filter_map(|line| line.split(" (").next()).collect();
    let Metadata { mut packages } =
        serde_json::from_str(&ask(&["metadata", "--format-version=1"], "--filter-platform")?)?;
    packages.retain(|it| !it.path.starts_with(root().join("crates")));
    packages.retain(|it| linked.contains(&*format!("{} v{}", it.name, it.version)));
    for package in &mut packages {
        package.path.pop();
        package.address = format!("https://crates.io/crates/{}/{}", package.name, package.version);
    }
    Ok(packages)
}

fn npm_packages() -> Result<Vec<Library>> {
    let query = ["query", "--package-lock-only", IN_THE_PAGE];
    let listed = output(Command::new("npm").args(query).current_dir(root().join("web")))?;
    let mut packages: Vec<Library> = serde_json::from_str(&listed)?;
    for package in &mut packages {
        package.address = format!("https://www.npmjs.com/package/{}/v/{}", package.name, package.version);
    }
    Ok(packages)
}

impl Library {
    /// Lax, because older crates write `MIT/Apache-2.0`.
    fn expression(&self) -> Option<Expression> {
        Expression::parse_mode(self.license.as_ref()?, ParseMode::LAX).ok()
    }

    fn is_allowed(&self) -> bool {
        self.expression().is_some_and(|expression| expression.evaluate(is_allowed))
    }

    /// Its own notices or, if it was published with none, the standard texts of its licences.
    fn texts(&self) -> Result<Vec<String>> {
        let mut texts = Vec::new();
        for entry in WalkDir::new(&self.path) {
            let file = entry?.into_path();
            if is_notice(&file) {
                texts.push(String::from_utf8_lossy(&fs::read(file)?).trim().replace("\r\n", "\n"));
            }
        }
        if texts.is_empty() {
            let expression = self.expression().with_context(|| format!("{self} names no licence"))?;
            let allowed = expression.requirements().filter(|it| is_allowed(&it.req));
            let authors = self.authors.iter().map(|author| format!("Author: {author}\n")).collect::<String>();
            texts.extend(
                allowed.filter_map(|it| Some(format!("{authors}{}", it.req.license.id()?.text().trim()))),
            );
        }
        Ok(texts)
    }
}

fn is_allowed(required: &LicenseReq) -> bool {
    required.license.id().is_some_and(|id| ALLOWED.contains(&id.name))
}

fn is_notice(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    // An icon may be called `copyright.js`.
    let is_code = [".js", ".mjs", ".map", ".rs", ".ts"].iter().any(|ending| name.ends_with(ending));
    NOTICE_NAMES.iter().any(|start| name.starts_with(start)) && !is_code && file.is_file()
}

impl fmt::Display for Library {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} ({})", self.name, self.version, self.license.as_deref().unwrap_or("no licence"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_passes_only_if_allowed_licences_meet_all_its_terms() {
        let check = |license: Option<&str>| {
            check_all(&[Library {
                name: "odd".into(),
                license: license.map(Into::into),
                ..Library::default()
            }])
        };
        for license in ["MIT", "Unlicense/MIT", "GPL-3.0-only OR (MIT AND ISC)"] {
            check(Some(license)).unwrap();
        }
        for license in
            [Some("GPL-3.0-only"), Some("MIT AND AGPL-3.0-only"), Some("SEE LICENSE IN EULA"), None]
        {
            assert!(check(license).unwrap_err().to_string().contains("odd"), "{license:?}");
        }
    }
}
