//! Why a file waits for the person, or is left out of a diff.

/// Each completes "the file …".
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub(crate) enum Concern {
    #[strum(to_string = "lies outside the project")]
    Outside,
    #[strum(to_string = "the agent's own rules keep from it")]
    Denied,
    #[strum(to_string = "git stores through a filter, such as encryption or LFS")]
    Filtered,
    #[strum(to_string = "git ignores")]
    Ignored,
    #[strum(to_string = "git does not follow any more")]
    Unfollowed,
    #[strum(to_string = "git ignored under an earlier rule")]
    OnceIgnored,
    #[strum(to_string = "seems to be a private file, copied or moved")]
    Copied,
    #[strum(to_string = "seems to have been copied or moved here, perhaps from a private place")]
    Arrived,
    #[strum(
        to_string = "is new, while git's index, its core.excludesFile or another file of its rules is missing or damaged"
    )]
    RulesMissing,
    #[strum(to_string = "git may have ignored, until a file of its rules or settings was emptied")]
    RulesEmptied,
    #[strum(to_string = "is not committed, and was here when Tieline's list of private files was damaged")]
    Forgotten,
    #[strum(to_string = "is hidden and not committed")]
    Hidden,
    #[strum(to_string = "lies in the home folder and is not committed")]
    Personal,
    #[strum(to_string = "the worktree's set-up wrote")]
    FromSetup,
    #[strum(to_string = "looks like a secret")]
    Secret,
    #[strum(to_string = "is an archive or a database, and may hold anything")]
    Archive,
    #[strum(to_string = "takes the place of one that is left out")]
    Moved,
    #[strum(to_string = "is a repository of its own")]
    Repository,
    #[strum(to_string = "is a hard link")]
    HardLink,
    #[strum(to_string = "is too large")]
    Large,
}
