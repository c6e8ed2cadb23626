//! Reads the formulas of fields and validation rules.

use bigdecimal::BigDecimal;

/// From the loosest to the tightest. A longer sign comes before one that it starts with.
const SIGNS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "=", "!=", "<>", "<=", ">=", "<", ">"], &["+", "-", "&"], &["*", "/"], &["^"]];

const DEEPEST: usize = 200;
/// Each operator of a chain makes the tree a level deeper.
const MOST_OPERATORS: usize = 1000;

#[derive(Debug)]
pub enum Formula {
    Number(BigDecimal),
    Text(String),
    /// True, false or null.
    Constant(Option<bool>),
    Name(String),
    /// A function in capitals, or an operator.
    Call(String, Vec<Formula>),
}

impl Formula {
    /// Those of its names that are not globals.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Name(name) if !name.starts_with('$') => vec![name],
            Self::Call(_, arguments) => arguments.iter().flat_map(Self::names).collect(),
            _ => Vec::new(),
        }
    }
}

pub fn parse(text: &str) -> Option<Formula> {
    let mut parser = Parser { rest: text, depth: 0, operators: 0 };
    let formula = parser.level(0)?;
    if parser.skip().is_empty() { Some(formula) } else { None }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    operators: usize,
}

impl<'a> Parser<'a> {
    fn skip(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        while let Some((_, after)) = self.rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/"))
        {
            self.rest = after.trim_start();
        }
        self.rest
    }

    fn takes(&mut self, sign: &str) -> bool {
        let after = self.skip().strip_prefix(sign).filter(|after| sign != "&" || !after.starts_with('&'));
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    fn level(&mut self, level: usize) -> Option<Formula> {
        let Some(signs) = SIGNS.get(level) else {
            self.depth += 1;
            if self.depth >= DEEPEST {
                return None;
            }
            let operand = self.operand();
            self.depth -= 1;
            return operand;
        };
        let mut left = self.level(level + 1)?;
        while let Some(&sign) = signs.iter().find(|sign| self.takes(sign)) {
            self.operators += 1;
            if self.operators > MOST_OPERATORS {
                return None;
            }
            left = Formula::Call(sign.into(), vec![left, self.level(level + 1)?]);
        }
        Some(left)
    }

    fn operand(&mut self) -> Option<Formula> {
        if self.takes("(") {
            let inner = self.level(0)?;
            return if self.takes(")") { Some(inner) } else { None };
        } else if self.takes("!") {
            return Some(Formula::Call("NOT".into(), vec![self.level(SIGNS.len())?]));
        } else if self.takes("+") {
            return self.level(SIGNS.len());
        } else if self.takes("-") {
            return Some(Formula::Call(
                "-".into(),
                vec![Formula::Number(0.into()), self.level(SIGNS.len())?],
            ));
        } else if let Some(quote) = ['"', '\''].into_iter().find(|&quote| self.rest.starts_with(quote)) {
            return self.string(quote).map(Formula::Text);
        }
        let word;
        (word, self.rest) = self.rest.split_at(
            self.rest.find(|c: char| !c.is_alphanumeric() && !"_.$:".contains(c)).unwrap_or(self.rest.len()),
        );
        if word.chars().next()?.is_ascii_digit() || word.starts_with('.') {
            // With an exponent, a few letters could stand for a billion digits.
            if word.contains(['e', 'E']) {
                return None;
            }
            return word.parse().ok().map(Formula::Number);
        } else if !self.takes("(") {
            return Some(match word.to_lowercase().as_str() {
                "null" => Formula::Constant(None),
                lower @ ("true" | "false") => Formula::Constant(Some(lower == "true")),
                _ => Formula::Name(word.into()),
            });
        }
        let mut arguments = Vec::new();
        while !self.takes(")") {
            if !arguments.is_empty() && !self.takes(",") {
                return None;
            }
            arguments.push(self.level(0)?);
        }
        Some(Formula::Call(word.to_uppercase(), arguments))
    }

    fn string(&mut self, quote: char) -> Option<String> {
        let mut content = String::new();
        let mut letters = self.rest[1..].chars();
        loop {
            match letters.next()? {
                '\\' => content.push(letters.next().map(|letter| if letter == 'n' { '\n' } else { letter })?),
                letter if letter == quote => break,
                letter => content.push(letter),
            }
        }
        self.rest = letters.as_str();
        Some(content)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_formula_cannot_stand_for_a_vast_one() {
        let chain = |operators| parse(&("1+".repeat(operators) + "1"));
        assert!(chain(MOST_OPERATORS).is_some() && chain(1_000_000).is_none());
        assert!(parse("1.5").is_some() && parse("1e999999999").is_none());
    }
}
