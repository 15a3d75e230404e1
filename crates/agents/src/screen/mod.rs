//! Reads an agent's stance from its screen, by the rules of its contract. See `docs/screen-rules.md`.

mod layout;
mod lens;
mod page;
mod pattern;
pub mod recording;
mod rule;

use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tieline_core::turn::Signs;
use tieline_core::{Composer, Stance};
use tieline_terminal::screen::Screen;

use crate::Mode;
use layout::{Found, Layout};
pub use lens::Lens;
use page::Page;
pub(crate) use page::cells;
use pattern::{Expression, Pattern};
use rule::{Check, Rule, Scene, quote};

/// A question is shown inside a one-sentence reason.
const QUESTION_CHARACTERS: usize = 120;

/// The `[screen]` table of a contract.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    #[serde(default)]
    ornaments: String,
    #[serde(default)]
    draws_cursor: bool,
    /// Until the screen has not changed for this long, an empty composer counts as working.
    still_ms: Option<u32>,
    chip: Option<Expression>,
    #[serde(default)]
    question: Vec<Pattern>,
    composer: Vec<Layout>,
    #[serde(default)]
    dialog: Vec<Rule>,
    #[serde(default)]
    working: Vec<Rule>,
    #[serde(default)]
    view: Vec<Rule>,
    #[serde(default)]
    starting: Vec<Rule>,
    /// Looks idle, but is starting if the agent was just asked to resume.
    #[serde(default)]
    resuming: Vec<Rule>,
    idle: Vec<Rule>,
    empty: Vec<Rule>,
    /// A subagent or other work goes on, whose result the agent will be woken for.
    #[serde(default)]
    background: Vec<Rule>,
    /// Shells run in the background. The group `count` says how many.
    #[serde(default)]
    shells: Vec<Rule>,
    /// The turn is stuck on an error. The group `words` is the agent's own account of it.
    #[serde(default)]
    error: Vec<Rule>,
    /// A mode in which the launch's tools would not run unasked.
    #[serde(default)]
    no_tools: Vec<Rule>,
    /// A screen that the first prompt replaces, and which drops keys until it has.
    #[serde(default)]
    start_screen: Vec<Rule>,
    /// How much the agent may do unasked. The first that matches names a mode of `[permission]`.
    #[serde(default)]
    mode: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub stance: Stance,
    /// What a guarded write must find unchanged: the composer and its frame, or with no composer every row.
    pub rows: Range<usize>,
    pub signs: Signs,
    /// The agent's mode lets the launch's tools run unasked.
    pub allows_tools: bool,
    pub is_start_screen: bool,
    pub mode: Option<Mode>,
    /// A composer was found with nothing before its cursor, whatever the stance.
    pub is_at_composer_start: bool,
}

impl Reading {
    /// For a terminal whose screen no rules were asked about.
    pub fn of(stance: Stance, rows: Range<usize>) -> Self {
        Self {
            stance,
            rows,
            signs: Signs::default(),
            allows_tools: true,
            is_start_screen: false,
            mode: None,
            is_at_composer_start: false,
        }
    }
}

/// What one rule sees on a screen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub matched: bool,
    pub saw: String,
}

impl Rules {
    pub fn read(&self, screen: &Screen) -> Reading {
        let screen = &self.lens().apply(screen);
        let scene = self.scene(screen);
        let rows = scene.composer.as_ref().map_or(0..screen.rows.len(), |found| found.framed_rows.clone());
        let allows_tools = !self.no_tools.iter().any(|rule| rule.matches(&scene));
        let stance = self.stance(&scene);
        let is_start_screen = self.start_screen.iter().any(|rule| rule.matches(&scene));
        let mode = self.mode.iter().find(|rule| rule.matches(&scene));
        let mode = mode.map(|rule| Mode { name: rule.name.clone(), value: rule.capture(&scene, "value") });
        let is_at_composer_start = scene.composer.as_ref().is_some_and(|found| found.cursor_at_start);
        let signs = self.signs(&scene, &stance);
        Reading { signs, stance, rows, allows_tools, is_start_screen, mode, is_at_composer_start }
    }

    /// During a turn, the background's work cannot be told from the turn's own.
    fn signs(&self, scene: &Scene<'_>, stance: &Stance) -> Signs {
        let count = |rule: &Rule| {
            let shown = rule.capture(scene, "count").and_then(|count| count.parse().ok());
            shown.unwrap_or_else(|| rule.tasks(scene.screen).count().max(1))
        };
        let words = |rule: &Rule| rule.capture(scene, "words").unwrap_or_else(|| rule.name.clone());
        let error = self.error.iter().find(|rule| rule.matches(scene)).map(words);
        if *stance == Stance::Working {
            return Signs { error, ..Signs::default() };
        }
        Signs {
            has_background_tasks: self.background.iter().any(|rule| rule.matches(scene)),
            background_shells: self.shells.iter().find(|rule| rule.matches(scene)).map_or(0, count),
            error,
            last_key_at: None,
        }
    }

    pub(crate) fn may_be_resuming(&self, screen: &Screen) -> bool {
        if self.resuming.is_empty() {
            return false;
        }
        let screen = &self.lens().apply(screen);
        let scene = self.scene(screen);
        self.resuming.iter().any(|rule| rule.matches(&scene))
    }

    pub fn still_time(&self) -> Option<Duration> {
        self.still_ms.map(|ms| Duration::from_millis(ms.into()))
    }

    /// The screen's text, with its ornaments read as blanks.
    pub fn plain_text(&self, screen: &Screen) -> String {
        self.lens().apply(screen).text()
    }

    /// Anywhere in a screen's text, for when no composer is recognised.
    pub fn count_chips(&self, text: &str) -> usize {
        self.chip.as_ref().map_or(0, |Expression(chip)| chip.find_iter(text).count())
    }

    /// Every rule's finding, in the order in which `read` consults them.
    pub fn explain(&self, screen: &Screen) -> Vec<Finding> {
        let screen = &self.lens().apply(screen);
        let scene = self.scene(screen);
        let mut findings = Vec::new();
        for (number, layout) in (1..).zip(&self.composer) {
            let outcome = layout.find(screen, &scene.page);
            let saw = match &outcome {
                Ok(Found { framed_rows: Range { start, end }, .. }) => format!("rows {start} to {}", end - 1),
                Err(miss) => miss.to_string(),
            };
            findings.push(Finding { rule: format!("composer {number}"), matched: outcome.is_ok(), saw });
        }
        let tables = [
            ("dialog", &self.dialog),
            ("working", &self.working),
            ("view", &self.view),
            ("starting", &self.starting),
            ("resuming", &self.resuming),
            ("idle", &self.idle),
            ("empty", &self.empty),
            ("background", &self.background),
            ("shells", &self.shells),
            ("error", &self.error),
            ("no_tools", &self.no_tools),
            ("start_screen", &self.start_screen),
            ("mode", &self.mode),
        ];
        for (table, rules) in tables {
            findings.extend(rules.iter().map(|rule| {
                let checks = rule.checks(&scene);
                let matched = checks.iter().all(|check| check.holds);
                let saw: Vec<_> =
                    checks.iter().filter(|check| check.holds == matched).map(Check::describe).collect();
                Finding { rule: format!("{table}: {}", rule.name), matched, saw: saw.join("; ") }
            }));
        }
        if let Some(found) = &scene.composer {
            findings.push(Finding {
                rule: "chip".into(),
                matched: self.is_chip(found),
                saw: quote(found.text().text),
            });
        }
        findings
    }

    fn lens(&self) -> Lens<'_> {
        Lens { ornaments: &self.ornaments, draws_cursor: self.draws_cursor }
    }

    fn scene<'a>(&self, screen: &'a Screen) -> Scene<'a> {
        let page = Rc::new(Page::whole(screen));
        let composer = self.composer.iter().find_map(|layout| layout.find(screen, &page).ok());
        Scene { screen, page, composer }
    }

    /// Idle comes last, so that no order of tables in a file can put it before a dialog.
    fn stance(&self, scene: &Scene<'_>) -> Stance {
        let first =
            |rules: &[Rule]| rules.iter().find(|rule| rule.matches(scene)).map(|rule| rule.name.clone());
        if let Some(name) = first(&self.dialog) {
            Stance::Dialog { question: self.question(scene).unwrap_or(name) }
        } else if first(&self.working).is_some() {
            Stance::Working
        } else if let Some(name) = first(&self.view) {
            Stance::OtherView { name }
        } else if first(&self.starting).is_some() {
            Stance::Starting
        } else if let Some(found) = &scene.composer
            && scene.screen.modes.bracketed_paste
            && first(&self.idle).is_some()
        {
            Stance::Idle(if found.cursor_at_start && first(&self.empty).is_some() {
                Composer::Empty
            } else if self.is_chip(found) {
                Composer::Chip
            } else {
                Composer::Text(found.text().text.to_owned())
            })
        } else {
            Stance::Unknown
        }
    }

    fn is_chip(&self, found: &Found) -> bool {
        let text = found.text().text;
        self.chip
            .as_ref()
            .and_then(|Expression(chip)| chip.find(text))
            .is_some_and(|chip| chip.as_str() == text)
    }

    /// The agent's own report names what it wants done, where its screen may only ask "Proceed?".
    /// A report of no kind says no more than that a dialog is open.
    fn question(&self, scene: &Scene<'_>) -> Option<String> {
        let reported =
            scene.screen.status.values().find(|status| status.state == "blocked" && status.kind.is_some());
        let question = reported.and_then(|status| status.message.as_deref()).or_else(|| {
            let found = self.question.iter().find_map(|pattern| pattern.find(scene.page.from(0)))?;
            Some(found.get(1).unwrap_or(found.get_match()).as_str())
        })?;
        let words: Vec<_> = question.split_whitespace().collect();
        Some(words.join(" ").chars().take(QUESTION_CHARACTERS).collect())
    }
}
