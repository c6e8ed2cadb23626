// Some events of one object, on their way to one trigger.
public class Delivery {
    static final Integer MOST_EVENTS = 2000, MOST_RETRIES = 9;

    Integer subscriber;
    List<SObject> events;
    TriggerContext context = new TriggerContext();

    public static void send(List<SObject> all) {
        Map<SObjectType, List<SObject>> byObject = new Map<SObjectType, List<SObject>>();
        for (SObject event : all) {
            SObjectType kind = event.getSObjectType();
            byObject.put(kind, byObject.get(kind) ?? Internal.newRecords(kind));
            byObject.get(kind).add(event);
        }
        for (SObjectType kind : byObject.keySet()) {
            Database.SavePipeline.warnOfAutomations(kind);
            for (Integer subscriber : Database.Store.triggers(kind, TriggerOperation.AFTER_INSERT)) {
                for (Object some : Internal.split(byObject.get(kind), MOST_EVENTS)) {
                    Delivery made = new Delivery();
                    made.subscriber = subscriber;
                    made.events = (List<SObject>) some;
                    made.run();
                }
            }
        }
    }

    // As on the platform, a subscriber's failure does not reach the publisher, and only a retry undoes its work.
    public void run() {
        Transaction own = new Transaction(Test.isRunningTest() ? Request.quiddity : Quiddity.SYNCHRONOUS, UserInfo.getUserId());
        Database.TriggerRun triggerRun = new Database.TriggerRun(TriggerOperation.AFTER_INSERT, events.clone(), null);
        TriggerContext.current = context;
        context.checkpoint = null;
        String refusal = triggerRun.run(new List<Integer>{ subscriber });
        TriggerContext.current = new TriggerContext();
        own.close();
        if (triggerRun.failure instanceof RetryableException && context.retries < MOST_RETRIES) {
            own.start.rollBack();
            context.retries++;
            context.lastError = triggerRun.failure.getMessage();
            System.EventBus.retries.add(this);
            return;
        } else if (refusal != null) {
            Internal.print(refusal);
        }
        if (context.checkpoint != null) {
            resumeAfter(Integer.valueOf(context.checkpoint));
        }
    }

    void resumeAfter(Integer replayId) {
        List<SObject> rest = Internal.newRecords(events.getSObjectType());
        for (SObject event : events) {
            if (Integer.valueOf(event.get('ReplayId')) > replayId) {
                rest.add(event);
            }
        }
        if (!rest.isEmpty() && rest.size() < events.size()) {
            events = rest;
            System.EventBus.retries.add(this);
        }
    }
}

global class TriggerContext {
    static TriggerContext current = new TriggerContext();

    global Integer retries = 0;
    global String lastError;
    String checkpoint;

    global static TriggerContext currentContext() {
        return current;
    }

    global String getResumeCheckpoint() {
        return checkpoint;
    }

    global void setResumeCheckpoint(String replayId) {
        checkpoint = replayId;
    }
}

global class RetryableException extends Exception {}
