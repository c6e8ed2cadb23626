//! The whole state of a run at one moment, as the model keeps it and as a replay shows it.

use std::collections::BTreeMap;

use wavestep_model::*;
use wavestep_trace::Replay;

use super::MAP;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub threads: BTreeMap<ThreadId, (String, Vec<Frame>)>,
    pub globals: BTreeMap<VariableId, Cell>,
    /// Entries are key, value, key, value. None is unknown.
    pub objects: BTreeMap<ObjectId, Option<(TypeId, Vec<Cell>)>>,
    pub starts: BTreeMap<ThreadId, Link>,
    pub locks: BTreeMap<(ObjectId, ThreadId), Moment>,
    pub thread_states: BTreeMap<ThreadId, (ThreadState, Moment)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub function: FunctionId,
    pub site: Option<SiteId>,
    pub scope: Option<ScopeId>,
    pub step: Option<Step>,
    pub first_called: Moment,
    pub link: Option<Link>,
    pub locals: BTreeMap<VariableId, Cell>,
}

impl State {
    /// The state that a replay shows, for the objects that `like` has.
    pub fn read(replay: &mut Replay, like: &State) -> wavestep_trace::Result<State> {
        let catalog = replay.catalog().clone();
        let mut state = State::default();
        for thread in replay.threads() {
            let frames = (1..=thread.frames.len()).map(|depth| replay.frame(thread.id, depth).unwrap());
            let frames = frames.map(|view| Frame {
                function: view.frame.function,
                site: view.frame.site,
                scope: view.frame.scope(&catalog),
                step: view.frame.step(),
                first_called: replay.first_called(thread.id, view.depth).unwrap(),
                link: replay.link(thread.id, view.depth),
                locals: view.assigned().map(|(variable, cell)| (variable, cell.clone())).collect(),
            });
            state.threads.insert(thread.id, (thread.name.to_string(), frames.collect()));
            state.starts.extend(replay.link(thread.id, 0).map(|link| (thread.id, link)));
            state.thread_states.extend(replay.thread_state(thread.id).map(|known| (thread.id, known)));
        }
        state.locks = replay.locks().map(|(lock, thread, taken)| ((lock, thread), taken)).collect();
        for &(lock, _) in state.locks.keys() {
            let holders = state.locks.keys().filter(|(held, _)| *held == lock).map(|&(_, thread)| thread);
            assert!(replay.holders(lock).eq(holders));
        }
        let globals = catalog.globals().iter().map(|&variable| (variable, replay.global(variable).clone()));
        state.globals = globals.filter(|(_, cell)| !cell.value.is_absent()).collect();
        for &id in like.objects.keys() {
            let Some(mut object) = replay.object(id)? else {
                state.objects.insert(id, None);
                continue;
            };
            let cells = if object.type_id() == MAP {
                let entries = object.entries(0, usize::MAX)?;
                assert_eq!(entries.len(), object.size());
                assert_eq!(
                    object.entries(1, 2)?,
                    entries.iter().skip(1).take(2).cloned().collect::<Vec<_>>()
                );
                for (key, value) in entries.iter().rev().take(3) {
                    assert_eq!(object.lookup(&key.value)?.as_ref(), Some(value));
                }
                entries.into_iter().flat_map(|(key, value)| [key, value]).collect()
            } else {
                object.cells(0, object.size())?
            };
            state.objects.insert(id, Some((object.type_id(), cells)));
        }
        Ok(state)
    }
}
