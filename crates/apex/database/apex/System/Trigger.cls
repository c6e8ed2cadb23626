// Outside a trigger every flag is false and the rest is null.
global class Trigger {
    global static Boolean isExecuting = false;
    global static Boolean isBefore = false;
    global static Boolean isAfter = false;
    global static Boolean isInsert = false;
    global static Boolean isUpdate = false;
    global static Boolean isDelete = false;
    global static Boolean isUndelete = false;
    global static TriggerOperation operationType;
    global static List<SObject> new;
    global static List<SObject> old;
    global static Map<Id, SObject> newMap;
    global static Map<Id, SObject> oldMap;
    global static Integer size;

    // With no event, it leaves the last trigger.
    public static void enter(TriggerOperation event, List<SObject> news, List<SObject> olds) {
        String name = event?.name() ?? '';
        operationType = event;
        isExecuting = event != null;
        isBefore = name.startsWith('BEFORE');
        isAfter = name.startsWith('AFTER');
        isInsert = name.endsWith('INSERT');
        isUpdate = name.endsWith('UPDATE');
        isDelete = name.endsWith('_DELETE');
        isUndelete = name.endsWith('UNDELETE');
        Trigger.new = news;
        old = olds;
        newMap = isBefore && isInsert ? null : byId(news);
        oldMap = byId(olds);
        size = (news ?? olds)?.size();
    }

    static Map<Id, SObject> byId(List<SObject> records) {
        Map<Id, SObject> made = records == null ? null : (Map<Id, SObject>) Type.forName('Map<Id,Schema.' + records.getSObjectType() + '>').newInstance();
        made?.putAll(records);
        return made;
    }
}

global enum TriggerOperation {
    BEFORE_INSERT, AFTER_INSERT, BEFORE_UPDATE, AFTER_UPDATE, BEFORE_DELETE, AFTER_DELETE, AFTER_UNDELETE
}
