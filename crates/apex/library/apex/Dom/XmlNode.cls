global class XmlNode {
    XmlEvent content;
    XmlNode parent;
    List<XmlNode> children = new List<XmlNode>();

    XmlNode(XmlEvent content, XmlNode parent) {
        this.content = content;
        this.parent = parent;
        parent?.children.add(this);
    }

    static XmlNode element(XmlNode parent, String name, String namespace, String prefix) {
        XmlNode made = new XmlNode(new XmlEvent(XmlTag.START_ELEMENT, name, namespace), parent);
        if (namespace != null && (prefix != null || made.getPrefixFor(namespace) == null)) {
            made.setNamespace(prefix, namespace);
        }
        return made;
    }

    global XmlNode addChildElement(String name, String namespace, String prefix) {
        return element(this, name, namespace, prefix);
    }

    global XmlNode addTextNode(String text) {
        return new XmlNode(new XmlEvent(XmlTag.CHARACTERS, text, null), this);
    }

    global XmlNode addCommentNode(String text) {
        return new XmlNode(new XmlEvent(XmlTag.COMMENT, text, null), this);
    }

    global XmlNode insertBefore(XmlNode added, XmlNode following) {
        added.parent?.removeChild(added);
        added.parent = this;
        if (following == null) {
            children.add(added);
        } else {
            children.add(children.indexOf(following), added);
        }
        return added;
    }

    global Boolean removeChild(XmlNode child) {
        if (child?.parent !== this) {
            return false;
        }
        children.remove(children.indexOf(child)).parent = null;
        return true;
    }

    global XmlNodeType getNodeType() {
        return isElement() ? XmlNodeType.ELEMENT : content.tag == XmlTag.COMMENT ? XmlNodeType.COMMENT : XmlNodeType.TEXT;
    }

    global String getName() { return isElement() ? content.text : null; }
    global String getNamespace() { return content.namespace; }
    global XmlNode getParent() { return parent; }
    global List<XmlNode> getChildren() { return children.clone(); }

    Boolean isElement() {
        return content.tag == XmlTag.START_ELEMENT;
    }

    global List<XmlNode> getChildElements() {
        List<XmlNode> elements = new List<XmlNode>();
        for (XmlNode child : children) {
            if (child.isElement()) {
                elements.add(child);
            }
        }
        return elements;
    }

    global XmlNode getChildElement(String name, String namespace) {
        for (XmlNode child : children) {
            if (child.isElement() && child.content.isNamed(name, namespace)) {
                return child;
            }
        }
        return null;
    }

    global String getText() {
        String text = isElement() ? '' : content.text;
        for (XmlNode child : children) {
            text += child.content.tag == XmlTag.CHARACTERS ? child.content.text : '';
        }
        return text;
    }

    global Integer getAttributeCount() { return content.attributes.size(); }
    global String getAttributeKeyAt(Integer index) { return content.attributes[index].text; }
    global String getAttributeKeyNsAt(Integer index) { return content.attributes[index].namespace; }
    global String getAttribute(String key, String namespace) { return content.attribute(key, namespace)?.value; }
    global void setAttribute(String key, String value) { setAttributeNs(key, value, null, null); }

    global String getAttributeValue(String key, String namespace) {
        String value = getAttribute(key, namespace);
        return getAttributeValueNs(key, namespace) == null ? value : value.substringAfter(':');
    }

    global String getAttributeValueNs(String key, String namespace) {
        String value = getAttribute(key, namespace);
        return value?.contains(':') == true ? getNamespaceFor(value.substringBefore(':')) : null;
    }

    global void setAttributeNs(String key, String value, String keyNamespace, String valueNamespace) {
        XmlEvent attribute = content.attribute(key, keyNamespace);
        if (attribute == null) {
            attribute = new XmlEvent(XmlTag.ATTRIBUTE, key, keyNamespace);
            content.attributes.add(attribute);
        }
        attribute.value = qualified(value, valueNamespace);
    }

    global Boolean removeAttribute(String key, String namespace) {
        Integer index = content.attributes.indexOf(content.attribute(key, namespace));
        return index >= 0 && content.attributes.remove(index) != null;
    }

    global void setNamespace(String prefix, String namespace) {
        if (namespace == null || getNamespaceFor(prefix) != namespace) {
            content.declared.put(prefix ?? '', namespace);
        }
    }

    global String getNamespaceFor(String prefix) {
        return content.declared.get(prefix ?? '') ?? parent?.getNamespaceFor(prefix);
    }

    global String getPrefixFor(String namespace) {
        return content.prefixFor(namespace) ?? parent?.getPrefixFor(namespace);
    }

    // Declares a prefix for a namespace that has none.
    String qualified(String name, String namespace) {
        if (namespace != null && getPrefixFor(namespace) == null) {
            setNamespace('n' + content.declared.size(), namespace);
        }
        String prefix = namespace == null ? '' : getPrefixFor(namespace);
        return prefix == '' ? name : prefix + ':' + name;
    }

    String xml() {
        if (!isElement()) {
            return content.tag == XmlTag.COMMENT ? '<!--' + content.text + '-->' : XmlEvent.escaped(content.text);
        }
        String name = qualified(content.text, content.namespace), written = '<' + name;
        for (XmlEvent attribute : content.attributes) {
            written += XmlEvent.assignment(qualified(attribute.text, attribute.namespace), attribute.value);
        }
        for (String prefix : content.declared.keySet()) {
            written += XmlEvent.declaration(prefix, content.declared.get(prefix) ?? '');
        }
        if (children.isEmpty()) {
            return written + ' />';
        }
        written += '>';
        for (XmlNode child : children) {
            written += child.xml();
        }
        return written + '</' + name + '>';
    }

    global override String toString() {
        return 'XMLNode[' + getNodeType() + ',' + getName() + ',' + getNamespace() + ']';
    }
}
