//! Whether two references are to one object, and whether an object is of a type.

use wavestep_expressions::simple_name;

use super::{Content, Interpreter};
use crate::abrupt::{Abrupt, Completion};
use crate::classes::is_stand_in;
use crate::value::{Identity, JValue, OBJECT, unrecorded_constant};

impl Interpreter<'_, '_> {
    /// Java's `==` on references.
    pub fn is_same(&mut self, left: &JValue, right: &JValue) -> Completion<bool> {
        Ok(match (left, right) {
            (JValue::Text(one, first), JValue::Text(other, second)) => {
                self.spend(one.len() / 32)?;
                one == other && self.is_one_object(*first, *second, "strings")
            }
            (JValue::Boxed(one, first), JValue::Boxed(other, second)) => {
                if [first, second].contains(&&Identity::MaybePrimitive) {
                    let may_be_equal = one.equals(*other) || one.double() == other.double();
                    return Ok(may_be_equal && self.guess(2, || "a field may hold a primitive or a box") == 0);
                }
                one.equals(*other) && self.is_one_object(*first, *second, "boxes")
            }
            (JValue::Null, _) | (_, JValue::Null) => left == right,
            (JValue::Constant(name), other) | (other, JValue::Constant(name)) => {
                self.is_constant(other, name)?
            }
            (JValue::Recorded(id), JValue::Text(..) | JValue::Boxed(..) | JValue::Class(_))
            | (JValue::Text(..) | JValue::Boxed(..) | JValue::Class(_), JValue::Recorded(id)) => {
                // One whose content is unknown may be that very string.
                self.outline(*id)?;
                false
            }
            (JValue::Made(_), JValue::Made(_) | JValue::Recorded(_))
            | (JValue::Recorded(_), JValue::Made(_))
                if left != right =>
            {
                self.may_be_shared(left, right)?
                    && self.guess(2, || "the JDK may give one shared object for these, or two") == 1
            }
            _ => left == right,
        })
    }

    fn is_one_object(&mut self, first: Identity, second: Identity, kind: &str) -> bool {
        let reason = || {
            format!(
                "the two {kind} have equal content, and the recording does not tell whether they are one object"
            )
        };
        first.is_same(second).unwrap_or_else(|| self.guess(2, reason) == 0)
    }

    /// The JDK caches some of what its methods give, such as `BigDecimal.ZERO`, `Optional.empty()` and `List.of()`.
    fn may_be_shared(&mut self, left: &JValue, right: &JValue) -> Completion<bool> {
        let class = self.class_of(left)?;
        if (class.starts_with("sun.") || class == "java.util.Locale") && self.classes().is_library(&class) {
            // Charsets, locales, paths and generic types.
            return Ok(self.class_of(right)? == class && self.call_equals(left, right)?);
        }
        let is_annotation = |class: &str| self.classes().extends(class, "java.lang.annotation.Annotation");
        if is_annotation(&class) {
            return self.is_instance(right, "java.lang.annotation.Annotation");
        }
        let mut may_be_cached = false;
        for side in [left, right] {
            let class = self.class_of(side)?;
            if !self.classes().is_library(&class) || class.ends_with(']') {
                return Ok(false);
            }
            let is_value = class.starts_with("java.math.") || class.starts_with("java.util.Optional");
            may_be_cached |= matches!(side, JValue::Made(_)) && (is_value || is_stand_in(&class));
        }
        Ok(may_be_cached)
    }

    /// Whether a value is the enum constant that was typed as `RED` or `Color.RED`.
    fn is_constant(&mut self, value: &JValue, typed: &str) -> Completion<bool> {
        let (qualifier, name) = typed.rsplit_once('.').unwrap_or(("", typed));
        if let JValue::Constant(other) = value {
            let is_of_known_enum =
                self.class_of(value).is_ok() && self.class_of(&JValue::Constant(typed.into())).is_ok();
            return if is_of_known_enum { Ok(other == typed) } else { Err(unrecorded_constant(typed)) };
        }
        let class = self.class_of(value)?;
        let classes = self.classes();
        if !classes.extends(&class, "java.lang.Enum") {
            return Err(unrecorded_constant(typed));
        }
        let class = classes.enum_of(&class);
        if !qualifier.is_empty() && simple_name(qualifier) != simple_name(class) {
            // It may be a constant of another class that holds one of this enum.
            let is_enum =
                classes.resolve(qualifier, "").is_some_and(|other| classes.extends(&other, "java.lang.Enum"));
            return if is_enum { Ok(false) } else { Err(unrecorded_constant(typed)) };
        }
        if classes.static_owner(class, name).is_some() && !classes.enum_constants(class).contains(&name) {
            let alias = self.static_field(class, name)?;
            return Ok(alias == *value);
        }
        Ok(self.constant_name(value)? == name)
    }

    /// Java's `instanceof`, for a value that is not null.
    pub fn is_instance(&mut self, value: &JValue, wanted: &str) -> Completion<bool> {
        if wanted == OBJECT {
            return Ok(true);
        }
        let class = self.class_of(value)?;
        let classes = self.classes();
        // The lambdas of one class share a name, so each is asked about by its own type.
        if let JValue::Recorded(id) = value
            && !class.ends_with(']')
        {
            return Ok(class == wanted || self.outline(*id)?.0.supertypes.iter().any(|above| above == wanted));
        }
        let is_function = matches!(self.scratch.content(value), Some(Content::Function(_)));
        match classes.is_subtype(&class, wanted) {
            Some(true) => Ok(true),
            // A lambda that was typed is of whatever interface it is passed as.
            _ if is_function && class == OBJECT => Ok(true),
            Some(false) if !(is_stand_in(&class) && classes.is_library(wanted)) => Ok(false),
            _ => Err(Abrupt::untold(format!(
                "the recording does not tell whether this {} is a {}",
                simple_name(&class),
                simple_name(wanted)
            ))),
        }
    }

    /// Java's cast of a reference.
    pub fn check_cast(&mut self, value: &JValue, wanted: &str) -> Completion<()> {
        if value.is_null() || self.is_instance(value, wanted)? {
            Ok(())
        } else {
            Err(Abrupt::class_cast(&self.class_of(value)?, wanted))
        }
    }
}
