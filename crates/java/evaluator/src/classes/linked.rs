//! A method's bytecode in the form that is interpreted: one action for each instruction, with its constants looked
//! up. The numbers of the opcodes are those in chapter 6 of the JVM's specification.

use std::sync::Arc;

use wavestep_classfile::{Code, Constant, Instruction, Operation};
use wavestep_expressions::Operator::{self, *};
use wavestep_model::ArcStr;

use super::class_file::{EncodedClass, MemberName};
use crate::primitive::PrimitiveType;
use crate::value::{Identity, JValue};

pub struct LinkedCode {
    pub locals: usize,
    pub actions: Vec<Action>,
    pub handlers: Vec<CatchClause>,
}

pub struct CatchClause {
    pub covers: std::ops::Range<usize>,
    pub target: usize,
    /// None for a `finally`.
    pub catches: Option<ArcStr>,
}

/// A long or a double is one entry on the stack, and counts as two words.
pub enum Action {
    Push(JValue),
    Load(usize),
    Store(usize),
    Increment(usize, i32),
    LoadElement,
    StoreElement,
    Length,
    Pop {
        words: usize,
    },
    /// Copies the top words to below those under them.
    Duplicate {
        words: usize,
        under: usize,
    },
    Swap,
    Arithmetic(Operator),
    Negate,
    Convert(PrimitiveType),
    /// Gives -1, 0 or 1, or this if either is NaN.
    Compare(i32),
    IfZero(Operator, usize),
    IfInts(Operator, usize),
    IfSame(bool, usize),
    IfNull(bool, usize),
    Goto(usize),
    Switch(usize, Vec<(i32, usize)>),
    Return {
        has_value: bool,
    },
    GetStatic(Arc<MemberName>),
    PutStatic(Arc<MemberName>),
    GetField(Arc<MemberName>),
    PutField(Arc<MemberName>),
    Invoke(Dispatch, Arc<MemberName>),
    /// An `invokedynamic`, with the types of what it takes and gives.
    Dynamic(CallSite, Arc<MemberName>),
    New(ArcStr),
    /// The array's type, and how many of its dimensions have a length.
    NewArray(ArcStr, usize),
    Throw,
    Cast(ArcStr),
    InstanceOf(ArcStr),
    /// Takes or releases a lock. Nothing else runs, so that changes nothing.
    Monitor,
    Unsupported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch {
    Static,
    Virtual,
    /// To a constructor, a private method, or that of a superclass.
    Special,
    /// Makes an object, as a reference to a constructor does.
    Construct,
}

impl Dispatch {
    /// None for a handle of a field.
    pub fn of_handle(kind: u8) -> Option<Self> {
        match kind {
            5 | 9 => Some(Self::Virtual),
            6 => Some(Self::Static),
            7 => Some(Self::Special),
            8 => Some(Self::Construct),
            _ => None,
        }
    }
}

/// What the bootstrap methods that `javac` uses would link.
pub enum CallSite {
    /// Each part is a constant, or else the next argument.
    Concatenate(Vec<Option<JValue>>),
    Lambda(Dispatch, Arc<MemberName>),
    /// A record's `toString`, `hashCode` or `equals`, on these fields.
    RecordMethod(Vec<Arc<MemberName>>),
    /// The index of the first of these classes and constants that fits.
    TypeSwitch(Vec<JValue>),
}

pub fn link(encoded: &EncodedClass, method: usize) -> Option<LinkedCode> {
    let code = encoded.class.code(method).ok()??;
    let link_one = |index| action(encoded, &code, index).unwrap_or(Action::Unsupported);
    let mut handlers = Vec::new();
    for handler in &code.handlers {
        let catches = if handler.catches == 0 { None } else { Some(encoded.class_name(handler.catches)?) };
        handlers.push(CatchClause { covers: handler.covers.clone(), target: handler.target, catches });
    }
    let actions = (0..code.instructions.len()).map(link_one).collect();
    Some(LinkedCode { locals: code.max_locals.into(), actions, handlers })
}

/// None for one that no Java source has.
pub fn constant(encoded: &EncodedClass, constant: &Constant) -> Option<JValue> {
    Some(match *constant {
        Constant::Integer(number) => number.into(),
        Constant::Long(number) => number.into(),
        Constant::Float(bits) => f32::from_bits(bits).into(),
        Constant::Double(bits) => f64::from_bits(bits).into(),
        Constant::String(text) => {
            encoded.copy(encoded.class.pool.text(text).ok()?)?;
            JValue::Text(encoded.class.pool.units(text).ok()?.into(), Identity::Interned)
        }
        _ => return None,
    })
}

fn loadable(encoded: &EncodedClass, index: u16) -> Option<JValue> {
    match encoded.class.pool.get(index).ok()? {
        Constant::Class(_) => encoded.class_name(index).map(JValue::Class),
        other => constant(encoded, other),
    }
}

fn action(encoded: &EncodedClass, code: &Code, index: usize) -> Option<Action> {
    let Instruction { opcode, operation, .. } = &code.instructions[index];
    let member = |index: &u16| encoded.member(encoded.class.pool.member(*index).ok()?);
    Some(match (operation, opcode) {
        (Operation::Load(_, slot), _) => Action::Load((*slot).into()),
        (Operation::Store(_, slot), _) => Action::Store((*slot).into()),
        (Operation::Increment(slot, amount), _) => Action::Increment((*slot).into(), (*amount).into()),
        (Operation::ArrayStore(_), _) => Action::StoreElement,
        (Operation::Return(kind), _) => Action::Return { has_value: kind.is_some() },
        (Operation::Switch(default, cases), _) => Action::Switch(*default, cases.clone()),
        (Operation::Jump(target), _) => jump(*opcode, *target)?,
        (Operation::Field(field), 178) => Action::GetStatic(member(field)?),
        (Operation::Field(field), 179) => Action::PutStatic(member(field)?),
        (Operation::Field(field), 180) => Action::GetField(member(field)?),
        (Operation::Field(field), _) => Action::PutField(member(field)?),
        (Operation::Invoke(method), 183) => Action::Invoke(Dispatch::Special, member(method)?),
        (Operation::Invoke(method), 184) => Action::Invoke(Dispatch::Static, member(method)?),
        (Operation::Invoke(site), 186) => Action::Dynamic(call_site(encoded, *site)?, member(site)?),
        (Operation::Invoke(method), _) => Action::Invoke(Dispatch::Virtual, member(method)?),
        (Operation::Leave | Operation::Other, _) => plain(encoded, code.encoded(index))?,
    })
}

fn jump(opcode: u8, target: usize) -> Option<Action> {
    const TESTS: [Operator; 6] = [Equal, NotEqual, Less, GreaterOrEqual, Greater, LessOrEqual];
    Some(match opcode {
        153..=158 => Action::IfZero(TESTS[usize::from(opcode - 153)], target),
        159..=164 => Action::IfInts(TESTS[usize::from(opcode - 159)], target),
        165 | 166 => Action::IfSame(opcode == 165, target),
        167 | 200 => Action::Goto(target),
        198 | 199 => Action::IfNull(opcode == 198, target),
        _ => return None,
    })
}

/// An instruction that the class file's reader leaves encoded.
fn plain(encoded: &EncodedClass, bytes: &[u8]) -> Option<Action> {
    use PrimitiveType::{Boolean, Byte, Char, Double, Float, Int, Long, Short};
    const ARITHMETIC: [Operator; 5] = [Add, Subtract, Multiply, Divide, Remainder];
    const BITWISE: [Operator; 6] = [ShiftLeft, ShiftRight, ShiftRightUnsigned, BitAnd, BitOr, BitXor];
    const CONVERSIONS: [PrimitiveType; 15] =
        [Long, Float, Double, Int, Float, Double, Int, Long, Double, Int, Long, Float, Byte, Char, Short];
    const ELEMENTS: [PrimitiveType; 8] = [Boolean, Char, Float, Double, Byte, Short, Int, Long];

    let opcode = *bytes.first()?;
    let after = |first: u8| usize::from(opcode - first);
    let byte = || bytes.get(1).copied();
    let pair = || Some(u16::from_be_bytes([*bytes.get(1)?, *bytes.get(2)?]));
    let class = || encoded.class_name(pair()?);
    Some(match opcode {
        0 => Action::Pop { words: 0 },
        1 => Action::Push(JValue::Null),
        2..=8 => Action::Push((i32::from(opcode) - 3).into()),
        9 | 10 => Action::Push((after(9) as i64).into()),
        11..=13 => Action::Push((after(11) as f32).into()),
        14 | 15 => Action::Push((after(14) as f64).into()),
        16 => Action::Push(i32::from(byte()? as i8).into()),
        17 => Action::Push(i32::from(pair()? as i16).into()),
        18 => Action::Push(loadable(encoded, byte()?.into())?),
        19 | 20 => Action::Push(loadable(encoded, pair()?)?),
        46..=53 => Action::LoadElement,
        87 | 88 => Action::Pop { words: after(86) },
        89..=94 => Action::Duplicate { words: 1 + after(89) / 3, under: after(89) % 3 },
        95 => Action::Swap,
        96..=115 => Action::Arithmetic(ARITHMETIC[after(96) / 4]),
        116..=119 => Action::Negate,
        120..=131 => Action::Arithmetic(BITWISE[after(120) / 2]),
        133..=147 => Action::Convert(CONVERSIONS[after(133)]),
        148 | 149 | 151 => Action::Compare(-1),
        150 | 152 => Action::Compare(1),
        187 => Action::New(class()?),
        188 => {
            let element = ELEMENTS.get(usize::from(byte()?).checked_sub(4)?)?;
            Action::NewArray(format!("{}[]", element.name()).into(), 1)
        }
        189 => Action::NewArray(format!("{}[]", class()?).into(), 1),
        190 => Action::Length,
        191 => Action::Throw,
        192 => Action::Cast(class()?),
        193 => Action::InstanceOf(class()?),
        194 | 195 => Action::Monitor,
        197 => Action::NewArray(class()?, (*bytes.get(3)?).into()),
        _ => return None,
    })
}

fn call_site(encoded: &EncodedClass, index: u16) -> Option<CallSite> {
    let pool = &encoded.class.pool;
    let &Constant::CallSite { bootstrap, .. } = pool.get(index).ok()? else { return None };
    let bootstrap = encoded.bootstraps.get(usize::from(bootstrap))?;
    let linker = pool.handle(bootstrap.method).ok()?;
    let arguments = &bootstrap.arguments[..];
    let member = |handle: &u16| encoded.member(pool.handle(*handle).ok()?);
    Some(match (linker.owner.rsplit('/').next()?, linker.name) {
        _ if !linker.owner.starts_with("java/lang/") || arguments.len() > 1024 => return None,
        ("StringConcatFactory", "makeConcatWithConstants") => {
            let mut constants = arguments.iter().map(|&argument| loadable(encoded, argument));
            let recipe = constants.next()??;
            CallSite::Concatenate(recipe_parts(recipe.text().ok()?, constants)?)
        }
        ("LambdaMetafactory", _) => {
            let handle = arguments.get(1)?;
            let &Constant::MethodHandle { kind, .. } = pool.get(*handle).ok()? else { return None };
            CallSite::Lambda(Dispatch::of_handle(kind)?, member(handle)?)
        }
        ("ObjectMethods", _) => {
            CallSite::RecordMethod(arguments.get(2..)?.iter().map(member).collect::<Option<_>>()?)
        }
        ("SwitchBootstraps", "typeSwitch") => CallSite::TypeSwitch(
            arguments.iter().map(|&label| loadable(encoded, label)).collect::<Option<_>>()?,
        ),
        _ => return None,
    })
}

/// In a recipe, U+0001 stands for an argument and U+0002 for a constant.
fn recipe_parts(
    recipe: &[u16],
    mut constants: impl Iterator<Item = Option<JValue>>,
) -> Option<Vec<Option<JValue>>> {
    let mut parts = Vec::new();
    for piece in recipe.split_inclusive(|unit| matches!(unit, 1 | 2)) {
        match piece {
            [text @ .., 1] => parts.extend([Some(text.into()), None]),
            [text @ .., 2] => parts.extend([Some(text.into()), Some(constants.next()??)]),
            text => parts.push(Some(text.into())),
        }
    }
    Some(parts)
}
