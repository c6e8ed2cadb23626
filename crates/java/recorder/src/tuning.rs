//! The options that a recorded JVM gets besides the agent.

use std::ffi::OsString;

/// Hooks can push a method past the size at which HotSpot stops compiling.
const COMPILE_ALL: &str = "-XX:-DontCompileHugeMethods";
/// Hooks make frames larger, and recursion that fits without them must fit with them. A later `-Xss` wins.
const LARGER_STACK: &str = "-Xss4m";
/// Finding an object's id reads scattered places in the heap, and with small pages each is a miss in the TLB.
const HUGE_PAGES: &str = "-XX:+UseTransparentHugePages";

/// `arguments` are the JVM's own, if the process launched is one.
pub fn options(arguments: Option<&[OsString]>) -> Vec<&'static str> {
    let variables = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];
    let environment = variables.map(|name| std::env::var(name).unwrap_or_default()).concat();
    let pages = std::fs::read_to_string("/sys/kernel/mm/transparent_hugepage/enabled").unwrap_or_default();
    choose(arguments, &environment, pages.contains("[madvise]"))
}

fn choose(
    arguments: Option<&[OsString]>,
    environment: &str,
    has_pages_on_request: bool,
) -> Vec<&'static str> {
    let sets_stack = environment.contains("-Xss") || environment.contains("ThreadStackSize");
    // A JVM that has been given another collector may complain of huge pages, in the program's own output.
    let may_tune = |text: &str| text.contains("-XX:") || text.contains('@');
    let is_untuned = !may_tune(environment)
        && arguments.is_some_and(|all| !all.iter().any(|argument| may_tune(&argument.to_string_lossy())));
    let wanted =
        [(COMPILE_ALL, true), (LARGER_STACK, !sets_stack), (HUGE_PAGES, has_pages_on_request && is_untuned)];
    wanted.into_iter().filter_map(|(option, is_wanted)| is_wanted.then_some(option)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_own_tuning_is_left_alone() {
        let given = |argument: &str, environment| choose(Some(&[argument.into()]), environment, true);
        assert_eq!(given("Main", ""), [COMPILE_ALL, LARGER_STACK, HUGE_PAGES]);
        assert_eq!(given("Main", "-Xss1m"), [COMPILE_ALL, HUGE_PAGES]);
        let modest = [
            given("-XX:+UseZGC", ""),
            given("@options", ""),
            given("Main", "-XX:+UseZGC"),
            choose(None, "", true),
            choose(Some(&[]), "", false),
        ];
        assert_eq!(modest, [[COMPILE_ALL, LARGER_STACK]; 5]);
    }
}
