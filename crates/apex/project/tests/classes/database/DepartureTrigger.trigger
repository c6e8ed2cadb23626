trigger DepartureTrigger on Departure__e (after insert) {
    JobsTest.done.add('departures ' + Trigger.size);
}
