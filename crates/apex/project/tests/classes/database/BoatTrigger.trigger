trigger BoatTrigger on Boat__c (before insert, after insert, before update, after delete) {
    SavingTest.events.add(Trigger.operationType + ' ' + Trigger.size);
    for (Boat__c boat : Trigger.new ?? Trigger.old) {
        if (boat.Name == 'refused') {
            boat.Name.addError('no');
        } else if (boat.Name == 'late' && Trigger.isAfter) {
            boat.Name = 'too late';
        } else if (boat.Name == 'endless' && Trigger.isAfter) {
            insert new Boat__c(Name = 'endless', Fleet__c = boat.Fleet__c);
        } else if (Trigger.isBefore && Trigger.isInsert) {
            boat.Id = boat.Fleet__c;
            boat.Length__c = boat.Length__c ?? 1;
        } else if (Trigger.isUpdate && Trigger.oldMap.get(boat.Id).Name == 'fixed') {
            boat.Name = 'fixed';
        }
    }
}
