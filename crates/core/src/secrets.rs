//! Masks well-known secrets in what one agent reads of another. Best effort, in linear time.
//!
//! The formats are listed here because the scanning libraries know a token by its exact length and
//! its boundaries, and a wrapped line takes both away.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

pub const MARKER: &str = "[masked secret]";

/// Tokens of a known length: AWS, GitHub, Google, npm, Hugging Face, Shopify, DigitalOcean and age,
/// and our own, with which a reader could act as the peer or as the person.
/// Where a format has a group, only that is secret.
const FIXED_FORMATS: &[&str] = &[
    r"A[KS]IA[A-Z0-9]{16}",
    r#"(?i:secret_?access_?key)["' ]*[:=]["' ]*([A-Za-z0-9/+]{40})"#,
    r"gh[pou]_[A-Za-z0-9]{36}",
    r"github_pat_\w{82}",
    r"AIza[\w-]{35}",
    r"GOCSPX-[\w-]{28}",
    r"npm_[A-Za-z0-9]{36}",
    r"hf_[A-Za-z0-9]{34}",
    r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}",
    r"do[opr]_v1_[0-9a-f]{64}",
    r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    r"t-[0-9a-z]{8}\.([0-9a-f]{32})",
    r"(?:token|code)=([0-9a-f]{32})",
    r"(?:pair=|The ?code ?)([0-9A-Z]{4}-[0-9A-Z]{4}-[0-9A-Z]{4})",
    r"[a-z][a-z0-9+]*://[\w.%-]*:([\w.%!*+=~^&-]+)@",
];

/// The least that tells a token whose length varies: Anthropic, OpenAI, OpenRouter, xAI, Groq, Perplexity,
/// Bedrock, GitHub, GitLab, Google, Slack, Stripe, SendGrid, PyPI, Docker, Vault, Tailscale, JWT and
/// any bearer token.
const OPEN_FORMATS: &[&str] = &[
    r"sk-(?:ant-[a-z]+\d\d|proj|svcacct|admin|or-v1)-[\w-]{20}",
    r"(?:sk-|xai-|gsk_|pplx-)[A-Za-z0-9]{32}",
    r"(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/]{28}",
    r"gh[sr]_[\w.-]{36}",
    r"gl(?:pat|dt|rt|ptt|oas|cbt|agent|soat)-[\w-]{20}",
    r"ya29\.[\w-]{20}",
    r"(?:xox[abeoprs]|xapp)-\d[\w-]{20}",
    r"hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9+/]{30})",
    r"(?:[sr]k_(?:live|test|prod)|whsec)_[A-Za-z0-9]{24}",
    r"SG\.[\w-]{22}\.[\w-]{20}",
    r"pypi-AgE[\w-]{20}",
    r"dckr_[po]at_[\w-]{20}",
    r"hv[sb]\.[A-Za-z0-9]{6}[\w-]{18}",
    r"tskey-[a-z]+-[\w-]{20}",
    r"eyJ[\w-]{10,}\.eyJ",
    r"Bearer ?([\w.+/-]{32})",
];

/// How far a format is looked for from the start of a word. The bound keeps the time linear.
const LOOK_AHEAD: usize = 512;
/// What may part two lines of one key: a line number, quotes, or the short rest of a wrapped line.
const KEY_LINE_GAP: usize = 48;
/// What may part a key from its BEGIN or END line: headers that name a cipher, or a short last line.
const KEY_EDGE_GAP: usize = 128;

static FIXED: LazyLock<Regex> = LazyLock::new(|| any_at_start(FIXED_FORMATS));
static OPEN: LazyLock<Regex> = LazyLock::new(|| any_at_start(OPEN_FORMATS));
static BASE64: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z0-9+/=]{32,}"));
static KEY_BEGINS: LazyLock<Regex> = LazyLock::new(|| pattern(r"BEGIN[A-Z0-9 ]*PRIVATE ?KEY[A-Z ]*-----"));
static KEY_ENDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"-----END[A-Z0-9 ]*PRIVATE ?KEY"));

pub fn mask(text: &str) -> String {
    let unwrapped = Unwrapped::new(text);
    let mut secrets = unwrapped.tokens();
    secrets.extend(private_keys(&unwrapped.text));
    secrets.sort_by_key(|secret| secret.start);
    let mut masked = String::new();
    let mut done = 0;
    for secret in secrets.into_iter().map(|secret| unwrapped.original(secret)) {
        if secret.start >= done {
            masked.extend([&text[done..secret.start], MARKER]);
        }
        done = done.max(secret.end);
    }
    masked + &text[done..]
}

pub fn is_in(text: &str) -> bool {
    let unwrapped = Unwrapped::new(text);
    private_keys(&unwrapped.text).next().is_some() || !unwrapped.tokens().is_empty()
}

/// A text with its lines joined and their margins left out, since any line may be a wrapped one.
struct Unwrapped {
    text: String,
    /// Where each line starts, here and in the original.
    lines: Vec<(usize, usize)>,
}

impl Unwrapped {
    fn new(original: &str) -> Self {
        let is_margin = |c: char| c.is_whitespace() || matches!(c, '|' | '⎿' | '─'..='▟');
        let mut text = String::new();
        let mut lines = Vec::new();
        let mut end = 0;
        for line in original.split_inclusive('\n') {
            end += line.len();
            let rest = line.trim_start_matches(is_margin);
            if rest.is_empty() {
                // Nothing wraps over a blank line.
                lines.push((text.len(), end - line.len()));
                text.push_str(line);
            } else {
                lines.push((text.len(), end - rest.len()));
                text.push_str(rest.trim_end_matches(is_margin));
            }
        }
        Self { text, lines }
    }

    fn original(&self, range: Range<usize>) -> Range<usize> {
        let place = |at: usize| {
            let (here, there) = self.lines[self.lines.partition_point(|line| line.0 <= at) - 1];
            there + (at - here)
        };
        place(range.start)..place(range.end - 1) + 1
    }

    fn starts_line(&self, at: usize) -> bool {
        self.lines.binary_search_by_key(&at, |line| line.0).is_ok()
    }

    fn starts_word(&self, at: usize) -> bool {
        match self.text.as_bytes()[..at] {
            [] | [.., b'\\', b'n' | b'r' | b't'] => true,
            [.., before] => !before.is_ascii_alphanumeric() || self.starts_line(at),
        }
    }

    fn tokens(&self) -> Vec<Range<usize>> {
        let mut tokens: Vec<Range<usize>> = Vec::new();
        for (at, byte) in self.text.bytes().enumerate() {
            let is_taken = tokens.last().is_some_and(|last| at < last.end);
            if !is_taken && byte.is_ascii_alphabetic() && self.starts_word(at) {
                let open = || self.find(&OPEN, at).map(|least| least.start..self.token_end(least.end));
                tokens.extend(self.find(&FIXED, at).or_else(open));
            }
        }
        tokens
    }

    fn find(&self, formats: &Regex, at: usize) -> Option<Range<usize>> {
        let ahead = &self.text[at..self.text.floor_char_boundary(at + LOOK_AHEAD)];
        let groups = formats.is_match(ahead).then(|| formats.captures(ahead))??;
        let secret = groups.iter().flatten().last()?;
        Some(at + secret.start()..at + secret.end())
    }

    /// A token goes on in the next line, unless that starts with a word or with another token.
    fn token_end(&self, from: usize) -> usize {
        let starts_anew = |at| {
            reads_as_word(self.rest_of_line(at))
                || [&FIXED, &OPEN].iter().any(|formats| self.find(formats, at).is_some())
        };
        let ends_at = |&at: &usize| {
            !is_of_token(self.text.as_bytes()[at].into()) || self.starts_line(at) && starts_anew(at)
        };
        let end = (from..self.text.len()).find(ends_at).unwrap_or(self.text.len());
        from + self.text[from..end].trim_end_matches('.').len()
    }

    fn rest_of_line(&self, at: usize) -> &str {
        let next = self.lines.get(self.lines.partition_point(|line| line.0 <= at));
        &self.text[at..next.map_or(self.text.len(), |line| line.0)]
    }
}

fn is_of_token(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_-.+/=".contains(character)
}

/// Random text seldom does, unless it is too short to matter.
fn reads_as_word(line: &str) -> bool {
    let (word, rest) = line.split_at(line.find(|c| c == '=' || !is_of_token(c)).unwrap_or(line.len()));
    let is_plain = !word.bytes().skip(1).any(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    let is_variable = rest.starts_with('=') && !word.bytes().any(|byte| byte.is_ascii_lowercase());
    is_plain || is_variable || rest.starts_with([':', '('])
}

/// Either of the BEGIN and END lines is enough: the other may have scrolled off.
fn private_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_one_block = |gap: &str| !gap.contains("-----");
    let mut blocks: Vec<Range<usize>> = Vec::new();
    for run in BASE64.find_iter(text) {
        match blocks.last_mut() {
            Some(last)
                if run.start() - last.end <= KEY_LINE_GAP && is_one_block(&text[last.end..run.start()]) =>
            {
                last.end = run.end();
            }
            _ => blocks.push(run.range()),
        }
    }
    let looks_random = |block: &Range<usize>| {
        let kinds = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];
        kinds.iter().all(|kind| text.as_bytes()[block.clone()].iter().any(kind))
    };
    blocks.retain(looks_random);
    blocks.into_iter().filter_map(move |block| {
        let from = text.floor_char_boundary(block.start.saturating_sub(KEY_EDGE_GAP));
        let to = text.floor_char_boundary(block.end + KEY_EDGE_GAP);
        let start = KEY_BEGINS.find_iter(&text[from..block.start]).last().map(|line| from + line.end());
        let start = start.filter(|&start| is_one_block(&text[start..block.start]));
        let end = KEY_ENDS.find(&text[block.end..to]).map(|line| block.end + line.start());
        let end = end.filter(|&end| is_one_block(&text[block.end..end]));
        start.or(end).map(|_| start.unwrap_or(block.start)..end.unwrap_or(block.end))
    })
}

fn any_at_start(formats: &[&str]) -> Regex {
    pattern(&format!("(?-u)^(?:{})", formats.join("|")))
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns are constant")
}
