//! The fake agent's own record: a JSONL file for each conversation.

use std::fs::{self, File};
use std::io::Write;
use std::{env, mem, process};

use anyhow::{Context, Result};
use serde_json::json;

pub struct Transcript {
    file: File,
    conversation: u32,
    held: bool,
    unwritten: String,
}

impl Transcript {
    pub fn start() -> Result<Transcript> {
        Ok(Transcript { file: create(1)?, conversation: 1, held: false, unwritten: String::new() })
    }

    pub fn start_anew(&mut self) -> Result<()> {
        self.conversation += 1;
        self.file = create(self.conversation)?;
        Ok(())
    }

    pub fn record(&mut self, kind: &str, text: &str) -> Result<()> {
        self.unwritten += &format!("{}\n", json!({ "type": kind, "text": text }));
        self.hold(self.held)
    }

    pub fn hold(&mut self, held: bool) -> Result<()> {
        self.held = held;
        if !held {
            self.file.write_all(mem::take(&mut self.unwritten).as_bytes())?;
        }
        Ok(())
    }
}

fn create(conversation: u32) -> Result<File> {
    let folder = env::home_dir().context("there is no home")?.join(format!(".fake-agent/{}", process::id()));
    fs::create_dir_all(&folder)?;
    Ok(File::create(folder.join(format!("{conversation}.jsonl")))?)
}
