//! Tells a program's source from the data, settings and notes in which people keep what is private.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;

const ENDINGS: &str = "asm astro bash bat c cc cjs clj cljs cmake cpp cs css cts cu cxx dart elm erl ex exs fish fs gd \
    glsl go gradle graphql groovy h hpp hs html java jl js jsx kt kts less lisp lua m mjs ml mli mm mts nim nix php pl pm \
    proto ps1 py pyi r rb rs sass scala scm scss sh sol svelte swift tf ts tsx v vue wgsl zig zsh";
const NAMES: &str =
    "Cargo.toml CMakeLists.txt Dockerfile Gemfile go.mod justfile Makefile package.json pyproject.toml";

pub(super) fn is_source(file: &Path) -> bool {
    let is_script = || {
        let mut start = [0; 2];
        file.is_file()
            && File::open(file).and_then(|mut it| it.read_exact(&mut start)).is_ok()
            && start == *b"#!"
    };
    has_source_name(file) || is_script()
}

pub(super) fn has_source_name(file: &Path) -> bool {
    let is_among = |list: &str, own: Option<&OsStr>| {
        own.is_some_and(|own| list.split(' ').any(|it| own.eq_ignore_ascii_case(it)))
    };
    is_among(ENDINGS, file.extension()) || is_among(NAMES, file.file_name())
}

/// A log quotes source code, which makes no secret of that.
pub(super) fn is_log(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "log" || ending == "out")
}
