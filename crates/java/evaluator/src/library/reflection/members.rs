//! `Field`, `Method` and `Constructor`. One that has not been made accessible is used only if it is public.

use wavestep_classfile::{Annotation, Class, Member, access};
use wavestep_model::ArcStr;

use super::classes::{is_built_in, modifiers};
use super::{annotations, class_array, class_in, file_of, generics};
use crate::abrupt::{Abrupt, Completion};
use crate::classes::linked::Dispatch;
use crate::classes::{FieldInfo, MemberName, MethodInfo};
use crate::interpreter::{Holds, Interpreter};
use crate::primitive::PrimitiveType;
use crate::value::{JValue, OBJECT};

pub const FIELD: &str = "java.lang.reflect.Field";
pub const METHOD: &str = "java.lang.reflect.Method";
pub const CONSTRUCTOR: &str = "java.lang.reflect.Constructor";

fn short_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

/// The cells that all three kinds start with.
fn first_parts(shown: String, name: &str, class: &ArcStr, modifiers: u16) -> Vec<JValue> {
    let shown = JValue::Constant(shown.into());
    vec![
        shown,
        JValue::literal(name),
        JValue::Class(class.clone()),
        i32::from(modifiers).into(),
        false.into(),
    ]
}

fn make_field(jvm: &mut Interpreter, class: &ArcStr, field: &FieldInfo) -> Completion {
    let shown = format!("{}.{}", short_name(class), field.name);
    let mut parts = first_parts(shown, &field.name, class, field.access);
    parts.push(JValue::Class(field.type_name.clone()));
    jvm.make_with_parts(FIELD, parts)
}

fn make_method(jvm: &mut Interpreter, method: &MethodInfo) -> Completion {
    let MemberName { owner, name, parameters, result } = &*method.id;
    let list = parameters.iter().map(|parameter| short_name(parameter)).collect::<Vec<_>>().join(", ");
    let parameters = class_array(jvm, parameters.iter().map(ArcStr::as_str))?;
    if name == "<init>" {
        let parts = first_parts(format!("new {}({list})", short_name(owner)), owner, owner, method.access);
        return jvm.make_with_parts(CONSTRUCTOR, [parts, vec![parameters]].concat());
    }
    let parts = first_parts(format!("{}.{name}({list})", short_name(owner)), name, owner, method.access);
    jvm.make_with_parts(METHOD, [parts, vec![parameters, JValue::Class(result.clone())]].concat())
}

fn find_method(jvm: &mut Interpreter, class: &str, name: &str, parameters: &[JValue]) -> Completion {
    let parameters = jvm.spread(parameters)?.iter().map(class_in).collect::<Completion<Vec<_>>>()?;
    let mut namesakes = file_of(jvm, class, "methods")?.methods_named(name);
    match namesakes.find(|method| method.id.parameters == parameters && !method.is(access::BRIDGE)) {
        Some(method) => make_method(jvm, method),
        None if file_of(jvm, class, "methods")?
            .methods_named(name)
            .any(|method| method.is(access::BRIDGE)) =>
        {
            Err(Abrupt::unsupported("getDeclaredMethod"))
        }
        None => Err(Abrupt::Raised("java.lang.NoSuchMethodException", format!("{class}.{name}"))),
    }
}

methods! {
    LOOKUP = fn lookup(jvm, call, class: &ArcStr) {
        "getDeclaredFields" [] if class == OBJECT || is_built_in(class) => jvm.make_array(FIELD, Vec::new())?,
        "getDeclaredFields" [] => {
            let fields = file_of(jvm, class, "fields")?.fields.iter().map(|field| make_field(jvm, class, field));
            let fields = fields.collect::<Completion<_>>()?;
            jvm.make_array(FIELD, fields)?
        },
        "getDeclaredField" [name] => match file_of(jvm, class, "fields")?.field(&name.lossy_text()?) {
            Some(field) => make_field(jvm, class, field)?,
            None => return Err(Abrupt::Raised("java.lang.NoSuchFieldException", name.lossy_text()?)),
        },
        // One that is inherited is not looked for.
        "getField" [name] => match file_of(jvm, class, "fields")?.field(&name.lossy_text()?) {
            Some(field) if field.is(access::PUBLIC) => make_field(jvm, class, field)?,
            _ => return Ok(None),
        },
        "getDeclaredConstructor" [..] => find_method(jvm, class, "<init>", call.arguments)?,
        "getDeclaredMethod" [name, parameters @ ..] if !name.lossy_text()?.starts_with('<') => {
            find_method(jvm, class, &name.lossy_text()?, parameters)?
        },
    }
}

fn declaring_class(jvm: &mut Interpreter, member: &JValue) -> Completion<ArcStr> {
    class_in(&jvm.part(member, "declaringClass")?)
}

fn has_modifier(jvm: &mut Interpreter, member: &JValue, bits: u16) -> Completion<bool> {
    Ok(jvm.int_part(member, "modifiers")? as u16 & bits != 0)
}

/// Whether it may be used from any class.
fn is_open(jvm: &mut Interpreter, member: &JValue) -> Completion<bool> {
    let class = declaring_class(jvm, member)?;
    Ok(jvm.part(member, "isAccessible")?.boolean()?
        || (has_modifier(jvm, member, access::PUBLIC)? && modifiers(jvm, &class)? & access::PUBLIC != 0))
}

/// A field as its class's file has it.
fn declared_field<'a>(jvm: &mut Interpreter<'a, '_>, field: &JValue) -> Completion<(&'a Class, &'a Member)> {
    let class = declaring_class(jvm, field)?;
    let name = jvm.part(field, "name")?.lossy_text()?;
    let file = file_of(jvm, &class, "fields")?.parsed();
    Ok((file, file.fields.iter().find(|member| member.name == name).ok_or_else(Abrupt::damaged)?))
}

fn annotation_of<'a>(
    jvm: &mut Interpreter<'a, '_>,
    field: &JValue,
    wanted: &JValue,
) -> Completion<Option<(&'a Class, Annotation)>> {
    let (class, member) = declared_field(jvm, field)?;
    Ok(annotations::find(class, &member.attributes, &class_in(wanted)?)?.map(|found| (class, found)))
}

/// The index of a field's cell in an object.
fn cell_of(jvm: &mut Interpreter, field: &JValue, object: &JValue) -> Completion<usize> {
    let class = declaring_class(jvm, field)?;
    if !jvm.is_instance(object.non_null()?, &class)? {
        return Err(Abrupt::illegal_argument("the object has no such field"));
    }
    let name = jvm.part(field, "name")?.lossy_text()?;
    jvm.field_index(object, &class, &name)
}

fn read(jvm: &mut Interpreter, field: &JValue, object: &JValue) -> Completion {
    if has_modifier(jvm, field, access::STATIC)? {
        let class = declaring_class(jvm, field)?;
        let name = jvm.part(field, "name")?.lossy_text()?;
        return jvm.static_field(&class, &name);
    }
    let index = cell_of(jvm, field, object)?;
    let holds = Holds::of(&class_in(&jvm.part(field, "type")?)?);
    jvm.cell(object, index, holds)
}

/// A value as a field or a parameter of this type takes it.
pub fn converted(jvm: &mut Interpreter, value: &JValue, type_name: &str) -> Completion {
    let fits = match (PrimitiveType::named(type_name), value.as_primitive()) {
        (Some(wanted), given) => given.is_some_and(|given| given.kind().widens_to(wanted)),
        (None, _) => value.is_null() || jvm.is_instance(value, type_name)?,
    };
    if fits {
        value.stored_as(type_name)
    } else {
        Err(Abrupt::illegal_argument("the value is of another type"))
    }
}

/// The final fields of a record cannot be set.
fn is_settable(jvm: &mut Interpreter, field: &JValue) -> Completion<bool> {
    let class = declaring_class(jvm, field)?;
    let is_forced =
        jvm.part(field, "isAccessible")?.boolean()? && !jvm.classes().extends(&class, "java.lang.Record");
    Ok(is_open(jvm, field)?
        && !has_modifier(jvm, field, access::STATIC)?
        && (is_forced || !has_modifier(jvm, field, access::FINAL)?))
}

/// Calls a method, or with no receiver a constructor.
fn invoke(
    jvm: &mut Interpreter,
    member: &JValue,
    receiver: Option<&JValue>,
    arguments: &[JValue],
) -> Completion {
    let owner = declaring_class(jvm, member)?;
    let parameters = jvm.part(member, "parameterTypes")?;
    let parameters = jvm.cells(&parameters)?.iter().map(class_in).collect::<Completion<Vec<_>>>()?;
    let arguments = jvm.spread(arguments)?;
    if arguments.len() != parameters.len() {
        return Err(Abrupt::illegal_argument("wrong number of arguments"));
    }
    let mut values = Vec::new();
    let mut called = MemberName { owner, name: "<init>".into(), parameters, result: "void".into() };
    let mut dispatch = Dispatch::Construct;
    if let Some(receiver) = receiver {
        called.name = jvm.part(member, "name")?.lossy_text()?.into();
        called.result = class_in(&jvm.part(member, "returnType")?)?;
        dispatch = Dispatch::Static;
        if !has_modifier(jvm, member, access::STATIC)? {
            dispatch = Dispatch::Virtual;
            values.push(converted(jvm, receiver.non_null()?, &called.owner)?);
        }
    } else if modifiers(jvm, &called.owner)? & (access::ABSTRACT | access::ENUM) != 0 {
        return Err(Abrupt::unsupported("newInstance"));
    }
    for (argument, parameter) in arguments.iter().zip(&called.parameters) {
        values.push(converted(jvm, argument, parameter)?);
    }
    match jvm.invoke(dispatch, &called, values) {
        Ok(JValue::Void) => Ok(JValue::Null),
        Err(Abrupt::Thrown(_) | Abrupt::Raised(..)) => {
            Err(Abrupt::declined("a method that is called by reflection would throw"))
        }
        result => result.map(|value| value.boxed()),
    }
}

methods! {
    MEMBER = fn member(jvm, call, own: &JValue, kind: &str) {
        "getName" [] => jvm.part(own, "name")?,
        "getDeclaringClass" [] => jvm.part(own, "declaringClass")?,
        "getModifiers" [] => jvm.int_part(own, "modifiers")?,
        "isSynthetic" [] => has_modifier(jvm, own, access::SYNTHETIC)?,
        "isEnumConstant" [] if kind == FIELD => has_modifier(jvm, own, access::ENUM)?,
        "getType" [] => jvm.part(own, "type")?,
        "getReturnType" [] => jvm.part(own, "returnType")?,
        "getParameterTypes" | "getParameterCount" [] => {
            let parameters = jvm.part(own, "parameterTypes")?;
            let parameters = jvm.cells(&parameters)?;
            match call.name {
                "getParameterCount" => parameters.len().into(),
                _ => jvm.make_array("java.lang.Class", parameters)?,
            }
        },
        "getGenericType" [] if kind == FIELD => {
            let (class, member) = declared_field(jvm, own)?;
            match class.generic_signature(member) {
                Some(signature) => generics::parse_type(jvm, signature, &class.name.replace('/', "."))?,
                None => jvm.part(own, "type")?,
            }
        },
        "isAnnotationPresent" [wanted] if kind == FIELD => annotation_of(jvm, own, wanted)?.is_some(),
        "getAnnotation" [wanted] if kind == FIELD => {
            let found = annotation_of(jvm, own, wanted)?;
            found.map(|(class, annotation)| annotations::make(jvm, class, &annotation)).transpose()?
        },
        "getAnnotations" | "getDeclaredAnnotations" [] if kind == FIELD => {
            let (class, member) = declared_field(jvm, own)?;
            let all = class.annotations_among(&member.attributes).map_err(|_| Abrupt::damaged())?;
            let made = all.iter().map(|annotation| annotations::make(jvm, class, annotation));
            let made = made.collect::<Completion<_>>()?;
            jvm.make_array("java.lang.annotation.Annotation", made)?
        },
        "setAccessible" [flag] => set_accessible(jvm, own, flag)?,
        "get" [object] if kind == FIELD && is_open(jvm, own)? => read(jvm, own, object)?.boxed(),
        "set" [object, value] if kind == FIELD && is_settable(jvm, own)? => {
            let index = cell_of(jvm, own, object)?;
            let type_name = class_in(&jvm.part(own, "type")?)?;
            let value = converted(jvm, value, &type_name)?;
            jvm.set_cell(object, index, value)?
        },
        "invoke" [receiver, arguments @ ..] if kind == METHOD && is_open(jvm, own)? => {
            invoke(jvm, own, Some(receiver), arguments)?
        },
        "newInstance" [..] if kind == CONSTRUCTOR && is_open(jvm, own)? => invoke(jvm, own, None, call.arguments)?,
        "equals" [other] if kind == FIELD => jvm.has_equal_parts(own, other, &["declaringClass", "name", "type"])?,
    }
}

fn set_accessible(jvm: &mut Interpreter, member: &JValue, flag: &JValue) -> Completion<()> {
    // The JDK's modules are closed.
    let class = declaring_class(jvm, member)?;
    file_of(jvm, &class, "members")?;
    jvm.set_part(member, "isAccessible", flag.boolean()?)
}

methods! {
    /// The static methods of `AccessibleObject` and `AccessController`.
    ACCESSING = fn accessing(jvm, call) {
        "setAccessible" [members, flag] => {
            jvm.array_elements(members)?.iter().try_for_each(|member| set_accessible(jvm, member, flag))?
        },
        "doPrivileged" [action] if jvm.is_instance(action, "java.security.PrivilegedAction")? => {
            jvm.apply(action, "run", &[])?
        },
    }
}

methods! {
    /// How serializers make an object with no constructor.
    ALLOCATING = fn allocating(jvm, call) {
        "allocateInstance" [JValue::Class(class)] if is_plain_class(jvm, class)? => {
            jvm.initialise_class(class)?;
            jvm.allocate(class)?
        },
    }
}

fn is_plain_class(jvm: &Interpreter, class: &str) -> Completion<bool> {
    let classes = jvm.classes();
    let has_all_files =
        classes.superclasses(class).all(|above| above == OBJECT || classes.file(above).is_some());
    Ok(has_all_files && modifiers(jvm, class)? & access::ABSTRACT == 0)
}
