//! The signs of where a file came from: its name, its bytes, its times and the rules that once covered it. Sharing and
//! landing both go by them, since git's rules no longer cover a private file once it has been copied or moved.

pub mod backup_names;
pub mod former_rules;
pub mod times;
mod twins;

pub use twins::{Twins, are_twins};
