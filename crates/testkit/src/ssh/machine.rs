//! A host's disk and its namespaces, in which `sshd` runs.

use std::fs::{self, File};
use std::io::{self, IoSliceMut, Write};
use std::mem::MaybeUninit;
use std::net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags};

use crate::fake::protocol::{PROGRAM, PROGRAM_WITHOUT_TRANSCRIPT};
use crate::site::{self, DEADLINE};

pub(super) const USER: &str = "dev";
/// Inside the namespace, where nothing else has a port.
pub(super) const SSHD: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 2222);
const BACKLOG: i32 = 128;

/// On the host, its disk is mounted over the world's folder. So neither machine has the other's paths.
pub(super) struct Machine {
    pub name: String,
    pub disk: PathBuf,
    root: PathBuf,
    programs: PathBuf,
    power: Mutex<Option<Power>>,
}

struct Power {
    lender: UnixStream,
    namespaces: Child,
}

impl Machine {
    /// `programs` is the folder of the `tieline` binary.
    pub fn new(root: &Path, name: &str, programs: &Path) -> Machine {
        Machine {
            name: name.to_owned(),
            disk: root.join("hosts").join(name),
            root: root.to_owned(),
            programs: programs.to_owned(),
            power: Mutex::default(),
        }
    }

    /// A path as the host's programs know it.
    pub fn path(&self, below: &str) -> PathBuf {
        self.root.join(&self.name).join(below)
    }

    /// Where the test finds what the host has at `path`.
    pub fn on_disk(&self, path: &Path) -> PathBuf {
        let below = path.strip_prefix(&self.root).or(path.strip_prefix("/"));
        self.disk.join(below.expect("the path is absolute"))
    }

    pub fn log(&self) -> PathBuf {
        self.disk.join("sshd.log")
    }

    /// All but the keys.
    pub fn fill_disk(&self) -> io::Result<()> {
        for folder in ["home/.ssh", "bin", "programs", "projects"] {
            fs::create_dir_all(self.on_disk(&self.path(folder)))?;
        }
        fs::create_dir(self.disk.join("tmp"))?;
        let fake = format!("examples/{PROGRAM}");
        for (name, program) in [("tieline", "tieline"), (PROGRAM, &fake), (PROGRAM_WITHOUT_TRANSCRIPT, &fake)]
        {
            symlink(self.path("programs").join(program), self.on_disk(&self.path("bin")).join(name))?;
        }
        let home = self.path("home");
        let bin = self.path("bin");
        let root = self.root.display();
        let home = home.display();
        let bin = bin.display();
        fs::write(self.disk.join("passwd"), format!("{USER}:*:1000:1000::{home}:/bin/bash\n"))?;
        // StrictModes would judge the folders above the world's.
        let config = format!(
            r#"ListenAddress {SSHD}
            HostKey "{root}/host_key"
            PidFile "{root}/sshd.pid"
            AuthenticationMethods publickey
            StrictModes no
            SetEnv "PATH={bin}:/usr/bin:/bin" "TIELINE_HOME={home}/tieline" TMPDIR=/tmp LANG=C.UTF-8
            "#
        );
        fs::write(self.disk.join("sshd_config"), config)
    }

    /// Returns once `sshd` listens.
    pub fn switch_on(&self) -> Result<()> {
        let listening = self.disk.join("sshd.pid");
        File::create(&listening)?;
        let (lender, line) = UnixStream::pair()?;
        let mut namespaces = Command::new("unshare")
            .args(["--map-root-user", "--net", "--mount-proc", "--pid", "--fork", "--kill-child"])
            .args(["sh", "-c", include_str!("boot.sh"), "boot"])
            .args([&self.root, &self.disk, Path::new(&self.name), &self.programs])
            .env_clear()
            .stdin(OwnedFd::from(line))
            .stdout(Stdio::null())
            .stderr(File::options().create(true).append(true).open(self.log())?)
            .spawn()
            .context("cannot run unshare")?;
        let listens = || fs::metadata(&listening).is_ok_and(|file| file.len() > 0);
        site::poll(DEADLINE, || (listens() || !matches!(namespaces.try_wait(), Ok(None))).then_some(()));
        *self.power.lock() = Some(Power { lender, namespaces });
        ensure!(listens(), "sshd does not listen. A host needs permission to create user namespaces");
        Ok(())
    }

    /// Returns once all its processes are gone. They get no warning.
    pub fn switch_off(&self) -> io::Result<()> {
        let Some(Power { lender, mut namespaces }) = self.power.lock().take() else { return Ok(()) };
        lender.shutdown(Shutdown::Both)?;
        namespaces.wait().map(drop)
    }

    /// Connects as a program on the host would.
    pub fn connect(&self, address: SocketAddr) -> io::Result<TcpStream> {
        let socket = self.socket()?;
        rustix::net::connect(&socket, &address)?;
        Ok(socket.into())
    }

    /// Listens as a program on the host would.
    pub fn listen(&self, address: SocketAddr) -> io::Result<TcpListener> {
        let socket = self.socket()?;
        rustix::net::bind(&socket, &address)?;
        rustix::net::listen(&socket, BACKLOG)?;
        Ok(socket.into())
    }

    fn socket(&self) -> io::Result<OwnedFd> {
        let mut power = self.power.lock();
        let lender = &mut power.as_mut().ok_or(io::ErrorKind::HostUnreachable)?.lender;
        lender.write_all(&[0])?;
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut attached = RecvAncillaryBuffer::new(&mut space);
        rustix::net::recvmsg(
            lender,
            &mut [IoSliceMut::new(&mut [0])],
            &mut attached,
            RecvFlags::CMSG_CLOEXEC,
        )?;
        let socket = match attached.drain().next() {
            Some(RecvAncillaryMessage::ScmRights(mut sockets)) => sockets.next(),
            _ => None,
        };
        socket.ok_or(io::ErrorKind::HostUnreachable.into())
    }
}
