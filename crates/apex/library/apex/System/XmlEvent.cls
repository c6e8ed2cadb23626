// A tag, an attribute, a text or a comment.
public class XmlEvent {
    XmlTag tag;
    // The local name of what has one.
    String text;
    String namespace;
    // An attribute's value, or a processing instruction's data.
    String value;
    List<XmlEvent> attributes = new List<XmlEvent>();
    // Namespaces, by prefix. The default's is empty.
    Map<String, String> declared = new Map<String, String>();

    XmlEvent(XmlTag tag, String text, String namespace) {
        this.tag = tag;
        this.text = text;
        this.namespace = namespace;
    }

    static List<XmlEvent> read(String xml) {
        List<XmlEvent> events = new List<XmlEvent>();
        List<String> parts = parse(xml);
        for (Integer i = 0; i < parts.size(); i += 4) {
            XmlEvent event = new XmlEvent(XmlTag.valueOf(parts[i]), parts[i + 1], parts[i + 2]);
            event.value = parts[i + 3];
            switch on event.tag {
                when ATTRIBUTE { events[events.size() - 1].attributes.add(event); }
                when NAMESPACE { events[events.size() - 1].declared.put(event.text, event.namespace); }
                when else { events.add(event); }
            }
        }
        return events;
    }

    Boolean isNamed(String name, String wanted) {
        return text.equals(name) && (namespace ?? '').equals(wanted ?? '');
    }

    XmlEvent attribute(String name, String wanted) {
        for (XmlEvent each : attributes) {
            if (each.isNamed(name, wanted)) {
                return each;
            }
        }
        return null;
    }

    String prefixFor(String wanted) {
        Integer index = declared.values().indexOf(wanted);
        if (index < 0) {
            return wanted == 'http://www.w3.org/XML/1998/namespace' ? 'xml' : null;
        }
        return new List<String>(declared.keySet())[index];
    }

    static String escaped(String text) {
        return text.replace('&', '&amp;').replace('<', '&lt;').replace('>', '&gt;');
    }

    static String assignment(String name, String value) {
        return ' ' + name + '="' + escaped(value).replace('"', '&quot;') + '"';
    }

    static String declaration(String prefix, String namespace) {
        return assignment(String.isEmpty(prefix) ? 'xmlns' : 'xmlns:' + prefix, namespace);
    }
}
