//! The commands that restart an agent, or choose its model.

mod support;

use support::{StandIn, command, contracts};
use tieline_agents::screen::recording;
use tieline_agents::{Mode, Permission};
use tieline_core::{Composer, Stance};

/// Each case is a kind, the person's command, and the one that resumes the conversation `ID`.
fn check_resumes(cases: &[(&str, &str, &str)]) {
    let contracts = contracts();
    for (kind, first, again) in cases {
        let resumed = contracts.get(kind).unwrap().restart_command(&command(first), Some("ID"));
        assert_eq!(resumed, Some(command(again)), "{first}");
    }
}

#[test]
fn options_stay_and_a_prompt_goes_however_it_was_given() {
    check_resumes(&[
        ("claude", "claude 'fix it' --model opus", "claude --model opus --resume=ID"),
        ("claude", "claude --verbose fix", "claude --resume=ID --verbose"),
        ("claude", "claude --add-dir a b --tools '' -- --fix", "claude --add-dir a b --tools '' --resume=ID"),
        ("claude", "claude --add-dir=a fix", "claude --add-dir=a --resume=ID"),
        ("claude", "claude '- a list' '--- a=b' '-x marks it'", "claude --resume=ID"),
        ("claude", "claude --system-prompt --brief", "claude --system-prompt --brief --resume=ID"),
        ("gemini", "gemini -e one fix -i --help -yi fix -sm big", "gemini -e one -m big --resume=ID -y -s"),
        ("gemini", "gemini --prompt-interactive='fix it' '-ifix it' -ymbig", "gemini -mbig --resume=ID -y"),
        (
            "copilot",
            "copilot -i fix --deny-tool a b --attachment a.png",
            "copilot --deny-tool a b --resume=ID",
        ),
        (
            "opencode",
            "opencode --prompt fix --pure ../app -m a/b",
            "opencode ../app -m a/b --session=ID --pure",
        ),
        ("pi", "pi @notes.md -nc fix 'and test' -t read", "pi -t read --session ID -nc"),
        (
            "pi",
            "pi -na fix -xt bash -n work --tui-mode regular --use-theme light --agent-dir here",
            "pi -xt bash -n work --tui-mode regular --use-theme light --agent-dir here --session ID -na",
        ),
    ]);
}

#[test]
fn an_earlier_choice_of_conversation_or_worktree_goes() {
    let resume = "--config=tui.resume_cwd=session resume ID";
    check_resumes(&[
        ("claude", "claude -c --fork-session -w tree --session-id OLD -r OLD", "claude --resume=ID"),
        ("codex", "codex resume OLD -s read-only fix", &format!("codex -s read-only {resume}")),
        ("codex", "codex --worktree fork --last --search -i a.png", &format!("codex {resume} --search")),
        ("opencode", "opencode -c app -s OLD --fork", "opencode app --session=ID"),
        ("pi", "pi --session OLD --session-dir here", "pi --session-dir here --session ID"),
        ("pi", "pi --session-id OLD --fork OLDER", "pi --session ID"),
    ]);
}

#[test]
fn an_unknown_option_stays_and_a_word_after_it_is_taken_for_a_prompt() {
    check_resumes(&[("claude", "claude --new fix --newer=1", "claude --newer=1 --resume=ID --new")]);
}

#[test]
fn a_runner_or_wrapper_keeps_its_own_words() {
    check_resumes(&[
        (
            "claude",
            "npx -y -p @anthropic-ai/claude-code claude -p fix",
            "npx -y -p @anthropic-ai/claude-code claude --resume=ID",
        ),
        ("claude", "vault exec work -- claude fix", "vault exec work -- claude --resume=ID"),
        ("claude", "bash wrap.sh fix", "bash wrap.sh --resume=ID"),
        ("claude", "wrap fix --agent claude", "wrap --agent claude --resume=ID"),
        ("claude", "wrap 'look at /bin/claude'", "wrap --resume=ID"),
    ]);
}

#[test]
fn a_fresh_start_has_no_prompt_and_what_cannot_be_restarted_is_refused() {
    let contracts = contracts();
    let restart = |kind, line, id| contracts.get(kind).unwrap().restart_command(&command(line), id);
    assert_eq!(restart("codex", "codex resume OLD fix -m big", None), Some(command("codex -m big")));
    assert_eq!(restart("codex", "codex exec fix", None), None);
    assert_eq!(restart("codex", "codex", Some("--yolo")), None);
    assert_eq!(restart("claude", "sh -c 'claude fix'", Some("ID")), None);
    assert_eq!(restart("scribe", "scribe", None), None);
}

#[test]
fn an_agent_that_was_asked_to_resume_is_starting_until_it_shows_its_conversation() {
    let early = include_str!("../screens/gemini/before-its-conversation.txt");
    let late = include_str!("../screens/gemini/after-interrupt.txt");
    let idle = || Stance::Idle(Composer::Empty);
    for (option, screen, stance) in
        [("--resume=ID", early, Stance::Starting), ("--resume=ID", late, idle()), ("--yolo", early, idle())]
    {
        let script = format!("exec -a gemini bash -c 'echo; read -r' {option}");
        let agent = StandIn::start("gemini", &script, "/".as_ref(), &[]);
        let running = contracts().in_foreground(agent.pid()).unwrap();
        assert_eq!(running.read(&recording::parse(screen).unwrap()).stance, stance, "{option}");
    }
}

#[test]
fn a_model_is_one_value_of_the_agents_own_option_and_the_persons_choice_stays() {
    let contracts = contracts();
    for (kind, line, model, expected) in [
        ("claude", "npx claude fix", "a --b", Some("npx claude '--model=a --b' fix")),
        ("pi", "pi", "a/b", Some("pi --model a/b")),
        ("gemini", "gemini -m own", "big", Some("gemini -m own")),
        ("codex", "codex -c model=own", "big", Some("codex -c model=own")),
        ("pi", "pi", "--no-tools", None),
        ("scribe", "scribe", "big", None),
    ] {
        assert_eq!(
            contracts.get(kind).unwrap().with_model(command(line), model),
            expected.map(command),
            "{line}"
        );
    }
}

#[test]
fn a_restart_has_the_permission_that_was_last_seen_in_place_of_the_first_commands() {
    let contracts = contracts();
    let mode = |name: &str, value: Option<&str>| Mode { name: name.into(), value: value.map(Into::into) };
    let check = |first: &str, permission: Permission<'_>, conversation: Option<&str>, expected: &str| {
        let contract = contracts.recognise(&command(first)).unwrap();
        let again = contract.restart_command(&command(first), conversation).unwrap();
        assert_eq!(contract.with_permission(again, permission, conversation.is_some()), command(expected));
    };
    let bypassed = "claude --dangerously-skip-permissions";
    check(bypassed, Permission::Seen(&mode("manual", None)), None, "claude --permission-mode=manual");
    check(bypassed, Permission::Seen(&mode("bypass", None)), None, bypassed);
    check(bypassed, Permission::Unknown, None, "claude --permission-mode=plan");
    check("claude --model opus", Permission::Unknown, None, "claude --model opus");
    check(
        "gemini -ym pro",
        Permission::Seen(&mode("not shown", None)),
        None,
        "gemini --approval-mode=plan -m pro",
    );
    check(
        "opencode --auto --agent QA",
        Permission::Seen(&mode("an agent", Some("QA"))),
        None,
        "opencode --agent=QA",
    );
    check("opencode", Permission::Seen(&mode("an agent", Some("Plan"))), None, "opencode --agent=plan");

    let codex = "codex -sdanger-full-access -c approval_policy=never -c model=big";
    check(codex, Permission::AsStarted, None, codex);
    check(
        codex,
        Permission::AsStarted,
        Some("ID"),
        "codex -c model=big --config=tui.resume_cwd=session resume ID",
    );
}
