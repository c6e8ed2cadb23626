//! The page as one file. All that it can show is worked out here, so the file needs no engine.

mod causes;
mod motions;
mod steps;

use std::collections::BTreeMap;

use serde_json::json;
use wavestep_console::grouped;
use wavestep_files::Output;
use wavestep_waveforms::export::{Options, write_whole};
use wavestep_waveforms::{Bounds, Error, Result, STEPS_PLAYED_TO_PICK, StepRange, pick, select, select_all};

use crate::recording::Resolved;
use crate::views::picture::Picture;
use crate::views::signals::PickedSignals;
use crate::views::{WIDE_ROOM, changes, lanes, output, run, signals, transitions};

const MOST_STEPS: u64 = 50_000;
const MOST_BYTES: usize = 64 << 20;
const MOST_SIGNALS: usize = 2000;

/// Returns a sentence on what was left out, if anything was.
pub fn export(range: &StepRange, file: &Output, options: &Options) -> Result<Option<String>> {
    // The last tick is no step.
    if range.step_count() > MOST_STEPS + 1 {
        return Err(Error::Refused(format!(
            "a page in one file holds up to {} steps, and this is {}; pick a range with `wavestep export`, \
             such as --from {} --to {}, or open the whole run with `wavestep observe`",
            grouped(MOST_STEPS),
            grouped(range.step_count() - 1),
            range.from,
            range.from.0 + MOST_STEPS - 1,
        )));
    }
    let bounds =
        Bounds { width: options.width, depth: options.depth, signals: MOST_SIGNALS, steps_played: u64::MAX };
    let mut picked_signals = PickedSignals::default();
    let selection = if options.signals.is_empty() {
        let picked = pick(range, None, STEPS_PLAYED_TO_PICK)?;
        picked_signals = PickedSignals::new(&picked, range);
        select_all(&picked, range, bounds)?
    } else {
        select(&options.signals, None, range, bounds)?
    };
    let listed = signals::describe(&selection);
    let signals: Vec<_> =
        selection.signals.iter().map(|one| one.signal.clone().with_room(WIDE_ROOM)).collect();
    let names: Vec<String> = signals.iter().map(|signal| signal.name().into()).collect();
    let chosen =
        (!options.signals.is_empty()).then(|| names.iter().map(|name| without_thread(name).into()).collect());

    // A part is dimmed with its variable.
    let variables: Vec<_> = signals
        .iter()
        .zip(&listed)
        .filter(|(_, info)| info.parent.is_none())
        .map(|(one, _)| one.clone())
        .collect();
    let dimmed =
        variables.iter().map(|signal| signal.name().into()).zip(lanes::out_of_scope(&variables, range)?);
    let by_name: BTreeMap<_, _> = names.iter().zip(&signals).collect();
    let owners = listed.iter().map(|info| by_name.get(info.parent.as_ref()?).map(|&owner| owner.clone()));
    let machines = transitions::count(signals.iter().cloned().zip(owners).collect(), range)?;
    let machines: BTreeMap<_, _> = names.iter().cloned().zip(machines).collect();
    let changes =
        changes::list(Resolved { names, signals, faults: Vec::new() }, range, usize::MAX, MOST_BYTES)?;
    if changes.more.is_some() {
        return Err(too_large());
    }
    let picture = Picture {
        from: range.from.0,
        to: range.to.0,
        columns: range.step_count() as usize,
        provisional: false,
        finer: None,
        rows: changes.rows,
        dimmed: dimmed.collect(),
        faults: BTreeMap::new(),
        lanes: Some(lanes::scan(range, range.step_count() as usize, false)?),
    };
    let steps = steps::play(range, chosen.as_ref())?;
    let undescribed = steps
        .undescribed_from
        .map(|step| format!("objects' own descriptions took too long, and end at step {step}"));
    let mut run = run::describe(range, listed, range.test.as_ref().map(|test| test.name.as_str()))?;
    run.picked = picked_signals;
    let source = |&id| Ok((id, run::source(&range.trace, id)?));
    let sources = run.sources.keys().chain(&steps.sources).map(source).collect::<Result<BTreeMap<_, _>>>()?;
    let output = output::within(range)?;
    // They would tell of values that were not chosen.
    let causes = if chosen.is_none() {
        Some(causes::collect(range, &run.failing_steps(), &output, &steps)?)
    } else {
        None
    };
    let data = json!({
        "run": run,
        "picture": picture,
        "machines": machines,
        "sources": sources,
        "output": output,
        "causes": causes,
        "steps": steps,
    });
    let page = crate::assets::single_file(&data.to_string())?;
    if page.len() > MOST_BYTES {
        return Err(too_large());
    }
    write_whole(file, |out| Ok(out.write_all(page.as_bytes())?))?;
    Ok(selection
        .omissions()
        .into_iter()
        .chain(undescribed)
        .reduce(|first, second| format!("{first}; {second}")))
}

/// A variable on another thread is named as in `worker/Pool.run.i`.
fn without_thread(signal: &str) -> &str {
    let variable = signal.split('[').next().unwrap_or(signal);
    variable.rfind('/').map_or(signal, |slash| &signal[slash + 1..])
}

fn too_large() -> Error {
    Error::Refused(format!(
        "a page in one file holds up to {} MiB, and this would be more; pick fewer steps with --from and --to, \
         or open the whole run with `wavestep observe`",
        MOST_BYTES >> 20
    ))
}
