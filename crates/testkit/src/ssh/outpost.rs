//! Tieline on a host: the outpost, and the hub's connection to it.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::Host;
use crate::Outcome;

impl Host {
    /// Runs `tieline host add --json`.
    #[track_caller]
    pub fn add(&self) -> Outcome {
        self.call("tieline").args(["--json", "host", "add", self.name(), self.name()]).run()
    }

    /// Waits until `tieline host ls`, which has the hub try again at once, shows that state. Returns the row.
    #[track_caller]
    pub fn wait_for_state(&self, state: &str) -> Value {
        self.site.until(&format!("{} to be {state}", self.name()), || {
            let hosts = self.call("tieline").args(["--json", "host", "ls"]).run().ok().json();
            hosts
                .as_array()?
                .iter()
                .find(|host| host["name"] == self.name() && host["state"] == state)
                .cloned()
        })
    }

    /// Cuts the wire and mends it, so that the hub logs in again.
    #[track_caller]
    pub fn reconnect(&self) {
        self.wire.cut();
        self.wait_for_state("unreachable");
        self.wire.mend();
        self.wait_for_state("connected");
    }

    /// The home of the outpost that the laptop's hub keeps there.
    #[track_caller]
    pub fn outpost(&self) -> PathBuf {
        let find = || fs::read_dir(self.on_disk(self.outposts())).ok()?.next()?.ok();
        self.outposts().join(self.site.until("an outpost's home", find).file_name())
    }

    /// Where the test reaches the outpost's socket and the keepers', by a path that is short enough. The length of
    /// the checkout's path decides which folder that is.
    #[track_caller]
    pub fn sockets(&self) -> PathBuf {
        let folder = self.sockets.get_or_init(|| {
            let home = self.on_disk(self.outpost());
            self.site.until("the outpost's sockets", || {
                let temp = fs::read_link(home.join("temp")).map(|temp| self.on_disk(temp));
                let mut folders = temp.into_iter().chain([home.join("run")]);
                File::open(folders.find(|folder| folder.join("hub.sock").exists())?).ok()
            })
        });
        format!("/proc/self/fd/{}", folder.as_raw_fd()).into()
    }

    /// Returns once a keeper or the hub has started the next one.
    #[track_caller]
    pub fn kill_outpost(&self) {
        let killed = self.site.until("an outpost", || self.outpost_pid());
        self.site.expect(kill_process(killed, Signal::KILL), "kill the outpost");
        self.site.until("the next outpost", || self.outpost_pid().filter(|pid| *pid != killed));
    }

    pub fn outposts(&self) -> PathBuf {
        self.home().join("tieline/outposts")
    }

    /// As the laptop numbers it.
    fn outpost_pid(&self) -> Option<Pid> {
        let socket = UnixStream::connect(self.sockets().join("hub.sock")).ok()?;
        Some(rustix::net::sockopt::socket_peercred(socket).ok()?.pid)
    }
}
