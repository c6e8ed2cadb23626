//! Reads the CSV files of `Test.loadData`.

use wavestep_apex_compiler::known;
use wavestep_apex_runtime::call::NativeCall;
use wavestep_apex_runtime::exceptions::string_exception;
use wavestep_apex_runtime::native::Result;
use wavestep_apex_runtime::natives;

natives! {
    "StaticResources" {
        "public static List<List<String>> readCsv(String text)" => |c| read_csv(c),
    }
}

fn read_csv(call: &mut NativeCall) -> Result {
    let text = call.text(0)?.to_owned();
    let mut rows = Vec::new();
    for row in csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).records() {
        rows.push(call.new_list(known::STRING, &row.map_err(|cause| string_exception(cause.to_string()))?)?);
    }
    call.new_list(call.model.list_of(known::STRING), rows)
}
