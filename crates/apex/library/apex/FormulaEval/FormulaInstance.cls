global class FormulaInstance {
    FormulaBuilder settings;
    String formula;
    List<String> names;

    global Set<String> getReferencedFields() {
        return new Set<String>(names);
    }

    global Object evaluate(Object context) {
        if (context == null || !settings.context.isAssignableFrom(Internal.typeOf(context))) {
            throw new FormulaEvaluationException('The formula is for the type ' + settings.context.getName());
        }
        Map<String, List<Object>> given = new Map<String, List<Object>>();
        for (String name : names) {
            given.put(name, saveAsPlatform(context, name));
        }
        Object value = Database.Store.open().evaluateFormula(formula, given, settings.blanksAreZero);
        try {
            return typed(value);
        } catch (TypeException e) {
            throw new FormulaEvaluationException('The formula gives ' + value + ', which is no ' + settings.result);
        }
    }

    // Gives a value, or else a record and the rest of the path, which its own or its stored parents answer.
    static List<Object> saveAsPlatform(Object value, String path) {
        while (value != null && path != '') {
            String name = path.substringBefore('.');
            if (!(value instanceof SObject)) {
                Integer getter = getterOf(value, name);
                value = getter == null ? fieldOf(value, name) : Internal.invoke(getter, value);
            } else if (path.contains('.') && !name.contains(':') && ((SObject) value).isSet(name)) {
                value = ((SObject) value).getSObject(name);
            } else {
                return new List<Object>{ value, path };
            }
            path = path.substringAfter('.');
        }
        return new List<Object>{ value, null };
    }

    Object typed(Object value) {
        switch on settings.result {
            when BOOLEAN { return (Boolean) value ?? false; }
            when DATE { return (Date) value; }
            when DATETIME { return (Datetime) value; }
            when DECIMAL { return (Decimal) value; }
            when DOUBLE { return ((Decimal) value)?.doubleValue(); }
            when ID { return (Id) value; }
            when INTEGER { return ((Decimal) value)?.intValue(); }
            when LONG { return ((Decimal) value)?.longValue(); }
            when TIME { return (Time) value; }
            when else { return (String) value; }
        }
    }
}
