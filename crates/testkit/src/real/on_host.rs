//! A real agent on a host.

use std::ffi::OsString;

use super::{Real, RealLaunch};
use crate::{Host, shell_line};

impl RealLaunch<'_> {
    /// As [`start`](Self::start), with a project of the host's. It is signed in by the host's profile,
    /// so a host has one real agent of a kind. Its model is not behind the wire.
    #[track_caller]
    pub fn start_on(self, host: &Host) -> Real {
        let site = &self.world.site;
        site.expect(self.sign_in().write_settings(&host.on_disk(host.home())), "sign an agent in");
        host.forward(
            site.expect(self.stage.server.url.trim_start_matches("http://").parse(), "find the model"),
        );
        for (name, value) in self.environment() {
            let assignment = shell_line([OsString::from_iter([name, "=".into(), value])]);
            host.add_line(".profile", &format!("export {assignment}"));
        }
        host.add_line(".profile", &format!("PATH={}:$PATH", shell_line([host.bin()])));
        // Terminals get the environment of the latest login.
        host.reconnect();
        let pane = host.launcher(&self.project, &self.name).args(["--"]).args(&self.words).pane();
        let address = host.address(&self.project, &self.name);
        self.world.wait_for_state(&address, "idle");
        Real { pane, model: self.model, address, environment: Vec::new() }
    }
}
