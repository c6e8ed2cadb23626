//! Java's eight primitive types, and the conversions between them.

use wavestep_model::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Primitive {
    Boolean(bool),
    Byte(i8),
    Short(i16),
    Char(u16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
}

/// The numbers are in order of width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PrimitiveType {
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
}

/// Each type with its name and its box, in order.
const TYPES: [(PrimitiveType, &str, &str); 8] = [
    (PrimitiveType::Boolean, "boolean", "java.lang.Boolean"),
    (PrimitiveType::Byte, "byte", "java.lang.Byte"),
    (PrimitiveType::Short, "short", "java.lang.Short"),
    (PrimitiveType::Char, "char", "java.lang.Character"),
    (PrimitiveType::Int, "int", "java.lang.Integer"),
    (PrimitiveType::Long, "long", "java.lang.Long"),
    (PrimitiveType::Float, "float", "java.lang.Float"),
    (PrimitiveType::Double, "double", "java.lang.Double"),
];

impl PrimitiveType {
    pub fn named(name: &str) -> Option<Self> {
        TYPES.iter().find(|row| row.1 == name).map(|row| row.0)
    }

    pub fn of_box(class: &str) -> Option<Self> {
        TYPES.iter().find(|row| row.2 == class).map(|row| row.0)
    }

    /// That of a primitive type or of its box, which may lack its package.
    pub fn unboxed(name: &str) -> Option<Self> {
        let is_it = |own: &str, boxed: &str| {
            own == name || boxed == name || boxed.strip_prefix("java.lang.") == Some(name)
        };
        TYPES.iter().find(|row| is_it(row.1, row.2)).map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        TYPES[self as usize].1
    }

    pub fn box_class(self) -> &'static str {
        TYPES[self as usize].2
    }

    pub fn zero(self) -> Primitive {
        Primitive::Int(0).cast(self)
    }

    /// Whether it converts to the other with no cast.
    pub fn widens_to(self, other: Self) -> bool {
        self == other || (self != Self::Boolean && other != Self::Char && self < other)
    }

    /// The type in which an operator works on numbers of these two.
    pub fn promoted(self, other: Self) -> Self {
        self.max(other).max(Self::Int)
    }
}

impl Primitive {
    pub fn of(value: &Value) -> Option<Self> {
        Some(match *value {
            Value::Bool(truth) => Self::Boolean(truth),
            Value::Char(code) => Self::Char(code as u16),
            Value::Int(number) => Self::Int(number),
            Value::Long(number) => Self::Long(number),
            Value::Float(number) => Self::Float(number),
            Value::Double(number) => Self::Double(number),
            _ => return None,
        })
    }

    pub fn to_value(self) -> Value {
        match self {
            Self::Boolean(truth) => Value::Bool(truth),
            Self::Char(unit) => Value::Char(unit.into()),
            Self::Byte(_) | Self::Short(_) | Self::Int(_) => Value::Int(self.int()),
            Self::Long(number) => Value::Long(number),
            Self::Float(number) => Value::Float(number),
            Self::Double(number) => Value::Double(number),
        }
    }

    pub fn kind(self) -> PrimitiveType {
        match self {
            Self::Boolean(_) => PrimitiveType::Boolean,
            Self::Byte(_) => PrimitiveType::Byte,
            Self::Short(_) => PrimitiveType::Short,
            Self::Char(_) => PrimitiveType::Char,
            Self::Int(_) => PrimitiveType::Int,
            Self::Long(_) => PrimitiveType::Long,
            Self::Float(_) => PrimitiveType::Float,
            Self::Double(_) => PrimitiveType::Double,
        }
    }

    /// As Java's cast. A boolean is 0 or 1, as it is in bytecode.
    pub fn cast(self, to: PrimitiveType) -> Self {
        match to {
            PrimitiveType::Boolean => Self::Boolean(self.int() & 1 != 0),
            PrimitiveType::Byte => Self::Byte(self.int() as i8),
            PrimitiveType::Short => Self::Short(self.int() as i16),
            PrimitiveType::Char => Self::Char(self.int() as u16),
            PrimitiveType::Int => Self::Int(self.int()),
            PrimitiveType::Long => Self::Long(self.long()),
            PrimitiveType::Float => Self::Float(self.float()),
            PrimitiveType::Double => Self::Double(self.double()),
        }
    }

    /// As an operator or the operand stack takes it: an int, at least.
    pub fn promoted(self) -> Self {
        self.cast(self.kind().max(PrimitiveType::Int))
    }

    pub fn int(self) -> i32 {
        match self {
            Self::Float(_) | Self::Double(_) => self.double() as i32,
            _ => self.long() as i32,
        }
    }

    pub fn long(self) -> i64 {
        match self {
            Self::Boolean(truth) => truth.into(),
            Self::Byte(number) => number.into(),
            Self::Short(number) => number.into(),
            Self::Char(unit) => unit.into(),
            Self::Int(number) => number.into(),
            Self::Long(number) => number,
            Self::Float(number) => number as i64,
            Self::Double(number) => number as i64,
        }
    }

    pub fn float(self) -> f32 {
        match self {
            Self::Float(_) | Self::Double(_) => self.double() as f32,
            _ => self.long() as f32,
        }
    }

    pub fn double(self) -> f64 {
        match self {
            Self::Float(number) => number.into(),
            Self::Double(number) => number,
            _ => self.long() as f64,
        }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Float(number) => Self::Float(-number),
            Self::Double(number) => Self::Double(-number),
            Self::Long(number) => Self::Long(number.wrapping_neg()),
            _ => Self::Int(self.int().wrapping_neg()),
        }
    }

    /// The order of its box's `compareTo`, in which NaN is the greatest and -0.0 is less than 0.0.
    pub fn total_order(self, other: Self) -> std::cmp::Ordering {
        match self {
            Self::Float(_) | Self::Double(_) if self.double().is_nan() || other.double().is_nan() => {
                self.double().is_nan().cmp(&other.double().is_nan())
            }
            Self::Float(_) | Self::Double(_) => self.double().total_cmp(&other.double()),
            _ => self.long().cmp(&other.long()),
        }
    }

    /// Whether their boxes are equal.
    pub fn equals(self, other: Self) -> bool {
        self.kind() == other.kind() && self.total_order(other).is_eq()
    }
}
