// Events wait for Test.stopTest, for TestBroker.deliver, or for the end of a script.
global class EventBus {
    // Those that no rollback takes back. The store has the others.
    static List<SObject> waiting = new List<SObject>();
    static List<EventBus.Delivery> retries = new List<EventBus.Delivery>();
    static List<Receipt> receipts = new List<Receipt>();
    static Integer lastReplayId = 0;

    class Receipt implements EventBus.SuccessResult, EventBus.FailureResult {
        Object callback;
        List<String> uuids = new List<String>();

        global List<String> getEventUuids() {
            return uuids;
        }
    }

    global static Database.SaveResult publish(SObject event) {
        return publish(new List<SObject>{ event })[0];
    }

    global static Database.SaveResult publish(SObject event, Object callback) {
        return publish(new List<SObject>{ event }, callback)[0];
    }

    global static List<Database.SaveResult> publish(List<SObject> events) {
        return publish(events, null);
    }

    global static List<Database.SaveResult> publish(List<SObject> events, Object callback) {
        count(events);
        List<Database.SaveResult> results = new List<Database.SaveResult>();
        Database.Store org = Database.Store.open();
        Receipt sent = new Receipt();
        for (SObject event : events) {
            Database.SaveResult result = new Database.SaveResult();
            SObject staged = org.stageAll(event, null);
            Database.Error failure = org.validate(staged);
            result.success = failure == null;
            if (result.success) {
                staged = stamped(staged);
                result.id = staged.Id;
                sent.uuids.add((String) Internal.getIfSet(staged, 'EventUuid'));
                result.errors.add(new Database.Error(StatusCode.OPERATION_ENQUEUED, sent.uuids[sent.uuids.size() - 1], new List<String>()));
                (Database.Store.waitsForCommit(event.getSObjectType()) ? org.uncommitted : waiting).add(staged);
            } else {
                result.errors.add(failure);
            }
            results.add(result);
        }
        if (callback != null) {
            sent.callback = Internal.serialized(callback);
            receipts.add(sent);
        }
        return results;
    }

    global static String getOperationId(Object result) {
        List<Database.Error> errors = ((Database.SaveResult) result).getErrors();
        return !errors.isEmpty() && errors[0].statusCode == StatusCode.OPERATION_ENQUEUED ? errors[0].message : null;
    }

    static void count(List<SObject> events) {
        if (events.isEmpty()) {
            return;
        } else if (Database.Store.waitsForCommit(events[0].getSObjectType())) {
            Database.Store.countDml(events.size());
        } else {
            Limits.check(++Limits.publishImmediateDml, Limits.getLimitPublishImmediateDML(), 'publish immediate DML statements');
        }
    }

    // As a subscriber gets it. Events are not kept, so the write is only for the Id and the times.
    static SObject stamped(SObject staged) {
        Database.Store org = Database.Store.open();
        Internal.setAnyField(staged, 'Id', null);
        Internal.setAnyField(staged, 'ReplayId', String.valueOf(++lastReplayId));
        Internal.setAnyField(staged, 'EventUuid', Internal.getIfSet(staged, 'EventUuid') ?? UUID.randomUUID().toString());
        Integer mark = org.log.size();
        SObject saved = Internal.getIfSet(staged, 'ChangeEventHeader') == null ? org.save(staged, Internal.databaseTime(org.now)) : numbered(staged);
        org.rollBack(mark);
        return org.forTrigger(saved, false);
    }

    // A change event has only the fields that it was given.
    static SObject numbered(SObject change) {
        Internal.setAnyField(change, 'Id', '1CE' + String.valueOf(lastReplayId).leftPad(12, '0') + 'GAA');
        return change;
    }

    // In a test, each call is one more try for the subscribers that have asked for it.
    public static void deliverAll() {
        do {
            List<EventBus.Delivery> due = retries;
            retries = new List<EventBus.Delivery>();
            for (EventBus.Delivery each : due) {
                each.run();
            }
            for (List<SObject> events = take(); !events.isEmpty(); events = take()) {
                EventBus.Delivery.send(events);
            }
            answer(true);
        } while (!retries.isEmpty() && !Test.isRunningTest());
    }

    static List<SObject> take() {
        List<SObject> events = waiting;
        waiting = new List<SObject>();
        events.addAll(Database.Store.shared.uncommitted);
        Database.Store.shared.uncommitted.clear();
        return events;
    }

    static void answer(Boolean isPublished) {
        while (!receipts.isEmpty()) {
            Receipt next = receipts.remove(0);
            if (isPublished && next.callback instanceof EventBus.EventPublishSuccessCallback) {
                ((EventBus.EventPublishSuccessCallback) next.callback).onSuccess(next);
            } else if (!isPublished && next.callback instanceof EventBus.EventPublishFailureCallback) {
                ((EventBus.EventPublishFailureCallback) next.callback).onFailure(next);
            }
        }
    }

    global class TestBroker {
        global void deliver() {
            deliverAll();
        }

        global void fail() {
            take();
            answer(false);
        }
    }
}
