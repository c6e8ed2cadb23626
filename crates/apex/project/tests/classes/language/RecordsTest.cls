@IsTest
private class RecordsTest {
    static String refusal(SObject record, String field, Object value) {
        try {
            record.put(field, value);
        } catch (SObjectException e) {
            return e.getMessage();
        }
        return null;
    }

    @IsTest
    static void fieldsByNameAndByToken() {
        SObject record = Account.SObjectType.newSObject();
        record.put('NAME', 'Reef');
        record.put(Account.AnnualRevenue, 5);
        Assert.areEqual('Reef', record.get(Account.fields.Name));
        Assert.areEqual(2.5, ((Account) record).AnnualRevenue / 2);
        Assert.isFalse(record.isSet('Site'));
        Assert.areEqual(false, new Contact().DoNotCall);
        Assert.areEqual(0, ((Account) record).Contacts.size());
        Assert.areEqual('Invalid field Foo for Contact', refusal(new Contact(), 'Foo', 1));
        Assert.areEqual('Illegal assignment from Integer to String', refusal(record, 'Name', 1));
    }

    @IsTest
    static void clonesAreShallowUnlessAsked() {
        Contact sailor = new Contact(Id = '003000000000001', Account = new Account(Name = 'Reef'));
        Contact shallow = sailor.clone(), deep = sailor.clone(true, true);
        Assert.isTrue(shallow.Id == null && shallow.Account === sailor.Account && shallow.isClone());
        Assert.isTrue(deep == sailor && deep.Account !== sailor.Account);
        Assert.areEqual(sailor, new Map<Id, Contact>(new List<Contact>{ sailor }).get(sailor.Id));
        Assert.areEqual(Contact.SObjectType, sailor.Id.getSObjectType());
    }

    @IsTest
    static void describes() {
        Map<String, SObjectField> fields = Schema.getGlobalDescribe().get('CONTACT').getDescribe().fields.getMap();
        DescribeFieldResult parent = fields.get('AccountID').getDescribe();
        Assert.areEqual('Account REFERENCE (Account)', parent.relationshipName + ' ' + parent.getType() + ' ' + parent.getReferenceTo());
        Assert.isTrue(fields.keySet().contains('LastName'));
        Assert.areEqual('Account Name', Schema.SObjectType.Account.fields.Name.getLabel());
        Assert.areEqual('001', SObjectType.Account.getKeyPrefix());
    }

    @IsTest
    static void recordsSortByNameAndKeepTheirErrors() {
        List<Account> sites = new List<Account>{ new Account(Name = 'b'), new Account(Name = 'a') };
        sites.sort();
        sites[0].Name.addError('no');
        Assert.areEqual('a', sites[0].Name);
        Assert.areEqual(new List<String>{ 'Name' }, sites[0].getErrors()[0].getFields());
        Assert.isFalse(sites[1].hasErrors());
    }

    @IsTest
    static void aListOfAnyRecordsGoesForAListOfOneKind() {
        Object records = new List<SObject>{ new Contact() };
        List<Account> sites = (List<Account>) records;
        Assert.isTrue(records instanceof List<Account>);
        Assert.isFalse((Object) new List<Contact>() instanceof List<Account>);
        Assert.isNotNull((Map<Id, List<Account>>) (Object) new Map<Id, List<SObject>>());
        Assert.isTrue(Double.class.isAssignableFrom(Long.class));
    }
}
