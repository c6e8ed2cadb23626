//! The globals and functions, gathered before any code is checked so that order does not matter.

use rustc_hash::FxHashMap;
use wavestep_antlr::runtime::Token;
use wavestep_model::FunctionId;
use wavestep_vm::NativeId;
use wavestep_vm::tree::Variable;

use super::{Report, variable};
use crate::runtime::Native;
use crate::syntax::{self, Node, StatementLabel, grammar};
use crate::types::Type;

#[derive(Clone, Default)]
pub struct Names {
    pub(super) globals: Vec<Variable>,
    global_by_name: FxHashMap<String, usize>,
    own: FxHashMap<String, Signature>,
    /// Only here may functions share a name. They differ in their parameters.
    library: FxHashMap<String, Vec<Signature>>,
    function_count: u32,
    /// The native functions that a host gives.
    hosted: FxHashMap<String, NativeId>,
}

#[derive(Clone)]
pub struct Signature {
    pub id: FunctionId,
    pub name: String,
    pub parameters: Vec<(String, Type)>,
    pub result: Type,
    pub library: bool,
    line: u32,
}

impl Names {
    /// Adds a global that has its value before the first statement. It is on no line.
    pub fn add_input(&mut self, name: &str, declared: Type) {
        self.global_by_name.insert(name.into(), self.globals.len());
        self.globals.push(Variable { name: name.into(), type_name: declared.name().into(), line: 0 });
    }

    pub fn add_hosted(&mut self, name: &str, id: NativeId) {
        self.hosted.insert(name.into(), id);
    }

    /// A host's function hides the language's own, and the program's hides it.
    pub(super) fn hosted(&self, name: &str) -> Option<NativeId> {
        if self.own.contains_key(name) { None } else { self.hosted.get(name).copied() }
    }

    /// Adds a file's names, and returns its functions in the order of their ids.
    pub(super) fn declare<'t>(
        &mut self,
        file: Node<'t>,
        library: bool,
        report: &mut Report,
    ) -> Vec<(Node<'t>, Signature)> {
        for statement in file.child_rules(grammar::RULE_STATEMENT) {
            if StatementLabel::of(statement) == Some(StatementLabel::Declaration) {
                self.declare_global(statement, report);
            }
        }
        file.child_rules(grammar::RULE_FUNCTION)
            .map(|node| (node, self.declare_function(node, library, report)))
            .collect()
    }

    fn declare_global(&mut self, declaration: Node, report: &mut Report) {
        let name = syntax::name(declaration);
        let first = *self.global_by_name.entry(name.text_or_empty().into()).or_insert(self.globals.len());
        if let Some(first) = self.globals.get(first) {
            report.declared_twice(name, first.line);
        }
        self.globals.push(variable(name, report.declared_type(declaration)));
    }

    fn declare_function(&mut self, definition: Node, library: bool, report: &mut Report) -> Signature {
        // The top-level code is function 0.
        self.function_count += 1;
        let name = syntax::name(definition);
        let result = report.declared_type(definition);
        let parameter = |node| (syntax::name(node).text_or_empty().into(), report.declared_type(node));
        let signature = Signature {
            id: FunctionId(self.function_count),
            name: name.text_or_empty().into(),
            parameters: definition.child_rules(grammar::RULE_PARAMETER).map(parameter).collect(),
            result,
            library,
            line: name.line() as u32,
        };
        if library {
            self.library.entry(signature.name.clone()).or_default().push(signature.clone());
        } else if let Some(first) = self.own.get(&signature.name) {
            report.declared_twice(name, first.line);
        } else {
            self.own.insert(signature.name.clone(), signature.clone());
        }
        signature
    }

    pub(super) fn global(&self, name: &str) -> Option<usize> {
        self.global_by_name.get(name).copied()
    }

    /// A program's own definition wins, but the library never sees it.
    pub(super) fn functions(&self, name: &str, from_library: bool) -> &[Signature] {
        match self.own.get(name) {
            Some(own) if !from_library => std::slice::from_ref(own),
            _ if is_private(name) && !from_library => &[],
            _ => self.library.get(name).map_or(&[], Vec::as_slice),
        }
    }

    /// Every name that a program can call.
    pub(super) fn callable(&self) -> impl Iterator<Item = &str> {
        let library = self.library.keys().filter(|name| !is_private(name));
        self.own
            .keys()
            .chain(library)
            .chain(self.hosted.keys())
            .map(String::as_str)
            .chain(Native::callable().map(|native| -> &str { native.name() }))
    }
}

fn is_private(name: &str) -> bool {
    name.starts_with('_')
}
