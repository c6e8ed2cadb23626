//! What is shown unasked: the program's own frames, the variables that change, and the fields that are set.

use serde_json::Value;

use crate::support::Folder;

fn stamped(commands: &[&str]) -> Vec<Value> {
    let folder = Folder::with("empty", "");
    folder.copy_in("tests/programs/stamped/.");
    let commands = [&["break Stamp.trigger:3", "continue"], commands].concat();
    folder.debug(&[".", "--json", "--test", "stamps"], &commands).json().split_off(3)
}

fn functions(backtrace: &Value) -> Vec<&str> {
    backtrace["frames"].as_array().unwrap().iter().map(|frame| frame["function"].as_str().unwrap()).collect()
}

#[test]
fn a_trigger_is_listed_next_to_the_statement_that_fired_it() {
    let said = stamped(&["bt", "bt all", "up", "up", "down", "frame 2", "bt", "up", "bt 1"]);
    assert_eq!(functions(&said[0]), ["Stamp", "StampTest.stamps"]);
    let all = functions(&said[1]);
    assert!(all.contains(&"Database.SavePipeline.run"), "{all:?}");
    assert_eq!([&said[0]["hidden"], &said[1]["hidden"]], [all.len() - 2, 0]);
    // A frame has one number in both lists.
    assert_eq!(said[0]["frames"][1], said[1]["frames"][all.len() - 1]);
    assert_eq!(
        [&said[2]["function"], &said[3]["event"], &said[4]["function"]],
        ["StampTest.stamps", "error", "Stamp"]
    );
    // Inside the library, its frames are listed and climbed.
    assert_eq!(functions(&said[6]), all);
    assert_eq!(said[7]["frame"], 3);
    assert_eq!(said[8]["more"], all.len() - 1);
}

#[test]
fn a_record_in_a_trigger_starts_with_the_fields_that_it_was_given() {
    let printed = stamped(&["print fresh"]).remove(0);
    let text = printed["text"].as_str().unwrap();
    assert!(
        text.starts_with("Account{Name: \"Reef\", Phone: \"1\", ") && text.contains("IsDeleted: false"),
        "{text}"
    );
}
