//! A program's text, with marks around the parts that shrinking may drop.

use std::{fmt, ops::Range};

const OPEN: char = '\u{1}';
const INSTEAD: char = '\u{2}';
const CLOSE: char = '\u{3}';
const STEP: char = '\u{4}';
const FILE: &str = "//// ";

#[derive(Clone)]
pub struct Program {
    /// Has a subpackage for each layer.
    pub package: String,
    pub text: String,
}

/// Marks a part that may be replaced by plain text.
pub fn replaceable(part: &str, instead: &str) -> String {
    format!("{OPEN}{part}{INSTEAD}{instead}{CLOSE}")
}

pub fn optional(part: &str) -> String {
    replaceable(part, "")
}

/// A step of a thread in an `@Executor` method.
pub fn step(thread: &str) -> String {
    format!("{STEP}{thread}{STEP}")
}

pub fn file(path: &str, text: &str) -> String {
    optional(&format!("{FILE}{path}.java\n{text}"))
}

struct Part {
    whole: Range<usize>,
    instead: Range<usize>,
    depth: usize,
}

impl Program {
    /// The copy for the oracle, if it needs one. It cannot suspend a direct call of `run()`, so each step is a call of
    /// the oracle's executor, on the same line.
    pub fn for_oracle(&self) -> Option<Self> {
        let text = || self.with_steps(|thread| format!("Log.engine.step({thread});"));
        self.text.contains(STEP).then(|| Self { text: text(), ..self.clone() })
    }

    fn with_steps(&self, step: impl Fn(&str) -> String) -> String {
        let pieces = self.text.split(STEP).enumerate();
        pieces.map(|(index, piece)| if index % 2 == 1 { step(piece) } else { piece.into() }).collect()
    }

    /// The paths and texts of the source files.
    pub fn sources(&self) -> tickweave::Files {
        let text = self.to_string();
        text.split(FILE)
            .filter_map(|file| file.split_once('\n'))
            .map(|(path, text)| (path.into(), text.as_bytes().to_vec().into()))
            .collect()
    }

    /// In the order of their starts.
    fn parts(&self) -> Vec<Part> {
        let (mut parts, mut open) = (Vec::<Part>::new(), Vec::new());
        for (at, mark) in self.text.char_indices() {
            match mark {
                OPEN => {
                    parts.push(Part { whole: at..at, instead: at..at, depth: open.len() });
                    open.push(parts.len() - 1);
                }
                INSTEAD => parts[open[open.len() - 1]].instead.start = at + 1,
                CLOSE => {
                    let part = &mut parts[open.pop().unwrap()];
                    (part.whole.end, part.instead.end) = (at + 1, at);
                }
                _ => {}
            }
        }
        parts
    }

    /// The smallest program that dropping parts, or putting a part in place of the one around it, leads to while it
    /// still fails. A candidate need not compile.
    pub fn shrink(mut self, mut fails: impl FnMut(&Self) -> bool) -> Self {
        let mut before = usize::MAX;
        while self.text.len() < before {
            before = self.text.len();
            // Outer parts go first, because one success there saves many attempts inside.
            for depth in 0..=self.parts().iter().map(|part| part.depth).max().unwrap_or(0) {
                let mut index = self.parts().len();
                while let Some(previous) = index.checked_sub(1) {
                    index = previous;
                    let parts = self.parts();
                    let part = &parts[index];
                    if part.depth != depth {
                        continue;
                    }
                    let inner = parts[index + 1..].iter().take_while(|inner| inner.depth > depth);
                    let children =
                        inner.filter(|inner| depth > 1 && inner.depth == depth + 1).map(|child| child.whole.clone());
                    let mut candidates = [part.instead.clone()].into_iter().chain(children).map(|kept| {
                        let text =
                            [&self.text[..part.whole.start], &self.text[kept], &self.text[part.whole.end..]].concat();
                        Self { package: self.package.clone(), text }
                    });
                    if let Some(smaller) = candidates.find(&mut fails) {
                        self = smaller;
                    }
                }
            }
        }
        self
    }
}

impl fmt::Display for Program {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for piece in self.with_steps(|thread| format!("{thread}.run();")).split([OPEN, CLOSE]) {
            out.write_str(piece.split(INSTEAD).next().unwrap_or_default())?;
        }
        Ok(())
    }
}
