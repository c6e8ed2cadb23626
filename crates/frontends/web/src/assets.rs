//! The page's files, embedded in the binary.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::guard::random_token;

const INDEX: &str = include_str!("../page/index.html");
const STYLE: &str = concat!(
    include_str!("../page/theme.css"),
    include_str!("../page/layout.css"),
    include_str!("../page/panels.css"),
    include_str!("../page/causes.css"),
);
const LINKS: &str =
    r#"<link rel="stylesheet" href="style.css"><script type="module" src="main.js"></script>"#;

/// What cannot stand in a `data:` URL inside a script element.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b'#').add(b'<').add(b'?');

macro_rules! scripts {
    ($($name:literal)*) => {
        const SCRIPTS: &[(&str, &str)] =
            &[$((concat!($name, ".js"), include_str!(concat!("../page/", $name, ".js")))),*];
    };
}

scripts! {
    "actions" "address" "array" "calls" "canvas" "cause-tree" "compare" "console" "dom" "draw-causes" "draw-lanes"
    "draw-signals" "draw-time" "explain" "exported" "flow" "flowchart" "flowchart-layout" "truth-tables"
    "graph" "graph-layout" "grid" "index-variables" "help" "highlight" "icons" "main" "model" "output" "panes" "picked" "picker" "pictures" "rows"
    "search" "server" "sorted" "source" "stack" "states" "table" "toolbar" "variables" "wave-labels" "wave-pointer" "waves"
}

/// A file's media type and text.
pub fn file(name: &str) -> Option<(&'static str, &'static str)> {
    match name {
        "" => Some(("text/html; charset=utf-8", INDEX)),
        "style.css" => Some(("text/css; charset=utf-8", STYLE)),
        _ => SCRIPTS
            .iter()
            .find(|script| script.0 == name)
            .map(|script| ("text/javascript; charset=utf-8", script.1)),
    }
}

/// The page with its style, its scripts and this JSON inside it.
pub fn single_file(data: &str) -> std::io::Result<String> {
    // A module in a `data:` URL has no folder, so imports go by bare names through an import map.
    let inlined = |&(name, text): &(&str, &str)| {
        let text = text.replace("from \"./", "from \"");
        (
            name.into(),
            format!("data:text/javascript;charset=utf-8,{}", utf8_percent_encode(&text, ESCAPED)).into(),
        )
    };
    let imports = serde_json::Value::Object(SCRIPTS.iter().map(inlined).collect());
    // In JSON a `<` is always inside a string, and without one nothing can end the element.
    let nonce = random_token()?;
    let data = data.replace('<', "\\u003c");
    let head = format!(
        r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'">
<style nonce="{nonce}">{STYLE}</style>
<script type="importmap" nonce="{nonce}">{{"imports":{imports}}}</script>
<script type="module" nonce="{nonce}">import "main.js";</script>
<script type="application/json" id="exported">{data}</script>"#
    );
    Ok(INDEX.replacen(LINKS, &head, 1))
}
