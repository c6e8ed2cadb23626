@IsTest
private class PatternTest {
    @IsTest
    static void splitsAsJavaDoes() {
        Assert.areEqual(new List<String>{ '', 'a', '', 'b' }, ',a,,b,,'.split(','));
        Assert.areEqual(new List<String>{ 'a', '', '' }, 'a,,'.split('[,]', -1));
        Assert.areEqual(new List<String>{ 'a', 'b.c' }, 'a.b.c'.split('\\.', 2));
        Assert.areEqual(new List<String>{ 'a', 'é' }, 'aé'.split(''));
        Assert.areEqual(new List<String>{ '' }, ''.split(','));
        Assert.areEqual(new List<String>(), 'a.b'.split('.'));
        Assert.areEqual(new List<String>{ 'One', 'Two' }, 'OneTwo'.split('(?=[A-Z])'));
        Assert.areEqual(new List<String>{ 'a', 'b' }, Pattern.compile('\\s+').split('a \n b'));
    }

    @IsTest
    static void replaces() {
        Assert.areEqual('b-a $', 'a-b'.replaceAll('(\\w)-(?<second>\\w)', '${second}-$1 \\$'));
        Assert.areEqual('a0', 'a'.replaceAll('(a)', '$10'));
        Assert.areEqual('xx', 'abc'.replaceAll('.*', 'x'));
        Assert.areEqual('xa', 'aa'.replaceFirst('a', 'x'));
        Assert.areEqual('$\\', 'a.'.replaceAll(Pattern.quote('a.'), Matcher.quoteReplacement('$\\')));
        try {
            'a'.replaceAll('(a)', '$2');
            Assert.fail();
        } catch (StringException e) {
            Assert.areEqual('No group 2', e.getMessage());
        }
    }

    @IsTest
    static void readsJavasDialect() {
        Assert.isFalse(Pattern.matches('\\w', 'é') || Pattern.matches('\\d', '٣') || Pattern.matches('a.', 'a\r'));
        Assert.isTrue(Pattern.matches('(?s)a.', 'a\n') && Pattern.matches('(?i)a(?-i:b)c', 'AbC'));
        Assert.isTrue(Pattern.matches('[\\w-.]+', 'a-.') && Pattern.matches('[a-z&&[^b]]', 'c') && Pattern.matches('[+--~]', ','));
        Assert.isTrue(Pattern.matches('\\p{Alpha}\\p{Punct}\\p{L}\\P{Lu}\\u0041\\<}]', 'a[éxA<}]'));
        Assert.isTrue(Pattern.matches('a|ab', 'ab') && Pattern.matches('(a)\\1b++', 'aabb') && Pattern.matches('(?x) a b # c', 'ab'));
        Assert.areEqual('a!\n!', 'a\n'.replaceAll('$', '!'));
        Assert.areEqual('>a\r\n>b\n', 'a\r\nb\n'.replaceAll('(?m)^', '>'));
        Assert.areEqual('a<\r\nb<', 'a\r\nb'.replaceAll('(?m)$', '<'));
        try {
            Pattern.compile('*a');
            Assert.fail();
        } catch (StringException e) {
            Assert.isTrue(e.getMessage().startsWith('Invalid regex: Dangling meta character \'*\' near index 0'), e.getMessage());
        }
        try {
            Pattern.compile('(a');
            Assert.fail();
        } catch (StringException e) {
            Assert.isTrue(e.getMessage().startsWith('Invalid regex: Unclosed group near index 2'), e.getMessage());
        }
        try {
            'a'.split('[a');
            Assert.fail();
        } catch (StringException e) {
            Assert.isTrue(e.getMessage().startsWith('Invalid regex: Unclosed character class near index 1'), e.getMessage());
        }
    }

    @IsTest
    static void findsEachMatch() {
        Matcher found = Pattern.compile('(\\d+)(x)?').matcher('😀12 345x');
        Assert.areEqual(2, found.groupCount());
        Assert.isTrue(found.find());
        Assert.areEqual(new List<Object>{ '12', 2, 4, null, -1 }, new List<Object>{ found.group(), found.start(), found.end(), found.group(2), found.start(2) });
        Assert.isTrue(found.find());
        Assert.areEqual('345', found.group(1));
        Assert.isFalse(found.find() || found.matches() || found.lookingAt());
        try {
            found.group();
            Assert.fail();
        } catch (StringException e) {
            Assert.areEqual('No match found', e.getMessage());
        }
        Assert.isTrue(found.find(6));
        Assert.areEqual('45x', found.group());
        Assert.isTrue(found.region(2, 4).matches());
        Assert.areEqual(4, found.end());
        Assert.areEqual('a#', found.reset('a1').replaceAll('#'));
    }

    @IsTest
    static void startsAtTheStart() {
        Pattern digits = Pattern.compile('\\d+');
        Assert.isFalse(Pattern.matches('\\d+', 'a1') || digits.matcher('a1').matches() || digits.matcher('a1').lookingAt());
        Assert.isTrue(digits.matcher('1a').lookingAt());
    }

    @IsTest
    static void passesEmptyMatches() {
        Matcher found = Pattern.compile('a*').matcher('ba');
        List<Integer> starts = new List<Integer>();
        while (found.find()) {
            starts.add(found.start());
        }
        Assert.areEqual(new List<Integer>{ 0, 1, 2 }, starts);
    }
}
