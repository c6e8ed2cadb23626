//! Plans a query and finds its rows. `groups` then groups and orders them, and `results` makes the records.

use std::collections::HashSet;

use wavestep_apex_compiler::needs_a_feature;
use wavestep_apex_compiler::schema::{Column, Part};
use wavestep_apex_syntax::soql::{self, Operand, Owners, Query, Selected};
use wavestep_vm::{ClassId, Fault, Value};

use super::access;
use super::filter::Filter;
use super::groups::{Group, Rows};
use super::places::Origin;
use super::rows::entries;
use super::tables::Tables;
use super::terms::{Term, malformed};
use crate::core::exceptions::unsupported;
use crate::core::numbers;
use crate::native::{Give, Result};

/// The platform's limits.
const MOST_OFFSET: usize = 2000;
const MOST_SUBTOTAL_FIELDS: usize = 3;

/// How deeply one roll-up may lead to another.
const DEEPEST_SUMMARY: usize = 20;

/// What the names in a query mean.
pub struct Scope<'q, 'a> {
    pub class: ClassId,
    alias: Option<&'q str>,
    /// A map from names, in any case.
    pub binds: Value,
    /// What it groups by.
    pub keys: Vec<Term<'a>>,
}

impl<'a> Scope<'_, 'a> {
    pub fn term(&self, tables: &mut Tables<'_, 'a>, written: &soql::Term) -> Result<Term<'a>> {
        let mut term = Term::new(tables, self.class, self.alias, written)?;
        let is_grouping = term.function.as_deref() == Some("grouping");
        let is_it = |key: &Term| if is_grouping { key.has_same_path(&term) } else { key.is_same(&term) };
        term.key_place = self.keys.iter().position(is_it);
        if is_grouping && term.key_place.is_none() {
            return Err(malformed(tables, format!("Field must be grouped: {}", written.path)));
        }
        if !written.arguments.is_empty() {
            term.origin = Some(Origin::new(tables, self, term.column, &written.arguments)?);
        }
        Ok(term)
    }

    /// The name may go on through the fields of records and instances.
    pub fn bound(&self, tables: &Tables, path: &str) -> Result {
        bound(tables, self.binds, path)
    }
}

pub fn bound(tables: &Tables, binds: Value, path: &str) -> Result {
    let member = |owner, name: &str| member(tables, owner, name);
    let found = member(binds, path).or_else(|| path.split('.').try_fold(binds, member));
    found.ok_or_else(|| malformed(tables, format!("Variable does not exist: {path}")))
}

/// Of an instance, a record or a map from names.
pub fn member(tables: &Tables, owner: Value, name: &str) -> Option<Value> {
    let (model, heap) = (tables.call.model, tables.call.heap());
    if let Some(fields) = owner.fields() {
        let slots = &model[owner.class()].slots;
        return Some(heap[fields][slots.iter().rposition(|slot| slot.name.eq_ignore_ascii_case(name))?]);
    }
    let is_it =
        |(key, _): &(Value, Value)| heap.text_of(key).is_some_and(|key| key.eq_ignore_ascii_case(name));
    let unset = || model.object(owner.class())?.part(name).map(|_| Value::NULL);
    entries(tables, owner).into_iter().find(is_it).map(|(_, value)| value).or_else(unset)
}

/// A `LIMIT` or an `OFFSET`.
pub fn count(tables: &Tables, binds: Value, operand: Option<&Operand>) -> Result<Option<usize>> {
    let number = match operand {
        None => return Ok(None),
        Some(Operand::Literal(digits)) => digits.parse().ok(),
        Some(Operand::Bind(name)) => numbers::long_of(bound(tables, binds, name)?, tables.call.heap()),
        Some(_) => None,
    };
    let count = number.and_then(|number| usize::try_from(number).ok());
    count.map(Some).ok_or_else(|| malformed(tables, "Limit must be a non-negative value"))
}

pub fn refusal(tables: &Tables, error: soql::Error) -> Fault {
    match error {
        soql::Error::Malformed(message) => malformed(tables, message),
        soql::Error::Unsupported(what) => unsupported(&format!("SOQL's {what}")),
    }
}

fn parse(tables: &Tables, text: &str) -> Result<Query> {
    soql::parse(text).map_err(|error| refusal(tables, error))
}

/// Gives a list of records, or an Integer for `COUNT()`.
pub fn run(tables: &mut Tables, text: &str, binds: Value) -> Result {
    let query = parse(tables, text)?;
    let plan = Plan::of_object(tables, &query, binds)?;
    let groups = plan.groups(tables, None)?;
    let is_summing = plan
        .outputs
        .iter()
        .any(|output| output.term.is_aggregate() && output.term.function.as_deref() != Some("count"));
    let summed = groups.iter().filter(|_| is_summing).map(|group| group.rows.len().saturating_sub(1));
    tables.call.transaction.summed_rows = summed.sum();
    if plan.is_count { groups.len().give(tables.call) } else { plan.records(tables, &groups) }
}

/// The Ids of the rows that a cursor stands for, in order.
pub fn ids(tables: &mut Tables, text: &str, binds: Value) -> Result<Vec<Value>> {
    let query = parse(tables, text)?;
    let plan = Plan::of_object(tables, &query, binds)?;
    if plan.is_count || plan.is_aggregate {
        return Err(unsupported("a cursor over an aggregate query"));
    }
    Ok(plan.groups(tables, None)?.iter().map(|group| tables.id(group.rows[0])).collect())
}

/// What a query selects from these rows as they are now, whether or not they still meet its conditions.
/// Those that have since been deleted are left out.
pub fn reread(tables: &mut Tables, text: &str, binds: Value, ids: &[Value]) -> Result {
    let query = parse(tables, text)?;
    let (plan, mut groups) = (Plan::of_object(tables, &query, binds)?, Vec::new());
    for &id in ids {
        let row = tables.row(plan.scope.class, id)?;
        if !row.is_null() && (query.has_deleted || !tables.is_deleted(row)?) {
            groups.push(Group::of(row));
        }
    }
    plan.records(tables, &groups)
}

/// The values of the one field that a semi-join selects.
pub fn column(tables: &mut Tables, query: &Query, binds: Value) -> Result<Vec<Value>> {
    let mut values = first_values(tables, query, binds)?;
    values.retain(|value| !value.is_null());
    Ok(values)
}

fn first_values(tables: &mut Tables, query: &Query, binds: Value) -> Result<Vec<Value>> {
    let plan = Plan::of_object(tables, query, binds)?;
    let [Output { term, .. }] = &plan.outputs[..] else {
        return Err(malformed(tables, "The inner select must have one field"));
    };
    plan.groups(tables, None)?.iter().map(|group| term.on_group(tables, group.view())).collect()
}

/// A roll-up's value. Its query binds the fields of the parent row.
pub fn summary(tables: &mut Tables, text: &str, row: Value) -> Result {
    if tables.depth >= DEEPEST_SUMMARY {
        return Err(unsupported("a roll-up that leads back to itself"));
    }
    let query = parse(tables, text)?;
    tables.depth += 1;
    let values = first_values(tables, &query, row);
    tables.depth -= 1;
    let value = values?.first().copied().unwrap_or(Value::NULL);
    let value = if value.is_null() && text.starts_with("SELECT sum") { 0.into() } else { value };
    numbers::decimal_of(value, tables.call.heap()).map_or(Ok(value), |number| number.give(tables.call))
}

pub struct Plan<'q, 'a> {
    pub query: &'q Query,
    pub scope: Scope<'q, 'a>,
    pub outputs: Vec<Output<'q, 'a>>,
    pub choices: Vec<Choice<'q, 'a>>,
    /// With their relationships, and the references that lead back.
    pub children: Vec<(&'a str, &'a Column, Self)>,
    filter: Option<Filter<'a>>,
    pub having: Option<Filter<'a>>,
    pub order: Vec<Term<'a>>,
    is_count: bool,
    pub is_aggregate: bool,
}

pub struct Output<'q, 'a> {
    pub term: Term<'a>,
    pub alias: Option<&'q str>,
    pub is_formatted: bool,
}

impl<'a> Output<'_, 'a> {
    fn of(term: Term<'a>) -> Self {
        Self { term, alias: None, is_formatted: false }
    }
}

/// A `TYPEOF`.
pub struct Choice<'q, 'a> {
    /// The references that lead to the parent, from which the outputs start.
    pub parents: Vec<&'a Column>,
    /// The one for `ELSE` is last, and has no object.
    pub cases: Vec<(Option<ClassId>, Vec<Output<'q, 'a>>)>,
}

fn object_named(tables: &Tables, name: &str) -> Result<ClassId> {
    let model = tables.call.model;
    model.record_class(name).ok_or_else(|| match model.lack_at(&[name]) {
        Some(_) if !needs_a_feature(name) => unsupported(&format!("the type {name}")),
        _ => malformed(tables, format!("sObject type '{name}' is not supported.")),
    })
}

impl<'q, 'a> Plan<'q, 'a> {
    pub fn of_object(tables: &mut Tables<'_, 'a>, query: &'q Query, binds: Value) -> Result<Self> {
        let class = object_named(tables, &query.from)?;
        if tables
            .object(class)
            .is_ok_and(|object| object.prefix.is_empty() && object.name != "UserRecordAccess")
        {
            return Err(unsupported(&format!("a query of {}", query.from)));
        }
        access::begin(tables, query)?;
        let plan = Self::new(tables, query, class, binds)?;
        access::check(tables).map(|()| plan)
    }

    fn new(tables: &mut Tables<'_, 'a>, query: &'q Query, class: ClassId, binds: Value) -> Result<Self> {
        access::selects(tables, false);
        let mut scope = Scope { class, alias: query.alias.as_deref(), binds, keys: Vec::new() };
        scope.keys = query.groups.iter().map(|term| scope.term(tables, term)).collect::<Result<_>>()?;
        let mut filter = |condition: &Option<_>| {
            condition.as_ref().map(|condition| Filter::new(tables, &scope, condition)).transpose()
        };
        let (filter, having) = (filter(&query.condition)?, filter(&query.having)?);
        let order = query.order.iter().map(|each| scope.term(tables, &each.term)).collect::<Result<_>>()?;
        let is_count = matches!(&query.selected[..], [Selected::Term(term, _)] if term.path.is_empty());
        let (outputs, choices, children, is_aggregate) = Default::default();
        let mut plan =
            Self { query, scope, outputs, choices, children, filter, having, order, is_count, is_aggregate };
        access::selects(tables, true);
        access::note_object(tables, tables.object(class)?);
        query.selected.iter().try_for_each(|selected| plan.select(tables, selected))?;
        plan.is_aggregate = !plan.scope.keys.is_empty()
            || (!is_count && plan.outputs.iter().any(|output| output.term.is_aggregate()));
        plan.fault().map_or(Ok(plan), |message| Err(malformed(tables, message)))
    }

    /// What the platform would say against the query as a whole.
    fn fault(&self) -> Option<String> {
        let is_loose = |term: &&Term| !term.is_aggregate() && term.key_place.is_none();
        if !self.is_aggregate {
            return None;
        }
        if let Some(loose) = self.outputs.iter().map(|output| &output.term).find(is_loose) {
            return Some(format!("Field must be grouped or aggregated: {}", loose.column.name));
        }
        if let Some(loose) = self.order.iter().find(is_loose) {
            return Some(format!("Ordered field must be grouped or aggregated: {}", loose.column.name));
        }
        if !self.choices.is_empty() || !self.children.is_empty() {
            return Some("An aggregate query cannot have TYPEOF or a child query".into());
        }
        (self.query.subtotals.is_some() && self.scope.keys.len() > MOST_SUBTOTAL_FIELDS)
            .then(|| format!("ROLLUP and CUBE take at most {MOST_SUBTOTAL_FIELDS} fields"))
    }

    fn select(&mut self, tables: &mut Tables<'_, 'a>, selected: &'q Selected) -> Result<()> {
        let (model, object) = (tables.call.model, tables.object(self.scope.class)?);
        match selected {
            Selected::Term(written, alias) | Selected::Formatted(written, alias) => {
                let term = self.scope.term(tables, written)?;
                let is_repeat = |earlier: &Output| earlier.alias.is_none() && earlier.term.is_same(&term);
                if written.function.is_none() && alias.is_none() && self.outputs.iter().any(is_repeat) {
                    return Err(malformed(tables, format!("duplicate field selected: {}", written.path)));
                }
                let is_formatted = matches!(selected, Selected::Formatted(..));
                self.outputs.push(Output { term, alias: alias.as_deref(), is_formatted });
            }
            Selected::Fields(which) => {
                let is_wanted =
                    |column: &&Column| which == "all" || (which == "custom") == column.name.contains("__");
                for column in object.columns.iter().filter(is_wanted) {
                    if !access::hides(tables, object, column) {
                        self.outputs
                            .push(Output::of(self.scope.term(tables, &soql::Term::field(&column.name))?));
                    }
                }
            }
            Selected::TypeOf(written) => self.choices.push(self.choice(tables, written)?),
            Selected::Children(query) => {
                let name = query.from.rsplit('.').next().unwrap_or_default();
                let missing = || unsupported(&format!("the relationship {}.{name}", object.name));
                let Some(Part::Children(place)) = object.part(model.without_namespace(name)) else {
                    return Err(missing());
                };
                let child = &object.children[place];
                let class = object_named(tables, &child.object)?;
                let columns = &tables.object(class)?.columns;
                let reference =
                    columns.iter().find(|column| column.name == child.column).ok_or_else(missing)?;
                let plan = Self::new(tables, query, class, self.scope.binds)?;
                self.children.push((&child.relationship, reference, plan));
            }
        }
        Ok(())
    }

    fn choice(&self, tables: &mut Tables<'_, 'a>, written: &soql::TypeOf) -> Result<Choice<'q, 'a>> {
        let parents = self.scope.term(tables, &soql::Term::field(format!("{}.Id", written.parent)))?.parents;
        if parents.last().is_none_or(|reference| reference.targets.len() < 2) {
            let message =
                format!("TYPEOF operand '{}' is not a polymorphic relationship field", written.parent);
            return Err(malformed(tables, message));
        }
        let named = written.cases.iter().map(|(object, terms)| (Some(&**object), terms));
        let mut cases = Vec::new();
        for (object, terms) in
            named.chain([(None, &written.otherwise)]).filter(|(_, terms)| !terms.is_empty())
        {
            let class = object_named(tables, object.unwrap_or("Name"))?;
            let outputs = terms.iter().map(|term| Term::new(tables, class, None, term).map(Output::of));
            cases.push((object.map(|_| class), outputs.collect::<Result<_>>()?));
        }
        Ok(Choice { parents, cases })
    }

    /// What it finds among these rows, or else in its table.
    pub fn groups(&self, tables: &mut Tables, among: Option<Vec<Value>>) -> Result<Vec<Group>> {
        let offset = count(tables, self.scope.binds, self.query.offset.as_ref())?.unwrap_or(0);
        let limit = count(tables, self.scope.binds, self.query.limit.as_ref())?.unwrap_or(usize::MAX);
        if offset > MOST_OFFSET {
            return Err(malformed(tables, format!("Maximum SOQL offset allowed is {MOST_OFFSET}")));
        }
        let among = match (among, &self.filter) {
            (None, filter) if tables.object(self.scope.class)?.name == "UserRecordAccess" => {
                Some(access::record_access(tables, filter.as_ref())?)
            }
            (None, Some(filter)) => filter.candidates(tables, self.scope.class)?,
            (among, _) => among,
        };
        let enough = if self.is_aggregate || !self.order.is_empty() {
            usize::MAX
        } else {
            limit.saturating_add(offset)
        };
        let (owners, mut rows) = (self.owners(tables)?, Vec::new());
        for row in among.map_or_else(|| tables.rows(self.scope.class), Ok)? {
            if rows.len() == enough {
                break;
            }
            let is_owned = match &owners {
                Some(owners) => tables.text(row, "OwnerId")?.is_some_and(|owner| owners.contains(&owner)),
                None => true,
            };
            let is_seen = is_owned && (self.query.has_deleted || !tables.is_deleted(row)?);
            if is_seen
                && self.filter.as_ref().map_or(Ok(true), |filter| filter.holds(tables, Rows::of(&[row])))?
                && access::sees(tables, row)?
            {
                rows.push(row);
            }
        }
        let groups = if self.is_aggregate {
            self.grouped(tables, &rows)?
        } else {
            rows.into_iter().map(Group::of).collect()
        };
        Ok(self.sorted(tables, groups)?.into_iter().skip(offset).take(limit).collect())
    }

    /// The Ids that a row's owner must be among. None if it may be anyone.
    fn owners(&self, tables: &mut Tables) -> Result<Option<HashSet<String>>> {
        if self.query.owners == Owners::Anyone {
            return Ok(None);
        }
        let object = tables.object(self.scope.class)?;
        if object.part("OwnerId").is_none() {
            return Err(unsupported(&format!("USING SCOPE on {}, which has no owner", object.name)));
        }
        let mut owners = HashSet::from_iter(tables.call.heap().text_of(&tables.user).map(String::from));
        let mut known = 0;
        // A group may be a member of another.
        while self.query.owners == Owners::MeAndMyGroups && known < owners.len() {
            known = owners.len();
            for row in tables.rows(object_named(tables, "GroupMember")?)? {
                if tables.text(row, "UserOrGroupId")?.is_some_and(|id| owners.contains(&id))
                    && !tables.is_deleted(row)?
                {
                    owners.extend(tables.text(row, "GroupId")?);
                }
            }
        }
        Ok(Some(owners))
    }
}
