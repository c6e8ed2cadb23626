//! A class file's outline: its members and their attributes, which stay encoded until someone asks.

use crate::bytes::{Cursor, Put, narrow};
use crate::{Constant, Error, Pool, Result};

/// Bits of a class's or a member's `access`.
pub mod access {
    pub const PUBLIC: u16 = 0x0001;
    pub const PRIVATE: u16 = 0x0002;
    pub const PROTECTED: u16 = 0x0004;
    pub const STATIC: u16 = 0x0008;
    pub const FINAL: u16 = 0x0010;
    pub const SYNCHRONIZED: u16 = 0x0020;
    /// For a field. A method has [`BRIDGE`] there.
    pub const VOLATILE: u16 = 0x0040;
    pub const BRIDGE: u16 = 0x0040;
    pub const VARARGS: u16 = 0x0080;
    pub const NATIVE: u16 = 0x0100;
    pub const INTERFACE: u16 = 0x0200;
    pub const ABSTRACT: u16 = 0x0400;
    pub const SYNTHETIC: u16 = 0x1000;
    pub const ENUM: u16 = 0x4000;
}

const MAGIC: u32 = 0xcafe_babe;

/// The most bytes in the names of a class's supertypes and members. Each can be one long constant, used again.
const MOST_NAME_BYTES: usize = 16 << 20;

/// Copies names out of the pool, up to the limit.
struct Names(usize);

impl Names {
    fn copy(&mut self, name: &str) -> Result<String> {
        self.0 += name.len();
        if self.0 > MOST_NAME_BYTES {
            return Err(Error::Unsupported("its members' names are too long"));
        }
        Ok(name.into())
    }
}

#[derive(Clone, Debug)]
pub struct Class {
    minor_version: u16,
    /// 52 for Java 8, and one more for each later release.
    pub major_version: u16,
    pub pool: Pool,
    pub access: u16,
    /// As in `java/lang/String`.
    pub name: String,
    /// The superclass, if there is one, and then the interfaces.
    pub supertypes: Vec<String>,
    /// The encoded indexes of the two fields above.
    lineage: Vec<u8>,
    pub fields: Vec<Member>,
    pub methods: Vec<Member>,
    pub attributes: Vec<Attribute>,
}

/// A field or a method.
#[derive(Clone, Debug)]
pub struct Member {
    pub access: u16,
    pub name: String,
    pub descriptor: String,
    /// The encoded indexes of the two fields above.
    identity: u32,
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: u16,
    pub content: Vec<u8>,
}

/// How an `invokedynamic` is linked. Both parts are indexes of the constant pool.
#[derive(Clone, Debug)]
pub struct Bootstrap {
    pub method: u16,
    pub arguments: Vec<u16>,
}

impl Class {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let input = &mut Cursor::new(bytes);
        if input.u32()? != MAGIC {
            return Err(Error::Malformed("it does not start as a class file does"));
        }
        let minor_version = input.u16()?;
        let major_version = input.u16()?;
        let pool = Pool::read(input)?;
        let access = input.u16()?;
        let start = input.position;
        let name = pool.class(input.u16()?)?.into();
        let superclass = Some(input.u16()?).filter(|&index| index != 0);
        let supertypes = superclass.into_iter().chain(input.list(Cursor::u16)?);
        let names = &mut Names(0);
        let supertypes = supertypes.map(|index| names.copy(pool.class(index)?)).collect::<Result<_>>()?;
        let lineage = input.since(start).to_vec();
        let fields = input.list(|input| Member::read(input, &pool, names))?;
        let methods = input.list(|input| Member::read(input, &pool, names))?;
        let attributes = input.list(Attribute::read)?;
        if !input.is_done() {
            return Err(Error::Malformed("bytes follow its end"));
        }
        Ok(Self {
            minor_version,
            major_version,
            pool,
            access,
            name,
            supertypes,
            lineage,
            fields,
            methods,
            attributes,
        })
    }

    pub fn write(&self) -> Vec<u8> {
        let mut out = Vec::new();
        out.put32(MAGIC);
        out.put16(self.minor_version);
        out.put16(self.major_version);
        self.pool.write(&mut out);
        out.put16(self.access);
        out.extend(&self.lineage);
        for members in [&self.fields, &self.methods] {
            out.put16(members.len() as u16);
            for member in members {
                out.put16(member.access);
                out.put32(member.identity);
                Attribute::write_all(&member.attributes, &mut out);
            }
        }
        Attribute::write_all(&self.attributes, &mut out);
        out
    }

    /// The name of the source file, without its folders.
    pub fn source_file(&self) -> Option<&str> {
        self.pool.text(self.index_in(&self.attributes, "SourceFile")?).ok()
    }

    /// The map from this class's line numbers to those of other files (JSR 45), as Kotlin writes it.
    pub fn source_map(&self) -> Option<&str> {
        str::from_utf8(self.attribute(&self.attributes, "SourceDebugExtension")?).ok()
    }

    pub fn bootstraps(&self) -> Result<Vec<Bootstrap>> {
        let content = self.attribute(&self.attributes, "BootstrapMethods").unwrap_or(&[0, 0]);
        Cursor::new(content)
            .list(|input| Ok(Bootstrap { method: input.u16()?, arguments: input.list(Cursor::u16)? }))
    }

    /// The value that a static field has before any code runs, unless that is zero.
    pub fn constant_value(&self, field: &Member) -> Option<&Constant> {
        self.pool.get(self.index_in(&field.attributes, "ConstantValue")?).ok()
    }

    /// A member's descriptor with its generic types, if it has any.
    pub fn generic_signature(&self, member: &Member) -> Option<&str> {
        self.pool.text(self.index_in(&member.attributes, "Signature")?).ok()
    }

    /// The descriptors of a member's annotations, up to the first one that has elements.
    pub fn annotations(&self, member: &Member) -> Vec<&str> {
        let content = self.attribute(&member.attributes, "RuntimeVisibleAnnotations").unwrap_or(&[0, 0]);
        let mut names = Vec::new();
        for &[high, low, elements @ ..] in content.get(2..).unwrap_or_default().as_chunks::<4>().0 {
            names.extend(self.pool.text(u16::from_be_bytes([high, low])));
            if elements != [0, 0] {
                break;
            }
        }
        names
    }

    /// Gives a method annotations that have no elements, each named by its descriptor.
    pub fn annotate(&mut self, method: usize, annotations: &[&str]) -> Result<()> {
        const NAME: &str = "RuntimeVisibleAnnotations";
        let old = self.attribute(&self.methods[method].attributes, NAME).unwrap_or(&[0, 0]);
        let mut content = Vec::new();
        content.put16(narrow(usize::from(Cursor::new(old).u16()?) + annotations.len(), "annotations")?);
        content.extend(&old[2..]);
        for annotation in annotations {
            content.put16(self.pool.add_text(annotation)?);
            content.put16(0);
        }
        let name = self.pool.add_text(NAME)?;
        self.methods[method].attributes.retain(|attribute| self.pool.text(attribute.name) != Ok(NAME));
        self.methods[method].attributes.push(Attribute { name, content });
        Ok(())
    }

    pub(crate) fn attribute<'a>(&self, among: &'a [Attribute], name: &str) -> Option<&'a [u8]> {
        let found = among.iter().find(|attribute| self.pool.text(attribute.name) == Ok(name))?;
        Some(&found.content)
    }

    pub(crate) fn index_in(&self, among: &[Attribute], name: &str) -> Option<u16> {
        Cursor::new(self.attribute(among, name)?).u16().ok()
    }
}

impl Member {
    fn read(input: &mut Cursor, pool: &Pool, names: &mut Names) -> Result<Self> {
        let access = input.u16()?;
        let identity = input.u32()?;
        Ok(Self {
            access,
            name: names.copy(pool.text((identity >> 16) as u16)?)?,
            descriptor: names.copy(pool.text(identity as u16)?)?,
            identity,
            attributes: input.list(Attribute::read)?,
        })
    }

    /// Whether it has any of these [`access`] bits.
    pub fn is(&self, bits: u16) -> bool {
        self.access & bits != 0
    }
}

impl Attribute {
    pub(crate) fn read(input: &mut Cursor) -> Result<Self> {
        let name = input.u16()?;
        let length = input.u32()?;
        Ok(Self { name, content: input.take(length as usize)?.to_vec() })
    }

    pub(crate) fn write_all(attributes: &[Self], out: &mut Vec<u8>) {
        out.put16(attributes.len() as u16);
        for attribute in attributes {
            out.put16(attribute.name);
            out.put32(attribute.content.len() as u32);
            out.extend(&attribute.content);
        }
    }
}
