//! The commands. Each has its arguments and its work in one file.

#[cfg(feature = "terminal")]
mod attach;
mod calls;
mod check;
mod completions;
mod dap;
#[cfg(feature = "terminal")]
mod debug;
mod diff;
mod disasm;
mod doctor;
mod explain;
mod export;
mod find;
mod import;
mod info;
#[cfg(feature = "web")]
mod observe;
mod record;
mod report;
mod run;
mod show;
mod test;
mod tree;

use super::context::Context;
use super::failure::Result;

macro_rules! commands {
    ($($(#[$feature:meta])? $name:ident($arguments:ty),)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($(#[$feature])? $name($arguments),)*
        }

        impl Command {
            pub fn run(self, context: &Context) -> Result {
                match self {
                    $($(#[$feature])? Self::$name(arguments) => arguments.run(context),)*
                }
            }
        }
    };
}

commands! {
    Run(run::Run),
    Record(record::Record),
    #[cfg(feature = "terminal")]
    Debug(debug::Debug),
    #[cfg(feature = "terminal")]
    Attach(attach::Attach),
    #[cfg(feature = "web")]
    Observe(observe::Observe),
    Show(show::Show),
    Export(export::Export),
    Find(find::Find),
    Explain(explain::Explain),
    Calls(calls::Calls),
    Diff(diff::Diff),
    Info(info::Info),
    Report(report::Report),
    Import(import::Import),
    Test(test::Test),
    Check(check::Check),
    Tree(tree::Tree),
    Disasm(disasm::Disasm),
    Dap(dap::Dap),
    Doctor(doctor::Doctor),
    Completions(completions::Completions),
    Man(completions::Man),
}
