global class DmlException extends Exception {
    List<Database.DmlRow> rows;
    List<Integer> failed = new List<Integer>();

    public static DmlException of(Database.DmlAction action, List<Database.DmlRow> rows, List<Integer> failed) {
        Database.DmlRow first = rows[failed[0]];
        Database.Error cause = first.errors[0];
        DmlException made = new DmlException(
            action + ' failed. First exception on row ' + failed[0] + (first.key == null ? '' : ' with id ' + first.key) +
            '; first error: ' + cause.statusCode + ', ' + cause.message + ': [' + String.join(cause.fields, ', ') + ']'
        );
        made.rows = rows;
        made.failed = failed;
        return made;
    }

    global override Integer getNumDml() {
        return failed.size();
    }

    global override Integer getDmlIndex(Integer index) {
        return failed[index];
    }

    global override String getDmlId(Integer index) {
        return rows[failed[index]].key;
    }

    global override String getDmlMessage(Integer index) {
        return rows[failed[index]].errors[0].message;
    }

    global override StatusCode getDmlType(Integer index) {
        return rows[failed[index]].errors[0].statusCode;
    }

    global override String getDmlStatusCode(Integer index) {
        return getDmlType(index).name();
    }

    global override List<String> getDmlFieldNames(Integer index) {
        return rows[failed[index]].errors[0].fields;
    }

    global override List<SObjectField> getDmlFields(Integer index) {
        Map<String, SObjectField> all = rows[failed[index]].given.getSObjectType().getDescribe().fields.getMap();
        List<SObjectField> fields = new List<SObjectField>();
        for (String name : getDmlFieldNames(index)) {
            fields.add(all.get(name));
        }
        return fields;
    }
}
