global class JSONParser {
    String source;
    // Four items for each token, as JSON.tokens gives them, and the index of the first of the last token's.
    List<Object> tokens;
    Integer index = -4;
    JSONToken current;
    JSONToken cleared;

    JSONParser(String source) {
        this.source = source;
        tokens = JSON.tokens(source);
    }

    global JSONToken nextToken() {
        index += 4;
        current = null;
        if (index < tokens.size()) {
            if (tokens[index] == null) {
                throw new JSONException((String) tokens[index + 1]);
            }
            current = JSONToken.valueOf((String) tokens[index]);
        }
        return current;
    }

    global JSONToken nextValue() {
        return nextToken() == JSONToken.FIELD_NAME ? nextToken() : current;
    }

    global void skipChildren() {
        for (Integer depth = Math.max(depthChange(), 0); depth > 0; depth += depthChange()) {
            nextToken();
        }
    }

    Integer depthChange() {
        switch on current {
            when START_OBJECT, START_ARRAY { return 1; }
            when END_OBJECT, END_ARRAY { return -1; }
            when else { return 0; }
        }
    }

    global JSONToken getCurrentToken() {
        return current;
    }

    global Boolean hasCurrentToken() {
        return current != null;
    }

    global void clearCurrentToken() {
        cleared = current ?? cleared;
        current = null;
    }

    global JSONToken getLastClearedToken() {
        return cleared;
    }

    global String getText() {
        return current == null ? null : (String) tokens[index + 1];
    }

    global String getCurrentName() {
        return index < 0 || index + 3 >= tokens.size() ? null : (String) tokens[index + 3];
    }

    global Object readValueAs(Type wanted) {
        return readValue(wanted, false);
    }

    global Object readValueAsStrict(Type wanted) {
        return readValue(wanted, true);
    }

    Object readValue(Type wanted, Boolean isStrict) {
        if (current == null || current == JSONToken.FIELD_NAME) {
            nextValue();
        }
        if (current == null || depthChange() < 0) {
            return null;
        }
        Object value = JSON.finish(JSON.read(source, wanted, isStrict, (Integer) tokens[index + 2]));
        skipChildren();
        return value;
    }

    global Boolean getBooleanValue() {
        if (current != JSONToken.VALUE_TRUE && current != JSONToken.VALUE_FALSE) {
            throw new JSONException('Current token (' + current + ') not of boolean type');
        }
        return current == JSONToken.VALUE_TRUE;
    }

    Object numberAs(Type wanted) {
        if (current != JSONToken.VALUE_NUMBER_INT && current != JSONToken.VALUE_NUMBER_FLOAT) {
            throw new JSONException('Current token (' + current + ') not numeric, can not use numeric value accessors');
        }
        return JSON.deserialize(getText(), wanted);
    }

    Object textAs(Type wanted) {
        return current == JSONToken.VALUE_NULL ? null : JSON.deserialize(JSON.serialize(getText()), wanted);
    }

    global Integer getIntegerValue() {
        return (Integer) numberAs(Integer.class);
    }

    global Long getLongValue() {
        return (Long) numberAs(Long.class);
    }

    global Double getDoubleValue() {
        return (Double) numberAs(Double.class);
    }

    global Decimal getDecimalValue() {
        return (Decimal) numberAs(Decimal.class);
    }

    global Blob getBlobValue() {
        return (Blob) textAs(Blob.class);
    }

    global Date getDateValue() {
        return (Date) textAs(Date.class);
    }

    global Datetime getDatetimeValue() {
        return (Datetime) textAs(Datetime.class);
    }

    global Id getIdValue() {
        return (Id) textAs(Id.class);
    }

    global Time getTimeValue() {
        return (Time) textAs(Time.class);
    }
}
