//! Escape sequences: finding them in a stream, and taking them apart.

mod sequence;
mod splitter;

pub(crate) use sequence::{Csi, Osc, Parameter, Sequence};
pub(crate) use splitter::{Splitter, Token};

/// `write!` for a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        use std::fmt::Write as _;
        let _ = write!($out, $($format)*);
    }};
}
pub(crate) use put;
