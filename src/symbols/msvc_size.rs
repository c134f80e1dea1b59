//! How large an MSVC symbol becomes when it is demangled.
//!
//! A digit stands for an earlier name or type, which the demangler copies. A few hundred bytes can so ask for
//! gigabytes, and it cannot be stopped. This follows its grammar, but only adds up the lengths.

/// The deepest nesting that is followed. The demangler recurses as deep.
const MOST_LEVELS: usize = 200;
/// A symbol of unknown grammar could nest once for every other byte, so it must be shorter than this.
const LONGEST_UNKNOWN: usize = 1024;
/// How many names, and how many types, a digit can stand for.
const MOST_REMEMBERED: usize = 10;

/// At most how many bytes `symbol` would have if every back reference were written out.
pub fn expanded_length(symbol: &str) -> usize {
    let mut measure = Measure {
        rest: symbol.as_bytes(),
        ..Measure::default()
    };
    if measure.symbol().is_some() {
        return symbol.len().saturating_add(measure.copied);
    }
    if symbol.len() > LONGEST_UNKNOWN {
        return usize::MAX;
    }
    // Where the grammar is not known, each digit may double all that came before it.
    let digits = measure.rest.iter().filter(|byte| byte.is_ascii_digit());
    let known = symbol.len().saturating_add(measure.copied);
    digits.fold(known, |length, _| length.saturating_mul(2))
}

/// A name or a type that a digit can stand for.
struct Remembered<'a> {
    text: &'a [u8],
    expanded_length: usize,
}

/// What the digits stand for. Each template has its own.
#[derive(Default)]
struct BackReferences<'a> {
    names: Vec<Remembered<'a>>,
    types: Vec<Remembered<'a>>,
}

/// A walk through a symbol. Each step returns `None` at grammar that it does not know.
#[derive(Default)]
struct Measure<'a> {
    rest: &'a [u8],
    /// The bytes that the back references so far stand for.
    copied: usize,
    known: BackReferences<'a>,
    level: usize,
}

fn remember<'a>(list: &mut Vec<Remembered<'a>>, item: Remembered<'a>) {
    if list.len() < MOST_REMEMBERED && list.iter().all(|old| old.text != item.text) {
        list.push(item);
    }
}

impl<'a> Measure<'a> {
    fn take(&mut self, start: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(start.as_bytes()) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn take_any(&mut self, starts: &[&str]) -> bool {
        starts.iter().any(|start| self.take(start))
    }

    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn digit(&mut self) -> Option<usize> {
        let digit = char::from(*self.rest.first()?).to_digit(10)?;
        self.byte();
        Some(digit as usize)
    }

    fn word(&mut self) -> Option<()> {
        while self.byte()? != b'@' {}
        Some(())
    }

    fn number(&mut self) -> Option<()> {
        self.take("?");
        match self.digit() {
            Some(_) => Some(()),
            None => self.word(),
        }
    }

    /// Takes one step a level further down, and returns what it went over.
    fn measured(&mut self, step: fn(&mut Self) -> Option<()>) -> Option<Remembered<'a>> {
        if self.level == MOST_LEVELS {
            return None;
        }
        let start = self.rest;
        let copied_before = self.copied;
        self.level += 1;
        step(self)?;
        self.level -= 1;
        let text = &start[..start.len() - self.rest.len()];
        Some(Remembered {
            text,
            expanded_length: text.len().saturating_add(self.copied - copied_before),
        })
    }

    fn symbol(&mut self) -> Option<()> {
        self.take("?").then_some(())?;
        if self.rest.starts_with(b"?$") {
            // A function's own template is not remembered.
            self.measured(Self::template)?;
        } else {
            self.own_name()?;
        }
        self.scopes()?;
        match self.byte()? {
            b'0'..=b'4' => {
                self.any_type()?;
                self.qualifiers()
            }
            b'Y' | b'Z' | b'C' | b'D' | b'K' | b'L' | b'S' | b'T' => self.function_type(),
            b'A' | b'B' | b'E' | b'F' | b'I' | b'J' | b'M' | b'N' | b'Q' | b'R' | b'U' | b'V' => {
                self.qualifiers()?;
                self.function_type()
            }
            _ => None,
        }
    }

    /// The innermost part of a name, which may be an operator's code.
    fn own_name(&mut self) -> Option<()> {
        if !self.rest.starts_with(b"?$") && self.take_any(&["?__", "?_", "?"]) {
            return self.byte().map(drop);
        }
        self.name_part()
    }

    fn name_part(&mut self) -> Option<()> {
        if let Some(index) = self.digit() {
            let length = self.known.names.get(index)?.expanded_length;
            self.copied = self.copied.saturating_add(length);
            return Some(());
        }
        let name = match self.rest {
            [b'?', b'$', ..] => self.measured(Self::template)?,
            _ => self.measured(Self::word)?,
        };
        remember(&mut self.known.names, name);
        Some(())
    }

    fn scopes(&mut self) -> Option<()> {
        while !self.take("@") {
            match self.rest {
                [b'?', b'?', ..] => {
                    self.take("?");
                    self.measured(Self::symbol)?;
                }
                [b'?', b'$' | b'A' | b'Q', ..] => self.name_part()?,
                [b'?', ..] => self.number()?,
                _ => self.name_part()?,
            }
        }
        Some(())
    }

    fn template(&mut self) -> Option<()> {
        self.take("?$");
        let outer = std::mem::take(&mut self.known);
        self.own_name()?;
        self.parameters()?;
        self.known = outer;
        Some(())
    }

    fn parameters(&mut self) -> Option<()> {
        while !self.take_any(&["@", "Z"]) {
            let parameter = self.measured(Self::any_type)?;
            if parameter.text.len() > 1 {
                remember(&mut self.known.types, parameter);
            }
        }
        Some(())
    }

    fn qualifiers(&mut self) -> Option<()> {
        while self.take_any(&["E", "I", "F", "G", "H"]) {}
        self.byte().map(drop)
    }

    fn function_type(&mut self) -> Option<()> {
        let _calling_convention = self.byte()?;
        if self.take("?") {
            self.byte()?;
        }
        if !self.take("@") {
            self.measured(Self::any_type)?;
        }
        if !self.take("X") {
            self.parameters()?;
        }
        self.take("Z").then_some(())
    }

    fn qualified_name(&mut self) -> Option<()> {
        self.own_name()?;
        self.scopes()
    }

    fn any_type(&mut self) -> Option<()> {
        if let Some(index) = self.digit() {
            let length = self.known.types.get(index)?.expanded_length;
            self.copied = self.copied.saturating_add(length);
        } else if self.take_any(&["T", "U", "V", "W4", "$$Y"]) {
            self.qualified_name()?;
        } else if self.take_any(&["A6", "P6", "$$A6"]) {
            self.function_type()?;
        } else if self.take("P8") {
            self.qualified_name()?;
            self.qualifiers()?;
            self.function_type()?;
        } else if self.take_any(&["A", "B", "P", "Q", "R", "S", "$$Q", "$$C"]) {
            self.qualifiers()?;
            self.measured(Self::any_type)?;
        } else if self.take_any(&["$0", "$D", "?"]) {
            self.number()?;
        } else if self.take_any(&["Y0", "$$BY0"]) {
            self.number()?;
            self.measured(Self::any_type)?;
        } else if !self.take_any(&["$S", "$$V", "$$Z", "$$$V", "$$T"]) {
            self.take("_");
            let is_primitive = !matches!(self.byte()?, b'$' | b'Y');
            is_primitive.then_some(())?;
        }
        Some(())
    }
}
