@IsTest
private class PermissionsTest {
    static String letters(DescribeSObjectResult kind) {
        return (kind.isCreateable() ? 'C' : '') + (kind.isAccessible() ? 'R' : '') + (kind.isUpdateable() ? 'E' : '') + (kind.isDeletable() ? 'D' : '');
    }

    static String letters(SObjectField token) {
        DescribeFieldResult field = token.getDescribe();
        return (field.isCreateable() ? 'C' : '') + (field.isAccessible() ? 'R' : '') + (field.isUpdateable() ? 'E' : '');
    }

    static String refusalOf(String query) {
        try {
            Database.query(query);
            return null;
        } catch (QueryException e) {
            return e.getMessage() + ' ' + e.getInaccessibleFields();
        }
    }

    @IsTest
    static void profilesGiveObjectsAndStandardFields() {
        Assert.areEqual('CRED CR', letters(SObjectType.Voyage__c) + ' ' + letters(Leg__c.Voyage__c));
        System.runAs(People.hire('Standard User')) {
            Assert.areEqual('CRED CRE R ', String.join(new List<String>{
                letters(SObjectType.Account), letters(SObjectType.Case), letters(SObjectType.Product2), letters(SObjectType.Voyage__c)
            }, ' '));
            Assert.areEqual('CRE R ', letters(Account.Phone) + ' ' + letters(Account.CreatedDate) + ' ' + letters(Account.Tradestyle));
            Assert.areEqual('R R', letters(SObjectType.PermissionSet) + ' ' + letters(SObjectType.Switch__c));
        }
        System.runAs(People.hire('Shore: Clerk')) {
            Assert.areEqual('RE RE ', letters(SObjectType.Account) + ' ' + letters(Account.Phone) + ' ' + letters(Account.Fax));
        }
        System.runAs(People.hire('System Administrator')) {
            Assert.areEqual('CRE', letters(Voyage__c.Season__c));
        }
    }

    @IsTest
    static void aPermissionSetGivesFieldsOneByOne() {
        Assert.isFalse(FeatureManagement.checkPermission('Steer'));
        Assert.isFalse(Database.insert(new Voyage__c(Name = 'Rocks'), false).isSuccess());
        System.runAs(People.sailor()) {
            insert new Voyage__c(Name = 'Rocks');
            Assert.areEqual('CRED', letters(SObjectType.Voyage__c));
            Assert.areEqual('CRE', letters(Voyage__c.Name));
            Assert.areEqual('R', letters(Voyage__c.Fare__c));
            Assert.areEqual('CRE', letters(Voyage__c.Start__Latitude__s));
            Assert.areEqual('', letters(Voyage__c.Season__c) + letters(Account.Name) + letters(SObjectType.ApexClass));
            Assert.isTrue(FeatureManagement.checkPermission('steer') && !FeatureManagement.checkPermission('Row'));
            Assert.areEqual(1, [SELECT COUNT() FROM PermissionSetAssignment WHERE AssigneeId = :UserInfo.getUserId() AND PermissionSet.IsOwnedByProfile = true]);
        }
    }

    @IsTest
    static void insertedPermissionsApplyAtOnce() {
        User hand = People.hire('Minimum Access - Salesforce');
        System.runAs(hand) {
            PermissionSet made = new PermissionSet(Name = 'Post', Label = 'Post');
            insert made;
            insert new ObjectPermissions(ParentId = made.Id, SobjectType = 'Account', PermissionsRead = true);
            insert new FieldPermissions(ParentId = made.Id, SobjectType = 'Account', Field = 'Account.BillingAddress', PermissionsRead = true);
            Assert.areEqual('', letters(Account.BillingCity));
            Assert.areEqual(0, Database.query('SELECT BillingCity FROM Account', AccessLevel.USER_MODE.withPermissionSetId(made.Id)).size());
            Savepoint before = Database.setSavepoint();
            insert new PermissionSetAssignment(AssigneeId = hand.Id, PermissionSetId = made.Id);
            Assert.areEqual('R', letters(Account.BillingCity) + letters(Account.ShippingCity));
            Database.rollback(before);
            Assert.areEqual('', letters(Account.BillingCity));
        }
    }

    @IsTest
    static void aGroupMutesWhatItsSetsGive() {
        User hand = People.hire('Minimum Access - Salesforce');
        Id cadet = [SELECT Id FROM PermissionSetGroup WHERE DeveloperName = 'Cadet'].Id;
        Test.calculatePermissionSetGroup(cadet);
        insert new PermissionSetAssignment(AssigneeId = hand.Id, PermissionSetGroupId = cadet);
        System.runAs(hand) {
            Assert.areEqual('CRE CRED', letters(SObjectType.Voyage__c) + ' ' + letters(SObjectType.Leg__c));
        }
    }

    @IsTest
    static void aQueryIsCheckedAsItsModeSays() {
        System.runAs(People.sailor()) {
            Assert.isNull(refusalOf('SELECT Season__c, Client__r.Name FROM Voyage__c'));
            Assert.isNull(refusalOf('SELECT Fare__c, (SELECT Name FROM Legs__r) FROM Voyage__c WITH USER_MODE'));
            Assert.areEqual('sObject type \'Account\' is not supported. {Account={Id}}', refusalOf('SELECT COUNT() FROM Account WITH USER_MODE'));
            String filtered = 'SELECT Name FROM Voyage__c WHERE Season__c = \'S\' WITH ';
            Assert.areEqual('No such column \'Season__c\' on entity \'Voyage__c\'. {Voyage__c={Season__c}}', refusalOf(filtered + 'USER_MODE'));
            Assert.isNull(refusalOf(filtered + 'SECURITY_ENFORCED'));
            Assert.isTrue(refusalOf('SELECT Client__r.Id FROM Voyage__c WITH SECURITY_ENFORCED').startsWith('Insufficient permissions'));
            try {
                Database.countQuery('SELECT COUNT() FROM Lead', AccessLevel.USER_MODE);
                Assert.fail();
            } catch (QueryException e) {
                Assert.isTrue(e.getInaccessibleFields().containsKey('Lead'));
            }
        }
    }

    @IsTest
    static void userModeChecksWhatAChangeSets() {
        System.runAs(People.sailor()) {
            Voyage__c voyage = new Voyage__c(Name = 'Cape', Fare__c = 5);
            Assert.areEqual(new List<String>{ 'Fare__c' }, Database.insert(voyage, false, AccessLevel.USER_MODE).getErrors()[0].getFields());
            try {
                insert as user voyage;
                Assert.fail();
            } catch (DmlException e) {
                Assert.isTrue(e.getMessage().startsWith('Operation failed due to fields being inaccessible on Sobject Voyage__c'));
                Assert.areEqual(new List<String>{ 'Fare__c' }, e.getDmlFieldNames(0));
            }
            insert voyage;
            voyage = [SELECT Name, Fare__c FROM Voyage__c];
            voyage.Name = 'Horn';
            update as user voyage;
            try {
                insert as user new Account(Name = 'Lloyd');
                Assert.fail();
            } catch (SecurityException e) {
                Assert.areEqual('Access to entity \'Account\' denied', e.getMessage());
            }
        }
        Assert.areEqual('Horn', [SELECT Name FROM Voyage__c].Name);
    }

    @IsTest
    static void stripsACopy() {
        Account client = new Account(Name = 'Lloyd');
        insert client;
        insert new Voyage__c(Name = 'Cape', Fare__c = 5, Client__c = client.Id);
        List<Voyage__c> found = [SELECT Name, Fare__c, Season__c, Client__r.Name FROM Voyage__c];
        System.runAs(People.sailor()) {
            SObjectAccessDecision read = Security.stripInaccessible(AccessType.READABLE, found);
            Assert.areEqual(new Set<String>{ 'Season__c', 'Client__c', 'Client__r' }, read.getRemovedFields().get('Voyage__c'));
            Assert.areEqual(new Set<String>{ 'Id', 'Name', 'Fare__c' }, ((List<Voyage__c>) read.getRecords())[0].getPopulatedFieldsAsMap().keySet());
            Assert.areEqual('S', found[0].Season__c);
            List<SObject> fresh = new List<SObject>{ new Voyage__c(Name = 'Horn'), new Voyage__c(Fare__c = 1) };
            Assert.areEqual(new Set<Integer>{ 1 }, Security.stripInaccessible(AccessType.CREATABLE, fresh).getModifiedIndexes());
            Assert.isFalse(Security.stripInaccessible(AccessType.READABLE, new List<Account>{ client }, false).getRecords()[0].isSet('Name'));
            try {
                Security.stripInaccessible(AccessType.UPDATABLE, new List<Account>{ client });
                Assert.fail();
            } catch (NoAccessException e) {
                Assert.areEqual('No access to entity: Account', e.getMessage());
            }
        }
    }

    @IsTest
    static void connectApiIsRefusedWithoutAllData() {
        try {
            ConnectApi.ChatterUsers.getFollowings(null, UserInfo.getUserId());
            Assert.fail();
        } catch (UnsupportedOperationException e) {
            Assert.isTrue(e.getMessage().contains('SeeAllData'));
        }
    }
}
