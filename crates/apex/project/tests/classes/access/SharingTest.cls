@IsTest
private class SharingTest {
    virtual with sharing class Careful {
        public Integer count() { return [SELECT COUNT() FROM Voyage__c]; }
        public Integer ask(Obliging other) { return other.count(); }
    }

    class Heir extends Careful {
        public Integer own() { return [SELECT COUNT() FROM Voyage__c]; }
    }

    without sharing class Bold {
        public Integer count() { return [SELECT COUNT() FROM Voyage__c]; }
        public Integer asUser() { return [SELECT COUNT() FROM Voyage__c WITH USER_MODE]; }
        public Integer ask(Obliging other) { return other.count(); }
        public Integer ask(Heir other) { return other.own(); }
        public Boolean change(Id voyage) { return Database.update(new Voyage__c(Id = voyage), false).isSuccess(); }
    }

    inherited sharing class Obliging {
        public Integer count() { return Database.countQuery('SELECT COUNT() FROM Voyage__c'); }
    }

    class Counting implements Queueable {
        public void execute(QueueableContext context) {
            insert new Task(Subject = String.valueOf([SELECT COUNT() FROM Voyage__c]));
        }
    }

    static Voyage__c voyageOf(Id owner) {
        Voyage__c voyage = new Voyage__c(Name = 'Cape', OwnerId = owner);
        insert voyage;
        return voyage;
    }

    static String most(User who, Id record) {
        return [SELECT RecordId, MaxAccessLevel FROM UserRecordAccess WHERE UserId = :who.Id AND RecordId = :record].MaxAccessLevel;
    }

    @IsTest
    static void aClassSaysWhetherItShares() {
        Voyage__c voyage = voyageOf(UserInfo.getUserId());
        System.runAs(People.sailor()) {
            Assert.areEqual(0, [SELECT COUNT() FROM Voyage__c]);
            Assert.areEqual(0, new Careful().count() + new Careful().ask(new Obliging()) + new Bold().ask(new Heir()) + new Bold().asUser());
            Assert.areEqual(2, new Bold().count() + new Bold().ask(new Obliging()));
            Assert.isTrue(new Bold().change(voyage.Id));
            Test.startTest();
            System.enqueueJob(new Counting());
            Test.stopTest();
        }
        Assert.areEqual('1', [SELECT Subject FROM Task].Subject);
    }

    @IsTest
    static void aShareOpensARecordAndItsDetails() {
        User hand = People.sailor();
        Voyage__c voyage = voyageOf(UserInfo.getUserId());
        insert new Leg__c(Voyage__c = voyage.Id);
        Assert.areEqual('None', most(hand, voyage.Id));
        Voyage__Share share = new Voyage__Share(ParentId = voyage.Id, UserOrGroupId = hand.Id, AccessLevel = 'Read');
        insert share;
        System.runAs(hand) {
            Assert.areEqual(1, [SELECT COUNT() FROM Leg__c]);
            Assert.areEqual(StatusCode.INSUFFICIENT_ACCESS_OR_READONLY, Database.update(voyage, false).getErrors()[0].getStatusCode());
            Database.SaveResult leg = Database.insert(new Leg__c(Voyage__c = voyage.Id), false);
            Assert.areEqual(StatusCode.INSUFFICIENT_ACCESS_ON_CROSS_REFERENCE_ENTITY, leg.getErrors()[0].getStatusCode());
        }
        share.AccessLevel = 'Edit';
        update share;
        Assert.areEqual('Edit', most(hand, voyage.Id));
        System.runAs(hand) {
            update voyage;
            delete [SELECT Id FROM Leg__c];
            Assert.isFalse(Database.delete(voyage, false).isSuccess());
        }
        delete share;
        Assert.areEqual('None', most(hand, voyage.Id));
    }

    @IsTest
    static void ownersBossesAndQueuesHaveAll() {
        User captain = People.sailor(), bosun = People.sailor(), peer = People.sailor();
        Map<String, Id> roles = new Map<String, Id>();
        for (UserRole role : [SELECT Name FROM UserRole]) {
            roles.put(role.Name, role.Id);
        }
        Id queue = [SELECT Id FROM Group WHERE Type = 'Queue' AND Name = 'Harbour'].Id;
        System.runAs(People.administrator()) {
            update new List<User>{
                new User(Id = captain.Id, UserRoleId = roles.get('Captain')),
                new User(Id = bosun.Id, UserRoleId = roles.get('Bosun')),
                new User(Id = peer.Id, UserRoleId = roles.get('Bosun'))
            };
            insert new GroupMember(GroupId = queue, UserOrGroupId = peer.Id);
        }
        Id owned = voyageOf(bosun.Id).Id, waiting = voyageOf(queue).Id;
        Assert.areEqual('All All None', most(captain, owned) + ' ' + most(bosun, owned) + ' ' + most(peer, owned));
        Assert.areEqual('All None All', most(captain, waiting) + ' ' + most(bosun, waiting) + ' ' + most(peer, waiting));
        Assert.areEqual('Read', most(People.hire('Read Only', new List<String>{ 'Lookout' }), owned));
    }

    static Long seed = 7;

    static Integer below(Integer bound) {
        seed = Math.mod(seed * 48271, 2147483647L);
        return Math.mod(seed, (Long) bound).intValue();
    }

    // Each user has a role of their own, under that of an earlier user or under none.
    @IsTest
    static void randomHierarchiesAndSharesAgreeWithAPlainWalk() {
        List<User> users = new List<User>();
        List<Integer> bosses = new List<Integer>();
        List<List<Integer>> holders = new List<List<Integer>>();
        System.runAs(People.administrator()) {
            for (Integer i = 0; i < 8; i++) {
                bosses.add(below(i + 1) - 1);
                UserRole role = new UserRole(Name = 'Rank' + i, ParentRoleId = bosses[i] < 0 ? null : users[bosses[i]].UserRoleId);
                insert role;
                users.add(new User(Id = People.sailor().Id, UserRoleId = role.Id));
            }
            update users;
            for (Integer i = 0; i < 12; i++) {
                holders.add(new List<Integer>{ below(8), below(8) });
                Voyage__c voyage = new Voyage__c(Name = '' + i, OwnerId = users[holders[i][0]].Id);
                insert voyage;
                insert new Voyage__Share(ParentId = voyage.Id, UserOrGroupId = users[holders[i][1]].Id, AccessLevel = 'Read');
            }
        }
        Integer pairs = 0;
        for (Integer viewer = 0; viewer < users.size(); viewer++) {
            Set<String> expected = new Set<String>(), seen = new Set<String>();
            for (Integer i = 0; i < holders.size(); i++) {
                for (Integer holder : holders[i]) {
                    for (Integer rank = holder; rank >= 0; rank = bosses[rank]) {
                        if (rank == viewer) {
                            expected.add('' + i);
                        }
                    }
                }
            }
            System.runAs(users[viewer]) {
                for (Voyage__c voyage : [SELECT Name FROM Voyage__c]) {
                    seen.add(voyage.Name);
                }
            }
            Assert.areEqual(expected, seen);
            pairs += seen.size();
        }
        Assert.isTrue(24 < pairs && pairs < 96, 'the hierarchy opens some records and not all: ' + pairs);
    }

    @IsTest
    static void aPublicRecordIsDeletedOnlyByItsOwner() {
        Account client = new Account(Name = 'Lloyd');
        insert client;
        insert new List<Contact>{ new Contact(LastName = 'Known', AccountId = client.Id), new Contact(LastName = 'Private') };
        insert new List<Task>{ new Task(Subject = 'Known', WhatId = client.Id), new Task(Subject = 'Private') };
        System.runAs(People.hire('Standard User')) {
            Assert.areEqual('Known', [SELECT Subject FROM Task].Subject);
            update client;
            Assert.isFalse(Database.delete(client, false).isSuccess());
            Assert.areEqual('Known', [SELECT LastName FROM Contact].LastName);
        }
    }

    @IsTest
    static void aRefusedMergeSaysWhyOnce() {
        List<Account> both = new List<Account>{ new Account(Name = 'Reef'), new Account(Name = 'Cove') };
        insert both;
        System.runAs(People.hire('Standard User')) {
            Assert.areEqual(1, Database.merge(both[0], both[1], false).getErrors().size());
        }
    }
}
