//! The fake agent's own record: a JSONL file for each conversation, and a note of the current one.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;
use std::{env, mem, process};

use anyhow::{Context, Result, ensure};
use serde_json::json;

pub struct Transcript {
    file: File,
    started: u32,
    held: bool,
    has_open_turn: bool,
    unwritten: String,
}

impl Transcript {
    /// As with a real agent, an empty conversation cannot be resumed.
    pub fn start(resumed: Option<&str>) -> Result<Transcript> {
        if let Some(id) = resumed {
            ensure!(path(id)?.metadata().is_ok_and(|file| file.len() > 0), "there is no conversation {id}");
        }
        let file = enter(resumed.unwrap_or(&new_id(1)))?;
        Ok(Transcript { file, started: 1, held: false, has_open_turn: false, unwritten: String::new() })
    }

    pub fn start_anew(&mut self) -> Result<()> {
        self.started += 1;
        self.file = enter(&new_id(self.started))?;
        Ok(())
    }

    pub fn record(&mut self, kind: &str, text: &str) -> Result<()> {
        let at = UNIX_EPOCH.elapsed()?.as_millis() as u64;
        self.unwritten += &format!("{}\n", json!({ "type": kind, "text": text, "at": at }));
        self.has_open_turn = true;
        self.hold(self.held)
    }

    /// Records how the turn ended, if anything has been recorded since the last one did.
    pub fn end_turn(&mut self, outcome: &str, text: &str) -> Result<()> {
        if self.has_open_turn {
            self.record(outcome, text)?;
        }
        self.has_open_turn = false;
        Ok(())
    }

    pub fn hold(&mut self, held: bool) -> Result<()> {
        self.held = held;
        if !held {
            self.file.write_all(mem::take(&mut self.unwritten).as_bytes())?;
        }
        Ok(())
    }
}

fn new_id(number: u32) -> String {
    format!("{}-{number}", process::id())
}

fn folder() -> Result<PathBuf> {
    Ok(env::home_dir().context("there is no home")?.join(".fake-agent"))
}

fn path(id: &str) -> Result<PathBuf> {
    Ok(folder()?.join(format!("{id}.jsonl")))
}

fn enter(id: &str) -> Result<File> {
    fs::create_dir_all(folder()?)?;
    let file = File::options().create(true).append(true).open(path(id)?)?;
    let note = folder()?.join(format!("{}.json", process::id()));
    fs::write(note.with_extension("new"), json!({ "conversation": id }).to_string())?;
    fs::rename(note.with_extension("new"), note)?;
    Ok(file)
}
