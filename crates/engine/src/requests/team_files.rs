//! Reading a team file, and describing a team for one.

use tieline_core::Party;
use tieline_protocol::team_file::{Found, Team};
use tieline_protocol::{Content, Place, Review, quoting, verb};

use super::Folder;
use crate::{Engine, Handle, Operation, Outcome, team};

/// The hub reads the file, and reports back with [`ReviewTeam`].
impl Handle for verb::ReadTeam {
    type Output = Folder;

    fn handle(self, Engine { cx, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        cx.hosts.check(Place::of(&self.file).host)?;
        Folder::typed(cx, Place::of(&self.file))
    }
}

impl Handle for verb::FindProject {
    type Output = Folder;

    fn handle(self, Engine { cx, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        cx.hosts.check(Place::of(&self.folder).host)?;
        Folder::typed(cx, Place::of(&self.folder))
    }
}

pub struct ReviewTeam {
    pub file: String,
    pub text: String,
}

impl Operation for ReviewTeam {
    type Output = Found;
    const WORKS_ON_A_FULL_DISK: bool = true;

    fn run(self, Engine { cx, .. }: &mut Engine) -> Outcome<Self::Output> {
        let Self { file, text } = self;
        let content = Content::new(format!("team {file}"), &text);
        let terms = vec![quoting(
            &format!("{file} starts these programs as you, and makes any links that it lists:"),
            &text,
        )];
        let is_repeat = team::is_familiar(cx, &content)?;
        let review = (!team::is_trusted(cx, &content)?).then_some(Review { terms, content });
        let terminals = cx.ledger.terminals()?;
        let unstarted =
            terminals.iter().filter(|it| it.assignment.sets_up.is_some() && it.closed_at.is_some());
        let unstarted = unstarted.map(|it| it.address.id).collect();
        let entries =
            terminals.into_iter().filter_map(|it| Some((it.address.id, it.assignment.entry?))).collect();
        Ok(Found { file, text, review, is_repeat, entries, unstarted })
    }
}

impl Handle for verb::DescribeTeam {
    type Output = Team;

    fn handle(self, Engine { cx, .. }: &mut Engine, _: Party) -> Outcome<Self::Output> {
        Ok(team::describe_team(cx, &self.project)?)
    }
}
