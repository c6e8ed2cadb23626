//! Source text in, tree or error out.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wavestep_apex_syntax::tree::*;
use wavestep_apex_syntax::{DEEPEST, STACK_BYTES, parse};
use wavestep_model::Source;

fn file(text: &str) -> Result<File, String> {
    parse(&Arc::new(Source::embedded("test.apex", text))).map_err(|error| error.message)
}

fn value(text: &str) -> Expression {
    match file(&format!("return {text};")).unwrap().statements.remove(0).kind {
        StatementKind::Return(Some(value)) => value,
        other => panic!("{other:?}"),
    }
}

/// Every operation in brackets of its own.
fn shape(expression: &Expression) -> String {
    match &expression.kind {
        ExpressionKind::Name(name) => name.text.clone(),
        ExpressionKind::Bracketed(inner) => shape(inner),
        ExpressionKind::Field { object, name, is_safe } => {
            format!("{}{}.{}", shape(object), if *is_safe { "?" } else { "" }, name.text)
        }
        ExpressionKind::Unary(operator, value) => format!("({operator:?} {})", shape(value)),
        ExpressionKind::Binary(operator, left, right) => {
            format!("({} {operator:?} {})", shape(left), shape(right))
        }
        ExpressionKind::Cast(target, value) => format!("({} of {})", target.path[0].text, shape(value)),
        other => format!("{other:?}"),
    }
}

#[test]
fn a_name_in_brackets_is_not_a_cast() {
    assert_eq!(shape(&value("x * (a) - b * c")), "((x Multiply a) Subtract (b Multiply c))");
    assert_eq!(shape(&value("(a.b) + (c) - d")), "((a.b Add c) Subtract d)");
    assert_eq!(shape(&value("(Long) -b")), "(Long of (Minus b))");
    assert_eq!(shape(&value("(Shape) a?.b ?? c - d")), "((Shape of a?.b) Coalesce (c Subtract d))");
}

#[test]
fn literals_have_their_values() {
    let cases = [
        ("12L", "Long(12)"),
        ("1.50", "Decimal(\"1.50\")"),
        ("1.5d", "Double(1.5)"),
        ("TRUE", "Boolean(true)"),
        (r"'a\'\n\u00e9\uD83D\uDE00'", "String(\"a'\\né😀\")"),
        ("'''\n    a\n     b\n    '''", "String(\"a\\n b\\n\")"),
    ];
    for (text, wanted) in cases {
        assert_eq!(shape(&value(text)), wanted);
    }
}

#[test]
fn what_only_java_has_is_refused() {
    let cases = [
        ("m;", "Expression cannot be a statement."),
        ("x = a % b;", "Unexpected token '%'."),
        ("x = 2147483648;", "Illegal integer"),
        ("x = 1e5;", "Illegal decimal"),
        ("while (true) { break outer; }", "Unexpected token 'outer'."),
        ("Integer[] a = {1};", "Unexpected token '{1}'."),
        ("x = new A() { };", "Unexpected token '{'."),
        ("if (a) { f(1) }", "Missing ';'"),
    ];
    for (text, wanted) in cases {
        assert_eq!(file(text).err().as_deref(), Some(wanted), "{text}");
    }
}

#[test]
fn members_keep_their_order_and_their_modifiers() {
    let text = "@IsTest(SeeAllData=true) PUBLIC with sharing class A extends B implements C, D<E> {
        static Integer a = 1, b; /* note */ static { a++; }
        String[] c { get; private set { c = value; } }
        A() { this(1); } enum F { G, H } }";
    let class = file(text).unwrap().types.remove(0);
    assert_eq!(class.modifiers.words, [Modifier::Public, Modifier::WithSharing]);
    assert_eq!(
        class.modifiers.annotation("istest").unwrap().arguments,
        [("seealldata".into(), "true".into())]
    );
    assert_eq!((class.parent.unwrap().path[0].key.as_str(), class.interfaces[1].arguments.len()), ("b", 1));
    let [Member::Field(_), Member::Field(_), Member::Initializer { is_static: true, .. }, rest @ ..] =
        &class.members[..]
    else {
        panic!("{:?}", class.members)
    };
    let [Member::Field(property), Member::Method(constructor), Member::Type(inner)] = rest else { panic!() };
    assert_eq!(property.variable.type_name.path[1].text, "List");
    assert!(property.getter.as_ref().unwrap().body.is_none());
    assert!(property.setter.as_ref().unwrap().modifiers.has(Modifier::Private));
    assert_eq!(
        (constructor.result.is_none(), constructor.position.line, inner.constants.len()),
        (true, 4, 2)
    );
}

#[test]
fn the_database_has_its_syntax() {
    let text = "trigger T on Account (before insert, after undelete) {
        upsert as user [SELECT Id, (SELECT Id FROM Contacts) FROM Account a WHERE Name = :x AND Id IN :y.z] Account.Key;
        merge a b; }";
    let trigger = file(text).unwrap().triggers.remove(0);
    assert_eq!(trigger.events, [(Timing::Before, Dml::Insert), (Timing::After, Dml::Undelete)]);
    let StatementKind::Dml { operation: Dml::Upsert, mode: Some(AccessMode::User), records, key: Some(_) } =
        &trigger.body[0].kind
    else {
        panic!("{:?}", trigger.body)
    };
    let ExpressionKind::Query(query) = &records[0].kind else { panic!() };
    assert_eq!(query.object.as_ref().unwrap().text, "Account");
    assert_eq!(query.binds.iter().map(shape).collect::<Vec<_>>(), ["x", "y.z"]);
    assert!(matches!(&trigger.body[1].kind, StatementKind::Dml { records, .. } if records.len() == 2));
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let nested = |depth| format!("x = {}1{};", "(".repeat(depth), ")".repeat(depth));
    let work = move || (file(&nested(DEEPEST - 10)).is_ok(), file(&nested(DEEPEST * 10)).unwrap_err());
    let (fits, error) =
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).unwrap().join().unwrap();
    assert!(fits && error.contains("the limit"), "{error}");
}

#[test]
fn the_brackets_of_array_types_count_as_nesting() {
    let nested =
        |depth| format!("{}A{} x;", "L<".repeat(depth), format!(">{}", "[]".repeat(500)).repeat(depth));
    let work = move || (file(&nested(3)).is_ok(), file(&nested(5)).unwrap_err());
    let (fits, error) =
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).unwrap().join().unwrap();
    assert!(fits && error.contains("the limit"), "{error}");
}

#[test]
fn a_column_counts_characters() {
    let parsed = file("a = 'é';\nb = '世😀'; c = 1;").unwrap();
    let positions: Vec<_> =
        parsed.statements.iter().map(|one| (one.position.line, one.position.column)).collect();
    assert_eq!(positions, [(1, 1), (2, 1), (2, 11)]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn brackets_round_names_change_nothing(
        links in prop::collection::vec((prop::sample::select(&["+", "-", "*", "&", "==", "- -"][..]), any::<bool>()), 1..8)
    ) {
        let write = |brackets: bool| -> String {
            links.iter().map(|&(sign, has)| format!("{} {sign} ", if has && brackets { "(a)" } else { "a" })).collect()
        };
        prop_assert_eq!(shape(&value(&(write(true) + "z"))), shape(&value(&(write(false) + "z"))));
    }
}

#[test]
fn a_debug_comment_tells_a_difference_from_a_cast() {
    let comment = file("// #debug((a) - b)\n").unwrap().statements.remove(0).kind;
    let StatementKind::Print(Some(printed)) = comment else { panic!("{comment:?}") };
    assert_eq!(shape(&printed), shape(&value("a - b")));
}
