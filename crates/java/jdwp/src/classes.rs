//! A JVM's classes and methods, each read once and declared to the recording as it is first needed.

use std::path::PathBuf;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavestep_classfile::type_name;
use wavestep_java_common::selection::{Filters, fits, is_bundled, is_jdk};
use wavestep_java_common::source_map::SourceMap;
use wavestep_java_common::sources::Sources;
use wavestep_model::{
    Function, FunctionId, ObjectId, Owner, SiteId, Source, SourceId, Value, Variable, VariableId,
};
use wavestep_snapshots::SnapshotWriter;

use crate::changes::Bytecodes;
use crate::connection::Connection;
use crate::ids::{FieldId, MethodId, ReferenceTypeId};
use crate::objects::ClassLayout;
use crate::packet::command::*;
use crate::packet::{Body, CodeLocation, Part, Result, malformed, optional};

pub const STATIC: i32 = 0x8;
pub const FINAL: i32 = 0x10;
pub const BRIDGE: i32 = 0x40;
const NATIVE: i32 = 0x100;
pub const ABSTRACT: i32 = 0x400;
/// The class file's own flag, and the protocol's.
const SYNTHETIC: i32 = 0x1000 | 0xf000_0000_u32 as i32;
pub const PREPARED: i32 = 2;
const DEEPEST_HIERARCHY: usize = 256;

/// A connection, and what has been learnt through it that cannot change.
pub struct Jvm {
    pub wire: Connection,
    pub filters: Filters,
    pub sources: Sources,
    pub class_path: Vec<PathBuf>,
    /// 8, 17, 25.
    pub release: u32,
    pub cache: Cache,
}

#[derive(Default)]
pub struct Cache {
    classes: FxHashMap<ReferenceTypeId, Rc<Class>>,
    methods: FxHashMap<ReferenceTypeId, Rc<[MethodInfo]>>,
    code: FxHashMap<(ReferenceTypeId, MethodId), Rc<Code>>,
    files: FxHashMap<ReferenceTypeId, Option<Rc<str>>>,
    source_maps: FxHashMap<ReferenceTypeId, SourceMap>,
    sources: FxHashMap<String, SourceId>,
    /// The static fields of the program's own classes that have had a frame.
    pub statics: Vec<(ReferenceTypeId, Vec<(FieldId, VariableId)>)>,
    pub bytecodes: Bytecodes,
    /// The classes whose files have been looked for.
    pub looked_for: FxHashSet<ReferenceTypeId>,
    pub layouts: FxHashMap<ReferenceTypeId, Rc<ClassLayout>>,
    /// By object: its class, an array's length, and what a string or a box stands for.
    pub types: FxHashMap<ObjectId, ReferenceTypeId>,
    pub lengths: FxHashMap<ObjectId, usize>,
    pub constants: FxHashMap<ObjectId, Value>,
}

pub struct Class {
    pub id: ReferenceTypeId,
    /// As in `com.acme.Bank$Account` or `int[]`.
    pub name: String,
    pub signature: String,
    pub superclass: Option<Rc<Class>>,
    pub fields: Vec<FieldInfo>,
}

/// A field or a method.
#[derive(Clone, Debug)]
pub struct Member<Id> {
    pub class: ReferenceTypeId,
    pub id: Id,
    pub name: String,
    pub signature: String,
    pub modifiers: i32,
}

pub type FieldInfo = Member<FieldId>;
pub type MethodInfo = Member<MethodId>;

impl<Id> Member<Id> {
    pub fn is(&self, modifier: i32) -> bool {
        self.modifiers & modifier != 0
    }
}

impl Class {
    pub fn is_array(&self) -> bool {
        self.signature.starts_with('[')
    }

    /// Itself, and then each superclass.
    pub fn chain(&self) -> impl Iterator<Item = &Class> {
        std::iter::successors(Some(self), |class| class.superclass.as_deref())
    }

    pub fn field(&self, name: &str) -> Option<&FieldInfo> {
        self.chain().flat_map(|class| &class.fields).find(|field| field.name == name)
    }
}

/// The first instruction of each stretch of a line, in order, with the line.
pub type Lines = Vec<(u64, u32)>;

pub struct Code {
    pub function: FunctionId,
    pub is_own: bool,
    /// A lambda's glue, a proxy or a bridge, which is in no source.
    pub is_glue: bool,
    lines: Lines,
    locals: Vec<Local>,
}

pub struct Local {
    pub variable: VariableId,
    pub name: String,
    pub signature: String,
    pub slot: i32,
    scope: std::ops::Range<u64>,
}

impl Code {
    pub fn line(&self, index: u64) -> u32 {
        line_at(&self.lines, index)
    }

    pub fn starts_line(&self, index: u64) -> bool {
        self.lines.binary_search_by_key(&index, |&(start, _)| start).is_ok()
    }

    pub fn locals(&self, index: u64) -> impl Iterator<Item = &Local> {
        self.locals.iter().filter(move |local| local.scope.contains(&index))
    }

    pub fn site(&self, index: u64, starts_line: bool, writer: &mut SnapshotWriter) -> SiteId {
        writer.site(
            self.function,
            self.line(index),
            self.locals(index).map(|local| local.variable),
            starts_line,
        )
    }
}

fn line_at(lines: &[(u64, u32)], index: u64) -> u32 {
    lines[..lines.partition_point(|&(start, _)| start <= index)].last().map_or(0, |&(_, line)| line)
}

fn members<Id>(
    class: ReferenceTypeId,
    mut reply: Body,
    id: fn(&mut Body) -> Result<Id>,
) -> Result<Vec<Member<Id>>> {
    reply.list(|body| {
        Ok(Member {
            class,
            id: id(body)?,
            name: body.text()?,
            signature: body.text()?,
            modifiers: body.int()?,
        })
    })
}

impl Jvm {
    /// Whether a class is the program's own, which stepping enters and `record` records.
    pub fn is_own(&self, class: &str) -> bool {
        let Filters { include, exclude, .. } = &self.filters;
        let is_library = is_jdk(class) || is_bundled(class) || class.starts_with("com.sun.");
        (if include.is_empty() { !is_library } else { fits(include, class) })
            && !fits(exclude, class)
            && !class.ends_with(']')
    }

    /// Whether stepping enters a class, though it may be a library's.
    pub fn is_entered(&self, class: &str) -> bool {
        self.is_own(class) || fits(&self.filters.step_into, class)
    }

    pub fn class(&mut self, id: ReferenceTypeId) -> Result<Rc<Class>> {
        self.class_within(id, DEEPEST_HIERARCHY)
    }

    fn class_within(&mut self, id: ReferenceTypeId, room: usize) -> Result<Rc<Class>> {
        if let Some(class) = self.cache.classes.get(&id) {
            return Ok(class.clone());
        }
        let room = room.checked_sub(1).ok_or_else(|| malformed("a class is its own superclass"))?;
        let subject = [Part::Class(id)];
        let signature = self.wire.read(SIGNATURE, &subject)?.text()?;
        let mut fields = Vec::new();
        let mut superclass = None;
        if signature.starts_with('L') {
            self.wire.prefetch(SUPERCLASS, &subject);
            fields = members(id, self.wire.read(FIELDS, &subject)?, Body::field)?;
            let above = self.wire.read(SUPERCLASS, &subject)?.class()?;
            superclass =
                (above != ReferenceTypeId::NULL).then(|| self.class_within(above, room)).transpose()?;
        }
        let class = Rc::new(Class { id, name: type_name(&signature), signature, superclass, fields });
        Ok(self.cache.classes.entry(id).or_insert(class).clone())
    }

    /// Every class and interface above a class, nearest first.
    pub fn supertypes(&mut self, class: &Rc<Class>) -> Result<Vec<Rc<Class>>> {
        let mut found: Vec<Rc<Class>> =
            std::iter::successors(Some(class.clone()), |class| class.superclass.clone()).collect();
        let mut next = 0;
        while let Some(below) = found.get(next).filter(|class| class.signature.starts_with('L')) {
            for id in self.wire.read(INTERFACES, &[Part::Class(below.id)])?.list(Body::class)? {
                if found.iter().all(|known| known.id != id) {
                    found.push(self.class(id)?);
                }
            }
            next += 1;
        }
        found.sort_by_key(|above| above.name == "java.lang.Object" && above.id != class.id);
        Ok(found.split_off(1))
    }

    /// The id and name of every class that is ready for breakpoints. It is asked afresh, since classes load
    /// while the JVM runs and while it evaluates.
    pub fn loaded(&mut self) -> Result<Vec<(ReferenceTypeId, String)>> {
        let all = self
            .wire
            .ask(ALL_CLASSES, &[])?
            .list(|body| Ok((body.tagged_class()?, body.text()?, body.int()?)))?;
        let ready = all
            .into_iter()
            .filter(|(_, signature, status)| signature.starts_with('L') && status & PREPARED != 0);
        Ok(ready.map(|(id, signature, _)| (id, type_name(&signature))).collect())
    }

    pub fn class_named(&mut self, name: &str) -> Result<Option<Rc<Class>>> {
        let signature = format!("L{};", name.replace('.', "/"));
        let mut reply = self.wire.read(CLASSES_BY_SIGNATURE, &[Part::Text(&signature)])?;
        let found = reply.list(|body| Ok((body.tagged_class()?, body.int()?)))?;
        found.iter().find(|(_, status)| status & PREPARED != 0).map(|&(id, _)| self.class(id)).transpose()
    }

    pub fn methods(&mut self, class: ReferenceTypeId) -> Result<Rc<[MethodInfo]>> {
        if !self.cache.methods.contains_key(&class) {
            let methods = members(class, self.wire.read(METHODS, &[Part::Class(class)])?, Body::method)?;
            self.cache.methods.insert(class, methods.into());
        }
        Ok(self.cache.methods[&class].clone())
    }

    pub fn prefetch_file(&mut self, class: ReferenceTypeId) {
        if !self.cache.files.contains_key(&class) {
            self.wire.prefetch(SOURCE_FILE, &[Part::Class(class)]);
        }
    }

    /// The file that a class was compiled from, as in `com/acme/Bank.java`.
    pub fn file(&mut self, class: ReferenceTypeId, name: &str) -> Result<Option<Rc<str>>> {
        if !self.cache.files.contains_key(&class) {
            let file = optional(
                self.wire.read(SOURCE_FILE, &[Part::Class(class)]).and_then(|mut reply| reply.text()),
            )?;
            let folder = name[..name.rfind('.').map_or(0, |dot| dot + 1)].replace('.', "/");
            self.cache.files.insert(class, file.map(|file| (folder + &file).into()));
        }
        Ok(self.cache.files[&class].clone())
    }

    pub fn source(&mut self, path: &str, writer: &mut SnapshotWriter) -> SourceId {
        if let Some(&id) = self.cache.sources.get(path) {
            return id;
        }
        let entries = if is_jdk(path) { &[][..] } else { &self.class_path };
        let package = path.rsplit_once('/').map_or("", |(package, _)| package);
        let likely = entries.iter().filter(|entry| entry.join(package).is_dir()).chain(entries.first());
        let mut origins = likely.map(|entry| Some(&**entry)).chain([None]);
        let found = origins.find_map(|origin| self.sources.find(path, origin).transpose()).transpose();
        let found = found.unwrap_or_else(|unreadable| {
            writer.notice(unreadable.to_string());
            None
        });
        let id = writer
            .recorder
            .declare_source(found.unwrap_or(Source { name: path.into(), ..Source::default() }));
        *self.cache.sources.entry(path.into()).or_insert(id)
    }

    /// Each method of a class that has code of its own, with its lines.
    pub fn line_tables(&mut self, class: ReferenceTypeId) -> Result<Vec<(MethodInfo, Lines)>> {
        let methods = self.methods(class)?;
        let written = || methods.iter().filter(|method| !method.is(BRIDGE));
        written().for_each(|method| {
            self.wire.prefetch(LINE_TABLE, &[Part::Class(class), Part::Method(method.id)])
        });
        written().map(|method| Ok((method.clone(), self.lines(class, method.id)?))).collect()
    }

    fn lines(&mut self, class: ReferenceTypeId, method: MethodId) -> Result<Lines> {
        let Some(mut table) =
            optional(self.wire.read(LINE_TABLE, &[Part::Class(class), Part::Method(method)]))?
        else {
            return Ok(Vec::new());
        };
        let _first_and_last = (table.long()?, table.long()?);
        let source_map = self.source_map(class)?;
        let mut lines = table.list(|body| Ok((body.long()?, source_map.line(body.int()? as u16))))?;
        lines.reverse();
        lines.sort_by_key(|&(start, _)| start);
        lines.dedup_by_key(|&mut (start, _)| start);
        Ok(lines)
    }

    fn source_map(&mut self, class: ReferenceTypeId) -> Result<&SourceMap> {
        if !self.cache.source_maps.contains_key(&class) {
            let text = optional(
                self.wire.read(SOURCE_MAP, &[Part::Class(class)]).and_then(|mut reply| reply.text()),
            )?;
            self.cache.source_maps.insert(class, SourceMap::parse(&text.unwrap_or_default()));
        }
        Ok(&self.cache.source_maps[&class])
    }

    pub fn code(&mut self, location: CodeLocation, writer: &mut SnapshotWriter) -> Result<Rc<Code>> {
        if !self.cache.code.contains_key(&(location.class, location.method)) {
            let code = self.declare(location, writer)?;
            self.cache.code.insert((location.class, location.method), Rc::new(code));
        }
        Ok(self.cache.code[&(location.class, location.method)].clone())
    }

    fn declare(&mut self, location: CodeLocation, writer: &mut SnapshotWriter) -> Result<Code> {
        let subject = [Part::Class(location.class), Part::Method(location.method)];
        [LINE_TABLE, VARIABLE_TABLE].into_iter().for_each(|command| self.wire.prefetch(command, &subject));
        self.prefetch_file(location.class);
        let class = self.class(location.class)?;
        let methods = self.methods(location.class)?;
        let method = methods.iter().find(|method| method.id == location.method);
        let lines = self.lines(location.class, location.method)?;
        let file = self.file(class.id, &class.name)?;
        let is_made = class.name.contains("$$Lambda")
            || class.name.contains("LambdaForm$")
            || class.name.contains("$Proxy");
        let is_glue = (is_made && lines.is_empty()) || method.is_some_and(|method| method.is(BRIDGE));
        let is_own = self.is_own(&class.name) && !is_glue;
        let path =
            file.map_or_else(|| format!("{}.class", class.name.replace('.', "/")), |file| file.to_string());
        let source = self.source(if is_glue { "generated code" } else { &path }, writer);
        let function = writer.recorder.declare_function(Function {
            name: format!("{}.{}", class.name, method.map_or("<replaced>", |method| &method.name)),
            namespace: class.name.clone(),
            source,
            line: lines.first().map_or(0, |&(_, line)| line),
            library: !is_own,
        });
        let mut table = Vec::new();
        if let Some(mut reply) = optional(self.wire.read(VARIABLE_TABLE, &subject))? {
            let _arguments = reply.int()?;
            table = reply.list(|body| {
                Ok((body.long()?, body.text()?, body.text()?, body.int()? as u32, body.int()?))
            })?;
        } else if let Some(method) = method.filter(|method| !method.is(NATIVE)) {
            if !method.is(STATIC) {
                table.push((0, "this".into(), class.signature.clone(), u32::MAX, 0));
            }
            if is_own && method.name != "<clinit>" {
                writer
                    .notice(format!("{path} was compiled without -g, so its local variables have no names"));
            }
        }
        if is_own {
            if writer.recorder.catalog()[source].text.is_none() {
                writer.notice(format!("no source was found for {path}; name its folder with --source-path"));
            }
            self.declare_statics(&class, writer);
            self.keep_class_files(&class, writer)?;
        }
        table.sort_by_key(|&(start, .., slot)| (slot, start));
        let local = |(start, name, signature, length, slot): (u64, String, String, u32, i32)| {
            // A variable's scope starts just after the store that declares it.
            let line = line_at(&lines, start.saturating_sub(1));
            let declared = Variable {
                name: name.clone(),
                owner: Owner::Local(function),
                line,
                type_name: type_name(&signature),
            };
            Local {
                variable: writer.variable(declared),
                name,
                signature,
                slot,
                scope: start..start.saturating_add(length.into()),
            }
        };
        let locals = table.into_iter().map(local).collect();
        Ok(Code { function, is_own, is_glue, lines, locals })
    }

    /// Declares the static fields of a class, so that each stop reads them.
    pub fn declare_statics(&mut self, class: &Class, writer: &mut SnapshotWriter) {
        let shown = class.fields.iter().filter(|field| field.is(STATIC) && !field.is(SYNTHETIC));
        if shown.clone().next().is_some() && self.cache.statics.iter().all(|(known, _)| *known != class.id) {
            let declare = |field: &FieldInfo| {
                let owner = Owner::Global(class.name.clone());
                let type_name = type_name(&field.signature);
                (field.id, writer.variable(Variable { name: field.name.clone(), owner, line: 0, type_name }))
            };
            self.cache.statics.push((class.id, shown.map(declare).collect()));
        }
    }
}
