//! Rewritten programs on the embedded VM: the conformance corpus, the executor and `tickweave run`.

mod command;
mod conformance;
mod executor;
mod jdk;
mod saving;
#[path = "../support/mod.rs"]
mod support;
mod time;

/// The example's own test runs it.
#[test]
fn the_manual_quotes_the_example() {
    let read = |path: &str| std::fs::read_to_string(support::repository().join(path)).unwrap();
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let example = words(&(read("examples/embed/build.rs") + &read("examples/embed/src/main.rs")));
    let manual = read("docs/reference/embedding.md");
    let quotes: Vec<_> = manual.split("```rust").skip(1).map(|rest| words(rest.split("```").next().unwrap())).collect();
    assert!(!quotes.is_empty());
    quotes.iter().for_each(|quote| assert!(example.contains(quote), "{quote}"));
}
