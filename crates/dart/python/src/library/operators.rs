//! The arithmetic operators, on numbers, strings, sequences and sets.

use wavestep_expressions::{Fault, Operator};
use wavestep_model::Value;

use super::numbers;
use crate::evaluate::Evaluation;
use crate::form::Infix;
use crate::values::{Item, Kind, View};

/// The special methods through which a class takes part in an operator.
fn methods(infix: Infix) -> String {
    let name = match infix {
        Infix::FloorDivide => "floordiv",
        Infix::Power => "pow",
        Infix::Common(Operator::Add) => "add",
        Infix::Common(Operator::Subtract) => "sub",
        Infix::Common(Operator::Multiply) => "mul",
        Infix::Common(Operator::Divide) => "truediv",
        Infix::Common(Operator::Remainder) => "mod",
        Infix::Common(Operator::BitAnd) => "and",
        Infix::Common(Operator::BitOr) => "or",
        Infix::Common(Operator::BitXor) => "xor",
        Infix::Common(Operator::ShiftLeft) => "lshift",
        Infix::Common(_) => "rshift",
    };
    format!("__{name}__ __r{name}__")
}

impl Evaluation<'_, '_> {
    pub fn unary(&mut self, sign: char, operand: &Item) -> Result<Item, Fault> {
        let view = self.view(operand, "__neg__ __pos__ __invert__")?;
        let subtract = Infix::Common(Operator::Subtract);
        let result = match (sign, view.number()) {
            ('+', number) => number,
            ('-', Some(Value::Double(number))) => Some(Value::Double(-number)),
            (_, Some(Value::Double(_)) | None) => None,
            (_, Some(integer)) => {
                numbers::apply(subtract, &Value::Long(if sign == '~' { -1 } else { 0 }), &integer)?
            }
        };
        match result {
            Some(result) => Ok(result.into()),
            // A `Counter` has signs of its own.
            None if matches!(view, View::Collection(Kind::Dict, _)) => {
                Err(Fault::NeedsProgram(sign.to_string().into()))
            }
            None => Err(self.unsupported(&sign.to_string(), &[&view])),
        }
    }

    pub fn binary(&mut self, infix: Infix, left_item: &Item, right_item: &Item) -> Result<Item, Fault> {
        use Infix::Common;
        use Operator::*;
        let methods = methods(infix);
        let left = self.view(left_item, &methods)?;
        let right = self.view(right_item, &methods)?;
        let is_sequence = |kind: &Kind| matches!(kind, Kind::List | Kind::Tuple | Kind::Bytes);
        let result = match (infix, &left, &right) {
            (Common(BitAnd), View::Bool(left), View::Bool(right)) => Some(Item::truth(left & right)),
            (Common(BitOr), View::Bool(left), View::Bool(right)) => Some(Item::truth(left | right)),
            (Common(BitXor), View::Bool(left), View::Bool(right)) => Some(Item::truth(left ^ right)),
            _ if let Some((left, right)) = left.number().zip(right.number()) => {
                let result = numbers::apply(infix, &left, &right)?;
                // Long integers cost by their digits, which are read and written each time.
                for number in [&left, &right].into_iter().chain(&result) {
                    self.scratch.spend(if let Value::Decimal(digits) = number { digits.len() } else { 0 })?;
                }
                result.map(Item::Value)
            }
            (Common(Add), View::Text(left), View::Text(right)) => {
                self.scratch.spend(left.len() + right.len())?;
                Some(Item::text(format!("{left}{right}")))
            }
            (Common(Remainder), View::Text(template), _) => {
                Some(Item::text(self.interpolate(template, right_item)?))
            }
            (Common(Multiply), sequence, times) | (Common(Multiply), times, sequence)
                if let Some(times) = times.index()
                    && let Some(repeated) = self.repeat(sequence, times)? =>
            {
                Some(repeated)
            }
            (Common(Add), View::Collection(kind, left), View::Collection(right_kind, right))
                if is_sequence(kind) && kind == right_kind =>
            {
                Some(Item::make(*kind, [self.items(left)?, self.items(right)?].concat())?)
            }
            (Common(operator), View::Collection(kind, left), View::Collection(right_kind, right))
                if kind.is_set() && right_kind.is_set() =>
            {
                self.combine(*kind, operator, left, right)?
            }
            // Dicts, their views, deques and bytes have operators that are not worked out here.
            (_, View::Collection(kind, _), _) | (_, _, View::Collection(kind, _))
                if !matches!(kind, Kind::List | Kind::Tuple | Kind::Set | Kind::FrozenSet | Kind::Range) =>
            {
                return Err(Fault::NeedsProgram(infix.symbol().into()));
            }
            _ => None,
        };
        result.ok_or_else(|| self.unsupported(infix.symbol(), &[&left, &right]))
    }

    fn repeat(&mut self, sequence: &View, times: i64) -> Result<Option<Item>, Fault> {
        if times == i64::MIN || times == i64::MAX {
            return Ok(None);
        }
        let times = usize::try_from(times).unwrap_or(0);
        Ok(Some(match sequence {
            View::Text(text) => {
                self.scratch.spend(text.len().saturating_mul(times))?;
                Item::text(text.repeat(times))
            }
            View::Collection(kind @ (Kind::List | Kind::Tuple | Kind::Bytes), collection) => {
                let items = self.items(collection)?;
                let length = items.len().saturating_mul(times);
                self.scratch.spend(length)?;
                Item::make(*kind, items.into_iter().cycle().take(length).collect())?
            }
            _ => return Ok(None),
        }))
    }

    /// `|`, `&`, `-` or `^` on two sets.
    fn combine(
        &mut self,
        kind: Kind,
        operator: Operator,
        left: &Item,
        right: &Item,
    ) -> Result<Option<Item>, Fault> {
        let left = self.members(left)?;
        let right = self.members(right)?;
        let members = match operator {
            Operator::BitOr => [left, right].concat(),
            Operator::Subtract => self.sieve(&left, &right, false)?,
            Operator::BitXor => {
                [self.sieve(&left, &right, false)?, self.sieve(&right, &left, false)?].concat()
            }
            // Of two equal members, such as 1 and 1.0, Python keeps that of the smaller set.
            Operator::BitAnd if right.len() <= left.len() => self.sieve(&right, &left, true)?,
            Operator::BitAnd => self.sieve(&left, &right, true)?,
            _ => return Ok(None),
        };
        self.collect(kind, members).map(Some)
    }

    /// Those of the members that are among the others, or those that are not.
    fn sieve(&mut self, members: &[Item], others: &[Item], is_among: bool) -> Result<Vec<Item>, Fault> {
        let mut kept = Vec::new();
        for member in members {
            if self.position(others, member)?.is_some() == is_among {
                kept.push(member.clone());
            }
        }
        Ok(kept)
    }

    pub(super) fn set_method(
        &mut self,
        kind: Kind,
        set: &Item,
        name: &str,
        other: &Item,
    ) -> Result<Option<Item>, Fault> {
        let operator = match name {
            "union" => Operator::BitOr,
            "intersection" | "isdisjoint" => Operator::BitAnd,
            "difference" | "issubset" | "issuperset" => Operator::Subtract,
            _ => return Ok(None),
        };
        let members = self.members(other)?;
        let other = self.collect(Kind::Set, members)?;
        let (left, right) = if name == "issuperset" { (&other, set) } else { (set, &other) };
        let Some(result) = self.combine(kind, operator, left, right)? else { return Ok(None) };
        Ok(Some(if name.starts_with("is") { Item::truth(self.size(&result)? == 0) } else { result }))
    }
}
