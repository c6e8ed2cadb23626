global class Request {
    // What is running. Asynchronous work changes it while it lasts.
    public static Quiddity quiddity = Internal.isTest() ? System.Quiddity.RUNTEST_SYNC : System.Quiddity.ANONYMOUS;
    static String requestId;

    global static Request getCurrent() {
        return new Request();
    }

    global Quiddity getQuiddity() {
        return quiddity;
    }

    global String getRequestId() {
        requestId = requestId ?? EncodingUtil.convertToHex(Crypto.generateAesKey(128)).left(22);
        return requestId;
    }

    static Boolean isAsync() {
        return System.isBatch() || System.isFuture() || System.isQueueable() || quiddity == System.Quiddity.TRANSACTION_FINALIZER_QUEUEABLE;
    }
}

global enum Quiddity {
    ANONYMOUS, AURA, BATCH_ACS, BATCH_APEX, BATCH_CHUNK_PARALLEL, BATCH_CHUNK_SERIAL, BULK_API, COMMERCE_INTEGRATION,
    DISCOVERABLE_LOGIN, EXTERNAL_SERVICE_CALLBACK, FUNCTION_CALLBACK, FUTURE, INBOUND_EMAIL_SERVICE, INVOCABLE_ACTION,
    IOT, PLATFORM_EVENT_PUBLISH_CALLBACK, POST_INSTALL_SCRIPT, QUEUEABLE, QUICK_ACTION, REMOTE_ACTION, REST,
    RUN_INTEGRATION_TESTS, RUNTEST_ASYNC, RUNTEST_DEPLOY, RUNTEST_SYNC, SCHEDULED, SOAP, SYNCHRONOUS,
    TRANSACTION_FINALIZER_QUEUEABLE, UNDEFINED, VF
}
