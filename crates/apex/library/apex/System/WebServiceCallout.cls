global class WebServiceCallout {
    // The details are the endpoint, the action, and the names that the mock is given, in its order.
    global static void invoke(Object stub, Object request, Map<String, Object> response, List<String> details) {
        ((WebServiceMock) Test.beginCallout(WebServiceMock.class)).doInvoke(
            stub, request, response, details[0], details[1], details[3], details[4], details[5], details[6]
        );
    }
}

global interface WebServiceMock {
    void doInvoke(
        Object stub,
        Object request,
        Map<String, Object> response,
        String endpoint,
        String soapAction,
        String requestName,
        String responseNamespace,
        String responseName,
        String responseType
    );
}
