//! Finds what an inline query names and the schema lacks. A run finds the same, but only one name at a time.

use wavestep_apex_syntax::soql::{self, Condition, Operand, Query, Selected, Term};
use wavestep_vm::ClassId;

use crate::Model;
use crate::missing::Missing;
use crate::schema::ObjectPart;

pub fn missing_in(model: &Model, text: &str, is_search: bool) -> Vec<Missing> {
    let mut finder = Finder { model, missing: Vec::new() };
    let queries = if is_search {
        soql::parse_search(text).map(|search| search.returning)
    } else {
        soql::parse(text).map(|query| vec![query])
    };
    match queries {
        Ok(queries) => {
            for query in &queries {
                finder.whole(query);
            }
        }
        Err(soql::Error::Unsupported(what)) => {
            finder.missing.push(Missing::Feature(format!("SOQL's {what}")))
        }
        Err(soql::Error::Malformed(_)) => {}
    }
    finder.missing
}

struct Finder<'a> {
    model: &'a Model,
    missing: Vec<Missing>,
}

impl Finder<'_> {
    fn note(&mut self, what: Missing) {
        if !self.missing.contains(&what) {
            self.missing.push(what);
        }
    }

    fn object(&mut self, name: &str) -> Option<ClassId> {
        self.model.record_class(name).or_else(|| {
            self.note(Missing::Type(name.into()));
            None
        })
    }

    fn whole(&mut self, query: &Query) {
        if let Some(class) = self.object(&query.from) {
            self.clauses(class, query);
        }
    }

    fn clauses(&mut self, class: ClassId, query: &Query) {
        let own = query.alias.as_deref();
        for selected in &query.selected {
            match selected {
                Selected::Term(term, _) | Selected::Formatted(term, _) => _ = self.term(class, own, term),
                Selected::Children(inner) => _ = self.children(class, inner),
                Selected::TypeOf(choice) => {
                    for (object, terms) in &choice.cases {
                        let Some(class) = self.object(object) else { continue };
                        for term in terms {
                            self.term(class, None, term);
                        }
                    }
                }
                Selected::Fields(_) => {}
            }
        }
        let terms = query.groups.iter().chain(query.order.iter().map(|order| &order.term));
        for term in terms {
            self.term(class, own, term);
        }
        for condition in query.condition.iter().chain(&query.having) {
            self.condition(class, own, condition);
        }
    }

    fn children(&mut self, class: ClassId, query: &Query) -> Option<()> {
        let object = self.model.object(class)?;
        let name = query.from.rsplit('.').next()?;
        let Some(ObjectPart::Children(index)) = object.part(self.model.without_namespace(name)) else {
            self.note(Missing::Relationship { object: object.name.to_string(), name: name.into() });
            return None;
        };
        self.object(&object.children[index].object).map(|class| self.clauses(class, query))
    }

    fn condition(&mut self, class: ClassId, own: Option<&str>, condition: &Condition) {
        match condition {
            Condition::All(parts) | Condition::Any(parts) => {
                for part in parts {
                    self.condition(class, own, part);
                }
            }
            Condition::Not(inner) => self.condition(class, own, inner),
            Condition::Compare(term, _, operand) => {
                self.term(class, own, term);
                if let Operand::Query(inner) = operand {
                    self.whole(inner);
                }
            }
        }
    }

    /// `own` is the alias that its path may start with.
    fn term(&mut self, class: ClassId, own: Option<&str>, term: &Term) -> Option<()> {
        let mut object = self.model.object(class)?;
        let mut names = term.path.split_terminator('.').peekable();
        names.next_if(|first| {
            own.unwrap_or(&object.name).eq_ignore_ascii_case(first) && object.part(first).is_none()
        });
        for name in names {
            match object.part(self.model.without_namespace(name)) {
                Some(ObjectPart::Parent(index)) => {
                    let targets = &object.columns[index].targets;
                    object = self.model.object(self.object(if let [only] = &targets[..] {
                        only
                    } else {
                        "Name"
                    })?)?;
                }
                Some(_) => break,
                None => {
                    self.note(Missing::Field { object: object.name.to_string(), name: name.into() });
                    break;
                }
            }
        }
        Some(())
    }
}
