//! An expression over recorded state: a condition, a path, a signal.

use std::sync::Arc;

use wavestep_model::text::suggesting;
use wavestep_model::{
    ArcStr, Catalog, FunctionId, MAIN_THREAD, Moment, Owner, ScopeId, SiteId, Value, VariableId,
};
use wavestep_trace::Replay;

use crate::builtins::Builtin;
use crate::evaluate::{Evaluator, Found};
use crate::operators::Operator;
use crate::quick::{Quick, QuickEvaluator};
use crate::{Fault, Key, Names, Reads, Root, ThreadDepth, parse};

#[derive(Clone)]
pub struct Expression {
    text: String,
    pub(crate) node: Node,
    /// The declarations that its names were looked up in.
    catalog: Arc<Catalog>,
    /// A second cursor, a step behind, if it uses `old` or `changed`.
    past: Option<Box<Replay>>,
}

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Literal(Value),
    /// Whatever variable of this name the frame sees.
    Visible(Box<VisibleName>),
    Signal(SignalRoot),
    /// The second, where the first starts with a name that is not visible.
    Either(Box<[Node; 2]>),
    Field(Box<Node>, ArcStr),
    Index(Box<[Node; 2]>),
    Not(Box<Node>),
    Negate(Box<Node>),
    Binary(Operator, Box<[Node; 2]>),
    Choice(Box<[Node; 3]>),
    Builtin(Builtin, Vec<Node>),
    /// A call that only the program can answer, with its receiver, which may be absent, and its arguments.
    Foreign(ArcStr, Vec<Node>),
    Old(Box<Node>),
    Changed(Box<Node>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct VisibleName {
    pub name: ArcStr,
    /// With the fields that follow it, as it was typed.
    pub dotted: String,
    /// Every variable of this name.
    pub candidates: Vec<VariableId>,
    /// Every variable such as `this`, if some type has a field of this name.
    pub receivers: Vec<VariableId>,
    /// What the name is bound to in each context seen so far, each context's index in that list, and a cache of the latest few.
    pub bindings: Vec<NameBinding>,
    pub binding_indices: rustc_hash::FxHashMap<LexicalContext, usize>,
    pub recent: [Option<(LexicalContext, usize)>; 8],
    /// The slot of the local that it means as a step begins, for the latest few sites.
    pub recent_slots: [Option<(SiteId, u32)>; 16],
}

pub(crate) type LexicalContext = (FunctionId, Option<ScopeId>);

#[derive(Clone, Debug, Default)]
pub(crate) struct NameBinding {
    pub in_scope: Option<VariableId>,
    /// The function's other variables of this name, which count once the statement declares them.
    pub others: Vec<VariableId>,
    pub receiver: Option<VariableId>,
    pub global: Option<VariableId>,
}

#[derive(Clone, Debug)]
pub(crate) struct SignalRoot {
    pub root: Root,
    pub name: ArcStr,
    /// When the stack was last searched for its function, and the depth found or 0.
    pub searched: (Moment, usize),
}

impl Node {
    pub fn signal(root: Root, names: &Names) -> Self {
        Self::Signal(SignalRoot { root, name: names.whole(root.variable).into(), searched: (Moment(0), 0) })
    }

    pub fn operands(&mut self) -> &mut [Node] {
        match self {
            Self::Literal(_) | Self::Visible(_) | Self::Signal(_) | Self::Foreign(..) => &mut [],
            Self::Field(node, _)
            | Self::Not(node)
            | Self::Negate(node)
            | Self::Old(node)
            | Self::Changed(node) => std::slice::from_mut(node),
            Self::Either(nodes) | Self::Index(nodes) | Self::Binary(_, nodes) => &mut **nodes,
            Self::Choice(nodes) => &mut **nodes,
            Self::Builtin(_, nodes) => nodes,
        }
    }

    fn visit(&mut self, visit: &mut impl FnMut(&mut Node)) {
        visit(self);
        self.operands().iter_mut().for_each(|operand| operand.visit(visit));
    }
}

impl Expression {
    /// `replay` supplies the names of threads, for a name such as `worker/main.i`.
    pub fn parse(text: &str, names: &Names, replay: &Replay) -> Result<Self, Fault> {
        let node = parse::expression(text, names, replay)?;
        Ok(Self { text: text.trim().into(), node, catalog: Arc::clone(names.catalog()), past: None })
    }

    /// One variable over time.
    pub fn of_root(root: Root, text: String, names: &Names) -> Self {
        Self { text, node: Node::signal(root, names), catalog: Arc::clone(names.catalog()), past: None }
    }

    /// One object, wherever it is held.
    pub fn of_object(object: wavestep_model::ObjectId, text: String, names: &Names) -> Self {
        let node = Node::Literal(Value::Object(object));
        Self { text, node, catalog: Arc::clone(names.catalog()), past: None }
    }

    /// A field, element or entry of this one. `text` is the whole new path.
    pub fn child(&self, key: &Key, text: String) -> Self {
        let index = |value| Node::Index(Box::new([self.node.clone(), Node::Literal(value)]));
        let node = match key {
            Key::Field(name) => Node::Field(Box::new(self.node.clone()), name.clone()),
            Key::Index(position) => index(Value::Long(*position as i64)),
            Key::Entry(key) => index(key.clone()),
        };
        Self { text, node, catalog: Arc::clone(&self.catalog), past: None }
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
        Evaluator { now: replay, past: &mut self.past, is_past: false, at, reads }.evaluate(&mut self.node)
    }

    /// Whether it is true. An unbound name, a bad index or any other fault is no match.
    #[inline]
    pub fn holds(
        &mut self,
        replay: &mut Replay,
        at: ThreadDepth,
        reads: &mut Reads,
    ) -> wavestep_trace::Result<bool> {
        match self.quickly(replay, at, reads) {
            Quick::HARD => Ok(self.plain(replay, at, reads)? == Some(Value::Bool(true))),
            quick => Ok(quick == Quick::truth(true)),
        }
    }

    /// What it stands for, or none at a fault.
    #[inline(never)]
    fn plain(
        &mut self,
        replay: &mut Replay,
        at: ThreadDepth,
        reads: &mut Reads,
    ) -> wavestep_trace::Result<Option<Value>> {
        let mut evaluator = Evaluator { now: replay, past: &mut self.past, is_past: false, at, reads };
        Fault::tolerate(evaluator.plain(&mut self.node))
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
            debug_assert_eq!(self.plain(replay, at, &mut Reads::default()).ok(), Some(quick.value()));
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

    /// Refuses what could never be a match: a call of the program's code, and, unless more may be
    /// declared later, a name or a field that occurs nowhere.
    pub fn check(&mut self, names: &Names, may_grow: bool) -> Result<(), Fault> {
        check(&mut self.node, names, may_grow)
    }

    /// Ties each name to one variable, so that it means the same at every step: the one that the frame
    /// sees, or else the only one that the name could mean.
    pub fn pin(&mut self, names: &Names, replay: &mut Replay, at: Option<ThreadDepth>) -> Result<(), Fault> {
        self.check(names, false)?;
        pin(&mut self.node, names, replay, at)
    }
}

fn check(node: &mut Node, names: &Names, may_grow: bool) -> Result<(), Fault> {
    match node {
        Node::Foreign(name, _) => Err(Fault::NeedsProgram(name.clone())),
        Node::Either(nodes) => check(&mut nodes[1], names, may_grow),
        Node::Visible(name) if !may_grow && name.candidates.is_empty() && name.receivers.is_empty() => {
            let is_function =
                names.catalog().functions().iter().any(|function| name.dotted.contains(&function.name));
            Err(Fault::Name(names.never_occurs(if is_function { &name.dotted } else { &name.name })))
        }
        Node::Field(parent, field) if !may_grow => {
            check(parent, names, may_grow)?;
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
        _ => node.operands().iter_mut().try_for_each(|operand| check(operand, names, may_grow)),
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
    let mut evaluator = Evaluator { now: replay, past: &mut None, is_past: false, at, reads: &mut reads };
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
