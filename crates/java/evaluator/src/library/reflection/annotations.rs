//! Annotations: those that the program held, and those that an evaluation reads from a class file.

use wavestep_classfile::{Annotation, Attribute, Class, Constant, Element, type_name};

use super::file_of;
use crate::abrupt::{Abrupt, Completion};
use crate::interpreter::{Content, Interpreter};
use crate::value::{Identity, JValue, OBJECT};

/// The bit of an annotation's interface among a class's modifiers.
pub const ANNOTATION: u16 = 0x2000;

/// The annotation of this type among a class's or a member's attributes.
pub fn find(class: &Class, attributes: &[Attribute], wanted: &str) -> Completion<Option<Annotation>> {
    let descriptor = format!("L{};", wanted.replace('.', "/"));
    let all = class.annotations_among(attributes).map_err(|_| Abrupt::damaged())?;
    Ok(all.into_iter().find(|annotation| class.pool.text(annotation.descriptor) == Ok(descriptor.as_str())))
}

fn text(class: &Class, index: u16) -> Completion<&str> {
    class.pool.text(index).map_err(|_| Abrupt::damaged())
}

/// Its class is its interface, and it has a cell for each of that one's methods.
pub fn make(jvm: &mut Interpreter, class: &Class, annotation: &Annotation) -> Completion {
    let interface = file_of(jvm, &type_name(text(class, annotation.descriptor)?), "elements")?;
    let mut cells = Vec::new();
    for (method, member) in interface.methods.iter().zip(&interface.parsed().methods) {
        jvm.spend(1 + annotation.elements.len())?;
        let given =
            annotation.elements.iter().find(|(name, _)| class.pool.text(*name) == Ok(member.name.as_str()));
        let default = interface.parsed().default_element(member).map_err(|_| Abrupt::damaged())?;
        cells.push(match (given, default) {
            (Some((_, element)), _) => value_of(jvm, class, element, &method.id.result)?,
            (None, Some(element)) => value_of(jvm, interface.parsed(), &element, &method.id.result)?,
            (None, None) => JValue::Null,
        });
    }
    Ok(jvm.scratch.make(&interface.name, Content::Cells(cells)))
}

fn value_of(jvm: &mut Interpreter, class: &Class, element: &Element, declared: &str) -> Completion {
    jvm.spend(4)?;
    Ok(match element {
        Element::Number(index) => match class.pool.get(*index) {
            Ok(&Constant::Integer(number)) => JValue::from(number),
            Ok(&Constant::Long(number)) => number.into(),
            Ok(&Constant::Float(bits)) => f32::from_bits(bits).into(),
            Ok(&Constant::Double(bits)) => f64::from_bits(bits).into(),
            _ => return Err(Abrupt::damaged()),
        }
        .stored_as(declared)?,
        Element::Text(index) => {
            let units = class.pool.units(*index).map_err(|_| Abrupt::damaged())?;
            jvm.spend(units.len() / 8)?;
            JValue::Text(units.into(), Identity::Unsure)
        }
        Element::Class(index) => match text(class, *index)? {
            "V" => JValue::Class("void".into()),
            descriptor => JValue::Class(type_name(descriptor).into()),
        },
        Element::Constant(index) => jvm.static_field(declared, text(class, *index)?)?,
        Element::Annotation(inner) => jvm.nested(|jvm| make(jvm, class, inner))?,
        Element::Array(elements) => {
            let declared = declared.strip_suffix("[]").ok_or_else(Abrupt::damaged)?;
            let values = elements.iter().map(|element| value_of(jvm, class, element, declared));
            let values = values.collect::<Completion<_>>()?;
            jvm.make_array(declared, values)?
        }
    })
}

/// What an annotation's method of this name gives. None if the object is no annotation.
pub fn annotation_element(jvm: &mut Interpreter, object: &JValue, name: &str) -> Completion<Option<JValue>> {
    let element = match object {
        JValue::Made(_) => made_element(jvm, object, name)?,
        _ => recorded_element(jvm, object, name)?,
    };
    match element {
        Some(array) if jvm.is_array(&array)? => jvm.call(&array, "clone", &[], OBJECT, &[]).map(Some),
        other => Ok(other),
    }
}

/// Whether it is one that [`make`] gave.
pub fn is_made(jvm: &Interpreter, class: &str) -> bool {
    jvm.classes().declarations(class).is_some_and(|file| file.is(ANNOTATION))
}

fn made_element(jvm: &mut Interpreter, object: &JValue, name: &str) -> Completion<Option<JValue>> {
    let class = jvm.class_of(object)?;
    if !is_made(jvm, &class) {
        return Ok(None);
    } else if name == "annotationType" {
        return Ok(Some(JValue::Class(class)));
    }
    let index = file_of(jvm, &class, "elements")?.methods.iter().position(|method| method.id.name == name);
    match index.map(|index| jvm.cell(object, index, crate::interpreter::Holds::Reference)).transpose()? {
        None | Some(JValue::Null) => Err(Abrupt::unsupported(name)),
        element => Ok(element),
    }
}

/// The JDK makes a proxy of each annotation that the program holds.
fn recorded_element(jvm: &mut Interpreter, proxy: &JValue, name: &str) -> Completion<Option<JValue>> {
    let JValue::Recorded(id) = proxy else { return Ok(None) };
    let supertypes = &jvm.outline(*id)?.0.supertypes;
    if supertypes.first().is_none_or(|above| above != "java.lang.reflect.Proxy") {
        return Ok(None);
    }
    let handler = jvm.part(proxy, "handler")?;
    if jvm.class_of(&handler)? != "sun.reflect.annotation.AnnotationInvocationHandler" {
        return Ok(None);
    } else if name == "annotationType" {
        return jvm.part(&handler, "type").map(Some);
    }
    let elements = jvm.part(&handler, "memberValues")?;
    let elements = jvm.backing(&elements)?;
    Ok(match jvm.look_up(&elements, &name.into())? {
        // It stands for an element that could not be read, and throws when it is asked for.
        Some(broken) if jvm.class_of(&broken)?.ends_with("ExceptionProxy") => None,
        Some(JValue::Boxed(primitive, _)) => Some(primitive.into()),
        other => other,
    })
}
