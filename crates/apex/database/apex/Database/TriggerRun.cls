// One run of an event's triggers.
public class TriggerRun {
    // The innermost that is under way.
    static TriggerRun current;

    TriggerRun caller = current;
    Integer depth = (current?.depth ?? 0) + 1;
    TriggerOperation event;
    List<SObject> news;
    List<SObject> olds;
    Map<Id, SObject> oldsById;
    // The trigger that is running, and what it threw.
    String name;
    Exception failure;

    public TriggerRun(TriggerOperation event, List<SObject> news, List<SObject> olds) {
        this.event = event;
        this.news = news;
        this.olds = olds;
    }

    // Runs the object's triggers for the event, and gives each row the errors that they add or throw.
    public static void fire(SObjectType kind, TriggerOperation event, List<DmlRow> batch) {
        if (batch.isEmpty() || Store.triggers(kind, event).isEmpty()) {
            return;
        }
        DmlAction action = batch[0].action;
        Boolean isWritable = event == TriggerOperation.BEFORE_INSERT || event == TriggerOperation.BEFORE_UPDATE;
        Store org = Store.open();
        List<SObject> news = action == DmlAction.Delete ? null : Internal.newRecords(kind);
        List<SObject> olds = action == DmlAction.Delete || action == DmlAction.Update ? Internal.newRecords(kind) : null;
        for (DmlRow each : batch) {
            news?.add(org.forTrigger(each.staged, isWritable));
            olds?.add(org.forTrigger(each.old, false));
        }
        // A trigger may sort its lists.
        List<SObject> records = (news ?? olds).clone();
        String refusal = new TriggerRun(event, news, olds).run(Store.triggers(kind, event));
        for (Integer i = 0; i < batch.size(); i++) {
            batch[i].errors.addAll(records[i].getErrors());
            if (refusal != null) {
                batch[i].refuse(StatusCode.CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY, refusal);
            } else if (isWritable) {
                batch[i].staged = records[i];
            }
        }
    }

    // The before trigger that has this record, which nothing else may change meanwhile. Null if there is none.
    public static String holder(Id key) {
        for (TriggerRun each = current; each != null; each = each.caller) {
            Boolean isBefore = each.event == TriggerOperation.BEFORE_UPDATE || each.event == TriggerOperation.BEFORE_DELETE;
            if (isBefore && each.oldsById.containsKey(key)) {
                return each.name;
            }
        }
        return null;
    }

    // Gives the message of a failure, or null.
    public String run(List<Integer> triggers) {
        try {
            current = this;
            Trigger.enter(event, news, olds);
            oldsById = Trigger.oldMap;
            for (Integer function : triggers) {
                name = Store.ownerOf(function);
                if (depth > 16) {
                    return name + ': maximum trigger depth exceeded';
                }
                Internal.invoke(function, null);
            }
            return null;
        } catch (Exception e) {
            failure = e;
            List<String> words = event.name().toLowerCase().split('_');
            String cause = e.getTypeName() + ': ' + e.getMessage() + '\n\n' + e.getStackTraceString();
            return name + ': execution of ' + words[0].capitalize() + words[1].capitalize() + '\n\ncaused by: ' + cause;
        } finally {
            current = caller;
            Trigger.enter(caller?.event, caller?.news, caller?.olds);
        }
    }
}
