//! Reads statements out of a source by its brackets and keywords, on which the languages here agree.

use wavestep_expressions::lexer::{TokenKind, tokens};

/// A statement's text is cut after this many lines.
const MOST_LINES: u32 = 12;
/// No more than this many bytes of a line are read.
const LONGEST_LINE: usize = 2000;

/// A source's lines, without their comments.
pub struct SourceLines<'a>(Vec<&'a str>);

/// The start of a statement that decides, such as `if (a) return`.
#[derive(Debug, PartialEq)]
pub struct Header<'a> {
    pub keyword: &'a str,
    /// Up to its closing bracket.
    pub text: &'a str,
    /// What is between its brackets, split at each `;`.
    pub parts: Vec<&'a str>,
    /// What follows on the same line.
    pub body: &'a str,
}

impl<'a> SourceLines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(text.lines().collect())
    }

    fn code(&self, line: u32) -> &'a str {
        let text =
            (line as usize).checked_sub(1).and_then(|index| self.0.get(index)).copied().unwrap_or_default();
        let text = &text[..text.floor_char_boundary(LONGEST_LINE)];
        if text.trim_start().starts_with("/*") && !text.contains("*/")
            || text.trim().ends_with("*/") && !text.contains("/*")
        {
            return "";
        }
        let comment = tokens(text).find(|token| text[token.start..].starts_with("//"));
        text[..comment.map_or(text.len(), |token| token.start)].trim_end()
    }

    pub fn indent(&self, line: u32) -> usize {
        let blanks = self.code(line).chars().take_while(|c| c.is_whitespace());
        blanks.map(|blank| if blank == '\t' { 4 } else { 1 }).sum()
    }

    /// Whether a line goes on with the statement of the line before.
    fn continues(&self, line: u32) -> bool {
        let before = self.code(line.saturating_sub(1));
        let own = self.code(line).trim_start();
        if before.is_empty() || before.ends_with(['{', ';']) || own.starts_with("++") || own.starts_with("--")
        {
            return false;
        }
        let ends_open = before
            .ends_with(['&', '|', '?', '+', '-', '*', '/', '%', ',', '(', '[', '=', '.', '<', '>'])
            && !before.ends_with("++")
            && !before.ends_with("--")
            && !before.ends_with("*/");
        let is_in_choice =
            before.ends_with(':') && before.contains('?') && split_case(before.trim()).is_none();
        let has_arguments =
            own.starts_with('(') && before.ends_with(char::is_alphanumeric) && !before.ends_with("else");
        ends_open
            || is_in_choice
            || has_arguments
            || own.starts_with(['&', '|', '?', ':', '+', '-', '*', '.', ',', ')', ']', '='])
    }

    /// The line on which a line's statement starts.
    pub fn first_line(&self, line: u32) -> u32 {
        let mut first = line;
        while line - first < MOST_LINES && self.continues(first) {
            first -= 1;
        }
        first
    }

    /// A line from a column on, with the lines that continue it. It ends before `end`, a later column of that line.
    pub fn text(&self, line: u32, column: u32, end: Option<u32>) -> String {
        let before_end = self.code(line).chars().take(end.map_or(usize::MAX, |end| end as usize - 1));
        let mut text: String = before_end.skip((column as usize).saturating_sub(1)).collect();
        let later = (1..MOST_LINES).map(|count| line.saturating_add(count));
        for next in later.take_while(|&next| end.is_none() && self.continues(next)) {
            let code = self.code(next).trim_start();
            if !code.starts_with(['.', ')']) && !text.ends_with('(') {
                text.push(' ');
            }
            text.push_str(code);
        }
        text
    }

    /// The `case` labels that lead straight to a line.
    pub fn cases_before(&self, line: u32) -> Vec<&'a str> {
        let mut cases = Vec::new();
        for above in (line.saturating_sub(MOST_LINES)..=line).rev() {
            let code = self.code(above).trim();
            match split_case(code) {
                Some((case, rest)) if above == line || ["", "{"].contains(&rest) => cases.insert(0, case),
                None if above == line || code.is_empty() => {}
                _ => break,
            }
        }
        cases
    }
}

/// `case 3` and what follows its colon or arrow.
fn split_case(text: &str) -> Option<(&str, &str)> {
    if !["case", "default"].contains(&tokens(text).next()?.text) {
        return None;
    }
    let mark = tokens(text).find(|token| token.text == ":" || text[token.start..].starts_with("->"))?;
    let rest = &text[mark.start + if mark.text == ":" { 1 } else { 2 }..];
    Some((text[..mark.start].trim(), rest.trim()))
}

/// Without what only arranges statements: braces, `else`, a `case`, a closing semicolon.
pub fn bare(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(['{', '}', ')', ';', ' ', '\t']);
        match (tokens(text).next(), split_case(text)) {
            (_, Some((_, rest))) => text = rest,
            (Some(word), _) if ["else", "try", "finally", "do"].contains(&word.text) => {
                text = &text[word.text.len()..];
            }
            _ => break,
        }
    }
    let mut depth = 0;
    for token in tokens(text) {
        depth += token.nesting() + i32::from(token.text == "{") - i32::from(token.text == "}");
        if depth < 0 {
            text = &text[..token.start];
            break;
        }
    }
    text.trim_end_matches(['{', ';', ',', ' ', '\t'])
}

/// Whether a header's body is all that is left of its line: one statement, or one pair of braces.
pub fn is_one_statement(body: &str) -> bool {
    let mut depth = 0;
    for token in tokens(body) {
        depth += token.nesting() + i32::from(token.text == "{") - i32::from(token.text == "}");
        let is_end = [";", "}"].contains(&token.text) && token.start + 1 < body.len();
        if depth == 0 && (is_end || token.text == "else") {
            return false;
        }
    }
    true
}

impl<'a> Header<'a> {
    pub fn of(statement: &'a str) -> Option<Self> {
        // A loop may have a label.
        let statement = match statement.split_once(':') {
            Some((label, rest)) if tokens(label).count() == 1 => rest.trim_start(),
            _ => statement,
        };
        let mut words = tokens(statement).filter(|token| !token.text.trim().is_empty());
        let keyword = words.next()?.text;
        if !["if", "while", "for", "switch"].iter().any(|known| known.eq_ignore_ascii_case(keyword)) {
            return None;
        }
        let open = words.next()?;
        if open.text != "(" {
            // Apex has `switch on x`.
            return Some(Self { keyword, text: statement, parts: vec![statement], body: "" });
        }
        let mut parts = Vec::new();
        let mut start = open.start + 1;
        let mut depth = 1;
        for token in words {
            depth += token.nesting();
            if depth == 0 || (depth == 1 && token.kind == TokenKind::Other(';')) {
                parts.push(statement[start..token.start].trim());
                start = token.start + 1;
            }
            if depth == 0 {
                return Some(Self {
                    keyword,
                    text: &statement[..start],
                    parts,
                    body: statement[start..].trim(),
                });
            }
        }
        None
    }

    pub fn is(&self, keyword: &str) -> bool {
        self.keyword.eq_ignore_ascii_case(keyword)
    }

    /// A counting loop's first part and last, or two empty texts.
    pub fn start_and_update(&self) -> [&'a str; 2] {
        if let [start, _, update] = self.parts[..] { [start, update] } else { ["", ""] }
    }

    /// None if the source has no condition here, as in a `switch` or a loop over a collection.
    pub fn condition(&self) -> Option<&'a str> {
        match self.parts[..] {
            [_, condition, _] => Some(condition),
            [condition] if self.is("if") || self.is("while") => Some(condition),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_is_read_across_its_lines_without_its_comments() {
        let lines =
            SourceLines::new("i++\nif (a // (\n    && b(\"//\",\n  2)) {\n  x = y\n    .z();\n} else {");
        assert_eq!([1, 2, 3, 4, 5, 6, 7].map(|line| lines.first_line(line)), [1, 2, 2, 2, 5, 5, 7]);
        let texts = [2, 5, 7].map(|line| bare(&lines.text(line, 0, None)).to_owned());
        assert_eq!(texts, ["if (a && b(\"//\", 2))", "x = y.z()", ""]);
    }

    #[test]
    fn a_header_is_split_at_its_own_brackets() {
        let header = Header::of("outer: for (int i = f(\";\"); i < a[0]; i++) sum += i").unwrap();
        assert_eq!(header.parts, ["int i = f(\";\")", "i < a[0]", "i++"]);
        assert_eq!(header.body, "sum += i");
        assert_eq!(Header::of("for (x : xs)").unwrap().condition(), None);
        assert_eq!(Header::of("iffy(3)"), None);
        assert_eq!(bare("i++) {"), "i++");
        assert_eq!(bare("case \":\": return new int[] {1};"), "return new int[] {1}");
        let bodies = ["a()", "{ a(); b(); }", "a(); b()", "{ a(); } else { b(); }"];
        assert_eq!(bodies.map(is_one_statement), [true, true, false, false]);
    }
}
