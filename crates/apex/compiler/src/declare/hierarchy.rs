//! What each class extends and implements. Invariant: afterward no class is its own supertype.

use wavestep_apex_syntax::tree::{TypeDeclaration, TypeName};
use wavestep_vm::ClassId;

use super::Declarer;
use crate::{ClassKind, TypeId, known};

#[derive(Clone, Copy, PartialEq)]
enum VisitState {
    Waiting,
    Begun,
    Done,
}

struct Walk {
    progress: Vec<VisitState>,
    order: Vec<ClassId>,
}

impl Declarer<'_, '_> {
    /// Returns every class, each after its supertypes.
    pub(super) fn hierarchy(&mut self) -> Vec<ClassId> {
        let mut walk = Walk { progress: vec![VisitState::Waiting; self.trees.len()], order: Vec::new() };
        for class in self.model.class_ids() {
            self.link(class, &mut walk);
        }
        walk.order
    }

    fn link(&mut self, class: ClassId, walk: &mut Walk) {
        if walk.progress[class.index()] != VisitState::Waiting {
            return;
        }
        walk.progress[class.index()] = VisitState::Begun;
        let tree = self.trees[class.index()];
        let mut direct = Vec::new();
        if let Some(name) = tree.and_then(|tree| tree.parent.as_ref()) {
            direct.extend(self.parent(class, name, walk));
        } else if ![known::OBJECT, known::VOID, known::NULL].contains(&class) {
            let implied = if self.model[class].kind == ClassKind::Enum { known::ENUM } else { known::OBJECT };
            let parent = *self.class(class).parent.get_or_insert(implied);
            self.link(parent, walk);
            direct.push(parent.into());
        }
        for name in tree.iter().flat_map(|tree| &tree.interfaces) {
            let Some(interface) = self.supertype(class, name, walk) else { continue };
            let model = &self.model;
            if model.unavailable(interface).is_none()
                && model[model.class_of(interface)].kind != ClassKind::Interface
            {
                self.error(class, &name.span, format!("Not an interface: {}", model.type_name(interface)));
            } else {
                direct.push(interface);
            }
        }
        let model = &self.model;
        let mut all = direct.clone();
        for supertype in direct {
            for &further in &model[model.class_of(supertype)].supertypes {
                all.push(model.substitute(further, supertype));
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        all.retain(|&supertype| seen.insert(supertype));
        all.sort_by_key(|&supertype| supertype == known::OBJECT);
        self.class(class).supertypes = all;
        if let Some(tree) = tree {
            self.check_exception_name(class, tree);
        }
        walk.progress[class.index()] = VisitState::Done;
        walk.order.push(class);
    }

    fn parent(&mut self, class: ClassId, name: &TypeName, walk: &mut Walk) -> Option<TypeId> {
        self.class(class).parent = Some(known::OBJECT);
        self.link(known::OBJECT, walk);
        let parent = self.supertype(class, name, walk)?;
        let id = self.model.class_of(parent);
        let model = &self.model;
        let unavailable = model.unavailable(parent).or(model[id].unavailable_parent.as_ref()).cloned();
        let is_open = model[id].kind == ClassKind::Class && (model[id].is_virtual || model[id].is_abstract);
        if !is_open && unavailable.is_none() && !model[class].is_library {
            let message =
                format!("Non-virtual and non-abstract type cannot be extended: {}", model[id].full_name);
            self.error(class, &name.span, message);
            return None;
        }
        (self.class(class).parent, self.class(class).unavailable_parent) = (Some(id), unavailable);
        Some(parent)
    }

    fn supertype(&mut self, class: ClassId, name: &TypeName, walk: &mut Walk) -> Option<TypeId> {
        let found = self.model.resolve_or_report(name, class, self.diagnostics);
        let id = self.model.class_of(found);
        self.link(id, walk);
        if walk.progress[id.index()] == VisitState::Done {
            return Some(found);
        }
        self.error(class, &name.span, format!("Circular definition: {}", self.model[id].full_name));
        None
    }

    fn check_exception_name(&mut self, class: ClassId, tree: &TypeDeclaration) {
        let is_named_so = tree.name.key.ends_with("exception");
        if self.model.extends(class, known::EXCEPTION) && !is_named_so {
            let message = format!(
                "Classes extending Exception must have a name ending in Exception: {}",
                tree.name.text
            );
            self.error(class, &tree.name.span, message);
        }
    }
}
