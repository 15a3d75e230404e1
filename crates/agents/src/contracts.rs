//! The contracts in force: the built-in ones, overlaid with the user's files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fmt, fs, io};

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::recognition::Recognition;
use crate::{Contract, files, values};

const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

#[derive(Clone, Debug, Default)]
pub struct Contracts {
    by_kind: BTreeMap<String, Slot>,
}

/// Compiling screen rules is most of the cost of loading, so a built-in contract waits for its first use.
#[derive(Clone, Debug, Deserialize)]
struct Slot {
    recognise: Recognition,
    #[serde(default)]
    terminal_environment: BTreeMap<String, String>,
    #[serde(default)]
    path_variables: Vec<String>,
    #[serde(skip)]
    contract: OnceLock<Arc<Contract>>,
}

/// A contract file that was passed over, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContractError {
    pub file: PathBuf,
    pub line: Option<usize>,
    pub cause: String,
}

impl Contracts {
    /// Each `<kind>.toml` in `user_folder` adds an agent or mends a built-in one. A broken file
    /// is reported and changes nothing.
    pub fn load(user_folder: &Path) -> (Contracts, Vec<ContractError>) {
        let slot = |source| toml::from_str(source).expect("the tests load every built-in contract");
        let mut by_kind: BTreeMap<_, _> =
            BUILT_IN.iter().map(|&(kind, source)| (kind.into(), slot(source))).collect();
        let mut errors = Vec::new();
        let files = user_files(user_folder).unwrap_or_else(|error| {
            errors.push(ContractError::whole(user_folder, error));
            Vec::new()
        });
        for file in files {
            match read(&file) {
                Ok(contract) => {
                    let kind = contract.kind.clone();
                    let recognise = contract.recognise.clone();
                    let terminal_environment = contract.terminal_environment.clone();
                    let path_variables = contract.path_variables.clone();
                    let contract = Arc::new(contract).into();
                    by_kind.insert(kind, Slot { recognise, terminal_environment, path_variables, contract });
                }
                Err(error) => errors.push(error),
            }
        }
        (Contracts { by_kind }, errors)
    }

    pub fn get(&self, kind: &str) -> Option<&Arc<Contract>> {
        Some(self.by_kind.get(kind)?.contract.get_or_init(|| {
            let source =
                Contracts::built_in_source(kind).expect("only built-in contracts are left for later");
            Arc::new(parse(kind, source, None).expect("the tests load every built-in contract"))
        }))
    }

    /// In alphabetical order.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.by_kind.keys().map(String::as_str)
    }

    /// The variables that every terminal gets, unless the person has set them.
    pub fn terminal_environment(&self) -> impl Iterator<Item = (OsString, OsString)> {
        let variables = self.by_kind.values().flat_map(|slot| &slot.terminal_environment);
        variables.map(|(name, value)| (name.into(), value.into()))
    }

    pub fn is_path_variable(&self, name: &str) -> bool {
        self.by_kind.values().flat_map(|slot| &slot.path_variables).any(|known| known == name)
    }

    /// The person's own, by the names of their files.
    pub fn sources_in(folder: &Path) -> BTreeMap<String, String> {
        let read = |file: PathBuf| {
            Some((file.file_name()?.to_str()?.to_owned(), files::read_text(&file).unwrap_or_default()))
        };
        user_files(folder).into_iter().flatten().filter_map(read).collect()
    }

    pub fn built_in_source(kind: &str) -> Option<&'static str> {
        BUILT_IN.iter().find(|(built_in, _)| *built_in == kind).map(|(_, source)| *source)
    }

    pub(crate) fn find(&self, fits: impl Fn(&Recognition) -> bool) -> Option<&Arc<Contract>> {
        let (kind, _) = self.by_kind.iter().find(|(_, slot)| fits(&slot.recognise))?;
        self.get(kind)
    }
}

fn user_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !folder.is_symlink() => {
            return Ok(Vec::new());
        }
        entries => entries?.collect::<io::Result<Vec<_>>>()?,
    };
    let mut files: Vec<_> = entries
        .iter()
        // Editors keep their locks and swap files under a leading dot.
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(fs::DirEntry::path)
        .filter(|file| file.extension().is_some_and(|extension| extension == "toml"))
        .collect();
    files.sort();
    Ok(files)
}

fn read(file: &Path) -> Result<Contract, ContractError> {
    let kind = file.file_stem().unwrap_or_default().to_string_lossy();
    if !kind.chars().all(|letter| letter.is_alphanumeric() || "-_".contains(letter)) {
        let cause = "the file's name is the agent's kind, and may hold only letters, digits, `-` and `_`";
        return Err(ContractError::whole(file, cause));
    }
    let text = files::read_text(file).map_err(|error| ContractError::whole(file, error))?;
    let text = text.replace("\r\n", "\n");
    parse(&kind, &text, Contracts::built_in_source(&kind)).map_err(|fault| fault.at(file, &text))
}

fn parse(kind: &str, text: &str, base: Option<&str>) -> Result<Contract, Fault> {
    let own = DeTable::parse(text)?;
    let mut whole = Spanned::new(own.span(), DeTable::parse(base.unwrap_or_default())?.into_inner());
    overlay(whole.get_mut(), own.into_inner());
    values::check_placeholders(whole.get_ref())?;
    let contract = Contract::deserialize(toml::Deserializer::from(whole))?;
    Ok(Contract { kind: kind.to_owned(), ..contract })
}

/// Tables merge and other values replace. Whatever the mend touches takes the mend's position, so
/// that an error points into the user's file.
fn overlay<'a>(base: &mut DeTable<'a>, mend: DeTable<'a>) {
    for (key, value) in mend {
        let span = value.span();
        let merged = match (base.get(&key).map(Spanned::get_ref), value.into_inner()) {
            (Some(DeValue::Table(table)), DeValue::Table(changes)) => {
                let mut table = table.clone();
                overlay(&mut table, changes);
                DeValue::Table(table)
            }
            (_, value) => value,
        };
        base.insert(key, Spanned::new(span, merged));
    }
}

/// A mistake, and the bytes of the text that it concerns.
#[derive(Debug)]
pub(crate) struct Fault {
    pub span: Option<Range<usize>>,
    pub cause: String,
}

impl Fault {
    fn at(self, file: &Path, text: &str) -> ContractError {
        let line = self.span.and_then(|span| text.get(..span.start)).map(|before| before.split('\n').count());
        ContractError { file: file.to_owned(), line, cause: self.cause }
    }
}

impl From<toml::de::Error> for Fault {
    fn from(error: toml::de::Error) -> Fault {
        Fault { span: error.span(), cause: error.message().to_owned() }
    }
}

impl ContractError {
    fn whole(file: &Path, cause: impl fmt::Display) -> ContractError {
        ContractError { file: file.to_owned(), line: None, cause: cause.to_string() }
    }
}

impl fmt::Display for ContractError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}, line {line}: {}", self.file.display(), self.cause),
            None => write!(out, "{}: {}", self.file.display(), self.cause),
        }
    }
}

impl std::error::Error for ContractError {}
