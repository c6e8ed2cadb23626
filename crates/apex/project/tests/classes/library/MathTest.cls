@IsTest
private class MathTest {
    @IsTest
    static void readsNumbers() {
        Assert.areEqual(-12, Integer.valueOf('-12'));
        Assert.areEqual(2, Integer.valueOf(2.9));
        Assert.isNull(Integer.valueOf((Object) null));
        Assert.areEqual(9000000000L, Long.valueOf('9000000000'));
        Assert.areEqual('1500.0', String.valueOf(Double.valueOf(' 1.5e3 ')));
        Assert.areEqual('1.5E+3', String.valueOf(Decimal.valueOf('1.5e3')));
        Assert.isTrue(Boolean.valueOf('TRUE') && !Boolean.valueOf('yes') && Boolean.valueOf((Object) true));
        try {
            Integer.valueOf('1.5');
            Assert.fail();
        } catch (TypeException e) {
            Assert.areEqual('Invalid integer: 1.5', e.getMessage());
        }
        try {
            Long.valueOf('x');
            Assert.fail();
        } catch (TypeException e) {
            Assert.areEqual('Invalid long: x', e.getMessage());
        }
        try {
            Double.valueOf('inf');
            Assert.fail();
        } catch (TypeException e) {
            Assert.areEqual('Invalid double: inf', e.getMessage());
        }
        try {
            Decimal.valueOf('1_0');
            Assert.fail();
        } catch (TypeException e) {
            Assert.areEqual('Invalid decimal: 1_0', e.getMessage());
        }
        try {
            Boolean.valueOf(1);
            Assert.fail();
        } catch (TypeException e) {
            Assert.areEqual('Invalid boolean: 1', e.getMessage());
        }
        try {
            Integer.valueOf((String) null);
            Assert.fail();
        } catch (NullPointerException e) {
            Assert.areEqual('Argument cannot be null.', e.getMessage());
        }
    }

    @IsTest
    static void roundsInEachMode() {
        List<Long> rounded = new List<Long>();
        for (RoundingMode mode : RoundingMode.values()) {
            if (mode != RoundingMode.UNNECESSARY) {
                rounded.add(Decimal.valueOf('-2.5').round(mode));
            }
        }
        Assert.areEqual(new List<Long>{ -3, -2, -2, -3, -3, -2, -2 }, rounded);
        try {
            Decimal.valueOf('2.5').setScale(0, RoundingMode.UNNECESSARY);
            Assert.fail();
        } catch (MathException e) {
            Assert.areEqual('Scale insufficient to represent number', e.getMessage());
        }
    }

    @IsTest
    static void dividesToAScale() {
        Decimal one = 1;
        Assert.areEqual('0.190', Decimal.valueOf(19).divide(100, 3).toPlainString());
        Assert.areEqual('-0.34', one.divide(-3, 2, RoundingMode.UP).toPlainString());
        Assert.areEqual('0.01', one.divide(100000, 2, RoundingMode.CEILING).toPlainString());
        Assert.areEqual('0.13', Decimal.valueOf('1.0001').divide(8, 2, RoundingMode.HALF_DOWN).toPlainString());
        try {
            one.divide(0, 2);
            Assert.fail();
        } catch (MathException e) {
            Assert.areEqual('Divide by 0', e.getMessage());
        }
    }

    @IsTest
    static void keepsScales() {
        Decimal price = -1.50;
        Assert.areEqual('2.2500', String.valueOf(price.pow(2)));
        Assert.areEqual('1.50', String.valueOf(price.abs()));
        Assert.areEqual('1E+2', String.valueOf(Decimal.valueOf(100).stripTrailingZeros()));
        Assert.areEqual('0.00', String.valueOf(Decimal.valueOf(0).setScale(2)));
        Assert.areEqual(3, price.precision());
        Assert.areEqual(-1, price.intValue());
    }

    @IsTest
    static void givesTheKindOfItsArguments() {
        Assert.areEqual('3 2.50 1.0 4', Math.abs(-3) + ' ' + Math.max(2.50, 1) + ' ' + Math.min(1.0D, 2.0D) + ' ' + Math.max(4L, 1));
        Assert.areEqual('-3 3 2.0', Math.floor(-2.5) + ' ' + Math.ceil(2.1) + ' ' + Math.rint(2.5D));
        Assert.areEqual(2, Math.round(2.5));
        Assert.areEqual(4, Math.roundToLong(3.5));
        Assert.areEqual(-1, Math.mod(-7, 3));
        Assert.areEqual(-1, Math.signum(-0.2));
        Assert.areEqual(1024, Math.pow(2, 10));
        Assert.areEqual(1.5, Math.sqrt(2.25));
        Assert.areEqual(Math.log(-1), Math.sqrt(-1));
        Assert.areEqual(1, Math.log(Math.E));
        Assert.areEqual(-1, Math.cos(Math.PI));
        Assert.isTrue(Math.random() < 1 && Math.random() != Math.random());
        try {
            Math.round(3000000000.0);
            Assert.fail();
        } catch (MathException e) {
            Assert.areEqual('Integer overflow: 3000000000.0', e.getMessage());
        }
    }
}
