//! Another machine for a world: a real `sshd` in namespaces of its own, at the end of a [`Wire`].

mod agents;
mod machine;
mod outpost;
mod wire;

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, ensure};
use machine::{Machine, SSHD, USER};
use parking_lot::Mutex;
pub use wire::{Connections, FAR_AWAY, Wire};

use crate::site::Site;
use crate::{Call, Outcome, World, install};

/// The world itself is the laptop. A host lasts as long as its world.
#[derive(Clone)]
pub struct Host {
    site: Arc<Site>,
    machine: Arc<Machine>,
    wire: Arc<Wire>,
    /// The test's own way in, which is never cut.
    console: Arc<Wire>,
    forwards: Arc<Mutex<Vec<Wire>>>,
    sockets: Arc<OnceLock<File>>,
}

impl World {
    /// A host that Tieline is connected to.
    #[track_caller]
    pub fn host(&self, name: &str) -> Host {
        let host = self.unadded_host(name);
        host.add().ok();
        host
    }

    /// A machine that `ssh NAME` logs in to, and of which Tieline has not been told.
    #[track_caller]
    pub fn unadded_host(&self, name: &str) -> Host {
        let host = self.site.expect(Host::build(&self.site, name), "make a host");
        self.hosts.lock().push(host.clone());
        self.site.add_witness(format!("the logs of {name}"), {
            let sshd = host.machine.log();
            let outposts = host.on_disk(host.outposts());
            move || logs(&sshd, &outposts)
        });
        self.site.expect(host.machine.switch_on(), "start a host");
        host
    }
}

impl Host {
    fn build(site: &Arc<Site>, name: &str) -> Result<Host> {
        require_programs()?;
        let binary = fs::read_link(site.bin().join("tieline"))?;
        let machine =
            Arc::new(Machine::new(&site.root, name, binary.parent().context("it is in no folder")?));
        machine.fill_disk()?;
        let lay = || {
            let machine = machine.clone();
            Wire::lay(TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?, move || machine.connect(SSHD))
                .map(Arc::new)
        };
        let host = Host {
            site: site.clone(),
            wire: lay()?,
            console: lay()?,
            machine,
            forwards: Arc::default(),
            sockets: Arc::default(),
        };
        host.introduce()?;
        Ok(host)
    }

    /// Gives each side its key, and the laptop's `ssh` an entry for the host.
    fn introduce(&self) -> Result<()> {
        let name = self.name();
        let folder = self.site.home().join(".ssh");
        let config = folder.join("config");
        let known_hosts = folder.join("known_hosts");
        if !folder.exists() {
            fs::create_dir(&folder)?;
            // ssh finds `~/.ssh` by passwd and not by HOME. Another process writes the script, since a
            // file cannot be run while a child that another test has forked holds it open.
            let script = format!("#!/bin/sh\nexec /usr/bin/ssh -F {} \"$@\"\n", crate::shell_line([&config]));
            self.call("sh").args(["-c", "cat >$0; chmod +x $0", "../bin/ssh"]).stdin(script).run().ok();
            let settings = format!(
                r#"IdentityFile "{}"
                IdentitiesOnly yes
                IdentityAgent none
                UserKnownHostsFile "{}"
                GlobalKnownHostsFile /dev/null
                HostName 127.0.0.1
                User {USER}
                # The default key exchange costs a tenth of a second.
                KexAlgorithms curve25519-sha256
                "#,
                folder.join("key").display(),
                known_hosts.display(),
            );
            fs::write(&config, settings)?;
            self.make_key(&folder.join("key"))?;
        }
        fs::copy(folder.join("key.pub"), self.on_disk(self.home()).join(".ssh/authorized_keys"))?;
        append(&known_hosts, &format!("{name} {}", self.make_key(&self.machine.disk.join("host_key"))?))?;
        for (alias, wire) in [(name, &self.wire), (&self.console_alias(), &self.console)] {
            append(&config, &format!("\nHost {alias}\nPort {}\nHostKeyAlias {name}\n", wire.address.port()))?;
        }
        Ok(())
    }

    /// Returns the public half.
    fn make_key(&self, file: &Path) -> io::Result<String> {
        self.call("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).args([file]).run().ok();
        fs::read_to_string(file.with_extension("pub"))
    }

    pub fn name(&self) -> &str {
        &self.machine.name
    }

    /// What the laptop's `ssh NAME` goes through.
    pub fn wire(&self) -> &Wire {
        &self.wire
    }

    /// Like every path here, this is as the host knows it. See [`on_disk`](Self::on_disk).
    pub fn home(&self) -> PathBuf {
        self.machine.path("home")
    }

    /// The first folder on its `PATH`, with `tieline` and the fake agents.
    pub fn bin(&self) -> PathBuf {
        self.machine.path("bin")
    }

    /// A git repository of that name, made on first use.
    #[track_caller]
    pub fn project(&self, name: &str) -> PathBuf {
        let folder = self.machine.path("projects").join(name);
        if !self.on_disk(&folder).exists() {
            self.call("git").args(["init", "--quiet"]).args([self.on_disk(&folder)]).run().ok();
        }
        folder
    }

    /// Where the test finds what the host has at `path`. The laptop has nothing at `path` itself.
    pub fn on_disk(&self, path: impl AsRef<Path>) -> PathBuf {
        self.machine.on_disk(path.as_ref())
    }

    /// Runs a shell command in a plain SSH session, which does not go through the wire.
    #[track_caller]
    pub fn run(&self, command: &str) -> Outcome {
        self.call("ssh").args([&self.console_alias(), command]).run()
    }

    /// Adds a line to a file in its home, such as `.profile`.
    #[track_caller]
    pub fn add_line(&self, file: &str, line: &str) {
        let added = append(&self.on_disk(self.home()).join(file), &format!("{line}\n"));
        self.site.expect(added, "add to a file on a host");
    }

    /// Kills every process there at once, and starts `sshd` again.
    #[track_caller]
    pub fn cut_power(&self) {
        let forwarded: Vec<SocketAddr> = self.forwards.lock().drain(..).map(|wire| wire.address).collect();
        self.site.expect(self.switch_off(), "stop a host");
        self.site.expect(self.machine.switch_on(), "start a host");
        forwarded.into_iter().for_each(|address| self.forward(address));
    }

    pub(crate) fn switch_off(&self) -> io::Result<()> {
        self.machine.switch_off()
    }

    /// Lets programs on the host reach a server of the test's, at its own loopback address.
    #[track_caller]
    pub(crate) fn forward(&self, address: SocketAddr) {
        let mut forwards = self.forwards.lock();
        if forwards.iter().all(|wire| wire.address != address) {
            let laid = self
                .machine
                .listen(address)
                .and_then(|near| Wire::lay(near, move || TcpStream::connect(address)));
            forwards.push(self.site.expect(laid, "forward a port"));
        }
    }

    fn console_alias(&self) -> String {
        format!("{}-console", self.name())
    }

    /// On the laptop.
    fn call(&self, program: &str) -> Call {
        Call::new(&self.site, self.site.home(), program)
    }
}

fn require_programs() -> Result<()> {
    let lock = install::lock_file("install-sshd")?;
    lock.lock()?;
    let output = Command::new("sh").args(["-c", include_str!("install.sh")]).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

fn append(file: &Path, text: &str) -> io::Result<()> {
    File::options().create(true).append(true).open(file)?.write_all(text.as_bytes())
}

fn logs(sshd: &Path, outposts: &Path) -> String {
    let outposts = fs::read_dir(outposts).into_iter().flatten().flatten();
    let files = [sshd.to_owned()].into_iter().chain(outposts.map(|home| home.path().join("hub.log")));
    let ends = files.flat_map(fs::read).map(|log| crate::site::end_of(&String::from_utf8_lossy(&log)));
    ends.collect::<Vec<_>>().join("\n\n")
}
