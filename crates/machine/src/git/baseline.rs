//! From which commit a terminal's changes count, as its branch and the one that it came from move on.

use tieline_core::Refusal;
use tieline_protocol::Baseline;

use super::{Shadow, answer, line};

/// In a squashed commit it names the one that was squashed, so that a later landing brings only what is new.
pub const SQUASH_TRAILER: &str = "Squashed-from";

impl Shadow<'_> {
    /// The commit or tree to compare the working tree with.
    pub fn since(&self, Baseline { start, origin }: &Baseline) -> Result<String, Refusal> {
        let is_there =
            |start: &&String| answer(&mut self.git(&["cat-file", "-e", start])).is_ok_and(|it| it.is_some());
        let Some(start) = start.as_ref().filter(is_there) else { return self.repository.head_or_nothing() };
        let target = origin.as_ref().map(|it| self.repository.tip(it)).transpose()?.flatten();
        let Some((origin, target)) = origin.as_ref().zip(target) else {
            return Ok(start.clone());
        };
        let heads = self.repository.heads()?;
        let own = match &heads[..] {
            [] => return Ok(start.clone()),
            [head] => head.clone(),
            [head, ..] => self.stand_in(head, &heads)?,
        };
        let start = self.latest_start(start, (origin, &target), &own)?;
        let target = self.to_merge_into(&target, &own, Some(&start))?;
        Ok(answer(&mut self.git(&["merge-base", &own, &target]))?.unwrap_or(start))
    }

    /// `start` or, if the branch has since dropped what `head` last merged from it, that. The branch is at `target`.
    pub fn latest_start(
        &self,
        start: &str,
        (branch, target): (&str, &str),
        head: &str,
    ) -> Result<String, Refusal> {
        let list = ["rev-list", "--first-parent", "--merges", "--parents", head, "--not", target, "--"];
        let merges = line(&mut self.git(&list))?;
        if merges.is_empty() {
            return Ok(start.to_owned());
        }
        // A branch may have no reflog.
        let mut reflog =
            self.repository.git(&["rev-list", "--walk-reflogs", &format!("refs/heads/{branch}"), "--"]);
        let former_tips = line(&mut reflog).unwrap_or_default();
        let mut parents = merges.lines().filter_map(|merge| merge.split_once(' ')?.1.split_once(' '));
        let Some((own, merged)) = parents.find(|(_, merged)| former_tips.contains(merged)) else {
            return Ok(start.to_owned());
        };
        // Work that had landed and was dropped along with it must be able to land again.
        let shared = answer(&mut self.git(&["merge-base", own, merged]))?.unwrap_or(start.to_owned());
        let is_all_theirs = self.is_ancestor(&shared, start)? || self.is_ancestor(&shared, target)?;
        Ok(if is_all_theirs && !self.is_ancestor(merged, target)? { merged } else { start }.to_owned())
    }

    /// The commit to merge `head` into in place of `target`, so that only what is new in `head` comes along. It also
    /// descends from what was squashed into `target`, and from a `start` that has since been amended or dropped there.
    pub fn to_merge_into(&self, target: &str, head: &str, start: Option<&str>) -> Result<String, Refusal> {
        let mut parents = self.squashed_into(target, head)?;
        if let Some(start) = start
            && self.is_dropped(start, target, head)?
        {
            // Once the target has been merged into the work, that merge has dealt with it.
            let fork = answer(self.git(&["merge-base", head, target]).args(&parents))?;
            if fork.map(|fork| self.is_ancestor(&fork, start)).transpose()?.unwrap_or(true) {
                parents.push(start.to_owned());
            }
        }
        if parents.is_empty() {
            return Ok(target.to_owned());
        }
        parents.insert(0, target.to_owned());
        self.stand_in(target, &parents)
    }

    /// `head` builds on `start`, which `target` no longer has.
    pub fn is_dropped(&self, start: &str, target: &str, head: &str) -> Result<bool, Refusal> {
        Ok(self.is_ancestor(start, head)? && !self.is_ancestor(start, target)?)
    }

    pub fn is_ancestor(&self, earlier: &str, later: &str) -> Result<bool, Refusal> {
        Ok(answer(&mut self.git(&["merge-base", "--is-ancestor", earlier, later]))?.is_some())
    }

    /// The commits of `head` that `target` has in a squashed form.
    fn squashed_into(&self, target: &str, head: &str) -> Result<Vec<String>, Refusal> {
        let format = format!("--format=%(trailers:key={SQUASH_TRAILER},valueonly)");
        let grep = format!("--grep=^{SQUASH_TRAILER}: ");
        let named = line(&mut self.git(&["rev-list", &format, &grep, target, "--not", head, "--"]))?;
        let own = line(&mut self.git(&["rev-list", head, "--not", target, "--"]))?;
        Ok(own.lines().filter(|commit| named.lines().any(|it| it == *commit)).map(str::to_owned).collect())
    }

    /// A commit that is only for working out a merge. It has the files of `tree`, which may be a commit.
    pub fn stand_in(&self, tree: &str, parents: &[String]) -> Result<String, Refusal> {
        let mut git =
            self.git(&["commit-tree", "--no-gpg-sign", "-m", "Stand-in", &format!("{tree}^{{tree}}")]);
        super::sign_as_tieline(&mut git);
        line(git.args(parents.iter().flat_map(|parent| ["-p", parent])))
    }
}

impl super::Repository {
    /// The last commit and, while a merge is in progress, the one that is being merged.
    pub fn heads(&self) -> Result<Vec<String>, Refusal> {
        let Some(head) = self.commit("HEAD")? else { return Ok(Vec::new()) };
        let mut heads = vec![head];
        if let Some(merged) = self.commit("MERGE_HEAD")? {
            // A landing that was cut short may have committed the merge already.
            let is_in =
                answer(&mut self.git(&["merge-base", "--is-ancestor", &merged, &heads[0]]))?.is_some();
            heads.extend((!is_in).then_some(merged));
        }
        Ok(heads)
    }
}
