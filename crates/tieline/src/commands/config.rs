//! `config get` and `config set`.

use tieline_hub::api::{PersonVerb, Setting};
use tieline_hub::client::Client;

use super::Outcome;
use crate::cli::Config;
use crate::report::Report;

pub fn run(client: &Client, command: Config) -> Outcome {
    let line = |setting: &Setting| format!("{} = {}\n", setting.key, setting.value);
    match command {
        Config::Get { key: None } => {
            let settings: Vec<Setting> = client.call(PersonVerb::Settings { key: None })?;
            let lines: String = settings.iter().map(line).collect();
            Ok(Report::new(&settings, format!("# {}\n{lines}", client.home().settings().display())))
        }
        Config::Get { key } => {
            let [setting]: [Setting; 1] = client.call(PersonVerb::Settings { key })?;
            Ok(Report::new(&setting, setting.value.to_string()))
        }
        Config::Set { key, value } => {
            let setting: Setting = client.call(PersonVerb::Set { key, value })?;
            let text =
                if setting.value == "" { format!("{} is unset.", setting.key) } else { line(&setting) };
            Ok(Report::new(&setting, text))
        }
    }
}
