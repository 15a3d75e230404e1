//! Keeps a list of messages small, though each text may have 1 MiB.

use super::history::EXCERPT;
use crate::api::MessageView;

/// The texts of one list, in bytes. Once that is spent, further messages show only their starts.
const LIST_TEXT_LIMIT: usize = 4 << 20;

#[derive(Default)]
pub(super) struct TextBudget {
    spent: usize,
}

impl TextBudget {
    pub fn fit(&mut self, mut view: MessageView) -> MessageView {
        view.cut(LIST_TEXT_LIMIT.saturating_sub(self.spent).max(EXCERPT));
        self.count(&view);
        view
    }

    pub fn count(&mut self, view: &MessageView) {
        let texts = view.body.iter().chain(&view.original_body).chain(&view.envelope);
        self.spent += texts.map(String::len).sum::<usize>();
        view.reply.iter().for_each(|reply| self.count(reply));
    }

    pub fn is_spent(&self) -> bool {
        self.spent >= LIST_TEXT_LIMIT
    }
}
