// One run of an event's triggers.
public class Firing {
    // The innermost that is under way.
    static Firing current;

    Firing caller = current;
    Integer depth = (current?.depth ?? 0) + 1;
    TriggerOperation event;
    List<SObject> news;
    List<SObject> olds;
    Map<Id, SObject> oldsById;
    // The trigger that is running, and what it threw.
    String name;
    Exception failure;

    public Firing(TriggerOperation event, List<SObject> news, List<SObject> olds) {
        this.event = event;
        this.news = news;
        this.olds = olds;
    }

    public static void fire(SObjectType kind, String timing, List<Saving.Row> batch) {
        String action = batch.isEmpty() ? null : batch[0].action;
        TriggerOperation event = action == null ? null : TriggerOperation.valueOf(timing + '_' + action);
        if (event == null || Store.triggers(kind, event).isEmpty()) {
            return;
        }
        Store org = Store.open();
        List<SObject> news = action == 'Delete' ? null : Internal.newRecords(kind);
        List<SObject> olds = action == 'Delete' || action == 'Update' ? Internal.newRecords(kind) : null;
        for (Saving.Row each : batch) {
            news?.add(org.forTrigger(each.staged, timing === 'Before'));
            olds?.add(org.forTrigger(each.old, false));
        }
        // A trigger may sort its lists.
        List<SObject> records = (news ?? olds).clone();
        String refusal = new Firing(event, news, olds).run(Store.triggers(kind, event));
        for (Integer i = 0; i < batch.size(); i++) {
            batch[i].errors.addAll(records[i].getErrors());
            if (refusal != null) {
                Saving.refuse(batch[i], StatusCode.CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY, refusal);
            } else if (timing === 'Before' && news != null) {
                batch[i].staged = records[i];
            }
        }
    }

    // The before trigger that has this record, which nothing else may change meanwhile. Null if there is none.
    public static String holder(Id key) {
        for (Firing each = current; each != null; each = each.caller) {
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
