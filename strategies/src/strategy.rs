use std::str::FromStr;

use analyzer::{MethodRef, THREADS};
use classfile::Body;

use crate::{Convention, Optimisations};

/// A way to rewrite: a calling convention, a choice of the shared passes, and any passes of its own.
///
/// ```
/// use strategies::{Convention, Optimisations, Strategy};
///
/// /// Keeps every frame in stack traces, and every local for the debugger.
/// struct Plainest;
///
/// impl Strategy for Plainest {
///     fn name(&self) -> &str {
///         "plainest"
///     }
///
///     fn convention(&self) -> Convention {
///         Convention::Fused
///     }
///
///     fn optimisations(&self) -> Optimisations {
///         Optimisations::local() - Optimisations::LIVENESS
///     }
/// }
/// ```
pub trait Strategy: Sync {
    /// Its name in reports.
    fn name(&self) -> &str;

    /// How rewritten methods call each other. Separately rewritten jars must agree on this, and on nothing else.
    fn convention(&self) -> Convention;

    /// Whether to make no state machines, and run each serial thread on a Java thread. Nothing else is asked then.
    fn uses_threads(&self) -> bool {
        false
    }

    /// What separately rewritten jars must agree on, as their classes record it.
    fn convention_name(&self) -> &'static str {
        if self.uses_threads() { THREADS } else { self.convention().name() }
    }

    /// The shared optimisations to use.
    fn optimisations(&self) -> Optimisations;

    /// Whether to resume `method` through the trampoline. Asked only in the fused convention. It `is_deep` if it is
    /// recursive, or in a long chain of calls.
    fn trampolines(&self, _method: &MethodRef, is_deep: bool) -> bool {
        is_deep && self.optimisations().contains(Optimisations::TRAMPOLINE)
    }

    /// A pass over an interruptible method's code, before any shared pass.
    fn before_weaving(&self, _method: &MethodRef, _body: &mut Body) {}

    /// A pass over each state machine made from `method`, before its frames are computed.
    fn after_weaving(&self, _method: &MethodRef, _body: &mut Body) {}
}

/// One of the strategies that come with tickweave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Builtin {
    name: &'static str,
    convention: Convention,
    optimisations: Optimisations,
    trampolines_all: bool,
}

impl Builtin {
    /// Every built-in strategy that makes state machines. The last is the default.
    pub fn all() -> [Self; 5] {
        let local =
            |name, convention| Self { name, convention, optimisations: Optimisations::local(), trampolines_all: false };
        [
            local("frequent3", Convention::Frequent3),
            local("frequent4", Convention::Frequent4),
            local("hybrid", Convention::Hybrid),
            Self { trampolines_all: true, ..local("trampoline", Convention::Fused) },
            Self::default(),
        ]
    }

    /// `threads`, for tests and debuggers on a JVM.
    pub fn threads() -> Self {
        Self { name: THREADS, optimisations: Optimisations::empty(), ..Self::default() }
    }

    /// The same strategy with other optimisations.
    pub fn with_optimisations(self, optimisations: Optimisations) -> Self {
        Self { optimisations, ..self }
    }
}

/// `fused`, with every optimisation.
impl Default for Builtin {
    fn default() -> Self {
        Self {
            name: "fused",
            convention: Convention::Fused,
            optimisations: Optimisations::all(),
            trampolines_all: false,
        }
    }
}

/// Finds a strategy by its name, in any letter case.
impl FromStr for Builtin {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let all = || Self::all().into_iter().chain([Self::threads()]);
        all().find(|strategy| strategy.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = all().map(|strategy| strategy.name).collect();
            format!("there is no such strategy; choose from {}", names.join(", "))
        })
    }
}

impl Strategy for Builtin {
    fn name(&self) -> &str {
        self.name
    }

    fn convention(&self) -> Convention {
        self.convention
    }

    fn uses_threads(&self) -> bool {
        self.name == THREADS
    }

    fn optimisations(&self) -> Optimisations {
        self.optimisations
    }

    fn trampolines(&self, _: &MethodRef, is_deep: bool) -> bool {
        self.trampolines_all || is_deep && self.optimisations.contains(Optimisations::TRAMPOLINE)
    }
}
