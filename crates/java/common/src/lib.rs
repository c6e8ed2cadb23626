//! What the JVM recorder and the JDWP client share: finding the JDK, compiling and starting a program,
//! choosing its classes, finding their sources, and the layouts of the JDK's own classes.

pub mod archive;
pub mod build_tools;
mod compile;
pub mod invocation;
pub mod jdk;
pub mod layouts;
pub mod local_names;
pub mod needs;
pub mod scratch;
pub mod selection;
pub mod source_map;
pub mod sources;
pub mod steps;

use wavestep_engine::{Flag, Launch, Notices, has_extension};
use wavestep_model::charset::Charset;
use wavestep_model::{Dialect, FloatFormat};

pub const EXTENSIONS: &[&str] = &["java", "jar"];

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

/// Whether a launch names a Java program, or else a command that may start a JVM.
pub fn accepts(launch: &Launch) -> bool {
    match &launch.program {
        Some(path) => has_extension(path, EXTENSIONS),
        None => !launch.arguments.is_empty(),
    }
}

pub fn dialect() -> Dialect {
    Dialect {
        language: "java".into(),
        integers_are_32_bit: true,
        has_characters: true,
        text_is_utf16: true,
        floats: FloatFormat::Scientific,
        receiver: Some("this".into()),
        enclosing: Some("this$".into()),
        static_initializer: Some(".<clinit>".into()),
        ..Dialect::default()
    }
}

/// The charset of a JVM's output, given Java's name for it. Bytes beyond ASCII are most likely UTF-8.
pub fn output_charset(name: &str, notices: &Notices) -> Charset {
    if name == "US-ASCII" {
        return Charset::UTF_8;
    }
    Charset::named(name).unwrap_or_else(|| {
        notices.show(&format!(
            "the program writes {name}, which wavestep cannot read, so its output is read as UTF-8"
        ));
        Charset::UTF_8
    })
}
