//! Masking. Every secret here is put together as the test runs, so that no scanner finds one.

use tieline_core::secrets::{MARKER, mask};

fn random(length: usize) -> String {
    "q7Zk2XvB9mW4tRc8".chars().cycle().take(length).collect()
}

fn tokens() -> Vec<String> {
    let prefixed =
        [("ghp_", 36), ("github_pat_", 82), ("AIza", 35), ("sk-ant-oat01-", 95), ("sk-proj-", 120)];
    let mut tokens: Vec<_> = prefixed.map(|(prefix, length)| format!("{prefix}{}", random(length))).into();
    tokens.push(format!("ABSK{}", random(128)));
    tokens.push(format!("AKIA{}", random(16).to_uppercase()));
    tokens.push(format!("xoxb-{}-{}", 1_234_567_890, random(24)));
    tokens.push(format!("eyJ{0}.eyJ{0}.{0}", random(43)));
    tokens
}

fn wrapped(text: &str, width: usize) -> Vec<String> {
    text.as_bytes().chunks(width).map(|line| String::from_utf8_lossy(line).into_owned()).collect()
}

fn shows_secret(text: &str) -> bool {
    (0..16).any(|start| text.to_lowercase().contains(&random(start + 4)[start..].to_lowercase()))
}

#[test]
fn a_token_is_masked_and_its_neighbours_stay() {
    let frames = [
        "鍵は@です",
        "It is @.",
        "A=@\r\nS3_BUCKET=b",
        "key: @\nbaseUrl: b",
        "is\n@\nand",
        r#""a\n@\nb""#,
        "@\n@",
    ];
    for token in tokens() {
        for frame in frames {
            assert_eq!(mask(&frame.replace('@', &token)), frame.replace('@', MARKER));
        }
    }
    for frame in ["postgres://app:#@db/shop", "Authorization: Bearer #", "AWS_SECRET_ACCESS_KEY=#"] {
        assert_eq!(mask(&frame.replace('#', &random(40))), frame.replace('#', MARKER));
    }
    for frame in ["open https://desk:7420/#pair=@\n", "The code @ pairs one device"] {
        assert_eq!(mask(&frame.replace('@', "7KQ2-M9XD-4TRC")), frame.replace('@', MARKER));
    }
}

#[test]
fn a_token_is_masked_wherever_its_line_wraps() {
    for token in tokens() {
        for indent in 0..40 {
            let lines = wrapped(&format!("{} {token} end", ">".repeat(indent)), 40);
            let boxed: String = lines.iter().map(|line| format!("  │ {line:44} │\n")).collect();
            for masked in [mask(&lines.join("\n")), mask(&boxed)] {
                assert!(masked.contains(MARKER) && !shows_secret(&masked), "{masked}");
            }
        }
    }
}

#[test]
fn a_private_key_is_masked_whole_cut_numbered_or_escaped() {
    let [begin, end] = ["BEGIN", "END"].map(|edge| format!("-----{edge} RSA {} KEY-----", "PRIVATE"));
    let lines = [vec![begin.clone()], wrapped(&random(400), 64), vec![end.clone()]].concat();
    assert_eq!(mask(&lines.join("\n")), format!("{begin}\n{MARKER}\n{end}"));
    let numbered = lines.iter().enumerate().map(|(number, line)| format!("{number:4}→{line}\n")).collect();
    let narrow = lines.iter().flat_map(|line| wrapped(line, 25)).map(|line| format!("┃ {line}\n")).collect();
    let escaped = serde_json::json!({ "key": lines.join("\n") }).to_string();
    for text in [lines[3..].join("\n"), lines[..4].join("\r\n"), numbered, narrow, escaped] {
        assert!(!shows_secret(&mask(&text)), "{}", mask(&text));
    }
    let certificate = format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", random(64));
    assert!(mask(&format!("{certificate}{}", lines.join("\n"))).starts_with(&certificate));
}

#[test]
fn ordinary_text_stays_as_it_is() {
    let ordinary = [
        "commit 3f42229c1d0b8a7e6f5d4c3b2a1908f7e6d5c4b3\n123e4567-e89b-12d3-a456-426614174000\nm-7f3k2q9x",
        "let password = read_password(); // task-0123456789abcdef0123456789abcdef, http://localhost:3000/a@b",
        "postgres://app:${PASSWORD}@db\n\n│ │\n日本語",
        "",
        include_str!("../../src/secrets.rs"),
        include_str!("../../../../Cargo.lock"),
    ];
    for text in ordinary {
        assert_eq!(mask(text), text);
    }
}
