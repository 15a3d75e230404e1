//! What Linux says that processes have used.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};
use tieline_agents::process;

/// Processor time so far, in the kernel too.
pub fn cpu(pids: &[u32]) -> Result<Duration> {
    pids.iter()
        .map(|pid| clock(*pid).with_context(|| format!("cannot read the clock of process {pid}")))
        .sum()
}

/// Unlike any file in `/proc`, it has both nanoseconds and the threads that have ended.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "rustix has no clock of another process")]
fn clock(pid: u32) -> Result<Duration> {
    let mut clock = 0;
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: each call writes only to the variable that it is given.
    let is_read = unsafe {
        libc::clock_getcpuclockid(pid.cast_signed(), &raw mut clock) == 0
            && libc::clock_gettime(clock, &raw mut time) == 0
    };
    anyhow::ensure!(is_read, "it has ended");
    Ok(Duration::new(time.tv_sec.try_into()?, time.tv_nsec.try_into()?))
}

#[cfg(not(target_os = "linux"))]
fn clock(_: u32) -> Result<Duration> {
    anyhow::bail!("this row needs Linux")
}

/// PSS: a page that several processes share is divided among them.
pub fn proportional_mib(pids: &[u32]) -> Result<f64> {
    pids.iter().map(|pid| memory(*pid, "Pss:")).sum()
}

/// RSS: every page counts in full.
pub fn resident_mib(pid: u32) -> Result<f64> {
    memory(pid, "Rss:")
}

/// The processes under `pid` whose command lines end with these words.
pub fn descendants_ending_with(pid: u32, words: &[&str]) -> Result<Vec<u32>> {
    let ending = words.join("\0") + "\0";
    let fits =
        |pid: &u32| fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|it| it.ends_with(ending.as_bytes()));
    let is_under = |&child: &u32| process::ancestors(child).contains(&pid);
    let all = fs::read_dir("/proc")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    Ok(all.filter(fits).filter(is_under).collect())
}

pub fn parent(pid: u32) -> Result<u32> {
    field(pid, "status", "PPid:")
}

fn memory(pid: u32, name: &str) -> Result<f64> {
    Ok(f64::from(field(pid, "smaps_rollup", name)?) / 1024.0)
}

fn field(pid: u32, file: &str, name: &str) -> Result<u32> {
    let path = format!("/proc/{pid}/{file}");
    let text = fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
    let value = text.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
    Ok(value.with_context(|| format!("{path} has no {name}"))?.parse()?)
}
