//! Keeps the page's types in step with these. `UPDATE=1 cargo test -p tieline-protocol` rewrites them.

use std::collections::BTreeMap;
use std::{env, fs};

use heck::ToSnakeCase;
use tieline_core::Refusal;
use ts_rs::{Config, TS, TypeVisitor};

use crate::*;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/src/hub/generated.ts");
const HEADING: &str = "// Generated from the hub's API by `UPDATE=1 cargo test -p tieline-protocol`.\n\n\
                       export type TerminalId = Id;\nexport type MessageId = Id;\n";

#[derive(Default)]
pub struct Declarations {
    types: BTreeMap<String, String>,
    answers: String,
}

impl Declarations {
    /// A verb that its group skips is not for the page.
    pub fn add_answer<Group: TS, Answer: TS + 'static>(&mut self, verb: &str) {
        let config = Config::default();
        let verb = verb.to_snake_case();
        if Group::decl(&config).contains(&format!("\"{verb}\"")) {
            self.answers += &format!("  {verb}: {};\n", Answer::name(&config));
            self.visit::<Answer>();
            Answer::visit_generics(self);
        }
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let config = Config::default();
        if T::output_path().is_some() && !self.types.contains_key(&T::ident(&config)) {
            let declaration = format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config));
            self.types.insert(T::ident(&config), declaration);
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_pages_types_are_current() {
    let mut declarations = Declarations::default();
    Command::declare_answers(&mut declarations);
    // These pass over the page's other routes.
    <(Workspace, Command, Refusal, NewTerminal, FolderListing, Upload)>::visit_generics(&mut declarations);
    <(FromPane, ToPane, Frame, PairRequest, Paired, OwnDevice, Subscription, Push)>::visit_generics(
        &mut declarations,
    );
    let Declarations { types, answers } = declarations;
    let types: String = types.into_values().collect();
    let text = format!(
        "{HEADING}\n/** What answers each verb. */\nexport interface Answers {{\n{answers}}}\n{types}"
    );
    if env::var_os("UPDATE").is_some() {
        fs::write(PATH, &text).unwrap();
    }
    assert!(fs::read_to_string(PATH).unwrap() == text, "run `UPDATE=1 cargo test -p tieline-protocol`");
}
