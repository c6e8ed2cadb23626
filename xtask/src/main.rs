//! The project's chores, run as `cargo xtask CHORE`.

mod bench;
mod codegen;
mod cross_check;
mod dist;
mod install;
mod shell;
mod test;

const USAGE: &str = "usage: cargo xtask CHORE
  test             install the tools that the tests need, then lint and test everything
  tools [NAME]...  only install those tools
  cross-check      type-check everything for Windows and macOS
  bench [NAME]...  measure the release build beside its peers
  dist             build the release archive in target/dist
  codegen          regenerate the parsers from their grammars
  codegen --check  fail if they are stale";

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.split_first().map(|(chore, rest)| (chore.as_str(), rest)) {
        Some(("test", [])) => test::run(),
        Some(("tools", names)) => install::named(names),
        Some(("cross-check", [])) => cross_check::run(),
        Some(("bench", names)) => bench::run(names),
        Some(("dist", [])) => dist::run(),
        Some(("codegen", [])) => codegen::run(),
        Some(("codegen", [flag])) if flag == "--check" => codegen::check(),
        _ => anyhow::bail!("{USAGE}"),
    }
}
