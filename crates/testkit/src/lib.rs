//! Everything that end-to-end tests stand on. `docs/testing.md` is the guide.
//!
//! The API is synchronous. Every wait is for a condition, and a failure panics with the screens and
//! logs that explain it.

mod call;
pub mod fake;
pub mod fuzz;
pub mod install;
mod model;
mod pane;
mod real;
pub mod remote;
mod site;
#[cfg(target_os = "linux")]
mod ssh;
mod sweep;
mod world;

pub use call::{Call, Outcome, Running, shell_line};
pub use fake::{Fake, FakeLaunch, RunningTool, ToolCall};
pub use install::mcp_client_command;
pub use model::{Gate, Message, Model, Request, Turn, asked_id, reply_command};
pub use pane::{PANE_SIZE, Pane};
pub use real::{Kind, Real, RealLaunch};
#[cfg(target_os = "linux")]
pub use ssh::{Connections, FAR_AWAY, Host, Wire};
pub use world::{SHELL_PROMPT, World};
