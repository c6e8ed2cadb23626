global class SObjectType {
    global SObject newSObject(Id recordId) {
        SObject made = newSObject();
        if (recordId != null && recordId.getSObjectType() != this) {
            throw new TypeException('Invalid id value for this SObject type: ' + recordId);
        }
        made.Id = recordId;
        return made;
    }

    global SObject newSObject(Id recordTypeId, Boolean loadDefaults) {
        SObject made = loadDefaults ? withDefaults() : newSObject();
        if (loadDefaults && String.valueOf(this).endsWith('__e')) {
            Internal.setAnyField(made, 'EventUuid', UUID.randomUUID().toString());
        }
        SObject staged;
        for (String field : loadDefaults ? fieldsWithDefaultFormulas() : new List<String>()) {
            if (!made.isSet(field)) {
                staged = staged ?? Database.Store.open().stage(newSObject(), null);
                Internal.setAnyField(made, field, staged.get(field));
            }
        }
        if (recordTypeId != null) {
            made.put('RecordTypeId', recordTypeId);
        }
        return made;
    }
}
