global class RestContext {
    global static RestRequest request;
    global static RestResponse response;
}

global class RestRequest {
    global Map<String, String> headers { get; private set; }
    global Map<String, String> params { get; private set; }
    global String httpMethod, remoteAddress, requestURI, resourcePath;
    global Blob requestBody;

    global RestRequest() {
        headers = new Map<String, String>();
        params = new Map<String, String>();
    }

    global void addHeader(String name, String value) { headers.put(name, value); }
    global void addParameter(String name, String value) { params.put(name, value); }
}

global class RestResponse {
    global Map<String, String> headers { get; private set; }
    global Blob responseBody;
    global Integer statusCode;

    global RestResponse() {
        headers = new Map<String, String>();
    }

    global void addHeader(String name, String value) { headers.put(name, value); }
}
