@IsTest
private class CollectionsTest {
    class Mast implements Comparable {
        Integer height;
        String name;

        Mast(Integer height, String name) {
            this.height = height;
            this.name = name;
        }

        public Integer compareTo(Object other) { return height - ((Mast) other).height; }
        public override String toString() { return name; }
    }

    class Tallest implements Comparator<Mast> {
        public Integer compare(Mast left, Mast right) { return right.compareTo(left); }
    }

    class Ring {
        Ring next;
    }

    @IsTest
    static void listMethods() {
        List<String> names = new List<String>{ 'b' };
        names.add(0, 'a');
        names.addAll(new Set<String>{ 'c', 'a' });
        names.set(1, 'B');
        Assert.areEqual('c', names.remove(2));
        Assert.areEqual(new String[]{ 'a', 'B', 'a' }, names.clone());
        Assert.areEqual(1, names.indexOf('B'));
        Assert.areEqual('a', names.iterator().next());
        try {
            names.get(7);
            Assert.fail();
        } catch (ListException e) {
            Assert.areEqual('List index out of bounds: 7', e.getMessage());
        }
        names.clear();
        Assert.isTrue(names.isEmpty());
    }

    @IsTest
    static void sortingIsStableAndPutsNullFirst() {
        List<Object> numbers = new List<Object>{ 3, null, 1.5, 2L };
        numbers.sort();
        Assert.areEqual('(null, 1.5, 2, 3)', '' + numbers);
        List<Mast> masts = new List<Mast>{ new Mast(2, 'a'), new Mast(1, 'b'), new Mast(2, 'c'), new Mast(0, 'd'), new Mast(1, 'e') };
        masts.sort();
        Assert.areEqual('(d, b, e, a, c)', '' + masts);
        masts.sort(new Tallest());
        Assert.areEqual('(a, c, b, e, d)', '' + masts);
    }

    @IsTest
    static void setMethods() {
        Set<Integer> numbers = new Set<Integer>(new List<Integer>{ 1, 2, 3, 4, 1 });
        Assert.isFalse(numbers.add(1));
        Assert.isTrue(numbers.removeAll(new List<Integer>{ 1, 9 }));
        Assert.isTrue(numbers.retainAll(new Set<Integer>{ 2, 4, 6 }));
        Assert.isTrue(numbers.containsAll(new List<Integer>{ 4, 2 }));
        Assert.areEqual('{2, 4}', '' + numbers);
    }

    @IsTest
    static void aKeySetIsAViewOfItsMap() {
        Map<String, Integer> depths = new Map<String, Integer>{ 'a long name' => 1, 'bay' => 2, null => 3 };
        Set<String> keys = depths.keySet(), copy = keys.clone();
        keys.remove('a long' + ' name');
        depths.put('gulf', 4);
        Assert.areEqual(new List<Integer>{ 2, 3, 4 }, depths.values());
        Assert.areEqual(new Set<String>{ 'gulf', null, 'bay' }, keys);
        Assert.isTrue(copy.contains('a long name'));
        for (String key : depths.keySet()) {
            depths.remove(key);
        }
        Assert.isTrue(keys.isEmpty());
    }

    @IsTest
    static void aCollectionCannotChangeDuringItsLoop() {
        List<Integer> numbers = new List<Integer>{ 1 };
        try {
            for (Integer each : numbers) {
                numbers.add(2);
            }
        } catch (FinalException e) {
            Assert.areEqual('Cannot modify a collection while it is being iterated.', e.getMessage());
        }
        for (Integer each : numbers) {
            break;
        }
        numbers.add(3);
        Assert.areEqual(new List<Integer>{ 1, 3 }, numbers);
    }

    @IsTest
    static void aRepeatedObjectPrintsOnce() {
        Ring loose = new Ring();
        loose.next = loose;
        Assert.areEqual('Ring:[next=(already output)]', '' + loose);
    }

    @IsTest
    static void typesAreFoundByName() {
        Assert.areEqual(Map<String, List<Integer>>.class, Type.forName('map<string, Integer[]>'));
        Assert.isInstanceOfType(Type.forName('CollectionsTest.Ring').newInstance(), Ring.class);
        Assert.isTrue(Comparable.class.isAssignableFrom(Mast.class));
        Assert.areEqual(List<Object>.class, Type.forName('List<ANY>'));
        Assert.isTrue(Type.forName('Campaign') == Schema.Campaign.class && Campaign.class != Schema.Campaign.class);
        Assert.isNull(Type.forName('Nowhere'));
    }
}
