//! Kotlin numbers the lines of inlined code past the end of the file, and maps them back in the format of JSR 45.

use std::ops::Range;

/// For each run of inlined lines, the line of the call.
#[derive(Default)]
pub struct SourceMap(Vec<(Range<u32>, u32)>);

impl SourceMap {
    pub fn parse(text: &str) -> Self {
        let section = text.split_once("*S KotlinDebug").and_then(|(_, stratum)| stratum.split_once("*L"));
        let entries = section
            .into_iter()
            .flat_map(|(_, lines)| lines.lines().take_while(|line| !line.starts_with('*')));
        Self(entries.filter_map(Self::entry).collect())
    }

    /// `CALL#FILE[,COUNT]:FIRST[,COUNT]`. Compilers differ in which count they give.
    fn entry(line: &str) -> Option<(Range<u32>, u32)> {
        let (input, output) = line.split_once(':')?;
        let number = |part: &str| part.split(['#', ',']).next()?.parse::<u16>().ok().map(u32::from);
        let count = |part: &str| part.split_once(',').map_or(Some(1), |(_, count)| number(count));
        Some((number(output)?..number(output)? + count(input)?.max(count(output)?), number(input)?))
    }

    pub fn line(&self, number: u16) -> u32 {
        self.0
            .iter()
            .find(|(inlined, _)| inlined.contains(&number.into()))
            .map_or(number.into(), |&(_, call)| call)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn inlined_lines_are_the_line_of_their_call() {
        let map = super::SourceMap::parse(
            "SMAP\n*S Kotlin\n*L\n1#1,9:1\n*E\n*S KotlinDebug\n*F\n+ 1 a.kt\n*L\n4#1,2:10\n7#1:12,3\n*E\n",
        );
        assert_eq!([9, 10, 11, 12, 14, 15].map(|line| map.line(line)), [9, 4, 4, 7, 7, 15]);
    }
}
