//! Turns bytes into text, by any of the names that people, Java and the web give to an encoding.

use encoding_rs::Encoding;
use oem_cp::code_table::DECODING_TABLE_CP_MAP;
use oem_cp::code_table_type::TableType;

/// What stands before the number in the name of a Windows or DOS code page, as in `MS949` or `IBM850`.
const CODE_PAGE_PREFIXES: [&str; 7] = ["cp", "ms", "ibm", "x-ibm", "windows-", "x-windows-", "x-mswin-"];

#[derive(Clone, Copy)]
pub enum Charset {
    Web(&'static Encoding),
    /// The web has none of these code pages, which a Windows console uses.
    Dos(&'static TableType),
}

impl Charset {
    pub const UTF_8: Self = Self::Web(encoding_rs::UTF_8);

    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let mut numbers =
            CODE_PAGE_PREFIXES.iter().filter_map(|prefix| name.strip_prefix(prefix)?.parse().ok());
        if let Some(number) = numbers.next() {
            return codepage::to_encoding_no_replacement(number)
                .map(Self::Web)
                .or_else(|| DECODING_TABLE_CP_MAP.get(&number).map(Self::Dos));
        }
        let label = match &*name {
            "windows-31j" => "shift_jis",
            "x-macroman" => "macintosh",
            "x-maccyrillic" => "x-mac-cyrillic",
            other => other,
        };
        Encoding::for_label_no_replacement(label.as_bytes()).map(Self::Web)
    }

    /// A whole file's text, as its byte-order mark says if it has one. None if it is not in that encoding.
    pub fn decode_file(self, bytes: &[u8]) -> Option<String> {
        let encoding = match self {
            Self::Dos(table) if Encoding::for_bom(bytes).is_none() => {
                return table.decode_string_checked(bytes);
            }
            Self::Dos(_) => encoding_rs::UTF_8,
            Self::Web(encoding) => encoding,
        };
        let (text, _, is_malformed) = encoding.decode(bytes);
        (!is_malformed).then(|| text.into_owned())
    }

    pub fn decoder(self) -> Decoder {
        match self {
            Self::Web(encoding) => Decoder::Web(encoding.new_decoder_without_bom_handling()),
            Self::Dos(table) => Decoder::Dos(table),
        }
    }
}

/// Decodes a stream whose pieces may end inside a character.
pub enum Decoder {
    Web(encoding_rs::Decoder),
    Dos(&'static TableType),
}

impl Decoder {
    pub fn decode(&mut self, bytes: &[u8]) -> String {
        match self {
            Self::Dos(table) => table.decode_string_lossy(bytes),
            Self::Web(decoder) => {
                let mut text =
                    String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
                // With that much room it takes every byte.
                let _ = decoder.decode_to_string(bytes, &mut text, false);
                text
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn javas_names_are_known() {
        let cases: [(&str, &[u8], &str); 9] = [
            ("MS949", b"\x8c\x63", "똠"),
            ("x-windows-949", b"\xc7\xd1", "한"),
            ("cp850", b"\x9d", "Ø"),
            ("IBM437", b"\x9d", "¥"),
            ("IBM00858", b"\xd5", "€"),
            ("windows-31j", b"\x93\xfa", "日"),
            ("Cp1252", b"\x80", "€"),
            ("x-mswin-936", b"\xd6\xd0", "中"),
            ("x-MacRoman", b"\x8e", "é"),
        ];
        for (name, bytes, text) in cases {
            let charset = Charset::named(name).unwrap_or_else(|| panic!("{name}"));
            assert_eq!(charset.decode_file(bytes).as_deref(), Some(text), "{name}");
            let mut decoder = charset.decoder();
            assert_eq!(bytes.chunks(1).map(|byte| decoder.decode(byte)).collect::<String>(), text, "{name}");
        }
        assert!(Charset::named("IBM037").is_none());
    }
}
