@IsTest
private class InheritanceTest {
    class Marina extends Harbour {
        String berth = note('own field');

        Marina() {
            super('marina');
            note('own body');
        }

        public override Decimal fee(Integer nights, String boat) {
            return super.fee(nights, boat) * 2;
        }
    }

    class Recorder implements StubProvider {
        List<Object> seen;

        public Object handleMethodCall(Object stub, String name, Type result, List<Type> types, List<String> names, List<Object> arguments) {
            seen = new List<Object>{ name, result, types, names, arguments };
            return name == 'toString' ? (Object) 'stubbed' : 5;
        }
    }

    @IsTest
    static void fieldsAreSetBeforeAnyConstructorRuns() {
        new Marina();
        Assert.areEqual('static, field, block, own field, made marina, own body', Harbour.log);
    }

    @IsTest
    static void eachTestHasFreshStatics() {
        new Harbour();
        Assert.areEqual('static, field, block, made plain', Harbour.log);
    }

    @IsTest
    static void callsGoToTheOverride() {
        Port place = new Marina();
        Assert.areEqual(40, place.fee(2, 'skiff'));
        Harbour copy = ((Harbour) place).clone();
        Assert.isTrue(copy instanceof Marina && copy !== place);
    }

    @IsTest
    static void aStubSendsItsCallsToTheProvider() {
        Recorder provider = new Recorder();
        Harbour stub = (Harbour) Test.createStub(Harbour.class, provider);
        Port place = stub;
        Assert.areEqual(2.5, place.fee(2, 'skiff') / 2);
        Assert.areEqual('(fee, Decimal, (Integer, String), (nights, boat), (2, skiff))', '' + provider.seen);
        stub.close();
        Assert.areEqual('close', provider.seen[0]);
        Assert.areEqual('stubbed', '' + stub);
        Assert.areEqual('Pier__sfdc_ApexStub:[]', '' + Test.createStub(Pier.class, provider));
        Assert.areEqual(5, ((Port) Test.createStub(Port.class, provider)).fee(1, null));
    }

    interface Counter {
        Integer count(List<SObject> records, String name);
    }

    class LooseCounter implements Counter {
        public Integer count(List<Account> records, Object name) {
            return records.size();
        }
    }

    @IsTest
    static void anImplementationMayHaveLooserParameters() {
        Counter loose = new LooseCounter();
        Assert.areEqual(1, loose.count(new List<Account>{ new Account() }, 'a'));
    }

    class Tug extends Fleet.Vessel {
        String describe(Flag flown) {
            return hail(HOME) + + ' ' + flown;
        }
    }

    @IsTest
    static void aClassSeesWhatIsBesideItsParent() {
        Assert.areEqual('Transient', Fleet.Flag.Transient.name());
        Assert.areEqual('Ahoy, Reef RED', new Tug().describe(Fleet.Flag.RED));
    }

    @IsTest
    static void innerAndSystemTypesCannotBeStubbed() {
        Integer refused = 0;
        for (Type each : new List<Type>{ Marina.class, String.class }) {
            try {
                Test.createStub(each, new Recorder());
            } catch (TypeException e) {
                refused++;
            }
        }
        Assert.areEqual(2, refused);
    }

    @IsTest
    static void anInstanceFindsAnInheritedMethodPastAStaticOne() {
        Assert.areEqual('instance static', new Quay().label() + ' ' + Quay.label());
    }
}
