global interface Batchable<T> {
    Iterable<T> start(BatchableContext context);
    void execute(BatchableContext context, List<T> scope);
    void finish(BatchableContext context);
}

global interface BatchableContext {
    Id getJobId();
    Id getChildJobId();
}

global class BatchableContextImpl implements BatchableContext {
    Id jobId, childJobId;

    global Id getJobId() { return jobId; }
    global Id getChildJobId() { return childJobId; }
}

global interface Stateful {}

global interface AllowsCallouts {}

global interface RaisesPlatformEvents {}
