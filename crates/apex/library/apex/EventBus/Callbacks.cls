global interface EventPublishSuccessCallback {
    void onSuccess(SuccessResult result);
}

global interface EventPublishFailureCallback {
    void onFailure(FailureResult result);
}

global interface SuccessResult {
    List<String> getEventUuids();
}

global interface FailureResult {
    List<String> getEventUuids();
}
