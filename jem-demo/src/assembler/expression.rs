use std::{collections::HashMap, f64::consts::TAU};

/// Binary operators, from the weakest to the strongest.
const PRECEDENCE: [&[char]; 4] = [&['|'], &['&'], &['+', '-'], &['*', '/', '%']];

/// What names mean at one point of one pass.
#[derive(Default)]
pub struct Scope {
    pub address: i64,
    pub symbols: HashMap<String, i64>,
    /// The symbols of the pass before, for forward references.
    earlier: HashMap<String, i64>,
    last_label: String,
}

impl Scope {
    pub fn after(earlier: HashMap<String, i64>) -> Self {
        Self { earlier, ..Self::default() }
    }

    pub fn has_settled(&self) -> bool {
        self.symbols == self.earlier
    }

    pub fn define_label(&mut self, name: &str) -> Result<(), String> {
        if !name.starts_with('@') {
            self.last_label = name.into();
        }
        self.define(name, self.address)
    }

    pub fn define(&mut self, name: &str, value: i64) -> Result<(), String> {
        self.symbols.insert(self.full_name(name), value).map_or(Ok(()), |_| Err(format!("`{name}` is defined twice")))
    }

    pub fn evaluate(&self, text: &str) -> Result<i64, String> {
        let mut parser = Parser { scope: self, rest: text };
        let value = parser.binary(0)?;
        if parser.rest.trim().is_empty() { Ok(value) } else { Err(format!("unexpected `{}`", parser.rest.trim())) }
    }

    fn full_name(&self, name: &str) -> String {
        if name.starts_with('@') { format!("{}{name}", self.last_label) } else { name.into() }
    }
}

struct Parser<'a> {
    scope: &'a Scope,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn binary(&mut self, level: usize) -> Result<i64, String> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.operand() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = self.take(operators) {
            let right = self.binary(level + 1)?;
            let value = match operator {
                '|' => Some(left | right),
                '&' => Some(left & right),
                '+' => left.checked_add(right),
                '-' => left.checked_sub(right),
                '*' => left.checked_mul(right),
                '/' => left.checked_div(right),
                _ => left.checked_rem(right),
            };
            left = value.ok_or(format!("{left} {operator} {right} has no value"))?;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Result<i64, String> {
        match self.take(&['-', '<', '>', '*', '(', '$', '%', '\'']) {
            Some('-') => Ok(self.operand()?.wrapping_neg()),
            Some('<') => Ok(self.operand()? & 0xFF),
            Some('>') => Ok(self.operand()? >> 8),
            Some('*') => Ok(self.scope.address),
            Some('(') => self.closed_by(')'),
            Some('$') => self.number(16),
            Some('%') => self.number(2),
            Some(_) => {
                let mut characters = self.rest.chars();
                let character = characters.next().unwrap_or_default();
                self.rest = characters.as_str().strip_prefix('\'').ok_or("`'` is missing")?;
                Ok(u32::from(character).into())
            }
            None if self.rest.starts_with(|c: char| c.is_ascii_digit()) => self.number(10),
            None => self.name(),
        }
    }

    fn name(&mut self) -> Result<i64, String> {
        let name = self.word();
        if name == "sine" && self.take(&['(']).is_some() {
            let (step, period, amplitude) = (self.closed_by(',')?, self.closed_by(',')?, self.closed_by(')')?);
            // The small bias keeps exact halves from rounding differently with another platform's sine.
            return Ok(((step as f64 * TAU / period as f64).sin() * amplitude as f64 + 1e-6).round() as i64);
        }
        let full_name = self.scope.full_name(name);
        let value = self.scope.symbols.get(&full_name).or_else(|| self.scope.earlier.get(&full_name));
        value.copied().ok_or_else(|| {
            if name.is_empty() { "a value is missing".into() } else { format!("`{name}` is not defined") }
        })
    }

    fn number(&mut self, radix: u32) -> Result<i64, String> {
        let digits = self.word();
        u32::from_str_radix(digits, radix).map(i64::from).map_err(|_| format!("`{digits}` is not a number"))
    }

    fn closed_by(&mut self, end: char) -> Result<i64, String> {
        let value = self.binary(0)?;
        self.take(&[end]).map(|_| value).ok_or(format!("`{end}` is missing"))
    }

    fn word(&mut self) -> &'a str {
        let length = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '@');
        let word;
        (word, self.rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        word
    }

    fn take(&mut self, wanted: &[char]) -> Option<char> {
        self.rest = self.rest.trim_start();
        let next = self.rest.chars().next().filter(|next| wanted.contains(next))?;
        self.rest = &self.rest[1..];
        Some(next)
    }
}
