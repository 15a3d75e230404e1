//! Tells the program of a change between light and dark.

use super::peer::PeerId;
use super::serve::Keeper;
use crate::emulator::OuterTerminal;
use crate::outer::{Answer, colour_queries};
use crate::protocol::Event;
use crate::settings::SCHEME_REPORTS;

impl Keeper {
    /// A program that hears of a new colour scheme asks for the colours, so those are fetched first.
    pub(super) fn take_answer(&mut self, id: PeerId, answer: Answer) {
        let Some(viewer) = self.viewer(id) else { return };
        match answer {
            Answer::Scheme => {
                viewer.recolouring = true;
                self.send(id, &Event::Output(colour_queries().into_bytes()));
            }
            Answer::Last if std::mem::take(&mut viewer.recolouring) => self.tell_scheme(),
            Answer::Last | Answer::Other => {}
        }
    }

    pub(super) fn take_outer(&mut self, outer: OuterTerminal) {
        let before = std::mem::replace(self.emulator.outer_mut(), outer).scheme;
        if before != self.emulator.outer().scheme {
            self.tell_scheme();
        }
    }

    fn tell_scheme(&mut self) {
        if let Some(scheme) = self.emulator.outer().scheme
            && self.emulator.settings().is_on(SCHEME_REPORTS)
        {
            self.typing.report(scheme.report().as_bytes());
        }
    }
}
