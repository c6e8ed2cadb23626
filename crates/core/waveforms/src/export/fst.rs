//! FST, by way of GTKWave's `vcd2fst`: the writers in Rust either lose strings or need libclang to build.

use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};

use wavestep_files::{Output, private_folder};

use super::write_whole;
use crate::{Error, Result};

pub fn write(output: &Output, write_vcd: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let converter = || Command::new("vcd2fst");
    if converter().arg("--help").output().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        return Err(Error::Refused(
            "FST needs `vcd2fst`, which comes with GTKWave; install that, or export to .vcd".into(),
        ));
    }
    write_whole(output, |out| {
        let folder = private_folder()?;
        let vcd = folder.path().join("run.vcd");
        let fst = folder.path().join("run.fst");
        write_whole(&Output::of_wavestep(&vcd), write_vcd)?;
        let ran = converter().arg(&vcd).arg(&fst).stdin(Stdio::null()).output()?;
        if !ran.status.success() {
            return Err(Error::Refused(format!(
                "vcd2fst failed: {}",
                String::from_utf8_lossy(&ran.stderr).trim()
            )));
        }
        Ok(std::io::copy(&mut std::fs::File::open(fst)?, out).map(drop)?)
    })
}
