//! A generated program works out generated expressions on a real JVM, and `print` must agree or decline. Each is
//! asked twice: as it is typed, and through a method that returns it, so that its bytecode is interpreted.

use std::collections::BTreeMap;
use std::path::Path;

use wavestep_testkit::need;

use crate::expressions::grammar::Random;
use crate::expressions::printing::{Answer, printed};
use crate::support::{Folder, Ran, checked_in};

/// The forms of each type, from `java.txt`.
struct JavaGrammar {
    forms: BTreeMap<String, Vec<String>>,
    random: Random,
    /// How many names it has made up for lambdas' parameters.
    names: usize,
}

impl JavaGrammar {
    fn new(release: u64) -> Self {
        let mut forms = BTreeMap::<String, Vec<String>>::new();
        let text = checked_in("tests/programs/expressions/java.txt");
        for section in text.split("\n[").skip(1) {
            let (name, lines) = section.split_once("]\n").unwrap();
            let lines =
                lines.lines().filter(|line| !line.is_empty() && (release > 8 || !line.starts_with("17 ")));
            let each = lines.flat_map(|line| line.trim_start_matches("17 ").split("  "));
            forms.insert(name.into(), each.map(String::from).collect());
        }
        let seed: u64 = std::env::var("WAVESTEP_SEED").map_or(1, |seed| seed.parse().unwrap());
        Self { forms, random: Random(seed * 100 + release), names: 0 }
    }

    /// Every form of the types whose values `Judge` shows as wavestep does.
    fn expressions(&mut self) -> Vec<String> {
        const SHOWN: &str =
            "int long float double char Integer boolean String Builder Color Decimal ints List stale";
        let forms: Vec<String> = SHOWN.split(' ').flat_map(|name| self.forms[name].clone()).collect();
        forms.iter().map(|form| self.expand(form, 2)).collect()
    }

    fn hole<'a>(&self, form: &'a str) -> Option<(&'a str, String, &'a str)> {
        let holes = self.forms.keys().filter_map(|name| Some((form.find(&format!("<{name}>"))?, name)));
        // `ArrayList<Integer>` has a type argument and no hole.
        let (start, name) = holes.filter(|(start, _)| !form[..*start].ends_with("List")).min()?;
        Some((&form[..start], name.clone(), &form[start + name.len() + 2..]))
    }

    fn expand(&mut self, form: &str, depth: usize) -> String {
        self.names += 1;
        let form =
            form.replace("<a>", &format!("a{}", self.names)).replace("<b>", &format!("b{}", self.names));
        let Some((before, name, after)) = self.hole(&form) else { return form };
        let mut choices = self.forms[&name].clone();
        if depth == 0 || self.random.below(2) == 0 {
            // A form that is only a hole stands for a whole type, and so ends too.
            choices.retain(|choice| {
                self.hole(choice).is_none_or(|(before, _, after)| before.is_empty() && after.is_empty())
            });
        }
        let choice = &choices[self.random.below(choices.len())];
        let inner = self.expand(choice, depth.saturating_sub(1));
        let inner = if inner.starts_with('-') { format!("({inner})") } else { inner };
        format!("{before}{inner}{}", self.expand(after, depth))
    }
}

fn agrees(answer: &Answer, said: &str) -> bool {
    let (kind, rest) = said.split_once(' ').unwrap_or_default();
    let same = |one: f64, other: f64| one.to_bits() == other.to_bits() || (one.is_nan() && other.is_nan());
    match (kind, answer) {
        ("double", Ok(text)) => {
            text.contains(['.', 'N', 'I'])
                && text.parse().is_ok_and(|number| same(number, f64::from_bits(rest.parse().unwrap())))
        }
        ("float", Ok(text)) => {
            let wanted = f32::from_bits(rest.parse().unwrap());
            text.contains(['.', 'N', 'I'])
                && text.parse::<f32>().is_ok_and(|number| same(number.into(), wanted.into()))
        }
        ("throws", Err(why)) => match rest {
            "ArithmeticException" if why == "division by zero" => true,
            _ if rest.ends_with("IndexOutOfBoundsException") => why.contains("out of range"),
            _ => {
                why.starts_with(&format!("it would throw {rest}"))
                    || (rest == "NullPointerException" && why.ends_with("to null"))
            }
        },
        (_, answer) => answer.as_deref() == Ok(said),
    }
}

fn declines(answer: &Answer) -> bool {
    let refusals = ["unknown", "would have to run the program", "not recorded", "cast ", "an expression may"];
    answer.as_ref().is_err_and(|why| refusals.iter().any(|words| why.contains(words)))
}

fn compare_on(javac: &Path, release: u64) {
    let expressions = JavaGrammar::new(release).expressions();
    let subjects = checked_in("tests/programs/expressions/Subjects.java");
    let subjects: Vec<&str> =
        subjects.lines().filter(|line| release > 8 || !line.ends_with("// 17")).collect();
    let imports = subjects.iter().copied().filter(|line| line.starts_with("import ")).collect::<String>();
    let cases = expressions
        .iter()
        .enumerate()
        .map(|(index, text)| format!("Object case{index}() {{ return {text}; }}\n"));
    let folder = Folder::with("Subjects.java", subjects.join("\n"));
    folder.copy_in("tests/programs/expressions/Judge.java");
    folder.write(
        "Cases.java",
        format!(
            "{imports} public class Cases extends Subjects {{
            void stop() {{ }}
            public static void main(String[] arguments) {{ new Cases().stop(); }}
            {}}}",
            cases.collect::<String>()
        ),
    );
    let compiled =
        Ran::of(&mut folder.program(javac, &["-g", "-nowarn", "Subjects.java", "Cases.java", "Judge.java"]));
    assert_eq!(compiled.status, 0, "{}", compiled.err);
    let java = javac.with_file_name("java");
    let java = [java.to_str().unwrap(), "-Duser.language=en", "-Duser.country=US"];
    let judged = Ran::of(folder.program(java[0], &java[1..]).args(["Judge", &expressions.len().to_string()]));
    let said: Vec<&str> = judged.out.lines().collect();
    assert_eq!(said.len(), expressions.len(), "{}", judged.err);
    folder.ok(&[&["record", "-o", "cases.wst", "--"], &java[..], &["Cases"]].concat());

    let calls = (0..expressions.len()).map(|index| format!("case{index}()")).collect();
    for (asked, most_declined) in [(&expressions, 6), (&calls, 6)] {
        let asked: Vec<&str> = asked.iter().map(String::as_str).collect();
        let answers = printed(&folder, &["cases.wst"], &["break Cases.stop", "continue"], &asked);
        let mut wrong = Vec::new();
        let mut declined = Vec::new();
        for (index, answer) in
            answers.iter().enumerate().filter(|(index, answer)| !agrees(answer, said[*index]))
        {
            let report =
                format!("{}\n    is {}, but `print` gave {answer:?}", expressions[index], said[index]);
            if declines(answer) { declined.push(report) } else { wrong.push(report) }
        }
        println!(
            "of {} such as {}, {} were declined:\n{}",
            asked.len(),
            asked[0],
            declined.len(),
            declined.join("\n")
        );
        assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join("\n"));
        assert!(declined.len() * 100 < most_declined * asked.len(), "too many were declined");
    }
    let thrown = said.iter().filter(|line| line.starts_with("throws ")).count();
    assert!(thrown * 3 < said.len(), "{thrown} threw, which is too many to prove much");
}

#[test]
fn print_agrees_with_the_jvm_or_declines() {
    compare_on(&need!(JDK), 17);
}

#[test]
fn print_agrees_with_jdk_8_or_declines() {
    compare_on(&need!(JDK_8), 8);
}

#[test]
fn print_agrees_with_jdk_25_or_declines() {
    compare_on(&need!(JDK_25), 25);
}
