@IsTest
private class StringTest {
    @IsTest
    static void indexesCountUtf16Units() {
        String text = 'é😀x';
        Assert.areEqual(4, text.length());
        Assert.areEqual(3, text.indexOf('x'));
        Assert.areEqual(55357, text.charAt(1));
        Assert.areEqual(128512, text.codePointAt(1));
        Assert.areEqual(128512, text.codePointBefore(3));
        Assert.areEqual(3, text.codePointCount(0, 4));
        Assert.areEqual(3, text.offsetByCodePoints(0, 2));
        Assert.areEqual('😀', text.substring(1, 3));
        Assert.areEqual(text, String.fromCharArray(text.getChars()));
        Assert.areEqual('x😀é', text.reverse());
    }

    @IsTest
    static void indexesALongTextOfWideCharacters() {
        String text = 'aé€😀b'.repeat(70);
        List<Integer> units = text.getChars();
        Assert.areEqual(420, text.length());
        for (Integer i = 0; i < units.size(); i++) {
            Assert.areEqual(units[i], text.charAt(i));
            Assert.areEqual(i / 6 * 6 + 5, text.indexOf('b', i));
            Assert.areEqual('€😀', text.mid(i / 6 * 6 + 2, 3));
        }
    }

    @IsTest
    static void finds() {
        Assert.areEqual(3, 'banana'.indexOf('an', 2));
        Assert.areEqual(-1, 'banana'.indexOf('an', 9));
        Assert.areEqual(3, 'banana'.lastIndexOf('an'));
        Assert.areEqual(1, 'banana'.lastIndexOf('an', 2));
        Assert.areEqual(-1, 'banana'.lastIndexOf('b', -1));
        Assert.areEqual(1, 'bÄnana'.indexOfIgnoreCase('äN'));
        Assert.areEqual(3, 'banana'.lastIndexOfIgnoreCase('AN'));
        Assert.areEqual(2, 'banana'.indexOfChar(110));
        Assert.areEqual(4, 'banana'.lastIndexOfChar(110));
        Assert.areEqual(2, 'banana'.indexOfAny('xn'));
        Assert.areEqual(2, 'banana'.indexOfAnyBut('ab'));
        Assert.areEqual(3, 'banana'.indexOfDifference('band'));
        Assert.areEqual(2, 'banana'.countMatches('an'));
        Assert.isTrue('banana'.containsOnly('abn') && 'banana'.containsNone('xy') && 'banana'.containsAny('xb'));
        Assert.isTrue('Reef'.startsWithIgnoreCase('RE') && 'Reef'.endsWithIgnoreCase('EF') && 'Reef'.containsIgnoreCase('EE'));
        try {
            'a'.contains(null);
            Assert.fail();
        } catch (NullPointerException e) {
            Assert.areEqual('Argument cannot be null.', e.getMessage());
        }
    }

    @IsTest
    static void compares() {
        Assert.isFalse('a'.equals('A') || 'a'.equalsIgnoreCase(null));
        Assert.isTrue('ÉA'.equalsIgnoreCase('éa'));
        Assert.areEqual(32, 'a'.compareTo('A'));
        Assert.areEqual(-2, 'a'.compareTo('abc'));
        Assert.areEqual(96354, 'abc'.hashCode());
        Assert.areEqual('d', 'banana'.difference('band'));
        Assert.areEqual('ba', String.getCommonPrefix(new List<String>{ 'banana', 'band', 'bay' }));
        Assert.areEqual(3, 'kitten'.getLevenshteinDistance('sitting'));
        Assert.areEqual(-1, 'kitten'.getLevenshteinDistance('sitting', 2));
    }

    @IsTest
    static void cuts() {
        Assert.areEqual('ab|bc|b|abc|', String.join(new List<String>{ 'abc'.left(2), 'abc'.right(2), 'abc'.mid(1, 1), 'abc'.left(9), 'abc'.right(-1) }, '|'));
        Assert.areEqual('b.c', 'a.b.c'.substringAfter('.'));
        Assert.areEqual('c', 'a.b.c'.substringAfterLast('.'));
        Assert.areEqual('', 'abc'.substringAfter('.'));
        Assert.areEqual('abc', 'abc'.substringBefore('.'));
        Assert.areEqual('a.b', 'a.b.c'.substringBeforeLast('.'));
        Assert.areEqual('b', 'a.b.c'.substringBetween('.'));
        Assert.isNull('a(b'.substringBetween('(', ')'));
        Assert.areEqual('b', 'AbC'.removeStartIgnoreCase('a').removeEndIgnoreCase('c'));
        Assert.areEqual('ac', 'abcb'.remove('b').removeStart('x').removeEnd('C'));
        try {
            'abc'.substring(4);
            Assert.fail();
        } catch (StringException e) {
            Assert.areEqual('Starting position out of bounds: 4', e.getMessage());
        }
        try {
            'abc'.substring(1, 5);
            Assert.fail();
        } catch (StringException e) {
            Assert.areEqual('Ending position out of bounds: 5', e.getMessage());
        }
    }

    @IsTest
    static void padsAndShortens() {
        Assert.areEqual('xyxab', 'ab'.leftPad(5, 'xy'));
        Assert.areEqual('ab  ', 'ab'.rightPad(4));
        Assert.areEqual('-ab--', 'ab'.center(5, '-'));
        Assert.areEqual('a, a, a', 'a'.repeat(', ', 3));
        Assert.areEqual('', 'a'.repeat(-1));
        Assert.areEqual('abcde...', 'abcdefghijklmno'.abbreviate(8));
        Assert.areEqual('...ghi...', 'abcdefghijklmno'.abbreviate(9, 6));
        Assert.areEqual('...jklmno', 'abcdefghijklmno'.abbreviate(9, 12));
        Assert.areEqual('aXd', 'abcd'.overlay('X', 3, 1));
        try {
            'abcde'.abbreviate(3);
            Assert.fail();
        } catch (StringException e) {
            Assert.areEqual('Minimum abbreviation width is 4', e.getMessage());
        }
    }

    @IsTest
    static void changesCaseAndSpace() {
        Assert.areEqual('Reef bay', 'reef bay'.capitalize());
        Assert.areEqual('rEEF', 'REEF'.uncapitalize());
        Assert.areEqual('rEEF', 'Reef'.swapCase());
        Assert.areEqual('kıyı', 'KIYI'.toLowerCase('tr'));
        Assert.areEqual('a b', ' a \n b\t'.normalizeSpace());
        Assert.areEqual('ab', ' a b '.deleteWhitespace());
    }

    @IsTest
    static void knowsItsCharacters() {
        Assert.isTrue(String.isBlank(null) && String.isBlank(' \n') && String.isEmpty('') && String.isNotEmpty(' '));
        Assert.isTrue(String.isNotBlank('\u00A0'));
        Assert.isTrue('é'.isAlpha() && 'a 1'.isAlphanumericSpace() && '12'.isNumeric() && 'AB'.isAllUpperCase());
        Assert.isFalse(''.isNumeric() || '1.5'.isNumeric() || 'Ⅳ'.isAlphanumeric() || 'é'.isAsciiPrintable());
        Assert.areEqual(new List<String>{ 'my', 'XML', 'Parser', '2' }, 'myXMLParser2'.splitByCharacterTypeCamelCase());
        Assert.areEqual(new List<String>{ 'my', 'P', 'arser' }, 'myParser'.splitByCharacterType());
    }

    @IsTest
    static void joinsAndFormats() {
        Assert.areEqual('1--b', String.join(new List<Object>{ 1, null, 'b' }, '-'));
        Assert.areEqual('a,b', String.join(new Set<String>{ 'a', 'b' }, ','));
        Assert.areEqual('b 1000 null {3}', String.format('{1} {0} {2} {3}', new List<Object>{ 1000, 'b', null }));
        Assert.areEqual('{0} \'a\' its', String.format('\'{0}\' \'\'{0}\'\' it\'s', new List<String>{ 'a' }));
        try {
            String.format('{x}', new List<String>());
            Assert.fail();
        } catch (StringException e) {
            Assert.areEqual('can\'t parse argument number: x', e.getMessage());
        }
        try {
            String.format('{0', new List<String>());
            Assert.fail();
        } catch (StringException e) {
            Assert.areEqual('Unmatched braces in the pattern.', e.getMessage());
        }
    }

    @IsTest
    static void escapes() {
        Assert.areEqual('it\\\'s', String.escapeSingleQuotes('it\'s'));
        Assert.areEqual('\\"\\n\\u00E9\'', '"\né\''.escapeJava());
        Assert.areEqual('\\\'\\/', '\'/'.escapeEcmaScript());
        Assert.areEqual('"\né😀\\A', '\\"\\n\\u00e9\\uD83D\\uDE00\\\\\\101'.unescapeJava());
        Assert.areEqual('é\\n', 'é\\n'.escapeUnicode().unescapeUnicode());
        Assert.areEqual('&lt;&eacute;&euro;\'', '<é€\''.escapeHtml4());
        Assert.areEqual('&eacute;€', 'é€'.escapeHtml3());
        Assert.areEqual('&apos;é&amp;', '\'é&'.escapeXml());
        Assert.areEqual('<éAB&x; &', '&lt;&eacute;&#65;&#x42;&x; &'.unescapeHtml4());
        Assert.areEqual('"a,""b"""', 'a,"b"'.escapeCsv());
        Assert.areEqual('a,"b"', 'a,"b"'.escapeCsv().unescapeCsv());
        Assert.areEqual('a & b', '<p>a &amp; <b>b</b></p>'.stripHtmlTags());
    }
}
