//! What `FormulaEval` needs. A getter is Apex, so its classes follow each name as far as a record.

use wavestep_apex_compiler::schema::ObjectPart;
use wavestep_apex_compiler::{Field, Model, Storage, TypeId, Visibility, known};
use wavestep_apex_formula::parse_cached;
use wavestep_apex_runtime::call::NativeCall;
use wavestep_apex_runtime::exceptions::null_pointer;
use wavestep_apex_runtime::native::Result;
use wavestep_apex_runtime::natives;

use crate::fields::formulas;
use crate::open::open;

natives! {
    "FormulaEval.FormulaInstance" {
        "public static List<String> namesIn(String formula)" => |c| {
            parse_cached(c.text(0)?).map(|formula| c.new_list(known::STRING, formula.names()))
        },
        "public static Boolean leadsAnywhere(Type context, String path)" => |c| leads_anywhere(c.model, c.type_at(0)?, c.text(1)?),
        "public static Boolean isOpen(Type context)" => |c| c.model[c.model.class_of(c.type_at(0)?)].visibility == Visibility::Global,
        "public static Integer getterOf(Object instance, String name)" => |c| field(c)?.getter.map(|getter| getter.0 as i32),
        "public static Object fieldOf(Object instance, String name)" => |c| match field(c)?.storage {
            Storage::Instance(slot) => c.value(0).fields().map(|fields| c.heap()[fields][usize::from(slot)]),
            Storage::Static(_) => None,
        },
    }
    "Database.Store" {
        "public Object evaluateFormula(String formula, Map<String, List<Object>> given, Boolean blanksAreZero)" => |c| {
            let (text, given, blanks_are_zero) = (c.text(1)?.to_owned(), c.value(2), c.boolean(3)?);
            formulas::with_names(&mut open(c)?, &text, given, blanks_are_zero)
        },
    }
}

fn field<'a>(call: &NativeCall<'a>) -> Result<&'a Field> {
    call.model.field(call.value(0).class(), call.text(1)?).ok_or_else(null_pointer)
}

fn leads_anywhere(model: &Model, context: TypeId, path: &str) -> bool {
    let step = |owner: TypeId, name: &str| match model.object(model.class_of(owner)) {
        Some(object) => {
            let part = object
                .part(model.without_namespace(name))
                .filter(|part| !matches!(part, ObjectPart::Children(_)));
            part.map(|part| model.part_type(object, part))
        }
        None => model.field(model.class_of(owner), name).map(|field| field.declared),
    };
    path.split(':').next().unwrap_or_default().split('.').try_fold(context, step).is_some()
}
