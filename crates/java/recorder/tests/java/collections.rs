//! A collection shows what it really holds, in its real order.

use wavestep_expressions::{Expression, Names, Reads, ThreadDepth};
use wavestep_model::{Event, Value};

use crate::audit::{figure, move_to_jar};
use crate::harness::*;
use crate::values::compare;
use crate::{jdk, on_jdks};

const UTF_8: [&str; 2] = ["-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8"];

on_jdks!(every_kind_shows_its_content: jdk_8 = 8, jdk_17 = 17, jdk_25 = 25);

fn every_kind_shows_its_content(jdk: &Jdk, _: u32) {
    let classes = jdk.compile(&["-g"], &["Gathered.java", "Tangled.java", "Expect.java"].map(program));
    let library = move_to_jar(classes.path(), "Stocked");
    let class_path = std::env::join_paths([classes.path(), &library]).unwrap();
    let launch = |arguments: &[&str]| {
        with_flag(jdk.launch(&class_path, &[&UTF_8, arguments].concat()), "exclude", "Spelling,Samples")
    };

    let recorded = record(launch(&["-Dwavestep.audit=200", "Gathered"]));
    recorded.assert_succeeded();
    assert!(compare(&recorded) >= 80);
    assert_eq!(figure(&recorded, "mismatches"), 0, "{}", recorded.notices);
    let live = record_live(launch(&["Gathered"]));
    live.assert_succeeded();
    assert!(compare(&live) >= 80);

    let tangled = record(launch(&["Tangled"]));
    tangled.assert_succeeded();
    assert!(compare(&tangled) >= 490);
    let mut end = tangled.last_step_in("Tangled.races");
    let [list_size, list_hash, map_size, entry_count] =
        ["listSize", "listHash", "mapSize", "entryCount"].map(|name| print(&mut end, name));
    for (expression, truths) in [
        ("list.size()", [&list_size, &list_size]),
        ("list.hashCode()", [&list_hash, &list_hash]),
        ("map.size()", [&map_size, &entry_count]),
    ] {
        let name = expression.split('.').next().unwrap();
        if print(&mut end, name) != "<unknown>" {
            assert_eq!([&print(&mut end, expression); 2], truths, "{expression}");
        }
    }
}

#[test]
fn calls_follow_the_real_order() {
    let jdk = jdk!();
    let source = r#"
        import java.util.*;
        import java.util.concurrent.*;
        public class Ordered {
            static void said(Object value, String text) { return; }
            public static void main(String[] args) {
                Map<String, Integer> hashed = new HashMap<>();
                for (int i = 0; i < 40; i++) hashed.put("k" + i, i);
                Properties properties = new Properties();
                properties.putAll(hashed);
                TreeMap<String, Integer> tree = new TreeMap<>((one, other) -> other.compareTo(one));
                tree.putAll(hashed);
                Object[] all = {
                    hashed, hashed.keySet(), hashed.values(), hashed.entrySet(), new HashSet<>(hashed.keySet()), properties,
                    new Hashtable<>(hashed), new ConcurrentHashMap<>(hashed), Map.copyOf(hashed), tree, tree.tailMap("k315"),
                    tree.descendingKeySet(), new ArrayList<>(hashed.values()).subList(3, 9),
                    new LinkedBlockingQueue<>(hashed.values()), BitSet.valueOf(new long[] {9, 1}),
                };
                for (Object value : all) said(value, value.toString());
            }
        }"#;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("Ordered.java"), source).unwrap();
    let classes = jdk.compile(&["-g"], &[folder.path().join("Ordered.java")]);
    let mut count = 0;
    record(jdk.launch(classes.path(), &["Ordered"])).with_semantics().each_event(|event, replay| {
        if matches!(event, Event::Step(_)) && function(replay) == "Ordered.said" {
            let mut parsed =
                Expression::parse("value.toString().equals(text)", &Names::new(replay.catalog()), replay)
                    .unwrap();
            let found = parsed.evaluate(replay, ThreadDepth::innermost(replay), &mut Reads::default());
            assert_eq!(
                found.map(|found| found.value).map_err(|fault| fault.to_string()),
                Ok(Value::Bool(true)),
                "{count}"
            );
            count += 1;
        }
    });
    assert_eq!(count, 15);
}
