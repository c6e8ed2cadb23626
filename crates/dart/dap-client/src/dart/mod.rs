//! Dart, through the SDK's own adapter. A stop is read from the VM service, by requests that the adapter
//! passes on: those give a whole stack with its variables at once, and objects with their identity.

mod classes;
mod globals;
mod isolates;
mod scripts;
mod service;
mod values;
mod zones;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use serde_json::json;
use wavestep_engine::{
    Exit, Flag, Installed, Language, Launch, LaunchError, Need, Purpose, Recordings, Target, has_extension,
};
use wavestep_expressions::Semantics;
use wavestep_process::{ATTACH, WAIT, connect};
use wavestep_trace::Header;

use self::isolates::Vm;
use self::scripts::Scripts;
use crate::START_AT;
use crate::target::{Debuggee, Setup};

pub struct Dart;

const SDK: Need = Need {
    name: "dart",
    purpose: "running and debugging Dart, through the SDK's own debug adapter",
    remedy: "install the SDK (https://dart.dev/get-dart), and put `dart` on PATH or set DART_SDK",
    find: || {
        let path = find_sdk()?;
        let said = wavestep_process::process::answer(Command::new(path.join("bin/dart")).arg("--version"))?;
        let version =
            said.split_once("version: ").and_then(|(_, rest)| rest.split(' ').next()).map(String::from);
        Ok(Installed { path, version })
    },
};

impl Language for Dart {
    fn name(&self) -> &str {
        "Dart"
    }

    fn extensions(&self) -> &[&str] {
        &["dart", "dill"]
    }

    fn accepts(&self, launch: &Launch) -> bool {
        match launch.flag(ATTACH.name).last() {
            Some(address) => address.contains("://"),
            None => launch.program.as_deref().is_some_and(|path| has_extension(path, self.extensions())),
        }
    }

    fn flags(&self) -> &[Flag] {
        &[ATTACH, WAIT, START_AT]
    }

    fn needs(&self) -> &[Need] {
        &[SDK]
    }

    fn compiler(&self) -> Option<&str> {
        Some("the Dart SDK")
    }

    fn semantics(&self, header: &Header) -> Option<Arc<dyn Semantics>> {
        wavestep_dart_semantics::semantics(&header.dialect)
    }

    /// Even this goes through the adapter, since `debugger()` would pause a plain run for ever.
    fn run(&self, launch: &Launch) -> Result<Exit, LaunchError> {
        Debuggee::run_freely(setup(launch)?, launch)
    }

    fn start(
        &self,
        launch: &Launch,
        recordings: Arc<dyn Recordings>,
    ) -> Result<Box<dyn Target>, LaunchError> {
        Ok(Box::new(Debuggee::start(setup(launch)?, launch, &*recordings)?))
    }
}

/// The SDK's real folder: a breakpoint binds only by a path with no link in it.
fn find_sdk() -> Result<PathBuf, String> {
    let on_path = || {
        let bin = dunce::canonicalize(which::which("dart").ok()?).ok()?.parent()?.to_owned();
        // Flutter's `dart` is a script beside its cache.
        Some(bin.join("cache/dart-sdk")).filter(|sdk| sdk.is_dir()).or(bin.parent().map(Path::to_owned))
    };
    let named = std::env::var_os("DART_SDK").filter(|folder| !folder.is_empty());
    let sdk = named.as_ref().map_or_else(on_path, |folder| dunce::canonicalize(folder).ok());
    sdk.filter(|sdk| which::which(sdk.join("bin/dart")).is_ok()).ok_or_else(|| match named {
        Some(folder) => {
            format!("cannot find the Dart SDK: DART_SDK is {}, which has no bin/dart", folder.display())
        }
        None => "cannot find the Dart SDK".into(),
    })
}

fn setup(launch: &Launch) -> Result<Setup, LaunchError> {
    let sdk = find_sdk().map_err(|cause| LaunchError::Unusable(format!("{cause}; {}", SDK.remedy)))?;
    let here = std::env::current_dir().unwrap_or_default();
    let mut adapter = Command::new(sdk.join("bin/dart"));
    adapter.args(["--suppress-analytics", "debug_adapter"]);
    // The adapter has the VM write its address and token to a temporary file, which it leaves behind.
    let scratch = wavestep_files::private_folder()
        .map_err(|cause| LaunchError::Unusable(format!("cannot write to the temporary folder: {cause}")))?;
    adapter.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, scratch.path())));
    let mut configuration = json!({
        "cwd": here.to_string_lossy(), "debugSdkLibraries": false, "evaluateGettersInDebugViews": false,
        "showGettersInDebugViews": false, "evaluateToStringInDebugViews": false,
    });
    let mut title = launch.title();
    let mut projects = Vec::new();
    match (launch.flag(ATTACH.name).last(), &launch.program) {
        (Some(url), None) => {
            let (scheme, rest) = url.split_once("://").unwrap_or_default();
            let address = rest.split('/').next().unwrap_or(rest);
            if !matches!(scheme, "http" | "ws") || address.contains('@') {
                return Err(LaunchError::Unusable("a Dart VM's URL reads http://HOST:PORT/TOKEN/".into()));
            }
            connect(
                address,
                launch,
                "start the program with `dart run --observe`, and give the URL that it prints",
            )?;
            title = format!("the Dart VM at {address}");
            configuration["vmServiceUri"] = url.as_str().into();
        }
        (None, Some(program)) => {
            let program = dunce::canonicalize(program).map_err(|cause| {
                LaunchError::Unusable(format!("cannot read {}: {cause}", program.display()))
            })?;
            let package = program.ancestors().find(|folder| folder.join("pubspec.yaml").is_file());
            projects = [Some(&*here), package.or(program.parent())]
                .into_iter()
                .flatten()
                .map(Path::to_owned)
                .collect();
            configuration["program"] = program.to_string_lossy().into();
            configuration["args"] =
                launch.arguments.iter().map(|argument| argument.to_string_lossy()).collect();
            configuration["additionalProjectPaths"] =
                projects.iter().map(|folder| folder.to_string_lossy()).collect();
            // With these the adapter has wavestep start the VM, and leaves each isolate for it to start.
            configuration["console"] = "terminal".into();
            configuration["vmAdditionalArgs"] = json!(["--pause-isolates-on-start"]);
        }
        _ => return Err(LaunchError::Unusable("give a program or a URL to attach to, not both".into())),
    }
    let is_attaching = projects.is_empty();
    configuration["debugExternalPackageLibraries"] = is_attaching.into();
    Ok(Setup {
        adapter,
        title,
        configuration,
        is_attaching,
        has_entry: true,
        is_repeatable: service::only_reads,
        dialect: wavestep_dart_semantics::dialect(),
        runtime: Box::new(Vm::new(
            Scripts::new(sdk, projects),
            is_attaching,
            launch.purpose == Purpose::Record,
        )),
        scratch: None,
        starting_scratch: Some(scratch),
    })
}
