@IsTest
class StandardObjectsTest {
    static StatusCode refusal(SObject record) {
        List<Database.Error> errors = Database.upsert(record, false).getErrors();
        return errors.isEmpty() ? null : errors[0].getStatusCode();
    }

    @IsTest
    static void aVersionMakesItsDocumentAndLinks() {
        Id account = Database.insert(new Account(Name = 'Reef')).getId();
        insert new ContentVersion(PathOnClient = 'charts/Tide.TXT', VersionData = Blob.valueOf('low'), FirstPublishLocationId = account);
        ContentDocument document = [SELECT Title, FileType, ContentSize FROM ContentDocument];
        Assert.areEqual('Tide TEXT 3', document.Title + ' ' + document.FileType + ' ' + document.ContentSize);
        ContentVersion second = new ContentVersion(ContentDocumentId = document.Id, PathOnClient = 'Tide.pdf', VersionData = Blob.valueOf('high'));
        insert second;
        Assert.areEqual('2', [SELECT VersionNumber FROM ContentVersion WHERE IsLatest = true].VersionNumber);
        Assert.areEqual(second.Id, [SELECT LatestPublishedVersionId FROM ContentDocument].LatestPublishedVersionId);
        Assert.areEqual(2, [SELECT COUNT() FROM ContentDocumentLink WHERE ContentDocumentId = :document.Id]);
        Assert.areEqual('V', [SELECT ShareType FROM ContentDocumentLink WHERE LinkedEntityId = :account].ShareType);
        delete document;
        Assert.areEqual(0, [SELECT COUNT() FROM ContentVersion]);
    }

    @IsTest
    static void undeleteBringsBackOnlyWhatTheDeletionTook() {
        Account parent = new Account(Name = 'Reef');
        insert parent;
        List<SObject> children = new List<SObject>{
            new Contact(LastName = 'Gone', AccountId = parent.Id), new Contact(LastName = 'Back', AccountId = parent.Id), new Account(Name = 'Shoal', ParentId = parent.Id)
        };
        insert children;
        delete children[0];
        delete parent;
        Assert.isNull([SELECT ParentId FROM Account].ParentId);
        undelete parent;
        Assert.areEqual('Back', [SELECT LastName FROM Contact].LastName);
        Assert.areEqual('Shoal', [SELECT Name FROM Account WHERE ParentId = :parent.Id].Name);
    }

    @IsTest
    static void anEmptiedRecordCannotComeBack() {
        Account gone = new Account(Name = 'Reef');
        insert gone;
        Assert.isFalse(Database.emptyRecycleBin(gone).isSuccess());
        delete gone;
        Assert.isTrue(Database.emptyRecycleBin(new List<Id>{ gone.Id })[0].isSuccess());
        Assert.areEqual(StatusCode.UNDELETE_FAILED, Database.undelete(gone, false).getErrors()[0].getStatusCode());
    }

    @IsTest
    static void setupObjectsAndDataDoNotMix() {
        insert new Account(Name = 'Reef');
        Group crew = new Group(Name = 'Crew');
        Assert.isNull(refusal(crew));
        Assert.isNull(refusal(new User(Id = UserInfo.getUserId(), Title = 'Mate')));
        Assert.areEqual(StatusCode.MIXED_DML_OPERATION, refusal(new User(Id = UserInfo.getUserId(), Username = 'mate@example.com')));
        GroupMember member = new GroupMember(GroupId = crew.Id, UserOrGroupId = UserInfo.getUserId());
        Assert.areEqual(StatusCode.MIXED_DML_OPERATION, refusal(member));
        System.runAs(new User(Id = UserInfo.getUserId())) {
            Assert.isNull(refusal(member));
        }
        Assert.isNull(refusal(new Account(Name = 'Shoal')));
    }

    @IsTest
    static void anEventsEndAndLengthFollowEachOther() {
        Datetime start = Datetime.newInstance(2030, 1, 2, 9, 0, 0);
        Event meeting = new Event(ActivityDateTime = start, DurationInMinutes = 30);
        insert meeting;
        Assert.areEqual(start.addMinutes(30), [SELECT EndDateTime FROM Event].EndDateTime);
        update new Event(Id = meeting.Id, EndDateTime = start.addHours(2));
        Assert.areEqual(120, [SELECT DurationInMinutes FROM Event].DurationInMinutes);
    }

    @IsTest
    static void optionsMayCutLongText() {
        Database.DMLOptions options = new Database.DMLOptions();
        options.allowFieldTruncation = true;
        options.duplicateRuleHeader.allowSave = true;
        Contact second = new Contact(LastName = 'y'.repeat(99));
        Assert.areEqual(StatusCode.STRING_TOO_LONG, refusal(second));
        second.setOptions(options);
        insert second;
        Database.insert(new Contact(LastName = 'y'.repeat(90)), options);
        Assert.areEqual(2, [SELECT COUNT() FROM Contact WHERE LastName = :'y'.repeat(80)]);
    }

    @IsTest
    static void childQueriesAndLocatorsAreCounted() {
        insert new Contact(LastName = 'Keel', AccountId = Database.insert(new Account(Name = 'Reef')).getId());
        Database.getQueryLocator('SELECT (SELECT Id FROM Contacts), (SELECT Id FROM Cases) FROM Account WHERE Id IN (SELECT AccountId FROM Contact)');
        Assert.areEqual('2 2 1', Limits.getAggregateQueries() + ' ' + Limits.getQueryRows() + ' ' + Limits.getQueryLocatorRows());
    }

    @IsTest
    static void customMetadataIsFreeUnlessLongTextIsSelected() {
        Assert.areEqual(0, [SELECT Rate__c FROM Tariff__mdt].size() * Limits.getQueries());
        Assert.areEqual(1, [SELECT Terms__c FROM Tariff__mdt].size() * Limits.getQueries());
    }

    @IsTest
    static void aTriggersRowHasItsEvents() {
        ApexTrigger found = [SELECT UsageBeforeUpdate, UsageAfterInsert FROM ApexTrigger WHERE Name = 'FleetTrigger'];
        Assert.areEqual('true false', found.UsageBeforeUpdate + ' ' + found.UsageAfterInsert);
    }

    @IsTest
    static void aUsernameIsStoredInLowerCase() {
        update new User(Id = UserInfo.getUserId(), Username = 'Keel@Example.com');
        Assert.areEqual('keel@example.com', [SELECT Username FROM User WHERE Id = :UserInfo.getUserId()].Username);
    }

    @IsTest
    static void someReferencesHoldTheirRecords() {
        Account parent = new Account(Name = 'Reef', Rating = 'hOT');
        insert parent;
        Case open = new Case(AccountId = parent.Id);
        insert open;
        Assert.areEqual(StatusCode.DELETE_FAILED, Database.delete(parent, false).getErrors()[0].getStatusCode());
        Assert.areEqual('Hot', [SELECT Rating FROM Account].Rating);
        delete open;
        delete parent;
    }

    @IsTest
    static void aFinalFieldCannotChange() {
        List<Contact> both = new List<Contact>{ new Contact(LastName = 'a'), new Contact(LastName = 'b') };
        insert both;
        Id member = Database.insert(new FeedItem(ParentId = both[0].Id, Body = 'ahoy')).getId();
        Assert.areEqual(StatusCode.INVALID_FIELD_FOR_INSERT_UPDATE, refusal(new FeedItem(Id = member, ParentId = both[1].Id)));
    }

    @IsTest
    static void aSumCountsEachRowAndRunAsCountsAsAStatement() {
        insert new List<Account>{ new Account(Name = 'a'), new Account(Name = 'b') };
        System.runAs(new User(Id = UserInfo.getUserId())) {
            Assert.areEqual(1, [SELECT COUNT(Id) FROM Account].size() * Limits.getQueryRows());
            Assert.areEqual(3, [SELECT SUM(AnnualRevenue) FROM Account].size() * Limits.getQueryRows());
        }
        Assert.areEqual(2, Limits.getDmlStatements());
    }

    @IsTest
    static void aCustomRecordWithNoNameIsNamedForItsId() {
        Id made = Database.insert(new Fleet__c()).getId();
        Assert.areEqual(made.to15(), [SELECT Name FROM Fleet__c].Name);
    }

    @IsTest
    static void todayIsInOnePeriodOfEachType() {
        Assert.areEqual(3, [SELECT COUNT() FROM Period WHERE StartDate <= TODAY AND EndDate >= TODAY]);
    }

    @IsTest
    static void aCalloutWaitsForPendingWorkToBeUndone() {
        Savepoint before = Database.setSavepoint();
        insert new Account(Name = 'Reef');
        for (String expected : new List<String>{ 'You have uncommitted work', 'Methods defined as TestMethod' }) {
            try {
                new Http().send(new HttpRequest());
                Assert.fail();
            } catch (Exception e) {
                Assert.isTrue(e.getMessage().startsWith(expected), e.getMessage());
            }
            if (expected.startsWith('You')) {
                Database.rollback(before);
                Database.releaseSavepoint(before);
            }
        }
    }
}
