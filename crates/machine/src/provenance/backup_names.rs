//! The marks that editors, file managers and people put in the name of a backup.

use std::iter::successors;
use std::sync::LazyLock;

use regex::Regex;

const WORDS: &str = "bak|bk|bkp|backups?|copy|old|orig|original|prev|saved?|swp|te?mp";
/// The last thing that has been added to a name, at its end or before its extension.
static SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    let marks = format!(r"[~#]|\.sync-conflict-[\w-]+|[ ._-]+({WORDS})|[ ._-]*\([^()]*\)|[ ._:-]*\d+(T\d+)?");
    Regex::new(&format!(r"(?i)\A(?<name>.+?)({marks})(?<extension>\.[a-z]\w*)?\z")).expect("a valid pattern")
});
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"(?i)\A([~#_]|copy of |({WORDS})[ _-])(?<name>.+)\z")).expect("a valid pattern")
});
static ALONE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"(?i)\A(({WORDS}|archived?)([ ._-]?\d.*)?)\z")).expect("a valid pattern")
});

/// The whole name of a folder, or the whole ending of a file, says that it is a backup.
pub fn is_mark(word: &str) -> bool {
    ALONE.is_match(word)
}

/// The name itself, and then what is left as one mark after another is taken off.
fn unmarked(name: &str) -> Vec<String> {
    let shorten = |name: &String| {
        let mark = [&SUFFIX, &PREFIX].into_iter().find(|mark| mark.is_match(name))?;
        Some(mark.replace(name, "${name}${extension}").into_owned())
    };
    successors(Some(name.to_owned()), shorten).collect()
}

/// The names that a backup at this path would have had in any other folder.
pub fn original_names(path: &str) -> Vec<String> {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let lies_among_backups = folders.split('/').any(is_mark);
    unmarked(name).split_off(usize::from(!lies_among_backups))
}

/// The paths that this one would be a backup of, as `notes.txt` is for `notes-old.txt` and `a/b` for `a.bak/b`.
pub fn original_paths(path: &str) -> Vec<String> {
    let parts: Vec<&str> = path.split('/').collect();
    let mut paths = vec![path.to_lowercase()];
    let mut shortest = Vec::new();
    for (place, &part) in parts.iter().enumerate() {
        let mut names = unmarked(part);
        for name in &names[1..] {
            paths.push([&parts[..place], &[name], &parts[place + 1..]].concat().join("/"));
        }
        if place + 1 < parts.len() && is_mark(part) {
            paths.push([&parts[..place], &parts[place + 1..]].concat().join("/"));
        }
        shortest.extend(names.pop());
    }
    paths.push(shortest.join("/"));
    // People drop the dot of a hidden file, so as to see its backup.
    if let Some(name) =
        shortest.last_mut().filter(|name| !name.contains('.') && parts.last() != Some(&name.as_str()))
    {
        name.insert(0, '.');
        paths.push(shortest.join("/"));
    }
    paths.retain(|it| it != path && !it.split('/').any(|part| part == "." || part == ".."));
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backup_is_told_by_a_mark_in_any_part_of_its_path() {
        let backups = "a.txt~ | a.txt.BAK | a.txt.old.2 | a-old.txt | a copy 2.txt | a (copy).txt | a (1).txt | a2.txt | \
            a.txt.2024-01-01 | a_20240101T1200.txt | a.sync-conflict-20240101-AB.txt | \
            backup/a.txt | #a.txt# | Copy of a.txt | old_a.txt | A.txt";
        let others = [("data.old/a_backup.csv", "data/a.csv"), ("v2/a.bak", "v2/a"), ("env.bak", ".env")];
        for (backup, original) in backups.split(" | ").map(|it| (it, "a.txt")).chain(others) {
            assert!(
                original_paths(backup).iter().any(|it| it == original),
                "{backup}: {:?}",
                original_paths(backup)
            );
        }
        for other in ["src/copy.rs", "bold.css", "src/old", "auto_saver.py", "the-old-way.md"] {
            assert_eq!(original_paths(other), [""; 0], "{other}");
        }
    }
}
