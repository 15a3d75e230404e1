//! The contracts in force: the built-in ones, overlaid with the user's files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fmt, fs, io};

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::layers::{Layers, Source, kind_of, learned_name, parse};
use crate::recognition::Recognition;
use crate::{Contract, files};

const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

#[derive(Clone, Debug, Default)]
pub struct Contracts {
    by_kind: BTreeMap<String, Slot>,
    /// The files of these agents make no contract, or one that may miss them. They must not pass for the person meanwhile.
    unusable: Vec<Recognition>,
}

/// Compiling screen rules is most of the cost of loading, so a built-in contract waits for its first use.
#[derive(Clone, Debug, Deserialize)]
struct Slot {
    name: String,
    recognise: Recognition,
    model: Option<IgnoredAny>,
    #[serde(default)]
    terminal_environment: BTreeMap<String, String>,
    #[serde(default)]
    path_variables: Vec<String>,
    #[serde(skip)]
    contract: OnceLock<Arc<Contract>>,
}

/// What can be told of an agent without loading its whole contract.
pub struct Listing<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    /// The command that starts it.
    pub program: &'a str,
    pub takes_model: bool,
}

/// A contract file that was passed over, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContractError {
    pub file: PathBuf,
    pub line: Option<usize>,
    pub cause: String,
}

impl Contracts {
    /// Each `<kind>.toml` in `user_folder` adds an agent or mends a built-in one, and each
    /// `<kind>.learned.toml` adds to that. A broken file is reported, and its agent is never found idle.
    pub fn load(user_folder: &Path) -> (Contracts, Vec<ContractError>) {
        Contracts::load_with(user_folder, None)
    }

    /// As if `learned`, which is a kind and a text, had been saved in the folder.
    pub fn load_with(user_folder: &Path, learned: Option<(&str, &str)>) -> (Contracts, Vec<ContractError>) {
        let slot = |source| toml::from_str(source).expect("the tests load every built-in contract");
        let mut by_kind: BTreeMap<_, _> =
            BUILT_IN.iter().map(|&(kind, source)| (kind.into(), slot(source))).collect();
        let mut errors = Vec::new();
        let mut layers: BTreeMap<String, Layers> = BTreeMap::new();
        let files = user_files(user_folder).unwrap_or_else(|error| {
            by_kind.keys().for_each(|kind| layers.entry(String::clone(kind)).or_default().note_unreadable());
            errors.push(ContractError::whole(user_folder, error));
            Vec::new()
        });
        for file in files {
            match Source::read(file) {
                Ok(source) => layers.entry(source.kind().to_owned()).or_default().add(source),
                Err(error) => {
                    layers.entry(kind_of(&error.file).to_owned()).or_default().note_unreadable();
                    errors.push(error);
                }
            }
        }
        if let Some((kind, text)) = learned {
            let source = Source { file: user_folder.join(learned_name(kind)), text: text.to_owned() };
            layers.entry(kind.to_owned()).or_default().add(source);
        }
        let mut unusable = Vec::new();
        for (kind, layers) in layers {
            let (contract, error) = layers.combine(&kind, Contracts::built_in_source(&kind));
            match contract {
                Some(contract) => {
                    let usual = by_kind.remove(&kind).map(|built_in: Slot| built_in.recognise);
                    let slot = Slot::from(contract);
                    // A mistake in `recognise` still parses.
                    let has_own_name = slot.recognise.program() == Some(&kind);
                    unusable
                        .extend(usual.or_else(|| (!has_own_name).then(|| Recognition::of_program(&kind))));
                    by_kind.insert(kind, slot);
                }
                None => unusable.extend(layers.salvage(&kind)),
            }
            errors.extend(error);
        }
        errors.sort_by(|one, other| one.file.cmp(&other.file));
        (Contracts { by_kind, unusable }, errors)
    }

    pub fn get(&self, kind: &str) -> Option<&Arc<Contract>> {
        Some(self.by_kind.get(kind)?.contract.get_or_init(|| {
            let source =
                Contracts::built_in_source(kind).expect("only built-in contracts are left for later");
            Arc::new(parse(kind, source, None, None).expect("the tests load every built-in contract"))
        }))
    }

    /// In alphabetical order.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.by_kind.keys().map(String::as_str)
    }

    /// In alphabetical order.
    pub fn list(&self) -> impl Iterator<Item = Listing<'_>> {
        self.by_kind.iter().map(|(kind, slot)| Listing {
            kind,
            name: &slot.name,
            program: slot.recognise.program().unwrap_or(kind),
            takes_model: slot.model.is_some(),
        })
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
        // This is no TOML, so a host that gets it also knows that a contract is incomplete.
        let unreadable = |error: &io::Error| format!("The person's file cannot be read: {error}");
        let read = |file: PathBuf| {
            let text = files::read_text(&file).unwrap_or_else(|error| unreadable(&error));
            Some((file.file_name()?.to_str()?.to_owned(), text))
        };
        match user_files(folder) {
            Ok(files) => files.into_iter().filter_map(read).collect(),
            Err(error) => {
                BUILT_IN.iter().map(|(kind, _)| (format!("{kind}.toml"), unreadable(&error))).collect()
            }
        }
    }

    /// The same for a host. A file with a mistake may be no contract at all, and so its text stays here.
    pub fn sound_sources_in(folder: &Path) -> BTreeMap<String, String> {
        let mut sources = Self::sources_in(folder);
        let is_mistaken = |error: &ContractError, name: &str| kind_of(&error.file) == kind_of(name.as_ref());
        let (_, errors) = Self::load(folder);
        for (_, text) in sources.iter_mut().filter(|(name, _)| errors.iter().any(|it| is_mistaken(it, name)))
        {
            "The person's file has a mistake.".clone_into(text);
        }
        sources
    }

    pub fn built_in_source(kind: &str) -> Option<&'static str> {
        BUILT_IN.iter().find(|(built_in, _)| *built_in == kind).map(|(_, source)| *source)
    }

    pub(crate) fn recognitions(&self) -> impl Iterator<Item = &Recognition> {
        self.by_kind.values().map(|slot| &slot.recognise).chain(&self.unusable)
    }

    pub(crate) fn find(&self, fits: impl Fn(&Recognition) -> bool) -> Option<&Arc<Contract>> {
        let (kind, _) = self.by_kind.iter().find(|(_, slot)| fits(&slot.recognise))?;
        self.get(kind)
    }
}

impl From<Contract> for Slot {
    fn from(contract: Contract) -> Slot {
        Slot {
            name: contract.name.clone(),
            recognise: contract.recognise.clone(),
            model: contract.model.as_ref().map(|_| IgnoredAny),
            terminal_environment: contract.terminal_environment.clone(),
            path_variables: contract.path_variables.clone(),
            contract: Arc::new(contract).into(),
        }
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

impl ContractError {
    pub(crate) fn whole(file: &Path, cause: impl fmt::Display) -> ContractError {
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
