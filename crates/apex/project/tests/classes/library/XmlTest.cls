@IsTest
private class XmlTest {
    static final String XML = '<s:a xmlns:s="urn:s" k="s:v"><b>x &amp; <![CDATA[y]]></b><s:c/></s:a>';

    @IsTest
    static void loadsADocument() {
        Dom.Document document = new Dom.Document();
        document.load(XML);
        Dom.XmlNode root = document.getRootElement();
        Assert.areEqual('a urn:s v urn:s', root.getName() + ' ' + root.getNamespace() + ' ' + root.getAttributeValue('k', null) + ' ' + root.getAttributeValueNs('k', null));
        Assert.areEqual('x & y', root.getChildElement('b', null).getText());
        Assert.isNull(root.getChildElement('c', null));
        Assert.isTrue(root.removeChild(root.getChildElements()[0]));
        Assert.areEqual('<?xml version="1.0" encoding="UTF-8"?><s:a k="s:v" xmlns:s="urn:s"><s:c /></s:a>', document.toXmlString());
        try {
            document.load('<a>');
            Assert.fail();
        } catch (XmlException e) {
            Assert.isTrue(e.getMessage().startsWith('Failed to parse XML due to: '), e.getMessage());
        }
    }

    @IsTest
    static void buildsADocument() {
        Dom.Document document = new Dom.Document();
        Dom.XmlNode child = document.createRootElement('a', 'urn:s', 's').addChildElement('b', 'urn:s', null);
        child.setAttribute('k', '"');
        child.addTextNode('<');
        Assert.areEqual('<s:a xmlns:s="urn:s"><s:b k="&quot;">&lt;</s:b></s:a>', document.toXmlString().substringAfter('?>'));
    }

    @IsTest
    static void readsAStream() {
        XmlStreamReader reader = new XmlStreamReader(XML);
        reader.nextTag();
        Assert.areEqual('s s:v', reader.getPrefix() + ' ' + reader.getAttributeValue(null, 'k'));
        List<String> seen = new List<String>();
        while (reader.hasNext()) {
            reader.next();
            seen.add(reader.isCharacters() ? reader.getText() : reader.getLocalName());
        }
        Assert.areEqual(new List<String>{ 'b', 'x & y', 'b', 'c', 'c', 'a', null }, seen);
    }

    @IsTest
    static void writesAStream() {
        XmlStreamWriter writer = new XmlStreamWriter();
        writer.writeStartDocument(null, '1.0');
        writer.writeStartElement('s', 'a', 'urn:s');
        writer.writeNamespace('s', 'urn:s');
        writer.writeEmptyElement(null, 'b', null);
        writer.writeAttribute(null, null, 'k', 'v');
        writer.writeCharacters('&');
        writer.writeEndDocument();
        Assert.areEqual('<?xml version="1.0"?><s:a xmlns:s="urn:s"><b k="v"/>&amp;</s:a>', writer.getXmlString());
    }
}
