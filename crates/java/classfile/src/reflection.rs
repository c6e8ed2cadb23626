//! What a class file says only for reflection's sake: where a class is nested, its generic types and its annotations.

use crate::bytes::Cursor;
use crate::{Attribute, Class, Error, Member, Result};

/// How a class is declared inside another.
#[derive(Clone, Debug)]
pub struct Nesting {
    /// The class around it, as in `java/util/Map`.
    pub enclosing: String,
    /// False for one that is declared in a method or an initialiser.
    pub is_member: bool,
    /// It is empty for an anonymous class.
    pub simple_name: String,
    pub access: u16,
}

/// How deeply annotations may be values of each other.
const DEEPEST_ANNOTATION: usize = 32;

impl Class {
    /// None for a class at the top level.
    pub fn nesting(&self) -> Result<Option<Nesting>> {
        let content = self.attribute(&self.attributes, "InnerClasses").unwrap_or(&[0, 0]);
        let entries = Cursor::new(content)
            .list(|input| Ok([input.u16()?, input.u16()?, input.u16()?, input.u16()?]))?;
        let is_own = |entry: &[u16; 4]| self.pool.class(entry[0]) == Ok(self.name.as_str());
        let Some([_, outer, name, access]) = entries.into_iter().find(is_own) else { return Ok(None) };
        let enclosing = match outer {
            0 => self.index_in(&self.attributes, "EnclosingMethod").unwrap_or(0),
            _ => outer,
        };
        Ok(Some(Nesting {
            enclosing: self.pool.class(enclosing)?.into(),
            is_member: outer != 0,
            simple_name: if name == 0 { "" } else { self.pool.text(name)? }.into(),
            access,
        }))
    }

    /// Its type parameters and its generic supertypes, if it has any.
    pub fn class_signature(&self) -> Option<&str> {
        self.pool.text(self.index_in(&self.attributes, "Signature")?).ok()
    }

    /// The annotations that reflection sees among a class's or a member's attributes.
    pub fn annotations_among(&self, attributes: &[Attribute]) -> Result<Vec<Annotation>> {
        let content = self.attribute(attributes, "RuntimeVisibleAnnotations").unwrap_or(&[0, 0]);
        Cursor::new(content).list(|input| Annotation::read(input, DEEPEST_ANNOTATION))
    }

    /// For a method of an annotation's interface.
    pub fn default_element(&self, method: &Member) -> Result<Option<Element>> {
        let content = self.attribute(&method.attributes, "AnnotationDefault");
        content.map(|content| Element::read(&mut Cursor::new(content), DEEPEST_ANNOTATION)).transpose()
    }
}

/// Here and in an [`Element`], each number is an index in the class's pool.
#[derive(Clone, Debug)]
pub struct Annotation {
    pub descriptor: u16,
    /// Each with its name.
    pub elements: Vec<(u16, Element)>,
}

#[derive(Clone, Debug)]
pub enum Element {
    Number(u16),
    Text(u16),
    /// By its descriptor.
    Class(u16),
    /// An enum's constant, by its name.
    Constant(u16),
    Annotation(Annotation),
    Array(Vec<Element>),
}

impl Annotation {
    fn read(input: &mut Cursor, room: usize) -> Result<Self> {
        let descriptor = input.u16()?;
        Ok(Self {
            descriptor,
            elements: input.list(|input| Ok((input.u16()?, Element::read(input, room)?)))?,
        })
    }
}

impl Element {
    fn read(input: &mut Cursor, room: usize) -> Result<Self> {
        let room = room.checked_sub(1).ok_or(Error::Malformed("its annotations are nested too deeply"))?;
        Ok(match input.u8()? {
            b'@' => Self::Annotation(Annotation::read(input, room)?),
            b'[' => Self::Array(input.list(|input| Self::read(input, room))?),
            b'e' => Self::Constant(input.u16().and_then(|_enum| input.u16())?),
            b'c' => Self::Class(input.u16()?),
            b's' => Self::Text(input.u16()?),
            _ => Self::Number(input.u16()?),
        })
    }
}
