// A callout mock whose responses have static resources as their bodies.
public abstract class ResourceMock implements HttpCalloutMock {
    HttpResponse model = new HttpResponse();

    global void setHeader(String name, String value) { model.setHeader(name, value); }
    global void setStatus(String value) { model.setStatus(value); }
    global void setStatusCode(Integer value) { model.setStatusCode(value); }

    public abstract String resourceFor(String endpoint);

    global HttpResponse respond(HttpRequest request) {
        String name = resourceFor(request.getEndpoint());
        if (name == null) {
            throw new CalloutException('Mock response has no static resource for ' + request.getEndpoint());
        }
        HttpResponse response = model.clone();
        response.setBodyAsBlob(StaticResources.body(name));
        return response;
    }
}

global class StaticResourceCalloutMock extends ResourceMock {
    String name;

    global StaticResourceCalloutMock() {}

    global void setStaticResource(String name) { this.name = name; }
    public override String resourceFor(String endpoint) { return name; }
}

global class MultiStaticResourceCalloutMock extends ResourceMock {
    Map<String, String> names = new Map<String, String>();

    global MultiStaticResourceCalloutMock() {}

    global void setStaticResource(String endpoint, String name) { names.put(endpoint, name); }
    public override String resourceFor(String endpoint) { return names.get(endpoint); }
}
