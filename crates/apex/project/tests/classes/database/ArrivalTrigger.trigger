trigger ArrivalTrigger on Arrival__e (after insert) {
    JobsTest.done.add('event ' + Trigger.new[0].Boat__c);
    if (Trigger.new[0].Boat__c == 'slow') {
        insert new Account(Name = 'try ' + EventBus.TriggerContext.currentContext().retries);
        if (EventBus.TriggerContext.currentContext().retries == 0) {
            throw new EventBus.RetryableException('later');
        }
    }
}
