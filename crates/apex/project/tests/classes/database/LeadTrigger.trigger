trigger LeadTrigger on Lead (before delete, after delete, before update, after update) {
    for (Lead each : Trigger.new ?? Trigger.old) {
        LeadsTest.seen.add(Trigger.operationType + ' ' + each.LastName + ' ' + (each.MasterRecordId != null || each.IsConverted));
        if (each.LastName == 'Stubborn') {
            each.addError('stays');
        }
    }
}
