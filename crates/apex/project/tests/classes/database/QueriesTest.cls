@IsTest
private class QueriesTest {
    @TestSetup
    static void seed() {
        List<Account> sites = new List<Account>{
            new Account(Name = 'Reef', Industry = 'Energy', NumberOfEmployees = 4),
            new Account(Name = '100% Bay', Industry = 'Energy', NumberOfEmployees = 1),
            new Account(Name = 'Gulf')
        };
        insert sites;
        insert new Contact(FirstName = 'Ann', LastName = 'Keel', AccountId = sites[0].Id, Birthdate = Date.today());
    }

    @IsTest
    static void parentsChildrenAndSemiJoins() {
        Contact sailor = [SELECT Name, Account.Name, Account.Parent.Name, Owner.Profile.Name FROM Contact WHERE Account.Name LIKE 'r_e%'];
        Assert.areEqual('Ann Keel, Reef, null, System Administrator', String.join(
            new List<String>{ sailor.Name, sailor.Account.Name, '' + sailor.Account.Parent.Name, sailor.Owner.Profile.Name }, ', '
        ));
        Assert.areEqual(2, [SELECT COUNT() FROM Account WHERE Id NOT IN (SELECT AccountId FROM Contact)]);
        Assert.areEqual(1, [SELECT COUNT() FROM Contact WHERE AccountId IN :[SELECT Id FROM Account] AND Birthdate = THIS_MONTH AND CreatedDate >= YESTERDAY]);
    }

    @IsTest
    static void aggregates() {
        AggregateResult[] groups = [
            SELECT Industry, SUM(NumberOfEmployees) staff, COUNT(Id), AVG(NumberOfEmployees) // unnamed ones count from 0
            FROM Account GROUP BY Industry HAVING COUNT(Id) > 1
        ];
        Assert.areEqual('(AggregateResult:{Industry=Energy, staff=5, expr0=2, expr1=2.5})', '' + groups);
        Assert.areEqual(5, groups[0].get('STAFF'));
    }

    @IsTest
    static void aBoundValueIsOnlyData() {
        String name = 'x\' OR Name != \'';
        Assert.areEqual(0, Database.query('SELECT Id FROM Account WHERE Name = :name').size());
        Account found = Database.queryWithBinds('SELECT Name FROM Account WHERE Name LIKE :p', new Map<String, Object>{ 'p' => '%\\%%' }, AccessLevel.USER_MODE);
        Assert.areEqual('100% Bay', found.Name);
        try {
            Database.query('SELECT Id FROM Account WHERE');
            Assert.fail();
        } catch (QueryException e) {
            Assert.areEqual('unexpected token: \'<EOF>\'', e.getMessage());
        }
    }

    @IsTest
    static void aQueryWithNoRowsCanBeNull() {
        Assert.isNull([SELECT Name FROM Account WHERE Name = 'none']?.Name);
        Account spare = [SELECT Name FROM Account WHERE Name = 'none'] ?? new Account(Name = 'spare');
        Assert.areEqual('spare', spare.Name);
        Assert.areEqual(1, [SELECT COUNT() FROM Account WHERE Industry != 'energy']);
        for (List<Account> batch : [SELECT Id FROM Account LIMIT 2 OFFSET 2]) {
            spare.NumberOfEmployees = batch.size();
        }
        Assert.areEqual(1, spare.NumberOfEmployees);
    }

    @IsTest
    static void aSearchFindsOnlyItsFixedResults() {
        Assert.areEqual(0, [FIND 'Reef' RETURNING Account][0].size());
        Test.setFixedSearchResults(new List<Id>(new Map<Id, Account>([SELECT Id FROM Account]).keySet()));
        List<List<SObject>> found = Search.query('FIND {returning} IN ALL FIELDS RETURNING Account(Name WHERE Industry = null), Contact');
        Assert.areEqual('Gulf 0', found[0][0].get('Name') + ' ' + found[1].size());
    }

    @IsTest static void aPolymorphicParentIsTakenForItsOwnObject() {
        Case given = new Case();
        given.putSObject('Owner', new User(LastName = 'Lee'));
        User assigned = given.Owner;
        Assert.areEqual('Lee', assigned.LastName);
        Assert.areEqual('Lee', ((User) given.Owner).LastName);
        try {
            Group wrong = (Group) given.Owner;
            Assert.fail();
        } catch (TypeException expected) {
            Assert.isTrue(expected.getMessage().contains('User'));
        }
    }

    @IsTest
    static void aStringMayHaveUnicodeEscapes() {
        insert new Account(Name = 'Café 🐟s');
        Assert.areEqual(1, [SELECT COUNT() FROM Account WHERE Name = 'Caf\u00e9 \ud83d\udc1fs']);
    }
}
