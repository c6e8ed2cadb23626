//! Which collections the recorded `for` loops are going through. The program may not change the size of those.
//! A recording does not hold a loop's collection, so it is told from the loop's source where that can be done.

use wavestep_apex_compiler::{Model, TypeId};
use wavestep_expressions::{ThreadDepth, visible};
use wavestep_model::{FunctionId, ObjectId, Owner, Value};
use wavestep_trace::Replay;
use wavestep_vm::NativeId;
use wavestep_vm::tree::{Block, Expression, Form, Function, Slot, SourcePosition, Statement, Unit};

/// A line and a column.
type Position = (u32, u32);

/// A loop that locks its collection.
struct Loop {
    header: Position,
    /// Of the last step in its body.
    last: Position,
    /// What each item is known to be.
    item: Option<TypeId>,
    /// The variable that holds its collection, if the body cannot assign that. The flag tells a global.
    variable: Option<(String, bool)>,
}

/// Whether a loop is going through a collection. The later of two prevails.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Iterated {
    No,
    Perhaps,
    Yes,
}

/// By the rebuilt program's function.
pub struct Loops(Vec<Vec<Loop>>);

fn position_of(position: &SourcePosition) -> Position {
    (position.line, position.column)
}

/// The collection in the items of a loop, if the loop locks it.
fn locked(items: &Expression, lock: Option<NativeId>) -> Option<&Expression> {
    let Form::Assign(_, value) = &items.form else { return None };
    match &value.form {
        Form::Native(native, arguments) if Some(*native) == lock => arguments.first(),
        _ => None,
    }
}

fn loops_in(function: &Function, unit: &Unit, model: &Model) -> Vec<Loop> {
    let lock = model[model.internal("lock")].native;
    let mut loops = Vec::new();
    Statement::visit(&function.body, &mut |statement| {
        let Statement::ForEach { position, local, items, body } = statement else { return };
        let Some(collection) = locked(items, lock) else { return };
        let variable = match collection.form {
            Form::Variable(slot) if Statement::may_change(body, slot) => None,
            Form::Variable(Slot::Local(local)) => Some((function.locals[local].name.clone(), false)),
            Form::Variable(Slot::Global(global)) => {
                unit.globals.get(global).map(|own| (own.name.clone(), true))
            }
            _ => None,
        };
        let header = position_of(position);
        let item = model.recorded_type(&function.locals[*local].type_name);
        loops.push(Loop { header, last: last_position(body).max(header), item, variable });
    });
    loops
}

fn last_position(block: &Block) -> Position {
    let mut last = Position::default();
    Statement::visit(block, &mut |statement| {
        last = statement.positions().into_iter().map(position_of).fold(last, Position::max);
    });
    last
}

impl Loops {
    /// The library's own loops are left out, since the platform has none there.
    pub fn of(unit: &Unit, model: &Model) -> Self {
        let own =
            |function: &Function| if function.library { Vec::new() } else { loops_in(function, unit, model) };
        Self(unit.functions.iter().map(own).collect())
    }

    /// What the loops of one frame are doing with a collection. `may_hold` tells whether its items may be of a type.
    pub fn iterated(
        &self,
        collection: ObjectId,
        may_hold: impl Fn(TypeId) -> bool,
        function: FunctionId,
        at: ThreadDepth,
        replay: &Replay,
    ) -> Iterated {
        let Some(site) = replay.frame(at.thread, at.depth).and_then(|view| view.frame.site) else {
            return Iterated::No;
        };
        let site = replay.catalog()[site];
        let here = (site.line, site.column);
        let answer = |each: &Loop| match each.collection(at, replay) {
            Some(own) if own != collection => Iterated::No,
            // The header is a step both before the loop has taken its lock and after.
            Some(_) if here == each.header => Iterated::Perhaps,
            Some(_) => Iterated::Yes,
            None if each.item.is_none_or(&may_hold) => Iterated::Perhaps,
            None => Iterated::No,
        };
        let loops = self.0.get(function.index()).into_iter().flatten();
        let under_way = loops.filter(|each| (each.header..=each.last).contains(&here));
        under_way.map(answer).max().unwrap_or(Iterated::No)
    }
}

impl Loop {
    /// None if the recording does not tell.
    fn collection(&self, at: ThreadDepth, replay: &Replay) -> Option<ObjectId> {
        let (name, is_global) = self.variable.as_ref()?;
        let (_, cell) = visible(replay, at).into_iter().find(|&(variable, _)| {
            let declared = &replay.catalog()[variable];
            declared.name == *name && matches!(declared.owner, Owner::Global(_)) == *is_global
        })?;
        if let Value::Object(id) = cell.value { Some(id) } else { None }
    }
}
