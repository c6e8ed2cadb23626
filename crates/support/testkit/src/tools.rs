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
    NODE: "node", Debian(&["nodejs"]), "node";
    NPM: "npm", Debian(&["npm"]), "npm";
    NODE_MODULES: "node_modules", Npm, "playwright-core";
    CODE_SERVER: "code-server", Conda(&["code-server=4.114"]), "bin/code-server";
    LUA: "lua5.4", Debian(&["lua5.4"]), "lua5.4";
    ANTLR: "antlr4", Debian(&["antlr4", "libantlr4-runtime-java"]), "antlr4";
    LCOV: "lcov", Debian(&["lcov"]), "genhtml";
    LUAJIT: "luajit", Debian(&["luajit"]), "luajit";
    JDK: "jdk", Debian(&["default-jdk-headless"]), "javac";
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
    MOCKITO: "mockito", Debian(&["libmockito-java"]), "/usr/share/java/mockito-core.jar";
    JACOCO: "jacoco", Debian(&["libjacoco-java"]), "/usr/share/java/org.jacoco.agent.jar";
    GUAVA: "guava", Debian(&["libguava-java"]), "/usr/share/java/guava.jar";
    COMMONS_LANG: "commons-lang", Debian(&["libcommons-lang3-java"]), "/usr/share/java/commons-lang3.jar";
    SCALA: "scala", Debian(&["scala"]), "scalac";
    KOTLIN: "kotlin", Debian(&["kotlin"]), "kotlinc";
}
