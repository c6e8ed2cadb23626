global class Http {
    global Http() {}

    global HttpResponse send(HttpRequest request) {
        return ((HttpCalloutMock) Test.beginCallout(HttpCalloutMock.class)).respond(request);
    }
}

global interface HttpCalloutMock {
    HttpResponse respond(HttpRequest request);
}

// What a request and a response have in common.
public abstract class HttpMessage {
    Map<String, String> headers = new Map<String, String>();
    Blob body = Blob.valueOf('');

    global String getHeader(String name) { return headers.get(name); }
    global void setHeader(String name, String value) { headers.put(name, value); }
    global String getBody() { return body.decoded(false); }
    global void setBody(String text) { body = Blob.valueOf(text); }
    global Blob getBodyAsBlob() { return body; }
    global void setBodyAsBlob(Blob bytes) { body = bytes; }

    global Dom.Document getBodyDocument() {
        Dom.Document document = new Dom.Document();
        document.load(getBody());
        return document;
    }
}

global class HttpRequest extends HttpMessage {
    String endpoint, method, certificateName;
    Boolean isCompressed = false;
    Integer timeout = 10000;

    global HttpRequest() {}

    global String getEndpoint() { return endpoint; }
    global void setEndpoint(String value) { endpoint = value; }
    global String getMethod() { return method; }
    global void setMethod(String value) { method = value; }
    global Boolean getCompressed() { return isCompressed; }
    global void setCompressed(Boolean value) { isCompressed = value; }
    global void setClientCertificateName(String value) { certificateName = value; }
    global void setBodyDocument(Dom.Document document) { setBody(document.toXmlString()); }

    global void setTimeout(Integer milliseconds) {
        if (milliseconds < 1 || milliseconds > 120000) {
            throw new CalloutException('Timeout must be between 1 and 120000');
        }
        timeout = milliseconds;
    }

    global override String toString() {
        return 'System.HttpRequest[Endpoint=' + endpoint + ', Method=' + method + ']';
    }
}

global class HttpResponse extends HttpMessage {
    String status;
    Integer statusCode = 0;

    global HttpResponse() {}

    global String getStatus() { return status; }
    global void setStatus(String value) { status = value; }
    global Integer getStatusCode() { return statusCode; }
    global void setStatusCode(Integer value) { statusCode = value; }
    global XmlStreamReader getXmlStreamReader() { return new XmlStreamReader(getBody()); }

    global List<String> getHeaderKeys() {
        List<String> names = new List<String>(headers.keySet());
        names.sort();
        return names;
    }

    global override String toString() {
        return 'System.HttpResponse[Status=' + status + ', StatusCode=' + statusCode + ']';
    }
}
