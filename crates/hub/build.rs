//! Builds the page in `web/` into `$OUT_DIR/page`, to be embedded. Nothing is written among the sources.
//!
//! With `TIELINE_PAGE` set to the absolute path of a page that is already built, that one is taken
//! instead, and the build needs neither Node.js nor the network.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, io};

use anyhow::{Context, Result, ensure};

/// The oldest that Vite runs on.
const OLDEST_NODE: (u32, u32) = (20, 19);
/// All in `web/` that the built page depends on.
const SOURCES: [&str; 8] =
    [".npmrc", "index.html", "package.json", LOCKFILE, "public", "src", "tsconfig.json", "vite.config.ts"];
const LOCKFILE: &str = "package-lock.json";

fn main() -> ExitCode {
    match place_page() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn place_page() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").context("cargo sets OUT_DIR")?);
    let page = out.join("page");
    println!("cargo::rerun-if-env-changed=TIELINE_PAGE");
    if let Some(built) = env::var_os("TIELINE_PAGE").map(PathBuf::from) {
        ensure!(
            built.is_absolute() && built.join("index.html").is_file(),
            "TIELINE_PAGE must be the absolute path of a folder with an index.html, but is {built:?}."
        );
        return mirror(&built, &page);
    }
    check_node()?;
    // Each set of features has its own OUT_DIR. They share one install, in the profile's folder.
    let shared = out.ancestors().nth(3).context("OUT_DIR lies within the target folder")?;
    build(&shared.join("page-build"), &page)
        .context("Cannot build the page (TIELINE_PAGE can name a built one)")
}

fn check_node() -> Result<()> {
    let (major, minor) = OLDEST_NODE;
    let need =
        format!("Building Tieline needs Node.js {major}.{minor} or newer, with npm (https://nodejs.org).");
    let version_of = |program| {
        run(Command::new(program).arg("--version"))
            .with_context(|| format!("{need} `{program}` does not run"))
    };
    let version = version_of("node")?;
    let mut numbers = version.trim_start_matches('v').split('.').map(|number| number.parse().unwrap_or(0));
    let found = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
    ensure!(found >= OLDEST_NODE, "{need} This is {}.", version.trim_end());
    version_of("npm").map(drop)
}

fn build(workshop: &Path, page: &Path) -> Result<()> {
    fs::create_dir_all(workshop)?;
    let lock = File::create(workshop.join("lock"))?;
    lock.lock()?;
    for name in SOURCES {
        mirror(&Path::new("../../web").join(name), &workshop.join(name))?;
    }
    // Written last, so that an install that was cut short is never used.
    let installed = workshop.join("node_modules/.installed");
    let wanted = fs::read(workshop.join(LOCKFILE))?;
    if fs::read(&installed).ok().as_ref() != Some(&wanted) {
        let options = ["--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
        run(Command::new("npm").arg("ci").args(options).current_dir(workshop))?;
        fs::write(installed, wanted)?;
    }
    let vite = ["node_modules/vite/bin/vite.js", "build", "--emptyOutDir", "--outDir"];
    run(Command::new("node").args(vite).arg(page).env("NODE_ENV", "production").current_dir(workshop))
        .map(drop)
}

/// Makes `to` a copy of the file or folder `from`, and has cargo watch that.
fn mirror(from: &Path, to: &Path) -> Result<()> {
    println!("cargo::rerun-if-changed={}", from.display());
    if to.is_dir() {
        fs::remove_dir_all(to)?;
    }
    copy(from, to).with_context(|| format!("cannot copy {}", from.display()))
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        // Not `fs::copy`, which would keep a packager's read-only mode.
        return fs::write(to, fs::read(from)?);
    }
    fs::create_dir(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))
    })
}

fn run(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output()?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
