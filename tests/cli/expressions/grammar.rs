//! Generates expressions from a grammar, and compares what `print` says of them with what their program said.

use std::collections::BTreeMap;

use super::printing::Answer;

/// Each line is `X: ALTERNATIVE ; ALTERNATIVE ; …`, and lines may share their letter. In an alternative, `#x` is an
/// expression of the rule `x`, in brackets, or of its atoms `X`. `#X` is an atom alone.
pub struct Grammar {
    rules: BTreeMap<char, Vec<&'static str>>,
    random: Random,
}

/// The same numbers on every run. It holds its seed at first.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }
}

impl Grammar {
    /// `WAVESTEP_SEED` picks other expressions.
    pub fn new(text: &'static str) -> Self {
        let mut rules = BTreeMap::<char, Vec<&str>>::new();
        for (name, alternatives) in text.lines().filter_map(|line| line.split_once(": ")) {
            rules.entry(name.trim().parse().unwrap()).or_default().extend(alternatives.split(" ; "));
        }
        Self { rules, random: Random(std::env::var("WAVESTEP_SEED").map_or(1, |seed| seed.parse().unwrap())) }
    }

    /// Every alternative of every rule for expressions, this many times.
    pub fn expressions(&mut self, times: usize) -> Vec<String> {
        let rules = self.rules.iter().filter(|(name, _)| name.is_lowercase());
        let alternatives: Vec<&str> =
            rules.flat_map(|(_, alternatives)| alternatives.repeat(times)).collect();
        alternatives.into_iter().map(|alternative| self.expand(alternative, 2)).collect()
    }

    /// Expressions with a piece of another in place of a piece of their own, and some that are nested too deeply.
    pub fn damaged(&mut self) -> Vec<String> {
        let whole: Vec<Vec<char>> = self.expressions(5).iter().map(|text| text.chars().collect()).collect();
        let mut damaged = Vec::new();
        for own in &whole {
            let other = &whole[self.random.below(whole.len())];
            let cut = self.random.below(own.len());
            let piece = other[self.random.below(other.len())..].iter().take(self.random.below(6));
            let rest = own[cut..].iter().skip(self.random.below(4));
            damaged.push(format!("({})", own[..cut].iter().chain(piece).chain(rest).collect::<String>()));
        }
        for opening in [
            "(",
            "[",
            "{",
            "-",
            "not ",
            "x ** ",
            "x ? x : ",
            "'${",
            "f'{x:{",
            "lambda x: ",
            "const ",
            "x?.x(",
        ] {
            damaged.extend([opening.repeat(2000), opening.repeat(190) + "x"]);
        }
        damaged.push("[".repeat(390) + "x" + &"]".repeat(390));
        damaged.push("-(".repeat(195) + "x" + &")".repeat(195));
        damaged
    }

    fn expand(&mut self, alternative: &str, depth: usize) -> String {
        let mut pieces = alternative.split('#');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let mut name = piece.chars().next().unwrap();
            if depth == 0 || self.random.below(3) > 0 {
                name.make_ascii_uppercase();
            }
            let choice = self.random.below(self.rules[&name].len());
            let inner = self.expand(self.rules[&name][choice], depth.saturating_sub(1));
            text += &if name.is_lowercase() { format!("({inner})") } else { inner };
            text += &piece[1..];
        }
        text
    }
}

/// `said` has a line of JSON for each expression: its text, or null where the program threw.
#[track_caller]
pub fn expect_agreement(expressions: &[String], said: &str, answers: &[Answer]) {
    const DECLINES: [&str; 6] = [
        "unknown",
        "would have to run",
        "wavestep ",
        "an expression",
        "Dart shortens",
        "fails on an element",
    ];
    let said: Vec<Option<String>> = said
        .lines()
        .map(|line| serde_json::from_str(line).unwrap_or_else(|_| Some(format!("the half pair in {line}"))))
        .collect();
    assert_eq!(said.len(), expressions.len());
    let mut declined = Vec::new();
    let mut wrong = Vec::new();
    for ((expression, wanted), answer) in expressions.iter().zip(&said).zip(answers) {
        let report = format!("{expression}\n    is {wanted:?}, but `print` gave {answer:?}");
        match answer {
            Ok(text) if serde_json::from_str::<String>(text).ok() == *wanted && wanted.is_some() => {}
            Err(why) if DECLINES.iter().any(|words| why.contains(words)) => declined.push(report),
            Err(why) if wanted.is_none() && !why.starts_with("expected") => {}
            _ => wrong.push(report),
        }
    }
    let thrown = said.iter().filter(|text| text.is_none()).count();
    println!(
        "of {}, {thrown} threw and {} were declined:\n{}",
        said.len(),
        declined.len(),
        declined.join("\n")
    );
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join("\n"));
    assert!(declined.len() * 20 < said.len(), "over 5% were declined");
    assert!(thrown * 4 < said.len(), "too many threw to prove much");
}
