//! The few styles of the text front ends. Whoever prints strips them where colour is not wanted.

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

pub const PLAIN: Style = Style::new();
pub const FAINT: Style = Style::new().dimmed();
pub const STRONG: Style = Style::new().bold();
pub const CURRENT: Style = AnsiColor::Cyan.on_default().bold();
pub const CHANGED: Style = AnsiColor::Yellow.on_default();
pub const WAVE: Style = AnsiColor::Green.on_default();
pub const MISSING: Style = AnsiColor::Red.on_default().dimmed();
pub const FAULT: Style = AnsiColor::Red.on_default().bold();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}
