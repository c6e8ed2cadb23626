global class XmlStreamWriter {
    List<String> pieces = new List<String>();
    // The names of the elements that are not yet ended, innermost last.
    List<String> open = new List<String>();
    // What will end the tag that can still take attributes.
    String tagEnd = '';

    global XmlStreamWriter() {}

    global String getXmlString() { return String.join(pieces, ''); }
    global void writeCharacters(String text) { append(XmlEvent.escaped(text)); }
    global void writeCData(String text) { append('<![CDATA[' + text + ']]>'); }
    global void writeComment(String text) { append('<!--' + text + '-->'); }
    global void writeProcessingInstruction(String target, String data) { append('<?' + target + ' ' + data + '?>'); }
    global void writeNamespace(String prefix, String namespace) { addToTag(XmlEvent.declaration(prefix, namespace)); }
    global void writeDefaultNamespace(String namespace) { writeNamespace(null, namespace); }

    // It holds nothing to release.
    global void close() {}

    global void writeStartDocument(String encoding, String version) {
        String declared = encoding == null ? '' : XmlEvent.assignment('encoding', encoding);
        append('<?xml' + XmlEvent.assignment('version', version ?? '1.0') + declared + '?>');
    }

    global void writeEndDocument() {
        append('');
        while (!open.isEmpty()) {
            writeEndElement();
        }
    }

    global void writeStartElement(String prefix, String name, String namespace) {
        append('<' + qualified(prefix, name));
        open.add(qualified(prefix, name));
        tagEnd = '>';
    }

    global void writeEmptyElement(String prefix, String name, String namespace) {
        append('<' + qualified(prefix, name));
        tagEnd = '/>';
    }

    global void writeEndElement() {
        if (open.isEmpty()) {
            throw new XmlException('No element was found to write');
        }
        append('</' + open.remove(open.size() - 1) + '>');
    }

    global void writeAttribute(String prefix, String namespace, String name, String value) {
        addToTag(XmlEvent.assignment(qualified(prefix, name), value));
    }

    static String qualified(String prefix, String name) {
        return String.isEmpty(prefix) ? name : prefix + ':' + name;
    }

    void addToTag(String text) {
        if (tagEnd == '') {
            throw new XmlException('Attribute not associated with any element');
        }
        pieces.add(text);
    }

    void append(String text) {
        pieces.add(tagEnd + text);
        tagEnd = '';
    }
}
