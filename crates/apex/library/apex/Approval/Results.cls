// Approval processes do not run, but a test can make their results from JSON.
global class LockResult extends Database.Result {}

global class UnlockResult extends Database.Result {}

global class ProcessResult {
    List<Id> actorIds, newWorkitemIds;
    String entityId, instanceId, instanceStatus;
    List<Database.Error> errors;
    Boolean success;

    global List<Id> getActorIds() { return actorIds; }
    global String getEntityId() { return entityId; }
    global List<Database.Error> getErrors() { return errors; }
    global String getInstanceId() { return instanceId; }
    global String getInstanceStatus() { return instanceStatus; }
    global List<Id> getNewWorkitemIds() { return newWorkitemIds; }
    global Boolean isSuccess() { return success; }
}
