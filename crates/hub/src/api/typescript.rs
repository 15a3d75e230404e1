//! Keeps the page's types in step with the API's. `UPDATE=1 cargo test -p tieline-hub` rewrites them.

use std::collections::BTreeMap;
use std::{env, fs};

use tieline_core::Refusal;
use ts_rs::{Config, TS, TypeVisitor};

use super::*;
use crate::page::pane::{FromPane, ToPane};

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/src/hub/generated.ts");
const HEADING: &str = "// Generated from the hub's API by `UPDATE=1 cargo test -p tieline-hub`.\n\n\
                       export type TerminalId = Id;\nexport type MessageId = Id;\n";

#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let config = Config::default();
        if T::output_path().is_some() && !self.0.contains_key(&T::ident(&config)) {
            let declaration = format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config));
            self.0.insert(T::ident(&config), declaration);
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn the_pages_types_are_current() {
    let mut declarations = Declarations::default();
    <(Workspace, Command, Refusal, Receipt, Decided, Editor, NewTerminal, FolderListing, Upload)>::visit_generics(&mut declarations);
    <(ActivityPage, Conversation, Restarted, Resumed, Removed, Diagnosis, SkillCopy, FromPane, ToPane)>::visit_generics(&mut declarations);
    <(Pairing, PairRequest, Paired, OwnDevice, Subscription, Push, LastScreen, crate::page::channel::Frame)>::visit_generics(
        &mut declarations,
    );
    let text = HEADING.to_owned() + &declarations.0.into_values().collect::<String>();
    if env::var_os("UPDATE").is_some() {
        fs::write(PATH, &text).unwrap();
    }
    assert!(fs::read_to_string(PATH).unwrap() == text, "run `UPDATE=1 cargo test -p tieline-hub`");
}
