global class JSONGenerator {
    Boolean isPretty;
    Boolean hasClosed = false;
    List<String> pieces = new List<String>();
    // The brackets that are still to come, innermost first.
    String closers = '';

    JSONGenerator(Boolean isPretty) {
        this.isPretty = isPretty;
    }

    global String getAsString() {
        close();
        String written = String.join(pieces, '');
        return isPretty ? JSON.indent(written) : written;
    }

    global void close() {
        pieces.add(closers);
        closers = '';
        hasClosed = true;
    }

    global Boolean isClosed() {
        return hasClosed;
    }

    global void writeStartObject() {
        begin('{', 'start an object');
        closers = '}' + closers;
    }

    global void writeStartArray() {
        begin('[', 'start an array');
        closers = ']' + closers;
    }

    global void writeEndObject() {
        finish('}', 'object');
    }

    global void writeEndArray() {
        finish(']', 'ARRAY');
    }

    global void writeFieldName(String name) {
        if (!wantsName()) {
            throw new JSONException('Can not write a field name, expecting a value');
        }
        append(JSON.serialize(given(name, 'writeFieldName')) + ':');
    }

    global void writeNull() {
        begin('null', 'write null value');
    }

    global void writeNullField(String name) {
        writeFieldName(name);
        writeNull();
    }

    Boolean wantsName() {
        return closers.startsWith('}') && lastCharacter() != ':';
    }

    void append(String text) {
        if (hasClosed) {
            throw new JSONException('Can not write to a closed JSONGenerator');
        }
        Boolean isFirst = pieces.isEmpty() || '{[:'.contains(lastCharacter());
        pieces.add((isFirst ? '' : closers == '' ? ' ' : ',') + text);
    }

    String lastCharacter() {
        return pieces[pieces.size() - 1].right(1);
    }

    void begin(String text, String action) {
        if (wantsName()) {
            throw new JSONException('Can not ' + action + ', expecting field name');
        }
        append(text);
    }

    void finish(String closer, String kind) {
        if (!closers.startsWith(closer)) {
            String actual = closers == '' ? 'ROOT' : closers.startsWith('}') ? 'OBJECT' : 'ARRAY';
            throw new JSONException('Current context not an ' + kind + ' but ' + actual);
        }
        pieces.add(closer);
        closers = closers.substring(1);
    }

    Object given(Object value, String method) {
        if (value == null) {
            throw new JSONException('null argument for JSONGenerator.' + method + '()');
        }
        return value;
    }

    void write(Object value, String method) {
        String action = value instanceof Decimal ? 'write number' : 'write text value';
        begin(JSON.serialize(given(value, method)), action);
    }

    void write(String name, Object value, String method) {
        given(value, method);
        writeFieldName(name);
        write(value, method);
    }

    global void writeBlob(Blob value) { write(value, 'writeBlob'); }
    global void writeBlobField(String name, Blob value) { write(name, value, 'writeBlobField'); }

    global void writeBoolean(Boolean value) { write(value, 'writeBoolean'); }
    global void writeBooleanField(String name, Boolean value) { write(name, value, 'writeBooleanField'); }

    global void writeDate(Date value) { write(value, 'writeDate'); }
    global void writeDateField(String name, Date value) { write(name, value, 'writeDateField'); }

    global void writeDateTime(Datetime value) { write(value, 'writeDateTime'); }
    global void writeDateTimeField(String name, Datetime value) { write(name, value, 'writeDateTimeField'); }

    global void writeId(Id value) { write(value, 'writeId'); }
    global void writeIdField(String name, Id value) { write(name, value, 'writeIdField'); }

    global void writeObject(Object value) { write(value, 'writeObject'); }
    global void writeObjectField(String name, Object value) { write(name, value, 'writeObjectField'); }

    global void writeString(String value) { write(value, 'writeString'); }
    global void writeStringField(String name, String value) { write(name, value, 'writeStringField'); }

    global void writeTime(Time value) { write(value, 'writeTime'); }
    global void writeTimeField(String name, Time value) { write(name, value, 'writeTimeField'); }

    global void writeNumber(Decimal value) { write(value, 'writeNumber'); }
    global void writeNumberField(String name, Decimal value) { write(name, value, 'writeNumberField'); }

    global void writeNumber(Double value) { write(value, 'writeNumber'); }
    global void writeNumberField(String name, Double value) { write(name, value, 'writeNumberField'); }

    global void writeNumber(Integer value) { write(value, 'writeNumber'); }
    global void writeNumberField(String name, Integer value) { write(name, value, 'writeNumberField'); }

    global void writeNumber(Long value) { write(value, 'writeNumber'); }
    global void writeNumberField(String name, Long value) { write(name, value, 'writeNumberField'); }
}
