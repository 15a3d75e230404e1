//! Finds the key that submits an agent's composer, in the agent's own key settings.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use tieline_core::text::preview;

use crate::Running;
use crate::seeker::Seeker;
use crate::values::Scope;

/// Of the bindings that an error quotes.
const QUOTE_CHARACTERS: usize = 60;

/// The `[submit]` table of a contract. Each string is a list of bindings, separated by commas.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Submit {
    /// The first that is not taken is used.
    keys: Vec<String>,
    /// Bindings that do something else.
    #[serde(default)]
    taken: Vec<String>,
    /// Exceptions to `taken`.
    #[serde(default)]
    freed: Vec<String>,
    /// Words that mean something of their own in this agent's bindings, and what to read instead.
    #[serde(default)]
    spellings: BTreeMap<String, String>,
    /// The agent applies a change of its key settings while it runs.
    #[serde(default)]
    live: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SubmitKey {
    Enter,
    /// What a terminal sends for it.
    Other(String),
    /// Why none can be pressed.
    Unknown(String),
}

/// One key with its modifiers, both numbered as in the kitty keyboard protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Stroke {
    code: char,
    modifiers: u8,
}

const ENTER: Stroke = Stroke { code: '\r', modifiers: 0 };

impl Running {
    pub fn submit_key(&self, files: &Path) -> SubmitKey {
        let Some(submit) = &self.contract.submit else { return SubmitKey::Enter };
        let found = Seeker::new(self, files).within(|scope, _| Some(submit.find(scope)));
        // A process that cannot be asked is about to be reported as gone.
        found.unwrap_or(SubmitKey::Enter)
    }

    /// Otherwise it keeps the keys that it started with.
    pub fn follows_key_settings(&self) -> bool {
        self.contract.submit.as_ref().is_some_and(|submit| submit.live)
    }
}

impl Submit {
    fn find(&self, scope: &Scope<'_>) -> SubmitKey {
        let [keys, taken, freed] = [&self.keys, &self.taken, &self.freed].map(|it| self.bindings(it, scope));
        let may_be_enter = |binding: &&String| binding.contains("enter") || binding.contains("return");
        if let Some(unread) = taken.iter().filter(may_be_enter).find(|binding| parse(binding).is_none()) {
            let unread = preview(unread, QUOTE_CHARACTERS);
            return SubmitKey::Unknown(format!("its key settings hold `{unread}`, which is not understood"));
        }
        let has = |list: &[String], key: &Vec<Stroke>| list.iter().any(|it| parse(it).as_ref() == Some(key));
        let is_free = |key: &Vec<Stroke>| !has(&taken, key) || has(&freed, key);
        let usable: Vec<Vec<Stroke>> =
            keys.iter().filter_map(|binding| parse(binding)).filter(is_free).collect();
        if usable.contains(&vec![ENTER]) {
            return SubmitKey::Enter;
        }
        if let Some(key) = usable.first() {
            return SubmitKey::Other(key.iter().map(|stroke| stroke.encoded()).collect());
        }
        SubmitKey::Unknown(match keys.iter().find(|binding| parse(binding).is_none()) {
            Some(key) => format!("its key settings submit with `{}`", preview(key, QUOTE_CHARACTERS)),
            None => "its key settings leave no key that submits".to_owned(),
        })
    }

    /// A list may come as JSON or TOML, with its brackets and quotes.
    fn bindings(&self, templates: &[String], scope: &Scope<'_>) -> Vec<String> {
        let mut lists: Vec<String> = templates.iter().filter_map(|template| scope.fill(template)).collect();
        lists.iter_mut().for_each(|list| list.make_ascii_lowercase());
        let mut list = lists.join(",");
        for (word, meaning) in &self.spellings {
            list = list.replace(word, &scope.fill(meaning).unwrap_or_default());
        }
        let bindings = list.split(',').map(|binding| binding.trim_matches(['[', ']', '"', '\'', ' ']));
        bindings.filter(|binding| !["", "none", "false"].contains(binding)).map(str::to_owned).collect()
    }
}

/// A key such as `ctrl+enter` or `ctrl-s`, or a chord of several with spaces between.
fn parse(binding: &str) -> Option<Vec<Stroke>> {
    binding.split_whitespace().map(Stroke::parse).collect()
}

impl Stroke {
    fn parse(text: &str) -> Option<Self> {
        let mut words = text.rsplit(['+', '-']);
        let code = match words.next()? {
            "enter" | "return" => '\r',
            "tab" => '\t',
            "space" => ' ',
            letter => letter.parse().ok().filter(char::is_ascii_graphic)?,
        };
        let modifier = |word| match word {
            "shift" => Some(1),
            "alt" | "meta" | "opt" | "option" => Some(2),
            "ctrl" | "control" => Some(4),
            "cmd" | "command" | "super" | "win" => Some(8),
            _ => None,
        };
        let modifiers = words.try_fold(0, |all, word| Some(all | modifier(word)?))?;
        Some(Self { code, modifiers })
    }

    /// Every agent measured reads this form, also where it has not turned that protocol on. Two of them
    /// take the older bytes for Ctrl-J as a line break.
    fn encoded(self) -> String {
        match self.modifiers {
            0 => self.code.to_string(),
            modifiers => format!("\x1b[{};{}u", u32::from(self.code), modifiers + 1),
        }
    }
}
