//! What a debugger's expression means in Apex, at any step, from the recording alone.
//!
//! `parse` reads Apex's own forms, and `prepare` marks what a search must not work out in the common way. `direct`
//! answers what is plain from the recorded values. The rest is compiled with the program, which `rebuilt` makes again
//! from the recorded sources, and is run by the VM on recorded state. For explanations, `effects` and `stored` tell how
//! values flow through the library and the database.

mod context;
mod direct;
mod effects;
mod loops;
mod natives;
mod operators;
mod org;
mod outline;
mod parse;
mod prepare;
mod rebuilt;
mod statics;
mod stored;
mod values;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use wavestep_dataflow::Dataflow;
use wavestep_expressions::{Evaluator, Fault, Formula, Found, Node, Parser, Reader, Semantics};
use wavestep_model::{ArcStr, Catalog, ObjectId, Shape, TypeId, Value, VariableId};
use wavestep_trace::Header;
use wavestep_vm::dataflow::{NativeFlows, Recompile, VmDataflow};
use wavestep_vm::rerun::{Interpreter, SMALL_BUDGET};

pub use self::context::{WithContext, declare_answer_types};
use self::direct::{Direct, Miss};
use self::outline::Outline;
use self::rebuilt::RebuiltApex;

pub struct ApexSemantics {
    outline: OnceLock<Outline>,
    program: Arc<LazyProgram>,
    dataflow: Arc<VmDataflow>,
    members: RwLock<HashMap<TypeId, Vec<Member>>>,
}

/// It is compiled when a question first needs it.
struct LazyProgram {
    context: String,
    stops_only: bool,
    compiled: OnceLock<Result<(Arc<RebuiltApex>, Interpreter), String>>,
}

impl LazyProgram {
    fn get(&self, catalog: &Catalog) -> Result<&(Arc<RebuiltApex>, Interpreter), Fault> {
        let build = || {
            let rebuilt = Arc::new(RebuiltApex::new(&self.context, self.stops_only, catalog)?);
            Ok((rebuilt.clone(), Interpreter::new(rebuilt)))
        };
        let unusable =
            |why: &String| Fault::Declined(format!("the recording's program cannot be run again: {why}"));
        self.compiled.get_or_init(build).as_ref().map_err(unusable)
    }
}

impl Recompile for LazyProgram {
    fn recompiled(&self, catalog: &Catalog) -> Option<(&Interpreter, &dyn NativeFlows)> {
        let (rebuilt, interpreter) = self.get(catalog).ok()?;
        Some((interpreter, &rebuilt.effects))
    }
}

/// A method with no arguments or a property, and the cell that it gives if that is all that it does.
struct Member {
    name: ArcStr,
    is_property: bool,
    cell: Option<usize>,
}

impl ApexSemantics {
    pub fn new(header: &Header) -> Self {
        let program = Arc::new(LazyProgram {
            context: header.context.clone(),
            stops_only: header.stops_only,
            compiled: OnceLock::new(),
        });
        let dataflow = Arc::new(VmDataflow::new(program.clone()));
        Self { outline: OnceLock::new(), program, dataflow, members: RwLock::default() }
    }

    fn outline(&self, catalog: &Catalog) -> &Outline {
        self.outline.get_or_init(|| Outline::of(catalog))
    }

    fn interpreter(&self, catalog: &Catalog) -> Result<&Interpreter, Fault> {
        self.program.get(catalog).map(|(_, interpreter)| interpreter)
    }

    /// The cell that a method with no arguments, or a property, does no more than give.
    fn returned_cell(
        &self,
        type_id: TypeId,
        name: &str,
        is_property: bool,
        catalog: &Catalog,
    ) -> Option<usize> {
        if catalog[type_id].shape != Shape::Record {
            return None;
        }
        let is_it = |member: &&Member| member.name == name && member.is_property == is_property;
        let members = self.members.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(member) = members.get(&type_id).and_then(|members| members.iter().find(is_it)) {
            return member.cell;
        }
        drop(members);
        let cell = self.program.get(catalog).ok()?.0.returned_cell(&catalog[type_id], name, is_property);
        let mut members = self.members.write().unwrap_or_else(PoisonError::into_inner);
        members.entry(type_id).or_default().push(Member { name: name.into(), is_property, cell });
        cell
    }

    /// A member of an object, as a view works it out unasked.
    fn peek(&self, object: ObjectId, member: &str, reader: &mut Reader) -> Result<Value, Fault> {
        let interpreter = self.interpreter(reader.replay.catalog())?;
        interpreter.member(Value::Object(object), member, SMALL_BUDGET, reader)
    }

    /// The text that a method gives, if the project's own code overrides it for this object.
    fn own_text(
        &self,
        object: ObjectId,
        method: &str,
        reader: &mut Reader,
    ) -> wavestep_trace::Result<Option<String>> {
        let Some((type_id, Shape::Record, _)) = reader.outline(&Value::Object(object))? else {
            return Ok(None);
        };
        let catalog = reader.replay.catalog();
        if !self.outline(catalog).has_own_method(&catalog[type_id], method) {
            return Ok(None);
        }
        Ok(match Fault::tolerate(self.peek(object, &format!("{method}()"), reader))? {
            Some(Value::Text(text)) => Some(text.to_string()),
            _ => None,
        })
    }
}

/// Whether it is a signal's variable with only fields and indexes after it.
fn is_signal_path(node: &Node) -> bool {
    match node {
        Node::Signal(_) => true,
        Node::Field(parent, _) => is_signal_path(parent),
        Node::Index(nodes) => matches!(nodes[1], Node::Literal(_)) && is_signal_path(&nodes[0]),
        _ => false,
    }
}

impl Semantics for ApexSemantics {
    fn parse(&self, parser: &mut Parser) -> Result<Node, Fault> {
        parse::expression(parser)
    }

    fn parse_infix(&self, parser: &mut Parser, left: &mut Node, loosest: u8) -> Result<bool, Fault> {
        parse::infix(parser, left, loosest)
    }

    fn parse_unary(&self, parser: &mut Parser) -> Result<Option<Node>, Fault> {
        parse::unary(parser, self.outline(parser.names.catalog()))
    }

    fn parse_operand(&self, parser: &mut Parser) -> Result<Option<Node>, Fault> {
        parse::operand(parser)
    }

    fn prepare(&self, node: &mut Node, catalog: &Arc<Catalog>) {
        prepare::prepare(node, self.outline(catalog), catalog);
    }

    fn evaluate(&self, node: &mut Node, evaluator: &mut Evaluator) -> Result<Found, Fault> {
        // A waveform draws what is stored, and has no value where nothing is.
        if evaluator.at.depth == 0 && is_signal_path(node) {
            return evaluator.evaluate_common(node);
        }
        match (Direct { semantics: self, evaluator }).evaluate(node) {
            Ok(found) => Ok(found),
            Err(Miss::Fault(fault)) => Err(fault),
            Err(Miss::Hard) => self.interpreter(evaluator.replay().catalog())?.evaluate(node, evaluator),
        }
    }

    fn can_call(&self, name: &str, catalog: &Arc<Catalog>) -> bool {
        self.outline(catalog).has_method(name)
    }

    fn getter(&self, type_id: TypeId, name: &str, catalog: &Arc<Catalog>) -> Option<Formula> {
        self.returned_cell(type_id, name, false, catalog).map(Formula::Cell)
    }

    fn dataflow(&self) -> Option<Arc<dyn Dataflow>> {
        Some(self.dataflow.clone())
    }

    fn is_lenient(&self) -> bool {
        true
    }

    fn has_properties(&self, type_id: TypeId, catalog: &Arc<Catalog>) -> bool {
        self.outline(catalog).has_properties(&catalog[type_id])
    }

    fn property(
        &self,
        object: ObjectId,
        name: &str,
        reader: &mut Reader,
    ) -> wavestep_trace::Result<Option<Value>> {
        let Some((type_id, ..)) = reader.outline(&Value::Object(object))? else { return Ok(None) };
        let catalog = reader.replay.catalog();
        let declared = &catalog[type_id];
        if !self.outline(catalog).is_property_of(declared, name) {
            return Ok(None);
        }
        Ok(Some(match self.peek(object, name, reader) {
            Ok(value) => value,
            Err(Fault::Trace(error)) => return Err(*error),
            Err(Fault::Throws(_)) => Value::Symbol("<the getter throws>".into()),
            Err(_) => Value::Unknown,
        }))
    }

    fn is_property(&self, global: VariableId, catalog: &Arc<Catalog>) -> bool {
        self.outline(catalog).is_static_property(global)
    }

    fn has_query(&self, expression: &str) -> bool {
        parse::has_query(expression)
    }

    fn original_of(&self, copy: ObjectId, reader: &mut Reader) -> wavestep_trace::Result<Option<ObjectId>> {
        org::original_of(copy, reader)
    }

    fn describe(&self, object: ObjectId, reader: &mut Reader) -> wavestep_trace::Result<Option<String>> {
        self.own_text(object, "toString", reader)
    }

    fn message(&self, exception: ObjectId, reader: &mut Reader) -> wavestep_trace::Result<Option<String>> {
        self.own_text(exception, "getMessage", reader)
    }
}
