//! Works out an expression at a cursor.

use wavestep_model::{
    ArcStr, Catalog, Cell, FunctionId, Moment, Owner, ScopeId, Shape, Step, ThreadId, Value, VariableId,
};
use wavestep_trace::{Frame, Replay};

use crate::fault::kind_of;
use crate::node::{LexicalContext, NameBinding, Node, SignalRoot, VisibleName};
use crate::operators::{self, Operator};
use crate::visible::{is_fresh, nearness};
use crate::{Fault, Reader, Reads, Semantics, ThreadDepth};

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub value: Value,
    /// For a path, the event that put the value there.
    pub written: Option<Moment>,
}

impl From<Value> for Found {
    fn from(value: Value) -> Self {
        Self { value, written: None }
    }
}

impl From<Cell> for Found {
    fn from(cell: Cell) -> Self {
        Self { value: cell.value, written: Some(cell.written) }
    }
}

pub struct Evaluator<'a> {
    pub(crate) now: &'a mut Replay,
    pub(crate) past: &'a mut Option<Box<Replay>>,
    /// Inside `old`, names mean what they mean now, and values are read a step earlier.
    is_past: bool,
    pub at: ThreadDepth,
    reads: &'a mut Reads,
    pub(crate) semantics: Option<&'a dyn Semantics>,
    /// Whether the value decides a stop or a match, and is not shown.
    pub is_condition: bool,
}

impl<'a> Evaluator<'a> {
    /// `past` keeps the cursor that `old` uses, from one evaluation to the next.
    #[inline]
    pub fn new(
        now: &'a mut Replay,
        past: &'a mut Option<Box<Replay>>,
        at: ThreadDepth,
        reads: &'a mut Reads,
        semantics: Option<&'a dyn Semantics>,
    ) -> Self {
        Self { now, past, is_past: false, at, reads, semantics, is_condition: false }
    }

    /// The cursor, even inside `old`.
    pub fn replay(&self) -> &Replay {
        self.now
    }

    /// The thread on which the expression is worked out.
    pub fn thread(&self) -> ThreadId {
        self.at.thread
    }

    #[inline]
    pub fn reader(&mut self) -> Reader<'_> {
        match self.past {
            Some(past) if self.is_past => Reader::new(past, self.reads),
            _ => Reader::new(self.now, self.reads),
        }
    }

    /// The value that a node stands for, as an operator needs it.
    #[inline]
    pub fn plain(&mut self, node: &mut Node) -> Result<Value, Fault> {
        let value = self.evaluate(node)?.value;
        Ok(self.reader().plain(value)?)
    }

    fn truth(&mut self, node: &mut Node, operator: &'static str) -> Result<bool, Fault> {
        match self.plain(node)? {
            Value::Bool(truth) => Ok(truth),
            other if self.reader().is_unknown(&other)? => Err(Fault::Unknown),
            other => Err(Fault::Operand(operator, kind_of(&other))),
        }
    }

    /// A node's value in the recording's language.
    #[inline]
    pub fn evaluate(&mut self, node: &mut Node) -> Result<Found, Fault> {
        match self.semantics {
            Some(semantics) => semantics.evaluate(node, self),
            None => self.evaluate_common(node),
        }
    }

    /// A node's value by the rules that all languages share. Its operands are the language's to work out.
    pub fn evaluate_common(&mut self, node: &mut Node) -> Result<Found, Fault> {
        let value = match node {
            Node::Literal(value) => value.clone(),
            Node::Visible(name) => return self.visible(name),
            Node::Signal(signal) => return self.signal(signal),
            Node::Either(nodes) => match self.evaluate(&mut nodes[0]) {
                Err(Fault::Unbound(_)) => return self.evaluate(&mut nodes[1]),
                first => return first,
            },
            Node::Field(parent, name) => {
                let parent = self.evaluate(parent)?.value;
                return self.field(parent, name);
            }
            Node::Index(nodes) => {
                let parent = self.plain(&mut nodes[0])?;
                let key = self.evaluate(&mut nodes[1])?.value;
                return self.index(&parent, key);
            }
            Node::Choice(nodes) => {
                let holds = self.truth(&mut nodes[0], "?")?;
                return self.evaluate(&mut nodes[if holds { 1 } else { 2 }]);
            }
            Node::Call(call) => {
                let Some(builtin) = call.builtin else { return Err(Fault::NeedsProgram(call.name.clone())) };
                let subject = self.evaluate(&mut call.operands[0])?.value;
                let argument = match call.operands.get_mut(1) {
                    Some(node) => self.evaluate(node)?.value,
                    None => Value::Absent,
                };
                return self.builtin(builtin, subject, argument);
            }
            Node::Old(node) => return self.old(|past| past.evaluate(node)),
            Node::Changed(node) => Value::Bool(self.changed(node)?),
            Node::Special(..) => return Err(Fault::Unknown),
            Node::Not(node) => Value::Bool(!self.truth(node, "!")?),
            Node::Negate(node) => {
                let value = self.plain(node)?;
                if self.reader().is_unknown(&value)? {
                    return Err(Fault::Unknown);
                }
                operators::negate_in(&value, &self.now.catalog().dialect)?
            }
            Node::Binary(Operator::And, nodes) => {
                Value::Bool(self.truth(&mut nodes[0], "&&")? && self.truth(&mut nodes[1], "&&")?)
            }
            Node::Binary(Operator::Or, nodes) => {
                Value::Bool(self.truth(&mut nodes[0], "||")? || self.truth(&mut nodes[1], "||")?)
            }
            Node::Binary(operator, nodes) => {
                let left = self.plain(&mut nodes[0])?;
                let right = self.plain(&mut nodes[1])?;
                self.apply(*operator, &left, &right)?
            }
        };
        Ok(value.into())
    }

    /// Any operator but `&&` and `||`, on plain values.
    #[inline]
    pub fn apply(&mut self, operator: Operator, left: &Value, right: &Value) -> Result<Value, Fault> {
        self.require_known(left, right)?;
        operators::apply(operator, left, right, &self.now.catalog().dialect)
    }

    /// An object of unknown content might stand for a string or a number, so comparing it to one is unknown.
    #[inline]
    fn require_known(&mut self, left: &Value, right: &Value) -> Result<(), Fault> {
        match (left, right) {
            (Value::Object(a), Value::Object(b)) if a != b && self.now.catalog().dialect.lacks_identity => {
                Err(Fault::Unknown)
            }
            (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) => Ok(()),
            (Value::Object(id), _) | (_, Value::Object(id)) if self.reader().object(*id)?.is_none() => {
                Err(Fault::Unknown)
            }
            _ => Ok(()),
        }
    }

    /// The variable that a name means in the frame, and whether the name is a field of that variable.
    pub fn bind(&mut self, name: &mut VisibleName) -> Result<Option<(VariableId, bool)>, Fault> {
        let catalog = self.now.catalog();
        let Some(view) = self.now.frame(self.at.thread, self.at.depth) else {
            return Ok(nearest_global(name, "", catalog).map(|global| (global, false)));
        };
        let field = name.name.clone();
        let binding = name.binding_in(view.frame, catalog);
        let fresh =
            binding.others.iter().copied().rfind(|&other| is_fresh(&view, other, self.now.last_gap()));
        if let Some(local) = fresh.or(binding.in_scope) {
            return Ok(Some((local, false)));
        }
        if let Some(receiver) = binding.receiver
            && let &Value::Object(id) = &view.local(receiver).value
        {
            let mut reader = Reader::new(self.now, self.reads);
            if reader.field(id, &field)?.is_some()
                || (binding.global.is_none() && reader.object(id)?.is_none())
            {
                return Ok(Some((receiver, true)));
            }
        }
        Ok(binding.global.map(|global| (global, false)))
    }

    fn visible(&mut self, name: &mut VisibleName) -> Result<Found, Fault> {
        let Some((variable, is_receiver)) = self.bind(name)? else {
            return Err(Fault::Unbound(name.name.clone()));
        };
        let at = self.at;
        let is_new_call = self.is_past && {
            let called = |replay: &Replay| replay.frame(at.thread, at.depth).map(|view| view.frame.called);
            called(self.now) != called(self.reader().replay)
        };
        let found = self.read(
            variable,
            ThreadDepth { depth: if is_new_call { 0 } else { at.depth }, ..at },
            &name.name,
        )?;
        if is_receiver { self.field(found.value, &name.name) } else { Ok(found) }
    }

    #[inline]
    fn read(&mut self, variable: VariableId, at: ThreadDepth, name: &ArcStr) -> Result<Found, Fault> {
        let replay = self.reader().replay;
        let cell = match replay.catalog().variables().get(variable.index()).map(|declared| &declared.owner) {
            Some(Owner::Global(_)) => Some(replay.global(variable)),
            _ => replay.frame(at.thread, at.depth).map(|view| view.local(variable)),
        };
        match cell {
            Some(cell) if !cell.value.is_absent() => Ok(cell.clone().into()),
            Some(_) => Err(Fault::Unassigned(name.clone())),
            None => Err(Fault::NotRunning(name.clone())),
        }
    }

    fn signal(&mut self, signal: &mut SignalRoot) -> Result<Found, Fault> {
        let depth = match self.now.catalog()[signal.root.variable].owner {
            Owner::Local(function) => signal.innermost_call(function, self.reader().replay),
            Owner::Global(_) => 0,
        };
        self.read(signal.root.variable, ThreadDepth { thread: signal.root.thread, depth }, &signal.name)
    }

    pub fn field(&mut self, parent: Value, name: &ArcStr) -> Result<Found, Fault> {
        let mut reader = self.reader();
        if let Value::Object(id) = parent
            && let Some(cell) = reader.field(id, name)?
        {
            return Ok(cell.into());
        }
        match reader.plain(parent.clone())? {
            plain if name == "length" => self.length(&plain).map(Found::from),
            Value::Object(id) if reader.object(id)?.is_none() => Err(Fault::Unknown),
            Value::Unknown => Err(Fault::Unknown),
            Value::Object(id) if parent != Value::Object(id) => {
                reader.field(id, name)?.map(Found::from).ok_or_else(|| Fault::NoField(name.clone()))
            }
            Value::Null => Err(Fault::Operand(".", "null")),
            _ => Err(Fault::NoField(name.clone())),
        }
    }

    pub fn index(&mut self, parent: &Value, key: Value) -> Result<Found, Fault> {
        let mut reader = self.reader();
        let plain_key = reader.plain(key.clone())?;
        // A map may have the very object as a key, whatever is in it.
        let is_map = matches!(reader.outline(parent)?, Some((_, Shape::Map, _)));
        if plain_key == Value::Unknown || (!is_map && reader.is_unknown(&plain_key)?) {
            return Err(Fault::Unknown);
        }
        let position = |length: usize| {
            let index = match plain_key {
                Value::Double(index) if index.fract() == 0.0 => index as i64,
                _ => operators::as_long(&plain_key).ok_or(Fault::Operands(
                    "[]",
                    kind_of(parent),
                    kind_of(&plain_key),
                ))?,
            };
            usize::try_from(index)
                .ok()
                .filter(|&position| position < length)
                .ok_or(Fault::BadIndex(index, length))
        };
        let id = match parent {
            Value::Object(id) => *id,
            Value::Text(text) => {
                return character(text, position, &reader.replay.catalog().dialect).map(Found::from);
            }
            Value::Unknown => return Err(Fault::Unknown),
            other => return Err(Fault::Operand("[]", kind_of(other))),
        };
        let (_, shape, size) = reader.outline(parent)?.ok_or(Fault::Unknown)?;
        let cell = match shape {
            // A key is then a field's name, which the language may match in any case.
            Shape::OpenRecord if let Value::Text(name) = &plain_key => reader.field(id, name)?,
            Shape::Map | Shape::OpenRecord => match reader.entry(id, &key)? {
                None if plain_key != key => reader.entry(id, &plain_key)?,
                exact => exact,
            },
            Shape::Set => reader.children(parent, position(size)?, 1)?.pop().map(|child| child.cell),
            Shape::List => reader.cell(id, position(size)?)?,
            _ => return Err(Fault::Operand("[]", kind_of(parent))),
        };
        match cell {
            Some(cell) => Ok(cell.into()),
            None if reader.is_unknown(&plain_key)? || reader.has_unknown_key(id)? => Err(Fault::Unknown),
            None => Err(Fault::NoKey(plain_key)),
        }
    }

    /// Runs `read` with values as they were at the step before.
    pub fn old<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Fault>) -> Result<T, Fault> {
        if self.is_past {
            return Err(Fault::Operand("old", "`old` or `changed`"));
        }
        let back = u64::from(self.now.is_at_step());
        let step = self.now.step().and_then(|step| step.0.checked_sub(back));
        let step = Step(step.ok_or(Fault::Operand("old", "the first step"))?);
        self.past.take_if(|past| past.trace().end() < self.now.moment());
        self.past.get_or_insert_with(|| Box::new(Replay::new(self.now.trace().clone()))).seek_step(step)?;
        self.is_past = true;
        let result = read(self);
        self.is_past = false;
        result
    }
}

impl SignalRoot {
    /// The depth of the function's innermost call, or 0. Frames from before the last search are not
    /// searched again, so a deep stack costs nothing at each step.
    #[inline]
    pub(crate) fn innermost_call(&mut self, function: FunctionId, replay: &Replay) -> usize {
        let frames = replay.thread(self.root.thread).map_or(&[][..], |thread| &thread.frames);
        let (when, then) = if self.searched.0 <= replay.moment() { self.searched } else { (Moment(0), 0) };
        let found = (1..=frames.len()).rev().find_map(|depth| match &frames[depth - 1] {
            frame if frame.function == function => Some(depth),
            frame if frame.called <= when && then <= depth => Some(then),
            _ => None,
        });
        self.searched = (replay.moment(), found.unwrap_or(0));
        self.searched.1
    }
}

impl VisibleName {
    #[inline(always)]
    pub(crate) fn binding_in(&mut self, frame: &Frame, catalog: &Catalog) -> &NameBinding {
        let key = (frame.function, frame.scope(catalog));
        let slot = key.1.map_or(key.0.index(), ScopeId::index) % self.recent.len();
        let position = match self.recent[slot] {
            Some((recent, position)) if recent == key => position,
            _ => self.look_up(key, slot, catalog),
        };
        &self.bindings[position]
    }

    fn look_up(&mut self, key: LexicalContext, slot: usize, catalog: &Catalog) -> usize {
        let index = self.binding_indices.get(&key).copied().unwrap_or_else(|| {
            self.bindings.push(binding(self, key, catalog));
            self.binding_indices.insert(key, self.bindings.len() - 1);
            self.bindings.len() - 1
        });
        self.recent[slot] = Some((key, index));
        index
    }
}

pub(crate) fn binding(
    name: &VisibleName,
    (function, scope): LexicalContext,
    catalog: &Catalog,
) -> NameBinding {
    let in_chain =
        |among: &[VariableId]| catalog.chain(scope).map(|link| link.variable).find(|id| among.contains(id));
    let own: Vec<VariableId> =
        name.candidates.iter().copied().filter(|&id| catalog[id].owner == Owner::Local(function)).collect();
    let in_scope = if own.is_empty() { None } else { in_chain(&own) };
    let chained: Vec<VariableId> = match own.len() {
        0 | 1 => Vec::from_iter(in_scope),
        _ => catalog.chain(scope).map(|link| link.variable).filter(|id| own.contains(id)).collect(),
    };
    NameBinding {
        in_scope,
        others: own.into_iter().filter(|id| !chained.contains(id)).collect(),
        receiver: name.receivers.iter().copied().find(|&id| catalog[id].owner == Owner::Local(function)),
        global: nearest_global(name, &catalog[function].namespace, catalog),
    }
}

fn nearest_global(name: &VisibleName, inner: &str, catalog: &Catalog) -> Option<VariableId> {
    let distance = |id: VariableId| match &catalog[id].owner {
        Owner::Global(namespace) => Some((nearness(namespace, inner)?, id)),
        Owner::Local(_) => None,
    };
    let nearest = name.candidates.iter().filter_map(|&id| distance(id)).min().map(|(_, id)| id);
    nearest.or_else(|| name.inherited.as_ref()?.0(inner))
}

fn character(
    text: &str,
    index: impl Fn(usize) -> Result<usize, Fault>,
    dialect: &wavestep_model::Dialect,
) -> Result<Value, Fault> {
    let codes: Vec<u32> = if dialect.text_is_utf16 {
        text.encode_utf16().map(u32::from).collect()
    } else {
        text.chars().map(u32::from).collect()
    };
    let code = codes[index(codes.len())?];
    Ok(match char::from_u32(code) {
        Some(character) if !dialect.has_characters => Value::Text(character.to_string().into()),
        _ => Value::Char(code),
    })
}
