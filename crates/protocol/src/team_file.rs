//! `tieline.toml`: a project's team, and how its worktrees are set up.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use tieline_core::address::check_name;
use tieline_core::text::harmless_line;
use tieline_core::{Code, Mode, Permissions, Refusal};
use toml::Spanned;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, value};
use ts_rs::TS;

use crate::settings::Mistake;
use crate::{Content, Review, WorktreeChoice};

pub const NAME: &str = "tieline.toml";
/// In bytes. A role is in every request to the model.
const ROLE_LIMIT: usize = 4096;

/// A team file as the hub has read it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Found {
    /// Written as a [`crate::Place`].
    pub file: String,
    pub text: String,
    /// `None` if the person has approved this text.
    pub review: Option<Review>,
    /// They have approved it, here or elsewhere, so it undoes nothing that they have narrowed since.
    pub is_repeat: bool,
    /// The digest of the entry that each terminal, by its id, was started from.
    pub entries: BTreeMap<tieline_core::TerminalId, String>,
    /// The closed terminals that came no further than their worktrees' set-up.
    pub unstarted: Vec<tieline_core::TerminalId>,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Location {
    /// The folder's real path on its machine.
    pub folder: String,
    /// The project that a terminal there belongs to, written as a [`crate::Place`].
    pub project: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Team {
    /// The command that sets a worktree up.
    pub setup: Option<String>,
    /// In the order of the file.
    pub members: Vec<Member>,
    pub links: Vec<TeamLink>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Member {
    pub name: String,
    /// After a profile, these are further arguments.
    pub command: Vec<String>,
    pub profile: Option<String>,
    /// Its kind, where the command does not show it.
    pub agent: Option<String>,
    pub host: Option<String>,
    /// From the file's own folder or, with a `host`, from the home there.
    pub folder: Option<String>,
    pub worktree: Option<WorktreeChoice>,
    pub role: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct TeamLink {
    pub from: String,
    pub to: String,
    pub mode: Option<Mode>,
    #[ts(as = "Option<Vec<tieline_core::Permission>>")]
    pub permissions: Option<Permissions>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    worktree: Option<WrittenSetup>,
    #[serde(default)]
    agents: BTreeMap<Spanned<String>, WrittenMember>,
    #[serde(default)]
    links: Vec<WrittenLink>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenSetup {
    setup: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenMember {
    command: Option<Spanned<WrittenCommand>>,
    profile: Option<String>,
    agent: Option<String>,
    host: Option<String>,
    folder: Option<String>,
    worktree: Option<WrittenWorktree>,
    role: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a command line, or a list of its words")]
enum WrittenCommand {
    Line(String),
    Words(Vec<String>),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected true, false or the name of a branch")]
enum WrittenWorktree {
    Wanted(bool),
    Branch(String),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenLink {
    from: Spanned<String>,
    to: Spanned<String>,
    #[serde(default)]
    both_ways: bool,
    mode: Option<Mode>,
    #[serde(rename = "for")]
    permissions: Option<Permissions>,
}

type Fault = (Range<usize>, String);

impl Team {
    /// `file` is only for the refusal, which names the line of the mistake.
    pub fn parse(file: &str, text: &str) -> Result<Self, Refusal> {
        let written =
            toml::from_str(text).map_err(|error| (error.span().unwrap_or_default(), error.message().into()));
        written.and_then(Self::from_written).map_err(|(span, cause)| {
            mistake(file, &Mistake::new(text, Some(span), cause.trim_end_matches('.')))
        })
    }

    fn from_written(Written { worktree, agents, links: written_links }: Written) -> Result<Self, Fault> {
        let mut agents = Vec::from_iter(agents);
        agents.sort_by_key(|(name, _)| name.span().start);
        let members = agents.into_iter().map(Member::from_written).collect::<Result<Vec<_>, _>>()?;
        let end = |name: Spanned<String>| match members.iter().any(|it| it.name == *name.get_ref()) {
            true => Ok(name.into_inner()),
            false => Err((name.span(), format!("there is no [agents.{}] in this file", name.get_ref()))),
        };
        let mut links = Vec::new();
        for WrittenLink { from, to, both_ways, mode, permissions } in written_links {
            if from == to {
                return Err((to.span(), "a link goes from one agent to another".into()));
            }
            let link = TeamLink { from: end(from)?, to: end(to)?, mode, permissions };
            let back = TeamLink { from: link.to.clone(), to: link.from.clone(), ..link };
            links.extend(std::iter::once(link).chain(both_ways.then_some(back)));
        }
        let setup = worktree.and_then(|it| it.setup).filter(|command| !command.trim().is_empty());
        Ok(Self { setup, members, links })
    }

    /// Puts the members and the links in place of those of `document`, whose other tables and comments stay.
    pub fn write_into(&self, document: &mut DocumentMut) {
        let before = document.remove("agents");
        // They go after all the other tables.
        let mut positions = isize::MAX / 2..;
        let mut placed = |mut table: Table| {
            table.set_position(positions.next());
            table
        };
        let mut agents = Table::new();
        agents.set_implicit(true);
        for member in &self.members {
            let old = before.as_ref().and_then(|agents| agents.get(&member.name)?.as_table());
            agents.insert(&member.name, Item::Table(placed(member.table(old.cloned().unwrap_or_default()))));
        }
        document.insert("agents", Item::Table(agents));
        let links = self.links.iter().map(TeamLink::table).map(placed);
        document.insert("links", Item::ArrayOfTables(ArrayOfTables::from_iter(links)));
    }
}

pub fn mistake(file: &str, mistake: &dyn std::fmt::Display) -> Refusal {
    Refusal::new(Code::BadTeamFile, harmless_line(&format!("{file}, {mistake}.")), "Mend that and try again.")
}

impl Found {
    /// The terminal was started from an entry just like this one.
    pub fn started(&self, terminal: &crate::TerminalView, member: &Member) -> bool {
        self.entries.get(&terminal.id) == Some(&member.digest())
    }
}

impl Member {
    fn from_written((name, written): (Spanned<String>, WrittenMember)) -> Result<Self, Fault> {
        let WrittenMember { command, profile, agent, host, folder, worktree, role } = written;
        if check_name(name.get_ref()).map_err(|refusal| (name.span(), refusal.cause))? != *name.get_ref() {
            return Err((name.span(), "a name has no spaces at its ends, and no control characters".into()));
        }
        let command = match command.map(|command| (command.span(), command.into_inner())) {
            None => Vec::new(),
            Some((_, WrittenCommand::Words(words))) => words,
            Some((span, WrittenCommand::Line(line))) => {
                shlex::split(&line).ok_or((span, "a quote in the command is not closed".to_owned()))?
            }
        };
        if command.is_empty() && profile.is_none() {
            return Err((name.span(), format!("`{}` needs a command or a profile", name.get_ref())));
        }
        if let Some(role) = role.as_ref().filter(|role| role.get_ref().len() > ROLE_LIMIT) {
            return Err((role.span(), format!("a role has at most {ROLE_LIMIT} bytes")));
        }
        let worktree = match worktree {
            None | Some(WrittenWorktree::Wanted(false)) => None,
            Some(WrittenWorktree::Wanted(true)) => Some(WorktreeChoice::default()),
            Some(WrittenWorktree::Branch(branch)) => Some(WorktreeChoice { branch: Some(branch) }),
        };
        let role = role.map(|role| role.get_ref().trim().to_owned()).filter(|role| !role.is_empty());
        Ok(Self { name: name.into_inner(), command, profile, agent, host, folder, worktree, role })
    }

    pub fn digest(&self) -> String {
        self.digest_without_name() + &Content::new(String::new(), &self.name).digest
    }

    /// Apart from its name, it is the entry with that digest.
    pub fn is_alike(&self, digest: &str) -> bool {
        digest.starts_with(&self.digest_without_name())
    }

    fn digest_without_name(&self) -> String {
        Content::new(String::new(), &Self { name: String::new(), ..self.clone() }).digest
    }

    /// A value that stays the same keeps its form and its comment.
    fn table(&self, mut table: Table) -> Table {
        let Self { command, profile, agent, host, folder, worktree, role, .. } = self;
        // Shlex would quote a word for its `=` alone.
        let quoted = |word: &String| match shlex::split(word) {
            Some(words) if words == [word.as_str()] => word.clone(),
            _ => shlex::Quoter::new().allow_nul(true).quote(word).expect("NUL is allowed").into_owned(),
        };
        let line = (!command.is_empty()).then(|| command.iter().map(quoted).collect::<Vec<_>>().join(" "));
        let worktree = worktree.as_ref().map(|it| it.branch.as_ref().map_or(value(true), value));
        let texts = [
            ("command", &line),
            ("profile", profile),
            ("agent", agent),
            ("host", host),
            ("folder", folder),
            ("role", role),
        ];
        let items = texts.map(|(key, text)| (key, text.as_ref().map(value)));
        for (key, item) in items.into_iter().chain([("worktree", worktree)]) {
            let is_same =
                |old: &Item, new: &Item| (old.as_str(), old.as_bool()) == (new.as_str(), new.as_bool());
            match item {
                Some(new) if table.get(key).is_some_and(|old| is_same(old, &new)) => {}
                Some(new) => table[key] = new,
                None => drop(table.remove(key)),
            }
        }
        table
    }
}

impl TeamLink {
    fn table(&self) -> Table {
        let mut table = Table::from_iter([("from", value(&self.from)), ("to", value(&self.to))]);
        if let Some(permissions) = self.permissions {
            table["for"] = value(Array::from_iter(permissions.iter().map(|it| it.to_string())));
        }
        if let Some(mode) = self.mode {
            table["mode"] = value(mode.to_string());
        }
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEAM: &str = r#"[worktree]
setup = "npm ci" # It takes a minute.

# The one in charge.
[agents.lead]
command = "claude --model 'big one'"
role = """
You lead.
"""

[agents.checker]
profile = "careful"
worktree = "review"

[[links]]
from = "lead"
to = "checker"
both_ways = true
for = ["ask", "share-artifact"]
"#;

    #[test]
    fn a_saved_team_reads_as_it_was_and_keeps_the_rest_of_its_file() {
        let team = Team::parse(NAME, TEAM).unwrap();
        let [lead, checker] = &team.members[..] else { panic!("{team:?}") };
        assert_eq!((&lead.command[2], lead.role.as_deref()), (&"big one".to_owned(), Some("You lead.")));
        assert_eq!(checker.worktree, Some(WorktreeChoice { branch: Some("review".into()) }));
        assert_eq!(team.links.iter().map(|link| &*link.from).collect::<Vec<_>>(), ["lead", "checker"]);

        let mut document = TEAM.parse().unwrap();
        team.write_into(&mut document);
        let saved = document.to_string();
        assert_eq!(Team::parse(NAME, &saved).unwrap(), team);
        assert!(saved.contains("# It takes a minute.") && saved.contains("# The one in charge."), "{saved}");
    }

    #[test]
    fn a_mistake_names_its_line() {
        for (right, wrong, expected) in [
            ("profile =", "profil =", "line 12: unknown field `profil`"),
            ("profile = \"careful\"", "", "line 11: `checker` needs a command or a profile"),
            ("'big one'", "'big one", "line 6: a quote in the command is not closed"),
            ("to = \"checker\"", "to = \"cheker\"", "line 17: there is no [agents.cheker]"),
            ("to = \"checker\"", "to = \"lead\"", "line 17: a link goes from one agent to another"),
            ("\"ask\"", "\"asks\"", "line 19: unknown variant `asks`"),
            ("\"review\"", "3", "line 13: expected true, false or the name of a branch"),
            ("[agents.checker]", "[agents.person]", "line 11: That name would be taken"),
            ("[agents.checker]", "[agents.lead]", "line 11: duplicate key"),
        ] {
            let cause = Team::parse(NAME, &TEAM.replace(right, wrong)).unwrap_err().cause;
            assert!(cause.starts_with(&format!("{NAME}, {expected}")), "{cause}");
        }
    }
}
