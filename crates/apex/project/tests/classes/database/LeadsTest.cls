@IsTest
public class LeadsTest {
    public static List<String> seen = new List<String>();

    static Lead lead(String name) {
        Lead made = new Lead(LastName = name, Company = 'Reef', City = 'Hull');
        insert made;
        return made;
    }

    static Database.LeadConvert conversion(String name) {
        Database.LeadConvert wanted = new Database.LeadConvert();
        wanted.setLeadId(lead(name).Id);
        wanted.setConvertedStatus([SELECT MasterLabel FROM LeadStatus WHERE IsConverted = true LIMIT 1].MasterLabel);
        return wanted;
    }

    @IsTest
    static void aMergeDeletesThenMovesThenUpdates() {
        Lead master = lead('Keel'), duplicate = lead('Twin');
        insert new Task(WhoId = duplicate.Id);
        master.Title = 'Captain';
        merge master duplicate;
        Assert.areEqual('(BEFORE_DELETE Twin false, AFTER_DELETE Twin true, BEFORE_UPDATE Keel false, AFTER_UPDATE Keel false)', '' + seen);
        Assert.areEqual(master.Id, [SELECT WhoId FROM Task].WhoId);
        Assert.areEqual('Captain', [SELECT Title FROM Lead].Title);
        Assert.areEqual(master.Id, [SELECT MasterRecordId FROM Lead WHERE IsDeleted = true ALL ROWS].MasterRecordId);
    }

    @IsTest
    static void aMergeHasAResultForEachDuplicate() {
        List<Account> all = new List<Account>{ new Account(Name = 'a'), new Account(Name = 'b'), new Account(Name = 'c') };
        insert all;
        Id child = Database.insert(new Contact(LastName = 'Keel', AccountId = all[2].Id)).getId();
        List<Database.MergeResult> results = Database.merge(all[0], new List<Id>{ all[1].Id, all[2].Id });
        Assert.areEqual(all[0].Id, results[0].getId());
        Assert.areEqual(new List<Id>{ all[1].Id }, results[0].getMergedRecordIds());
        Assert.areEqual(new List<Id>{ child }, results[1].getUpdatedRelatedIds());
        Assert.areEqual(StatusCode.ENTITY_IS_DELETED, Database.merge(all[0], all[1], false).getErrors()[0].getStatusCode());
        Assert.isFalse(Database.merge(all[0], all[0], false).isSuccess());
    }

    @IsTest
    static void aRefusedMergeChangesNothing() {
        Lead master = lead('Stubborn'), duplicate = lead('Twin');
        try {
            merge master duplicate.Id;
            Assert.fail();
        } catch (DmlException e) {
            Assert.isTrue(e.getMessage().startsWith('Merge failed. First exception on row 0'), e.getMessage());
        }
        Assert.areEqual(2, [SELECT COUNT() FROM Lead WHERE MasterRecordId = null]);
    }

    @IsTest
    static void aLeadBecomesThreeRecords() {
        Database.LeadConvert wanted = conversion('Keel');
        insert new Task(WhoId = wanted.getLeadId());
        Database.LeadConvertResult result = Database.convertLead(wanted);
        Lead done = [SELECT ConvertedAccount.BillingCity, ConvertedContact.LastName, ConvertedContact.AccountId, ConvertedOpportunity.Name FROM Lead];
        Assert.areEqual('Hull Keel Reef-', done.ConvertedAccount.BillingCity + ' ' + done.ConvertedContact.LastName + ' ' + done.ConvertedOpportunity.Name);
        Assert.areEqual(result.getAccountId(), done.ConvertedContact.AccountId);
        Assert.areEqual(1, [SELECT COUNT() FROM Task WHERE WhoId = :result.getContactId() AND WhatId = :result.getOpportunityId() AND AccountId = :result.getAccountId()]);
        Assert.areEqual('(BEFORE_UPDATE Keel true, AFTER_UPDATE Keel true)', '' + seen);
        Assert.areEqual(StatusCode.CANNOT_UPDATE_CONVERTED_LEAD, Database.update(new Lead(Id = done.Id), false).getErrors()[0].getStatusCode());
    }

    @IsTest
    static void conversionsMayFailOneByOne() {
        List<Database.LeadConvert> all = new List<Database.LeadConvert>{ conversion('Stubborn'), conversion('Keel'), conversion('Mast') };
        all[1].setAccountId(Database.insert(new Account(Name = 'Old')).getId());
        all[1].setDoNotCreateOpportunity(true);
        all[2].setConvertedStatus('Sunk');
        List<Database.LeadConvertResult> results = Database.convertLead(all, false);
        Assert.areEqual('stays', results[0].getErrors()[0].getMessage());
        Assert.areEqual(StatusCode.INVALID_STATUS, results[2].getErrors()[0].getStatusCode());
        Assert.areEqual(1, [SELECT COUNT() FROM Contact]);
        Assert.areEqual(1, [SELECT COUNT() FROM Account WHERE Name = 'Old' AND BillingCity = 'Hull']);
        Assert.areEqual(0, [SELECT COUNT() FROM Opportunity]);
    }
}
