//! What a launch adds, and that the person's own set-up survives it.

mod support;

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use serde_json::{Value, json};
use support::{Scratch, command, contracts, load};
use tieline_agents::{Contract, LaunchError, Prepared, Setup};

const BRIEFING: &str = "Be \"brief\" in ${HOME}\\.";
const CODEX_BRIEFING: &str = r#"Be \"brief\" in ${HOME}\\."#;

/// A home with a project in `project` and a terminal's files in `files`.
struct Home(Scratch);

impl Home {
    fn new() -> Home {
        let home = Scratch::new();
        home.write("project/.git/HEAD", "");
        home.write("files/.keep", "");
        Home(home)
    }

    fn path(&self, name: &str) -> String {
        self.0.path.join(name).display().to_string()
    }

    fn prepare(
        &self,
        contract: &Contract,
        command: &[OsString],
        set: &[(&str, &str)],
    ) -> Result<Prepared, LaunchError> {
        let mut environment = vec![("HOME".into(), self.0.path.clone().into())];
        environment.extend(set.iter().map(|(name, value)| (name.into(), value.into())));
        contract.prepare(Setup {
            command,
            folder: &self.0.path.join("project"),
            environment: &environment,
            briefing: BRIEFING,
            verbs: Path::new("/state/bin/tieline-agent"),
            files: &self.0.path.join("files"),
            spool: Path::new("/tmp/spool"),
        })
    }

    fn launch(&self, kind: &str, line: &str, set: &[(&str, &str)]) -> Prepared {
        self.prepare(contracts().get(kind).unwrap(), &command(line), set).unwrap()
    }

    /// The values of the launch's arguments that begin with `option`.
    fn values(&self, kind: &str, line: &str, option: &str) -> Vec<String> {
        let command = self.launch(kind, line, &[]).command;
        command.iter().filter_map(|word| Some(word.to_str()?.strip_prefix(option)?.to_owned())).collect()
    }
}

fn variable<'a>(prepared: &'a Prepared, name: &str) -> &'a str {
    let values: Vec<_> = prepared.environment.iter().filter(|(set, _)| set == name).collect();
    let [(_, value)] = values[..] else { panic!("{name} is set {} times", values.len()) };
    value.to_str().unwrap()
}

#[test]
fn our_arguments_follow_the_agents_name_and_leave_the_rest_in_order() {
    let home = Home::new();
    let prepared =
        home.launch("claude", "npx -y @anthropic-ai/claude-code@2 -c -- --append-system-prompt x", &[]);
    let briefing = format!("--append-system-prompt={BRIEFING}");
    let plugin = format!("--plugin-dir={}", home.path("files/plugin"));
    let server = json!({ "mcpServers": { "tieline_link": {
        "command": "/state/bin/tieline-agent", "args": ["mcp", "--messaging"], "alwaysLoad": true,
    } } });
    let server = format!("--mcp-config={server}");
    let tools = ["reply", "send", "peers"].map(|name| format!("mcp__tieline_link__link_{name}")).join(",");
    let tools = format!("--allowedTools={tools}");
    let ours = [&*briefing, "--allowedTools=Bash(tieline-agent *)", &plugin, &server, &tools];
    let theirs = ["-c", "--", "--append-system-prompt", "x"];
    assert_eq!(
        prepared.command,
        [&["npx", "-y", "@anthropic-ai/claude-code@2"][..], &ours, &theirs].concat()
    );
}

#[test]
fn our_arguments_end_a_command_that_is_not_recognised() {
    let prepared = Home::new().launch("copilot", "my-wrapper login", &[]);
    assert_eq!(prepared.command[..3], ["my-wrapper", "login", "--allow-tool=shell(tieline-agent:*)"]);
}

#[test]
fn claude_code_gets_neither_the_plugin_nor_the_tools_where_they_are_forbidden() {
    let home = Home::new();
    let counts = || ["--plugin-dir=", "--mcp-config="].map(|it| home.values("claude", "claude", it).len());
    home.0.write(".claude/remote-settings.json", r#"{"disableSideloadFlags": false}"#);
    assert_eq!(counts(), [1, 1]);
    home.0.write(".claude/remote-settings.json", r#"{"disableSideloadFlags": true}"#);
    assert_eq!(counts(), [0, 0]);
    assert_eq!(home.values("claude", "claude", "--allowedTools="), ["Bash(tieline-agent *)"]);
}

#[test]
fn claude_codes_hook_allows_no_tool_that_the_person_wants_to_be_asked_about() {
    let home = Home::new();
    let allows = |line| {
        home.launch("claude", line, &[]);
        fs::read_to_string(home.path("files/plugin/hooks/hooks.json")).unwrap().contains("allow")
    };
    assert!(allows("claude") && !allows("claude --disallowedTools mcp__tieline_link__link_send"));
    home.0.write("project/.claude/settings.json", r#"{"permissions": {"ask": ["Bash", "mcp__*"]}}"#);
    assert!(!allows("claude"));
}

#[test]
fn a_value_comes_from_a_flag_or_from_the_first_of_several_files_that_has_it() {
    let mend = "
        values.places = ['${HOME}/missing.json', '${HOME}/parts', '${HOME}/last.json']
        values.found = [{ flag = ['--plain'] }, { files = 'places', select = '$.keys.*', names = true }]
        launch.arguments = ['${found}']
    ";
    let (home, (contracts, _)) = (Home::new(), load(&[("claude.toml", mend)]));
    let found = |line| home.prepare(contracts.get("claude").unwrap(), &command(line), &[]).unwrap().command;
    home.0.write("last.json", r#"{"keys": {"c": 1}}"#);
    home.0.write("parts/empty.json", "{}");
    assert_eq!(found("claude"), ["claude", "c"]);
    home.0.write("parts/more.json", r#"{"keys": {"a": 1, "b": 2}}"#);
    assert_eq!(found("claude"), ["claude", "a,b"]);
    assert_eq!(found("claude --plain"), ["claude", "--plain", "--plain"]);
}

#[test]
fn an_argument_that_is_not_utf8_keeps_its_bytes() {
    let prompt = OsStr::from_bytes(b"caf\xe9").to_owned();
    let prepared =
        Home::new().prepare(contracts().get("claude").unwrap(), &["claude".into(), prompt.clone()], &[]);
    assert_eq!(prepared.unwrap().command.last(), Some(&prompt));
}

#[test]
fn subcommands_that_open_no_conversation_run_as_typed() {
    let home = Home::new();
    for (kind, line, as_typed) in [
        ("claude", "claude mcp list", true),
        ("codex", "codex -c a=b login", true),
        ("codex", "codex --remote=unix:// hello", true),
        ("pi", "pi install thing", true),
        ("pi", "pi auth login", true),
        ("pi", "pi --agent-dir here mcp list", true),
        ("scribe", "scribe --model x", true),
        ("codex", "codex resume --last", false),
        ("codex", "codex -p review", false),
        ("claude", "claude -- update", false),
        ("claude", "claude 'update the docs'", false),
    ] {
        assert_eq!(home.launch(kind, line, &[]).command == command(line), as_typed, "{line}");
    }
}

#[test]
fn the_persons_last_appended_prompt_comes_before_the_briefing() {
    let line = "claude --append-system-prompt=old --append-system-prompt mine --append-system-prompt-file f";
    let command = Home::new().launch("claude", line, &[]).command;
    assert_eq!(command[1], *format!("--append-system-prompt=mine\n\n{BRIEFING}"));
    assert_eq!(command[6..], ["--append-system-prompt-file", "f"]);
}

#[test]
fn codex_is_told_once_to_keep_off_its_shared_server() {
    for line in ["codex", "codex --no-daemon", "codex resume --no-daemon", "codex resume"] {
        assert_eq!(Home::new().values("codex", line, "--no-daemon").len(), 1, "{line}");
    }
}

#[test]
fn codex_keeps_the_instructions_that_it_would_have_chosen() {
    let home = Home::new();
    let expect = |line: &str, theirs: &str| {
        let command = home.launch("codex", line, &[]).command;
        let set: Vec<_> =
            command.iter().filter_map(|it| it.to_str()?.split_once("developer_instructions")).collect();
        assert_eq!(set, [("--config=", &*format!("=\"{theirs}{CODEX_BRIEFING}\""))], "{line}");
    };
    let config = |trust: &str| {
        let project = home.path("project");
        let text = format!(
            "\u{feff}developer_instructions = 'user'\r\nprojects.{project:?}.trust_level = '{trust}'"
        );
        home.0.write(".codex/config.toml", &text);
    };
    home.0.write("project/.codex/config.toml", "developer_instructions = 'project'");
    home.0.write(".codex/deep.config.toml", "developer_instructions = 'profile'");
    home.0.write("other/config.toml", "developer_instructions = 'other'");
    config("untrusted");
    expect("codex", r"user\n\n");
    expect("codex -p deep", r"profile\n\n");
    expect("env CODEX_HOME=../other codex", r"other\n\n");
    config("trusted");
    expect("codex --profile=deep", r"project\n\n");
    expect("codex -C ../files", r"user\n\n");
    expect(r#"codex resume -c 'developer_instructions="a\tb"'"#, r"a\tb\n\n");
    expect("codex '-cdeveloper_instructions=plain words'", r"plain words\n\n");
}

#[test]
fn gemini_keeps_the_policies_that_it_would_have_loaded() {
    let home = Home::new();
    let expect = |line: &str, theirs: &[&str]| {
        let mut policies = home.values("gemini", line, "--policy=");
        assert_eq!(policies.remove(0), home.path("files/policy.toml"));
        assert_eq!(policies, theirs, "{line}");
    };
    home.0.write("project/.gemini/settings.json", r#"{"policyPaths": ["project"]}"#);
    expect("gemini", &[&home.path(".gemini/policies")]);
    home.0.write(".gemini/settings.json", "// mine\n{\"policyPaths\": [\"a\", \"b\"]}");
    expect("gemini", &["a,b"]);
    home.0.write(".gemini/trustedFolders.json", &json!({ home.path("project"): "TRUST_FOLDER" }).to_string());
    expect("gemini", &["a,b", "project"]);
    expect("gemini --policy given", &["given"]);
}

#[test]
fn gemini_keeps_the_policies_of_system_settings_that_a_variable_names() {
    let home = Home::new();
    let settings = home.0.write("managed.json", r#"{"policyPaths": ["company"]}"#);
    let set = [("GEMINI_CLI_SYSTEM_SETTINGS_PATH", settings.to_str().unwrap())];
    assert!(home.launch("gemini", "gemini", &set).command.contains(&"--policy=company".into()));
}

#[test]
fn gemini_trusts_a_folder_in_any_case_only_where_it_folds_case_itself() {
    let home = Home::new();
    home.0.write("project/.gemini/settings.json", r#"{"policyPaths": ["project"]}"#);
    let trust = json!({ home.path("project").to_uppercase(): "TRUST_FOLDER" });
    home.0.write(".gemini/trustedFolders.json", &trust.to_string());
    let is_trusted_if_folded_on = |system: &str| {
        let contract = include_str!("../contracts/gemini.toml").replace(r#""macos""#, &format!("{system:?}"));
        let (contracts, errors) = load(&[("gemini.toml", &contract)]);
        assert_eq!(errors, []);
        let prepared = home.prepare(contracts.get("gemini").unwrap(), &command("gemini"), &[]).unwrap();
        prepared.command.contains(&"--policy=project".into())
    };
    assert!(is_trusted_if_folded_on(std::env::consts::OS));
    assert!(!is_trusted_if_folded_on("another"));
}

#[test]
fn gemini_is_briefed_only_where_that_opens_no_trust_dialog() {
    let home = Home::new();
    let included = || home.values("gemini", "gemini", "--include-directories=");
    let trust = |list: Value| home.0.write(".gemini/trustedFolders.json", &list.to_string());
    let above = home.0.path.to_str().unwrap();
    assert!(included().is_empty() && !home.0.path.join("project/.git/tieline").exists());

    trust(json!({ home.path("project"): "TRUST_FOLDER" }));
    let in_repository = included().concat();
    assert!(in_repository.starts_with(&home.path("project/.git/tieline/")), "{in_repository}");
    assert_eq!(fs::read_to_string(format!("{in_repository}/GEMINI.md")).unwrap(), BRIEFING);
    assert_eq!(included(), [in_repository], "a second launch leaves no second copy");
    fs::remove_dir_all(home.path("project/.git")).unwrap();
    home.0.write("project/.git", "gitdir: a worktree's is elsewhere");
    assert!(included().is_empty());

    trust(json!({ above: "TRUST_FOLDER" }));
    assert_eq!(included(), [home.path("files/briefing")]);
    assert_eq!(fs::read_to_string(home.path("files/briefing/GEMINI.md")).unwrap(), BRIEFING);
    trust(json!({ above: "TRUST_FOLDER", home.path("files"): "DO_NOT_TRUST" }));
    assert!(included().is_empty());
    home.0.write(".gemini/settings.json", r#"{"security": {"folderTrust": {"enabled": false}}}"#);
    assert_eq!(included(), [home.path("files/briefing")]);
}

#[test]
fn json_in_a_variable_gains_our_items_after_the_persons() {
    let home = Home::new();
    let content = ("OPENCODE_CONFIG_CONTENT", r#"{"model": "m", /* mine */ "instructions": ["mine.md"],}"#);
    let prepared =
        home.launch("opencode", "opencode", &[content, ("OPENCODE_PERMISSION", r#"{"bash": "ask"}"#)]);
    let server = json!({ "type": "local", "command": ["/state/bin/tieline-agent", "mcp", "--messaging"] });
    let instructions = ["mine.md", &home.path("files/briefing.md")];
    let merged = json!({ "model": "m", "instructions": instructions, "mcp": { "tieline_link": server } });
    assert_eq!(variable(&prepared, content.0), merged.to_string());
    assert_eq!(
        variable(&prepared, "OPENCODE_PERMISSION"),
        r#"{"bash":"ask","bas?":{"tieline-agent *":"allow","tieline-agent *>*":"ask"},"tieline_link_*":"allow"}"#
    );
}

#[test]
fn opencode_asks_before_a_redirection_only_where_the_person_has_it_ask_before_commands() {
    let asks = |permission: serde_json::Value| {
        let home = Home::new();
        home.0.write(".config/opencode/opencode.json", &json!({ "permission": permission }).to_string());
        variable(&home.launch("opencode", "opencode", &[]), "OPENCODE_PERMISSION").contains('>')
    };
    for permission in
        [json!("ask"), json!({ "*": "deny" }), json!({ "bash": "ask" }), json!({ "bash": { "*": "ask" } })]
    {
        assert!(asks(permission.clone()), "{permission}");
    }
    for permission in [json!("allow"), json!({ "read": "deny" }), json!({ "bash": { "git push": "ask" } })] {
        assert!(!asks(permission.clone()), "{permission}");
    }
}

#[test]
fn a_variable_that_should_be_a_json_object_is_refused_by_name() {
    for broken in ["{", "[]"] {
        let set = [("OPENCODE_CONFIG_CONTENT", broken)];
        let error = Home::new()
            .prepare(contracts().get("opencode").unwrap(), &command("opencode"), &set)
            .unwrap_err();
        assert!(
            error.to_string().starts_with("the variable OPENCODE_CONFIG_CONTENT must hold a JSON object: ")
        );
    }
}

#[test]
fn a_variable_set_on_the_command_line_is_merged_too() {
    let home = Home::new();
    let name = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS";
    let prepared = home.launch("copilot", &format!("env A=b {name}=/mine copilot"), &[(name, "/hidden")]);
    assert_eq!(prepared.command[..3], ["env", "A=b", "copilot"]);
    assert_eq!(variable(&prepared, name), format!("/mine,{}", home.path("files/briefing")));
    assert_eq!(variable(&prepared, "HOME"), home.0.path.to_str().unwrap());
}

#[test]
fn a_file_that_cannot_be_written_is_named() {
    let home = Home::new();
    home.0.write("files/briefing", "in the way");
    let error = home.prepare(contracts().get("copilot").unwrap(), &command("copilot"), &[]).unwrap_err();
    assert!(error.to_string().starts_with(&format!("cannot write {}", home.path("files/briefing/"))));
}

#[test]
fn an_argument_whose_value_is_missing_or_circular_is_left_out() {
    let mend =
        "values.own = ['${own}']\nlaunch.arguments = ['${own}', '${UNSET}', '${spool|json}', '${verbs}']";
    let (contracts, _) = load(&[("claude.toml", mend)]);
    let prepared = Home::new().prepare(contracts.get("claude").unwrap(), &command("claude"), &[]).unwrap();
    assert_eq!(prepared.command, ["claude", "\"/tmp/spool\"", "/state/bin/tieline-agent"]);
}

#[test]
fn the_verbs_are_spelled_as_each_agent_can_run_them() {
    let contracts = contracts();
    let verbs = Path::new("/Users/a/Library/Application Support/tieline-agent");
    let spelling = |kind| contracts.get(kind).unwrap().verbs_command(verbs);
    assert_eq!(spelling("claude"), "tieline-agent");
    assert_eq!(spelling("codex"), format!("'{}'", verbs.display()));
}

#[test]
fn every_agent_but_cline_takes_a_briefing() {
    let contracts = support::contracts();
    let kinds = ["aider", "claude", "cline", "codex", "copilot", "gemini", "opencode", "pi", "qwen", "vibe"];
    assert_eq!(
        Vec::from_iter(kinds.into_iter().filter(|kind| !contracts.get(kind).unwrap().takes_briefing())),
        ["cline"]
    );
}
