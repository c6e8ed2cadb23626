global interface Queueable {
    void execute(QueueableContext context);
}

global interface QueueableContext {
    Id getJobId();
}

global interface Schedulable {
    void execute(SchedulableContext context);
}

global interface SchedulableContext {
    Id getTriggerId();
}

global interface Finalizer {
    void execute(FinalizerContext context);
}

global interface FinalizerContext {
    Id getAsyncApexJobId();
    String getRequestId();
    ParentJobResult getResult();
    Exception getException();
}

global enum ParentJobResult { SUCCESS, UNHANDLED_EXCEPTION }

// Tests make these from JSON.
global class QueueableContextImpl implements QueueableContext {
    Id jobId;

    global Id getJobId() { return jobId; }
}

global class SchedulableContextImpl implements SchedulableContext {
    Id triggerId;

    global Id getTriggerId() { return triggerId; }
}

global class FinalizerContextImpl implements FinalizerContext {
    Id asyncApexJobId;
    String requestId;
    ParentJobResult result;
    transient Exception failure;

    global Id getAsyncApexJobId() { return asyncApexJobId; }
    global String getRequestId() { return requestId; }
    global ParentJobResult getResult() { return result; }
    global Exception getException() { return failure; }
}
