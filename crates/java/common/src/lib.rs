//! What the JVM recorder and the JDWP client share: finding the JDK, compiling and starting a program, and
//! choosing its classes and finding their sources.

pub mod archive;
mod compile;
pub mod invocation;
pub mod jdk;
pub mod needs;
pub mod selection;
pub mod sources;

use wavestep_engine::Flag;
use wavestep_model::{Dialect, FloatSpelling};

pub const FLAGS: &[Flag] = &[
    Flag {
        name: "class-path",
        value: Some("PATH"),
        help: "Jars and folders of classes that a .java or .jar program needs",
    },
    Flag {
        name: "source-path",
        value: Some("PATH"),
        help: "Folders and archives in which to look for sources",
    },
    Flag {
        name: "include",
        value: Some("GLOB"),
        help: "Record only these classes, such as 'com.acme.*', wherever they come from",
    },
    Flag { name: "exclude", value: Some("GLOB"), help: "Record no steps in these classes" },
    Flag {
        name: "start-at",
        value: Some("FUNCTION"),
        help: "Start at the first call of this function, such as Main.work",
    },
];

pub fn dialect() -> Dialect {
    Dialect {
        language: "java".into(),
        integers_are_32_bit: true,
        has_characters: true,
        text_is_utf16: true,
        floats: FloatSpelling::Scientific,
        receiver: Some("this".into()),
        enclosing: Some("this$".into()),
        ..Dialect::default()
    }
}
