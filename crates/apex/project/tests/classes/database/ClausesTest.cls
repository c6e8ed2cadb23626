@IsTest
private class ClausesTest {
    @TestSetup
    static void seed() {
        insert new List<Account>{
            new Account(Name = 'Reef', Rating = 'Hot', Site = 'N', AnnualRevenue = 1234567.5, BillingCity = 'Oakland', BillingLatitude = 37.8, BillingLongitude = -122.27),
            new Account(Name = 'Bay', Rating = 'Hot', Site = 'S', AnnualRevenue = -12, BillingLatitude = 34.05, BillingLongitude = -118.24),
            new Account(Name = 'Gulf', Site = 'N', NumberOfEmployees = 1000)
        };
    }

    static String shown(List<SObject> rows, List<String> fields) {
        List<String> lines = new List<String>();
        for (SObject row : rows) {
            List<String> values = new List<String>();
            for (String field : fields) {
                values.add('' + row.get(field));
            }
            lines.add(String.join(values, ' '));
        }
        return String.join(lines, '; ');
    }

    static void assertRefused(String query, String message) {
        try {
            Database.query(query);
            Assert.fail(query);
        } catch (QueryException e) {
            Assert.areEqual(message, e.getMessage());
        }
    }

    @IsTest
    static void typeOfSelectsByTheParentsObject() {
        Account site = [SELECT Id FROM Account WHERE Name = 'Reef'];
        Case trouble = new Case(Subject = 'Leak');
        Opportunity deal = new Opportunity(Name = 'Hull', StageName = 'Prospecting', CloseDate = Date.today());
        insert new List<SObject>{ trouble, deal };
        insert new List<Task>{ new Task(WhatId = site.Id), new Task(WhatId = trouble.Id), new Task(WhatId = deal.Id), new Task() };
        List<Task> all = [SELECT TYPEOF What WHEN Account THEN Site, Owner.Alias WHEN Case THEN Subject ELSE Name, Type END FROM Task];
        Assert.isTrue(all[0].What instanceof Account);
        Assert.isFalse(all[1].What instanceof Account);
        Account parent = all[0].What;
        Assert.areEqual('N tuser', parent.Site + ' ' + parent.Owner.Alias);
        Assert.areEqual('Leak', ((Case) all[1].What).Subject);
        Assert.areEqual('Hull Opportunity', all[2].What.Name + ' ' + all[2].What.Type);
        Assert.isNull(all[3].What);
        Assert.isNull([SELECT TYPEOF What WHEN Account THEN Site END FROM Task WHERE What.Type = 'Case'].What);
        Assert.areEqual([SELECT CaseNumber FROM Case].CaseNumber, [SELECT What.Name FROM Task WHERE WhatId = :trouble.Id].What.Name);
        assertRefused('SELECT TYPEOF Account WHEN Account THEN Name END FROM Contact', 'TYPEOF operand \'Account\' is not a polymorphic relationship field');
    }

    @IsTest
    static void aSubtotalIsToldFromANullByGrouping() {
        List<String> fields = new List<String>{ 'Rating', 'Site', 'g', 'n' };
        Assert.areEqual(
            'Hot N 0 1; Hot S 0 1; Hot null 0 2; null N 0 1; null null 0 1; null null 1 3',
            shown([SELECT Rating, Site, GROUPING(Rating) g, COUNT(Id) n FROM Account GROUP BY ROLLUP(Rating, Site)], fields)
        );
        Assert.areEqual('null null 1 3; null N 1 2; null S 1 1', shown([
            SELECT Rating, Site, GROUPING(Rating) g, COUNT(Id) n FROM Account GROUP BY CUBE(Rating, Site)
            HAVING GROUPING(Rating) = 1 ORDER BY GROUPING(Site) DESC, Site
        ], fields));
        assertRefused('SELECT Site FROM Account GROUP BY Site ORDER BY Name', 'Ordered field must be grouped or aggregated: Name');
        assertRefused('SELECT SUM(Name) FROM Account', 'field Name does not support aggregate operator SUM');
    }

    @IsTest
    static void formatGivesTextUnderAnAlias() {
        Test.setCreatedDate([SELECT Id FROM Account WHERE Name = 'Bay'].Id, Datetime.newInstanceGmt(2025, 4, 10, 22, 31, 37));
        List<Account> all = [SELECT AnnualRevenue, FORMAT(convertCurrency(AnnualRevenue)) money, FORMAT(NumberOfEmployees) staff, FORMAT(CreatedDate) made FROM Account];
        Assert.areEqual('$1,234,567.50 null; -$12.00 null; null 1,000', shown(all, new List<String>{ 'money', 'staff' }));
        Assert.areEqual('4/10/2025, 3:31 PM', all[1].get('made'));
        AggregateResult least = [SELECT FORMAT(MIN(AnnualRevenue)) money FROM Account];
        Assert.areEqual('-$12.00', least.get('money'));
        Assert.areEqual('Hot', [SELECT toLabel(Rating) said, Rating FROM Account LIMIT 1][0].get('said'));
    }

    @IsTest
    static void distanceIsAsLocationMeasuresIt() {
        System.Location here = System.Location.newInstance(37.775, -122.418);
        List<Account> near = [
            SELECT Name, BillingAddress, DISTANCE(BillingAddress, :here, 'km') far FROM Account
            WHERE DISTANCE(BillingAddress, GEOLOCATION(37.775, -122.418), 'mi') < 400
            ORDER BY DISTANCE(BillingAddress, GEOLOCATION(37.775, -122.418), 'mi') DESC
        ];
        Assert.areEqual('Bay; Reef', shown(near, new List<String>{ 'Name' }));
        Assert.areEqual('Oakland', near[1].BillingAddress.getCity());
        Assert.areEqual(559, Math.round((Double) near[0].get('far')));
        Assert.isTrue(Math.abs(near[1].BillingAddress.getDistance(here, 'km') - (Double) near[1].get('far')) < 0.000001);
        Assert.isNull([SELECT BillingAddress FROM Account WHERE Name = 'Gulf'].BillingAddress);
    }

    @IsTest
    static void aScopeKeepsWhatIsMineOrMyGroups() {
        Group crew = new Group(Name = 'Crew', Type = 'Queue'), others = new Group(Name = 'Others', Type = 'Queue');
        System.runAs(new User(Id = UserInfo.getUserId())) {
            insert new List<Group>{ crew, others };
            insert new GroupMember(GroupId = crew.Id, UserOrGroupId = UserInfo.getUserId());
            insert new List<QueueSobject>{ new QueueSobject(QueueId = crew.Id, SobjectType = 'Case'), new QueueSobject(QueueId = others.Id, SobjectType = 'Case') };
        }
        insert new List<Case>{ new Case(), new Case(OwnerId = crew.Id), new Case(OwnerId = others.Id) };
        Assert.areEqual(1, [SELECT COUNT() FROM Case USING SCOPE mine]);
        Assert.areEqual(2, [SELECT COUNT() FROM Case USING SCOPE mine_and_my_groups]);
        Assert.areEqual(2, [SELECT COUNT() FROM Case USING SCOPE everything WHERE Owner.Type = 'Queue']);
    }

    @IsTest
    static void aDayStartsAtTheUsersMidnightAllYear() {
        Id site = [SELECT Id FROM Account LIMIT 1].Id;
        // One of these is on the other side of a change of the clocks.
        for (Integer back : new List<Integer>{ 1, 90, 180, 270 }) {
            Datetime midnight = Datetime.newInstance(Date.today() - back, Time.newInstance(0, 0, 0, 0));
            for (Integer early = 0; early < 2; early++) {
                Test.setCreatedDate(site, midnight.addSeconds(-early));
                Assert.areEqual(1, Database.countQuery('SELECT COUNT() FROM Account WHERE CreatedDate = N_DAYS_AGO:' + (back + early)));
            }
        }
        Test.setCreatedDate(site, Datetime.newInstanceGmt(2024, 7, 1, 3, 0, 0));
        Assert.areEqual('3 20 2', shown([
            SELECT HOUR_IN_DAY(CreatedDate) g, HOUR_IN_DAY(convertTimezone(CreatedDate)) h, FISCAL_QUARTER(convertTimezone(CreatedDate)) q
            FROM Account WHERE Id = :site
            GROUP BY HOUR_IN_DAY(CreatedDate), HOUR_IN_DAY(convertTimezone(CreatedDate)), FISCAL_QUARTER(convertTimezone(CreatedDate))
        ], new List<String>{ 'g', 'h', 'q' }));
    }

    @IsTest
    static void aCursorKeepsItsRowsAndReadsTheirFieldsAfresh() {
        String skipped = 'none';
        Database.Cursor all = Database.getCursor('SELECT Name FROM Account WHERE Name != :skipped ORDER BY Name');
        Database.PaginationCursor pages = Database.getPaginationCursor('SELECT Name FROM Account ORDER BY Name');
        List<Account> rows = all.fetch(0, 2);
        rows[1].Name = skipped;
        update rows[1];
        delete rows[0];
        Assert.areEqual('none; Reef', shown(all.fetch(1, 2), new List<String>{ 'Name' }));
        Assert.areEqual('3 2 1 3 2', String.join(new List<Integer>{
            all.getNumRecords(), Limits.getQueries(), Limits.getApexCursors(), Limits.getApexCursorRows(), Limits.getFetchCallsOnApexCursor()
        }, ' '));
        Database.CursorFetchResult page = pages.fetchPage(0, 2);
        Assert.areEqual('2 3 1 1', String.join(new List<Integer>{ page.getRecords().size(), page.getNextIndex(), page.getNumDeletedRecords(), pages.fetchDeleted(0, 3) }, ' '));
        try {
            all.fetch(2, 2);
            Assert.fail();
        } catch (InvalidParameterValueException e) {
            Assert.areEqual('Fetch beyond bound detected: 4', e.getMessage());
        }
    }

    @IsTest
    static void fixedResultsAreFilteredAndLimited() {
        Test.setFixedSearchResults(new List<Id>(new Map<Id, Account>([SELECT Id FROM Account]).keySet()));
        String words = 'anything';
        List<List<SObject>> found = [FIND :words IN NAME FIELDS RETURNING Account(Name WHERE Site = 'N' ORDER BY Name) WITH SPELL_CORRECTION = false LIMIT 1];
        Assert.areEqual('Gulf', shown(found[0], new List<String>{ 'Name' }));
        Assert.areEqual(1, Limits.getSoslQueries());
        try {
            Search.query('FIND {a*} RETURNING Account');
            Assert.fail();
        } catch (SearchException e) {
            Assert.areEqual('search term must be longer than one character: a*', e.getMessage());
        }
    }
}
