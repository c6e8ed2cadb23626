//! The options that a recorded JVM gets, and how they go into a command that starts one.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};

use wavestep_java_common::invocation::is_java;

/// Hooks make frames larger, and recursion that fits without them must fit with them.
pub const STACK_FACTOR: u64 = 8;
/// The most that HotSpot takes for `-Xss`.
pub const LARGEST_STACK: u64 = 1 << 30;
const USUAL_STACK: u64 = if cfg!(target_arch = "aarch64") { 2 << 20 } else { 1 << 20 };

/// Hooks can push a method past the size at which HotSpot stops compiling.
const COMPILE_ALL: &str = "-XX:-DontCompileHugeMethods";
/// Finding an object's id reads scattered places in the heap, and with small pages each is a miss in the TLB.
const HUGE_PAGES: &str = "-XX:+UseTransparentHugePages";

/// How the options for class-data sharing start. They only make a JVM start sooner, and with an agent it
/// complains of them in the program's output, or refuses to start.
pub const SHARING_OPTIONS: [&str; 7] = [
    "-XX:SharedArchiveFile=",
    "-XX:ArchiveClassesAtExit=",
    "-XX:+AutoCreateSharedArchive",
    "-XX:AOTCache",
    "-XX:AOTConfiguration=",
    "-XX:AOTMode=",
    "-Xshare:on",
];
const NO_SHARING: &str = "-Xshare:off";

/// The launcher's options whose value is the next argument.
pub const OPTIONS_WITH_VALUE: [&str; 14] = [
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--upgrade-module-path",
    "--add-modules",
    "--limit-modules",
    "--add-exports",
    "--add-opens",
    "--add-reads",
    "--patch-module",
    "--enable-native-access",
    "--source",
];

#[derive(Clone, Debug)]
pub struct Options {
    /// `-javaagent:…`
    agent: String,
    /// The options that the user's environment gives to every JVM.
    inherited: Vec<String>,
    /// A folder that lasts as long as the command.
    scratch: PathBuf,
}

impl Options {
    pub fn new(jar: &Path, channels: &Path, scratch: &Path) -> Self {
        let variables = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];
        let values = variables.map(|name| std::env::var(name).unwrap_or_default()).join(" ");
        Self {
            agent: format!("-javaagent:{}={}", jar.display(), channels.display()),
            inherited: values.split_whitespace().map(String::from).collect(),
            scratch: scratch.into(),
        }
    }

    /// What every JVM gets. They go first, so that a command's own options win.
    pub fn common(&self) -> Vec<String> {
        let mut options = vec![self.agent.clone(), COMPILE_ALL.into(), self.stack()];
        if self.inherited.iter().any(|option| is_for_sharing(option)) {
            options.push(NO_SHARING.into());
        }
        options
    }

    pub fn stack(&self) -> String {
        let inherited = self.inherited.iter().filter_map(|option| stack_size(option)).max();
        enlarged_stack(inherited.unwrap_or_default().max(USUAL_STACK))
    }

    /// The arguments of `java`, as they are to be for a recorded run.
    pub fn arguments(&self, given: &[OsString]) -> Vec<OsString> {
        let (own, rest) = given.split_at(count_of_options(given));
        let mut arguments: Vec<OsString> = self.common().into_iter().map(OsString::from).collect();
        if own.iter().any(names_sharing_in_a_file) {
            arguments.push(NO_SHARING.into());
        }
        let mut own = own.iter();
        while let Some(option) = own.next() {
            let text = option.to_string_lossy();
            // A value is the user's, even if it looks like an option.
            if OPTIONS_WITH_VALUE.contains(&&*text) {
                arguments.push(option.clone());
                arguments.extend(own.next().cloned());
                continue;
            }
            match stack_size(&text) {
                Some(size) => arguments.push(enlarged_stack(size).into()),
                None if is_for_sharing(&text) => {}
                None => arguments.push(self.with_stack_enlarged(&text).unwrap_or(option.clone())),
            }
        }
        arguments.extend_from_slice(rest);
        arguments
    }

    /// For an `@FILE` whose options size the stack, one that names a copy of it with that size enlarged.
    fn with_stack_enlarged(&self, option: &str) -> Option<OsString> {
        let text = std::fs::read_to_string(option.strip_prefix('@')?).ok()?;
        let words: Vec<OsString> = shlex::split(&text)?.into_iter().map(OsString::from).collect();
        let own = words[..count_of_options(&words)].iter().filter_map(|word| word.to_str());
        let (word, size) = own.rev().find_map(|word| Some((word, stack_size(word)?)))?;
        let (mut copy, path) = tempfile::NamedTempFile::new_in(&self.scratch).ok()?.keep().ok()?;
        let later = words[count_of_options(&words)..].iter().filter(|later| *later == word).count();
        let (start, _) = text.rmatch_indices(word).nth(later)?;
        write!(copy, "{}{}{}", &text[..start], enlarged_stack(size), &text[start + word.len()..]).ok()?;
        Some(format!("@{}", path.to_str()?).into())
    }

    /// As [`Options::arguments`], for the JVM that wavestep starts itself.
    pub fn launched_arguments(&self, given: &[OsString]) -> Vec<OsString> {
        let pages =
            std::fs::read_to_string("/sys/kernel/mm/transparent_hugepage/enabled").unwrap_or_default();
        let mut arguments = self.arguments(given);
        if pages.contains("[madvise]") && !self.may_be_tuned(given) {
            arguments.insert(0, HUGE_PAGES.into());
        }
        arguments
    }

    /// A JVM that has been given another collector may complain of huge pages, in the program's own output.
    fn may_be_tuned(&self, given: &[OsString]) -> bool {
        let own = given[..count_of_options(given)].iter().filter_map(|option| option.to_str());
        let mut all = own.chain(self.inherited.iter().map(String::as_str));
        all.any(|option| option.starts_with("-XX:") || option.starts_with('@'))
    }

    /// A command that a JVM is about to start, with the options added. None if it starts no JVM.
    pub fn child_command(&self, command: &[&str]) -> Option<Vec<String>> {
        match command {
            [java, arguments @ ..] if is_java(java.as_ref()) => {
                // A program that copies its own options to its child passes ours on, already enlarged.
                if arguments.contains(&&*self.agent) {
                    return Some(command.iter().map(|word| word.to_string()).collect());
                }
                let given: Vec<OsString> = arguments.iter().map(OsString::from).collect();
                let arguments = self.arguments(&given).into_iter().map(|word| word.to_string_lossy().into());
                Some(std::iter::once(java.to_string()).chain(arguments).collect())
            }
            [shell @ "/bin/sh", "-c", line] => {
                Some(vec![shell.to_string(), "-c".into(), self.in_shell(line)?])
            }
            // The shell adds nothing to so plain a line, and without it our options need no quoting.
            ["cmd.exe", "/X", "/C", line] => {
                let words = words_for_cmd(line)?;
                self.child_command(&words.iter().map(String::as_str).collect::<Vec<_>>())
            }
            _ => None,
        }
    }

    /// Maven starts a JVM as `cd FOLDER && JAVA ARGUMENTS`. Any other line is left to the shell.
    fn in_shell(&self, line: &str) -> Option<String> {
        if line.contains(['$', '`', ';', '|', '<', '>', '*', '?', '~', '(', '\n']) {
            return None;
        }
        let words = shlex::split(line)?;
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let ["cd", folder, "&&", command @ ..] = &words[..] else { return None };
        if command.iter().any(|word| word.starts_with('&')) {
            return None;
        }
        let command = shlex::try_join(self.child_command(command)?.iter().map(String::as_str)).ok()?;
        Some(format!("cd {} && {command}", shlex::try_quote(folder).ok()?))
    }
}

/// On Windows Maven starts a JVM as `"JAVA ARGUMENTS"`, with more quotes around each word that has a space.
/// None for any other line, and for one in which `cmd.exe` would have something to do.
fn words_for_cmd(line: &str) -> Option<Vec<String>> {
    let line = line.strip_prefix('"')?.strip_suffix('"')?;
    let has_escaped_quote = line.contains(r#"\""#) || line.contains(r#""""#);
    if has_escaped_quote || line.contains(['&', '|', '<', '>', '^', '%', '!', '\n']) {
        return None;
    }
    let mut words = vec![String::new()];
    let mut is_quoted = false;
    for character in line.chars() {
        match character {
            '"' => is_quoted = !is_quoted,
            ' ' | '\t' if !is_quoted => words.push(String::new()),
            _ => words.last_mut()?.push(character),
        }
    }
    words.retain(|word| !word.is_empty());
    if is_quoted { None } else { Some(words) }
}

/// How many of a JVM's arguments are its own, before the main class or jar.
fn count_of_options(arguments: &[OsString]) -> usize {
    let mut count = 0;
    while let Some(argument) = arguments.get(count).map(|argument| argument.to_string_lossy()) {
        if !argument.starts_with(['-', '@']) {
            break;
        }
        count += if OPTIONS_WITH_VALUE.contains(&&*argument) { 2 } else { 1 };
    }
    count.min(arguments.len())
}

pub fn is_for_sharing(option: &str) -> bool {
    SHARING_OPTIONS.iter().any(|start| option.starts_with(start))
}

/// Whether it is an `@FILE` of further options, and one of those is for sharing.
fn names_sharing_in_a_file(option: &OsString) -> bool {
    let file = option.to_str().and_then(|option| option.strip_prefix('@')).map(OsStr::new);
    let text = file.and_then(|file| std::fs::read_to_string(file).ok()).unwrap_or_default();
    SHARING_OPTIONS.iter().any(|start| text.contains(start))
}

/// The bytes that an option such as `-Xss512k` asks for.
fn stack_size(option: &str) -> Option<u64> {
    let (size, unit) = match option.strip_prefix("-Xss") {
        Some(size) => (size, 1),
        None => (option.strip_prefix("-XX:ThreadStackSize=")?, 1 << 10),
    };
    let digits = size.trim_end_matches(char::is_alphabetic);
    let power =
        ["", "k", "m", "g"].iter().position(|letter| size[digits.len()..].eq_ignore_ascii_case(letter))?;
    // A size of 0 stands for the system's own.
    let count = digits.parse::<std::num::NonZeroU64>().ok()?;
    count.get().checked_mul(unit << (10 * power))
}

fn enlarged_stack(size: u64) -> String {
    format!("-Xss{}k", size.saturating_mul(STACK_FACTOR).min(LARGEST_STACK) >> 10)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn options(inherited: &[&str]) -> Options {
        Options {
            agent: "-javaagent:a".into(),
            inherited: inherited.iter().map(|word| word.to_string()).collect(),
            scratch: PathBuf::new(),
        }
    }

    /// What follows the options that every JVM gets.
    fn child(command: &[&str]) -> Option<String> {
        let all = options(&[]).child_command(command)?.join(" ");
        Some(all.replace(&options(&[]).common().join(" "), "OURS"))
    }

    #[test]
    fn only_the_jvms_own_options_are_changed() {
        let given =
            "java -Xss512k -cp -Xss1k -XX:SharedArchiveFile=a.jsa -XX:ThreadStackSize=64 -Xss1g Main -Xss1m";
        let expected = "java OURS -Xss4096k -cp -Xss1k -Xss512k -Xss1048576k Main -Xss1m";
        assert_eq!(child(&given.split(' ').collect::<Vec<_>>()).unwrap(), expected);
        assert_eq!(child(&["javac", "Main.java"]), None);
    }

    #[test]
    fn a_stack_size_in_a_file_of_options_is_enlarged_in_a_copy() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("options");
        let given = "# -Xss1k\n-cp \"a b\"\n\"-Xss256k\" Main -Xss256k\n";
        std::fs::write(&file, given).unwrap();
        let options = Options { scratch: folder.path().into(), ..options(&[]) };
        let copy = options.arguments(&[format!("@{}", file.display()).into()]).pop().unwrap();
        let copied = std::fs::read_to_string(&copy.to_str().unwrap()[1..]).unwrap();
        assert_eq!(copied, "# -Xss1k\n-cp \"a b\"\n\"-Xss2048k\" Main -Xss256k\n");
        assert_eq!(std::fs::read_to_string(&file).unwrap(), given);
    }

    #[test]
    fn the_environments_options_count_too() {
        assert_eq!(options(&["-Xss16m"]).stack(), "-Xss131072k");
        assert!(options(&["-XX:SharedArchiveFile=a.jsa"]).common().contains(&NO_SHARING.into()));
        assert!(options(&["-XX:+UseZGC"]).may_be_tuned(&[]) && options(&[]).may_be_tuned(&["@all".into()]));
        assert!(!options(&[]).may_be_tuned(&["Main".into(), "me@home".into()]));
    }

    #[test]
    fn a_shell_line_is_changed_only_if_it_is_mavens() {
        let forked = child(&["/bin/sh", "-c", "cd '/a b' && '/jdk/bin/java' '-jar' 'x y.jar'"]).unwrap();
        assert_eq!(forked, "/bin/sh -c cd '/a b' && /jdk/bin/java OURS -jar 'x y.jar'");
        for line in
            ["java Main", "cd a && java Main > log", "cd a && java $MAIN", "cd a && java Main && rm b"]
        {
            assert_eq!(child(&["/bin/sh", "-c", line]), None, "{line}");
        }
    }

    #[test]
    fn a_line_for_cmd_is_changed_only_if_it_is_mavens() {
        let line = r#"""C:/Program Files (x86)/jdk/bin/java" -jar "C:\a b\x.jar" C:\temp""#;
        let forked = options(&[]).child_command(&["cmd.exe", "/X", "/C", line]).unwrap();
        let ours = options(&[]).common().join("|");
        assert_eq!(
            forked.join("|"),
            format!(r"C:/Program Files (x86)/jdk/bin/java|{ours}|-jar|C:\a b\x.jar|C:\temp")
        );
        for line in [
            "java Main",
            r#""git status""#,
            r#""java Main > log""#,
            r#""java %MAIN%""#,
            r#""java Main && del b""#,
            r#""java Main \"a\" b""#,
            r#""java Main "" b""#,
            r#""java "Main""#,
        ] {
            assert_eq!(child(&["cmd.exe", "/X", "/C", line]), None, "{line}");
        }
    }
}
