trigger FleetTrigger on Fleet__c (before update, after update) {
    String prefix = Trigger.isBefore ? 'before ' : 'after ';

    class Change {
        Decimal was, now;
    }

    String spell(Change made) {
        return prefix + made.was + '>' + made.now;
    }

    Change made = new Change();
    made.was = Trigger.old[0].Total__c;
    made.now = Trigger.new[0].Total__c;
    if (made.now > 1000) {
        Trigger.new[0].addError('too long a fleet');
    } else if (Trigger.new[0].Name == (Trigger.isBefore ? 'early' : 'again')) {
        update new Fleet__c(Id = Trigger.new[0].Id, Name = 'settled');
    }
    RollUpsTest.seen.add(spell(made));
}
