//! Installs the outside tools: Debian's into the system, and the rest into ignored folders.

use std::env::consts::OS;
use std::process::Command;

use anyhow::{Result, anyhow, ensure};
use wavestep_testkit::{Source, Tool, tools};

use crate::shell::{NPM, command, read};

/// Installs those of the tools that are missing. Returns one line for each that still is.
pub fn missing(tools: &[Tool]) -> Vec<String> {
    let absent: Vec<&Tool> = tools.iter().filter(|tool| tool.find().is_none()).collect();
    let mut packages = Vec::new();
    for tool in &absent {
        if let Source::Debian(names) | Source::AnySystem(names) = tool.source {
            packages.extend(names);
        }
    }
    let debian = debian(&packages);
    let install = |tool: &&Tool| {
        let result = match tool.source {
            _ if tool.find().is_some() => return None,
            _ if !tool.suits_this_system() => Err(anyhow!("the tests do not use it on {OS}")),
            Source::Debian(_) | Source::AnySystem(_) => {
                debian.as_ref().map(drop).map_err(|error| anyhow!("{error:#}"))
            }
            Source::Conda(packages) => {
                let arguments = [
                    "create",
                    "--yes",
                    "--quiet",
                    "--override-channels",
                    "--channel",
                    "conda-forge",
                    "--prefix",
                ];
                quietly(tool, command("micromamba", arguments).arg(tool.folder()).args(packages))
            }
            Source::Pypi(requirement) => quietly(
                tool,
                command("python3", ["-m", "pip", "install", "--quiet", requirement, "--target"])
                    .arg(tool.folder()),
            ),
            Source::Npm => {
                quietly(tool, &mut command(NPM, ["ci", "--ignore-scripts", "--no-audit", "--no-fund"]))
            }
        };
        let why = result
            .err()
            .map_or_else(|| format!("{} is not there", tool.marker), |error| format!("{error:#}"));
        tool.find().is_none().then(|| format!("{}: {}", tool.name, why.trim()))
    };
    absent.iter().filter_map(install).collect()
}

fn quietly(tool: &Tool, command: &mut Command) -> Result<()> {
    eprintln!("installing {}", tool.name);
    read(command).map(drop)
}

fn debian(packages: &[&str]) -> Result<()> {
    if packages.is_empty() {
        return Ok(());
    }
    let has_apt = cfg!(target_os = "linux") && read(&mut command("apt-get", ["--version"])).is_ok();
    ensure!(has_apt, "this system has no apt, so install it yourself");
    eprintln!("installing {}", packages.join(", "));
    let is_root = read(&mut command("id", ["-u"]))?.trim() == "0";
    let apt = |arguments: &[&str]| {
        let words = [
            &["sudo", "--non-interactive"][..],
            &["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=300"],
            arguments,
        ]
        .concat();
        let words = &words[if is_root { 2 } else { 0 }..];
        read(&mut command(words[0], &words[1..])).map(drop)
    };
    apt(&["update"])?;
    apt(&[&["install", "--yes", "--no-install-recommends"], packages].concat())
}

/// Installs the tools with these names, or all.
pub fn named(names: &[String]) -> Result<()> {
    let chosen: Vec<Tool> = tools::ALL
        .iter()
        .copied()
        .filter(|tool| names.is_empty() || names.iter().any(|name| name == tool.name))
        .collect();
    ensure!(
        chosen.len() >= names.len(),
        "the tools are {:?}",
        tools::ALL.iter().map(|tool| tool.name).collect::<Vec<_>>()
    );
    let missing = missing(&chosen);
    ensure!(missing.is_empty(), "could not install:\n  {}", missing.join("\n  "));
    Ok(())
}
