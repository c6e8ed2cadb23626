//! Expressions.

use tree_sitter::Node;

use super::{Lowered, Lowering, SyntaxError, field, fields, list_of, literals, part, part_of_kind, parts};
use crate::soql::AGGREGATES;
use crate::tree::{Binary, Expression, ExpressionKind, InlineQuery, Name, TypeName, Unary};

/// The only types to which a signed operand can be cast.
const SIGNED_TYPES: [&str; 5] = ["integer", "long", "double", "decimal", "object"];

impl Lowering<'_> {
    pub(super) fn expression(&mut self, node: Node) -> Lowered<Expression> {
        let kind = self.nested(node, |this| this.expression_kind(node))?;
        Ok(Expression { span: node.byte_range(), kind })
    }

    pub(super) fn expressions(&mut self, list: Node) -> Lowered<Vec<Expression>> {
        parts(list).into_iter().map(|each| self.expression(each)).collect()
    }

    fn operand(&mut self, node: Node, name: &str) -> Lowered<Box<Expression>> {
        self.expression(field(node, name)?).map(Box::new)
    }

    fn expression_kind(&mut self, node: Node) -> Lowered<ExpressionKind> {
        let literal = |read: Result<_, String>| read.map_err(|message| SyntaxError::at(node, message));
        let is_safe = || part_of_kind(node, "safe_navigation_operator").is_some();
        Ok(match node.kind() {
            "identifier" => ExpressionKind::Name(self.name(node)),
            "null_literal" => ExpressionKind::Null,
            "boolean" => ExpressionKind::Boolean(self.text(node).eq_ignore_ascii_case("true")),
            "int" => literal(literals::whole(self.text(node)))?,
            "decimal_floating_point_literal" => literal(literals::fraction(self.text(node)))?,
            "string_literal" => literal(literals::string(self.text(node)))?,
            "multi_line_string_literal" => literal(literals::text_block(self.text(node)))?,
            "this" => ExpressionKind::This,
            "super" => ExpressionKind::Super,
            "parenthesized_expression" => ExpressionKind::Bracketed(self.expression(part(node, 0)?)?.into()),
            "class_literal" => ExpressionKind::TypeLiteral(self.type_name(part(node, 0)?)?),
            "field_access" => self.field_access(node, is_safe())?,
            "method_invocation" => {
                self.without(node, "type_arguments")?;
                let object = node.child_by_field_name("object").map(|object| self.expression(object));
                ExpressionKind::Call {
                    object: object.transpose()?.map(Box::new),
                    name: self.name(field(node, "name")?),
                    arguments: self.expressions(field(node, "arguments")?)?,
                    is_safe: is_safe(),
                }
            }
            "array_access" => {
                ExpressionKind::Index(self.operand(node, "array")?, self.operand(node, "index")?)
            }
            "object_creation_expression" if let Some(body) = part_of_kind(node, "class_body") => {
                return Err(self.unexpected(body));
            }
            "object_creation_expression" => {
                let made = self.type_name(field(node, "type")?)?;
                let arguments = self.expressions(field(node, "arguments")?)?;
                if arguments.first().is_some_and(|first| matches!(first.kind, ExpressionKind::Assign { .. }))
                {
                    self.objects.extend(made.path.last().map(|name| name.key.clone()));
                }
                ExpressionKind::New(made, arguments)
            }
            "array_creation_expression" | "map_creation_expression" => self.collection(node)?,
            "unary_expression" => self.unary(node)?,
            "binary_expression" => {
                let operator = self.binary(field(node, "operator")?, "")?;
                ExpressionKind::Binary(operator, self.operand(node, "left")?, self.operand(node, "right")?)
            }
            "assignment_expression" => {
                let sign = field(node, "operator")?;
                let operator = (self.text(sign) != "=").then(|| self.binary(sign, "=")).transpose()?;
                let target = self.operand(node, "left")?;
                let value = self.operand(node, "right")?;
                ExpressionKind::Assign { target, operator, value }
            }
            "update_expression" => {
                let sign = field(node, "operator")?;
                ExpressionKind::Step {
                    target: self.operand(node, "operand")?,
                    operator: if self.text(sign) == "++" { Binary::Add } else { Binary::Subtract },
                    is_prefix: sign.start_byte() == node.start_byte(),
                }
            }
            "ternary_expression" => ExpressionKind::Conditional(Box::new([
                *self.operand(node, "condition")?,
                *self.operand(node, "consequence")?,
                *self.operand(node, "alternative")?,
            ])),
            "cast_expression" => self.cast(node)?,
            "instanceof_expression" => ExpressionKind::InstanceOf(
                self.operand(node, "left")?,
                self.type_name(field(node, "right")?)?,
            ),
            "query_expression" => self.query(node)?,
            "version_expression" => ExpressionKind::PackageVersion,
            _ => return Err(self.unexpected(node)),
        })
    }

    /// The grammar takes `Foo.class` for a field.
    fn field_access(&mut self, node: Node, is_safe: bool) -> Lowered<ExpressionKind> {
        let object = self.operand(node, "object")?;
        let name = self.name(field(node, "field")?);
        let is_special = ["class", "sobjecttype"].contains(&name.key.as_str());
        match (name.key.as_str(), is_special.then(|| path_of(&object)).flatten()) {
            ("class", Some(path)) => {
                return Ok(ExpressionKind::TypeLiteral(TypeName {
                    path,
                    arguments: Vec::new(),
                    span: object.span,
                }));
            }
            ("sobjecttype", Some(mut path)) => self.objects.extend(path.pop().map(|name| name.key)),
            _ => {}
        }
        Ok(ExpressionKind::Field { object, name, is_safe })
    }

    fn cast(&mut self, node: Node) -> Lowered<ExpressionKind> {
        let named = field(node, "type")?;
        let value = field(node, "value")?;
        let target = self.type_name(named)?;
        let is_variable =
            target.arguments.is_empty() && !target.path.iter().any(|name| SIGNED_TYPES.contains(&&*name.key));
        if is_variable && self.text(value).starts_with(['+', '-']) && value.kind() != "update_expression" {
            let mut cursor = node.walk();
            let brackets = node.children(&mut cursor).filter(|child| matches!(child.kind(), "(" | ")"));
            self.false_casts.extend(brackets.map(|bracket| bracket.start_byte()));
        }
        Ok(ExpressionKind::Cast(target, Box::new(self.expression(value)?)))
    }

    fn unary(&mut self, node: Node) -> Lowered<ExpressionKind> {
        let operator = match self.text(field(node, "operator")?) {
            "+" => Unary::Plus,
            "-" => Unary::Minus,
            "!" => Unary::Not,
            _ => Unary::Complement,
        };
        Ok(ExpressionKind::Unary(operator, self.operand(node, "operand")?))
    }

    /// The platform allows spaces inside `> =` and the shifts.
    fn binary(&self, sign: Node, suffix: &str) -> Lowered<Binary> {
        let text: String = self.text(sign).split_whitespace().collect();
        Ok(match text.strip_suffix(suffix).unwrap_or(&text) {
            "+" => Binary::Add,
            "-" => Binary::Subtract,
            "*" => Binary::Multiply,
            "/" => Binary::Divide,
            "&" => Binary::BitAnd,
            "|" => Binary::BitOr,
            "^" => Binary::BitXor,
            "<<" => Binary::ShiftLeft,
            ">>" => Binary::ShiftRight,
            ">>>" => Binary::ShiftRightUnsigned,
            "<" => Binary::Less,
            "<=" => Binary::AtMost,
            ">" => Binary::Greater,
            ">=" => Binary::AtLeast,
            "==" => Binary::Equal,
            "!=" | "<>" => Binary::NotEqual,
            "===" => Binary::Same,
            "!==" => Binary::NotSame,
            "&&" => Binary::And,
            "||" => Binary::Or,
            "??" => Binary::Coalesce,
            _ => return Err(self.unexpected(sign)),
        })
    }

    fn collection(&mut self, node: Node) -> Lowered<ExpressionKind> {
        let mut made = self.type_name(field(node, "type")?)?;
        let mut size = None;
        for dimensions in fields(node, "dimensions") {
            made = match dimensions.kind() {
                "dimensions_expr" if size.is_some() => return Err(self.unexpected(dimensions)),
                "dimensions_expr" => {
                    size = Some(self.expression(part(dimensions, 0)?)?);
                    list_of(made, dimensions.end_byte())
                }
                _ => self.with_dimensions(made, dimensions)?,
            };
        }
        if let Some(size) = size {
            return Ok(ExpressionKind::NewSized(made, Box::new(size)));
        }
        let contents = field(node, "value")?;
        if contents.kind() == "array_initializer" || parts(contents).is_empty() {
            return Ok(ExpressionKind::NewItems(made, self.expressions(contents)?));
        }
        let entry = |entry| Ok((self.expression(part(entry, 0)?)?, self.expression(part(entry, 1)?)?));
        Ok(ExpressionKind::NewEntries(made, parts(contents).into_iter().map(entry).collect::<Lowered<_>>()?))
    }

    fn query(&mut self, node: Node) -> Lowered<ExpressionKind> {
        let body = part(node, 0)?;
        let from = part_of_kind(body, "from_clause").map(|from| part(from, 0)).transpose()?;
        let object = from.map(|from| self.name(part(from, 0).unwrap_or(from)));
        self.objects.extend(object.as_ref().map(|name| name.key.clone()));
        let mut binds = Vec::new();
        let mut waiting = vec![body];
        let mut text = String::new();
        let mut copied = body.start_byte();
        while let Some(next) = waiting.pop() {
            let is_bind = next.kind() == "bound_apex_expression";
            if !is_bind && !next.is_extra() {
                waiting.extend(next.named_children(&mut next.walk()).collect::<Vec<_>>().into_iter().rev());
                continue;
            }
            text += &self.text[std::mem::replace(&mut copied, next.end_byte())..next.start_byte()];
            text += &if is_bind { format!(":_{} ", binds.len()) } else { " ".into() };
            if is_bind {
                binds.push(self.expression(part(next, 0)?)?);
            }
        }
        text += &self.text[copied..body.end_byte()];
        let selected = part_of_kind(body, "select_clause").map(parts).unwrap_or_default();
        let is_count = selected.iter().any(|item| item.kind() == "count_expression");
        let aggregates = |item: &Node| {
            let text = self.text(*item).to_ascii_lowercase();
            let functions = text.rsplit_once('(').into_iter().flat_map(|(before, _)| before.split('('));
            functions
                .map(str::trim)
                .find(|&name| name != "format")
                .is_some_and(|name| AGGREGATES.contains(&name))
        };
        let is_aggregate = part_of_kind(body, "group_by_clause").is_some() || selected.iter().any(aggregates);
        Ok(ExpressionKind::Query(InlineQuery { text, object, is_count, is_aggregate, binds }))
    }
}

fn path_of(expression: &Expression) -> Option<Vec<Name>> {
    match &expression.kind {
        ExpressionKind::Name(name) => Some(vec![name.clone()]),
        ExpressionKind::Field { object, name, .. } => {
            let mut path = path_of(object)?;
            path.push(name.clone());
            Some(path)
        }
        _ => None,
    }
}
