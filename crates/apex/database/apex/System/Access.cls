global class AccessLevel {
    global static final AccessLevel USER_MODE = new AccessLevel(true);
    global static final AccessLevel SYSTEM_MODE = new AccessLevel(false);

    Boolean isUser;
    Id extraSet;

    AccessLevel(Boolean isUser) {
        this.isUser = isUser;
    }

    global AccessLevel withPermissionSetId(String permissionSet) {
        AccessLevel widened = new AccessLevel(isUser);
        widened.extraSet = permissionSet;
        return widened;
    }
}

global enum AccessType { CREATABLE, READABLE, UPDATABLE, UPSERTABLE }

global class Security {
    global static SObjectAccessDecision stripInaccessible(AccessType access, List<SObject> records) {
        return stripInaccessible(access, records, true, null);
    }

    global static SObjectAccessDecision stripInaccessible(AccessType access, List<SObject> records, Boolean checksObject) {
        return stripInaccessible(access, records, checksObject, null);
    }

    global static SObjectAccessDecision stripInaccessible(AccessType access, List<SObject> records, Boolean checksObject, Id extraSet) {
        if (access == null) {
            Internal.nullPointer();
        }
        Database.Store org = access == AccessType.READABLE && RunAs.users.isEmpty() ? null : Database.Store.open();
        SObjectAccessDecision decision = new SObjectAccessDecision();
        decision.records = records.clone();
        for (Integer i = 0; i < records.size(); i++) {
            if (records[i] instanceof AggregateResult) {
                throw new SObjectException('AggregateResult SObject types are not supported');
            }
            decision.records[i] = records[i].copy(true, true, true);
            List<String> removed = org?.strip(decision.records[i], access, checksObject, extraSet);
            if (removed?.isEmpty() == false) {
                decision.modifiedIndexes.add(i);
                Guard.groupByObject(removed, decision.removedFields);
            }
        }
        return decision;
    }
}

global class SObjectAccessDecision {
    List<SObject> records;
    Map<String, Set<String>> removedFields = new Map<String, Set<String>>();
    Set<Integer> modifiedIndexes = new Set<Integer>();

    global List<SObject> getRecords() {
        return records;
    }

    global Map<String, Set<String>> getRemovedFields() {
        return removedFields;
    }

    global Set<Integer> getModifiedIndexes() {
        return modifiedIndexes;
    }
}
