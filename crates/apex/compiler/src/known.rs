//! The library's classes that the compiler and the natives name. Those that stand for one of the VM's kinds
//! have that kind's number.

use wavestep_vm::{ClassId, Kind};

macro_rules! known {
    ($($constant:ident $name:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { $($constant),* }

        $(pub const $constant: ClassId = ClassId(Number::$constant as u16);)*

        pub const NAMES: &[&str] = &[$($name),*];
    };
}

known! {
    VOID "void"
    BOOLEAN "System.Boolean"
    DOUBLE "System.Double"
    STRING "System.String"
    LIST "System.List"
    MAP "System.Map"
    NULL "NULL"
    INTEGER "System.Integer"
    LONG "System.Long"
    DECIMAL "System.Decimal"
    SET "System.Set"
    OBJECT "System.Object"
    KEY_SET "System.KeySet"
    NAME_MAP "System.NameMap"
    NAME_SET "System.NameSet"
    ID "System.Id"
    DATE "System.Date"
    DATETIME "System.Datetime"
    TIME "System.Time"
    BLOB "System.Blob"
    TYPE "System.Type"
    ENUM "System.Enum"
    ITERABLE "System.Iterable"
    ITERATOR "System.Iterator"
    INTERNAL "System.Internal"
    SOBJECT "System.SObject"
    SOBJECT_TYPE "Schema.SObjectType"
    SOBJECT_FIELD "Schema.SObjectField"
    DESCRIBE_SOBJECT "Schema.DescribeSObjectResult"
    DESCRIBE_FIELD "Schema.DescribeFieldResult"
    SOBJECT_TYPE_FIELDS "Schema.SObjectTypeFields"
    EXCEPTION "System.Exception"
    ASSERT_EXCEPTION "System.AssertException"
    LIMIT_EXCEPTION "System.LimitException"
    UNSUPPORTED "System.UnsupportedException"
    BROKEN "System.CompileException"
    NULL_POINTER_EXCEPTION "System.NullPointerException"
    FINAL_EXCEPTION "System.FinalException"
    LIST_EXCEPTION "System.ListException"
    MATH_EXCEPTION "System.MathException"
    STRING_EXCEPTION "System.StringException"
    TYPE_EXCEPTION "System.TypeException"
    SOBJECT_EXCEPTION "System.SObjectException"
    DML_ACTION "Database.DmlAction"
}

const _: () = assert!(DECIMAL.0 == ClassId::of(Kind::Digits).0 && NULL.0 == ClassId::of(Kind::Null).0);

/// From the narrowest to the widest.
pub const NUMBERS: [ClassId; 4] = [INTEGER, LONG, DOUBLE, DECIMAL];
