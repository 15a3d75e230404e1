//! Takes the secrets out of a command that is to be saved in a project.

use tieline_core::secrets;

/// Parts of the name of an option or a variable whose value is a secret.
const SECRET_NAMES: &[&str] = &[
    "KEY",
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "PASS",
    "CREDENTIAL",
    "AUTH",
    "AUTHORIZATION",
    "BEARER",
];
/// Short options that take a password, each with how the names of its programs start.
const PASSWORD_OPTIONS: &[(&str, &[&str])] = &[
    ("-p", &["mysql", "mariadb", "mycli", "mongo", "sshpass", "cqlsh", "cypher-shell"]),
    ("-a", &["redis-", "valkey-"]),
    ("-P", &["sqlcmd", "mosquitto_", "ipmitool"]),
    ("-w", &["ldap"]),
];

/// Leaves out each word that holds a secret, with the option that it is the value of.
pub(super) fn without_secrets(command: &[String]) -> Vec<String> {
    let is_secret_name = |name: &str| {
        let name = name.to_uppercase();
        let mut parts = name.split(|it: char| !it.is_ascii_alphanumeric());
        parts.any(|part| SECRET_NAMES.iter().any(|secret| part.ends_with(secret)))
    };
    let is_option = |word: &str| word.starts_with('-') && !word.contains('=');
    let mut public: Vec<String> = Vec::new();
    for (index, word) in command.iter().enumerate() {
        let option = command[..index].last().filter(|before| is_option(before) && !word.starts_with('-'));
        let names = word.rsplit_once(['=', ':']).map(|(names, _)| names);
        let is_login = option.is_some_and(|it| ["-u", "--user"].contains(&it.as_str())) && word.contains(':');
        let is_password = password_options(&command[..index])
            .any(|short| option.is_some_and(|it| it == short) || (word.starts_with(short) && word != short));
        let is_script = option.is_some_and(|it| it.ends_with('c')) && command[0].ends_with("sh");
        if is_script {
            let screen =
                |part: &str| without_secrets(&Vec::from_iter(part.split(' ').map(str::to_owned))).join(" ");
            public.push(word.split(';').map(screen).collect::<Vec<_>>().join(";"));
        } else if secrets::is_in(word)
            || is_login
            || is_password
            || names.is_some_and(is_secret_name)
            || option.is_some_and(|it| is_secret_name(it))
        {
            public.pop_if(|last| Some(&*last) == option);
        } else {
            public.push(word.clone());
        }
    }
    public
}

/// Those of every program among the words, since one may run behind `sudo` or `docker exec`.
fn password_options(words: &[String]) -> impl Iterator<Item = &'static str> {
    let programs = words.iter().filter_map(|word| word.rsplit('/').next());
    let of = |program: &str| {
        PASSWORD_OPTIONS.iter().find(|(_, starts)| starts.iter().any(|it| program.starts_with(it)))
    };
    programs.filter_map(of).map(|(option, _)| *option)
}

#[cfg(test)]
mod tests {
    #[test]
    fn secrets_go_with_their_options_and_all_else_stays() {
        let token = format!("ghp_{}", "a1".repeat(18));
        for (command, expected) in [
            ("env OPENAI_API_KEY=abc MODE=fast codex --max-tokens 9", "env MODE=fast codex --max-tokens 9"),
            ("aider --api-key openai=abc --model big --auth-token=abc", "aider --model big"),
            (r#"claude --mcp-config {"env":{"DB_PASSWORD":"abc"}} --verbose"#, "claude --verbose"),
            ("sudo /bin/mysql -uroot -pabc -P 3306", "sudo /bin/mysql -uroot -P 3306"),
            ("sshpass -p abc ssh box", "sshpass ssh box"),
            ("redis-cli -a abc -p 6379", "redis-cli -p 6379"),
            ("ssh -p 22 box", "ssh -p 22 box"),
            (&format!("codex -c note={token} -c model=big"), "codex -c model=big"),
        ] {
            let words: Vec<String> = command.split(' ').map(str::to_owned).collect();
            assert_eq!(super::without_secrets(&words).join(" "), expected);
        }
        let script = ["bash", "-lc", "PGPASS=abc tool --token abc -u me:abc; sleep 5"].map(str::to_owned);
        assert_eq!(super::without_secrets(&script), ["bash", "-lc", "tool; sleep 5"]);
    }
}
