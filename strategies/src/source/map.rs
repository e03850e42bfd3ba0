//! Writes the strings that the runtime's `SourceMap` reads. That class describes the format.

use std::{fmt::Write, mem};

use analyzer::MethodRef;
use classfile::{Text, descriptor};
use rustc_hash::FxHashMap;

use super::SourceFrame;

const END: char = '\u{1}';
const ROW: char = '\u{2}';
/// A constant holds 65,535 bytes. This leaves room for characters that grow there, and for one more row.
const FULL: usize = 20_000;

/// The maps of one generated method. There is more than one only if the method is very large.
pub(crate) struct MapWriter {
    owner: Text,
    method_name: Text,
    finished: Vec<Text>,
    text: String,
    /// The length of `text` in Java's characters.
    length: usize,
    methods: FxHashMap<MethodRef, usize>,
    /// By method, line and caller.
    frames: FxHashMap<(usize, u16, Option<usize>), usize>,
}

impl MapWriter {
    pub fn new(owner: &Text, method_name: &Text) -> Self {
        let (finished, text, length, methods, frames) = Default::default();
        Self { owner: owner.clone(), method_name: method_name.clone(), finished, text, length, methods, frames }
    }

    /// Adds the frames of a line, the innermost first, and messages by the action that has failed there.
    pub fn add<'a>(
        &mut self,
        key: i32,
        frames: Option<&[SourceFrame]>,
        messages: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) {
        if self.text.is_empty() {
            self.field(&self.method_name.clone());
        }
        if let Some(frames) = frames {
            let innermost = frames.iter().rev().fold(None, |caller, frame| Some(self.frame(frame, caller)));
            self.row(&key.to_string(), &offset_text(innermost));
        }
        for (action, message) in messages {
            self.row(&format!("{key}:{}", java_hash(action)), message);
        }
        if self.text.len() > FULL {
            self.finished.push(mem::take(&mut self.text).into());
            (self.length, self.methods, self.frames) = Default::default();
        }
    }

    pub fn finish(mut self) -> Vec<Text> {
        self.finished.extend((!self.text.is_empty()).then(|| self.text.into()));
        self.finished
    }

    fn field(&mut self, text: &str) {
        let text = text.replace([END, ROW], "?");
        self.length += 1 + if text.is_ascii() { text.len() } else { Text::from(text.as_str()).to_utf16().len() };
        let _ = write!(self.text, "{text}{END}");
    }

    fn row(&mut self, key: &str, value: &str) {
        self.text.push(ROW);
        self.length += 1;
        self.field(key);
        self.field(value);
    }

    fn frame(&mut self, (method, line): &SourceFrame, caller: Option<usize>) -> usize {
        let method = self.method(method);
        if let Some(&known) = self.frames.get(&(method, *line, caller)) {
            return known;
        }
        let offset = self.length;
        [method.to_string(), line.to_string(), offset_text(caller)].iter().for_each(|field| self.field(field));
        self.frames.insert((method, *line, caller), offset);
        offset
    }

    fn method(&mut self, method: &MethodRef) -> usize {
        if let Some(&known) = self.methods.get(method) {
            return known;
        }
        let offset = self.length;
        self.field(&class_in_map(&self.owner, &method.class.name));
        self.field(&method.name);
        self.field(method.class.source_file().as_deref().unwrap_or_default());
        self.methods.insert(method.clone(), offset);
        offset
    }
}

/// How a map in `owner` names a class. One in the same package stays right when a tool relocates both.
pub(crate) fn class_in_map(owner: &Text, class: &Text) -> String {
    if descriptor::package(owner) == descriptor::package(class) {
        format!(".{}", class.rsplit('/').next().unwrap_or_default())
    } else {
        class.dotted()
    }
}

fn offset_text(offset: Option<usize>) -> String {
    offset.map_or(String::new(), |offset| offset.to_string())
}

/// `String.hashCode()`.
fn java_hash(text: &str) -> i32 {
    Text::from(text).to_utf16().into_iter().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}
