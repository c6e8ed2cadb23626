//! The table of tools. They are installed in this order.

use crate::Source::*;
use crate::Tool;

macro_rules! tools {
    ($($constant:ident: $name:literal, $source:expr, $marker:literal;)*) => {
        $(pub const $constant: Tool = Tool { name: $name, source: $source, marker: $marker };)*
        pub const ALL: &[Tool] = &[$($constant),*];
    };
}

tools! {
    GTKWAVE: "gtkwave", Debian(&["gtkwave"]), "gtkwave";
    XVFB: "xvfb", Debian(&["xvfb"]), "xvfb-run";
    XAUTH: "xauth", Debian(&["xauth"]), "xauth";
    TMUX: "tmux", Debian(&["tmux"]), "tmux";
    CHROMIUM: "chromium", Debian(&["chromium"]), "chromium";
    NODE: "node", AnySystem(&["nodejs"]), "node";
    NPM: "npm", AnySystem(&["npm"]), "npm";
    NODE_MODULES: "node_modules", Npm, "playwright-core";
    CODE_SERVER: "code-server", Conda(&["code-server=4.114"]), "bin/code-server";
    LUA: "lua5.4", Debian(&["lua5.4"]), "lua5.4";
    ANTLR: "antlr4", Debian(&["antlr4", "libantlr4-runtime-java"]), "antlr4";
    LCOV: "lcov", Debian(&["lcov"]), "genhtml";
    LUAJIT: "luajit", Debian(&["luajit"]), "luajit";
    JDK: "jdk", AnySystem(&["default-jdk-headless"]), "javac";
    JDK_8: "jdk8", Conda(&["openjdk=8"]), "bin/javac";
    JDK_25: "jdk25", Conda(&["openjdk=25"]), "bin/javac";
    JDK_SOURCES: "jdk-sources", Debian(&["openjdk-17-source"]), "/usr/lib/jvm/openjdk-17/lib/src.zip";
    DART: "dart", Conda(&["dart-sdk=3.12"]), "bin/dart";
    DEBUGPY: "debugpy", Pypi("debugpy>=1.8,<2"), "debugpy";
    MAVEN: "maven", Debian(&["maven"]), "mvn";
    MAVEN_COMPILER: "maven-compiler", Debian(&["libmaven-compiler-plugin-java"]), "/usr/share/maven-repo/org/apache/maven/plugins/maven-compiler-plugin";
    MAVEN_RESOURCES: "maven-resources", Debian(&["libmaven-resources-plugin-java"]), "/usr/share/maven-repo/org/apache/maven/plugins/maven-resources-plugin";
    SUREFIRE: "surefire", Debian(&["libsurefire-java"]), "/usr/share/java/surefire-junit-platform.jar";
    JUNIT_4: "junit4", Debian(&["junit4"]), "/usr/share/java/junit4.jar";
    JUNIT_5: "junit5", Debian(&["junit5"]), "/usr/share/java/junit-jupiter-engine.jar";
    JUNIT_3: "junit3", Debian(&["junit"]), "/usr/share/java/junit-3.8.2.jar";
    TESTNG: "testng", Debian(&["testng"]), "/usr/share/java/testng.jar";
    ASSERTJ: "assertj", Debian(&["libassertj-core-java"]), "/usr/share/java/assertj-core.jar";
    TRUTH: "truth", Debian(&["libtruth-java"]), "/usr/share/java/truth.jar";
    MOCKITO: "mockito", Debian(&["libmockito-java"]), "/usr/share/java/mockito-core.jar";
    JACOCO: "jacoco", Debian(&["libjacoco-java"]), "/usr/share/java/org.jacoco.agent.jar";
    GUAVA: "guava", Debian(&["libguava-java"]), "/usr/share/java/guava.jar";
    COMMONS_LANG: "commons-lang", Debian(&["libcommons-lang3-java"]), "/usr/share/java/commons-lang3.jar";
    SCALA: "scala", Debian(&["scala"]), "scalac";
    KOTLIN: "kotlin", Debian(&["kotlin"]), "kotlinc";
    ACTIONLINT: "actionlint", Conda(&["actionlint=1.7"]), "bin/actionlint";
}

/// For `cargo xtask cross-check`. It takes 2 GB and no test needs it, so it is not in [`ALL`].
/// A standard library works only with the compiler of its own version.
pub const CROSS_RUST: Tool = Tool {
    name: "cross-rust",
    source: Conda(&[
        "rust=1.96.0",
        "rust-std-x86_64-pc-windows-msvc=1.96.0",
        "rust-std-aarch64-apple-darwin=1.96.0",
    ]),
    marker: "bin/cargo-clippy",
};
