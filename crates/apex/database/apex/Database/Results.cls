public abstract class Result {
    Id id;
    Boolean success;
    List<Error> errors = new List<Error>();

    // One result for one record, and a list of them for a list.
    public static Object of(List<DmlRow> rows, Object records, Type kind) {
        List<Object> results = (List<Object>) Type.forName('List<' + kind.getName() + '>').newInstance();
        for (DmlRow saved : rows) {
            Result made = (Result) kind.blank();
            made.take(saved);
            results.add(made);
        }
        return records instanceof List<Object> ? (Object) results : results[0];
    }

    public virtual void take(DmlRow saved) {
        success = saved.errors.isEmpty();
        id = saved.key;
        errors = saved.errors;
    }

    global Id getId() {
        return id;
    }

    global Boolean isSuccess() {
        return success;
    }

    global List<Error> getErrors() {
        return errors ?? new List<Error>();
    }
}

global class SaveResult extends Result {}

global class DeleteResult extends Result {}

global class UndeleteResult extends Result {}

global class EmptyRecycleBinResult extends Result {}

global class MergeResult extends Result {
    List<Id> mergedRecordIds;
    List<Id> updatedRelatedIds;

    global List<Id> getMergedRecordIds() {
        return mergedRecordIds;
    }

    global List<Id> getUpdatedRelatedIds() {
        return updatedRelatedIds;
    }
}

global class UpsertResult extends Result {
    Boolean created;

    public override void take(DmlRow saved) {
        super.take(saved);
        created = success && saved.action == DmlAction.Insert;
    }

    global Boolean isCreated() {
        return created;
    }
}
