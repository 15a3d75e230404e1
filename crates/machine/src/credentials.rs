//! What a file of credentials is called, and what one holds.

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use tieline_core::secrets;

/// Matches the paths inside a project that are named like credentials.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let whole = r"\.env\.[^/]*|id_(rsa|dsa|ecdsa|ed25519)[\w-]*|\.?(netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)";
    let endings = r"[^/]*\.(env|pem|key|p8|p12|pfx|jks|keystore|kdbx|ppk|ovpn|tfvars|tfstate)";
    let anywhere =
        "credentials?|creds|secrets?|api[_-]?keys?|service[_-]?account|(access|auth|api|bot)[_-]token";
    let alone = format!("{anywhere}|token|passwords?|auth|kubeconfig");
    let stems = format!("([^/]*[._-])?({anywhere})([._-][^/]*)?|{alone}|(secrets|credentials)/.*");
    let data = format!(r"({stems})\.(json|ya?ml|toml|ini|txt|csv|xml|conf|cfg|properties)|{alone}");
    pattern(&format!(r"(?i)(\A|/)({whole}|{endings}|{data})(\.(bak|backup|old|orig|save|local)|~)*\z"))
});
/// An example, or a translation of a page about signing in.
static HARMLESS_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)[._-](example|sample|template|dist)(\.[^/]*)?\z|(\A|/)(locales?|i18n|lang|translations)/")
});
/// The hidden files in which a tool keeps one person's own settings or history.
static PERSONAL_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(\A|/)\.(.*\.local(\.\w+)?|[^/]*[._-]history(\.\w+)?)\z"));
/// A line that gives a value to a name such as `DB_PASSWORD`, in a format that is not well known.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let name = "[A-Z0-9_]*(PASSWORD|PASSWD|_PASS|SECRET|TOKEN|API_KEY|SECRET_KEY|PRIVATE_KEY)";
    pattern(&format!(
        r#"(?m)^(?<lead>[ \t-]*)(export )?"?{name}"?(?<sign> ?[=:] ?)["']?(?<value>[!#%&*+\--:=?-Z^_a-z~]{{6,}})["']?[,;]?\s*( #.*)?$"#
    ))
});
/// In a file of settings such a name comes in any case, and anywhere on its line.
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    let name = "(?i:password|passwd|secret|api[_-]?key|(secret|private)[_-]?key)|(\\b|_)(token|pass)|Token";
    pattern(&format!(
        r#"(?m)({name})["']? ?[=:] ?["']?(?<value>[!#%&*+\--:=?-Z^_a-z~]{{6,}})(["']|\s*( #.*)?$)"#
    ))
});
/// In code it takes a long quoted value, since tests are full of short passwords.
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    let name = "(?i:password|passwd|secret|token|api[_-]?key|(secret|private)[_-]?key)";
    pattern(&format!(r#"{name}["']? ?(:?=|:|=>) ?["'](?<value>[!#%&*+\--:=?-Z^_a-z~]{{16,}})["']"#))
});
static MADE_UP: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)test|example|dummy|fake|mock|your|12345"));
static SETTINGS_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\.(json[c5]?|ya?ml|toml|ini|conf|cfg|cnf|properties)\z"));
/// The password of a database on the developer's own machine, as a README gives it.
static LOCAL_URL: LazyLock<Regex> = LazyLock::new(|| pattern(r"://[^\s/@]*@(localhost|127\.0\.0\.1)\b"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

pub fn is_name(path: &Path) -> bool {
    let path = path.to_string_lossy();
    NAME.is_match(&path) && !HARMLESS_NAME.is_match(&path)
}

pub fn is_personal(path: &Path) -> bool {
    PERSONAL_NAME.is_match(&path.to_string_lossy()) && !is_example(path)
}

pub fn is_example(path: &Path) -> bool {
    HARMLESS_NAME.is_match(&path.to_string_lossy())
}

pub fn is_in(text: &str, path: &Path) -> bool {
    let path = path.to_string_lossy();
    let is_assigned = || ASSIGNMENT.captures_iter(text).any(|found| assigns_a_secret(&found));
    let is_set =
        || SETTINGS_NAME.is_match(&path) && SETTING.captures_iter(text).any(|found| sets_a_secret(&found));
    let is_quoted = || {
        LITERAL.captures_iter(text).any(|found| sets_a_secret(&found) && !MADE_UP.is_match(&found["value"]))
    };
    secrets::is_in(&LOCAL_URL.replace_all(text, ""))
        || (!HARMLESS_NAME.is_match(&path) && (is_assigned() || is_set() || is_quoted()))
}

/// The lines of `text` in which to look for a secret that `old` did not have.
pub fn new_lines(old: &str, text: &str) -> String {
    let old: HashSet<&str> = old.lines().collect();
    // The lines round a private key stay as they were when the key between them is changed.
    let new: Vec<&str> =
        text.lines().filter(|line| !old.contains(line) || line.contains("PRIVATE KEY")).collect();
    new.join("\n")
}

/// A plain word is more likely a type or a label.
fn sets_a_secret(found: &Captures<'_>) -> bool {
    let value = &found["value"];
    value.contains(char::is_alphabetic) && value.contains(|letter: char| letter.is_ascii_digit())
}

/// In an environment file any word is one. In source code a plain word is more likely a constant's own name.
fn assigns_a_secret(found: &Captures<'_>) -> bool {
    let value = &found["value"];
    let is_environment = found["lead"].is_empty() && &found["sign"] == "=";
    value.contains(char::is_alphabetic)
        && !value.contains(".env")
        && (is_environment || value.contains(|letter: char| letter.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backups_and_folders_of_secrets_count_and_files_about_signing_in_do_not() {
        for name in
            ["prod.env.bak", "tls/server.key~", "terraform.tfstate.backup", "secrets/prod.json", "auth.json"]
        {
            assert!(is_name(name.as_ref()), "{name}");
        }
        for name in [
            "locales/auth.json",
            "design-token.json",
            "forgot_password.xml",
            "secrets/mod.rs",
            ".env.example",
        ] {
            assert!(!is_name(name.as_ref()), "{name}");
        }
    }

    #[test]
    fn a_password_counts_in_any_case_in_a_file_of_settings() {
        for (name, text, holds) in [
            ("app.yml", "db:\n  password: xk39sab\n", true),
            ("app.properties", "db_password=xk39sab", true),
            ("app.json", r#"{"user":"ann","DB_PASSWORD":"xk39sab"}"#, true),
            ("app.toml", "accessToken = 'xk39sab'", true),
            ("app.yml", "password: ${DB_PASSWORD2}", false),
            ("api.yml", "password: string", false),
            ("package.json", r#"{"jsonwebtoken": "9.0.0-beta.1"}"#, false),
            ("login.py", "password = field2value", false),
        ] {
            assert_eq!(is_in(text, name.as_ref()), holds, "{text}");
        }
    }

    #[test]
    fn a_long_quoted_value_counts_in_code() {
        for (text, holds) in [
            ("client = Client(api_key='9f8e7d6c5b4a39281706f5e4')", true),
            (r#"const db = { password: "Xk39sabQ7w!pLm20z" };"#, true),
            (r#"login(password="hunter22")"#, false),
            (r#"token = "test-token-0000000001""#, false),
            (r#"secret = "name_of_the_stored_secret""#, false),
        ] {
            assert_eq!(is_in(text, "app.py".as_ref()), holds, "{text}");
        }
    }

    #[test]
    fn a_value_counts_and_a_way_to_get_one_does_not() {
        let holds = |line: &str| is_in(line, "settings".as_ref());
        for line in ["DB_PASS=plainword", "  - DB_PASSWORD=xk39sab\r\n", "DB_PASSWORD = \"xk39sab\" # mine"] {
            assert!(holds(line), "{line}");
        }
        for line in [
            "TOKEN=os.environ[\"T\"]",
            "API_KEY=process.env.KEY",
            "MAX_TOKEN=100000",
            "RESET_PASSWORD = \"reset_password\"",
            "postgres://postgres:postgres@localhost/dev",
        ] {
            assert!(!holds(line), "{line}");
        }
    }
}
