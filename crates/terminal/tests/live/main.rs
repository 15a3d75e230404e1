//! Real keepers and viewers, with shell scripts for programs.

mod guests;
mod keys;
mod life;
mod output;
mod rig;
mod viewer;
