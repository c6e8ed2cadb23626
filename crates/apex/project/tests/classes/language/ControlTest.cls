@IsTest
private class ControlTest {
    virtual class SeaException extends Exception {
        public Integer depth = 3;
    }

    class ReefException extends SeaException {}

    class Countdown implements Iterable<Integer>, Iterator<Integer> {
        Integer left = 3;

        public Iterator<Integer> iterator() { return this; }
        public Boolean hasNext() { return left > 0; }
        public Integer next() { return left--; }
    }

    static String trail = '';

    @IsTest
    static void everyLoop() {
        for (Integer i = 0, j = 5; i < j; i++, j--) {
            if (i == 1) continue;
            trail += i;
        }
        Integer n = 0;
        do { trail += 'd'; } while (n++ < 1);
        while (true) { if (--n == 0) break; }
        for (Long each : new Countdown()) trail += each;
        for (String each : new Set<String>{ 'z', 'y' }) trail += each;
        Assert.areEqual('02dd321zy', trail);
    }

    static Integer leave(Integer how) {
        for (Integer i = 0; i < 2; i++) {
            try {
                try {
                    if (how == 0) return 5;
                    if (how == 1) break;
                    if (how == 2) continue;
                    throw new ReefException('r');
                } catch (NullPointerException e) {
                    trail += 'wrong';
                } finally {
                    trail += 'i';
                }
            } catch (SeaException e) {
                trail += e.getMessage() + e.depth;
                return 7;
            } finally {
                trail += 'o';
            }
        }
        return 9;
    }

    @IsTest
    static void finallyRunsOnEveryWayOut() {
        for (Integer how = 0; how < 4; how++) {
            Integer result = leave(how);
            trail += result + ' ';
        }
        Assert.areEqual('io5 io9 ioio9 ir3o7 ', trail);
    }

    static void sink() {
        throw new ReefException();
    }

    @IsTest
    static void anExceptionKnowsWhereItWasMade() {
        try {
            sink();
        } catch (Exception e) {
            Assert.areEqual('ControlTest.ReefException', e.getTypeName());
            Assert.areEqual(66, e.getLineNumber());
            Assert.areEqual(
                'Class.ControlTest.sink: line 66, column 1\nClass.ControlTest.anExceptionKnowsWhereItWasMade: line 72, column 1',
                e.getStackTraceString()
            );
            return;
        }
        Assert.fail();
    }

    @IsTest
    static void nullIsNoInstanceAndCannotBeThrownOrLoopedOver() {
        Object nothing;
        Assert.isFalse(nothing instanceof String);
        Assert.areEqual('a', String.format('a', null));
        Assert.areEqual('IllegalArgumentException:[]: no', '' + new IllegalArgumentException('no'));
        try { throw (SeaException) nothing; } catch (NullPointerException e) { trail += 't'; }
        try { for (Object each : (List<Object>) nothing) trail += '?'; } catch (NullPointerException e) { trail += 'l'; }
        try { ((Countdown) nothing).hasNext(); } catch (NullPointerException e) { trail += e; }
        Assert.areEqual('tlSystem.NullPointerException: Attempt to de-reference a null object', trail);
    }
}
