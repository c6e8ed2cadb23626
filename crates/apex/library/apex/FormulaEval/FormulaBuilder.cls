global enum FormulaReturnType { BOOLEAN, DATE, DATETIME, DECIMAL, DOUBLE, ID, INTEGER, LONG, STRING, TIME }

global enum FormulaGlobal { CUSTOMMETADATA, LABEL, ORGANIZATION, PERMISSION, PROFILE, SETUP, SYSTEM, USER, USERROLE }

global class FormulaBuilder {
    String formula;
    Type context;
    FormulaReturnType result;
    Boolean blanksAreZero = false;
    Boolean isTemplate = false;

    global FormulaBuilder withFormula(String formula) {
        this.formula = formula;
        return this;
    }

    global FormulaBuilder withType(Type context) {
        this.context = context;
        return this;
    }

    global FormulaBuilder withType(SObjectType context) {
        return withType(Type.forName('Schema.' + context));
    }

    global FormulaBuilder withReturnType(FormulaReturnType result) {
        this.result = result;
        return this;
    }

    // Every global can be used, named here or not.
    global FormulaBuilder withGlobalVariables(List<FormulaGlobal> globals) {
        return this;
    }

    global FormulaBuilder treatNumericNullAsZero(Boolean blanksAreZero) {
        this.blanksAreZero = blanksAreZero;
        return this;
    }

    global FormulaBuilder parseAsTemplate(Boolean isTemplate) {
        this.isTemplate = isTemplate;
        return this;
    }

    global FormulaInstance build() {
        if (formula == null || context == null || result == null) {
            throw new FormulaValidationException('A formula, a type and a return type are required');
        } else if (!FormulaInstance.isOpen(context)) {
            throw new FormulaValidationException('The type must be global: ' + context.getName());
        }
        FormulaInstance made = new FormulaInstance();
        made.settings = this.clone();
        made.formula = isTemplate ? joined(formula) : formula;
        made.names = FormulaInstance.namesIn(made.formula);
        if (made.names == null) {
            throw new FormulaValidationException('Syntax error in the formula ' + formula);
        }
        for (String name : made.names) {
            if (!FormulaInstance.leadsAnywhere(context, name)) {
                throw new FormulaValidationException('Could not access the following field: ' + name);
            }
        }
        return made;
    }

    // `Dear {!Name}` gives `"Dear " & (Name) & ""`.
    static String joined(String template) {
        List<String> parts = template.split('\\{!', -1);
        String made = quoted(parts.remove(0));
        for (String part : parts) {
            made += ' & (' + part.substringBefore('}') + ') & ' + quoted(part.substringAfter('}'));
        }
        return made;
    }

    static String quoted(String text) {
        return '"' + text.replace('\\', '\\\\').replace('"', '\\"') + '"';
    }
}
