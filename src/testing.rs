//! What the unit tests of several modules share.

use proptest::test_runner::{Config, RngSeed};

/// Settings that make a property test the same on every run.
pub(crate) fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
