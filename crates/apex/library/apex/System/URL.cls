// It keeps each part as it was written, and so cannot rest on a parser that tidies them.
global class URL {
    String protocol, authority, path, query, ref;

    global URL(String text) {
        this((URL) null, text);
    }

    global URL(String protocol, String host, String file) {
        this(protocol, host, -1, file);
    }

    global URL(String protocol, String host, Integer port, String file) {
        this(protocol + '://' + host + (port == -1 ? '' : ':' + port));
        split(file);
    }

    global URL(URL context, String text) {
        String rest = text.trim();
        if (Pattern.matches('(?s)[a-zA-Z][a-zA-Z0-9+.-]*:.*', rest)) {
            protocol = rest.substringBefore(':').toLowerCase();
            rest = rest.substringAfter(':');
            context = null;
        } else if (context == null) {
            throw new StringException('no protocol: ' + text);
        } else {
            protocol = context.protocol;
        }
        if (!new Set<String>{ 'http', 'https', 'ftp', 'file', 'jar', 'mailto' }.contains(protocol)) {
            throw new StringException('unknown protocol: ' + protocol);
        }
        if (rest.startsWith('//')) {
            authority = rest.substring(2).split('[/?#]', 2)[0];
            split(rest.substring(2 + authority.length()));
        } else {
            split(rest);
            resolveAgainst(context);
        }
    }

    void split(String file) {
        ref = file.contains('#') ? file.substringAfter('#') : null;
        file = file.substringBefore('#');
        query = file.contains('?') ? file.substringAfter('?') : null;
        path = file.substringBefore('?');
    }

    void resolveAgainst(URL context) {
        authority = context?.authority;
        if (context == null || path.startsWith('/')) {
            return;
        }
        if (path == '' && query == null) {
            path = context.path;
            query = context.query;
            return;
        }
        path = (context.path.substringBeforeLast('/') + '/' + path).replaceAll('(?<=/)\\.(/|$)', '');
        for (String longer; longer != path; path = path.replaceFirst('/(?!\\.\\./)[^/]+/\\.\\.(/|$)', '/')) {
            longer = path;
        }
    }

    global static URL getOrgDomainUrl() { return new URL('https://example.my.salesforce.com'); }
    global static URL getSalesforceBaseUrl() { return getOrgDomainUrl(); }
    global static URL getCurrentRequestUrl() { return getOrgDomainUrl(); }

    global String getProtocol() { return protocol; }
    global String getAuthority() { return authority; }
    global String getUserInfo() { return authority?.contains('@') == true ? authority.substringBeforeLast('@') : null; }
    global String getHost() { return (authority ?? '').replaceAll('^.*@|:\\d*$', ''); }
    global String getPath() { return path; }
    global String getQuery() { return query; }
    global String getRef() { return ref; }
    global String getFile() { return query == null ? path : path + '?' + query; }

    global Integer getPort() {
        String digits = authority?.substringAfterLast(':');
        return digits?.isNumeric() == true ? Integer.valueOf(digits) : -1;
    }

    global Integer getDefaultPort() {
        return new Map<String, Integer>{ 'http' => 80, 'https' => 443, 'ftp' => 21 }.get(protocol) ?? -1;
    }

    global Boolean sameFile(URL other) {
        return toExternalForm().substringBefore('#').equals(other.toExternalForm().substringBefore('#'));
    }

    global String toExternalForm() {
        return protocol + ':' + (authority == null ? '' : '//' + authority) + getFile() + (ref == null ? '' : '#' + ref);
    }

    global override String toString() {
        return 'Url:[delegate=' + toExternalForm() + ']';
    }
}
