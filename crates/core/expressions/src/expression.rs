//! An expression over recorded state: a condition, a path, a signal.

use std::sync::Arc;

use wavestep_model::text::suggesting;
use wavestep_model::{Catalog, MAIN_THREAD, Owner, Value, VariableId};
use wavestep_trace::Replay;

use crate::evaluate::{Evaluator, Found};
use crate::quick::{Quick, QuickEvaluator};
use crate::{Fault, Key, Names, Node, Reads, Root, Semantics, ThreadDepth, parse, semantics_of};

#[derive(Clone)]
pub struct Expression {
    text: String,
    pub(crate) node: Node,
    /// The declarations that its names were looked up in.
    catalog: Arc<Catalog>,
    /// A second cursor, a step behind, if it uses `old` or `changed`.
    past: Option<Box<Replay>>,
    semantics: Option<Arc<dyn Semantics>>,
}

/// What a condition comes to at one step.
#[derive(Debug)]
pub enum Verdict {
    True,
    /// Also where a name is not in scope, an index is out of range, or the program would throw.
    False,
    /// The recording does not tell, for this reason.
    Unknown(Box<Fault>),
}

impl Expression {
    /// `replay` supplies the names of threads, for a name such as `worker/main.i`.
    pub fn parse(text: &str, names: &Names, replay: &Replay) -> Result<Self, Fault> {
        let node = parse::expression(text, names, replay)?;
        let semantics = semantics_of(replay.trace()).cloned();
        Ok(Self { semantics, ..Self::of_node(node, text.trim().into(), names.catalog()) })
    }

    /// As [`Expression::parse`], but with nothing that the recording's language adds.
    pub fn parse_common(text: &str, names: &Names, replay: &Replay) -> Result<Self, Fault> {
        let node = parse::expression_in(text, names, replay, None)?;
        Ok(Self::of_node(node, text.trim().into(), names.catalog()))
    }

    fn of_node(node: Node, text: String, catalog: &Arc<Catalog>) -> Self {
        Self { text, node, catalog: Arc::clone(catalog), past: None, semantics: None }
    }

    /// One variable over time.
    pub fn of_root(root: Root, text: String, names: &Names) -> Self {
        Self::of_node(Node::signal(root, names), text, names.catalog())
    }

    /// One object, wherever it is held.
    pub fn of_object(object: wavestep_model::ObjectId, text: String, names: &Names) -> Self {
        Self::of_node(Node::Literal(Value::Object(object)), text, names.catalog())
    }

    /// A field, element or entry of this one. `text` is the whole new path.
    pub fn child(&self, key: &Key, text: String) -> Self {
        let index = |value| Node::Index(Box::new([self.node.clone(), Node::Literal(value)]));
        let node = match key {
            Key::Field(name) => Node::Field(Box::new(self.node.clone()), name.clone()),
            Key::Index(position) => index(Value::Long(*position as i64)),
            Key::Entry(key) => index(key.clone()),
        };
        Self { semantics: self.semantics.clone(), ..Self::of_node(node, text, &self.catalog) }
    }

    /// Makes a name stand for a value.
    pub fn define(&mut self, name: &str, value: &Value) {
        self.node.visit(&mut |node| {
            if matches!(node, Node::Visible(found) if found.name == name) {
                *node = Node::Literal(value.clone());
            }
        });
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Looks its names up again if more has been declared since. Not for one that has been pinned.
    pub fn refresh(&mut self, names: &Names, replay: &Replay) -> Result<(), Fault> {
        if !names.is_current(&self.catalog) {
            *self = Self::parse(&self.text, names, replay)?;
        }
        Ok(())
    }

    /// Its value as a frame sees it. What it reads is added to `reads`.
    #[inline]
    pub fn evaluate(
        &mut self,
        replay: &mut Replay,
        at: ThreadDepth,
        reads: &mut Reads,
    ) -> Result<Found, Fault> {
        let mut evaluator = Evaluator::new(replay, &mut self.past, at, reads, self.semantics.as_deref());
        evaluator.evaluate(&mut self.node)
    }

    /// What it comes to as a condition.
    #[inline]
    pub fn test(
        &mut self,
        replay: &mut Replay,
        at: ThreadDepth,
        reads: &mut Reads,
    ) -> wavestep_trace::Result<Verdict> {
        match self.quickly(replay, at, reads) {
            Quick::HARD => self.test_slowly(replay, at, reads),
            quick if quick == Quick::truth(true) => Ok(Verdict::True),
            quick if quick.needs_truthiness() && self.semantics.is_some() => {
                self.test_slowly(replay, at, reads)
            }
            _ => Ok(Verdict::False),
        }
    }

    #[inline(never)]
    fn test_slowly(
        &mut self,
        replay: &mut Replay,
        at: ThreadDepth,
        reads: &mut Reads,
    ) -> wavestep_trace::Result<Verdict> {
        let semantics = self.semantics.as_deref();
        let mut evaluator = Evaluator::new(replay, &mut self.past, at, reads, semantics);
        evaluator.is_condition = true;
        let value = match semantics {
            Some(semantics) => semantics.test(&mut self.node, &mut evaluator),
            None => evaluator.plain(&mut self.node),
        };
        Ok(match value {
            Ok(Value::Bool(true)) => Verdict::True,
            Ok(Value::Unknown) => Verdict::Unknown(Box::new(Fault::Unknown)),
            Err(Fault::Trace(error)) => return Err(*error),
            Err(fault) if fault.is_unknown() => Verdict::Unknown(Box::new(fault)),
            _ => Verdict::False,
        })
    }

    /// Whether it is known to be true.
    #[inline]
    pub fn holds(
        &mut self,
        replay: &mut Replay,
        at: ThreadDepth,
        reads: &mut Reads,
    ) -> wavestep_trace::Result<bool> {
        Ok(matches!(self.test(replay, at, reads)?, Verdict::True))
    }

    /// What it stands for, as a condition.
    fn plain(&mut self, replay: &mut Replay, at: ThreadDepth, reads: &mut Reads) -> Result<Value, Fault> {
        let mut evaluator = Evaluator::new(replay, &mut self.past, at, reads, self.semantics.as_deref());
        evaluator.is_condition = true;
        evaluator.plain(&mut self.node)
    }

    /// What to tell the user once, if it is used as a condition.
    pub fn caveat(&mut self) -> Option<&'static str> {
        let semantics = self.semantics.as_deref()?;
        let mut found = None;
        self.node.visit(&mut |node| found = found.or_else(|| semantics.caveat(node)));
        found
    }

    /// Its plain value if that is easy to find, and otherwise [`Quick::HARD`] with `reads` as it was.
    #[inline(always)]
    pub(crate) fn quickly(&mut self, replay: &mut Replay, at: ThreadDepth, reads: &mut Reads) -> Quick {
        let objects = reads.objects.len();
        let cells = reads.cells.len();
        let quick = QuickEvaluator::new(replay, at, reads).plain(&mut self.node);
        if quick == Quick::HARD {
            reads.objects.truncate(objects);
            reads.cells.truncate(cells);
        } else {
            debug_assert_eq!(self.plain(replay, at, &mut Reads::default()).ok(), quick.value());
        }
        quick
    }

    /// Its variable and the fixed steps from that, if it is no more than those.
    pub fn as_path(&self) -> Option<(Root, Vec<Key>)> {
        let mut node = &self.node;
        let mut keys = Vec::new();
        loop {
            let (parent, key) = match node {
                Node::Signal(signal) => return Some((signal.root, keys.into_iter().rev().collect())),
                Node::Field(parent, name) => (&**parent, Key::Field(name.clone())),
                Node::Index(nodes) if let [parent, Node::Literal(key)] = &**nodes => {
                    (parent, Key::Entry(key.clone()))
                }
                _ => return None,
            };
            keys.push(key);
            node = parent;
        }
    }

    /// The signals that it starts from, in order.
    pub fn roots(&mut self) -> Vec<Root> {
        let mut roots = Vec::new();
        self.node.visit(&mut |node| {
            roots.extend(if let Node::Signal(signal) = node { Some(signal.root) } else { None })
        });
        roots
    }

    /// Every variable that it could read.
    pub fn variables(&mut self) -> Vec<VariableId> {
        let mut variables: Vec<VariableId> = self.roots().iter().map(|root| root.variable).collect();
        self.node.visit(&mut |node| {
            if let Node::Visible(name) = node {
                variables.extend(name.candidates.iter().chain(&name.receivers));
            }
        });
        variables
    }

    /// Whether it can differ between two steps at which all its variables and objects are the same.
    pub fn looks_back(&mut self) -> bool {
        let mut found = false;
        self.node.visit(&mut |node| found |= matches!(node, Node::Old(_) | Node::Changed(_)));
        found
    }

    /// Whether it has a call that is not built in.
    pub fn has_calls(&mut self) -> bool {
        let mut found = false;
        self.node.visit(&mut |node| found |= matches!(node, Node::Call(call) if call.builtin.is_none()));
        found
    }

    /// Refuses what could never be a match: a call that cannot be worked out, and, unless more may be
    /// declared later, a name or a field that occurs nowhere.
    pub fn check(&mut self, names: &Names, may_grow: bool) -> Result<(), Fault> {
        check(&mut self.node, names, self.semantics.as_deref(), may_grow)
    }

    /// Ties each name to one variable, so that it means the same at every step: the one that the frame
    /// sees, or else the only one that the name could mean.
    pub fn pin(&mut self, names: &Names, replay: &mut Replay, at: Option<ThreadDepth>) -> Result<(), Fault> {
        self.check(names, false)?;
        pin(&mut self.node, names, replay, at)
    }
}

fn check(
    node: &mut Node,
    names: &Names,
    semantics: Option<&dyn Semantics>,
    may_grow: bool,
) -> Result<(), Fault> {
    let can_call = |name: &str| semantics.is_some_and(|semantics| semantics.can_call(name, names.catalog()));
    match node {
        Node::Call(call) if call.builtin.is_none() && !can_call(&call.name) => {
            Err(Fault::NeedsProgram(call.name.clone()))
        }
        Node::Either(nodes) => check(&mut nodes[1], names, semantics, may_grow),
        Node::Visible(name) if !may_grow && name.candidates.is_empty() && name.receivers.is_empty() => {
            let is_function =
                names.catalog().functions().iter().any(|function| name.dotted.contains(&function.name));
            Err(Fault::Name(names.never_occurs(if is_function { &name.dotted } else { &name.name })))
        }
        Node::Field(parent, field) if !may_grow => {
            check(parent, names, semantics, may_grow)?;
            let types = names.catalog().types();
            let fields = || types.iter().flat_map(|declared| &declared.fields).map(String::as_str);
            let may_occur = field == "length"
                || types.iter().any(|declared| declared.shape == wavestep_model::Shape::OpenRecord)
                || fields().any(|known| names.fold(known) == names.fold(field));
            if may_occur {
                return Ok(());
            }
            Err(Fault::Name(suggesting(format!("no object has a field named `{field}`"), field, fields())))
        }
        _ => node.operands().iter_mut().try_for_each(|operand| check(operand, names, semantics, may_grow)),
    }
}

fn pin(node: &mut Node, names: &Names, replay: &mut Replay, at: Option<ThreadDepth>) -> Result<(), Fault> {
    match node {
        Node::Either(nodes) => {
            let mut start = &mut nodes[0];
            while let Node::Field(parent, _) = start {
                start = parent;
            }
            let occurs = matches!(start, Node::Visible(name) if !name.candidates.is_empty());
            let is_first =
                seen(start, names, replay, at)?.is_some() || (occurs && matches!(nodes[1], Node::Literal(_)));
            *node = nodes[usize::from(!is_first)].clone();
            pin(node, names, replay, at)
        }
        Node::Visible(name) => {
            let name = name.name.clone();
            let thread = at.map_or(MAIN_THREAD, |at| at.thread);
            *node = match seen(node, names, replay, at)? {
                Some(pinned) => pinned,
                None => Node::signal(only(names, &name, &names.matching("", &name, ""), thread)?, names),
            };
            Ok(())
        }
        _ => node.operands().iter_mut().try_for_each(|operand| pin(operand, names, replay, at)),
    }
}

/// The signal for the variable or field that a frame sees under a name.
fn seen(
    node: &mut Node,
    names: &Names,
    replay: &mut Replay,
    at: Option<ThreadDepth>,
) -> Result<Option<Node>, Fault> {
    let (Node::Visible(name), Some(at)) = (node, at) else { return Ok(None) };
    let mut reads = Reads::default();
    let mut past = None;
    let mut evaluator = Evaluator::new(replay, &mut past, at, &mut reads, None);
    let Some((variable, is_receiver)) = evaluator.bind(name)? else { return Ok(None) };
    let signal = Node::signal(root(names, variable, at.thread), names);
    Ok(Some(if is_receiver { Node::Field(Box::new(signal), name.name.clone()) } else { signal }))
}

fn root(names: &Names, variable: VariableId, thread: wavestep_model::ThreadId) -> Root {
    let is_global = matches!(names.catalog()[variable].owner, Owner::Global(_));
    Root { thread: if is_global { MAIN_THREAD } else { thread }, variable }
}

/// The one variable that a name means, or a message that lists the choices.
pub(crate) fn only(
    names: &Names,
    name: &str,
    variables: &[VariableId],
    thread: wavestep_model::ThreadId,
) -> Result<Root, Fault> {
    let catalog = names.catalog();
    let is_library =
        |id: &VariableId| matches!(catalog[*id].owner, Owner::Local(function) if catalog[function].library);
    let own: Vec<VariableId> = variables.iter().copied().filter(|id| !is_library(id)).collect();
    match if own.is_empty() { variables } else { &own } {
        [] => Err(Fault::Name(names.never_occurs(name))),
        &[variable] => Ok(root(names, variable, thread)),
        several => {
            let choices: Vec<String> =
                several.iter().take(6).map(|&id| format!("`{}`", names.whole(id))).collect();
            Err(Fault::Name(format!("`{name}` could mean {}; say which", choices.join(" or "))))
        }
    }
}
