//! Property tests of all that this crate parses. `PROPTEST_CASES` makes a run longer, and
//! `PROPTEST_RNG_SEED` makes it another.

mod parsers;
mod snapshots;
mod streams;

use proptest::test_runner::{Config, RngSeed};

fn repeatable() -> Config {
    Config { failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Config::default() }
}
