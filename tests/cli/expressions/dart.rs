//! Dart's expressions.

use std::path::Path;

use wavestep_testkit::need;

use super::grammar::{Grammar, expect_agreement};
use super::printing::{answers_in, expect, output_of, printed, stop_line};
use crate::support::{Folder, Ran, checked_in};

/// Debugs the folder's `a.dart`.
fn debug(folder: &Folder, dart: &Path, commands: &[&str]) -> Ran {
    let commands = commands.iter().flat_map(|command| ["-x", command]);
    let mut debug = folder.command(&["debug", "a.dart", "--batch", "--json"]);
    Ran::of(debug.args(commands).env("DART_SDK", dart.ancestors().nth(2).unwrap()))
}

/// Runs `values.dart` with these expressions, and saves its stop as `a.wst`. Returns the line, and what it printed.
fn saved(dart: &Path, expressions: &[String]) -> (Folder, String, String) {
    let source = checked_in("tests/programs/expressions/values.dart");
    let stop = format!("break {}", stop_line(&source));
    let functions: String = expressions.iter().map(|expression| format!("\n() => {expression},")).collect();
    let folder = Folder::with("a.dart", source.replace("/* stop here */", &functions));
    let ran = debug(&folder, dart, &[&stop, "continue", "save a.wst", "delete", "continue"]);
    assert_eq!(ran.status, 0, "{ran:?}");
    (folder, stop, output_of(&ran))
}

const GRAMMAR: &str = r#"
    I: x ; y ; zero ; most ; odd ; 1 ; 2 ; 64 ; 0xFF ; 1_000 ; (0xFFFFFFFFFFFFFFFF) ; (-9223372036854775808) ; limit ; Shape.sides
    K: 0 ; 1 ; 2 ; 3 ; y ; (-1)
    O: + ; - ; * ; ~/ ; % ; & ; | ; ^ ; << ; >> ; >>>
    i: #i #O #i ; #i #O #K #O #i ; #K #O #i #O #K #O #I ; -#i #O #K ; ~#i #O #K ; #d ~/ #n ; #n ~/ #d ; #b ? #i : #i
    i: #i.abs() ; #i.sign ; #i.bitLength ; #i.remainder(#i) ; (#i >> 1).gcd(#K) ; #i.clamp(#K, #i) ; #i.toSigned(8) ; #i.toUnsigned(#K + 1)
    i: #n.round() ; #n.floor() ; #n.ceil() ; #n.toInt() ; #n.truncate() ; #n.compareTo(#n) ; min(#i, #i).toInt() ; math.max(#i, #i).toInt()
    i: #s.length ; #s.indexOf(#s) ; #s.indexOf(#S, #K) ; #s.lastIndexOf(#S) ; #s.codeUnitAt(#K) ; #s.compareTo(#s) ; int.parse('${#i}')
    i: #l[#K] ; #l.first ; #l.last ; #t.length ; #t.single ; #t.elementAt(#K) ; #l.indexOf(#K) ; #l.lastIndexOf(#i) ; #m.length
    i: #u ?? #i ; #u ?? #u ?? #K + 1 ; #u! ; (#J as int) + 1 ; #E.index ; coin.cents ; square.size ; pair.$1 ; point.y
    i: #t.fold<int>(#K, (a, b) => a #O b) ; #t.reduce((a, b) => a - b) ; #t.firstWhere((v) => v > #K, orElse: () => 9) ; #l.indexWhere((v) => v.isOdd)
    U: none ; some
    u: #m[#s] ; byNumber[#n] ; byColor[#E] ; nobody?.next?.size ; square.next?.size ; nobody?.size.abs() ; int.tryParse(#s) ; #t.firstOrNull ; #u?.sign
    u: (#b ? xs : null)?[#K]
    D: 2073873865506819.25 ; half ; two ; minus ; huge ; nan ; 0.0 ; (-0.0) ; 1.5e-7 ; .25 ; 2.5 ; 1e2 ; 0.1 ; 9007199254740992.0 ; double.infinity ; rate ; pi
    P: + ; - ; * ; / ; %
    d: #d #P #n ; #i #P #d ; #i / #i ; #d #P #K #P #d ; -#d ; #d.abs() ; #d.sign ; #n.toDouble() ; #d.remainder(#n) ; #n.roundToDouble()
    d: #n.floorToDouble() ; sqrt(#n) ; double.parse('${#n}') ; <double>[1, #d].first
    N: #I ; #D
    n: #i ; #d ; #N.clamp(#N, #N) ; max(#N, #N) ; pow(#i, #K.abs()) ; pow(#d, 2)
    B: yes ; true ; false
    C: < ; <= ; > ; >= ; == ; !=
    b: #n #C #n ; #i #O #K #C #i ; #i & #K == #K ; #b && #b || #b ; #b || #b && !#b ; #b ^ #b & #b ; #b == #b ; #s == #s ; #u == null
    b: #i.isEven ; #i.isOdd ; #n.isNegative ; #n.isNaN ; #n.isFinite ; #s.isEmpty ; #t.isNotEmpty ; #m.isEmpty ; #E == #E ; #l == #L
    b: #s.contains(#S) ; #s.startsWith(#S) ; #s.endsWith(#S) ; #t.contains(#n) ; #m.containsKey(#s) ; #m.containsValue(#K) ; odds.containsAll(#t)
    b: #J is #Y ; #J is! #Y ; (#J is #Y) && #b ; #J == #J ; identical(#n, #N) ; identical(square, #J) ; pair == (#K, 'a') ; names.contains(#s)
    b: #t.any((v) => v #C #K) ; #t.every((v) => v #C x)
    Y: int ; double ; num ; String ; Object ; Object? ; int? ; Null ; bool ; List ; Iterable ; Map ; Shape ; Square ; Tagged ; Comparable ; Money ; Enum ; Color ; Record
    E: color ; Color.red ; Color.green ; Color.usual ; Color.values.last
    J: square ; alias ; thing ; number ; text ; doubled ; nobody ; xs ; stock ; odds ; color ; coin ; pair ; null ; #I ; #S
    S: name ; blank ; words ; 'a' ; "two" ; ',' ; r'a\n$x' ; 'b\t\x41\u00e9\u{1F600}\$' ; '''it's''' ; ('a' "d" 'a') ; '12' ; names[1]
    s: #s + #s ; #s * #K ; '${#n} and $name.x${#b}' ; '$xs $stock $odds $none $color $pair $point' ; "${#t}" ; '${#m}' ; #s[#K] ; #n.toString()
    s: #s.substring(#K) ; #s.substring(#K, #K) ; face.substring(#K) ; #s.trim() ; #s.trimLeft() ; #s.toUpperCase() ; #s.toLowerCase() ; long.substring(190)
    s: #s.padLeft(#K + 3, '0') ; #s.padRight(5) ; #s.replaceAll(#S, #S) ; #s.replaceFirst(#S, #S) ; #s.split(#S).join('|') ; #t.join() ; tags[#K]
    s: #n.toStringAsFixed(#K.abs()) ; #i.toRadixString(16) ; #E.name ; #E.toString() ; '${price ?? 0}' ; '${#m.entries.map((e) => e.key * e.value.sign)}'
    L: xs ; same ; twin ; empty ; bytes ; [1, 2]
    l: [#i, #i,] ; #l + #l ; #l.sublist(#K) ; #l.sublist(#K, #K) ; #t.toList() ; #s.codeUnits.toList(growable: false)
    l: [...#t, if (#b) #K else #i, for (final v in #t) if (v > #K) v * 2] ; [#t.reduce(max), #l.fold<int>(#K, math.min)]
    T: #L ; odds
    t: #l ; #l.reversed ; #t.take(#K) ; #t.skip(#K) ; #t.toSet() ; {#K, #K, #K} ; #m.values ; #t.where((v) => v #C #K) ; #t.map((v) => v * #K)
    t: odds.union(#t.toSet()) ; odds.intersection(#t.toSet()) ; odds.difference(#t.toSet()) ; #t.takeWhile((v) => v > 0) ; #t.expand((v) => [v, v])
    M: stock
    m: {#s: #i, #S: #K} ; <String, int>{}
"#;

#[test]
fn print_agrees_with_the_program_or_declines() {
    let dart = need!(DART);
    let expressions = Grammar::new(GRAMMAR).expressions(6);
    let (folder, stop, said) = saved(&dart, &expressions);
    let texts: Vec<String> =
        expressions.iter().map(|expression| format!("({expression}).toString()")).collect();
    let answers =
        printed(&folder, &["a.wst"], &[&stop, "continue"], &Vec::from_iter(texts.iter().map(String::as_str)));
    expect_agreement(&expressions, &said, &answers);
}

#[test]
fn a_damaged_expression_gets_a_value_or_an_error() {
    let dart = need!(DART);
    let (folder, stop, _) = saved(&dart, &[]);
    let damaged = Grammar::new(GRAMMAR).damaged();
    let answers = printed(
        &folder,
        &["a.wst"],
        &[&stop, "continue"],
        &Vec::from_iter(damaged.iter().map(String::as_str)),
    );
    assert!(answers.iter().any(Result::is_ok) && answers.iter().any(Result::is_err));
}

#[test]
fn what_the_recording_cannot_tell_is_said_and_common_forms_still_work() {
    let dart = need!(DART);
    let (folder, stop, _) = saved(&dart, &[]);
    let script = r#"
        huge                    -> 1e+21
        xs.map((v) => v / 2)    -> (1.5, -0.5, 1.0, 1.5)
        {name: [square.next]}   -> {"ada": [Square{size: 1, next: null, area: <not initialized>}]}
        stock['nails']          -> null
        stock[long]             -> 9
        money == change         -> error: unknown, because `Money` may have an `==` of its own
        money != null           -> true
        doubled                 -> Doubled{super.size: 1}
        doubled.size            -> error: `size` would have to run the program*
        '$coin'                 -> error: `toString` would have to run the program*
        square.area + 1         -> error: unknown, because a late variable*
        square.sise             -> error: there is no field `sise`
        xs is List<String>      -> error: unknown, because type arguments are not recorded
        x is Alias              -> error: unknown, because the recording has no class `Alias`*
        x == Limits.most        -> error: unknown, because*`Limits.most`*
        xs == names             -> error: unknown, because*constants
        identical(name, text)   -> error: unknown*
        none!                   -> error: it would throw TypeError*
        text as int             -> error: it would throw TypeError*
        --x                     -> error: `--` assigns*
        'a' * most              -> error: an expression may go through*
        len(xs) + xs.size()     -> 8
        xs.get(1) + main.xs[0]  -> 2
        has(stock, 'b') && contains(xs, 2) && !name.isEmpty() && xs.equals(twin) -> true
        abs(x) + Math.abs(x) + floor(half) -> 14.0
        name + 1 < 'b' ? color.name() : null -> "green"
        odds[0]                 -> 5
        color == .green         -> true
    "#;
    expect(&folder, &["a.wst"], &[&stop, "continue"], script);
}

/// A line of expressions that `print` answers, and then one of those that it declines.
const BY_STATIC_TYPES: [&str; 2] = [
    "yes ? 0 : two ; price ?? 0 ; price ?? -0 ; price ?? 1 + 1 ; price ?? (yes ? 1 : 2) ; price ?? price ?? 0 ; \
    price ?? limit ; price ?? max(1, 2) ; none ?? 0 ; costs['a'] ?? 0 ; stock['c'] ?? 0 ; prices.firstOrNull ?? 0 ; \
    double.tryParse('') ?? 0 ; int.tryParse('') ?? 0 ; prices + [0] ; prices.toSet().union({0}) ; [two, 0] ; \
    prices.firstWhere((v) => true, orElse: () => 0) ; xs.fold<double>(0, (a, b) => 1) ; xs.map<double>((v) => 1) ; \
    <List<double>>[[1]] ; <double>[...[1]] ; max(half, 2) ; half.clamp(2, 3) ; half + (inferred ?? 0) ; \
    (inferred ?? 0) > -1 ; xs[none ?? 0] ; y + 1 ; name.length ; half + 1",
    "inferred ?? 0 ; 2 * (price ?? 0) ; [half, two].reduce((a, b) => 0) ; id.isEven ; id + 1 ; -id ; ids[0].isEven",
];

#[test]
fn what_depends_on_a_static_type_is_as_in_the_program_or_declined() {
    let dart = need!(DART);
    let source = "import 'dart:math';\nconst limit = 10;
extension type Id(int raw) { bool get isEven => true; int operator +(int n) => 0; int operator -() => 0; }
void main() {
  var yes = true, y = 3, name = 'ada', half = 0.5, two = 2.0, xs = [1, 2], stock = {'a': 1};
  double? price = yes ? null : 1.5;
  int? none = yes ? null : 1;
  var inferred = price, prices = <double>[], costs = <String, double>{}, id = Id(1), ids = [id];
  var texts = <String>[];
  texts.addAll(PRINTED);
  texts.forEach(print);\n}\n";
    let [answered, declined] = BY_STATIC_TYPES.map(|line| Vec::from_iter(line.split(" ; ")));
    let texts: Vec<String> =
        answered.iter().chain(&declined).map(|text| format!("({text}).toString()")).collect();
    let folder = Folder::with("a.dart", source.replace("PRINTED", &format!("[{}]", texts.join(", "))));
    let said =
        output_of(&debug(&folder, &dart, &["break 11", "continue", "save a.wst", "delete", "continue"]));
    assert_eq!(said.lines().count(), texts.len(), "{said}");
    let mut script = String::new();
    for (text, value) in texts.iter().zip(said.lines()).take(answered.len()) {
        script += &format!("{text} -> \"{value}\"\n");
    }
    for text in declined {
        let why = if text.contains("id") { "*would have to run*" } else { "unknown, because Dart may make*" };
        script += &format!("{text} -> error: {why}\n");
    }
    expect(&folder, &["a.wst"], &["break 11", "continue"], &script);
}

const LOOP: &str = "import 'dart:math';
enum Phase { early, late }
class Tally { var seen = <int>[]; int get twice => 2 * seen.length; }
void main() {
  final name = 'ada', tally = Tally();
  for (var x = -9; x < -5; x++) {
    var phase = x < -7 ? Phase.early : Phase.late;
    tally.seen.add(x);
  }
  print(Random(name.length).nextInt(1));
}
";

#[test]
fn a_condition_stops_where_darts_holds_and_the_live_program_answers_the_rest() {
    let dart = need!(DART);
    let folder = Folder::with("a.dart", LOOP);
    let commands = [
        "break 8 if tally.seen.isNotEmpty && phase == Phase.late && x % 3 == 2",
        "continue",
        "print x / 2",
        "print x % 3",
        "print 'hi $name'",
        "print tally.twice",
        "print '${tally.twice}' * 2",
        "break 8 if phase == Phase.early && x.isEven && tally.seen.isNotEmpty",
        "reverse-continue",
        "print x",
        "print tally.twice",
    ];
    let answers = answers_in(&debug(&folder, &dart, &commands));
    assert_eq!(answers[..6], ["-3.5", "2", "\"hi ada\"", "4", "\"44\"", "-8"].map(|text| Ok(text.into())));
    assert!(answers[6].as_ref().is_err_and(|why| why.contains("`twice` would have to run")), "{answers:?}");
}

#[test]
fn a_bare_name_is_a_member_of_this_or_else_is_not_taken_for_false() {
    let dart = need!(DART);
    let source = "class Count {\n  var n = 0;\n  bool get isOver => n > 0;\n  void add() {\n    n++;\n  }\n}\n\
        void main() {\n  var count = Count();\n  for (var i = 0; i < 3; i++) count.add();\n}\n";
    let folder = Folder::with("a.dart", source);
    let stopped = debug(&folder, &dart, &["break 5 if n.isEven && n < 1", "continue", "print n"]);
    assert_eq!(answers_in(&stopped), [Ok("0".into())]);
    for (condition, why) in
        [("isOver", "`isOver` would have to run"), ("n > other", "`other` is not a recorded")]
    {
        let ran = debug(&folder, &dart, &[&format!("break 5 if {condition}"), "continue"]);
        assert!(ran.out.contains(why), "{ran:?}");
    }
}

#[test]
fn searches_signals_and_why_follow_dart() {
    let dart = need!(DART);
    let folder = Folder::with("a.dart", LOOP);
    let mut record = folder.command(&["record", "a.dart"]);
    assert_eq!(Ran::of(record.env("DART_SDK", dart.ancestors().nth(2).unwrap())).status, 0);
    for (motion, x) in [
        ("find x % 3 == 2", "-7"),
        ("find x / 2 == -3.5", "-7"),
        ("find x << 64 == 0 && x >>> 60 == 15 && phase == Phase.late", "-7"),
        ("find tally.seen.any((v) => v ~/ 2 == -4 && v.isEven) && changed(x)", "-7"),
        ("find old(x) % 4 == 1 && '$x' == '-6'", "-6"),
    ] {
        assert_eq!(printed(&folder, &["a.wst"], &[motion], &["x"]), [Ok(x.into())], "{motion}");
    }
    let watched = printed(&folder, &["a.wst"], &["until 8", "watch x ~/ 4", "continue"], &["x"]);
    assert_eq!(watched, [Ok("-7".into())]);
    let why = folder.debug(&["a.wst", "--json"], &["until 10", "why tally.seen.last"]).json();
    assert!(why.iter().any(|event| event["event"] == "why" && event["line"] == 8), "{why:?}");
    let drawn = folder.ok(&["show", "a.wst", "x / 2", "tally.seen.reversed.take(2)"]).out;
    assert!(drawn.contains("-3.5") && drawn.contains("(-6, -7)"), "{drawn}");
}

#[test]
fn a_recording_of_format_1_gets_darts_operators() {
    let folder = Folder::with("empty", "");
    folder.copy_in("tests/recordings/dart.wst");
    let script = "-total / 4 -> -7.5\n -total % 4 -> 2\n '$squares' -> \"[1, 4, 9, 16]\"\n squares.last is int -> true";
    expect(&folder, &["dart.wst"], &["break 12 if -total % 7 == 5", "continue"], script);
}

/// `Shape.show` printed `size` as 2 for a `Doubled`, which overrides it with a getter, and then as 1 for a `Shape`.
#[test]
fn in_format_1_a_bare_name_is_not_the_field_that_a_getter_overrides() {
    let folder = Folder::with("empty", "");
    folder.copy_in("tests/programs/expressions/format1/shapes.wst");
    expect(&folder, &["shapes.wst"], &["break 4", "continue"], "size -> error: `size` would have to run*");
    expect(&folder, &["shapes.wst"], &["break 4", "continue", "continue"], "size -> 1");
    let ran = folder.debug(&["shapes.wst"], &["break 4 if size == 2", "continue"]);
    assert_eq!(ran.status, 4, "{ran:?}");
}
