//! A recording's program, compiled again from the source in the recording.

use std::collections::HashMap;
use std::sync::Arc;

use wavestep_expressions::{Fault, Reader, ThreadDepth};
use wavestep_model::{Catalog, FunctionId, Shape, TypeId};
use wavestep_vm::dataflow::{Effect, NativeFlows, Taken};
use wavestep_vm::rerun::{Expected, Global, Reach, Rebuilt, Recorded};
use wavestep_vm::tree::{Action, Variable};
use wavestep_vm::{ClassId, Kind, Limits, NativeId, Program, Runtime, Tag, Value};

use crate::accessors::{Accessor, accessors};
use crate::check::{self, Names};
use crate::runtime::{Native, RulesRuntime};
use crate::types::Type;

pub struct RebuiltRules {
    program: Program,
    names: Names,
    accessors: HashMap<String, Option<Accessor>>,
}

impl RebuiltRules {
    pub fn new(catalog: &Catalog) -> Result<Self, String> {
        let unusable = |why: &str| format!("the recording's program cannot be run again: {why}");
        let source = catalog.sources().first().ok_or_else(|| unusable("it has no source"))?;
        let checked = check::program(&Arc::new(source.clone()), Names::default());
        let (unit, names) =
            checked.map_err(|errors| unusable(errors.first().map_or("", |error| &error.message)))?;
        let accessors = accessors(&unit);
        let program = Program::compile(unit).map_err(|too_large| unusable(&too_large.message))?;
        let globals =
            |catalog: &Catalog| Vec::from_iter(catalog.globals().iter().map(|&id| catalog[id].name.clone()));
        if globals(program.catalog()) != globals(catalog) {
            return Err(unusable("its source does not declare its variables"));
        }
        Ok(Self { program, names, accessors })
    }

    pub fn accessor(&self, name: &str) -> Option<&Accessor> {
        self.accessors.get(name)?.as_ref()
    }
}

impl NativeFlows for RebuiltRules {
    fn effect(&self, native: NativeId) -> Effect {
        match Native::with_id(native) {
            Native::Print | Native::Prompt => Effect::Prints,
            Native::Pop | Native::Remove => Effect::Remove,
            Native::Keys => Effect::Copies(0, Taken::Items),
            Native::Input => Effect::Outside("it is a line of input"),
            _ => Effect::Computes,
        }
    }
}

impl Rebuilt for RebuiltRules {
    fn program(&self) -> &Program {
        &self.program
    }

    fn runtime(&self) -> Box<dyn Runtime> {
        Box::new(RulesRuntime::new(self.names.clone()))
    }

    fn deepest_calls(&self) -> usize {
        Limits::default().frames
    }

    /// An expression means the same in every function.
    fn function(&self, _: FunctionId) -> Option<FunctionId> {
        None
    }

    fn compile(&self, _: FunctionId, inputs: &[Variable], text: &str) -> Result<Action, String> {
        check::snippet(&self.names, inputs, None, text)
    }

    fn type_name(
        &self,
        value: &Recorded,
        declared: Option<&str>,
        reader: &mut Reader,
    ) -> Result<String, Fault> {
        let found = match (value, reader.outline(value)?) {
            _ if let Some(declared) = declared => return Ok(declared.into()),
            (Recorded::Double(_), _) => Type::Number,
            (Recorded::Bool(_), _) => Type::Boolean,
            (Recorded::Text(_), _) | (_, Some((_, Shape::Scalar, _))) => Type::String,
            (_, Some((_, Shape::List, _))) => Type::List,
            (_, Some((_, Shape::Map, _))) => Type::Map,
            (Recorded::Object(_) | Recorded::Unknown, None) => return Err(Fault::Unknown),
            _ => return Err(Fault::Invalid("the rule language has no such value".into())),
        };
        Ok(found.name().into())
    }

    fn global(&self, global: usize, _: bool, _: ThreadDepth, reader: &mut Reader) -> Result<Global, Fault> {
        let variable = reader.replay.catalog().globals()[global];
        if reader.global(variable).value.is_absent() {
            return Err(Fault::Unassigned(reader.replay.catalog()[variable].name.as_str().into()));
        }
        Ok(Global::Recorded(variable, Expected::default()))
    }

    fn layout(&self, _: &wavestep_model::Type) -> Result<Tag, Fault> {
        Ok(Tag::default())
    }

    fn reach(&self, native: NativeId) -> Reach {
        match Native::with_id(native) {
            Native::Input => Reach::Refused("that needs a line of input, which the recording does not hold"),
            Native::Pop | Native::Remove | Native::Keys => Reach::Content,
            _ => Reach::Everything,
        }
    }

    fn failure(&self, message: String, _: Option<ClassId>, _: bool) -> Fault {
        Fault::Fails(message)
    }

    fn shown_type(&self, object: Value, catalog: &Catalog) -> Result<TypeId, Fault> {
        let shape = if object.kind() == Kind::Map { Shape::Map } else { Shape::List };
        catalog.type_ids().find(|&id| catalog[id].shape == shape).ok_or(Fault::Unknown)
    }
}
