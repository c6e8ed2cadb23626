global abstract class SObject {
    global SObject clone() {
        return clone(false, false, false);
    }

    global SObject clone(Boolean preserveId) {
        return clone(preserveId, false, false);
    }

    global SObject clone(Boolean preserveId, Boolean isDeepClone) {
        return clone(preserveId, isDeepClone, false);
    }

    global SObject clone(Boolean preserveId, Boolean isDeepClone, Boolean preserveReadonlyTimestamps) {
        SObject made = copy(preserveId, isDeepClone, preserveReadonlyTimestamps);
        RecordNotes.of(made).source = this;
        return made;
    }

    global SObject clone(Boolean preserveId, Boolean isDeepClone, Boolean preserveReadonlyTimestamps, Boolean preserveAutonumber) {
        return clone(preserveId, isDeepClone, preserveReadonlyTimestamps);
    }

    global List<SObject> getSObjects(SObjectField reference) {
        for (ChildRelationship child : getSObjectType().getDescribe().getChildRelationships()) {
            if (child.field == reference) {
                return getSObjects(child.relationshipName);
            }
        }
        throw new SObjectException('Invalid aggregate relationship ' + reference + ' for ' + getSObjectType());
    }

    global Database.DMLOptions getOptions() {
        return RecordNotes.find(this)?.options;
    }

    global void setOptions(Database.DMLOptions options) {
        RecordNotes.of(this).options = options;
    }

    global void recalculateFormulas() {
        Formula.recalculate(this);
    }

    global Boolean isClone() {
        return RecordNotes.find(this)?.source != null;
    }

    global Id getCloneSourceId() {
        return RecordNotes.find(this)?.source?.Id;
    }

    global void addError(String message) {
        addError((String) null, message);
    }

    global void addError(String message, Boolean escapes) {
        addError(message);
    }

    global void addError(Exception cause) {
        addError(cause.getMessage());
    }

    global void addError(Exception cause, Boolean escapes) {
        addError(cause.getMessage());
    }

    global void addError(SObjectField field, String message) {
        addError(field.getDescribe().getName(), message);
    }

    global void addError(SObjectField field, String message, Boolean escapes) {
        addError(field, message);
    }

    global void addError(String field, String message) {
        List<String> fields = field == null ? new List<String>() : new List<String>{ field };
        RecordNotes.of(this).errors.add(new Database.Error(StatusCode.FIELD_CUSTOM_VALIDATION_EXCEPTION, message, fields));
    }

    global void addError(String field, String message, Boolean escapes) {
        addError(field, message);
    }

    global Boolean hasErrors() {
        return !getErrors().isEmpty();
    }

    global List<Database.Error> getErrors() {
        return RecordNotes.find(this)?.errors.clone() ?? new List<Database.Error>();
    }
}
