//! `==`, `<`, `in` and `is`.

use std::cmp::Ordering;

use bigdecimal::BigDecimal;
use wavestep_expressions::arithmetic::as_big_integer;
use wavestep_expressions::computed::{DEEPEST_COLLECTION, too_deep};
use wavestep_expressions::{Fault, Operator};
use wavestep_model::{Shape, TypeId, Value};

use crate::evaluate::Evaluation;
use crate::form::Comparison;
use crate::sources::{defines_method, is_ordinary_class};
use crate::values::{Item, Kind, Range, View, inherits, is_callable, surely_lacks};

const EQUALITY: &str = "__eq__ __ne__";
const ORDER: &str = "__lt__ __le__ __gt__ __ge__ __eq__";

/// Python compares an integer with a float exactly. None if either is NaN.
fn order_of_numbers(left: &Value, right: &Value) -> Result<Option<Ordering>, Fault> {
    Ok(match (left, right) {
        (Value::Long(left), Value::Long(right)) => Some(left.cmp(right)),
        (Value::Double(left), Value::Double(right)) => left.partial_cmp(right),
        (Value::Double(_), _) => order_of_numbers(right, left)?.map(Ordering::reverse),
        (_, Value::Double(right)) => match BigDecimal::try_from(*right) {
            Ok(right) => Some(BigDecimal::from(as_big_integer(left)?.ok_or(Fault::Unknown)?).cmp(&right)),
            Err(_) => 0.0.partial_cmp(right),
        },
        _ => Some(
            as_big_integer(left)?.ok_or(Fault::Unknown)?.cmp(&as_big_integer(right)?.ok_or(Fault::Unknown)?),
        ),
    })
}

fn untold_identity() -> Fault {
    Fault::Untold("the recording does not tell whether the two are one object".into())
}

impl Evaluation<'_, '_> {
    pub fn compare(&mut self, comparison: Comparison, left: &Item, right: &Item) -> Result<bool, Fault> {
        Ok(match comparison {
            Comparison::In { is_negated } => self.contains(right, left)? != is_negated,
            Comparison::Is { is_negated } => self.is(left, right)? != is_negated,
            Comparison::Common(Operator::Equal) => self.equals(left, right, 0)?,
            Comparison::Common(Operator::NotEqual) => !self.equals(left, right, 0)?,
            Comparison::Common(operator) => {
                self.order(left, right, operator, 0)?.is_some_and(match operator {
                    Operator::Less => Ordering::is_lt,
                    Operator::LessOrEqual => Ordering::is_le,
                    Operator::Greater => Ordering::is_gt,
                    _ => Ordering::is_ge,
                })
            }
        })
    }

    fn equals(&mut self, left: &Item, right: &Item, depth: usize) -> Result<bool, Fault> {
        self.scratch.spend(1)?;
        // `null` is not Python's, and asks no class what it equals.
        if [left, right].iter().any(|item| matches!(item, Item::Value(Value::Null))) {
            return self.is(left, right);
        }
        let left_view = self.view(left, EQUALITY)?;
        let right_view = self.view(right, EQUALITY)?;
        for (view, other) in [(&left_view, &right_view), (&right_view, &left_view)] {
            if let &View::Instance(type_id) = view {
                self.require_known_equality(type_id, other)?;
            }
        }
        Ok(match (&left_view, &right_view) {
            (View::Constant(name), _) => self.is_named(right, name)?,
            (_, View::Constant(name)) => self.is_named(left, name)?,
            (View::None, View::None) => true,
            (View::Text(left), View::Text(right)) => left == right,
            (&View::Instance(left_class), &View::Instance(right_class)) => {
                self.are_equal_instances([left, right], [left_class, right_class], depth + 1)?
            }
            (View::Collection(..), View::Collection(..)) if depth > DEEPEST_COLLECTION => {
                return Err(too_deep());
            }
            (View::Collection(left_kind, left), View::Collection(right_kind, right)) => {
                self.are_equal_collections((*left_kind, left), (*right_kind, right), depth + 1)?
            }
            _ => match left_view.number().zip(right_view.number()) {
                Some((left, right)) => order_of_numbers(&left, &right)? == Some(Ordering::Equal),
                None => false,
            },
        })
    }

    /// Passes if an instance of the class equals only itself, or is a dataclass.
    fn require_known_equality(&self, type_id: TypeId, other: &View) -> Result<(), Fault> {
        const NEVER_NONE: [&str; 8] =
            ["Decimal", "Fraction", "date", "datetime", "time", "timedelta", "PosixPath", "UUID"];
        let class = &self.catalog()[type_id];
        let is_unlisted = class.supertypes.is_empty();
        let is_enum = is_unlisted && class.fields.iter().any(|field| field == "_name_");
        let is_unlike_none = || {
            NEVER_NONE.contains(&class.name.as_str())
                || (is_unlisted
                    && is_ordinary_class(&class.name, self.catalog())
                    && !defines_method("__eq__", self.catalog()))
        };
        if surely_lacks(class, EQUALITY) || is_enum || (matches!(other, View::None) && is_unlike_none()) {
            return Ok(());
        }
        Err(Fault::Untold(format!("`{}` may have an `__eq__` of its own", class.name).into()))
    }

    fn are_equal_instances(
        &mut self,
        objects: [&Item; 2],
        classes: [TypeId; 2],
        depth: usize,
    ) -> Result<bool, Fault> {
        let [left, right] = classes.map(|class| &self.catalog()[class]);
        let compared = left.members.iter().find_map(|member| member.strip_prefix("=="));
        let fields = match compared {
            Some(fields) if left.name == right.name => fields.to_owned(),
            _ => return self.is(objects[0], objects[1]),
        };
        if depth > DEEPEST_COLLECTION {
            return Err(too_deep());
        }
        for field in fields.split_terminator(',') {
            let left = self.attribute(objects[0], &field.into())?.value;
            let right = self.attribute(objects[1], &field.into())?.value;
            if !self.matches(&left, &right, depth)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Equality inside a collection, where any object is equal to itself.
    fn matches(&mut self, left: &Item, right: &Item, depth: usize) -> Result<bool, Fault> {
        if matches!((left, right), (Item::Value(Value::Object(left)), Item::Value(Value::Object(right))) if left == right)
        {
            return Ok(true);
        }
        let is_nan = |view| matches!(view, View::Float(number) if number.is_nan());
        if is_nan(self.view(left, "")?) && is_nan(self.view(right, "")?) {
            return Err(untold_identity());
        }
        self.equals(left, right, depth)
    }

    fn are_equal_collections(
        &mut self,
        (left_kind, left): (Kind, &Item),
        (right_kind, right): (Kind, &Item),
        depth: usize,
    ) -> Result<bool, Fault> {
        let is_like_set = |kind: Kind| kind.is_set() || matches!(kind, Kind::Keys | Kind::Items);
        if is_like_set(left_kind) && is_like_set(right_kind) {
            return Ok(self.size(left)? == self.size(right)? && self.is_subset(left, right, depth)?);
        } else if left_kind != right_kind {
            return Ok(false);
        } else if matches!(left_kind, Kind::Values | Kind::Iterator) {
            return Err(untold_identity());
        }
        // Two of these are compared in a way of their own.
        if let Some((left_class, right_class)) = self.class_of(left)?.zip(self.class_of(right)?) {
            let are_both =
                |base| [left_class, right_class].iter().all(|&id| inherits(&self.catalog()[id], base));
            if are_both("OrderedDict") {
                return self.first_difference(left, right, depth).map(|difference| difference.is_none());
            } else if are_both("Counter") {
                return Err(Fault::NeedsProgram("__eq__".into()));
            }
        }
        if self.size(left)? != self.size(right)? {
            return Ok(false);
        } else if left_kind != Kind::Dict {
            return Ok(self.first_difference(left, right, depth)?.is_none());
        }
        for entry in self.items(left)?.chunks_exact(2) {
            match self.lookup(right, &entry[0])? {
                Some(found) if self.matches(&entry[1], &found.value, depth)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// The first two items that differ, or else the two lengths if those do.
    fn first_difference(
        &mut self,
        left: &Item,
        right: &Item,
        depth: usize,
    ) -> Result<Option<[Item; 2]>, Fault> {
        let left = self.items(left)?;
        let right = self.items(right)?;
        let lengths = [left.len(), right.len()];
        for (left, right) in left.into_iter().zip(right) {
            if !self.matches(&left, &right, depth)? {
                return Ok(Some([left, right]));
            }
        }
        Ok((lengths[0] != lengths[1]).then(|| lengths.map(|length| Item::integer(length as i64))))
    }

    pub fn is_subset(&mut self, part: &Item, whole: &Item, depth: usize) -> Result<bool, Fault> {
        let whole = self.members(whole)?;
        for member in self.members(part)? {
            if self.nested_position(&whole, &member, depth)?.is_none() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// None for values that are neither less, equal nor greater, as NaN and some sets are.
    pub fn order(
        &mut self,
        left: &Item,
        right: &Item,
        operator: Operator,
        depth: usize,
    ) -> Result<Option<Ordering>, Fault> {
        self.scratch.spend(1)?;
        let left = self.view(left, ORDER)?;
        let right = self.view(right, ORDER)?;
        match (&left, &right) {
            _ if let Some((left, right)) = left.number().zip(right.number()) => {
                order_of_numbers(&left, &right)
            }
            (View::Text(left), View::Text(right)) => Ok(Some(left.cmp(right))),
            (View::Collection(..), View::Collection(..)) if depth > DEEPEST_COLLECTION => Err(too_deep()),
            (View::Collection(left_kind, left), View::Collection(right_kind, right)) => match left_kind {
                Kind::Set | Kind::FrozenSet if right_kind.is_set() => {
                    Ok(match (self.is_subset(left, right, depth)?, self.is_subset(right, left, depth)?) {
                        (false, false) => None,
                        (is_within, is_around) => Some(is_around.cmp(&is_within)),
                    })
                }
                Kind::List | Kind::Tuple | Kind::Bytes | Kind::Deque if left_kind == right_kind => {
                    match self.first_difference(left, right, depth + 1)? {
                        Some([left, right]) => self.order(&left, &right, operator, depth + 1),
                        None => Ok(Some(Ordering::Equal)),
                    }
                }
                _ => Err(Fault::NeedsProgram(operator.symbol().into())),
            },
            _ => Err(self.unsupported(operator.symbol(), &[&left, &right])),
        }
    }

    /// The index of the first of these that is or equals `wanted`.
    pub fn position<'i>(
        &mut self,
        items: impl IntoIterator<Item = &'i Item>,
        wanted: &Item,
    ) -> Result<Option<usize>, Fault> {
        self.nested_position(items, wanted, 0)
    }

    fn nested_position<'i>(
        &mut self,
        items: impl IntoIterator<Item = &'i Item>,
        wanted: &Item,
        depth: usize,
    ) -> Result<Option<usize>, Fault> {
        for (index, item) in items.into_iter().enumerate() {
            if self.matches(item, wanted, depth)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    pub fn contains(&mut self, container: &Item, wanted: &Item) -> Result<bool, Fault> {
        match (self.view(container, "__contains__")?, self.view(wanted, "")?) {
            (View::Text(text), View::Text(part)) => Ok(text.contains(part.as_str())),
            (View::Collection(Kind::Dict, dict), _) => Ok(self.lookup(&dict, wanted)?.is_some()),
            (View::Collection(Kind::Range, Item::Made(range)), View::Int(Value::Long(number))) => {
                Ok(Range::of(&range.items)?.contains(number))
            }
            (View::Collection(Kind::Bytes, _), part) if !matches!(part.index(), Some(0..256)) => {
                Err(Fault::NeedsProgram("in".into()))
            }
            (View::Collection(Kind::Items, _), View::Collection(..))
                if self.require_hashable(wanted, 0).is_err() =>
            {
                Err(Fault::NeedsProgram("in".into()))
            }
            (View::Collection(kind, collection), part) => {
                // A set is looked for as the frozen set that equals it.
                if kind == Kind::Keys || (kind.is_set() && !matches!(part, View::Collection(Kind::Set, _))) {
                    self.require_hashable(wanted, 0)?;
                }
                let items = self.items(&collection)?;
                Ok(self.position(&items, wanted)?.is_some())
            }
            (container, part) => Err(self.unsupported("in", &[&part, &container])),
        }
    }

    fn is(&mut self, left: &Item, right: &Item) -> Result<bool, Fault> {
        let is_singleton = |item: &Item| match item {
            Item::Value(Value::Symbol(symbol)) => symbol == "None",
            _ => matches!(item, Item::Value(Value::Bool(_) | Value::Null)),
        };
        match (left, right) {
            (Item::Value(Value::Object(left)), Item::Value(Value::Object(right))) if left == right => {
                return Ok(true);
            }
            (Item::Value(Value::Object(_)), other) | (other, Item::Value(Value::Object(_)))
                if is_singleton(other) =>
            {
                return Ok(false);
            }
            (callable, other) | (other, callable) if is_callable(callable) && is_singleton(other) => {
                return Ok(false);
            }
            (Item::Made(left), Item::Made(right)) if std::rc::Rc::ptr_eq(left, right) => return Ok(true),
            _ => {}
        }
        if let Some((left_class, right_class)) = self.class_of(left)?.zip(self.class_of(right)?) {
            return self.are_one_object([left, right], [left_class, right_class]);
        }
        let is_new = |item: &Item| matches!(item, Item::Made(made) if made.is_new && matches!(made.kind, Kind::List | Kind::Set | Kind::Dict));
        match (self.view(left, "")?, self.view(right, "")?) {
            (View::Constant(name), _) => self.is_named(right, &name),
            (_, View::Constant(name)) => self.is_named(left, &name),
            (left, right) if left.type_name() != right.type_name() => Ok(false),
            (View::None, _) => Ok(true),
            (View::Bool(left), View::Bool(right)) => Ok(left == right),
            (View::Collection(..), _) if is_new(left) || is_new(right) => Ok(false),
            // What `old` gave may have changed since.
            (View::Collection(..), _) => Err(untold_identity()),
            _ if self.matches(left, right, 0)? => Err(untold_identity()),
            _ => Ok(false),
        }
    }

    /// For two recorded objects whose ids differ, which they may for one object that is known only by its paths.
    fn are_one_object(&mut self, objects: [&Item; 2], classes: [TypeId; 2]) -> Result<bool, Fault> {
        let [left, right] = classes.map(|class| &self.catalog()[class]);
        if left.name != right.name || (!left.supertypes.is_empty() && !right.supertypes.is_empty()) {
            return Ok(false);
        }
        let is_record = left.shape == Shape::Record;
        if let Some((left, right)) = self.member_name(objects[0])?.zip(self.member_name(objects[1])?) {
            return Ok(left == right);
        }
        let left = self.items(objects[0])?;
        let right = self.items(objects[1])?;
        let differs = |pair: (&Item, &Item)| match pair {
            (Item::Value(Value::Object(_) | Value::Unknown), _)
            | (_, Item::Value(Value::Object(_) | Value::Unknown)) => false,
            (Item::Value(left), Item::Value(right)) => left != right,
            _ => false,
        };
        if (left.len() != right.len() && !is_record) || left.iter().zip(&right).any(differs) {
            return Ok(false);
        }
        Err(untold_identity())
    }
}
