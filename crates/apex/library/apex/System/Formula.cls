global class Formula {
    global static FormulaEval.FormulaBuilder builder() {
        return new FormulaEval.FormulaBuilder();
    }

    global static List<FormulaRecalcResult> recalculateFormulas(List<SObject> records) {
        List<FormulaRecalcResult> results = new List<FormulaRecalcResult>();
        for (SObject record : records) {
            record.recalculateFormulas();
            FormulaRecalcResult result = new FormulaRecalcResult();
            result.record = record;
            results.add(result);
        }
        return results;
    }

    // A field that the record lacks has the value that is stored.
    static void recalculate(SObject record) {
        Database.Store org = Database.Store.open();
        SObject worked = org.forTrigger(org.stageAll(record, org.find(record.getSObjectType(), record.Id)), false);
        for (SObjectField field : record.getSObjectType().getDescribe().fields.getMap().values()) {
            if (field.getDescribe().getCalculatedFormula() != null && worked.isSet(field)) {
                Internal.setAnyField(record, field.getDescribe().getName(), worked.get(field));
            }
        }
    }
}

global class FormulaRecalcResult {
    SObject record;

    global SObject getSObject() { return record; }
    global Boolean isSuccess() { return true; }
    global List<FormulaRecalcFieldError> getErrors() { return new List<FormulaRecalcFieldError>(); }
}

// A formula that cannot be evaluated is blank, so there is never one of these.
global interface FormulaRecalcFieldError {
    String getFieldError();
    String getFieldName();
}
