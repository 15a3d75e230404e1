//! Changing one value in the settings file, and nothing else.

use std::ops::Range;
use std::path::Path;

use serde_json::Value as Json;
use tieline_core::text::harmless_line;
use tieline_core::{Code, Refusal};
use toml_edit::{Array, Document, DocumentMut, Item, TableLike, Value};

use super::retention::MOST_HISTORY_LINES;
use super::{Mistake, Settings};

/// Returns the file's `text` with that one value changed. `path` is only for naming the file in a refusal.
pub fn with_value(text: &str, key: &str, value: &str, path: &Path) -> Result<String, Refusal> {
    let mistaken = |mistake: Mistake| {
        Refusal::new(Code::BadSetting, format!("{}, {mistake}.", path.display()), "Mend that line first.")
    };
    let value = checked(key, value)?;
    if let Some(role) = key.strip_prefix("roles.").and_then(|key| key.strip_suffix(".model"))
        && value.is_some()
        && Settings::parse(text).is_ok_and(|settings| !settings.roles.contains_key(role))
    {
        let next = format!("Set `roles.{role}.agent` first.");
        return Err(Refusal::new(Code::BadSetting, format!("There is no role `{role}`."), next));
    }
    edited(text, key, value).map_err(mistaken)
}

/// `None` removes the key.
fn checked(key: &str, typed: &str) -> Result<Option<Value>, Refusal> {
    let typed = typed.trim();
    if Settings::is_named_by_person(key) {
        if typed.starts_with('-') {
            let cause = format!("`{key}` cannot start with `-`: an agent would take it for an option.");
            return Err(Refusal::new(Code::BadSetting, cause, "Give a name, or nothing to unset it."));
        }
        return Ok((!typed.is_empty()).then(|| typed.into()));
    }
    let default = Settings::default().get(key)?.value;
    let value = match typed.to_lowercase().as_str() {
        "" | "[]" if default.is_array() => Value::Array(Array::new()),
        _ if default.is_array() => {
            let items =
                Array::from_iter(typed.split([',', ' ', '[', ']', '"']).filter(|item| !item.is_empty()));
            // An empty list may allow more than any other, so stray marks do not make one.
            if items.is_empty() { Value::from(typed) } else { Value::Array(items) }
        }
        _ if default.is_string() => Value::from(typed),
        "on" | "yes" | "true" => Value::from(true),
        "off" | "no" | "false" => Value::from(false),
        _ => typed.parse().unwrap_or_else(|_| Value::from(typed)),
    };
    match Settings::parse(&format!("{key} = {value}")) {
        Ok(_) => Ok(Some(value)),
        Err(Mistake { cause, .. }) => Err(Refusal::new(
            Code::BadSetting,
            match default {
                Json::Bool(_) => format!("`{key}` is either true or false."),
                Json::Number(_) => format!("`{key}` is a whole number {}.", range_of(key)),
                _ => format!("`{key}`: {}.", harmless_line(&cause)),
            },
            format!("Its default is {default}."),
        )),
    }
}

fn range_of(key: &str) -> String {
    match key {
        "phone.port" => format!("up to {}", u16::MAX),
        "retention.history_lines" => format!("from 0 to {MOST_HISTORY_LINES}"),
        _ if key.starts_with("retention.") => "of days, or 0 for ever".to_owned(),
        _ => format!("from 1 to {}", u32::MAX),
    }
}

fn edited(text: &str, key: &str, value: Option<Value>) -> Result<String, Mistake> {
    let mut document: DocumentMut = text
        .parse()
        .map_err(|error: toml_edit::TomlError| Mistake::new(text, error.span(), error.message()))?;
    // A role is nothing without its agent.
    let key = key
        .strip_suffix(".agent")
        .filter(|role| value.is_none() && role.starts_with("roles."))
        .unwrap_or(key);
    let (path, name) = key.rsplit_once('.').expect("every key is in a table");
    if value.is_none()
        && let Some(text) = without(text, key)
    {
        return Settings::parse(&text).map(|_| text);
    }
    // Comments after the last entry would otherwise end up below a table that is added here.
    if value.is_some() && table(&mut document, path).is_none() {
        let gap = if text.is_empty() { "" } else { "\n\n" };
        let grown = format!("{}{gap}[{path}]\n", text.trim_end());
        document =
            grown.parse().map_err(|error: toml_edit::TomlError| Mistake::new(text, None, error.message()))?;
    }
    match (table(&mut document, path), value) {
        (Some(table), Some(mut value)) => {
            let item = table.entry(name).or_insert(Item::None);
            if let Some(old) = item.as_value() {
                *value.decor_mut() = old.decor().clone();
            }
            *item = Item::Value(value);
        }
        (Some(table), None) => drop(table.remove(name)),
        (None, _) => {}
    }
    let text = document.to_string();
    Settings::parse(&text).map(|_| text)
}

/// Cuts the entry out of the text, since the parser would take the comments round it along. `None` for one in an
/// inline table.
fn without(text: &str, key: &str) -> Option<String> {
    let document = Document::parse(text).ok()?;
    let item = key.split('.').try_fold(document.as_item(), |item, name| item.as_table()?.get(name))?;
    let mut spans = spans_of(item, text);
    let mut text = text.to_owned();
    spans.sort_by_key(|span| std::cmp::Reverse(span.start));
    for Range { start, end } in spans {
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let rest = text[end..].trim_start_matches([' ', '\t', '\r']);
        let rest = rest.strip_prefix('\n').unwrap_or(rest).len();
        text.replace_range(line_start..text.len() - rest, "");
    }
    Some(text)
}

/// Of its values, and of its header if it has one.
fn spans_of(item: &Item, text: &str) -> Vec<Range<usize>> {
    let Item::Table(table) = item else { return item.span().into_iter().collect() };
    let header = if table.is_dotted() || table.is_implicit() { None } else { table.span() };
    let header = header.and_then(|span| Some(span.start..span.start + text[span.start..].find(']')? + 1));
    header.into_iter().chain(table.iter().flat_map(|(_, item)| spans_of(item, text))).collect()
}

fn table<'a>(document: &'a mut DocumentMut, path: &str) -> Option<&'a mut dyn TableLike> {
    let top: &mut dyn TableLike = document.as_table_mut();
    path.split('.').try_fold(top, |table, name| table.get_mut(name)?.as_table_like_mut())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_keeps_every_comment_in_its_place() {
        let text = "# mine\n[links] # policy\n# why\nauto_approve = true # for now\n\n# the end\n";
        let changed = edited(text, "links.auto_approve", Some(false.into())).unwrap();
        assert_eq!(changed, text.replace("true", "false"));
        let grown = edited(&changed, "loop_guard.minutes", Some(5.into())).unwrap();
        assert_eq!(grown, changed + "\n[loop_guard]\nminutes = 5\n");
    }

    #[test]
    fn removing_a_role_or_a_model_keeps_the_comments_near_it() {
        let text = "[models]\n# cheap\npi = 'a' # for now\ncodex = 'b'\n\n# Roles\n[roles.review] # strict\n# why\n\
                    agent = 'codex'\nmodel = 'c'\n\n[roles]\n# dotted\nlint.agent = 'pi'\ndocs = { agent = 'pi' } # inline\n";
        let keys = ["models.pi", "roles.review.agent", "roles.lint.agent", "roles.docs.agent"];
        assert_eq!(
            keys.into_iter().fold(text.to_owned(), |text, key| edited(&text, key, None).unwrap()),
            "[models]\n# cheap\n# for now\ncodex = 'b'\n\n# Roles\n# strict\n# why\n\n[roles]\n# dotted\n# inline\n"
        );
    }

    #[test]
    fn every_way_of_writing_a_table_can_be_edited() {
        for text in ["links.auto_approve = true", "links = { auto_approve = true }", "[links]"] {
            let changed = edited(text, "links.auto_approve", Some(false.into())).unwrap();
            assert!(!Settings::parse(&changed).unwrap().links.auto_approve, "{changed}");
        }
    }

    #[test]
    fn a_file_saved_on_windows_reads_like_a_clean_one() {
        let text = "\u{feff}[links]\r\nauto_approve = false\r\n";
        assert!(!Settings::parse(text).unwrap().links.auto_approve);
        let changed = Settings::parse(&edited(text, "loop_guard.messages", Some(7.into())).unwrap()).unwrap();
        assert_eq!((changed.links.auto_approve, changed.loop_guard.messages.get()), (false, 7));
    }

    #[test]
    fn roles_models_and_lists_are_set_and_removed_by_key() {
        let mut text = String::new();
        let mut set = |key, typed| {
            text = edited(&text, key, checked(key, typed).unwrap()).unwrap();
            Settings::parse(&text).unwrap()
        };
        set("roles.review.agent", "codex");
        assert_eq!(set("roles.review.model", "4.5").roles["review"].model.as_deref(), Some("4.5"));
        assert_eq!(set("models.claude", "on").get("models.claude").unwrap().value, "on");
        assert_eq!(set("delegation.kinds", "claude, pi").delegation.kinds, ["claude", "pi"]);
        assert!(set("roles.review.agent", "").roles.is_empty());
        assert!(set("models.claude", " ").models.is_empty());
        for marks in [",", ", ,", "[\"\"]"] {
            assert!(checked("delegation.kinds", marks).is_err(), "{marks}");
        }
    }

    #[test]
    fn a_mistake_does_not_repeat_a_misplaced_value() {
        let mistake = Settings::parse("[profiles.work]\nenvironment = 'KEY=private'").err().unwrap();
        assert_eq!(mistake.cause, "invalid type: string, expected a map");
        let mistake = Settings::parse("[profiles.work]\nenvironment = { PIN = 4711 }").err().unwrap();
        assert_eq!(mistake.cause, "invalid type: integer, expected a string");
    }

    #[test]
    fn a_mistake_names_its_line() {
        for wrong in ["auto_aprove = true", "auto_approve = \"no\"", "auto_approve = flase", "[loop_guard"] {
            assert_eq!(
                Settings::parse(&format!("# mine\n[links]\n{wrong}\n")).unwrap_err().line,
                3,
                "{wrong}"
            );
        }
    }

    #[test]
    fn a_value_of_the_wrong_kind_is_refused() {
        assert_eq!(checked("links.auto_approve", "Off").unwrap().unwrap().as_bool(), Some(false));
        for (key, value) in [
            ("links.auto_approve", "7"),
            ("loop_guard.minutes", "0"),
            ("loop_guard.minutes", "ten"),
            ("retention.file_days", "-1"),
            ("retention.history_lines", "1000001"),
            ("delegation.allow", "maybe"),
            ("roles.a b.agent", "pi"),
            ("models.pi", "--yolo"),
        ] {
            assert_eq!(checked(key, value).unwrap_err().code, Code::BadSetting);
        }
    }
}
