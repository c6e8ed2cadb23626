@IsTest
private class SchemaTest {
    @IsTest
    static void everyObjectCanBeDescribedAndQueried() {
        Integer queried = 0;
        for (SObjectType kind : Schema.getGlobalDescribe().values()) {
            DescribeSObjectResult described = kind.getDescribe();
            for (ChildRelationship child : described.getChildRelationships()) {
                Assert.isTrue(child.getField().getDescribe().getReferenceTo().contains(kind), kind + '.' + child.getRelationshipName());
            }
            if (described.isQueryable() && described.getName().endsWith('Status')) {
                queried += Database.countQuery('SELECT COUNT() FROM ' + kind + ' WHERE IsDefault = true');
            }
        }
        Assert.areEqual(3, queried);
    }

    @IsTest
    static void aStandardRecordMayLeadToACustomOne() {
        Voyage__c voyage = new Voyage__c(Name = 'Cape');
        insert voyage;
        insert new Task(Subject = 'Load', WhatId = voyage.Id);
        Assert.areEqual('Cape', [SELECT What.Name FROM Task].What.Name);
        Assert.areEqual('Load', [SELECT (SELECT Subject FROM Tasks) FROM Voyage__c].Tasks[0].Subject);
    }

    @IsTest
    static void sumsUpAWorkOrdersLines() {
        WorkOrder work = new WorkOrder(Tax = 1);
        insert work;
        insert new List<SObject>{ new WorkOrderLineItem(WorkOrderId = work.Id), new WorkOrderLineItem(WorkOrderId = work.Id, Quantity = 2, UnitPrice = 10, Discount = 25) };
        work = [SELECT Subtotal, TotalPrice, GrandTotal FROM WorkOrder];
        Assert.isTrue(work.Subtotal == 20 && work.TotalPrice == 15 && work.GrandTotal == 16, '' + work);
        Assert.areEqual(2, [SELECT LineItemCount FROM WorkOrder].LineItemCount);
        Assert.isTrue((Object) [SELECT LineItemCount FROM WorkOrder].LineItemCount instanceof Integer);
    }

    @IsTest
    static void readsSetsOfValues() {
        List<PicklistEntry> seasons = Voyage__c.Season__c.getDescribe().getPicklistValues();
        Assert.areEqual(2, seasons.size());
        Assert.areEqual('W Winter', seasons[1].getValue() + ' ' + seasons[1].getLabel());
        Assert.isFalse(Database.insert(new Voyage__c(Season__c = 'Old'), false).isSuccess());
        insert new List<SObject>{ new Voyage__c(), new Schema.Campaign(Name = 'Cowes') };
        Assert.areEqual('S', [SELECT Season__c FROM Voyage__c].Season__c);
        Assert.areEqual('Regatta', [SELECT Type FROM Campaign].Type);
    }

    @IsTest
    static void describesFields() {
        Assert.areEqual('When it sails', Voyage__c.Season__c.getDescribe().getInlineHelpText());
        Assert.areNotEqual('' + Account.Phone.getDescribe(), '' + Contact.Phone.getDescribe());
        Assert.isTrue(SObjectType.Account.isFeedEnabled() && !SObjectType.Leg__c.isFeedEnabled());
        Assert.areEqual(8, Voyage__c.Fare__c.getDescribe().getPrecision());
        Assert.areEqual('Start__c', Voyage__c.Start__Latitude__s.getDescribe().getCompoundFieldName());
        Assert.areEqual('BillingAddress', Account.BillingCity.getDescribe().getCompoundFieldName());
        Assert.isTrue(Account.Phone.getDescribe().isPermissionable() && !Account.Name.getDescribe().isPermissionable());
        Assert.isTrue(Task.Subject.getDescribe().isNameField() && !Case.Subject.getDescribe().isNameField());
        Assert.areEqual(0, Leg__c.Voyage__c.getDescribe().getRelationshipOrder());
        Assert.isFalse(SObjectType.Leg__c.fields.getMap().containsKey('OwnerId'));
        Assert.areEqual('Voyage__c', SObjectType.Voyage__History.getAssociateParentEntity());
        Assert.areEqual('Crew__c Manual', Schema.Voyage__Share.RowCause.crew__c + ' ' + Schema.AccountShare.RowCause.Manual);
        Assert.areEqual('RowCause', Voyage__Share.RowCause.getDescribe().getName());
    }

    @IsTest
    static void worksOutADefault() {
        Assert.areEqual('TODAY() + 2', Leg__c.Due__c.getDescribe().getDefaultValueFormula());
        Assert.areEqual(Date.today() + 2, Leg__c.SObjectType.newSObject(null, true).get('Due__c'));
    }

    @IsTest
    static void keepsFeatureParameters() {
        Assert.areEqual(4, FeatureManagement.checkPackageIntegerValue('Berths'));
        FeatureManagement.setPackageIntegerValue('Berths', 6);
        Assert.areEqual(6, FeatureManagement.checkPackageIntegerValue('berths'));
        try {
            FeatureManagement.checkPackageBooleanValue('Berths');
            Assert.fail();
        } catch (NoDataFoundException e) {
            Assert.isTrue(e.getMessage().contains('Berths'));
        }
    }

    @IsTest
    static void hasOneCurrency() {
        Assert.isNull(Type.forName('CurrencyType'));
        try {
            Database.query('SELECT Id FROM DatedConversionRate');
            Assert.fail();
        } catch (QueryException e) {
            Assert.areEqual('sObject type \'DatedConversionRate\' is not supported.', e.getMessage());
        }
    }

    @IsTest
    static void namesAFieldSet() {
        FieldSet ticket = SObjectType.Voyage__c.fieldSets.Ticket;
        Assert.areEqual('What is printed', ticket.getDescription());
        List<FieldSetMember> members = ticket.getFields();
        Assert.isTrue(members[0].getRequired() && !members[0].getDbRequired() && !members[1].getRequired());
        Assert.areEqual('Fare__c', members[0].getFieldPath());
        Assert.areEqual(Account.Phone, members[1].getSObjectField());
    }

    @IsTest
    static void listsObjectsAndFieldsAsRecords() {
        EntityDefinition voyage = [
            SELECT PluralLabel, KeyPrefix, (SELECT DataType FROM Fields WHERE DeveloperName IN ('Fare', 'Client') ORDER BY Label)
            FROM EntityDefinition
            WHERE QualifiedApiName = 'Voyage__c'
        ];
        Assert.areEqual('Voyages', voyage.PluralLabel);
        Assert.areEqual(SObjectType.Voyage__c.getKeyPrefix(), voyage.KeyPrefix);
        Assert.areEqual('Lookup(Account) Currency(6, 2)', voyage.Fields[0].DataType + ' ' + voyage.Fields[1].DataType);
    }

    @IsTest
    static void listsCodeAndFlowsAsRecords() {
        ApexClass own = [SELECT Body, ApiVersion, LengthWithoutComments FROM ApexClass WHERE Name = 'Lighthouse'];
        Assert.isTrue(own.Body.startsWith('// It shines.'));
        Assert.areEqual(59, own.ApiVersion);
        Assert.areEqual(own.Body.remove('// It shines.').remove('/* far */').length(), own.LengthWithoutComments);
        Assert.areEqual('BoatTrigger', [SELECT Name FROM ApexTrigger WHERE TableEnumOrId = 'Boat__c'].Name);
        FlowDefinitionView flow = [SELECT ActiveVersionId, TriggerObjectOrEvent.PluralLabel FROM FlowDefinitionView WHERE ApiName = 'Greet'];
        Assert.areEqual('Campaigns', flow.TriggerObjectOrEvent.PluralLabel);
        Assert.areEqual(61, [SELECT ApiVersionRuntime FROM FlowVersionView WHERE DurableId = :flow.ActiveVersionId].ApiVersionRuntime);
    }

    @IsTest
    static void usesTheProjectsCachePartition() {
        Assert.areEqual('local.' + [SELECT DeveloperName FROM PlatformCachePartition].DeveloperName, Cache.Org.getName());
        Assert.areEqual(0, Cache.Org.getCapacity());
        Cache.Org.put('depths', 'x'.repeat(1 << 18));
        Assert.areEqual(25, Cache.Org.getPartition('charts').getCapacity());
    }
}
