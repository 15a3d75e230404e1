//! `config get` and `config set`.

use tieline_machine::client::Client;
use tieline_protocol::{Setting, verb};

use super::Outcome;
use crate::cli::Config;
use crate::report::Report;

pub fn run(client: &Client, command: Config) -> Outcome {
    let line = |setting: &Setting| format!("{} = {}\n", setting.key, setting.value);
    match command {
        Config::Get { key: None } => {
            let settings = client.call(verb::Settings { key: None })?;
            let lines: String = settings.iter().map(line).collect();
            Ok(Report::new(&settings, format!("# {}\n{lines}", client.home().settings().display())))
        }
        Config::Get { key } => {
            let setting = client.call(verb::Settings { key })?.remove(0);
            Ok(Report::new(&setting, setting.value.to_string()))
        }
        Config::Set { key, value } => {
            let setting = client.call(verb::Set { key, value })?;
            let text =
                if setting.value == "" { format!("{} is unset.", setting.key) } else { line(&setting) };
            Ok(Report::new(&setting, text))
        }
    }
}
