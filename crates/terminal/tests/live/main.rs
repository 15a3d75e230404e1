//! Real keepers and viewers, with shell scripts for programs.

mod guests;
mod hostile;
mod keys;
mod life;
mod output;
mod rig;
mod viewer;
