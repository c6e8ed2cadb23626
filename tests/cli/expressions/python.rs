//! Python's expressions, and those of a program behind an adapter that wavestep does not know.

use std::path::Path;

use wavestep_testkit::need;

use super::grammar::{Grammar, expect_agreement};
use super::printing::{answers_in, expect, output_of, printed, stop_line};
use crate::support::{Folder, Ran, checked_in};

/// Runs a command on the folder's `a.py`.
fn under_debugpy(folder: &Folder, debugpy: &Path, arguments: &[&str]) -> Ran {
    let mut command = folder.command(arguments);
    command.args(["a.py", "--adapter=python3 -m debugpy.adapter"]);
    Ran::of(command.env("PYTHONPATH", debugpy.parent().unwrap()))
}

fn debug(folder: &Folder, debugpy: &Path, commands: &[&str]) -> Ran {
    let commands: Vec<&str> = commands.iter().flat_map(|command| ["-x", command]).collect();
    under_debugpy(folder, debugpy, &[&["debug", "--batch", "--json"], &commands[..]].concat())
}

/// Runs `values.py` with these expressions, and saves its stop as `a.wst`. Returns the line, and what it printed.
fn saved(debugpy: &Path, expressions: &[String]) -> (Folder, String, String) {
    let source = checked_in("tests/programs/expressions/values.py");
    let stop = format!("break {}", stop_line(&source));
    let folder = Folder::with("a.py", source);
    folder.write("expressions.txt", expressions.join("\n"));
    let ran = debug(&folder, debugpy, &[&stop, "continue", "save a.wst", "delete", "continue"]);
    assert_eq!(ran.status, 0, "{ran:?}");
    (folder, stop, output_of(&ran))
}

const GRAMMAR: &str = r#"
    I: x ; y ; zero ; most ; odd ; big ; yes ; 1 ; 2 ; 0xFF ; 0b101 ; 1_000 ; 100000000000000000000 ; False
    K: 0 ; 1 ; 2 ; 3 ; y ; -1 ; -2
    O: + ; - ; * ; // ; % ; & ; | ; ^
    i: #i #O #i ; #i #O #K #O #i ; #K #O #i #O #K #O #I ; -#i #O #K ; ~#i #O #K ; #i << 40 + y ; #i >> #K ; -#i ** y ; #i if #a else #i
    i: abs(#i) ; int(#n) ; round(#n) ; round(#i, #K) ; math.floor(#n) ; math.ceil(#d) ; int(str(#i)) ; (#I).bit_length() ; math.gcd(x, #K)
    i: len(#s) ; len(#t) ; #s.find(#S) ; #s.rfind(#S) ; #s.count(#S) ; ord(#s[0]) ; #l[#K] ; #l.count(#K) ; #l.index(#K) ; span[#K] ; data[#K]
    i: sum(#t) ; min(#t) ; max(#t, default=#K) ; max(#i, #i, #K) ; min(#l, key=lambda v: -v) ; sum(v * v for v in #t if v #C #K)
    i: #m[#S] ; #m.get(#s, #K) ; grid[#K, 2] ; grid[(0,)] ; by_number[#N] ; counts[#S] ; point.y ; square.size ; level + #K ; color.value
    i: next((v for v in #l if v < #K), 9)
    D: 2073873865506819.25 ; half ; two ; minus ; huge ; nan ; inf ; 0.0 ; (-0.0) ; 1.5e-7 ; .25 ; 2.5 ; 3. ; 0.1 ; 9007199254740992.0 ; 2.675 ; math.pi
    P: + ; - ; * ; / ; // ; %
    d: #d #P #n ; #i #P #d ; #i / #i ; #d #P #K #P #d ; -#d ; abs(#d) ; float(#n) ; float(str(#d)) ; round(#d, #K) ; #n ** #K ; 2 ** #K ** 2
    d: abs(#d) ** 0.5 ; sqrt(#n) ; sum([#D, #N, #D]) ; max(#N, 1.0)
    N: #I ; #D
    n: #i ; #d
    B: yes ; no ; True
    C: < ; <= ; > ; >= ; == ; !=
    b: #n #C #n ; #n #C #K #C #n ; #i & #K == #K ; not #a ; not #a == #A ; bool(#a) ; #s #C #s ; #l #C #l ; #a == #a ; #A #C #A ; #Z #C #Z
    b: #K in #t ; #n not in #l ; #s in #s ; #s in #m ; #A in mixed ; #A in grid ; #a is None ; #A is not #B ; #m == #m ; #B & #B ^ #B
    b: #s.startswith(#S) ; #s.endswith((#S, #S)) ; #s.isdigit() ; #s.isalpha() ; #s.isupper() ; isinstance(#W, #Y) ; isinstance(#A, (#Y, #Y))
    b: any(v #C #K for v in #t) ; all(#t) ; any(6 // v for v in [1, 0]) ; #G is #G ; #G == #G ; item == #G ; #G in [same_item, other] ; #E == #E ; color is not Color.GREEN ; level == Level.HIGH ; #Z.issubset(#t) ; math.isnan(#n)
    Y: int ; float ; bool ; str ; list ; tuple ; dict ; set ; object ; Shape ; Square ; Money ; Color ; int | None
    G: square ; other ; alias ; xs ; same ; twin ; None ; item ; same_item ; dear_item ; item
    E: color ; level ; None
    W: #A ; #G ; color ; level ; point ; counts ; money
    A: #I ; #D ; #S ; #L ; none ; pair ; (1, 2) ; () ; mixed ; stock ; {} ; data ; b'a\xff' ; span ; queue ; odds
    a: #i ; #s ; #l ; #a and #a ; #a or #a ; #A or #A and not #A ; #A #P #X ; divmod(#n, #n) ; #m.get(#S) ; (#a, #a) ; mixed[#K:] ; pair * #K ; pair + (#a,)
    X: 2 ; 0.5 ; xs ; pair ; none ; yes
    S: name ; blank ; words ; face ; odd_text ; 'a' ; "two" ; ',' ; r'a\n' ; 'b\t\x41\u00e9\101' ; '''it's''' ; ('a' "d" 'a') ; '12'
    V: name ; words ; x ; big ; half ; minus ; huge ; two ; odd ; yes
    F: >8 ; *^9 ; 08 ; + ; , ; .2f ; 10.3e ; .0f ; ,.1f ; .1% ; <4
    s: #s + #s ; #s * #K ; #K * #s ; #s[#K] ; #s[#K:#K] ; #s[::#K] ; #s[#K::-1] ; str(#a) ; repr(#s) ; hex(#i) ; bin(#K) ; chr(97 + #K) ; color.name
    s: f'{#V} and {{{#V!r}}} {xs} {stock}' ; f"{#V:#F}|{x=}" ; f'{x + y:{y}d} {odd:x} {x:05b}' ; '%s: %5d|%-6.2f|%03d%%' % (#a, #I, #D, #K) ; '{} {:#F}'.format(#a, #V)
    s: #s.upper() ; #s.lower() ; #s.strip() ; #s.lstrip(#S) ; #s.rstrip() ; #s.replace(#S, #S) ; #s.join(tags) ; '|'.join(#s.split(#S)) ; '|'.join(#s.split())
    s: #s.zfill(5) ; #s.rjust(4, '.') ; #s.partition(#S)[2] ; #s.removeprefix(#S) ; ''.join(sorted(#s)) ; max(tags)
    L: xs ; same ; twin ; empty ; [1, 2]
    l: [#i, #i,] ; #l + #l ; #l * #K ; #l[#K:] ; #l[:#K] ; #l[#K:#K:#K] ; list(#t) ; sorted(#Z) ; sorted(#t, reverse=#B) ; list(reversed(#l)) ; sorted(#l, key=lambda v: v % 2)
    l: [v #O #K for v in #t if v] ; [a * b for a, b in zip(#l, #t)] ; [i + v for i, v in enumerate(#l) for _ in range(#K)] ; list(range(#K, 4, #K)) ; [v for k, v in #m.items()]
    l: list(map(abs, #t)) ; list(filter(lambda v: v > #K, #l)) ; [len(max(tags, key=len)), #m[min(stock, key=stock.get)]] ; list(map(len, sorted(tags, key=str.upper)))
    T: #L ; odds ; pair ; span ; queue
    t: #l ; tuple(#l) ; #m.values()
    M: stock
    m: {#s: #i, #S: #K} ; {k: len(k) for k in tags} ; dict(zip(tags, #l))
    Z: odds ; {1, 3} ; set() ; set(#L) ; frozenset(xs) ; (odds | {#K}) ; (odds & {1, #K}) ; (odds - set(#L)) ; (odds ^ {v for v in #L})
"#;

#[test]
fn print_agrees_with_the_program_or_declines() {
    let debugpy = need!(DEBUGPY);
    let expressions = Grammar::new(GRAMMAR).expressions(8);
    let (folder, stop, said) = saved(&debugpy, &expressions);
    let texts: Vec<String> = expressions.iter().map(|expression| format!("repr({expression})")).collect();
    let answers =
        printed(&folder, &["a.wst"], &[&stop, "continue"], &Vec::from_iter(texts.iter().map(String::as_str)));
    expect_agreement(&expressions, &said, &answers);
}

#[test]
fn a_damaged_expression_gets_a_value_or_an_error() {
    let debugpy = need!(DEBUGPY);
    let (folder, stop, _) = saved(&debugpy, &[]);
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
    let debugpy = need!(DEBUGPY);
    let (folder, stop, _) = saved(&debugpy, &[]);
    let script = r#"
        1 == 1.0 == True            -> true
        most + 1                    -> 9223372036854775808
        huge * inf, xs              -> error: expected an operator*
        (huge, -inf, 1e-5, data[1:]) -> (1e+22, -inf, 1e-05, b'\xff')
        {name: xs[::-1]}            -> {"ada": [3, 2, -1, 3]}
        level                       -> 2
        color == Color.RED and color is not Color.GREEN and level != Level.LOW -> true
        color in (GREEN, RED)       -> true
        color == Color.CRIMSON      -> error: unknown, because*`Color.CRIMSON`*
        square.__secret             -> 2
        square.area                 -> error: unknown, because the recording has no attribute `area`*
        money == 1                  -> error: unknown, because `Money` may have an `__eq__` of its own
        money != null               -> true
        not money                   -> error: `bool` would have to run the program*
        shifted[0]                  -> error: `[]` would have to run the program*
        lists['b']                  -> error: unknown, because the key is missing*
        name is 'ada'               -> error: unknown*
        isinstance(xs, Sequence)    -> error: unknown*
        sum([0.1] * 10)             -> error: unknown, because that sum is 0.9999999999999999 before Python 3.12, and 1 *
        list({'a', 'b'})            -> error: unknown, because the order*
        name + 1                    -> error: it would throw TypeError*
        9 ** 9 ** 9                 -> error: an expression's integers may have*
        xs * most                   -> error: *
        sum(range(most))            -> error: an expression may go through*
        none == null && !no || false ? xs.size() + name.length : 0 -> 7
        xs.get(1) + main.xs[0] + odds[0] -> 3
        has(stock, 'b') && contains(xs, 2) && !name.isEmpty() && xs.equals(twin) -> true
        name.startsWith('a') && stock.containsKey('b') && name.equalsIgnoreCase('ADA') -> true
        abs(x) + Math.abs(x) + floor(half) -> 14.0
    "#;
    expect(&folder, &["a.wst"], &[&stop, "continue"], script);
}

const LOOP: &str = "class Tally:
    twice = property(lambda self: 2 * len(seen))
seen, tally = [], Tally()
for x in range(-9, -5):
    seen.append(x)
print(x)
";

#[test]
fn a_condition_stops_where_pythons_holds_and_the_live_program_answers_the_rest() {
    let debugpy = need!(DEBUGPY);
    let folder = Folder::with("a.py", LOOP);
    let commands = [
        "break 5 if seen and x % 3 == 2",
        "continue",
        "print x / 2",
        "print tally.twice",
        "break 5 if seen",
        "reverse-continue",
        "print x",
    ];
    assert_eq!(
        answers_in(&debug(&folder, &debugpy, &commands)),
        ["-3.5", "4", "-8"].map(|text| Ok(text.into()))
    );
}

#[test]
fn a_condition_on_a_class_is_not_taken_for_false() {
    let debugpy = need!(DEBUGPY);
    let ran = debug(&Folder::with("a.py", LOOP), &debugpy, &["break 5 if Tally.twice", "continue"]);
    assert!(ran.out.contains("`Tally` is not a recorded variable"), "{ran:?}");
}

#[test]
fn a_variable_that_holds_a_function_at_times_is_not_taken_for_absent() {
    let debugpy = need!(DEBUGPY);
    let source = "act, twice = None, 1\nact = len\ndef twice(): pass\nprint(act is not None, bool(twice))\n";
    let folder = Folder::with("a.py", source);
    assert_eq!(under_debugpy(&folder, &debugpy, &["record"]).out, "True True\n");
    let script = "act -> <callable len>\n act is not None -> true\n act == 1 -> error: unknown*";
    expect(&folder, &["a.wst"], &["break 4 if act is not None", "continue"], script);
    assert_eq!(folder.debug(&["a.wst"], &["break 4 if twice", "continue"]).status, 4);
}

#[test]
fn a_subclass_of_a_number_is_not_taken_for_the_number() {
    let debugpy = need!(DEBUGPY);
    let source = "class Odd(int):\n    __eq__, __hash__ = lambda self, other: False, lambda self: 0\n\
        odd = Odd(2)\nkeyed = {odd: 1}\nprint(odd == 2, 2 in keyed)\n";
    let folder = Folder::with("a.py", source);
    let script = "odd == 2 -> error: unknown*\n 2 in keyed -> error: unknown*\n len(keyed) -> 1";
    // `-E` ignores `PYTHONPATH`, so the plugin is missing, as it is in a process that is attached to.
    let without_plugin = r#"--launch={"pythonArgs": ["-E"]}"#;
    for (launch, script) in
        [("--launch={}", script), (without_plugin, "odd -> Odd(2)\n odd == 2 -> error: unknown*")]
    {
        assert_eq!(under_debugpy(&folder, &debugpy, &["record", launch, "-o", "a.wst"]).out, "False False\n");
        expect(&folder, &["a.wst"], &["until 5"], script);
        std::fs::remove_file(folder.path("a.wst")).unwrap();
    }
}

#[test]
fn searches_signals_and_why_follow_python() {
    let debugpy = need!(DEBUGPY);
    let folder = Folder::with("a.py", LOOP);
    assert_eq!(under_debugpy(&folder, &debugpy, &["record"]).status, 0);
    for (motion, x) in [
        ("find x % 3 == 2", "-7"),
        ("find x", "-9"),
        ("find x + 9", "-8"),
        ("find seen[1:]", "-8"),
        ("find seen[x + 6] == -8 and x < -6", "-7"),
        ("find old(seen) != seen and len(seen) == 3", "-7"),
        ("find -8 < x // 1 < -6 and changed(x)", "-7"),
    ] {
        assert_eq!(printed(&folder, &["a.wst"], &[motion], &["x"]), [Ok(x.into())], "{motion}");
    }
    let why = folder.debug(&["a.wst", "--json"], &["until 6", "why seen[-1]"]).json();
    assert!(why.iter().any(|event| event["event"] == "why" && event["line"] == 5), "{why:?}");
    let drawn = folder.ok(&["show", "a.wst", "x / 2", "seen[-2:]"]).out;
    assert!(drawn.contains("-3.5") && drawn.contains("[-7, -6]"), "{drawn}");
}

#[test]
fn a_recording_of_format_1_gets_pythons_operators() {
    let folder = Folder::with("empty", "");
    folder.copy_in("tests/recordings/python.wst");
    let script = "-total / 4 -> -7.5\n -total % 4 -> 2\n squares[-1] ** 20 -> 1208925819614629174706176\n squares == [1, 4, 9, 16] -> true";
    expect(&folder, &["python.wst"], &["break 10 if -total % 7 == 5", "continue"], script);
}

/// On line 6 the program printed `False True 3.0` for `odd == 2`, `act is not None` and `half * 2`.
#[test]
fn in_format_1_the_sources_tell_of_subclasses_and_hidden_functions() {
    let folder = Folder::with("empty", "");
    folder.copy_in("tests/programs/expressions/format1/odd.wst");
    expect(&folder, &["odd.wst"], &["until 6"], "odd == 2 -> error: unknown*`__eq__`*\n half * 2 -> 3.0");
    assert_eq!(folder.debug(&["odd.wst"], &["break 6 if act is not None", "continue"]).status, 4);
}

/// The stand-in for an adapter shows its own file as the program, in which `kept` is 42.
#[test]
fn an_unknown_adapter_gets_only_the_answers_that_its_language_may_not_dispute() {
    let agreed = "kept / 2 -> 21\n kept % 5 -> 2\n -kept / 5 < 0 -> true\n kept * kept -> 1764\n box.side + '!' -> \"inner!\"";
    let languages = [
        (
            "a.unheard",
            "kept / 5 -> error: unknown*\n -kept % 5 -> error: unknown*\n kept * 100000000 -> error: unknown*",
        ),
        (
            "a.c",
            "kept / 5 -> 8\n -kept % 5 -> -2\n kept * 100000000 -> error: unknown*\n count - 2 -> 1\n \
            count - 4 -> error: unknown*unsigned*\n count > -1 -> error: unknown*\n count - 4 < 0 -> error: unknown*\n \
            count * -1.5 -> -4.5\n level + level -> 200\n untyped - 6 -> error: unknown*",
        ),
        ("a.go", "level + 27 -> 127\n level + 28 -> error: unknown*narrow*\n 1 - level -> -99"),
        ("a.rb", "-kept / 5 -> -9\n -kept % 5 -> 3\n kept * 100000000 -> 4200000000"),
    ];
    for (file, disputed) in languages {
        let folder = Folder::with(file, checked_in("tests/programs/live/adapter.py"));
        folder.debug(&["--adapter", &format!("python3 {file} dies")], &["save a.wst"]);
        expect(&folder, &["a.wst"], &[], &format!("{agreed}\n{disputed}"));
    }
}

#[test]
fn only_a_last_line_that_surely_changes_nothing_leaves_no_doubt() {
    let debugpy = need!(DEBUGPY);
    let start = "import functools\nxs = [1]\nf = functools.partial(xs.append, 7)\n";
    for (end, status) in [
        ("print(xs)", 1),
        ("def main():\n    print(xs)\nmain()", 1),
        ("print(f())", 4),
        ("print(f'{f()}')", 4),
        ("def more():\n    return xs + xs\nxs = more()", 4),
    ] {
        let folder = Folder::with("a.py", format!("{start}{end}\n"));
        assert_eq!(under_debugpy(&folder, &debugpy, &["record"]).status, 0);
        let found = folder.run(&["find", "a.wst", "len(xs) == 2"]);
        assert_eq!(found.status, status, "{end}: {found:?}");
    }
}
