//! Applies the rules of `core` to the ledger, one transaction at a time. It has no thread, socket or clock
//! of its own: it is given [`Input`]s, a [`Machine`] and a [`Clock`].
//!
//! A module uses only those that are declared above it here. What it has to tell those below is an `Event`.

// What every part works with.
mod machine;

mod event;

mod failure;

mod config;

mod hosts;

mod terminals;

mod context;

// The parts.
mod launching;

mod messages;

mod delivery;

mod links;

mod sending;

mod team;

mod recovery;

mod devices;

// Views only read.
mod views;

// These consume events.
mod waiters;

mod autopilot;

mod pushes;

mod layout;

mod retention;

mod workspace;

// The loop, and what it is asked.
mod engine;

pub mod requests;

use tieline_ledger as ledger;

use self::context::Context;
pub use self::devices::DeviceSession;
pub use self::engine::{Call, CallHeader, Engine, Handle, Input, Operation};
use self::failure::refuse;
pub use self::failure::{Failure, Outcome};
pub use self::machine::{Clock, DeviceAddress, Effect, HelperLaunch, Machine, Paths, PushMessage};
pub use self::waiters::Later;
