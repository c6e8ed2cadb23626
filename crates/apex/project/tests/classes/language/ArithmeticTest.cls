@IsTest
private class ArithmeticTest {
    static String kind(Long value) { return 'long'; }
    static String kind(Decimal value) { return 'decimal'; }
    static String kind(Object value) { return 'object'; }

    @IsTest
    static void numbersWiden() {
        Integer small = 7;
        Long wide = small;
        Double real = wide;
        Decimal exact = real;
        Assert.areEqual('7 7.0 7.0', wide + ' ' + real + ' ' + exact);
        Assert.areEqual(7000000000L, wide * 1000000000);
        Assert.areEqual('long decimal object', kind(1) + ' ' + kind(1.5d) + ' ' + kind('1'));
        Assert.areEqual(3, (Integer) 3.99);
        Assert.areEqual(-3, (Integer) (-3.99d));
    }

    @IsTest
    static void anObjectIsEveryWiderNumber() {
        Object whole = 42, exact = 1.0, real = 1.0D;
        Assert.isTrue(whole instanceof Integer && whole instanceof Long && whole instanceof Double && whole instanceof Decimal);
        Assert.isFalse(exact instanceof Integer);
        Assert.areEqual('42.0', '' + (Double) whole);
        Assert.areEqual('1.0', '' + real);
        try {
            Integer narrow = (Integer) exact;
            Assert.fail();
        } catch (TypeException e) {
            Assert.areEqual('Invalid conversion from runtime type Decimal to Integer', e.getMessage());
        }
    }

    @IsTest
    static void decimalsKeepTheirScale() {
        Assert.areEqual('3.00 0.00 1.50 2.5 2 -0.10', (1.50 + 1.5) + ' ' + (1.25 - 1.25) + ' ' + (1.0 * 1.5) + ' ' + (5 / 2.0) + ' ' + (4.0 / 2.0) + ' ' + -0.10);
        Assert.areEqual('0.666666666666666666666666666666667', '' + 2.0 / 3);
        Assert.isTrue(1.1 == 1.10);
        Assert.areEqual(2, new Set<Decimal>{ 1.1, 1.10 }.size());
    }

    @IsTest
    static void doublesPrintAsInJava() {
        Assert.areEqual('1.6666666666666667 3.0 1.0E7', (5.0d / 3.0d) + ' ' + 3.0d + ' ' + 10000000.0d);
    }

    @IsTest
    static void everyDivisionByZeroThrows() {
        Integer thrown = 0;
        try { Decimal d = 1.0 / 0; } catch (MathException e) { thrown++; }
        try { Double d = 1.0d / 0; } catch (MathException e) { thrown++; }
        try { Long d = Math.mod(1L, 0L); } catch (MathException e) { thrown++; }
        Assert.areEqual(3, thrown);
    }

    @IsTest
    static void bits() {
        Integer flags = 5;
        flags <<= 1;
        flags |= 1;
        flags ^= 2;
        Assert.areEqual(new List<Object>{ 9, -10, 15, -1, 4294967296L }, new List<Object>{ flags, ~flags, -1 >>> 28, -1 >> 28, 1L << 32 });
        Boolean all = true;
        all &= false;
        Assert.isTrue(all ^ true);
    }

    @IsTest
    static void operandsAreWorkedOutOnceFromLeftToRight() {
        Integer i = 0;
        List<Integer> items = new List<Integer>{ 10, 20, 30 };
        items[i++] += 5;
        items[i] = i++;
        Assert.areEqual(new List<Integer>{ 15, 1, 30 }, items);
        Assert.areEqual(2 + 3 * 3, i + ++i * i--);
        Assert.areEqual(1, (i) - 1);
    }

    @IsTest
    static void idsRespectCase() {
        Id upper = '001000000AbC0De', lower = '001000000abc0de';
        Assert.isTrue(upper != lower && upper == '001000000AbC0De');
        Assert.areEqual('001000000abc0deAAA', lower);
        try {
            Id bad = 'abc';
            Assert.fail();
        } catch (StringException e) {
            Assert.areEqual('Invalid id: abc', e.getMessage());
        }
    }
}
