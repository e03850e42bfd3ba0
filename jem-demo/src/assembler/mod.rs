//! A small 6502 assembler, enough for the demo program and for tests. The build script uses it too.
//!
//! | Line | Meaning |
//! | --- | --- |
//! | `name:` | A label. `@name:` is local to the label before it. |
//! | `name = 1` | A constant. `* = $1000` sets the address. |
//! | `lda (pointer),y` | One of the documented instructions, in lower case. |
//! | `.byte 1, "TEXT"`, `.word 1` | Data. |
//! | `.for i, 8` … `.end` | Repeats lines, with `i` counting from 0. |
//! | `.picture` … `.end` | Rows of pixels, stored column by column. `.` and `#` are a bit, `0` to `3` two. |
//!
//! Expressions have `$hex`, `%binary`, `'c'`, `*`, the operators `| & + - * / %`, `<` and `>` for the low and high
//! byte, and `sine(step, period, amplitude)`.

mod expression;
mod instructions;

use std::collections::HashMap;

use expression::Scope;
use instructions::Mode;

/// Labels settle in two or three passes, unless their own sizes depend on them.
const MAX_PASSES: usize = 10;

/// A mistake in the source.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct Error {
    /// The line's number, from 1.
    pub line: usize,
    /// What is wrong with it.
    pub message: String,
}

/// Assembles a source into a PRG file: the lowest address, then the bytes from there on.
pub fn assemble(source: &str) -> Result<Vec<u8>, Error> {
    let lines: Vec<Line> = (1..).zip(source.lines().map(|text| split_outside_quotes(text, ';')[0])).collect();
    let mut symbols = HashMap::new();
    for _ in 0..MAX_PASSES {
        let mut pass = Pass { scope: Scope::after(symbols), ..Pass::default() };
        pass.block(&lines);
        if pass.scope.has_settled() {
            let start = pass.start.unwrap_or_default();
            return pass.error.map_or_else(|| Ok([&start.to_le_bytes(), &pass.bytes[..]].concat()), Err);
        }
        symbols = pass.scope.symbols;
    }
    Err(Error { line: lines.len(), message: "the labels' addresses do not settle".into() })
}

type Line<'a> = (usize, &'a str);

#[derive(Default)]
struct Pass {
    scope: Scope,
    start: Option<u16>,
    bytes: Vec<u8>,
    /// The first mistake. It counts only in the last pass, when every label is known.
    error: Option<Error>,
}

impl Pass {
    fn block(&mut self, mut lines: &[Line]) {
        while let Some((&(line, text), rest)) = lines.split_first() {
            lines = rest;
            if let Err(message) = self.statement(text, &mut lines) {
                self.error.get_or_insert(Error { line, message });
            }
        }
    }

    fn statement(&mut self, text: &str, following: &mut &[Line]) -> Result<(), String> {
        let (word, rest) = text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()));
        if let Some(label) = word.strip_suffix(':') {
            self.scope.define_label(label)?;
            return self.statement(rest, following);
        }
        match (word, rest.strip_prefix('=')) {
            ("", _) => Ok(()),
            ("*", Some(address)) => self.scope.evaluate(address).map(|address| self.scope.address = address),
            (name, Some(value)) => self.scope.define(name, self.scope.evaluate(value)?),
            (".byte", _) => split_outside_quotes(rest, ',').into_iter().try_for_each(|item| self.data(item, 1)),
            (".word", _) => split_outside_quotes(rest, ',').into_iter().try_for_each(|item| self.data(item, 2)),
            (".for", _) => self.repeat(rest, take_block(following)?),
            (".picture", _) => self.picture(take_block(following)?),
            _ => self.instruction(word, rest),
        }
    }

    fn data(&mut self, item: &str, size: usize) -> Result<(), String> {
        match item.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
            Some(text) => text.bytes().try_for_each(|byte| self.emit(byte.into(), size)),
            None => self.emit(self.scope.evaluate(item)?, size),
        }
    }

    fn repeat(&mut self, header: &str, body: &[Line]) -> Result<(), String> {
        let (name, count) = header.split_once(',').ok_or("expected `.for name, count`")?;
        for index in 0..self.scope.evaluate(count)?.min(0x10000) {
            self.scope.symbols.insert(name.into(), index);
            self.block(body);
        }
        self.scope.symbols.remove(name);
        Ok(())
    }

    fn picture(&mut self, rows: &[Line]) -> Result<(), String> {
        for column in 0..rows.first().map_or(0, |(_, row)| row.split_whitespace().count()) {
            for (line, row) in rows {
                let pixels = row.split_whitespace().nth(column).ok_or(format!("line {line} lacks a column"))?;
                let mut bits = Vec::new();
                for pixel in pixels.bytes() {
                    match pixel {
                        b'.' | b'#' => bits.push(pixel == b'#'),
                        b'0'..=b'3' => bits.extend([pixel & 2 != 0, pixel & 1 != 0]),
                        _ => return Err(format!("`{pixels}` has a pixel other than . # 0 1 2 3")),
                    }
                }
                if bits.len() % 8 != 0 {
                    return Err(format!("`{pixels}` does not fill whole bytes"));
                }
                for byte in bits.chunks(8) {
                    self.emit(byte.iter().fold(0, |value, &bit| value << 1 | i64::from(bit)), 1)?;
                }
            }
        }
        Ok(())
    }

    fn instruction(&mut self, mnemonic: &str, operand: &str) -> Result<(), String> {
        let opcodes = instructions::opcodes(mnemonic).ok_or(format!("`{mnemonic}` is not an instruction"))?;
        let (modes, expression) = Mode::candidates(operand);
        let mut value = if operand.is_empty() { 0 } else { self.scope.evaluate(expression)? };
        let mut usable = modes.iter().filter_map(|&mode| Some((mode, opcodes(mode)?)));
        let first = usable.next().ok_or(format!("`{mnemonic}` does not take the operand `{operand}`"))?;
        let (mode, opcode) = if value > 0xFF { usable.next().unwrap_or(first) } else { first };
        self.emit(opcode.into(), 1)?;
        if mode == Mode::Relative {
            value -= self.scope.address + 1;
            if i8::try_from(value).is_err() {
                self.scope.address += 1;
                return Err(format!("`{operand}` is {value} bytes away, too far for a branch"));
            }
        }
        self.emit(value, mode.operand_size())
    }

    fn emit(&mut self, value: i64, size: usize) -> Result<(), String> {
        let address = self.scope.address;
        self.scope.address += size as i64;
        if address < 0 || self.scope.address > 0x10000 {
            return Err("the address is outside the 64 KiB".into());
        }
        let offset = address - i64::from(*self.start.get_or_insert(address as u16));
        if offset < self.bytes.len() as i64 {
            return Err(format!("${address:04X} lies below code that came before"));
        }
        self.bytes.resize(offset as usize, 0);
        self.bytes.extend(&value.to_le_bytes()[..size]);
        let limit = 1 << (8 * size);
        if (-limit / 2..limit).contains(&value) { Ok(()) } else { Err(format!("{value} does not fit")) }
    }
}

/// Takes the lines up to the matching `.end`.
fn take_block<'a, 'b>(lines: &mut &'a [Line<'b>]) -> Result<&'a [Line<'b>], String> {
    let mut depth = 1;
    for (index, (_, text)) in lines.iter().enumerate() {
        depth += i32::from(text.split_whitespace().any(|word| word == ".for" || word == ".picture"));
        depth -= i32::from(*text == ".end");
        if depth == 0 {
            let block = &lines[..index];
            *lines = &lines[index + 1..];
            return Ok(block);
        }
    }
    Err("`.end` is missing".into())
}

/// Splits into trimmed parts. A comma within parentheses does not count either.
fn split_outside_quotes(text: &str, separator: char) -> Vec<&str> {
    let (mut quote, mut depth) = (None, 0);
    let parts = text.split(|c| {
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (None, '(') => depth += 1,
            (None, ')') => depth -= 1,
            (None, _) => return c == separator && depth == 0,
            (Some(open), _) => quote = quote.filter(|_| c != open),
        }
        false
    });
    parts.map(str::trim).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picks_modes_and_resolves_labels() {
        let source = "* = $1000
            first: lda #<last ; comment
            @again: lda zero,x
            lda zero,y
            ldx zero,y
            sta (zero),y
            bne @again
            jmp (last)
            second: beq @again
            @again: asl
            last: .byte \"a;,\", ',', -1, 2 + 3 * 4 & %1111, sine(1, 4, 9)
            zero = 2";
        let code = [0xA9, 0x13, 0xB5, 2, 0xB9, 2, 0, 0xB6, 2, 0x91, 2, 0xD0, 0xF5, 0x6C, 0x13, 0x10, 0xF0, 0, 0x0A];
        assert_eq!(assemble(source).unwrap(), [&[0, 0x10], &code[..], b"a;,,", &[0xFF, 14, 9]].concat());
    }

    #[test]
    fn repeats_lines_and_packs_pictures() {
        let source = ".for i, 2\n.for j, 2\n.byte i * 16 + j\n.end\n.end\n.picture\n#......# 0123\n....#### 3000\n.end";
        assert_eq!(assemble(source).unwrap()[2..], [0x00, 0x01, 0x10, 0x11, 0x81, 0x0F, 0x1B, 0xC0]);
    }

    #[test]
    fn names_the_line_of_a_mistake() {
        for (source, message) in [
            ("nop\nlda nowhere", "line 2: `nowhere` is not defined"),
            ("a: nop\na: nop", "line 2: `a` is defined twice"),
            ("sta #1", "line 1: `sta` does not take the operand `#1`"),
            ("lda #256", "line 1: 256 does not fit"),
            ("bne * + 130", "line 1: `* + 130` is 128 bytes away, too far for a branch"),
            (".byte 1 / 0", "line 1: 1 / 0 has no value"),
            (".for i, 2\nnop", "line 1: `.end` is missing"),
            ("* = 5\nnop\n* = 4\nnop", "line 4: $0004 lies below code that came before"),
        ] {
            assert_eq!(assemble(source).unwrap_err().to_string(), message);
        }
    }
}
