// After Test.enableChangeDataCapture, each saved row also publishes its object's change event.
public class ChangeCapture {
    public static Boolean isEnabled = false;
    static Integer sequence = 0;

    public static void publish(SObjectType kind, List<Database.DmlRow> saved) {
        String name = String.valueOf(kind);
        SObjectType eventKind = Schema.typeNamed((name.endsWith('__c') ? name.removeEnd('c') : name) + 'ChangeEvent');
        for (Database.DmlRow each : eventKind == null ? new List<Database.DmlRow>() : saved) {
            ChangeEventHeader header = new ChangeEventHeader();
            header.entityName = name;
            header.changeType = each.action == Database.DmlAction.Insert ? 'CREATE' : each.action.name().toUpperCase();
            header.recordIds = new List<String>{ each.staged.Id };
            header.commitUser = UserInfo.getUserId();
            header.commitTimestamp = System.currentTimeMillis();
            header.transactionKey = Request.getCurrent().getRequestId();
            header.sequenceNumber = ++sequence;
            SObject event = eventKind.newSObject();
            if (each.action != Database.DmlAction.Delete) {
                fill(event, header, each.staged, each.action == Database.DmlAction.Update ? each.old : null);
            }
            Internal.setAnyField(event, 'ChangeEventHeader', header);
            Database.Store.shared.uncommitted.add(System.EventBus.stamped(event));
        }
    }

    // An update's event has only the fields that changed.
    static void fill(SObject event, ChangeEventHeader header, SObject row, SObject old) {
        for (SObjectField field : event.getSObjectType().getDescribe().fields.getMap().values()) {
            String name = field.getDescribe().getName();
            Object value = Internal.getIfSet(row, name);
            if (name != 'Id' && (!Internal.equal(value, Internal.getIfSet(old, name)) || name == 'LastModifiedDate')) {
                Internal.setAnyField(event, name, value);
                if (old != null) {
                    header.changedFields.add(name);
                }
                if (value == null) {
                    header.nulledFields.add(name);
                }
            }
        }
    }
}
