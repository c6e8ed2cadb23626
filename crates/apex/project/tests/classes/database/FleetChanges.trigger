trigger FleetChanges on Fleet__ChangeEvent (after insert) {
    for (Fleet__ChangeEvent change : Trigger.new) {
        EventBus.ChangeEventHeader header = change.ChangeEventHeader;
        JobsTest.done.add(header.getChangeType() + ' ' + change.Name + ' ' + header.changedFields.contains('Name'));
    }
}
