//! Rewrites Java bytecode into continuations.
