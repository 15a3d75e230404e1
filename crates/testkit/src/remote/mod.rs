//! A world driven by lines of JSON, so that the page's tests stand on this same kit.

#[cfg(target_os = "linux")]
mod hosts;
mod protocol;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::thread;

use anyhow::{Context, Result};
use protocol::{Order, Program, Request, Step};
use serde_json::{Value, json};

use crate::{Call, Fake, Gate, Model, Pane, Turn, World};

enum Answer {
    Now(Value),
    /// A command may wait for what the test does next, so it must not hold up the next order.
    Later(Box<dyn FnOnce() -> Value + Send>),
}

#[derive(Default)]
struct Handles {
    fakes: Vec<Fake>,
    panes: Vec<Pane>,
    models: Vec<Model>,
    gates: Vec<Gate>,
}

/// Takes requests on standard input until it closes.
pub fn serve(world: &World) -> Result<()> {
    // The kit fails by panicking, and the test gets the message.
    panic::set_hook(Box::new(|_| {}));
    let mut handles = Handles::default();
    for line in io::stdin().lines() {
        let line = line?;
        let Request { id, order } =
            serde_json::from_str(&line).with_context(|| format!("cannot read {line}"))?;
        match attempt(|| handles.obey(world, order)) {
            Ok(Answer::Later(work)) => drop(thread::spawn(move || respond(id, attempt(work)))),
            Ok(Answer::Now(value)) => respond(id, Ok(value)),
            Err(error) => respond(id, Err(error)),
        }
    }
    drop(panic::take_hook());
    Ok(())
}

impl Handles {
    fn obey(&mut self, world: &World, order: Order) -> Answer {
        Answer::Now(match order {
            Order::Folders => json!({ "home": world.home(), "tielineHome": world.tieline_home() }),
            Order::Project { name } => json!(world.project(&name)),
            Order::Run(program) => {
                let running = call(world, program).spawn();
                return Answer::Later(Box::new(|| json!(running.wait())));
            }
            Order::Report => json!(world.site.report_once()),
            Order::Sql { script } => {
                rusqlite::Connection::open(world.tieline_home().join("ledger.sqlite"))
                    .and_then(|ledger| ledger.execute_batch(&script))
                    .expect("the ledger takes the script");
                Value::Null
            }

            Order::OpenPane(program) => json!(keep(&mut self.panes, call(world, program).pane())),
            Order::Press { pane, keys } => {
                self.panes[pane].press(keys);
                Value::Null
            }
            Order::Resize { pane, columns, rows } => {
                self.panes[pane].resize(columns, rows);
                Value::Null
            }
            Order::ReadPane { pane } => json!(self.panes[pane].text()),

            Order::StartFake { project, name, attached } => {
                let launch = world.fake_with(project, &name);
                if attached {
                    let (fake, pane) = launch.attached();
                    self.keep_fake(world, fake, Some(pane))
                } else {
                    self.keep_fake(world, launch.detached(), None)
                }
            }
            Order::FindFake { target } => self.keep_fake(world, world.find_fake(&target), None),
            Order::Cue { fake, cue } => {
                self.fakes[fake].cue(cue);
                Value::Null
            }
            Order::Tool { fake, tool } => {
                let running = self.fakes[fake].start_tool(tool);
                return Answer::Later(Box::new(|| json!(running.wait())));
            }
            Order::Truth { fake } => {
                let fake = &self.fakes[fake];
                json!({
                    "prompts": fake.prompts(),
                    "typed": fake.typed(),
                    "dialogsAnswered": fake.dialogs_answered(),
                })
            }

            #[cfg(target_os = "linux")]
            Order::Host { host, order } => self.obey_on_host(world, &host, order),

            Order::SignIn { kind, project } => {
                let launch = world.real_with(kind, project, kind.program());
                launch.write_settings();
                let variables = launch.environment().into_iter();
                let env: BTreeMap<_, _> = variables
                    .map(|(name, value)| (name.display().to_string(), value.display().to_string()))
                    .collect();
                json!({ "model": keep(&mut self.models, launch.model().clone()), "env": env })
            }
            Order::Script { model, needle, in_result, step } => {
                let gate = Gate::new();
                let when = if in_result { Model::when_result } else { Model::when };
                when(&self.models[model], &needle, play(step, gate.clone()));
                json!(keep(&mut self.gates, gate))
            }
            Order::Release { gate } => {
                self.gates[gate].release();
                Value::Null
            }
            Order::Heard { model } => {
                let latest = self.models[model].requests().pop().unwrap_or_default();
                json!(Vec::from_iter(latest.prompts()))
            }
        })
    }

    fn keep_fake(&mut self, world: &World, fake: Fake, pane: Option<Pane>) -> Value {
        json!({
            "terminal": world.terminal(fake.address()),
            "fake": keep(&mut self.fakes, fake),
            "pane": pane.map(|pane| keep(&mut self.panes, pane)),
        })
    }
}

fn keep<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

fn call(world: &World, Program { program, args, folder, env }: Program) -> Call {
    let call = world.program(folder.unwrap_or_else(|| world.home()), program).args(args);
    env.into_iter().fold(call, |call, (name, value)| call.env(name, value))
}

fn play(Step { say, run, reply, held }: Step, gate: Gate) -> impl FnMut(&str) -> Turn {
    move |prompt| {
        let turn = reply.as_ref().map(|answer| Turn::reply(prompt, answer)).or(run.as_ref().map(Turn::run));
        let turn = say.iter().fold(turn.unwrap_or_else(|| Turn::say("")), Turn::saying);
        if held { turn.after(&gate) } else { turn }
    }
}

fn attempt<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("the kit panicked").to_owned()
    })
}

fn respond(id: u64, result: Result<Value, String>) {
    let response = match result {
        Ok(value) => json!({ "id": id, "value": value }),
        Err(error) => json!({ "id": id, "error": error }),
    };
    // A test that has gone has also closed our input, which ends the world.
    let _ = writeln!(io::stdout(), "{response}");
}
