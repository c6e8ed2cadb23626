//! Prints many expressions at one stop, and compares the answers with those that are wanted.

use crate::support::{Folder, Ran};

/// What `print` shows, or else its error.
pub type Answer = Result<String, String>;

/// The answers at the stop that `motions` lead to. `run` names the program or the recording.
#[track_caller]
pub fn printed(folder: &Folder, run: &[&str], motions: &[&str], expressions: &[&str]) -> Vec<Answer> {
    let prints: Vec<String> = expressions.iter().map(|expression| format!("print {expression}")).collect();
    let commands: Vec<&str> = motions.iter().copied().chain(prints.iter().map(String::as_str)).collect();
    let ran = folder.debug(&[&["--json"], run].concat(), &commands);
    let answers = answers_in(&ran);
    assert_eq!(answers.len(), expressions.len(), "{ran:?}");
    answers
}

pub fn answers_in(ran: &Ran) -> Vec<Answer> {
    let answer = |event: serde_json::Value| match (event["event"].as_str()?, event["text"].as_str()) {
        ("value", Some(text)) => Some(Ok(text.to_owned())),
        ("value", None) => Some(Err(format!("unknown, because {}", event["reason"].as_str().unwrap_or("")))),
        ("error", text) => Some(Err(text?.to_owned())),
        _ => None,
    };
    ran.json().into_iter().filter_map(answer).collect()
}

/// Each line of the script is `EXPRESSION -> ANSWER`. In an error, `*` stands for any text.
#[track_caller]
pub fn expect(folder: &Folder, run: &[&str], motions: &[&str], script: &str) {
    let lines = script.trim().lines().map(|line| line.split_once(" -> ").unwrap());
    let (expressions, wanted): (Vec<&str>, Vec<&str>) = lines.map(|(a, b)| (a.trim(), b.trim())).unzip();
    let mut wrong = Vec::new();
    for (index, answer) in printed(folder, run, motions, &expressions).into_iter().enumerate() {
        let fits = match &answer {
            Ok(text) => text == wanted[index],
            Err(why) => wavestep_model::text::glob_matches(wanted[index], &format!("error: {why}")),
        };
        if !fits {
            wrong.push(format!("`{}` should give `{}`, not {answer:?}", expressions[index], wanted[index]));
        }
    }
    assert!(wrong.is_empty(), "in {run:?}:\n{}", wrong.join("\n"));
}

/// What the program wrote, in a session that tells of it in JSON.
pub fn output_of(ran: &Ran) -> String {
    let events = ran.json().into_iter().filter(|event| event["event"] == "output");
    events
        .filter(|event| event["stream"] != "stderr")
        .map(|event| event["text"].as_str().unwrap().to_owned())
        .collect()
}

/// The number of the line that says `stop here`.
pub fn stop_line(source: &str) -> usize {
    source.lines().position(|line| line.contains("stop here")).unwrap() + 1
}
