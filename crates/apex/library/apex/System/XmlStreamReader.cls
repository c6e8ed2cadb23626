global enum XmlTag {
    ATTRIBUTE, CDATA, CHARACTERS, COMMENT, DTD, END_DOCUMENT, END_ELEMENT, ENTITY_DECLARATION, ENTITY_REFERENCE,
    NAMESPACE, NOTATION_DECLARATION, PROCESSING_INSTRUCTION, SPACE, START_DOCUMENT, START_ELEMENT
}

global class XmlStreamReader {
    String source;
    // Null until the first is asked for, which is when a mistake in the text is thrown.
    List<XmlEvent> events;
    Integer taken = 0;
    XmlEvent current = new XmlEvent(XmlTag.START_DOCUMENT, null, null);
    // The elements round the current event, innermost last.
    List<XmlEvent> open = new List<XmlEvent>();

    global XmlStreamReader(String source) {
        this.source = source;
    }

    global Boolean hasNext() {
        return current.tag != XmlTag.END_DOCUMENT;
    }

    // Gives the number that Java's XMLStreamConstants has for the event.
    global Integer next() {
        if (!hasNext()) {
            throw new XmlException('END_DOCUMENT reached: no more elements on the stream.');
        }
        events = events ?? XmlEvent.read(source);
        if (isEndElement()) {
            open.remove(open.size() - 1);
        }
        current = taken < events.size() ? events[taken++] : new XmlEvent(XmlTag.END_DOCUMENT, null, null);
        switch on current.tag {
            when START_ELEMENT {
                open.add(current);
                return 1;
            }
            when END_ELEMENT { return 2; }
            when PROCESSING_INSTRUCTION { return 3; }
            when CHARACTERS { return 4; }
            when COMMENT { return 5; }
            when else { return 8; }
        }
    }

    global Integer nextTag() {
        Integer code = next();
        while (!hasName()) {
            if (isCharacters() && !isWhitespace()) {
                throw new XmlException('found: CHARACTERS, expected START_ELEMENT or END_ELEMENT');
            }
            code = next();
        }
        return code;
    }

    global XmlTag getEventType() { return current.tag; }
    global Boolean isStartElement() { return current.tag == XmlTag.START_ELEMENT; }
    global Boolean isEndElement() { return current.tag == XmlTag.END_ELEMENT; }
    global Boolean isCharacters() { return current.tag == XmlTag.CHARACTERS; }
    global Boolean isWhitespace() { return isCharacters() && current.text.isWhitespace(); }
    global Boolean hasName() { return isStartElement() || isEndElement(); }
    global Boolean hasText() { return isCharacters() || current.tag == XmlTag.COMMENT; }
    global String getLocalName() { return hasName() ? current.text : null; }
    global String getNamespace() { return current.namespace; }
    global String getPrefix() { return hasName() ? prefixFor(current.namespace) : null; }
    global String getPITarget() { return current.tag == XmlTag.PROCESSING_INSTRUCTION ? current.text : null; }
    global String getPIData() { return current.value; }
    global Integer getAttributeCount() { return current.attributes.size(); }
    global String getAttributeLocalName(Integer index) { return current.attributes[index].text; }
    global String getAttributeNamespace(Integer index) { return current.attributes[index].namespace; }
    global String getAttributePrefix(Integer index) { return prefixFor(getAttributeNamespace(index)); }
    global String getAttributeValueAt(Integer index) { return current.attributes[index].value; }
    global Integer getNamespaceCount() { return current.declared.size(); }
    global String getNamespacePrefix(Integer index) { return new List<String>(current.declared.keySet())[index]; }
    global String getNamespaceURIAt(Integer index) { return current.declared.values()[index]; }

    // Neighbouring texts always come as one, which the platform may also do unasked.
    global void setCoalescing(Boolean joinsTexts) {}

    global void setNamespaceAware(Boolean isAware) {
        if (!isAware) {
            Internal.unsupported('XmlStreamReader.setNamespaceAware(false)');
        }
    }

    global String getText() {
        if (!hasText()) {
            throw new XmlException('Illegal State: Current state ' + current.tag + ' has no text');
        }
        return current.text;
    }

    // A null namespace matches any.
    global String getAttributeValue(String namespace, String name) {
        for (XmlEvent each : current.attributes) {
            if (each.isNamed(name, namespace ?? each.namespace)) {
                return each.value;
            }
        }
        return null;
    }

    global String getNamespaceURI(String prefix) {
        String found;
        for (XmlEvent element : open) {
            found = element.declared.get(prefix) ?? found;
        }
        return found;
    }

    String prefixFor(String namespace) {
        String found = '';
        for (XmlEvent element : open) {
            found = element.prefixFor(namespace) ?? found;
        }
        return found;
    }
}
