//! Splits a file of the library into its methods, without parsing it. It relies on the library's layout: a type
//! starts in the first column, and its members are indented once.

/// With its number.
pub type Line<'a> = (usize, &'a str);

/// A method of a top-level class, or else all the rest of a file.
pub struct Piece<'a> {
    pub file: usize,
    /// In lower case.
    pub method: Option<String>,
    pub lines: Vec<Line<'a>>,
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

/// Each line keeps its number.
pub fn joined(mut lines: Vec<Line>) -> String {
    lines.sort_unstable();
    let (mut text, mut at) = (String::new(), 0);
    for (number, line) in lines {
        text.extend(std::iter::repeat_n('\n', number - std::mem::replace(&mut at, number)));
        text += line;
    }
    text + "\n"
}

/// Adds a file's pieces, and gives the names of its top-level types.
pub fn split<'a>(file: usize, text: &'a str, pieces: &mut Vec<Piece<'a>>) -> Vec<&'a str> {
    let (mut rest, mut types, mut in_class) = (Vec::<Line>::new(), Vec::new(), false);
    let mut lines = text.lines().enumerate();
    while let Some((number, line)) = lines.next() {
        if line.starts_with(char::is_alphabetic) {
            let mut head = words(line).skip_while(|word| !["class", "interface", "enum"].contains(word));
            in_class = head.next() == Some("class");
            types.extend(head.next());
        }
        let is_annotated = || {
            rest.last().is_some_and(|(_, above)| above.trim_start().starts_with('@') && !above.ends_with(';'))
        };
        let Some(name) = method_name(line).filter(|_| in_class && !is_annotated()) else {
            rest.push((number, line));
            continue;
        };
        let mut own = vec![(number, line)];
        let mut is_whole = line.ends_with([';', '}']);
        while !is_whole && let Some(next) = lines.next() {
            is_whole = own.push_mut(next).1 == "    }";
        }
        pieces.push(Piece { file, method: Some(name.to_ascii_lowercase()), lines: own });
    }
    pieces.push(Piece { file, method: None, lines: rest });
    types
}

/// None unless the line starts a method or a constructor that is only ever called by its name.
fn method_name(line: &str) -> Option<&str> {
    let member = line.strip_prefix("    ")?;
    let member =
        member.strip_prefix("@Native(").map_or(Some(member), |rest| Some(rest.split_once(") ")?.1))?;
    let (head, _) = member.split_once('(').filter(|_| member.starts_with(char::is_alphabetic))?;
    let is_bound = words(head).any(|word| ["abstract", "virtual", "override"].contains(&word));
    words(head).last().filter(|_| !is_bound && !head.contains(['=', '{', ';']))
}
