//! Brings a worktree's work into the branch that it came from.
//!
//! All is first worked out as objects, which changes nothing. Then the worktree's own branch takes the work,
//! the files of the branch that it lands on follow, and that branch moves last. So whenever a landing is cut
//! short, the work is in the worktree still, and landing again finishes the job.

use std::collections::BTreeSet;
use std::path::PathBuf;

use tieline_core::{Code, Refusal};
use tieline_protocol::{Baseline, Environment, LandingOptions, LandingOutcome, Worktree, some_of};

use super::checkout::{Checkout, check_filters};
use super::copies::Copies;
use super::holder::holder;
use super::mishaps::Files;
use super::work::{self, MERGE, Merge, Pair, in_progress, tree_of, unfinished_in};
use super::{conflicts, submodules};
use crate::artifact::Inventory;
use crate::git::{self, Objects, SQUASH_TRAILER, Shadow, answer, failed, line, run, shown};

/// Returns the branch that it lands on, and what came of it. `subject` says what the work is.
pub fn land(
    worktree: &Worktree,
    subject: &str,
    options: &LandingOptions,
    environment: &Environment,
    inventory: &Inventory,
) -> Result<(String, LandingOutcome), Refusal> {
    let mut pair = Pair::open(worktree, environment)?;
    pair.origin = options.onto.clone().or(pair.origin);
    pair.tree.check_can_merge()?;
    let (onto, target) = target_of(&pair)?;
    conflicts::finish_hand_back(&pair)?;
    let shadow = pair.shadow(Objects::Kept)?;
    let message = options.message.as_deref().unwrap_or(subject);
    let landing = Landing {
        pair: &pair,
        shadow,
        worktree,
        onto: &onto,
        target,
        message,
        options,
        environment,
        inventory,
    };
    let outcome = landing.run()?;
    Ok((onto.clone(), outcome))
}

fn target_of(pair: &Pair) -> Result<(String, String), Refusal> {
    let refused = |cause: String| Err(Refusal::new(Code::Git, cause, "Name a branch with --onto."));
    let Some(onto) = pair.origin.clone() else {
        return refused(format!(
            "It came from no branch, and none is checked out in {}.",
            shown(&pair.source.root)
        ));
    };
    match pair.source.tip(&onto)? {
        Some(_) if pair.tree.branch()?.as_ref() == Some(&onto) => {
            refused(format!("The worktree is on {onto} itself."))
        }
        Some(target) => Ok((onto, target)),
        None => refused(format!("There is no branch {onto} to land on.")),
    }
}

struct Landing<'a> {
    pair: &'a Pair,
    shadow: Shadow<'a>,
    worktree: &'a Worktree,
    onto: &'a str,
    /// The commit that `onto` is at.
    target: String,
    message: &'a str,
    options: &'a LandingOptions,
    environment: &'a Environment,
    inventory: &'a Inventory,
}

impl Landing<'_> {
    fn run(&self) -> Result<LandingOutcome, Refusal> {
        let (shadow, target) = (&self.shadow, &self.target);
        let heads = self.pair.tree.heads()?;
        let Some(head) = heads.first() else {
            return Err(failed("the worktree is on a branch with no commit"));
        };
        let baseline =
            Baseline { start: Some(self.worktree.base.clone()), origin: Some(self.onto.to_owned()) };
        let since = shadow.since(&baseline)?;
        let given = Copies::of(&self.pair.tree, &self.pair.source)?;
        let copies = work::untracked(shadow, &given.paths, &since)?;
        self.check_is_whole(head)?;
        let tree = self.take_files(&heads, &since, &given)?;
        let unresolved = conflicts::unresolved(shadow, self.onto, &since, &tree)?;
        if !unresolved.is_empty() {
            let next = "Resolve that in the worktree, and `git add` the files. With --hand-back, its agent is asked to.";
            return self
                .check_hand_back(unresolved)
                .map_err(|refusal| Refusal { next: next.into(), ..refusal });
        }
        let tip = match &heads[..] {
            [head] if tree_of(shadow, head)? == tree => head.clone(),
            [_] => self.commit(&tree, &heads, self.message)?,
            _ => self.commit(
                &tree,
                &heads,
                &format!("Merge branch '{}' into {}", self.onto, self.worktree.branch),
            )?,
        };

        let start = shadow.latest_start(&self.worktree.base, (self.onto, target), &tip)?;
        let ours = shadow.to_merge_into(target, &tip, Some(&start))?;
        let merge = Merge::of(shadow, &ours, &tip)?;
        if !merge.is_clean {
            let outcome = self.check_hand_back(merge.conflicts().into_iter().map(shown).collect())?;
            self.keep_in_worktree(head, &tip)?;
            return conflicts::hand_back(self.pair, &tip, self.onto, (target, &ours)).map(|()| outcome);
        }
        if merge.tree == tree_of(shadow, target)? {
            return self.keep_in_worktree(head, &tip).map(|()| LandingOutcome::NothingNew);
        }
        // A merge would bring along every commit, and one may hold a copied file or have been dropped.
        let squashed = self.options.squash
            || ours != *target
            || shadow.is_dropped(&start, target, &tip)?
            || self.has_committed(&tip, &copies)?;
        let commit = if squashed {
            self.commit(&merge.tree, std::slice::from_ref(target), &self.squash_message(&tip, &ours)?)?
        } else if shadow.is_ancestor(target, &tip)? {
            tip.clone()
        } else {
            self.commit(
                &merge.tree,
                &[target.clone(), tip.clone()],
                &format!("Merge branch '{}'", self.worktree.branch),
            )?
        };
        self.move_target(head, &tip, &commit)?;
        Ok(LandingOutcome::Landed { commit, squashed })
    }

    /// Refuses if the worktree's branch has work that its files do not show.
    fn check_is_whole(&self, head: &str) -> Result<(), Refusal> {
        let branch = &self.worktree.branch;
        if let Some(tip) = self.pair.tree.tip(branch)?
            && !self.shadow.is_ancestor(&tip, head)?
            && !self.shadow.is_ancestor(&tip, &self.shadow.to_merge_into(&self.target, &tip, None)?)?
        {
            let cause = format!("The worktree has left its branch {branch}, whose commits would not land.");
            return Err(Refusal::new(
                Code::WrongState,
                cause,
                "Switch back to that branch there, or merge or delete it.",
            ));
        }
        let next = "Undo that with `git update-index --no-assume-unchanged` or `--no-skip-worktree`.";
        work::overlooked(&self.shadow)?
            .map_or(Ok(()), |cause| Err(Refusal::new(Code::WrongState, cause, next)))
    }

    /// Returns the tree of the worktree's files, once it is clear that all of them can land.
    fn take_files(&self, heads: &[String], since: &str, copies: &Copies) -> Result<String, Refusal> {
        let head = &heads[0];
        let Pair { tree, source, scratch, .. } = self.pair;
        if let Some(operation) = unfinished_in(tree).filter(|operation| *operation != MERGE) {
            return Err(in_progress(operation, tree));
        }
        let files = work::snapshot(&self.shadow, Some(copies), since)?;
        if self.options.only.as_ref().is_some_and(|seen| *seen != files.tree) {
            let next = "Look at it again with `tieline diff`, and land it with `tieline land`.";
            return Err(Refusal::new(Code::WrongState, "The work has changed since that diff.", next));
        }
        let in_submodule = submodules::examine(tree, &source.root, scratch, self.environment)?.with_work;
        if let Some(folder) = in_submodule.or(files.nested.first().map(|path| tree.root.join(path))) {
            let cause =
                format!("{} is a repository of its own, with work that exists nowhere else.", shown(folder));
            return Err(Refusal::new(
                Code::Git,
                cause,
                "Commit and push that, or remove it, and land again.",
            ));
        }
        let to_land = Files::new(&self.shadow, since, head, &files.tree)?;
        to_land.check_nothing_is_private(copies, self.inventory)?;
        to_land.check_nothing_is_lost(&self.worktree.base)?;
        match heads.get(1) {
            Some(merged) => to_land.check_keeps_merge(merged)?,
            None => to_land.check_keeps_staged()?,
        }
        if !work::is_stored_whole(&self.shadow, since, &files.tree) {
            let next = "`git fsck` names the damaged object. Delete it, `git add --renormalize .` in the worktree, and land again.";
            return Err(Refusal::new(Code::Git, "Git cannot read its own copy of the work.", next));
        }
        check_filters(&self.shadow, to_land.loose())?;
        Ok(files.tree)
    }

    fn check_hand_back(&self, files: Vec<String>) -> Result<LandingOutcome, Refusal> {
        if self.options.hand_back {
            return Ok(LandingOutcome::HandedBack { files });
        }
        let cause =
            format!("The work conflicts with {} in {}. Nothing was changed.", self.onto, some_of(&files));
        Err(Refusal::new(Code::Conflict, cause, "With --hand-back, its agent is asked to resolve that."))
    }

    fn has_committed(&self, tip: &str, copies: &BTreeSet<PathBuf>) -> Result<bool, Refusal> {
        let commits = run(&mut self.shadow.git(&["rev-list", tip, "--not", &self.target, "--"]))?;
        let mut names =
            self.shadow.git(&["diff-tree", "--stdin", "-r", "-m", "-z", "--name-only", "--no-commit-id"]);
        Ok(!git::paths(names.stdin(git::input(&commits)?))?.is_disjoint(copies))
    }

    fn squash_message(&self, tip: &str, ours: &str) -> Result<String, Refusal> {
        let list = [
            "rev-list",
            "--reverse",
            "--no-merges",
            "--no-commit-header",
            "--format=%s",
            tip,
            "--not",
            ours,
            "--",
        ];
        let subjects = line(&mut self.shadow.git(&list))?;
        let others = subjects.lines().filter(|subject| Some(*subject) != self.message.lines().next());
        let body: String = others.map(|subject| format!("* {subject}\n")).collect();
        let gap = if body.is_empty() { "" } else { "\n" };
        Ok(format!("{}\n\n{body}{gap}{SQUASH_TRAILER}: {tip}", self.message.trim_end()))
    }

    /// It is the person's, and signed if their commits are.
    fn commit(&self, tree: &str, parents: &[String], message: &str) -> Result<String, Refusal> {
        let mut git = self.shadow.git(&["commit-tree", tree]);
        if answer(&mut self.shadow.git(&["config", "--type=bool", "commit.gpgsign"]))?
            .is_some_and(|it| it == "true")
        {
            git.arg("-S");
        }
        if run(&mut self.shadow.git(&["var", "GIT_COMMITTER_IDENT"])).is_err() {
            git::sign_as_tieline(&mut git);
        }
        git.args(parents.iter().flat_map(|parent| ["-p", parent]));
        line(git.stdin(git::input(format!("{}\n", message.trim_end()).as_bytes())?))
    }

    /// Commits the work in the worktree, whose files stay as they are.
    fn keep_in_worktree(&self, head: &str, tip: &str) -> Result<(), Refusal> {
        let tree = &self.pair.tree;
        if head != tip {
            run(&mut tree.git(&["update-ref", "-m", "commit: by tieline land", "HEAD", tip, head]))?;
        }
        run(&mut self.shadow.git_on_real_index(&["read-tree", "--reset", tip]))?;
        conflicts::end_merge(tree);
        Ok(())
    }

    fn move_target(&self, head: &str, tip: &str, commit: &str) -> Result<(), Refusal> {
        let Pair { source, scratch, .. } = self.pair;
        let holder = holder(source, self.onto, self.environment)?;
        let plan = |tree| {
            let shadow = Shadow::for_person(tree, scratch, Some(&self.target), Objects::Kept)?;
            Checkout::plan(shadow, &self.target, commit)
        };
        let checkout = holder.as_ref().map(plan).transpose()?;
        self.keep_in_worktree(head, tip)?;
        checkout.map(Checkout::carry_out).transpose()?;
        let (name, reason) = (format!("refs/heads/{}", self.onto), format!("land {}", self.worktree.branch));
        let mover = holder.as_ref().unwrap_or(source);
        let next = format!(
            "The files of {} may have the work already. Mend that, and land again to finish.",
            self.onto
        );
        let moved = run(&mut mover.git(&["update-ref", "-m", &reason, &name, commit, &self.target]));
        moved.map(drop).map_err(|refusal| Refusal { next, ..refusal })
    }
}
