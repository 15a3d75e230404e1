//! Starting programs on a host, through `tieline run --host`.

use std::path::Path;
use std::sync::Arc;

use super::Host;
use crate::fake::protocol::{PROGRAM, default_folder};
use crate::world::address;
use crate::{Call, Fake, World};

impl Host {
    /// Prepares `tieline run` on the laptop. Further options, `--` and the command are yet to come.
    pub fn launcher(&self, project: impl AsRef<Path>, name: &str) -> Call {
        let run = self.call("tieline").args(["run", "--host", self.name(), "--name", name, "--project"]);
        run.args([project.as_ref()])
    }

    /// `host:project/name`.
    pub(crate) fn address(&self, project: &Path, name: &str) -> String {
        format!("{}:{}", self.name(), address(project, name))
    }
}

impl World {
    /// An idle fake agent in a detached terminal on the host. Its cues do not go through the wire.
    #[track_caller]
    pub fn fake_on(&self, host: &Host, project: impl AsRef<Path>, name: &str) -> Fake {
        host.launcher(&project, name).args(["--detach", "--", PROGRAM]).run().ok();
        self.find_fake_on(host, &host.address(project.as_ref(), name))
    }

    /// As [`find_fake`](Self::find_fake), for one on the host.
    #[track_caller]
    pub fn find_fake_on(&self, host: &Host, target: &str) -> Fake {
        let terminal = self.wait_for_state(target, "idle");
        let folder = host.on_disk(Path::new("/tmp").join(default_folder(&terminal["host_pid"])));
        let machine = host.machine.clone();
        Fake::connect_by(
            Arc::new(move |address| machine.connect(address)),
            &self.site,
            target.to_owned(),
            folder,
        )
    }
}
