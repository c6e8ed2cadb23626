global class JSON {
    global static String serialize(Object value) {
        return serialize(value, false);
    }

    global static String serialize(Object value, Boolean suppressApexObjectNulls) {
        List<Object> answers = new List<Object>();
        Object written = write(value, suppressApexObjectNulls, answers);
        while (!(written instanceof String)) {
            List<Object> asked = (List<Object>) written;
            for (Integer i = 0; i < asked.size(); i += 2) {
                answers.add(asked[i]);
                answers.add(asked[i + 1]);
                answers.add(Internal.invoke((Integer) asked[i + 1], asked[i]));
            }
            written = write(value, suppressApexObjectNulls, answers);
        }
        return (String) written;
    }

    global static String serializePretty(Object value) {
        return indent(serialize(value));
    }

    global static String serializePretty(Object value, Boolean suppressApexObjectNulls) {
        return indent(serialize(value, suppressApexObjectNulls));
    }

    global static Object deserialize(String text, Type wanted) {
        return finish(read(text, wanted, false, 0));
    }

    global static Object deserializeStrict(String text, Type wanted) {
        return finish(read(text, wanted, true, 0));
    }

    global static JSONGenerator createGenerator(Boolean isPretty) {
        return new JSONGenerator(isPretty);
    }

    global static JSONParser createParser(String text) {
        return new JSONParser(text);
    }

    // Calls the setters and fills the sets, which a native cannot do. The value comes after those deferred.
    static Object finish(List<Object> deferred) {
        Integer last = deferred.size() - 1;
        for (Integer i = 0; i < last; i += 3) {
            if (deferred[i + 1] == null) {
                Internal.put(deferred[i], deferred[i + 2], null);
            } else {
                Internal.invoke((Integer) deferred[i + 1], deferred[i], deferred[i + 2]);
            }
        }
        return deferred[last];
    }
}
