global enum XmlNodeType { ELEMENT, TEXT, COMMENT }

global class Document {
    XmlNode root;

    global Document() {}

    global XmlNode getRootElement() {
        return root;
    }

    global XmlNode createRootElement(String name, String namespace, String prefix) {
        if (root != null) {
            throw new XmlException('Root element already created');
        }
        root = XmlNode.element(null, name, namespace, prefix);
        return root;
    }

    global void load(String text) {
        XmlNode open;
        for (XmlEvent event : XmlEvent.read(text)) {
            if (event.tag == XmlTag.START_ELEMENT) {
                XmlNode made = new XmlNode(event, open);
                root = open == null ? made : root;
                open = made;
            } else if (event.tag == XmlTag.END_ELEMENT) {
                open = open.parent;
            } else if (event.tag == XmlTag.CHARACTERS) {
                new XmlNode(event, open);
            }
        }
    }

    global String toXmlString() {
        return '<?xml version="1.0" encoding="UTF-8"?>' + (root?.xml() ?? '');
    }
}
