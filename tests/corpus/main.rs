//! Large bodies of bytecode on HotSpot: the conformance corpus, and the JDK's own classes.

mod conformance;
mod round_trip;
#[path = "../support/mod.rs"]
mod support;

use libtest_mimic::{Arguments, Trial};

fn trial(name: String, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}

fn main() {
    libtest_mimic::run(
        &Arguments::from_args(),
        conformance::trials().into_iter().chain(round_trip::trials()).collect(),
    )
    .exit();
}
