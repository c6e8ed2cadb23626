//! What the tests of Apex and the rule language share: a generator of expressions, and the comparison of what a
//! saved recording says of each with what the program itself made of it.

use serde_json::Value;

use super::grammar::Random;
use crate::support::Folder;

/// What a generated program stores for an expression that throws.
pub const THROWS: &str = "\"!throws\"";

/// For each type, its forms. `‹T›` in a form stands for an expression of the type `T`. The forms with none are leaves.
pub type Grammar = &'static [(&'static str, &'static [&'static str])];

pub struct Generator {
    random: Random,
    grammar: Grammar,
}

impl Generator {
    pub fn new(seed: u64, grammar: Grammar) -> Self {
        Self { random: Random(seed), grammar }
    }

    /// An expression of any type, and that type.
    pub fn any(&mut self) -> (String, &'static str) {
        let (of, _) = self.grammar[self.random.below(self.grammar.len() + 4).saturating_sub(4)];
        let depth = 1 + self.random.below(3);
        (self.expression(of, depth), of)
    }

    fn expression(&mut self, of: &str, depth: usize) -> String {
        let (_, forms) = self.grammar.iter().find(|(name, _)| *name == of).unwrap();
        let forms: Vec<&str> =
            forms.iter().copied().filter(|form| depth > 0 || !form.contains('‹')).collect();
        let mut pieces = forms[self.random.below(forms.len())].split('‹');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (inner, rest) = piece.split_once('›').unwrap();
            text += &self.expression(inner, depth - 1);
            text += rest;
        }
        text
    }
}

/// An expression in a program. The statement that stores it in `result` starts on `line`, and the next on `next`.
pub struct Case {
    pub text: String,
    pub is_condition: bool,
    pub line: usize,
    pub next: usize,
}

/// A folder with a run's recording, `run.wst`, and nothing else.
pub fn elsewhere(folder: &Folder, run: &[&str]) -> Folder {
    folder.ok(&[&["record", "-o", "run.wst"], run].concat());
    Folder::with("run.wst", std::fs::read(folder.path("run.wst")).unwrap())
}

/// What each `print` gives, or its error after `error: `.
pub fn said(folder: &Folder, run: &[&str], commands: &[impl AsRef<str>]) -> Vec<String> {
    let commands: Vec<&str> = commands.iter().map(AsRef::as_ref).collect();
    let saying =
        |event: &Value| match (event["event"].as_str()?, event["text"].as_str().unwrap_or("<unknown>")) {
            ("value", text) => Some(text.to_owned()),
            ("error", text) => Some(format!("error: {text}")),
            _ => None,
        };
    folder.debug(&[&["--json"], run].concat(), &commands).json().iter().filter_map(saying).collect()
}

/// After these motions, each expression gives its answer, or an error that has the words after `error: `.
#[track_caller]
pub fn check(folder: &Folder, run: &[&str], motions: &[&str], cases: &[(&str, &str)]) {
    let prints = cases.iter().map(|(expression, _)| format!("print {expression}"));
    let commands: Vec<String> = motions.iter().map(|&motion| motion.into()).chain(prints).collect();
    let answers = said(folder, run, &commands);
    assert_eq!(answers.len(), cases.len(), "{answers:#?}");
    let is_wrong = |((_, wanted), answer): &(&(&str, &str), &String)| match wanted.strip_prefix("error: ") {
        Some(words) => !(answer.starts_with("error: ") && answer.contains(words)),
        None => wanted != answer,
    };
    let wrong: Vec<_> = cases.iter().zip(&answers).filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{run:?}: {wrong:#?}");
}

/// Holds `print` and breakpoints to what the program stored. Returns the expressions that `print` declined.
pub fn compare(folder: &Folder, file: &str, cases: &[Case]) -> Vec<String> {
    let visit = |case: &Case| {
        let Case { text, line, next, .. } = case;
        [
            format!("until {file}:{line}"),
            format!("print {text}"),
            format!("until {file}:{next}"),
            "print result".into(),
        ]
    };
    let answers = said(folder, &["run.wst"], &Vec::from_iter(cases.iter().flat_map(visit)));
    assert_eq!(answers.len(), 2 * cases.len(), "{answers:#?}");
    let mut declined = Vec::new();
    let mut wrong = Vec::new();
    let mut breaks = Vec::new();
    let mut true_lines = Vec::new();
    for (case, pair) in cases.iter().zip(answers.chunks(2)) {
        let is_error = pair[0].starts_with("error: ");
        if is_error
            && ["unknown", "does not hold", "does not tell"].iter().any(|words| pair[0].contains(words))
        {
            declined.push(format!("{}: {}", case.text, pair[0]));
            continue;
        }
        if pair[0] != pair[1] && !(is_error && pair[1] == THROWS) {
            wrong.push(format!("{} is {}, not {}", case.text, pair[1], pair[0]));
        }
        if case.is_condition {
            breaks.push(format!("break {file}:{} if {}", case.line, case.text));
            true_lines.extend((pair[1] == "true").then_some(case.line as u64));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(true_lines.len() > 3 && true_lines.len() < breaks.len(), "the conditions test too little");
    breaks.extend(vec!["continue".to_owned(); true_lines.len() + 1]);
    let events =
        folder.debug(&["--json", "run.wst"], &Vec::from_iter(breaks.iter().map(String::as_str))).json();
    assert!(events.iter().all(|event| event["event"] != "error"), "{events:#?}");
    let hits = events.iter().filter(|event| event["event"] == "stopped" && event["reason"] == "breakpoint");
    assert_eq!(Vec::from_iter(hits.filter_map(|hit| hit["line"].as_u64())), true_lines, "{breaks:#?}");
    declined
}

/// The seeds to generate from. `WAVESTEP_SEEDS` asks for more.
pub fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("WAVESTEP_SEEDS").map_or(2, |count| count.parse().unwrap())
}
