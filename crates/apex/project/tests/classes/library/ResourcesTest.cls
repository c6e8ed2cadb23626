@IsTest
private class ResourcesTest {
    @IsTest
    static void answersACalloutFromAResource() {
        StaticResourceCalloutMock mock = new StaticResourceCalloutMock();
        mock.setStaticResource('Tide');
        mock.setStatusCode(200);
        Test.setMock(HttpCalloutMock.class, mock);
        HttpResponse response = new Http().send(new HttpRequest());
        Assert.areEqual('200 {"height":3}', response.getStatusCode() + ' ' + response.getBody());
        Assert.areEqual(0, Limits.getQueries());
        Assert.areEqual(12, [SELECT BodyLength FROM StaticResource WHERE Name = 'Tide'].BodyLength);
    }

    @IsTest
    static void loadsLinkedRows() {
        List<Account> ports = Test.loadData(Account.SObjectType, 'Ports');
        Test.loadData(Contact.SObjectType, 'Pilots');
        Assert.areEqual('Reef, North 12', ports[0].Name + ' ' + ports[0].NumberOfEmployees);
        Contact pilot = [SELECT Account.Name, Birthdate FROM Contact];
        Assert.areEqual('Bay 1990', pilot.Account.Name + ' ' + pilot.Birthdate.year());
        try {
            Test.loadData(Account.SObjectType, 'Gone');
            Assert.fail();
        } catch (NullPointerException e) {
            Assert.areEqual('Static Resource not found: Gone', e.getMessage());
        }
    }

    @IsTest
    static void refusesACalloutAfterDml() {
        insert new Account(Name = 'Reef');
        try {
            new Http().send(new HttpRequest());
            Assert.fail();
        } catch (CalloutException e) {
            Assert.isTrue(e.getMessage().startsWith('You have uncommitted work pending'), e.getMessage());
        }
    }
}
