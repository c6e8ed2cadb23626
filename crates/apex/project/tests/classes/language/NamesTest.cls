@IsTest
private class NamesTest {
    class Datetime {
        public Integer own = 7;
    }

    class Point {
        Integer x;

        Point(Integer x) {
            this.x = x;
        }

        public Boolean equals(Object other) {
            return other instanceof Point && ((Point) other).x == x;
        }

        public Integer hashCode() {
            return x / 10;
        }
    }

    class Plain {}

    enum Tide { EBB, Flood }

    @IsTest
    static void keywordsAndNamesIgnoreCase() {
        INTEGER Count = 0;
        FOR (integer i : NEW list<INTEGER>{ 1, 2 }) {
            IF (TRUE) count += I;
        }
        aSSERT.AREEQUAL(3, COUNT);
    }

    @IsTest
    static void aVariableHidesAClassAndAClassTheLibrary() {
        Point point = new Point(3);
        Assert.areEqual(3, Point.x);
        Assert.areEqual(7, new Datetime().own);
        Assert.areEqual('Datetime', System.Datetime.class.getName());
        Assert.areEqual(Account.class, Schema.Account.class);
    }

    @IsTest
    static void onlyOperatorsIgnoreTheCaseOfText() {
        Object lower = 'a';
        Assert.isTrue(lower == 'A');
        Assert.areNotEqual('a', 'A');
        Assert.isFalse(new List<String>{ 'a' }.contains('A'));
        Assert.isFalse(new Set<String>{ 'a' }.contains('A'));
        Assert.isFalse(new List<String>{ 'a' } == new List<String>{ 'A' });
    }

    @IsTest
    static void equalityIsByContentOrByIdentity() {
        Assert.isTrue(new List<Integer>{ 1 } == new List<Integer>{ 1 });
        Assert.isFalse(new List<Integer>{ 1 } === new List<Integer>{ 1 });
        Assert.isTrue(new Map<String, Set<Integer>>{ 'a' => new Set<Integer>{ 1, 2 } } == new Map<String, Set<Integer>>{ 'a' => new Set<Integer>{ 2, 1 } });
        Assert.isTrue(new Account(Name = 'a') == new Account(Name = 'a'));
        Assert.isFalse(new Plain() == new Plain());
        Assert.isTrue(new Point(1) == new Point(1));
        Assert.isTrue(new Point(1) !== new Point(1));
        Assert.areEqual(new List<Point>{ new Point(1) }, new List<Point>{ new Point(1) });
        Assert.areNotEqual(new List<Point>{ new Point(1) }, new List<Point>{ new Point(2) });
    }

    @IsTest
    static void keysUseTheirOwnEqualsAndHashCode() {
        Map<Point, String> names = new Map<Point, String>{ new Point(1) => 'one', new Point(2) => 'two' };
        Assert.areEqual('one', names.put(new Point(1), 'uno'));
        Assert.areEqual('two', names.get(new Point(2)));
        Assert.isFalse(names.containsKey(new Point(3)));
        Assert.areEqual(names, new Map<Point, String>{ new Point(2) => 'two', new Point(1) => 'uno' });
        Assert.areNotEqual(names, new Map<Point, String>{ new Point(2) => 'two', new Point(1) => 'one' });
        Assert.areEqual('uno', names.clone().remove(new Point(1)));
        Assert.areEqual(1, new Set<List<Point>>{ new List<Point>{ new Point(5) }, new List<Point>{ new Point(5) } }.size());
        Assert.areEqual(2, new Set<Plain>{ new Plain(), new Plain() }.size());
    }

    @IsTest
    static void assertionsCompareNumbersByValue() {
        Assert.areEqual(0, 0L);
        Assert.areEqual(0, 0.00);
        Assert.areEqual(1.5d, 1.50);
        Assert.areEqual(System.Datetime.newInstance(1000), System.Datetime.newInstance(1999));
    }

    @IsTest
    static void everyVariableStartsAsNull() {
        Boolean ready;
        Integer[] numbers = new Integer[2];
        Assert.isTrue(ready != true);
        Assert.areEqual(new List<Integer>{ null, null }, numbers);
        Date day;
        Assert.isFalse(day < day || day >= day);
    }

    @IsTest
    static void aMissingParentReadsAsNullAndCannotBeAssignedTo() {
        Contact sailor = new Contact();
        Assert.isNull(sailor.Account.Parent.Name);
        try {
            sailor.Account.Name = 'Reef';
            Assert.fail();
        } catch (NullPointerException e) {
            Assert.isNull(sailor.Account);
        }
    }

    static String describe(SObject record) {
        switch on record {
            when Account found {
                return found.Name;
            }
            when null {
                return 'nothing';
            }
            when else {
                return 'other';
            }
        }
    }

    static Integer rank(Tide which, Long size) {
        Integer result = 0;
        switch on which {
            when ebb { result = 1; }
            when FLOOD, null { result = 2; }
        }
        switch on size {
            when -1, 5000000000L { result *= 10; }
        }
        return result;
    }

    @IsTest
    static void switchTakesRecordsEnumsAndLongs() {
        Assert.areEqual('Reef nothing other', describe(new Account(Name = 'Reef')) + ' ' + describe(null) + ' ' + describe(new Contact()));
        Assert.areEqual(new List<Integer>{ 10, 2, 20 }, new List<Integer>{ rank(Tide.EBB, -1), rank(null, null), rank(Tide.flood, 5000000000L) });
    }

    @IsTest
    static void enumsKnowTheirConstants() {
        Assert.areEqual('(EBB, Flood)', '' + Tide.values());
        Assert.areEqual(1, Tide.valueOf('FLOOD').ordinal());
        Assert.areEqual('Flood', Tide.FLOOD.name());
        try {
            Tide.valueOf('slack');
            Assert.fail();
        } catch (NoSuchElementException e) {
            Assert.areEqual('No enum value found called slack', e.getMessage());
        }
    }
}
