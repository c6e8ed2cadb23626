//! A class file from a recording, with its names as Java writes them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use wavestep_classfile::{Bootstrap, Class, Member, MemberRef, Signature, access, type_name};
use wavestep_model::ArcStr;

use super::linked::{self, LinkedCode};
use crate::value::JValue;

pub struct ClassFile {
    pub name: ArcStr,
    pub access: u16,
    /// The superclass, and then the interfaces.
    pub supertypes: Vec<ArcStr>,
    pub fields: Vec<FieldInfo>,
    pub methods: Vec<MethodInfo>,
    encoded: Arc<EncodedClass>,
}

pub struct FieldInfo {
    pub name: ArcStr,
    pub type_name: ArcStr,
    pub access: u16,
    /// Whether its type is a type variable, and so may be narrower where it is used.
    pub is_generic: bool,
    /// What a static holds before any code runs, unless that is zero.
    pub constant: Option<JValue>,
}

pub struct MethodInfo {
    pub id: Arc<MemberName>,
    pub access: u16,
    /// Whether its result's type is a type variable.
    pub is_generic: bool,
    /// Whether it takes or gives an array of a type variable.
    pub has_generic_array: bool,
    index: usize,
    encoded: Arc<EncodedClass>,
    code: OnceLock<Option<LinkedCode>>,
}

/// A field or a method, as code refers to it.
#[derive(Debug)]
pub struct MemberName {
    pub owner: ArcStr,
    pub name: ArcStr,
    pub parameters: Vec<ArcStr>,
    /// A field's type, or what a method returns, which may be `void`.
    pub result: ArcStr,
}

pub struct EncodedClass {
    pub class: Class,
    pub bootstraps: Vec<Bootstrap>,
    /// How many more bytes of its constants may be copied. A hostile class can use one long constant many times.
    room: AtomicUsize,
}

impl EncodedClass {
    /// None once too much has been copied.
    pub fn copy<'a>(&self, text: &'a str) -> Option<&'a str> {
        let taken =
            self.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |room| room.checked_sub(text.len()));
        taken.ok().map(|_| text)
    }

    pub fn class_name(&self, index: u16) -> Option<ArcStr> {
        Some(source_form(self.copy(self.class.pool.class(index).ok()?)?))
    }

    pub fn member(&self, member: MemberRef) -> Option<Arc<MemberName>> {
        [member.owner, member.name, member.descriptor]
            .iter()
            .try_for_each(|text| self.copy(text).map(drop))?;
        MemberName::of(member).map(Arc::new)
    }
}

/// `java/lang/String` as `java.lang.String`, and `[I` as `int[]`.
fn source_form(name: &str) -> ArcStr {
    if name.starts_with('[') { type_name(name).into() } else { name.replace('/', ".").into() }
}

impl MemberName {
    pub fn new(owner: &str, name: &str, parameters: &[&str], result: &str) -> Self {
        let parameters = parameters.iter().map(|&parameter| parameter.into()).collect();
        Self { owner: owner.into(), name: name.into(), parameters, result: result.into() }
    }

    pub fn of(member: MemberRef) -> Option<Self> {
        let owner = source_form(member.owner);
        let name = member.name.into();
        if !member.descriptor.starts_with('(') {
            return Some(Self {
                owner,
                name,
                parameters: Vec::new(),
                result: type_name(member.descriptor).into(),
            });
        }
        let signature = Signature::parse(member.descriptor).ok()?;
        let parameters = signature.parameters.iter().map(|parameter| type_name(parameter).into()).collect();
        let result = signature.result.map_or("void".into(), |result| type_name(result).into());
        Some(Self { owner, name, parameters, result })
    }

    /// Whether one would override the other.
    pub fn has_signature_of(&self, other: &Self) -> bool {
        self.name == other.name && self.parameters == other.parameters && self.result == other.result
    }
}

impl ClassFile {
    pub fn read(bytes: &[u8]) -> Option<Self> {
        /// Real classes copy a few times their own size.
        const MOST_COPIES: usize = 256;
        let room = AtomicUsize::new(bytes.len() * MOST_COPIES);
        let class = Class::read(bytes).ok()?;
        let encoded = Arc::new(EncodedClass { bootstraps: class.bootstraps().ok()?, class, room });
        let class = &encoded.class;
        let field = |member: &Member| FieldInfo {
            name: member.name.as_str().into(),
            type_name: type_name(&member.descriptor).into(),
            access: member.access,
            is_generic: class.generic_signature(member).is_some_and(|signature| signature.starts_with('T')),
            constant: class.constant_value(member).and_then(|constant| linked::constant(&encoded, constant)),
        };
        let method = |(index, member): (usize, &Member)| {
            let reference =
                MemberRef { owner: &class.name, name: &member.name, descriptor: &member.descriptor };
            Some(MethodInfo {
                id: encoded.member(reference)?,
                access: member.access,
                is_generic: class.generic_signature(member).is_some_and(|signature| signature.contains(")T")),
                has_generic_array: class
                    .generic_signature(member)
                    .is_some_and(|signature| signature.contains("[T")),
                index,
                encoded: Arc::clone(&encoded),
                code: OnceLock::new(),
            })
        };
        Some(Self {
            name: source_form(&class.name),
            access: class.access,
            supertypes: class.supertypes.iter().map(|name| source_form(name)).collect(),
            fields: class.fields.iter().map(field).collect(),
            methods: class.methods.iter().enumerate().map(method).collect::<Option<_>>()?,
            encoded: Arc::clone(&encoded),
        })
    }

    /// For what only reflection asks about.
    pub fn parsed(&self) -> &Class {
        &self.encoded.class
    }

    pub fn is(&self, bits: u16) -> bool {
        self.access & bits != 0
    }

    pub fn field(&self, name: &str) -> Option<&FieldInfo> {
        self.fields.iter().find(|field| field.name == name)
    }

    pub fn method(&self, wanted: &MemberName) -> Option<&MethodInfo> {
        self.methods.iter().find(|method| method.id.has_signature_of(wanted))
    }

    pub fn methods_named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a MethodInfo> {
        self.methods.iter().filter(move |method| method.id.name == name)
    }
}

impl FieldInfo {
    pub fn is(&self, bits: u16) -> bool {
        self.access & bits != 0
    }
}

impl MethodInfo {
    pub fn is(&self, bits: u16) -> bool {
        self.access & bits != 0
    }

    /// Whether a subclass can override it.
    pub fn is_virtual(&self) -> bool {
        !self.is(access::STATIC | access::PRIVATE)
    }

    /// As [`MethodInfo::code`], but the caller's own.
    pub fn link(&self) -> Option<LinkedCode> {
        linked::link(&self.encoded, self.index)
    }

    /// None if it is abstract or native, or cannot be read.
    pub fn code(&self) -> Option<&LinkedCode> {
        self.code.get_or_init(|| linked::link(&self.encoded, self.index)).as_ref()
    }
}
